"""Joins the cells of each row into statements, and lists the rows that cannot be read."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import Any

from pyoxigraph import NamedNode, Triple

from fmebn.errors import ModelError, Problem
from fmebn.ontology.evidence import Reading, State
from fmebn.ontology.statements import Fact, Finding, Member, Order, Statement
from fmebn.progress import report
from fmebn.store.facts import StoredFacts
from fmebn.store.tables.cells import Cells
from fmebn.store.tables.mapping import Column, TableMapping
from fmebn.store.tables.roles import column_roles, ignored_columns, property_iri
from fmebn.store.tables.steps import extended_order
from fmebn.tabular.table import Table

_SUMMARY = re.compile(r"(?i)(?:(?:grand |sub)?totals?|sum|average|mean)\b[ :]*")
_COMBINERS: dict[str, Any] = {"mean": fmean, "min": min, "max": max}


class Rows:
    """`values` holds each column that means something, with None for a blank. `problems` has the bad rows."""

    def __init__(self, table: Table, facts: StoredFacts, mapping: TableMapping) -> None:
        self.table, self.facts, self.theory = table, facts, facts.theory
        self.roles = column_roles(table, self.theory, mapping)
        unread = [header for header, column in self.roles.items() if not (column.means or mapping.columns)]
        self.warnings = ignored_columns(table, self.theory, unread)
        self.problems = list(table.rejected)
        self.values: dict[str, list[Any]] = {}
        for header, column in self.roles.items():
            if column.means:
                self._read(Cells(table, header, column, facts, mapping.missing))
        self._require_arguments()
        self._refuse_footers()

    def orders(self, skipped: Collection[int]) -> Iterator[Order]:
        """Yield the orders that the rows add to."""
        for kind in self.theory.types:
            headers = [header for header, column in self.roles.items() if column.means == kind.name and kind.ordered]
            names = {name for header in headers for _, name in self._cells(header, skipped)}
            if fresh := names and names.difference(order := self.facts.order(kind.name)):
                first = [f"{self.roles[each].prefix}0" for each in headers if self.roles[each].step]
                yield Order(kind.name, tuple(extended_order(order, [*first, *fresh])), at=self.table.header)

    def statements(self, skipped: Collection[int]) -> list[Statement]:
        """Return what the rows say, but for those on the `skipped` lines."""
        theory, statements = self.theory, list[Statement]()
        implied: dict[str, set[str]] = defaultdict(set)
        for header, column in self.roles.items():
            if column.means in theory.signatures:
                report(f"Reading the rows of {header}")
                statements += (own := self._stated(header, column, skipped))
                for place, kind in enumerate(theory.signatures[column.means]):
                    implied[kind].update(each.arguments[place] for each in own)
        for header, column in self.roles.items():
            if (kind := column.means) in theory.type_named and not theory.type_named[kind].ordered:
                for row, entity in self._cells(header, skipped):
                    if entity not in implied[kind]:
                        implied[kind].add(entity)
                        statements.append(Member(kind, entity, at=self.table.at(row)))
        return statements

    def triples(self, skipped: Collection[int]) -> Iterator[Triple]:
        """Yield the values of the columns that mean a property of the ontology."""
        for header, column in self.roles.items():
            if column.means not in self.theory.signatures and (iri := property_iri(column.means, self.theory)):
                subjects, node = self.values[column.arguments[0]], self.facts.terms.node
                for name, term in {(subjects[row], term): None for row, term in self._cells(header, skipped)}:
                    yield Triple(node(name), NamedNode(iri), term)

    def _read(self, cells: Cells) -> None:
        header, texts = cells.header, self.table.columns[cells.header]
        try:
            found = self._readings(cells)
        except ModelError as error:
            raise ModelError(f"column {header!r}: {error}", self.table.header) from None
        self.values[header] = values = [found[text] for text in texts]
        if any(isinstance(each, ModelError) for each in found.values()):
            for row, value in enumerate(values):
                if isinstance(value, ModelError):
                    self.problems.append(Problem(f"{header}: {value.problems[0].message}", self.table.at(row)))
        self.warnings += [Problem(note, self.table.header, fatal=False) for note in cells.notes]

    def _readings(self, cells: Cells) -> dict[str, Any]:
        theory, name = self.theory, cells.column.means
        if name in theory.type_named:
            return cells.entities(name)
        if name in theory.relation_named:
            kinds = theory.signatures[name]
            return cells.degrees() if len(cells.column.arguments) == len(kinds) else cells.entities(kinds[-1])
        if name not in theory.variables:
            return cells.terms()
        if kind := theory.variables[name].entity_type:
            return {text: State(each) if isinstance(each, str) else each for text, each in cells.entities(kind).items()}
        return cells.findings(name)

    def _require_arguments(self) -> None:
        for header, column in self.roles.items():
            for argument in column.arguments if column.means else ():
                for row, (value, entity) in enumerate(zip(self.values[header], self.values[argument], strict=True)):
                    if entity is None and value is not None:
                        message = f"{argument} is blank, so {header} is about nothing"
                        self.problems.append(Problem(message, self.table.at(row)))

    def _refuse_footers(self) -> None:
        """A total or a remark under the rows would pass for an entity."""
        first, *others = self.table.columns.values()
        for row in reversed(range(len(first)) if others else ()):
            is_remark = re.search(r": |^[#*(`]| .* .* ", first[row]) and not any(each[row] for each in others)
            if not (is_remark or _SUMMARY.fullmatch(first[row])):
                break
            self.problems.append(Problem(f"{first[row]!r} looks like a total or a note; delete it", self.table.at(row)))

    def _cells(self, header: str, skipped: Collection[int]) -> Iterator[tuple[int, Any]]:
        lines = self.table.lines
        return ((row, v) for row, v in enumerate(self.values[header]) if v is not None and lines[row] not in skipped)

    def _stated(self, header: str, column: Column, skipped: Collection[int]) -> Sequence[Fact | Finding]:
        name, at = column.means, self.table.at
        keys = list(zip(*(self.values[each] for each in column.arguments), strict=True)) or [()] * len(self.table)
        cells = self._combined(header, keys, skipped) if column.combine else self._cells(header, skipped)
        if name in self.theory.variables:
            return [Finding(name, keys[row], evidence, at=at(row)) for row, evidence in cells]
        if len(column.arguments) == len(self.theory.signatures[name]):
            return [Fact(name, keys[row], degree, at=at(row)) for row, degree in cells]
        return [Fact(name, (*keys[row], entity), at=at(row)) for row, entity in cells]

    def _combined(self, header: str, keys: list[Any], skipped: Collection[int]) -> Iterator[tuple[int, Any]]:
        """Yield one value for all the rows with the same arguments, with the row that stands for them."""
        way, values, groups = self.roles[header].combine, self.values[header], defaultdict(list)
        for row, _ in self._cells(header, skipped):
            groups[keys[row]].append(row)
        for rows in groups.values():
            row = rows[-1 if way == "last" else 0]
            if way not in _COMBINERS or len(rows) == 1:
                yield row, values[row]
            elif words := [each for each in rows if not isinstance(values[each], Reading)]:
                raise ModelError(f"{header}: the {way} of a step is taken of numbers alone", self.table.at(words[0]))
            else:
                yield row, Reading(_COMBINERS[way]([values[each].value for each in rows]))
