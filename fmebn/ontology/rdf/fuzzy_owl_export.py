"""Writes the part of a document that Fuzzy OWL 2 can hold: scales, entities and facts, with their degrees."""

from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from fmebn.errors import listing
from fmebn.ontology.evidence import Reading
from fmebn.ontology.names import escaped
from fmebn.ontology.rdf.encoding import header
from fmebn.ontology.rdf.fuzzy_owl import ANNOTATED, LABEL, SHAPES
from fmebn.ontology.rdf.terms import rdf_list
from fmebn.ontology.rdf.vocabulary import OWL, RDF, RDFS, XSD
from fmebn.ontology.scales import Scale
from fmebn.ontology.statements import Document, Fact, Finding, Member, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory

_TYPES = {shape: name for name, shape in SHAPES.items()}


class FuzzyOwlExport:
    """Holds the ontology's `triples` and the `losses`."""

    def __init__(self, document: Document, theory: Theory) -> None:
        self.theory, self.label = theory, NamedNode(theory.namespace + LABEL)
        self.triples = [*document.triples, Triple(self.label, RDF.type, OWL.AnnotationProperty)]
        self.triples += [] if any(t.object == OWL.Ontology for t in document.triples) else [header(theory.names)]
        self.losses = [f"{listing(list(theory.variables))}: their distributions"] if theory.variables else []
        self.classes = {kind.name: self._node(kind.link or kind.name) for kind in theory.types}
        self.stated = {triple.subject for triple in document.triples}
        for kind in theory.types:
            self._add(self.classes[kind.name], RDF.type, OWL.Class)
            if kind.supertype:
                self._add(self.classes[kind.name], RDFS.subClassOf, self.classes[kind.supertype])
        for scale in theory.scales:
            self._scale(scale)
        if left := [statement_text(each) for each in document.statements() if not self._statement(each)]:
            self.losses.append(f"{listing(left)}: Fuzzy OWL 2 has no such statements")

    def _node(self, name: str) -> NamedNode:
        return NamedNode(self.theory.names.iri(name))

    def _add(self, subject: Any, predicate: NamedNode, term: Any) -> Any:
        self.triples.append(Triple(subject, predicate, term))
        return subject

    def _blank(self) -> BlankNode:
        return BlankNode(f"fuzzy{len(self.triples)}")

    def _labelled(self, subject: Any, kind: str, content: str) -> None:
        self._add(subject, self.label, Literal(f'<fuzzyOwl2 fuzzyType="{kind}">{content}</fuzzyOwl2>'))

    def _scale(self, scale: Scale) -> None:
        for term in scale.terms:
            if term.shape not in _TYPES:
                self.losses.append(f"{scale.name}: its term {term.name}, since Fuzzy OWL 2 has no shape {term.shape}")
                continue
            datatype = NamedNode(f"{self.theory.namespace}{escaped(scale.name)}.{escaped(term.name)}")
            corners = "".join(f' {letter}="{x!r}"' for letter, x in zip("abcd", term.parameters, strict=False))
            self._labelled(datatype, "datatype", f'<Datatype type="{_TYPES[term.shape]}"{corners} />')
            bounds = [self._bound(XSD.minInclusive, scale.low), self._bound(XSD.maxInclusive, scale.high)]
            span = self._add(self._blank(), RDF.type, RDFS.Datatype)
            self._add(span, OWL.intersectionOf, rdf_list(bounds, self.triples))
            self._add(self._add(datatype, RDF.type, RDFS.Datatype), OWL.equivalentClass, span)

    def _bound(self, facet: NamedNode, limit: float) -> Any:
        facets = rdf_list([self._add(self._blank(), facet, Literal(float(limit)))], self.triples)
        node = self._add(self._blank(), RDF.type, RDFS.Datatype)
        return self._add(self._add(node, OWL.onDatatype, XSD.double), OWL.withRestrictions, facets)

    def _statement(self, statement: Statement) -> bool:
        """Write a statement, if it can be written."""
        theory = self.theory
        match statement:
            case Member(kind, entity, degree):
                self._graded(Triple(self._node(entity), RDF.type, self.classes[kind]), degree)
            case Fact(name, (first, *others), degree) if len(others) < 2:
                term = self._node(others[0]) if others else Literal(True)
                predicate = self._property(theory.relation_named[name].link or name, theory.signatures[name])
                self._graded(Triple(self._node(first), predicate, term), degree)
            case Finding(name, (entity,), Reading(value, unit)) if scale := theory.domains[name].scale:
                predicate = self._property(theory.variables[name].link or name, theory.signatures[name])
                self._add(self._node(entity), predicate, Literal(float(scale.converted(value, unit))))
            case _:
                return False
        return True

    def _property(self, name: str, types: tuple[str, ...]) -> NamedNode:
        predicate = self._node(name)
        if predicate not in self.stated:
            self._add(predicate, RDF.type, OWL.ObjectProperty if len(types) == 2 else OWL.DatatypeProperty)
            for role, kind in zip((RDFS.domain, RDFS.range), types, strict=False):
                self._add(predicate, role, self.classes[kind])
        return predicate

    def _graded(self, triple: Triple, degree: float) -> None:
        self.triples.append(triple)
        if degree < 1:
            axiom = self._add(self._blank(), RDF.type, OWL.Axiom)
            self.triples += map(Triple, [axiom] * 3, ANNOTATED, triple)
            self._labelled(axiom, "axiom", f'<Degree value="{degree!r}" />')
