"""The Bayesian Interchange Format.

Blocks are cut out by regular expression and each table's numbers converted in one call, since real files hold
up to half a million of them.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from fmebn.errors import Location, ModelError, Problem, unknown
from fmebn.files import PathLike, read_text
from fmebn.ontology.identifiers import identifier
from fmebn.reasoner.formats.drafts import Draft, assemble, numbers, require_room
from fmebn.reasoner.formats.writing import NAMES, Written
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.network import Network

_QUOTED = r'"[^"\n]*+"'
_COMMENT = re.compile(rf"({_QUOTED})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_FLAT = rf'(?:[^{{}}"]++|{_QUOTED})*+'
_BLOCK = re.compile(rf"\s*+(network|variable|probability)\b({_FLAT})\{{((?:{_FLAT}\{{{_FLAT}\}})*+{_FLAT})\}};?", re.I)
_PROPERTY = re.compile(rf'(?:^|(?<=;))\s*+property\s(?:[^;"]++|{_QUOTED})*+;', re.I)
_TYPE = re.compile(rf"\s*type\s+discrete\s*\[\s*(\d{{1,9}})\s*\]\s*\{{({_FLAT})\}}\s*;?\s*", re.I)
_ENTRY = re.compile(rf'\s*+(?:\(((?:[^)"]++|{_QUOTED})*+)\)|(table|default)\b)?([^;]*+);', re.I)
_REAL_NAMES = re.compile(rf'{NAMES} = "([^"]*)"')
_NAME = re.compile(r'"([^"]*)"|([^\s,|"]+)')


def read_bif(path: PathLike) -> Network:
    name = "network"
    drafts: dict[str, Draft] = {}
    definitions = []
    problems = []
    for kind, head, body, at in _blocks(read_text(path), str(path)):
        plain = _PROPERTY.sub("", body) if "property" in body.lower() else body
        if kind == "network":
            name = " ".join(_names(head)) or name
        elif kind == "probability":
            definitions.append((_names(head.strip().removeprefix("(").removesuffix(")")), plain, at))
        else:
            variable, found, real = " ".join(_names(head)), _TYPE.fullmatch(plain), _REAL_NAMES.search(body)
            if variable in drafts:
                problems.append(Problem(f"{variable} is declared twice", at))
            drafts[variable] = Draft(variable, _names(found[2]) if found else (), (), None, at, real[1] if real else "")
            if not found or not 0 < len(drafts[variable].states) == int(found[1]):
                problems.append(Problem(f"{variable} needs 'type discrete [ n ] {{ ... }};' with n states", at))
    if problems:
        raise ModelError(problems)

    for family, body, at in definitions:
        try:
            for member in family or ("",):
                if member not in drafts:
                    raise ModelError(unknown("variable", member, drafts))
            child, parents = drafts[family[0]], family[1:]
            if child.table is not None:
                raise ModelError(f"{child.name} has two tables")
            table = _table(child.name, [drafts[member].states for member in (*parents, child.name)], body, at)
            drafts[child.name] = child._replace(parents=parents, table=table, at=at)
        except ModelError as error:
            problems += error.located(at)
    if problems:
        raise ModelError(problems)
    return assemble(list(drafts.values()), name, str(path))


def _blocks(text: str, source: str) -> Iterator[tuple[str, str, str, Location]]:
    text = re.sub("\r\n?", "\n", text)
    if "//" in text or "/*" in text:
        text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    position = counted = 0
    line = 1
    while found := _BLOCK.match(text, position):
        line += text.count("\n", counted, found.start(1))
        counted, position = found.start(1), found.end()
        yield found[1].lower(), found[2], found[3], Location(source, line)
    if rest := text[position:].lstrip():
        line += text.count("\n", counted, len(text) - len(rest))
        raise ModelError("expected a whole network, variable or probability block", Location(source, line))


def _names(text: str) -> tuple[str, ...]:
    return tuple(quoted or bare for quoted, bare in _NAME.findall(text))


def _numbers(text: str, count: int, owner: str) -> Floats:
    found = numbers(text, owner)
    if len(found) != count:
        raise ModelError(f"{owner} has {len(found)} numbers, and needs {count}")
    return found


def _table(name: str, axes: list[tuple[str, ...]], body: str, at: Location) -> Floats:
    shape = [len(axis) for axis in axes]
    require_room(name, shape, at)
    end = body.rfind(";") + 1
    if body[end:].strip():
        raise ModelError(f"the last row of {name} lacks its ';'")
    numbering = {labels: number for number, labels in enumerate(product(*axes[:-1]))}
    table = np.empty((len(numbering), shape[-1]))
    rows: dict[int, list[str]] = {}
    filled = False
    for labels, keyword, entries in _ENTRY.findall(body, 0, end):
        if labels:
            number = numbering.get(tuple(labels.split(", ")))
            if number is None and (number := numbering.get(_names(labels))) is None:
                raise ModelError(f"row ({labels}) of {name} does not name one state of each parent")
            if number in rows:
                raise ModelError(f"row ({labels}) of {name} is given twice")
            rows[number] = entries.replace(",", " ").split()
            if len(rows[number]) != shape[-1]:
                _numbers(entries, shape[-1], f"row ({labels}) of {name}")
        elif keyword.lower() == "default":
            table[:], filled = _numbers(entries, shape[-1], f"the default row of {name}"), True
        elif keyword or entries.strip():  # A flat table counts through the node's own states slowest.
            table[:], filled = (_numbers(entries, table.size, f"the table of {name}").reshape(shape[-1], -1).T, True)
    if not filled and len(rows) < len(numbering):
        missing = next(labels for labels, number in numbering.items() if number not in rows)
        raise ModelError(f"row ({', '.join(missing)}) of {name} is missing")
    try:
        table[list(rows)] = np.array(list(rows.values()), np.float64).reshape(-1, shape[-1])
    except ValueError as error:
        raise ModelError(f"in the table of {name}: {error}") from None
    return table.reshape(shape)


def bif_lines(name: str, nodes: Iterable[Written]) -> Iterator[str]:
    by_name = {node.name: node for node in nodes}
    yield f"network {identifier(name)} {{\n}}"
    for node in by_name.values():
        yield f"variable {node.name} {{\n  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};"
        yield from (f'  property {key} = "{text}";' for key, text in node.properties.items())
        yield "}"
    for node in by_name.values():
        yield f"probability ( {node.name}{' | ' * bool(node.parents)}{', '.join(node.parents)} ) {{"
        for labels, row in zip(product(*(by_name[p].states for p in node.parents)), node.rows(", "), strict=True):
            yield f"  ({', '.join(labels)}) {row};" if labels else f"  table {row};"
        yield "}"
