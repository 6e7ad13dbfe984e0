"""Large networks: thin ones beside pyAgrum, their growth, and the memory that `link` and `munin1` take.

The thin networks are invented. Each time is for planning and all marginals, with a fresh twentieth observed.
"""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import numpy as np

import fmebn
from benchmarks.networks import cases, load, ours
from benchmarks.peers import AGRUM, agrum_engine, ask_agrum
from benchmarks.timing import note_gap, print_row, timed
from tests.oracle.peers import agrum_network

OBSERVED = 0.05
"""With many more findings pyAgrum may underflow, and call them incompatible."""


def forest(number, rng):
    """Three hubs; a third of the other nodes hang from one, and the rest from any earlier node."""
    return [] if number < 3 else [rng.integers(3 if rng.random() < 1 / 3 else number)]


def dynamic(number, _):
    """Five nodes a step: two hidden chains, one driving the other, and three sensors."""
    back = [(5,), (5, 1), (2,), (2,), (4, 3)][number % 5]
    return [number - each for each in back if each <= number]


def invented(shape, size, rng):
    nodes = []
    for number in range(size):
        parents = tuple(f"n{each}" for each in shape(number, rng))
        nodes.append(fmebn.Node(f"n{number}", ("a", "b", "c"), parents, rng.dirichlet([30] * 3, [3] * len(parents))))
    return fmebn.Network(nodes)


def thin(shape, size):
    """Return the network, the last findings and beliefs, and our median time."""
    rng, times = np.random.default_rng(1), []
    network = invented(shape, size, rng)
    for _ in range(5):
        findings = {name: "abc"[rng.integers(3)] for name in network if rng.random() < OBSERVED}
        seconds, beliefs = timed(ours, network, findings, None)
        times.append(seconds)
    return network, findings, beliefs, median(times)


def hardest(name):
    """Return the slowest of some cases, and this process's peak memory in GB."""
    fmebn.warm_up()
    network, rng = load(name), np.random.default_rng(1)
    asked = [({}, None), next(cases("Soft evidence", network, rng)), next(cases("All marginals", network, rng))]
    seconds = max(timed(network.posteriors, findings, exact=True)[0] for findings, _ in asked)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main():
    print_row("Network", "Slowest case, s", "Peak GB", header=True)
    for name in ("link", "munin1"):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak = pool.submit(hardest, name).result()
        print_row(name, f"{seconds:.2f}", f"{peak:.2f}")
        note_gap(f"4 GB over the memory of {name}", 4 / peak, 1)
    fmebn.warm_up()
    print()
    print_row("Shape", "pyAgrum ms, 10,000", "fmebn ms", "Ratio", "Error", "fmebn ms, 100,000", "Growth", header=True)
    for shape in (forest, dynamic):
        network, findings, beliefs, own = thin(shape, 10_000)
        engine = agrum_engine(AGRUM["SS"], agrum_network(network))
        theirs, expected = timed(ask_agrum, engine, list(network), findings, None)
        error = max(abs(row - list(beliefs[name].values())).max() for name, row in expected())
        larger = thin(shape, 100_000)[-1]
        figures = f"{1e3 * theirs:,.0f}", f"{1e3 * own:.1f}", f"**{theirs / own:.0f}x**", f"{error:.0e}"
        print_row(shape.__name__, *figures, f"{1e3 * larger:.0f}", f"{larger / own:.1f}x")
        note_gap(f"10,000 nodes, {shape.__name__}", theirs / own, 50)
        note_gap(f"25 over the growth to 100,000 nodes, {shape.__name__}", 25 * own / larger, 1)
