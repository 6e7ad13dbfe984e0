"""The store that this process opens itself: pyoxigraph, in memory or in a directory."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

from fmebn.errors import Location, StoreError
from fmebn.files import PathLike, write_atomically
from fmebn.ontology.versions import FORMAT_VERSION, require_readable
from fmebn.store.holding import NOTES, Hold
from fmebn.store.layout import LEDGER
from fmebn.store.ledger import FORMAT
from fmebn.store.quads import Change, Graphs, Pair, matching

MARKER = "FMEBN"
"""The file that makes a directory a store. It is empty until the store is ready, and then holds the format version."""


def is_store(path: PathLike) -> bool:
    """Whether a directory holds a store: one of ours, or any Oxigraph's."""
    try:
        return Path(path, MARKER).is_file() or Path(path, "CURRENT").is_file()
    except OSError:
        return False


def require_store(path: PathLike) -> None:
    if not is_store(path):
        raise StoreError("this is not a store, which is a directory that 'fmebn load' has made", Location(str(path)))


class EmbeddedStore:
    """Implements `Quads`, and applies changes whole or not at all. Any number may be open `read_only` at once."""

    def __init__(self, directory: PathLike | None = None, *, read_only: bool = False) -> None:
        self.at, self.read_only = Location("memory" if directory is None else str(directory)), read_only
        self._versions: dict[NamedNode | None, object] = {}
        self._store: pyoxigraph.Store | None = None
        self._hold: Hold | None = None
        try:
            with self._failing("opened"):
                if directory is None:
                    self._store = pyoxigraph.Store()
                    self.rdf.add(FORMAT)
                else:
                    self._open(Path(directory))
        except BaseException:
            self.close()
            raise

    def __del__(self) -> None:
        self.close()

    @property
    def rdf(self) -> pyoxigraph.Store:
        if self._store is None:
            raise StoreError("the store is closed", self.at)
        return self._store

    def close(self) -> None:
        self._store = None
        if self._hold:
            self._hold.release()

    def discard(self) -> None:
        """Close a store that this process has just made, and remove its directory before another can open it."""
        self._store = None
        shutil.rmtree(self.at.source, ignore_errors=True)
        self.close()

    def announce(self, address: str) -> None:
        """Tell processes that find the store in use where this one answers queries."""
        if self._hold:
            self._hold.announce(address)

    def match(
        self, predicate: NamedNode | None, pairs: Sequence[Pair], graphs: Graphs, limit: int | None = None
    ) -> list[list[Quad]]:
        try:
            return matching(self.rdf, predicate, pairs, graphs, limit)
        except (OSError, RuntimeError) as error:
            raise self._failure("read", error) from None

    def version(self, predicate: NamedNode | None) -> Hashable:
        return self._versions.get(predicate)

    def graph(self, name: Any) -> list[Quad]:
        with self._failing("read"):
            return list(self.rdf.quads_for_pattern(None, None, None, name))

    def graph_names(self) -> list[Any]:
        with self._failing("read"):
            return list(self.rdf.named_graphs())

    def apply(self, change: Change) -> None:
        """Make a change in one transaction, and flush it to disk."""
        if self.read_only:
            raise StoreError("the store is open for reading only", self.at)
        if not (predicates := change.predicates()):
            return
        self._versions.update(dict.fromkeys(predicates, object()))  # First, as Ctrl-C may strike right after the write.
        with self._failing("written, so it is as it was"):
            if change.removed:  # Only an update can both remove and add in one transaction.
                text, functions = _update(change)
                self.rdf.update(text, custom_functions=functions)
            else:
                self.rdf.extend(change.added)
        with self._failing("flushed, so it holds either all of this edit or none"):
            self.rdf.flush()

    def _open(self, directory: Path) -> None:
        marker = directory / MARKER
        if not is_store(directory):
            if self.read_only or directory.is_file():
                require_store(directory)
            directory.mkdir(parents=True, exist_ok=True)
            if {*directory.iterdir()} - {*directory.glob(NOTES)} and not is_store(directory):
                raise StoreError("this directory holds other files, and no store", self.at)
            marker.touch()
        if sys.platform != "win32":  # There, Oxigraph's own lock admits one process of either kind.
            self._hold = Hold(directory, shared=self.read_only)
        version = marker.read_text(encoding="utf-8", errors="replace").strip() if marker.exists() else None
        if version:
            require_readable(version, self.at)  # Before Oxigraph can migrate, or fail on, what it does not know.
        if version and not (directory / "CURRENT").exists():
            raise StoreError("the store is damaged, as its file CURRENT is missing; restore a backup", self.at)
        if not (self.read_only and self._hold):
            self._store = pyoxigraph.Store(str(directory))
        else:  # A store whose creation was cut short is empty.
            self._store = pyoxigraph.Store() if version == "" else pyoxigraph.Store.read_only(str(directory))
        for quad in self.rdf.quads_for_pattern(LEDGER, FORMAT.predicate, None, LEDGER):
            require_readable(str(getattr(quad.object, "value", "")), self.at)
        if not (version or self.read_only):
            self.apply(Change([FORMAT]))
            write_atomically(marker, f"{FORMAT_VERSION}\n")

    @contextmanager
    def _failing(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise self._failure(action, error) from None

    def _failure(self, action: str, error: Exception) -> StoreError:
        return StoreError(f"the store cannot be {action}: {getattr(error, 'strerror', None) or error}", self.at)


def _update(change: Change) -> tuple[str, dict[NamedNode, Any]]:
    """Return a SPARQL update that makes a change, and the functions that it calls.

    The text holds only numbers, which the functions turn into terms, because SPARQL has no way to write a stored blank
    node. They are built-in methods: Oxigraph would swallow a `KeyboardInterrupt` in Python code, and skip a quad.
    """
    operations: list[str] = []
    quads: list[Quad] = []
    for verb, part in (("DELETE", change.removed), ("INSERT", change.added)):
        by_graph = defaultdict(list)
        for quad in part:
            by_graph[isinstance(quad.graph_name, DefaultGraph)].append(quad)
        for is_default, own in by_graph.items():
            numbers = " ".join(map(str, range(len(quads), len(quads) + len(own))))
            terms = " ".join(f"BIND(<urn:fmebn:{each}>(?n) AS ?{each})" for each in "spog"[: 4 - is_default])
            template = "?s ?p ?o" if is_default else "GRAPH ?g {?s ?p ?o}"
            operations.append(f"{verb} {{{template}}} WHERE {{VALUES ?n {{{numbers}}} {terms}}}")
            quads += own
    keys = list(map(Literal, range(len(quads))))
    columns = zip("spog", zip(*quads, strict=True), strict=True)
    functions = {NamedNode(f"urn:fmebn:{name}"): dict(zip(keys, terms, strict=True)).get for name, terms in columns}
    return ";\n".join(operations), functions
