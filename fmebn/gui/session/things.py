"""Names for the things that can be selected, shared by the tree, the diagrams and the inspector."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from fmebn.ontology.expressions import Ordinary
from fmebn.ontology.text.phrases import arguments_text, expression_text, name_text
from fmebn.ontology.theory import Fragment, Parent, Theory
from fmebn.ontology.values import Value


class Kind(StrEnum):
    THEORY = "theory"
    CLASS = "class"
    RELATION = "relation"
    ENTITY = "entity"
    SCALE = "scale"
    SCENARIO = "scenario"
    FRAGMENT = "fragment"
    VARIABLE = "variable"
    INPUT = "input"
    CONTEXT = "context"
    ORDINARY = "ordinary variable"
    LINK = "link"
    NODE = "ground variable"
    OWL_CLASS = "OWL class"
    OWL_PROPERTY = "OWL property"


class Thing(NamedTuple):
    """`within` is the fragment of a node or link, or the class of an entity. With no name, it has yet to be made.

    A link is named after its parent, as an input is, and leads `to` a variable.
    """

    kind: Kind
    name: str = ""
    within: str = ""
    to: str = ""


THEORY = Thing(Kind.THEORY)


def variable_thing(theory: Theory, name: str) -> Thing:
    return Thing(Kind.VARIABLE, name, theory.homes[name].name)


def fragment_named(theory: Theory, name: str) -> Fragment | None:
    return next((each for each in theory.fragments if each.name == name), None)


def call_text(parent: Parent) -> str:
    return name_text(parent.variable) + arguments_text(parent.arguments)


def source_of(fragment: Fragment, parent: Parent) -> Thing:
    """Return the node that a parent's arc starts from: a resident of the same fragment, or else an input."""
    for resident in fragment.residents:
        if (resident.name, tuple(map(Ordinary, resident.arguments))) == (parent.variable, parent.arguments):
            return Thing(Kind.VARIABLE, resident.name, fragment.name)
    return Thing(Kind.INPUT, call_text(parent), fragment.name)


def nodes_of(fragment: Fragment) -> dict[Thing, Value]:
    """Return the nodes of a fragment's diagram, each with the part of the theory that it shows."""
    home = fragment.name
    nodes: dict[Thing, Value] = {Thing(Kind.ORDINARY, each.name, home): each for each in fragment.variables}
    nodes |= {Thing(Kind.CONTEXT, expression_text(each), home): each for each in fragment.context}
    nodes |= {Thing(Kind.VARIABLE, each.name, home): each for each in fragment.residents}
    for resident in fragment.residents:
        for parent in resident.parents:
            nodes.setdefault(source_of(fragment, parent), parent)
    return nodes


def links_of(fragment: Fragment) -> dict[Thing, tuple[Thing, Thing]]:
    """Return the arcs of a fragment's diagram, each with the nodes at its ends."""
    return {
        Thing(Kind.LINK, call_text(parent), fragment.name, resident.name): (
            source_of(fragment, parent),
            Thing(Kind.VARIABLE, resident.name, fragment.name),
        )
        for resident in fragment.residents
        for parent in resident.parents
    }


def value_of(theory: Theory, thing: Thing) -> Value | None:
    """Return the part of a theory that a thing names, if it is one and still exists."""
    match thing.kind:
        case Kind.THEORY:
            return theory
        case Kind.CLASS:
            return theory.type_named.get(thing.name)
        case Kind.RELATION:
            return theory.relation_named.get(thing.name)
        case Kind.SCALE:
            return theory.scale_named.get(thing.name)
        case Kind.FRAGMENT:
            return fragment_named(theory, thing.name)
    fragment = fragment_named(theory, thing.within)
    return nodes_of(fragment).get(thing) if fragment else None


def exists(theory: Theory, scenarios: Collection[str], thing: Thing) -> bool:
    """Say whether a thing can stay selected. What only the store knows is taken on trust."""
    if thing.kind is Kind.LINK:
        fragment = fragment_named(theory, thing.within)
        return fragment is not None and thing in links_of(fragment)
    if thing.kind is Kind.SCENARIO:
        return thing.name in scenarios
    if thing.kind is Kind.ENTITY:
        return thing.within in theory.type_named
    return thing.kind in (Kind.NODE, Kind.OWL_CLASS, Kind.OWL_PROPERTY) or value_of(theory, thing) is not None
