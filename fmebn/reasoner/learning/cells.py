"""What the columns and cells of a table say about a theory's variables."""

from fmebn.errors import ModelError, Problem, unknown
from fmebn.ontology.evidence import Evidence, Reading, State
from fmebn.ontology.text.findings import parse_evidence
from fmebn.ontology.theory import Theory
from fmebn.tabular import MISSING, Table


def headers_of(table: Table, theory: Theory) -> tuple[dict[str, str], dict[str, str]]:
    """Return the column of each variable that has one, and of each entity type. Any other column is an error."""
    variables = {name: header for name in theory.variables if (header := table.find(name))}
    keys = {name: header for name in theory.type_named if name not in variables and (header := table.find(name))}
    used = {*variables.values(), *keys.values()}
    if strays := [header for header in table.columns if header not in used]:
        known = [*theory.variables, *theory.type_named]
        raise ModelError(Problem(unknown("column", header, known), table.header) for header in strays)
    return variables, keys


def cell_evidence(table: Table, header: str, theory: Theory, variable: str, text: str) -> Evidence | None:
    domain = theory.domains[variable]
    if text in domain.states:
        return State(text)
    if text.casefold() in MISSING:
        return None
    if domain.scale and (number := table.number(text, header)) is not None:
        return Reading(number)
    return parse_evidence(text, variable, theory)
