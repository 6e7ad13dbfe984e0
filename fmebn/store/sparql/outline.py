"""The outline of a SPARQL request: its tokens, nested by their brackets. The grammar proper is Oxigraph's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from pyoxigraph import NamedNode

from fmebn import limits
from fmebn.errors import Location, QueryError, TooLarge

UPDATES = ("INSERT", "DELETE", "WITH", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY")
"""The words that an update can start with."""

_LETTER = r"(?:[\w-]|[^\x00-\x7f])"
_LOCAL = rf"(?:{_LETTER}|[:%]|\\.)"
_TOKEN = re.compile(
    r"(?:[ \t\r\n]|#[^\r\n]*)*+(?:"
    r"""(?P<string>(?P<long>'''|\"\"\")(?:\\.|[^\\])*?(?P=long)|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')"""
    r'|(?P<iri><[^<>"{}|^`\x00-\x20]*>)'
    r"|(?P<variable>[?$](?:\w|[^\x00-\x7f])+)"
    r"|(?P<number>(?:\d*\.\d+|\d+(?:\.(?=[eE][+-]?\d))?)(?:[eE][+-]?\d+)?)"
    rf"|(?P<name>(?:\w(?:\.*{_LETTER})*+)?:(?:(?!-){_LOCAL}(?:\.*{_LOCAL})*+)?)"
    r"|(?P<word>\w+)"
    r"|(?P<language>@[a-zA-Z0-9-]+)"
    r"|(?P<mark>&&|\|\||\^\^|.)"
    r"|\Z)",
    re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(slots=True)
class Part:
    """A token, or a pair of brackets with the parts between them.

    `key` is a keyword in capitals, a mark or an opening bracket; for a term it is empty.
    """

    kind: str
    key: str
    start: int
    end: int
    parts: Sequence["Part"] = ()
    is_expression: bool = False

    def walk(self) -> Iterator["Part"]:
        for part in self.parts:
            yield part
            yield from part.walk()


class Request:
    """A query or an update. `parts` leaves out the declarations, which are in `prefixes`."""

    def __init__(self, text: str, prefixes: Mapping[str, str], source: str = "query") -> None:
        self.text, self.source = text.removeprefix("\ufeff"), source
        self.predeclared, self.prefixes = dict(prefixes), dict(prefixes)
        self.is_plain = True
        """Whether there is no BASE, and each prefix has one meaning throughout."""
        self.root = self._outline()
        self.parts = list(self._undeclared(self.root.parts))
        self.form = self.parts[0].key if self.parts else ""

    @property
    def is_update(self) -> bool:
        return self.form.startswith(UPDATES)

    @cached_property
    def starred(self) -> list[str]:
        """For `SELECT *`, the variables in the order of their first mention. Oxigraph would sort them by name."""
        if self.form != "SELECT" or "*" not in (part.key for part in self.parts[1:3]):
            return []
        return [self.spelling(part)[1:] for part in self.root.walk() if part.kind == "variable"]

    def spelling(self, part: Part) -> str:
        return self.text[part.start : part.end]

    def at(self, offset: int) -> Location:
        return Location(self.source, self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset))

    def node(self, part: Part) -> NamedNode | None:
        """Return the IRI that a part spells, if it surely does."""
        text = self.spelling(part)
        with suppress(ValueError, KeyError):
            if part.kind == "iri":
                return NamedNode(text[1:-1])
            if part.kind == "name":
                prefix, _, local = text.partition(":")
                return NamedNode(self.prefixes[prefix] + local.replace("\\", ""))
        return None

    def _outline(self) -> Part:
        opened: list[tuple[Part, list[Part]]] = []
        group, parts, offset = Part("group", "", 0, len(self.text)), list[Part](), 0
        while (found := _TOKEN.match(self.text, offset)) and (kind := found.lastgroup):
            start, offset = found.span(kind)
            if kind == "iri" and group.is_expression and parts and _is_operand(parts[-1]):
                kind, offset = "mark", start + 1  # As in `?a<1&&?b>2`.
            key = self.text[start:offset].upper() if kind in ("word", "mark") else ""
            if key in _CLOSERS:
                if len(opened) >= limits.NESTING:
                    raise TooLarge(f"brackets are nested deeper than the limit of {limits.NESTING}", self.at(start))
                inner = Part("group", key, start, offset, (), key == "(" and _expects_expression(group, parts))
                parts.append(inner)
                opened.append((group, parts))
                group, parts = inner, []
            elif key in (")", "]", "}"):
                if key != _CLOSERS.get(group.key):
                    raise QueryError(f"this {key} closes nothing", self.at(start))
                group.parts, group.end = parts, offset
                group, parts = opened.pop()
            else:
                parts.append(Part(kind, key, start, offset))
        if opened:
            raise QueryError(f"this {group.key} is never closed", self.at(group.start))
        group.parts = parts
        return group

    def _undeclared(self, parts: Sequence[Part]) -> Iterator[Part]:
        rest, begun = iter(parts), False
        for part in rest:
            if part.key not in ("PREFIX", "BASE"):
                begun = True
                yield part
                continue
            prefix = self.spelling(next(rest, part))[:-1] if part.key == "PREFIX" else None
            iri = self.spelling(next(rest, part))[1:-1]
            self.is_plain &= prefix is not None and not (begun and self.prefixes.get(prefix, iri) != iri)
            if prefix is not None:
                self.prefixes[prefix] = iri


def split(parts: Sequence[Part], key: str) -> list[Sequence[Part]]:
    """Return the runs of parts between those with this key, leaving out empty ones."""
    return [list(run) for is_key, run in groupby(parts, lambda part: part.key == key) if not is_key]


def _is_operand(part: Part) -> bool:
    return part.kind not in ("word", "mark") or part.key in ("TRUE", "FALSE")


def _expects_expression(group: Part, before: Sequence[Part]) -> bool:
    """Whether a round bracket here holds an expression, and not a list, a path or a row of values."""
    if group.is_expression or not group.key or (before and before[0].key == "SELECT"):
        return True
    keys = [part.key for part in before[-2:]]
    return keys[-1:] in (["FILTER"], ["BIND"]) or (keys[:1] == ["FILTER"] and before[-1].kind != "group")
