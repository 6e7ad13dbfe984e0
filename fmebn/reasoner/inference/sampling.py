"""Kernels for networks too large to solve: loopy belief propagation, and a particle filter that it guides.

They work on factors: tables over unobserved variables, which are numbered parents first. An edge is a factor's use of
one variable, and the edges of a factor are consecutive, in rising order of variable. Everything is a logarithm.
"""

import math

import numpy as np

from fmebn.reasoner.inference.arrays import Floats, Ints
from fmebn.reasoner.inference.compiler import kernel

# edges[e]: its variable; where its message starts; its factor's first edge; where its table starts in `guides`.
VARIABLE, MESSAGE, FIRST, GUIDE = range(4)

FLOOR = 1e-40
"""No message is smaller, so that only the tables themselves can rule a state out."""


@kernel
def _incoming(edge: int, edges: Ints, starts: Ints, beliefs: Floats, messages: Floats, incoming: Floats) -> None:
    """Set what an edge's variable hears from all its other factors, as probabilities."""
    variable, at = edges[edge, VARIABLE], edges[edge, MESSAGE]
    count, peak = starts[variable + 1] - starts[variable], -np.inf
    for state in range(count):
        incoming[at + state] = beliefs[starts[variable] + state] - messages[at + state]
        peak = max(peak, incoming[at + state])
    for state in range(count):
        incoming[at + state] = max(math.exp(incoming[at + state] - peak), FLOOR)


@kernel
def pass_messages(
    tables: Floats,
    factors: Ints,
    edges: Ints,
    starts: Ints,
    beliefs: Floats,
    messages: Floats,
    incoming: Floats,
    damping: float,
) -> float:
    """Update every factor's messages, from the last to the first and back; return the largest change.

    `factors[f]` holds where its edges and its table start. `tables` and `incoming` hold plain probabilities.
    """
    count, change = len(factors) - 1, 0.0
    sums, digits = np.zeros(len(messages)), np.zeros(len(edges), np.int64)
    for turn in range(2 * count):
        factor = count - 1 - turn if turn < count else turn - count
        first, end = factors[factor, 0], factors[factor + 1, 0]
        for edge in range(first, end):
            _incoming(edge, edges, starts, beliefs, messages, incoming)
        for cell in range(factors[factor, 1], factors[factor + 1, 1]):
            product = tables[cell]
            for edge in range(first, end):
                product *= incoming[edges[edge, MESSAGE] + digits[edge]]
            for edge in range(first, end):
                at = edges[edge, MESSAGE] + digits[edge]
                sums[at] += product / incoming[at]
            for edge in range(end - 1, first - 1, -1):
                digits[edge] += 1
                if digits[edge] < starts[edges[edge, VARIABLE] + 1] - starts[edges[edge, VARIABLE]]:
                    break
                digits[edge] = 0
        for edge in range(first, end):
            variable, at = edges[edge, VARIABLE], edges[edge, MESSAGE]
            states, peak = starts[variable + 1] - starts[variable], 1e-300
            for state in range(states):
                peak = max(peak, sums[at + state])
            for state in range(states):
                old = math.exp(messages[at + state])
                new = max(damping * old + (1 - damping) * sums[at + state] / peak, FLOOR)
                change = max(change, abs(new - old))
                beliefs[starts[variable] + state] += math.log(new) - messages[at + state]
                messages[at + state], sums[at + state] = math.log(new), 0.0
    return change


@kernel
def draw_variable(
    own: Ints, edges: Ints, starts: Ints, guides: Floats, states: Ints, weights: Floats, draws: Floats, stray: float
) -> None:
    """Give one variable, whose edges are `own`, a state in every particle, and update their `weights`.

    With odds of `stray`, a particle ignores the guides and takes any state that is possible.
    """
    variable = edges[own[0], VARIABLE]
    count, particles = starts[variable + 1] - starts[variable], len(weights)
    scores, rows, shares = np.zeros((particles, count)), np.empty(particles, np.int64), np.empty(count)
    for edge in own:
        rows.fill(0)
        for other in range(edges[edge, FIRST], edge):
            earlier = edges[other, VARIABLE]
            for particle in range(particles):
                rows[particle] = rows[particle] * (starts[earlier + 1] - starts[earlier]) + states[earlier, particle]
        for particle in range(particles):
            at = edges[edge, GUIDE] + rows[particle] * count
            for state in range(count):
                scores[particle, state] += guides[at + state]
    for particle in range(particles):
        peak, allowed, total, chosen = -np.inf, 0, 0.0, 0
        for state in range(count):
            peak = max(peak, scores[particle, state])
            allowed += scores[particle, state] > -np.inf
        if allowed:
            for state in range(count):
                shares[state] = math.exp(scores[particle, state] - peak)
                total += shares[state]
            extra, reached = stray * total / allowed, 0.0
            for state in range(count):
                if scores[particle, state] > -np.inf and reached <= draws[particle] * total * (1 + stray):
                    reached, chosen = reached + shares[state] + extra, state
            peak = scores[particle, chosen] + math.log(total * (1 + stray) / (shares[chosen] + extra))
        weights[particle] += peak
        states[variable, particle] = chosen
