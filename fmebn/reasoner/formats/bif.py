"""The Bayesian Interchange Format.

Blocks are cut out by regular expression and each table's numbers converted in one call, since real files hold
up to half a million of them.
"""

import math
import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from fmebn import limits
from fmebn.errors import Location, ModelError, Problem, TooLarge, unknown
from fmebn.files import PathLike, read_text
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.network import Network, Node

_QUOTED = r'"[^"\n]*+"'
_COMMENT = re.compile(rf"({_QUOTED})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_FLAT = rf'(?:[^{{}}"]++|{_QUOTED})*+'
_BLOCK = re.compile(rf"\s*+(network|variable|probability)\b({_FLAT})\{{((?:{_FLAT}\{{{_FLAT}\}})*+{_FLAT})\}};?", re.I)
_PROPERTY = re.compile(rf'(?:^|(?<=;))\s*+property\s(?:[^;"]++|{_QUOTED})*+;', re.I)
_TYPE = re.compile(rf"\s*type\s+discrete\s*\[\s*(\d{{1,9}})\s*\]\s*\{{({_FLAT})\}}\s*;?\s*", re.I)
_ENTRY = re.compile(rf'\s*+(?:\(((?:[^)"]++|{_QUOTED})*+)\)|(table|default)\b)?([^;]*+);', re.I)
_NAME = re.compile(r'"([^"]*)"|([^\s,|"]+)')


def read_bif(path: PathLike) -> Network:
    name = "network"
    states: dict[str, tuple[str, ...]] = {}
    places: dict[str, Location] = {}
    definitions = []
    problems = []
    for kind, head, body, at in _blocks(read_text(path), str(path)):
        if kind == "network":
            name = " ".join(_names(head)) or name
        elif kind == "probability":
            definitions.append((_names(head.strip().removeprefix("(").removesuffix(")")), body, at))
        else:
            variable = " ".join(_names(head))
            found = _TYPE.fullmatch(body)
            if variable in places:
                problems.append(Problem(f"{variable} is declared twice", at))
            places[variable], states[variable] = at, _names(found[2]) if found else ()
            if not found or len(states[variable]) != int(found[1]):
                problems.append(Problem(f"{variable} needs 'type discrete [ n ] {{ ... }};' with n states", at))
    if problems or not states:
        raise ModelError(problems or [Problem("declares no variable", Location(str(path)))])

    nodes: dict[str, Node] = {}
    for family, body, at in definitions:
        try:
            for member in family or ("",):
                if member not in states:
                    raise ModelError(unknown("variable", member, states))
            if places.pop(family[0], None) is None:
                raise ModelError(f"{family[0]} has two tables")
            table = _table(family[0], [states[member] for member in (*family[1:], family[0])], body)
            nodes[family[0]] = Node(family[0], states[family[0]], family[1:], table, at)
        except ModelError as error:
            problems += error.located(at)
    if problems or places:
        raise ModelError(problems or [Problem(f"{variable} has no table", at) for variable, at in places.items()])
    return Network((nodes[variable] for variable in states), name)


def _blocks(text: str, source: str) -> Iterator[tuple[str, str, str, Location]]:
    if "//" in text or "/*" in text:
        text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    position = counted = 0
    line = 1
    while found := _BLOCK.match(text, position):
        line += text.count("\n", counted, found.start(1))
        counted, position = found.start(1), found.end()
        body = _PROPERTY.sub("", found[3]) if "property" in found[3].lower() else found[3]
        yield found[1].lower(), found[2], body, Location(source, line)
    if rest := text[position:].lstrip():
        line += text.count("\n", counted, len(text) - len(rest))
        raise ModelError("expected a whole network, variable or probability block", Location(source, line))


def _names(text: str) -> tuple[str, ...]:
    return tuple(quoted or bare for quoted, bare in _NAME.findall(text))


def _numbers(text: str, count: int, owner: str) -> Floats:
    try:
        numbers = np.array(text.replace(",", " ").split(), np.float64)
    except ValueError as error:
        raise ModelError(f"in {owner}: {error}") from None
    if len(numbers) != count:
        raise ModelError(f"{owner} has {len(numbers)} numbers, and needs {count}")
    return numbers


def _table(name: str, axes: list[tuple[str, ...]], body: str) -> Floats:
    shape = [len(axis) for axis in axes]
    if math.prod(shape) > limits.TABLE_CELLS or len(shape) > 60:
        raise TooLarge(f"the table of {name} is past the limit of {limits.TABLE_CELLS:,} cells")
    end = body.rfind(";") + 1
    if body[end:].strip():
        raise ModelError(f"the last row of {name} lacks its ';'")
    numbering = {labels: number for number, labels in enumerate(product(*axes[:-1]))}
    table = np.empty((len(numbering), shape[-1]))
    rows: dict[int, list[str]] = {}
    filled = False
    for labels, keyword, numbers in _ENTRY.findall(body, 0, end):
        if labels:
            number = numbering.get(tuple(labels.split(", ")))
            if number is None and (number := numbering.get(_names(labels))) is None:
                raise ModelError(f"row ({labels}) of {name} does not name one state of each parent")
            if number in rows:
                raise ModelError(f"row ({labels}) of {name} is given twice")
            rows[number] = numbers.replace(",", " ").split()
            if len(rows[number]) != shape[-1]:
                _numbers(numbers, shape[-1], f"row ({labels}) of {name}")
        elif keyword.lower() == "default":
            table[:], filled = _numbers(numbers, shape[-1], f"the default row of {name}"), True
        elif keyword or numbers.strip():  # A flat table counts through the node's own states slowest.
            table[:], filled = (_numbers(numbers, table.size, f"the table of {name}").reshape(shape[-1], -1).T, True)
    if not filled and len(rows) < len(numbering):
        missing = next(labels for labels, number in numbering.items() if number not in rows)
        raise ModelError(f"row ({', '.join(missing)}) of {name} is missing")
    try:
        table[list(rows)] = np.array(list(rows.values()), np.float64).reshape(-1, shape[-1])
    except ValueError as error:
        raise ModelError(f"in the table of {name}: {error}") from None
    return table.reshape(shape)
