"""Random plain networks, and their joint distributions multiplied out."""

import numpy as np

from fmebn import Network, Node


def random_network(rng, size=8, zeros=0.15):
    nodes = []
    for number in range(size):
        parents = [nodes[i] for i in rng.permutation(number)[: rng.integers(0, 4)]]
        count = rng.choice([1, 2, 2, 2, 3, 3, 4, 13] if number < 2 else [1, 2, 2, 3, 4])
        table = rng.random([*(len(parent.states) for parent in parents), count])
        table[(rng.random(table.shape) < zeros) & (table < table.max(axis=-1, keepdims=True))] = 0
        states = tuple(f"s{state}" for state in range(count))
        nodes.append(
            Node(f"n{number}", states, tuple(p.name for p in parents), table / table.sum(axis=-1, keepdims=True))
        )
    return Network([nodes[i] for i in rng.permutation(size)])


def random_findings(rng, network, share=0.4):
    return {
        name: str(rng.choice(node.states)) if rng.random() < 0.5 else (3 * rng.random(len(node.states))).tolist()
        for name, node in network.items()
        if rng.random() < share
    }


def joint_table(network, findings):
    """Return the product of all tables and findings, with one axis for each node in the network's order."""
    axes = {name: axis for axis, name in enumerate(network)}
    operands = []
    for name, node in network.items():
        operands += [node.table, [axes[each] for each in (*node.parents, name)]]
        if name in findings:
            found = findings[name]
            operands += [
                np.array([state == found for state in node.states] if isinstance(found, str) else found, float),
                [axes[name]],
            ]
    return np.einsum(*operands, list(axes.values()))


def marginal_of(table, axis, fold=np.sum):
    totals = fold(table, axis=tuple(other for other in range(table.ndim) if other != axis))
    return totals / totals.sum()
