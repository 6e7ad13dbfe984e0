"""A whole store as one N-Quads file, which outlasts any version of the database."""

import re

import pyoxigraph
from pyoxigraph import DefaultGraph, Quad, RdfFormat

from fmebn import limits
from fmebn.errors import Location, ModelError
from fmebn.files import PathLike, extension, read_bytes, read_start, write_atomically
from fmebn.ontology.versions import require_readable
from fmebn.progress import report
from fmebn.store.layout import LEDGER
from fmebn.store.ledger import FORMAT
from fmebn.store.quads import Quads

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?# fmebn backup of (\d{1,18}) quads")


def every_quad(store: Quads) -> list[Quad]:
    return [quad for name in (DefaultGraph(), *store.graph_names()) for quad in store.graph(name)]


def is_backup(path: PathLike) -> bool:
    return extension(path) == ".nq" and bool(_HEADER.match(read_start(path, 64)))


def write_backup(store: Quads, path: PathLike) -> None:
    """Write sorted lines, so that equal stores give equal files."""
    if extension(path) != ".nq":
        raise ModelError("a backup is N-Quads; end its name in .nq or .nq.gz", Location(str(path)))
    report("Reading the store")
    lines = sorted({f"{quad} .\n" for quad in (FORMAT, *every_quad(store))})
    report("Writing the backup")
    write_atomically(path, "".join([f"# fmebn backup of {len(lines)} quads\n", *lines]))


def read_backup(path: PathLike) -> list[Quad]:
    """Read a backup, or any N-Quads dump of a store. One that is cut short, or of a newer format, is refused."""
    report("Reading the backup")
    content, at = read_bytes(path, limits.BACKUP_BYTES), Location(str(path))
    try:
        quads = list(pyoxigraph.parse(content.removeprefix(b"\xef\xbb\xbf"), RdfFormat.N_QUADS))
    except SyntaxError as error:
        raise ModelError(
            f"this is not a whole N-Quads backup: {error.msg}", at._replace(line=error.lineno or 0)
        ) from None
    if (header := _HEADER.match(content)) and len(quads) < int(header[1]):
        raise ModelError(f"this backup is cut short: it has {len(quads):,} of {int(header[1]):,} quads", at)
    versions = [quad.object for quad in quads if quad.predicate == FORMAT.predicate and quad.subject == LEDGER]
    if not versions:
        raise ModelError("this is not a backup of a store; 'fmebn load' reads other RDF", at)
    for version in versions:
        require_readable(str(getattr(version, "value", "")), at)
    return quads
