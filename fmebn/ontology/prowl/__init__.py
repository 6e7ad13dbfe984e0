"""PR-OWL, as UnBBayes writes it. Its conventions are translated into explicit parts of the one model."""

from collections.abc import Sequence
from pathlib import Path

from pyoxigraph import Triple

from fmebn.ontology.prowl.prowl1 import PROWL1, read_outline
from fmebn.ontology.prowl.translation import translate
from fmebn.ontology.prowl.ubf import ubf_beside
from fmebn.ontology.rdf.vocabulary import RDF
from fmebn.ontology.statements import Document


def is_prowl(triples: Sequence[Triple]) -> bool:
    return any(triple.object == PROWL1.MTheory and triple.predicate == RDF.type for triple in triples)


def read_prowl(triples: Sequence[Triple], path: Path) -> Document:
    """Translate the ontology in the file at `path`, together with the `.ubf` beside it."""
    return translate(read_outline(triples, str(path)), ubf_beside(path))
