"""The real window under Xvfb: how soon a click is answered, and how long it ever stalls over 100,000 entities.

A stall is the longest time between two turns of Tk's event loop, from the start of an action to the end of its work.
"""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.scoring import alone, build, sighting
from benchmarks.timing import note_gap, print_row
from fmebn.gui.drawings.networks import Choice
from fmebn.gui.session.things import Kind, Thing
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


def actions(driver, store):
    window, driver.patience = driver.window, 600

    def rename(thing, name):
        driver.desk.visit(thing)
        driver.settle()
        driver.submit(Name=name)

    yield "Open the store", lambda: driver.open(store)
    yield "Search the tree", lambda: (driver.enter(window.tree.search, "t4711"), driver.settle(0.5))
    yield "Clear the search", lambda: (driver.enter(window.tree.search, ""), driver.settle(0.5))
    yield "Complete a query", lambda: (driver.enter(window.query.entry, "Intention(t47"), driver.settle(0.5))
    yield "Ask", lambda: driver.ask("Intention(t4711)")
    choice = Choice(Atom("Type", ("t4711",)), "Fighter")
    yield "Observe", lambda: driver.click(driver.shape(driver.views["Network"].board, choice))
    yield "Undo and redo", lambda: driver.press("ctrl+z", "ctrl+y")
    yield "Explain", lambda: driver.click(driver.views["Results"].tools.buttons["Explanation"])
    yield "List the findings", lambda: driver.go("Findings")
    yield "Show the text", lambda: driver.go("Text")
    yield "Draw a scale and its readings", lambda: driver.choose(Thing(Kind.SCALE, "Altitude"))
    yield "Run SPARQL", lambda: driver.click(driver.go("SPARQL").tools.buttons["Run"])
    yield "Rename a variable with no findings", partial(rename, Thing(Kind.VARIABLE, "Type", "Mission"), "Make")
    yield "Rename an entity", partial(rename, Thing(Kind.ENTITY, "t1", "Target"), "first")
    yield "Save", lambda: driver.press("ctrl+s")
    yield "Rename a variable with 95,000 findings", partial(rename, Thing(Kind.VARIABLE, "RFV", "Signature"), "Hop")
    yield "Undo it, redo it and save", lambda: [driver.click(window.tools.buttons[b]) for b in ("Undo", "Redo", "Save")]
    yield "Rename the class of all the targets", partial(rename, Thing(Kind.CLASS, "Target"), "Track")
    yield "Undo that", lambda: driver.click(window.tools.buttons["Undo"])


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
    assert driver.window.banner.tone != "error", driver.window.banner.text
    return max(stalls), time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder, virtual_display() as display:
        alone(build, store := f"{folder}/store", ENTITIES, sighting)
        driver = Driver(display, Path(folder, "first"))
        seconds = clicks(driver)
        driver.close()
        print(f"A click on a UAV state: median {1e3 * median(seconds):.0f} ms, slowest {1e3 * max(seconds):.0f} ms\n")
        note_gap("a click on a state within 50 ms", 0.05 / median(seconds), 1)
        driver = Driver(display, Path(folder, "second"))
        print_row(f"With {ENTITIES:,} targets", "Longest stall, ms", "Until done, s", header=True)
        for name, action in actions(driver, store):
            stall, whole = longest_stall(driver, action)
            print_row(name, f"{1e3 * stall:.0f}", f"{whole:.1f}")
            note_gap(f"the window stalls under 200 ms: {name}", 0.2 / stall, 1)
        driver.close()
