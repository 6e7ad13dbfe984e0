"""The classes and properties of the user's own ontology, and the parts of a theory that are drafted from them."""

import json
import math
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, cast

from pyoxigraph import DefaultGraph, Literal, NamedNode

from fmebn.errors import ModelError
from fmebn.gui.session.curves import even_terms
from fmebn.gui.session.fields import read_number
from fmebn.gui.session.things import Kind, Thing, variable_thing
from fmebn.gui.session.workspace import Workspace
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.expressions import OrdinaryVariable
from fmebn.ontology.rdf.vocabulary import OWL, RDF, RDFS, XSD
from fmebn.ontology.scales import Scale
from fmebn.ontology.sources import read_mebn
from fmebn.ontology.statements import Document
from fmebn.ontology.theory import EntityType, Fragment, Relation, Resident, Theory
from fmebn.store.quads import only

MOST_TERMS = 5_000
OWN = only(DefaultGraph())
PROPERTIES = (OWL.ObjectProperty, OWL.DatatypeProperty, RDF.Property)
NUMERIC = {XSD[name] for name in ("double", "float", "decimal", "integer", "int", "long", "nonNegativeInteger")}


class Described(NamedTuple):
    superclasses: list[str]
    domains: list[str]
    ranges: list[str]
    comment: str


def import_ontology(workspace: Workspace, path: Path) -> None:
    """Import an ontology file, under a prefix made from its name."""
    theory = workspace.theory
    prefix = _fresh(re.sub(r"[^a-z]", "", path.stem.lower())[:3] or "o", theory.names.prefixes)
    relative = Path(os.path.relpath(path, workspace.folder)).as_posix()
    document = read_mebn(f"theory T\nimport {json.dumps(relative)} as {prefix}", path.name, folder=workspace.folder)
    imports = (*theory.imports, *cast(Theory, document.theory).imports)
    workspace.revise(replace(theory, imports=imports))
    workspace.add_document(Document(triples=document.triples))


def unused_terms(workspace: Workspace) -> list[Thing]:
    """Return the ontology's classes and properties that the theory does not link to yet."""
    terms, found = workspace.model.terms, set()
    used = {*terms.classes.values(), *terms.properties.values()}
    for kind, classes in ((Kind.OWL_CLASS, (OWL.Class, RDFS.Class)), (Kind.OWL_PROPERTY, PROPERTIES)):
        for quads in workspace.quads.match(RDF.type, [(None, each) for each in classes], OWN, MOST_TERMS):
            nodes = (quad.subject for quad in quads if isinstance(quad.subject, NamedNode))
            found |= {Thing(kind, terms.name(node)) for node in nodes if node not in used}
    return sorted(found)


def _objects(workspace: Workspace, name: str, predicate: NamedNode) -> list[Any]:
    return [
        quad.object for quad in workspace.quads.match(predicate, [(workspace.model.terms.node(name), None)], OWN)[0]
    ]


def described(workspace: Workspace, name: str) -> Described:
    def names(predicate: NamedNode) -> list[str]:
        nodes = _objects(workspace, name, predicate)
        return sorted(workspace.model.terms.name(each) for each in nodes if isinstance(each, NamedNode))

    comment = " ".join(each.value for each in _objects(workspace, name, RDFS.comment))
    return Described(names(RDFS.subClassOf), names(RDFS.domain), names(RDFS.range), comment)


def local_name(name: str) -> str:
    """Return the last word of a prefixed name or an IRI.

    >>> local_name("mar:Vessel"), local_name("<https://example.org/a#speed>")
    ('Vessel', 'speed')
    """
    return re.split(r"[:#/]", name.removesuffix(">"))[-1]


def _fresh(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    return next(each for number in count(1) if (each := f"{name}{number if number > 1 else ''}") not in used)


def adopt_class(workspace: Workspace, link: str) -> Thing:
    """Return the theory's class for an OWL class, adding one if there is none."""
    theory = workspace.theory
    linked = {kind.link or kind.name: kind.name for kind in theory.types}
    if link not in linked:
        above = next((linked[each] for each in described(workspace, link).superclasses if each in linked), "")
        linked[link] = name = _fresh(local_name(link), theory.type_named)
        workspace.revise(replace(theory, types=(*theory.types, EntityType(name, link if link != name else "", above))))
    return Thing(Kind.CLASS, linked[link])


def _end(workspace: Workspace, link: str, classes: list[str], end: str) -> str:
    if not classes:
        raise ModelError(f"the ontology gives {link} no {end}; make the variable or relation, and link it to {link}")
    return adopt_class(workspace, classes[0]).name


def adopt_relation(workspace: Workspace, link: str) -> Thing:
    about = described(workspace, link)
    types = _end(workspace, link, about.domains, "domain"), _end(workspace, link, about.ranges, "range")
    theory = workspace.theory
    name = _fresh(local_name(link), theory.signatures)
    workspace.revise(replace(theory, relations=(*theory.relations, Relation(name, types, link))))
    return Thing(Kind.RELATION, name)


def draft_variable(workspace: Workspace, link: str) -> Thing:
    """Add a fragment whose one variable takes a property's assertions as its findings.

    Numbers get a scale over the values asserted, and an object property gets the entities of its range as states.
    """
    about, word = described(workspace, link), local_name(link)
    subject = _end(workspace, link, about.domains, "domain")
    name = _fresh(word[0].upper() + word[1:], [*workspace.theory.signatures, *workspace.theory.type_named])
    ordinary = subject[0].lower() if subject[0].isalpha() else "x"
    resident, scales = Resident(name, (ordinary,), link=link), []
    asserted = workspace.quads.match(workspace.model.terms.node(link), [(None, None)], OWN)[0]
    literals = [quad.object for quad in asserted if isinstance(quad.object, Literal)]
    datatypes = {*_objects(workspace, link, RDFS.range), *(each.datatype for each in literals)}
    if XSD.boolean in datatypes:
        resident = replace(resident, states=BOOLEAN)
    elif datatypes & NUMERIC:
        readings = [read_number(each.value, f"a value of {link}") for each in literals] or [0, 100]
        step = 10.0 ** math.floor(math.log10(max(map(abs, readings)) or 1))
        low, high = min(step * math.floor(min(readings) / step), 0), step * (math.floor(max(readings) / step) + 1)
        scale = _fresh(f"{name}Scale", workspace.theory.scale_named)
        scales = [Scale(scale, low, high, even_terms(["low", "medium", "high"], low, high))]
        resident = replace(resident, scale=scale)
    elif literals:
        resident = replace(resident, states=tuple(sorted({each.value for each in literals})))
    else:
        resident = replace(resident, entity_type=_end(workspace, link, about.ranges, "range"))
    theory = workspace.theory
    home = _fresh(name, (each.name for each in theory.fragments))
    fragment = Fragment(home, (OrdinaryVariable(ordinary, subject),), (), (resident,))
    workspace.revise(replace(theory, scales=(*theory.scales, *scales), fragments=(*theory.fragments, fragment)))
    return variable_thing(workspace.theory, name)
