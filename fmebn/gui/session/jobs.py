"""Work that runs beside the window, one job at a time, and can be stopped."""

import gc
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Any

from fmebn.errors import Cancelled, FmebnError
from fmebn.progress import Progress, watching

STUCK_SECONDS = 3.0


@dataclass(eq=False)
class Job:
    """`work` runs on a thread that can wait for the worker, and then `done` or `failed` on the thread that polls.

    A job with a `key` only reads, and is dropped when another with that key arrives. A `patient` one gives way to
    every other job, and starts again afterwards.
    """

    label: str
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[FmebnError], object]
    key: str = ""
    patient: bool = False
    is_outdated: Callable[[], bool] = lambda: False
    """Says whether the job is of no use any more, when its turn comes."""


@dataclass
class _Run:
    job: Job
    progress: Progress
    started: float = field(default_factory=monotonic)
    cancelled: float = inf
    """When the user first told it to stop."""
    stopping: bool = False
    wanted: bool = True

    def watch(self, stage: str, done: int, total: int | None) -> None:
        if self.stopping:
            raise Cancelled(f"{self.job.label} was cancelled")
        self.progress = Progress(stage, done, total)

    def work(self) -> Any:
        with watching(self.watch):
            return self.job.work()


class Jobs:
    """Runs jobs in order. Only `poll` starts one, so each sees what the results of the earlier ones have changed."""

    def __init__(self) -> None:
        self.wake: Callable[[], object] = lambda: None
        """Called when there is a new reason to poll."""
        self._thread = ThreadPoolExecutor(1, "fmebn-jobs")
        self._waiting: deque[Job] = deque()
        self._running: tuple[_Run, Future[Any]] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._running or self._waiting)

    @property
    def is_stuck(self) -> bool:
        """Whether the running job was cancelled long ago."""
        return self._running is not None and monotonic() - self._running[0].cancelled > STUCK_SECONDS

    def progress(self, after: float = 0.0) -> Progress | None:
        """Return how far the running job has come, if it has taken more than `after` seconds."""
        if self._running and monotonic() - self._running[0].started >= after:
            return self._running[0].progress
        return None

    def submit(self, job: Job) -> None:
        if job.key:
            self._waiting = deque(each for each in self._waiting if each.key != job.key)
        if self._running and (run := self._running[0]).wanted:
            replaced = bool(job.key) and job.key == run.job.key
            if replaced or (run.job.patient and not job.patient):
                run.stopping, run.wanted = True, False
                self._waiting.extend([] if replaced else [run.job])
        self._waiting.append(job)
        self.wake()

    def cancel(self) -> None:
        """Stop the running job at its next report of progress."""
        if self._running:
            run = self._running[0]
            run.stopping, run.cancelled = True, min(run.cancelled, monotonic())

    def poll(self) -> None:
        """Hand over a finished job's result, or else start the next job. Never waits."""
        if self._running is None and self._waiting:
            job = min(self._waiting, key=lambda each: each.patient)
            self._waiting.remove(job)
            if not job.is_outdated():
                run = _Run(job, Progress(job.label))
                gc.disable()  # Tk's objects must not die on another thread.
                self._running = run, self._thread.submit(run.work)
        elif self._running and self._running[1].done():
            (run, future), self._running = self._running, None
            gc.enable()
            try:
                result = future.result()
            except FmebnError as error:
                if run.wanted:
                    run.job.failed(error)
            else:
                if run.wanted:
                    run.job.done(result)

    def finish(self) -> None:
        """Wait for every job, and for those that their results start."""
        while self.busy:
            if self._running:
                wait([self._running[1]])
            self.poll()

    def close(self) -> None:
        self._waiting.clear()
        self.cancel()
        self._thread.shutdown()
        self._running = None
        gc.enable()
