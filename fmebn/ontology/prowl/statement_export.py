"""The half of an export to PR-OWL 2 that is plain OWL: names, classes, individuals, and findings as assertions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from fmebn.errors import listing
from fmebn.ontology.evidence import BOOLEAN, Domain, State, crisp_state
from fmebn.ontology.expressions import OrdinaryVariable
from fmebn.ontology.identifiers import distinct, identifier
from fmebn.ontology.names import Arguments, Atom, escaped
from fmebn.ontology.prowl.outline import ABSURD
from fmebn.ontology.rdf.terms import local_name
from fmebn.ontology.rdf.vocabulary import EXPORT, OWL, RDF, RDFS
from fmebn.ontology.statements import Document, Expectation, Fact, Finding, Member, Order, Statement
from fmebn.ontology.theory import Theory

CRISP = 0.5
"""A graded entity or fact is kept if its degree is at least this."""


def is_boolean(states: Sequence[str]) -> bool:
    return set(states) - {ABSURD} == set(BOOLEAN)


class StatementExport:
    def __init__(self, document: Document, theory: Theory) -> None:
        self.theory, self.own = theory, document.triples
        self.triples: list[Triple] = []
        self._losses: dict[str, dict[str, None]] = defaultdict(dict)
        self.domains = {name: Domain(name, BOOLEAN) for name in theory.relation_named} | theory.domains
        self.states = dict.fromkeys(state for domain in self.domains.values() for state in domain.states)
        self.centres = {(each.fragment, each.node): (each.x, each.y) for each in document.placements}
        others = [each.name for each in theory.fragments] + [each.name for each in theory.find(OrdinaryVariable)]
        self._spellings = distinct([*self.domains, *self.states, *others], _script_name)
        self._stated: dict[Atom, str] = {}
        orders = {kind.name: kind.declared_order for kind in theory.types if kind.ordered}
        orders |= {each.type: each.entities for each in document.statements() if isinstance(each, Order)}
        self.orders = {
            local_name(self.class_of(kind)): [local_name(self._member(kind, each)) for each in entities]
            for kind, entities in orders.items()
        }
        for kind in theory.types:
            self.add(self.class_of(kind.name), RDF.type, OWL.Class)
            self.add(self.class_of(kind.name), RDFS.subClassOf, OWL.Thing)
            if kind.supertype:
                self.add(self.class_of(kind.name), RDFS.subClassOf, self.class_of(kind.supertype))
        for relation in theory.relations:
            if relation.query:
                self.lose(relation.name, "the facts that its SPARQL query gives")
        for statement in document.statements():
            self._statement(statement)
        if len(named := [each.name for each in document.scenarios if each.name]) > 1:
            self.lose(listing(named), "their being separate scenarios")

    @property
    def losses(self) -> list[str]:
        return [f"{listing(list(owners))}: {what}" for what, owners in self._losses.items()]

    def lose(self, owner: str, what: str) -> None:
        self._losses[what][owner] = None

    def add(self, subject: Any, predicate: NamedNode, term: Any) -> None:
        self.triples.append(Triple(subject, predicate, term))

    def spell(self, name: str) -> str:
        """Return the identifier for a name. An entity that a script names is respelt when it is first met."""
        if name not in self._spellings:
            self._spellings[name] = _script_name(name)
            self.respelt(NamedNode(self.theory.namespace + self._spellings[name]), name)
        return self._spellings[name]

    def respelt(self, node: NamedNode, name: str) -> NamedNode:
        if self.spell(name) != name:
            self.add(node, EXPORT.spelling, Literal(name))
        return node

    def entity(self, name: str) -> NamedNode:
        return NamedNode(self.theory.names.iri(name))

    def state(self, name: str) -> NamedNode:
        node = NamedNode(self.theory.namespace + self.spell(name))
        self.add(node, RDF.type, OWL.NamedIndividual)
        return self.respelt(node, name)

    def class_of(self, kind: str) -> NamedNode:
        return self.entity(self.theory.type_named[kind].link or kind)

    def property_of(self, name: str) -> NamedNode:
        link = (self.theory.variables.get(name) or self.theory.relation_named[name]).link
        return self.entity(link) if link else NamedNode(self.theory.namespace + self.spell(name))

    def roles(self, name: str) -> list[tuple[NamedNode, bool]]:
        """Return the property that ties each argument to a finding, and whether the argument is its subject."""
        arity, own = len(self.theory.signatures[name]), self.property_of(name)
        if arity < 2 or (arity == 2 and is_boolean(self.domains[name].states)):
            return [(own, True), (own, False)][: max(arity, 1)]
        stem = self.theory.namespace + self.spell(name)
        return [(NamedNode(f"{stem}_argument{place}"), False) for place in range(1, arity + 1)]

    def _member(self, kind: str, name: str) -> NamedNode:
        self.add(self.entity(name), RDF.type, self.class_of(kind))
        return self.entity(name)

    def _statement(self, statement: Statement) -> None:
        match statement:
            case Member(name, _, degree) | Fact(name, _, degree) if 0 < degree < 1:
                self.lose(name, f"its degrees; those from {CRISP} up count as 1, and the others as 0")
            case Expectation():
                self.lose(str(statement.event.atom), "its 'expect' line")
        match statement:
            case Member(kind, entity, degree) if degree >= CRISP:
                self._member(kind, entity)
            case Fact(relation, arguments, degree):
                self._finding(relation, arguments, "true" if degree >= CRISP else "false")
            case Finding(variable, arguments, evidence):
                domain = self.domains[variable]
                if domain.states:
                    number = crisp_state(domain.weights(evidence))
                    self._finding(variable, arguments, "" if number is None else domain.states[number])
                else:
                    self._finding(variable, arguments, evidence.state if isinstance(evidence, State) else "")

    def _finding(self, name: str, arguments: Arguments, state: str) -> None:
        ends = list(map(self._member, self.theory.signatures[name], arguments)) or [EXPORT.world]
        atom, states, predicate = Atom(name, arguments), self.domains[name].states, self.property_of(name)
        boolean = is_boolean(states)
        if not state:
            self.lose(str(atom), "its fuzzy finding")
        elif self._stated.setdefault(atom, state) != state:
            self.lose(str(atom), "the findings of later scenarios")
        elif boolean and (state == ABSURD or (state == "false" and len(ends) > 2)):
            self.lose(str(atom), f"its finding of {state}, which PR-OWL 2 cannot assert")
        elif boolean and len(ends) == 2 and state == "false":
            denial = BlankNode(f"denial{len(self.triples)}")
            self.add(denial, RDF.type, OWL.NegativePropertyAssertion)
            self.add(denial, OWL.sourceIndividual, ends[0])
            self.add(denial, OWL.assertionProperty, predicate)
            self.add(denial, OWL.targetIndividual, ends[1])
        elif boolean and len(ends) < 3:
            self.add(ends[0], predicate, ends[1] if len(ends) == 2 else Literal(state == "true"))
        else:
            subject = ends[0]
            if len(ends) > 1:
                subject = NamedNode(f"{self.theory.namespace}FINDING_{escaped(str(atom))}")
                for (tie, _), end in zip(self.roles(name), ends, strict=True):
                    self.add(subject, tie, end)
            if not boolean:
                kind = self.theory.variables[name].entity_type
                self.add(subject, predicate, self._member(kind, state) if kind else self.state(state))


def _script_name(name: str) -> str:
    spelt = name if name.isascii() and name.isidentifier() else identifier(name)
    return f"x{spelt}" if spelt.lower() in ("if", "else", "any", "all", "have", "min", "max", "cardinality") else spelt
