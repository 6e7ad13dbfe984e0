"""SPARQL queries and updates, with their history and paged results."""

import tkinter as tk
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import ttk

from fmebn.errors import FmebnError
from fmebn.files import extension, write_atomically
from fmebn.gui.session.querying import KEYWORDS, sample_query
from fmebn.gui.session.workspace import Workspace
from fmebn.gui.views.code import CodeEditor
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Listing, Pager, Toolbar, on, paragraph, rule
from fmebn.pictures.bars import printable
from fmebn.store.sparql.results import APPROXIMATE, Result
from fmebn.store.sparql.screening import is_update

MOST_REMEMBERED = 30
FORMATS = {".csv": "csv", ".tsv": "tsv", ".json": "json", ".xml": "xml", ".ttl": "turtle", ".nt": "ntriples"}


class SparqlView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed)
        self.result: Result | None = None
        self.history: list[str] = []
        self._sample = ""
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        self.tools.add("Run", self.run, style="Accent.TButton")
        self.earlier = ttk.Combobox(self.tools, state="readonly", width=1, font=self.look.font("body"))
        self.earlier.set("History")
        self.earlier.pack(side="left", fill="x", expand=True, padx=self.look.px(4))
        self.pager = Pager(self.tools, self.look, self._show_page)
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
        counts = []

        def update(workspace: Workspace) -> None:
            counts.append(workspace.update(text))

        def updated() -> None:
            done = counts[-1]
            self._say(
                f"{done.added:,} triples added and {done.removed:,} removed. {'' if done.exact else APPROXIMATE}",
                "accent",
            )

        if updates:
            self.session.apply("SPARQL update", update, self._failed, updated)
        else:
            self.session.run(
                "Running the query", lambda w: self.inquiry.view(w).sparql(text), self._answered, self._failed
            )

    def _answered(self, result: Result) -> None:
        self.result, self.pager.start = result, 0
        self._say("" if result.exact else APPROXIMATE, "finding")
        self.listing.set_columns(dict.fromkeys(result.variables or ["answer"], 1))
        self.tools.enable(True)
        self._show_page()

    def _show_page(self) -> None:
        if (result := self.result) is not None:
            rows = list(replace(result, rows=result.rows[self.pager.start : self.pager.start + Pager.SIZE]).texts())
            self.listing.show([[str(result.holds).lower()]] if result.kind == "ask" else rows or [["No solutions."]])
            self.pager.show(len(rows), len(result))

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
        if (result := self.result) is not None:
            endings = [ending for ending, name in FORMATS.items() if name in result.formats]

            def write(path: Path) -> None:
                write_atomically(path, result.serialize(FORMATS.get(extension(path), extension(path))))

            self.desk.export("results", [("Results", endings)], write)
