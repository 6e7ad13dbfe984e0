"""Dialogs, which lie over the window and keep the keyboard and the pointer until they close."""

import tkinter as tk
from collections.abc import Mapping, Sequence
from functools import partial
from tkinter import ttk

from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import Action, Toolbar, on, paragraph
from fmebn.pictures.bars import printable

MOST_DETAILS = 12


class Sheet(ttk.Frame):
    def __init__(self, look: Look, title: str, sentence: str = "", width: int = 460) -> None:
        super().__init__(look.root, style="arc.TFrame", padding=look.px(2))
        self.look, self._before = look, look.root.tk.call("focus")
        self.buttons = Toolbar(self, look)
        self.buttons.configure(padding=look.pad(18, 8, 18, 18))
        self.buttons.pack(side="bottom", fill="x")
        self.body = ttk.Frame(self, padding=look.pad(22, 20, 22, 8))
        self.body.pack(fill="both", expand=True)
        paragraph(self.body, printable(title), "heading").pack(fill="x")
        if sentence:
            paragraph(self.body, sentence, "plain").pack(fill="x", pady=look.pad(8, 0))
        cancel = self.buttons.add("Cancel", self.close, right=True, style="TButton")
        self.place(relx=0.5, rely=0.45, anchor="center", width=look.px(width))
        self.update_idletasks()
        self.grab_set()
        cancel.focus_set()

    def offer(self, label: str, action: Action, *, main: bool = False) -> None:
        """Add a button that closes the sheet and then acts. The `main` one has the focus."""
        button = self.buttons.add(
            label, partial(self.close, action), right=True, style="Accent.TButton" if main else "TButton"
        )
        on(button, button.invoke, "<Return>")
        if main:
            button.focus_set()

    def close(self, then: Action | None = None) -> None:
        root = self.look.root
        self.grab_release()
        self.place_forget()
        if self._before and root.tk.call("winfo", "exists", self._before):
            root.tk.call("focus", self._before)
        if then:
            then()
        self.destroy()


def open_sheet(root: tk.Tk) -> Sheet | None:
    return next((each for each in root.children.values() if isinstance(each, Sheet)), None)


def ask(look: Look, title: str, sentence: str, details: Sequence[str], choices: Mapping[str, Action]) -> None:
    """Ask a question. The last choice is the usual one."""
    sheet = Sheet(look, title, sentence)
    lines = [f"•  {printable(each[:200])}" for each in details[:MOST_DETAILS]]
    lines += [f"and {len(details) - MOST_DETAILS} more"] * (len(details) > MOST_DETAILS)
    if lines:
        paragraph(sheet.body, "\n".join(lines), "plain").pack(fill="x", pady=look.pad(8, 0), padx=look.pad(6, 0))
    for number, (label, action) in enumerate(choices.items(), 1):
        sheet.offer(label, action, main=number == len(choices))
