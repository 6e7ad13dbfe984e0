"""Gives each shape its tables, once: a single one where that is small, and otherwise a chain."""

import math
from collections.abc import Hashable

from fmebn import limits
from fmebn.errors import ModelError, TooLarge
from fmebn.ontology.names import Atom
from fmebn.reasoner.grounding.automaton import Automaton
from fmebn.reasoner.grounding.chains import ChainBuilder, Link
from fmebn.reasoner.grounding.families import Family, Shape
from fmebn.reasoner.grounding.local import Local
from fmebn.reasoner.grounding.situation import Situation
from fmebn.reasoner.grounding.templates import Template

KEPT_CELLS = 1 << 24
KEPT_SHAPES = 20_000


def local_of(template: Template, situation: Situation) -> Local:
    used = [*template.parents, *(parent for crowd in template.crowds for parent in crowd.parents)]
    domains = {parent.label: situation.domain(parent.variable, required=False) for parent in used}
    return Local(template, situation.domain(template.resident.name), domains)


class Tables:
    dense_cells = 1024
    """A family whose whole table is no larger than this gets no chain."""

    def __init__(self) -> None:
        self._links: dict[Hashable, tuple[Link, ...]] = {}
        self._automata: dict[Hashable, Automaton] = {}
        self._cells = 0

    def links(self, situation: Situation, atom: Atom, family: Family, population: Hashable) -> tuple[Link, ...]:
        """Return the node's own link, last, after those of any auxiliary nodes.

        `population` must change whenever the states of a variable of this family do.
        """
        if (known := self._links.get((family.shape, population))) is None:
            if self._cells > KEPT_CELLS or len(self._links) > KEPT_SHAPES:
                self._links, self._automata, self._cells = {}, {}, 0
            local = local_of(family.shape.template, situation)
            sizes = [len(situation.domain(parent.variable).states) for parent in family.parents]
            try:
                known = self._links[family.shape, population] = self._build(local, family.shape, sizes, population)
            except (ModelError, TooLarge) as error:
                problems = error.located(local.template.resident.at)
                raise type(error)(each._replace(message=f"{atom} {each.message}") for each in problems) from None
            self._cells += sum({id(link.table): link.table.size for link in known}.values())
        return known

    def _build(self, local: Local, shape: Shape, sizes: list[int], population: Hashable) -> tuple[Link, ...]:
        cells = math.prod(sizes) * len(local.domain.states)
        if shape.members and (cells > self.dense_cells or len(sizes) > 32):
            key = (local.template, population)
            automaton = self._automata.get(key) or self._automata.setdefault(key, Automaton(local))
            try:
                return ChainBuilder(automaton, sizes, min(max(cells, 4096), limits.TABLE_CELLS)).build(shape)
            except TooLarge:  # Many counters over a few parents have more states than the parents do.
                del self._automata[key]
                if cells > limits.TABLE_CELLS:
                    raise
        return (Link(tuple(range(len(sizes))), local.table(shape, sizes)),)
