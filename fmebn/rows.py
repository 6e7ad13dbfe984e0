"""What makes a row of a probability table acceptable, for theories and plain networks alike."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

TOLERANCE = 1e-3
"""How far from 1 a row may sum. It is then normalised."""


def valid_rows(table: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Flag the rows, along the last axis, that are distributions."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.asarray((table >= 0).all(axis=-1) & (abs(table.sum(axis=-1) - 1) <= TOLERANCE * (1 + 1e-9)))


def row_fault(rows: ArrayLike) -> tuple[tuple[int, ...], str] | None:
    """Return the index of the first row that is no distribution and what is wrong with it, if there is one.

    >>> row_fault([[0.5, 0.5], [0.5, 0.48]])
    ((1,), 'sums to 0.98; add the missing 0.02')
    """
    table = np.asarray(rows, np.float64)
    valid = valid_rows(table)
    if valid.all():
        return None
    index = tuple(map(int, np.unravel_index(valid.argmin(), valid.shape)))
    row = table[index]
    if not np.isfinite(row).all():
        return index, "has an entry that is not a finite number"
    if row.min() < 0:
        return index, f"has the negative entry {row.min():.6g}"
    total = sum(row.tolist())
    advice = f"add the missing {1 - total:.6g}" if total < 1 else f"take away {total - 1:.6g}"
    return index, f"sums to {total:.6g}; {advice}"
