"""The one front door: a store and a reasoner, joined. Each module adds one group of methods."""

from fmebn.errors import Location, StoreError
from fmebn.files import PathLike
from fmebn.knowledge_base.analysing import Analysing
from fmebn.knowledge_base.checking import Checking
from fmebn.knowledge_base.editing import Editing
from fmebn.knowledge_base.exchange import Exchange
from fmebn.knowledge_base.learning import Learning
from fmebn.knowledge_base.querying import Querying
from fmebn.knowledge_base.scoring import Scoring
from fmebn.knowledge_base.sparql import Sparql
from fmebn.store.embedded import EmbeddedStore, is_store
from fmebn.store.quads import Overlay


class KnowledgeBase(Analysing, Learning, Sparql, Scoring, Checking, Exchange, Querying, Editing):
    """A theory with its entities, facts and findings. Get one from `fmebn.load` or `fmebn.open`.

    An edit that fails changes nothing. Threads may share a knowledge base; their calls take turns.
    """


def open(directory: PathLike) -> KnowledgeBase:
    """Open the persistent store in a directory, creating it if need be. Close it, or use it in a `with` block."""
    return KnowledgeBase(EmbeddedStore(directory))


def load(*sources: PathLike) -> KnowledgeBase:
    """Read sources into a knowledge base in memory. One of them may be a store, which is never changed."""
    stores = [source for source in sources if is_store(source)]
    if len(stores) > 1:
        raise StoreError("only one source can be a store", Location(str(stores[1])))
    kb = KnowledgeBase(Overlay(EmbeddedStore(stores[0]), owns_base=True) if stores else EmbeddedStore())
    try:
        kb.load(*(source for source in sources if source not in stores))
    except BaseException:
        kb.close()
        raise
    return kb
