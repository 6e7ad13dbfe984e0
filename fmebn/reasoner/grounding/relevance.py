"""Finds the ground nodes that a query needs: Bayes-ball, over a graph that is never built whole.

Those nodes are the part of the ancestral graph of the query and the findings that stays connected to the query once
the arcs out of crisp findings are cut. A fuzzy finding is an observed child of its node, so it cuts nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from fmebn import limits
from fmebn.errors import TooLarge
from fmebn.ontology.names import Arguments, Atom
from fmebn.progress import report
from fmebn.reasoner.grounding.contexts import Bindings, Search
from fmebn.reasoner.grounding.descent import Arcs, Descent
from fmebn.reasoner.grounding.families import Families, Family
from fmebn.reasoner.grounding.situation import Observation, Situation


class Walk:
    """One query's exploration. `families` may hold more nodes than turn out to be relevant."""

    def __init__(self, grounder: Families, arcs: Arcs, situation: Situation) -> None:
        self.grounder, self.situation = grounder, situation
        self.descent = Descent(arcs, situation)
        self.families: dict[Atom, Family] = {}
        self.observations: dict[Atom, Observation] = {}
        self.crisp: set[Atom] = set()
        self._looked_up: set[Atom] = set()
        self._children: dict[Atom, list[Atom]] = defaultdict(list)
        self._solved: dict[Search, dict[Arguments, Bindings]] = {}

    def relevant(self, targets: Sequence[Atom], checked: Sequence[Atom] = ()) -> list[Atom]:
        """Return the nodes whose tables matter to `targets`, or to whether the findings on `checked` are possible."""
        self.look_up(targets)
        starts = [*(atom for atom in targets if atom not in self.crisp), *checked]
        self._ground_ancestors(starts)
        reached = dict.fromkeys(starts)
        queue = list(reached)
        while queue:
            for atom in queue:  # The queue grows as the loop runs.
                around = [parent for parent in self.families[atom].parents if parent not in self.crisp]
                for other in around if atom in self.crisp else around + self._children.get(atom, []):
                    if other not in reached:
                        reached[other] = None
                        queue.append(other)
            fresh = self._ground_ancestors(
                self.descent.findings_below(atom for atom in queue if atom not in self.crisp)
            )
            queue = [a for a in fresh if any(p in reached and p not in self.crisp for p in self.families[a].parents)]
            reached.update(dict.fromkeys(queue))
        return list(reached)

    def look_up(self, atoms: Iterable[Atom]) -> None:
        fresh = [atom for atom in atoms if atom not in self._looked_up]
        self._looked_up.update(fresh)
        if len(self._looked_up) > limits.GROUND_NODES:
            raise TooLarge(
                f"this query reaches more than {limits.GROUND_NODES:,} ground variables, such as {fresh[-1]}"
            )
        for variable, some in _by_variable(fresh).items():
            for atom, evidence in zip(
                some, self.situation.findings(variable, [atom.arguments for atom in some]), strict=True
            ):
                if evidence is not None:
                    observation = self.observations[atom] = self.situation.observation(atom, evidence)
                    if observation.state is not None:
                        self.crisp.add(atom)

    def ground(self, atoms: Iterable[Atom]) -> list[Atom]:
        """Find the families of those atoms that have none yet, and return those atoms."""
        fresh = [atom for atom in dict.fromkeys(atoms) if atom not in self.families]
        for variable, some in _by_variable(fresh).items():
            families = self.grounder.of(self.situation, variable, [atom.arguments for atom in some], self._solved)
            for atom, family in zip(some, families, strict=True):
                self.families[atom] = family
                for parent in family.parents:
                    self._children[parent].append(atom)
        self.look_up([*fresh, *(parent for atom in fresh for parent in self.families[atom].parents)])
        return fresh

    def _ground_ancestors(self, atoms: Iterable[Atom]) -> list[Atom]:
        grounded: list[Atom] = []
        while wave := self.ground(atoms):
            grounded += wave
            report("Grounding", len(self.families))
            atoms = [parent for atom in wave for parent in self.families[atom].parents if parent not in self.crisp]
        return grounded


def _by_variable(atoms: Iterable[Atom]) -> dict[str, list[Atom]]:
    groups = defaultdict(list)
    for atom in atoms:
        groups[atom.variable].append(atom)
    return groups
