"""Writes values as triples. IRIs are paths made from names, so equal documents give equal graphs."""

from collections.abc import Iterator
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from fmebn.ontology.names import Names, escaped
from fmebn.ontology.rdf.schema import Field, class_of, fields_of
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF, RDFS, definitions
from fmebn.ontology.scales import Scale, Term
from fmebn.ontology.statements import Document, Placement, Scenario
from fmebn.ontology.theory import EntityType, Fragment, Relation, Resident, Theory
from fmebn.ontology.values import Name, Value
from fmebn.ontology.versions import FORMAT_VERSION

NAMED = (Theory, EntityType, Relation, Scale, Term, Fragment, Resident, Scenario)
"""Kinds whose name is unique among their siblings."""


def document_triples(document: Document, names: Names) -> list[Triple]:
    """Return a whole OWL 2 DL ontology: the document, the user's triples, and the declarations that it needs."""
    triples = [*theory_triples(document.theory)] if document.theory else []
    triples += placement_triples(document.placements, names)
    for number, scenario in enumerate(document.scenarios):
        repeats = sum(each.name == scenario.name for each in document.scenarios[:number])
        node = NamedNode(f"{names.namespace}scenario/{escaped(scenario.name) or '-'}{f'/{repeats}' if repeats else ''}")
        triples += [Triple(node, FM.index, Literal(number)), *value_triples(scenario, node, names)]
        triples.append(Triple(node, FM.formatVersion, Literal(FORMAT_VERSION)))
    used = {term for triple in triples for term in (triple.predicate, triple.object)}
    declarations = [each for each in definitions() if each.predicate == RDF.type and each.subject in used]
    has_header = any(triple.object == OWL.Ontology for triple in document.triples)
    return [*([] if has_header else [header(names)]), *triples, *document.triples, *declarations]


def header(names: Names) -> Triple:
    return Triple(NamedNode(names.namespace.removesuffix("#")), RDF.type, OWL.Ontology)


def theory_triples(theory: Theory) -> Iterator[Triple]:
    node = NamedNode(f"{theory.namespace}theory/{escaped(theory.name)}")
    yield Triple(node, FM.formatVersion, Literal(FORMAT_VERSION))
    yield from value_triples(theory, node, theory.names)


def placement_triples(placements: tuple[Placement, ...], names: Names) -> Iterator[Triple]:
    for number, each in enumerate(placements):
        node = NamedNode(f"{names.namespace}layout/{escaped(each.fragment)}/{escaped(each.node)}")
        yield Triple(node, FM.index, Literal(number))
        yield from value_triples(each, node, names)


def value_triples(value: Value, node: NamedNode, names: Names) -> list[Triple]:
    triples: list[Triple] = []
    _write(value, node, names, triples)
    return triples


def _write(value: Value, node: NamedNode, names: Names, triples: list[Triple]) -> None:
    triples.append(Triple(node, RDF.type, class_of(type(value))))
    if value.note:
        triples.append(Triple(node, RDFS.comment, Literal(value.note)))
    if value.remark:
        triples.append(Triple(node, FM.remark, Literal(value.remark)))
    base = names.namespace if isinstance(value, Theory) else f"{node.value}/"
    for field in fields_of(type(value)):
        content = getattr(value, field.name)
        if content is None or content == field.default:
            continue
        if field.many:
            _write_many(content, field, node, f"{base}{field.name}", names, triples)
        elif field.nests:
            child = NamedNode(f"{base}{field.name}")
            triples.append(Triple(node, field.predicate, child))
            _write(content, child, names, triples)
        else:
            triples.append(Triple(node, field.predicate, _term(content, field, names)))


def _write_many(items: Any, field: Field, owner: NamedNode, base: str, names: Names, triples: list[Triple]) -> None:
    if field.name == "rules":
        rule_set = NamedNode(base)
        triples += [Triple(owner, FM.hasFRS, rule_set), Triple(rule_set, RDF.type, FM.FuzzyRuleSet)]
        owner = rule_set
    for index, item in enumerate(items):
        node = NamedNode(f"{base}/{escaped(item.name) if isinstance(item, NAMED) else index}")
        triples += [Triple(owner, field.predicate, node), Triple(node, FM.index, Literal(index))]
        if field.name == "context":
            formula = NamedNode(f"{node.value}/formula")
            triples += [Triple(node, RDF.type, FM.ContextNode), Triple(node, FM.hasFMExpression, formula)]
            node = formula
        if field.nests:
            _write(item, node, names, triples)
        else:
            triples.append(Triple(node, FM.hasItem if field.kind == Name else FM.item, _term(item, field, names)))


def _term(content: Any, field: Field, names: Names) -> NamedNode | Literal:
    return NamedNode(names.iri(content)) if field.kind == Name else Literal(field.kind(content))
