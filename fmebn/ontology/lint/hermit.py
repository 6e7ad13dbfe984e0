"""Asks the HermiT reasoner, which owlready2 carries, whether an ontology is consistent."""

import io
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, serialize

from fmebn.errors import FmebnError, Problem, listing
from fmebn.ontology.names import Names
from fmebn.ontology.rdf.vocabulary import OWL, RDF, RDFS, Namespace
from fmebn.progress import report

_OWLREADY = "http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#"
_PROBE = Namespace("urn:fmebn:probe#")
_STANDARD = (OWL.iri, RDF.iri, RDFS.iri)


def owl_problems(triples: Iterable[Triple], names: Names) -> list[Problem]:
    """Name the classes that can have no member, and say whether the assertions contradict the axioms."""
    if not shutil.which("java"):
        raise FmebnError("HermiT needs Java, and there is no 'java' on the PATH")
    report("Running HermiT")
    safe = [triple for triple in triples if _is_inert(triple)]
    if (empty := _unsatisfiable(safe)) is not None:
        return [_empty_class(names.name(iri)) for iri in empty]

    # An inconsistent ontology makes every class empty. So the individuals go, and each of their mixes of classes is
    # tried as a class of its own.
    classes: dict[Any, set[Any]] = defaultdict(set)
    for subject, predicate, term in safe:
        if predicate == RDF.type and not str(term).startswith(tuple(f"<{iri}" for iri in _STANDARD)):
            classes[subject].add(term)
    mixes: dict[frozenset[Any], list[str]] = defaultdict(list)
    for individual, own in classes.items():
        mixes[frozenset(own)].append(names.name(individual.value))
    axioms = [t for t in safe if t.predicate.value.startswith(_STANDARD) and t.subject not in classes]
    axioms = [t for t in axioms if t.predicate not in (OWL.sameAs, OWL.differentFrom)]
    probes = {_PROBE[str(number)].value: mix for number, mix in enumerate(mixes)}
    for iri, mix in probes.items():
        axioms += [
            Triple(NamedNode(iri), RDF.type, OWL.Class),
            *(Triple(NamedNode(iri), RDFS.subClassOf, c) for c in mix),
        ]
    problems = [Problem("the ontology is inconsistent: what it asserts contradicts its axioms")]
    for iri in _unsatisfiable(axioms) or ():
        if iri in probes:
            kinds = sorted("a restriction" if isinstance(c, BlankNode) else names.name(c.value) for c in probes[iri])
            problems.append(Problem(f"{listing(sorted(mixes[probes[iri]]))} cannot be {' and '.join(kinds)}"))
        else:
            problems.append(_empty_class(names.name(iri)))
    return problems


def _empty_class(name: str) -> Problem:
    return Problem(f"the class {name} is inconsistent: it can have no member")


def _is_inert(triple: Triple) -> bool:
    """owlready2 would fetch an import, and run the Python module that one of its own annotations names."""
    return not (
        triple.predicate == OWL.imports
        or triple.predicate.value.startswith(_OWLREADY)
        or triple.object == OWL.Ontology
        or isinstance(triple.object, Triple)
    )


def _unsatisfiable(triples: Sequence[Triple]) -> list[str] | None:
    """Return the classes that can have no member, or None if the whole ontology is inconsistent."""
    import owlready2

    world = owlready2.World()
    try:
        content = io.BytesIO(serialize(triples, format=RdfFormat.N_TRIPLES) or b"")
        world.get_ontology(_PROBE.iri).load(fileobj=content, format="ntriples")
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
        return sorted({each.iri for each in world.inconsistent_classes()} - {OWL.Nothing.value})
    except owlready2.OwlReadyInconsistentOntologyError:
        return None
    except (owlready2.OwlReadyError, TypeError) as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        raise FmebnError(f"HermiT cannot check this ontology: {' '.join(lines[:2])[:400]}") from None
    finally:
        world.close()
