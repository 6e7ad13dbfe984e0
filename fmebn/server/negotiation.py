"""Chooses a format by the Accept header (RFC 9110, section 12.5.1)."""

import re
from collections.abc import Mapping

_ALSO = {
    "application/sparql-results+json": ("application/json",),
    "application/sparql-results+xml": ("application/xml", "text/xml"),
    "application/ld+json": ("application/json",),
    "application/rdf+xml": ("application/xml", "text/xml"),
    "application/n-triples": ("text/plain",),
    "text/turtle": ("application/x-turtle", "application/turtle", "text/n3"),
}
"""The other names under which clients ask for a media type."""


def preferred(accept: str, formats: Mapping[str, str]) -> str | None:
    """Return the key of the media type that the client likes best; among equals, the one it names first.

    >>> preferred("text/*;q=0.5, text/csv;q=0", {"json": "application/json", "csv": "text/csv", "ttl": "text/turtle"})
    'ttl'
    """
    ranks: dict[str, tuple[float, bool, int]] = {}
    for place, entry in enumerate((accept.strip() or "*/*").lower().split(",")):
        name, quality = entry.partition(";")[0].strip(), re.search(r";\s*q=(\d*\.?\d+)", entry)
        ranks.setdefault(name, (float(quality[1]) if quality else 1.0, "*" not in name, -place))

    def rank(key: str) -> tuple[float, bool, int]:
        media_type = formats[key]
        names = (media_type, *_ALSO.get(media_type, ()), f"{media_type.partition('/')[0]}/*", "*/*")
        return next((ranks[name] for name in names if name in ranks), (0.0, False, 0))

    best = max(formats, key=rank)
    return best if rank(best)[0] else None
