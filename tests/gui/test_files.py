"""What the window reads from files and writes to them, through its real dialogs."""

import csv
import shutil

import fmebn
from fmebn.gui.session.things import Kind, Thing
from tests.gui.driver import rows
from tests.support import EXAMPLES

CHEST = EXAMPLES / "bronchitis" / "bronchitis.mebn"


def test_each_view_exports_what_it_shows(driver, tmp_path):
    def exported(view, name):
        with driver.choosing(tmp_path / name):
            driver.click(driver.go(view).tools.buttons["Export…"])
        return (tmp_path / name).read_text(encoding="utf-8")

    driver.open(CHEST)
    assert "Smokes(p)" in exported("Diagram", "habit.svg")
    driver.ask("Bronchitis(ann)")
    assert "0.655" in exported("Network", "ann.svg")
    page = exported("Analysis", "why.html")
    assert "0.6550" in page and "<svg" in page
    driver.click(driver.go("SPARQL").tools.buttons["Run"])
    assert {row["e"].rpartition("#")[2] for row in csv.DictReader(exported("SPARQL", "who.csv").splitlines())} == {
        "ann",
        "bo",
        "cy",
    }
    driver.press("ctrl+n")
    assert not rows(driver.views["SPARQL"].listing)


def test_findings_are_added_retracted_and_saved_in_place(driver, tmp_path):
    driver.open(chest := shutil.copy(CHEST, tmp_path / "chest.mebn"))
    (tmp_path / "more.mebn").write_text("findings\n  Smokes(bo) = true\n  Smokes(cy) = false")
    with driver.choosing(tmp_path / "more.mebn"):
        driver.command("File", "Add findings…")
    view = driver.go("Findings")
    driver.enter(view.search, "Smokes(bo")
    driver.until(lambda: len(view.rows) < 3)
    driver.click(driver.row(view.listing.tree, str([row[0] for row in rows(view.listing)].index("Smokes(bo) = true"))))
    driver.press("Delete", "ctrl+s")
    assert [str(each.atom) for each in fmebn.load(chest).findings("Smokes")] == ["Smokes(cy)"]


def test_a_mapping_is_saved_and_opened_again(driver, tmp_path):
    (tmp_path / "habits.csv").write_text("Person,puffs\nbo,true\n")
    driver.open(CHEST)
    with driver.choosing(tmp_path / "habits.csv"):
        driver.press("ctrl+i")
    means = driver.sheet.rows["puffs"][0]
    driver.enter(means, "Smokes\n")
    with driver.choosing(tmp_path / "habits.toml"):
        driver.click(driver.sheet.buttons.buttons["Save the mapping…"])
    driver.enter(means, "Bronchitis\n")
    with driver.choosing(tmp_path / "habits.toml"):
        driver.click(driver.sheet.buttons.buttons["Open a mapping…"])
    assert ["2", "Smokes(bo) = true"] in rows(driver.sheet.listing)


def test_a_class_is_adopted_from_an_imported_ontology(driver, tmp_path):
    (tmp_path / "zoo.ttl").write_text(
        "@prefix zoo: <https://example.org/zoo#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        "zoo:Keeper a owl:Class . zoo:kim a zoo:Keeper ."
    )
    driver.open(CHEST)
    with driver.choosing(tmp_path / "zoo.ttl"):
        driver.command("File", "Import an ontology…")
    driver.choose(Thing(Kind.OWL_CLASS, "zoo:Keeper"))
    driver.click(driver.window.inspector.buttons.buttons["Use as a class"])
    assert Thing(Kind.ENTITY, "zoo:kim", "Keeper") in driver.window.tree.things.values()
