"""Kernels that run a plan: Hugin propagation, by sum or by max, on probabilities or on their logarithms.

Every table in the workspace has one more, innermost, axis of `lanes`: the rows of a batch.
"""

import math

import numpy as np

from fmebn.reasoner.inference.arrays import (
    AXES,
    AXES_END,
    BASE,
    CELLS,
    CHILD_MESSAGE,
    FAMILY,
    FAMILY_END,
    INPUTS,
    KIND,
    MARGINAL,
    MESSAGE,
    MESSAGE_CELLS,
    NODE_TABLE,
    OFFSET,
    OUTPUTS,
    OUTPUTS_END,
    OWNER,
    REVISITED,
    STATES,
    STRIDES,
    TABLE,
    Floats,
    Ints,
    unsigned,
)
from fmebn.reasoner.inference.compiler import inner_kernel, kernel
from fmebn.reasoner.inference.walk import (
    ADD,
    ASSIGN,
    LOG_SUM,
    MAP_CELLS,
    MAXIMISE,
    MULTIPLY,
    SCRATCH_CELLS,
    SUM,
    push_axis,
    walk,
)

UNDERFLOW = 1e-260
"""If the smallest positive entries of a clique's factors multiply to less, a cell might be rounded to zero."""


@inner_kernel
def describe(
    nodes: Ints, axes: Ints, first: int, end: int, strides: Ints, at: int, lanes: int, laned: bool, scratch: Ints
) -> int:
    """Push the lanes and `axes[first:end]`, for an operand whose strides start at `strides[at]`."""
    count = push_axis(scratch, np.int64(0).item(), lanes, int(laned))
    scale = lanes if laned else 1
    for i in range(end - 1, first - 1, -1):
        count = push_axis(scratch, count, nodes[axes[i], STATES], strides[at + i - first] * scale)
    return count


@inner_kernel
def describe_tail(cells: int, tail: int, scratch: Ints) -> int:
    """Push the axes of a table beside its own contiguous tail."""
    one, zero = np.int64(1).item(), np.int64(0).item()
    return push_axis(scratch, push_axis(scratch, zero, tail, one), cells // tail, zero)


@inner_kernel
def _fill(table: Floats, start: int, cells: int, value: float) -> None:
    for i in range(cells):
        table[unsigned(start + i)] = value


@inner_kernel
def rescale(table: Floats, start: int, cells: int, peaks: Floats, logarithms: bool) -> None:
    """Scale each lane to a peak of 1, noting the old peaks."""
    lanes = len(peaks)
    if lanes == 1 and not logarithms:  # The usual case, as loops that vectorise.
        peak = 0.0
        for i in range(cells):
            peak = max(peak, table[unsigned(start + i)])
        peaks[0], scale = peak, 1 / peak if peak else 0.0
        for i in range(cells):
            table[unsigned(start + i)] *= scale
        return
    for lane in range(lanes):
        peaks[lane] = table[unsigned(start + lane)]
    for at in range(start + lanes, start + cells * lanes, lanes):
        for lane in range(lanes):
            peaks[lane] = max(peaks[lane], table[unsigned(at + lane)])
    for at in range(start, start + cells * lanes, lanes):
        for lane in range(lanes):
            value = table[unsigned(at + lane)]
            if logarithms:
                table[unsigned(at + lane)] = value - peaks[lane] if value > -np.inf else value
            else:
                table[unsigned(at + lane)] = value / peaks[lane] if value > 0 else value


@inner_kernel
def _floor(table: Floats, start: int, cells: int) -> float:
    """Return the smallest positive entry, or 1 if that is less."""
    floor = 1.0
    for i in range(cells):
        value = table[unsigned(start + i)]
        floor = min(floor, value if value > 0 else 1.0)
    return floor


@inner_kernel
def _exchange(work: Floats, message: int, cells: int, logarithms: bool) -> None:
    """Put the marginal at the start of `work` in the message's place, and their ratio in its own, with 0/0 = 0."""
    for i in range(cells):
        old, new = work[unsigned(message + i)], work[unsigned(i)]
        work[unsigned(message + i)] = new
        if logarithms:
            work[unsigned(i)] = new - old if old > -np.inf else new
        else:
            work[unsigned(i)] = new / (old if old > 0 else 1.0)


@kernel
def _collect(
    nodes: Ints,
    families: Ints,
    values: Floats,
    floors: Floats,
    cliques: Ints,
    axes: Ints,
    operands: Ints,
    strides: Ints,
    observed: Ints,
    weights: Floats,
    fold: int,
    logarithms: bool,
    work: Floats,
    scratch: Ints,
    log_evidence: Floats,
) -> bool:
    """Send messages towards the root, adding up the log of the evidence. Return False on a risk of underflow."""
    lanes = len(log_evidence)
    peaks, scales = np.empty(lanes, np.float64), np.ones(lanes, np.float64)
    stage = np.empty(MAP_CELLS, np.float64)
    message_floors = np.empty(len(cliques), np.float64)
    for c in range(len(cliques)):
        base, cells = cliques[c, BASE] * lanes, cliques[c, CELLS] * lanes
        floor = 1.0
        if cliques[c, INPUTS] == cliques[c, OUTPUTS]:
            _fill(work, base, cells, 0.0 if logarithms else 1.0)
        for i in range(cliques[c, INPUTS], cliques[c, OUTPUTS]):
            kind, owner = operands[i, KIND], operands[i, OWNER]
            if kind == NODE_TABLE:
                factor, start, stride = values, nodes[owner, TABLE], 1
                for j in range(nodes[owner, FAMILY_END] - 1, nodes[owner, FAMILY] - 1, -1):
                    start += observed[families[j]] * stride
                    stride *= nodes[families[j], STATES]
                floor *= floors[owner]
            elif kind == CHILD_MESSAGE:
                factor, start = work, cliques[owner, MESSAGE] * lanes
                floor *= message_floors[owner]
            else:
                factor, start = weights, operands[i, OFFSET] * lanes
                floor *= _floor(weights, start, nodes[owner, STATES] * lanes)
            count = describe(
                nodes,
                axes,
                cliques[c, AXES],
                cliques[c, AXES_END],
                strides,
                operands[i, STRIDES],
                lanes,
                kind != NODE_TABLE,
                scratch,
            )
            operation = ASSIGN if i == cliques[c, INPUTS] else ADD if logarithms else MULTIPLY
            walk(operation, work, base, factor, start, scratch, count, stage)
        if floor < UNDERFLOW and not logarithms:
            return False
        message, tail = cliques[c, MESSAGE] * lanes, cliques[c, MESSAGE_CELLS] * lanes
        _fill(work, message, tail, -np.inf if logarithms else 0.0)
        walk(fold, work, base, work, message, scratch, describe_tail(cells, tail, scratch), stage)
        rescale(work, message, cliques[c, MESSAGE_CELLS], peaks, logarithms)
        message_floors[c] = _floor(work, message, tail)
        for lane in range(lanes):
            if logarithms:
                log_evidence[lane] += peaks[lane]
            else:
                scales[lane] *= peaks[lane]
                if not 1e-40 < scales[lane] < 1e40 or c == len(cliques) - 1:  # Logarithms are slow: take few.
                    log_evidence[lane] += math.log(scales[lane]) if scales[lane] > 0 else -np.inf
                    scales[lane] = 1.0
    return True


@kernel
def _distribute(
    nodes: Ints,
    cliques: Ints,
    axes: Ints,
    operands: Ints,
    strides: Ints,
    fold: int,
    logarithms: bool,
    work: Floats,
    scratch: Ints,
    lanes: int,
    marginals: Floats,
) -> None:
    """Send messages away from the root, along the paths that lead to targets, and read the marginals."""
    peaks, stage = np.empty(lanes, np.float64), np.empty(MAP_CELLS, np.float64)
    nothing = -np.inf if logarithms else 0.0
    fresh = np.int64(0).item()  # The buffer that cliques shared while collecting is free now.
    _fill(marginals, fresh, len(marginals), nothing)
    for c in range(len(cliques) - 2, -1, -1):
        if not cliques[c, REVISITED]:
            continue
        base, first, end = cliques[c, BASE] * lanes, cliques[c, AXES], cliques[c, AXES_END]
        for i in range(cliques[c, INPUTS], cliques[c, OUTPUTS_END]):
            kind, owner, at = operands[i, KIND], operands[i, OWNER], operands[i, STRIDES]
            if kind >= MARGINAL:
                table, skipped = base, 0
                if kind != MARGINAL:
                    table, head = cliques[c, MESSAGE] * lanes, cliques[c, CELLS]
                    while head > cliques[c, MESSAGE_CELLS]:
                        head //= nodes[axes[first + skipped], STATES]
                        skipped += 1
                count = describe(nodes, axes, first + skipped, end, strides, at + skipped, lanes, lanes > 0, scratch)
                walk(fold, work, table, marginals, operands[i, OFFSET] * lanes, scratch, count, stage)
            elif kind == CHILD_MESSAGE and cliques[owner, REVISITED]:
                message, tail = cliques[owner, MESSAGE] * lanes, cliques[owner, MESSAGE_CELLS] * lanes
                _fill(work, fresh, tail, nothing)
                count = describe(nodes, axes, first, end, strides, at, lanes, lanes > 0, scratch)
                walk(fold, work, base, work, fresh, scratch, count, stage)
                rescale(work, fresh, cliques[owner, MESSAGE_CELLS], peaks, logarithms)
                _exchange(work, message, tail, logarithms)
                count = describe_tail(cliques[owner, CELLS] * lanes, tail, scratch)
                walk(
                    ADD if logarithms else MULTIPLY,
                    work,
                    cliques[owner, BASE] * lanes,
                    work,
                    fresh,
                    scratch,
                    count,
                    stage,
                )


@kernel
def execute(
    nodes: Ints,
    families: Ints,
    values: Floats,
    floors: Floats,
    cliques: Ints,
    axes: Ints,
    operands: Ints,
    strides: Ints,
    offsets: Ints,
    observed: Ints,
    weights: Floats,
    maximise: bool,
    logarithms: bool,
    work: Floats,
    marginals: Floats,
    log_evidence: Floats,
) -> bool:
    """Fill `marginals` and add to `log_evidence`, one entry for each lane. Return False on a risk of underflow.

    `observed` holds each observed node's state, and 0 for the others. `weights` are at most 1. With `logarithms`,
    both `values` and `weights` are logarithms. A lane whose evidence is impossible gets minus infinity.
    """
    lanes = len(log_evidence)
    fold = MAXIMISE if maximise else LOG_SUM if logarithms else SUM
    scratch = np.empty(SCRATCH_CELLS, np.int64)
    if not _collect(
        nodes,
        families,
        values,
        floors,
        cliques,
        axes,
        operands,
        strides,
        observed,
        weights,
        fold,
        logarithms,
        work,
        scratch,
        log_evidence,
    ):
        return False
    _distribute(nodes, cliques, axes, operands, strides, fold, logarithms, work, scratch, lanes, marginals)
    totals = np.empty(lanes, np.float64)
    for v in range(len(nodes)):
        if offsets[v] < 0:
            continue
        start, end = offsets[v] * lanes, (offsets[v] + nodes[v, STATES]) * lanes
        if logarithms:
            rescale(marginals, start, nodes[v, STATES], totals, logarithms)
            for j in range(start, end):
                marginals[j] = math.exp(marginals[j])
        totals.fill(0.0)
        for at in range(start, end, lanes):
            for lane in range(lanes):
                totals[lane] += marginals[unsigned(at + lane)]
        for at in range(start, end, lanes):
            for lane in range(lanes):
                if totals[lane] > 0:
                    marginals[unsigned(at + lane)] /= totals[lane]
                elif at == start + observed[v] * lanes:  # No clique holds an observed target.
                    marginals[unsigned(at + lane)] = 1.0
    return True
