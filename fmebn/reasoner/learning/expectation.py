"""Counting: how often each entry of each table was used, or, where states are unknown, how often it probably was."""

import math
from collections.abc import Callable, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import FmebnError
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import (
    AXES,
    AXES_END,
    BASE,
    CELLS,
    FAMILY,
    FAMILY_END,
    INPUTS,
    KIND,
    NODE_TABLE,
    OUTPUTS,
    OWNER,
    STATES,
    STRIDES,
    TABLE,
    Flags,
    Floats,
    Ints,
    unsigned,
)
from fmebn.reasoner.inference.compiler import best, kernel
from fmebn.reasoner.inference.executor import describe, describe_tail, execute, rescale
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.planner import MEASURE
from fmebn.reasoner.inference.plans import Plan
from fmebn.reasoner.inference.propagation import BATCH_CELLS, LANES, Evidence
from fmebn.reasoner.inference.walk import MAP_CELLS, MULTIPLY, SCRATCH_CELLS, SUM, walk

UNKNOWN = FIXED = -1
FLOOR = 1e-12
"""No parameter is taken as less, so that an entry that EM has emptied cannot make a case impossible."""
WIDE = 300
"""Past this many cells for each node, a plan for each case beats one plan for all, which can use no finding."""


class Sample(NamedTuple):
    """Cases, each of which is findings on the same network. All of a store is one case, on a large network."""

    layout: Layout
    places: Ints
    """For each of the layout's values, its place among the parameters, or `FIXED`."""
    states: Ints
    """A (nodes, cases) array of crisp findings, with `UNKNOWN` elsewhere."""
    weights: Mapping[int, Floats]
    """A (cases, states) array for each node that has fuzzy findings. Where a case has none, it holds ones."""
    name: Callable[[int], str]
    impossible: Callable[[int, Evidence], FmebnError]
    """Words the error for a case that the tables which are not learnt rule out."""

    def evidence(self, case: int) -> Evidence:
        observed = {node: state for node, state in enumerate(self.states[:, case].tolist()) if state != UNKNOWN}
        return Evidence(observed, {v: rows[case].tolist() for v, rows in self.weights.items() if v not in observed})


class _Block(NamedTuple):
    """Cases that propagate together, and how many cases like it each stands for. `heard` is as in `_heard`."""

    plan: Plan
    cases: Ints
    copies: Floats
    heard: Flags
    observed: Ints
    weights: Floats


class Counter:
    """Counts a sample under any parameters. Complete cases are counted once, and the others by propagation."""

    def __init__(self, sample: Sample, size: int) -> None:
        self.sample, self.size = sample, size
        layout, states = sample.layout, sample.states
        crisp = states.max(axis=1, initial=UNKNOWN) != UNKNOWN
        self.nodes = _with_ancestors(layout, [*np.flatnonzero(crisp).tolist(), *sample.weights])
        """The nodes that the findings say anything about."""
        self._table_starts, self._table_of = np.unique(layout.nodes[:, TABLE], return_inverse=True)
        unseen = np.setdiff1d(self._table_of[self.nodes], self._table_of[crisp])
        self.has_hidden_nodes = bool((sample.places[self._table_starts[unseen]] != FIXED).any())
        """Whether some table that is learnt belongs only to nodes that have no crisp finding."""
        self._certain = np.zeros(len(layout.values))
        complete = self._count_complete() if states.shape[1] > 1 else np.zeros(states.shape[1], bool)
        self._blocks = self._planned(np.flatnonzero(~complete)) if not complete.all() else []
        self._work = np.empty(max((each.plan.workspace * len(each.cases) for each in self._blocks), default=0))

    @property
    def informed(self) -> Ints:
        """The parameters in the tables of `nodes`."""
        used = np.isin(np.arange(len(self._table_starts)), self._table_of[self.nodes])
        places = self.sample.places[np.repeat(used, np.diff(self._table_starts, append=len(self.sample.places)))]
        return np.extract(places != FIXED, places)

    def expect(self, parameters: Floats) -> tuple[Floats, float]:
        """Return the expected count of each parameter, and the log likelihood of the sample."""
        places, learnt = self.sample.places, self.sample.places != FIXED
        values = np.where(learnt, np.maximum(parameters, FLOOR)[places], self.sample.layout.values)
        positive = np.where(values > 0, values, 1.0)
        floors = np.minimum.reduceat(positive, self._table_starts)[self._table_of]
        counts, log_likelihood = self._certain.copy(), float(self._certain @ np.log(positive))
        for number, block in enumerate(self._blocks):
            if number % 64 == 63:
                report("Counting", number, len(self._blocks))
            log_likelihood += self._propagate(block, values, floors, counts)
        return np.bincount(places[learnt], counts[learnt], self.size).astype(np.float64), log_likelihood

    def _count_complete(self) -> Ints:
        """Count the cases that are known in full, and possible. Return a flag for each case."""
        layout, states = self.sample.layout, self.sample.states
        complete: Ints = states[self.nodes].min(axis=0) != UNKNOWN
        self._count(complete)
        if self._certain[layout.values == 0].any():
            for node in self.nodes:
                complete &= layout.tables[node][tuple(states[[*layout.parents[node], node]])] > 0
            self._count(complete)
        return complete

    def _count(self, cases: Ints) -> None:
        layout, known = self.sample.layout, self.sample.states if cases.all() else self.sample.states[:, cases]
        self._certain.fill(0)
        for node in self.nodes:
            table, start = layout.tables[node], layout.nodes[node, TABLE]
            counts = count_family(known, [*layout.parents[node], node], table.shape)
            self._certain[start : start + table.size] += counts.ravel()

    def _planned(self, cases: Ints) -> list[_Block]:
        sample, layout = self.sample, self.sample.layout
        copies = np.ones(len(cases))
        if len(cases) > 1:
            rows = np.hstack([sample.states[:, cases].T, *(each[cases] for each in sample.weights.values())])
            keys = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
            _, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
            cases, copies = cases[firsts], repeats.astype(np.float64)
        heard = self._heard(cases)
        if len(cases) > 1:
            seen = [v for v in sorted(self.nodes) if v in sample.weights or sample.states[v].max() != UNKNOWN]
            plan = Plan(layout, (), seen, self.nodes, MEASURE)
            if plan.cells <= WIDE * len(self.nodes) and plan.workspace <= limits.PLAN_CELLS:
                lanes = max(1, min(LANES, BATCH_CELLS // plan.workspace))
                parts = [slice(start, start + lanes) for start in range(0, len(cases), lanes)]
                nothing = np.zeros(len(layout), np.int64)
                return [
                    _Block(plan, cases[p], copies[p], heard[:, p].copy(), nothing, self._stacked(seen, cases[p]))
                    for p in parts
                ]
        blocks = []
        for number, case in enumerate(cases.tolist()):
            report("Planning", number, len(cases))
            observed, weights = sample.evidence(case)
            plan = Plan(layout, observed, weights, self.nodes, MEASURE)
            plan.require_room(sample.name)
            own, states = slice(number, number + 1), np.maximum(sample.states[:, case], 0).astype(np.int64)
            flat = np.array([weight for node in sorted(weights) for weight in weights[node]], np.float64)
            blocks.append(_Block(plan, cases[own], copies[own], heard[:, own].copy(), states, flat))
        return blocks

    def _heard(self, cases: Ints) -> Flags:
        """Flag, by node and case, where the node or one below it has a finding.

        Elsewhere its expected counts would only echo the parameters, and pass for data.
        """
        sample, parents = self.sample, self.sample.layout.parents
        if sample.states.shape[1] == 1:  # Then `nodes` has left the others out.
            return np.ones(sample.states.shape, bool)
        heard: Flags = sample.states[:, cases] != UNKNOWN
        for node, rows in sample.weights.items():
            heard[node] |= (rows[cases] != 1).any(axis=1)
        for node in reversed([*TopologicalSorter({node: parents[node] for node in self.nodes}).static_order()]):
            heard[list(parents[node])] |= heard[node]
        return heard

    def _stacked(self, nodes: list[int], cases: Ints) -> Floats:
        """Return every finding as weights, as the executor takes them."""
        sample, parts = self.sample, []
        for node in nodes:
            states = sample.states[node, cases]
            allowed = (states == np.arange(sample.layout.cardinalities[node])[:, None]) | (states == UNKNOWN)
            parts.append(allowed * sample.weights[node][cases].T if node in sample.weights else allowed)
        return np.concatenate(parts, dtype=np.float64).ravel()

    def _propagate(self, block: _Block, values: Floats, floors: Floats, counts: Floats) -> float:
        layout, plan, lanes = self.sample.layout, block.plan, len(block.cases)
        tree = plan.cliques, plan.axes, plan.operands, plan.strides
        marginals, work = np.empty(plan.result_cells * lanes), 4 * plan.cells * lanes + 20 * len(plan.operands)

        def run(values: Floats, weights: Floats, logarithms: bool) -> Floats | None:
            logs = np.zeros(lanes)
            findings = plan.offsets, block.observed, weights
            outputs = self._work, marginals, logs
            done = best(execute, work)(
                layout.nodes, layout.families, values, floors, *tree, *findings, False, logarithms, *outputs
            )
            return logs if done else None

        logs = run(values, block.weights, False)
        if logarithms := logs is None:
            with np.errstate(divide="ignore"):
                logs = run(np.log(values), np.log(block.weights), True)
        assert logs is not None
        if logs.min() == -math.inf:
            case = int(block.cases[logs.argmin()])
            raise self.sample.impossible(case, self.sample.evidence(case))
        findings = block.observed, block.heard
        best(_add_families, work)(
            layout.nodes, layout.families, *tree, *findings, logarithms, self._work, block.copies, counts
        )
        return float(logs @ block.copies)


def count_family(states: Ints, family: list[int], shape: tuple[int, ...]) -> Ints:
    """Count each joint state of some nodes in a (nodes, cases) array."""
    cells = math.prod(shape)
    index = states[family[0]].astype(np.min_scalar_type(-cells - 1))  # Narrow integers make this several times faster.
    for node, size in zip(family[1:], shape[1:], strict=True):
        index *= size
        index += states[node]
    if cells > len(index) or (tally := best(_tally, 0)) is _tally:
        return np.bincount(index, minlength=cells).reshape(shape)
    return tally(index, cells).reshape(shape)


@kernel
def _tally(index: Ints, cells: int) -> Ints:
    """Do as `np.bincount`. Four tallies take turns, so that a run of one cell need not wait for its own sums."""
    counts = np.zeros(4 * cells, np.int64)
    for case in range(len(index)):
        counts[unsigned(4 * index[case] + (case & 3))] += 1
    return counts[::4] + counts[1::4] + counts[2::4] + counts[3::4]


def _with_ancestors(layout: Layout, nodes: list[int]) -> list[int]:
    found, known = list(dict.fromkeys(nodes)), set(nodes)
    for node in found:
        fresh = [parent for parent in layout.parents[node] if parent not in known]
        known.update(fresh)
        found += fresh
    return found


@kernel
def _add_families(
    nodes: Ints,
    families: Ints,
    cliques: Ints,
    axes: Ints,
    operands: Ints,
    strides: Ints,
    observed: Ints,
    heard: Flags,
    logarithms: bool,
    work: Floats,
    copies: Floats,
    counts: Floats,
) -> None:
    """Normalise each calibrated clique, and sum it into the counts of the tables that were multiplied into it."""
    lanes, zero = len(copies), np.int64(0).item()
    scales, scratch, stage = np.empty(lanes), np.empty(SCRATCH_CELLS, np.int64), np.empty(MAP_CELLS)
    for c in range(len(cliques)):
        base, cells = cliques[c, BASE] * lanes, cliques[c, CELLS] * lanes
        if logarithms:
            rescale(work, base, cliques[c, CELLS], scales, logarithms)
            for i in range(base, base + cells):
                work[i] = math.exp(work[i])
        scales.fill(0.0)
        walk(np.int64(SUM).item(), work, base, scales, zero, scratch, describe_tail(cells, lanes, scratch), stage)
        for lane in range(lanes):
            scales[lane] = copies[lane] / scales[lane]
        walk(np.int64(MULTIPLY).item(), work, base, scales, zero, scratch, describe_tail(cells, lanes, scratch), stage)
        for i in range(cliques[c, INPUTS], cliques[c, OUTPUTS]):
            if operands[i, KIND] == NODE_TABLE:
                owner = operands[i, OWNER]
                start, stride = nodes[owner, TABLE], 1
                for j in range(nodes[owner, FAMILY_END] - 1, nodes[owner, FAMILY] - 1, -1):
                    start += observed[families[j]] * stride
                    stride *= nodes[families[j], STATES]
                first, end, at = cliques[c, AXES], cliques[c, AXES_END], operands[i, STRIDES]
                count = describe(nodes, axes, first, end, strides, at, lanes, lanes < 0, scratch)
                source, offset = work, base
                if not heard[owner].all():
                    source, offset = np.empty(cells), zero
                    for cell in range(0, cells, lanes):
                        for lane in range(lanes):
                            source[unsigned(cell + lane)] = (
                                work[unsigned(base + cell + lane)] * heard[owner, unsigned(lane)]
                            )
                walk(np.int64(SUM).item(), source, offset, counts, start, scratch, count, stage)
