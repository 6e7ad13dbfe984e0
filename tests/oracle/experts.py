"""Cases drawn from a network, and an invented expert who states true things about its tables."""

from graphlib import TopologicalSorter
from itertools import product

import numpy as np

from fmebn.ontology.constraints import Given, Inequality, NearlyEqual, Parameter, Range


def drawn_states(network, count, rng):
    """Return the state numbers of each node in so many cases."""
    drawn = {}
    for name in TopologicalSorter({name: node.parents for name, node in network.items()}).static_order():
        rows = network[name].table.cumsum(axis=-1)[tuple(drawn[parent] for parent in network[name].parents)]
        drawn[name] = (rows[..., :-1] <= rng.random((count, 1))).sum(axis=-1)
    return {name: drawn[name] for name in network}


def drawn_cases(network, count, rng, missing=0.0):
    """Return columns of state names, with a share of blanks."""
    return {
        name: np.where(rng.random(count) < missing, "", np.array(network[name].states)[states]).tolist()
        for name, states in drawn_states(network, count, rng).items()
    }


def flat(network):
    return np.concatenate([node.table.ravel() for node in network.values()])


def true_constraints(network, rng, share=1.0):
    """For each row, and with chance `share` for each kind, state something about a random entry.

    The kinds are a range of width 0.2, placed at random around the truth; inequalities with an entry at least 0.05
    away in the same row, in the same column and in another table; and near equality with an entry of another row.
    """
    parameters, places, truth = [], [], flat(network)
    for table, (name, node) in enumerate(network.items()):
        for states in product(*(network[parent].states for parent in node.parents)):
            conditions, row = tuple(map(Given, node.parents, states)), len(parameters)
            parameters += [Parameter(name, state, conditions) for state in node.states]
            places += [(table, row, column) for column in range(len(node.states))]
    tables, rows, columns = np.array(places).T
    found = []
    for row in np.unique(rows):
        for kind in np.flatnonzero(rng.random(5) < share):
            entry = rng.choice(np.flatnonzero(rows == row))
            if kind == 0:
                low = float(truth[entry]) - 0.2 * rng.random()
                found.append(Range((parameters[entry],), max(low, 0.0), min(low + 0.2, 1.0)))
                continue
            apart, same_table = abs(truth - truth[entry]) >= 0.05, tables == tables[entry]
            partners = [
                apart & (rows == row),
                apart & same_table & (columns == columns[entry]),
                apart & ~same_table,
                (abs(truth - truth[entry]) <= 0.01) & (rows != row),
            ][kind - 1]
            if partners.any():
                pair = sorted([entry, rng.choice(np.flatnonzero(partners))], key=truth.__getitem__)
                lesser, greater = (parameters[each] for each in pair)
                found.append(NearlyEqual(lesser, greater, 0.05) if kind == 4 else Inequality((lesser,), (greater,)))
    return found
