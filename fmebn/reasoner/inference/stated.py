"""The two readings of evidence that state a posterior. Each is turned into likelihoods with the same effect."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import count

import numpy as np

from fmebn import limits
from fmebn.errors import QueryError, TooLarge, listing
from fmebn.progress import report
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import Evidence, joint, propagate

TOLERANCE = 1e-10
PATIENCE = 100
"""Fitting gives up when this many sweeps close less than a hundredth of the gap."""


def fitted(layout: Layout, evidence: Evidence, nodes: Sequence[int], name: Callable[[int], str]) -> Evidence:
    """Return evidence under which each of `nodes` has its present weights as its posterior.

    Iterative proportional fitting finds the joint distribution that is nearest in KL divergence.
    """
    weights, targets = dict(evidence.weights), tuple(nodes)
    wanted = {node: np.array(weights[node]) for node in nodes}
    earlier = math.inf
    for sweep in count(1):
        gap = 0.0
        for node, goal in wanted.items():
            report("Fitting fixed marginals", sweep)
            now = propagate(layout, Evidence(evidence.observed, weights), targets, name=name).of(node)
            if not now[goal > 0].all():
                raise _unreachable(nodes, name)
            gap = max(gap, abs(now - goal).max())
            scaled = np.divide(weights[node] * goal, now, out=np.zeros_like(goal), where=goal > 0)
            weights[node] = (scaled / scaled.max()).tolist()
        if gap < TOLERANCE:
            break
        if sweep % PATIENCE == 0:
            if not gap < 0.99 * earlier:
                raise _unreachable(nodes, name)
            earlier = gap
    return Evidence(evidence.observed, weights)


def mixed(
    layout: Layout, evidence: Evidence, groups: Sequence[Sequence[int]], name: Callable[[int], str]
) -> tuple[Layout, Evidence]:
    """Return a network and evidence in which the nodes of `groups` are independent, with their weights as posteriors.

    Averaging P(query | e) with weights w(e) is the same as a likelihood of w(e) / P(e) on the combination e. So each
    group, which must be independent of the others, gets one observed child that carries this likelihood.
    """
    parents, tables, observed = list(layout.parents), list(layout.tables), dict(evidence.observed)
    for group in groups:
        _require_few(evidence.weights, group, name)
        wanted = reduce(np.multiply.outer, (np.array(evidence.weights[node]) for node in group))
        now = joint(layout, evidence, group, name)
        if not now[wanted > 0].all():
            names = listing([name(node) for node in group])
            raise QueryError(
                f"the mixture on {names} gives weight to states that are impossible with the other findings"
            )
        ratios = np.divide(wanted, now, out=np.zeros_like(now), where=wanted > 0)
        ratios /= ratios.max()
        observed[len(tables)] = 0
        parents.append(group)
        tables.append(np.stack([ratios, 1 - ratios], axis=-1))
    return Layout(parents, tables), Evidence(observed, evidence.weights)


def _require_few(weights: Mapping[int, Sequence[float]], group: Sequence[int], name: Callable[[int], str]) -> None:
    if math.prod(len(weights[node]) for node in group) > limits.JOINT_CELLS:
        raise TooLarge(
            f"the mixture on {listing([name(node) for node in group])} has more than {limits.JOINT_CELLS:,} "
            "combinations; 'belief' findings have no such limit"
        )


def _unreachable(nodes: Sequence[int], name: Callable[[int], str]) -> QueryError:
    names = listing([name(node) for node in nodes])
    return QueryError(f"the model and the other findings do not allow the beliefs stated for {names}")
