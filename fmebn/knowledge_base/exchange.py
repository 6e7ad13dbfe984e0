"""Reading files of every format, and taking the content of a knowledge base elsewhere."""

from collections.abc import Iterable

from fmebn.files import PathLike
from fmebn.knowledge_base.core import Core
from fmebn.ontology.rdf.fuzzy_owl import FuzzyOwl
from fmebn.ontology.saving import Saved, write_document
from fmebn.ontology.sources import Triples, checked, read_documents
from fmebn.ontology.statements import Document
from fmebn.ontology.theory import Theory
from fmebn.reasoner.formats import is_network, read_network
from fmebn.reasoner.formats.lifting import lift
from fmebn.store.documents import stored_document
from fmebn.store.fuzzy_labels import with_degrees, without_degrees


def read_sources(
    paths: Iterable[PathLike | Triples], theory: Theory | None = None, entities: Iterable[str] = ()
) -> Document:
    """Read any mix of files.

    A plain network is a theory whose variables have no arguments. Where there is no other theory, the datatypes of
    a Fuzzy OWL 2 ontology make one.
    """
    document = read_documents(paths, theory, entities, lambda p: lift(read_network(p)) if is_network(p) else None)
    labels = FuzzyOwl(document.triples)
    if not (theory or document.theory):
        document = checked(document._replace(theory=labels.theory()))
    return with_degrees(document, labels)


class Exchange(Core):
    def document(self) -> Document:
        """Return the theory, the scenarios that apply and the user's own triples, as frozen values."""
        with self._lock:
            whole = stored_document(self.quads)
        return whole._replace(scenarios=tuple(each for each in whole.scenarios if self._selection.applies(each.name)))

    def save(self, path: PathLike, *, fuzzy_owl: bool = False) -> Saved:
        """Write everything in the format that the extension names, and return the files written.

        With `fuzzy_owl`, an RDF file holds Fuzzy OWL 2 in the place of Fuzzy PR-OWL.
        """
        return write_document(without_degrees(self.document()), path, fuzzy_owl=fuzzy_owl)
