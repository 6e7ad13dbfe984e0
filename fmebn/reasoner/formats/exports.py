"""Writes a network, plain or situation-specific, as a file for another tool or as a picture."""

from typing import TYPE_CHECKING

from fmebn.files import PathLike, extension
from fmebn.pictures.saving import PICTURES, write_picture
from fmebn.reasoner.formats import FORMATS, write_network
from fmebn.reasoner.formats.flattening import ssfbn_network
from fmebn.reasoner.inference.network import Network

if TYPE_CHECKING:
    from fmebn.reasoner.grounding.ssfbn import SSFBN

EXPORTS = (*FORMATS, *PICTURES)


def export(source: "SSFBN | Network", path: PathLike) -> dict[str, str]:
    """Write the format that the extension names, and return the findings that another tool must be given."""
    if extension(path) in PICTURES:
        write_picture(source._repr_svg_(), path)
        return {}
    network, findings = (source, {}) if isinstance(source, Network) else ssfbn_network(source)
    write_network(network, path, findings)
    return findings
