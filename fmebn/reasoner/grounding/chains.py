"""The automaton that reads a node's crowds one member at a time, so that no table is exponential in a crowd.

A graded context is crisp MEBN averaged over a uniform threshold. The automaton's state therefore holds, beside
the tallies, the interval in which the threshold is known to lie. Members come strongest first, so that interval is
nearly always either "below every degree so far" or "above every degree to come".
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import TooLarge
from fmebn.ontology.evaluation import ABSENT, Evaluation, Input
from fmebn.ontology.evidence import Domain
from fmebn.ontology.scales import Floats
from fmebn.ontology.theory import Parent
from fmebn.reasoner.grounding.degrees import value_of
from fmebn.reasoner.grounding.families import NO_CROWD, Member
from fmebn.reasoner.grounding.liveness import Liveness, Totals
from fmebn.reasoner.grounding.templates import Feed, Template

START = {"any": 0.0, "all": 1.0, "count": 0.0, "rank": 0.0, "pick": float(ABSENT)}


class State(NamedTuple):
    low: float
    high: float
    active: bool
    totals: Totals


class Effects(NamedTuple):
    """What a member can do. `chosen` gives, for each configuration of its inputs, a row of `distinct`: its degree
    and then what it adds to each of `feeds`."""

    feeds: Sequence[Feed]
    distinct: list[list[float]]
    chosen: Any

    @property
    def strongest(self) -> float:
        return max(row[0] for row in self.distinct)


def grid(sizes: Sequence[int]) -> list[Any]:
    """Return the state numbers along each of several axes, shaped to broadcast against each other."""
    require_cells(sizes)
    return list(np.indices(sizes, sparse=True))


def require_cells(sizes: Sequence[int]) -> None:
    if np.prod(sizes, dtype=float) > limits.TABLE_CELLS or len(sizes) > 60:
        raise TooLarge(f"needs a table of more than {limits.TABLE_CELLS:,} cells")


class Automaton:
    """The steps of one template's chains. Equal steps are built once, for all its ground nodes."""

    def __init__(self, template: Template, domain: Domain, domains: dict[str, Domain]) -> None:
        self.template, self.domain, self.domains = template, domain, domains
        self.blank: Totals = tuple(START[tally.kind] for tally in template.tallies)
        self.layers: list[tuple[State, ...]] = [(State(0.0, 1.0, False, self.blank),)]
        """Each set of states that a chain can be in after some members; the first is the start."""
        self.cells = 0
        self._layer_numbers = {self.layers[0]: 0}
        self._liveness = Liveness(template, domain.tnorm)
        self._analysed: dict[Totals, tuple[int, int]] = {}
        self._effects: dict[Hashable, Effects] = {}
        self._steps: dict[Hashable, tuple[Floats, int]] = {}
        self._advanced: dict[Hashable, list[tuple[Totals, float]]] = {}

    def effects(self, member: Member, sizes: tuple[int, ...]) -> Effects:
        """Work out a member whose slots count through inputs of these sizes."""
        if (known := self._effects.get((member, sizes))) is None:
            axes = grid(sizes)
            values = [value_of(member.degree, dict(enumerate(axes)))]
            feeds: Sequence[Feed] = ()
            if member.crowd != NO_CROWD:
                crowd = self.template.crowds[member.crowd]
                inputs = {
                    p.label: Input(self.domains[p.label], ABSENT if s == ABSENT else axes[s])
                    for p, s in zip(crowd.parents, member.slots, strict=True)
                }
                evaluation = Evaluation(
                    self.domain, inputs, dict(zip(crowd.constants, member.constants, strict=True))
                )
                feeds = crowd.feeds
                values += [
                    inputs[f.source.label].state
                    if isinstance(f.source, Parent)
                    else evaluation.value(f.source)
                    for f in feeds
                ]
            rows = np.stack(
                [np.broadcast_to(value, sizes).ravel() for value in values], axis=-1, dtype=np.float64
            )
            rows[rows[:, 0] == 0] = 0.0
            distinct, chosen = np.unique(rows, axis=0, return_inverse=True)
            known = self._effects[member, sizes] = Effects(feeds, distinct.tolist(), chosen.reshape(sizes))
        return known

    def step(self, layer: int, effects: Effects, ceiling: float) -> tuple[Floats, int]:
        """Return the table of (state, inputs..., next state), and the next layer. No later degree passes `ceiling`."""
        key = (layer, id(effects), ceiling)
        if (known := self._steps.get(key)) is None:
            cuts = sorted({row[0] for row in effects.distinct})
            moves = [
                (before, number, after, chance)
                for before, state in enumerate(self.layers[layer])
                for number, row in enumerate(effects.distinct)
                for after, chance in self._moves(state, effects.feeds, row, cuts, ceiling)
            ]
            states = tuple(sorted({after for _, _, after, _ in moves}))
            require_cells([len(self.layers[layer]), *effects.chosen.shape, len(states)])
            places = {state: place for place, state in enumerate(states)}
            table = np.zeros((len(self.layers[layer]), len(effects.distinct), len(states)))
            for before, number, after, chance in moves:
                table[before, number, places[after]] += chance
            if states not in self._layer_numbers:
                self._layer_numbers[states] = len(self.layers)
                self.layers.append(states)
            known = self._steps[key] = table[:, effects.chosen], self._layer_numbers[states]
            self.cells += known[0].size
        return known

    def _moves(
        self, state: State, feeds: Sequence[Feed], row: list[float], cuts: list[float], ceiling: float
    ) -> list[tuple[State, float]]:
        if state.low == state.high:
            return [(state, 1.0)]
        moves = []
        for low, high in pairwise(
            [state.low, *(cut for cut in cuts if state.low < cut < state.high), state.high]
        ):
            share, holds = (high - low) / (state.high - state.low), high <= row[0]
            interval = (1.0, 1.0) if low >= ceiling else (low, high)
            for totals, chance in (
                self._advance(state.totals, feeds, tuple(row[1:])) if holds else [(state.totals, 1.0)]
            ):
                moves.append((State(*interval, state.active or holds, totals), share * chance))
        return moves

    def _advance(
        self, totals: Totals, feeds: Sequence[Feed], amounts: tuple[float, ...]
    ) -> list[tuple[Totals, float]]:
        """Add one active member. Tallies that can no longer matter stand still, or go back to their start."""
        key = (totals, id(feeds), amounts)
        if key not in self._advanced:
            live = self._analysis(totals)[0]
            outcomes = [(totals, 1.0)]
            for feed, amount in zip(feeds, amounts, strict=True):
                if live >> feed.tally & 1:
                    outcomes = [
                        ((*before[: feed.tally], total, *before[feed.tally + 1 :]), chance * more)
                        for before, chance in outcomes
                        for total, more in self._tallied(feed, before[feed.tally], amount)
                    ]
            self._advanced[key] = [(self._tidied(after), chance) for after, chance in outcomes]
        return self._advanced[key]

    def _tallied(self, feed: Feed, total: float, amount: float) -> list[tuple[float, float]]:
        match self.template.tallies[feed.tally].kind:
            case "rank" if feed.cause and amount:
                chances = Evaluation(self.domain).ranked(feed.cause.effect).tolist()
                return [(max(total, float(rank)), chance) for rank, chance in enumerate(chances) if chance]
            case "count":
                return [(total + amount, 1.0)]
            case "all":
                return [(min(total, amount), 1.0)]
            case "pick":
                return [(amount, 1.0)]
        return [(max(total, amount), 1.0)]

    def _tidied(self, totals: Totals) -> Totals:
        used = self._analysis(totals)[1]
        return tuple(
            total if used >> number & 1 else self.blank[number] for number, total in enumerate(totals)
        )

    def _analysis(self, totals: Totals) -> tuple[int, int]:
        if totals not in self._analysed:
            self._analysed[totals] = self._liveness.of(totals)
        return self._analysed[totals]
