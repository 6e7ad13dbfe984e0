"""Edits of the ontology: the theory itself, its classes, relations, scales and entities.

Each takes the `old` name, which is empty for something new, and then the fields of its form as they were typed.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from fmebn.errors import ModelError
from fmebn.gui.session import renaming
from fmebn.gui.session.curves import even_terms
from fmebn.gui.session.fields import read_name, read_names, read_number
from fmebn.gui.session.things import THEORY, Kind, Thing
from fmebn.gui.session.workspace import BLANK, Workspace
from fmebn.ontology.scales import Scale
from fmebn.ontology.statements import Member
from fmebn.ontology.text.lines import resolve
from fmebn.ontology.text.parser import default_namespace
from fmebn.ontology.theory import EntityType, Fragment, Relation, Resident

N = TypeVar("N", bound=EntityType | Relation | Scale | Fragment | Resident)


def put(values: Sequence[N], old: str, new: N) -> tuple[N, ...]:
    """Return the values with `new` in the place of the one called `old`, or else at their end."""
    if not any(each.name == old for each in values):
        return (*values, new)
    return tuple(new if each.name == old else each for each in values)


def put_theory(workspace: Workspace, name: str, exponent: str, tnorm: str, note: str) -> Thing:
    name, power = read_name(name, "theory"), read_number(exponent, "the exponent")
    theory = replace(workspace.theory, name=name, exponent=power, tnorm=tnorm, note=note)
    unnamed = theory.namespace == BLANK.namespace and not workspace.store
    workspace.revise(replace(theory, namespace=default_namespace(name)) if unnamed else theory)
    return THEORY


def put_class(workspace: Workspace, old: str, name: str, supertype: str, order: str, link: str, note: str) -> Thing:
    """`order` is empty for an unordered class, or a range such as `0..23`, or the entities, or just `ordered`."""
    theory, name = workspace.theory, read_name(name, "class")
    span = re.fullmatch(r"\s*(-?\d+)\s*\.\.\s*(-?\d+)\s*", order)
    kind = replace(
        theory.type_named.get(old, EntityType(name)),
        name=name,
        supertype=resolve(supertype.strip(), theory.type_named),
        link=theory.names.canonical(link.strip()),
        ordered=bool(order.strip()),
        first=int(span[1]) if span else None,
        last=int(span[2]) if span else None,
        members=() if span or order.strip() == "ordered" else read_names(order),
        note=note,
    )
    workspace.revise(replace(theory, types=put(theory.types, old, kind)), *if_renamed(renaming.of_class, old, name))
    return Thing(Kind.CLASS, name)


def put_relation(workspace: Workspace, old: str, name: str, types: str, link: str, note: str) -> Thing:
    theory, name = workspace.theory, read_name(name, "relation")
    relation = replace(
        theory.relation_named.get(old, Relation(name, ())),
        name=name,
        types=tuple(resolve(each, theory.type_named) for each in read_names(types)),
        link=theory.names.canonical(link.strip()),
        note=note,
    )
    relations = put(theory.relations, old, relation)
    workspace.revise(replace(theory, relations=relations), *if_renamed(renaming.of_relation, old, name))
    return Thing(Kind.RELATION, name)


def put_scale(
    workspace: Workspace, old: str, name: str, low: str, high: str, unit: str, terms: str, note: str
) -> Thing:
    """Terms keep their curves, unless one is added or removed; then all are spread evenly."""
    theory, name, states = workspace.theory, read_name(name, "scale"), read_names(terms)
    start, end = read_number(low, "the start of the range"), read_number(high, "the end of the range")
    before = theory.scale_named.get(old)
    renamed = renaming.paired(before.states, states) if before else {}
    curves = {renamed.get(term.name, term.name): term for term in before.terms} if before else {}
    if curves.keys() == set(states):
        shaped = tuple(replace(curves[state], name=state) for state in states)
    elif len(states) < 2 or start >= end:
        raise ModelError("a scale needs two or more terms, over a range that rises")
    else:
        shaped = even_terms(states, start, end)
        workspace.losses += [f"the curves of {old}"] if before else []
    scale = Scale(name, start, end, shaped)
    scale = replace(before or scale, name=name, low=start, high=end, terms=shaped, unit=unit.strip(), note=note)
    users = [each.name for each in theory.variables.values() if old and each.scale == old]
    changes = [*if_renamed(renaming.of_scale, old, name), *([renaming.of_state(users, renamed)] if renamed else [])]
    workspace.revise(replace(theory, scales=put(theory.scales, old, scale)), *changes)
    return Thing(Kind.SCALE, name)


def reshape(workspace: Workspace, scale: Scale) -> None:
    """Give a scale other curves."""
    workspace.revise(replace(workspace.theory, scales=put(workspace.theory.scales, scale.name, scale)))


def put_entity(workspace: Workspace, old: str, kind: str, name: str, degree: str) -> Thing:
    """A new entity may be several, with commas between them."""
    theory, grade = workspace.theory, read_number(degree, "the degree")
    names = [theory.names.canonical(each) for each in read_names(name)]
    if not names or (old and len(names) > 1):
        raise ModelError("the entity needs one name")
    if not old:
        workspace.add_entities(kind, names, grade)
    else:
        if names[0] != old:
            workspace.rename_entity(old, names[0])
        if workspace.degree_of(names[0], kind) != grade:
            workspace.state(Member(kind, names[0], grade))
    return Thing(Kind.ENTITY, names[-1], kind)


def if_renamed(how: Callable[[renaming.Renamed], renaming.Rewrite], old: str, new: str) -> list[renaming.Rewrite]:
    return [how({old: new})] if old and old != new else []
