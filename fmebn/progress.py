"""How long work tells whoever is waiting how far it has come, and how they stop it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from typing import NamedTuple, TypeVar

T = TypeVar("T")

BATCH = 4096

Watcher = Callable[[str, int, int | None], None]
"""Called with the stage, the units done and their total if known. It raises `Cancelled` to stop the work."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Progress(NamedTuple):
    """One report."""

    stage: str
    done: int = 0
    total: int | None = None


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send the progress of all work that this thread does inside the block to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(stage: str, done: int = 0, total: int | None = None) -> None:
    """Tell the watcher, if there is one. Call it only where stopping leaves nothing half done."""
    if watcher := _watcher.get():
        watcher(stage, done, total)


def batches(stage: str, items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Yield items some thousands at a time, with a report between one batch and the next."""
    for start in range(0, len(items), BATCH):
        if start:
            report(stage, start, len(items))
        yield items[start : start + BATCH]


def tracked(stage: str, items: Sequence[T]) -> Iterator[T]:
    """Yield items one by one, with a report now and then."""
    return chain.from_iterable(batches(stage, items))
