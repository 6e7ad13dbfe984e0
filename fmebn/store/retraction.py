"""The changes that take statements, entities and scenarios out of a store."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from pyoxigraph import DefaultGraph

from fmebn.errors import Problem, QueryError
from fmebn.ontology.names import Atom, written
from fmebn.ontology.statements import BASE, Fact, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.store.edits import Edit
from fmebn.store.layout import Selection, Terms, scenario_graph, scenario_of
from fmebn.store.ledger import entries
from fmebn.store.listing import Held, Inventory, Stored, subject_of
from fmebn.store.quads import Change, Graphs, Quads, only

Target = Stored | Statement | Atom
"""What to retract. An atom stands for any finding on it, and a fact or an entity for itself to any degree."""


def retraction(terms: Terms, quads: Quads, graphs: Graphs, targets: Iterable[Target]) -> Change:
    """Return the change that retracts all these, or raise a `QueryError` if one of them is not stated."""
    groups: dict[tuple[type, str], list[tuple[Any, Target]]] = defaultdict(list)
    for target in targets:
        statement = target.statement if isinstance(target, Stored) else target
        name, about = statement if isinstance(statement, Atom) else subject_of(statement)
        groups[Finding if isinstance(statement, Atom) else type(statement), name].append((about, target))
    edit, inventory = Edit(terms, quads), Inventory(terms, quads, graphs)
    problems = []
    for (kind, name), wanted in groups.items():
        stored: dict[Any, list[Held]] = defaultdict(list)
        for held in inventory.about(kind, name, list({about for about, _ in wanted})):
            stored[subject_of(held.statement)[1]].append(held)
        for about, target in wanted:
            chosen = [held for held in stored[about] if _is_meant(inventory, held, target)]
            if not chosen:
                problems.append(Problem(_missing(inventory, target, stored[about])))
            for held in chosen:
                edit.retract(held)
    if problems:
        raise QueryError(problems)
    return edit.change()


def entity_removal(terms: Terms, quads: Quads, entities: Collection[str]) -> Change:
    """Return the change that removes entities, with every statement and every triple of the ontology about them."""
    edit, inventory = Edit(terms, quads, typed=True), Inventory(terms, quads, Selection())
    unmet = set(entities)
    for held in inventory.search(None, entities):
        unmet.difference_update(inventory.named_in(held.statement))
        if isinstance(order := held.statement, Order):
            rest = replace(order, entities=tuple(each for each in order.entities if each not in entities))
            edit.add(Scenario(scenario_of(held.graph) or "", (rest,)), only(held.graph))
        else:
            edit.retract(held)
    for entity in entities:
        node = terms.node(entity)
        own, others = quads.match(None, [(node, None), (None, node)], only(DefaultGraph()))
        edit.removed.update(own, others)
        if own or others:
            unmet.discard(entity)
    if unmet:
        raise QueryError(Problem(f"nothing is stated about {written(entity)}") for entity in sorted(unmet))
    return edit.change()


def withdrawal(terms: Terms, quads: Quads, found: Sequence[Held]) -> tuple[Change, list[Scenario]]:
    """Return the change that takes statements out of their scenarios, and the same statements to be put back."""
    edit, grouped = Edit(terms, quads), defaultdict(list)
    for held in found:
        edit.lift(held)
    for (statement, scenario), _ in Inventory(terms, quads, Selection()).placed(found):
        grouped[scenario or BASE].append(statement)
    return edit.change(), [Scenario(name, tuple(own)) for name, own in grouped.items()]


def scenario_removal(terms: Terms, quads: Quads, name: str) -> Change:
    graph, edit = scenario_graph(name), Edit(terms, quads)
    for held in Inventory(terms, quads, only(graph)).search():
        edit.retract(held)
    edit.removed.update(quads.graph(graph), entries(quads, [graph])[0])
    return edit.change()


def _is_meant(inventory: Inventory, held: Held, target: Target) -> bool:
    if isinstance(target, Stored):
        return target.scenario == scenario_of(held.graph) and target.statement == held.statement
    if isinstance(target, Atom) or (isinstance(target, Member | Fact) and target.degree == 1):
        return True
    return inventory.agree(held.statement, target)


def _missing(inventory: Inventory, target: Target, others: Sequence[Held]) -> str:
    if isinstance(target, Atom):
        return f"there is no finding on {target}"
    statement = target.statement if isinstance(target, Stored) else target
    text, facts = statement_text(statement), inventory.facts
    if others:
        return f"{text} is not stated; {statement_text(others[0].statement)} is"
    follows: object = False
    match statement:
        case Fact(relation, arguments):
            follows = facts.facts(relation, [arguments])[0]
        case Member(kind, entity):
            follows = facts.memberships(kind, [entity])[0]
    return f"{text} is not stated" + (", but follows from other statements; state it 'to 0'" if follows else "")
