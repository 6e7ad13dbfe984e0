"""Checks entities, facts and findings against a theory."""

from collections.abc import Iterable, Iterator

import pyoxigraph

from fmebn.errors import Problem, unknown
from fmebn.ontology.checks.formulas import arity_fault, evidence_faults
from fmebn.ontology.evidence import Evidence
from fmebn.ontology.statements import Expectation, Fact, Finding, Member, Order, Statement
from fmebn.ontology.theory import Theory


def check_statements(theory: Theory, statements: Iterable[Statement]) -> list[Problem]:
    """Check each statement by itself. Whether statements agree with each other is for the store to say."""
    sound: set[tuple[str, Evidence]] = set()
    problems = []
    for statement in statements:
        each = statement.event if isinstance(statement, Expectation) else statement
        faults = list(_faults(theory, each))
        if not faults and isinstance(each, Finding) and (each.variable, each.evidence) not in sound:
            found = evidence_faults(theory, each.variable, each.evidence, statement.at)
            problems += found
            sound.update([] if found else [(each.variable, each.evidence)])
        problems += [Problem(fault, statement.at) for fault in faults]
    return problems


def _faults(theory: Theory, statement: Statement) -> Iterator[str]:
    entities: Iterable[str] = ()
    match statement:
        case Member(kind) | Order(kind) if kind not in theory.type_named:
            yield unknown("entity type", kind, theory.type_named)
        case Member(kind, entity, degree):
            entities = [entity]
            if degree < 1 and theory.type_named[kind].ordered:
                yield f"the entities of the ordered type {kind} cannot be graded"
        case Order(kind, entities):
            if not theory.type_named[kind].ordered:
                yield f"{kind} is not an ordered type"
            if len(set(entities)) < len(entities):
                yield f"the order of {kind} lists an entity twice"
        case Fact(name) if name not in theory.relation_named:
            yield unknown("relation", name, theory.relation_named)
        case Finding(name) if name not in theory.variables:
            yield unknown("variable", name, theory.variables)
        case Fact(name, entities) | Finding(name, entities):
            if fault := arity_fault(name, theory.signatures[name], len(entities)):
                yield fault
    for entity in entities:
        if not entity.isalnum():
            try:
                pyoxigraph.NamedNode(theory.names.iri(entity) if entity else "")
            except ValueError:
                yield f"{entity!r} cannot name an entity"
