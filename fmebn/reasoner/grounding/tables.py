"""Turns a shape into tables: the node's own and, where one table would be large, those of a chain before it."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import ModelError, TooLarge
from fmebn.ontology.evaluation import ABSENT, Evaluation, Fault, Input
from fmebn.ontology.expressions import Aggregate
from fmebn.ontology.names import Atom
from fmebn.ontology.scales import Floats
from fmebn.ontology.theory import Parent
from fmebn.ontology.values import Value
from fmebn.progress import report
from fmebn.reasoner.grounding.chains import Automaton, State, grid, require_cells
from fmebn.reasoner.grounding.degrees import Degree, Gate, Test, conjoin, numbered, tests_in, value_of
from fmebn.reasoner.grounding.families import Family, Member, Shape
from fmebn.reasoner.grounding.situation import Situation
from fmebn.reasoner.grounding.templates import Template, everyone
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import Evidence, propagate

DENSE_CELLS = 512
"""Links of a chain are merged into one table while it stays this small."""
NARROW_CELLS = 64
"""A degree may depend directly on nodes with this many joint states."""
KEPT_CELLS = 1 << 24
KEPT_SHAPES = 20_000


class Link(NamedTuple):
    """A table and the slots of its parents. Slots past the family's own parents are the links before this one."""

    parents: tuple[int, ...]
    table: Floats


class Tables:
    """Builds the links for each shape once. The last link is the node itself, and the others are auxiliary."""

    def __init__(self) -> None:
        self._links: dict[Hashable, tuple[Link, ...]] = {}
        self._automata: dict[Hashable, Automaton] = {}
        self._cells = 0

    def links(
        self, situation: Situation, atom: Atom, family: Family, population: Hashable
    ) -> tuple[Link, ...]:
        """`population` must change whenever the states of a variable of this family do."""
        if (known := self._links.get((family.shape, population))) is None:
            if self._cells > KEPT_CELLS or len(self._links) > KEPT_SHAPES:
                self._links, self._automata, self._cells = {}, {}, 0
            template = family.shape.template
            if (automaton := self._automata.get((template, population))) is None:
                used = [*template.parents, *(parent for crowd in template.crowds for parent in crowd.parents)]
                domains = {parent.label: situation.domain(parent.variable, required=False) for parent in used}
                automaton = Automaton(template, situation.domain(atom.variable), domains)
                self._automata[template, population] = automaton
            sizes = [len(situation.domain(parent.variable).states) for parent in family.parents]
            try:
                known = _Builder(automaton, family.shape, sizes).build()
            except (ModelError, TooLarge) as error:
                at = template.resident.at
                raise type(error)(
                    p._replace(message=f"{atom} {p.message}") for p in error.located(at)
                ) from None
            self._links[family.shape, population] = known
            self._cells += sum({id(link.table): link.table.size for link in known}.values())
        return known


class _Builder:
    """Holds the chain so far: the finished `links`, and the table of the current state over `scope`."""

    def __init__(self, automaton: Automaton, shape: Shape, sizes: list[int]) -> None:
        self.automaton, self.shape, self.sizes = automaton, shape, sizes
        self.inputs = len(sizes)
        self.links: list[Link] = []
        self.current = Link((), np.ones(1))

    def build(self) -> tuple[Link, ...]:
        members = self.shape.members
        states = (
            self._chain(members) if members else [State(1.0, 1.0, members is not None, self.automaton.blank)]
        )
        slots = list(dict.fromkeys(slot for _, slot in self.shape.slots if slot != ABSENT))
        sizes = [len(states), *(self.sizes[slot] for slot in slots)]
        require_cells([*sizes, len(self.automaton.domain.states)])
        axis, *axes = grid(sizes)
        evaluation = self._evaluation(states, axis, dict(zip(slots, axes, strict=True)))
        rows = _rows(evaluation, self.shape.template, np.array([state.active for state in states])[axis])
        for fault in evaluation.faults:
            if self._can_occur(fault, slots, sizes):
                raise ModelError(fault.message, fault.at)
        self._extend(slots, np.ascontiguousarray(np.broadcast_to(rows, (*sizes, rows.shape[-1]))))
        return (*self.links, self.current)

    def _chain(self, members: Sequence[Member]) -> Sequence[State]:
        automaton, steps = self.automaton, []
        for member in members:
            local: dict[Any, int] = {}
            degree = numbered(self._narrowed(member.degree), local)
            slots = tuple(
                [slot if slot == ABSENT else local.setdefault(slot, len(local)) for slot in member.slots]
            )
            sizes = tuple([self.sizes[slot] for slot in local])
            effects = automaton.effects(Member(member.crowd, degree, slots, member.constants), sizes)
            steps.append((effects.strongest, list(local), effects))
        steps.sort(key=lambda step: -step[0])
        layer, before = 0, automaton.cells
        for number, (_, inputs, effects) in enumerate(steps, 1):
            table, layer = automaton.step(layer, effects, steps[number][0] if number < len(steps) else 0.0)
            self._extend(inputs, table)
            if number % 32 == 0:
                report("Building a chain", number, len(steps))
            if automaton.cells - before > limits.TABLE_CELLS:
                raise TooLarge(
                    f"needs more than {limits.TABLE_CELLS:,} cells for a crowd of {len(steps):,}; cap its counts with min()"
                )
        return automaton.layers[layer]

    def _extend(self, inputs: Sequence[int], table: Floats) -> None:
        """Follow the current state with a table of (state, inputs..., next)."""
        scope, current = self.current
        merged = list(dict.fromkeys([*scope, *inputs]))
        if current.shape[-1] == 1:  # There is only one state to be in.
            self.current = Link(tuple(inputs), table[0])
        elif (
            math.prod(self.sizes[slot] for slot in merged) * table.shape[-1] <= DENSE_CELLS
            and not self.links
            and len(merged) < 30
        ):
            axes = {slot: axis for axis, slot in enumerate(merged, 2)}
            product = np.einsum(
                current,
                [*map(axes.get, scope), 0],
                table,
                [0, *map(axes.get, inputs), 1],
                [*axes.values(), 1],
            )
            self.current = Link(tuple(merged), np.ascontiguousarray(product))
        else:
            self.current = Link((self._auxiliary(self.current), *inputs), table)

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
            tuple(
                conjoin("min", level, Test(slot, n, len(levels))) for n, level in enumerate(levels.tolist())
            ),
        )

    def _evaluation(self, states: Sequence[State], axis: Any, axes: dict[int, Any]) -> Evaluation:
        template, domains = self.shape.template, self.automaton.domains
        totals = np.array([state.totals for state in states]).T
        given: dict[Value, Any] = dict(zip(template.constants, self.shape.constants, strict=True))
        inputs = {}
        for tally, total in zip(template.tallies, totals, strict=True):
            if isinstance(tally.owner, Parent):
                inputs[tally.owner.label] = Input(domains[tally.owner.label], total.astype(int)[axis])
            given[tally.owner] = total[axis]
        for share in [owner for owner in given if isinstance(owner, Aggregate) and owner.kind == "share"]:
            given[share] = given[share] / np.maximum(given[everyone(share)], 1)
        inputs |= {label: Input(domains[label], axes.get(slot, ABSENT)) for label, slot in self.shape.slots}
        return Evaluation(self.automaton.domain, inputs, given)

    def _can_occur(self, fault: Fault, slots: list[int], sizes: list[int]) -> bool:
        """Tell whether any states of the parents lead to a fault. The chain alone cannot see that they are linked."""
        faulty = 1.0 * np.broadcast_to(fault.where, sizes)
        links = [Link((), np.full(size, 1 / size)) for size in self.sizes[: self.inputs]]
        links += [*self.links, self.current]
        links.append(Link((len(links) - 1, *slots), np.stack([faulty, 1 - faulty], axis=-1)))
        layout = Layout([link.parents for link in links], [link.table for link in links])
        return propagate(layout, Evidence({len(links) - 1: 0}, {}), ()).possible


def _rows(evaluation: Evaluation, template: Template, active: Any) -> Floats:
    if not active.any():
        return evaluation.distribution(template.resident.fallback)
    rows = evaluation.reshaped(
        evaluation.distribution(template.distribution, active), template.resident.rules, active
    )
    if active.all():
        return rows
    return np.where(active[..., None], rows, evaluation.distribution(template.resident.fallback, ~active))
