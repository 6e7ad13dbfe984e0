"""Works out what a table would add to a store. Nothing here writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fmebn.collector import paused
from fmebn.errors import ModelError, Problem
from fmebn.ontology.statements import BASE, Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory
from fmebn.store.edits import Edit
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection, Terms
from fmebn.store.quads import Change, Quads
from fmebn.store.tables.mapping import TableMapping
from fmebn.store.tables.roles import by_header, declared_names
from fmebn.store.tables.rows import Rows
from fmebn.tabular.reading import read_table
from fmebn.tabular.table import Table

ROUNDS = 10
"""How often rows that the store objects to are left out and the rest tried again."""


@dataclass(frozen=True, repr=False)
class Preview:
    """A table as the theory reads it. `mapping` is complete and can be saved; `statements` come from the good rows."""

    table: Table
    mapping: TableMapping
    statements: Sequence[Statement]
    problems: Sequence[Problem]
    """The bad rows, by line."""
    warnings: Sequence[Problem]
    change: Change

    @property
    def bad_lines(self) -> list[int]:
        return sorted({problem.at.line for problem in self.problems if problem.at})

    def accepted(self, *, skip_bad_rows: bool) -> tuple[Problem, ...]:
        """Raise the bad rows; or, if they are to be skipped, return them among the warnings."""
        if self.problems and not skip_bad_rows:
            raise ModelError(self.problems)
        return *self.warnings, *(Problem(f"row skipped: {each.message}", each.at, False) for each in self.problems)

    def __repr__(self) -> str:
        rows, bad = len(self.table) + len(self.table.rejected), len(self.bad_lines)
        lines = [f"{self.table.source}: {rows:,} rows, {bad:,} bad; {len(self.statements):,} statements"]
        width = max(map(len, self.mapping.columns))
        for header, column in self.mapping.columns.items():
            about = f"({', '.join(column.arguments)})" if column.arguments else ""
            lines.append(f"  {header:{width}}  {column.means or '(not read)'}{about} {column.unit}".rstrip())
        first = sorted(self.statements[:: max(1, len(self.statements) // 5)][:5], key=lambda each: each.at or ())
        return "\n".join(lines + [f"  line {each.at.line}: {statement_text(each)}" for each in first if each.at])


def mapped_table(theory: Theory, source: Any, mapping: TableMapping) -> Table:
    expected = [*mapping.columns, *declared_names(theory)]
    options: dict[str, Any] = {"sheet": mapping.sheet, "encoding": mapping.encoding, "decimal": mapping.decimal}
    return read_table(source, expected, lenient=True, **options)


def mapped_tables(
    theory: Theory, sources: Sequence[Any], mapping: TableMapping
) -> Iterator[tuple[Table, TableMapping]]:
    """Read tables in turn. One with none of the mapping's columns goes by its headers, if another has them."""
    is_used = False
    for number, source in enumerate(sources, 1):
        table = mapped_table(theory, source, mapping)
        applies = any(map(table.find, mapping.columns)) or (number == len(sources) and not is_used)
        is_used |= applies
        yield table, mapping if applies else replace(mapping, columns={})


def drafted(theory: Theory, source: Any, mapping: TableMapping) -> TableMapping:
    """List every column with what the mapping or its header says, even if the table cannot be loaded that way."""
    table = mapped_table(theory, source, mapping)
    given = {table.find(name): column for name, column in mapping.columns.items()}
    return replace(
        mapping, columns={header: given.get(header) or by_header(header, theory) for header in table.columns}
    )


@paused()
def preview(terms: Terms, quads: Quads, source: Any, mapping: TableMapping, *, replacing: bool = False) -> Preview:
    """With `replacing`, a finding takes the place of one that it contradicts. Otherwise its row is bad."""
    table = mapped_table(terms.theory, source, mapping)
    selection = Selection([mapping.scenario]) if mapping.scenario else Selection()
    rows = Rows(table, StoredFacts(terms, quads, selection), mapping)
    problems = list(rows.problems)
    for _ in range(ROUNDS):
        skipped = {problem.at.line for problem in problems if problem.at}
        edit = Edit(terms, quads)
        try:
            orders, statements = tuple(rows.orders(skipped)), tuple(rows.statements(skipped))
            edit.add_triples(rows.triples(skipped))
            if orders:
                edit.add(Scenario(BASE, orders), Selection())
            edit.add(Scenario(mapping.scenario, statements), Selection([mapping.scenario]) if replacing else None)
            change = edit.change()
        except ModelError as error:
            problems += error.problems
            if all(each.at and each.at.source == table.source for each in error.problems):
                continue
            break
        complete = replace(mapping, columns=rows.roles)
        return Preview(table, complete, orders + statements, _by_line(problems), rows.warnings, change)
    raise ModelError(_by_line(problems))


def _by_line(problems: list[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.at or ())
