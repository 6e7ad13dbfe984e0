"""Who may open a store's directory: many readers, or one writer.

The system's lock on the directory decides, so a killed process holds nothing and a read-only directory can be read.
Each holder also leaves a note there, if it may, from which a process that is turned away learns whom to ask.
"""

import gc
import os
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from fmebn import limits
from fmebn.errors import Location, StoreError
from fmebn.progress import report

if sys.platform != "win32":
    import fcntl

NOTES = "holder-*.txt"


class Hold:
    """A process's right to a directory, until `release`."""

    def __init__(self, directory: Path, *, shared: bool) -> None:
        self._owner, self._shared = os.getpid(), shared
        self._note = directory / NOTES.replace("*", uuid4().hex)
        self._handles = [os.open(directory, os.O_RDONLY)]
        try:
            self._wait(directory)
            if not os.path.samestat(os.fstat(self._handles[0]), directory.stat()):
                raise StoreError("the store was replaced while this process waited for it", Location(str(directory)))
            _notes(directory)
            with suppress(OSError):
                self._handles.append(os.open(self._note, os.O_WRONLY | os.O_CREAT, 0o644))
                _locked(self._handles[1], shared=False)
            self.announce("")
        except BaseException:
            self.release()
            raise

    def announce(self, address: str) -> None:
        """Say in the note who holds the store, and where it answers queries if it does."""
        script = Path(sys.argv[0].removesuffix("__main__.py") if sys.argv else "")
        program = shlex.join([script.name or "python", *sys.argv[1:2]])
        advice = f"ask it at {address}, or stop it" if address else "close it there, or wait for it to finish"
        note = f"process {self._owner} ({program}) has it open for {'reading' if self._shared else 'writing'}; {advice}"
        with suppress(OSError):
            self._note.write_text(note, encoding="utf-8", errors="replace")

    def release(self) -> None:
        handles, self._handles = self._handles, []
        if handles and os.getpid() == self._owner:  # A forked child shares its parent's lock, and must leave it.
            with suppress(OSError):
                self._note.unlink()
            fcntl.flock(handles[0], fcntl.LOCK_UN)
        for handle in handles:
            os.close(handle)

    def _wait(self, directory: Path) -> None:
        if _locked(self._handles[0], shared=self._shared):
            return
        gc.collect()  # The holder may be a knowledge base that this process has dropped.
        deadline = time.monotonic() + limits.STORE_WAIT_SECONDS
        while not _locked(self._handles[0], shared=self._shared):
            if time.monotonic() >= deadline:
                holders = " and ".join(_notes(directory)) or "another process has it open"
                holders = holders.replace(f"process {self._owner} (", "this very process (")
                raise StoreError(f"the store is in use: {holders}", Location(str(directory)))
            report("Waiting for the store")
            time.sleep(0.02)


def _locked(handle: int, *, shared: bool) -> bool:
    try:
        fcntl.flock(handle, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _notes(directory: Path) -> list[str]:
    """Return the notes of living holders, who keep them locked, and clear away those of the dead."""
    found = []
    for path in sorted(directory.glob(NOTES)):
        with suppress(OSError), path.open(encoding="utf-8", errors="replace") as note:
            if text := note.read(1000):
                if _locked(note.fileno(), shared=True):
                    path.unlink()
                else:
                    found.append(text)
    return found
