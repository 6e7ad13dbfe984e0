"""Answers the reasoner's `Facts` protocol from RDF."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from pyoxigraph import NamedNode, Quad

from fmebn.errors import Location, ModelError
from fmebn.ontology.evidence import BOOLEAN, Evidence
from fmebn.ontology.facts import Pattern, matches
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.rdf.vocabulary import OWL, RDF
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.phrases import statement_text
from fmebn.store.entailment import DENIED, Edge, Entailment
from fmebn.store.evidence import is_evidence_node, read_evidence
from fmebn.store.layout import FALSE, KEPT_TERMS, TRUE, Terms, argument_property, ledger_node, order_node
from fmebn.store.ledger import described, place_of
from fmebn.store.quads import Graphs, Pair, Quads
from fmebn.store.scans import distinct_nodes

T = TypeVar("T")

Find = Callable[[Sequence[Pair]], list[list[Edge[T]]]]
Said = tuple[Arguments, Any, Quad]
"""A finding's arguments, the term for its evidence, and the stored quad that says so."""

_FIRST_PLACE = RDF["_1"]


class StoredFacts:
    """The entities, facts and findings of the selected scenarios. One stated in several graphs counts once."""

    def __init__(self, terms: Terms, quads: Quads, graphs: Graphs) -> None:
        self.terms, self.quads, self.graphs = terms, quads, graphs
        self.theory = terms.theory
        self.entailment = Entailment(quads, graphs, terms.subtypes)
        self._evidence: dict[str, dict[Any, Evidence]] = defaultdict(dict)
        self._summaries: dict[tuple[str, str], Any] = {}
        self._summarised: Hashable = object()

    def version(self, name: str) -> Hashable:
        def read() -> Hashable:
            parts = [getattr(self.graphs, "scenarios", None)]
            if name in self.terms.classes:
                parts += [self.entailment.class_version(self.terms.classes[name]), self.quads.version(_FIRST_PLACE)]
            if name in self.terms.properties:
                parts.append(self.entailment.property_version(self.terms.properties[name]))
            return tuple(parts)

        return self._summary("version", name, read)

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
        terms = self.terms
        found = self.entailment.members(terms.classes[type_name], limit)
        return dict(sorted(zip(map(terms.name, found), found.values(), strict=True)))

    def memberships(self, type_name: str, entities: Sequence[str]) -> list[float | None]:
        terms = self.terms
        nodes = list(map(terms.node, entities))
        return self.entailment.memberships(terms.classes[type_name], nodes)

    def facts(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        found = self.related(partial(self.entailment.degrees, self.terms.properties[relation]), patterns)
        return [dict(each) for each in found]

    def findings(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Evidence]]:
        found = self.said(variable, patterns)
        evidence = iter(self.evidence(variable, [said for each in found for said in each]))
        result = []
        for each in found:
            findings: dict[Arguments, Evidence] = {}
            for said in each:
                later = next(evidence)
                if (earlier := findings.setdefault(said[0], later)) is not later and earlier != later:
                    raise self._conflict(variable, next(other for other in each if other[0] == said[0]), said)
            result.append(findings)
        return result

    def referrers(self, variable: str, entities: Sequence[str]) -> list[list[Arguments]]:
        found = self.said_with(variable, list(map(self.terms.node, entities)))
        return [list(dict.fromkeys(said[0] for said in each)) for each in found]

    def unsettled(self, variable: str) -> Sequence[str] | None:
        terms, axioms, (kind,) = self.terms, self.entailment.axioms, self.theory.signatures[variable]
        top, name = terms.classes[kind], terms.properties[variable]
        found = distinct_nodes(self.quads, axioms.classes(top), axioms.typing_roles(top), self.graphs, None, name)
        return found and sorted(terms.name(node) for node in found if isinstance(node, NamedNode))

    def has_findings(self, variable: str) -> bool:
        def read() -> bool:
            name, entailment = self.terms.properties[variable], self.entailment
            stated = any(entailment.occurs(role.property) for role in entailment.axioms.roles(name))
            return stated or (self._joins_entities(variable) and entailment.occurs(OWL.assertionProperty, name))

        return self._summary("found", variable, read)

    def is_plain(self, variable: str) -> bool:
        """Whether a variable's findings are just the quads of its own property."""
        return len(self.entailment.axioms.roles(self.terms.properties[variable])) == 1 and not self._joins_entities(
            variable
        )

    def said(self, variable: str, patterns: Sequence[Pattern]) -> list[list[Said]]:
        """Return all that is said of the ground variables that match each pattern, whether or not it agrees."""
        name = self.terms.properties[variable]
        find = partial(self.entailment.assertions, name)
        found = self._by_subject(find, patterns, [None] * len(patterns))
        if self._joins_entities(variable):
            denials = self.related(partial(self.entailment.reified, DENIED, name), patterns)
            for own, asserted, denied in zip(found, self.related(find, patterns), denials, strict=True):
                own += [(arguments, TRUE, quad) for arguments, quad in asserted]
                own += [(arguments, FALSE, q) for arguments, quads in denied for q in quads if q.predicate == DENIED[1]]
        return found

    def said_with(self, variable: str, objects: Sequence[Any]) -> list[list[Said]]:
        """Return the findings whose evidence is each of these terms."""
        anything = (None,) * len(self.theory.signatures[variable])
        find = partial(self.entailment.assertions, self.terms.properties[variable])
        return self._by_subject(find, [anything] * len(objects), objects)

    def evidence(self, variable: str, found: Sequence[Said]) -> list[Evidence]:
        """Read the evidence of a variable's findings. Equal terms give the very same value."""
        known = self._evidence[variable]
        if len(known) > KEPT_TERMS:
            known.clear()
        if fresh := {term: quad for _, term, quad in found if term not in known}:
            nodes = [term for term in fresh if is_evidence_node(term)]
            descriptions = dict(
                zip(nodes, self.quads.match(None, [(node, None) for node in nodes], self.graphs), strict=True)
            )
            for term, quad in fresh.items():
                try:
                    known[term] = read_evidence(self.terms, variable, term, descriptions.get(term, ()))
                except ModelError as error:
                    raise ModelError(error.located(Location(str(quad.triple)))) from None
        return [known[said[1]] for said in found]

    def related(self, find: Find[T], patterns: Sequence[Pattern]) -> list[list[tuple[Arguments, T]]]:
        """Look up patterns of one length as facts are stored: the last of several arguments is the object."""
        if not patterns or len(patterns[0]) == 1:
            found = self._by_subject(find, patterns, [TRUE] * len(patterns))
            return [[(arguments, behind) for arguments, _, behind in each] for each in found]
        node, name = self.terms.node, self.terms.name
        objects = [pattern[-1] and node(pattern[-1]) for pattern in patterns]
        return [
            sorted(
                [((*head, name(term)), behind) for head, term, behind in each if isinstance(term, NamedNode)],
                key=itemgetter(0),
            )
            for each in self._by_subject(find, [pattern[:-1] for pattern in patterns], objects)
        ]

    def _by_subject(
        self, find: Find[T], patterns: Sequence[Pattern], objects: Sequence[Any]
    ) -> list[list[tuple[Arguments, Any, T]]]:
        """Return the edges whose subject matches each pattern, and whose object the term beside it."""
        terms = self.terms
        subjects: list[list[NamedNode | None]] = [[None if None in p else terms.subject(p)] for p in patterns]  # type: ignore[arg-type]
        # A tuple that is only partly given is found through its first given argument, unless the object is given.
        partly = defaultdict(list)
        for number, pattern in enumerate(patterns):
            if None in pattern and objects[number] is None and any(pattern):
                position, entity = next((position, entity) for position, entity in enumerate(pattern) if entity)
                partly[position].append((number, terms.node(entity)))
        for position, wanted in partly.items():
            holders = self.quads.match(argument_property(position), [(None, node) for _, node in wanted], self.graphs)
            for (number, _), quads in zip(wanted, holders, strict=True):
                subjects[number] = list({quad.subject for quad in quads if isinstance(quad.subject, NamedNode)})
        found = iter(find([(subject, term) for own, term in zip(subjects, objects, strict=True) for subject in own]))
        result: list[list[Any]] = []
        for pattern, own in zip(patterns, subjects, strict=True):
            if None not in pattern:
                result.append([(pattern, term, behind) for _, term, behind in next(found)])
                continue
            count, filtered = len(pattern), any(pattern)
            named = [(terms.arguments(s, count), term, behind) for _ in own for s, term, behind in next(found)]
            kept = [each for each in named if each[0] is not None and (not filtered or matches(pattern, each[0]))]
            result.append(sorted(kept, key=itemgetter(0)))
        return result

    def _joins_entities(self, variable: str) -> bool:
        """Whether a variable is a Boolean of two entities, linked to a property that may hold between them."""
        resident = self.theory.variables[variable]
        return bool(resident.link) and len(resident.arguments) == 2 and set(resident.states) == set(BOOLEAN)

    def _summary(self, kind: str, name: str, compute: Callable[[], T]) -> T:
        """Remember a result until the store changes."""
        if (version := self.quads.version(None)) != self._summarised:
            self._summarised, self._summaries = version, {}
        if (found := self._summaries.get((kind, name))) is None:
            found = self._summaries[kind, name] = compute()
        return found

    def _conflict(self, variable: str, first: Said, second: Said) -> ModelError:
        texts = [statement_text(Finding(variable, first[0], each)) for each in self.evidence(variable, [first, second])]
        origins = [(ledger_node(quad.triple, quad.graph_name), quad.graph_name) for *_, quad in (first, second)]
        places = [described(self.quads, *origin) for origin in origins]
        return ModelError(
            f"{Atom(variable, first[0])} has two findings: {texts[0]} ({places[0]}) and {texts[1]} ({places[1]}); "
            "keep one, or choose a scenario",
            place_of(self.quads, origins[1][0]),
        )
