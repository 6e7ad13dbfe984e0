"""All the triples of one property, as text.

Oxigraph writes text several times faster than it makes Python objects, and meanwhile lets other threads run.
"""

from collections.abc import Sequence
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, QueryResultsFormat, parse_query_results

from fmebn.errors import StoreError
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.quads import ANY, Graphs, Overlay, Quads


def local_base(quads: Quads) -> EmbeddedStore | None:
    """Return the store under all overlays, unless it is an endpoint."""
    while isinstance(quads, Overlay):
        quads = quads.base
    return quads if isinstance(quads, EmbeddedStore) else None


def scan(quads: Quads, predicate: NamedNode, graphs: Graphs, limit: int) -> bytes | None:
    """Return a line for each triple, with a tab between subject and object; or None from `limit` triples on.

    An endpoint is never scanned, as paging through it costs more than look-ups.
    """
    if (base := local_base(quads)) is None:
        return None
    if base.version(predicate) != quads.version(predicate):
        text = "".join(f"{q.subject}\t{q.object}\n" for q in quads.match(predicate, ANY, graphs, limit)[0]).encode()
    else:
        chosen = [name for name in (DefaultGraph(), *base.graph_names()) if graphs[name]]
        try:
            found: Any = base.rdf.query(f"SELECT ?s ?o {{ ?s {predicate} ?o }} LIMIT {limit}", default_graph=chosen)
            table = found.serialize(format=QueryResultsFormat.TSV)
        except (OSError, RuntimeError) as error:
            raise StoreError(f"the store cannot be read: {error}", base.at) from None
        header, _, text = table.partition(b"\n")
        assert header == b"?s\t?o"
    return text if text.count(b"\n") < limit else None


def parsed(texts: Sequence[bytes]) -> list[Any]:
    """Return the terms that `scan` has written so."""
    solutions: Any = parse_query_results(b"\n".join([b"?term", *texts, b""]), QueryResultsFormat.TSV)
    return [solution[0] for solution in solutions]
