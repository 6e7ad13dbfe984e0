"""The default graph of SPARQL: the graphs that apply, and all that the reasoner takes to follow from them."""

from collections.abc import Iterator, Sequence

from pyoxigraph import NamedNode, Quad

from fmebn.ontology.rdf.vocabulary import RDF
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection
from fmebn.store.quads import Pair, Quads


class Merge:
    """A linked type, relation or variable also goes by its own name: `:Ship` as well as `mar:Vessel`."""

    def __init__(self, quads: Quads, selection: Selection, facts: StoredFacts | None) -> None:
        self.quads, self.selection, self.facts = quads, selection, facts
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
        found = self._stored(predicate, predicate, pairs, limit)
        if limit and len(found) >= limit:
            return found if len(set(found)) >= limit else self.match(predicate, pairs, 2 * limit)
        for alias, linked in self.aliases.items():
            if predicate in (None, alias):
                found += self._stored(linked, alias, pairs, None)
        if self.facts and predicate in (None, RDF.type):
            found += self._memberships(self.facts, pairs)
        return found

    def _stored(
        self, predicate: NamedNode | None, shown: NamedNode | None, pairs: Sequence[Pair], limit: int | None
    ) -> list[Quad]:
        found = self.quads.match(predicate, pairs, self.selection, limit)
        return [Quad(quad.subject, shown or quad.predicate, quad.object) for each in found for quad in each]

    def _memberships(self, facts: StoredFacts, pairs: Sequence[Pair]) -> Iterator[Quad]:
        terms = facts.terms
        for node, kind in self.kinds.items():
            if not (subjects := [subject for subject, term in pairs if term is None or term == node]):
                continue
            names = [terms.name(subject) for subject in subjects if isinstance(subject, NamedNode)]
            if terms.theory.type_named[kind].ordered:
                members = list(facts.order(kind) if None in subjects else set(names).intersection(facts.order(kind)))
            elif None in subjects:
                members = list(facts.members(kind))
            else:
                members = [name for name, degree in zip(names, facts.memberships(kind, names), strict=True) if degree]
            yield from (Quad(terms.node(name), RDF.type, node) for name in members)
