"""Taking the content of a knowledge base elsewhere."""

from pathlib import Path

from fmebn.files import PathLike
from fmebn.knowledge_base.core import Core
from fmebn.ontology.saving import write_document
from fmebn.ontology.statements import Document
from fmebn.store.documents import stored_document


class Exchange(Core):
    def document(self) -> Document:
        """Return the theory, the scenarios that apply and the user's own triples, as frozen values."""
        with self._lock:
            whole = stored_document(self.quads)
        return whole._replace(scenarios=tuple(each for each in whole.scenarios if self._selection.applies(each.name)))

    def save(self, path: PathLike) -> list[Path]:
        """Write everything in the format that the extension names, and return the files written."""
        return write_document(self.document(), path)
