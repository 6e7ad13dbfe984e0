"""Reads the triples of a PR-OWL 1 file into an outline."""

from collections.abc import Iterable
from typing import Any

from pyoxigraph import NamedNode, Triple

from fmebn.errors import Location
from fmebn.ontology.prowl.individuals import PROWL1, Individuals
from fmebn.ontology.prowl.outline import Budget, Call, Outline, OutlineFragment, OutlineResident
from fmebn.ontology.rdf.vocabulary import RDFS


class Prowl1(Individuals):
    def __init__(self, triples: Iterable[Triple], source: str) -> None:
        super().__init__(triples)
        self.source = source
        self.budget = Budget(source)

    def outline(self) -> Outline:
        theory = max(self.instances(PROWL1.MTheory), key=lambda each: len(self.linked(each, "hasMFrag", "isMFragOf")))
        supertypes: dict[str, str] = {}
        entities = {}
        classes = [PROWL1.ObjectEntity]
        for above in classes:
            for below in sorted(self.subjects(RDFS.subClassOf, above), key=str):
                if isinstance(below, NamedNode) and below not in classes:
                    classes.append(below)
                    supertypes[self.name(below)] = "" if above == classes[0] else self.name(above)
                    entities[self.name(below)] = self.names(self.instances(below))
        fragments = self.linked(theory, "hasMFrag", "isMFragOf") or self.instances(PROWL1.Domain_MFrag)
        return Outline(
            self.name(theory),
            self.source,
            supertypes,
            entities,
            tuple(map(self.fragment, fragments)),
            self.note(theory),
        )

    def fragment(self, node: Any) -> OutlineFragment:
        variables = {
            self.term(variable): self.first_name(variable, "isSubsBy", "subsOVar").removesuffix("_label")
            for variable in self.linked(node, "hasOVariable", "isOVariableIn")
        }
        contexts = self.linked(node, "hasContextNode", "isContextNodeIn")
        roots = [each for each in contexts if not self.linked(each, "isInnerTermOf", "hasInnerTerm")]
        return OutlineFragment(
            self.name(node),
            variables,
            {self.name(each): call for each in roots if (call := self.call(each)).function},
            tuple(map(self.resident, self.linked(node, "hasResidentNode", "isResidentNodeIn"))),
            self.note(node),
            {self.name(each): self.call(each) for each in self.linked(node, "hasInputNode", "isInputNodeIn")},
        )

    def resident(self, node: Any) -> OutlineResident:
        states = self.names(self.linked(node, "hasPossibleValues", "isPossibleValueOf"))
        of_entities = len(states) == 1 and states[0].endswith("_label")
        return OutlineResident(
            self.name(node),
            tuple(str(argument) for argument in self.call(node).arguments),
            () if of_entities else tuple(states),
            states[0].removesuffix("_label") if of_entities else "",
            tuple(self.call(parent) for parent in self.linked(node, "hasParent", "isParentOf") if parent != node),
            self.script(self.linked(node, "hasProbDist", "isProbDistOf")),
            self.note(node),
            Location(f"{self.source} ({self.name(node)})"),
            self.refusal(node),
        )

    def call(self, node: Any, depth: int = 0) -> Call:
        """Read a resident, an input or a context node as a function and its arguments."""
        self.budget.spend(self.name(node), depth)
        terms = [
            term
            for argument in self.in_order(self.linked(node, "hasArgument", "isArgumentOf"), "hasArgNumber")
            for term in self.linked(argument, "hasArgTerm", "isArgTermIn")[:1]
        ]
        function = (
            self.name(node)
            if self.linked(node, "isResidentNodeIn", "hasResidentNode")
            else self.first_name(node, "isContextInstanceOf", "hasContextInstance")
            or self.first_name(node, "isInputInstanceOf", "hasInputInstance")
        )
        return Call(
            function, tuple(self.call(t, depth + 1) if "Context" in self.kinds(t) else self.term(t) for t in terms)
        )

    def first_name(self, node: Any, link: str, inverse: str) -> str:
        return "".join(self.names(self.linked(node, link, inverse))[:1])

    def term(self, node: Any) -> str:
        return self.name(node).rpartition(".")[2] if "OVariable" in self.kinds(node) else self.name(node)
