"""Tells the kinds of source apart, and reads any mix of them into one document."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from fmebn.errors import Location, ModelError
from fmebn.knowledge_base.exchange import read_sources
from fmebn.ontology.sources import checked, merged
from fmebn.ontology.statements import Document
from fmebn.ontology.theory import Theory
from fmebn.store.backup import is_backup, read_backup
from fmebn.store.documents import stored_document
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.graphs import graph_triples
from fmebn.store.quads import Change, Quads
from fmebn.store.remote import RemoteStore, is_endpoint

Source = Any
"""A file, a store's directory or its backup, an endpoint's URL, a `Theory`, a graph, an ontology or a data frame."""


def is_whole(source: Source) -> bool:
    """Whether a source stands for a whole store."""
    if not isinstance(source, str | os.PathLike):
        return False
    return is_endpoint(source) or os.path.isdir(source) or is_backup(source)  # noqa: PTH112


def open_whole(source: Source) -> Quads:
    """Open, for reading, a source that `is_whole`."""
    if is_endpoint(source):
        return RemoteStore(source)
    if Path(source).is_dir():
        return EmbeddedStore(source, read_only=True)
    store = EmbeddedStore()
    store.at = Location(str(source))
    store.apply(Change(read_backup(source)))
    return store


def read_any(sources: Sequence[Source], theory: Theory | None, entities: Iterable[str]) -> Document:
    """Read and check sources. Those that hold no theory speak of the one among the others, or else of `theory`."""
    copies, files = [], []
    for source in sources:
        if is_whole(source):
            with closing(open_whole(source)) as store:
                copies.append(checked(stored_document(store)))
        elif isinstance(source, Theory):
            copies.append(checked(Document(source)))
        else:
            files.append(source if isinstance(source, str | os.PathLike) else graph_triples(source))
    theory = merged(copies).theory or theory
    documents = [*copies, read_sources(files, theory, entities)]
    if len({each.theory.namespace for each in documents if each.theory}) > 1:
        raise ModelError("these sources hold different theories; load one theory at a time")
    return merged(documents)._replace(theory=documents[-1].theory or merged(copies).theory)
