"""The mean of the tables, given counts and constraints, with the strength of each table's prior learnt as well.

Each row of a table has a symmetric Dirichlet prior, whose strength is one unknown for the whole table: near 0 where
rows are nearly certain, and large where they are nearly even. Constraints count as observations of the table, so they
inform the strength too. Rows that no constraint mentions are summed out exactly; the others are sampled.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise, product

import numpy as np

from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Flags, Floats
from fmebn.reasoner.inference.compiler import best
from fmebn.reasoner.learning.region import ONE, TOLERANCE, Region
from fmebn.reasoner.learning.sampler import Groups, Walls, sweep
from fmebn.reasoner.learning.space import Space

STRENGTHS = np.geomspace(0.025, 10, 61)
LOG_CHANCES = -0.5 * (np.log(STRENGTHS / 0.5) / 1.5) ** 2
"""A table's strength is log-normal, around Jeffreys' 0.5."""

SWEEPS = 1500
LEAST_MOVES = 200_000
"""Sweeps are added until a small problem has had this many moves."""
ROUNDS = 300
"""The sweeps that are averaged fall into this many rounds, each with new strengths. A fifth as many go before."""
NARROW = 0.02
"""Entries that must be closer than this block each other's moves."""


def centre(region: Region, rng: np.random.Generator) -> Floats:
    """Return the mean of all the tables that the constraints allow (the UAV paper's equation 26)."""
    return posterior_mean(region, np.zeros(region.space.size), 1.0, rng)


def posterior_mean(region: Region, counts: Floats, strength: float | None, rng: np.random.Generator) -> Floats:
    """Return tables that meet every constraint. With `strength` None, the data choose it for each table."""
    space = region.space
    bound = np.isin(space.row_of, region.rows) & (space.widths[space.row_of] > 1)
    strengths = STRENGTHS if strength is None else np.array([strength])
    evidence = _log_evidence(space, counts, bound) if strength is None else np.zeros((len(space.shapes), 1))
    if bound.any():
        sampled, chances = _sampled(region, counts, bound, strengths, evidence, rng)
    else:
        sampled, chances = region.interior, _softmax(evidence)
    # An entry's mean is the sum over strengths of chance * (count + strength) / (row count + width * strength).
    shares = chances[space.table_of_row] / (space.row_sums(counts)[:, None] + space.widths[:, None] * strengths)
    exact = counts * shares.sum(axis=1)[space.row_of] + (shares @ strengths)[space.row_of]
    return space.normalised(np.where(bound, sampled, exact))


def _log_evidence(space: Space, counts: Floats, bound: Flags) -> Floats:
    """For each table and strength, return the log chance of both and the counts, but for the `bound` rows' values."""
    from scipy.special import gammaln

    free_counts = np.where(bound, 0, counts)
    bound_rows, totals = bound[space.row_starts[:-1]], space.row_sums(free_counts)
    result = np.tile(LOG_CHANCES, (len(space.shapes), 1))
    seen, rows = np.flatnonzero(free_counts), np.flatnonzero(totals)
    np.add.at(result, space.table_of[seen], gammaln(counts[seen, None] + STRENGTHS) - gammaln(STRENGTHS))
    whole = space.widths[rows, None] * STRENGTHS
    np.add.at(result, space.table_of_row[rows], gammaln(whole) - gammaln(whole + totals[rows, None]))
    widths = space.widths[bound_rows, None]
    np.add.at(result, space.table_of_row[bound_rows], gammaln(widths * STRENGTHS) - widths * gammaln(STRENGTHS))
    return result


def _softmax(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    result: Floats = weights / weights.sum(axis=1, keepdims=True)
    return result


def _sampled(
    region: Region, counts: Floats, bound: Flags, strengths: Floats, evidence: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the mean of the `bound` entries, and each table's chance of each strength, by Gibbs sampling."""
    space, walls, groups = region.space, _walls(region), _groups(region, counts, bound)
    moves = len(groups.starts) - 1
    times = max(SWEEPS, LEAST_MOVES // moves) // ROUNDS
    run = best(sweep, 30 * moves * times * ROUNDS)
    point, total, chances = np.append(region.interior, 1.0), np.zeros(space.size), np.zeros_like(evidence)
    drawn = np.full(len(evidence), np.median(strengths))
    discarded = ROUNDS // 5
    for number in range(discarded + ROUNDS):
        report("Sampling tables", number, discarded + ROUNDS)
        if number == discarded:
            total[:] = chances[:] = 0
        run(walls, groups, point, counts + drawn[space.table_of], times, total, rng)
        # An entry that is pinned at 0 counts as small, and not as infinitely so.
        logs = np.log(np.where(point[:-1] > 0, point[:-1], 1e-3)) * bound
        current = _softmax(evidence + np.add.reduceat(logs, space.table_starts[:-1])[:, None] * strengths)
        chances += current
        drawn = strengths[(current.cumsum(axis=1)[:, :-1] < rng.random((len(current), 1))).sum(axis=1)]
    mean = total / (times * ROUNDS)
    # Products bound a region that is not convex, so the mean may lie outside; then it gives way to a sample.
    blends = (mean + share * (point[:-1] - mean) for share in (0, *np.geomspace(1e-3, 1, 30)))
    return next((blend for blend in blends if not region.broken(blend)), point[:-1]), chances / ROUNDS


def _walls(region: Region) -> Walls:
    real = region.factors != ONE
    pairs = np.stack([region.factors[real], np.broadcast_to(region.owners[:, None], real.shape)[real]], axis=1)
    entries, touching = np.unique(pairs, axis=0).T
    starts = np.searchsorted(entries, np.arange(region.space.size + 1))
    return Walls(region.term_starts, region.factors, region.coefficients, region.bounds, starts, touching.copy())


def _groups(region: Region, counts: Floats, bound: Flags) -> Groups:
    """Move each entry by itself, and together with any that would hem it in."""
    space = region.space
    row_start, width = space.row_starts[space.row_of], space.widths[space.row_of]
    alone = np.flatnonzero(bound & ((width > 2) | (np.arange(space.size) == row_start)))
    tied = ([entry for entry in group if bound[entry]] for group in _tied(region, counts))
    groups = [*([entry] for entry in alone.tolist()), *filter(None, tied)]
    starts = np.array([0, *accumulate(map(len, groups))], np.int64)
    return Groups(starts, np.fromiter(chain.from_iterable(groups), np.int64), row_start, width)


def _tied(region: Region, counts: Floats) -> Iterator[list[int]]:
    """Yield the pairs of entries that press on each other, and then the clusters that those pairs form.

    They do so across an inequality that leaves little room, or that the counts break by more than chance would.
    """
    from networkx import Graph, connected_components

    pressed = region.surprise(counts) > 1
    pairs: dict[tuple[int, int], list[int]] = defaultdict(list)
    for wall, (start, end) in enumerate(pairwise(region.term_starts.tolist())):
        factors, signs = region.factors[start:end], region.coefficients[start:end]
        for pair in product(factors[signs > 0].ravel().tolist(), factors[signs < 0].ravel().tolist()):
            if ONE not in pair:
                pairs[pair].append(wall)
    narrow = region.slack(region.interior) < TOLERANCE
    graph = Graph(
        (a, b)
        for (a, b), own in pairs.items()
        if (pressed | narrow)[own].any() or ((b, a) in pairs and region.bounds[own].min() < NARROW)
    )
    yield from map(list, graph.edges)
    yield from (sorted(cluster) for cluster in connected_components(graph) if len(cluster) > 2)
