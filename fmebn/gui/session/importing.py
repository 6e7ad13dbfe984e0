"""A short account of what importing a table would do."""

from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple

from fmebn.errors import ModelError, Problem
from fmebn.knowledge_base import KnowledgeBase
from fmebn.ontology.text.phrases import statement_text
from fmebn.store.tables.importing import mapped_table
from fmebn.store.tables.mapping import TableMapping
from fmebn.tabular.table import Table

MOST_LINES = 50


class Trial(NamedTuple):
    """`samples` are each column's first values. Of the `lines`, the first so many are `faults`."""

    mapping: TableMapping
    samples: dict[str, str]
    summary: str
    lines: list[tuple[str, str]]
    faults: int
    statements: int


def tried(kb: KnowledgeBase, path: Path, mapping: TableMapping, replacing: bool) -> Trial:
    """Preview a table. If the mapping does not fit it at all, its columns are still shown, to be given a meaning."""
    try:
        found = kb.preview_table(path, mapping, replace=replacing)
    except ModelError as error:
        table = mapped_table(kb.theory, path, mapping)
        faults = list(map(_line, error.problems[:MOST_LINES]))
        return Trial(mapping, _samples(table), "Say what each column means.", faults, len(faults), 0)
    faults = list(map(_line, found.problems[:MOST_LINES]))
    first = nsmallest(MOST_LINES, found.statements, key=lambda each: each.at or ())
    lines = [
        *faults,
        *map(_line, found.warnings[:MOST_LINES]),
        *(_line(Problem(statement_text(each), each.at)) for each in first),
    ]
    rows = len(found.table) + len(found.table.rejected)
    summary = f"Rows: {rows:,}. Bad rows: {len(found.bad_lines):,}. Statements: {len(found.statements):,}."
    return Trial(found.mapping, _samples(found.table), summary, lines, len(faults), len(found.statements))


def _samples(table: Table) -> dict[str, str]:
    return {header: ", ".join(filter(None, cells[:4]))[:60] for header, cells in table.columns.items()}


def _line(problem: Problem) -> tuple[str, str]:
    return str(problem.at.line or "") if problem.at else "", problem.message
