"""Reads what is typed into a form, in the grammar of `.mebn` text, and writes it back."""

import csv
import io
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from fmebn.errors import ModelError, Problem
from fmebn.ontology.expressions import Expression, OrdinaryVariable
from fmebn.ontology.text.bodies import BodyReader
from fmebn.ontology.text.formulas import FormulaReader
from fmebn.ontology.text.lines import resolve, single_line, split_lines
from fmebn.ontology.text.phrases import name_text
from fmebn.ontology.text.printer import resident_lines
from fmebn.ontology.theory import Fragment, Parent, Resident, Theory

T = TypeVar("T")


def read_name(text: str, what: str) -> str:
    if not text.strip():
        raise ModelError(f"the {what} needs a name")
    return text.strip()


def read_names(text: str) -> tuple[str, ...]:
    """Read names between commas. Only a name with a comma in it needs quotes.

    >>> read_names('very high, "(1,999, 20]", 01')
    ('very high', '(1,999, 20]', '01')
    """
    cells = (cell.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for cell in row)
    return tuple(filter(None, cells))


def names_text(names: Iterable[str]) -> str:
    """Write what `read_names` reads."""
    lines = io.StringIO()
    csv.writer(lines).writerows([name] for name in names)
    return ", ".join(lines.getvalue().splitlines())


def read_number(text: str, what: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ModelError(f"{what} must be a number, and {text.strip()!r} is not")
    return number


def _listed(text: str, theory: Theory, ordinary: Iterable[str], read: Callable[[FormulaReader], T]) -> tuple[T, ...]:
    if not text.strip():
        return ()
    line = single_line(text)
    reader = FormulaReader(line, theory, list(ordinary))
    items = line.separated(lambda: read(reader))
    line.finish()
    return items


def read_declarations(text: str, theory: Theory) -> tuple[OrdinaryVariable, ...]:
    return _listed(text, theory, (), FormulaReader.declaration)


def declarations_text(fragment: Fragment) -> str:
    return ", ".join(f"{name_text(each.name)}: {name_text(each.type)}" for each in fragment.variables)


def read_context(text: str, theory: Theory, fragment: Fragment) -> tuple[Expression, ...]:
    return _listed(text, theory, fragment.types, FormulaReader.expression)


def read_parents(text: str, theory: Theory, fragment: Fragment) -> tuple[Parent, ...]:
    def parent(reader: FormulaReader) -> Parent:
        line = reader.line
        name = resolve(line.name("a parent"), theory.variables)
        arguments = line.bracketed(reader.argument) if line.sees("(") else ()
        return Parent(name, arguments, line.name("an alias") if line.accept("as") else "")

    return _listed(text, theory, fragment.types, parent)


def read_body(text: str, theory: Theory, name: str) -> Resident:
    """Return a variable with nothing under its heading but what `text` says. Faults have the lines of `text`."""
    resident = theory.variables[name]
    problems: list[Problem] = []
    heading = single_line(name_text(name))
    heading.place, (heading.block, _) = len(heading.tokens), split_lines(text, "formula", problems)
    bare = replace(resident, distribution=None, initially=None, default=None)
    read = BodyReader(theory, theory.homes[name], bare, problems).read(heading)
    if problems:
        raise ModelError(problems)
    return read


def formula_text(resident: Resident) -> str:
    """Write a variable's distributions, without its rules."""
    # With a parent, the printer keeps the distribution off the heading.
    alone = replace(resident, note="", remark="", parents=(Parent("x", ()),), rules=(), exponent=None, tnorm="")
    return "\n".join(line.removeprefix("  ") for line in resident_lines(alone)[1:])
