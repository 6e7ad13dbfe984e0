"""Killed writers, full disks, interruptions, and several processes on one store."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import fmebn
from fmebn import StoreError, limits
from fmebn.errors import Cancelled
from fmebn.files import write_atomically
from fmebn.progress import watching
from fmebn.store.embedded import MARKER, EmbeddedStore
from tests.store.kills import kill_writers
from tests.store.support import FLEET, content, fleet, said
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, limits and locks")


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STORE_WAIT_SECONDS", 0.05)
    with fleet(tmp_path / "my store") as kb:
        kb.observe("Speed(a) = 3")
    return tmp_path / "my store"


def python(script, *arguments, **options):
    command = [sys.executable, "-c", f"import fmebn, sys\n{script}", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)


def test_killed_writers_lose_and_tear_nothing(tmp_path):
    assert kill_writers(tmp_path / "store", 6) >= 4


@pytest.mark.parametrize("left", [[], ["LOCK", "LOG"]])
def test_a_store_whose_creation_was_cut_short_is_empty(tmp_path, left):
    for name in (MARKER, *left):
        (tmp_path / name).touch()
    with fmebn.load(tmp_path) as kb:
        assert kb.document().theory is None
    with fleet(tmp_path) as kb:
        assert kb.theory.name == "Fleet"


def test_a_full_disk_leaves_the_store_and_files_whole(store):
    """A limit on the size of files makes writes fail midway, as a full disk does."""
    saved = store.with_name("saved.nq")
    saved.write_text("old")
    script = """
import resource
kb = fmebn.open(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
for work in (lambda: kb.backup(sys.argv[2]), lambda: kb.observe(*(f"Speed({n}) = 9" for n in ["a", *range(500)]))):
    try:
        work()
    except fmebn.StoreError as error:
        print(error)
print(*kb.statements("Speed"))
"""
    lines = python(script, store, saved).communicate()[0].splitlines()
    assert ["cannot be written" in line for line in lines] == [True, True, False] and lines[2] == "Speed(a) = 3"
    assert saved.read_text() == "old" and sorted(store.parent.iterdir()) == [store, saved]
    with fmebn.open(store) as kb:
        assert said(kb, "Speed") == ["Speed(a) = 3"]
        kb.observe("Speed(a) = 4")


def test_a_read_only_store_answers_and_refuses_edits(store):
    script = """
import os
from fmebn.knowledge_base import load
load(sys.argv[2]).query("Hostile(a)")  # Everything is imported before the rights go.
if os.geteuid() == 0:
    os.seteuid(65534)
with load(sys.argv[1]) as kb:
    print(kb.assuming("Speed(a) = 30").query("Speed(a)")["fast"])
for work in (lambda: fmebn.open(sys.argv[1]), lambda: fmebn.open(sys.argv[1] + "/new"), lambda: kb.backup("x")):
    try:
        work()
    except fmebn.FmebnError as error:
        print(error)
"""
    with tempfile.TemporaryDirectory() as folder:  # The folders of pytest are closed to other users.
        copy = Path(shutil.copytree(store, Path(folder, "store")))
        for path in (*copy.iterdir(), copy, copy.parent):
            path.chmod(0o555)
        lines = python(script, copy, store).communicate()[0].splitlines()
    assert lines[0] == "1.0" and all("Permission denied" in line for line in lines[1:3]) and len(lines) == 4


@pytest.mark.parametrize("landed", [False, True])
def test_ctrl_c_beside_the_write_leaves_answers_true_to_the_store(store, monkeypatch, landed):
    class Interrupting:
        def __getattr__(self, name):
            return getattr(real, name)

        def update(self, *arguments, **options):
            if landed:
                real.update(*arguments, **options)
            raise KeyboardInterrupt

    with fmebn.open(store) as kb:
        real = kb.quads.rdf
        assert kb.query("Escorts(a, a)")["true"] == pytest.approx(0.2) and kb.entities("Ship") == ["a"]
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(EmbeddedStore, "rdf", Interrupting())
            kb.load_text(FLEET.replace("escorts ~ 0.2", "escorts ~ 0.6") + "findings\n  Ship: b\n")
        assert kb.query("Escorts(a, a)")["true"] == pytest.approx(0.6 if landed else 0.2)
        assert kb.entities("Ship") == (["a", "b"] if landed else ["a"])


def test_a_cancelled_load_changes_nothing(store):
    def cancel(stage, done, total):
        if done:
            raise Cancelled("stopped")

    with fmebn.open(store) as kb:
        before = content(kb)
        with watching(cancel), pytest.raises(Cancelled):
            kb.add_entities("Ship", range(9000))
        assert content(kb) == before


def test_ctrl_c_during_a_save_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    write_atomically(path := tmp_path / "model.mebn", "old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_second_process_is_told_who_holds_the_store_until_that_one_dies(store, cli):
    script = "kb = fmebn.open(sys.argv[1]); kb.announce('http://127.0.0.1:7/sparql'); print(flush=True); input()"
    with python(script, store) as holder:
        holder.stdout.readline()
        for run in (cli("query", store, "-q", "Hostile(a)"), cli("load", store, "-f", "Speed(a) = 4")):
            assert run.status == 1 and f"process {holder.pid} " in run.err
            assert "for writing; ask it at http://127.0.0.1:7/sparql" in run.err
        holder.kill()
    assert cli("load", store, "-f", "Speed(a) = 4").status == 0
    assert not list(store.glob("holder*"))


def test_a_second_process_waits_for_its_turn(store, monkeypatch):
    monkeypatch.setattr(limits, "STORE_WAIT_SECONDS", 60)
    script = "kb = fmebn.open(sys.argv[1]); print(flush=True); sys.stdin.read(); kb.observe('Speed(a) = 7')"
    with python(script, store) as holder:
        holder.stdout.readline()
        with watching(lambda *_: holder.stdin.close()), fmebn.open(store) as kb:
            assert said(kb, "Speed") == ["Speed(a) = 7"]


def test_readers_share_a_store_and_leave_it_untouched(store):
    files = {path: path.stat().st_mtime_ns for path in store.iterdir()}
    with fmebn.load(store) as first, fmebn.open(store, read_only=True) as second:
        first.observe("Speed(a) = 30")
        assert said(second, "Speed") == ["Speed(a) = 3"]
        with pytest.raises(StoreError, match="reading only"):
            second.observe("Speed(a) = 30")
        with pytest.raises(StoreError, match=r"this very process .* for reading"):
            fmebn.open(store)
    assert {path: path.stat().st_mtime_ns for path in store.iterdir()} == files


def test_a_dropped_knowledge_base_lets_go(store):
    fmebn.open(store).query("Hostile(a)")
    with fmebn.open(store) as kb:
        assert kb.entities("Ship") == ["a"]
    with pytest.raises(StoreError, match="closed"):
        kb.observe("Speed(a) = 4")


def test_what_is_not_a_store_is_left_alone(store):
    (notes := store.with_name("notes.txt")).write_text("mine")
    for path, message in (
        (store.parent, "holds other files"),
        (notes, "not a store"),
        ("http://127.0.0.1:7/", "endpoint"),
    ):
        with pytest.raises(StoreError, match=message):
            fmebn.open(path)
    with pytest.raises(StoreError, match="not a store"):
        fmebn.load(store.parent)
    assert sorted(store.parent.iterdir()) == [store, notes]


@pytest.mark.parametrize("pattern", ["CURRENT", "MANIFEST-*", "*.sst"])
def test_a_damaged_store_is_an_error_and_never_an_empty_one(store, pattern):
    for path in store.glob(pattern):
        path.unlink()
    for opening in (fmebn.load, fmebn.open):
        with pytest.raises(StoreError):
            opening(store).query("Hostile(a)")


def test_saving_to_a_pipe_leaves_it_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, "text")
    assert os.read(reader, 9) == b"text" and pipe.is_fifo()
    os.close(reader)
