"""Sampling with no memory budget at all, beside the exact answers; and a grid that has none."""

import numpy as np

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from fmebn import limits
from tests.analysis.grids import grid
from tests.oracle.peers import sampled_states
from tests.support import SHARED

CASES = 3


def typical(network, rng):
    """Observe a tenth of the nodes, in states drawn from the network."""
    return {node: state for node, state in sampled_states(network, rng).items() if rng.random() < 0.1}


def unlikely(network, rng):
    """Observe up to 25 leaves, each in the least likely state that the earlier ones leave possible."""
    leaves = sorted(set(network).difference(*(node.parents for node in network.values())))
    findings = {}
    for leaf in rng.permutation(leaves)[:25].tolist():
        belief = network.posteriors(findings, [leaf])[leaf]
        findings[leaf] = min((state for state in belief if belief[state] > 1e-9), key=belief.get)
    return findings


def sampled(network, findings):
    usual, limits.PLAN_CELLS = limits.PLAN_CELLS, 0
    try:
        return timed(network.posteriors, findings)
    finally:
        limits.PLAN_CELLS = usual


def main():
    sampled(grid(2), {})
    titles = "Network", "Findings", "log10 P(findings)", "Mean error", "Largest", "Mean estimate", "Covered", "Seconds"
    print_row(*titles, header=True)
    for name in ("alarm", "andes", "pigs"):
        network, rng = fmebn.read_network(SHARED / "networks" / f"{name}.bif.gz"), np.random.default_rng(0)
        for choose in (typical, unlikely):
            pairs, seconds, logs = [], [], []
            for findings in (choose(network, rng) for _ in range(CASES)):
                exact, (time, result) = network.posteriors(findings, exact=True), sampled(network, findings)
                seconds.append(time)
                logs.append(fmebn.Analysis(network, findings).conflict().log_probability / np.log(10))
                for belief in (result[node] for node in network if node not in findings):
                    error = max(abs(belief[state] - exact[belief.name][state]) for state in belief)
                    pairs.append((error, belief.approximation.error))
            actual, estimated = np.array(pairs).T
            figures = (f"{each:.4f}" for each in (actual.mean(), actual.max(), estimated.mean()))
            covered = f"{(actual <= estimated).mean():.1%}"
            print_row(name, choose.__name__, f"{np.mean(logs):.0f}", *figures, covered, f"{np.mean(seconds):.1f}")
            note_gap(f"sampling {name} within 0.01, {choose.__name__} findings", 0.01 / actual.mean(), 1)
    network = grid(40)
    seconds, result = timed(network.posteriors, findings := typical(network, np.random.default_rng(0)))
    estimate = np.mean([belief.approximation.error for node, belief in result.items() if node not in findings])
    print_row("40 x 40 grid", "typical", "", "", "", f"{estimate:.4f}", "", f"{seconds:.1f}")
