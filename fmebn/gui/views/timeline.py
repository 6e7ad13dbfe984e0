"""The query's beliefs over time."""

import tkinter as tk
from tkinter import ttk

from fmebn.gui.drawings.plots import timeline_shapes
from fmebn.gui.session.beliefs import Timeline, over_time
from fmebn.gui.views.canvases import Painter
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Toolbar, on, rule

NO_TIME = "A query with an argument of an ordered class, such as an hour, is plotted here at every step."


class TimelineView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.inquiry.answered, desk.session.selected)
        self.timeline: Timeline | None = None
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        self.tools.add("Export…", lambda: desk.export_drawing("timeline", self.painter.shapes), right=True)
        self.caption = ttk.Label(self.tools, style="muted.TLabel")
        self.caption.pack(side="left", padx=self.look.px(6))
        rule(self, self.look).pack(fill="x")
        self.painter = Painter(self, self.look)
        self.painter.pack(fill="both", expand=True)
        on(self.painter, lambda: self._show(self.timeline) if self.timeline else None, "<Configure>")

    def refresh(self) -> None:
        if (atom := self.inquiry.subject) is None:
            self._show(None)
            return
        self.session.read(
            "Answering every step",
            self.inquiry.viewing(lambda kb: over_time(kb, atom)),
            self._show,
            lambda error: self._show(None, error.problems[0].message),
        )

    def _show(self, timeline: Timeline | None, note: str = NO_TIME) -> None:
        self.timeline = timeline
        self.tools.enable(timeline)
        if timeline is None:
            self.caption.configure(text="")
            self.painter.say(note)
            return
        caption = (
            f"These numbers are {timeline.approximation}"
            if timeline.approximation
            else "Given the findings of every step."
        )
        self.caption.configure(text=caption)
        self.painter.show(timeline_shapes(timeline, self.painter.room, self.look.measure))
