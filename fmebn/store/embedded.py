"""The store that this process owns: pyoxigraph, in memory or in a directory."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

from fmebn.errors import Location, StoreError
from fmebn.files import PathLike
from fmebn.ontology.rdf.decoding import require_readable
from fmebn.ontology.rdf.vocabulary import FM, FORMAT_VERSION
from fmebn.store.layout import LEDGER
from fmebn.store.quads import Change, Graphs, Pair, matching


def is_store(path: PathLike) -> bool:
    return Path(path, "CURRENT").is_file()


class EmbeddedStore:
    """Implements `Quads`, and applies changes whole or not at all."""

    def __init__(self, directory: PathLike | None = None) -> None:
        self.at = Location("memory" if directory is None else str(directory))
        self._versions: Counter[NamedNode] = Counter()
        try:
            if directory is not None and not is_store(directory):
                Path(directory).mkdir(parents=True, exist_ok=True)
                if any(Path(directory).iterdir()):
                    raise StoreError("this directory holds other files, and no store", self.at)
            self._store: pyoxigraph.Store | None = pyoxigraph.Store(None if directory is None else str(directory))
        except (OSError, RuntimeError) as error:
            raise StoreError(f"the store cannot be opened: {error}", self.at) from None
        versions = list(self.rdf.quads_for_pattern(LEDGER, FM.formatVersion, None, LEDGER))
        for quad in versions:
            require_readable(str(getattr(quad.object, "value", "")), self.at)
        if not versions:
            self.apply(Change([Quad(LEDGER, FM.formatVersion, Literal(FORMAT_VERSION), LEDGER)]))

    @property
    def rdf(self) -> pyoxigraph.Store:
        if self._store is None:
            raise StoreError("the store is closed", self.at)
        return self._store

    def close(self) -> None:
        self._store = None

    def match(
        self, predicate: NamedNode | None, pairs: Sequence[Pair], graphs: Graphs, limit: int | None = None
    ) -> list[list[Quad]]:
        return matching(self.rdf, predicate, pairs, graphs, limit)

    def version(self, predicate: NamedNode) -> Hashable:
        return self._versions[predicate]

    def graph(self, name: Any) -> list[Quad]:
        return list(self.rdf.quads_for_pattern(None, None, None, name))

    def graph_names(self) -> list[Any]:
        return list(self.rdf.named_graphs())

    def apply(self, change: Change) -> None:
        """Make a change in one transaction, and flush it to disk."""
        try:
            if change.removed:  # Only an update can both remove and add in one transaction.
                self.rdf.update(f"DELETE DATA {{{_data(change.removed)}}}; INSERT DATA {{{_data(change.added)}}}")
            else:
                self.rdf.extend(change.added)
            self._versions.update({quad.predicate for quads in change for quad in quads})
            self.rdf.flush()
        except OSError as error:
            raise StoreError(f"the store cannot be written: {error}", self.at) from None


def _data(quads: Iterable[Quad]) -> str:
    """Write quads as the data of an update. Terms write themselves with every escape that SPARQL needs."""
    return "\n".join(
        f"{quad.triple} ."
        if isinstance(quad.graph_name, DefaultGraph)
        else f"GRAPH {quad.graph_name} {{{quad.triple}}}"
        for quad in quads
    )
