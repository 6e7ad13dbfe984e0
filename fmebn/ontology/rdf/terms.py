"""RDF terms: their names, their twins in rdflib, and an index for following triples either way."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote, unquote

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from fmebn.ontology.rdf.vocabulary import RDF, XSD

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`[\]\x7f-\x9f\ufffd]|%(?![0-9A-Fa-f]{2})|#(?=[^#]*#)')


def iri_node(text: str) -> NamedNode:
    """Characters that no IRI may have, such as the spaces of a file's path, are percent-encoded."""
    try:
        return NamedNode(text)
    except ValueError:
        return NamedNode(_NOT_IN_IRI.sub(lambda found: quote(found[0], safe=""), text))


def split_iri(iri: str) -> tuple[str, str]:
    """Return the namespace and the local name.

    >>> split_iri("https://example.org/fleet#Tank%201")
    ('https://example.org/fleet#', 'Tank 1')
    """
    end = (iri.rfind("#") + 1) or (iri.rfind("/") + 1) or (iri.rfind(":") + 1)
    return iri[:end], unquote(iri[end:])


def local_name(term: Any) -> str:
    return split_iri(term.value.strip())[1]


def from_rdflib(term: Any) -> Any:
    """Return the same term as pyoxigraph holds it."""
    import rdflib

    if isinstance(term, rdflib.URIRef):
        return iri_node(str(term))
    if isinstance(term, rdflib.BNode):
        return BlankNode(str(term).encode().hex())
    return Literal(str(term), language=term.language, datatype=from_rdflib(term.datatype) if term.datatype else None)


def to_rdflib(term: Any) -> Any:
    """Return the same term as rdflib holds it, with a literal spelt as it was."""
    import rdflib

    if isinstance(term, NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, BlankNode):
        return rdflib.BNode(term.value)
    datatype = None if term.language or term.datatype == XSD.string else term.datatype.value
    return rdflib.Literal(term.value, term.language, datatype, normalize=False)


def rdflib_graph(triples: Iterable[Triple]) -> Any:
    """RDF 1.2's triples about triples, which rdflib cannot hold, are left out."""
    import rdflib

    graph = rdflib.Graph()
    for subject, predicate, term in triples:
        if not isinstance(term, Triple):
            graph.add((to_rdflib(subject), to_rdflib(predicate), to_rdflib(term)))
    return graph


def rdf_list(terms: Sequence[Any], triples: list[Triple]) -> Any:
    """Add a list to `triples`, and return its head."""
    head: Any = RDF.nil
    for term in reversed(terms):
        head, rest = BlankNode(f"list{len(triples)}"), head
        triples += [Triple(head, RDF.first, term), Triple(head, RDF.rest, rest)]
    return head


def relabelled(triples: list[Triple], stem: str) -> list[Triple]:
    """Number the blank nodes in order of appearance, so that reading the same content twice gives the same labels."""
    labels: dict[BlankNode, BlankNode] = {}

    def stable(term: Any) -> Any:
        return labels.setdefault(term, BlankNode(f"b{stem}n{len(labels)}")) if isinstance(term, BlankNode) else term

    return [
        Triple(stable(each.subject), each.predicate, stable(each.object))
        if isinstance(each.subject, BlankNode) or isinstance(each.object, BlankNode)
        else each
        for each in triples
    ]


class Index:
    """Triples by predicate, and then by subject or by object, in their first order."""

    def __init__(self, triples: Iterable[Iterable[Any]]) -> None:
        self._forward: dict[Any, dict[Any, dict[Any, None]]] = defaultdict(lambda: defaultdict(dict))
        self._backward: dict[Any, dict[Any, dict[Any, None]]] = defaultdict(lambda: defaultdict(dict))
        for subject, predicate, term in triples:
            self._forward[predicate][subject][term] = self._backward[predicate][term][subject] = None

    def objects(self, subject: Any, predicate: Any) -> list[Any]:
        return list(self._forward[predicate].get(subject, ()))

    def subjects(self, predicate: Any, term: Any) -> list[Any]:
        return list(self._backward[predicate].get(term, ()))

    def pairs(self, predicate: Any) -> list[tuple[Any, Any]]:
        return [(subject, term) for subject, terms in self._forward[predicate].items() for term in terms]

    def instances(self, kind: Any) -> list[Any]:
        return self.subjects(RDF.type, kind)

    def one(self, subject: Any, predicate: Any) -> Any:
        """Return the first object, or None."""
        return next(iter(self._forward[predicate].get(subject, ())), None)
