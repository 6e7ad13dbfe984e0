"""The one kernel that walks a clique's table beside a smaller table over some of its axes.

Adjacent axes that step evenly through the small table are merged. A long innermost stretch then runs as a plain
loop, which vectorises; short ones are covered together through an index map. Blocks of the large table that meet the
same cells of the small one are visited in a row, so that the map is followed once for them all.
"""

import math

import numpy as np

from fmebn.reasoner.inference.arrays import Floats, Ints, unsigned
from fmebn.reasoner.inference.compiler import inner_kernel

ASSIGN, MULTIPLY, ADD = range(3)
"""Operations that write the large table."""
SUM, MAXIMISE, LOG_SUM = range(3, 6)
"""Operations that fold the large table into the small one."""

LONG_STRETCH = 32
MAP_CELLS = 512
# The scratch array holds the axes' sizes and strides; for the outer ones, in the order in which they turn, their
# numbers, their strides in the large table and their counters; and then the index map.
SIZES, STEPS, TURNS, GAPS, COUNTERS, MAP = range(0, 6 * 64, 64)
SCRATCH_CELLS = MAP + MAP_CELLS


@inner_kernel
def push_axis(scratch: Ints, count: int, size: int, stride: int) -> int:
    """Add an axis outside the `count` described so far, merging where possible; return the new count."""
    if size == 1:
        return count
    if count and stride == scratch[STEPS + count - 1] * scratch[SIZES + count - 1]:
        scratch[SIZES + count - 1] *= size
        return count
    scratch[SIZES + count], scratch[STEPS + count] = size, stride
    return count + 1


@inner_kernel
def _log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high if low == -np.inf else high + math.log1p(math.exp(low - high))


@inner_kernel
def _map_inner(scratch: Ints, count: int) -> tuple[int, int]:
    """Map as many inner axes as fit; return how many those are, and their cells."""
    stretch, inner = 1, 0
    scratch[MAP] = 0
    while inner < count and stretch * scratch[SIZES + inner] <= MAP_CELLS:
        step = scratch[STEPS + inner]
        for i in range(stretch, stretch * scratch[SIZES + inner]):
            scratch[unsigned(MAP + i)] = scratch[unsigned(MAP + i - stretch)] + step
        stretch *= scratch[SIZES + inner]
        inner += 1
    return inner, stretch


@inner_kernel
def _order_outer(scratch: Ints, inner: int, count: int, gap: int, staging: bool) -> tuple[int, int]:
    """Return the number of blocks, and how many in a row meet the same cells. With `staging`, make those many."""
    blocks = repeats = 1
    still = 0
    for axis in range(inner, count):
        size, place = scratch[SIZES + axis], axis - inner
        if staging and scratch[STEPS + axis] == 0:
            while place > still:
                scratch[TURNS + place] = scratch[TURNS + place - 1]
                place -= 1
            still += 1
            repeats *= size
        scratch[TURNS + place], scratch[GAPS + axis], scratch[COUNTERS + axis] = axis, gap * blocks, 0
        blocks *= size
    return blocks, repeats


@inner_kernel
def walk(
    operation: int, large: Floats, at: int, small: Floats, start: int, scratch: Ints, count: int, stage: Floats
) -> None:
    """Apply `operation` to the table at `large[at:]` and the one at `small[start:]`, over the pushed axes.

    `stage` has room for `MAP_CELLS` numbers.
    """
    inner, stretch, step = 1, scratch[SIZES], scratch[STEPS]
    plain = count > 0 and step <= 1 and (stretch >= LONG_STRETCH or count == 1)
    if not plain:
        inner, stretch = _map_inner(scratch, count)
    rare = operation == ADD or operation > SUM
    blocks, repeats = _order_outer(scratch, inner, count, stretch, not plain and not rare)
    near = stage if repeats > 1 else small
    left = 0
    for _ in range(blocks):
        if repeats > 1 and not left:
            left = repeats
            if operation == SUM:
                for i in range(stretch):
                    stage[unsigned(i)] = 0.0
            else:
                for i in range(stretch):
                    stage[unsigned(i)] = small[unsigned(start + scratch[unsigned(MAP + i)])]
        if rare:
            for i in range(stretch):
                here = unsigned(at + i)
                there = unsigned(start + (i * step if plain else scratch[unsigned(MAP + i)]))
                if operation == ADD:
                    large[here] += small[there]
                elif operation == MAXIMISE:
                    small[there] = max(small[there], large[here])
                else:
                    small[there] = _log_add(small[there], large[here])
        elif repeats > 1 or (plain and step == 1):
            first = start if plain else 0
            if operation == MULTIPLY:
                for i in range(stretch):
                    large[unsigned(at + i)] *= near[unsigned(first + i)]
            elif operation == SUM:
                for i in range(stretch):
                    near[unsigned(first + i)] += large[unsigned(at + i)]
            else:
                for i in range(stretch):
                    large[unsigned(at + i)] = near[unsigned(first + i)]
        elif plain:
            value = small[start]
            if operation == MULTIPLY:
                for i in range(stretch):
                    large[unsigned(at + i)] *= value
            elif operation == SUM:
                for i in range(stretch):
                    value += large[unsigned(at + i)]
                small[start] = value
            else:
                for i in range(stretch):
                    large[unsigned(at + i)] = value
        elif operation == MULTIPLY:
            for i in range(stretch):
                large[unsigned(at + i)] *= small[unsigned(start + scratch[unsigned(MAP + i)])]
        elif operation == SUM:
            for i in range(stretch):
                small[unsigned(start + scratch[unsigned(MAP + i)])] += large[unsigned(at + i)]
        else:
            for i in range(stretch):
                large[unsigned(at + i)] = small[unsigned(start + scratch[unsigned(MAP + i)])]
        left -= 1
        if repeats > 1 and not left and operation == SUM:
            for i in range(stretch):
                small[unsigned(start + scratch[unsigned(MAP + i)])] += stage[unsigned(i)]
        for turn in range(count - inner):
            axis = scratch[unsigned(TURNS + turn)]
            at += scratch[unsigned(GAPS + axis)]
            start += scratch[unsigned(STEPS + axis)]
            scratch[unsigned(COUNTERS + axis)] += 1
            size = scratch[unsigned(SIZES + axis)]
            if scratch[unsigned(COUNTERS + axis)] < size:
                break
            scratch[unsigned(COUNTERS + axis)] = 0
            at -= scratch[unsigned(GAPS + axis)] * size
            start -= scratch[unsigned(STEPS + axis)] * size
