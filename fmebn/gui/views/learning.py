"""Learns the theory's tables from data."""

from functools import partial
from tkinter import ttk

from fmebn.gui.session.fields import read_names
from fmebn.gui.views.desk import Desk, FileTypes
from fmebn.gui.views.importing import TABLES
from fmebn.gui.views.sheets import Sheet
from fmebn.gui.views.widgets import Field, fill, titled
from fmebn.reasoner.learning.settings import METHODS


class LearnSheet(Sheet):
    def __init__(self, desk: Desk) -> None:
        super().__init__(
            desk.look,
            "Learn from data",
            "The tables that are learnt replace the theory's. Undo brings those back.",
            520,
        )
        self.desk = desk
        self.data = self._file("Table of cases", "none: learn from the stored findings", TABLES)
        self.constraints = self._file("Expert constraints", "none", [("Constraints", [".txt"])])
        self.only = Field(self.body, self.look, "all")
        titled(self.body, self.look, "Variables to learn", self.only)
        self.method = ttk.Combobox(self.body, values=METHODS, state="readonly", font=self.look.font("body"))
        self.method.set(METHODS[0])
        titled(self.body, self.look, "Method", self.method)
        self.offer("Learn", self._learn, main=True)

    def _file(self, title: str, hint: str, types: FileTypes) -> Field:
        row = ttk.Frame(self.body)
        field = Field(row, self.look, hint)
        field.pack(side="left", fill="x", expand=True, padx=self.look.pad(0, 6))
        ttk.Button(row, text="Choose…", command=partial(self._choose, field, title, types)).pack(side="left")
        titled(self.body, self.look, title, row)
        return field

    def _choose(self, field: Field, title: str, types: FileTypes) -> None:
        if path := self.desk.file_to_read(title, types):
            fill(field, str(path))

    def _learn(self) -> None:
        desk, method, only = self.desk, self.method.get(), read_names(self.only.get())
        data, constraints = (each.get().strip() or None for each in (self.data, self.constraints))
        learn = desk.inquiry.viewing(lambda kb: kb.learn(data, method=method, constraints=constraints, only=only))

        def learnt(_: object) -> None:
            desk.tell(desk.session.snapshot.theory.note.rpartition("\n")[2])
            desk.go("Distribution")

        desk.session.apply("Learn", lambda workspace: workspace.revise(learn(workspace)), done=learnt)
