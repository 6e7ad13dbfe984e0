"""Scoring in other processes: those of this machine, or the workers of a Dask cluster."""

import pickle
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from fmebn import limits
from fmebn.errors import FmebnError, Location
from fmebn.knowledge_base.core import Core
from fmebn.progress import report
from fmebn.reasoner.scoring.reader import Reader
from fmebn.reasoner.scoring.scorer import FIRST_BLOCK, LEAST_BLOCK, Scorer, next_block
from fmebn.reasoner.scoring.sheets import Job, Numbers, Part, Sheet
from fmebn.store.columns import StoredColumns
from fmebn.store.layout import Selection
from fmebn.store.quads import Quads
from fmebn.store.replicas import Replica, replicate

POLL_SECONDS = 0.25

Pack = Callable[[Path | None], bytes]
"""Packs an assignment, given the directory that the workers share with this process, if there is one."""


class Pool(NamedTuple):
    """`submit` starts on a block and returns a future. `watch` is called while waiting, and may raise."""

    width: int
    submit: Callable[[Numbers], Any]
    watch: Callable[[], None] = lambda: None


def new_scorer(kb: Core, scan: int) -> Scorer:
    """Return a scorer that reads whole properties and types of fewer than `scan` triples."""
    grounder, facts = kb.model.grounder, kb.facts
    return Scorer(grounder, Reader(grounder.situation(facts), StoredColumns(facts, scan), scan))


def packer(quads: Quads, selection: Selection, job: Job) -> Pack:
    def pack(scratch: Path | None) -> bytes:
        report("Starting the workers")
        return zlib.compress(pickle.dumps((replicate(quads, scratch), selection.scenarios, job, limits.current())), 1)

    return pack


class Assignment:
    """A job and its store, as a worker holds them. Each thread opens the store for itself."""

    def __init__(self, packed: bytes) -> None:
        self._packed, self._thread = packed, threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Assignment, (self._packed,)

    def answer(self, block: Numbers) -> tuple[Part, int]:
        """Return the answers for a block and for the subjects coupled to it, and the work that they took."""
        own = self._thread
        if not hasattr(own, "scorer"):
            replica, scenarios, own.job, settings = pickle.loads(zlib.decompress(self._packed))
            vars(limits).update(settings)
            own.scorer = new_scorer(_Replicated(replica, Selection(scenarios)), 0)
        sheet, before = Sheet(own.job), own.scorer.effort.work
        own.scorer.answer(sheet, block)
        return sheet.part(), own.scorer.effort.work - before


class _Replicated(Core):
    def __init__(self, replica: Replica, selection: Selection) -> None:
        super().__init__(replica.open())
        self._selection = selection


def spread(pool: Pool, sheet: Sheet, subjects: Numbers) -> None:
    """Hand out blocks, and take their answers in order. A subject that came back with another is not handed out."""
    running: deque[tuple[int, Any]] = deque()
    size = FIRST_BLOCK
    while len(subjects := subjects[~sheet.done[subjects]]) or running:
        while len(subjects) and len(running) <= pool.width:
            count = min(size, max(LEAST_BLOCK, len(subjects) // pool.width))
            running.append((count, pool.submit(subjects[:count])))
            subjects = subjects[count:]
        count, future = running.popleft()
        while (result := _awaited(future)) is None:
            pool.watch()
            sheet.report()
        sheet.merge(result[0])
        sheet.report()
        size = next_block(count, result[1])


def _awaited(future: Any) -> tuple[Part, int] | None:
    try:
        result: tuple[Part, int] = future.result(POLL_SECONDS)
    except TimeoutError:
        return None
    return result


_assigned: list[Assignment] = []
"""In a process of `processes`, its one assignment."""


def _assign(packed: bytes) -> None:
    _assigned.append(Assignment(packed))


def _answer(block: Numbers) -> tuple[Part, int]:
    return _assigned[0].answer(block)


def cores() -> int:
    """Return the number of cores that this process may use."""
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def processes(count: int, pack: Pack) -> Iterator[Pool]:
    """Start processes on this machine. Unlike those of `multiprocessing`, loky's do not run the user's script again."""
    from loky import BrokenProcessPool, ProcessPoolExecutor

    with TemporaryDirectory(prefix="fmebn-") as scratch:
        executor = ProcessPoolExecutor(count, initializer=_assign, initargs=(pack(Path(scratch)),))
        try:
            yield Pool(count, lambda block: executor.submit(_answer, block))
        except BrokenProcessPool:
            raise FmebnError("a worker process died, perhaps for lack of memory; try fewer workers") from None
        finally:
            executor.shutdown(kill_workers=True)


@contextmanager
def cluster(address: str, pack: Pack) -> Iterator[Pool]:
    """Connect to a Dask scheduler, which runs the blocks of a worker that dies again on another."""
    at = Location(address)
    try:
        from distributed import Client
    except ImportError:
        raise FmebnError("a scheduler needs Dask: pip install 'fmebn[cluster]'") from None

    packed = pack(None)
    seen = time.monotonic()

    def watch() -> None:
        nonlocal seen
        if client.nthreads():
            seen = time.monotonic()
        elif time.monotonic() - seen > limits.CLUSTER_SECONDS:
            raise FmebnError(f"the cluster has had no worker for {limits.CLUSTER_SECONDS:g} s", at)

    try:
        with Client(address, timeout=limits.CLUSTER_SECONDS, set_as_default=False) as client:
            # The result of a task, unlike scattered data, is made again if its worker is lost.
            assignment = client.submit(Assignment, packed, pure=False)
            width = max(2, sum(client.nthreads().values()))
            yield Pool(width, lambda block: client.submit(Assignment.answer, assignment, block, pure=False), watch)
    except FmebnError:
        raise
    except Exception as error:  # Dask reports lost schedulers, killed workers and missing packages in as many types.
        raise FmebnError(f"the cluster failed: {type(error).__name__}: {error}", at) from error
