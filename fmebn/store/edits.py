"""Works out the quads that statements add and remove, and refuses those that contradict the store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, Triple

from fmebn.errors import ModelError, Problem, listing
from fmebn.ontology.evidence import Evidence
from fmebn.ontology.names import written
from fmebn.ontology.rdf.encoding import value_triples
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF, RDFS
from fmebn.ontology.statements import Expectation, Fact, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory
from fmebn.progress import report
from fmebn.store.evidence import evidence_term
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import LEDGER, Selection, Terms, degree_node, digest, ledger_node, order_node, scenario_graph
from fmebn.store.ledger import described, entries, entry_quads
from fmebn.store.quads import Change, Overlay, Quads


class Edit:
    """Gathers one atomic change. Nothing is written until the caller applies `change()`.

    With `replacing`, a statement takes the place of any other about the same thing in those graphs. Without it,
    a different statement in the same scenario is an error.
    """

    def __init__(self, terms: Terms, quads: Quads, replacing: Selection | None = None) -> None:
        self.terms, self.quads, self.replacing = terms, quads, replacing
        self.added: dict[Quad, None] = {}
        self.removed: set[Quad] = set()
        self.problems: list[Problem] = []
        self._stated: dict[tuple[Any, ...], tuple[Statement, Any]] = {}
        self._recorded: set[NamedNode] = set()
        self._evidence: dict[tuple[str, Evidence, NamedNode], Any] = {}

    def change(self) -> Change:
        if self.problems:
            raise ModelError(sorted(self.problems, key=lambda problem: problem.at or ()))
        return Change(self.added, self.removed.difference(self.added))

    def add(self, scenarios: Sequence[Scenario]) -> None:
        """Add statements that have passed `check_statements`."""
        for scenario in scenarios:
            graph = scenario_graph(scenario.name)
            if scenario.name or scenario.note or scenario.remark:
                self._record(graph, scenario)
            for number, statement in enumerate(scenario.statements):
                if number % 4096 == 4095:
                    report("Storing findings", number, len(scenario.statements))
                self._add(statement, graph)
        declared = Overlay(self.quads)
        declared.apply(Change([quad for quad in self.added if self._declares(quad)], self.removed))
        for scenario in scenarios:
            self._infer_types(scenario, declared)

    @staticmethod
    def _declares(quad: Quad) -> bool:
        """Whether a quad may bear on the types or the order of entities."""
        return quad.predicate.value.startswith((RDF.iri, RDFS.iri, OWL.iri)) or quad.predicate in (
            FM.degree,
            FM.predicate,
        )

    def _add(self, statement: Statement, graph: NamedNode) -> None:
        terms = self.terms
        match statement:
            case Finding():
                self._finding(statement, graph)
            case Member(kind, entity, degree) if not terms.theory.type_named[kind].ordered:
                self._graded(statement, Triple(terms.node(entity), RDF.type, terms.classes[kind]), degree, graph)
            case Fact(relation, arguments, degree):
                self._put(terms.tuple_triples(arguments[:-1]), graph)
                self._graded(statement, terms.fact(relation, arguments), degree, graph)
            case Order():
                self._order(statement, graph)
            case Expectation():
                node = digest("expectation", graph, statement_text(statement))
                self._put(
                    [Triple(graph, FM.hasStatement, node), *value_triples(statement, node, terms.theory.names)], LEDGER
                )
                self._record(node, statement)

    def _put(self, triples: Iterable[Iterable[Any]], graph: NamedNode) -> None:
        for subject, predicate, term in triples:
            self.added[Quad(subject, predicate, term, graph)] = None

    def _record(self, node: NamedNode, value: Statement | Scenario) -> None:
        """Note where a statement came from; the first source of a repeated statement is the one kept."""
        if node not in self._recorded and not entries(self.quads, [node])[0]:
            self._recorded.add(node)
            self.added.update(dict.fromkeys(entry_quads(node, value, len(self._recorded))))

    def _retract(self, quad: Quad) -> None:
        self.added.pop(quad, None)
        self.removed.add(quad)
        self.removed.update(entries(self.quads, [ledger_node(quad.triple, quad.graph_name)])[0])

    def _is_new(self, key: tuple[Any, ...], statement: Statement, content: Any) -> bool:
        """Compare a statement with an earlier one of this edit about the same thing."""
        earlier, said = self._stated.setdefault(key, (statement, content))
        if said != content:
            self._clash(statement, f"{statement_text(earlier)} ({earlier.at or 'given with it'})")
        return earlier is statement

    def _clash(self, statement: Statement, other: str) -> None:
        self.problems.append(Problem(f"{statement_text(statement)} contradicts {other}", statement.at))

    def _rivals(self, subject: NamedNode, predicate: NamedNode | None, graph: NamedNode) -> list[Quad]:
        graphs = defaultdict(bool, {graph: True}) if self.replacing is None else self.replacing
        return self.quads.match(predicate, [(subject, None)], graphs)[0]

    def _finding(self, finding: Finding, graph: NamedNode) -> None:
        terms, key = self.terms, (finding.variable, finding.evidence, graph)
        if (term := self._evidence.get(key)) is None:
            term, description = evidence_term(terms, finding.variable, finding.evidence)
            self._evidence[key] = term
            self._put(description, graph)
        if not self._is_new((finding.variable, finding.arguments, graph), finding, term):
            return
        subject, predicate = terms.subject(finding.arguments), terms.properties[finding.variable]
        for rival in self._rivals(subject, predicate, graph):
            if rival.object == term:
                continue
            if self.replacing is not None:
                self._retract(rival)
                continue
            (said,) = StoredFacts(terms, self.quads, Selection()).evidence(finding.variable, [rival])
            text = statement_text(Finding(finding.variable, finding.arguments, said))
            self._clash(finding, f"{text} ({described(self.quads, rival.triple, graph)})")
        self._put(terms.tuple_triples(finding.arguments), graph)
        self.added[Quad(subject, predicate, term, graph)] = None
        self._record(ledger_node(Triple(subject, predicate, term), graph), finding)

    def _graded(self, statement: Member | Fact, triple: Triple, degree: float, graph: NamedNode) -> None:
        if not self._is_new((triple, graph), statement, degree):
            return
        node, quad = degree_node(triple), Quad(triple.subject, triple.predicate, triple.object, graph)
        description = self._rivals(node, None, graph)
        stated = [float(each.object.value) for each in description if each.predicate == FM.degree]  # type: ignore[union-attr]
        if not stated and degree < 1 and entries(self.quads, [ledger_node(triple, graph)])[0]:
            stated = [1.0]
        if any(each != degree for each in stated):
            if self.replacing is None:
                self._clash(statement, f"the degree {stated[0]:g} ({described(self.quads, triple, graph)})")
            self.removed.update(description)
            for other in {graph, *(each.graph_name for each in description)}:
                self._retract(Quad(triple.subject, triple.predicate, triple.object, other))
            self.added.update(dict.fromkeys(entry_quads(ledger_node(triple, graph), statement, 0)))
        if degree > 0:
            self.added[quad] = None
        if degree < 1:
            parts = zip(
                (FM.subject, FM.predicate, FM.object, FM.degree), (*triple, Literal(float(degree))), strict=True
            )
            self._put(((node, predicate, term) for predicate, term in parts), graph)
        self._record(ledger_node(triple, graph), statement)

    def _order(self, order: Order, graph: NamedNode) -> None:
        if not self._is_new((order.type, graph), order, order.entities):
            return
        node = order_node(self.terms.classes[order.type])
        triples = [
            Triple(node, RDF[f"_{place}"], self.terms.node(entity)) for place, entity in enumerate(order.entities, 1)
        ]
        rivals = self._rivals(node, None, graph)
        if rivals and {rival.triple for rival in rivals} != set(triples):
            if self.replacing is None:
                self.problems.append(
                    Problem(f"{order.type} has another order already; set the order to replace it", order.at)
                )
            self.removed.update(rivals)
        self._put(triples, graph)
        self._record(ledger_node(Triple(node, RDF.type, RDF.Seq), graph), order)

    def _infer_types(self, scenario: Scenario, declared: Quads) -> None:
        """Give an entity first met in a fact or finding the type of its argument, and refuse one of another type."""
        theory, graph = self.terms.theory, scenario_graph(scenario.name)
        here = StoredFacts(self.terms, declared, Selection([scenario.name]))
        anywhere = StoredFacts(self.terms, declared, Selection())
        uses: dict[str, dict[str, Statement]] = defaultdict(dict)
        for statement in scenario.statements:
            for kind, entity in mentions(theory, statement):
                uses[kind].setdefault(entity, statement)
        inferred: dict[str, list[str]] = defaultdict(list)
        for kind in sorted(uses, key=lambda name: -len(theory.lineage(name))):  # Subtypes first.
            users = uses[kind]
            if theory.type_named[kind].ordered:
                order = next(iter(here.stored_orders(kind).values()), None) or anywhere.order(kind)
                for entity in sorted(users.keys() - set(order)):
                    known = f"whose order is {listing(order)}" if order else "which has no order yet"
                    self.problems.append(
                        Problem(f"{written(entity)} is not in the ordered type {kind}, {known}", users[entity].at)
                    )
                continue
            fresh = [
                entity
                for entity, degree in zip(users, here.memberships(kind, list(users)), strict=True)
                if degree is None
            ]
            others = [each.name for each in theory.types if not each.ordered and fresh]
            stored = {other: anywhere.memberships(other, fresh) for other in others}
            for number, entity in enumerate(fresh):
                has = inferred[entity] + [other for other in others if stored[other][number] is not None]
                if any(kind in theory.lineage(other) for other in inferred[entity]):
                    continue
                if kind not in has and (wrong := [other for other in has if other not in theory.lineage(kind)]):
                    self.problems.append(
                        Problem(f"{written(entity)} has type {wrong[0]}, where {kind} is needed", users[entity].at)
                    )
                inferred[entity].append(kind)
                self.added[Quad(self.terms.node(entity), RDF.type, self.terms.classes[kind], graph)] = None


def mentions(theory: Theory, statement: Statement) -> Iterator[tuple[str, str]]:
    """Yield the type and the entity of each place in which a statement takes an entity for granted."""
    match statement:
        case Member(kind, entity) if theory.type_named[kind].ordered:
            yield kind, entity
        case Fact(name, arguments) | Finding(name, arguments):
            yield from zip(theory.signatures[name], arguments, strict=True)
    if isinstance(statement, Finding) and (kind := theory.variables[statement.variable].entity_type):
        yield from ((kind, state) for part in statement.evidence.walk() if (state := getattr(part, "state", None)))
