"""Reads the triples of a PR-OWL 2 or PR-OWL 2 RL file into an outline."""

from collections.abc import Sequence
from typing import Any

from pyoxigraph import NamedNode, Triple

from fmebn.errors import Location
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.prowl.assertions import Assertions, Mapping, Role
from fmebn.ontology.prowl.individuals import PROWL2, PROWL2_RL, Individuals, in_vocabulary
from fmebn.ontology.prowl.outline import ABSURD, WORLD, Budget, Call, Outline, OutlineFragment, OutlineResident
from fmebn.ontology.rdf.terms import local_name
from fmebn.ontology.rdf.vocabulary import EXPORT, OWL, RDF, RDFS, XSD


class Prowl2(Individuals):
    def __init__(self, triples: Sequence[Triple], source: str) -> None:
        super().__init__(triples)
        self.triples, self.source = triples, source
        self.budget = Budget(source)
        self.spellings: dict[str, str] = {
            super(Prowl2, self).name(node): real.value for node, real in self.pairs(EXPORT.spelling)
        }
        """The real names of what was renamed on export."""
        theories = self.instances(PROWL2.MTheory) + self.instances(PROWL2_RL.MTheory)
        self.theory = max(theories, key=lambda each: len(self.linked(each, "hasMFrag", "isMFragOf")))
        self.fragments = self.linked(self.theory, "hasMFrag", "isMFragOf") or [
            each for vocabulary in (PROWL2, PROWL2_RL) for each in self.instances(vocabulary.DomainMFrag)
        ]
        self.nodes = [node for fragment in self.fragments for node in self.residents_of(fragment)]
        self.homes = {self.variable(node): self.name(node) for node in self.nodes}
        self.types = {term.value.strip() for _, term in self.pairs("isSubstitutedBy")} - {EXPORT.World.value}
        self.class_names = {local_name(each) for _, each in self.pairs("isSubstitutedBy")}
        self.class_names.update(local_name(each) for each in self.instances(OWL.Class))
        self.class_names.update(local_name(each) for each, _ in self.pairs(RDFS.subClassOf))
        self.class_names.update(local_name(each) for _, each in self.pairs(RDF.type) if not in_vocabulary(each))

    def name(self, node: Any) -> str:
        name = super().name(node)
        return self.spellings.get(name, name)

    def outline(self) -> Outline:
        fragments = tuple(map(self.fragment, self.fragments))
        residents = {resident.name: resident for fragment in fragments for resident in fragment.residents}
        bare = Outline(
            self.name(self.theory), self.source, {}, {}, fragments, self.note(self.theory), spellings=self.spellings
        )
        mappings = [each for node in self.nodes if (each := self.mapping(node, residents[self.name(node)]))]
        return Assertions(self.triples, self.theory, self.types).complete(bare, mappings)

    def residents_of(self, fragment: Any) -> list[Any]:
        return self.linked(fragment, "hasResidentNode", "isResidentNodeIn")

    def fragment(self, node: Any) -> OutlineFragment:
        variables = {
            self.term(variable): "".join(local_name(each) for each in self.linked(variable, "isSubstitutedBy")[:1])
            for variable in self.linked(node, "hasOrdinaryVariable", "isOrdinaryVariableIn")
        }
        contexts = self.linked(node, "hasContextNode", "isContextNodeIn")
        return OutlineFragment(
            self.name(node),
            {name: kind for name, kind in variables.items() if name != WORLD},
            {self.name(each): call for each in contexts if (call := self.node_call(each)).function},
            tuple(map(self.resident, self.residents_of(node))),
            self.note(node),
            {self.name(each): self.node_call(each) for each in self.linked(node, "hasInputNode", "isInputNodeIn")},
        )

    def resident(self, node: Any) -> OutlineResident:
        variable = self.variable(node)
        values = self.linked(variable, "hasPossibleValues")
        states, entity_type = self.names(values), ""
        if "BooleanRandomVariable" in self.kinds(variable) or XSD.boolean.value in [each.value for each in values]:
            states = list(BOOLEAN)
        elif len(states) == 1 and states[0] in self.class_names:
            self.types.add(values[0].value.strip())
            entity_type = states.pop()
        elif any(each.value.startswith(XSD.iri) for each in values):
            states = []
        if states and ABSURD not in states and not self.objects(variable, EXPORT.neverAbsurd):
            states.append(ABSURD)
        distributions = [
            each
            for owner in (node, variable)
            for each in self.linked(owner, "hasProbabilityDistribution", "isProbabilityDistributionOf")
        ]
        return OutlineResident(
            self.name(node),
            tuple(str(argument) for argument in self.node_call(node).arguments),
            tuple(states),
            entity_type,
            tuple(self.node_call(parent) for parent in self.linked(node, "hasParent", "isParentOf") if parent != node),
            self.script(distributions),
            self.note(node),
            Location(f"{self.source} ({self.name(node)})"),
            self.refusal(node),
        )

    def mapping(self, node: Any, resident: OutlineResident) -> Mapping | None:
        """Return how the node's findings are asserted, if the file says."""
        variable = self.variable(node)
        roles = {
            number.value.strip(): Role(each.value.strip(), link == "isSubjectIn")
            for argument in self.linked(variable, "hasArgument", "isArgumentOf")
            for number in self.linked(argument, "hasArgumentNumber")
            for link in ("isSubjectIn", "isObjectIn")
            for each in self.linked(argument, link)
        }
        places = tuple(roles.get(str(place)) for place, _ in enumerate(resident.arguments, 1))
        properties = self.linked(variable, "definesUncertaintyOf")
        return Mapping(resident, properties[0].value.strip(), places) if properties else None

    def expression(self, node: Any) -> Any:
        return next(iter(self.linked(node, "hasMExpression", "isMExpressionOf")), node)

    def function(self, expression: Any) -> Any:
        return next(iter(self.linked(expression, "typeOfMExpression", "isTypeOfMExpression")), None)

    def variable(self, node: Any) -> Any:
        return self.function(self.expression(node)) or node

    def node_call(self, node: Any) -> Call:
        """An input node whose expression names no variable may still be listed by its resident."""
        call = self.call(self.expression(node))
        origins = self.names(self.linked(node, "isInputInstanceOf", "hasInputInstance"))
        return call._replace(function=call.function or "".join(origins[:1]))

    def call(self, expression: Any, depth: int = 0) -> Call:
        self.budget.spend(self.name(expression), depth)
        terms = [
            term
            for argument in self.in_order(self.linked(expression, "hasArgument", "isArgumentOf"), "hasArgumentNumber")
            for term in self.linked(argument, "typeOfArgument", "isTypeOfArgumentIn")[:1]
            or self.linked(argument, "typeOfDataArgument")[:1]
        ]
        arguments = [self.call(term, depth + 1) if self.function(term) else self.term(term) for term in terms]
        function = self.function(expression)
        return Call(
            self.homes.get(function) or self.name(function) if function else "",
            tuple(each for each in arguments if each != WORLD),
        )

    def term(self, node: Any) -> str:
        """An ordinary variable goes by its short name, since an argument often points into another fragment."""
        if self.linked(node, "isSubstitutedBy") or self.linked(node, "isOrdinaryVariableIn", "hasOrdinaryVariable"):
            return local_name(node).rpartition(".")[2]
        return self.name(node) if isinstance(node, NamedNode) else str(node.value)
