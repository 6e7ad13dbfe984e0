"""10,000 rows of soft evidence and one target, beside pyAgrum's best engine kept warm."""

import numpy as np

import fmebn
from benchmarks.networks import load
from benchmarks.peers import AGRUM, agrum_engine
from benchmarks.timing import note_gap, print_row, timed
from tests.oracle.peers import agrum_network

ROWS = 10_000
SOFT_NODES = {"sachs": 4, "alarm": 12, "hepar2": 12}


def row_by_row(engine, weights, target, count):
    engine.setTargets({target})
    answers = []
    for row in range(count):
        engine.setEvidence({name: rows[row].tolist() for name, rows in weights.items()})
        engine.makeInference()
        answers.append(engine.posterior(target).toarray().copy())
    return answers


def main():
    fmebn.warm_up()
    print_row("Network", "Soft nodes", "pyAgrum ms", "fmebn ms", "Ratio", "Error", header=True)
    for name, count in SOFT_NODES.items():
        network, rng = load(name), np.random.default_rng(1)
        peer, (target, *soft) = agrum_network(network), rng.permutation(list(network))[: count + 1].tolist()
        own = []
        for _ in range(5):
            weights = {node: rng.uniform(0.05, 1, (ROWS, len(network[node].states))) for node in soft}
            seconds, answers = timed(network.posteriors_batch, weights, target)
            own.append(seconds)
        kind = min(
            AGRUM.values(), key=lambda each: timed(row_by_row, agrum_engine(each, peer), weights, target, 300)[0]
        )
        theirs, expected = timed(row_by_row, agrum_engine(kind, peer), weights, target, ROWS)
        ours = np.median(own)
        error = abs(answers - expected).max()
        print_row(name, count, f"{1e3 * theirs:,.0f}", f"{1e3 * ours:.2f}", f"**{theirs / ours:.0f}x**", f"{error:.0e}")
        note_gap(f"10,000 rows, {name}", theirs / ours, 200)
