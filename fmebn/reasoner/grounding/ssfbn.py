"""The situation-specific fuzzy Bayesian network that one query is answered on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fmebn.ontology.evidence import Domain, FixedMarginal, Mixture, Stated
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory
from fmebn.pictures.svg import draw
from fmebn.reasoner.grounding.families import Family
from fmebn.reasoner.grounding.situation import Observation
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.plans import Plan, plan_for
from fmebn.reasoner.inference.propagation import Evidence, Marginals, propagate


class GroundNode(NamedTuple):
    """One node, as people see it.

    `bindings` are the values of the fragment's other ordinary variables that its table depends on, each with its
    degree, which is None where it depends on uncertain variables. A node `on_edge` has a crisp finding that hides
    its parents from the query.
    """

    atom: Atom
    fragment: str
    states: tuple[str, ...]
    parents: tuple[Atom, ...]
    finding: Finding | None
    bindings: tuple[tuple[dict[str, str], float | None], ...]
    uses_default: bool
    on_edge: bool


def finding_text(atom: Atom, observation: Observation) -> str:
    return statement_text(Finding(atom.variable, atom.arguments, observation.evidence))


@dataclass(eq=False, repr=False)
class SSFBN(Mapping[str, GroundNode]):
    """A mapping from the name of each ground variable to its node.

    In `layout`, the ground variables come first, in the order of `numbers`: those that have `families`, then those
    on the edge. The auxiliary nodes of chains follow, and `owners` gives the variable that each one serves.
    """

    theory: Theory
    targets: tuple[Atom, ...]
    numbers: dict[Atom, int]
    families: list[Family]
    domains: dict[str, Domain]
    observations: dict[int, Observation]
    layout: Layout
    owners: list[int]

    @cached_property
    def atoms(self) -> list[Atom]:
        return list(self.numbers)

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {str(atom): number for atom, number in self.numbers.items()}

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __getitem__(self, name: str) -> GroundNode:
        return self.node(self._by_name[name if name in self._by_name else name.replace(", ", ",")])

    def __repr__(self) -> str:
        return f"<SSFBN of {len(self)} nodes for {', '.join(map(str, self.targets[:5]))}>"

    def node(self, number: int) -> GroundNode:
        atom, seen = self.atoms[number], self.observations.get(number)
        family = self.families[number] if number < len(self.families) else None
        bindings = tuple(
            (dict(zip(crowd.names, values, strict=True)), degree if isinstance(degree, float) else None)
            for crowd, found in (family.bindings if family else ())
            for values, degree in found.items()
        )
        return GroundNode(
            atom,
            self.theory.homes[atom.variable].name,
            self.domains[atom.variable].states,
            family.parents if family else (),
            Finding(atom.variable, atom.arguments, seen.evidence) if seen else None,
            bindings,
            family is not None and family.shape.members is None,
            family is None,
        )

    @property
    def arcs(self) -> list[tuple[int, int]]:
        """The (parent, child) pairs of ground variables, by number."""
        return [
            (self.numbers[parent], child) for child, family in enumerate(self.families) for parent in family.parents
        ]

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(
            {number: seen.state for number, seen in self.observations.items() if seen.state is not None},
            {number: seen.weights for number, seen in self.observations.items() if seen.state is None},
        )

    def name_of(self, number: int) -> str:
        """Name any node of the layout; an auxiliary one goes by the variable that it serves."""
        return str(self.atoms[self.owners[number]])

    def plan(self) -> Plan:
        """Return the plan that answers the query. Printing it shows its cost."""
        return plan_for(self.layout, *self.evidence, tuple(self.numbers[atom] for atom in self.targets))

    @cached_property
    def stated(self) -> dict[int, Stated]:
        """The findings that state a posterior. `evidence` holds their weights, which are not likelihoods."""
        return {
            number: seen.evidence
            for number, seen in self.observations.items()
            if seen.state is None and isinstance(seen.evidence, Stated)
        }

    @cached_property
    def case(self) -> Case:
        """The network as the analyses take it."""
        atoms, observations = self.atoms, self.observations
        return Case(
            self.layout,
            self.evidence,
            list(self),
            [self.domains[atom.variable].states for atom in atoms],
            self.owners,
            lambda number: finding_text(atoms[number], observations[number]),
            frozenset(number for number, each in self.stated.items() if isinstance(each, FixedMarginal)),
            frozenset(number for number, each in self.stated.items() if isinstance(each, Mixture)),
        )

    def marginals(self, atoms: Sequence[Atom]) -> Marginals:
        """Propagate exactly. Raises `ImpossibleFindings`, or `TooLarge` before any memory is taken."""
        targets = tuple([self.numbers[atom] for atom in atoms])
        if self.stated and targets:
            return self.case.marginals(targets)
        result = propagate(self.layout, self.evidence, targets, name=self.name_of)
        if not result.possible:
            raise self.case.impossible()
        return result

    def beliefs(self, *, exact: bool = False, seed: int = 0) -> dict[str, Belief]:
        """Return the posterior of every node: by sampling if that is past the memory budget, unless `exact`."""
        return dict(zip(self, self.case.beliefs(range(len(self)), exact=exact, seed=seed), strict=True))

    def to_svg(self) -> str:
        """Draw the network, with belief bars."""
        targets = {self.numbers[atom] for atom in self.targets}
        beliefs = enumerate(self.beliefs().values())
        return draw([each.card(target=n in targets, observed=n in self.observations) for n, each in beliefs], self.arcs)

    _repr_svg_ = to_svg
