"""The whale optimisation algorithm (WOA) and the UAV paper's improved one (IWOA), maximising a likelihood in a box.

A pod is an (entries, whales) array: each whale is a whole set of tables. Equation numbers are the paper's.
"""

import math

import numpy as np

from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.space import Space

WHALES = 30
ITERATIONS = 500
BETA = 1.5
LEVY_SIGMA = (
    math.gamma(1 + BETA) * math.sin(math.pi * BETA / 2) / (math.gamma((1 + BETA) / 2) * BETA * 2 ** ((BETA - 1) / 2))
) ** (1 / BETA)
"""Equation 34."""
LEVY_STEP = 0.01
"""The scale of a flight, as a share of the interval."""
FINAL_TEMPERATURE = 1e-3


def hunt(
    space: Space, counts: Floats, low: Floats, high: Floats, rng: np.random.Generator, *, improved: bool
) -> Floats:
    """Return the most likely tables that the pod finds between `low` and `high` (Algorithm 1)."""
    from scipy.sparse import csr_array

    low, high, seen = low[:, None], high[:, None], np.flatnonzero(counts)
    summing = csr_array((np.ones(space.size), np.arange(space.size), space.row_starts))

    def repaired(pod: Floats) -> Floats:
        """Clip to the box, then restore each row's sum in proportion to the room that its entries have."""
        pod = np.minimum(np.maximum(pod, low), high)
        lack = 1 - summing @ pod
        room = np.where((lack > 0)[space.row_of], high, low) - pod
        total = summing @ room
        result: Floats = pod + room * np.divide(lack, total, out=np.zeros_like(lack), where=total != 0)[space.row_of]
        return result

    def fitness(pod: Floats) -> Floats:
        return counts[seen] @ np.log(np.maximum(pod[seen], 1e-12))

    pod = repaired(low + (high - low) * rng.random((space.size, WHALES)))
    scores = fitness(pod)
    prey, record = pod[:, [scores.argmax()]], scores.max()
    for iteration in range(ITERATIONS):
        report("Searching with whales", iteration, ITERATIONS)
        time = iteration / ITERATIONS
        pod = repaired(_swum(pod, prey, time, improved, rng))
        scores = fitness(pod)
        if improved:
            u, v = rng.standard_normal((2, *pod.shape), np.float32)
            flights = LEVY_SIGMA * u / np.maximum(abs(v), 1e-20) ** np.float32(1 / BETA)  # Equation 33.
            flown = repaired(pod + LEVY_STEP * (high - low) * flights)
            gains = fitness(flown) - scores
            # Equation 36 has the sign of the gain wrong, and would accept every move.
            accepted = gains > FINAL_TEMPERATURE**time * np.log(1 - rng.random(WHALES))
            pod, scores = np.where(accepted, flown, pod), scores + accepted * gains
        if scores.max() > record:
            prey, record = pod[:, [scores.argmax()]], scores.max()
    return np.maximum(prey[:, 0], 0)


def convergence_factor(time: float, improved: bool) -> float:
    """Fall from 2 to 0 as `time` runs from 0 to 1: in a straight line, or by equation 32."""
    return 2 * math.cos(math.pi / 2 * time) if improved else 2 * (1 - time)


def encircling_factors(shape: tuple[int, int], time: float, improved: bool, rng: np.random.Generator) -> Floats:
    """Draw from 0 to 2: evenly (20), or after the first third from a normal that narrows around 1 (31)."""
    if not improved or time < 1 / 3:
        return 2 * rng.random(shape)
    return np.clip(rng.normal(1, np.interp(time, [1 / 3, 1], [1 / 3, 1 / 30]), shape), 0, 2)


def _swum(pod: Floats, prey: Floats, time: float, improved: bool, rng: np.random.Generator) -> Floats:
    """Each whale spirals towards the prey (22), or else encircles it (18) or, far out, another whale (25)."""
    turn = rng.uniform(-1, 1, WHALES)
    moved: Floats = prey + abs(prey - pod) * (np.exp(turn) * np.cos(2 * np.pi * turn))
    circling = np.flatnonzero(rng.random(WHALES) < 0.5)
    pull = convergence_factor(time, improved) * rng.uniform(-1, 1, len(circling))
    leaders = np.where(abs(pull) < 1, prey, pod[:, rng.integers(WHALES, size=len(circling))])
    factors = encircling_factors((len(pod), len(circling)), time, improved, rng)
    moved[:, circling] = leaders - pull * abs(factors * leaders - pod[:, circling])
    return moved
