"""RDF files as triples. Reading never fetches anything."""

import re
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import pyoxigraph
from pyoxigraph import Literal, RdfFormat, Triple

from fmebn import limits
from fmebn.errors import Location, ModelError, Problem, TooLarge
from fmebn.files import PathLike, extension, read_bytes
from fmebn.ontology.rdf.owl_xml import OwlXml
from fmebn.ontology.rdf.terms import from_rdflib, relabelled
from fmebn.ontology.rdf.vocabulary import OWL, PREFIXES, XSD
from fmebn.xml_trees import parse_xml, require_within_limits, root_tag

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
}
READ_ONLY = (".owx", ".xml")

_XML = re.compile(rb"\xff\xfe|\xfe\xff|\s*<(?:[?!]|[\w:.-]+[\s>][^>]*xmlns)")
_BRACKETS = re.compile(rb"""<<|>>|[{}]|<[^<>\s]*+>|#.*|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?""")
"""Brackets, and the IRIs, comments and strings in which they do not count."""
_OTHER_OWL = re.compile(rb"\s*(?:Prefix|Ontology)(?:\s*\(|:)")


class RdfFile(NamedTuple):
    triples: list[Triple]
    prefixes: dict[str, str]
    warnings: tuple[Problem, ...] = ()


def read_triples(path: PathLike) -> RdfFile:
    """Parse a file. `.owl` and `.rdf` files hold any syntax in the wild, so their content decides.

    Blank nodes are labelled from the content, so that loading a file twice adds nothing.
    """
    content = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    base = Path(path).resolve().as_uri()
    syntax = SYNTAXES.get(extension(path), RdfFormat.RDF_XML)
    if syntax == RdfFormat.RDF_XML and _XML.match(content):
        found = (_read_owl_xml if root_tag(content) == "Ontology" else _read_xml)(content, base, str(path))
    elif _OTHER_OWL.match(content):
        raise ModelError("this is OWL's functional or Manchester syntax; save it as RDF/XML", Location(str(path), 1))
    else:
        _require_shallow(content, syntax, str(path))
        try:
            parser = pyoxigraph.parse(
                content, RdfFormat.TURTLE if syntax == RdfFormat.RDF_XML else syntax, base_iri=base
            )
            found = RdfFile([quad.triple for quad in parser], parser.prefixes)
        except SyntaxError as error:
            message = re.sub(r"^Parser error (at|between) [^:]*: ", "", error.msg)
            raise ModelError(message, Location(str(path), error.lineno or 0, error.offset or 0)) from None
    return found._replace(triples=relabelled(found.triples, blake2b(content, digest_size=8).hexdigest()))


def write_triples(triples: Sequence[Triple], syntax: RdfFormat, prefixes: Mapping[str, str]) -> bytes:
    by_subject: dict[Any, list[Triple]] = {}
    for triple in dict.fromkeys(map(_as_owl_asks, triples)):
        by_subject.setdefault(triple.subject, []).append(triple)
    grouped = (triple for group in by_subject.values() for triple in group)
    usable = {prefix: iri for prefix, iri in prefixes.items() if not prefix or prefix.isalnum()}
    return pyoxigraph.serialize(grouped, format=syntax, prefixes={**usable, **PREFIXES}) or b""


def _require_shallow(content: bytes, syntax: RdfFormat, source: str) -> None:
    """The parser recurses on JSON and on triples inside triples, and running out of stack would end the process."""
    opening, closing = (b"{", b"}") if syntax == RdfFormat.JSON_LD else (b"<<", b">>")
    if content.count(opening) > limits.NESTING:
        depth = 0
        for token in re.finditer(_BRACKETS, content):
            depth += (token[0] == opening) - (token[0] == closing)
            if depth > limits.NESTING:
                at = Location(source, content.count(b"\n", 0, token.start()) + 1)
                raise TooLarge(f"this is nested more than {limits.NESTING} deep", at)


def _as_owl_asks(triple: Triple) -> Triple:
    """The store makes every whole number an `xsd:integer`, which a cardinality may not be."""
    subject, predicate, term = triple
    if isinstance(term, Literal) and predicate.value.startswith(OWL.iri) and predicate.value.endswith("ardinality"):
        return Triple(subject, predicate, Literal(term.value, datatype=XSD.nonNegativeInteger))
    return triple


def _read_owl_xml(content: bytes, base: str, source: str) -> RdfFile:
    ontology = OwlXml(parse_xml(content, source), base)
    return RdfFile(ontology.triples, ontology.prefixes, tuple(ontology.warnings))


def _read_xml(content: bytes, base: str, source: str) -> RdfFile:
    """Parse with rdflib, whose expat reads every encoding."""
    from xml.sax import SAXParseException

    import rdflib
    from rdflib.exceptions import ParserError

    require_within_limits(content, source)
    triples: list[Triple] = []

    class InOrder(rdflib.Graph):
        def add(self, triple: Any) -> Any:
            triples.append(Triple(*map(from_rdflib, triple)))

    graph = InOrder(bind_namespaces="none")
    try:
        graph.parse(data=content, format="xml", publicID=base)
    except SAXParseException as error:
        raise ModelError(
            error.getMessage(), Location(source, error.getLineNumber() or 0, (error.getColumnNumber() or 0) + 1)
        ) from None
    except (ParserError, ValueError, LookupError) as error:
        raise ModelError(f"this is not RDF/XML: {error}", Location(source)) from None
    return RdfFile(triples, {prefix: str(iri) for prefix, iri in graph.namespaces()})
