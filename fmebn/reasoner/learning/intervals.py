"""Parameter prior intervals (PPI), by equations 27 to 30 of the UAV paper."""

import numpy as np

from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.space import Space

TIE = 0.02
"""Sampled values never tie exactly, so those this close count as equal."""
OMEGA = 0.1


def prior_intervals(space: Space, centre: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Return bounds around `centre` that reach part of the way to each entry's neighbours, within the given ones.

    >>> low, high = prior_intervals(Space([(1, 3)]), np.array([0.1, 0.3, 0.6]), np.zeros(3), np.ones(3))
    >>> low.round(4).tolist(), high.round(4).tolist()
    ([0.0333, 0.2333, 0.45], [0.1667, 0.45, 0.75])
    """
    order = np.lexsort((centre, space.row_of))
    values = centre[order]
    first = np.isin(np.arange(space.size), space.row_starts)
    before = np.roll(values, 1)
    down = (values - before) * before / np.maximum(values, 1e-300)
    up = np.roll(down, -1)
    down, up = np.where(first, up, down), np.where(np.roll(first, -1), down, up)
    runs = np.cumsum(first | (values - before > TIE)) - 1
    others = np.bincount(runs)[runs] - 1
    tied = OMEGA * np.bincount(runs, values)[runs] / np.maximum(others, 1)  # As printed: q + 1 values over q.
    back = np.argsort(order)
    lower, upper = centre - np.where(others, tied, down)[back], centre + np.where(others, tied, up)[back]
    return np.clip(lower, low, centre), np.clip(upper, centre, high)
