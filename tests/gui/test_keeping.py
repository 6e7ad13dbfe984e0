"""Saving, stores and recovery, with no display."""

import shutil
from functools import partial

import pytest

import fmebn
from fmebn import limits
from fmebn.errors import StoreError
from fmebn.gui.session import modelling
from fmebn.gui.session.browsing import outline, statements_page
from fmebn.gui.session.recovery import Recovery
from fmebn.gui.session.storage import open_store
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.session.workspace import Workspace
from tests.gui.conftest import Bench
from tests.support import EXAMPLES

CHEST = EXAMPLES / "bronchitis" / "bronchitis.mebn"
ANN = 0.655042


@pytest.fixture
def chest(tmp_path):
    return shutil.copy(CHEST, tmp_path / "a chest.mebn")


@pytest.fixture
def store(tmp_path):
    with fmebn.open(tmp_path / "store") as kb:
        kb.load(CHEST)
        kb.add_entities("Person", [f"p{number}" for number in range(2500)])
    return tmp_path / "store"


def opened(bench, store):
    bench.session.open(partial(open_store, store))
    bench.finish()


def test_typed_text_is_saved_as_typed(bench, chest):
    bench.open(chest)
    text = bench.text.replace("~ 0.3", "~    0.25   # spaced out")
    bench.do(Workspace.retype, text, True)
    bench.save()
    assert chest.read_text() == text and not bench.session.snapshot.unsaved
    bench.undo()
    assert bench.session.snapshot.unsaved


def test_a_file_with_errors_opens_to_be_mended(bench, chest):
    chest.write_bytes(b"\xef\xbb\xbf" + CHEST.read_bytes().replace(b"~ 0.3", b"~ 1.3").replace(b"\n", b"\r\n"))
    bench.open(chest)
    assert [each.at.line for each in bench.session.snapshot.faults] == [11]
    bench.do(Workspace.retype, bench.text.replace("~ 1.3", "~ 0.3"), True)
    assert bench.belief("Bronchitis(ann)")["true"] == pytest.approx(ANN, abs=1e-6)


def test_an_outside_edit_is_not_overwritten_unasked(bench, chest):
    bench.open(chest)
    bench.do(Workspace.state, "Smokes(bo)")
    chest.write_text("theory Theirs")
    bench.save()
    assert chest.read_text() == "theory Theirs"
    bench.agree()
    assert "Smokes(bo) = true" in chest.read_text()


def test_a_failed_save_or_open_keeps_the_work(bench, chest, tmp_path):
    bench.open(chest)
    bench.do(Workspace.state, "Smokes(bo)")
    with pytest.raises(StoreError, match="cannot be written"):
        bench.save(tmp_path / "absent" / "chest.mebn")
    with pytest.raises(StoreError, match="cannot be read"):
        bench.open(tmp_path / "absent.mebn")
    assert bench.session.snapshot.unsaved and bench.session.snapshot.home.path == chest


def test_a_foreign_file_is_never_saved_over(bench, tmp_path):
    fmebn.load(CHEST).save(tmp_path / "chest.ttl")
    bench.open(tmp_path / "chest.ttl")
    assert bench.session.snapshot.home.path is None


def test_text_that_moves_away_from_its_import_takes_the_ontology_along(bench, tmp_path):
    bench.open(EXAMPLES / "harbour" / "harbour.mebn")
    bench.do(Workspace.retype, bench.text + "# more\n", True)
    bench.save(tmp_path / "moved.mebn")
    assert fmebn.load(tmp_path / "moved.mebn").query("Threat(mar:aurora, 1)")["high"] == pytest.approx(0.0911, abs=1e-4)


def test_a_store_changes_only_when_saved_and_undo_goes_back_past_that(bench, worker, store):
    def stored(atom):
        bench.session.close()
        with fmebn.load(store) as kb:
            return kb.query(atom)["true"], kb.document().placements

    opened(bench, store)
    bench.do(Workspace.state, "Smokes(p7)")
    assert stored("Smokes(p7)") == (pytest.approx(0.3), ())

    bench.__init__(worker)
    opened(bench, store)
    bench.do(modelling.place, "Habit", {Thing(Kind.VARIABLE, "Smokes"): (5, 6)})
    bench.do(modelling.put_formula, "Smokes", "~ 0.125")
    bench.do(Workspace.state, "Smokes(p7)")
    bench.save()
    assert bench.belief("Smokes(p7)")["true"] == 1
    bench.undo()
    bench.save()
    probability, (placement,) = stored("Smokes(p7)")
    assert (probability, placement.x) == (0.125, 5)


def test_typed_text_is_kept_although_the_store_respells_an_imported_number(bench, tmp_path):
    (tmp_path / "own.ttl").write_text("<urn:a> <urn:speed> 15.0 .")
    (path := tmp_path / "own.mebn").write_text(text := 'theory   Own\nimport "own.ttl"\n')
    bench.open(path)
    bench.do(Workspace.retype, text := text + "entity   Ship\n", True)
    bench.save()
    assert path.read_text() == text


def test_edits_outlive_a_store_that_cannot_be_written(bench, store):
    def refuse(*_):
        raise fmebn.StoreError("the disk is full")

    opened(bench, store)
    bench.do(Workspace.state, "Smokes(p1) = true")
    bench.read(lambda workspace: setattr(workspace.store, "apply", refuse))
    with pytest.raises(fmebn.StoreError, match="disk is full"):
        bench.save()
    bench.read(lambda workspace: delattr(workspace.store, "apply"))
    assert bench.session.snapshot.unsaved and bench.belief("Smokes(p1)")["true"] == 1
    bench.save()
    bench.session.close()
    assert fmebn.load(store).query("Smokes(p1)")["true"] == 1


def test_a_large_store_is_paged_and_searched(bench, store):
    opened(bench, store)
    assert "findings" not in bench.text
    (person,) = next(row for row in bench.read(lambda w: outline(w, "")) if row.label == "Classes").children
    assert len(person.children) == 51 and person.children[-1].thing is None
    (person,) = bench.read(lambda w: outline(w, "P2499"))[1].children
    assert [row.label for row in person.children] == ["p2499"]
    page = bench.read(lambda w: statements_page(w, "", 0, 100))
    assert len(page.rows) == 100 and page.total is None
    assert [str(each) for each in bench.read(lambda w: statements_page(w, "to 0.9", 0, 100)).rows] == [
        "near(ann, bo) to 0.9"
    ]
    bench.do(Workspace.retype, bench.text + "findings\n  Smokes(bo)", False)
    assert "stay in the store" in bench.session.snapshot.faults[0].message


@pytest.mark.parametrize("search", ["Person", "erson: "])
def test_pages_hold_every_statement_once(bench, store, search):
    opened(bench, store)
    pages = [bench.read(lambda w, start=start: statements_page(w, search, start, 400)) for start in range(0, 2600, 400)]
    assert len({str(each) for page in pages for each in page.rows}) == sum(len(page.rows) for page in pages) == 2503


def test_a_long_file_keeps_its_statements_when_its_theory_is_retyped(bench, chest, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_STATEMENTS", 3)
    bench.open(chest)
    assert "findings" not in bench.text
    bench.do(Workspace.retype, bench.text + "# checked\n", False)
    bench.save()
    assert fmebn.load(chest).query("Bronchitis(ann)")["true"] == pytest.approx(ANN, abs=1e-6)


@pytest.mark.parametrize("kind", ["file", "store"])
def test_unsaved_work_outlives_a_crash(bench, worker, chest, store, tmp_path, kind):
    crashing = Bench(worker)
    crashing.open(chest) if kind == "file" else opened(crashing, store)
    crashing.do(Workspace.retract, "Bronchitis(ann)")
    crashing.do(modelling.put_formula, "Smokes", "~ 0.125")
    typed = crashing.text + "fragment Half("
    crashing.do(Workspace.retype, typed, kind == "file")
    dying, recovery = Recovery(crashing.session, tmp_path / "kept"), Recovery(bench.session, tmp_path / "kept")
    dying.keep()
    crashing.finish()
    assert not list(recovery.leftovers())  # Its window is still running.
    crashing.session.close()
    dying._lock.release(force=True)

    (leftover,) = recovery.leftovers()
    recovery.restore(leftover)
    bench.finish()
    assert bench.text == typed and bench.belief("Smokes(bo)")["true"] == pytest.approx(0.125)
    assert bench.session.snapshot.unsaved and bench.session.snapshot.home.path == (chest if kind == "file" else store)
    recovery.close()
    assert not list((tmp_path / "kept").iterdir())


@pytest.mark.parametrize("leave", [Bench.save, lambda bench: bench.open(CHEST)])
def test_the_recovery_copy_goes_with_the_changes_that_it_holds(bench, chest, tmp_path, leave):
    recovery = Recovery(bench.session, tmp_path / "kept")
    bench.open(chest)
    bench.do(Workspace.state, "Smokes(bo)")
    recovery.keep()
    bench.finish()
    assert list(tmp_path.glob("kept/*.unsaved"))
    leave(bench)
    bench.do(Workspace.state, "Smokes(cy)")
    assert recovery.abandon() is None
