"""Hugin's NET language, as Hugin, UnBBayes, GeNIe, SamIam, pyAgrum and pgmpy write it."""

import re
from collections.abc import Iterable, Iterator

from fmebn.errors import Location, ModelError, unknown
from fmebn.files import PathLike, read_text
from fmebn.ontology.identifiers import identifier
from fmebn.reasoner.formats.drafts import Draft, assemble, numbers
from fmebn.reasoner.formats.writing import NAMES, Written
from fmebn.reasoner.inference.network import Network

_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf'({_QUOTED}|".*)|%[^\n]*', re.DOTALL)
_BLOCK = re.compile(rf'\s*+([^{{}}"]*+)\{{((?:[^{{}}"]++|{_QUOTED})*+)\}};?', re.DOTALL)
_ATTRIBUTE = re.compile(rf'\s*+([\w.]++)\s*+=((?:[^;"]++|{_QUOTED})*+)(?:;|\Z)', re.DOTALL)
_NODE = re.compile(r"(?:(discrete|continuous)\s+)?(node|decision|utility|function)\s+(\S+)", re.I)
_POTENTIAL = re.compile(r"potential\s*+\(\s*+([^\s|()]++)\s*+(?:\|([^|()]*+))?\)", re.I)
_ITEM = re.compile(rf'({_QUOTED})|([^\s,()"]+)', re.DOTALL)


def read_net(path: PathLike) -> Network:
    name = "network"
    drafts: list[Draft] = []
    potentials: dict[str, tuple[tuple[str, ...], dict[str, str], Location]] = {}
    for head, attributes, at in _blocks(read_text(path), str(path)):
        if head.lower() == "net":
            name = " ".join(_items(attributes.get("name", ""))) or name
        elif found := _NODE.fullmatch(head):
            kind = "continuous" if (found[1] or "").lower() == "continuous" else found[2].lower()
            states, names = _items(attributes.get("states", "")), " ".join(_items(attributes.get(NAMES, "")))
            if not any(states):  # Numbered and interval nodes may leave their labels blank.
                states = _valued(_items(attributes.get("state_values", "")), len(states))
            drafts.append(
                Draft(found[3], states, (), None, at, names, "" if kind == "node" else f"it is a {kind} node")
            )
        elif found := _POTENTIAL.fullmatch(head):
            if found[1] in potentials:
                raise ModelError(f"{found[1]} has two tables", at)
            potentials[found[1]] = _items(found[2] or ""), attributes, at
        else:
            raise ModelError(f"expected net, node or potential, found {head[:40]!r}", at)
    declared = {draft.name for draft in drafts}
    for child, (_, _, at) in potentials.items():
        if child not in declared:
            raise ModelError(unknown("variable", child, declared), at)
    return assemble(
        [_filled(draft, *potentials[draft.name]) if draft.name in potentials else draft for draft in drafts],
        name,
        str(path),
    )


def _filled(draft: Draft, parents: tuple[str, ...], attributes: dict[str, str], at: Location) -> Draft:
    draft = draft._replace(parents=parents, at=at)
    if draft.unusable:
        return draft
    if "data" not in attributes:
        return draft._replace(unusable="its table is an expression") if "model_data" in attributes else draft
    flat = attributes["data"].replace("(", " ").replace(")", " ")
    return draft._replace(table=numbers(flat, f"the table of {draft.name}", at))


def _valued(values: tuple[str, ...], count: int) -> tuple[str, ...]:
    return tuple(map("{}..{}".format, values, values[1:])) if len(values) == count + 1 else values


def _blocks(text: str, source: str) -> Iterator[tuple[str, dict[str, str], Location]]:
    text = _COMMENT.sub(lambda found: found[1] or "", re.sub("\r\n?", "\n", text))
    if found := re.match(r"\s*+(class\s++\S+?\s*+\{)(.*)\}\s*\Z", text, re.DOTALL):  # A lone class is a network.
        inner = re.sub(rf'\A((?:\s*+\w++\s*+=(?:[^;"]++|{_QUOTED})*+;)*+)', r"net {\1}", found[2], count=1)
        text = "\n" * text.count("\n", 0, found.end(1)) + inner
    position = counted = 0
    line = 1
    while found := _BLOCK.match(text, position):
        line += text.count("\n", counted, found.start(1))
        counted, position = found.start(1), found.end()
        yield found[1].strip(), _attributes(found[2], Location(source, line)), Location(source, line)
    if rest := text[position:].lstrip():
        line += text.count("\n", counted, len(text) - len(rest))
        raise ModelError("expected a whole net, node or potential block", Location(source, line))


def _attributes(body: str, at: Location) -> dict[str, str]:
    attributes, position = {}, 0
    while found := _ATTRIBUTE.match(body, position):
        attributes[found[1].lower()], position = found[2], found.end()
    if rest := body[position:].strip():
        raise ModelError(f"expected 'name = value;', found {rest[:40]!r}", at)
    return attributes


def _items(text: str) -> tuple[str, ...]:
    return tuple(bare or re.sub(r'\\(["\\])', r"\1", quoted[1:-1]) for quoted, bare in _ITEM.findall(text))


def net_lines(name: str, nodes: Iterable[Written]) -> Iterator[str]:
    yield f'net\n{{\n  name = "{identifier(name)}";\n}}'
    for node in (nodes := list(nodes)):
        states = " ".join(f'"{state}"' for state in node.states)
        yield f'node {node.name}\n{{\n  label = "{node.name}";\n  states = ({states});'
        yield from (f'  {key} = "{text}";' for key, text in node.properties.items())
        yield "}"
    for node in nodes:
        rows = [f"({row})" for row in node.rows()]
        for size in reversed(node.table.shape[:-1]):
            rows = ["(" + "\n    ".join(rows[start : start + size]) + ")" for start in range(0, len(rows), size)]
        given = f" | {' '.join(node.parents)}" if node.parents else ""
        yield f"potential ({node.name}{given})\n{{\n  data = {rows[0]};\n}}"
