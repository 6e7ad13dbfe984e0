"""Gives the assertions that Fuzzy OWL 2 grades their degrees in the store, and leaves its own triples as they are."""

from collections.abc import Iterator

from pyoxigraph import Literal, Triple

from fmebn.ontology.rdf.fuzzy_owl import FuzzyOwl
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.ontology.statements import Document
from fmebn.store.entailment import GRADED
from fmebn.store.layout import degree_node


def with_degrees(document: Document, labels: FuzzyOwl) -> Document:
    return document._replace(
        triples=(*document.triples, *_degree_triples(labels)), warnings=(*document.warnings, *labels.warnings)
    )


def without_degrees(document: Document) -> Document:
    """Take out what `with_degrees` adds, so that a file states each degree once."""
    derived = set(_degree_triples(FuzzyOwl(document.triples)))
    return document._replace(triples=tuple(t for t in document.triples if t not in derived)) if derived else document


def _degree_triples(labels: FuzzyOwl) -> Iterator[Triple]:
    for triple, degree in labels.degrees.items():
        if degree < 1:
            yield from map(Triple, [degree_node(triple)] * 4, (*GRADED, FM.degree), (*triple, Literal(degree)))
