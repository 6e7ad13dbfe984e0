"""Table 3 of the UAV paper: KL divergence from the true tables, summed over all rows, for all six methods.

Each run draws new constraints and new cases. RUNS (default 1; the paper has 20) says how many there are for each
network; Asia always has 5 or more. SHARE (default 1) is the chance that a row has each kind of constraint, and NETWORKS
and SIZES narrow the table. A second table gives the same methods an expert who is wrong about some rows.
"""

import os
from statistics import geometric_mean

import numpy as np

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from fmebn.reasoner.formats.lifting import lift
from fmebn.reasoner.learning.blanks import Blanks
from fmebn.reasoner.learning.estimators import Estimators
from fmebn.reasoner.learning.expectation import count_family
from fmebn.reasoner.learning.posterior import posterior_mean
from fmebn.reasoner.learning.theories import region_of
from tests.oracle.experts import drawn_states, flat, true_constraints
from tests.support import SHARED

METHODS = ("mle", "map", "qmap", "woa", "iwoa-ppi", "posterior-mean")
COLUMNS = (*METHODS, "the same, prior 0.5")
NETWORKS = os.environ.get("NETWORKS", "asia alarm win95pts andes").split()
SIZES = [int(size) for size in os.environ.get("SIZES", "40 80 120 160 200").split()]
RUNS = int(os.environ.get("RUNS", "1"))
SHARE = float(os.environ.get("SHARE", "1"))


def counts_of(network, size, rng):
    states = np.array(list(drawn_states(network, size, rng).values()))
    families = ([*network.layout.parents[number], number] for number in range(len(network)))
    tables = map(count_family, [states] * len(network), families, (node.table.shape for node in network.values()))
    return np.concatenate([table.ravel() for table in tables], dtype=float)


def trial(network, believed, sizes, rng):
    """Return each size's and column's divergence, constraints broken, and seconds."""
    region = region_of(Blanks(lift(network)), true_constraints(believed, rng, SHARE))
    estimators, results = Estimators(region, rng), []
    for size in sizes:
        counts = counts_of(network, size, rng)
        found = [timed(estimators.estimate, method, counts) for method in METHODS]
        found.append(timed(posterior_mean, region, counts, 0.5, rng))
        results.append([(region.space.divergence(flat(network), own), len(region.broken(own)), s) for s, own in found])
    return results


def mistaken(network, share, rng):
    """Return the network with a share of its rows, and at least one, turned round by a place."""
    wrong = rng.permutation(sum(node.table[..., 0].size for node in network.values()))
    flags = iter(wrong < max(1, round(share * len(wrong))))
    rows = ([np.roll(row, next(flags)) for row in n.table.reshape(-1, len(n.states))] for n in network.values())
    return fmebn.Network(
        node._replace(table=np.reshape(own, node.table.shape)) for node, own in zip(network.values(), rows, strict=True)
    )


def read(name):
    return fmebn.read_network(SHARED / "networks" / f"{name}.bif.gz"), max(RUNS, 5 if name == "asia" else 1)


def main():
    print_row("Network", "Cases", *COLUMNS, "Default / IWOA-PPI", header=True)
    ratios, totals = [], {}
    for name in NETWORKS:
        network, runs = read(name)
        results = np.array([trial(network, network, SIZES, np.random.default_rng(run)) for run in range(runs)])
        totals[name] = results.mean(axis=(0, 1))
        for size, found in zip(SIZES, results[..., 0].transpose(1, 2, 0), strict=True):
            ratios.append(found[5].mean() / found[4].mean())
            cells = (f"{own.mean():.2f}" + f" ± {own.std():.2f}" * (runs > 1) for own in found)
            print_row(name, size, *cells, f"{ratios[-1]:.2f}")
    print_row("geometric mean", *[""] * (len(COLUMNS) + 1), f"{geometric_mean(ratios):.2f}")
    note_gap("KL of IWOA-PPI over that of the default", 1 / geometric_mean(ratios), 2)

    print("\nConstraints broken (and seconds; qmap's include the centre, which iwoa-ppi needs too), for each fit:\n")
    print_row("Network", *COLUMNS, header=True)
    for name, means in totals.items():
        print_row(name, *(f"{broken:.1f} ({seconds:.2f})" for _, broken, seconds in means))

    print("\nKL when the expert is wrong about a tenth of the rows:\n")
    print_row("Network", "Cases", *COLUMNS, header=True)
    for name in NETWORKS[:2]:
        network, runs = read(name)
        rngs = [np.random.default_rng(run) for run in range(runs)]
        results = np.mean([trial(network, mistaken(network, 0.1, rng), (40, 200), rng) for rng in rngs], axis=0)
        for size, found in zip((40, 200), results, strict=True):
            print_row(name, size, *(f"{divergence:.2f}" for divergence, _, _ in found))
