"""Works out the quads that statements add and remove, and refuses those that contradict the store."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeGuard

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad, Triple

from fmebn.errors import ModelError, Problem
from fmebn.ontology.evidence import Evidence
from fmebn.ontology.rdf.encoding import value_triples
from fmebn.ontology.rdf.vocabulary import FM, RDF
from fmebn.ontology.statements import Expectation, Fact, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.progress import report
from fmebn.store.entailment import GRADED
from fmebn.store.evidence import evidence_term, is_evidence_node
from fmebn.store.layout import LEDGER, TUPLE, Terms, degree_node, digest, ledger_node, order_node, scenario_graph
from fmebn.store.ledger import described, entries, entry_quads
from fmebn.store.listing import Held, Inventory, subject_of
from fmebn.store.mentions import infer_types, stranded
from fmebn.store.quads import Change, Graphs, Overlay, Quads, only, present

BATCH = 8192
"""The statements that are compared with the store in one look-up."""


class Edit:
    """Gathers one atomic change. Nothing is written until the caller applies `change()`.

    Statements that are `typed` come from no file, so the ledger keeps no place for them.
    """

    def __init__(self, terms: Terms, quads: Quads, *, typed: bool = False) -> None:
        self.terms, self.quads, self.typed = terms, quads, typed
        self.added: dict[Quad, None] = {}
        self.removed: set[Quad] = set()
        self._problems: list[Problem] = []
        self._scenarios: list[Scenario] = []
        self._declared: list[Quad] = []
        """The added quads that may bear on the types or the order of entities."""
        self._unseated: set[str] = set()
        """The entities that lose a type."""
        self._dropped: list[NamedNode] = []
        """The ledger entries of the statements that go."""
        self._displaced: set[Quad] = set()
        """The stored quads that give way to new statements. One that comes back need not be written."""
        self._recorded: set[NamedNode] = set()
        self._stated: dict[tuple[Any, ...], dict[Any, Statement]] = defaultdict(dict)
        self._evidence: dict[tuple[str, NamedNode], dict[Evidence, Any]] = defaultdict(dict)
        self._count = 0

    def change(self) -> Change:
        """Return the change, or raise a `ModelError` with all that is wrong with it."""
        self._displaced.update(quad for entry in entries(self.quads, self._dropped) for quad in entry)
        self.removed |= self._displaced
        if any(each.statements for each in self._scenarios):
            declared = Overlay(self.quads)
            declared.apply(Change(self._declared, self.removed))
            for scenario in self._scenarios:
                types, problems = infer_types(self.terms, declared, scenario)
                self.added.update(dict.fromkeys(types))
                self._problems += problems
        self._sweep()
        added = [quad for quad in self.added if quad not in self._displaced] if self._displaced else self.added
        change = Change(added, self.removed.difference(self.added))
        if self._unseated:
            after = Overlay(self.quads)
            after.apply(change)
            self._problems += stranded(self.terms, after, self._unseated)
        if self._problems:
            raise ModelError(sorted(self._problems, key=lambda problem: problem.at or ()))
        return change

    def add_triples(self, triples: Iterable[Triple], *, replace: bool = False) -> None:
        """Add the user's own triples. With `replace`, the value of a linked variable takes the place of its last."""
        quads = unstored(self.quads, triples)
        self.added.update(dict.fromkeys(quads))
        self._declared += quads
        for name in self.terms.theory.variables if replace else ():
            predicate = self.terms.properties[name]
            if len(self.terms.theory.signatures[name]) == 1:
                pairs = [(quad.subject, None) for quad in quads if quad.predicate == predicate]
                self.removed.update(*self.quads.match(predicate, pairs, only(DefaultGraph())))

    def add(self, scenario: Scenario, replacing: Graphs | None = None) -> None:
        """Add statements that have passed `check_statements`.

        With `replacing`, each takes the place of any other about the same thing in those graphs. Without it, a
        different statement in the same scenario is an error.
        """
        graph, statements = scenario_graph(scenario.name), scenario.statements
        rivals = Inventory(self.terms, self.quads, only(graph) if replacing is None else replacing)
        if (scenario.name or scenario.note or scenario.remark) and graph not in self._recorded:
            self._recorded.add(graph)
            if not any(quad.predicate == FM.source for quad in entries(self.quads, [graph])[0]):
                self._record(graph, scenario, self._count)
        self._scenarios.append(scenario)
        for start in range(0, len(statements), BATCH):
            report("Storing findings", start, len(statements))
            groups: dict[tuple[type, str], dict[Any, tuple[int, Any]]] = defaultdict(dict)
            for number, statement in enumerate(statements[start : start + BATCH], self._count + start + 1):
                name, about = subject_of(statement)
                earlier = self._stated[type(statement), name, graph].setdefault(about, statement)
                if earlier is statement:
                    groups[type(statement), name][about] = number, statement
                elif not rivals.agree(earlier, statement):
                    self._clash(statement, f"{statement_text(earlier)} ({earlier.at or 'given with it'})")
            for (kind, name), group in groups.items():
                for held in rivals.about(kind, name, list(group)):
                    self._settle(rivals, held, group, graph, replacing is not None)
                for number, statement in group.values():
                    if entry := self._write(statement, graph):
                        self._record(entry, statement, number)
        self._count += len(statements) + 1

    def lift(self, held: Held) -> None:
        """Remove a statement that is to be put back, so without asking whether others need it."""
        self.removed.update(held.quads)
        self._dropped.append(held.entry)

    def retract(self, held: Held) -> None:
        self.lift(held)
        match held.statement:
            case Member(entity=entity):
                self._unseated.add(entity)
            case Order(entities=entities):
                self._unseated.update(entities)

    def _settle(self, rivals: Inventory, held: Held, group: dict[Any, Any], graph: NamedNode, replacing: bool) -> None:
        """Decide between a stored statement and the new one about the same thing, which may leave its group."""
        old = held.statement
        name, about = subject_of(old)
        if (new := self._stated[type(old), name, graph].get(about)) is None:
            if replacing and isinstance(old, Expectation) and any(old.event == each.event for each in group):
                self.retract(held)
            return
        if isinstance(old, Member | Fact) and old.degree == 1 and not entries(self.quads, [held.entry])[0]:
            return  # What the ontology asserts, or a mention implies, may be graded.
        agrees, is_here = rivals.agree(old, new), held.graph == graph
        if agrees and is_here and (self.typed or not replacing):
            group.pop(about, None)  # The first source of a repeated statement is the one kept.
        elif not (agrees or replacing):
            other = f"{statement_text(old)} ({described(self.quads, held.entry, held.graph)})"
            self._clash(new, f"{other}; replace or retract that")
        elif is_here or not agrees:
            if isinstance(old, Order) and isinstance(new, Order):
                self._unseated.update(set(old.entities).difference(new.entities))
            self._displaced.update(held.quads)
            self._dropped.append(held.entry)

    def _clash(self, statement: Statement, other: str) -> None:
        self._problems.append(Problem(f"{statement_text(statement)} contradicts {other}", statement.at))

    def _write(self, statement: Statement, graph: NamedNode) -> NamedNode | None:
        """Add a statement's quads, and return the node of its ledger entry."""
        terms = self.terms
        match statement:
            case Finding(variable, arguments, evidence):
                known = self._evidence[variable, graph]
                if (term := known.get(evidence)) is None:
                    term, description = evidence_term(terms, variable, evidence)
                    known[evidence] = term
                    self._put(description, graph)
                if len(arguments) > 1:
                    self._put(terms.tuple_triples(arguments), graph)
                quad = Quad(terms.subject(arguments), terms.properties[variable], term, graph)
                self.added[quad] = None
                return ledger_node(quad.triple, graph)
            case Member(kind, entity, degree) if not terms.theory.type_named[kind].ordered:
                triple = Triple(terms.node(entity), RDF.type, terms.classes[kind])
                self._declared += self._put(_graded(triple, degree), graph)
                return ledger_node(triple, graph)
            case Fact(relation, arguments, degree):
                triple = terms.fact(relation, arguments)
                self._put([*terms.tuple_triples(arguments[:-1]), *_graded(triple, degree)], graph)
                return ledger_node(triple, graph)
            case Order(kind, entities):
                node = order_node(terms.classes[kind])
                self._unseated.update(set(terms.theory.type_named[kind].declared_order).difference(entities))
                places = ((node, RDF[f"_{place}"], terms.node(entity)) for place, entity in enumerate(entities, 1))
                self._declared += self._put(places, graph)
                return ledger_node(Triple(node, RDF.type, RDF.Seq), graph) if entities else None
            case Expectation():
                node = digest("expectation", graph, statement_text(statement))
                self._put([(graph, FM.hasStatement, node), *value_triples(statement, node, terms.theory.names)], LEDGER)
                return node
        return None

    def _put(self, triples: Iterable[Iterable[Any]], graph: NamedNode) -> list[Quad]:
        quads = [Quad(subject, predicate, term, graph) for subject, predicate, term in triples]
        for quad in quads:
            self.added[quad] = None
        return quads

    def _record(self, node: NamedNode, value: Statement | Scenario, number: int) -> None:
        at = value.at
        for quad in entry_quads(node, value, None if self.typed and at and not at.line else at, number):
            self.added[quad] = None

    def _sweep(self) -> None:
        """Remove the tuple and evidence nodes that only removed quads use. An added quad brings its own again."""
        gone = self.removed
        tuples = {(q.subject, q.graph_name) for q in gone if _is_tuple(q.subject)}
        tuples |= {(q.object, q.graph_name) for q in gone if q.predicate == FM.subject and _is_tuple(q.object)}
        evidence: dict[tuple[Any, Any], int] = defaultdict(int)
        for quad in gone:
            if is_evidence_node(quad.object):
                evidence[quad.object, quad.graph_name] += 1
        for node, graph in tuples:
            own, users = self.quads.match(None, [(node, None), (None, node)], only(graph))
            if all(quad in gone or quad.predicate.value.startswith(f"{FM.iri}argument") for quad in own + users):
                gone.update(own)
        for (node, graph), count in evidence.items():
            if gone.issuperset(self.quads.match(None, [(None, node)], only(graph), count + 1)[0]):
                gone.update(self.quads.match(None, [(node, None)], only(graph))[0])


def unstored(store: Quads, triples: Iterable[Triple]) -> list[Quad]:
    """Return the quads for those of the user's own triples that the store does not hold yet."""
    quads = [Quad(each.subject, each.predicate, each.object) for each in triples]
    stored = present(store, quads)
    return [quad for quad in quads if quad not in stored]


def _is_tuple(term: Any) -> TypeGuard[NamedNode]:
    return isinstance(term, NamedNode) and term.value.startswith(TUPLE)


def _graded(triple: Triple, degree: float) -> list[Iterable[Any]]:
    """Return the triples that state a triple to a degree."""
    if degree == 1:
        return [triple]
    node = degree_node(triple)
    parts = zip((*GRADED, FM.degree), (*triple, Literal(float(degree))), strict=True)
    return [*([triple] if degree else []), *((node, predicate, term) for predicate, term in parts)]
