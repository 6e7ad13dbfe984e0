"""Explaining and diagnosing answers."""

from collections.abc import Iterable

from fmebn.errors import Location
from fmebn.knowledge_base.classifying import Classifying
from fmebn.knowledge_base.querying import Querying
from fmebn.ontology.names import Atom
from fmebn.reasoner.analysis.conflict import Conflict, conflict
from fmebn.reasoner.analysis.explaining import explain
from fmebn.reasoner.analysis.explanation import Explanation
from fmebn.reasoner.analysis.information import Joint, joint_posterior
from fmebn.reasoner.analysis.maximising import BelStar, MostProbable, bel_star, most_probable
from fmebn.reasoner.analysis.sensitivity import SPREAD, Sensitivity
from fmebn.reasoner.analysis.theories import TheoryInquiry
from fmebn.store.layout import ledger_node
from fmebn.store.ledger import place_of


class Analysing(Querying, Classifying):
    def bel_star(self, atom: str | Atom) -> BelStar:
        """Return each state's share of the best explanations.

        They range over the ancestors of the atom and of the findings that it reaches, which `over` lists.
        """
        network = self.ground(atom)
        return bel_star(network.case, network.numbers[network.targets[0]])

    def most_probable(self, *atoms: str | Atom) -> MostProbable:
        """Return the likeliest joint state of these atoms, and of the other variables in their network."""
        return most_probable(self.ground(*atoms).case)

    def joint(self, *atoms: str | Atom) -> Joint:
        """Return the probability of each combination of the atoms' states."""
        network = self.ground(*atoms)
        return joint_posterior(network.case, [network.numbers[atom] for atom in network.targets])

    def conflict(self, atom: str | Atom) -> Conflict:
        """Return the probability of the findings that reach an atom, and how far they speak against each other."""
        with self._lock:
            return conflict(self._inquiry(atom).with_ancestors())

    def value_of_information(self, atom: str | Atom) -> dict[str, float]:
        """Return the bits that observing each variable is expected to give about the atom, largest first."""
        with self._lock:
            return self._inquiry(atom).value_of_information()

    def sensitivity(self, atom: str | Atom, state: str | None = None, *, spread: float = SPREAD) -> Sensitivity:
        """Rank the theory's parameters by how far they move a state's probability, by default the likeliest's.

        Each is moved both ways, by `spread` times its distance from 0 or 1, in all its instances at once.
        """
        with self._lock:
            return self._inquiry(atom).sensitivity(state, spread)

    def explain(
        self,
        atom: str | Atom,
        state: str | None = None,
        *,
        about: Iterable[str | Atom] = (),
        bel_star: bool = False,
        sensitivity: bool = False,
        exact: bool = False,
        seed: int = 0,
    ) -> Explanation:
        """Say why a state, by default the likeliest, has its probability.

        Of the findings with no effect, it lists those near the query, those assumed, and those on the atoms `about`.
        """
        with self._lock:
            inquiry = self._inquiry(atom, [about] if isinstance(about, str | Atom) else about)
            return explain(inquiry, state, maximise=bel_star, sensitivity=sensitivity, exact=exact, seed=seed)

    def _inquiry(self, atom: str | Atom, about: Iterable[str | Atom] = ()) -> TheoryInquiry:
        watched = [*map(self.atom, about), *self._assumed]
        return TheoryInquiry(self.model.grounder, self.facts, self.ground(atom), watched, self._place_of_finding)

    def _place_of_finding(self, atom: Atom) -> Location | None:
        *_, quad = self.facts.said(atom.variable, [atom.arguments])[0][0]
        at = place_of(self.quads, ledger_node(quad.triple, quad.graph_name))
        return Location(at.source, at.line) if at and at.line else None
