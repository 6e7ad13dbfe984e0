"""A variable's distribution as a table: worked out for any distribution, and edited cell by cell."""

import csv
import io
import math
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import ModelError, TooLarge
from fmebn.gui.session.fields import read_number
from fmebn.ontology.distributions import UNIFORM, Distribution, NoisyMax, Row, Table, TableRow, last_else
from fmebn.ontology.evaluation import Evaluation, Input
from fmebn.ontology.expressions import Aggregate, Holds, Refers, Same, free_variables
from fmebn.ontology.scales import Floats
from fmebn.ontology.text.lines import resolve
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.theory import Resident, Theory
from fmebn.ontology.values import Value
from fmebn.rows import row_fault
from fmebn.tabular.writing import inert

SAMPLES = {"count": (0, 1, 2, 3, 4), "share": (0, 0.25, 0.5, 0.75, 1)}
"""The values shown for what has too many."""
GROUND_ONLY = "This table depends on the entities, so it exists only in a query's network."


class Axis(NamedTuple):
    """A parent, by its label, or else a part of a condition that the entities decide."""

    heading: str
    values: tuple[str, ...]
    part: Value | None = None


class Grid:
    """One row for each configuration of `axes`, the last changing fastest, and one column for each state.

    `cells` hold the distribution before any rule, and may for a while be no distribution at all. They are `editable`
    when the axes are all parents, since a table can then say the same as the formula.
    """

    def __init__(self, theory: Theory, name: str) -> None:
        self.resident, self.domain = theory.variables[name], theory.domains[name]
        self._domains = {label: theory.domains[each.variable] for label, each in self.resident.inputs.items()}
        self._has_context = bool(theory.homes[name].context)
        self._distribution = self.resident.distribution or UNIFORM
        if self.resident.entity_type or self._distribution.find(NoisyMax):
            raise ModelError(GROUND_ONLY)
        self.axes = self._axes(theory)
        rows = math.prod(len(axis.values) for axis in self.axes)
        if rows * len(self.domain.states) > limits.GRID_CELLS:
            raise TooLarge(f"This table has {rows:,} rows, too many to show. Write it as a formula.")
        self._configurations = np.indices([len(axis.values) for axis in self.axes]).reshape(len(self.axes), rows)
        evaluation = self._evaluation()
        where = self._consistent(evaluation, rows)
        self._configurations = self._configurations[:, where]
        evaluation = self._evaluation()
        shape = int(where.sum()), len(self.domain.states)
        self.cells: Floats = np.broadcast_to(evaluation.distribution(self._distribution), shape).copy()
        for fault in evaluation.faults:
            self.cells[np.broadcast_to(fault.where, shape[:1])] = np.nan
        self.faults = [f"{name} {fault.message}" for fault in evaluation.faults]
        self.editable = not any(axis.part for axis in self.axes)
        if self.editable:  # Numbers stay as they were written, and not as they are once normalised.
            self._restore_written()
        self._saved = self.cells.copy()

    def _axes(self, theory: Theory) -> list[Axis]:
        resident, fragment = self.resident, theory.homes[self.resident.name]
        body: list[Value] = [self._distribution, *resident.rules]
        outside = [part for value in body for part in value.walk(lambda each: not isinstance(each, Aggregate))]
        fixed = fragment.determined_by(resident.arguments)
        axes = []
        for parent in resident.parents:
            states = theory.domains[parent.variable].states
            if states and fixed.issuperset(free_variables(parent)):
                axes.append(Axis(parent.label, states))
        known = {axis.heading for axis in axes}
        if any(isinstance(part, Refers) for part in outside) or any(
            parent.label not in known for value in body for parent in resident.mentioned(value, in_crowds=False)
        ):
            raise ModelError(GROUND_ONLY)
        for part in dict.fromkeys(each for each in outside if isinstance(each, Aggregate | Holds | Same)):
            samples = SAMPLES.get(part.kind) if isinstance(part, Aggregate) else None
            values = tuple(f"{each:g}" for each in samples) if samples else ("false", "true")
            axes.append(Axis(expression_text(part), values, part))
        return axes

    def _evaluation(self) -> Evaluation:
        inputs: dict[str, Input] = {}
        given: dict[Value, Any] = {}
        for axis, numbers in zip(self.axes, self._configurations, strict=True):
            if axis.part is None:
                inputs[axis.heading] = Input(self._domains[axis.heading], numbers)
            else:
                given[axis.part] = np.array(SAMPLES.get(getattr(axis.part, "kind", ""), (0, 1)), float)[numbers]
        return Evaluation(self.domain, inputs, given)

    @staticmethod
    def _consistent(evaluation: Evaluation, rows: int) -> Any:
        """Flag the rows in which `any` of a condition agrees with its `count`."""
        where = np.ones(rows, bool)
        for part, counts in evaluation.given.items():
            if isinstance(part, Aggregate) and part.kind == "count":
                where &= (counts > 0) == evaluation.given.get(replace(part, kind="any"), counts > 0)
        return where

    def _restore_written(self) -> None:
        table = self._distribution
        if isinstance(table, Table) and (table.parents, table.states) == (self._labels, self.domain.states):
            written = {row.when: row.probabilities for row in table.rows}
            for number, when in enumerate(product(*(axis.values for axis in self.axes))):
                self.cells[number] = written.get(when, self.cells[number])

    @property
    def _labels(self) -> tuple[str, ...]:
        return tuple(axis.heading for axis in self.axes)

    def configuration(self, row: int) -> tuple[str, ...]:
        return tuple(axis.values[n] for axis, n in zip(self.axes, self._configurations[:, row], strict=True))

    def after_rules(self) -> tuple[Floats, Floats]:
        """Return how strongly the strongest rule fires in each row, and the row that results."""
        evaluation, rules = self._evaluation(), self.resident.rules
        strengths = [np.broadcast_to(evaluation.firing(rule), len(self.cells)) for rule in rules]
        with np.errstate(all="ignore"):
            return np.max(strengths, axis=0), evaluation.reshaped(self.cells, rules)

    @property
    def changed(self) -> bool:
        return not np.array_equal(self.cells, self._saved, equal_nan=True)

    def fault(self) -> str:
        """Say what keeps the cells from being a table, if anything does."""
        if not (found := row_fault(self.cells)):
            return ""
        when = ", ".join(self.configuration(found[0][0]))
        return f"{f'Row ({when})' if when else 'The row'} of {self.resident.name} {found[1]}"

    def paste(self, text: str, row: int, column: int) -> None:
        """Put in a block copied from a spreadsheet, with or without its headings, or one typed number."""
        block = [cells for cells in csv.reader(text.splitlines(), delimiter="\t") if any(map(str.strip, cells))]
        states, width = self.domain.states, len(self.axes)
        if len(block) > 1 and sorted(heads := [_state(each, states) for each in block[0][-len(states) :]]) == sorted(
            states
        ):
            order = [heads.index(state) - len(states) for state in states]
            block = [[*cells[: -len(states)], *(cells[n] for n in order if -n <= len(cells))] for cells in block[1:]]
        if width and block and all(len(cells) == width + len(states) for cells in block):
            self._paste_labelled(block)
            return
        numbers = [list(map(_probability, cells)) for cells in block]
        if not numbers or len(set(map(len, numbers))) > 1:
            raise ModelError("paste a rectangle of numbers")
        if row + len(numbers) > len(self.cells) or column + len(numbers[0]) > len(states):
            raise ModelError(f"a block of {len(numbers)} by {len(numbers[0])} numbers does not fit in from this cell")
        self.cells[row : row + len(numbers), column : column + len(numbers[0])] = numbers

    def _paste_labelled(self, block: list[list[str]]) -> None:
        """Put each row where the parents' states at its start say."""
        rows = {self.configuration(number): number for number in range(len(self.cells))}
        labels = [
            tuple(_state(cell, axis.values) for cell, axis in zip(cells, self.axes, strict=False)) for cells in block
        ]
        if unknown := next((each for each in labels if each not in rows), None):
            raise ModelError(f"this table has no row ({', '.join(unknown)})")
        numbers = [list(map(_probability, cells[len(self.axes) :])) for cells in block]
        self.cells[[rows[each] for each in labels]] = numbers

    def copied(self) -> str:
        """Return the whole table as a spreadsheet takes it."""
        rows = [[*self._labels, *self.domain.states]]
        rows += [[*self.configuration(n), *map(repr, cells)] for n, cells in enumerate(self.cells.tolist())]
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(inert, row) for row in rows)
        return text.getvalue()

    def normalise(self) -> None:
        sums = self.cells.sum(axis=1, keepdims=True)
        np.divide(self.cells, sums, out=self.cells, where=sums > 0)

    def edited(self) -> Resident:
        """Return the variable with the cells as its distribution. What applies with no binding stays as it is."""
        if fault := self.fault():
            raise ModelError(fault)
        resident, old, states = self.resident, self._distribution, self.domain.states
        distribution: Distribution = Row.of(states, self.cells[0])
        if self.axes:
            kept = {row.when: row for row in old.rows} if isinstance(old, Table) else {}
            rows = tuple(
                replace(kept.get(when := self.configuration(n), TableRow(when, ())), probabilities=tuple(cells))
                for n, cells in enumerate(self.cells.tolist())
            )
            unbound = self._has_context and not resident.default
            first = any(parent.looks_back for parent in resident.parents) and not resident.initially
            distribution = Table(self._labels, states, rows, last_else(old) if unbound or first else None)
        return replace(resident, distribution=replace(distribution, note=old.note, remark=old.remark))


def _state(cell: str, states: tuple[str, ...]) -> str:
    """Read a state that `copied` has made inert, or that a spreadsheet has turned from `true` into `TRUE`."""
    return next((state for state in states if inert(state) == cell), resolve(cell.strip(), states))


def _probability(cell: str) -> float:
    """Read a number as a spreadsheet shows it.

    >>> _probability("0,25"), _probability("25%")
    (0.25, 0.25)
    """
    number = cell.strip().replace(",", ".")
    return read_number(number.removesuffix("%"), "a probability") / (100 if number.endswith("%") else 1)
