"""Builds SSFBNs: finds the relevant nodes, gives each its table, and lays them out for the engine."""

from collections.abc import Sequence

import numpy as np

from fmebn import collector
from fmebn.errors import ImpossibleFindings, ModelError, QueryError, listing, unknown
from fmebn.ontology.distributions import Unusable
from fmebn.ontology.expressions import Holds, Takes
from fmebn.ontology.facts import Facts
from fmebn.ontology.names import Atom, written
from fmebn.ontology.scales import Floats
from fmebn.ontology.theory import Theory
from fmebn.reasoner.grounding.chains import Link, detached
from fmebn.reasoner.grounding.descent import Arcs
from fmebn.reasoner.grounding.families import Families
from fmebn.reasoner.grounding.relevance import Walk
from fmebn.reasoner.grounding.situation import Situation, Summaries
from fmebn.reasoner.grounding.ssfbn import SSFBN, finding_text
from fmebn.reasoner.grounding.tables import Tables
from fmebn.reasoner.inference.compiler import note_query
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import Evidence, clash, propagate


class Grounder:
    """Grounds one theory, against any facts. What depends on the theory alone is prepared once and kept."""

    def __init__(self, theory: Theory, tables: Tables | None = None) -> None:
        self.theory = theory
        self.families, self.arcs, self.tables = Families(theory), Arcs(theory), tables or Tables()
        self.plain_atoms = [Atom(name, ()) for name, resident in theory.variables.items() if not resident.arguments]
        self._summaries: Summaries = {}
        self._state_types: dict[str, list[str]] = {}

    def situation(self, facts: Facts) -> Situation:
        return Situation(self.theory, facts, self._summaries)

    @collector.paused()
    def ground(self, facts: Facts, targets: Sequence[Atom], checked: Sequence[Atom] = ()) -> SSFBN:
        """Return the smallest network that gives the posteriors of `targets`.

        It also holds whatever decides whether the findings on the atoms in `checked` are possible.
        """
        if targets:
            note_query()
        situation = self.situation(facts)
        self.require_entities(situation, targets)
        walk = Walk(self.families, self.arcs, situation)
        inner = walk.relevant(targets, checked)
        numbers = {atom: number for number, atom in enumerate(inner)}
        for atom in (*targets, *(parent for each in inner for parent in walk.families[each].parents)):
            numbers.setdefault(atom, len(numbers))
        atoms = list(numbers)
        parents: list[Sequence[int]] = [()] * len(atoms)
        tables: list[Floats] = [np.empty(0)] * len(atoms)
        owners = list(range(len(atoms)))
        families = [walk.families[atom] for atom in inner]
        arcs = [[numbers[parent] for parent in family.parents] for family in families]
        for number, (atom, slots) in enumerate(zip(inner, map(list, arcs), strict=True)):
            *chain, own = self._links(walk, atom)
            for link in chain:
                parents.append([slots[slot] for slot in link.parents])
                tables.append(link.table)
                owners.append(number)
                slots.append(len(tables) - 1)
            parents[number], tables[number] = [slots[slot] for slot in own.parents], own.table
        _require_acyclic(self.theory, atoms, arcs)

        # A crisp finding on the edge shields the query from its own parents, so any prior will do for it.
        edge = atoms[len(inner) :]
        walk.ground(edge)
        for number, atom in enumerate(edge, len(inner)):
            count = len(situation.domain(atom.variable).states)
            tables[number] = np.full(count, 1 / count)
            if not self.theory.variables[atom.variable].find(Unusable):
                _require_possible(walk, atom, self._links(walk, atom))
        domains = {variable: situation.domain(variable) for variable in {atom.variable for atom in atoms}}
        observations = {
            number: walk.observations[atom] for atom, number in numbers.items() if atom in walk.observations
        }
        return SSFBN(
            self.theory, tuple(targets), numbers, families, domains, observations, Layout(parents, tables), owners
        )

    def doubtful(self, facts: Facts, atoms: Sequence[Atom]) -> list[Atom]:
        """Return those of `atoms` that have a finding which some states of their parents would make impossible."""
        walk = Walk(self.families, self.arcs, self.situation(facts))
        walk.look_up(atoms)
        usable = [atom for atom in walk.observations if not self.theory.variables[atom.variable].find(Unusable)]
        return [atom for atom in walk.ground(usable) if _is_doubtful(walk, atom, self._links(walk, atom))]

    def _links(self, walk: Walk, atom: Atom) -> tuple[Link, ...]:
        population = tuple(map(walk.situation.version, self._types_of_states(atom.variable)))
        return self.tables.links(walk.situation, atom, walk.families[atom], population)

    def _types_of_states(self, variable: str) -> list[str]:
        """Return the entity types whose members are the states of this variable or of one that it may depend on."""
        if variable not in self._state_types:
            theory = self.theory
            used = [variable, *(parent.variable for parent in theory.variables[variable].parents)]
            used += [part.variable for formula in theory.homes[variable].context for part in formula.find(Takes)]
            self._state_types[variable] = sorted({theory.variables[name].entity_type for name in used} - {""})
        return self._state_types[variable]

    def require_entities(self, situation: Situation, targets: Sequence[Atom]) -> None:
        for atom in targets:
            for kind, entity in zip(self.theory.signatures[atom.variable], atom.arguments, strict=True):
                if not self._has_type(situation, entity, kind):
                    others = [each.name for each in self.theory.types if self._has_type(situation, entity, each.name)]
                    wrong = f"{written(entity)} has type {others[0]}, where {kind} is needed" if others else ""
                    raise QueryError(f"{atom}: {wrong or unknown(kind, entity, situation.members(kind, 10_000))}")

    def _has_type(self, situation: Situation, entity: str, kind: str) -> bool:
        if situation.memberships(kind, [entity])[0]:
            return True
        return not self.theory.type_named[kind].ordered and situation.facts.memberships(kind, [entity])[0] is not None


def _require_acyclic(theory: Theory, atoms: list[Atom], parents: list[list[int]]) -> None:
    """Peel off nodes that have no children left; any that remain lie on a cycle or above one."""
    children = [0] * len(atoms)
    for own in parents:
        for parent in own:
            children[parent] += 1
    free = [number for number, count in enumerate(children) if not count]
    for number in free:
        for parent in parents[number] if number < len(parents) else ():
            children[parent] -= 1
            if not children[parent]:
                free.append(parent)
    if len(free) == len(atoms):
        return
    child_of = {parent: child for child, own in enumerate(parents) if children[child] for parent in own}
    path: dict[int, int] = {}
    node = next(iter(child_of))
    while node not in path:
        path[node] = len(path)
        node = child_of[node]
    raise _cycle_error(theory, [atoms[number] for number in list(path)[path[node] :]])


def _cycle_error(theory: Theory, cycle: list[Atom]) -> ModelError:
    """Name the nodes, and the relations and variables by which their contexts choose parents."""
    names = list(map(str, cycle))
    formulas = [each for name in {atom.variable for atom in cycle} for each in theory.homes[name].context]
    choosers = {part.relation for formula in formulas for part in formula.find(Holds)}
    choosers.update(part.variable for formula in formulas for part in formula.find(Takes))
    advice = f"; check what is stated, or left unknown, of {listing(sorted(choosers))}" if choosers else ""
    route = " -> ".join(names) if len(names) < 9 else listing(names)
    return ModelError(f"the ground variables form a cycle: {route} -> {names[0]}{advice}")


def _is_doubtful(walk: Walk, atom: Atom, links: Sequence[Link]) -> bool:
    return not (links[-1].table @ walk.observations[atom].weights).all()


def _require_possible(walk: Walk, atom: Atom, links: Sequence[Link]) -> None:
    """Check a crisp finding against the findings on its parents, whatever the other parents may be."""
    if not _is_doubtful(walk, atom, links):
        return
    members = [*walk.families[atom].parents]
    sizes = [len(walk.situation.domain(parent.variable).states) for parent in members]
    layout = detached(links, sizes)
    named = {**dict(enumerate(members)), len(layout) - 1: atom}
    evidence = Evidence(
        {}, {n: walk.observations[each].weights for n, each in named.items() if each in walk.observations}
    )
    if not propagate(layout, evidence, ()).possible:
        raise ImpossibleFindings.among(
            [finding_text(named[n], walk.observations[named[n]]) for n in clash(layout, evidence)]
        )
