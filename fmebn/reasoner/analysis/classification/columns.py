"""One feature of every class, as an array that a sighting is compared with."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fmebn.errors import ModelError, QueryError, unknown
from fmebn.ontology.catalogue import Feature
from fmebn.ontology.text.lines import resolve
from fmebn.reasoner.analysis.classification.module import Module
from fmebn.reasoner.inference.arrays import Floats

Seen = str | float | Sequence[str | float]
"""A name, a number (as text, perhaps with a unit), or the positions of several detections."""


class Column:
    """`table` has a row for each leaf: its own values or its nearest superclass's, rising, and padded with NaN.

    Where the values are names, their places in `names` stand for them.
    """

    def __init__(
        self, feature: Feature, module: Module, values: Mapping[str, Sequence[str]], lineages: Sequence[Sequence[str]]
    ) -> None:
        self.feature, self.module = feature, module
        if feature.false_detections is not None and module.domain.scale is None:
            raise ModelError(f"{feature.name} has positions, so {feature.variable} needs a scale")
        holders = [next((name for name in lineage if name in values), "") for lineage in lineages]
        used = {holder: values.get(holder, ()) for holder in holders}
        self.names = [] if module.domain.scale else sorted({value for own in used.values() for value in own})
        width = max(1, *map(len, used.values()))
        rows = {}
        for holder, own in used.items():
            try:
                rows[holder] = sorted(map(self._number, own)) + [math.nan] * (width - len(own))
            except QueryError as error:
                raise ModelError(f"{holder}: {error}") from None
        self.table: Floats = np.array([rows[holder] for holder in holders], np.float64)

    def read(self, seen: Seen) -> Floats:
        """Return what was seen, as `table` would hold it."""
        several = self.feature.false_detections is not None
        given: Any = seen.split(",") if several and isinstance(seen, str) else seen
        values = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
        if len(values) != 1 and not several:
            raise QueryError(f"{self.feature.name} is seen with one value, not {len(values)}")
        return np.sort(np.array([self._number(str(each).strip()) for each in values], np.float64))

    def ratios(self, seen: Floats, rows: Any = slice(None)) -> Floats:
        """Return how much a sighting speaks for each class. It says nothing of one that lacks the feature."""
        table, false = self.table[rows], self.feature.false_detections
        if false is None:
            ratios = self.module.ratios(seen - table).max(axis=1)
        else:
            ratios = self.module.sequence_ratios(seen, table, false)
        return np.where(np.isnan(table[:, 0]), 1.0, ratios)

    def confusion(self, rows: Sequence[int]) -> Floats | None:
        """Return, for each of some classes, the chance of seeing each value that one of them has, if any has."""
        most = 1 if self.feature.false_detections is None else None
        shown = {tuple(row[~np.isnan(row)][:most]) for row in self.table[rows]}
        if not (shown := shown - {()}):
            return None
        ratios = np.stack([self.ratios(np.array(each), rows) for each in sorted(shown)], axis=-1) + 1e-300
        chances: Floats = ratios / ratios.sum(axis=-1, keepdims=True)
        return chances

    def _number(self, text: str) -> float:
        if (scale := self.module.domain.scale) is None:
            if (name := resolve(text, self.names)) not in self.names:
                raise QueryError(unknown(f"value of {self.feature.name}", text, self.names))
            return self.names.index(name)
        digits, _, unit = text.strip().partition(" ")
        try:
            number = float(digits)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise QueryError(f"{self.feature.name} takes a number with a decimal point, and {text!r} is none")
        return scale.converted(number, unit.strip())
