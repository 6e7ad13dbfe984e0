"""The real window, under an X server of its own, worked with a real pointer and keys."""

import os
import subprocess
import sys
from functools import partial

import pytest

import fmebn
from fmebn import limits
from fmebn.gui.drawings.fragments import Handle
from fmebn.gui.drawings.networks import Choice
from fmebn.gui.drawings.tables import Cell
from fmebn.gui.session import jobs
from fmebn.gui.session.curves import Corner
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.session.workspace import BLANK
from fmebn.ontology.names import Atom
from fmebn.progress import report
from tests.gui.driver import rows, texts
from tests.support import EXAMPLES

UAV, HARBOUR = EXAMPLES / "uav" / "uav.mebn", EXAMPLES / "harbour" / "harbour.mebn"
PATROL = 0.886091364377
"""An `expect` line of the UAV example."""

EITHER = """theory Either
fragment F
  Lung: bool ~ 0.1
  Tub: bool ~ 0.1
  Either: bool given Lung, Tub
    if Lung or Tub ~ 1
    else ~ 0
"""


def answer(driver):
    return dict(driver.desk.inquiry.outcome.answers[0].belief)


def create(driver, kind, **fields):
    driver.command("New", kind)
    driver.submit(**fields)
    assert not driver.window.inspector.fault.winfo_viewable(), driver.window.inspector.fault["text"]


def test_building_the_bronchitis_theory_from_nothing(driver, tmp_path, cli):
    driver.click(driver.window.welcome.buttons.buttons["New theory"])
    driver.submit(Name="Chest", Exponent="2")
    create(driver, "Class", Name="Person")
    create(driver, "Entity", Name="ann, bo, cy")
    create(driver, "Relation", Name="near", Classes="Person, Person")
    create(driver, "Fragment", Name="Habit", Ordinary_variables="p: Person")
    diagram = driver.views["Diagram"]
    driver.click(diagram.tools.buttons["+ Variable"])
    driver.submit(Name="Smokes")
    editor = driver.go("Distribution")
    driver.click(driver.shape(editor.table.painter, Cell(0, 0)))
    driver.type("0.3\t")
    assert editor.fault["text"] == "The row of Smokes sums to 0.8; add the missing 0.2"
    driver.type("0.7\n")

    create(driver, "Fragment", Name="Air", Ordinary_variables="p: Person, q: Person")
    for button, fields in (
        ("+ Context", {"Formula": "near(p, q)"}),
        ("+ Variable", {"Name": "Bronchitis"}),
        ("+ Input", {"Variable": "Smokes(q)"}),
    ):
        driver.click(diagram.tools.buttons[button])
        driver.submit(**fields)
    assert {"near(p, q)", "Smokes(q)", "Bronchitis(p)", "isA(q, Person)"} <= set(texts(diagram.board))
    driver.act(
        "mousemove",
        *driver.shape(diagram.board, Thing(Kind.VARIABLE, "Bronchitis", "Air")),
        "click",
        "--repeat",
        2,
        "--delay",
        10,
        1,
    )
    driver.click(editor.modes.buttons["Formula"])
    driver.click(editor.formula.text)
    driver.type("~ 1 - 0.9 * 0.6 ^ count(q: Smokes)\ndefault ~ 0.05")
    driver.click(editor.modes.buttons["Rules"])
    when, _, weight = editor.rules.lines[0]
    driver.enter(when, "any(q: Smokes)")
    driver.enter(weight, "0.5\n")
    assert "0.73" in texts(editor.table.painter)  # One smoker: half of 0.46, and half of 1.

    findings = driver.go("Findings")
    driver.enter(findings.entry, "near(ann, bo) to 0.9, near(ann, cy) to 0.4\n")
    driver.enter(driver.window.query.entry, "bro\tan\t\n")
    network = driver.views["Network"].board
    driver.click(driver.shape(network, Choice(Atom("Bronchitis", ("ann",)))))
    driver.enter(driver.window.inspector.finding.entry, "degrees {true: 0.8, false: 0.4}\n")
    results = driver.go("Results").page.painter
    assert "0.655042" in texts(results) and "65.5" in texts(network)

    steps = 0
    while driver.session.snapshot.undo:
        driver.press("ctrl+z")
        steps += 1
    assert driver.session.snapshot.theory == BLANK and not driver.session.snapshot.unsaved and steps == 15
    driver.press(*["ctrl+y"] * steps)
    assert "0.655042" in texts(results)

    saved = tmp_path / "my chest.mebn"
    with driver.choosing(saved):
        driver.press("ctrl+s")
    assert driver.root.title() == "my chest.mebn - fmebn"
    driver.press("ctrl+n")
    assert not driver.session.snapshot.theory.variables
    with driver.choosing(saved):
        driver.press("ctrl+o")
    driver.ask("Bronchitis(ann)")
    assert "0.655042" in texts(results)
    assert cli("query", saved, "-q", "Bronchitis(ann)", "--json").json["answers"] == {"Bronchitis(ann)": answer(driver)}
    assert (
        fmebn.load(saved).theory.signatures == fmebn.load(EXAMPLES / "bronchitis" / "bronchitis.mebn").theory.signatures
    )


def test_linking_moving_selecting_and_deleting_in_the_diagram(driver):
    driver.open(UAV)
    view, node = driver.views["Diagram"], partial(Thing, Kind.VARIABLE, within="Mission")
    at = partial(driver.shape, view.board)
    driver.click(at(node("Type")))
    driver.drag(at(Handle(node("Type"))), at(node("RelativeMotion")))
    assert list(driver.session.snapshot.theory.variables["RelativeMotion"].inputs) == ["Intention", "Type"]
    driver.drag(at(Handle(node("RelativeMotion"))), at(node("Intention")))
    assert "form a cycle" in driver.window.banner.text

    x, y = at(node("Intention"))
    driver.drag((x, y), (x + 150, y + 5))
    assert at(node("Intention")) == pytest.approx((x + 150, y + 5), abs=1)
    driver.click(view.tools.buttons["Arrange"])
    assert not driver.session.snapshot.placements
    zoom = view.board.zoom
    driver.act("mousemove", x, y, "keydown", "ctrl", "click", 5, "keyup", "ctrl")
    assert view.board.zoom < zoom

    box = view.diagram.box(node("Intention"))
    driver.drag(driver.point(view.board, (box.left - 30, box.top)), at(node("Intention")))
    driver.act("mousemove", *at(node("RelativeHeight")), "keydown", "shift", "click", 1, "keyup", "shift")
    assert set(driver.session.selection) == {node("Intention"), node("RelativeHeight")}
    driver.press("Delete")
    assert len(driver.session.snapshot.theory.variables) == 11
    driver.click(driver.sheet.buttons.buttons["Remove"])
    assert len(driver.session.snapshot.theory.variables) == 9


def test_text_and_diagram_show_one_document(driver):
    driver.open(HARBOUR)
    driver.choose(Thing(Kind.FRAGMENT, "Watchlist"))
    editor = driver.go("Text").editor
    editor.text.focus_set()
    driver.press("End")
    driver.type("\n  Wanted(p): boool")
    driver.until(lambda: driver.views["Problems"].problems)
    assert editor.text.get(*editor.text.tag_ranges("fault")) == "Wanted"
    assert "Suspect(p)" in texts(driver.go("Diagram").board)
    problems = driver.go("Problems").listing
    assert "did you mean 'bool'" in rows(problems)[0][2]
    driver.click(driver.row(problems.tree, "0"))
    driver.press("End", "BackSpace", "BackSpace")
    driver.type("l")
    assert "Wanted(p)" in texts(driver.go("Diagram").board)


def test_findings_by_click_reading_words_and_slider(driver):
    driver.click(driver.window.welcome.links["uav"])
    board, height = driver.views["Network"].board, Atom("Height", ("contact1",))
    assert answer(driver)["Patrol"] == pytest.approx(PATROL)
    outline = [each.points for each in board.shapes if each.outline]
    driver.click(driver.shape(board, Choice(Atom("Type", ("aew",)), "Fighter")))
    assert answer(driver)["Patrol"] < 0.8 and [each.points for each in board.shapes if each.outline] == outline
    driver.click(driver.shape(board, Choice(Atom("Type", ("aew",)), "Fighter")))
    assert answer(driver)["Patrol"] == pytest.approx(PATROL)

    driver.ask("Height(contact1)")
    driver.click(driver.shape(board, Choice(height)))
    inspector = driver.window.inspector
    driver.enter(inspector.finding.entry, "11 km\n")
    assert answer(driver)["medium"] == pytest.approx(0.694593962088)
    driver.enter(inspector.finding.entry, "25000\n")
    assert "off the scale Altitude" in inspector.fault["text"]
    driver.click(inspector.finding.word)
    driver.press("Return")
    assert inspector.finding.entry.get() == "very low"
    slider = inspector.finding.sliders["high"]
    x, y = driver.spot(slider)
    driver.drag((slider.winfo_rootx() + round(slider.coords()[0]), y), (x + 300, y))
    assert "high: 1}" in inspector.finding.entry.get()
    driver.click(inspector.buttons.buttons["Retract"])
    assert answer(driver) == pytest.approx({"low": 0.17375, "medium": 0.46375, "high": 0.3625})


def test_impossible_findings_are_named_and_can_be_taken_back(driver, tmp_path):
    (tmp_path / "either.mebn").write_text(EITHER)
    driver.open(tmp_path / "either.mebn")
    driver.ask("Either")
    view = driver.views["Network"]
    for name, state in (("Either", "true"), ("Lung", "false"), ("Tub", "false")):
        driver.click(driver.shape(view.board, Choice(Atom(name, ()), state)))
    assert all(each in view.warning["text"] for each in ("cannot all hold", "Either()", "Lung()", "Tub()"))
    assert texts(driver.views["Results"].page.painter) == []
    driver.click(driver.shape(view.board, Choice(Atom("Lung", ()), "false")))
    assert not view.warning.winfo_viewable()
    assert driver.desk.inquiry.outcome.card("Lung()").belief["true"] == 1


def test_odd_names_are_shown_and_completed_as_they_are(driver, tmp_path):
    names = ["Tank 1", "50%", "a>b", '{[$x] "\\', "=1+1", "坦克"]
    kb = fmebn.load()
    kb.load_text('theory T\nentity E\nfragment F(e: E)\n  V(e): {"(1,999, 20]", "very high", "01", "1", "{"}')
    kb.add_entities("E", names)
    kb.save(tmp_path / "odd.mebn")
    driver.open(tmp_path / "odd.mebn")
    tree = driver.window.tree
    assert {tree.tree.item(item, "text") for item, thing in tree.things.items() if thing.kind is Kind.ENTITY} == set(
        names
    )
    assert {row[0] for row in rows(driver.go("Findings").listing)} == {str(each) for each in kb.statements()}
    driver.enter(driver.window.query.entry, "V($x\t\n")
    board = driver.views["Network"].board
    driver.click(driver.shape(board, Choice(Atom("V", (names[3],)), "01")))
    assert answer(driver) == {"(1,999, 20]": 0, "very high": 0, "01": 1, "1": 0, "{": 0}
    assert f"V({names[3]})" in texts(board)


def test_an_approximate_answer_says_so_everywhere(driver, monkeypatch):
    driver.open(HARBOUR)
    monkeypatch.setattr(limits, "PLAN_CELLS", 4)
    driver.ask("Threat(mar:aurora, 1)")
    assert "approximate: ±" in driver.views["Network"].warning["text"]
    assert any("approximate: ±" in each for each in texts(driver.views["Results"].page.painter))
    assert "approximate: ±" in driver.go("Timeline").caption["text"]


def test_dragging_a_corner_and_pasting_a_table(driver):
    driver.open(HARBOUR)
    driver.choose(Thing(Kind.SCALE, "Knots"))
    view = driver.views["Scales"]
    assert sum(view.counts) == 1

    def drag(corner, reading):
        x, y = driver.shape(view.painter, corner)
        driver.drag((x, y), (driver.point(view.painter, view.axes(view.scale).point(reading, 0))[0], y))

    drag(Corner(2, 1), 30)
    assert driver.session.snapshot.theory.scales[0].terms[2].parameters == (16, 30)
    drag(Corner(2, 0), 26)
    assert "leave a gap" in driver.window.banner.text and view.scale.terms[2].parameters == (16, 30)

    driver.choose(Thing(Kind.VARIABLE, "Speed", "Motion"))
    editor = driver.go("Distribution")
    driver.root.clipboard_clear()
    driver.root.clipboard_append("1\t2\t1\n6\t1\t1\n")
    driver.click(driver.shape(editor.table.painter, Cell(0, 0)))
    driver.press("ctrl+v")
    assert "sums to 4" in editor.fault["text"]
    driver.click(editor.tools.buttons["Normalise"])
    table = driver.session.snapshot.theory.variables["Speed"].distribution
    assert [row.probabilities for row in table.rows] == [(0.25, 0.5, 0.25), (0.75, 0.125, 0.125)]


def test_analyses_are_one_click_away(driver):
    driver.open(EXAMPLES / "air-id" / "air-id.mebn")
    driver.ask("Identity(a1)")
    page = driver.views["Analysis"].page.painter
    for name, shown in (
        ("Explanation", {"0.6000", "0.7843", "+0.1843"}),
        ("bel*", {"bel*", "0.7843"}),
        ("What to observe", {"Intelligence(a1)"}),
        ("Compare scenarios", {"Story", "0.7843"}),
    ):
        driver.click(driver.views["Results"].tools.buttons[name])
        assert shown <= set(texts(page)), name


def test_importing_a_table_learning_from_it_and_asking_in_sparql(driver, tmp_path):
    (tmp_path / "coins.mebn").write_text("theory Coins\nentity Toss\nfragment F(t: Toss)\n  Heads(t): bool")
    lines = [f"t{number};{'true' if number % 4 else 'false'}" for number in range(120)]
    (tmp_path / "tosses.csv").write_text("\n".join(["Toss;side", *lines, "t120;maybe"]))
    driver.open(tmp_path / "coins.mebn")
    with driver.choosing(tmp_path / "tosses.csv"):
        driver.press("ctrl+i")
    sheet = driver.sheet
    driver.enter(sheet.rows["side"][0], "Heads\n")
    assert rows(sheet.listing)[0][0] == "122" and sheet.buttons.buttons["Import"].instate(["disabled"])
    driver.click(sheet.skipping)
    driver.click(sheet.buttons.buttons["Import"])

    driver.press("ctrl+l")
    driver.click(driver.sheet.method)
    driver.press("Down", "Return")
    driver.click(driver.sheet.buttons.buttons["Learn"])
    assert "0.75" in texts(driver.views["Distribution"].table.painter)

    pane = driver.go("SPARQL")
    driver.click(pane.tools.buttons["Run"])
    assert [row[1] for row in rows(pane.listing)] == ["1"] * 90 + ["0"] * 10
    driver.click(pane.pager.buttons["Next"])
    assert len(rows(pane.listing)) == 20
    for text, said in (("SELECT WHERE", "syntax error"), ("INSERT DATA {:extra a :Toss}", "1 triples added")):
        driver.click(pane.editor.text)
        driver.press("ctrl+a")
        driver.type(text)
        driver.press("ctrl+Return")
        assert said in pane.message["text"]
    assert len(pane.history) == 3 and driver.session.snapshot.undo == "SPARQL update"


def test_slow_work_shows_progress_and_can_be_cancelled(driver):
    def endless(workspace):
        while True:
            report("Thinking", 1, 2)

    driver.session.apply("Slow work", endless)
    status = driver.window.status
    while not status.cancel.winfo_viewable():
        driver.root.update()
    driver.click(status.cancel)
    assert status.message["text"] == "Slow work was cancelled"


def test_a_query_that_cannot_be_cancelled_is_stopped_by_force_and_the_work_recovered(driver, monkeypatch):
    monkeypatch.setattr(jobs, "STUCK_SECONDS", 0.1)
    driver.open(UAV)
    driver.submit(Exponent="3")
    driver.window.filing.keeping.flush()
    pane, cancel, numbers = driver.go("SPARQL"), driver.window.status.cancel, " ".join(map(str, range(300)))
    pane.editor.put(f"SELECT (COUNT(*) AS ?n) {{ {' '.join(f'VALUES ?{each} {{{numbers}}}' for each in 'abcde')} }}")

    def click_once(is_there, widget):
        while not is_there():
            driver.root.update()
        driver.send("mousemove", *driver.spot(widget()), "click", 1)

    pane.run()
    click_once(lambda: (driver.session.jobs.progress(0.5) or [""])[0] == "Running the query", lambda: cancel)
    click_once(lambda: cancel["text"] == "Stop by force", lambda: cancel)
    click_once(lambda: driver.sheet and driver.sheet.winfo_viewable(), lambda: driver.sheet.buttons.buttons["Stop"])
    driver.settle()
    assert driver.window.banner.text.startswith("uav.mebn was closed, as the work was stopped by force")
    driver.click(driver.window.banner.buttons["Recover"])
    assert driver.session.snapshot.theory.exponent == 3 and driver.session.snapshot.home.path == UAV


def test_save_as_writes_nothing_if_the_worker_dies_while_its_dialog_is_open(driver, tmp_path, monkeypatch):
    def choose(**_):
        driver.session.run("Dying", lambda _: os._exit(1), print)
        driver.settle()
        return path

    (path := tmp_path / "either.mebn").write_text(EITHER)
    driver.open(path)
    monkeypatch.setattr("tkinter.filedialog.asksaveasfilename", choose)
    driver.press("ctrl+shift+s")
    driver.click(driver.window.banner.buttons["Reopen"])
    assert path.read_text() == EITHER and driver.session.snapshot.theory.name == "Either"


def test_unsaved_work_and_outside_edits_are_noticed(driver, tmp_path):
    path = tmp_path / "either.mebn"
    path.write_text(EITHER)
    driver.open(path)
    driver.submit(Exponent="3")
    driver.press("ctrl+q", "ctrl+z", "Escape")
    assert driver.sheet is None and driver.session.snapshot.unsaved
    path.write_text(EITHER.replace("Tub", "Other"))
    driver.window.filing.watching.flush()
    driver.settle()
    driver.click(driver.window.banner.buttons["Reload"])
    driver.click(driver.sheet.buttons.buttons["Don't save"])
    assert "Other" in driver.session.snapshot.theory.variables


def test_with_no_display_one_sentence_says_what_is_needed(driver):
    environment = {key: value for key, value in driver.environment.items() if key != "DISPLAY"}
    done = subprocess.run(
        [sys.executable, "-m", "fmebn", "gui"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1 and "needs a display" in done.stderr and "Traceback" not in done.stderr


def test_with_no_tk_one_sentence_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "tkinter", None)
    status, _, message = cli("gui")
    assert status == 1 and "python3-tk" in message
