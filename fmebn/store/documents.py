"""Whole documents into a store, and out of it again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, Quad, Triple

from fmebn.errors import ModelError
from fmebn.ontology.checks import check_statements
from fmebn.ontology.rdf.decoding import Decoder
from fmebn.ontology.rdf.encoding import placement_triples, theory_triples
from fmebn.ontology.rdf.vocabulary import FM, RDF
from fmebn.ontology.statements import Document, Expectation, Fact, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory
from fmebn.store.edits import Edit, mentions
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import THEORY, TRUE, Selection, Terms, ledger_node, order_node, scenario_graph, scenario_of
from fmebn.store.ledger import ONLY_LEDGER, entries, origin_of, reading_order
from fmebn.store.quads import Change, Quads


def stored_theory(store: Quads) -> Document:
    """Return the stored theory, if there is one, with its diagrams."""
    return Decoder((quad.triple for quad in store.graph(THEORY)), store.at.source).document()


def document_change(store: Quads, document: Document, current: Theory | None) -> Change:
    """Return the change that adds a checked document. Its theory takes the place of an earlier version."""
    theory = document.theory or current
    own = [Quad(subject, predicate, term) for subject, predicate, term in document.triples]
    if theory is None:
        return Change(own)
    edit = Edit(Terms(theory), store)
    edit.added.update(dict.fromkeys(own))
    if document.theory or document.placements:
        stored = stored_theory(store).placements if current else ()
        placements = {(each.fragment, each.node): each for each in (*stored, *document.placements)}
        triples = (*theory_triples(theory), *placement_triples(tuple(placements.values()), theory.names))
        edit.removed.update(store.graph(THEORY))
        edit.added.update(dict.fromkeys(Quad(subject, predicate, term, THEORY) for subject, predicate, term in triples))
    if current and theory != current:
        _require_fit(store, theory, current)
    edit.add(document.scenarios)
    return edit.change()


def _require_fit(store: Quads, theory: Theory, current: Theory) -> None:
    if theory.namespace != current.namespace:
        raise ModelError(f"the store holds another theory, {current.name} <{current.namespace}>", theory.at)
    statements = [
        statement for scenario in stored_scenarios(store, Terms(current)) for statement in scenario.statements
    ]
    if problems := check_statements(theory, statements):
        raise ModelError(
            p._replace(message=f"the new theory does not fit this stored statement: {p.message}") for p in problems
        )


def stored_document(store: Quads) -> Document:
    """Return everything in the store."""
    document = stored_theory(store)
    scenarios = tuple(stored_scenarios(store, Terms(document.theory))) if document.theory else ()
    own = tuple(sorted((quad.triple for quad in store.graph(DefaultGraph())), key=str))
    return document._replace(scenarios=scenarios, triples=own)


def scenario_names(store: Quads) -> list[str]:
    """Return the scenarios in the order in which their files give them."""
    graphs = {
        *store.graph_names(),
        *(quad.subject for quad in store.match(FM.hasStatement, [(None, None)], ONLY_LEDGER)[0]),
    }
    named: dict[str, Any] = {name: graph for graph in graphs if (name := scenario_of(graph)) is not None}
    places = dict(zip(named, map(reading_order, entries(store, list(named.values()))), strict=True))
    return sorted(named, key=lambda name: (bool(name), places[name], name))


def stored_scenarios(store: Quads, terms: Terms) -> Iterator[Scenario]:
    for name in scenario_names(store):
        graph = scenario_graph(name)
        found = list(_statements(store, terms, graph))
        implied = {pair for statement, _ in found for pair in mentions(terms.theory, statement)}
        ordered = [
            (reading_order(entry), "" if entry else statement_text(each), replace(each, **origin_of(entry)))
            for (each, _), entry in zip(found, entries(store, [node for _, node in found]), strict=True)
            if entry or not (isinstance(each, Member) and (each.type, each.entity) in implied)
        ]
        statements = [statement for *_, statement in sorted(ordered, key=lambda row: row[:2])]
        if statements:
            yield Scenario(name, tuple(statements), **origin_of(entries(store, [graph])[0]))


def _statements(store: Quads, terms: Terms, graph: NamedNode) -> Iterator[tuple[Statement, NamedNode]]:
    """Yield what one scenario says, each statement with the node of its ledger entry."""
    theory = terms.theory
    facts = StoredFacts(terms, store, Selection())
    only = defaultdict(bool, {graph: True})
    graded: dict[Any, dict[Any, Any]] = defaultdict(dict)
    for predicate in (FM.subject, FM.predicate, FM.object, FM.degree):
        for quad in store.match(predicate, [(None, None)], only)[0]:
            graded[quad.subject][predicate] = quad.object
    degrees = {
        Triple(each[FM.subject], each[FM.predicate], each[FM.object]): float(each[FM.degree].value)
        for each in graded.values()
        if len(each) == 4
    }

    def stated(predicate: NamedNode, term: NamedNode | None = None) -> dict[Triple, float]:
        crisp = {quad.triple: 1.0 for quad in store.match(predicate, [(None, term)], only)[0]}
        return crisp | {
            t: degree for t, degree in degrees.items() if t.predicate == predicate and term in (None, t.object)
        }

    for kind, node in terms.classes.items():
        if order := facts.stored_orders(kind).get(graph):
            yield Order(kind, order), ledger_node(Triple(order_node(node), RDF.type, RDF.Seq), graph)
        for triple, degree in stated(RDF.type, node).items():
            if isinstance(triple.subject, NamedNode):
                yield Member(kind, terms.name(triple.subject), degree), ledger_node(triple, graph)
    for relation in theory.relations:
        arity = len(relation.types)
        for triple, degree in stated(terms.properties[relation.name]).items():
            head = terms.arguments(triple.subject, max(arity - 1, 1))
            last = (terms.name(triple.object),) if isinstance(triple.object, NamedNode) else ()
            if head and (triple.object == TRUE if arity == 1 else last):
                yield Fact(relation.name, head + last, degree), ledger_node(triple, graph)
    for name, resident in theory.variables.items():
        quads = store.match(terms.properties[name], [(None, None)], only)[0]
        for quad, evidence in zip(quads, facts.evidence(name, quads), strict=True):
            if (arguments := terms.arguments(quad.subject, len(resident.arguments))) is not None:
                yield Finding(name, arguments, evidence), ledger_node(quad.triple, graph)
    yield from stored_expectations(store, theory, graph)


def stored_expectations(store: Quads, theory: Theory, graph: NamedNode) -> Iterator[tuple[Expectation, NamedNode]]:
    roots = [quad.object for quad in store.match(FM.hasStatement, [(graph, None)], ONLY_LEDGER)[0]]
    for root in roots:
        triples: list[Triple] = []
        nodes: list[Any] = [root]
        while nodes:
            found = [quad.triple for entry in entries(store, nodes) for quad in entry]
            nodes = [each.object for each in found if str(each.object).startswith(f"{str(root)[:-1]}/")]
            triples += found
        if isinstance(root, NamedNode):
            yield Decoder(triples, store.at.source, theory.names).value(root, Expectation), root
