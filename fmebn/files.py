"""Reading a source within the size limit, and writing a file all at once."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from uuid import uuid4

from fmebn import limits
from fmebn.errors import Location, ModelError, StoreError, TooLarge

PathLike = str | os.PathLike[str]


def extension(path: PathLike) -> str:
    """Return the extension that names a file's format.

    >>> extension("Alarm.BIF.gz")
    '.bif'
    """
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_bytes(path: PathLike, most: int | None = None) -> bytes:
    """Return a file's content, decompressed if its name ends in `.gz`. `most` takes the place of the usual limit."""
    most = most or limits.FILE_BYTES
    chunks: list[bytes] = []
    size = 0
    with _reading(path) as stream:
        while chunk := stream.read(1 << 22):
            size += len(chunk)
            if size > most:
                raise TooLarge(f"larger than the limit of {most:,} bytes; split it", Location(str(path)))
            chunks.append(chunk)
    return b"".join(chunks)


def read_start(path: PathLike, count: int) -> bytes:
    """Return the first bytes of what `read_bytes` would."""
    with _reading(path) as stream:
        return stream.read(count)


@contextmanager
def _reading(path: PathLike) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if str(path).lower().endswith(".gz") else Path(path).open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise StoreError(f"cannot be read: {getattr(error, 'strerror', None) or error}", Location(str(path))) from None


def read_text(path: PathLike) -> str:
    """Return a UTF-8 file's text."""
    content = read_bytes(path)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        at = Location(str(path), content.count(b"\n", 0, error.start) + 1)
        raise ModelError("this is not UTF-8 text; save the file as UTF-8", at) from None


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replace a file, so that a failure at any point leaves either the old content or the new."""
    target = Path(path).resolve()
    payload = content.encode() if isinstance(content, str) else content
    if target.suffix.lower() == ".gz":
        payload = gzip.compress(payload, compresslevel=6, mtime=0)
    draft = target.with_name(f".{uuid4().hex}.tmp")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            target.write_bytes(payload)  # A device or a pipe must not be replaced, and a protected file refuses.
            return
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                stream.write(payload)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"cannot be written: {error.strerror}", Location(str(path))) from None
