"""The rows of a theory that learning fills in.

Every table and every row of plain numbers is one, wherever it stands in a distribution. To find out where grounding
puts them, each row is replaced by a *tag*, whose first entry encodes its number. So learning follows references,
recursion, crowds and defaults with no second account of what those mean.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from fmebn.errors import ModelError, QueryError, TooLarge, listing, unknown
from fmebn.ontology.constraints import Parameter
from fmebn.ontology.distributions import UNIFORM, Distribution, NoisyMax, Row, Table, TableRow, Unusable
from fmebn.ontology.evaluation import Evaluation, Input
from fmebn.ontology.evidence import Domain
from fmebn.ontology.expressions import Aggregate, DegreeOf, Holds, Refers, Same, free_variables
from fmebn.ontology.text.constraints import parameter_text
from fmebn.ontology.theory import Fragment, Parent, Resident, Theory
from fmebn.ontology.values import Value
from fmebn.reasoner.grounding.local import grid, require_cells
from fmebn.reasoner.inference.arrays import Floats, Ints
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.learning.expectation import FIXED
from fmebn.reasoner.learning.space import Space

NOT_CHOSEN = "was not chosen"


class Blanks:
    """`written` holds the numbers that stand there now, and `kept` says why a variable has none to fill in."""

    def __init__(self, theory: Theory, only: Collection[str] = ()) -> None:
        if strays := [name for name in only if name not in theory.variables]:
            raise QueryError(unknown("variable", strays[0], theory.variables))
        self.theory = theory
        self.kept = {
            name: reason for name, resident in theory.variables.items() if (reason := _obstacle(theory, resident, only))
        }
        self._outlines = {r.name: _outline(theory, f, r) for f, r in theory.residents() if r.name not in self.kept}
        found: list[Floats] = []
        for name, resident in self._outlines.items():
            _refilled(resident, theory.domains[name].states, found.append)
        if not found:
            raise self.refusal("there is no row of numbers to learn")
        self.space = space = Space([(len(table), table.shape[1]) for table in found])
        self.written = space.normalised(np.concatenate([table.ravel() for table in found]))
        rows = len(space.widths)
        self._tags = (np.arange(rows) + np.random.default_rng(0).uniform(0.25, 0.75, rows)) / rows
        tags = ((1 - self._tags) / (space.widths - 1))[space.row_of]
        tags[space.row_starts[:-1]] = self._tags
        self.tagged = self.filled(space.tables(tags))

    def refusal(self, complaint: str) -> QueryError:
        """Return an error that also says why each kept variable is kept."""
        reasons = listing([f"{name} {reason}" for name, reason in self.kept.items()])
        return QueryError(f"{complaint}: {reasons}" if reasons else complaint)

    def filled(self, tables: Iterable[Floats | None]) -> Theory:
        """Return the theory with these tables. None leaves one as it is."""
        supply, changed = iter(tables), {}
        for name, outline in self._outlines.items():
            resident = _refilled(outline, self.theory.domains[name].states, lambda _: next(supply))
            if resident is not outline:
                changed[name] = resident
        fragments = (
            replace(fragment, residents=tuple(changed.get(each.name, each) for each in fragment.residents))
            for fragment in self.theory.fragments
        )
        return replace(self.theory, fragments=tuple(fragments))

    def places(self, layout: Layout) -> Ints:
        """For each value of a network made from the `tagged` theory, return its place in the space, or `FIXED`."""
        found = [np.empty(0, np.int64)]
        for table in {id(table): table for table in layout.tables}.values():
            starts = self._starts(table).reshape(-1, 1)
            found.append(np.where(starts == FIXED, FIXED, starts + np.arange(table.shape[-1])).ravel())
        return np.concatenate(found)

    def place(self, parameter: Parameter) -> int:
        """Return the place of a checked parameter. Leaving out every `prev` parent names the first step's table."""
        name, text = parameter.variable, parameter_text(parameter)
        if name in self.kept:
            raise ModelError(f"{text} is not learnt: {name} {self.kept[name]}", parameter.at)
        resident, given = self.tagged.variables[name], {each.parent: each.state for each in parameter.conditions}
        first = resident.initially and not any(resident.inputs[label].looks_back for label in given)
        distribution = resident.initially if first else resident.distribution
        if distribution is None or not depends_on_states_alone(distribution):
            raise ModelError(f"{text} names no one row: that of {name} depends on entities", parameter.at)
        rows = dense_table(self.tagged, replace(resident, distribution=distribution), given)
        starts = np.unique(self._starts(rows))
        if len(starts) > 1 or starts[0] == FIXED:
            missing = ", ".join(each.label for each in resident.mentioned(distribution) if each.label not in given)
            raise ModelError(f"{text} names no one row; give the state of {missing}", parameter.at)
        return int(starts[0]) + self.theory.domains[name].number_of(parameter.state)

    def _starts(self, table: Floats) -> Ints:
        """Return where in the space each row of a table starts, if it is a tag."""
        rows = np.minimum((table[..., 0] * len(self._tags)).astype(np.int64), len(self._tags) - 1)
        return np.where(abs(self._tags[rows] - table[..., 0]) < 1e-14, self.space.row_starts[rows], FIXED)


def depends_on_states_alone(value: Value) -> bool:
    parts = value.walk(lambda each: not isinstance(each, Table) or each.otherwise is not None)
    return not any(isinstance(each, Aggregate | NoisyMax | Holds | Same | Refers) for each in parts)


def dense_table(theory: Theory, resident: Resident, given: Mapping[str, str] = {}) -> Floats:
    """Return a table with an axis for each parent but those `given`, for a resident that `depends_on_states_alone`."""
    domains = {parent.label: theory.domains[parent.variable] for parent in resident.parents}
    sizes = {label: len(domain.states) for label, domain in domains.items() if label not in given}
    states = dict(zip(sizes, grid(list(sizes.values())), strict=True))
    states |= {label: domains[label].number_of(state) for label, state in given.items()}
    evaluation = Evaluation(theory.domains[resident.name], {k: Input(domains[k], states[k]) for k in domains})
    rows = evaluation.reshaped(evaluation.distribution(resident.distribution or UNIFORM), resident.rules)
    for fault in evaluation.faults:
        raise ModelError(f"{resident.name} {fault.message}", fault.at)
    return np.broadcast_to(rows, (*sizes.values(), rows.shape[-1])).copy()


def table_over(axes: Mapping[str, Sequence[str]], states: Sequence[str], rows: Floats) -> Distribution:
    """Return a table over parents with these labels and states, or with no parents a row."""
    if not axes:
        return Row.of(states, rows.ravel())
    numbers = map(tuple, rows.reshape(-1, len(states)).tolist())
    return Table(tuple(axes), tuple(states), tuple(map(TableRow, product(*axes.values()), numbers)))


def _obstacle(theory: Theory, resident: Resident, only: Collection[str]) -> str:
    if only and resident.name not in only:
        return NOT_CHOSEN
    if resident.entity_type:
        return "has entities for states"
    if len(theory.domains[resident.name].states) < 2:
        return "has one state"
    if resident.rules:
        return "has rules"
    parts = resident.walk(lambda each: not isinstance(each, Table) or each.otherwise is not None)
    return "is not given by rows" if any(isinstance(each, NoisyMax | Unusable) for each in parts) else ""


def _outline(theory: Theory, fragment: Fragment, resident: Resident) -> Resident:
    """Give a variable that tests no parent a whole table, over those of its parents that are single."""
    row, domain = resident.distribution or UNIFORM, theory.domains[resident.name]
    if not (isinstance(row, Row) and _is_plain(row)):
        return resident
    fixed = fragment.determined_by(resident.arguments)
    parents = [p for p in resident.parents if fixed.issuperset(free_variables(p)) and theory.domains[p.variable].states]
    if not parents:
        return replace(resident, distribution=row)

    def table(over: Sequence[Parent]) -> Distribution:
        axes = {parent.label: theory.domains[parent.variable].states for parent in over}
        shape = (*map(len, axes.values()), len(domain.states))
        try:
            require_cells(shape)
        except TooLarge as error:
            raise TooLarge(f"{resident.name} {error}", resident.at) from None
        return table_over(axes, domain.states, np.broadcast_to(Evaluation(domain).row(row), shape))

    timeless = [parent for parent in parents if not parent.looks_back]
    return replace(
        resident,
        distribution=table(parents),
        initially=resident.initially or (table(timeless) if timeless != parents else None),
        default=resident.default or (row if fragment.context else None),
    )


def _is_plain(row: Row) -> bool:
    return not any(isinstance(part, Aggregate | DegreeOf) for part in row.walk())


def _refilled(resident: Resident, states: tuple[str, ...], fill: Callable[[Floats], Floats | None]) -> Resident:
    """Pass each table of numbers through `fill`, in a fixed order. If that changes none, return the same object."""
    changes = 0

    def change(part: Value) -> Value:
        nonlocal changes
        if isinstance(part, Table) and part.rows:
            old = np.zeros((len(part.rows), len(states)))
            old[:, [states.index(state) for state in part.states]] = [row.probabilities for row in part.rows]
        elif isinstance(part, Row) and _is_plain(part):
            old = Evaluation(Domain(resident.name, states)).row(part)[None]
        else:
            return part
        if (new := fill(old)) is None:
            return part
        changes += 1
        if isinstance(part, Row):
            return replace(Row.of(states, new[0]), at=part.at, note=part.note, remark=part.remark)
        rows = (replace(row, probabilities=tuple(own)) for row, own in zip(part.rows, new.tolist(), strict=True))
        return replace(part, states=states, rows=tuple(rows))

    result = resident.rewrite(change)
    return result if changes else resident
