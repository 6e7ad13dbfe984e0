"""The RDF dataset that SPARQL sees, read into memory as far as requests need it.

Its default graph is the merge of the graphs that apply, with what the ontology entails. The store itself cannot stand
in: Oxigraph would match a triple once for each graph that holds it, and knows nothing of overlays or entailment.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import pyoxigraph
from pyoxigraph import BlankNode, NamedNode, Quad

from fmebn.collector import paused
from fmebn.progress import report
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection, scenario_of
from fmebn.store.quads import Pair, Quads, only
from fmebn.store.sparql.merge import Merge
from fmebn.store.sparql.patterns import DEFAULT, WHOLE_DEFAULT, WHOLE_NAMED, Join, Pattern, Values

KEPT_JOINS = 10_000
BATCH = 20_000


class Dataset:
    """Serves one version of a store. It only ever grows, so a query that is running never sees it change.

    If it is `as_stored`, its default graph is the store's own, with nothing merged into it and nothing entailed.
    """

    def __init__(self, quads: Quads, selection: Selection, facts: StoredFacts | None, as_stored: bool = False) -> None:
        self.quads, self.selection, self.facts, self.as_stored = quads, selection, facts, as_stored
        self.version = quads.version(None)
        self.merge = Merge(quads, selection, facts)
        self.rdf = pyoxigraph.Store()
        self._done: set[Join] = set()

    @cached_property
    def graphs(self) -> set[Any]:
        """The named graphs: all those of the store, but for scenarios that do not apply."""
        names = {name for name in self.quads.graph_names() if self.selection[name] or scenario_of(name) is None}
        for name in names:
            self.rdf.add_graph(name)
        return names

    @paused()
    def cover(self, joins: Iterable[Join]) -> None:
        """Read every triple that can take part in these joins."""
        if len(self._done) > KEPT_JOINS:
            self._done &= {WHOLE_DEFAULT, WHOLE_NAMED}
        for join in joins:
            wholes = {WHOLE_DEFAULT if each.graph == DEFAULT else WHOLE_NAMED for each in join if type(each) is Pattern}
            if join not in self._done and not wholes <= self._done:
                self._cover(join)
                self._done.add(join)

    def _cover(self, join: Join) -> None:
        """Take the narrowest pattern first, and look the others up only for the terms that it leaves possible."""
        possible: dict[str, Any] = {each.variable: each.terms for each in join if isinstance(each, Values)}
        waiting = [each for each in join if isinstance(each, Pattern)]

        def choices(place: Any) -> Any:
            return possible.get(place, [None]) if isinstance(place, str) else [place]

        def width(pattern: Pattern) -> tuple[bool, bool, bool, int]:
            subjects, predicates, objects = map(choices, pattern[:3])
            return None in subjects, None in objects, None in predicates, len(subjects)

        while waiting:
            waiting.remove(pattern := min(waiting[:100], key=width))
            subjects, predicates, objects = map(choices, pattern[:3])
            if len(subjects) > 1 and len(objects) > 1:
                objects = [None]
            pairs = [pair for pair in product(subjects, objects) if isinstance(pair[0], NamedNode | BlankNode | None)]
            found = [
                q for each in predicates if isinstance(each, NamedNode | None) for q in self._read(each, pairs, pattern)
            ]
            for position, place in enumerate(pattern[:3] if waiting else ()):
                if isinstance(place, str):
                    possible[place] = {quad[position] for quad in found}
            if pattern.predicate is None and isinstance(pattern.subject, NamedNode):
                self._follow_blanks(found, pattern)

    def _follow_blanks(self, found: list[Quad], pattern: Pattern) -> None:
        """DESCRIBE goes on through blank nodes."""
        seen: set[BlankNode] = set()
        while fresh := {quad.object for quad in found if isinstance(quad.object, BlankNode)} - seen:
            seen |= fresh
            found = self._read(None, [(node, None) for node in fresh], pattern)

    def _read(self, predicate: NamedNode | None, pairs: Sequence[Pair], pattern: Pattern) -> list[Quad]:
        if pattern.graph == DEFAULT and not self.as_stored:
            found = self.merge.match(predicate, pairs, pattern.limit)
        else:
            graphs = only(*self.graphs) if pattern.graph is None else only(*{pattern.graph} & {DEFAULT, *self.graphs})
            found = [quad for each in self.quads.match(predicate, pairs, graphs, pattern.limit) for quad in each]
        for start in range(0, len(found), BATCH):
            report("Reading triples", start, len(found))
            self.rdf.extend(found[start : start + BATCH])
        return found
