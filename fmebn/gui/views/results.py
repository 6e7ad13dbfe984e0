"""The answers to the query, and the way to their analyses."""

import tkinter as tk
from functools import partial
from typing import Any

from fmebn.gui.drawings.networks import Choice, answer_shapes
from fmebn.gui.drawings.shapes import Shape, extent
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.views.analysis import ANALYSES
from fmebn.gui.views.canvases import Page
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Toolbar, rule
from fmebn.pictures.layers import Point


class ResultsView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.inquiry.answered, desk.session.selected)
        self.tools = Toolbar(self, self.look)
        self.tools.pack(side="right", fill="y")
        for name in ANALYSES:
            self.tools.add(name, partial(desk.analyse, name), style="Side.Toolbutton").pack(
                side="top", fill="x", padx=0
            )
        rule(self, self.look).pack(side="right", fill="y")
        self.page = Page(self, self.look, self._shapes)
        self.page.margin = 12
        self.page.pack(fill="both", expand=True)
        self.page.painter.bind("<Button-1>", self._click)

    def refresh(self) -> None:
        self.tools.enable(self.inquiry.subject)
        self.page.redraw()

    def _shapes(self) -> tuple[list[Shape], Point] | str:
        outcome, error = self.inquiry.outcome, self.inquiry.error
        if error or outcome is None:
            return error.problems[0].message if error else "Answers appear here, and follow every edit."
        shapes = answer_shapes(outcome, self.page.room[0], self.look.measure, self.inquiry.subject)
        return shapes, extent(shapes)[2:]

    def _click(self, event: "tk.Event[Any]") -> None:
        if isinstance(choice := self.page.painter.key_at(event.x, event.y), Choice):
            self.session.select(Thing(Kind.NODE, str(choice.atom)))
