"""Works the real window as a person would: an X server of its own, and a pointer and keys sent through that."""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from importlib.util import find_spec

from fmebn.gui.drawings.shapes import extent


def missing():
    """Say what keeps the window from being driven here, if anything does."""
    absent = [program for program in ("Xvfb", "xdotool") if not shutil.which(program)]
    absent += [] if find_spec("_tkinter") else ["Tk"]
    return f"{' and '.join(absent)} must be installed to drive the window" if absent else ""


@contextmanager
def virtual_display(width=1920, height=1080, dpi=96):
    """Run an X server on a free display, and give the name of that."""
    reading, writing = os.pipe()
    options = ["-displayfd", writing, "-screen", 0, f"{width}x{height}x24", "-dpi", dpi, "-nolisten", "tcp"]
    with subprocess.Popen(["Xvfb", *map(str, options)], pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            with os.fdopen(reading) as pipe:
                yield f":{int(pipe.readline())}"
        finally:
            server.terminate()


def texts(painter):
    return [painter.itemcget(item, "text") for item in painter.find_all() if painter.type(item) == "text"]


def rows(listing):
    return [list(listing.tree.set(item).values()) for item in listing.tree.get_children()]


class Driver:
    """A window, and the means to act on it. A fault in one of its callbacks is raised by the next `settle`."""

    patience = 60

    def __init__(self, display, worker, state, size=(1366, 768), sources=()):
        import tkinter

        from fmebn.gui.views.window import Window

        self.environment = os.environ | {"DISPLAY": display, "LC_ALL": "C.UTF-8"}
        self.root = tkinter.Tk(display)
        self.window = Window(self.root, worker, state)
        self.session, self.desk, self.views = self.window.session, self.window.desk, self.window.views
        self.faults = []
        self.root.report_callback_exception = lambda kind, error, trace: self.faults.append(error)
        self.resize(size)
        self.window.start(sources)
        self.root.focus_force()
        self.settle()

    def resize(self, size):
        """Make the window, with its menu bar, fill a screen of this size."""
        self.root.update()
        self.size = size
        self.root.geometry(f"{size[0]}x{size[1] - self.root.winfo_rooty()}+0+0")
        self.settle()

    def settle(self, seconds=0.0):
        """Let the window run until it has nothing left to do, and for at least so long."""
        start, quiet = time.monotonic(), 0
        while quiet < 3 or time.monotonic() < start + seconds:
            self.root.update()
            if self.faults:
                raise self.faults.pop()
            assert time.monotonic() < start + self.patience, "the window stays busy"
            quiet = 0 if self.session.jobs.busy else quiet + 1
            time.sleep(0.001)

    def until(self, condition):
        """Wait for something that the window does after a pause."""
        start = time.monotonic()
        while not condition():
            assert time.monotonic() < start + 20, "it never happened"
            self.settle(0.01)

    def open(self, *sources):
        self.window.filing.open(sources)
        self.settle()

    def send(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)

    def act(self, *arguments):
        self.send(*arguments)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.act("key", "--delay", 0, key)

    def type(self, text):
        """Type text, in which a new line is Return and a tab is Tab."""
        for part in filter(None, re.split("([\n\t])", text)):
            if part in "\n\t":
                self.press("Return" if part == "\n" else "Tab")
            else:
                self.act("type", "--delay", 0, "--", part)

    def spot(self, target):
        """Return the place on the screen of a widget's middle, or of a place already given as such."""
        if isinstance(target, tuple):
            return target
        assert target.winfo_viewable(), f"{target} is out of sight"
        return target.winfo_rootx() + target.winfo_width() // 2, target.winfo_rooty() + target.winfo_height() // 2

    def shape(self, painter, key):
        """Return the place on the screen of what has a key: its first text, if it has one."""
        own = sorted((each for each in painter.shapes if each.key == key), key=lambda each: each.kind != "text")
        return self.point(painter, extent(own[:1]).centre)

    def point(self, painter, point):
        x, y = painter.pixel(point)
        assert painter.winfo_viewable() and 0 <= x < painter.winfo_width() and 0 <= y < painter.winfo_height()
        return painter.winfo_rootx() + x, painter.winfo_rooty() + y

    def row(self, tree, item):
        tree.see(item)
        self.settle()
        x, y, width, height = tree.bbox(item)
        return tree.winfo_rootx() + x + width // 2, tree.winfo_rooty() + y + height // 2

    def click(self, target):
        self.act("mousemove", *self.spot(target), "click", "--delay", 0, 1)

    def drag(self, start, end):
        (x0, y0), (x1, y1) = start, end
        self.act("mousemove", x0, y0, "mousedown", 1, "mousemove", (x0 + x1) // 2, (y0 + y1) // 2)
        self.act("mousemove", x1, y1, "mouseup", 1)

    def enter(self, entry, text):
        """Type over what an entry holds."""
        _, y = self.spot(entry)
        self.click((entry.winfo_rootx() + 12, y))
        self.press("ctrl+a")
        self.type(text) if text else self.press("BackSpace")

    def go(self, name):
        deck = self.window.pages if name in self.window.pages.views else self.window.panels
        self.click(deck.tabs.buttons[name])
        return deck.views[name]

    def choose(self, thing):
        """Click a thing in the tree."""
        view = self.window.tree
        self.click(self.row(view.tree, next(item for item, each in view.things.items() if each == thing)))

    def command(self, title, label):
        """Choose from a menu, by its keys."""
        menu = self.root.nametowidget(self.root.nametowidget(self.root["menu"]).entrycget(title, "menu"))
        places = [place for place in range(menu.index("end") + 1) if menu.type(place) == "command"]
        labels = [menu.entrycget(place, "label") for place in places]
        self.press(f"alt+{title[0].lower()}", *["Down"] * labels.index(label), "Return")

    @contextmanager
    def choosing(self, path):
        """Type a path into the file dialog that the block opens, and which keeps it waiting until that closes."""

        def type_when_open():
            if str(self.root.tk.call("focus")).startswith(".__tk_"):
                self.send("key", "ctrl+a", "type", "--delay", 0, "--args", 1, path, "key", "Return")
            else:
                self.root.after(20, type_when_open)

        self.root.after(20, type_when_open)
        yield
        self.root.focus_force()
        self.settle()

    def submit(self, **fields):
        """Fill in the inspector's form, and send it. An underscore in a field's name is a space."""
        for label, text in fields.items():
            self.enter(self.window.inspector.fields[label.replace("_", " ")], text)
        self.press("Return")

    def ask(self, query):
        self.enter(self.window.query.entry, f"{query}\n")
        return self.desk.inquiry.outcome

    @property
    def sheet(self):
        from fmebn.gui.views.sheets import open_sheet

        return open_sheet(self.root)

    def shoot(self, path, *options):
        """Save a picture of the window. `options` are ImageMagick's."""
        self.act("mousemove", self.size[0] - 1, self.size[1] - 1)
        crop = f"{self.size[0]}x{self.size[1]}+0+0"
        subprocess.run(
            ["import", "-window", "root", "-crop", crop, "+repage", *options, path], env=self.environment, check=True
        )

    def close(self):
        self.window.close()
