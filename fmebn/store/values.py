"""Checks the values that the user's ontology gives to linked variables.

They are only warned of: an ontology serves other ends too, and a bad value stops just the queries that need it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

from pyoxigraph import NamedNode, Triple

from fmebn.errors import Location, ModelError, Problem
from fmebn.store.evidence import is_evidence_node, read_evidence
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Terms


def unusable_values(facts: StoredFacts, triples: Sequence[Triple]) -> Iterator[Problem]:
    """Warn of the values, among triples that were just added, that a linked variable cannot take as findings."""
    terms, theory = facts.terms, facts.theory
    by_predicate = defaultdict(list)
    for triple in triples:
        by_predicate[triple.predicate].append(triple)
    for name, resident in theory.variables.items():
        if len(resident.arguments) != 1 or resident.entity_type:
            continue
        roles = facts.entailment.axioms.roles(terms.properties[name])
        given = [triple for role in roles if not role.inverted for triple in by_predicate[role.property]]
        faults = {term: _fault(terms, name, term) for term in {each.object for each in given}}
        wrong = [each for each in given if faults[each.object] and isinstance(each.subject, NamedNode)]
        members = facts.entailment.memberships(
            terms.classes[theory.signatures[name][0]], [each.subject for each in wrong]
        )
        if wrong := list(compress(wrong, members)):
            others = f"; {len(wrong) - 1:,} more values of {name} cannot be used" if wrong[1:] else ""
            yield Problem(f"{faults[wrong[0].object]}{others}", Location(str(wrong[0])), fatal=False)


def _fault(terms: Terms, variable: str, term: Any) -> str:
    try:
        if not is_evidence_node(term):
            terms.theory.domains[variable].memberships(read_evidence(terms, variable, term, ()))
    except ModelError as error:
        return error.problems[0].message
    return ""
