"""Running plans on evidence: one case or a batch, with the fall-back to logarithms."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fmebn import limits
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.compiler import best
from fmebn.reasoner.inference.executor import execute
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.planner import ANSWER, KEEP_ALL, MEASURE
from fmebn.reasoner.inference.plans import Plan, plan_for

LANES = 256
BATCH_CELLS = 1 << 20
"""A batch runs in blocks of up to `LANES` rows, fewer if their workspace would be larger than this."""
KEPT_WORKSPACE = 1 << 25
"""Touching fresh memory costs more than propagating in it, so each thread keeps a workspace up to this size."""

_thread = threading.local()


class Evidence(NamedTuple):
    """The state of each observed node, and the likelihoods of the states of each weighted one."""

    observed: Mapping[int, int]
    weights: Mapping[int, Sequence[float]]

    def only(self, nodes: Sequence[int]) -> "Evidence":
        """Return the evidence with all but these nodes' findings withdrawn."""
        return Evidence(
            {node: self.observed[node] for node in nodes if node in self.observed},
            {node: self.weights[node] for node in nodes if node in self.weights},
        )


class Marginals(NamedTuple):
    """The targets' marginals, end to end. They mean nothing unless the evidence is `possible`."""

    layout: Layout
    plan: Plan
    values: Floats
    log_evidence: float
    """With `measure`, the log probability of the evidence; with `maximise`, that of the best explanation."""

    @property
    def possible(self) -> bool:
        return self.log_evidence > -math.inf

    def of(self, node: int) -> Floats:
        start = self.plan.offsets[node]
        return self.values[start : start + self.layout.cardinalities[node]]


def propagate(
    layout: Layout,
    evidence: Evidence,
    targets: tuple[int, ...] | None,
    *,
    maximise: bool = False,
    measure: bool = False,
    name: Callable[[int], str] = str,
) -> Marginals:
    """Return the posterior marginals of `targets`, or of every node if that is None.

    With `maximise` they are max-marginals over all the nodes, normalised. `name` names nodes in `TooLarge`.
    """
    observed, weights = evidence
    plan = plan_for(layout, observed, weights, targets, KEEP_ALL if maximise else MEASURE if measure else ANSWER)
    plan.require_room(name)
    scaled: list[float] = []
    log_scale = 0.0
    for node in sorted(weights):
        peak = max(weights[node])
        scaled += weights[node] if peak <= 1 else [weight / peak for weight in weights[node]]
        log_scale += 0.0 if peak <= 1 else math.log(peak)
    values, log_evidence = _run(layout, plan, observed, np.array(scaled, np.float64), 1, maximise)
    return Marginals(layout, plan, values, log_evidence.item() + log_scale)


def propagate_batch(
    layout: Layout,
    observed: Mapping[int, int],
    weights: Mapping[int, Floats],
    targets: tuple[int, ...],
    *,
    maximise: bool = False,
    measure: bool = False,
    name: Callable[[int], str] = str,
) -> tuple[list[Floats], Floats]:
    """Propagate many cases, given as a (rows, states) array for each weighted node; no row is all zeros.

    Returns a (rows, states) array for each target, and each row's `Marginals.log_evidence`.
    """
    plan = plan_for(layout, observed, weights, targets, KEEP_ALL if maximise else MEASURE if measure else ANSWER)
    plan.require_room(name)
    rows = len(next(iter(weights.values())))
    log_evidence = np.zeros(rows)
    stacked = np.concatenate(
        [weights[node].T for node in sorted(weights)], out=np.empty((sum(w.shape[1] for w in weights.values()), rows))
    )
    start = 0
    for node in sorted(weights):
        block = stacked[start : start + layout.cardinalities[node]]
        start += len(block)
        if rows and block.max() > 1:
            peaks = block.max(axis=0)
            block /= peaks
            log_evidence += np.log(peaks)
    lanes = max(1, min(LANES, min(BATCH_CELLS, limits.PLAN_CELLS) // plan.workspace))
    best(execute, 4 * plan.cells * rows if rows > lanes else 0)  # Judge the whole batch, not its first block.
    results = np.empty((rows, plan.result_cells))
    for start in range(0, rows, lanes):
        report("Propagating", start, rows)
        block = stacked[:, start : start + lanes]
        values, logs = _run(layout, plan, observed, block.ravel(), block.shape[1], maximise)
        results[start : start + lanes] = values.reshape(plan.result_cells, len(logs)).T
        log_evidence[start : start + lanes] += logs
    starts = [plan.offsets[node] for node in targets]
    return [results[:, at : at + layout.cardinalities[v]] for at, v in zip(starts, targets, strict=True)], log_evidence


def joint(layout: Layout, evidence: Evidence, nodes: Sequence[int], name: Callable[[int], str] = str) -> Floats:
    """Return the joint posterior of `nodes`, one axis each, by the chain rule. The evidence must be possible."""
    first, *rest = nodes
    marginal = propagate(layout, evidence, (first,), name=name).of(first)
    if not rest:
        return marginal
    result = np.zeros([layout.cardinalities[node] for node in nodes])
    weights = {node: vector for node, vector in evidence.weights.items() if node != first}
    for state in np.flatnonzero(marginal).tolist():
        given = Evidence({**evidence.observed, first: state}, weights)
        result[state] = marginal[state] * joint(layout, given, rest, name)
    return result


def clash(layout: Layout, evidence: Evidence) -> list[int]:
    """Return nodes whose findings are impossible together, but possible once any one is withdrawn.

    The evidence must be impossible. Each member costs one bisection, however many findings there are.
    """
    suspects = [*evidence.observed, *evidence.weights]
    guilty: list[int] = []

    def possible(count: int) -> bool:
        # Withdrawn findings may leave a network too large to test; then keep them among the suspects.
        kept = evidence.only(guilty + suspects[:count])
        plan = plan_for(layout, kept.observed, kept.weights, ())
        return plan.workspace > limits.PLAN_CELLS or propagate(layout, kept, ()).possible

    while suspects and possible(0):
        report("Looking for the findings that clash", len(guilty))
        low, high = 0, len(suspects)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if possible(middle) else (low, middle)
        guilty.append(suspects[low])
        del suspects[low:]
    return guilty[::-1]


def _run(
    layout: Layout, plan: Plan, observed: Mapping[int, int], weights: Floats, lanes: int, maximise: bool
) -> tuple[Floats, Floats]:
    states = np.zeros(len(layout.cardinalities), np.int64)
    for node, state in observed.items():
        states[node] = state
    work = getattr(_thread, "workspace", None)
    if work is None or len(work) < plan.workspace * lanes:
        work = np.empty(plan.workspace * lanes)
        if len(work) <= KEPT_WORKSPACE:
            _thread.workspace = work
    marginals = np.empty(plan.result_cells * lanes)
    run = best(execute, 4 * plan.cells * lanes + 20 * len(plan.operands))
    values, logarithms = layout.values, False
    while True:
        log_evidence = np.zeros(lanes)
        if run(
            layout.nodes,
            layout.families,
            values,
            layout.floors,
            plan.cliques,
            plan.axes,
            plan.operands,
            plan.strides,
            plan.offsets,
            states,
            weights,
            maximise,
            logarithms,
            work,
            marginals,
            log_evidence,
        ):
            return marginals, log_evidence
        with np.errstate(divide="ignore"):
            values, weights, logarithms = layout.log_values, np.log(weights), True
