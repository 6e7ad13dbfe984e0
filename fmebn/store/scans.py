"""Long reads of a local store: all the triples of one property, as text, and all the nodes in some roles.

Oxigraph writes text several times faster than it makes Python objects, and meanwhile lets other threads run.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, QueryResultsFormat, parse_query_results

from fmebn.errors import StoreError
from fmebn.ontology.rdf.vocabulary import RDF
from fmebn.store.axioms import Role
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.layout import EVIDENCE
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
        table = _table(base, f"SELECT ?s ?o {{ ?s {predicate} ?o }} LIMIT {limit}", graphs)
        header, _, text = table.partition(b"\n")
        assert header == b"?s\t?o"
    return text if text.count(b"\n") < limit else None


def distinct_nodes(
    quads: Quads,
    classes: Iterable[Any],
    roles: Iterable[Role],
    graphs: Graphs,
    limit: int | None,
    lacking: NamedNode | None = None,
) -> list[Any] | None:
    """Return each node that is typed by a class or is the subject of a role, or None if `match` must find them.

    Those that have an entity as their `lacking` property are left out. The store compares nodes by their hashes, and
    so spells each out only once.
    """
    patterns = [("?x", RDF.type, kind) for kind in classes]
    patterns += [("?y", each.property, "?x") if each.inverted else ("?x", each.property, "?y") for each in roles]
    base = local_base(quads)
    if base is None or any(isinstance(term, BlankNode) for *_, term in patterns):
        return None
    if any(base.version(each) != quads.version(each) for each in {lacking or RDF.type, *(p for _, p, _ in patterns)}):
        return None
    union = " UNION ".join(f"{{ {s} {p} {o} }}" for s, p, o in patterns)
    if lacking:
        union += f' MINUS {{ ?x {lacking} ?o FILTER(isIRI(?o) && !STRSTARTS(STR(?o), "{EVIDENCE}")) }}'
    query = f"SELECT DISTINCT ?x {{ {union} }}" + (f" LIMIT {limit}" if limit else "")
    return parsed(_table(base, query, graphs).splitlines()[1:])


def _table(base: EmbeddedStore, query: str, graphs: Graphs) -> bytes:
    chosen = [name for name in (DefaultGraph(), *base.graph_names()) if graphs[name]]
    try:
        found: Any = base.rdf.query(query, default_graph=chosen)
        return bytes(found.serialize(format=QueryResultsFormat.TSV))
    except (OSError, RuntimeError) as error:
        raise StoreError(f"the store cannot be read: {error}", base.at) from None


def parsed(texts: Sequence[bytes]) -> list[Any]:
    """Return the terms that `scan` has written so."""
    solutions: Any = parse_query_results(b"\n".join([b"?term", *texts, b""]), QueryResultsFormat.TSV)
    return [solution[0] for solution in solutions]
