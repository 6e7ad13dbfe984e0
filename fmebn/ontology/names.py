"""Names as people write them, and the IRIs that they stand for."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

BARE = r"[^\W\d]\w*(?::\w+)?"
"""A name that needs no quotes: a word, perhaps behind a prefix."""
IRI = r'<[A-Za-z][\w+.-]*:[^\s<>"{}|\\^`]*>'

_needs_no_quotes = re.compile(f"{BARE}|[0-9]+|{IRI}").fullmatch
_is_iri = re.compile(IRI).fullmatch
_UNSAFE = re.compile(r"[^\w.~-]")

Arguments = tuple[str, ...]


def written(name: str) -> str:
    """Return a name as it must be typed.

    >>> print(written("mar:kim"), written("Tank 1"))
    mar:kim "Tank 1"
    """
    return name if _needs_no_quotes(name) else json.dumps(name, ensure_ascii=False)


def escaped(name: str) -> str:
    """Return a name as it stands inside an IRI: accents stay, and punctuation is percent-encoded."""
    return name if name.isalnum() and name.isascii() else _UNSAFE.sub(lambda found: quote(found[0], safe=""), name)


class Atom(NamedTuple):
    """A ground random variable: a variable of the theory, applied to entities."""

    variable: str
    arguments: Arguments

    def __str__(self) -> str:
        return f"{written(self.variable)}({','.join(map(written, self.arguments))})"


class Names:
    """Translates between names and IRIs, one to one.

    A name is local to the theory's namespace, or `prefix:local`, or a whole `<iri>`.

    >>> names = Names("https://example.org/harbour#", {"mar": "https://example.org/maritime#"})
    >>> names.iri("Tank 1"), names.name("https://example.org/maritime#kim")
    ('https://example.org/harbour#Tank%201', 'mar:kim')
    """

    def __init__(self, namespace: str, prefixes: Mapping[str, str]) -> None:
        self.namespace = namespace
        self.prefixes = dict(prefixes)
        self._bases = [("", namespace), *((f"{prefix}:", base) for prefix, base in prefixes.items())]

    def iri(self, name: str) -> str:
        if ":" in name:
            if _is_iri(name):
                return name[1:-1]
            prefix, _, local = name.partition(":")
            if prefix in self.prefixes:
                return self.prefixes[prefix] + escaped(local)
        return self.namespace + escaped(name)

    def name(self, iri: str) -> str:
        for prefix, base in self._bases:
            if iri.startswith(base):
                local = iri[len(base) :]
                if local.isalnum() and local.isascii():
                    return prefix + local
                if local and self.iri(prefix + unquote(local)) == iri:
                    return prefix + unquote(local)
        return f"<{iri}>"

    def canonical(self, name: str) -> str:
        """Return the one spelling that `name` gives for the same IRI."""
        return self.name(self.iri(name)) if ":" in name else name
