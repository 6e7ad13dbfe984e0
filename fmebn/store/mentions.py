"""Keeps every entity that a fact or finding mentions a member of the type that it needs there."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from pyoxigraph import Quad

from fmebn.errors import Problem, listing
from fmebn.ontology.names import written
from fmebn.ontology.rdf.vocabulary import FM, RDF
from fmebn.ontology.statements import Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection, Terms, scenario_graph, scenario_of
from fmebn.store.ledger import described
from fmebn.store.listing import Inventory, mentions
from fmebn.store.quads import Quads


def infer_types(terms: Terms, declared: Quads, scenario: Scenario) -> tuple[list[Quad], list[Problem]]:
    """Give an entity first met in a fact or finding the type of its argument, and refuse one of another type."""
    theory, graph = terms.theory, scenario_graph(scenario.name)
    here, anywhere = StoredFacts(terms, declared, Selection([scenario.name])), StoredFacts(terms, declared, Selection())
    uses: dict[str, dict[str, Statement]] = defaultdict(dict)
    for statement in scenario.statements:
        for kind, entity in mentions(theory, statement):
            uses[kind].setdefault(entity, statement)
    classes = {kind: anywhere.entailment.axioms.classes(node) for kind, node in terms.classes.items()} if uses else {}
    inferred: dict[str, str] = {}
    quads, problems = [], []
    for kind in sorted(uses, key=lambda name: len(classes[name])):  # Subtypes first.
        users = uses[kind]
        if theory.type_named[kind].ordered:
            order = next(iter(here.stored_orders(kind).values()), None) or anywhere.order(kind)
            known = f"whose order is {listing(order)}" if order else "which has no order yet"
            problems += [
                Problem(f"{written(entity)} is not in the ordered type {kind}, {known}", users[entity].at)
                for entity in sorted(users.keys() - set(order))
            ]
            continue
        fresh = [
            entity
            for entity, degree in zip(users, _memberships(here, kind, list(users)), strict=True)
            if degree is None
        ]
        stored = _types_of(anywhere, fresh)
        for entity in fresh:
            earlier, has = inferred.get(entity), stored.get(entity, ())
            if earlier and terms.classes[earlier] in classes[kind]:
                continue
            if kind not in has:
                if wrong := [other for other in has if terms.classes[kind] not in classes[other]]:
                    message = f"{written(entity)} has type {wrong[0]}, where {kind} is needed"
                    problems.append(Problem(message, users[entity].at))
                elif earlier and earlier not in has:
                    problems.append(_clash(entity, (earlier, uses[earlier][entity]), (kind, users[entity])))
            inferred[entity] = kind
            quads.append(Quad(terms.node(entity), RDF.type, terms.classes[kind], graph))
    return quads, problems


def stranded(terms: Terms, after: Quads, entities: Collection[str]) -> Iterator[Problem]:
    """Complain of the statements that would mention one of these entities without its type."""
    views: dict[str, StoredFacts] = {}
    orders: dict[tuple[str, str], set[str]] = {}
    for held in Inventory(terms, after, Selection()).search(terms.theory.signatures, entities):
        if (scenario := scenario_of(held.graph)) is None:
            continue
        facts = views.get(scenario) or views.setdefault(scenario, StoredFacts(terms, after, Selection([scenario])))
        for kind, entity in mentions(terms.theory, held.statement):
            if entity not in entities:
                continue
            if terms.theory.type_named[kind].ordered:
                if (scenario, kind) not in orders:
                    orders[scenario, kind] = set(facts.order(kind))
                is_member = entity in orders[scenario, kind]
            else:
                is_member = facts.memberships(kind, [entity]) != [None]
            if not is_member:
                needs = f"{statement_text(held.statement)} ({described(after, held.entry, held.graph)})"
                yield Problem(f"{needs} needs the {kind} {written(entity)}; retract that too, or remove the entity")


def _types_of(facts: StoredFacts, entities: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for kind in facts.theory.types if entities else ():
        if not kind.ordered:
            for entity, degree in zip(entities, _memberships(facts, kind.name, entities), strict=True):
                if degree is not None:
                    found[entity].append(kind.name)
    return found


def _memberships(facts: StoredFacts, kind: str, entities: list[str]) -> Sequence[float | None]:
    """Spare a first load its many look-ups in a type that is still empty."""
    if len(entities) > 100 and not (facts.entailment.occurs(FM.predicate, RDF.type) or facts.members(kind, 1)):
        return [None] * len(entities)
    return facts.memberships(kind, entities)


def _clash(entity: str, *uses: tuple[str, Statement]) -> Problem:
    """Blame the later of two statements that need an entity to have different types, and name the earlier."""
    (first_kind, first), (kind, second) = sorted(uses, key=lambda use: use[1].at or ())
    source = f"{statement_text(first)} ({first.at})" if first.at and first.at.line else statement_text(first)
    return Problem(f"{written(entity)} has type {first_kind} by {source}, where {kind} is needed", second.at)
