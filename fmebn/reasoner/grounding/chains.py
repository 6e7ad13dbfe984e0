"""Builds a ground node as a chain of auxiliary nodes, so that no table is exponential in a crowd."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fmebn.errors import ModelError, TooLarge
from fmebn.ontology.evaluation import ABSENT, Fault
from fmebn.ontology.scales import Floats
from fmebn.progress import report
from fmebn.reasoner.grounding.automaton import Automaton, State
from fmebn.reasoner.grounding.degrees import Degree, Gate, Test, conjoin, numbered, tests_in, value_of
from fmebn.reasoner.grounding.families import Member, Shape
from fmebn.reasoner.grounding.local import grid, require_cells
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import Evidence, propagate

NARROW_CELLS = 64
"""A degree may depend directly on nodes with this many joint states."""


class Link(NamedTuple):
    """A table and the slots of its parents. Slots past the family's own parents are the links before this one."""

    parents: tuple[int, ...]
    table: Floats


def detached(links: Sequence[Link], sizes: Sequence[int]) -> Layout:
    """Return a family as a network of its own, in which the parents, of these sizes, are uniform roots."""
    nodes = [*(Link((), np.full(size, 1 / size)) for size in sizes), *links]
    return Layout([node.parents for node in nodes], [node.table for node in nodes])


class ChainBuilder:
    """Builds one chain. Raises `TooLarge` once its distinct tables have more cells than `budget`."""

    def __init__(self, automaton: Automaton, sizes: Sequence[int], budget: int) -> None:
        self.automaton, self.inputs, self.budget = automaton, sizes, budget
        self.sizes = list(sizes)
        self.links: list[Link] = []
        self.state: int | None = None
        """The slot of the link that holds the automaton's state, or None while there is only one to be in."""

    def build(self, shape: Shape) -> tuple[Link, ...]:
        local, states = self.automaton.local, self._read(shape.members or ())
        slots = list(dict.fromkeys(slot for _, slot in shape.slots if slot != ABSENT))
        sizes = [len(states), *(self.sizes[slot] for slot in slots)]
        require_cells([*sizes, len(local.domain.states)])
        axis, *axes = grid(sizes)
        totals = [
            np.eye(len(local.domain.states))[each.astype(int)][axis] if tally.kind == "rank" else each[axis]
            for tally, each in zip(local.template.tallies, np.array([state.totals for state in states]).T, strict=True)
        ]
        evaluation = local.evaluation(shape, totals, dict(zip(slots, axes, strict=True)))
        rows = local.rows(evaluation, np.array([state.active for state in states])[axis])
        for fault in evaluation.faults:
            if self._can_occur(fault, slots, sizes):
                raise ModelError(fault.message, fault.at)
        return (*self.links, self._following(slots, np.broadcast_to(rows, (*sizes, rows.shape[-1])).copy()))

    def _read(self, members: Sequence[Member]) -> Sequence[State]:
        automaton, steps = self.automaton, []
        for member in members:
            own: dict[Any, int] = {}
            degree = numbered(self._narrowed(member.degree), own)
            slots = tuple([slot if slot == ABSENT else own.setdefault(slot, len(own)) for slot in member.slots])
            sizes = tuple([self.sizes[slot] for slot in own])
            steps.append((list(own), automaton.effects(Member(member.crowd, degree, slots, member.constants), sizes)))
        steps.sort(key=lambda step: -step[1].strongest)
        layer = cells = 0
        seen = set()
        for number, (inputs, effects) in enumerate(steps, 1):
            table, layer = automaton.step(layer, effects, steps[number][1].strongest if number < len(steps) else 0.0)
            self.state = self._auxiliary(self._following(inputs, table)) if table.shape[-1] > 1 else None
            if id(table) not in seen:
                seen.add(id(table))
                cells += table.size
                report("Building a chain", number, len(steps))
            if cells > self.budget:
                raise TooLarge(
                    f"needs over {self.budget:,} cells for a crowd of {len(steps):,}; cap its counts with min()"
                )
        return automaton.layers[layer]

    def _following(self, inputs: Sequence[int], table: Floats) -> Link:
        """Attach a table of (state, inputs..., outcome) to the end of the chain."""
        return Link(tuple(inputs), table[0]) if self.state is None else Link((self.state, *inputs), table)

    def _auxiliary(self, link: Link) -> int:
        self.links.append(link)
        self.sizes.append(link.table.shape[-1])
        return len(self.sizes) - 1

    def _narrowed(self, degree: Degree) -> Degree:
        """Return an equal degree over few nodes, computing wide parts of it in auxiliary nodes."""
        if not isinstance(degree, Gate) or self._is_narrow(degree):
            return degree
        first, *others = map(self._narrowed, degree.operands)
        operands = [first]
        for operand in others:
            if not self._is_narrow(degree._replace(operands=(*operands, operand))):
                operands = [self._computed(degree._replace(operands=tuple(operands)))]
                operand = operand if len(tests_in(operand)) <= 1 else self._computed(operand)
            operands.append(operand)
        return degree._replace(operands=tuple(operands))

    def _is_narrow(self, degree: Degree) -> bool:
        sizes = tests_in(degree)
        return len(sizes) <= 1 or math.prod(sizes.values()) <= NARROW_CELLS

    def _computed(self, degree: Degree) -> Degree:
        sizes = tests_in(degree)
        values = np.broadcast_to(
            value_of(degree, dict(zip(sizes, grid(list(sizes.values())), strict=True))), list(sizes.values())
        )
        levels = np.unique(values)
        slot = self._auxiliary(Link(tuple(sizes), 1.0 * (values[..., None] == levels)))
        return Gate(
            "or",
            "min",
            tuple(conjoin("min", level, Test(slot, n, len(levels))) for n, level in enumerate(levels.tolist())),
        )

    def _can_occur(self, fault: Fault, slots: list[int], sizes: list[int]) -> bool:
        """Tell whether any states of the parents lead to a fault; the automaton takes its inputs as unrelated."""
        faulty = 1.0 * np.broadcast_to(fault.where, sizes)
        layout = detached([*self.links, self._following(slots, np.stack([faulty, 1 - faulty], axis=-1))], self.inputs)
        return propagate(layout, Evidence({len(layout) - 1: 0}, {}), ()).possible
