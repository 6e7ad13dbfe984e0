"""Planning and all marginals, beside pyAgrum's faster engine on one thread.

Each case observes a fresh tenth of the nodes, so no plan is reused. Both sides compute every marginal and hand each
one over to Python.
"""

from statistics import fmean, geometric_mean

import numpy as np
import pyagrum as gum

import fmebn
from benchmarks.timing import print_row, timed
from tests.oracle.peers import agrum_network, sampled_states
from tests.support import SHARED

NETWORKS = ("alarm", "andes", "pigs", "barley", "munin")
CASES = 8


def ours(network, findings):
    return dict(network.posteriors(findings))


def theirs(kind, peer, findings):
    engine = kind(peer)
    engine.setNumberOfThreads(1)
    engine.setEvidence(findings)
    engine.makeInference()
    return {name: engine.posterior(name) for name in peer.names()}


def main():
    fmebn.warm_up()
    print_row("Network", "pyAgrum ms", "fmebn ms", "Ratio", "Largest difference", header=True)
    ratios = []
    for name in NETWORKS:
        network, rng = fmebn.read_network(SHARED / "networks" / f"{name}.bif.gz"), np.random.default_rng(1)
        peer = agrum_network(network)
        own, others, worst = [], {gum.ShaferShenoyInference: [], gum.LazyPropagation: []}, 0.0
        for _ in range(CASES):
            findings = {node: state for node, state in sampled_states(network, rng).items() if rng.random() < 0.1}
            numbered = {node: network[node].states.index(state) for node, state in findings.items()}
            seconds, beliefs = timed(lambda: ours(network, findings))  # noqa: B023
            own.append(seconds)
            for kind, times in others.items():
                seconds, expected = timed(lambda: theirs(kind, peer, numbered))  # noqa: B023
                times.append(seconds)
                worst = max(worst, *(abs(expected[n].toarray() - list(beliefs[n].values())).max() for n in network))
        best = min(map(fmean, others.values()))
        ratios.append(best / fmean(own))
        print_row(name, f"{1e3 * best:.2f}", f"{1e3 * fmean(own):.3f}", f"{ratios[-1]:.1f}x", f"{worst:.0e}")
    print_row("geometric mean", "", "", f"{geometric_mean(ratios):.1f}x", "")
