"""SHACL: the shapes of Fuzzy PR-OWL, which follow from `schema`, and validation against those or the user's own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from fmebn.errors import Location, ModelError, Problem, unknown
from fmebn.ontology.rdf.schema import Field, class_of, fields_of, kinds
from fmebn.ontology.rdf.terms import local_name, rdflib_graph
from fmebn.ontology.rdf.vocabulary import FM, RDF, RDFS, Namespace, definitions
from fmebn.ontology.values import Name, Value
from fmebn.progress import report

SH = Namespace("http://www.w3.org/ns/shacl#")
TARGETS = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf)

_ONE = Literal(1)
_SCRIPTED = (SH.sparql, SH.validator, SH.nodeValidator, SH.propertyValidator, SH.js)
_SPELLINGS = {
    int: ("a whole number", r"^\s*[-+]?[0-9]+\s*$"),
    float: ("a number", r"^\s*[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|INF|inf)\s*$"),
    bool: ("true or false", "^(true|false|0|1)$"),
    str: ("a literal", ""),
}


def model_shapes() -> list[Triple]:
    """Return the shapes of every class of the vocabulary."""
    triples: list[Triple] = []

    def constrain(kind: NamedNode, path: Any, message: str, **constraints: Any) -> None:
        shape, rule = NamedNode(f"{kind.value}Shape"), BlankNode()
        triples.extend([Triple(shape, RDF.type, SH.NodeShape), Triple(shape, SH.targetClass, kind)])
        triples.extend([Triple(shape, SH.property, rule), Triple(rule, SH.path, path)])
        triples.append(Triple(rule, SH.message, Literal(message)))
        triples.extend(Triple(rule, SH[name], term) for name, term in constraints.items())

    for kind, value in kinds().items():
        for field in fields_of(value):
            for message, constraints in _constraints(field):
                constrain(kind, field.predicate, message.format(f"fm:{local_name(field.predicate)}"), **constraints)
    home = BlankNode()
    triples.append(Triple(home, SH.inversePath, FM.hasResidentNode))
    constrain(FM.ResidentNode, home, "a variable needs exactly one home fragment", minCount=_ONE, maxCount=_ONE)
    return triples


def _constraints(field: Field) -> Iterator[tuple[str, dict[str, Any]]]:
    if not field.many:
        yield "this has more than one {}", {"maxCount": _ONE}
        if field.default is MISSING:
            yield "this needs one {}", {"minCount": _ONE}
    if field.nests:
        wanted = FM.ContextNode if field.name == "context" else class_of(field.kind)
        yield f"each {{}} of this must be a kind of fm:{local_name(wanted)}", {"class": wanted}
    elif field.kind == Name and not field.many:
        yield "the {} of this must be an IRI", {"nodeKind": SH.IRI}
    elif not field.many:
        description, pattern = _SPELLINGS[field.kind]
        yield f"the {{}} of this must be {description}", {"nodeKind": SH.Literal, "pattern": Literal(pattern)}


def model_violations(triples: Sequence[Triple], source: str) -> list[Problem]:
    """Return every fault in the structure of a Fuzzy PR-OWL graph, misspelt terms included."""
    hierarchy = [
        Triple(node, RDFS.subClassOf, class_of(base))
        for node, kind in kinds().items()
        for base in kind.__mro__[1:]
        if issubclass(base, Value)
    ]
    return [*misspelt_terms(triples, source), *violations([*triples, *hierarchy], model_shapes(), source)]


def misspelt_terms(triples: Iterable[Triple], source: str) -> Iterator[Problem]:
    known = {local_name(triple.subject) for triple in definitions()}
    for subject, predicate, target in triples:
        term = target if predicate == RDF.type else predicate
        if isinstance(term, NamedNode) and term.value.startswith(FM.iri) and local_name(term) not in known:
            yield Problem(
                unknown("term of Fuzzy PR-OWL", local_name(term), sorted(known)), Location(f"{source} {subject}")
            )


def violations(triples: Iterable[Triple], shapes: Sequence[Triple], source: str = "") -> list[Problem]:
    """Validate by SHACL Core. Constraints written in SPARQL or JavaScript are not run, and a warning says so."""
    import pyshacl
    import rdflib

    report("Validating shapes")
    core = [triple for triple in shapes if triple.predicate not in _SCRIPTED]
    problems = [Problem("only the SHACL Core constraints were checked", fatal=False)] * (len(core) < len(shapes))
    try:
        results = pyshacl.validate(rdflib_graph(triples), shacl_graph=rdflib_graph(core), inplace=True)[1]
    except (pyshacl.errors.ReportableRuntimeError, ValueError, TypeError) as error:
        raise ModelError(f"the SHACL shapes are malformed: {str(error).splitlines()[0]}") from None
    if not isinstance(results, rdflib.Graph):
        raise ModelError(f"the SHACL shapes cannot be applied: {results}")
    for result in results.objects(None, rdflib.SH.result):
        said = {local_name(NamedNode(str(key))): term for key, term in results.predicate_objects(result)}
        at = Location(f"{source} {said['focusNode'].n3()}".strip())
        message = said.get("resultMessage") or f"this fails {said['sourceConstraintComponent'].n3()}"
        problems.append(Problem(str(message), at, said["resultSeverity"] == rdflib.SH.Violation))
    return sorted(set(problems), key=str)
