"""OWL/XML as triples, by the W3C's "OWL 2 Mapping to RDF Graphs".

owlready2 has such a reader, but it drops negative assertions, keys and datatypes without a word, and PR-OWL 2 keeps
its false findings in the first of those.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any
from urllib.parse import urldefrag, urljoin

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from fmebn.errors import ModelError, Problem
from fmebn.ontology.rdf.terms import iri_node, rdf_list
from fmebn.ontology.rdf.vocabulary import OWL, PREFIXES, RDF, RDFS, XSD
from fmebn.xml_trees import XML, Element

_ENTITIES = {
    "Class": OWL.Class,
    "Datatype": RDFS.Datatype,
    "ObjectProperty": OWL.ObjectProperty,
    "DataProperty": OWL.DatatypeProperty,
    "AnnotationProperty": OWL.AnnotationProperty,
    "NamedIndividual": OWL.NamedIndividual,
}

# The keys below leave out `Object`, `Data` and `Annotation`, where the three are mapped alike.
_SETS = {"IntersectionOf": OWL.intersectionOf, "UnionOf": OWL.unionOf, "OneOf": OWL.oneOf}
_RESTRICTIONS = {"SomeValuesFrom": OWL.someValuesFrom, "AllValuesFrom": OWL.allValuesFrom, "HasValue": OWL.hasValue}
_BOUNDS = {
    "MinCardinality": (OWL.minCardinality, OWL.minQualifiedCardinality),
    "MaxCardinality": (OWL.maxCardinality, OWL.maxQualifiedCardinality),
    "ExactCardinality": (OWL.cardinality, OWL.qualifiedCardinality),
}
_PAIRWISE = {
    "SubClassOf": RDFS.subClassOf,
    "EquivalentClasses": OWL.equivalentClass,
    "DatatypeDefinition": OWL.equivalentClass,
    "SubPropertyOf": RDFS.subPropertyOf,
    "EquivalentProperties": OWL.equivalentProperty,
    "InverseProperties": OWL.inverseOf,
    "PropertyDomain": RDFS.domain,
    "PropertyRange": RDFS.range,
    "SameIndividual": OWL.sameAs,
}
_APART = {
    "DisjointClasses": (OWL.disjointWith, OWL.AllDisjointClasses),
    "DisjointProperties": (OWL.propertyDisjointWith, OWL.AllDisjointProperties),
    "DifferentIndividuals": (OWL.differentFrom, OWL.AllDifferent),
}
_LISTED = {"DisjointUnion": OWL.disjointUnionOf, "HasKey": OWL.hasKey}
_TRAITS = ("Functional", "InverseFunctional", "Reflexive", "Irreflexive", "Symmetric", "Asymmetric", "Transitive")


class OwlXml:
    """The `triples` and `prefixes` of an `<Ontology>` element, with `warnings` for what is not OWL 2."""

    def __init__(self, root: Element, base: str) -> None:
        self.base = root.attributes.get(f"{XML} base") or root.get("ontologyiri") or base
        self.prefixes = {each.get("name"): each.get("iri") for each in root.every("prefix")}
        self.triples: list[Triple] = []
        self.warnings: list[Problem] = []
        self._anonymous: dict[str, BlankNode] = {}
        element = root
        try:
            ontology = self._node(self._iri(name) if (name := root.get("ontologyiri")) else BlankNode(), OWL.Ontology)
            if version := root.get("versioniri"):
                self._add(ontology, OWL.versionIRI, self._iri(version))
            for element in root.children:
                if element.tag == "Import":
                    self._add(ontology, OWL.imports, self._iri(element.text))
                elif element.tag == "Annotation":
                    self._annotate(ontology, [element])
                elif element.tag == "DLSafeRule":
                    self.warnings.append(Problem("this SWRL rule is left out", element.at, fatal=False))
                elif element.tag != "Prefix":
                    self._axiom(element)
        except (TypeError, ValueError) as error:  # A term that cannot stand in its place in a triple, or a bad IRI.
            cause = error if isinstance(error, ModelError) else ModelError(f"this {element.tag} is malformed: {error}")
            raise ModelError(cause.located(element.at)) from None

    def _axiom(self, axiom: Element) -> None:
        notes, parts = list(axiom.every("annotation")), _operands(axiom)
        kind = _family(axiom.tag)
        match kind, [self._term(part) for part in parts]:
            case "Declaration", [entity] if parts[0].tag in _ENTITIES:
                self._state(entity, RDF.type, _ENTITIES[parts[0].tag], notes)
            case "ClassAssertion", [category, individual]:
                self._state(individual, RDF.type, category, notes)
            case "PropertyAssertion", [_, subject, target] if parts[0].tag == "ObjectInverseOf":
                self._state(target, self._term(parts[0].children[0]), subject, notes)
            case "PropertyAssertion" | "Assertion", [predicate, subject, target]:
                self._state(subject, predicate, target, notes)
            case "NegativePropertyAssertion", [predicate, subject, target]:
                role = "targetValue" if isinstance(target, Literal) else "targetIndividual"
                node = self._blank(OWL[kind], sourceIndividual=subject, assertionProperty=predicate, **{role: target})
                self._annotate(node, notes)
            case "SubPropertyOf", [chain, predicate] if parts[0].tag == "ObjectPropertyChain":
                self._state(predicate, OWL.propertyChainAxiom, chain, notes)
            case _, [_, _, *_] as terms if kind in _PAIRWISE:
                for first, second in pairwise(terms):
                    self._state(first, _PAIRWISE[kind], second, notes)
            case _, [first, second] if kind in _APART:
                self._state(first, _APART[kind][0], second, notes)
            case _, [_, _, *_] as terms if kind in _APART:
                self._annotate(self._blank(_APART[kind][1], members=self._list(terms)), notes)
            case _, [owner, *members] if kind in _LISTED:
                self._state(owner, _LISTED[kind], self._list(members), notes)
            case _, [predicate] if kind.removesuffix("Property") in _TRAITS:
                self._state(predicate, RDF.type, OWL[kind], notes)
            case _:
                raise ModelError(f"{axiom.tag} is not an OWL 2 axiom, or has the wrong parts", axiom.at)

    def _term(self, element: Element) -> Any:
        tag = element.tag
        if tag in _ENTITIES:
            short = element.get("abbreviatediri")
            return self._expanded(short) if short else self._iri(element.get("iri"))
        match tag:
            case "IRI":
                return self._iri(element.text)
            case "AbbreviatedIRI":
                return self._expanded(element.text.strip())
            case "AnonymousIndividual":
                return self._anonymous.setdefault(element.get("nodeid"), BlankNode())
            case "Literal":
                if language := element.attributes.get(f"{XML} lang"):
                    return Literal(element.text, language=language)
                datatype = self._iri(element.get("datatypeiri") or XSD.string.value)
                return Literal(element.text, datatype=None if datatype == RDF.PlainLiteral else datatype)
        return self._expression(element)

    def _expression(self, element: Element) -> Any:
        kind, of_data = _family(element.tag), element.tag.startswith("Data")
        category = RDFS.Datatype if of_data else OWL.Class
        match kind, [self._term(part) for part in element.children]:
            case "InverseOf", [predicate]:
                return self._add(BlankNode(), OWL.inverseOf, predicate)
            case "PropertyChain", terms:
                return self._list(terms)
            case "ComplementOf", [operand]:
                return self._blank(category, **{"datatypeComplementOf" if of_data else "complementOf": operand})
            case "HasSelf", [predicate]:
                return self._blank(OWL.Restriction, onProperty=predicate, hasSelf=Literal(True))
            case "DatatypeRestriction", [datatype, *facets]:
                return self._blank(category, onDatatype=datatype, withRestrictions=self._list(facets))
            case "FacetRestriction", [limit]:
                return self._add(BlankNode(), self._iri(element.get("facet")), limit)
            case _, terms if kind in _SETS:
                return self._add(self._blank(category), _SETS[kind], self._list(terms))
            case _, [predicate, filler] if kind in _RESTRICTIONS:
                return self._add(self._blank(OWL.Restriction, onProperty=predicate), _RESTRICTIONS[kind], filler)
            case _, [predicate, *fillers] if kind in _BOUNDS and len(fillers) < 2:
                node = self._blank(OWL.Restriction, onProperty=predicate)
                for filler in fillers:
                    self._add(node, OWL.onDataRange if of_data else OWL.onClass, filler)
                bound = Literal(element.get("cardinality"), datatype=XSD.nonNegativeInteger)
                return self._add(node, _BOUNDS[kind][len(fillers)], bound)
        raise ModelError(f"{element.tag} is not an OWL 2 expression, or has the wrong parts", element.at)

    def _state(
        self, subject: Any, predicate: Any, target: Any, notes: Sequence[Element], kind: Any = OWL.Axiom
    ) -> None:
        self._add(subject, predicate, target)
        if notes:
            node = self._blank(kind, annotatedSource=subject, annotatedProperty=predicate, annotatedTarget=target)
            self._annotate(node, notes)

    def _annotate(self, subject: Any, notes: Sequence[Element]) -> None:
        for note in notes:
            predicate, content = map(self._term, _operands(note))
            self._state(subject, predicate, content, list(note.every("annotation")), OWL.Annotation)

    def _add(self, subject: Any, predicate: Any, target: Any) -> Any:
        self.triples.append(Triple(subject, predicate, target))
        return subject

    def _node(self, node: Any, category: NamedNode) -> Any:
        return self._add(node, RDF.type, category)

    def _blank(self, category: NamedNode, **properties: Any) -> Any:
        node = self._node(BlankNode(), category)
        self.triples += [Triple(node, OWL[name], target) for name, target in properties.items()]
        return node

    def _list(self, terms: Sequence[Any]) -> Any:
        return rdf_list(terms, self.triples)

    def _iri(self, text: str) -> NamedNode:
        text = text.strip()
        if text.startswith("#"):
            return iri_node(urldefrag(self.base).url + text)
        if ":" in text:
            return iri_node(text)
        return iri_node(self.base + text if self.base.endswith("#") else urljoin(self.base, text))

    def _expanded(self, short: str) -> NamedNode:
        prefix, _, local = (short if ":" in short else f":{short}").partition(":")
        namespace = self.prefixes.get(prefix) or PREFIXES.get(prefix) or ("" if prefix else "#")
        if not namespace:
            raise ModelError(f"the prefix {prefix}: is not declared")
        return self._iri(namespace + local)


def _operands(element: Element) -> list[Element]:
    return [child for child in element.children if child.tag != "Annotation"]


def _family(tag: str) -> str:
    return (
        tag if tag.startswith("Datatype") else tag.replace("Object", "").replace("Data", "").replace("Annotation", "")
    )
