"""From a sample and constraints to tables: counting, or EM with restarts, and then the chosen estimator."""

import math
from typing import NamedTuple

import numpy as np

from fmebn.ontology.constraints import Constraint
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.estimators import Estimators
from fmebn.reasoner.learning.expectation import FLOOR, Counter, Sample
from fmebn.reasoner.learning.region import Region
from fmebn.reasoner.learning.settings import Settings
from fmebn.reasoner.learning.space import Space

RESTARTS = 8
"""Random starts, by default, where some node is never seen crisply. Otherwise there are none."""
ITERATIONS = 500
SETTLED = 1e-10
"""EM stops at a gain of less than this share of the objective."""
BETTER = 1e-6
"""A later start must gain this share. It often finds the same optimum, with a hidden node's states swapped."""


class Fit(NamedTuple):
    tables: list[Floats | None]
    """Each (rows, states) table, or None where neither findings nor constraints say anything about it."""
    log_likelihood: float
    starts: int
    """How often EM ran: never, if counting was enough."""
    settled: bool
    relabelled: bool
    """Whether a random start won, so that hidden states need not mean what the written tables took them to."""
    broken: list[Constraint]
    doubted: list[Constraint]


class _Optimum(NamedTuple):
    objective: float
    counts: Floats
    settled: bool = True
    relabelled: bool = False


def fit(sample: Sample, region: Region, written: Floats, settings: Settings) -> Fit:
    """Learn the parameters. EM starts first from the `written` ones."""
    space, rng = region.space, np.random.default_rng(settings.seed)
    region.interior  # noqa: B018  Every method refuses contradictions, even one that ignores constraints.
    counter, estimators = Counter(sample, space.size), Estimators(region, rng, settings.prior)
    counts, _ = counter.expect(_random(space, rng))
    found, starts = _Optimum(0.0, counts), 0
    if not np.allclose(counts, counter.expect(_random(space, rng))[0], rtol=1e-9, atol=1e-9):
        starts = 1 + (RESTARTS * counter.has_hidden_nodes if settings.restarts is None else settings.restarts)
        found = _best_optimum(counter, estimators, written, settings.method, starts)
    parameters = estimators.estimate(settings.method, found.counts)
    informed = {*space.table_of[counter.informed].tolist(), *space.table_of_row[region.rows].tolist()}
    tables = [table if number in informed else None for number, table in enumerate(space.tables(parameters))]
    verdicts = region.broken(parameters), region.doubted(found.counts)
    return Fit(tables, counter.expect(parameters)[1], starts, found.settled, found.relabelled, *verdicts)


def _best_optimum(counter: Counter, estimators: Estimators, written: Floats, method: str, starts: int) -> _Optimum:
    space, rng, imagined = estimators.region.space, estimators.rng, estimators.imagined_counts(method)
    blank = np.isclose(written * space.widths[space.row_of], 1)
    first = written if method in ("mle", "map") else space.normalised(np.where(blank, estimators.centre, written))
    best = _climb(counter, space, 0.95 * first + 0.05 * _random(space, rng), imagined, f"1 of {starts}")
    # Written numbers give hidden states their meaning, which is not given up for a gain that chance explains.
    margin = math.sqrt(np.count_nonzero(~blank))
    for number in range(2, starts + 1):
        found = _climb(counter, space, _random(space, rng), imagined, f"{number} of {starts}")
        if found.objective > best.objective + margin + BETTER * abs(best.objective):
            best, margin = found._replace(relabelled=counter.has_hidden_nodes), 0.0
    return best


def _random(space: Space, rng: np.random.Generator) -> Floats:
    return space.normalised(rng.exponential(size=space.size))


def _climb(counter: Counter, space: Space, point: Floats, imagined: Floats, start: str) -> _Optimum:
    """Run EM, leaping ahead after every two steps where that gains (SQUAREM; Varadhan and Roland, 2008)."""

    def step(point: Floats) -> tuple[Floats, _Optimum]:
        counts, log_likelihood = counter.expect(point)
        objective = log_likelihood + float(imagined @ np.log(np.maximum(point, FLOOR)))
        return space.normalised(counts + imagined), _Optimum(objective, counts)

    once, here = step(point)
    for iteration in range(ITERATIONS):
        report(f"EM, start {start}, iteration", iteration)
        twice, there = step(once)
        if there.objective - here.objective <= SETTLED * abs(there.objective):
            return there
        first, bend = once - point, twice - 2 * once + point
        length = max(1.0, math.sqrt(first @ first / (bend @ bend + FLOOR**2)))
        point = space.normalised(np.maximum(point + 2 * length * first + length**2 * bend, twice / 10))
        once, here = step(point)
        if here.objective < there.objective:
            point, (once, here) = twice, step(twice)
    return here._replace(settled=False)
