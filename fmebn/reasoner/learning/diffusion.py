"""Information diffusion: makes more rows from a few, by spreading each over its neighbourhood.

Rows are numbers from 0 to 1, and the last column is the output. Step numbers are those of the marine hazard paper.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product

import numpy as np

from fmebn import limits
from fmebn.errors import QueryError, TooLarge, unknown
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.settings import EXPANSIONS, KERNEL_NAMES

Kernel = Callable[[Floats], Floats]
"""How much information reaches each distance, in bandwidths. It is never negative, and its height is of no account."""

KERNELS: dict[str, Kernel] = dict(
    zip(
        KERNEL_NAMES,
        [
            lambda distance: np.exp(-0.5 * distance**2),
            lambda distance: 1.0 * (abs(distance) <= math.sqrt(3)),
            lambda distance: np.maximum(1 - abs(distance) / math.sqrt(6), 0),
        ],
        strict=True,
    )
)
"""The bandwidth is the standard deviation of each."""

GRID = np.linspace(0, 1, 11)
REACH = 8
"""Noise is drawn from no further away than this many bandwidths."""
HUANG = {5: 0.8146, 6: 0.5690, 7: 0.4560, 8: 0.3860, 9: 0.3362, 10: 0.2986}


def huang_bandwidths(rows: Floats) -> Floats:
    """Return each column's bandwidth, by Huang's rule.

    >>> huang_bandwidths(np.linspace(0, 1, 50)[:, None]).round(4).tolist()
    [0.0548]
    """
    if len(rows) < min(HUANG):
        raise QueryError(f"Huang's bandwidth needs at least {min(HUANG)} rows; give a bandwidth")
    result: Floats = np.ptp(rows, axis=0) * HUANG.get(len(rows), 2.6851 / (len(rows) - 1))
    return result


class Diffusion:
    """`bandwidth` is one number, one for each column, or None for Huang's."""

    def __init__(
        self, rows: Floats, kernel: str | Kernel = KERNEL_NAMES[0], bandwidth: float | Sequence[float] | None = None
    ) -> None:
        if isinstance(kernel, str) and kernel not in KERNELS:
            raise QueryError(unknown("kernel", kernel, KERNELS))
        self.rows, self._kernel = rows, KERNELS[kernel] if isinstance(kernel, str) else kernel
        self.bandwidths = huang_bandwidths(rows) if bandwidth is None else np.full(rows.shape[1], bandwidth, float)
        if not ((self.bandwidths > 0) & np.isfinite(self.bandwidths)).all():
            raise QueryError("a bandwidth must be a positive number, so no column can be constant")

    def kernel(self, distances: Floats) -> Floats:
        amounts = np.asarray(self._kernel(distances), np.float64)
        if amounts.shape != distances.shape or not ((amounts >= 0) & np.isfinite(amounts)).all():
            raise QueryError("a kernel must return a finite number, and no negative one, for each distance")
        return amounts

    def scattered(self, count: int, rng: np.random.Generator) -> Floats:
        """Return random rows, with noise from the kernel added to every column."""
        edges = np.linspace(-REACH, REACH, 8001)
        shares = np.concatenate([[0], self.kernel((edges[1:] + edges[:-1]) / 2).cumsum()])
        if not shares[-1]:
            raise QueryError("this kernel is zero everywhere")
        noise = np.interp(rng.random((count, self.rows.shape[1])) * shares[-1], shares, edges)
        result: Floats = np.clip(rng.choice(self.rows, count) + self.bandwidths * noise, 0, 1)
        return result

    def relation(self) -> Floats:
        """Return the fuzzy relation, with an axis over the grid for each column (steps 3 to 5)."""
        count, columns = self.rows.shape
        if len(GRID) ** columns > limits.TABLE_CELLS:
            raise TooLarge(f"the paper's steps need {len(GRID)}^{columns} cells for {columns} columns; diffuse jointly")

        def outer(left: Floats, right: Floats) -> Floats:
            return (left[:, :, None] * right[:, None, :]).reshape(count, -1)

        spread = self.kernel((GRID - self.rows.T[:, :, None]) / self.bandwidths[:, None, None])
        information = reduce(outer, spread[: columns // 2]).T @ reduce(outer, spread[columns // 2 :])
        information = information.reshape(-1, len(GRID))
        peaks = information.max(axis=0)
        result: Floats = (information / np.where(peaks > 0, peaks, 1)).reshape([len(GRID)] * columns)
        return result

    def memberships(self, inputs: Floats) -> Floats:
        """Return the fuzzy set over the grid that max-min inference gives for each row of inputs (steps 6 and 7)."""
        relation, steps = self.relation(), inputs * (len(GRID) - 1)
        cells = np.minimum(steps.astype(np.int64), len(GRID) - 2)
        result = np.zeros((len(inputs), len(GRID)))
        for corner in product((0, 1), repeat=inputs.shape[1]):
            weights = (1 - abs(cells + corner - steps)).prod(axis=1, keepdims=True)
            result = np.maximum(result, np.minimum(weights, relation[tuple((cells + corner).T)]))
        return result

    def outputs(self, inputs: Floats) -> Floats:
        """Return the centroid of each fuzzy set; where no information reaches, the output of the nearest row."""
        memberships = self.memberships(inputs)
        totals = memberships.sum(axis=1)
        result: Floats = memberships @ GRID / np.where(totals > 0, totals, 1)
        for row in np.flatnonzero(totals < 1e-300):
            distances = np.linalg.norm((self.rows[:, :-1] - inputs[row]) / self.bandwidths[:-1], axis=1)
            result[row] = self.rows[distances.argmin(), -1]
        return result


def virtual_rows(
    rows: Floats,
    method: str = EXPANSIONS[0],
    count: int = 500,
    kernel: str | Kernel = KERNEL_NAMES[0],
    bandwidth: float | Sequence[float] | None = None,
    seed: int = 0,
) -> Floats:
    """Return new rows, by `joint` diffusion of all columns, by the paper's `steps`, or by `bootstrap`."""
    if method not in EXPANSIONS:
        raise QueryError(unknown("expansion", method, EXPANSIONS))
    if not 0 <= count * rows.shape[1] <= limits.TABLE_CELLS:
        raise QueryError(f"the virtual rows must number from 0 to {limits.TABLE_CELLS // rows.shape[1]:,}")
    rng = np.random.default_rng(seed)
    if method in ("bootstrap", "none"):
        return rng.choice(rows, count * (method == "bootstrap"))
    diffusion = Diffusion(rows, kernel, bandwidth)
    result = diffusion.scattered(count, rng)
    if method == "steps":
        result[:, -1] = diffusion.outputs(result[:, :-1])
    return result
