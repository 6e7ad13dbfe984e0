"""Messages and progress, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fmebn.pictures.bars import printable
from fmebn.progress import watching

QUIET_SECONDS = 0.7
"""Work that ends sooner than this shows no progress."""
LOG_SECONDS = 10.0
"""Where standard error is not a terminal, progress is one line this often."""
MOST_MESSAGES = 100


def tell(*messages: object) -> None:
    for message in messages[:MOST_MESSAGES]:
        print(printable(str(message)), file=sys.stderr)
    if len(messages) > MOST_MESSAGES:
        print(f"... and {len(messages) - MOST_MESSAGES:,} more", file=sys.stderr)


class _Display:
    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.due = time.monotonic() + (QUIET_SECONDS if self.live else LOG_SECONDS)
        self.bar: Any = None

    def update(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() < self.due and not stage.startswith("Compiling"):
            return
        self.due = time.monotonic() + (0.1 if self.live else LOG_SECONDS)
        count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
        if not self.live:
            tell(f"{stage} {count}".rstrip())
            return
        if self.bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
            self.bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
            )
            self.bar.add_task("", total=None)
            self.bar.start()
        self.bar.tasks[0].total = total
        self.bar.update(0, description=printable(f"{stage} {count}"), completed=done)


@contextmanager
def showing_progress() -> Iterator[None]:
    display = _Display()
    try:
        with watching(display.update):
            yield
    finally:
        if display.bar is not None:
            display.bar.stop()
