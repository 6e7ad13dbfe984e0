"""GeNIe's XDSL: tables, deterministic nodes and noisy-MAX gates.

In a table the last parent counts fastest. pyAgrum 3.3 reads and writes the parents in the opposite order, so its files
are told by their `app`, and ours carry the reversed list in a processing instruction, into which only its parser looks.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter

import numpy as np

from fmebn.errors import ModelError, unknown
from fmebn.files import PathLike, read_bytes
from fmebn.ontology.identifiers import identifier
from fmebn.reasoner.formats.drafts import Draft, assemble, numbers, require_room
from fmebn.reasoner.formats.writing import NAMES, Written
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.network import Network
from fmebn.rows import row_fault
from fmebn.xml_trees import Element, parse_xml, xml_text


def read_xdsl(path: PathLike) -> Network:
    root = parse_xml(read_bytes(path), str(path))
    elements = [node for nodes in root.every("nodes") for node in nodes.children]
    states = {node.get("id"): tuple(state.get("id") for state in node.every("state")) for node in elements}
    temporal = {node.get("id") for plate in root.every("dynamic") for node in plate.children}
    apps = [genie.get("app") for each in root.every("extensions") for genie in each.every("genie")]
    direction = -1 if any(app.startswith("aGrUM") for app in apps) else 1
    drafts = []
    for node in elements:
        name, kind = node.get("id"), node.tag.lower()
        names = "".join(each.text for each in node.every("property") if each.get("id") == NAMES)
        draft = Draft(name, states[name], tuple(_words(node, "parents")[::direction]), None, node.at, names)
        if name in temporal:
            drafts.append(draft._replace(unusable="it has temporal arcs"))
        elif kind not in ("cpt", "deterministic", "noisymax"):
            drafts.append(draft._replace(unusable=f"it is a node of the kind <{node.tag}>"))
        else:
            drafts.append(draft._replace(table=_table(node, draft, states)))
    return assemble(drafts, root.get("id") or "network", str(path))


def _words(node: Element, tag: str) -> list[str]:
    return " ".join(node.texts(tag)).split()


def _numbers(node: Element, tag: str) -> Floats:
    return numbers(" ".join(node.texts(tag)), f"the {tag} of {node.get('id')}", node.at)


def _table(node: Element, draft: Draft, states: Mapping[str, Sequence[str]]) -> Floats | None:
    if node.tag.lower() == "cpt":
        return _numbers(node, "probabilities")
    if not all(states.get(member) for member in (*draft.parents, draft.name)):
        return None
    sizes = [len(states[parent]) for parent in draft.parents]
    require_room(draft.name, [*sizes, len(draft.states)], node.at)
    if node.tag.lower() == "noisymax":
        return _noisy_max(node, sizes, len(draft.states))
    results = _words(node, "resultingstates")
    for state in results:
        if state not in draft.states:
            raise ModelError(unknown(f"state of {draft.name}", state, draft.states), node.at)
    if len(results) != math.prod(sizes):
        raise ModelError(f"{draft.name} has {len(results)} resulting states, and needs {math.prod(sizes)}", node.at)
    return np.equal.outer([draft.states.index(state) for state in results], range(len(draft.states))).astype(float)


def _noisy_max(node: Element, sizes: list[int], count: int) -> Floats:
    """The parameters are a row for each state of each parent, in the order of `strengths`, and then the leak's.

    Each row draws a state, and the one listed first wins.
    """
    name, strengths, parameters = node.get("id"), _numbers(node, "strengths"), _numbers(node, "parameters")
    if len(strengths) != sum(sizes) or len(parameters) != (sum(sizes) + 1) * count:
        raise ModelError(f"{name} needs {sum(sizes)} strengths and {(sum(sizes) + 1) * count} parameters", node.at)
    if fault := row_fault(parameters.reshape(-1, count)):
        raise ModelError(f"a row of the parameters of {name} {fault[1]}", node.at)
    tails = parameters.reshape(-1, count)[:, ::-1].cumsum(axis=1)  # The chance of each state or a later one.
    result, start = tails[-1], 0
    for size in sizes:
        order = strengths[start : start + size]
        if sorted(order) != list(range(size)):
            raise ModelError(f"the strengths of {name} must list each state of each parent once", node.at)
        result = result[..., None, :] * tails[start + order.argsort()]
        start += size
    table: Floats = np.diff(result, prepend=0.0)[..., ::-1]
    return table


def xdsl_lines(name: str, nodes: Iterable[Written]) -> Iterator[str]:
    by_name = {node.name: node for node in nodes}
    depths: dict[str, int] = {}
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<smile version="1.0" id="{identifier(name)}">\n  <nodes>'
    for each in TopologicalSorter({key: node.parents for key, node in by_name.items()}).static_order():
        node = by_name[each]
        depths[each] = max((depths[parent] + 1 for parent in node.parents), default=0)
        yield f'    <cpt id="{node.name}">'
        yield from (f'      <state id="{state}" />' for state in node.states)
        if len(node.parents) > 1:
            yield f"      <?pyagrum ><parents>{' '.join(reversed(node.parents))}</parents><?end ?>"
        if node.parents:
            yield f"      <parents>{' '.join(node.parents)}</parents>"
        yield f"      <probabilities>{' '.join(node.rows())}</probabilities>"
        yield from (f'      <property id="{key}">{text}</property>' for key, text in node.properties.items())
        yield "    </cpt>"
    yield f'  </nodes>\n  <extensions>\n    <genie version="1.0" app="fmebn" name="{xml_text(name)}">'
    filled = dict.fromkeys(depths.values(), 0)
    for each, depth in depths.items():
        x, y = 20 + 170 * filled[depth], 20 + 100 * depth
        filled[depth] += 1
        yield (
            f'      <node id="{each}"><name>{xml_text(by_name[each].label)}</name><interior color="e5f6f7" />'
            f'<outline color="000080" /><font color="000000" name="Arial" size="8" />'
            f"<position>{x} {y} {x + 150} {y + 50}</position></node>"
        )
    yield "    </genie>\n  </extensions>\n</smile>"
