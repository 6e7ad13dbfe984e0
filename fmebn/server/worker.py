"""The process that holds the knowledge base. Each of its threads answers the jobs that come down one pipe."""

import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, NamedTuple

from fmebn.errors import Cancelled, FmebnError, StoreError
from fmebn.progress import watching
from fmebn.server.negotiation import preferred

if TYPE_CHECKING:
    from fmebn.knowledge_base import KnowledgeBase

MAY_COMMIT = "may commit"
"""Sent by an update that is ready to be written. From the answer until its reply, the process is not ended."""
STACK_BYTES = 16 << 20
MEMORY_SHARE = 0.5


class Query(NamedTuple):
    text: str
    accept: str = ""
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()
    scenarios: Sequence[str] = ()
    as_stored: bool = False


class Update(NamedTuple):
    text: str
    scenarios: Sequence[str] = ()


class Posteriors(NamedTuple):
    atoms: Sequence[str]
    findings: Sequence[str] = ()
    scenarios: Sequence[str] = ()


Job = Query | Update | Posteriors


class Reply(NamedTuple):
    status: int
    body: str
    media_type: str = "text/plain"
    exact: bool = True


class Setup(NamedTuple):
    """With `writes`, the one source is a store. `seconds` is the time limit of a job."""

    sources: Sequence[str]
    writes: bool
    seconds: float
    url: str = ""


def timed_out(seconds: float) -> Reply:
    return Reply(503, f"stopped at the time limit of {seconds:g} s; nothing was changed")


def work(setup: Setup, pipes: Sequence[Connection]) -> None:
    """Open the sources, say down the first pipe whether that worked, and answer jobs while the server lives."""
    import fmebn

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this process.
    _limit_memory()
    try:
        kb = fmebn.open(*setup.sources) if setup.writes else fmebn.load(*setup.sources)
        kb.announce(setup.url)
    except FmebnError as error:
        pipes[0].send(error.problems)
        return
    threading.stack_size(STACK_BYTES)
    pipes[0].send(())
    for pipe in pipes:
        threading.Thread(target=_serve, args=(kb, pipe, setup.seconds), daemon=True).start()
    if server := parent_process():
        server.join()
    os._exit(0)  # A runaway thread must not outlive the server.


def _limit_memory() -> None:
    """Sorting a runaway join fills the memory long before the time is up. Let that end this process, and no other."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            share = int(MEMORY_SHARE * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
            resource.setrlimit(resource.RLIMIT_DATA, (max(share, 4 << 30), hard))


def _serve(kb: "KnowledgeBase", pipe: Connection, seconds: float) -> None:
    from fmebn.knowledge_base.sparql import COMMITTING

    def watch(stage: str, done: int, total: int | None) -> None:
        if time.monotonic() > deadline:
            raise Cancelled("time is up")
        if stage == COMMITTING:
            pipe.send(MAY_COMMIT)
            pipe.recv()

    with suppress(EOFError, OSError), watching(watch):
        while True:
            job = pipe.recv()
            deadline = time.monotonic() + seconds
            try:
                reply = _answer(kb.within(job.scenarios) if job.scenarios else kb, job)
            except Cancelled:
                reply = timed_out(seconds)
            except FmebnError as error:
                reply = Reply(500 if isinstance(error, StoreError) else 400, str(error))
            except Exception:
                traceback.print_exc()
                reply = Reply(500, "an internal error; the server's log has the details")
            pipe.send(reply)


def _answer(kb: "KnowledgeBase", job: Job) -> Reply:
    if isinstance(job, Update):
        done = kb.update(job.text)
        return Reply(200, json.dumps(done._asdict()), "application/json", done.exact)
    if isinstance(job, Posteriors):
        answers = (kb.assuming(*job.findings) if job.findings else kb).query(list(job.atoms))
        posteriors = {name: dict(answer) for name, answer in answers.items()}
        body = {"answers": posteriors, "exact": answers.exact, "nodes": len(answers.network)}
        return Reply(200, json.dumps(body), "application/json", answers.exact)
    result = kb.sparql(
        job.text, default_graphs=job.default_graphs, named_graphs=job.named_graphs, as_stored=job.as_stored
    )
    if (chosen := preferred(job.accept, result.formats)) is None:
        return Reply(406, f"this result comes as {', '.join(result.formats.values())}")
    return Reply(200, result.serialize(chosen), result.formats[chosen], result.exact)
