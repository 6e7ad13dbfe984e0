"""The object of a finding's triple.

A crisp state, a Boolean and a plain reading are single terms. Anything else is an evidence node, named after its
content and so shared by equal findings, whose properties are the states: `[a fm:Likelihood; :low 0.2; :high 0.8]`.
"""

from collections.abc import Sequence
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, Triple

from fmebn.errors import ModelError
from fmebn.ontology.evidence import BOOLEAN, Evidence, Excluded, Reading, State, Vector, Weight, Word, Words
from fmebn.ontology.rdf.decoding import TRUTHS
from fmebn.ontology.rdf.schema import class_of, kinds
from fmebn.ontology.rdf.vocabulary import FM, RDF, XSD
from fmebn.ontology.text.lines import resolve
from fmebn.store.layout import EVIDENCE, Terms, digest


def is_evidence_node(term: Any) -> bool:
    return isinstance(term, NamedNode) and term.value.startswith(EVIDENCE)


def evidence_term(terms: Terms, variable: str, evidence: Evidence) -> tuple[NamedNode | Literal, list[Triple]]:
    """Return the term for a finding's object, and the triples that describe it."""
    properties: list[tuple[NamedNode, NamedNode | Literal]]
    match evidence:
        case State(state) if state in BOOLEAN and not terms.theory.variables[variable].entity_type:
            return Literal(state == "true"), []
        case State(state):
            return terms.node(state), []
        case Reading(value, ""):
            return Literal(float(value)), []
        case Reading(value, unit):
            properties = [(FM.value, Literal(float(value))), (FM.unit, Literal(unit))]
        case Excluded(state):
            properties = [(FM.hasState, terms.node(state))]
        case Words(words):
            properties = [(terms.node(word.state), Literal(word.adverb)) for word in words]
        case Vector(weights):
            allowed = [weight.state for weight in weights if weight.value]
            if len(allowed) == 1 and terms.theory.variables[variable].entity_type:
                return terms.node(allowed[0]), []  # Crisp references are looked up by their object.
            properties = [(terms.node(weight.state), Literal(float(weight.value))) for weight in weights]
    properties.append((RDF.type, class_of(type(evidence))))
    node = digest("evidence", *sorted(f"{predicate} {term}" for predicate, term in properties))
    return node, [Triple(node, predicate, term) for predicate, term in properties]


def read_evidence(terms: Terms, variable: str, term: Any, description: Sequence[Quad]) -> Evidence:
    """Read a finding's object. A user's ontology may also give a state as a string, or from its own namespace."""
    domain = terms.theory.domains[variable]
    if isinstance(term, Literal):
        text = term.value.strip()
        if term.datatype == XSD.boolean and text in TRUTHS:
            return State(str(TRUTHS[text]).lower())
        if domain.scale is None or resolve(text, domain.states) in domain.states:
            return State(resolve(text, domain.states))
        try:
            return Reading(float(text))
        except ValueError:
            raise ModelError(f"{text!r} is neither a reading nor a term of the scale {domain.scale.name}") from None
    if not isinstance(term, NamedNode):
        raise ModelError(f"a finding on {variable} is a state or a number, not an anonymous node")
    if not is_evidence_node(term):
        if (name := terms.name(term)) in domain.states or not domain.states:
            return State(name)
        return State(resolve(term.value.replace("/", "#").rpartition("#")[2], domain.states))

    properties: dict[NamedNode, Any] = {quad.predicate: quad.object for quad in description}
    try:
        kind = kinds()[properties.pop(RDF.type)]
        if kind is Reading:
            return Reading(float(properties[FM.value].value), properties[FM.unit].value)
        if kind is Excluded:
            return Excluded(terms.name(properties[FM.hasState]))
        given = {terms.name(state): value.value for state, value in properties.items()}
        states = sorted(given, key=lambda state: (domain.states.index(state) if state in domain.states else -1, state))
        if issubclass(kind, Vector):
            return kind(tuple(Weight(state, float(given[state])) for state in states))
        return Words(tuple(Word(state, given[state]) for state in states))
    except (KeyError, ValueError):
        raise ModelError(f"the evidence node {term} is incomplete") from None
