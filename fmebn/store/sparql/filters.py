"""Makes a FILTER that calls the reasoner the last thing that its group does.

Oxigraph moves a filter to the first pattern that binds its variables, and tries `a && b` in any order. A call would
then be made on rows that the rest of the group rejects: on people, say, before `?s a :Ship`. That wastes work, and its
error would fail a sound query. So the filters of such a group become one: IF(the others, those with calls, false).
"""

from collections.abc import Iterator, Sequence

from fmebn.ontology.rdf.vocabulary import FM
from fmebn.store.sparql.outline import Part, Request, split

_NEVER_EARLY = "COALESCE(?fmebn_never_bound, true)"
"""True, and no pattern binds its variable."""


def call_sites(request: Request, parts: Sequence[Part]) -> Iterator[tuple[str, Part]]:
    """Yield the name and the arguments of each call of a function in our vocabulary."""
    for place, part in enumerate(parts):
        if part.is_expression and place and (node := request.node(parts[place - 1])) and node.value.startswith(FM.iri):
            yield node.value.removeprefix(FM.iri), part
        if part.parts:
            yield from call_sites(request, part.parts)


def with_calls_last(request: Request) -> str:
    """Return the text of an equivalent request."""

    def written(parts: Sequence[Part]) -> str:
        pieces, offset = [], parts[0].start if parts else 0
        for part in parts:
            pieces += [request.text[offset : part.start], one(part)]
            offset = part.end
        return "".join(pieces)

    def one(part: Part) -> str:
        if not any(call_sites(request, part.parts)):
            return request.spelling(part)
        others, conditions = _separated(part.parts)
        calling = [any(call_sites(request, each)) for each in conditions]
        if not any(calling):
            return f"{part.key}{written(part.parts)}{request.text[part.end - 1]}"
        first, last = (
            [f"({written(each)})" for each, calls in zip(conditions, calling, strict=True) if calls == wanted]
            for wanted in (False, True)
        )
        body = " FILTER(true) ".join(map(written, others))
        return f"{{{body} FILTER(IF({' && '.join([_NEVER_EARLY, *first])}, {' && '.join(last)}, false))}}"

    return written(request.root.parts)


def _separated(parts: Sequence[Part]) -> tuple[list[Sequence[Part]], list[Sequence[Part]]]:
    """Return what stands between the filters of a group, and the conjuncts of those filters."""
    others: list[Sequence[Part]] = []
    conditions: list[Sequence[Part]] = []
    start = 0
    for place, part in enumerate(parts):
        if part.key == "FILTER":
            end = next((n for n in range(place, len(parts)) if parts[n].kind == "group"), place) + 1
            inner = parts[place + 1].parts if end == place + 2 else parts[place + 1 : end]
            conditions += [inner] if any(each.key == "||" for each in inner) else split(inner, "&&")
            others.append(parts[start:place])
            start = end
    return [*others, parts[start:]], conditions
