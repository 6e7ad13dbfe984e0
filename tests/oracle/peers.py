"""Our networks as other tools hold them, and cases to try them on."""

from graphlib import TopologicalSorter

import pyagrum as gum


def agrum_network(network):
    """Build the network through pyAgrum's API, since its BIF reader rounds to single precision."""
    peer = gum.BayesNet()
    for name, node in network.items():
        peer.add(gum.LabelizedVariable(name, name, list(node.states)))
    for name, node in network.items():
        for parent in reversed(node.parents):
            peer.addArc(parent, name)
        peer.cpt(name).fillWith(node.table.ravel().tolist())
    return peer


def sampled_states(network, rng):
    """Draw one state for every node, parents first."""
    drawn = {}
    for name in TopologicalSorter({name: node.parents for name, node in network.items()}).static_order():
        row = network[name].table[tuple(drawn[parent] for parent in network[name].parents)]
        drawn[name] = rng.choice(len(row), p=row)
    return {name: network[name].states[state] for name, state in drawn.items()}
