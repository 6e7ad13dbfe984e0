"""Writes a document as plain PR-OWL 2 and its `.ubf`, and says what that loses."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode, Triple

from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.expressions import (
    And,
    Argument,
    Entity,
    Exists,
    Expression,
    Hedge,
    Holds,
    Implies,
    Known,
    Not,
    Or,
    Ordinary,
    OrdinaryVariable,
    Quantified,
    Same,
    Takes,
    Truth,
    conjuncts,
)
from fmebn.ontology.names import escaped
from fmebn.ontology.prowl.context_translation import with_known
from fmebn.ontology.prowl.individuals import PROWL2
from fmebn.ontology.prowl.outline import ABSURD, WORLD
from fmebn.ontology.prowl.script_writing import ScriptWriter
from fmebn.ontology.prowl.statement_export import StatementExport, is_boolean
from fmebn.ontology.prowl.ubf import DiagramNode, ubf_text
from fmebn.ontology.rdf.vocabulary import EXPORT, OWL, RDF, RDFS, XSD
from fmebn.ontology.statements import Document
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.text.printer import parent_text
from fmebn.ontology.theory import Fragment, Parent, Resident, Theory


class Call(NamedTuple):
    """A variable or, if `function` starts with `#`, a built-in, applied to terms."""

    function: str
    arguments: tuple["Call | Argument", ...]


_INVERSES = {
    "hasMFrag": "isMFragOf",
    "hasResidentNode": "isResidentNodeIn",
    "hasInputNode": "isInputNodeIn",
    "hasContextNode": "isContextNodeIn",
    "hasMExpression": "isMExpressionOf",
    "typeOfMExpression": "isTypeOfMExpression",
    "hasArgument": "isArgumentOf",
    "typeOfArgument": "isTypeOfArgumentIn",
}


class Export(StatementExport):
    """Holds the ontology's `triples` and the `losses`. Each relation becomes a Boolean variable with findings."""

    def __init__(self, document: Document, theory: Theory) -> None:
        super().__init__(document, theory)
        self.diagrams: dict[str, list[DiagramNode]] = {}
        self._serial = count(1)
        self.root = self.individual(
            self.spell(theory.name) + "_MTheory" * (not theory.name.endswith("MTheory")), "MTheory", theory.note
        )
        for scale in theory.scales:
            self.lose(scale.name, "its membership functions; the terms are kept as states")
        for fragment in (*theory.fragments, *self._relation_fragments()):
            self._fragment(fragment)
        self.finish()

    def ubf(self, ontology_name: str) -> str:
        return ubf_text(ontology_name, self.root.value.rpartition("#")[2], self.diagrams, self.orders)

    def individual(self, name: str, kind: str, note: str = "") -> NamedNode:
        node = NamedNode(self.theory.namespace + escaped(name))
        self.add(node, RDF.type, PROWL2[kind])
        if note:
            self.add(node, RDFS.comment, Literal(note))
        return node

    def link(self, subject: NamedNode, name: str, target: Any) -> None:
        self.add(subject, PROWL2[name], target)
        if name in _INVERSES:
            self.add(target, PROWL2[_INVERSES[name]], subject)

    def _relation_fragments(self) -> Iterator[Fragment]:
        for relation in self.theory.relations:
            variables = tuple(OrdinaryVariable(f"x{place}", kind) for place, kind in enumerate(relation.types, 1))
            resident = Resident(relation.name, tuple(each.name for each in variables), BOOLEAN, note=relation.note)
            yield Fragment(f"{relation.name}_Facts", variables, residents=(resident,))

    def _fragment(self, fragment: Fragment) -> None:
        name = self.spell(fragment.name)
        node = self.respelt(self.individual(f"Domain_MFrag.{name}", "DomainMFrag", fragment.note), fragment.name)
        self.link(self.root, "hasMFrag", node)
        self.home, self.diagram = node, self.diagrams.setdefault(name, [])
        self.fragment = fragment
        self.variables: dict[str, NamedNode] = {}
        self.inputs: dict[Parent, NamedNode] = {}
        for variable in (*fragment.variables, *fragment.find(OrdinaryVariable)):
            self._variable(self.spell(variable.name), self.class_of(variable.type))
        for formula, known in conjuncts(fragment.context):
            label = expression_text(Known(formula) if known else formula)
            context = self._node(f"CX{next(self._serial)}", "ContextNode", "hasContextNode", label)
            self._expression(context, self._formula(formula), "BooleanMExpression")
        for resident in fragment.residents:
            self._resident(resident)

    def _variable(self, name: str, kind: NamedNode) -> NamedNode:
        if name not in self.variables:
            node = self.variables[name] = self.individual(
                f"{self.spell(self.fragment.name)}.{name}", "OrdinaryVariable"
            )
            self.link(self.home, "hasOrdinaryVariable", node)
            self.link(node, "isSubstitutedBy", _uri(kind))
            self.diagram.append(DiagramNode(name, "OrdinalVar", self.centres.get((self.fragment.name, name))))
        return self.variables[name]

    def _node(self, name: str, kind: str, link: str, key: str, states: Sequence[str] = (), note: str = "") -> NamedNode:
        node = self.individual(f"Domain_Res.{name}" if kind == "DomainResidentNode" else name, kind, note)
        self.link(self.home, link, node)
        self.diagram.append(DiagramNode(name, kind, self.centres.get((self.fragment.name, key)), states))
        return node

    def _resident(self, resident: Resident) -> None:
        name, fragment, domain = self.spell(resident.name), self.fragment, self.domains[resident.name]
        order = [*map(self.spell, domain.states), *[ABSURD] * bool(domain.states and ABSURD not in domain.states)]
        node = self._node(name, "DomainResidentNode", "hasResidentNode", resident.name, order, resident.note)
        own = tuple(map(Ordinary, resident.arguments))
        self._expression(self.respelt(node, resident.name), Call(resident.name, own), "SimpleMExpression")
        self._random_variable(resident)
        for parent in resident.parents:
            self.link(node, "hasParent", self._parent(parent))
        if resident.parents and resident.distribution:
            self._check_context(resident)
        if resident.body or domain.states:
            writer = ScriptWriter(fragment, resident, self.domains, self.spell, lambda w: self.lose(resident.name, w))
            table = self.individual(f"{name}_Table", "DeclarativeDistribution")
            self.link(node, "hasProbabilityDistribution", table)
            self.link(table, "hasDeclaration", Literal(writer.script()))

    def _random_variable(self, resident: Resident) -> None:
        name, states = self.spell(resident.name), self.domains[resident.name].states
        variable = self.individual(f"RV_{name}", "BooleanRandomVariable" if is_boolean(states) else "RandomVariable")
        values = [XSD.boolean] if is_boolean(states) else [self.state(each) for each in states if each != ABSURD]
        for value in values or [self.class_of(resident.entity_type)]:
            self.link(variable, "hasPossibleValues", _uri(value))
        if states and ABSURD not in states:
            self.add(variable, EXPORT.neverAbsurd, Literal(True))
        self.link(variable, "definesUncertaintyOf", _uri(self.property_of(resident.name)))
        for place, (tie, is_subject) in enumerate(self.roles(resident.name), 1):
            argument = self.individual(f"RV_{name}_{place}", "MappingArgument")
            self.link(variable, "hasArgument", argument)
            self.link(argument, "hasArgumentNumber", Literal(place))
            self.link(argument, "isSubjectIn" if is_subject else "isObjectIn", _uri(tie))

    def _parent(self, parent: Parent) -> NamedNode:
        for resident in self.fragment.residents:
            if (resident.name, tuple(map(Ordinary, resident.arguments))) == (parent.variable, parent.arguments):
                return NamedNode(f"{self.theory.namespace}Domain_Res.{self.spell(resident.name)}")
        key = Parent(parent.variable, parent.arguments)
        if key not in self.inputs:
            node = self._node(f"IX{next(self._serial)}", "GenerativeInputNode", "hasInputNode", parent_text(key))
            self._expression(node, Call(parent.variable, parent.arguments), "MExpression")
            self.inputs[key] = node
        return self.inputs[key]

    def _check_context(self, resident: Resident) -> None:
        """PR-OWL takes a context to hold only by findings, unless it is a plain reference."""
        plain = [formula for formula, _ in conjuncts(self.fragment.context)]
        pairs = zip(conjuncts(self.fragment.context), with_known(plain, resident.arguments), strict=True)
        for (formula, known), read_back in pairs:
            if formula.find(Takes) and known != isinstance(read_back, Known):
                change = "only findings satisfy" if not known else "is uncertain, and not known"
                self.lose(
                    resident.name, f"the meaning of its context on {formula.find(Takes)[0].variable}, which {change}"
                )

    def _formula(self, formula: Expression) -> Call:
        match formula:
            case Takes(variable, arguments, Entity("true")) | Holds(variable, arguments) if is_boolean(
                self.domains[variable].states
            ):
                return Call(variable, arguments)
            case Takes(variable, arguments, Entity("false")) if is_boolean(self.domains[variable].states):
                return Call("#not", (Call(variable, arguments),))
            case Takes(variable, arguments, outcome):
                return Call("#equalTo", (outcome, Call(variable, arguments)))
            case Same(left, right):
                return Call("#equalTo", (left, right))
            case Not(operand):
                for fact in operand.find(Holds):
                    self.lose(fact.relation, "the closed world: 'not' now needs a finding of false")
                return Call("#not", (self._formula(operand),))
            case And(operands) | Or(operands):
                function, (result, *others) = (
                    "#and" if isinstance(formula, And) else "#or",
                    map(self._formula, operands),
                )
                for each in others:
                    result = Call(function, (result, each))
                return result
            case Implies(premise, conclusion):
                return Call("#implies", (self._formula(premise), self._formula(conclusion)))
            case Quantified(variables, operand):
                bound = (Ordinary(each.name) for each in variables)
                return Call("#exists" if isinstance(formula, Exists) else "#forAll", (*bound, self._formula(operand)))
            case Known(operand) | Hedge(operand):
                return self._formula(operand)
        return Call("#equalTo", (Entity("true"), Entity("true" if formula == Truth(True) else "false")))

    def _expression(self, node: NamedNode, call: Call, kind: str) -> None:
        name = node.value.removeprefix(self.theory.namespace).removeprefix("Domain_Res.")
        self.link(node, "hasMExpression", self._call(f"MEXPRESSION_{name}", call, kind))

    def _call(self, name: str, call: Call, kind: str) -> NamedNode:
        expression, function = self.individual(name, kind), call.function
        if function in self.domains:
            self.link(expression, "typeOfMExpression", NamedNode(f"{self.theory.namespace}RV_{self.spell(function)}"))
        else:
            self.link(expression, "typeOfMExpression", PROWL2[function[1:]])
        for place, term in enumerate(call.arguments or [None], 1):
            role, target = self._term(f"{name}_{place}", term)
            argument = self.individual(f"{name}_{place}", role)
            self.link(expression, "hasArgument", argument)
            self.link(argument, "hasArgumentNumber", Literal(place))
            self.link(argument, "typeOfArgument", target)
        return expression

    def _term(self, name: str, term: Any) -> tuple[str, NamedNode]:
        match term:
            case Call():
                return "MExpressionArgument", self._call(f"{name}_inner", term, "MExpression")
            case Ordinary(variable, True):
                kind = self.class_of(self.fragment.types[variable])
                return "OrdinaryVariableArgument", self._variable(f"{self.spell(variable)}Prev", kind)
            case Ordinary(variable):
                return "OrdinaryVariableArgument", self.variables[self.spell(variable)]
            case Entity(constant):
                return "ConstantArgument", self.state(constant) if constant in self.states else self.entity(constant)
        self.add(EXPORT.world, RDF.type, EXPORT.World)
        return "OrdinaryVariableArgument", self._variable(WORLD, EXPORT.World)

    def finish(self) -> None:
        """Declare every class and property used, as OWL 2 DL asks, unless the user's own triples do."""
        header = next((t.subject for t in self.own if t.object == OWL.Ontology), None)
        header = header or NamedNode(self.theory.namespace.rstrip("#/"))
        declared = {triple.subject for triple in self.own if triple.predicate == RDF.type}
        declarations = {Triple(header, RDF.type, OWL.Ontology): None}
        declarations[Triple(header, OWL.imports, NamedNode(PROWL2.iri.removesuffix("#")))] = None
        for _, predicate, term in self.triples:
            if predicate == RDF.type and not term.value.startswith(OWL.iri):
                declarations[Triple(term, RDF.type, OWL.Class)] = None
            elif predicate not in declared and not predicate.value.startswith((RDF.iri, RDFS.iri, OWL.iri)):
                kind = OWL.DatatypeProperty if isinstance(term, Literal) else OWL.ObjectProperty
                kind = OWL.AnnotationProperty if predicate.value.startswith(EXPORT.iri) else kind
                declarations[Triple(predicate, RDF.type, kind)] = None
        self.triples = [*declarations, *self.triples, *self.own]


def _uri(node: NamedNode) -> Literal:
    return Literal(node.value, datatype=XSD.anyURI)
