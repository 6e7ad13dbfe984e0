"""The statements that a store holds, each with the quads that say it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

from pyoxigraph import DefaultGraph, NamedNode, Quad, Triple

from fmebn.errors import ModelError, QueryError, listing, unknown
from fmebn.files import PathLike
from fmebn.ontology.columns import tolerantly
from fmebn.ontology.evidence import State
from fmebn.ontology.facts import Pattern
from fmebn.ontology.rdf.decoding import Decoder
from fmebn.ontology.rdf.vocabulary import FM, RDF
from fmebn.ontology.statements import Expectation, Fact, Finding, Member, Order, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory
from fmebn.progress import batches, report
from fmebn.store.entailment import DENIED, GRADED, degree_in
from fmebn.store.evidence import evidence_term
from fmebn.store.facts import Said, StoredFacts
from fmebn.store.layout import Terms, ledger_node, order_node, scenario_of
from fmebn.store.ledger import ONLY_LEDGER, entries, origin_of, reading_order
from fmebn.store.quads import ANY, Graphs, Overlay, Pair, Quads, only


class Stored(NamedTuple):
    """A statement, whose `at` is its file and line, and its scenario: "" is the base, and None the ontology."""

    statement: Statement
    scenario: str | None

    def __str__(self) -> str:
        return statement_text(self.statement)


class Held(NamedTuple):
    """A statement in one graph, the node of its ledger entry, and the quads that go if it does."""

    statement: Statement
    graph: Any
    entry: NamedNode
    quads: Sequence[Quad]


def subject_of(statement: Statement) -> tuple[str, Any]:
    """Return the name that a statement speaks of, and what tells it from other statements of its kind on that name."""
    match statement:
        case Finding():
            return statement.variable, statement.arguments
        case Fact():
            return statement.relation, statement.arguments
        case Member():
            return statement.type, statement.entity
        case Order():
            return statement.type, None
    return "", statement


def mentions(theory: Theory, statement: Statement) -> Iterable[tuple[str, str]]:
    """Return the type and the entity of each place in which a statement takes an entity for granted."""
    if isinstance(statement, Finding):
        named = zip(theory.signatures[statement.variable], statement.arguments, strict=True)
        if not (kind := theory.variables[statement.variable].entity_type):
            return named
        states = (getattr(part, "state", None) for part in statement.evidence.walk())
        return [*named, *((kind, state) for state in states if state)]
    if isinstance(statement, Fact):
        return zip(theory.signatures[statement.relation], statement.arguments, strict=True)
    if isinstance(statement, Member) and theory.type_named[statement.type].ordered:
        return [(statement.type, statement.entity)]
    return ()


class Inventory:
    """Finds what the selected graphs state. What only follows from that is not listed."""

    def __init__(self, terms: Terms, quads: Quads, graphs: Graphs) -> None:
        self.terms, self.theory, self.quads, self.graphs = terms, terms.theory, quads, graphs
        self.facts = StoredFacts(terms, quads, graphs)

    def search(self, names: Collection[str] | None = None, entities: Collection[str] | None = None) -> list[Held]:
        """Return the statements on these types, relations and variables that name one of these entities."""
        found: list[Held] = []
        for name in self.terms.classes:
            if names is None or name in names:
                found += [*self.orders(name), *self.members(name, [None] if entities is None else list(entities))]
        for name, signature in self.theory.signatures.items():
            if names is None or name in names:
                report(f"Reading {name}")
                patterns = _patterns(len(signature), entities)
                found += (
                    self.findings(name, patterns) if name in self.theory.variables else self.related(name, patterns)
                )
                if entities is not None and name in self.theory.variables:
                    found += self._referring(name, entities)
        found += self.expectations(names)
        if entities is None:
            return found
        wanted = set(entities)
        distinct = {(each.entry, each.statement): each for each in found}
        return [each for each in distinct.values() if not wanted.isdisjoint(self.named_in(each.statement))]

    def sample(self, names: Collection[str] | None, count: int) -> list[Held]:
        """Return up to about `count` statements on each name, at a cost that does not follow the size of the store."""
        subjects: dict[tuple[type, str], set[Any]] = defaultdict(set)
        for held in Inventory(self.terms, _Capped(self.quads, count), self.graphs).search(names):
            name, subject = subject_of(held.statement)
            subjects[type(held.statement), name].add(subject)
        return [
            held
            for (kind, name), own in subjects.items()
            for held in self.about(kind, name, list(own))
            if subject_of(held.statement)[1] in own
        ]

    def about(self, kind: type, name: str, subjects: Sequence[Any]) -> Iterable[Held]:
        """Return the statements of one kind on one name that are about these arguments or entities."""
        if kind is Finding:
            found = self.facts.said(name, subjects) if self.facts.has_findings(name) else []
            return self.held(name, [said for each in found for said in each])
        if kind is Fact:
            return self.related(name, subjects)
        if kind is Member:
            return self.members(name, subjects)
        return self.orders(name) if kind is Order else self.expectations()

    def agree(self, first: Statement, second: Statement) -> bool:
        """Whether two statements about one thing say the same, though perhaps in another order."""
        if first == second or not (isinstance(first, Finding) and isinstance(second, Finding)):
            return first == second
        terms = [evidence_term(self.terms, each.variable, each.evidence)[0] for each in (first, second)]
        return terms[0] == terms[1]

    def placed(self, found: Sequence[Held]) -> list[tuple[Stored, bool]]:
        """Return statements in reading order, with their origins. The flag says whether the ledger knows each."""
        keys, rows = [], []
        for part in batches("Putting the statements in order", found):
            for held, entry in zip(part, entries(self.quads, [each.entry for each in part]), strict=True):
                statement = replace(held.statement, **origin_of(entry)) if entry else held.statement
                keys.append((*reading_order(entry), "" if entry else statement_text(statement)))
                rows.append((Stored(statement, scenario_of(held.graph)), bool(entry)))
        return [rows[number] for number in sorted(range(len(rows)), key=keys.__getitem__)]

    def orders(self, kind: str) -> Iterator[Held]:
        node = order_node(self.terms.classes[kind])
        for graph, order in self.facts.stored_orders(kind).items():
            quads = self.quads.match(None, [(node, None)], only(graph))[0]
            yield Held(Order(kind, order), graph, ledger_node(Triple(node, RDF.type, RDF.Seq), graph), quads)

    def members(self, kind: str, entities: Sequence[str | None]) -> list[Held]:
        terms = self.terms
        pairs = [(entity and terms.node(entity), terms.classes[kind]) for entity in entities]
        crisp = [quad for quads in self.quads.match(RDF.type, pairs, self.graphs) for quad in quads]
        graded = [edge for edges in self.facts.entailment.reified(GRADED, RDF.type, pairs) for edge in edges]
        rows = _with_degrees(
            [(quad.subject, quad) for quad in crisp], [(s, Triple(s, RDF.type, o), own) for s, o, own in graded]
        )
        return [
            Held(Member(kind, terms.name(node), degree), *rest)
            for node, degree, rest in rows
            if isinstance(node, NamedNode)
        ]

    def related(self, relation: str, patterns: Sequence[Pattern]) -> list[Held]:
        name, entailment, fact = self.terms.properties[relation], self.facts.entailment, self.terms.fact
        crisp = self.facts.related(partial(entailment.assertions, name), patterns)
        graded = self.facts.related(partial(entailment.reified, GRADED, name), patterns)
        rows = _with_degrees(
            [
                (own, quad)
                for each in crisp
                for own, quad in each
                if _in_ontology(quad) or quad.triple == fact(relation, own)
            ],
            [(own, fact(relation, own), quads) for each in graded for own, quads in each],
        )
        return [Held(Fact(relation, arguments, degree), *rest) for arguments, degree, rest in rows]

    def findings(self, variable: str, patterns: Sequence[Pattern]) -> list[Held]:
        name = self.terms.properties[variable]
        found = [said for each in self.facts.said(variable, patterns) for said in each]
        return self.held(
            variable, [s for s in found if _in_ontology(s[2]) or (s[2].predicate == name and s[2].object == s[1])]
        )

    def held(self, variable: str, found: Sequence[Said]) -> list[Held]:
        """A value in the ontology that cannot be read stands as a state, so that it can be seen and replaced."""
        result = []
        readings = tolerantly(partial(self.facts.evidence, variable), found)
        for (arguments, term, quad), read in zip(found, readings, strict=True):
            evidence = State(str(getattr(term, "value", term))) if isinstance(read, ModelError) else read
            graph, quads = quad.graph_name, [quad]
            if quad.predicate == DENIED[1]:
                quads = self.quads.match(None, [(quad.subject, None)], only(graph))[0]
            result.append(Held(Finding(variable, arguments, evidence), graph, ledger_node(quad.triple, graph), quads))
        return result

    def expectations(self, variables: Collection[str] | None = None) -> Iterator[Held]:
        for head in self.quads.match(FM.hasStatement, ANY, ONLY_LEDGER)[0]:
            if self.graphs[head.subject] and isinstance(root := head.object, NamedNode):
                quads: list[Quad] = []
                nodes: list[Any] = [root]
                while nodes:
                    found = [quad for entry in entries(self.quads, nodes) for quad in entry]
                    nodes = [each.object for each in found if str(each.object).startswith(f"<{root.value}/")]
                    quads += found
                decoder = Decoder((quad.triple for quad in quads), self.quads.at.source, self.theory.names)
                expectation = decoder.value(root, Expectation)
                if variables is None or expectation.event.variable in variables:
                    yield Held(expectation, head.subject, root, [head, *quads])

    def _referring(self, variable: str, entities: Iterable[str]) -> list[Held]:
        """Return the findings whose evidence names one of these entities as a state."""
        if not self.theory.variables[variable].entity_type:
            return []
        nodes = list(map(self.terms.node, entities))
        excluding = self.quads.match(FM.hasState, [(None, node) for node in nodes], self.graphs)
        weighing = [self.quads.match(node, ANY, self.graphs)[0] for node in nodes]
        terms = [*nodes, *{quad.subject for quads in (*excluding, *weighing) for quad in quads}]
        return self.held(variable, [said for each in self.facts.said_with(variable, terms) for said in each])

    def named_in(self, statement: Statement) -> Iterable[str]:
        match statement:
            case Member():
                return [statement.entity]
            case Order():
                return statement.entities
        return [entity for _, entity in mentions(self.theory, getattr(statement, "event", statement))]


class _Capped(Overlay):
    """A store whose scans stop early."""

    def __init__(self, base: Quads, count: int) -> None:
        super().__init__(base)
        self.count = count

    def match(
        self, predicate: NamedNode | None, pairs: Sequence[Pair], graphs: Graphs, limit: int | None = None
    ) -> list[list[Quad]]:
        is_scan = predicate is not None and all(subject is None for subject, _ in pairs)
        return self.base.match(predicate, pairs, graphs, limit or (self.count if is_scan else None))


def _patterns(count: int, entities: Collection[str] | None) -> list[Pattern]:
    """Return the patterns that have one of these entities in any one place."""
    if entities is None:
        return [(None,) * count]
    return [(None,) * place + (each,) + (None,) * (count - place - 1) for each in entities for place in range(count)]


def _in_ontology(quad: Quad) -> bool:
    return isinstance(quad.graph_name, DefaultGraph)


def _with_degrees(
    crisp: Iterable[tuple[Any, Quad]], graded: Iterable[tuple[Any, Triple, list[Quad]]]
) -> list[tuple[Any, float, tuple[Any, NamedNode, Sequence[Quad]]]]:
    """Join stated triples with the nodes that grade them in the same graph. A triple of degree 0 has only its node."""
    rows = {(key, quad): (1.0, [quad]) for key, quad in crisp}
    for key, triple, description in graded:
        quad = Quad(triple.subject, triple.predicate, triple.object, description[0].graph_name)
        rows[key, quad] = degree_in(description), [*rows.get((key, quad), (1.0, []))[1], *description]
    return [
        (key, degree, (quad.graph_name, ledger_node(quad.triple, quad.graph_name), quads))
        for (key, quad), (degree, quads) in rows.items()
    ]


def comes_from(listed: Sequence[Stored], file: PathLike) -> list[Stored]:
    """Keep the statements from a file, given by its path when it was loaded or by the end of that path."""
    parts = PurePath(file).parts
    sources = {each.statement.at.source for each in listed if each.statement.at}
    chosen = {source for source in sources if PurePath(source).parts == parts}
    chosen = chosen or {source for source in sources if PurePath(source).parts[-len(parts) :] == parts}
    if len({PurePath(each) for each in chosen}) > 1:
        raise QueryError(f"{file} could mean {listing(sorted(chosen))}")
    if not chosen:
        raise QueryError(unknown("source", str(file), sorted(sources)))
    return [each for each in listed if each.statement.at and each.statement.at.source in chosen]
