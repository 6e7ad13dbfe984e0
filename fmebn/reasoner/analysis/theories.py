"""A question about a theory. Withdrawing a finding may open paths or unsettle a context, so it is grounded again."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from fmebn.errors import Location
from fmebn.ontology.expressions import Takes
from fmebn.ontology.facts import Facts
from fmebn.ontology.names import Atom
from fmebn.reasoner.analysis import surroundings
from fmebn.reasoner.analysis.explaining import UNANSWERABLE, UNCONNECTED, Inquiry, blocked
from fmebn.reasoner.analysis.explanation import Fuzzification, NodeReport, RowTrace
from fmebn.reasoner.analysis.information import value_of_information
from fmebn.reasoner.analysis.parameters import theory_sensitivity
from fmebn.reasoner.analysis.screening import Screen
from fmebn.reasoner.analysis.sensitivity import Sensitivity
from fmebn.reasoner.analysis.tracing import fuzzifications, row_traces
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.grounding.ssfbn import SSFBN, finding_text
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.inference.case import Case


class TheoryInquiry(Inquiry):
    """`network` has the one target. `about` names findings to account for, wherever they are."""

    def __init__(
        self,
        grounder: Grounder,
        facts: Facts,
        network: SSFBN,
        about: Sequence[Atom],
        place: Callable[[Atom], Location | None],
    ) -> None:
        super().__init__(network.case, network.numbers[network.targets[0]])
        self.grounder, self.facts, self.network, self.about, self.place = grounder, facts, network, about, place
        self.situation = grounder.situation(facts)
        formulas = (formula for fragment in network.theory.fragments for formula in fragment.context)
        self.contexts = {part.variable for formula in formulas for part in formula.find(Takes)}
        self.atoms: dict[str, Atom] = {}
        self.blockers: dict[Atom, list[str]] = {}
        """For findings that came into reach when one other was withdrawn, the wording of those others."""

    @cached_property
    def findings(self) -> dict[str, str]:
        found = [self.network.atoms[number] for number in sorted(self.network.observations)]
        if self.contexts:  # A finding that settles a context leaves no node, so watch what the grounder reads.
            read: dict[Atom, bool] = {}
            self._grounded(lambda atom: read.setdefault(atom, True))
            found += [atom for atom in read if atom.variable in self.contexts]
        return dict(map(self._worded, found))

    def _worded(self, atom: Atom) -> tuple[str, str]:
        self.atoms[str(atom)] = atom
        (evidence,) = self.situation.findings(atom.variable, [atom.arguments])
        assert evidence is not None
        return str(atom), finding_text(atom, self.situation.observation(atom, evidence))

    def _grounded(self, shows: Callable[[Atom], bool], checked: Sequence[Atom] = ()) -> SSFBN:
        return self.grounder.ground(Screen(self.facts, self.contexts, shows), self.network.targets, checked)

    def is_local(self, name: str) -> bool:
        variable, number = self.atoms[name].variable, self.case.numbers.get(name)
        if number is None or number >= len(self.network.families):
            return False
        return number in self.case.evidence.weights or (
            not self.grounder.arcs.leaving.get(variable) and (variable not in self.contexts)
        )

    def without(self, names: Collection[str]) -> Case:
        if all(map(self.is_local, names)):
            return super().without(names)
        hidden = {self.atoms[name] for name in names}
        wider = self._grounded(lambda atom: atom not in hidden)
        for number in wider.observations if len(names) == 1 else ():
            self.blockers.setdefault(wider.atoms[number], []).extend(self.findings[name] for name in names)
        return wider.case

    def only(self, names: Collection[str]) -> Case:
        return self._grounded({self.atoms[name] for name in names}.__contains__).case

    def with_ancestors(self) -> Case:
        shown = {self.atoms[name]: None for name in self.findings}
        return self._grounded(shown.__contains__, list(shown)).case

    def value_of_information(self) -> dict[str, float]:
        more = surroundings.unobserved_descendants(self.grounder, self.situation, self.network)
        wider = self.grounder.ground(self.facts, [*self.network.atoms, *more]).case
        return value_of_information(wider, wider.numbers[self.name], range(len(wider.names)))

    def sensitivity(self, state: str | None, spread: float) -> Sensitivity:
        return theory_sensitivity(self.network, self.facts, state, spread)

    def unreached(self) -> Iterator[tuple[str, str, str]]:
        asked = [atom for atom in self.about if self.situation.findings(atom.variable, [atom.arguments])[0]]
        others = (
            atom
            for each in (self.blockers, surroundings.nearby_findings(self.situation, self.network))
            for atom in each
        )
        outside = (atom for atom in others if str(atom) not in self.findings)
        for atom in dict.fromkeys([*asked, *islice(outside, surroundings.FINDINGS)]):
            if str(atom) not in self.findings:
                with suppress(*UNANSWERABLE):  # Trouble in a part that the query does not need is for `check`.
                    yield (*self._worded(atom), self._why_unreached(atom))

    def _why_unreached(self, atom: Atom) -> str:
        if atom in self.blockers:
            return blocked(self.blockers[atom])
        return surroundings.failed_context(self.grounder, self.situation, self.network, atom) or UNCONNECTED

    def source(self, name: str) -> str:
        return str(self.place(self.atoms[name]) or "")

    def node(self, number: int, belief: Belief) -> NodeReport:
        node = self.network.node(number)
        parents = tuple(map(str, node.parents))
        return NodeReport(belief, parents, self.said(number), node.fragment, node.bindings, node.uses_default)

    def fuzzifications(self) -> Iterator[Fuzzification]:
        return fuzzifications(self.network)

    def traces(self, beliefs: Sequence[Belief]) -> Iterator[RowTrace]:
        return row_traces(self.network, self.situation, beliefs)
