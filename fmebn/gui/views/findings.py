"""The entities, facts and findings, a page at a time."""

import tkinter as tk
from functools import partial
from pathlib import Path

from fmebn.gui.session.browsing import Statements, statements_page
from fmebn.gui.views.completing import Completing
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Delay, Field, Listing, Pager, Toolbar, fill, on, rule
from fmebn.store.listing import Stored

COLUMNS = {"Statement": 6, "Scenario": 1.5, "Source": 2}


class FindingsView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.inquiry.answered)
        self.rows: list[Stored] = []
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        self.entry = Completing(
            self.tools, desk, "Add a finding or a fact: near(ann, bo) to 0.9", self._add, findings=True
        )
        self.entry.pack(side="left", fill="x", expand=True, padx=self.look.pad(0, 4))
        self.tools.add("Retract", self._retract)
        self.search = Field(self.tools, self.look, "Filter", width=12)
        self.search.pack(side="left", padx=self.look.px(4))
        self.pager = Pager(self.tools, self.look, self.invalidate)
        self.pager.pack(side="left")
        rule(self, self.look).pack(fill="x")
        self.listing = Listing(self, self.look, COLUMNS)
        self.listing.pack(fill="both", expand=True)
        searching = Delay(self, 200, self._restart)
        self.search.typed.trace_add("write", lambda *_: searching.start())
        on(self.listing.tree, self._retract, "<Delete>", "<BackSpace>")
        on(self.listing.tree, self._edit, "<Double-Button-1>", "<Return>")
        on(self.listing.tree, lambda: self.tools.enable(self.listing.chosen), "<<TreeviewSelect>>")
        self.session.opened.connect(partial(fill, self.search, ""))
        desk.list_statements.connect(self._list)

    def refresh(self) -> None:
        search, start = self.search.get(), self.pager.start
        self.session.read(
            "Listing the statements",
            self.inquiry.viewing(partial(statements_page, search=search, start=start, size=Pager.SIZE)),
            self._show,
            patient=True,
        )

    def _restart(self) -> None:
        self.pager.start = 0
        self.invalidate()

    def _list(self, name: str) -> None:
        fill(self.search, name)
        self.desk.go("Findings")

    def _show(self, page: Statements) -> None:
        if not page.rows and self.pager.start:
            self._restart()
        self.rows = page.rows
        self.listing.show(
            [
                (str(each), "the ontology" if each.scenario is None else each.scenario, _source(each))
                for each in page.rows
            ]
        )
        self.pager.show(len(page.rows), page.total)
        self.tools.enable(False)

    def _add(self, text: str) -> None:
        def added(_: object) -> None:
            if self.entry.get() == text:
                self.entry.put("")

        if text.strip():
            scenario = self.inquiry.scenario
            self.session.apply(f"State {text.strip()}", lambda workspace: workspace.state(text, scenario), done=added)

    def _edit(self) -> None:
        for row in self.listing.chosen[:1]:
            self.entry.put(str(self.rows[row]))
            self.entry.focus_set()

    def _retract(self) -> None:
        if chosen := [self.rows[row] for row in self.listing.chosen]:
            self.session.apply("Retract", lambda workspace: workspace.retract(*chosen))


def _source(stored: Stored) -> str:
    at = stored.statement.at
    return f"{Path(at.source).name}:{at.line}" if at and at.line else ""
