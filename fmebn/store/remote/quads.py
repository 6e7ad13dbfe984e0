"""The `Quads` protocol as SPARQL queries."""

import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad

from fmebn.errors import StoreError
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.ontology.versions import require_readable
from fmebn.store.layout import LEDGER, SCENARIO
from fmebn.store.quads import Change, Graphs, Pair
from fmebn.store.remote.endpoint import Endpoint, Row
from fmebn.store.remote.paging import solutions

BATCH = 1_000
"""The pairs in one request."""
FRESH_SECONDS = 1.0
"""An endpoint does not say when it changes, so what is remembered of it lapses this often, waiting not counted."""
LASTING_LABEL = 16
"""A blank node's label is taken to hold from one reply to the next if it is this long, and not a mere `b0`."""
DEFAULT = DefaultGraph()


class RemoteStore:
    """Implements `Quads` for reading. Terms write themselves into queries with every escape that SPARQL needs."""

    def __init__(self, url: str) -> None:
        self.url, self._endpoint, self._lock = url, Endpoint(url), threading.Lock()
        self.at = self._endpoint.at
        versions = self._select("o", f"GRAPH {LEDGER} {{ {LEDGER} {FM.formatVersion} ?o }}")
        for (version,) in versions:
            require_readable(version.value, self.at)
        self._merges_graphs = bool(versions) and self._shows_scenarios()

    def close(self) -> None:
        self._endpoint.close()

    def version(self, predicate: NamedNode | None) -> Hashable:
        return (time.monotonic() - self._endpoint.waited) // FRESH_SECONDS

    def apply(self, change: Change) -> None:
        raise StoreError("an endpoint is only read, never changed", self.at)

    def graph_names(self) -> list[Any]:
        return [name for (name,) in self._select("g", "GRAPH ?g { ?s ?p ?o }")]

    def graph(self, name: Any) -> list[Quad]:
        if isinstance(name, BlankNode):
            return self.match(None, [(None, None)], defaultdict(bool, {name: True}))[0]
        pattern = self._in_default("?s ?p ?o") if name == DEFAULT else f"GRAPH {name} {{ ?s ?p ?o }}"
        return [Quad(s, p, o, name) for s, p, o in self._select("spo", pattern)]

    def match(
        self, predicate: NamedNode | None, pairs: Sequence[Pair], graphs: Graphs, limit: int | None = None
    ) -> list[list[Quad]]:
        found: dict[Pair, list[Quad]] = {pair: [] for pair in pairs}
        alike: dict[tuple[Any, ...], list[Pair]] = defaultdict(list)
        for pair in found:
            if not isinstance(pair[0], Literal):
                alike[tuple(_role(term) for term in pair)].append(pair)
        for roles, own in alike.items():
            if limit and roles[0] == "open" and "blank" not in roles:
                found |= {pair: self._some(predicate, pair, roles, graphs, limit) for pair in own}
                continue
            if "blank" in roles:
                self._require_lasting(own)
            for start in range(0, len(own), BATCH):
                for quad in self._quads(predicate, own[start : start + BATCH], roles, graphs):
                    key = None if roles[0] == "open" else quad.subject, None if roles[1] == "open" else quad.object
                    if graphs[quad.graph_name] and key in found:
                        found[key].append(quad)
        return [list(found[pair]) for pair in pairs]

    def _some(
        self, predicate: NamedNode | None, pair: Pair, roles: Sequence[str], graphs: Graphs, limit: int
    ) -> list[Quad]:
        """Return at least `limit` matches, asking for more as long as those that come lie in other graphs."""
        asked = limit
        while True:
            quads = self._quads(predicate, [pair], roles, graphs, asked)
            kept = [quad for quad in quads if graphs[quad.graph_name]]
            if len(kept) >= limit or len(quads) < asked:
                return kept
            asked *= 16

    def _quads(
        self,
        predicate: NamedNode | None,
        pairs: Sequence[Pair],
        roles: Sequence[str],
        graphs: Graphs,
        limit: int | None = None,
    ) -> list[Quad]:
        """Return at least the quads that match pairs whose ends have these roles, in any named graph."""
        given = [place for place, role in enumerate(roles) if role == "given"]
        keys = list(dict.fromkeys(tuple(pair[place] for place in given) for pair in pairs))
        rows = " ".join(f"({number} {' '.join(map(str, key))})" for number, key in enumerate(keys))
        values = f"VALUES (?i {' '.join('?' + 'so'[place] for place in given)}) {{ {rows} }}" if given else ""
        triple = f"?s {predicate or '?p'} ?o"
        branches = [f"GRAPH ?g {{ {triple} }}", *([self._in_default(triple)] if graphs[DEFAULT] else [])]
        pattern = " UNION ".join(f"{{ {values} {branch} }}" for branch in branches)
        pattern += "".join(f" FILTER isBlank(?{'so'[place]})" for place, role in enumerate(roles) if role == "blank")
        # A given term comes back as its number, since an endpoint may spell it otherwise: `true` as `1`.
        names = (
            "i" * bool(given) + "".join(n for place, n in enumerate("so") if place not in given) + "p" * (not predicate)
        )
        quads = []
        for row in self._select(f"{names}g", pattern, limit):
            terms = dict(zip(f"{names}g", row, strict=True))
            if given:
                terms.update(zip(("so"[place] for place in given), keys[int(terms["i"].value)], strict=True))
            quads.append(Quad(terms["s"], predicate or terms["p"], terms["o"], terms["g"]))
        return quads

    def _in_default(self, triple: str) -> str:
        """Return the pattern for the user's own triples. Many endpoints merge every graph into the default one."""
        ours = f'GRAPH ?x {{ {triple} }} FILTER STRSTARTS(STR(?x), "urn:fmebn:")'
        return f"{triple} FILTER NOT EXISTS {{ {ours} }}" if self._merges_graphs else triple

    def _shows_scenarios(self) -> bool:
        """Whether the default graph holds all of a sample of the triples in scenarios."""
        sample = f'SELECT ?s ?p ?o WHERE {{ GRAPH ?g {{ ?s ?p ?o }} FILTER STRSTARTS(STR(?g), "{SCENARIO}") }} LIMIT 50'
        return not self._select("s", f"{{ {sample} }} FILTER NOT EXISTS {{ ?s ?p ?o }}", 1)

    def _require_lasting(self, pairs: Sequence[Pair]) -> None:
        if any(isinstance(term, BlankNode) and len(term.value) < LASTING_LABEL for pair in pairs for term in pair):
            raise StoreError(
                "the answer depends on a blank node, which this endpoint renames in every reply; give it an IRI",
                self.at,
            )

    def _select(self, variables: str, pattern: str, limit: int | None = None) -> list[Row]:
        with self._lock:
            return solutions(self._endpoint, variables, pattern, limit)


def _role(term: Any) -> str:
    """A query cannot name a blank node, so it asks for all of them."""
    return "open" if term is None else "blank" if isinstance(term, BlankNode) else "given"
