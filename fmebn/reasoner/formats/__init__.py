"""Files that hold plain Bayesian networks, and the ways between such networks and theories."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from fmebn.errors import Location, ModelError
from fmebn.files import PathLike, extension, read_bytes, write_atomically
from fmebn.ontology.identifiers import identifier
from fmebn.reasoner.formats import bif, hugin, xdsl, xmlbif
from fmebn.reasoner.formats.writing import Written, written_nodes
from fmebn.reasoner.inference.network import Network
from fmebn.xml_trees import root_tag


class Format(NamedTuple):
    read: Callable[[PathLike], Network]
    lines: Callable[[str, Iterable[Written]], Iterator[str]]
    spell: Callable[[str], str] = identifier


_XMLBIF = Format(xmlbif.read_xmlbif, xmlbif.xmlbif_lines, xmlbif.spelling)
FORMATS = {
    ".bif": Format(bif.read_bif, bif.bif_lines),
    ".net": Format(hugin.read_net, hugin.net_lines),
    ".xdsl": Format(xdsl.read_xdsl, xdsl.xdsl_lines),
    ".xml": _XMLBIF,
    ".xmlbif": _XMLBIF,
    ".bifxml": _XMLBIF,
}


def is_network(path: PathLike) -> bool:
    """An `.xml` file is taken for a network unless it holds an ontology."""
    kind = extension(path)
    return kind in FORMATS and (kind != ".xml" or root_tag(read_bytes(path)) not in ("RDF", "Ontology"))


def read_network(path: PathLike) -> Network:
    """Read a plain network, in the format that the file's extension names; it may be gzipped."""
    return _format(path).read(path)


def write_network(network: Network, path: PathLike, findings: Mapping[str, str] | None = None) -> None:
    """Write a plain network in the format that the extension names.

    No format holds findings, so each is only noted on its node, as the property `fmebn_finding`.
    """
    chosen = _format(path)
    lines = chosen.lines(network.name, written_nodes(network, findings or {}, chosen.spell))
    write_atomically(path, "\n".join(lines) + "\n")


def _format(path: PathLike) -> Format:
    if extension(path) not in FORMATS:
        raise ModelError(f"a plain network's name ends in {', '.join(FORMATS)}", Location(str(path)))
    return FORMATS[extension(path)]
