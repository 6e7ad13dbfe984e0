"""The editor of a scale's membership curves."""

import tkinter as tk
from collections.abc import Sequence
from functools import partial
from tkinter import ttk
from typing import Any

from fmebn.errors import FmebnError
from fmebn.gui.drawings.plots import Axes, scale_shapes
from fmebn.gui.session.browsing import histogram
from fmebn.gui.session.curves import Corner, dragged
from fmebn.gui.session.declaring import reshape
from fmebn.gui.session.things import Kind
from fmebn.gui.views.canvases import Painter
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Toolbar, on, rule
from fmebn.ontology.scales import Scale

NO_SCALE = "A scale turns a reading, such as 19 knots, into degrees of terms such as slow and fast."


class ScaleView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed, desk.session.selected)
        self.scale: Scale | None = None
        self.counts: Sequence[int] = ()
        self._held: Corner | None = None
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        self.tools.add("+ Scale", partial(desk.create, Kind.SCALE), right=True)
        self._name = ttk.Label(self.tools, style="strong.TLabel")
        self._name.pack(side="left", padx=self.look.px(6))
        self.caption = ttk.Label(self.tools, style="muted.TLabel")
        self.caption.pack(side="left", padx=self.look.px(6))
        rule(self, self.look).pack(fill="x")
        self.painter = Painter(self, self.look)
        self.painter.pack(fill="both", expand=True)
        on(self.painter, self._draw, "<Configure>")
        self.painter.bind("<Motion>", self._hover)
        self.painter.bind("<Button-1>", self._hover)
        self.painter.bind("<B1-Motion>", self._drag)
        on(self.painter, self._release, "<ButtonRelease-1>")

    def refresh(self) -> None:
        before, scale = self.scale, self.desk.focus.scale
        self.scale, self.counts = scale, self.counts if scale and before and scale.name == before.name else ()
        self._name.configure(text=scale.name if scale else "")
        self._draw()
        if scale:
            self.session.read("Counting the readings", lambda workspace: histogram(workspace, scale), self._counted)

    def _counted(self, counts: Sequence[int]) -> None:
        self.counts = counts
        self._draw()

    def axes(self, scale: Scale) -> Axes:
        return Axes.within(self.painter.room, scale.low, scale.high)

    def _draw(self) -> None:
        if self.scale is None:
            self.caption.configure(text="")
            self.painter.say(NO_SCALE)
            return
        total = sum(self.counts)
        bars = f" The bars count {total:,} stored reading{'s' * (total != 1)}." if total else ""
        self.caption.configure(text=f"Drag a corner to reshape its term.{bars}")
        self.painter.show(scale_shapes(self.scale, self.counts, self.axes(self.scale), self.look.measure, self._held))

    def _hover(self, event: "tk.Event[Any]") -> None:
        if (corner := self.painter.key_at(event.x, event.y, 5)) != self._held:
            self._held = corner
            self.painter.configure(cursor="sb_h_double_arrow" if corner else "")
            self._draw()

    def _drag(self, event: "tk.Event[Any]") -> None:
        if self.scale and self._held:
            self.scale = dragged(
                self.scale,
                self._held,
                *self.axes(self.scale).values(event.x / self.look.scale, event.y / self.look.scale),
            )
            self._draw()

    def _release(self) -> None:
        if (scale := self.scale) and scale != self.desk.focus.scale:
            self.session.apply(f"Reshape {scale.name}", lambda workspace: reshape(workspace, scale), self._refused)

    def _refused(self, error: FmebnError) -> None:
        self.session.failed(error)
        self.invalidate()
