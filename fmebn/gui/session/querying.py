"""What the SPARQL pane knows of the language, and the pages of an answer that it shows."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal

from fmebn.errors import Cancelled
from fmebn.files import extension, write_atomically
from fmebn.gui.session.workspace import Workspace
from fmebn.ontology.theory import Theory
from fmebn.store.sparql.results import Result

KEYWORDS = frozenset(
    {"select", "ask", "construct", "describe", "insert", "delete", "data", "where", "prefix", "base", "from", "named"}
    | {"distinct", "optional", "union", "minus", "graph", "filter", "bind", "values", "as", "a", "not", "exists", "in"}
    | {"group", "order", "by", "having", "asc", "desc", "limit", "offset"}
)
FORMATS = {".csv": "csv", ".tsv": "tsv", ".json": "json", ".xml": "xml", ".ttl": "turtle", ".nt": "ntriples"}


class Solved(NamedTuple):
    """All of an answer but its rows. `endings` are those of the files that it can be exported to."""

    variables: tuple[str, ...]
    total: int
    exact: bool
    endings: list[str]


def solve(workspace: Workspace, result: Result) -> Solved:
    """Keep an answer in the worker, since it may have millions of rows."""
    workspace.solutions = result
    endings = [ending for ending, name in FORMATS.items() if name in result.formats]
    return Solved(result.variables, len(result), result.exact, endings)


def _kept(workspace: Workspace) -> Result:
    if workspace.solutions is None:
        raise Cancelled("the answer was closed with its document")
    return workspace.solutions


def solutions_page(workspace: Workspace, start: int, size: int) -> list[list[str]]:
    result = _kept(workspace)
    rows = list(replace(result, rows=result.rows[start : start + size]).texts())
    return [[str(result.holds).lower()]] if result.kind == "ask" else rows or [["No solutions."]]


def export_solutions(workspace: Workspace, path: Path) -> None:
    result = _kept(workspace)
    write_atomically(path, result.serialize(FORMATS.get(extension(path), extension(path))))


def sample_query(theory: Theory) -> str:
    """Return a query that ranks entities by the first variable that takes one, or else lists some triples."""
    for name in theory.variables:
        kinds, states = [theory.type_named[each] for each in theory.signatures[name]], theory.domains[name].states
        if len(kinds) == 1 and states and not kinds[0].ordered:
            kind = kinds[0].link or kinds[0].name
            term = kind if ":" in kind else f":{kind}"
            term = term if re.fullmatch(r"\w*:\w+", term) else f"<{theory.names.iri(kind)}>"
            call = f"fm:probability({Literal(name)}, {Literal(states[0])}, ?e)"
            return f"SELECT ?e ?p WHERE {{\n  ?e a {term} .\n  BIND({call}\n       AS ?p)\n}}\nORDER BY DESC(?p)"
    return "SELECT * WHERE { ?s ?p ?o }\nLIMIT 100"
