"""The `.ubf` file beside an ontology: the order of states and of time steps, and the diagrams."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os.path import isfile
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import quote, unquote

from fmebn.files import PathLike, extension, read_bytes
from fmebn.ontology.prowl.individuals import short_name

_KINDS = {
    "OrdinalVar": (50, -5178237),
    "ContextNode": (140, -5178237),
    "GenerativeInputNode": (250, -2302756),
    "DomainResidentNode": (380, -66914),
}
"""The height of the row for each kind of node, and its usual colour."""


class DiagramNode(NamedTuple):
    name: str
    kind: str
    centre: tuple[float, float] | None = None
    states: Sequence[str] = ()


@dataclass
class Ubf:
    """`nodes` holds each fragment's nodes, in the file's order, with their keys and values."""

    ontology: Path
    orders: dict[str, list[str]] = field(default_factory=dict)
    nodes: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    spellings: Mapping[str, str] = field(default_factory=dict)

    def respelt(self, spellings: Mapping[str, str]) -> "Ubf":
        """Return this with the real names in the place of the identifiers that stand for them."""
        nodes = {
            spellings.get(fragment, fragment): {spellings.get(node, node): keys for node, keys in own.items()}
            for fragment, own in self.nodes.items()
        }
        return Ubf(self.ontology, self.orders, nodes, spellings)

    def state_order(self, fragment: str, node: str) -> list[str]:
        listed = _names(self.nodes.get(fragment, {}).get(node, {}).get("possiblevaluesorder", ""))
        return [self.spellings.get(state, state) for state in listed]

    def centre(self, fragment: str, node: str) -> tuple[float, float] | None:
        keys = self.nodes.get(fragment, {}).get(node, {})
        try:
            (x, y), (width, height) = (map(float, _names(keys.get(key, "0,0"))) for key in ("position", "size"))
        except ValueError:
            return None
        return (x + width / 2, y + height / 2) if "position" in keys and math.isfinite(x + y + width + height) else None


def ontology_beside(ubf: PathLike) -> Path:
    """Return the usual place of a `.ubf` file's ontology.

    >>> ontology_beside("Fleet.v2.ubf.gz").name
    'Fleet.v2.owl'
    """
    return Path(ubf).with_name(f"{_stem(ubf)}.owl")


def _stem(path: PathLike) -> str:
    path = Path(path)
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def read_ubf(path: PathLike) -> Ubf:
    ubf = Ubf(ontology_beside(path))
    if not isfile(ubf.ontology) and isfile(packed := f"{ubf.ontology}.gz"):  # noqa: PTH113
        ubf.ontology = Path(packed)
    fragment: dict[str, dict[str, str]] = {}
    node: dict[str, str] = {}
    order: list[str] = []
    # UnBBayes writes comments in the platform's encoding, and allows only ASCII in names.
    for line in read_bytes(path).decode("utf-8-sig", "replace").splitlines():
        key, _, value = (part.strip() for part in re.split(r"(?:^|\s)%", line)[0].partition("="))
        match key.lower():
            case "prowl":
                named = Path(path).parent / PureWindowsPath(value.strip('"')).name
                ubf.ontology = named if isfile(named) and not isfile(ubf.ontology) else ubf.ontology  # noqa: PTH113
            case "mfrag":
                fragment, node = ubf.nodes.setdefault(short_name(value), {}), {}
            case "node":
                node = fragment.setdefault(short_name(value), {})
            case "objentity":
                order = ubf.orders.setdefault(unquote(value), [])
            case "instances":
                order += _names(value)
            case other:
                node[other] = value
    return ubf


def ubf_beside(ontology: Path) -> Ubf:
    """Read the `.ubf` of the same name in any letter case, or else one that names it; with none, no type is ordered."""
    stem = _stem(ontology)
    beside = sorted(path for path in ontology.parent.glob("*.[uU][bB][fF]*") if extension(path) == ".ubf")
    found = [path for path in beside if _stem(path).lower() == stem.lower()]
    if found:
        return read_ubf(min(found, key=lambda path: _stem(path) != stem))
    return next((ubf for ubf in map(read_ubf, beside) if ubf.ontology == ontology), Ubf(ontology))


def ubf_text(
    ontology: str, theory: str, diagrams: Mapping[str, Sequence[DiagramNode]], orders: Mapping[str, Sequence[str]]
) -> str:
    """Nodes that have no place yet stand in rows, one for each kind."""
    following = 1 + sum(map(len, diagrams.values()))
    lines = ["% UBF file header", "Version=2.0", f'PrOwl="{ontology}"', "", f"MTheory={theory}"]
    lines += [f"Next{kind}={following}" for kind in ("MFrag", "Resident", "Input", "Context", "Entity")]
    for fragment, nodes in diagrams.items():
        lines += ["", f"MFrag={fragment}", f"NextOrdinaryVar={following}"]
        for kind, (top, colour) in reversed(_KINDS.items()):
            for place, node in enumerate(each for each in nodes if each.kind == kind):
                x, y = node.centre or (120 + 200 * place, top)
                lines += ["", f"Node={node.name}", f"Type={kind}", f"Position={x - 90:.1f},{y - 30:.1f}", "Size=180,60"]
                lines += [f"Color={colour}", *[f"PossibleValuesOrder={','.join(node.states)}"] * bool(node.states)]
    for kind, entities in orders.items():
        lines += ["", f"ObjEntity={quote(kind)}", f"Instances={','.join(map(quote, entities))}"]
    return "\n".join(lines) + "\n"


def _names(text: str) -> list[str]:
    return [unquote(name.strip()) for name in text.split(",") if name.strip()]
