"""The default graph of SPARQL: the graphs that apply, and all that the reasoner takes to follow from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from fmebn.ontology.rdf.vocabulary import FM, RDF
from fmebn.store.entailment import Entailment
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection, degree_node
from fmebn.store.quads import Pair, Quads


class Merge:
    """A linked type, relation or variable also goes by its own name: `:Ship` as well as `mar:Vessel`."""

    def __init__(self, quads: Quads, selection: Selection, facts: StoredFacts | None) -> None:
        self.quads, self.selection, self.facts = quads, selection, facts
        self.entailment = facts.entailment if facts else Entailment(quads, selection, {})
        self.aliases: dict[NamedNode, NamedNode] = {}
        self.kinds: dict[NamedNode, str] = {}
        if facts:
            terms = facts.terms
            self.aliases = {
                terms.node(name): node for name, node in terms.properties.items() if terms.node(name) != node
            }
            self.kinds = {each: name for name, node in terms.classes.items() for each in (node, terms.node(name))}

    def match(self, predicate: NamedNode | None, pairs: Sequence[Pair], limit: int | None = None) -> list[Quad]:
        """Return the triples that match any pair, perhaps with repeats: all of them, or at least `limit`."""
        stored = [quad for each in self.quads.match(predicate, pairs, self.selection, limit) for quad in each]
        found = [Quad(quad.subject, quad.predicate, quad.object) for quad in stored]
        if self._denied:
            found = [quad for quad in found if degree_node(quad.triple) not in self._denied]
        if limit and len(stored) >= limit:
            return found if len(set(found)) >= limit else self.match(predicate, pairs, 2 * limit)
        for name in self._properties if predicate is None else self._properties & {predicate}:
            edges = self.entailment.degrees(self.aliases.get(name, name), pairs)
            found += (Quad(subject, name, term) for each in edges for subject, term, _ in each)
        if predicate in (None, RDF.type):
            found += self._memberships(pairs)
        if self.facts:
            found += self._defined(self.facts, predicate, pairs)
        return found

    @cached_property
    def _denied(self) -> set[Any]:
        """The nodes that give a triple the degree 0, which overrules the ontology."""
        return {quad.subject for quad in self.quads.match(FM.degree, [(None, Literal(0.0))], self.selection)[0]}

    @cached_property
    def _properties(self) -> set[NamedNode]:
        return {*self.entailment.axioms.extended_properties(), *self.aliases}

    @cached_property
    def _classes(self) -> set[NamedNode]:
        ordered = (
            node for node, kind in self.kinds.items() if self.facts and self.facts.theory.type_named[kind].ordered
        )
        renamed = (node for node in self.kinds if self.linked(node) != node)
        return {*self.entailment.axioms.extended_classes(), *ordered, *renamed}

    def linked(self, node: Any) -> Any:
        """Return the class that a type's own name stands for. Any other term stands for itself."""
        return self.facts.terms.classes[self.kinds[node]] if self.facts and node in self.kinds else node

    def _defined(self, facts: StoredFacts, predicate: NamedNode | None, pairs: Sequence[Pair]) -> Iterator[Quad]:
        """Yield the facts of the relations of one or two arguments that a query defines."""
        terms = facts.terms
        for each in facts.theory.relations:
            if each.query and (arity := len(each.types)) <= 2 and predicate in (None, terms.properties[each.name]):
                named = (pair[:arity] for pair in pairs if all(isinstance(n, NamedNode | None) for n in pair[:arity]))
                for found in facts.facts(each.name, [tuple(n and terms.name(n) for n in pair) for pair in named]):
                    yield from (Quad(*terms.fact(each.name, arguments)) for arguments in found)

    def _memberships(self, pairs: Sequence[Pair]) -> Iterator[Quad]:
        asked: dict[Any, list[Any]] = defaultdict(list)
        for subject, term in pairs:
            asked[term].append(subject)
        for node in self._classes if None in asked else self._classes.intersection(asked):
            yield from (Quad(member, RDF.type, node) for member in self._members(node, asked[node] + asked[None]))

    def _members(self, node: NamedNode, among: list[Any]) -> Iterable[Any]:
        facts = self.facts
        if facts and node in self.kinds and facts.theory.type_named[self.kinds[node]].ordered:
            members = set(map(facts.terms.node, facts.order(self.kinds[node])))
            return members if None in among else members.intersection(among)
        if None in among:
            return self.entailment.members(self.linked(node))
        degrees = self.entailment.memberships(self.linked(node), among)
        return (member for member, degree in zip(among, degrees, strict=True) if degree)
