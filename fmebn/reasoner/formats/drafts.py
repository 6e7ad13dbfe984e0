"""What the readers of plain networks share: nodes as a file states them, and the network that they make."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import Location, ModelError, Problem, QueryError, TooLarge, unknown
from fmebn.reasoner.formats.writing import original_names
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.network import Network, Node


class Draft(NamedTuple):
    """`table` may be flat, with the node's own states counting fastest. `names` is its `fmebn_names` property."""

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Floats | None
    at: Location
    names: str = ""
    unusable: str = ""


class PartialNetwork(Network):
    """What is left of a file without the nodes that are not discrete chance nodes, and all that depend on them."""

    def __init__(self, nodes: Iterable[Node], name: str, unusable: Mapping[str, Draft]) -> None:
        super().__init__(nodes, name)
        self.unusable = unusable

    def number_of(self, name: str) -> int:
        if draft := self.unusable.get(name):
            raise QueryError(f"{name} cannot be used: {draft.unusable}", draft.at)
        return super().number_of(name)


def assemble(drafts: Sequence[Draft], name: str, source: str) -> Network:
    """Return the network, or raise every problem at once."""
    by_name = {draft.name: draft for draft in drafts}
    unusable = _unusable(drafts)
    nodes, problems = [], []
    for draft in drafts:
        try:
            if by_name[draft.name] is not draft:
                raise ModelError(f"{draft.name} is declared twice")
            if draft.name not in unusable:
                nodes.append(_node(draft, by_name))
        except ModelError as error:
            problems += error.located(draft.at)
    if problems or not nodes:
        raise ModelError(problems or [Problem("declares no discrete chance variable", Location(source))])
    return PartialNetwork(nodes, name, unusable) if unusable else Network(nodes, name)


def numbers(text: str, owner: str, at: Location | None = None) -> Floats:
    try:
        return np.array(text.replace(",", " ").split(), np.float64)
    except ValueError as error:
        raise ModelError(f"in {owner}: {str(error)[:100]}", at) from None


def require_room(name: str, shape: Sequence[int], at: Location | None = None) -> None:
    if math.prod(shape) > limits.TABLE_CELLS or len(shape) > 60:
        raise TooLarge(f"the table of {name} is past the limit of {limits.TABLE_CELLS:,} cells", at)


def _unusable(drafts: Sequence[Draft]) -> dict[str, Draft]:
    children = defaultdict(list)
    for draft in drafts:
        for parent in draft.parents:
            children[parent].append(draft)
    found = {draft.name: draft for draft in drafts if draft.unusable}
    causes = [(name, f"it depends on {name}, and of that: {draft.unusable}") for name, draft in found.items()]
    for name, reason in causes:
        for child in children[name]:
            if child.name not in found:
                found[child.name] = child._replace(unusable=reason)
                causes.append((child.name, reason))
    return found


def _node(draft: Draft, by_name: Mapping[str, Draft]) -> Node:
    if not (draft.name and draft.states and all(draft.states)):
        raise ModelError(f"{draft.name or 'a variable'} needs a name, and states that have names")
    for parent in draft.parents:
        if parent not in by_name:
            raise ModelError(unknown(f"parent of {draft.name}", parent, by_name))
    if draft.table is None:
        raise ModelError(f"{draft.name} has no table")
    shape = [len(by_name[member].states) for member in (*draft.parents, draft.name)]
    require_room(draft.name, shape, draft.at)
    if draft.table.size != math.prod(shape):
        raise ModelError(f"the table of {draft.name} has {draft.table.size} numbers, and needs {math.prod(shape)}")
    name, *states = _spelt(draft)
    parents = tuple(_spelt(by_name[parent])[0] for parent in draft.parents)
    return Node(name, tuple(states), parents, draft.table.reshape(shape), draft.at)


def _spelt(draft: Draft) -> Sequence[str]:
    return original_names((draft.name, *draft.states), draft.names)
