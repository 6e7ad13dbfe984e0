"""A network over the columns of a table, which predicts one of them from the others."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fmebn.errors import ModelError
from fmebn.ontology.expressions import Ordinary, OrdinaryVariable
from fmebn.ontology.scales import Floats, Scale
from fmebn.ontology.text.parser import default_namespace
from fmebn.ontology.theory import EntityType, Fragment, Parent, Resident, Theory
from fmebn.reasoner.inference.arrays import Ints
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import propagate_batch
from fmebn.reasoner.learning.blanks import table_over
from fmebn.reasoner.learning.theories import DECIMALS
from fmebn.tabular.table import MISSING, Table, folded

SERIALS = ("id", "index", "row", "rowid", "unnamed:0", "#")
"""Columns that number the rows. In a table sorted by class they would give the answer away."""
SERIAL_ENDINGS = (*SERIALS, "no", "no.", "nr", "num", "number", "sample", "case", "record", "serial")
"""A column whose name only ends like this is taken for one of those if it counts up by one."""
LARGEST = 1e300
"""The difference of two readings must be a number too."""


class Dataset(NamedTuple):
    """A (rows, columns) array of numbers, with NaN where one is missing. The last column is the one to predict.

    A column that has `categories` holds places in that list.
    """

    names: Sequence[str]
    values: Floats
    categories: Mapping[int, tuple[str, ...]]

    def rows(self, which: object) -> "Dataset":
        return self._replace(values=self.values[np.asarray(which)])


def dataset_of(table: Table, target: str, ignored: Iterable[str] = (), *, numeric: bool = False) -> Dataset:
    """Take a column as readings if it is `numeric` or mostly numbers; the target is otherwise always categories."""
    target, left_out = table.named(target), {table.named(name) for name in ignored}
    left_out.update(name for name in table.columns if _is_serial(name, table.columns[name]))
    names = [*(name for name in table.columns if name != target and name not in left_out), target]
    if len(names) < 2 or not len(table):
        raise ModelError(f"this table needs rows, and a column to predict {target} from", table.header)
    columns, categories = [], {}
    for number, name in enumerate(names):
        texts = sorted(text for text in set(table.columns[name]) if text.casefold() not in MISSING)
        if numeric or (name != target and 2 * sum(_is_number(table, text, name) for text in texts) > len(texts)):
            columns.append(table.numbers(name))
        else:
            categories[number] = tuple(texts)
            places = {text: float(place) for place, text in enumerate(texts)}
            columns.append([places.get(text, np.nan) for text in table.columns[name]])
    values = np.array(columns).T
    for row, column in np.argwhere(abs(values) > LARGEST)[:1].tolist():
        raise ModelError(f"{names[column]}: this number is too large", table.at(row))
    return Dataset(names, values, categories)


def _is_serial(name: str, cells: Sequence[str]) -> bool:
    if folded(name) in SERIALS:
        return True
    if not (folded(name).endswith(SERIAL_ENDINGS) and all(cell.isdecimal() and len(cell) < 20 for cell in cells)):
        return False
    return all(int(later) - int(earlier) == 1 for earlier, later in pairwise(cells))


def _is_number(table: Table, text: str, column: str) -> bool:
    try:
        return table.number(text, column) is not None
    except ModelError:  # It is one of two numbers.
        return True


class Variable(NamedTuple):
    """The node of a column. Its states are the terms of a scale, or else categories."""

    name: str
    column: int
    states: tuple[str, ...]
    scale: Scale | None = None

    def degrees(self, values: Floats) -> Floats:
        """Return each row's share in each state, after the exponent; none at all where its value is missing."""
        own = values[:, self.column]
        if self.scale is None:
            return np.asarray(own[:, None] == np.arange(len(self.states)), np.float64)
        degrees = self.scale.memberships(np.clip(own, self.scale.low, self.scale.high))
        if self.scale.exponent:
            degrees = (degrees / degrees.max(axis=1, keepdims=True)) ** self.scale.exponent
            degrees /= degrees.sum(axis=1, keepdims=True)
        degrees[np.isnan(own)] = 0
        return degrees

    def likelihoods(self, values: Floats) -> Floats:
        degrees = self.degrees(values)
        if self.scale:
            masses = np.array([term.mass for term in self.scale.terms])
            degrees *= masses.min() / masses
        degrees[np.isnan(values[:, self.column])] = 1
        return degrees


class Predictor(NamedTuple):
    """`parents` and `tables` run parallel to `variables`, of which the target is the last."""

    variables: Sequence[Variable]
    parents: Sequence[Sequence[int]]
    tables: Sequence[Floats]
    account: str
    """How it was learnt."""

    def probabilities(self, values: Floats) -> Floats:
        """Return the posterior of the target in each row. A last column for the target is not looked at."""
        *inputs, target = self.variables
        weights = {number: variable.likelihoods(values) for number, variable in enumerate(inputs)}
        weights[len(inputs)] = np.ones((len(values), len(target.states)))
        return propagate_batch(Layout(self.parents, self.tables), {}, weights, (len(inputs),))[0][0]

    def theory(self, name: str = "Classifier") -> Theory:
        """Return the same model as a theory, in which each variable takes one `Case`."""
        kind, residents = unused("Case", [each.name for each in self.variables]), []
        for variable, numbers, table in zip(self.variables, self.parents, self.tables, strict=True):
            axes = {self.variables[number].name: self.variables[number].states for number in numbers}
            residents.append(
                Resident(
                    variable.name,
                    ("c",),
                    () if variable.scale else variable.states,
                    variable.scale.name if variable.scale else "",
                    parents=tuple(Parent(parent, (Ordinary("c"),)) for parent in axes),
                    distribution=table_over(axes, variable.states, table.round(DECIMALS)),
                )
            )
        return Theory(
            name,
            default_namespace(name),
            types=(EntityType(kind),),
            scales=tuple(each.scale for each in self.variables if each.scale),
            fragments=(Fragment(name, (OrdinaryVariable("c", kind),), residents=tuple(residents)),),
            note=self.account,
        )


def scale_name(column: str) -> str:
    return f"{column}_scale"


def unused(name: str, taken: Sequence[str]) -> str:
    return unused(f"{name}_", taken) if name in taken else name


def smoothed(counts: Floats | Ints) -> Floats:
    """Add one to every count, and make each row a distribution."""
    result: Floats = (counts + 1) / (counts + 1).sum(axis=-1, keepdims=True)
    return result
