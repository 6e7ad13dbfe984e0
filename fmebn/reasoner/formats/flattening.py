"""An SSFBN as a plain network with crisp findings, which any other tool can propagate."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.network import Network, Node

if TYPE_CHECKING:
    from fmebn.reasoner.grounding.ssfbn import SSFBN

DENSE_CELLS = 1 << 16
"""A chain is summed out if no table on the way is larger than this."""
WITNESS = ("observed", "other")


class PlainNetwork(NamedTuple):
    """`network.posteriors(findings)` gives the SSFBN's posteriors."""

    network: Network
    findings: dict[str, str]


def ssfbn_network(ssfbn: "SSFBN") -> PlainNetwork:
    """Return the ground variables under their own names.

    A fuzzy finding on `X` becomes a child, `X finding`, that is `observed`. A crowd too large for one table keeps
    the nodes of its chain, as `X step 1` and so on.
    """
    (layout, evidence), count = ssfbn.case.compiled, len(ssfbn)
    names = dict(enumerate(ssfbn))
    states = {number: ssfbn.domains[atom.variable].states for number, atom in enumerate(ssfbn.atoms)}
    chains = defaultdict(list)
    for step in range(count, len(ssfbn.owners)):
        chains[ssfbn.owners[step]].append(step)
    families = {number: (layout.parents[number], layout.tables[number]) for number in names}
    for owner, steps in chains.items():
        if dense := _summed_out(layout, [*steps, owner]):
            families[owner] = dense
            continue
        for place, step in enumerate(steps, 1):
            names[step], families[step] = f"{names[owner]} step {place}", (layout.parents[step], layout.tables[step])
            states[step] = tuple(f"s{state}" for state in range(layout.cardinalities[step]))

    for number in range(len(ssfbn.owners), len(layout)):
        names[number], states[number] = f"mixture {number}", WITNESS
        families[number] = layout.parents[number], layout.tables[number]
    findings, witnesses = {names[number]: states[number][state] for number, state in evidence.observed.items()}, []
    for number in range(len(ssfbn.families), count):  # On the edge, the finding stands in for the parents left out.
        families[number] = (), np.array(ssfbn.observations[number].weights)
    for number, weights in evidence.weights.items():
        chances = np.array(weights) / sum(weights)
        table = np.stack([chances, 1 - chances], axis=-1)
        witnesses.append(Node(f"{names[number]} finding", WITNESS, (names[number],), table))
        findings[witnesses[-1].name] = WITNESS[0]
    nodes = [
        Node(names[number], states[number], tuple(names[parent] for parent in parents), table)
        for number, (parents, table) in families.items()
    ]
    return PlainNetwork(Network([*nodes, *witnesses], ssfbn.theory.name), findings)


def _summed_out(layout: Layout, chain: Sequence[int]) -> tuple[Sequence[int], Floats] | None:
    """Return the parents and the table of the chain's last node, without the others, unless that is too large."""
    last_use = {parent: place for place, node in enumerate(chain) for parent in layout.parents[node]}
    inner = set(chain[:-1])
    axes: list[int] = []
    table: Any = np.ones(())
    for place, node in enumerate(chain):
        own = [*layout.parents[node], node]
        every = {each: axis for axis, each in enumerate(dict.fromkeys([*axes, *own]))}
        kept = [each for each in every if each not in inner or last_use.get(each, -1) > place]
        if len(every) > 32 or math.prod(layout.cardinalities[each] for each in kept) > DENSE_CELLS:
            return None
        before, given, after = ([every[each] for each in some] for some in (axes, own, kept))
        table, axes = np.einsum(table, before, layout.tables[node], given, after), kept
    return axes[:-1], table


def to_networkx(source: "SSFBN | Network") -> Any:
    """Return a `networkx.DiGraph` of the variables, by name.

    Each node has its `states`. Those of a network have their `parents` and `table`, and those of an SSFBN their
    `fragment`, `finding` (or None) and `posterior`.
    """
    import networkx as nx

    graph = nx.DiGraph()
    if isinstance(source, Network):
        for name, node in source.items():
            graph.add_node(name, states=node.states, parents=node.parents, table=node.table)
    else:
        beliefs = source.beliefs()
        for name, ground in source.items():
            posterior = dict(beliefs[name])
            graph.add_node(
                name, states=ground.states, fragment=ground.fragment, finding=ground.finding, posterior=posterior
            )
    graph.add_edges_from((str(parent), name) for name, each in source.items() for parent in each.parents)
    return graph
