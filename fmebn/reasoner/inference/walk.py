"""The one kernel that walks a clique's table beside a smaller table over some of its axes.

Adjacent axes that step evenly through the small table are merged. A long innermost stretch then runs as a plain
loop, which vectorises; short ones are covered together through a small index map.
"""

import math

import numpy as np

from fmebn.reasoner.inference.arrays import Floats, Ints, unsigned
from fmebn.reasoner.inference.compiler import kernel, reordering_kernel

ASSIGN, MULTIPLY, ADD = range(3)
"""Operations that write the large table."""
SUM, MAXIMISE, LOG_SUM = range(3, 6)
"""Operations that fold the large table into the small one."""

LONG_STRETCH = 12
MAP_CELLS = 256
# The scratch array holds the axes' sizes, their strides, their counters and then the index map.
SIZES, STEPS, COUNTERS, MAP = 0, 64, 128, 192
SCRATCH_CELLS = MAP + MAP_CELLS


@kernel
def push_axis(scratch: Ints, count: int, size: int, stride: int) -> int:
    """Add an axis outside the `count` described so far, merging where possible; return the new count."""
    if size == 1:
        return count
    if count and stride == scratch[STEPS + count - 1] * scratch[SIZES + count - 1]:
        scratch[SIZES + count - 1] *= size
        return count
    scratch[SIZES + count], scratch[STEPS + count] = size, stride
    return count + 1


@kernel
def _log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high if low == -np.inf else high + math.log1p(math.exp(low - high))


@reordering_kernel
def walk(operation: int, large: Floats, at: int, small: Floats, start: int, scratch: Ints, count: int) -> None:
    """Apply `operation` to the table at `large[at:]` and the one at `small[start:]`, over the pushed axes."""
    stretch, step = (scratch[SIZES], scratch[STEPS]) if count else (1, 0)
    plain = stretch >= LONG_STRETCH and step <= 1
    inner = 1
    if not plain:
        stretch, inner = 1, 0
        scratch[MAP] = 0
        while inner < count and stretch * scratch[SIZES + inner] <= MAP_CELLS:
            for i in range(stretch, stretch * scratch[SIZES + inner]):
                scratch[unsigned(MAP + i)] = scratch[unsigned(MAP + i - stretch)] + scratch[STEPS + inner]
            stretch *= scratch[SIZES + inner]
            inner += 1
    blocks = 1
    for axis in range(inner, count):
        scratch[COUNTERS + axis] = 0
        blocks *= scratch[SIZES + axis]

    for _ in range(blocks):
        if operation == ADD or operation > SUM:  # Rare enough to share one loop.
            for i in range(stretch):
                here = unsigned(at + i)
                there = unsigned(start + (i * step if plain else scratch[unsigned(MAP + i)]))
                if operation == ADD:
                    large[here] += small[there]
                elif operation == MAXIMISE:
                    small[there] = max(small[there], large[here])
                else:
                    small[there] = _log_add(small[there], large[here])
        elif not plain:
            if operation == MULTIPLY:
                for i in range(stretch):
                    large[unsigned(at + i)] *= small[unsigned(start + scratch[unsigned(MAP + i)])]
            elif operation == SUM:
                for i in range(stretch):
                    small[unsigned(start + scratch[unsigned(MAP + i)])] += large[unsigned(at + i)]
            else:
                for i in range(stretch):
                    large[unsigned(at + i)] = small[unsigned(start + scratch[unsigned(MAP + i)])]
        elif step == 1:
            if operation == MULTIPLY:
                for i in range(stretch):
                    large[unsigned(at + i)] *= small[unsigned(start + i)]
            elif operation == SUM:
                for i in range(stretch):
                    small[unsigned(start + i)] += large[unsigned(at + i)]
            else:
                for i in range(stretch):
                    large[unsigned(at + i)] = small[unsigned(start + i)]
        else:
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
        at += stretch
        for axis in range(inner, count):
            start += scratch[unsigned(STEPS + axis)]
            scratch[unsigned(COUNTERS + axis)] += 1
            if scratch[unsigned(COUNTERS + axis)] < scratch[unsigned(SIZES + axis)]:
                break
            scratch[unsigned(COUNTERS + axis)] = 0
            start -= scratch[unsigned(STEPS + axis)] * scratch[unsigned(SIZES + axis)]
