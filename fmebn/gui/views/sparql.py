"""SPARQL queries and updates, with their history and paged results."""

import tkinter as tk
from functools import partial
from tkinter import ttk

from fmebn.errors import FmebnError
from fmebn.gui.session.querying import KEYWORDS, Solved, export_solutions, sample_query, solutions_page, solve
from fmebn.gui.views.code import CodeEditor
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Listing, Pager, Toolbar, on, paragraph, rule
from fmebn.pictures.bars import printable
from fmebn.store.sparql.results import APPROXIMATE
from fmebn.store.sparql.screening import is_update
from fmebn.store.sparql.updates import Updated

MOST_REMEMBERED = 30


class SparqlView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed)
        self.solved: Solved | None = None
        self.history: list[str] = []
        self._sample = ""
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        self.tools.add("Run", self.run, style="Accent.TButton")
        self.earlier = ttk.Combobox(self.tools, state="readonly", width=1, font=self.look.font("body"))
        self.earlier.set("History")
        self.earlier.pack(side="left", fill="x", expand=True, padx=self.look.px(4))
        self.pager = Pager(self.tools, self.look, self._turn)
        self.pager.pack(side="left")
        self.tools.add("Export…", self._export)
        self.tools.enable(False, "Export…")
        rule(self, self.look).pack(fill="x")
        self.message = paragraph(self)
        self.message.configure(padding=self.look.pad(14, 5))
        self._both = ttk.Frame(self)
        self._both.pack(fill="both", expand=True)
        self.editor = CodeEditor(self._both, self.look, lambda: self.editor.mark(()), KEYWORDS)
        self.editor.text.configure(undo=True)
        self.listing = Listing(self._both, self.look)
        self.editor.place(relwidth=0.62, relheight=1)
        self.listing.place(relx=0.62, relwidth=0.38, relheight=1)
        rule(self._both, self.look).place(relx=0.62, relheight=1)
        on(self.editor.text, self.run, "<Control-Return>", "<F5>", stop=True)
        on(self.editor.text, self.editor.undo, "<Control-z>", stop=True)
        on(self.earlier, self._recall, "<<ComboboxSelected>>")
        self.session.opened.connect(self._forget)

    def refresh(self) -> None:
        """Offer a query that suits the theory, until the user writes one."""
        if self.editor.content in ("", self._sample):
            self._sample = sample_query(self.session.snapshot.theory)
            self.editor.put(self._sample)

    def run(self) -> None:
        text = self.editor.content
        self.editor.typing.stop()
        self.editor.mark(())
        self.history = [text, *(each for each in self.history if each != text)][:MOST_REMEMBERED]
        self.earlier.configure(values=[" ".join(each.split())[:160] for each in self.history])
        self.session.run("Reading the query", lambda _: is_update(text), partial(self._send, text), self._failed)

    def _send(self, text: str, updates: bool) -> None:
        if updates:
            self.session.apply("SPARQL update", lambda workspace: workspace.update(text), self._failed, self._updated)
        else:
            ask = self.inquiry.viewing(lambda kb: kb.sparql(text))
            self.session.run("Running the query", lambda w: solve(w, ask(w)), self._answered, self._failed)

    def _updated(self, done: Updated) -> None:
        self._say(
            f"{done.added:,} triples added and {done.removed:,} removed. {'' if done.exact else APPROXIMATE}", "accent"
        )

    def _answered(self, solved: Solved) -> None:
        self.solved, self.pager.start = solved, 0
        self._say("" if solved.exact else APPROXIMATE, "finding")
        self.listing.show([])
        self.listing.set_columns(dict.fromkeys(solved.variables or ["answer"], 1))
        self.tools.enable(True)
        self._turn()

    def _forget(self) -> None:
        self.solved, self.pager.start = None, 0
        self._say("", "finding")
        self.listing.show([])
        self.pager.show(0, 0)
        self.tools.enable(False, "Export…")

    def _turn(self) -> None:
        solved, start = self.solved, self.pager.start

        def show(rows: list[list[str]]) -> None:
            if solved and solved is self.solved:
                self.listing.show(rows)
                self.pager.show(min(solved.total - start, Pager.SIZE), solved.total)

        self.session.run("Turning the page", partial(solutions_page, start=start, size=Pager.SIZE), show)

    def _failed(self, error: FmebnError) -> None:
        self._say(error.problems[0].message, "error")
        self.editor.mark(
            [
                each._replace(message="")
                for each in error.problems
                if each.at and each.at.line and each.at.source in ("query", "update")
            ]
        )

    def _say(self, text: str, tone: str) -> None:
        self.message.configure(text=printable(text[:400]), style=f"{tone}-wash.TLabel")
        self.message.pack(side="bottom", fill="x", before=self._both) if text else self.message.pack_forget()

    def _recall(self) -> None:
        self.editor.put(self.history[self.earlier.current()])
        self.earlier.set("History")
        self.earlier.selection_clear()

    def _export(self) -> None:
        if self.solved:
            self.desk.export("results", [("Results", self.solved.endings)], export_solutions)
