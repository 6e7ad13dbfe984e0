"""Parses UnBBayes' distribution scripts, leaving their meaning to `script_translation`."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, NoReturn

from fmebn import limits
from fmebn.errors import ModelError

_TOKEN = re.compile(r"[0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?|\.[0-9]+|\w+|\S")


class Reference(NamedTuple):
    """One side of a comparison: a parent, perhaps with ordinary variables, a state, an entity or a variable."""

    name: str
    arguments: tuple[str, ...] | None = None


class Test(NamedTuple):
    left: Reference
    right: Reference


class Operation(NamedTuple):
    """`&`, `|`, `~`, an arithmetic operator, `min` or `max`."""

    operator: str
    operands: tuple["Node", ...]


class Cardinality(NamedTuple):
    names: tuple[str, ...]


Node = Test | Operation | Cardinality | float | str


class Block(NamedTuple):
    assignments: tuple[tuple[str, Node], ...]
    inner: "Cascade | None"


class Clause(NamedTuple):
    quantifier: str
    names: tuple[str, ...]
    condition: Node
    block: Block


class Cascade(NamedTuple):
    clauses: tuple[Clause, ...]
    otherwise: Block


def parse_script(text: str, spellings: Mapping[str, str]) -> Block:
    """Return the script as one block; an empty script gives an empty block. Raises `ModelError`."""
    parser = _Parser(text, spellings)
    script = (
        Block((), None)
        if not parser.peek()
        else parser.block()
        if parser.peek() == "["
        else Block((), parser.cascade())
    )
    if parser.peek():
        parser.fail("the end of the script")
    return script


class _Parser:
    def __init__(self, text: str, spellings: Mapping[str, str]) -> None:
        self.text, self.spellings = text, spellings
        self.tokens = list(_TOKEN.finditer(text))
        self.place = self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.place + ahead][0].lower() if self.place + ahead < len(self.tokens) else ""

    def accept(self, *options: str) -> str:
        found = self.peek() if self.peek() in options else ""
        self.place += bool(found)
        return found

    def expect(self, *options: str) -> str:
        return self.accept(*options) or self.fail(" or ".join(map(repr, options)))

    def fail(self, expected: str) -> NoReturn:
        if not self.peek():
            raise ModelError(f"its script ends where {expected} should follow")
        token = self.tokens[self.place]
        line = self.text.count("\n", 0, token.start()) + 1
        raise ModelError(f"line {line} of its script has {token[0][:40]!r} where {expected} should be")

    def name(self) -> str:
        if not self.peek().isidentifier():
            self.fail("a name")
        self.place += 1
        name = self.tokens[self.place - 1][0]
        return self.spellings.get(name, name)

    def names(self) -> tuple[str, ...]:
        found = [self.name()]
        while self.accept(".", ","):
            found.append(self.name())
        return tuple(found)

    def deeper(self, levels: int) -> None:
        self.depth += levels
        if self.depth > limits.NESTING:
            raise ModelError(f"its script is nested more than {limits.NESTING} deep")

    def cascade(self) -> Cascade:
        clauses: list[Clause] = []
        while not clauses or self.peek() == "if":
            self.expect("if")
            quantifier, names = self.expect("any", "all"), self.names()
            self.expect("have")
            clauses.append(Clause(quantifier, names, self.bracketed(self.condition), self.block()))
            self.expect("else")
        return Cascade(tuple(clauses), self.block())

    def block(self) -> Block:
        self.expect("[")
        self.deeper(1)
        assignments = []
        while self.peek() not in ("if", "]"):
            name = self.name()
            self.expect("=")
            assignments.append((name, self.sum()))
            if self.peek() != "]":
                self.expect(",")
        inner = self.cascade() if self.peek() == "if" else None
        self.expect("]")
        self.deeper(-1)
        return Block(tuple(assignments), inner)

    def bracketed(self, read: Callable[[], Node]) -> Node:
        self.expect("(")
        self.deeper(1)
        inner = read()
        self.expect(")")
        self.deeper(-1)
        return inner

    def chain(self, operators: tuple[str, ...], read: Callable[[], Node]) -> Node:
        result, before = read(), self.depth
        while (operator := self.peek()) in operators:
            self.deeper(1)
            operands = [result]
            while self.accept(operator):
                operands.append(read())
            result = Operation(operator, tuple(operands))
        self.depth = before
        return result

    def condition(self) -> Node:
        return self.chain(("|",), lambda: self.chain(("&",), self.literal))

    def literal(self) -> Node:
        negated = self.accept("~")
        if self.peek() == "(":
            inner = self.bracketed(self.condition)
        else:
            left = self.reference()
            self.expect("=")
            inner = Test(left, self.reference())
        return Operation("~", (inner,)) if negated else inner

    def reference(self) -> Reference:
        name = self.name()
        if not self.accept("("):
            return Reference(name)
        arguments = self.names()
        self.expect(")")
        return Reference(name, arguments)

    def sum(self) -> Node:
        return self.chain(("+", "-"), lambda: self.chain(("*", "/"), self.signed))

    def signed(self) -> Node:
        return Operation("-", (0.0, self.factor())) if self.accept("+", "-") == "-" else self.factor()

    def factor(self) -> Node:
        token = self.peek()
        if token == "(":
            return self.bracketed(self.sum)
        if re.match(r"\.?[0-9]", token):
            self.place += 1
            return float(token)
        if self.peek(1) != "(":
            return self.name()
        if self.accept("cardinality"):
            self.expect("(")
            names = () if self.peek() == ")" else self.names()
            self.expect(")")
            return Cardinality(names)
        function = self.accept("min", "max") or self.fail("a discrete probability")

        def pair() -> Node:
            first = self.sum()
            self.expect(";", ",")
            return Operation(function, (first, self.sum()))

        return self.bracketed(pair)
