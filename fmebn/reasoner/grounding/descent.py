"""Finds the findings that may lie below a ground node, without grounding anything on the way.

Ground nodes are pushed down the theory's arcs as patterns, which keep as many arguments as indexes can follow, and
the store is asked which findings match. Unobserved descendants, however many, cost nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fmebn.ontology.expressions import Aggregate, Argument, Entity, Known, Ordinary, Takes
from fmebn.ontology.facts import Pattern
from fmebn.ontology.names import Atom
from fmebn.ontology.theory import Fragment, Resident, Theory
from fmebn.reasoner.grounding.contexts import Search, conditions
from fmebn.reasoner.grounding.proposals import projection
from fmebn.reasoner.grounding.situation import Situation

EXACT_STEPS = 6
"""Recursion is followed step by step this far, as a crisp finding may end it; then all steps are taken at once."""


class Arc:
    """One place where a child may use a variable: as a parent, or as an uncertain part of its context."""

    def __init__(self, fragment: Fragment, child: Resident, arguments: Sequence[Argument], tnorm: str) -> None:
        self.fragment, self.child, self.arguments, self.tnorm = fragment, child, arguments, tnorm
        self._searches: dict[tuple[str, ...], Search] = {}

    def follow(self, situation: Situation, patterns: Iterable[Pattern], exact: bool) -> Iterator[Pattern]:
        """Yield patterns that match at least every child of a node that matches `patterns`."""
        by_names = defaultdict(list)
        for pattern in patterns:
            if (values := self._unified(situation, pattern, exact)) is not None:
                by_names[tuple(values)].append(tuple(values.values()))
        own = self.child.arguments
        for names, rows in by_names.items():
            if all(name in names for name in own):
                yield from map(projection([names.index(name) for name in own]), rows)
                continue
            if (search := self._searches.get(names)) is None:
                tests = conditions(self.fragment.context)
                search = self._searches[names] = Search(
                    tests, self.fragment.types, names, own, self.tnorm, complete=False
                )
            spots = [search.wanted.index(name) if name in search.wanted else None for name in own]
            for found in search.run(situation, list(map(search.key, rows))).values():
                yield from (tuple([None if spot is None else row[spot] for spot in spots]) for row in found)

    def _unified(self, situation: Situation, pattern: Pattern, exact: bool) -> dict[str, str] | None:
        """Return what a parent that matches the pattern says of the ordinary variables, or None if none can."""
        values: dict[str, str] = {}
        for argument, entity in zip(self.arguments, pattern, strict=True):
            if entity is None:
                continue
            if isinstance(argument, Entity) and argument.name != entity:
                return None
            if (
                isinstance(argument, Ordinary)
                and argument.name in self.fragment.types
                and (exact or not argument.previous)
            ):
                value = (
                    situation.shifted(self.fragment.types[argument.name], entity, 1) if argument.previous else entity
                )
                if value is None or values.setdefault(argument.name, value) != value:
                    return None
        return values


class Arcs:
    """The arcs of a theory, by the variable that they leave."""

    def __init__(self, theory: Theory) -> None:
        self.leaving: dict[str, list[Arc]] = defaultdict(list)
        for fragment, resident in theory.residents():
            tnorm = theory.domains[resident.name].tnorm
            uses = [(parent.variable, parent.arguments) for parent in resident.parents]
            if resident.parents or resident.default or resident.rules or resident.find(Aggregate):
                outside_known = (
                    part for each in fragment.context for part in each.walk(lambda v: not isinstance(v, Known))
                )
                uses += [(part.variable, part.arguments) for part in outside_known if isinstance(part, Takes)]
            for variable, arguments in dict.fromkeys(uses):
                self.leaving[variable].append(Arc(fragment, resident, arguments, tnorm))
        self._below: dict[str, list[str]] = {}

    def below(self, variable: str) -> list[str]:
        """Return a variable and all that descend from it."""
        if variable not in self._below:
            found, seen = [variable], {variable}
            for each in found:
                fresh = {arc.child.name for arc in self.leaving.get(each, ())} - seen
                seen |= fresh
                found += fresh
            self._below[variable] = found
        return self._below[variable]


class Descent:
    """Remembers, for one query, which patterns have been pushed down."""

    def __init__(self, arcs: Arcs, situation: Situation) -> None:
        self.arcs, self.situation = arcs, situation
        self._pushed: dict[str, set[Pattern]] = defaultdict(set)
        self._leads: dict[str, bool] = {}

    def findings_below(self, atoms: Iterable[Atom]) -> list[Atom]:
        """Return at least every finding not yet returned that an unobserved path leads down to from `atoms`."""
        wave: dict[str, list[Any]] = defaultdict(list)
        for variable, arguments in atoms:
            if arguments not in self._pushed[variable]:
                self._pushed[variable].add(arguments)
                wave[variable].append(arguments)
        found: list[Atom] = []
        depth = 0
        while wave:
            reached: dict[str, dict[Pattern, None]] = defaultdict(dict)
            for variable, patterns in wave.items():
                for arc in self.arcs.leaving.get(variable, ()):
                    if self._leads_to_findings(child := arc.child.name):
                        pushed = self._pushed[child]
                        reached[child].update(
                            (p, None)
                            for p in arc.follow(self.situation, patterns, depth < EXACT_STEPS)
                            if p not in pushed
                        )
            wave = {
                variable: self._visit(variable, list(patterns), found)
                for variable, patterns in reached.items()
                if patterns
            }
            depth += 1
        return found

    def _visit(self, variable: str, patterns: list[Pattern], found: list[Atom]) -> list[Pattern]:
        """Note the findings that match, and return the patterns that a crisp finding does not stop."""
        self._pushed[variable].update(patterns)
        partial = [pattern for pattern in patterns if None in pattern]
        whole: list[Any] = [pattern for pattern in patterns if None not in pattern]
        found += [Atom(variable, own) for each in self.situation.matching(variable, partial) for own in each]
        findings = self.situation.findings(variable, whole)
        found += [Atom(variable, own) for own, evidence in zip(whole, findings, strict=True) if evidence is not None]
        if not self.arcs.leaving.get(variable):
            return []
        return partial + [
            own for own, state in zip(whole, self.situation.outcomes(variable, whole), strict=True) if state is None
        ]

    def _leads_to_findings(self, variable: str) -> bool:
        if variable not in self._leads:
            self._leads[variable] = any(map(self.situation.has_findings, self.arcs.below(variable)))
        return self._leads[variable]
