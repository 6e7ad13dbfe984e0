"""The fragment editor."""

import tkinter as tk
from functools import partial
from typing import Any

from fmebn.gui.drawings.fragments import Diagram, Handle
from fmebn.gui.drawings.shapes import Box, Shape, arrow, panel
from fmebn.gui.session.modelling import link, place
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.views.canvases import CONTROL, SHIFT, Board
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Toolbar, on, rule
from fmebn.pictures.layers import Point

SLACK = 4
"""How far the pointer may move in a click before that is a drag."""
NUDGES = {"<Left>": (-10, 0), "<Right>": (10, 0), "<Up>": (0, -10), "<Down>": (0, 10)}


class DiagramView(View):
    """Drag a node to move it, its knob to link it, and the background to select several."""

    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed, desk.session.selected)
        self.diagram: Diagram | None = None
        self._drawn: tuple[Any, ...] = ("",)
        self._held: Thing | Handle | None = None
        self._start: Point = (0, 0)
        self._dragging = False
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        rule(self, self.look).pack(fill="x")
        self.board = Board(self, self.look)
        self.board.pack(fill="both", expand=True)
        for kind in (Kind.VARIABLE, Kind.INPUT, Kind.CONTEXT):
            self.tools.add(f"+ {kind.capitalize()}", partial(desk.create, kind))
        self.tools.add("Arrange", self._arrange)
        self.tools.add("Export…", self.export, right=True)
        self.board.add_zoom(self.tools)
        self.board.bind("<Button-1>", self._press)
        self.board.bind("<B1-Motion>", self._drag)
        self.board.bind("<ButtonRelease-1>", self._release)
        on(self.board, self._open, "<Double-Button-1>")
        on(self.board, desk.delete_selection, "<Delete>", "<BackSpace>")
        on(self.board, lambda: self.session.select(*(self.diagram.nodes if self.diagram else ())), "<<SelectAll>>")
        for key, step in NUDGES.items():
            on(self.board, partial(self._move, *step), key)
        self.session.opened.connect(self._forget)

    def _forget(self) -> None:
        self._drawn = ("",)

    def refresh(self) -> None:
        fragment, snapshot = self.desk.focus.fragment, self.session.snapshot
        self.tools.enable(fragment)
        if fragment is None:
            self.diagram = None
            steps = "Start with a class, such as Person, and then a fragment for its variables. Both are under New."
            self.board.say("Add a fragment with New, and then its variables." if snapshot.theory.types else steps)
            return
        drawn = fragment.name, fragment, snapshot.placements
        if self.diagram is None or drawn != self._drawn:
            self.diagram = Diagram(fragment, snapshot.placements, self.look.measure)
        self.board.caption(fragment.name)
        if fragment.name != self._drawn[0]:
            self.board.start_over()
        (self.board.show if drawn == self._drawn else self.board.show_fitted)(
            self.diagram.shapes(self.session.selection)
        )
        self._drawn = drawn

    def export(self) -> None:
        if self.diagram:
            self.desk.export_drawing(self._drawn[0], self.diagram.shapes())

    def _arrange(self) -> None:
        home = self._drawn[0]
        self.session.apply(
            "Arrange", lambda workspace: place(workspace, home, {}), done=lambda _: self.board.start_over()
        )

    def _open(self) -> None:
        if isinstance(self._held, Thing) and self._held.kind is Kind.VARIABLE:
            self.desk.go("Distribution")

    def _press(self, event: "tk.Event[Any]") -> None:
        self.board.focus_set()
        held = self._held = self.board.key_at(event.x, event.y, SLACK)
        self._start, self._dragging, chosen = self.board.at(event.x, event.y), False, self.session.selection
        if isinstance(held, Thing) and int(event.state) & (SHIFT | CONTROL):
            others = [each for each in chosen if each != held and each.within == held.within]
            self.session.select(*others, *([] if held in chosen else [held]))
        elif isinstance(held, Thing) and held not in chosen:
            self.session.select(held)

    def _drag(self, event: "tk.Event[Any]") -> None:
        (x0, y0), (x, y) = self._start, self.board.at(event.x, event.y)
        self._dragging |= max(abs(x - x0), abs(y - y0)) > SLACK
        if not (self._dragging and self.diagram):
            return
        chosen, extra, centres = list(self.session.selection), list[Shape](), None
        if isinstance(self._held, Handle):
            extra = arrow([self._start, (x, y)], "accent", 2)
            chosen += filter(None, [self._child_at(event)])
        elif self._held is None:
            extra, chosen = [panel(Box.holding([self._start, (x, y)]), "", "accent")], self._caught((x, y))
        else:
            centres = self.diagram.moved(chosen, x - x0, y - y0)
        self.board.show([*self.diagram.shapes(chosen, centres), *extra])

    def _release(self, event: "tk.Event[Any]") -> None:
        (x0, y0), (x, y), held = self._start, self.board.at(event.x, event.y), self._held
        if not self.diagram:
            return
        if held is None:
            caught = self._caught((x, y)) if self._dragging else []
            self.session.select(*(caught or [Thing(Kind.FRAGMENT, self._drawn[0])]))
        elif isinstance(held, Handle) and (child := self._child_at(event)):
            self.session.apply(f"Link to {child.name}", lambda workspace: link(workspace, held.source, child.name))
        elif isinstance(held, Thing) and self._dragging:
            self._move(x - x0, y - y0)
            return
        self.invalidate()

    def _move(self, dx: float, dy: float) -> None:
        if self.diagram:
            home, centres = self._drawn[0], self.diagram.moved(self.session.selection, dx, dy)
            self.board.fitting = False
            self.session.apply("Move", lambda workspace: place(workspace, home, centres))

    def _child_at(self, event: "tk.Event[Any]") -> Thing | None:
        key = self.board.key_at(event.x, event.y)
        return key if isinstance(key, Thing) and key.kind is Kind.VARIABLE and Handle(key) != self._held else None

    def _caught(self, corner: Point) -> list[Thing]:
        band, diagram = Box.holding([self._start, corner]), self.diagram
        return [thing for thing in diagram.nodes if diagram.box(thing).meets(band)] if diagram else []
