"""Posteriors of networks past the memory budget, by sequential Monte Carlo.

Particles take their variables one at a time, parents first. Loopy belief propagation supplies a look-ahead towards the
findings, so that they head for unlikely evidence instead of waiting for it, and importance weights correct whatever
that guess has wrong. Independent runs give the error estimate. Memory is linear in the size of the tables.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats, Ints
from fmebn.reasoner.inference.beliefs import Approximation
from fmebn.reasoner.inference.compiler import best
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import Evidence
from fmebn.reasoner.inference.sampling import MESSAGE, draw_variable, pass_messages

METHOD = "sequential Monte Carlo guided by loopy belief propagation"
GOAL = 0.005
"""Sampling stops once every error estimate is below this, or once it has made `DRAWS` draws of a variable."""
DRAWS = 1 << 26
FEWEST_RUNS, MOST_RUNS = 16, 256
PARTICLES, FEWEST_PARTICLES = 4096, 128
SWEEPS = 30
STRAYS = 0.3
"""How often a particle ignores the look-ahead, on average. Loops can make that far too sure of itself."""
CONFIDENCE = 0.99


class Factor(NamedTuple):
    """A table whose axes are variables, in rising order."""

    variables: list[int]
    table: Floats


def estimate(
    layout: Layout, evidence: Evidence, targets: Sequence[int], seed: int
) -> list[tuple[Floats, Approximation]] | None:
    """Return each target's posterior and its error, or None if no sample agrees with the evidence."""
    order = [node for node in _ancestral_order(layout, evidence, targets) if node not in evidence.observed]
    variables = {node: number for number, node in enumerate(order)}
    factors = list(_factors(layout, evidence, variables))
    if not all(factor.table.any() for factor in factors):
        return None
    sampler = Sampler([layout.cardinalities[node] for node in order], [each for each in factors if each.variables])
    wanted = {variables[node] for node in targets if node in variables}
    particles = min(PARTICLES, max(FEWEST_PARTICLES, DRAWS // (FEWEST_RUNS * len(order) + 1)))
    most = min(MOST_RUNS, max(FEWEST_RUNS, DRAWS // (particles * len(order) + 1)))
    random = np.random.default_rng(seed)
    runs: list[Run] = []
    while len(runs) < most:
        runs.append(sampler.run(particles, wanted, random, (len(runs), most)))
        if len(runs) % FEWEST_RUNS == 0 and (pooled := _pooled(runs)) and pooled[1].max(initial=0) < GOAL:
            break
    if not (pooled := _pooled(runs)):
        return None
    means, errors = pooled
    results = []
    for node in targets:
        if node in variables:
            own = slice(*sampler.starts[variables[node] : variables[node] + 2])
            posterior, error = means[own], float(errors[own].max())
        else:
            posterior, error = 1.0 * (np.arange(layout.cardinalities[node]) == evidence.observed[node]), 0.0
        results.append((posterior, Approximation(METHOD, error, particles * len(runs), seed)))
    return results


def _ancestral_order(layout: Layout, evidence: Evidence, targets: Sequence[int]) -> Iterator[int]:
    """Yield the findings and targets, each soon after its ancestors, so that its weight comes soon after its causes."""
    seen = set()
    stack = [(node, False) for node in (*targets, *sorted([*evidence.observed, *evidence.weights], reverse=True))]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((parent, False) for parent in layout.parents[node])]


def sliced(layout: Layout, evidence: Evidence, node: int) -> Floats:
    """Return a node's table times its likelihoods, with the axes of observed nodes taken out."""
    table = (
        layout.tables[node] * np.asarray(evidence.weights[node]) if node in evidence.weights else layout.tables[node]
    )
    return np.asarray(table[tuple(evidence.observed.get(each, slice(None)) for each in (*layout.parents[node], node))])


def _factors(layout: Layout, evidence: Evidence, variables: dict[int, int]) -> Iterator[Factor]:
    for node in (*variables, *evidence.observed):
        scope = [variables[member] for member in (*layout.parents[node], node) if member in variables]
        yield Factor(sorted(scope), sliced(layout, evidence, node).transpose(np.argsort(scope).tolist()))


class Run(NamedTuple):
    """One run's estimates: of the log probability of the evidence, and of the marginals, end to end."""

    log_evidence: float
    marginals: Floats
    effective_particles: float


def _pooled(runs: Sequence[Run]) -> tuple[Floats, Floats] | None:
    """Average the runs by the probability that each gives the evidence; the errors come from the jackknife."""
    from scipy.special import stdtrit

    logs, marginals, sizes = map(np.array, zip(*runs, strict=True))
    if logs.max() == -math.inf:
        return None
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    means = weights @ marginals
    others = (1 - np.eye(len(runs))) * weights
    left_out = others @ marginals / np.maximum(others.sum(axis=1, keepdims=True), 1e-300)
    # Where a few runs carry the weight, the spread among them is itself uncertain.
    freedom = max(1 / (weights @ weights) - 1, 1.0)
    spread = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt((len(runs) - 1) * left_out.var(axis=0))
    # What was expected this many times can still fail to happen: a state that no sample took, or a run like the
    # most extreme one. Runs are heavy-tailed where the findings are unlikely, and then the spread alone is too small.
    unseen = -math.log(1 - CONFIDENCE) * ((weights**2 / sizes).sum() + abs(left_out - means).max(axis=0))
    return means, np.minimum(spread + unseen, 1.0)


class Sampler:
    """A particle filter over factors. `sizes` are the variables' numbers of states."""

    def __init__(self, sizes: Sequence[int], factors: Sequence[Factor]) -> None:
        self.starts: Ints = np.cumsum([0, *sizes])
        self.edges_of: list[list[int]] = [[] for _ in sizes]
        self.needed_until = np.arange(len(sizes))
        """The last variable whose draw reads each variable."""
        edges: list[tuple[int, int, int, int]] = []
        bounds, message, guide = [(0, 0)], 0, 0
        for scope, table in factors:
            first, cells = len(edges), 1
            for variable in scope:
                self.edges_of[variable].append(len(edges))
                edges.append((variable, message, first, guide))
                cells *= sizes[variable]
                message, guide = message + sizes[variable], guide + cells
            self.needed_until[scope] = np.maximum(self.needed_until[scope], scope[-1])
            bounds.append((len(edges), bounds[-1][1] + table.size))
        self.edges = np.array(edges, np.int64).reshape(-1, 4)
        tables = np.concatenate([np.empty(0), *(factor.table.ravel() for factor in factors)])
        self.guides = self._guides(factors, self._converge(tables, np.array(bounds), message))

    def _converge(self, tables: Floats, bounds: Ints, cells: int) -> Floats:
        """Run loopy belief propagation, and return the message that each edge's variable sends its factor."""
        beliefs, messages, incoming = np.zeros(self.starts[-1]), np.zeros(cells), np.zeros(cells)
        sweep = best(pass_messages, DRAWS)
        for done in range(SWEEPS):
            report("Approximating: passing messages", done, SWEEPS)
            damping = 0.0 if done < SWEEPS // 3 else 0.5
            if sweep(tables, bounds, self.edges, self.starts, beliefs, messages, incoming, damping) < 1e-4:
                break
        return incoming

    def _guides(self, factors: Sequence[Factor], incoming: Floats) -> Floats:
        """For each edge, tabulate the log of how its variable's state changes the expected value of the factor.

        A factor's guides add up to its own logarithm and a constant, so the filter is right whatever the messages.
        """
        starts = iter(self.edges[:, MESSAGE].tolist())
        guides: list[Floats] = [np.empty(0)]
        with np.errstate(divide="ignore", invalid="ignore"):
            for _, table in factors:
                own: list[Floats] = []
                for message in reversed([incoming[(at := next(starts)) : at + size] for size in table.shape]):
                    expected = table @ message
                    own.append(np.where(table > 0, np.log(table) - np.log(expected)[..., None], -np.inf).ravel())
                    table = expected
                guides += reversed(own)
        return np.concatenate(guides)

    def run(self, particles: int, wanted: set[int], random: np.random.Generator, progress: tuple[int, int]) -> Run:
        """Filter once. Resampling copies only the variables still needed, and the rest are traced back at the end."""
        count = len(self.edges_of)
        states, logs = np.empty((count, particles), np.int64), np.zeros(particles)
        marginals, log_evidence = np.zeros(self.starts[-1]), 0.0
        weights, ancestries = np.full(particles, 1 / particles), {}
        draw = best(draw_variable, DRAWS)
        for variable, own in enumerate(self.edges_of):
            report("Approximating: sampling", *progress)
            if weights @ weights * particles > 2:  # Fewer than half of the particles count.
                places = (random.random() + np.arange(particles)) / particles
                sums = weights.cumsum()
                chosen = ancestries[variable] = np.searchsorted(sums, places * sums[-1], side="right")
                live = np.flatnonzero(self.needed_until[:variable] >= variable)
                states[live] = states[live][:, chosen]
                logs.fill(-math.log(particles))
            draw(
                np.array(own),
                self.edges,
                self.starts,
                self.guides,
                states,
                logs,
                random.random(particles),
                STRAYS / count,
            )
            if (peak := logs.max()) == -math.inf:
                return Run(peak, marginals, 1.0)
            weights = np.exp(logs - peak)
            total = weights.sum()
            weights /= total
            logs -= peak + math.log(total)
            log_evidence += peak + math.log(total)
        resamplings = sorted(ancestries)
        for variable in sorted(wanted, key=lambda each: -self.needed_until[each]):
            while resamplings and resamplings[-1] > self.needed_until[variable]:
                weights = np.bincount(ancestries[resamplings.pop()], weights, particles)
            start, end = self.starts[variable : variable + 2]
            marginals[start:end] = np.bincount(states[variable], weights, end - start)
        return Run(log_evidence, marginals, 1 / (weights @ weights))
