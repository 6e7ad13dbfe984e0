"""What an edit of a theory means for its statements and its diagrams."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import TypeVar

from fmebn.gui.session import renaming
from fmebn.gui.session.things import nodes_of
from fmebn.ontology.statements import Placement
from fmebn.ontology.theory import Theory
from fmebn.ontology.values import Value

V = TypeVar("V", bound=Value)


def rewritten(value: V, changes: Iterable[renaming.Rewrite]) -> V:
    return reduce(lambda each, change: each.rewrite(change), changes, value)


def _storage(theory: Theory) -> dict[tuple[str, str], object]:
    """Return all that decides how the statements on each name are stored, and whether they are acceptable."""
    found: dict[tuple[str, str], object] = {("theory", ""): (theory.namespace, theory.names.prefixes, theory.adverbs)}
    found |= {("class", each.name): each for each in theory.types}
    found |= {("relation", each.name): each for each in theory.relations}
    for name, each in theory.variables.items():
        domain = theory.domains[name]
        span = domain.scale and (domain.scale.low, domain.scale.high, domain.scale.unit, domain.scale.clamp)
        found["signature", name] = theory.signatures[name]
        found["variable", name] = each.link, each.entity_type, set(domain.states), span
    return found


def differences(old: Theory, new: Theory) -> list[tuple[str, str]]:
    """Return the kind and name of each thing that is gone, or whose statements are stored or judged otherwise."""
    layouts = _storage(new)
    return [key for key, layout in _storage(old).items() if layouts.get(key) != layout]


def carried(placements: Iterable[Placement], old: Theory, renamed: Theory, new: Theory) -> Iterator[Placement]:
    """Yield the placements of the nodes that remain, under their new names."""
    names = {
        (before.name, was.name): now.name
        for before, after in zip(old.fragments, renamed.fragments, strict=True)
        for was, now in zip(nodes_of(before), nodes_of(after), strict=False)
    }
    remaining = {(fragment.name, thing.name) for fragment in new.fragments for thing in nodes_of(fragment)}
    for each in placements:
        node = names.get((each.fragment, each.node), each.node)
        if (each.fragment, node) in remaining:
            yield replace(each, node=node)
