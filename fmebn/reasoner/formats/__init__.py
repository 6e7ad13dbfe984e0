"""Files that hold plain Bayesian networks."""

from collections.abc import Callable

from fmebn.errors import Location, ModelError
from fmebn.files import PathLike, extension
from fmebn.reasoner.formats.bif import read_bif
from fmebn.reasoner.inference.network import Network

READERS: dict[str, Callable[[PathLike], Network]] = {".bif": read_bif}


def is_network(path: PathLike) -> bool:
    return extension(path) in READERS


def read_network(path: PathLike) -> Network:
    """Read a plain network, in the format that the file's extension names; it may be gzipped."""
    if not is_network(path):
        raise ModelError(f"a plain network's name ends in {', '.join(READERS)}", Location(str(path)))
    return READERS[extension(path)](path)
