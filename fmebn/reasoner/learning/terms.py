"""Scales made from readings: fuzzy terms with their masses, or crisp bins."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fmebn.ontology.scales import Floats, Scale, Term

NAMES = {2: ("low", "high"), 3: ("low", "medium", "high"), 5: ("lowest", "low", "medium", "high", "highest")}


def fuzzy_scale(name: str, readings: Floats, terms: int, knots: str = "quantile", masses: bool = True) -> Scale:
    """Return triangles that sum to 1, and peak at quantiles of the readings or at `even` steps across them.

    Knots that coincide are merged. A term's mass is its smoothed share of the readings.

    >>> fuzzy_scale("Length", np.array([1.0, 2.0, 4.0]), 3).degrees(2.5)
    {'low': 0.0, 'medium': 0.75, 'high': 0.25}
    """
    low, high, steps = float(readings.min()), float(readings.max()), np.linspace(0, 1, terms)
    inner = np.quantile(readings, steps) if knots == "quantile" else low + (high - low) * steps
    digits = 9 - math.floor(math.log10(high - low))  # Keeps 4.35 from being written as 4.3500000000000005.
    peaks = sorted({low, high, *(x for each in inner[1:-1].tolist() if low < (x := round(each, digits)) < high)})
    shapes = ["falling", *["triangle"] * (len(peaks) - 2), "rising"]
    found = [
        Term(label, shape, tuple(peaks[max(n - 1, 0) : n + 2]))
        for n, (label, shape) in enumerate(zip(_names(len(peaks)), shapes, strict=True))
    ]
    if masses:
        shares = ((float(term.membership(readings).sum()) + 1) / (len(readings) + len(found)) for term in found)
        found = [replace(term, mass=float(f"{share:.12g}")) for term, share in zip(found, shares, strict=True)]
    return Scale(name, low, high, tuple(found), clamp=True)


def crisp_scale(name: str, low: float, high: float, cuts: Sequence[float]) -> Scale:
    """Return bins between rising cuts. A reading that equals a cut falls in the bin above it."""
    ends = [math.nextafter(cut, -math.inf) for cut in cuts]
    shapes = [
        ("falling", (ends[0], ends[0])),
        *(("trapezoid", (start, start, end, end)) for start, end in zip(cuts, ends[1:], strict=False)),
        ("rising", (cuts[-1], cuts[-1])),
    ]
    terms = (Term(label, *shape) for label, shape in zip(_names(len(shapes)), shapes, strict=True))
    return Scale(name, low, high, tuple(terms), clamp=True)


def tertile_scale(name: str, readings: Floats) -> Scale:
    """Return three bins, cut at the readings a third and two thirds of the way up; both count as medium."""
    ranked = np.sort(readings).tolist()
    cuts = ranked[len(ranked) // 3], math.nextafter(ranked[2 * len(ranked) // 3], math.inf)
    return crisp_scale(name, ranked[0], ranked[-1], cuts)


def _names(count: int) -> Sequence[str]:
    return NAMES.get(count) or [f"level{number}" for number in range(1, count + 1)]
