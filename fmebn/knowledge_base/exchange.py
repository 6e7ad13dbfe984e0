"""Reading files of every format, and taking the content of a knowledge base elsewhere."""

from collections.abc import Iterable

from fmebn.files import PathLike
from fmebn.knowledge_base.core import Core
from fmebn.ontology.saving import Saved, write_document
from fmebn.ontology.sources import Triples, read_documents
from fmebn.ontology.statements import Document
from fmebn.ontology.theory import Theory
from fmebn.reasoner.formats import is_network, read_network
from fmebn.reasoner.formats.lifting import lift
from fmebn.store.documents import stored_document


def read_sources(
    paths: Iterable[PathLike | Triples], theory: Theory | None = None, entities: Iterable[str] = ()
) -> Document:
    """Read any mix of files. A plain network is a theory whose variables have no arguments."""
    return read_documents(paths, theory, entities, lambda path: lift(read_network(path)) if is_network(path) else None)


class Exchange(Core):
    def document(self) -> Document:
        """Return the theory, the scenarios that apply and the user's own triples, as frozen values."""
        with self._lock:
            whole = stored_document(self.quads)
        return whole._replace(scenarios=tuple(each for each in whole.scenarios if self._selection.applies(each.name)))

    def save(self, path: PathLike) -> Saved:
        """Write everything in the format that the extension names, and return the files written."""
        return write_document(self.document(), path)
