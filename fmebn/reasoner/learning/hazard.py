"""The five monthly indicators of marine hazard, from a station's readings (the marine paper's equations 4 to 8)."""

import re
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from fmebn.errors import ModelError
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.predictor import Dataset
from fmebn.tabular.table import Table

DATE, MONTH, LOSS = "date", "month", "loss"


def mean_and_extreme(readings: Floats) -> float:
    return float(0.4 * readings.mean() + 0.6 * readings.max())


def wave_indicator(heights: Floats) -> float:
    """Weigh the number of waves of each class, in metres. The paper has no class from 6 m; those join the highest.

    >>> wave_indicator(np.array([1.0, 2.5, 6.5]))
    0.9
    """
    return float(np.array([0.05, 0.1, 0.25, 0.6])[np.digitize(heights, [1.3, 2.5, 4.0])].sum().round(12))


def rise_indicator(rates: Floats) -> float:
    """Weigh the number of rises of each grade, in mm a month. A fall counts for nothing, and 0.3 or more as grade I."""
    return float(np.array([0.0, 0.1, 0.2, 0.7])[np.digitize(rates, [0.0, 0.1, 0.2])].sum().round(12))


INDICATORS: dict[str, tuple[str, Callable[[Floats], float]]] = {
    "Gale": ("wind", mean_and_extreme),
    "Flow": ("flow", mean_and_extreme),
    "Wave": ("wave", wave_indicator),
    "Heat": ("temperature", mean_and_extreme),
    "Rise": ("rise", rise_indicator),
}
"""Each indicator's column of readings and its formula, in the order that the paper gives K2."""


def monthly_indicators(readings: Table, losses: Table) -> tuple[list[str], Dataset]:
    """Return the months that have readings, and for each the indicators and then the loss, or NaN."""
    rows_of = defaultdict(list)
    for row, month in enumerate(_months(readings, DATE)):
        rows_of[month].append(row)
    months = sorted(rows_of)
    values = np.full((len(months), len(INDICATORS) + 1), np.nan)
    for column, (header, formula) in enumerate(INDICATORS.values()):
        numbers = np.array(readings.numbers(readings.named(header)))
        for row, month in enumerate(months):
            if len(own := np.extract(np.isfinite(numbers[rows_of[month]]), numbers[rows_of[month]])):
                values[row, column] = formula(own)
    places = {month: place for place, month in enumerate(months)}
    for row, (month, loss) in enumerate(zip(_months(losses, MONTH), losses.numbers(losses.named(LOSS)), strict=True)):
        if month not in places:
            raise ModelError(f"{month} {'is listed twice' if month in rows_of else 'has no readings'}", losses.at(row))
        values[places.pop(month), -1] = loss if np.isfinite(loss) else np.nan
    return months, Dataset([*INDICATORS, "Hazard"], values, {})


def _months(table: Table, column: str) -> list[str]:
    months = []
    for row, text in enumerate(table.columns[table.named(column)]):
        if not (found := re.match(r"(\d{4})[-/.](0?[1-9]|1[0-2])(?!\d)", text)):
            raise ModelError(f"{text!r} must start with the year and the month, as in 2019-07", table.at(row))
        months.append(f"{found[1]}-{found[2]:0>2}")
    return months
