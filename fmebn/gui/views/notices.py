"""The two strips in which the window speaks: a banner for what needs attention, and the status bar."""

import tkinter as tk
from collections.abc import Mapping
from functools import partial
from time import monotonic
from tkinter import ttk

from fmebn.gui.session.document import Session
from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import Action, Delay, clear, link, paragraph

NOTICEABLE = 0.25
"""Seconds after which a job's progress is shown."""


class Banner(ttk.Frame):
    """Lies over the foot of the editors, so that nothing moves under the pointer when it appears."""

    def __init__(self, parent: tk.Misc, look: Look) -> None:
        super().__init__(parent, padding=look.pad(14, 7, 8, 7))
        self.look, self.text, self.tone = look, "", ""
        self.buttons: dict[str, ttk.Button] = {}

    def show(self, text: str, tone: str, choices: Mapping[str, Action] | None = None) -> None:
        """`tone` is `error`, `finding` for a warning, or `accent`."""
        clear(self)
        self.text, self.tone, self.buttons = text, tone, {}
        self.configure(style=f"{tone}-wash.TFrame")
        actions: dict[str, Action] = {"Dismiss": self.hide, **(choices or {})}
        for label, action in actions.items():
            self.buttons[label] = ttk.Button(
                self, text=label, style=f"{tone}.Tab.TButton", command=partial(self._choose, action)
            )
            self.buttons[label].pack(side="right")
        paragraph(self, text, f"{tone}-wash").pack(fill="x", expand=True)
        self.place(relx=0, rely=1, anchor="sw", relwidth=1)
        self.lift()

    def hide(self) -> None:
        self.text = self.tone = ""
        self.place_forget()

    def _choose(self, action: Action) -> None:
        self.hide()
        action()


class StatusBar(ttk.Frame):
    """Also drives the jobs: it polls them for as long as there are any."""

    def __init__(self, parent: tk.Misc, look: Look, session: Session) -> None:
        super().__init__(parent, padding=look.pad(12, 3))
        self.jobs = jobs = session.jobs
        self.message = ttk.Label(self, style="muted.TLabel")
        self.message.pack(side="left")
        self.working = ttk.Frame(self)
        self._stage = ttk.Label(self.working, style="muted.TLabel")
        self._bar = ttk.Progressbar(self.working, length=look.px(140), maximum=1)
        self.cancel = link(self.working, "Cancel", lambda: session.force() if jobs.is_stuck else jobs.cancel())
        self.cancel.configure(font=look.font("small"))
        for widget in (self._stage, self._bar, self.cancel):
            widget.pack(side="left", padx=look.pad(10, 0))
        self._soon, self._later = Delay(self, 1, self._poll), Delay(self, 40, self._poll)
        jobs.wake = lambda: None if self._soon.waiting else self._soon.start()

    def say(self, text: str) -> None:
        self.message.configure(text=text)

    def _poll(self) -> None:
        try:
            self.jobs.poll()
        finally:
            progress = self.jobs.progress(NOTICEABLE)
            if self.jobs.busy:
                (self._later if progress else self._soon).start()
        if progress:
            stage, done, total = progress
            self._stage.configure(text=stage)
            self.cancel.configure(text="Stop by force" if self.jobs.is_stuck else "Cancel")
            self._bar.configure(
                mode="determinate" if total else "indeterminate", value=done / total if total else monotonic() % 2
            )
            self.working.pack(side="right")
        elif self.working.winfo_manager():
            self.working.pack_forget()
