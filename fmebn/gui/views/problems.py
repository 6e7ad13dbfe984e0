"""What is wrong or suspicious, kept up to date as the document changes."""

import tkinter as tk
from collections.abc import Sequence
from pathlib import Path

from fmebn.errors import Problem
from fmebn.gui.session.browsing import Problems, problems
from fmebn.gui.session.signals import Signal
from fmebn.gui.session.workspace import TEXT
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Delay, Listing, on


class ProblemsView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk)
        self.problems: Sequence[Problem] = ()
        self.counted: Signal[[int]] = Signal()
        self.listing = Listing(self, self.look, {"Kind": 1, "Where": 1.5, "Problem": 9})
        self.listing.pack(fill="both", expand=True)
        self.listing.spell_out()
        on(self.listing.tree, self._locate, "<<TreeviewSelect>>")
        self.checking = Delay(self, 300, self.check)
        self.session.changed.connect(self.checking.start)

    def check(self, *, thorough: bool = False) -> None:
        self.checking.stop()
        self.session.read(
            "Checking",
            lambda workspace: problems(workspace, thorough=thorough),
            self._show,
            lambda error: self._show(Problems.of(error.problems)),
            patient=True,
        )

    def _show(self, found: Problems) -> None:
        self.problems = found.first
        rows = [("Error" if each.fatal else "Warning", _place(each), each.message) for each in self.problems]
        errors = [number for number, each in enumerate(self.problems) if each.fatal]
        self.listing.show(rows or [("", "", "None found.")], errors)
        self.counted(found.total)

    def _locate(self) -> None:
        for row in self.listing.chosen[: bool(self.problems)]:
            if (at := self.problems[row].at) and at.source == TEXT:
                self.desk.locate(at.line, at.column)


def _place(problem: Problem) -> str:
    if problem.at is None:
        return ""
    return (
        f"line {problem.at.line}"
        if problem.at.source == TEXT
        else str(problem.at._replace(source=Path(problem.at.source).name))
    )
