"""Why an answer is what it is, and what would change it."""

import tkinter as tk
from collections.abc import Sequence
from tkinter import ttk

from fmebn.files import write_atomically
from fmebn.gui.drawings.reports import report_shapes
from fmebn.gui.drawings.shapes import Shape, extent
from fmebn.gui.session import reports
from fmebn.gui.session.document import Work
from fmebn.gui.session.workspace import Workspace
from fmebn.gui.views.asking import EVERY
from fmebn.gui.views.canvases import Page
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Tabs, Toolbar, on, rule
from fmebn.pictures.layers import Point
from fmebn.reasoner.analysis.documents import Section, as_html

OF_ONE_ATOM = {
    "Explanation": reports.explained,
    "bel*": reports.best_explanations,
    "What to observe": reports.worth_observing,
}
COMPARE, NONE = "Compare scenarios", "No scenario"
ANALYSES = (*OF_ONE_ATOM, COMPARE)


class AnalysisView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.inquiry.answered, desk.session.selected)
        self.sections: Sequence[Section] = ()
        self._note = ""
        self._work: Work[Sequence[Section]] = lambda _: ()
        self._drawn: tuple[float, list[Shape]] = 0, []
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        self.tools.add("Export…", self._export, right=True)
        self.tabs = Tabs(self.tools, self.look, ANALYSES, self._choose)
        self.tabs.configure(padding=0)
        self.tabs.pack(side="left")
        self.tabs.mark(ANALYSES[0])
        rule(self, self.look).pack(fill="x")
        self._pair = Toolbar(self, self.look)
        self.sides = [ttk.Combobox(self._pair, state="readonly", width=18, font=self.look.font("body")) for _ in "ab"]
        for word, box in zip(("Compare", "with"), self.sides, strict=True):
            ttk.Label(self._pair, text=word, style="muted.TLabel").pack(side="left", padx=self.look.px(8))
            box.pack(side="left")
            on(box, self.invalidate, "<<ComboboxSelected>>")
        self.page = Page(self, self.look, self._shapes)
        self.page.margin = 20
        self.page.pack(fill="both", expand=True)
        desk.analyse.connect(self._choose)

    def _choose(self, name: str) -> None:
        self.tabs.mark(name)
        self.page.offset = [0, 0]
        self._pair.pack(fill="x", before=self.page) if name == COMPARE else self._pair.pack_forget()
        self._show((), "Working…")
        self.desk.go("Analysis")
        self.invalidate()

    def refresh(self) -> None:
        atom, outcome, name = self.inquiry.subject, self.inquiry.outcome, self.tabs.current
        if name == COMPARE and self.inquiry.queries:
            self._compare()
        elif atom is None or outcome is None:
            self._show((), "Ask a query that has an answer, and it is explained here.")
        else:
            analyse = OF_ONE_ATOM[name]
            self._start(self.inquiry.viewing(lambda kb: analyse(kb, atom)))

    def _compare(self) -> None:
        named, queries = self.session.snapshot.scenarios, self.inquiry.queries
        choices = [*named, NONE, EVERY]
        for box, default in zip(self.sides, choices, strict=False):
            box.configure(values=choices)
            box.set(box.get() if box.get() in choices else default)
            box.selection_clear()
        chosen = [box.get() for box in self.sides]

        def work(workspace: Workspace) -> list[Section]:
            views = {
                each: workspace.within([each] if each in named else [] if each == NONE else named) for each in chosen
            }
            return reports.compared(views, list(map(workspace.atom, queries)))

        self._start(work)

    def _start(self, work: Work[Sequence[Section]]) -> None:
        self._work = work
        self.session.read(
            "Analysing",
            lambda workspace: [each._replace(picture=None) for each in work(workspace)],
            self._show,
            lambda error: self._show((), error.problems[0].message),
            patient=True,
        )

    def _show(self, sections: Sequence[Section], note: str = "") -> None:
        self.sections, self._note, self._drawn = sections, note, (0, [])
        self.tools.enable(sections)
        self.page.redraw()

    def _shapes(self) -> tuple[list[Shape], Point] | str:
        if not self.sections:
            return self._note
        width, height = self.page.room
        if self._drawn[0] != width:
            self._drawn = width, report_shapes(self.sections, width, self.look.measure)
        top, shapes = self.page.offset[1], self._drawn[1]
        return [each for each in shapes if top - 40 < each.points[0][1] < top + height + 40], extent(shapes)[2:]

    def _export(self) -> None:
        """Have the report made again, since its pictures are drawn from a network that stayed in the worker."""
        title, work = f"{self.tabs.current}: {self.inquiry.subject or ''}", self._work
        self.desk.export(
            "report", [("Web page", [".html"])], lambda w, path: write_atomically(path, as_html(title, work(w)))
        )
