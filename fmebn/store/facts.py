"""Answers the reasoner's `Facts` protocol from RDF."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

from pyoxigraph import Literal, NamedNode, Quad, Triple

from fmebn.errors import Location, ModelError
from fmebn.ontology.evidence import Evidence
from fmebn.ontology.facts import Pattern, matches
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.rdf.vocabulary import FM, RDF, RDFS
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.phrases import statement_text
from fmebn.store.evidence import is_evidence_node, read_evidence
from fmebn.store.layout import KEPT_TERMS, TRUE, Selection, Terms, argument_property, degree_node, order_node
from fmebn.store.ledger import described, place_of
from fmebn.store.quads import Quads

T = TypeVar("T")


class StoredFacts:
    """The entities, facts and findings of the selected scenarios. One stated in several graphs counts once."""

    def __init__(self, terms: Terms, quads: Quads, graphs: Selection) -> None:
        self.terms, self.quads, self.graphs = terms, quads, graphs
        self.theory = terms.theory
        self._summaries: dict[Hashable, tuple[Hashable, Any]] = {}
        self._evidence: dict[tuple[str, Any], Evidence] = {}

    def version(self, name: str) -> Hashable:
        predicates = [self.terms.properties[name]] if name in self.terms.properties else []
        if name in self.terms.classes:
            predicates += [RDF.type, RDFS.subClassOf, FM.degree, RDF["_1"]]
        return (self.graphs.scenarios, *map(self.quads.version, predicates))

    def order(self, type_name: str) -> Sequence[str]:
        orders = self.stored_orders(type_name)
        if len(set(orders.values())) > 1:
            raise ModelError(f"the order of {type_name} differs between scenarios; choose one scenario")
        return next(iter(orders.values()), self.theory.type_named[type_name].declared_order)

    def stored_orders(self, type_name: str) -> dict[Any, tuple[str, ...]]:
        """Return the order that each graph gives."""
        by_graph: dict[Any, dict[int, str]] = defaultdict(dict)
        for quad in self.quads.match(None, [(order_node(self.terms.classes[type_name]), None)], self.graphs)[0]:
            if (
                isinstance(quad.object, NamedNode)
                and (position := quad.predicate.value.removeprefix(f"{RDF.iri}_")).isdecimal()
            ):
                by_graph[quad.graph_name][int(position)] = self.terms.name(quad.object)
        return {graph: tuple(entity for _, entity in sorted(places.items())) for graph, places in by_graph.items()}

    def members(self, type_name: str, limit: int | None = None) -> Mapping[str, float]:
        found = self.quads.match(RDF.type, [(None, kind) for kind in self._classes(type_name)], self.graphs, limit)
        entities = sorted(
            {self.terms.name(q.subject) for quads in found for q in quads if isinstance(q.subject, NamedNode)}
        )
        if limit and len(entities) < limit and any(len(quads) >= limit for quads in found):
            return self.members(type_name)
        if not self._is_graded(RDF.type):
            return dict.fromkeys(entities, 1.0)
        return {
            entity: degree
            for entity, degree in zip(entities, self.memberships(type_name, entities), strict=True)
            if degree
        }

    def memberships(self, type_name: str, entities: Sequence[str]) -> list[float | None]:
        classes, nodes = self._classes(type_name), list(map(self.terms.node, entities))
        stated = [
            {quad.object for quad in quads}
            for quads in self.quads.match(RDF.type, [(node, None) for node in nodes], self.graphs)
        ]
        if not self._is_graded(RDF.type):
            return [None if classes.isdisjoint(own) else 1.0 for own in stated]
        graded = iter(self._degrees([Triple(node, RDF.type, kind) for node in nodes for kind in classes]))
        result = []
        for own in stated:
            degrees = [
                1.0 if degree is None else degree
                for kind in classes
                if (degree := next(graded)) is not None or kind in own
            ]
            result.append(max(degrees, default=None))
        return result

    def facts(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        predicate, arity = self.terms.properties[relation], len(self.theory.signatures[relation])
        if arity == 1:
            found = self._assertions(predicate, patterns, [TRUE] * len(patterns))
            facts = [{arguments: quad.triple for arguments, quad in each} for each in found]
        else:
            objects = [pattern[-1] and self.terms.node(pattern[-1]) for pattern in patterns]
            facts = [
                {
                    (*head, self.terms.name(quad.object)): quad.triple
                    for head, quad in each
                    if isinstance(quad.object, NamedNode)
                }
                for each in self._assertions(predicate, [pattern[:-1] for pattern in patterns], objects)
            ]
        if not self._is_graded(predicate):
            return [dict.fromkeys(each, 1.0) for each in facts]
        graded = iter(self._degrees([triple for each in facts for triple in each.values()]))
        return [
            {arguments: 1.0 if (degree := next(graded)) is None else degree for arguments in each} for each in facts
        ]

    def findings(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Evidence]]:
        found = self.finding_quads(variable, patterns)
        evidence = iter(self.evidence(variable, [quad for each in found for _, quad in each]))
        result = []
        for each in found:
            findings: dict[Arguments, Evidence] = {}
            for arguments, quad in each:
                said = next(evidence)
                if (earlier := findings.setdefault(arguments, said)) is not said and earlier != said:
                    raise self._conflict(
                        variable, arguments, next(other for key, other in each if key == arguments), quad
                    )
            result.append(findings)
        return result

    def referrers(self, variable: str, entities: Sequence[str]) -> list[list[Arguments]]:
        anything = (None,) * len(self.theory.signatures[variable])
        found = self._assertions(
            self.terms.properties[variable], [anything] * len(entities), list(map(self.terms.node, entities))
        )
        return [list(dict.fromkeys(arguments for arguments, _ in each)) for each in found]

    def has_findings(self, variable: str) -> bool:
        predicate = self.terms.properties[variable]
        return self._summary(
            variable, predicate, lambda: bool(self.quads.match(predicate, [(None, None)], self.graphs, 1)[0])
        )

    def finding_quads(self, variable: str, patterns: Sequence[Pattern]) -> list[list[tuple[Arguments, Quad]]]:
        return self._assertions(self.terms.properties[variable], patterns, [None] * len(patterns))

    def evidence(self, variable: str, quads: Sequence[Quad]) -> list[Evidence]:
        """Read the objects of a variable's findings. Equal objects give the very same value."""
        if len(self._evidence) > KEPT_TERMS:
            self._evidence = {}
        known = self._evidence
        keys = [(variable, quad.object) for quad in quads]
        if fresh := {key[1]: quad for key, quad in zip(keys, quads, strict=True) if key not in known}:
            nodes = [term for term in fresh if is_evidence_node(term)]
            descriptions = dict(
                zip(nodes, self.quads.match(None, [(node, None) for node in nodes], self.graphs), strict=True)
            )
            for term, quad in fresh.items():
                try:
                    known[variable, term] = read_evidence(self.terms, variable, term, descriptions.get(term, ()))
                except ModelError as error:
                    raise ModelError(error.located(Location(str(quad.triple)))) from None
        return [known[key] for key in keys]

    def _assertions(
        self, predicate: NamedNode, patterns: Sequence[Pattern], objects: Sequence[Any]
    ) -> list[list[tuple[Arguments, Quad]]]:
        """Return the quads whose subject matches each pattern, and whose object the term beside it."""
        terms = self.terms
        subjects: list[list[NamedNode | None]] = [[None if None in p else terms.subject(p)] for p in patterns]  # type: ignore[arg-type]
        # A tuple that is only partly given is found through its first given argument, unless the object is given.
        partial = defaultdict(list)
        for number, pattern in enumerate(patterns):
            if None in pattern and objects[number] is None and any(pattern):
                position, entity = next((position, entity) for position, entity in enumerate(pattern) if entity)
                partial[position].append((number, terms.node(entity)))
        for position, wanted in partial.items():
            holders = self.quads.match(argument_property(position), [(None, node) for _, node in wanted], self.graphs)
            for (number, _), quads in zip(wanted, holders, strict=True):
                subjects[number] = list({quad.subject for quad in quads if isinstance(quad.subject, NamedNode)})
        pairs = [(subject, term) for own, term in zip(subjects, objects, strict=True) for subject in own]
        found = iter(self.quads.match(predicate, pairs, self.graphs))
        result: list[list[tuple[Any, Quad]]] = []
        for pattern, own in zip(patterns, subjects, strict=True):
            if None not in pattern:
                result.append([(pattern, quad) for quad in next(found)])
                continue
            named = [(terms.arguments(quad.subject, len(pattern)), quad) for _ in own for quad in next(found)]
            kept = [(arguments, quad) for arguments, quad in named if arguments and matches(pattern, arguments)]
            result.append(sorted(kept, key=lambda pair: pair[0]))
        return result

    def _degrees(self, triples: Sequence[Triple]) -> list[float | None]:
        """Return the degree stated for each triple, or None where there is none."""
        result = []
        found = self.quads.match(FM.degree, [(degree_node(triple), None) for triple in triples], self.graphs)
        for triple, quads in zip(triples, found, strict=True):
            degrees = sorted({float(quad.object.value) for quad in quads if isinstance(quad.object, Literal)})
            if len(degrees) > 1:
                places = " and ".join(described(self.quads, triple, quad.graph_name) for quad in quads)
                raise ModelError(f"{triple} has the degrees {degrees}, from {places}; choose one scenario")
            result.append(degrees[0] if degrees else None)
        return result

    def _is_graded(self, predicate: NamedNode) -> bool:
        return self._summary(
            predicate, FM.degree, lambda: bool(self.quads.match(FM.predicate, [(None, predicate)], self.graphs, 1)[0])
        )

    def _classes(self, type_name: str) -> frozenset[NamedNode]:
        """Return the class of a type, and all those below it in the theory or in the user's ontology."""

        def below() -> frozenset[NamedNode]:
            found = fresh = {
                node for name, node in self.terms.classes.items() if type_name in self.theory.lineage(name)
            }
            while fresh:
                quads = self.quads.match(RDFS.subClassOf, [(None, kind) for kind in fresh], self.graphs)
                fresh = {quad.subject for each in quads for quad in each if isinstance(quad.subject, NamedNode)} - found
                found = found | fresh
            return frozenset(found)

        return self._summary(("classes", type_name), RDFS.subClassOf, below)

    def _summary(self, key: Hashable, predicate: NamedNode, compute: Callable[[], T]) -> T:
        """Remember a result until a quad with `predicate` changes."""
        version = self.quads.version(predicate)
        if (known := self._summaries.get(key)) is None or known[0] != version:
            known = self._summaries[key] = version, compute()
        result: T = known[1]
        return result

    def _conflict(self, variable: str, arguments: Arguments, first: Quad, second: Quad) -> ModelError:
        said = [statement_text(Finding(variable, arguments, each)) for each in self.evidence(variable, [first, second])]
        places = [described(self.quads, quad.triple, quad.graph_name) for quad in (first, second)]
        return ModelError(
            f"{Atom(variable, arguments)} has two findings: {said[0]} ({places[0]}) and {said[1]} ({places[1]}); "
            "keep one, or choose a scenario",
            place_of(self.quads, second.triple, second.graph_name),
        )
