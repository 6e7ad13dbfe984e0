"""Fuzzy scales: a range of readings, covered by terms that are the states of a variable."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fmebn.errors import ModelError, unknown
from fmebn.ontology.values import Name, Value

Floats = NDArray[np.float64]

HEIGHTS = {"triangle": (0, 1, 0), "trapezoid": (0, 1, 1, 0), "rising": (0, 1), "falling": (1, 0)}
"""The membership at each corner of the shapes that are given by their corners."""
SHAPES = (*HEIGHTS, "gaussian", "points")
GRID = 2001
"""Points across the range at which a curve that is not piecewise linear is sampled."""


@dataclass(frozen=True)
class Term(Value):
    """A fuzzy state and its membership function.

    The parameters are corners, from left to right; for `gaussian`, the mean and the standard deviation; for
    `points`, a reading and its degree by turns. Beyond its last corner a curve is flat. `mass` is the term's
    prior share of the readings, in any unit common to the scale.
    """

    name: Name
    shape: str
    parameters: tuple[float, ...]
    mass: float = 1.0

    def __post_init__(self) -> None:
        if fault := self._fault():
            raise ModelError(fault, self.at)

    def _fault(self) -> str | None:
        given = self.parameters
        if self.shape not in SHAPES:
            return unknown("shape", self.shape, SHAPES)
        if not all(map(math.isfinite, given)) or not 0 < self.mass < math.inf:
            return f"the numbers of {self.name} must be finite, and its mass positive"
        if self.shape == "gaussian":
            return None if len(given) == 2 and given[1] > 0 else "a gaussian takes a mean and a positive deviation"
        if self.shape == "points":
            if len(given) < 4 or len(given) % 2 or min(given[1::2]) < 0 or not 0 < max(given[1::2]) <= 1:
                return "points takes two or more (reading, degree) pairs, with degrees in 0..1 and not all zero"
        elif len(given) != len(HEIGHTS[self.shape]):
            return f"{self.shape} takes {len(HEIGHTS[self.shape])} numbers, not {len(given)}"
        if any(left > right for left, right in pairwise(self.corners[0])):
            return f"the corners of {self.name} must run from left to right"
        return None

    @cached_property
    def corners(self) -> tuple[Floats, Floats]:
        """The readings at which the curve bends, and its degrees there; for a gaussian, its peak."""
        given = np.array(self.parameters, np.float64)
        if self.shape == "gaussian":
            return given[:1], np.ones(1)
        return (given[::2], given[1::2]) if self.shape == "points" else (given, np.array(HEIGHTS[self.shape], float))

    @cached_property
    def _has_cliff(self) -> bool:
        return bool((np.diff(self.corners[0]) == 0).any())

    def membership(self, readings: ArrayLike) -> Floats:
        if self.shape == "gaussian":
            mean, deviation = self.parameters
            return np.exp(-0.5 * ((np.asarray(readings, np.float64) - mean) / deviation) ** 2)
        xs, degrees = self.corners
        result: Floats = np.interp(readings, xs, degrees)  # type: ignore[arg-type]
        if self._has_cliff:  # A vertical edge belongs to the term.
            for x, degree in zip(xs, degrees, strict=True):
                result = np.where(np.equal(readings, x), np.maximum(result, degree), result)
        return result

    def readings_at(self, degree: float) -> list[float]:
        """Return the readings at which a flank of the curve passes through `degree`."""
        if self.shape == "gaussian":
            mean, deviation = self.parameters
            reach = deviation * math.sqrt(-2 * math.log(degree))
            return [mean - reach, mean + reach]
        points = zip(*(axis.tolist() for axis in self.corners), strict=True)
        crossings = (
            x1 if degree == y1 else x0 + (x1 - x0) * (degree - y0) / (y1 - y0)
            for (x0, y0), (x1, y1) in pairwise(points)
            if x0 < x1 and y0 != y1 and min(y0, y1) <= degree <= max(y0, y1)
        )
        return list(dict.fromkeys(crossings))


@dataclass(frozen=True)
class Scale(Value):
    """Terms over the readings from `low` to `high`.

    With `clamp`, a reading outside the range counts as the nearer end. With `decimals`, degrees are rounded.

    >>> knots = Scale("Knots", 0, 40, (Term("slow", "falling", (16, 22)), Term("fast", "rising", (16, 22))), "kn")
    >>> knots.degrees(17.5)
    {'slow': 0.75, 'fast': 0.25}
    """

    name: Name
    low: float
    high: float
    terms: tuple[Term, ...]
    unit: str = ""
    exponent: float | None = None
    tnorm: str = ""
    clamp: bool = False
    decimals: int | None = None

    def __post_init__(self) -> None:
        if not (self.low < self.high and math.isfinite(self.high - self.low)):
            raise ModelError(f"the range of {self.name} must run from a lower to a higher finite number", self.at)
        if not self.terms:
            raise ModelError(f"scale {self.name} has no terms", self.at)

    @cached_property
    def states(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def memberships(self, readings: ArrayLike) -> Floats:
        """Return each term's degree, along a new last axis, for readings that are not checked."""
        degrees = np.stack([term.membership(readings) for term in self.terms], axis=-1)
        return degrees if self.decimals is None else degrees.round(self.decimals)

    def degrees(self, reading: float, unit: str = "") -> dict[str, float]:
        """Return how well a reading fits each term. Raises `ModelError` if it is off the scale or fits none."""
        value = self.converted(reading, unit)
        if not math.isfinite(value) or not (self.clamp or self.low <= value <= self.high):
            span = f"{self.low:g}..{self.high:g} {self.unit}".strip()
            raise ModelError(f"the reading {f'{reading:g} {unit}'.strip()} is off the scale {self.name} ({span})")
        degrees = self.memberships(min(max(value, self.low), self.high)).tolist()
        if not any(degrees):
            raise ModelError(f"the reading {reading:g} fits no term of the scale {self.name}")
        return dict(zip(self.states, degrees, strict=True))

    def converted(self, reading: float, unit: str) -> float:
        """Return a reading in this scale's unit."""
        if not unit or unit == self.unit:
            return reading
        if not self.unit:
            raise ModelError(f"the scale {self.name} has no unit, so it cannot take a reading in {unit}")
        try:
            value = float(_units().Quantity(reading, unit).to(self.unit).magnitude)
        except Exception:  # The parser of units raises errors of many unrelated types.
            if unit.casefold() == self.unit.casefold():
                return reading
            raise ModelError(f"{unit} cannot be converted to {self.unit}, the unit of {self.name}") from None
        # Rounding in the conversion must not push a reading at the very end off the scale.
        return next((end for end in (self.low, self.high) if math.isclose(value, end, rel_tol=1e-12)), value)

    def gap(self) -> float | None:
        """Return a reading between two terms that fits neither, if there is one."""
        if any(term.shape == "gaussian" for term in self.terms):
            return None
        grid = self._grid()
        covered = self.memberships(grid).sum(axis=-1) > 0
        inside = np.logical_or.accumulate(covered) & np.logical_or.accumulate(covered[::-1])[::-1]
        gaps = grid[inside & ~covered]
        return float(gaps[len(gaps) // 2]) if len(gaps) else None

    @cached_property
    def centroids(self) -> tuple[float, ...]:
        """Each term's centre of gravity within the range."""
        return tuple(self.centroid([float(term is each) for each in self.terms]) for term in self.terms)

    def centroid(self, cuts: Sequence[float]) -> float:
        """Return the centre of gravity of the union of the terms, each clipped at its cut."""
        from skfuzzy import defuzz

        def clipped(readings: Floats) -> Floats:
            return np.minimum(np.stack([term.membership(readings) for term in self.terms], axis=-1), cuts)

        # The union is linear between the corners, the cuts and the places where two clipped terms cross.
        cut_at = [
            x for term, cut in zip(self.terms, cuts, strict=True) if cut > 0 for x in term.readings_at(min(cut, 1))
        ]
        grid = self._grid(cut_at)
        degrees = clipped(grid)
        lead = (degrees[:, :, None] - degrees[:, None, :]).reshape(len(grid), -1)
        left, pair = np.nonzero(lead[:-1] * lead[1:] < 0)
        share = lead[left, pair] / (lead[left, pair] - lead[left + 1, pair])
        grid = np.union1d(grid, grid[left] + share * (grid[left + 1] - grid[left]))
        union = clipped(grid).max(axis=-1)
        if not union.any():
            raise ModelError(f"an empty fuzzy set on the scale {self.name} has no centroid")
        # scikit-fuzzy loses precision on tiny areas, so both axes are scaled to 1.
        span = self.high - self.low
        return self.low + span * float(defuzz((grid - self.low) / span, union / union.max(), "centroid"))

    def _grid(self, more: Sequence[float] = ()) -> Floats:
        """Return the ends and corners, with a point on either side of each to bring out vertical edges."""
        smooth = any(term.shape == "gaussian" for term in self.terms)
        points = [np.linspace(self.low, self.high, GRID if smooth else 2), np.array(more, np.float64)]
        for term in self.terms:
            xs = term.corners[0]
            cliffs = xs[1:][np.diff(xs) == 0]
            points += [xs, np.nextafter(cliffs, -np.inf), np.nextafter(cliffs, np.inf)]
        return np.unique(np.clip(np.concatenate(points), self.low, self.high))


@cache
def _units() -> Any:
    import pint

    return pint.UnitRegistry()
