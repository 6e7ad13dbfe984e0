"""The real window under Xvfb: how soon a click is answered, and how long it ever stalls over 100,000 entities.

A stall is the longest time between two turns of Tk's event loop, from the start of an action to the end of its work.
"""

import tempfile
import time
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median

from benchmarks.scoring import alone, build, sighting
from benchmarks.timing import note_gap, print_row
from fmebn.gui.drawings.networks import Choice
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.session.worker import Worker
from fmebn.gui.views.importing import ImportSheet
from fmebn.ontology.names import Atom
from tests.gui.driver import Driver, virtual_display

ENTITIES = 100_000


def clicks(driver):
    """Return the seconds from each press on a state until the new beliefs are on the screen."""
    driver.click(driver.window.welcome.links["uav"])
    board, inquiry, seconds = driver.views["Network"].board, driver.desk.inquiry, []
    for state in ("Fighter", "RP", "EJA", "AEW") * 5:
        x, y = driver.shape(board, Choice(Atom("Type", ("aew",)), state))
        before, start = inquiry.outcome, time.perf_counter()
        for event in ("<Button-1>", "<ButtonRelease-1>"):
            board.event_generate(event, x=x - board.winfo_rootx(), y=y - board.winfo_rooty())
        while inquiry.outcome is before:
            driver.root.tk.dooneevent()
        driver.root.update()
        seconds.append(time.perf_counter() - start)
        assert inquiry.outcome.card("Type(aew)").belief[state] == 1
        driver.settle(0.5)
    return seconds


def browsing(driver, store):
    window, views = driver.window, driver.views

    def search(field, text):
        driver.enter(field, text)
        driver.settle(0.5)

    yield "Open the store", partial(driver.open, store)
    yield "Search the tree", lambda: [search(window.tree.search, text) for text in ("t4711", "")]
    yield "Complete a query", partial(search, window.query.entry, "Intention(t47")
    yield "Ask", partial(driver.ask, "Intention(t4711)")
    choice = Choice(Atom("Type", ("t4711",)), "Fighter")
    yield "Observe", lambda: driver.click(driver.shape(views["Network"].board, choice))
    yield "Undo and redo", partial(driver.press, "ctrl+z", "ctrl+y")
    yield "Explain", partial(driver.click, views["Results"].tools.buttons["Explanation"])
    yield "List the findings", partial(driver.go, "Findings")
    yield (
        "Filter them by text",
        lambda: [search(views["Findings"].search, text) for text in ("very agile", "in no finding", "")],
    )
    yield "Show the text", partial(driver.go, "Text")
    yield "Draw a scale and its readings", partial(driver.choose, Thing(Kind.SCALE, "Altitude"))
    yield "Rank every target in SPARQL", lambda: driver.click(driver.go("SPARQL").tools.buttons["Run"])
    yield (
        "Export the ranking",
        partial(by_file, driver, store.with_name("ranking.csv"), views["SPARQL"].tools, "Export…"),
    )
    yield "Check everything", partial(driver.press, "F7")


def editing(driver, folder):
    def fill(thing, **fields):
        driver.desk.visit(thing)
        driver.settle()
        driver.submit(**fields)

    def click(*buttons):
        for name in buttons:
            driver.click(driver.window.tools.buttons[name])

    def answer(button):
        driver.click(driver.sheet.buttons.buttons[button])

    def import_table():
        (table := folder / "motion.csv").write_text(
            "Target,RelativeMotion\n" + "".join(f"t{number},Leave\n" for number in range(ENTITIES))
        )
        ImportSheet(driver.desk, table)
        driver.settle()
        answer("Import")

    def update():
        pane = driver.go("SPARQL")
        pane.editor.put("INSERT {?t :seen true} WHERE {?t a :Target}")
        driver.click(pane.tools.buttons["Run"])

    def learn():
        driver.press("ctrl+l")
        driver.root.after(30_000, driver.session.jobs.cancel)
        answer("Learn")

    def subclass():
        fill(Thing(Kind.CLASS, ""), Name="Object")
        driver.desk.visit(Thing(Kind.CLASS, "Track"))
        driver.settle()
        driver.window.inspector.fields["Subclass of"].set("Object")
        driver.submit(Name="Track")

    def delete(thing):
        driver.desk.visit(thing)
        driver.desk.delete_selection()
        driver.settle()
        answer("Remove")

    def save_as(path):
        driver.session.save(path)
        driver.settle()

    yield "Rename a variable with no findings", partial(fill, Thing(Kind.VARIABLE, "Type", "Mission"), Name="Make")
    yield "Rename an entity", partial(fill, Thing(Kind.ENTITY, "t1", "Target"), Name="first")
    yield "Save", partial(click, "Save")
    yield "Import a table of 100,000 rows", import_table
    yield "Add 100,000 triples in SPARQL", update
    yield "Learn from the stored findings, and cancel after 30 s", learn
    yield "Rename a variable with 95,000 findings", partial(fill, Thing(Kind.VARIABLE, "RFV", "Signature"), Name="Hop")
    yield "Undo it, redo it and save", partial(click, "Undo", "Redo", "Save")
    yield "Delete a variable with 95,000 findings", partial(delete, Thing(Kind.VARIABLE, "RCS", "Signature"))
    yield "Rename the class of all the targets", partial(fill, Thing(Kind.CLASS, "Target"), Name="Track")
    yield "Give it a superclass", subclass
    yield "Save a copy as text", partial(save_as, folder / "copy.mebn")
    yield "Drop the edits, and open that copy", lambda: (driver.open(folder / "copy.mebn"), answer("Don't save"))
    yield "Start a new theory", partial(driver.press, "ctrl+n")


def by_file(driver, path, tools, button):
    with driver.choosing(path):
        driver.click(tools.buttons[button])


def longest_stall(driver, action):
    """Return that and the whole time. The driver's own waits for xdotool are left out."""
    stalls, last, timer, send = [0.0], time.perf_counter(), None, driver.send

    def tick():
        nonlocal last, timer
        stalls.append(time.perf_counter() - last)
        last, timer = time.perf_counter(), driver.root.after(1, tick)

    def sending(*arguments):
        nonlocal last
        send(*arguments)
        last = time.perf_counter()

    driver.send, start = sending, time.perf_counter()
    tick()
    action()
    driver.settle(0.02)
    driver.root.after_cancel(timer)
    driver.send = send
    for view in (driver.window.banner, driver.views["SPARQL"].message, driver.window.inspector.fault):
        assert not (view.winfo_manager() and str(view["style"]).startswith("error")), f"an error shows in {view}"
    return max(stalls), time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as name, virtual_display() as display, closing(Worker()) as worker:
        folder = Path(name)
        alone(build, str(folder / "store"), ENTITIES, sighting)
        driver = Driver(display, worker, folder / "first")
        seconds = clicks(driver)
        driver.close()
        print(f"A click on a UAV state: median {1e3 * median(seconds):.0f} ms, slowest {1e3 * max(seconds):.0f} ms\n")
        note_gap("a click on a state within 50 ms", 0.05 / max(seconds), 1)
        driver = Driver(display, worker, folder / "second")
        driver.patience = 1800
        print_row(f"With {ENTITIES:,} targets", "Longest stall, ms", "Until done, s", header=True)
        for work, action in chain(browsing(driver, folder / "store"), editing(driver, folder)):
            stall, whole = longest_stall(driver, action)
            print_row(work, f"{1e3 * stall:.0f}", f"{whole:.1f}")
            note_gap(f"the window stalls under 200 ms: {work}", 0.2 / stall, 1)
        driver.close()
