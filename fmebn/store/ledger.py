"""Where each stored statement came from, and the comments that it had there."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from fmebn.errors import Location
from fmebn.ontology.rdf.vocabulary import FM, RDFS
from fmebn.ontology.text.lines import Origin
from fmebn.ontology.values import Value
from fmebn.ontology.versions import FORMAT_VERSION
from fmebn.store.layout import LEDGER, scenario_of
from fmebn.store.quads import Quads, only

ONLY_LEDGER = only(LEDGER)
FORMAT = Quad(LEDGER, FM.formatVersion, Literal(FORMAT_VERSION), LEDGER)

_PLACE = re.compile(r"(.*):(\d+):(\d+)#(\d+)", re.DOTALL)


def entry_quads(node: NamedNode, value: Value, at: Location | None, number: int) -> Iterator[Quad]:
    """`number` counts through one edit, and keeps the order of statements whose place does not give it."""
    source, line, column = at or ("", 0, 0)
    yield Quad(node, FM.source, Literal(f"{source}:{line}:{column}#{0 if column else number}"), LEDGER)
    if value.note:
        yield Quad(node, RDFS.comment, Literal(value.note), LEDGER)
    if value.remark:
        yield Quad(node, FM.remark, Literal(value.remark), LEDGER)


def entries(quads: Quads, nodes: Sequence[NamedNode]) -> list[list[Quad]]:
    return quads.match(None, [(node, None) for node in nodes], ONLY_LEDGER)


def origin_of(entry: Sequence[Quad]) -> Origin:
    """Read an entry. Without one, as for a triple that SPARQL added, the origin is empty."""
    said = {quad.predicate: quad.object.value for quad in entry if isinstance(quad.object, Literal)}
    if not (found := _PLACE.fullmatch(said.get(FM.source, ""))):
        return Origin()
    at = Location(found[1], int(found[2]), int(found[3])) if found[1] else None
    return Origin(at=at, note=said.get(RDFS.comment, ""), remark=said.get(FM.remark, ""))


def reading_order(entry: Sequence[Quad]) -> tuple[bool, str, int, int, int]:
    """Return a sort key: by place, then in the order of arrival, and last whatever has no entry."""
    for quad in entry:
        if quad.predicate == FM.source and (found := _PLACE.fullmatch(getattr(quad.object, "value", ""))):
            line = int(found[2])
            return not line, found[1] if line else "", line, int(found[3]), int(found[4])
    return True, "~", 0, 0, 0


def place_of(quads: Quads, entry: NamedNode) -> Location | None:
    return origin_of(entries(quads, [entry])[0]).get("at")


def described(quads: Quads, entry: NamedNode, graph: Any) -> str:
    """Say, for a message, where a stored statement came from."""
    at, scenario = place_of(quads, entry), scenario_of(graph)
    if at:
        return str(at)
    return "the ontology" if scenario is None else f"scenario {scenario}" if scenario else "the base findings"
