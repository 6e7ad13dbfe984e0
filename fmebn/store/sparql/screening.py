"""Refuses SPARQL that would reach the network or overflow the engine's stack, before any of it runs."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import pyoxigraph

from fmebn import limits
from fmebn.errors import Location, QueryError, TooLarge, unknown
from fmebn.ontology.rdf.vocabulary import PREFIXES
from fmebn.store.sparql.outline import Part, Request, split

_REACHING = re.compile(r"(?i)(?<=ser)v(?=ice)|(?<=lo)a(?=d)")
"""One letter of each keyword that makes Oxigraph open a connection."""


def screen(text: str, prefixes: Mapping[str, str] = PREFIXES, source: str = "query") -> Request:
    """Return the outline of a request that is safe to run, or raise `QueryError` or `TooLarge`.

    >>> screen("ASK { SERVICE <urn:far> {} }")
    Traceback (most recent call last):
    fmebn.errors.QueryError: query:1:7: SERVICE is refused: nothing is fetched from elsewhere
    """
    request = Request(text, prefixes, source)
    if any(_operators(each) > limits.SPARQL_OPERATORS for each in split(request.parts, ";")):
        raise TooLarge(
            f"more than the limit of {limits.SPARQL_OPERATORS:,} patterns and operators; put long lists in VALUES",
            Location(source),
        )
    require_local(request, request.text)
    return request


def require_local(request: Request, text: str) -> None:
    """Refuse SERVICE and LOAD in the text of a request, or in one that is made from it."""
    if _REACHING.search(text):
        for part in request.root.walk():
            if keyword := re.search("SERVICE|LOAD", part.key):
                raise QueryError(f"{keyword[0]} is refused: nothing is fetched from elsewhere", request.at(part.start))
        # The outline is not the engine's grammar, so the engine has the last word. Misspelling every occurrence is
        # harmless in a name, a string or a comment, and a syntax error in a keyword.
        _require_syntax(request, _misspelt(text), {_misspelt(name): iri for name, iri in request.predeclared.items()})


def is_update(text: str) -> bool:
    return Request(text, {}).is_update


def require_stored_graphs(request: Request, named: Collection[Any], stored: Collection[Any]) -> None:
    """Refuse a dataset that is not made of the store's own graphs: it would silently be empty."""
    for graph in (*named, *dataset_clauses(request)):
        if graph and graph not in stored:
            raise QueryError(f"the store has no graph {graph}, and FROM fetches nothing", Location(request.source))


def dataset_clauses(request: Request) -> Iterator[pyoxigraph.NamedNode | None]:
    for keyword, part in pairwise(request.parts):
        if keyword.key in ("FROM", "USING", "NAMED") and part.kind in ("iri", "name"):
            yield request.node(part)


def require_syntax(request: Request) -> None:
    """Raise the syntax error of a screened request, if it has one."""
    _require_syntax(request, request.text, request.predeclared)


def _misspelt(text: str) -> str:
    return _REACHING.sub(lambda letter: "Q" if letter[0].isupper() else "q", text)


def _require_syntax(request: Request, text: str, prefixes: dict[str, str]) -> None:
    empty = pyoxigraph.Store()
    try:
        with suppress(RuntimeError):  # Raised only after parsing, as by a function that is not known here.
            (empty.update if request.is_update else empty.query)(text, prefixes=prefixes)
    except (SyntaxError, UnicodeError) as error:
        raise _worded(request, str(error)) from None


def _worded(request: Request, message: str) -> QueryError:
    for part in request.root.walk():
        prefix = request.spelling(part).partition(":")[0] if part.kind == "name" else "_"
        if prefix != "_" and prefix not in request.prefixes:
            return QueryError(unknown("prefix", prefix, request.prefixes), request.at(part.start))
    if not (found := re.match(r"error at (\d+):(\d+): (.*)", message, re.DOTALL)):
        return QueryError(f"this is not SPARQL: {message}", Location(request.source))
    # Oxigraph lists the last keywords and characters that it tried, which only mislead. Its sentences help.
    hint = re.search(r"The SELECT[\w ]+|SELECT \* is[\w ]+|IRI parsing failed", found[3])
    at = Location(request.source, int(found[1]), int(found[2]))
    return QueryError(f"SPARQL syntax error at or shortly before this place{f' ({hint[0]})' if hint else ''}", at)


def _operators(parts: Sequence[Part], *, in_expression: bool = False) -> int:
    """Count what deepens the engine's tree of operations. Data and lists of arguments do not."""
    data = {
        place + (1 if part.key == "DATA" else 2) for place, part in enumerate(parts) if part.key in ("DATA", "VALUES")
    }
    return sum(
        1 + _operators(part.parts, in_expression=part.is_expression)
        for place, part in enumerate(parts)
        if part.kind in ("group", "mark") and place not in data and not (in_expression and part.key in (",", "^^"))
    )
