"""Keeps a copy of unsaved work, which outlives the window only if that crashes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import pyoxigraph
from filelock import FileLock, Timeout

from fmebn.errors import Location, StoreError
from fmebn.files import read_bytes, write_atomically
from fmebn.gui.session.document import Session
from fmebn.gui.session.storage import Home, blank, open_store
from fmebn.gui.session.workspace import Workspace
from fmebn.ontology.statements import Placement
from fmebn.progress import tracked
from fmebn.store.backup import every_quad
from fmebn.store.quads import Change

VERSION = 1
SUFFIX = ".unsaved"


class Leftover(NamedTuple):
    """The copy that a window which is no longer running has left."""

    file: Path
    header: dict[str, Any]

    @property
    def title(self) -> str:
        return str(self.header["title"])


class Recovery:
    """A copy is one line of JSON, and then N-Quads: those that a store loses, and those that it, or a blank, gains.

    Its window holds a lock beside it, which tells other windows to leave it alone.
    """

    def __init__(self, session: Session, folder: Path) -> None:
        self.session, self._folder = session, folder
        self._begin()
        session.opened.connect(self.close)
        session.saved.connect(lambda saved: self.close() if saved.home else None)

    def _begin(self) -> None:
        self._file = self._folder / f"{uuid4().hex}{SUFFIX}"
        self._lock = _lock_of(self._file)

    def keep(self) -> None:
        """Bring the copy up to date, when nothing more urgent is waiting."""
        home, file, label = self.session.snapshot.home, self._file, "Keeping a recovery copy"
        if not self.session.snapshot.unsaved:  # As a job, so that it comes after any write that is under way.
            self.session.read(label, lambda _: None, lambda _: self.close(), patient=True)
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
        except OSError as error:
            at = Location(str(self._folder))
            self.session.failed(StoreError(f"no recovery copy can be kept: {error.strerror}", at))
        else:
            self.session.read(label, lambda workspace: _write(workspace, home, file), lambda _: None, patient=True)

    def close(self) -> None:
        """Forget the copy. Call this while the worker is idle."""
        if self._lock.is_locked:
            self._lock.release(force=True)
            discard(self._file)

    def abandon(self) -> Leftover | None:
        """Leave the copy of unsaved changes, if there is one, as a crash of the window would."""
        file = self._file
        if not (self.session.snapshot.unsaved and file.is_file()):
            self.close()
        self._lock.release(force=True)
        self._begin()
        return next((each for each in self.leftovers() if each.file == file), None)

    def leftovers(self) -> Iterator[Leftover]:
        for file in sorted(self._folder.glob(f"*{SUFFIX}")):
            with suppress(Timeout, OSError, ValueError), _lock_of(file), file.open(encoding="utf-8") as lines:
                header = json.loads(lines.readline())
                if header["version"] == VERSION:
                    yield Leftover(file, header)

    def restore(self, leftover: Leftover) -> None:
        """Open a leftover as an unsaved edit of its document."""

        def done() -> None:
            self._lock.acquire()
            leftover.file.replace(self._file)  # It stays on disk, as this window's own copy.
            discard(leftover.file)

        self.session.open(partial(_reopen, leftover.header), ("Recover", partial(_replay, leftover)), done)


def _write(workspace: Workspace, home: Home, file: Path) -> None:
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
    lines = (f"{quad} ." for quad in tracked("Keeping a recovery copy", [*change.removed, *change.added]))
    write_atomically(file, "\n".join([json.dumps(header), *lines]))


def _reopen(header: dict[str, Any]) -> tuple[Home, Workspace]:
    path = header["path"] and Path(header["path"])
    _, workspace = open_store(path) if header["store"] else blank(Path(header["folder"]))
    stamps = tuple((Path(source), stamp and tuple(stamp)) for source, stamp in header["stamps"])
    return Home(header["title"], path, stamps), workspace


def _replay(leftover: Leftover, workspace: Workspace) -> None:
    header, quads = leftover.header, read_bytes(leftover.file).partition(b"\n")[2]
    found, count = list(pyoxigraph.parse(quads, pyoxigraph.RdfFormat.N_QUADS)), header["removed"]
    workspace.quads.apply(Change(found[count:], found[:count] if workspace.store else every_quad(workspace.quads)))
    workspace.read_back()
    workspace.placements = tuple(Placement(*each) for each in header["placements"])
    if header["text"]:
        workspace.retype(*header["text"])


def _lock_of(file: Path) -> FileLock:
    return FileLock(file.with_suffix(".lock"), timeout=0, thread_local=False)


def discard(file: Path) -> None:
    file.unlink(missing_ok=True)
    file.with_suffix(".lock").unlink(missing_ok=True)
