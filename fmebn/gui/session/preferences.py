"""The little that the window remembers from one day to the next."""

import json
from contextlib import suppress
from pathlib import Path

from fmebn.errors import FmebnError
from fmebn.files import read_text, write_atomically

VERSION = 1
MOST_RECENT = 6


class Preferences:
    """Nothing here is worth an error: a file that cannot be read or written leaves the defaults."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "workbench.json"
        self.dark = False
        self.recent: list[list[str]] = []
        """The sources of each document, latest first."""
        with suppress(FmebnError, ValueError, LookupError, TypeError):
            stored = json.loads(read_text(self._file))
            if stored["version"] == VERSION:
                self.dark, self.recent = (
                    bool(stored["dark"]),
                    [list(map(str, each)) for each in stored["recent"] if each],
                )

    def remember(self, sources: list[Path]) -> None:
        latest = list(map(str, sources))
        self.recent = [latest, *(each for each in self.recent if each != latest)][:MOST_RECENT]
        self.save()

    def save(self) -> None:
        with suppress(OSError, FmebnError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._file, json.dumps({"version": VERSION, "dark": self.dark, "recent": self.recent}))
