"""The corners by which a scale's membership curves are dragged, and the curves that a new scale starts with."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fmebn.ontology.scales import Scale, Term

HALF_HEIGHT = math.sqrt(2 * math.log(2))
"""How many deviations from its mean a gaussian has the degree 0.5."""


class Corner(NamedTuple):
    term: int
    number: int


def corners(scale: Scale) -> dict[Corner, tuple[float, float]]:
    """Return the reading and the degree of each corner. A gaussian has one at its peak, and one half way down."""
    found = {}
    for place, term in enumerate(scale.terms):
        points = list(zip(*(axis.tolist() for axis in term.corners), strict=True))
        if term.shape == "gaussian":
            mean, deviation = term.parameters
            side = 1 if mean < (scale.low + scale.high) / 2 else -1
            points.append((mean + side * deviation * HALF_HEIGHT, 0.5))
        found.update({Corner(place, number): point for number, point in enumerate(points)})
    return found


def dragged(scale: Scale, corner: Corner, reading: float, degree: float) -> Scale:
    """Move a corner to a round reading, as far as its neighbours allow. Only `points` curves take the degree."""
    term, number = scale.terms[corner.term], corner.number
    digits = 2 - math.floor(math.log10(scale.high - scale.low))
    reading = min(max(round(reading, digits), scale.low), scale.high)
    parameters = list(term.parameters)
    if term.shape == "gaussian":
        spread = max(round(abs(reading - parameters[0]) / HALF_HEIGHT, digits), 10.0**-digits)
        parameters[number] = spread if number else reading
    else:
        bounds = [-math.inf, *term.corners[0].tolist(), math.inf]
        stride = 2 if term.shape == "points" else 1
        parameters[number * stride] = min(max(reading, bounds[number]), bounds[number + 2])
        if term.shape == "points":
            others = any(each for place, each in enumerate(parameters[1::2]) if place != number)
            parameters[number * 2 + 1] = min(max(round(degree, 2), 0.0 if others else 0.01), 1.0)
    moved = replace(term, parameters=tuple(parameters))
    return replace(scale, terms=tuple(moved if each is term else each for each in scale.terms))


def even_terms(names: Sequence[str], low: float, high: float) -> tuple[Term, ...]:
    """Spread two or more terms over a range, so that their degrees add up to 1 everywhere.

    >>> [term.parameters for term in even_terms(["low", "medium", "high"], 0, 40)]
    [(10.0, 20.0), (10.0, 20.0, 30.0), (20.0, 30.0)]
    """
    peaks = [float(f"{peak:.12g}") for peak in np.linspace(low, high, len(names) + 2)[1:-1]]
    shapes = ["falling", *["triangle"] * (len(names) - 2), "rising"]
    return tuple(
        Term(name, shape, tuple(peaks[max(place - 1, 0) : place + 2]))
        for place, (name, shape) in enumerate(zip(names, shapes, strict=True))
    )
