"""The page that the window starts on when it is given nothing to open."""

import tkinter as tk
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tkinter import ttk

from fmebn.gui.drawings.plots import emblem_shapes
from fmebn.gui.session.storage import openable_examples
from fmebn.gui.views.canvases import Painter
from fmebn.gui.views.filing import Filing
from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import Action, Toolbar, link, paragraph, titled


class Welcome(ttk.Frame):
    def __init__(self, parent: tk.Misc, look: Look, filing: Filing) -> None:
        super().__init__(parent)
        column = ttk.Frame(self)
        column.place(relx=0.5, rely=0.46, anchor="center", width=look.px(640))
        emblem = Painter(column, look, "window")
        emblem.configure(width=look.px(180), height=look.px(48))
        emblem.show(emblem_shapes(180, 48))
        emblem.pack(anchor="w", pady=look.pad(0, 12))
        ttk.Label(column, text="fmebn", style="title.TLabel").pack(anchor="w")
        paragraph(column, "Build, query and debug fuzzy Multi-Entity Bayesian Networks.", "plain").pack(fill="x")
        self.buttons = Toolbar(column, look)
        self.buttons.configure(padding=look.pad(0, 18, 0, 12))
        self.buttons.pack(fill="x")
        self.buttons.add("New theory", filing.new, style="Accent.TButton").pack(padx=look.pad(0, 3))
        self.buttons.add("Open…", filing.choose_file, style="TButton")
        self.buttons.add("Open a store…", filing.choose_store, style="TButton")
        self.links: dict[str, ttk.Label] = {}
        rows = [(name, each.title, partial(filing.open_example, each)) for name, each in openable_examples().items()]
        titled(column, look, "Examples", self._rows(column, look, rows))
        recent = [
            (Path(each[0]).name, str(Path(each[0]).parent), partial(filing.open, each))
            for each in filing.preferences.recent
        ]
        if recent:
            titled(column, look, "Recent", self._rows(column, look, recent))

    def _rows(self, parent: tk.Misc, look: Look, rows: Sequence[tuple[str, str, Action]]) -> ttk.Frame:
        frame = ttk.Frame(parent, padding=look.pad(0, 0, 0, 10))
        frame.columnconfigure(0, minsize=look.px(110))
        for row, (name, remark, action) in enumerate(rows):
            self.links[name] = link(frame, name, action)
            self.links[name].grid(row=row, column=0, sticky="w", pady=look.px(3), padx=look.pad(0, 14))
            ttk.Label(frame, text=remark, style="muted.TLabel").grid(row=row, column=1, sticky="w")
        return frame
