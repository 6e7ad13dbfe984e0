"""Takes the manual's pictures of the workbench. It needs Xvfb, xdotool and ImageMagick.

python -m docs.pictures.make          the pictures in this folder
python -m docs.pictures.make FOLDER   every view, at two sizes and in both themes, to be looked over
"""

import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from fmebn.bundled import example
from fmebn.gui.drawings.networks import Choice
from fmebn.gui.drawings.tables import Cell
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.session.worker import Worker
from fmebn.gui.views.importing import ImportSheet
from fmebn.ontology.names import Atom
from tests.gui.driver import Driver, virtual_display

SIZES = (1366, 768), (1920, 1080)
MANUAL = {"workbench": "light", "diagram": "light", "rules": "dark", "scale": "light", "explanation": "dark"}


def tour(driver, folder):
    """Bring up each view in turn, and yield its name."""
    yield "welcome"
    driver.click(driver.window.welcome.links["uav"])
    driver.click(driver.shape(driver.views["Network"].board, Choice(Atom("Height", ("aew",)))))
    yield "workbench"
    driver.click(driver.views["Results"].tools.buttons["Explanation"])
    yield "explanation"
    driver.click(driver.views["Results"].tools.buttons["What to observe"])
    driver.go("Findings")
    yield "information"
    driver.choose(Thing(Kind.VARIABLE, "Type", "Mission"))
    table = driver.go("Distribution").table
    driver.go("Problems")
    driver.click(driver.shape(table.painter, Cell(1, 1)))
    driver.type("0.5\t")
    yield "table"
    driver.click(driver.window.inspector.buttons.buttons["Delete"])
    yield "deletion"
    driver.press("Escape")

    driver.open(*example("harbour").sources)
    driver.enter(driver.window.query.entry, "Threat(")
    yield "completion"
    driver.ask("Threat(mar:aurora, 1)")
    driver.go("Results")
    yield "network"
    driver.go("Timeline")
    yield "timeline"
    driver.click(driver.views["Results"].tools.buttons["Compare scenarios"])
    yield "comparison"
    driver.choose(Thing(Kind.VARIABLE, "Threat", "Motion"))
    yield "diagram"
    driver.go("Distribution")
    yield "rules"
    driver.choose(Thing(Kind.VARIABLE, "Hostile", "Crew"))
    driver.click(driver.go("SPARQL").tools.buttons["Run"])
    yield "sparql"
    driver.go("Results")
    tracks = folder / "tracks.csv"
    speeds = [round(3 + abs(hour * 7 % 23 - 4) * 0.9 + ship % 7, 1) for ship in range(10) for hour in range(24)]
    lines = [f"s{number // 24},{number % 24},{speed}" for number, speed in enumerate(speeds)]
    tracks.write_text("\n".join(["Ship,Hour,Speed", *lines, "s0,25,fsat"]))
    sheet = ImportSheet(driver.desk, tracks)
    driver.settle()
    driver.click(sheet.skipping)
    yield "import"
    driver.click(sheet.buttons.buttons["Import"])
    driver.choose(Thing(Kind.SCALE, "Knots"))
    yield "scale"
    driver.press("ctrl+l")
    yield "learning"
    driver.press("Escape")
    driver.choose(Thing(Kind.FRAGMENT, "Crew"))
    driver.go("Problems")
    editor = driver.go("Text").editor
    editor.text.focus_set()
    driver.press("End")
    driver.type(" and onWatch(p)")
    driver.until(lambda: driver.views["Problems"].problems and driver.session.snapshot.faults)
    driver.settle(0.5)
    yield "text"


def main(review=None):
    with virtual_display() as display, closing(Worker()) as worker:
        for size in SIZES if review else SIZES[:1]:
            with TemporaryDirectory() as folder:
                driver = Driver(display, worker, Path(folder), size)
                for name in tour(driver, Path(folder)):
                    for theme in ("light", "dark"):
                        if review or MANUAL.get(name) == theme:
                            driver.window.look.use(theme)
                            path = (
                                Path(review, f"{name}-{theme}-{size[0]}.png")
                                if review
                                else Path(__file__).with_name(f"{name}.png")
                            )
                            driver.shoot(path, *([] if review else ["+dither", "-colors", "255", "-strip"]))
                driver.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
