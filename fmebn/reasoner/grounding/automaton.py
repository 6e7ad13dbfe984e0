"""The automaton that reads a node's crowds one member at a time.

A graded context is crisp MEBN averaged over a uniform threshold. The automaton's state therefore holds, beside the
tallies, the interval in which the threshold is known to lie. Members come strongest first, so that interval is nearly
always either "below every degree so far" or "above every degree to come".
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fmebn.ontology.evaluation import Evaluation
from fmebn.ontology.scales import Floats
from fmebn.reasoner.grounding.degrees import value_of
from fmebn.reasoner.grounding.families import Member
from fmebn.reasoner.grounding.liveness import Liveness, Totals
from fmebn.reasoner.grounding.local import ACCUMULATE, START, Local, grid, require_cells
from fmebn.reasoner.grounding.templates import Feed


class State(NamedTuple):
    low: float
    high: float
    active: bool
    totals: Totals


class Effects(NamedTuple):
    """What a member can do.

    For each configuration of its inputs, `chosen` gives a row of `distinct`: its degree, and then what it adds to each
    of `feeds`.
    """

    feeds: Sequence[Feed]
    distinct: list[list[float]]
    chosen: Any
    strongest: float


class Automaton:
    """The steps of one template's chains. Equal steps are built once, for all its ground nodes."""

    def __init__(self, local: Local) -> None:
        self.local, self.tallies = local, local.template.tallies
        self.blank: Totals = tuple(START[tally.kind] for tally in self.tallies)
        self.layers: list[tuple[State, ...]] = [(State(0.0, 1.0, False, self.blank),)]
        """Each set of states that a chain can be in after some members; the first is the start."""
        self._layer_numbers = {self.layers[0]: 0}
        self._liveness = Liveness(local.template, local.domain.tnorm)
        self._analysed: dict[Totals, tuple[int, int]] = {}
        self._effects: dict[Hashable, Effects] = {}
        self._steps: dict[Hashable, tuple[Floats, int]] = {}
        self._advanced: dict[Hashable, list[tuple[Totals, float]]] = {}

    def effects(self, member: Member, sizes: tuple[int, ...]) -> Effects:
        """Work out a member whose slots count through inputs of these sizes."""
        if (known := self._effects.get((member, sizes))) is None:
            axes = dict(enumerate(grid(sizes)))
            values = [value_of(member.degree, axes), *self.local.amounts(member, axes)]
            rows = np.stack([np.broadcast_to(value, sizes).ravel() for value in values], axis=-1, dtype=np.float64)
            rows[rows[:, 0] == 0] = 0.0
            distinct, chosen = np.unique(rows, axis=0, return_inverse=True)
            known = Effects(self.local.feeds(member), distinct.tolist(), chosen.reshape(sizes), float(distinct[-1, 0]))
            self._effects[member, sizes] = known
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
        return known

    def _moves(
        self, state: State, feeds: Sequence[Feed], row: list[float], cuts: list[float], ceiling: float
    ) -> list[tuple[State, float]]:
        if state.low == state.high:
            return [(state, 1.0)]
        moves = []
        for low, high in pairwise([state.low, *(cut for cut in cuts if state.low < cut < state.high), state.high]):
            share, holds = (high - low) / (state.high - state.low), high <= row[0]
            interval = (1.0, 1.0) if low >= ceiling else (low, high)
            for totals, chance in (
                self._advance(state.totals, feeds, tuple(row[1:])) if holds else [(state.totals, 1.0)]
            ):
                moves.append((State(*interval, state.active or holds, totals), share * chance))
        return moves

    def _advance(self, totals: Totals, feeds: Sequence[Feed], amounts: tuple[float, ...]) -> list[tuple[Totals, float]]:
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
        if feed.cause is None:
            return [(float(ACCUMULATE[self.tallies[feed.tally].kind](total, amount)), 1.0)]
        chances = Evaluation(self.local.domain).ranked(feed.cause.effect if amount else None).tolist()
        return [(max(total, float(rank)), chance) for rank, chance in enumerate(chances) if chance]

    def _tidied(self, totals: Totals) -> Totals:
        used = self._analysis(totals)[1]
        return tuple(total if used >> number & 1 else self.blank[number] for number, total in enumerate(totals))

    def _analysis(self, totals: Totals) -> tuple[int, int]:
        if totals not in self._analysed:
            self._analysed[totals] = self._liveness.of(totals)
        return self._analysed[totals]
