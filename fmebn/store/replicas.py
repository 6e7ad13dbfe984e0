"""What another process needs in order to read a store as this one sees it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyoxigraph
from pyoxigraph import Quad, RdfFormat

from fmebn import limits
from fmebn.errors import StoreError, TooLarge
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.quads import Change, Overlay, Quads
from fmebn.store.remote import RemoteStore, is_endpoint


class Replica(NamedTuple):
    """An endpoint, a directory or nothing; and the N-Quads that each layer above it adds and removes."""

    base: str | None
    layers: list[tuple[bytes, bytes]]

    def open(self) -> Quads:
        if self.base is None:
            quads: Quads = EmbeddedStore()
        else:
            quads = RemoteStore(self.base) if is_endpoint(self.base) else EmbeddedStore(self.base, read_only=True)
        for layer in self.layers:
            quads = Overlay(quads, owns_base=True)
            quads.apply(Change(*(list(pyoxigraph.parse(text, RdfFormat.N_QUADS)) for text in layer)))
        return quads


def replicate(quads: Quads, scratch: Path | None) -> Replica:
    """Describe a store for processes that share the `scratch` directory with this one, or with None for any."""
    if isinstance(quads, Overlay):
        below = replicate(quads.base, scratch)
        return Replica(below.base, [*below.layers, (_text(quads.added), _text(quads.removed))])
    if isinstance(quads, RemoteStore):
        return Replica(quads.url, [])
    assert isinstance(quads, EmbeddedStore)
    if scratch is None:
        if len(quads.rdf) > limits.SHIPPED_QUADS:
            raise TooLarge("too large to send to a cluster; serve the store, and score its endpoint", quads.at)
        return Replica(None, [(_text(quads.rdf), b"")])
    if quads.read_only:
        return Replica(quads.at.source, [])
    copy = str(scratch / "replica")
    try:
        try:
            quads.rdf.backup(copy)
        except RuntimeError:  # It is in memory.
            pyoxigraph.Store(copy).bulk_extend(quads.rdf)
    except OSError as error:
        raise StoreError(f"cannot be copied for worker processes to read: {error}", quads.at) from None
    return Replica(copy, [])


def _text(quads: Iterable[Quad]) -> bytes:
    return pyoxigraph.serialize(quads, format=RdfFormat.N_QUADS) or b""
