"""Reads Fuzzy OWL 2 (Bobillo and Straccia), which keeps fuzzy datatypes and degrees in `fuzzyLabel` annotations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from fmebn.errors import Location, ModelError, Problem
from fmebn.ontology.expressions import OrdinaryVariable
from fmebn.ontology.rdf.terms import Index, local_name, split_iri
from fmebn.ontology.rdf.vocabulary import OWL, RDF, RDFS, XSD
from fmebn.ontology.scales import Scale, Term
from fmebn.ontology.theory import EntityType, Fragment, Relation, Resident, Theory
from fmebn.xml_trees import Element, parse_xml

LABEL = "fuzzyLabel"
SHAPES = {"leftshoulder": "falling", "rightshoulder": "rising", "triangular": "triangle", "trapezoidal": "trapezoid"}
ANNOTATED = (OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget)


class FuzzyOwl:
    """The `degrees` of assertions and the fuzzy datatypes among some triples, with `warnings` for other labels."""

    def __init__(self, triples: Sequence[Triple]) -> None:
        labels = [t for t in triples if t.predicate.value.endswith(LABEL) and isinstance(t.object, Literal)]
        self.index = Index(triples if labels else ())
        self.degrees: dict[Triple, float] = {}
        self.warnings: list[Problem] = []
        self._datatypes: dict[Any, Element] = {}
        for subject, _, text in labels:
            at = Location(f"the {LABEL} of {self.index.one(subject, OWL.annotatedSource) or subject}")
            root = parse_xml(text.value.strip(), at.source)
            if (kind := root.get("fuzzytype").lower()) == "axiom" and (triple := self._assertion(subject)):
                self._grade(triple, root, at)
            elif kind == "datatype" and (curves := [e for e in root.every("datatype") if e.get("type") != "modified"]):
                self._datatypes[subject] = curves[0]
            elif kind != "ontology":
                message = "only datatypes and the degrees of assertions are read, so this is ignored"
                self.warnings.append(Problem(message, at, fatal=False))

    def _assertion(self, axiom: Any) -> Triple | None:
        subject, predicate, term = (self.index.one(axiom, role) for role in ANNOTATED)
        named = all(isinstance(each, NamedNode) for each in (subject, predicate)) and term is not None
        if not named or predicate.value.startswith((RDFS.iri, OWL.iri)):
            return None
        return Triple(subject, predicate, term) if isinstance(term, NamedNode) or term == Literal(True) else None

    def _grade(self, triple: Triple, root: Element, at: Location) -> None:
        """A degree is a lower bound, so of several the highest holds."""
        degree = next((_number(each, "value") for each in root.every("degree")), 1.0)
        if not 0 <= degree <= 1:
            raise ModelError(f"a degree lies between 0 and 1, and {degree:g} does not", at)
        self.degrees[triple] = max(degree, self.degrees.get(triple, 0.0))

    def theory(self) -> Theory | None:
        """Return a theory to start from, if there are fuzzy datatypes.

        It has a scale for each group of them, a variable for each property that is measured on one, and the types
        and relations that have degrees.
        """
        if not self._datatypes:
            return None
        index, namespace = self.index, split_iri(min(each.value for each in self._datatypes))[0]
        classes = {triple.object: None for triple in self.degrees if triple.predicate == RDF.type}

        def declared(term: Any) -> dict[str, Any]:
            return {"name": local_name(term), "link": "" if term.value == namespace + local_name(term) else str(term)}

        def types_of(predicate: Any, *roles: NamedNode) -> tuple[str, ...]:
            ends = [index.one(predicate, role) for role in roles]
            known = all(isinstance(end, NamedNode) and not end.value.startswith(XSD.iri) for end in ends)
            classes.update(dict.fromkeys(ends if known else ()))
            return tuple(map(local_name, ends)) if known else ()

        relations = tuple(
            Relation(types=types, **declared(predicate))
            for predicate in dict.fromkeys(triple.predicate for triple in self.degrees if triple.predicate != RDF.type)
            if (types := types_of(predicate, RDFS.domain, RDFS.range))
        )
        scales, fragments = [], []
        for scale, measure in self._scales():
            scales.append(scale)
            for kind in types_of(measure, RDFS.domain):
                resident = Resident(arguments=("x",), scale=scale.name, **declared(measure))
                fragments.append(Fragment(resident.name, (OrdinaryVariable("x", kind),), residents=(resident,)))
        name = split_iri(namespace.rstrip("#/"))[1].partition(".")[0] or "Fuzzy"
        kinds = tuple(EntityType(**declared(each)) for each in classes)
        return Theory(name, namespace, (), kinds, relations, tuple(scales), tuple(fragments))

    def _scales(self) -> Iterator[tuple[Scale, Any]]:
        """Datatypes belong together if they are named `Scale.term`, restrict one property, or else share a range."""
        groups: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        for datatype in sorted(self._datatypes, key=str):
            stem, dot, _ = local_name(datatype).partition(".")
            users = self.index.subjects(OWL.someValuesFrom, datatype)
            measure = next((self.index.one(user, OWL.onProperty) for user in users), None)
            groups[(stem, None) if dot else (None, measure) if measure else (None, None, self._range(datatype))].append(
                datatype
            )
        for number, ((stem, measure, *_), datatypes) in enumerate(groups.items(), 1):
            ends = [end for each in datatypes for end in self._range(each)]
            terms = sorted(map(self._term, datatypes), key=lambda term: float(term.corners[0].mean()))
            ends = ends or [x for term in terms for x in term.corners[0].tolist()]
            name = stem or (f"{local_name(measure)}Scale" if measure else f"Scale{number}")
            yield _gapless(Scale(name, min(ends), max(ends), tuple(terms), at=terms[0].at)), measure

    def _range(self, datatype: Any) -> tuple[float, ...]:
        nodes, ends = [datatype], []
        for node in nodes:
            steps = (OWL.equivalentClass, OWL.intersectionOf, OWL.withRestrictions, RDF.first, RDF.rest)
            nodes += [each for step in steps for each in self.index.objects(node, step) if each not in nodes]
            for facet in (XSD.minInclusive, XSD.minExclusive, XSD.maxInclusive, XSD.maxExclusive):
                ends += [_float(each.value, Location(str(datatype))) for each in self.index.objects(node, facet)]
        return tuple(sorted(ends))

    def _term(self, datatype: Any) -> Term:
        curve = self._datatypes[datatype]
        name, shape = local_name(datatype).split(".", 1)[-1], curve.get("type").lower()
        corners = tuple(_number(curve, letter) for letter in "abcd" if curve.get(letter))
        if shape == "crisp":
            return Term(name, "trapezoid", tuple(sorted(corners * 2)), at=curve.at)
        if shape == "linear" and len(ends := self._range(datatype)) == 2:
            return Term(name, "points", (ends[0], 0.0, *corners, ends[1], 1.0), at=curve.at)
        return Term(name, SHAPES.get(shape, shape), corners, at=curve.at)


def _gapless(scale: Scale) -> Scale:
    """Fuzzy datatypes need not cover their range, but states must: what lies between them becomes `other`."""
    if scale.gap() is None:
        return scale
    corners = sorted({x for term in scale.terms for x in term.corners[0].tolist()})
    readings = sorted([*corners, *((left + right) / 2 for left, right in pairwise(corners))])
    points = (n for x in readings for n in (x, round(1 - float(scale.memberships(x).max()), 12)))
    return replace(scale, terms=(*scale.terms, Term("other", "points", tuple(points))))


def _number(element: Element, attribute: str) -> float:
    return _float(element.get(attribute), element.at)


def _float(text: str, at: Location) -> float:
    try:
        return float(text)
    except ValueError:
        raise ModelError(f"expected a number, found {text[:40]!r}", at) from None
