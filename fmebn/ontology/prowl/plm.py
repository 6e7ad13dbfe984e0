"""Findings in PowerLoom's `.plm` files. Their names ignore letter case, so they take on the model's."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from fmebn import limits
from fmebn.errors import Location, ModelError, Problem, unknown
from fmebn.ontology.evidence import State
from fmebn.ontology.statements import Document, Finding, Member, Scenario, Statement
from fmebn.ontology.text.lines import resolve
from fmebn.ontology.theory import Theory

_TOKEN = re.compile(r';[^\r\n]*|"[^"]*"|\|[^|]*\||[()]|[^\s();]+|\r\n?|\n')
_HEADERS = ("CL:IN-PACKAGE", "IN-PACKAGE", "IN-MODULE", "IN-DIALECT")
_DEFINITIONS = ("DEFMODULE", "DEFCONCEPT", "DEFRELATION", "DEFFUNCTION")


def read_plm(text: str, source: str, theory: Theory, entities: Iterable[str]) -> Document:
    spellings = {entity.casefold(): entity for entity in entities}
    statements, problems = [], []
    for form, at in _forms(text, source):
        try:
            match form:
                case [str(head), claim] if head.upper() == "ASSERT":
                    statements.append(_statement(claim, theory, spellings, at))
                case [str(head), *_] if head.upper() in (*_HEADERS, *_DEFINITIONS):
                    pass
                case _:
                    raise ModelError("expected (ASSERT ...)")
        except ModelError as error:
            problems += error.located(at)
    if problems:
        raise ModelError(problems)
    return Document(scenarios=(Scenario(Path(source).stem, tuple(statements)),))


def _forms(text: str, source: str) -> Iterator[tuple[list[Any], Location]]:
    stack: list[list[Any]] = []
    line, at = 1, Location(source)
    for token in _TOKEN.findall(text):
        if token[0] in "\r\n":
            line += 1
        elif token == "(" and len(stack) < limits.NESTING:
            at = at if stack else Location(source, line)
            stack.append([])
        elif token[0] != ";":
            if not stack or token == "(":
                raise ModelError(f"unexpected {token[:40]!r}", Location(source, line))
            item = stack.pop() if token == ")" else token.strip("|").rpartition("/")[2] or token
            if stack:
                stack[-1].append(item)
            else:
                yield item, at
    if stack:
        raise ModelError([Problem("this bracket is never closed", at)])


def _statement(claim: Any, theory: Theory, spellings: dict[str, str], at: Location) -> Statement:
    def entity(name: str) -> str:
        return spellings.setdefault(name.casefold(), name)

    match claim:
        case ["=", list(call), str(state)]:
            pass
        case [str(keyword), list(call)] if keyword.upper() == "NOT":
            state = "false"
        case [str(label), str(name)] if label.upper().endswith("_LABEL"):
            return Member(resolve(label[: -len("_LABEL")], theory.type_named), entity(name), at=at)
        case _:
            call, state = claim, "true"
    if not (isinstance(call, list) and call and all(isinstance(part, str) for part in call)):
        raise ModelError("expected an entity, a finding, or the negation of a finding")
    variable = resolve(call[0], theory.variables)
    if variable not in theory.variables:
        raise ModelError(unknown("variable", variable, theory.variables))
    state = entity(state) if theory.variables[variable].entity_type else resolve(state, theory.domains[variable].states)
    return Finding(variable, tuple(map(entity, call[1:])), State(state), at=at)
