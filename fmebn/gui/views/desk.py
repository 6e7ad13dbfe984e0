"""What every view works with, and the frame that views are made from."""

import tkinter as tk
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tkinter import filedialog, ttk

from fmebn.gui.drawings.shapes import Shape
from fmebn.gui.drawings.svg import to_svg
from fmebn.gui.session.deleting import DELETABLE, delete
from fmebn.gui.session.document import Session
from fmebn.gui.session.focus import Focus
from fmebn.gui.session.inquiry import Inquiry
from fmebn.gui.session.signals import Signal
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.session.workspace import Workspace
from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import Tabs, rule
from fmebn.pictures.saving import PICTURES, write_picture

FileTypes = Sequence[tuple[str, Sequence[str]]]

PAGES = {Kind.FRAGMENT: ["Diagram"], Kind.VARIABLE: ["Diagram", "Distribution"], Kind.SCALE: ["Scales"]}


@dataclass
class Desk:
    look: Look
    session: Session
    inquiry: Inquiry
    focus: Focus
    go: Signal[[str]] = field(default_factory=Signal)
    """Brings the page or panel of that name to the front."""
    tell: Signal[[str]] = field(default_factory=Signal)
    """Shows a sentence in the status bar."""
    locate: Signal[[int, int]] = field(default_factory=Signal)
    """Shows a line and column of the text."""
    list_statements: Signal[[str]] = field(default_factory=Signal)
    """Shows the statements on a class, relation, variable or entity."""
    analyse: Signal[[str]] = field(default_factory=Signal)
    """Shows the analysis of that name."""
    page: Callable[[], str] = str
    """Returns the name of the page in front."""

    def open(self, thing: Thing) -> None:
        """Turn to a page that shows a thing, unless the one in front does."""
        pages = PAGES.get(thing.kind)
        if pages and self.page() not in (*pages, "Text"):
            self.go(pages[0])

    def visit(self, thing: Thing) -> None:
        self.session.select(thing)
        self.open(thing)

    def create(self, kind: Kind) -> None:
        """Open the form for something new, in the fragment or class that is in view."""
        chosen = next(iter(self.session.selection), Thing(Kind.THEORY))
        within = ""
        if kind in (Kind.VARIABLE, Kind.INPUT, Kind.CONTEXT):
            kind, within = (kind, self.focus.fragment.name) if self.focus.fragment else (Kind.FRAGMENT, "")
        elif kind is Kind.ENTITY:
            within = chosen.name if chosen.kind is Kind.CLASS else chosen.within if chosen.kind is kind else ""
        self.visit(Thing(kind, "", within))

    def delete_selection(self) -> None:
        if things := [each for each in self.session.selection if each.name and each.kind in DELETABLE]:
            what = f"{things[0].kind} {things[0].name}" if len(things) == 1 else f"{len(things)} things"
            self.session.apply(f"Delete {what}", lambda workspace: delete(workspace, things))

    def file_to_read(self, title: str, types: FileTypes) -> Path | None:
        """Ask for one file: Tk's dialog for several splits a typed name at its spaces."""
        chosen = filedialog.askopenfilename(
            parent=self.look.root, title=title, filetypes=_file_types(types), initialdir=self._folder
        )
        return Path(chosen) if chosen else None

    def file_to_write(self, title: str, name: str, types: FileTypes) -> Path | None:
        """Ask for a file. Jobs go on meanwhile, and if they close the document there is nothing left to write."""
        ending, document = types[0][1][0], self.session.document
        chosen = filedialog.asksaveasfilename(
            parent=self.look.root,
            title=title,
            initialdir=self._folder,
            initialfile=name + ending,
            defaultextension=ending,
            filetypes=_file_types(types),
        )
        return Path(chosen) if chosen and self.session.document is document else None

    def export(self, name: str, types: FileTypes, write: Callable[[Workspace, Path], object]) -> None:
        """Ask for a file, and have the worker write it."""
        if path := self.file_to_write("Export", name, types):
            self.session.run(
                "Exporting", lambda workspace: write(workspace, path), lambda _: self.tell(f"Exported {path}")
            )

    def export_drawing(self, name: str, shapes: Sequence[Shape]) -> None:
        svg = to_svg(shapes, self.look.family)
        self.export(name, [("Pictures", PICTURES)], lambda _, path: write_picture(svg, path))

    @property
    def _folder(self) -> Path:
        path = self.session.snapshot.home.path
        return path.parent if path else Path.cwd()


def _file_types(types: FileTypes) -> list[tuple[str, list[str]]]:
    return [*((name, list(endings)) for name, endings in types), ("All files", ["*"])]


class View(ttk.Frame):
    """Refreshes itself after any of some signals, but not before it is in sight."""

    def __init__(self, parent: tk.Misc, desk: Desk, *signals: Signal[[]]) -> None:
        super().__init__(parent)
        self.desk, self.look, self.session, self.inquiry = desk, desk.look, desk.session, desk.inquiry
        self.shown = self._stale = True
        self._due = False
        for signal in signals:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        """Show the session as it now is."""

    def invalidate(self) -> None:
        self._stale = True
        if self.shown and not self._due:
            self._due = True
            self.after_idle(self._catch_up)

    def reveal(self, shown: bool) -> None:
        self.shown = shown
        if self._stale:
            self.invalidate()

    def _catch_up(self) -> None:
        self._due = self._stale = False
        self.refresh()


class Deck(ttk.Frame):
    """Views under a row of tabs, one in sight at a time."""

    def __init__(self, parent: tk.Misc, desk: Desk, kinds: Mapping[str, Callable[[tk.Misc, Desk], View]]) -> None:
        super().__init__(parent)
        self.tabs = Tabs(self, desk.look, list(kinds), desk.go)
        self.tabs.pack(fill="x")
        rule(self, desk.look).pack(fill="x")
        self.views = {name: kind(self, desk) for name, kind in kinds.items()}
        self.pack_propagate(False)
        self.show(next(iter(kinds)))
        desk.go.connect(self.show)

    def show(self, name: str) -> None:
        if name in self.views and name != self.tabs.current:
            self.tabs.mark(name)
            for each, view in self.views.items():
                view.reveal(each == name)
                view.pack(fill="both", expand=True) if each == name else view.pack_forget()
