"""Whole documents into a store, and out of it again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pyoxigraph import DefaultGraph, Quad

from fmebn.errors import ModelError
from fmebn.ontology.checks import check_statements
from fmebn.ontology.rdf.decoding import Decoder
from fmebn.ontology.rdf.encoding import placement_triples, theory_triples
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.ontology.statements import BASE, Document, Member, Placement, Scenario
from fmebn.ontology.theory import Theory
from fmebn.progress import report, tracked
from fmebn.store.edits import Edit, unstored
from fmebn.store.layout import LEDGER, THEORY, Selection, Terms, is_content, scenario_graph, scenario_of
from fmebn.store.ledger import FORMAT, ONLY_LEDGER, entries, origin_of, reading_order
from fmebn.store.listing import Inventory, Stored, mentions
from fmebn.store.quads import ANY, Change, Overlay, Quads, only
from fmebn.store.relations import definitions


def stored_theory(store: Quads) -> Document:
    """Return the stored theory, if there is one, with its diagrams."""
    return Decoder((quad.triple for quad in store.graph(THEORY)), store.at.source).document()


def document_change(store: Quads, document: Document, current: Theory | None, *, replacing: bool = False) -> Change:
    """Return the change that adds a checked document. Its theory takes the place of an earlier version.

    With `replacing`, so does each statement. Otherwise one that contradicts its scenario is an error.
    """
    theory = document.theory or current
    if theory is None:
        return Change(unstored(store, document.triples))
    if current and theory != current and (moved := _refitted(store, theory, current, replacing)) is not None:
        staged, clearing = Overlay(store), Change(removed=_statement_quads(store))
        staged.apply(clearing)
        moving = document_change(staged, document._replace(scenarios=tuple(moved)), theory)
        staged.apply(moving)
        return clearing.then(moving).then(document_change(staged, document, theory, replacing=replacing))
    edit = Edit(Terms(theory), store)
    if document.theory:
        definitions(edit.terms)  # Refuses a relation whose query is wrong.
    edit.add_triples(document.triples, replace=replacing)
    if document.theory or document.placements:
        old = set(store.graph(THEORY))
        new = _theory_quads(theory, (*(stored_theory(store).placements if old else ()), *document.placements))
        edit.removed.update(old.difference(new))
        edit.added.update({quad: None for quad in new if quad not in old})
    for scenario in document.scenarios:
        edit.add(scenario, Selection([scenario.name]) if replacing else None)
    return edit.change()


def replacement(store: Quads, content: Iterable[Quad]) -> Change:
    """Return the change after which a store says what these quads do, and nothing else."""
    new = dict.fromkeys([FORMAT, *content])
    replaced = {DefaultGraph(), *filter(is_content, store.graph_names()), *(quad.graph_name for quad in new)}
    old, stage = set[Quad](), "Comparing with the store"
    for name in replaced:
        report(stage)
        old.update(tracked(stage, store.graph(name)))
    return Change([quad for quad in tracked(stage, list(new)) if quad not in old], old.difference(new))


def stored_document(store: Quads) -> Document:
    """Return everything in the store."""
    document = stored_theory(store)
    scenarios = tuple(stored_scenarios(store, Terms(document.theory))) if document.theory else ()
    own = tuple(sorted((quad.triple for quad in store.graph(DefaultGraph())), key=str))
    return document._replace(scenarios=scenarios, triples=own)


def scenario_names(store: Quads) -> list[str]:
    """Return the scenarios in the order in which their files give them, after the base."""
    graphs = {*store.graph_names(), *(quad.subject for quad in store.match(FM.hasStatement, ANY, ONLY_LEDGER)[0])}
    named: dict[str, Any] = {name: graph for graph in graphs if (name := scenario_of(graph))}
    recorded = dict(zip(named, entries(store, list(named.values())), strict=True))
    present = [name for name in named if recorded[name] or store.graph(named[name])]
    return [BASE, *sorted(present, key=lambda name: (reading_order(recorded[name]), name))]


def stored_scenarios(store: Quads, terms: Terms) -> Iterator[Scenario]:
    """Yield the scenarios that say anything. The types that their facts and findings imply go without saying."""
    names = scenario_names(store)
    inventory = Inventory(terms, store, only(*map(scenario_graph, names)))
    found: dict[str | None, list[tuple[Stored, bool]]] = defaultdict(list)
    for stored, is_recorded in inventory.placed(inventory.search()):
        found[stored.scenario].append((stored, is_recorded))
    for name in names:
        implied = {pair for (statement, _), _ in found[name] for pair in mentions(terms.theory, statement)}
        statements = tuple(
            each
            for (each, _), is_recorded in found[name]
            if is_recorded or not (isinstance(each, Member) and (each.type, each.entity) in implied)
        )
        if statements:
            yield Scenario(name, statements, **origin_of(entries(store, [scenario_graph(name)])[0]))


def _theory_quads(theory: Theory, placements: Sequence[Placement]) -> list[Quad]:
    latest = {(each.fragment, each.node): each for each in placements}
    triples = (*theory_triples(theory), *placement_triples(tuple(latest.values()), theory.names))
    return [Quad(subject, predicate, term, THEORY) for subject, predicate, term in triples]


def _statement_quads(store: Quads) -> set[Quad]:
    graphs = [LEDGER, *map(scenario_graph, scenario_names(store))]
    return {quad for graph in graphs for quad in store.graph(graph)} - {FORMAT}


def _refitted(store: Quads, theory: Theory, current: Theory, replacing: bool) -> list[Scenario] | None:
    """Refuse a theory that the stored statements do not fit, and return them if it would store them differently.

    With `replacing`, those that came from the theory's own file and no longer fit it are left out.
    """
    if theory.namespace != current.namespace:
        raise ModelError(
            f"the store holds another theory, {current.name} <{current.namespace}>; remove that first", theory.at
        )
    old, new = Terms(current), Terms(theory)
    is_laid_alike = _layout(old).items() <= _layout(new).items()
    if is_laid_alike and all(theory.domains.get(name) == domain for name, domain in current.domains.items()):
        return None
    reading = Terms(replace(current, imports=theory.imports))  # Entities keep their IRIs under new prefixes.
    reading.classes, reading.properties = old.classes, old.properties
    scenarios = list(stored_scenarios(store, reading))
    problems = check_statements(theory, (statement for each in scenarios for statement in each.statements))
    home = theory.at.source if theory.at else None
    outdated = {problem.at for problem in problems if problem.at and problem.at.source == home}
    if refused := [problem for problem in problems if not (replacing and problem.at in outdated)]:
        cause = "the new theory does not fit this stored statement"
        advice = {True: "; load with replace to drop it", False: ""}
        raise ModelError(p._replace(message=f"{cause}: {p.message}{advice[p.at in outdated]}") for p in refused)
    if is_laid_alike and not outdated:
        return None
    return [replace(each, statements=tuple(s for s in each.statements if s.at not in outdated)) for each in scenarios]


def _layout(terms: Terms) -> dict[tuple[str, str], Any]:
    """Return all that decides which quads stand for a statement on each name, and whether it is acceptable."""
    theory = terms.theory
    types = {
        ("type", each.name): (terms.classes[each.name], each.supertype, each.ordered, each.declared_order)
        for each in theory.types
    }
    states = {name: resident.entity_type for name, resident in theory.variables.items()}
    return types | {
        ("property", name): (terms.properties[name], signature, states.get(name))
        for name, signature in theory.signatures.items()
    }
