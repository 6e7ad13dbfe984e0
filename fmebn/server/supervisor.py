"""Hands jobs to the worker process, and replaces that process when a job outruns the time limit."""

import multiprocessing
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from fmebn.errors import FmebnError, StoreError
from fmebn.server.worker import Job, Reply, Setup, timed_out, work

THREADS = 8
"""Jobs that run side by side. Others wait, and their time starts when they do."""
GRACE = 0.5
"""The seconds that a job has to notice by itself that its time is up."""
ATTEMPTS = 3


class _Worker:
    def __init__(self, setup: Setup) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = zip(*(context.Pipe() for _ in range(THREADS)), strict=True)
        self.process = context.Process(target=work, args=(setup, theirs), daemon=True)
        self.process.start()
        self.was_ended = False
        self.idle: SimpleQueue[Connection] = SimpleQueue()
        for near, far in zip(ours, theirs, strict=True):
            far.close()
            self.idle.put(near)
        try:
            problems = ours[0].recv()
        except EOFError:
            raise StoreError("the process that holds the store did not start") from None
        if problems:
            raise StoreError(problems)

    def end(self) -> None:
        self.was_ended = True
        self.process.kill()
        self.process.join()


class Supervisor:
    """Jobs that are cut off with the one at fault run again. That is safe for an update too, as it writes nothing
    until it has been allowed to, and the worker is left alone from then until it has replied."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._life = threading.Lock()
        """Held to start the worker, to end it, and while it commits."""
        self._is_closed = False
        self._worker = _Worker(self.setup)

    def close(self) -> None:
        with self._life:
            self._is_closed = True
            self._worker.end()

    def run(self, job: Job) -> Reply:
        for _ in range(ATTEMPTS):
            try:
                worker = self._living()
            except FmebnError as error:
                return Reply(503, str(error))
            pipe = worker.idle.get()
            try:
                return self._exchange(worker, pipe, job)
            except (EOFError, OSError):
                if not worker.was_ended:
                    worker.process.join(GRACE)
                    return Reply(503, "the worker process ended, perhaps for lack of memory; nothing was changed")
            finally:
                worker.idle.put(pipe)
        return Reply(503, "cut off by other requests that outran the time limit; nothing was changed")

    def _living(self) -> _Worker:
        with self._life:
            if self._is_closed:
                raise StoreError("the server is stopping; nothing was changed")
            if not self._worker.process.is_alive():
                self._worker = _Worker(self.setup)
            return self._worker

    def _exchange(self, worker: _Worker, pipe: Connection, job: Job) -> Reply:
        pipe.send(job)
        if not pipe.poll(self.setup.seconds + GRACE):
            with self._life:
                worker.end()
            with suppress(FmebnError):  # Take the store back at once. A failure is for the next request to report.
                self._living()
            return timed_out(self.setup.seconds)
        reply: Reply | str = pipe.recv()
        return reply if isinstance(reply, Reply) else self._commit(worker, pipe)

    def _commit(self, worker: _Worker, pipe: Connection) -> Reply:
        """Answer `MAY_COMMIT`."""
        with self._life:
            pipe.send(None)
            try:
                reply: Reply = pipe.recv()
            except (EOFError, OSError):
                if worker.was_ended:
                    raise
                return Reply(500, "the worker ended while writing; the update is there whole, or not at all")
            return reply
