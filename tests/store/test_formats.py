"""Backups, and files of format 1 as they were written once."""

import gzip
from pathlib import Path

import pytest

import fmebn
from fmebn import ModelError, StoreError
from fmebn.store.embedded import MARKER
from tests.store.support import content, fleet, said, turtle

FORMAT_1 = Path(__file__).parent / "format-1"
DUMP = gzip.decompress((FORMAT_1 / "fleet.nq.gz").read_bytes())


@pytest.mark.parametrize("name", ["fleet.mebn", "fleet.ttl", "fleet.owl.gz", "fleet.nq.gz"])
def test_files_of_format_1_still_open(name):
    kb = fmebn.load(FORMAT_1 / name)
    assert kb.query("Hostile(a)")["true"] == pytest.approx(0.7, abs=1e-12)
    assert said(kb) == said(fmebn.load(FORMAT_1 / "fleet.mebn")) and kb.check().passed


def test_a_dump_of_format_1_can_still_be_edited(tmp_path):
    with fmebn.open(tmp_path) as kb:
        kb.restore(FORMAT_1 / "fleet.nq.gz")
        assert kb.findings("Speed", entity="a")[0].at[:2] == ("fleet.mebn", 31)
        before = said(kb)
        kb.load(FORMAT_1 / "fleet.mebn")
        assert said(kb) == before
        kb.retract("Speed(a, noon)")
        assert kb.query("Hostile(a)")["true"] == pytest.approx(0.8)


def test_a_backup_restores_every_quad_and_is_reproducible(tmp_path):
    kb = fleet()
    kb.load(turtle(tmp_path, ':a rdfs:label "A\\n\\"é\\""@pt; ex:seen [ex:at 0.5].'))
    kb.observe("Speed(a) = 1e-300", "Speed(b) = 0.123456789012345", "crewOf(kim, a) to 0.3", scenario="Día 1")
    kb.backup(first := tmp_path / "first.nq.gz")
    with fmebn.open(tmp_path / "store") as copy:
        copy.restore(first)
    with fmebn.load(tmp_path / "store") as copy:
        assert content(copy) == content(kb)
        assert [each.evidence.value for each in copy.findings()] == [1e-300, 0.123456789012345]
        copy.backup(second := tmp_path / "second.nq.gz")
    assert first.read_bytes() == second.read_bytes()


def test_restoring_replaces_only_when_told():
    kb = fleet()
    kb.observe("Speed(z) = 3", scenario="Old")
    with pytest.raises(StoreError, match="not empty"):
        kb.restore(FORMAT_1 / "fleet.nq.gz")
    kb.restore(FORMAT_1 / "fleet.nq.gz", replace=True)
    assert content(kb) == content(fmebn.load(FORMAT_1 / "fleet.nq.gz")) and kb.scenarios == ["Monday"]


def test_a_backup_survives_an_editor(tmp_path):
    (path := tmp_path / "Edited Copy.NQ").write_bytes(b"\xef\xbb\xbf" + DUMP.replace(b"\n", b"\r\n"))
    assert content(fmebn.load(path)) == content(fmebn.load(FORMAT_1 / "fleet.nq.gz"))


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (DUMP[: DUMP.rindex(b"\n", 0, -1) + 1], "cut short"),
        (DUMP[:-30], "not a whole N-Quads backup"),
        (b"<urn:a> <urn:b> <urn:c> .", "not a backup"),
        (DUMP.replace(b'formatVersion> "1"', b'formatVersion> "2"'), "format version 2; this fmebn reads up to 1"),
        (DUMP.replace(b"#namespace>", b"#space>"), "needs one fm:namespace"),
    ],
    ids=range(5),
)
def test_a_bad_backup_changes_nothing(tmp_path, damaged, message):
    (path := tmp_path / "bad.nq").write_bytes(damaged)
    kb = fleet()
    before = content(kb)
    with pytest.raises(ModelError, match=message):
        kb.restore(path, replace=True)
    assert content(kb) == before


def test_a_newer_store_or_file_is_refused_by_name(tmp_path):
    fleet(store := tmp_path / "store").close()
    (store / MARKER).write_text("2\n")
    files = {path: path.read_bytes() for path in store.iterdir()}
    (newer := tmp_path / "newer.ttl").write_text(
        (FORMAT_1 / "fleet.ttl").read_text().replace("formatVersion 1", "formatVersion 2")
    )
    (text := tmp_path / "newer.mebn").write_text("format 1\ntheory Now")
    assert fmebn.load(text).theory.name == "Now"
    text.write_text("format 2\ntheory Later {{{")
    with pytest.raises(ModelError, match=r"newer\.mebn:1: this has format version 2"):
        fmebn.load(text)
    for opening, path in ((fmebn.open, store), (fmebn.load, store), (fmebn.load, newer)):
        with pytest.raises(ModelError, match=f"{path.name}: this has format version 2"):
            opening(path)
    assert {path: path.read_bytes() for path in store.iterdir()} == files
