"""The terms of Fuzzy PR-OWL, and the standard ones that it builds on. `fuzzy-pr-owl.ttl` defines them."""

from functools import cache
from importlib.resources import files

from pyoxigraph import NamedNode, RdfFormat, Triple, parse


class Namespace:
    """Makes the terms of a vocabulary, as attributes or by subscript."""

    def __init__(self, iri: str) -> None:
        self.iri = iri

    def __getitem__(self, name: str) -> NamedNode:
        return NamedNode(self.iri + name)

    def __getattr__(self, name: str) -> NamedNode:
        if name.startswith("__"):
            raise AttributeError(name)
        term = vars(self)[name] = self[name]
        return term


FM = Namespace("urn:fmebn:fuzzy-pr-owl#")
EXPORT = Namespace("urn:fmebn:pr-owl-export#")
"""The annotations that let plain PR-OWL 2, once exported, be read back as it was."""
RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")

PREFIXES = {"fm": FM.iri, "rdf": RDF.iri, "rdfs": RDFS.iri, "owl": OWL.iri, "xsd": XSD.iri}


@cache
def definitions() -> tuple[Triple, ...]:
    """Return the vocabulary's own ontology."""
    text = (files("fmebn.ontology.rdf") / "fuzzy-pr-owl.ttl").read_bytes()
    return tuple(quad.triple for quad in parse(text, RdfFormat.TURTLE))
