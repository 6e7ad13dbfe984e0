"""The bar in which the query is typed and the scenario chosen."""

import tkinter as tk
from tkinter import ttk

from fmebn.gui.views.completing import Completing
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import on

EVERY = "All scenarios"


class QueryBar(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.inquiry.answered)
        self.entry = Completing(self, desk, "Ask about a variable", self.inquiry.ask, findings=False)
        self.entry.pack(side="left", fill="x", expand=True)
        self.button = ttk.Button(
            self, text="Ask", style="Accent.TButton", command=lambda: self.inquiry.ask(self.entry.get())
        )
        self.button.pack(side="left", padx=self.look.px(6), ipadx=self.look.px(8))
        self.scenario = ttk.Combobox(self, state="readonly", width=14, font=self.look.font("body"))
        self.scenario.pack(side="left")
        on(self.scenario, self._chosen, "<<ComboboxSelected>>")
        self.inquiry.asked.connect(self._asked)

    def refresh(self) -> None:
        self.scenario.configure(values=[EVERY, *self.session.snapshot.scenarios])
        self.scenario.set(self.inquiry.scenario or EVERY)

    def _asked(self) -> None:
        self.entry.put(", ".join(self.inquiry.queries))
        if self.inquiry.queries and self.desk.page() not in ("Timeline", "Analysis"):
            self.desk.go("Network")

    def _chosen(self) -> None:
        self.scenario.selection_clear()
        self.inquiry.choose(self.scenario.get() if self.scenario.current() else "")
