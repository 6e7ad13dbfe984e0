"""Cuts text into tokens, and into a tree of lines by indentation."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn, TypedDict, TypeVar

from fmebn import limits
from fmebn.errors import Location, ModelError, Problem
from fmebn.ontology.names import BARE, IRI

T = TypeVar("T")

TOKEN = re.compile(
    rf"""\s*+(?:
      (?P<number>(?:[0-9]++(?:\.(?!\.)[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)
    | (?P<word>{BARE})
    | (?P<string>"(?:[^"\\]|\\.)*+")
    | (?P<iri>{IRI})
    | (?P<comment>\#.*)
    | (?P<mark>\.\.\.?|->|[<>!]=|\S)
    )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    text: str
    line: int
    start: int
    end: int


class Origin(TypedDict, total=False):
    """The fields of `Value` that say where it was written."""

    at: Location | None
    note: str
    remark: str


class Line:
    """A logical line, the lines indented under it, and a cursor over its tokens.

    Keywords match in any letter case, except that a word in `declared` is always a name.
    """

    __slots__ = ("block", "declared", "depth", "indent", "note", "place", "remark", "source", "texts", "tokens")

    def __init__(self, source: str, texts: list[str], indent: int, note: str) -> None:
        self.source, self.texts, self.indent, self.note = source, texts, indent, note
        self.remark = ""
        self.tokens: list[Token] = []
        self.block: list[Line] = []
        self.declared: Collection[str] = ()
        self.place = self.depth = 0

    @property
    def here(self) -> Location:
        token = self.peek()
        return Location(self.source, token.line, token.start + 1)

    def origin(self) -> Origin:
        """Return the cursor's place, and hand over the line's comments if no value has taken them yet."""
        origin = Origin(at=self.here, note=self.note, remark=self.remark)
        self.note = self.remark = ""
        return origin

    def peek(self, ahead: int = 0) -> Token:
        if self.place + ahead < len(self.tokens):
            return self.tokens[self.place + ahead]
        last = self.tokens[-1]
        return Token("end", "", last.line, last.end, last.end)

    def take(self) -> Token:
        token = self.peek()
        self.place += 1
        return token

    def sees(self, *keywords: str, ahead: int = 0) -> str:
        """Return whichever keyword or mark comes next, or the empty string."""
        text = self.peek(ahead).text
        if text in keywords:
            return text
        return text.lower() if text.lower() in keywords and text not in self.declared else ""

    def accept(self, *keywords: str) -> str:
        if found := self.sees(*keywords):
            self.place += 1
        return found

    def expect(self, *keywords: str) -> str:
        return self.accept(*keywords) or self.fail(" or ".join(map(repr, keywords)))

    def fail(self, expected: str) -> NoReturn:
        found = self.peek().text
        raise ModelError(
            f"expected {expected}, found {repr(found[:40]) if found else 'the end of the line'}", self.here
        )

    @property
    def done(self) -> bool:
        return self.place >= len(self.tokens)

    def finish(self, *, block: bool = False) -> None:
        """Require that nothing is left on the line and, unless it heads a `block`, nothing under it."""
        if not self.done:
            self.fail("the end of the line")
        if self.block and not block:
            raise ModelError("this line is indented under one that takes no block", self.block[0].here)

    def name(self, what: str = "a name") -> str:
        """Read a word, a quoted string, an IRI, or digits and whatever is joined to them (`7`, `3rd`)."""
        token = self.peek()
        if token.kind == "string":
            return self.string()
        if token.kind not in ("word", "iri", "number"):
            self.fail(what)
        self.place += 1
        if token.kind == "number" and self.peek().kind == "word" and self.peek().start == token.end:
            return token.text + self.take().text
        return token.text

    def label(self, what: str = "a name") -> str:
        """Read a name before a colon, where `low:0` and `p:Person` are not prefixed names."""
        token = self.peek()
        if token.kind == "word" and ":" in token.text and not self.sees(":", ahead=1):
            head = token.text.partition(":")[0]
            self._reread(token.start + len(head), token._replace(text=head, end=token.start + len(head)))
        name = self.name(what)
        self.expect(":")
        return name

    def _reread(self, start: int, first: Token) -> None:
        """Replace the next token with `first`, and tokenise the rest of its physical line from `start`."""
        again = [token for token in _tokens(self.texts[first.line - 1], first.line, start) if token.kind != "comment"]
        later = [token for token in self.tokens[self.place :] if token.line > first.line]
        self.tokens[self.place :] = [first, *again, *later]

    def string(self) -> str:
        if self.peek().kind != "string":
            self.fail("a string in double quotes")
        try:
            text: str = json.loads(self.peek().text, strict=False)
            text.encode()
        except ValueError:
            raise ModelError(r"this string has a bad escape; write \\ for a backslash", self.here) from None
        if not text:
            raise ModelError("a name cannot be empty", self.here)
        self.place += 1
        return text

    def number(self) -> float:
        sign = self.accept("-", "+")
        if self.peek().kind != "number" and not self.sees("nan", "inf", "infinity"):
            self.fail("a number")
        return float(sign + self.take().text)

    def integer(self) -> int:
        at, number = self.here, self.number()
        if not number.is_integer() or abs(number) > 2**53:
            raise ModelError(f"expected a whole number, found {number:g}", at)
        return int(number)

    def raw(self, *stops: str) -> str:
        """Read the text as typed, up to the end of the physical line or a mark or keyword among `stops`."""
        first = last = self.peek()
        if self.done or self.sees(*stops):
            return ""
        while not self.done and not self.sees(*stops) and self.peek().line == first.line:
            last = self.take()
        return self.texts[first.line - 1][first.start : last.end]

    def separated(self, read: Callable[[], T], separator: str = ",") -> tuple[T, ...]:
        items = [read()]
        while self.accept(separator):
            items.append(read())
        return tuple(items)

    def bracketed(self, read: Callable[[], T], brackets: str = "()") -> tuple[T, ...]:
        self.expect(brackets[0])
        items = []
        while not self.accept(brackets[1]):
            items.append(read())
            if not self.sees(brackets[1]) and not self.accept(","):
                self.fail(f"',' or {brackets[1]!r}")
        return tuple(items)

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self.depth >= limits.NESTING:
            raise ModelError(f"nested more than {limits.NESTING} deep", self.here)
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1


def _tokens(text: str, line: int, start: int = 0) -> list[Token]:
    return [
        Token(kind, found[kind], line, found.start(kind), found.end())
        for found in TOKEN.finditer(text.rstrip(), start)
        if (kind := found.lastgroup)
    ]


def single_line(text: str) -> Line:
    """Return one finding or query, as typed on the command line or passed from Python."""
    flat = " ".join(text.splitlines())
    line = Line("", [flat], 0, "")
    line.tokens = [token for token in _tokens(flat, 1) if token.kind != "comment"] or [Token("end", "", 1, 0, 0)]
    return line


def split_lines(text: str, source: str, problems: list[Problem]) -> tuple[list[Line], str]:
    """Return the outermost lines, and the comment that follows the last.

    A line goes on while a bracket is open or after a comma, for as long as what follows is indented further.
    """
    texts = re.split(r"\r\n|\r|\n", text)
    outermost: list[Line] = []
    open_lines: list[Line] = []
    notes: list[str] = []
    brackets = 0
    for number, physical in enumerate(texts, 1):
        tokens = _tokens(physical, number)
        comment = tokens.pop().text[1:].removeprefix(" ") if tokens and tokens[-1].kind == "comment" else None
        if not tokens:
            notes += [] if comment is None else [comment]
            continue
        indent = len(physical[: tokens[0].start].expandtabs(4))
        line = open_lines[-1] if open_lines else None
        unfinished = line is not None and (brackets > 0 or line.tokens[-1].text in (",", "and", "or"))
        if line and unfinished and (indent > line.indent or tokens[0].text in ")}"):
            line.note = "\n".join(filter(None, [line.note, *notes]))
        else:
            line, brackets = Line(source, texts, indent, "\n".join(notes)), 0
            while open_lines and open_lines[-1].indent >= indent:
                open_lines.pop()
            if len(open_lines) >= limits.NESTING:
                at = Location(source, number, tokens[0].start + 1)
                raise ModelError([*problems, Problem(f"indented more than {limits.NESTING} deep", at)])
            (open_lines[-1].block if open_lines else outermost).append(line)
            open_lines.append(line)
        notes = []
        line.tokens += tokens
        line.remark = " ".join(filter(None, [line.remark, comment]))
        brackets += sum((token.text in "({") - (token.text in ")}") for token in tokens if token.kind == "mark")
    return outermost, "\n".join(notes)


@contextmanager
def recovering(line: Line, problems: list[Problem]) -> Iterator[None]:
    """Note a line's error and carry on, so that one pass finds every problem."""
    start = line.here
    try:
        yield
    except ModelError as error:
        problems += error.located(start)


def resolve(name: str, known: Collection[str]) -> str:
    """Return the known name that differs from `name` in letter case alone, if exactly one does; else `name`."""
    if name in known:
        return name
    alike = [each for each in known if each.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name
