"""PR-OWL, as UnBBayes writes it. Its conventions are translated into explicit parts of the one model."""

from collections.abc import Collection, Sequence
from pathlib import Path

from pyoxigraph import Triple

from fmebn.ontology.prowl.individuals import PROWL1, PROWL2, PROWL2_RL
from fmebn.ontology.prowl.prowl1 import Prowl1
from fmebn.ontology.prowl.prowl2 import Prowl2
from fmebn.ontology.prowl.translation import translate
from fmebn.ontology.prowl.ubf import ubf_beside
from fmebn.ontology.statements import Document


def prowl_version(classes: Collection[object]) -> int:
    """Return the version of the theory among individuals of these classes, or 0 if there is none."""
    return 2 if PROWL2.MTheory in classes or PROWL2_RL.MTheory in classes else int(PROWL1.MTheory in classes)


def read_prowl(triples: Sequence[Triple], version: int, path: Path) -> Document:
    """Translate the ontology in the file at `path`, together with the `.ubf` beside it."""
    outline = (Prowl1 if version == 1 else Prowl2)(triples, str(path)).outline()
    return translate(outline, ubf_beside(path).respelt(outline.spellings))
