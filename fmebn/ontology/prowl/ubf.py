"""The `.ubf` file beside an ontology: the order of states and of time steps, and the diagrams."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from fmebn.files import PathLike, read_bytes
from fmebn.ontology.prowl.individuals import short_name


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


def read_ubf(path: PathLike) -> Ubf:
    ubf = Ubf(Path(path).with_suffix(".owl"))
    fragment: dict[str, dict[str, str]] = {}
    node: dict[str, str] = {}
    order: list[str] = []
    # UnBBayes writes comments in the platform's encoding, and allows only ASCII in names.
    for line in read_bytes(path).decode("utf-8-sig", "replace").splitlines():
        key, _, value = (part.strip() for part in re.split(r"%(?![0-9A-F]{2})", line)[0].partition("="))
        match key.lower():
            case "prowl":
                named = Path(path).parent / PureWindowsPath(value.strip('"')).name
                ubf.ontology = named if named.is_file() and not ubf.ontology.is_file() else ubf.ontology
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
    stem = ontology.name.lower().removesuffix(".gz").rpartition(".")[0]
    beside = sorted(ontology.parent.glob("*.[uU][bB][fF]"))
    found = [path for path in beside if path.stem.lower() == stem]
    if found:
        return read_ubf(min(found, key=lambda path: path.stem != ontology.stem))
    return next((ubf for ubf in map(read_ubf, beside) if ubf.ontology == ontology), Ubf(ontology))


def _names(text: str) -> list[str]:
    return [unquote(name.strip()) for name in text.split(",") if name.strip()]
