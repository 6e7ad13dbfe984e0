"""Turns what an update did to the dataset into a change of the store, and refuses one that the theory does not fit."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, Triple

from fmebn.errors import Location, ModelError, Problem
from fmebn.ontology.checks import check_statements
from fmebn.ontology.names import Arguments
from fmebn.ontology.rdf.vocabulary import FM, RDF
from fmebn.ontology.statements import BASE, Fact, Finding, Member, Scenario, Statement
from fmebn.store.edits import Edit
from fmebn.store.entailment import GRADED
from fmebn.store.evidence import evidence_term, is_evidence_node, read_evidence
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import (
    EVIDENCE,
    LEDGER,
    THEORY,
    TRUE,
    TUPLE,
    Selection,
    Terms,
    argument_property,
    degree_node,
    ledger_node,
    order_node,
    scenario_graph,
    scenario_of,
)
from fmebn.store.ledger import entries
from fmebn.store.mentions import stranded
from fmebn.store.quads import Change, Overlay, only
from fmebn.store.retraction import scenario_removal
from fmebn.store.sparql.merge import Merge

_GRADING = (*GRADED, FM.degree)


class Updated(NamedTuple):
    """How many triples an update added and removed, and whether the probabilities that it used were all exact."""

    added: int
    removed: int
    exact: bool = True


class Update:
    """A triple deleted from the default graph leaves every graph that applies. One inserted there in the theory's terms
    takes the place of the one deleted for it, or else goes among the unnamed findings."""

    def __init__(self, merge: Merge, inserted: Collection[Quad], deleted: Collection[Quad]) -> None:
        self.merge, self.quads = merge, merge.quads
        if any(quad.graph_name in (THEORY, LEDGER) for quad in (*inserted, *deleted)):
            raise ModelError("SPARQL cannot change the theory or the ledger; load a new version", Location("update"))
        self.inserted = sorted(map(self._unaliased, inserted), key=str)
        self.removed: set[Quad] = set()
        self.homes: dict[tuple[Any, Any], Any] = {}
        self.deletions = sum(map(self._remove, sorted(set(map(self._unaliased, deleted)), key=str)))
        self.described: dict[Any, list[Quad]] = defaultdict(list)
        for quad in self.inserted:
            self.described[quad.subject].append(quad)
        self.used: set[Quad] = set()
        """The inserted quads that have been read as parts of statements."""

    def change(self, dropped: Collection[Any]) -> Change:
        """`dropped` are the graphs that are gone, and not merely empty."""
        if (facts := self.merge.facts) is None:
            return Change(self.inserted, self.removed)
        terms = facts.terms
        scenarios: dict[str, list[Statement]] = defaultdict(list)
        spellings: dict[Quad, Quad] = {}
        problems: list[Problem] = []
        for quad in self.inserted:
            try:
                for graph, statement in self._statements(terms, quad):
                    scenarios[scenario_of(graph) or BASE].append(statement)
                    spellings |= _spelling(terms, statement, quad, graph)
            except ModelError as error:
                problems += error.located(Location(str(quad.triple)))
        if problems := problems or check_statements(terms.theory, (s for each in scenarios.values() for s in each)):
            raise ModelError(problems)
        own = [quad for quad in self.inserted if quad not in self.used]
        self._require_free(terms, own)
        staged = Overlay(self.quads)
        staged.apply(Change(own, self.removed))
        edit = Edit(terms, staged, typed=True)
        edit.removed.update(self.removed)  # So that it sweeps up the tuples and evidence nodes that fall out of use.
        for name, statements in scenarios.items():
            edit.add(Scenario(name, tuple(statements)))
        stated = edit.change()
        unrecorded = {ledger_node(quad.triple, quad.graph_name) for quad in spellings}
        added = [spellings.get(quad, quad) for quad in stated.added if quad.subject not in unrecorded]
        staged.apply(Change(added, stated.removed))
        self._require_agreement(terms, staged, scenarios)
        self._require_whole(terms, staged)
        self._require_types(terms, staged)
        for name in filter(None, map(scenario_of, dropped)):
            staged.apply(scenario_removal(terms, staged, name))
        return staged.change()

    def _unaliased(self, quad: Quad) -> Quad:
        subject, predicate, term, graph = quad
        term = self.merge.linked(term) if predicate == RDF.type else term
        return Quad(subject, self.merge.aliases.get(predicate, predicate), term, graph)

    def _graphs(self, graph: Any) -> Any:
        return self.merge.selection if isinstance(graph, DefaultGraph) else only(graph)

    def _remove(self, quad: Quad) -> bool:
        """Remove a triple with its degree and its ledger entry, and say whether it was stored and not just entailed."""
        found = self.quads.match(quad.predicate, [(quad.subject, quad.object)], self._graphs(quad.graph_name))[0]
        for stored in found:
            graph = self.homes[stored.subject, stored.predicate] = stored.graph_name
            self.removed.add(stored)
            self.removed.update(entries(self.quads, [ledger_node(stored.triple, graph)])[0])
            self.removed.update(self.quads.match(None, [(degree_node(stored.triple), None)], only(graph))[0])
        return bool(found)

    def _statements(self, terms: Terms, quad: Quad) -> Iterator[tuple[NamedNode, Statement]]:
        """Yield what an inserted quad says in the theory's terms, with the graph that it belongs in."""
        graph: Any = quad.graph_name
        if not isinstance(graph, DefaultGraph) and scenario_of(graph) is None:
            return
        triple, degree = self._graded(quad) if quad.predicate == FM.degree else (quad.triple, 1.0)
        subject, predicate, term = triple
        if isinstance(graph, DefaultGraph):
            graph = scenario_graph(scenario_of(self.homes.get((subject, predicate))) or BASE)
        at = Location(str(triple))
        is_member = predicate == RDF.type and isinstance(subject, NamedNode) and term in self.merge.kinds
        names = [name for name, node in terms.properties.items() if node == predicate]
        if is_member or names:
            self.used.add(quad)
        if quad.predicate != FM.degree and self._has_degree(triple):
            return
        if is_member:
            yield graph, Member(self.merge.kinds[term], terms.name(subject), degree, at=at)
        for name in names:
            arity = len(terms.theory.signatures[name])
            if name in terms.theory.variables:
                yield (
                    graph,
                    Finding(name, self._arguments(terms, subject, arity), self._evidence(terms, name, term), at=at),
                )
            elif term == TRUE if arity == 1 else isinstance(term, NamedNode):
                last = (terms.name(term),) if arity > 1 else ()
                yield graph, Fact(name, self._arguments(terms, subject, max(arity - 1, 1)) + last, degree, at=at)
            else:
                raise ModelError(f"the object of the relation {name} is {'true' if arity == 1 else 'an entity'}")

    def _description(self, node: Any) -> list[Quad]:
        """Return what is said of a node once the update is made."""
        self.used.update(self.described[node])
        stored = self.quads.match(None, [(node, None)], self.merge.selection)[0]
        return [quad for quad in stored if quad not in self.removed] + self.described[node]

    def _graded(self, quad: Quad) -> tuple[Triple, float]:
        said: dict[Any, Any] = {each.predicate: each.object for each in self._description(quad.subject)}
        try:
            target = self._unaliased(Quad(said[FM.subject], said[FM.predicate], said[FM.object], quad.graph_name))
            degree = float(said[FM.degree].value)
        except (KeyError, TypeError, ValueError):
            raise ModelError("fm:degree is a number, beside fm:subject, fm:predicate and fm:object") from None
        self._remove(target)
        return target.triple, degree

    def _has_degree(self, triple: Triple) -> bool:
        return any(quad.predicate == FM.degree for quad in self.described.get(degree_node(triple), ()))

    def _arguments(self, terms: Terms, subject: Any, count: int) -> Arguments:
        places = [argument_property(position) for position in range(count)]
        given = {quad.predicate: quad for quad in self.described[subject] if quad.predicate in places}
        self.used.update(given.values())
        nodes: list[Any] = [given[place].object for place in places if place in given]
        if isinstance(subject, BlankNode) and len(nodes) == count and not any(type(n) is BlankNode for n in nodes):
            return tuple(terms.name(node) if isinstance(node, NamedNode) else node.value for node in nodes)
        if (arguments := terms.arguments(subject, count)) is None:
            shape = "; ".join(f"fm:argument{position + 1} ..." for position in range(count))
            raise ModelError(f"the subject here is {'a named entity' if count == 1 else f'a blank node: [{shape}]'}")
        return arguments

    def _evidence(self, terms: Terms, variable: str, term: Any) -> Any:
        if isinstance(term, BlankNode) or is_evidence_node(term):
            return read_evidence(terms, variable, NamedNode(f"{EVIDENCE}inserted"), self._description(term))
        return read_evidence(terms, variable, term, ())

    def _require_free(self, terms: Terms, own: list[Quad]) -> None:
        """Evidence nodes are shared and named after their content, and orders are set whole."""
        orders = set(map(order_node, terms.classes.values()))
        for quad in own:
            if self.merge.selection[quad.graph_name] and (is_evidence_node(quad.subject) or quad.subject in orders):
                raise ModelError(
                    "this node cannot be edited; state the finding or the order anew", Location(str(quad.triple))
                )

    def _require_agreement(self, terms: Terms, staged: Overlay, scenarios: dict[str, list[Statement]]) -> None:
        for name, statements in scenarios.items():
            facts = StoredFacts(terms, staged, Selection([name]) if name else self.merge.selection)
            for finding in statements:
                if isinstance(finding, Finding):
                    try:
                        facts.findings(finding.variable, [finding.arguments])  # Raises if there are two.
                    except ModelError as error:
                        raise ModelError(error.located(finding.at)) from None

    def _require_whole(self, terms: Terms, staged: Overlay) -> None:
        """Refuse to delete a part of a statement that stays."""
        for quad in sorted(self.removed, key=str):
            subject, graphs = quad.subject, self._graphs(quad.graph_name)
            if not isinstance(subject, NamedNode) or not subject.value.startswith("urn:fmebn:"):
                continue
            left = {each.predicate for each in staged.match(None, [(subject, None)], graphs)[0]}
            if is_evidence_node(subject):
                needed = bool(staged.match(None, [(None, subject)], graphs, 1)[0])
            elif subject.value.startswith(TUPLE):
                needed = quad.predicate.value.startswith(FM.iri) and not left.isdisjoint(terms.properties.values())
            else:
                needed = quad.predicate in _GRADING and not left.isdisjoint(_GRADING)
            if needed and quad.predicate not in left:
                raise ModelError("this is part of a statement that stays; delete that too", Location(str(quad.triple)))

    def _require_types(self, terms: Terms, staged: Overlay) -> None:
        """Refuse to take its type, or its place in an order, from an entity that statements still need."""
        typing = [quad for quad in self.removed if quad.predicate.value.startswith(RDF.iri)]
        nodes = {quad.subject if quad.predicate == RDF.type else quad.object for quad in typing}
        entities = {terms.name(node) for node in nodes if isinstance(node, NamedNode)}
        if entities and (problems := list(stranded(terms, staged, entities))):
            raise ModelError(problem._replace(at=Location("update")) for problem in problems)


def _spelling(terms: Terms, statement: Statement, quad: Quad, graph: NamedNode) -> dict[Quad, Quad]:
    """Keep a literal as it was typed, 19 and not 19.0, so that deleting the same triple finds it."""
    if not (isinstance(statement, Finding) and isinstance(quad.object, Literal)):
        return {}
    subject, usual = terms.subject(statement.arguments), evidence_term(terms, statement.variable, statement.evidence)[0]
    return {Quad(subject, quad.predicate, usual, graph): Quad(subject, quad.predicate, quad.object, graph)}
