"""The one front door: a store and a reasoner, joined. Each module adds one group of methods."""

from collections.abc import Sequence

from fmebn.errors import StoreError
from fmebn.files import PathLike
from fmebn.knowledge_base.analysing import Analysing
from fmebn.knowledge_base.checking import Checking
from fmebn.knowledge_base.evaluating import Evaluating
from fmebn.knowledge_base.learning import Learning
from fmebn.knowledge_base.sources import Source, is_whole, open_whole
from fmebn.knowledge_base.sparql import Sparql
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.quads import Overlay, Quads
from fmebn.store.remote import is_endpoint


class KnowledgeBase(Analysing, Learning, Sparql, Evaluating, Checking):
    """A theory with its entities, facts and findings. Get one from `fmebn.load` or `fmebn.open`.

    An edit that fails changes nothing. Threads may share a knowledge base; their calls take turns.
    """


def open(directory: PathLike, *, read_only: bool = False) -> KnowledgeBase:
    """Open the persistent store in a directory, creating it if need be. Close it, or use it in a `with` block.

    A store has one writer, or any number of processes that are `read_only`.
    """
    if is_endpoint(directory):
        raise StoreError("a store is a directory; an endpoint can only be a source, and is only read")
    return KnowledgeBase(EmbeddedStore(directory, read_only=read_only))


def load(*sources: Source) -> KnowledgeBase:
    """Read sources into a knowledge base in memory. A store among them is read in place, and never changed."""
    for place, source in enumerate(sources):
        if is_whole(source):
            return _prepared(Overlay(open_whole(source), owns_base=True), sources[:place] + sources[place + 1 :])
    return _prepared(EmbeddedStore(), sources)


def _prepared(quads: Quads, sources: Sequence[Source]) -> KnowledgeBase:
    kb = KnowledgeBase(quads)
    try:
        if sources:
            kb.load(*sources)
    except BaseException:
        kb.close()
        raise
    return kb
