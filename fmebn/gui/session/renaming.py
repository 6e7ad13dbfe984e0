"""Gives something a new name wherever it is used. Each function returns a change for `Value.rewrite`.

The same change serves the theory and the statements.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fmebn.ontology.distributions import Entry, Rule, Table
from fmebn.ontology.expressions import (
    Earlier,
    Entity,
    Group,
    Holds,
    Is,
    Ordinary,
    OrdinaryVariable,
    Refers,
    Same,
    Takes,
)
from fmebn.ontology.scales import Scale
from fmebn.ontology.statements import Fact, Finding, Member, Order
from fmebn.ontology.theory import EntityType, Parent, Relation, Resident, Theory
from fmebn.ontology.values import Value

Rewrite = Callable[[Value], Value]
Renamed = Mapping[str, str]
"""The new name of each old one."""


def paired(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Read an edited list as renamings: a fresh name in the place of one that has gone.

    >>> paired(["slow", "fast"], ["idle", "fast"]), paired(["slow", "fast"], ["fast", "slow"])
    ({'slow': 'idle'}, {})
    """
    pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
    return {before: after for before, after in pairs if before not in new and after not in old}


def _in_fields(names: Renamed, fields: Mapping[type, tuple[str, ...]]) -> Rewrite:
    """Rename in the given fields of each kind of value. A field holds one name or several."""

    def change(value: Value) -> Value:
        changed: dict[str, Any] = {}
        for name in fields.get(type(value), ()):
            old = getattr(value, name)
            new = names.get(old, old) if isinstance(old, str) else tuple(names.get(each, each) for each in old)
            if new != old:
                changed[name] = new
        return replace(value, **changed) if changed else value

    return change


def of_class(names: Renamed) -> Rewrite:
    return _in_fields(
        names,
        {
            EntityType: ("name", "supertype"),
            Relation: ("types",),
            OrdinaryVariable: ("type",),
            Resident: ("entity_type",),
            Member: ("type",),
            Order: ("type",),
        },
    )


def of_relation(names: Renamed) -> Rewrite:
    return _in_fields(names, {Relation: ("name",), Holds: ("relation",), Fact: ("relation",)})


def of_scale(names: Renamed) -> Rewrite:
    return _in_fields(names, {Scale: ("name",), Resident: ("scale",)})


def of_ordinary(names: Renamed) -> Rewrite:
    """Apply this to one fragment only."""
    return _in_fields(
        names, {Ordinary: ("name",), OrdinaryVariable: ("name",), Group: ("names",), Resident: ("arguments",)}
    )


def of_label(names: Renamed) -> Rewrite:
    """Rename what a distribution calls its parents. Apply this to one resident only."""
    return _in_fields(names, {Is: ("parent",), Refers: ("parent",), Table: ("parents",)})


def of_variable(names: Renamed) -> Rewrite:
    calls = _in_fields(names, {Takes: ("variable",), Finding: ("variable",)})
    parents = _in_fields(names, {Parent: ("variable",), Resident: ("name",)})

    def change(value: Value) -> Value:
        if not isinstance(value, Resident):
            return calls(value)
        labels = {each.variable: names.get(each.variable, each.variable) for each in value.parents if not each.alias}
        return value.rewrite(of_label(labels)).rewrite(parents)

    return change


def of_state(variables: Collection[str], names: Renamed) -> Rewrite:
    """Rename states of some variables, and leave alone those that other variables spell the same."""
    own = _in_fields(names, {Entry: ("state",), Earlier: ("state",), Table: ("states",), Resident: ("states",)})
    entity = _in_fields(names, {Entity: ("name",)})

    def in_evidence(value: Value) -> Value:
        return _in_fields(names, {type(value): ("state",)})(value) if hasattr(value, "state") else value

    def in_resident(resident: Resident) -> Value:
        labels = {parent.label for parent in resident.parents if parent.variable in variables}

        def change(value: Value) -> Value:
            if isinstance(value, Is) and value.parent in labels:
                return value.rewrite(in_evidence)
            if isinstance(value, Table):
                columns = [names if label in labels else {} for label in value.parents]
                rows = (
                    replace(row, when=tuple(new.get(old, old) for old, new in zip(row.when, columns, strict=True)))
                    for row in value.rows
                )
                value = replace(value, rows=tuple(rows))
            if isinstance(value, Rule) and resident.name in variables:
                return replace(value, consequent=value.consequent.rewrite(in_evidence))
            return own(value) if resident.name in variables else value

        return resident.rewrite(change)

    def change(value: Value) -> Value:
        if isinstance(value, Takes) and value.variable in variables:
            return replace(value, outcome=value.outcome.rewrite(entity))
        if isinstance(value, Finding) and value.variable in variables:
            return value.rewrite(in_evidence)
        return in_resident(value) if isinstance(value, Resident) else value

    return change


def of_entity(theory: Theory, names: Renamed) -> Rewrite:
    as_state = of_state({name for name, resident in theory.variables.items() if resident.entity_type}, names)
    as_argument = _in_fields(names, {Entity: ("name",)})
    listed = _in_fields(
        names,
        {
            EntityType: ("members",),
            Member: ("entity",),
            Order: ("entities",),
            Fact: ("arguments",),
            Finding: ("arguments",),
        },
    )

    def change(value: Value) -> Value:
        if isinstance(value, Takes):  # Its outcome may be a state that is spelt like the entity.
            value = replace(value, arguments=tuple(each.rewrite(as_argument) for each in value.arguments))
        elif isinstance(value, Holds | Same | Parent | Refers):
            value = value.rewrite(as_argument)
        return listed(as_state(value))

    return change
