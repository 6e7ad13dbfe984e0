"""The triples of other libraries' objects: rdflib's graphs, and owlready2's ontologies and worlds."""

import sys
from collections.abc import Iterable
from hashlib import blake2b
from io import BytesIO
from typing import Any

import pyoxigraph
from pyoxigraph import RdfFormat, Triple

from fmebn.errors import Location, ModelError
from fmebn.ontology.rdf.terms import from_rdflib, relabelled
from fmebn.ontology.sources import Triples


def graph_triples(source: Any) -> Triples:
    """A library that has not been imported cannot have made the source, so none is imported here."""
    rdflib, owlready2 = sys.modules.get("rdflib"), sys.modules.get("owlready2")
    if rdflib and isinstance(source, rdflib.Graph):
        name, read = "rdflib graph", _from_rdflib
    elif owlready2 and isinstance(source, owlready2.Ontology | owlready2.World):
        name, read = "owlready2 ontology", _from_owlready2
    else:
        raise ModelError(f"a source is a path, URL, theory, graph, ontology or frame, not a {type(source).__name__}")
    try:
        return Triples(name, read(source))
    except (SyntaxError, TypeError, ValueError) as error:
        raise ModelError(f"this is not RDF: {error}", Location(name)) from None


def _from_rdflib(source: Any) -> list[Triple]:
    """A dataset gives the triples of all its graphs."""
    rows: Iterable[Any] = source.quads() if hasattr(source, "quads") else source
    return sorted((Triple(*map(from_rdflib, row[:3])) for row in rows), key=str)


def _from_owlready2(source: Any) -> list[Triple]:
    """An ontology brings those that it has imported. Blank nodes are mere numbers there, so they are labelled anew."""
    stream = BytesIO()
    for each in source.indirectly_imported_ontologies() if hasattr(source, "base_iri") else [source]:
        each.save(stream, format="ntriples")
    content = stream.getvalue()
    triples = [quad.triple for quad in pyoxigraph.parse(content, RdfFormat.N_TRIPLES, lenient=True)]
    return relabelled(triples, blake2b(content, digest_size=8).hexdigest())
