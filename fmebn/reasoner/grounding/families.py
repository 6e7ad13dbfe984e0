"""The parents of a ground node, and the shape that says all else about its table.

Nodes of equal shape share one table. A shape names no entity: it speaks of parents by their slots.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fmebn.ontology.evaluation import ABSENT
from fmebn.ontology.expressions import Refers
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.theory import Parent, Theory
from fmebn.reasoner.grounding.contexts import Bindings, Search, fact_degrees, require_room
from fmebn.reasoner.grounding.degrees import Degree, conjoin, numbered
from fmebn.reasoner.grounding.proposals import Rows, Scope, column, columns
from fmebn.reasoner.grounding.situation import Situation
from fmebn.reasoner.grounding.templates import Constant, Crowd, Template

NO_CROWD = -1


class Member(NamedTuple):
    """One tuple of a crowd: its degree, the slots of the crowd's parents, and the crowd's constants.

    A member of `NO_CROWD` only says how far the context holds.
    """

    crowd: int
    degree: Degree
    slots: tuple[int, ...]
    constants: tuple[Any, ...]


class Shape(NamedTuple):
    """`slots` pairs labels with the parents that are single. With `members` None, no binding meets the context;
    with none listed, it holds fully."""

    template: Template
    slots: tuple[tuple[str, int], ...]
    constants: tuple[Any, ...]
    members: tuple[Member, ...] | None


class Family(NamedTuple):
    parents: tuple[Atom, ...]
    shape: Shape
    bindings: tuple[tuple[Crowd, Bindings], ...]
    """The tuples that each crowd ranges over, with their degrees."""


class Families:
    """Grounds the residents of one theory."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self._templates: dict[tuple[str, bool], Template] = {}

    def template(self, variable: str, first: bool = False) -> Template:
        if (found := self._templates.get((variable, first))) is None:
            theory = self.theory
            found = self._templates[variable, first] = Template(
                theory, theory.homes[variable], theory.variables[variable], first
            )
        return found

    def of(
        self, situation: Situation, variable: str, rows: Rows, solved: dict[Search, dict[Arguments, Bindings]]
    ) -> list[Family]:
        """Return the family of the variable at each tuple of arguments. `solved` remembers contexts."""
        resident = self.theory.variables[variable]
        if resident.initially is None:
            return _Grounding(self.template(variable), situation, solved).families(rows)
        scope = Scope(list(resident.arguments), self.theory.homes[variable].types)
        steps = [
            each
            for parent in resident.parents
            for each in parent.arguments
            if getattr(each, "previous", False) and getattr(each, "name", "") in scope.names
        ]
        firsts = [None in own for own in columns(steps, scope, situation, rows)]
        found: dict[Arguments, Family] = {}
        for first in set(firsts):
            some = [row for row, own in zip(rows, firsts, strict=True) if own == first]
            found.update(
                zip(some, _Grounding(self.template(variable, first), situation, solved).families(some), strict=True)
            )
        return [found[row] for row in rows]


class _Grounding(NamedTuple):
    template: Template
    situation: Situation
    solved: dict[Search, dict[Arguments, Bindings]]

    def families(self, rows: Rows) -> list[Family]:
        template, situation = self.template, self.situation
        own, types = list(template.resident.arguments), template.fragment.types
        scope = Scope(own, types)
        constants = self._constants(template.constants, scope, rows)
        if template.existence is None:
            return [Family((), Shape(template, (), each, ()), ()) for each in constants]
        tnorm = situation.theory.domains[template.resident.name].tnorm
        typed: list[Degree] = [1.0] * len(rows)
        for place, name in enumerate(own):
            degrees = situation.memberships(types[name], [row[place] for row in rows])
            if degrees.count(1.0) < len(rows):
                typed = [conjoin(tnorm, a, b) for a, b in zip(typed, degrees, strict=True)]

        crowds = [self._crowd(crowd, rows, typed, tnorm) for crowd in template.crowds]
        overall = [] if crowds else self._solve(template.existence, rows, typed, tnorm)
        singles = self._atoms(template.parents, scope, rows)
        labels = [parent.label for parent in template.parents]
        families = []
        for number in range(len(rows)):
            bindings = tuple([(crowd, each[number][0]) for crowd, each in zip(template.crowds, crowds, strict=True)])
            if not (all(found for _, found in bindings) if crowds else overall[number]):
                families.append(Family((), Shape(template, (), constants[number], None), ()))
                continue
            slots: dict[Any, int] = {}
            labelled = list(zip(labels, _slots(singles[number], slots), strict=True))
            members = []
            degree = 1.0 if crowds else overall[number][()]
            for index, (crowd, each) in enumerate(zip(template.crowds, crowds, strict=True)):
                found, atoms, values = each[number]
                if len(found) == 1 and crowd.only_picks:  # A reference with one possible value is a plain parent.
                    labelled += zip([parent.label for parent in crowd.parents], _slots(atoms[0], slots), strict=True)
                    (degree,) = found.values()
                else:
                    members += [
                        Member(index, numbered(d, slots), _slots(a, slots), v)
                        for d, a, v in zip(found.values(), atoms, values, strict=True)
                    ]
            if degree != 1.0 and not members:
                members.append(Member(NO_CROWD, numbered(degree, slots), (), ()))
            families.append(
                Family(tuple(slots), Shape(template, tuple(labelled), constants[number], tuple(members)), bindings)
            )
        return families

    def _solve(self, search: Search, rows: Rows, typed: Sequence[Degree], tnorm: str) -> list[Bindings]:
        known = self.solved.setdefault(search, {})
        keys = list(map(search.key, rows))
        if fresh := [key for key in keys if key not in known]:
            for key, found in search.run(self.situation, fresh).items():
                known[key] = dict(sorted(found.items())) if len(found) > 1 else found
        return [
            known[key]
            if own == 1.0
            else {values: d for values, before in known[key].items() if (d := conjoin(tnorm, own, before)) != 0.0}
            for key, own in zip(keys, typed, strict=True)
        ]

    def _crowd(
        self, crowd: Crowd, rows: Rows, typed: Sequence[Degree], tnorm: str
    ) -> list[tuple[Bindings, Sequence[Any], Sequence[Any]]]:
        """For each node, return the crowd's tuples, and the ground parents and the constants of each tuple."""
        first, *others = (self._solve(search, rows, typed, tnorm) for search in crowd.searches)
        names = list(crowd.groups[0]) if crowd.groups else []
        for group, found in zip(crowd.groups[1:], others, strict=True):
            first = [_join(names, left, group, right) for left, right in zip(first, found, strict=True)]
            names += [name for name in group if name not in names]
        scope = Scope([*self.template.resident.arguments, *names], self.template.fragment.types)
        flat = [row + values for row, found in zip(rows, first, strict=True) for values in found]
        atoms, constants = (self._atoms(crowd.parents, scope, flat), self._constants(crowd.constants, scope, flat))
        result: list[tuple[Bindings, Sequence[Any], Sequence[Any]]] = []
        start = 0
        for own in first:
            result.append((own, atoms[start : start + len(own)], constants[start : start + len(own)]))
            start += len(own)
        return result

    def _atoms(self, parents: Sequence[Parent], scope: Scope, rows: Rows) -> list[tuple[Atom | None, ...]]:
        each_parent: list[list[Any]] = [columns(parent.arguments, scope, self.situation, rows) for parent in parents]
        atoms = [
            [None if None in own else Atom(parent.variable, own) for own in found]
            for parent, found in zip(parents, each_parent, strict=True)
        ]
        return list(zip(*atoms, strict=True)) if parents else [()] * len(rows)

    def _constants(self, constants: Sequence[Constant], scope: Scope, rows: Rows) -> list[tuple[Any, ...]]:
        values = [
            column(each.outcome, scope, self.situation, rows)
            if isinstance(each, Refers)
            else fact_degrees(each, scope, self.situation, rows)
            for each in constants
        ]
        return list(zip(*values, strict=True)) if constants else [()] * len(rows)


def _slots(atoms: Iterable[Atom | None], slots: dict[Any, int]) -> tuple[int, ...]:
    return tuple([ABSENT if atom is None else slots.setdefault(atom, len(slots)) for atom in atoms])


def _join(names: list[str], left: Bindings, group: Sequence[str], right: Bindings) -> Bindings:
    """Pair up tuples that agree on the variables that they share. A pair is active where both are."""
    require_room(len(left) * len(right), group)
    shared = [(names.index(name), place) for place, name in enumerate(group) if name in names]
    fresh = [place for place, name in enumerate(group) if name not in names]
    return {
        first + tuple(second[place] for place in fresh): conjoin("min", a, b)
        for first, a in left.items()
        for second, b in right.items()
        if all(first[i] == second[j] for i, j in shared)
    }
