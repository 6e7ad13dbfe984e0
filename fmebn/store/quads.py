"""The little that fact look-ups need from an RDF store, and a view that changes one without writing to it."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain, compress, islice
from typing import Any, NamedTuple, Protocol

import pyoxigraph
from pyoxigraph import NamedNode, Quad

from fmebn.errors import Location
from fmebn.ontology.rdf.vocabulary import RDF
from fmebn.progress import batches

Pair = tuple[Any, Any]
"""A subject and an object; None matches any."""
Graphs = Mapping[Any, bool]
"""Says of any graph name whether it applies."""
ANY: Sequence[Pair] = [(None, None)]

FEW_GRAPHS = 8
"""Up to this many graphs are scanned one by one, so that what the others hold costs nothing."""


class Change(NamedTuple):
    """One edit: `removed` goes first, and then `added`."""

    added: Collection[Quad] = ()
    removed: Collection[Quad] = ()

    def then(self, later: "Change") -> "Change":
        """Return the one change that has the effect of this and a later one."""
        added = [quad for quad in self.added if quad not in later.removed] if later.removed else self.added
        every = dict.fromkeys([*added, *later.added])
        return Change(every, {*self.removed, *later.removed}.difference(every))

    def predicates(self) -> set[NamedNode | None]:
        """Return the predicates whose `Quads.version` this changes."""
        found = {quad.predicate for quads in self for quad in quads}
        if any(each.value.startswith(f"{RDF.iri}_") for each in found):
            found.add(RDF["_1"])
        return {None, *found} if found else set()


class Quads(Protocol):
    """A store of quads. `at` names it in messages."""

    at: Location

    def match(
        self, predicate: NamedNode | None, pairs: Sequence[Pair], graphs: Graphs, limit: int | None = None
    ) -> list[list[Quad]]:
        """Return the quads that match each pair: all of them, or at least `limit`."""

    def version(self, predicate: NamedNode | None) -> Hashable:
        """Return a token that changes whenever a quad with this predicate, or with any, comes or goes.

        `rdf:_1` stands for every place in a sequence.
        """

    def graph(self, name: Any) -> list[Quad]: ...

    def graph_names(self) -> list[Any]:
        """Return the named graphs, of which some may be empty."""

    def apply(self, change: Change) -> None:
        """Make a change whole, or not at all."""

    def close(self) -> None: ...


class GraphSet(dict[Any, bool]):
    """Implements `Graphs`. If it can list the graphs that apply, as `names`, scans keep to those."""

    names: Sequence[Any] | None = None

    def __missing__(self, graph: Any) -> bool:
        return False


def only(*graphs: Any) -> Graphs:
    chosen = GraphSet(dict.fromkeys(graphs, True))
    chosen.names = list(chosen)
    return chosen


def matching(
    store: pyoxigraph.Store, predicate: NamedNode | None, pairs: Sequence[Pair], graphs: Graphs, limit: int | None
) -> list[list[Quad]]:
    """Implement `Quads.match`. Iterators are drained here, as pyoxigraph's must never cross threads."""
    find = store.quads_for_pattern
    names = getattr(graphs, "names", None)
    if limit is None and (names is None or pairs != ANY):
        return [[quad for quad in find(subject, predicate, term) if graphs[quad.graph_name]] for subject, term in pairs]
    found = []
    for subject, term in pairs:
        if subject is None and names is not None and len(names) <= FEW_GRAPHS:
            quads: Iterable[Quad] = chain.from_iterable(find(None, predicate, term, name) for name in names)
        else:
            quads = (quad for quad in find(subject, predicate, term) if graphs[quad.graph_name])
        found.append(list(islice(quads, limit)))
    return found


def present(store: Quads, quads: Iterable[Quad]) -> set[Quad]:
    """Return those of some quads that a store holds."""
    groups = defaultdict(list)
    for quad in quads:
        groups[quad.predicate, quad.graph_name].append(quad)
    found: set[Quad] = set()
    for (predicate, graph), group in groups.items():
        if store.match(predicate, ANY, own := only(graph), 1)[0]:
            for part in batches("Comparing with the store", group):
                found.update(compress(part, store.match(predicate, [(q.subject, q.object) for q in part], own)))
    return found


class Overlay:
    """Implements `Quads` over another store, keeping its own changes in memory."""

    def __init__(self, base: Quads, *, owns_base: bool = False) -> None:
        self.base, self.at, self.owns_base = base, base.at, owns_base
        self.added = pyoxigraph.Store()
        self.removed: set[Quad] = set()
        self._tokens: dict[NamedNode | None, object] = {}

    def apply(self, change: Change) -> None:
        self._tokens.update(dict.fromkeys(change.predicates(), object()))
        for quad in change.removed:
            if quad in self.removed:  # Only those can have been added.
                self.added.remove(quad)
        self.added.extend(change.added)
        self.removed.update(*change)  # An added quad hides its twin in the base, so that none is seen twice.

    def match(
        self, predicate: NamedNode | None, pairs: Sequence[Pair], graphs: Graphs, limit: int | None = None
    ) -> list[list[Quad]]:
        if predicate not in self._tokens:
            return self.base.match(predicate, pairs, graphs, limit)
        above, asked = matching(self.added, predicate, pairs, graphs, limit), limit
        while True:
            below = self.base.match(predicate, pairs, graphs, asked)
            found = [self._visible(old) + new for old, new in zip(below, above, strict=True)]
            if not (limit and asked) or all(
                len(a) >= limit or len(b) < asked for a, b in zip(found, below, strict=True)
            ):
                return found
            asked *= 8  # Those that came are hidden.

    def version(self, predicate: NamedNode | None) -> Hashable:
        below = self.base.version(predicate)
        return (below, self._tokens[predicate]) if predicate in self._tokens else below

    def graph(self, name: Any) -> list[Quad]:
        return self._visible(self.base.graph(name)) + list(self.added.quads_for_pattern(None, None, None, name))

    def graph_names(self) -> list[Any]:
        return list(dict.fromkeys([*self.base.graph_names(), *self.added.named_graphs()]))

    @property
    def edition(self) -> object:
        """A token that changes with this view's own edits."""
        return self._tokens.get(None)

    def change(self) -> Change:
        """Return the change that makes the base what this view shows."""
        added = list(self.added)
        return Change(added, self.removed.difference(added))

    def close(self) -> None:
        if self.owns_base:
            self.base.close()

    def _visible(self, quads: list[Quad]) -> list[Quad]:
        return [quad for quad in quads if quad not in self.removed]
