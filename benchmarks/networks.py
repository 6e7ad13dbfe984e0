"""Plain networks beside pyAgrum and pgmpy, on one thread each.

Every case observes a tenth of the nodes, drawn afresh, so no answer and (but for soft evidence) no plan is reused.
Both sides take findings by name and hand every wanted marginal over to Python. The peer's time is that of its best
engine for each network and workload; an engine that is three times slower than the best in a round is dropped.
"""

from collections import defaultdict
from itertools import islice
from statistics import fmean, geometric_mean

import numpy as np

import fmebn
from benchmarks.peers import engines
from benchmarks.timing import note_gap, print_row, timed
from tests.oracle.peers import sampled_states
from tests.support import SHARED

NETWORKS = "asia alarm insurance hailfinder hepar2 win95pts andes pigs water pathfinder mildew barley diabetes munin"
ROUNDS = (1, 4, 12)
"""The cases that each engine answers in a row, before the next has its turn. The first round only warms up."""
GOALS = {"All marginals": 10, "Soft evidence": 10, "One target": 5}


def load(name):
    return fmebn.read_network(SHARED / "networks" / f"{name}.bif.gz")


def tenth(network, rng):
    return [str(name) for name in rng.permutation(list(network))[: max(1, round(len(network) / 10))]]


def cases(workload, network, rng):
    """Yield findings and targets. Soft evidence stays on the same nodes, so both sides keep their trees."""
    weighted = tenth(network, rng)
    while True:
        if workload == "Soft evidence":
            yield {name: rng.uniform(0.05, 1, len(network[name].states)).tolist() for name in weighted}, None
            continue
        states = sampled_states(network, rng)
        findings = {name: states[name] for name in tenth(network, rng)}
        free = [name for name in network if name not in findings]
        yield findings, [free[rng.integers(len(free))]] if workload == "One target" else None


def ours(network, findings, targets):
    return dict(network.posteriors(findings, targets).items())


def compare(workload, network, peers):
    """Return the best peer, its mean time, ours, and the largest difference in any probability."""
    stream = cases(workload, network, np.random.default_rng(1))
    times, worst = defaultdict(list), 0.0
    for size in ROUNDS:
        asked, answers = list(islice(stream, size)), []
        for case in asked:
            if workload != "Soft evidence":
                network.layout.plans.clear()  # A small network has so few patterns that they repeat.
            seconds, beliefs = timed(ours, network, *case)
            times["fmebn"].append(seconds)
            answers.append(beliefs)
        for label, peer in peers.items():
            results = [timed(peer, *case) for case in asked]
            times[label] += [seconds for seconds, _ in results]
            for beliefs, (_, expected) in zip(answers, results, strict=True):
                worst = max(worst, *(abs(row - list(beliefs[name].values())).max() for name, row in expected()))
        if means := {label: fmean(own[ROUNDS[0] :]) for label, own in times.items() if own[ROUNDS[0] :]}:
            best = min(peers, key=means.get)
            peers = {label: peer for label, peer in peers.items() if means[label] < 3 * means[best]}
    return best, means[best], means["fmebn"], worst


def main():
    fmebn.warm_up()
    print_row("Network", *(f"{workload}: peer ms, our ms, ratio" for workload in GOALS), "Error", header=True)
    ratios = defaultdict(list)
    for name in NETWORKS.split():
        network, cells, errors = load(name), [], []
        for workload in GOALS:
            peer, theirs, own, error = compare(workload, network, engines(network, workload))
            ratios[workload].append(theirs / own)
            errors.append(error)
            cells.append(f"{peer} {1e3 * theirs:.3g}, {1e3 * own:.3g}, **{theirs / own:.1f}x**")
            note_gap(f"{workload}, {name}", theirs / own, 2)
        print_row(name, *cells, f"{max(errors):.0e}")
    print_row("geometric mean", *(f"**{geometric_mean(ratios[workload]):.1f}x**" for workload in GOALS), "")
    for workload, goal in GOALS.items():
        note_gap(f"{workload}, geometric mean", geometric_mean(ratios[workload]), goal)
