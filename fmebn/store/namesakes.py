"""Notices a name that has probably lost its prefix, such as `aurora` beside `mar:aurora`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from fmebn.errors import Problem
from fmebn.ontology.names import written
from fmebn.ontology.statements import Fact, Finding, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.store.facts import StoredFacts
from fmebn.store.listing import subject_of

CHECKED = 1000
"""The statements of one edit whose names are looked up."""


def missing_prefixes(facts: StoredFacts, statements: Iterable[Statement]) -> Iterator[Problem]:
    """Warn, once for each type, of a bare argument that is an entity of that type under one of the prefixes."""
    theory, names = facts.theory, facts.theory.names
    suspects: dict[str, dict[str, tuple[str, Statement]]] = defaultdict(dict)
    for statement in islice(statements, CHECKED):
        if isinstance(statement, Fact | Finding):
            for kind, name in zip(theory.signatures[subject_of(statement)[0]], statement.arguments, strict=True):
                for prefix in () if ":" in name or theory.type_named[kind].ordered else names.prefixes:
                    if (other := names.canonical(f"{prefix}:{name}")) != name:
                        suspects[kind].setdefault(other, (name, statement))
    for kind, found in suspects.items():
        for other, degree in zip(found, facts.memberships(kind, list(found)), strict=True):
            if degree:
                name, statement = found[other]
                message = f"{written(name)} is another {kind} than {written(other)}; is the prefix missing?"
                yield Problem(
                    message if statement.at else f"{statement_text(statement)}: {message}", statement.at, False
                )
                break
