"""What the writers of plain networks share.

Most formats take only identifiers as names. The real names then travel in a property that other tools ignore.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from fmebn.ontology.identifiers import distinct, identifier
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.network import Network

NAMES = "fmebn_names"
FINDING = "fmebn_finding"
PADDING = "impossible"
"""Other tools refuse a variable with one state, so it gets this one too."""


class Written(NamedTuple):
    """A node under the names that a file gives it. `label` is its real name."""

    name: str
    label: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Floats
    properties: dict[str, str]

    def rows(self, separator: str = " ") -> Iterator[str]:
        return (separator.join(map(repr, row)) for row in self.table.reshape(-1, len(self.states)).tolist())


def written_nodes(network: Network, findings: Mapping[str, str], spell: Callable[[str], str]) -> Iterator[Written]:
    names = distinct(network, spell)
    for node in network.values():
        real, table = node.states, node.table
        if 1 in table.shape[:-1]:
            table = np.pad(table, [*((0, int(size == 1)) for size in table.shape[:-1]), (0, 0)], "edge")
        if len(real) == 1:
            real, table = (*real, PADDING + "_" * (PADDING in real)), np.concatenate([table, 0 * table], axis=-1)
        states = distinct(real, spell)
        properties = {}
        if (names[node.name], *states.values()) != (node.name, *real):
            properties[NAMES] = " ".join(quote(name, safe="") for name in (node.name, *real))
        if node.name in findings:
            properties[FINDING] = states[findings[node.name]]
        parents = tuple(names[parent] for parent in node.parents)
        yield Written(names[node.name], node.name, tuple(states.values()), parents, table, properties)


def original_names(found: Sequence[str], property_text: str) -> Sequence[str]:
    """Return the real names of a node and its states, unless another tool has since renamed or reordered them."""
    real = [unquote(name) for name in property_text.split()]
    fits = len(real) == len(found) and all(
        re.fullmatch(rf"{identifier(old)}(_[0-9]+)?", new) or old == new for old, new in zip(real, found, strict=True)
    )
    return real if fits else found
