"""Best explanations, by max-product: Pearl's bel*, and the most probable explanation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fmebn.errors import listing
from fmebn.pictures.bars import printable
from fmebn.progress import report
from fmebn.reasoner.analysis.unchaining import determined
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.propagation import Evidence, propagate

TIE = 1e-9
"""Explanations whose probabilities differ by less than this share are equally good."""


class BelStar(Belief):
    """For each state, the probability of its best explanation, normalised.

    Unlike a posterior, it depends on which of the network's `nodes` are unobserved: `over` names those.
    """

    __slots__ = ("nodes", "over")

    def __init__(self, case: Case, target: int, values: Floats) -> None:
        super().__init__(case.names[target], case.states[target], values)
        self.nodes = case.names
        self.over = tuple(name for n, name in enumerate(case.names) if n != target and n not in case.evidence.observed)

    def __str__(self) -> str:
        return f"{super().__str__()}\n  bel*, maximised over {printable(listing(self.over)) or 'no other node'}"


@dataclass(frozen=True, eq=False)
class MostProbable(Mapping[str, str]):
    """The likeliest joint state of all the nodes without a crisp finding, and its probability given the findings."""

    states: dict[str, str]
    log_probability: float

    def __getitem__(self, name: str) -> str:
        return self.states[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    def __str__(self) -> str:
        lines = (printable(f"{name} = {state}") for name, state in self.states.items())
        return "\n  ".join([f"The most probable explanation has probability {self.probability:.4g}", *lines])

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


def bel_star(case: Case, target: int) -> BelStar:
    """Return bel*(x), which is proportional to the largest P(x, w | findings) over the states w of all other nodes."""
    evidence = case.compiled[1]
    best = case.checked(propagate(determined(case), evidence, (target,), maximise=True, name=case.name_of))
    return BelStar(case, target, best.of(target))


def most_probable(case: Case) -> MostProbable:
    """Read each node's best state off its max-marginal. Tied nodes are settled in turn, as many at once as agree."""
    layout, (observed, weights) = determined(case), case.compiled[1]
    free = tuple(node for node in range(len(case.names)) if node not in observed)
    best = case.checked(propagate(layout, Evidence(observed, weights), free, maximise=True, name=case.name_of))
    goal = best.log_evidence
    chosen: dict[int, int] = {}
    while True:
        report("Looking for the most probable explanation", len(chosen), len(free))
        winners = {n: np.flatnonzero(best.of(n) >= best.of(n).max() * (1 - TIE)) for n in free if n not in chosen}
        chosen |= {node: int(own[0]) for node, own in winners.items() if len(own) == 1}
        if not (tied := [(node, int(own[0])) for node, own in winners.items() if len(own) > 1]):
            break
        while True:
            # Likelihoods do the settling, so that a node's own finding still counts.
            trial = {**weights, **{n: _only(s, weights.get(n, [1.0] * len(case.states[n]))) for n, s in tied}}
            best = propagate(layout, Evidence(observed, trial), free, maximise=True)
            if len(tied) == 1 or best.log_evidence > goal - TIE:
                break
            tied = tied[: len(tied) // 2]
        weights = trial
    total = case.marginals((), measure=True).log_evidence
    return MostProbable({case.names[n]: case.states[n][chosen[n]] for n in free}, min(goal - total, 0.0))


def _only(state: int, weights: Sequence[float]) -> list[float]:
    return [weight * (number == state) for number, weight in enumerate(weights)]
