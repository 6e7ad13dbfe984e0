"""What a PR-OWL 2 file says apart from its theory, and all that follows from that in OWL 2 RL."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from fmebn.ontology.names import escaped
from fmebn.ontology.prowl.individuals import in_vocabulary
from fmebn.ontology.rdf.terms import Index, from_rdflib, iri_node, local_name, rdflib_graph, split_iri
from fmebn.ontology.rdf.vocabulary import EXPORT, OWL, RDF, RDFS
from fmebn.progress import report

_DECLARED = (
    OWL.Class,
    OWL.NamedIndividual,
    OWL.ObjectProperty,
    OWL.DatatypeProperty,
    OWL.AnnotationProperty,
    OWL.Ontology,
)
_TOPS = (OWL.Thing, OWL.topObjectProperty, OWL.topDataProperty)
_DENIAL = (OWL.sourceIndividual, OWL.assertionProperty, OWL.targetIndividual)
_ENTAILING = {RDFS.subPropertyOf, RDFS.domain, RDFS.range, OWL.sameAs, OWL.inverseOf, OWL.propertyChainAxiom}
_ENTAILING |= {OWL.equivalentClass, OWL.equivalentProperty, OWL.onProperty, OWL.intersectionOf, OWL.unionOf, OWL.oneOf}
_ENTAILING |= {OWL.SymmetricProperty, OWL.TransitiveProperty}
"""Where one of these terms stands, more follows than the hierarchy of classes gives."""


class OwnOntology:
    def __init__(self, triples: Sequence[Triple]) -> None:
        machinery = {t.subject for t in triples if t.predicate == RDF.type and in_vocabulary(t.object)}
        self.triples = [
            triple
            for triple in dict.fromkeys(triples)
            if not (triple.subject in machinery and triple.predicate in (RDF.type, RDFS.comment) and _is_idle(triple))
            and not any(_is_ours(term) for term in triple)
            and not isinstance(triple.object, Triple)
        ]
        self.stated = Index(self.triples)
        self.roots = [each for each in self.stated.subjects(RDFS.subClassOf, OWL.Thing) if isinstance(each, NamedNode)]
        """The classes that UnBBayes lists as entity types, whether or not a fragment uses them."""
        self.triples = [triple for triple in self.triples if triple.object not in _TOPS]
        entails = any(not _ENTAILING.isdisjoint((t.predicate, t.object)) for t in self.triples)
        self.entailed = Index(_closure(self.triples)) if entails else self.stated
        self._terms = {term.value: term for each in triples for term in each if isinstance(term, NamedNode)}
        self._by_name = {local_name(term): term for term in self._terms.values() if not _is_ours(term)}

    def term(self, iri: str) -> NamedNode:
        """Return what a literal names. An IRI that the ontology has since left behind goes by its local name."""
        if found := self._terms.get(iri) or self._by_name.get(split_iri(iri)[1]):
            return found
        try:
            return iri_node(iri)
        except ValueError:
            return NamedNode(f"urn:fmebn:unknown#{escaped(split_iri(iri)[1])}")

    def superclasses(self, kind: Any) -> list[Any]:
        return [*self._reached(kind, upwards=True), OWL.Thing]

    def members(self, kind: Any) -> list[Any]:
        """`owl:Thing` has the individuals that have any other class."""
        if kind == OWL.Thing:
            found = [
                each for each, term in self.stated.pairs(RDF.type) if not term.value.startswith((OWL.iri, RDFS.iri))
            ]
        else:
            found = [each for below in self._reached(kind, upwards=False) for each in self.entailed.instances(below)]
        return sorted({each for each in found if isinstance(each, NamedNode)}, key=str)

    def denials(self, predicate: NamedNode) -> Iterator[tuple[tuple[Any, Any], list[tuple[Any, Any, Any]]]]:
        """Yield the pairs of which the property is denied, itself or through one above it or its inverse."""
        index = self.entailed
        wider = {predicate, *index.objects(predicate, RDFS.subPropertyOf)}
        inverses = {
            other for p in wider for other in (*index.objects(p, OWL.inverseOf), *index.subjects(OWL.inverseOf, p))
        }
        inverses |= wider & set(index.instances(OWL.SymmetricProperty))
        for node in self.stated.instances(OWL.NegativePropertyAssertion):
            subject, denied, target = parts = [self.stated.one(node, role) for role in _DENIAL]
            said = [(node, RDF.type, OWL.NegativePropertyAssertion), *zip([node] * 3, _DENIAL, parts, strict=True)]
            if all(parts) and denied in wider:
                yield (subject, target), said if denied == predicate else []
            if all(parts) and denied in inverses:
                yield (target, subject), []

    def without(self, used: Collection[tuple[Any, Any, Any]]) -> tuple[Triple, ...]:
        """Return the triples that are left, or none if they only declare names."""
        left = tuple(triple for triple in self.triples if tuple(triple) not in used)
        return left if any(triple.object not in _DECLARED for triple in left) else ()

    def _reached(self, kind: Any, *, upwards: bool) -> list[Any]:
        found, index = [kind], self.entailed
        for each in found:
            steps = index.objects(each, RDFS.subClassOf) if upwards else index.subjects(RDFS.subClassOf, each)
            found += [step for step in steps if step not in found]
        return found


def _is_ours(term: Any) -> bool:
    return in_vocabulary(term) or (
        isinstance(term, NamedNode) and term.value.startswith(EXPORT.iri) and term != EXPORT.world
    )


def _is_idle(triple: Triple) -> bool:
    """Whether a triple about a part of the theory says nothing that the theory does not keep."""
    return triple.object in _DECLARED or isinstance(triple.object, Literal)


def _closure(triples: Sequence[Triple]) -> Iterator[tuple[Any, ...]]:
    import owlrl
    import rdflib

    report("Working out what the ontology entails")
    # Literals take no part, beyond standing for themselves: the reasoner would respell them, and compare all pairs.
    literals = {each.object: BlankNode() for each in triples if isinstance(each.object, Literal)}
    graph = rdflib_graph(Triple(s, p, literals.get(term, term)) for s, p, term in triples)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    restored = {node.value: literal for literal, node in literals.items()}
    for triple in graph:
        yield tuple(
            restored.get(str(term)) or BlankNode(str(term)) if isinstance(term, rdflib.BNode) else from_rdflib(term)
            for term in triple
        )
