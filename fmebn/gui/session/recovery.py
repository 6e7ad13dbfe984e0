"""Keeps a copy of unsaved work, which outlives the window only if that crashes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import pyoxigraph
from filelock import FileLock, Timeout

from fmebn.errors import Location, StoreError
from fmebn.files import read_bytes, write_atomically
from fmebn.gui.session.document import Session
from fmebn.gui.session.storage import Home, blank, open_store
from fmebn.gui.session.workspace import Workspace
from fmebn.ontology.statements import Placement
from fmebn.progress import report
from fmebn.store.backup import every_quad
from fmebn.store.quads import Change

VERSION = 1
SUFFIX = ".unsaved"


class Leftover(NamedTuple):
    """The copy that a window which is no longer running has left."""

    file: Path
    title: str


class Recovery:
    """A copy is one line of JSON, and then N-Quads: those that a store loses, and those that it, or a blank, gains.

    Its window holds a lock beside it, which tells other windows to leave it alone.
    """

    def __init__(self, session: Session, folder: Path) -> None:
        self.session, self._folder = session, folder
        self._file = folder / f"{uuid4().hex}{SUFFIX}"
        self._lock = _lock_of(self._file)

    def keep(self) -> None:
        """Bring the copy up to date, when nothing more urgent is waiting."""
        home, unsaved = self.session.snapshot.home, self.session.snapshot.unsaved
        self.session.read(
            "Keeping a recovery copy",
            lambda workspace: self._write(workspace, home) if unsaved else self._remove(),
            lambda _: None,
            patient=True,
        )

    def _write(self, workspace: Workspace, home: Home) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
        except OSError as error:
            raise StoreError(f"no recovery copy can be kept: {error.strerror}", Location(str(self._folder))) from None
        change = workspace.net_change() if workspace.store else Change(every_quad(workspace.quads))
        header = {
            "version": VERSION,
            "title": home.title,
            "path": home.path and str(home.path),
            "stamps": [(str(path), stamp) for path, stamp in home.stamps],
            "folder": str(workspace.folder),
            "store": bool(workspace.store),
            "placements": [(each.fragment, each.node, each.x, each.y) for each in workspace.placements],
            "text": workspace.typed and workspace.typed[:2],
            "removed": len(change.removed),
        }
        lines = [json.dumps(header)]
        for quad in (*change.removed, *change.added):
            if len(lines) % 4096 == 0:
                report("Keeping a recovery copy")
            lines.append(f"{quad} .")
        write_atomically(self._file, "\n".join(lines))

    def _remove(self) -> None:
        if self._lock.is_locked:
            self._lock.release(force=True)
            discard(self._file)

    def close(self) -> None:
        """Forget the copy. Call this once the worker has stopped."""
        self._remove()

    def leftovers(self) -> Iterator[Leftover]:
        for file in sorted(self._folder.glob(f"*{SUFFIX}")):
            with suppress(Timeout, OSError, ValueError), _lock_of(file), file.open(encoding="utf-8") as lines:
                header = json.loads(lines.readline())
                if header["version"] == VERSION:
                    yield Leftover(file, header["title"])

    def restore(self, leftover: Leftover) -> None:
        """Open a leftover as an unsaved edit of its document."""
        first, _, quads = read_bytes(leftover.file).partition(b"\n")
        header = json.loads(first)

        def opener() -> tuple[Home, Workspace]:
            path = header["path"] and Path(header["path"])
            _, workspace = open_store(path) if header["store"] else blank(Path(header["folder"]))
            stamps = tuple((Path(source), stamp and tuple(stamp)) for source, stamp in header["stamps"])
            return Home(header["title"], path, stamps), workspace

        def edit(workspace: Workspace) -> None:
            found, count = list(pyoxigraph.parse(quads, pyoxigraph.RdfFormat.N_QUADS)), header["removed"]
            workspace.quads.apply(
                Change(found[count:], found[:count] if workspace.store else every_quad(workspace.quads))
            )
            workspace.read_back()
            workspace.placements = tuple(Placement(*each) for each in header["placements"])
            if header["text"]:
                workspace.retype(*header["text"])

        def done() -> None:
            self._lock.acquire()
            leftover.file.replace(self._file)  # It stays on disk, as this window's own copy.
            discard(leftover.file)

        self.session.open(opener, ("Recover", edit), done)


def _lock_of(file: Path) -> FileLock:
    return FileLock(file.with_suffix(".lock"), timeout=0, thread_local=False)


def discard(file: Path) -> None:
    file.unlink(missing_ok=True)
    file.with_suffix(".lock").unlink(missing_ok=True)
