"""The posterior of one node with each finding withdrawn in turn, many findings to a propagation."""

from collections.abc import Iterator, Sequence

import numpy as np

from fmebn import limits
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.plans import plan_for
from fmebn.reasoner.inference.propagation import LANES, propagate_batch

GROWTH = 8
"""Findings share a batch unless that makes the junction tree this many times larger."""


def withdrawals(case: Case, target: int, nodes: Sequence[int]) -> Iterator[tuple[int, Floats]]:
    """Yield each of `nodes` with the posterior without its finding, unless that is past the memory budget.

    In a batch the crisp findings become likelihoods, and row i has a flat one in place of the ith finding.
    """
    observed, weights = case.evidence
    allowed = min(GROWTH * plan_for(case.layout, observed, weights, (target,)).cells + 4096, limits.PLAN_CELLS)
    stack, done = [nodes[start : start + LANES] for start in range(0, len(nodes), LANES)], 0
    while stack:
        report("Withdrawing findings", done, len(nodes))
        batch = stack.pop()
        withdrawn = set(batch)
        kept = {node: state for node, state in observed.items() if node not in withdrawn}
        plan = plan_for(case.layout, kept, {*weights, *batch}, (target,))
        if len(batch) > 1 and max(plan.cells, plan.workspace) > allowed:
            stack += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            continue
        done += len(batch)
        if plan.workspace <= limits.PLAN_CELLS:
            vectors = {n: np.arange(len(case.states[n])) == observed[n] for n in batch if n in observed}
            rows = {n: np.tile(np.asarray(own, float), (len(batch), 1)) for n, own in {**weights, **vectors}.items()}
            for row, node in enumerate(batch):
                rows[node][row] = 1.0
            yield from zip(batch, propagate_batch(case.layout, kept, rows, (target,))[0][0], strict=True)
