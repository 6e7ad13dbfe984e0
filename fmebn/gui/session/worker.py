"""The process that holds the open document.

A thread would not do: a long sort, or Oxigraph freeing a store, keeps the interpreter and so stops the window.

The window sends a function down the worker's standard input. The worker answers with any number of `Progress`
messages, each of which waits for leave to go on, and then with one `_Result`.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import cloudpickle

from fmebn import limits
from fmebn.collector import paused
from fmebn.errors import Cancelled, FmebnError
from fmebn.progress import Progress, report, watching

if TYPE_CHECKING:
    from fmebn.gui.session.keeper import Keeper

T = TypeVar("T")

REPORT_SECONDS = 0.03


class Lost(FmebnError):
    """The worker has ended, and the document with it."""


class _Result(NamedTuple):
    value: Any = None
    error: Exception | None = None


class Worker:
    """Runs one function at a time. It and its result are pickled, so neither can hold a widget or a store."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._end = "the document's process has ended, perhaps for lack of memory"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()", *sys.argv],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the window.
        )
        self._requests, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def call(self, work: Callable[["Keeper"], T]) -> T:
        """Wait for a function's result. Its progress is reported here, and so it can be cancelled from here."""
        request = cloudpickle.dumps((work, limits.current()))
        while isinstance(reply := self._exchange(request), Progress):
            try:
                report(*reply)
            except Cancelled as stop:
                request = pickle.dumps(stop)
            else:
                request = pickle.dumps(None)
        if reply.error:
            raise reply.error
        return cast(T, reply.value)

    def _exchange(self, request: bytes) -> Progress | _Result:
        try:
            _send(self._requests, request)
            reply = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Lost(self._end) from None
        return cast(Progress | _Result, pickle.loads(reply))

    def kill(self) -> None:
        """End the process, whatever it is doing. A write is then whole or absent, as after any crash."""
        self._end = "the work was stopped by force"
        self._process.kill()

    def restart(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self.kill()


def _send(pipe: IO[bytes], message: bytes) -> None:
    """A message is pickled twice, so that one which cannot be read does not spoil those after it."""
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """Be the worker, until the window closes the pipe or dies."""
    del sys.argv[0]  # The rest is the window's command, which a store names to those that find it in use.
    window = _Window()

    from fmebn.gui.session.keeper import Keeper

    keeper = Keeper()
    while True:
        window.answer(keeper)


class _Window:
    """The window as its worker sees it."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # What a library prints must not pass for a reply.
        self._stages: set[str] = set()
        self._due = 0.0
        self._stop: Cancelled | None = None
        Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            while True:
                self._requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    def answer(self, keeper: "Keeper") -> None:
        request, self._stages, self._stop = self._requests.get(), set(), None
        with paused(), watching(self._watch):
            try:
                work, settings = pickle.loads(request)
                vars(limits).update(settings)
                reply = pickle.dumps(_Result(work(keeper)))
            except FmebnError as error:
                reply = pickle.dumps(_Result(error=error))
            except BaseException as error:  # Such as a panic in Rust, which cannot be pickled.
                fault = RuntimeError(f"{type(error).__name__}: {error}")
                fault.add_note(f"In the worker:\n{traceback.format_exc()}")
                reply = pickle.dumps(_Result(error=fault))
            self._tell(reply)

    def _watch(self, stage: str, done: int, total: int | None) -> None:
        if not self._stop and (stage not in self._stages or monotonic() >= self._due):
            self._tell(pickle.dumps(Progress(stage, done, total)))
            self._stop = pickle.loads(self._requests.get())
            self._stages.add(stage)
            self._due = monotonic() + REPORT_SECONDS
        if self._stop:
            raise self._stop

    def _tell(self, message: bytes) -> None:
        with suppress(BrokenPipeError):  # The listener is about to end the process.
            _send(self._replies, message)
