"""Kernels that draw tables from Dirichlet distributions cut down to a `Region`.

A move shifts probability along a direction that keeps every row's sum. The constraints leave an interval of that
line, and a slice sampler (Neal, 2003) draws from it on the logit scale, where even a weak prior has no spike.
"""

import math
from typing import NamedTuple

import numpy as np

from fmebn.reasoner.inference.arrays import Floats, Ints
from fmebn.reasoner.inference.compiler import inner_kernel, kernel


class Walls(NamedTuple):
    """A region's inequalities, and for each entry, as a range of `touching`, those that mention it."""

    term_starts: Ints
    factors: Ints
    coefficients: Floats
    bounds: Floats
    touching_starts: Ints
    touching: Ints


class Groups(NamedTuple):
    """Entries that move together, as ranges of `members`; and where the row of every entry starts, and its width."""

    starts: Ints
    members: Ints
    row_start: Ints
    width: Ints


@inner_kernel
def _room(walls: Walls, point: Floats, direction: Floats, entry: int, low: float, high: float) -> tuple[float, float]:
    """Narrow the interval of steps to those that break no inequality on an entry."""
    for i in range(walls.touching_starts[entry], walls.touching_starts[entry + 1]):
        wall = walls.touching[i]
        slack, slope, curve = walls.bounds[wall], 0.0, 0.0
        for term in range(walls.term_starts[wall], walls.term_starts[wall + 1]):
            a, b, coefficient = walls.factors[term, 0], walls.factors[term, 1], walls.coefficients[term]
            slack -= coefficient * point[a] * point[b]
            slope += coefficient * (direction[a] * point[b] + point[a] * direction[b])
            curve += coefficient * direction[a] * direction[b]
        slack = max(slack, 0.0)
        square = slope * slope + 4 * curve * slack
        if square >= 0:  # The nearest roots of curve t^2 + slope t = slack.
            root = math.sqrt(square)
            if root + slope > 0:
                high = min(high, 2 * slack / (root + slope))
            if root - slope > 0:
                low = max(low, -2 * slack / (root - slope))
    return low, high


@inner_kernel
def _move(
    walls: Walls, point: Floats, shapes: Floats, direction: Floats, moved: Ints, count: int, rng: np.random.Generator
) -> None:
    """Draw a new point along `direction`, which is not zero at `moved[:count]` alone."""
    below, above, weakest, level = np.inf, np.inf, 1.0, 0.0
    for i in range(count):
        entry = moved[i]
        if point[entry] <= 0:  # A constraint pins it there.
            return
        if direction[entry] > 0:
            below = min(below, point[entry] / direction[entry])
        else:
            above = min(above, -point[entry] / direction[entry])
        weakest = min(weakest, shapes[entry])
        level += (shapes[entry] - 1) * math.log(point[entry])
    low, high, span = -below, above, below + above
    for i in range(count):
        low, high = _room(walls, point, direction, moved[i], low, high)
    if high <= low:
        return
    level += math.log(below) + math.log(above) + math.log(1 - rng.random())
    here, window = math.log(below) - math.log(above), 4 + 4 / weakest
    left = here - window * rng.random()
    right = left + window
    if low > -below:
        left = max(left, math.log((below + low) / (above - low)))
    if high < above:
        right = min(right, math.log((below + high) / (above - high)))
    for _ in range(100):
        logit = left + (right - left) * rng.random()
        odds = math.exp(min(max(logit, -300.0), 300.0))
        new_above = span / (1 + odds)
        new_below = odds * new_above
        density = math.log(max(new_below * new_above, 1e-320))
        for i in range(count):
            value = _shifted(point[moved[i]], direction[moved[i]], below, above, new_below, new_above)
            density += (shapes[moved[i]] - 1) * math.log(value)
        if density >= level:
            for i in range(count):
                point[moved[i]] = _shifted(point[moved[i]], direction[moved[i]], below, above, new_below, new_above)
            return
        left, right = (logit, right) if logit < here else (left, logit)


@inner_kernel
def _shifted(value: float, step: float, below: float, above: float, new_below: float, new_above: float) -> float:
    """Measure from the end of the line at which an entry is least, so that a tiny one keeps its digits."""
    old, new = (below, new_below) if step > 0 else (above, new_above)
    return max(max(value - abs(step) * old, 0.0) + abs(step) * new, 1e-150)


@kernel
def sweep(
    walls: Walls, groups: Groups, point: Floats, shapes: Floats, times: int, total: Floats, rng: np.random.Generator
) -> None:
    """Move every group so many `times`, adding the point to `total` after each round.

    Each member of a group trades with another entry of its row. `shapes` are the Dirichlet parameters.
    """
    direction, moved = np.zeros(len(point)), np.empty(2 * len(groups.members), np.int64)
    for _ in range(times):
        for group in range(len(groups.starts) - 1):
            choice, count = rng.random(), 0
            for i in range(groups.starts[group], groups.starts[group + 1]):
                entry = groups.members[i]
                partner = groups.row_start[entry] + int(choice * (groups.width[entry] - 1))
                partner += partner >= entry
                direction[entry] += 1
                direction[partner] -= 1
                moved[count], moved[count + 1] = entry, partner
                count += 2
            distinct = 0
            for i in range(count):
                repeated = direction[moved[i]] == 0
                for j in range(distinct):
                    repeated |= moved[j] == moved[i]
                if not repeated:
                    moved[distinct] = moved[i]
                    distinct += 1
            if distinct:
                _move(walls, point, shapes, direction, moved, distinct, rng)
            for i in range(distinct):
                direction[moved[i]] = 0
        for entry in range(len(total)):
            total[entry] += point[entry]
