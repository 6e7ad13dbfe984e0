"""Jobs, and the process that does them, with no display."""

import os
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

import fmebn
from fmebn.errors import Cancelled, ModelError
from fmebn.gui.session.jobs import Job
from fmebn.gui.session.storage import blank
from fmebn.gui.session.workspace import Workspace
from fmebn.progress import Progress, report
from tests.support import EXAMPLES

CHEST = EXAMPLES / "bronchitis" / "bronchitis.mebn"
ANN = 0.655042

DYING_WINDOW = """
import os, sys, threading
from pathlib import Path
from fmebn.gui.session.worker import Worker
from fmebn.progress import report, watching

def work(keeper, store=Path(sys.argv[1])):
    from fmebn.gui.session.storage import open_store
    keeper.open(lambda: open_store(store))
    print("a library's chatter", flush=True)
    report("Hanging")
    threading.Event().wait()

def watch(stage, *_):
    if stage == "Hanging":
        threading.Timer(0.05, os._exit, [7]).start()

with watching(watch):
    Worker().call(work)
"""


def test_a_cancelled_edit_leaves_nothing_behind(bench):
    def edit(workspace):
        workspace.state("Smokes(bo)")
        while True:
            report("Working", 3, 4)

    bench.open(CHEST)
    bench.session.apply("Slow", edit)
    while bench.session.jobs.progress() != Progress("Working", 3, 4):
        bench.session.jobs.poll()
        time.sleep(0.001)
    bench.session.jobs.cancel()
    with pytest.raises(Cancelled, match="Slow was cancelled"):
        bench.finish()
    assert bench.belief("Bronchitis(ann)")["true"] == pytest.approx(ANN, abs=1e-6)


def test_reads_give_way_to_newer_ones_and_patient_ones_start_again(bench):
    def check():
        if started.is_set():
            return "checked"
        started.set()
        while True:
            report("Working")

    jobs, log, started = bench.session.jobs, [], threading.Event()
    jobs.submit(Job("check", check, log.append, log.append, patient=True))
    jobs.poll()
    assert started.wait(10)
    jobs.submit(Job("ask", lambda: "old", log.append, log.append, key="ask"))
    jobs.submit(Job("ask", lambda: "new", log.append, log.append, key="ask"))
    jobs.finish()
    assert log == ["new", "checked"]


def test_a_read_that_an_edit_overtakes_is_dropped(bench):
    seen = []
    bench.open(CHEST)
    bench.session.apply("Edit", lambda workspace: workspace.state("Smokes(bo)"))
    bench.session.read("Reading", lambda workspace: "stale", seen.append)
    with pytest.raises(ModelError):
        bench.do(Workspace.state, "Smokes(bo) = maybe")
    assert seen == []


@pytest.mark.parametrize(
    ("work", "said"), [(lambda _: 1 / 0, "ZeroDivisionError"), (lambda _: threading.Lock(), "cannot pickle")]
)
def test_a_fault_in_the_worker_comes_with_its_trace_and_spares_the_document(bench, work, said):
    bench.open(CHEST)
    with pytest.raises(RuntimeError, match=said) as caught:
        bench.read(work)
    assert "Traceback" in caught.value.__notes__[0]
    assert bench.belief("Bronchitis(ann)")["true"] == pytest.approx(ANN, abs=1e-6)


def test_edits_that_wait_for_a_dead_worker_do_not_reach_the_next(bench):
    lost = []
    bench.session.lost.connect(lambda error: lost.append(bench.session.snapshot.home.title))
    bench.open(CHEST)
    bench.session.run("Dying", lambda _: os._exit(1), print)
    bench.session.apply("Edit", partial(Workspace.retype, content="theory Stray", whole=True))
    bench.session.jobs.finish()
    assert lost == [CHEST.name] and len(bench.errors) == 2
    assert bench.theory.name == "Untitled" and not bench.session.snapshot.unsaved


def test_edits_and_saves_never_reach_a_document_that_is_opened_meanwhile(bench, tmp_path):
    (own := tmp_path / "own.mebn").write_text("theory Own")
    bench.open(own)
    bench.session.open(blank)
    bench.session.apply("Edit", partial(Workspace.retype, content="theory Stray", whole=True))
    bench.session.save(own)
    bench.session.jobs.finish()
    assert [type(each) for each in bench.errors] == [Cancelled] * 2
    assert own.read_text() == "theory Own" and bench.theory.name == "Untitled"


def test_a_busy_worker_ends_with_its_window_and_imports_nothing_from_the_folder(tmp_path):
    fmebn.open(store := tmp_path / "store").close()
    Path(tmp_path, "numpy.py").write_text("raise SystemExit")
    # The worker shares the window's stderr, so this returns only when both have ended.
    done = subprocess.run(
        [sys.executable, "-P", "-c", DYING_WINDOW, store], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (7, "a library's chatter\n")
    with fmebn.open(store) as kb:
        assert kb.is_empty()
