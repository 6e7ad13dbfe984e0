"""A variable's distribution: its table, the formula behind that, and the rules that reshape it."""

import tkinter as tk
from collections.abc import Sequence
from tkinter import ttk

from fmebn.errors import FmebnError
from fmebn.gui.session.fields import formula_text
from fmebn.gui.session.grids import Grid
from fmebn.gui.session.modelling import put_formula, put_resident, put_rules
from fmebn.gui.views.code import CodeEditor
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.rules import RuleEditor, Written
from fmebn.gui.views.table import TableEditor
from fmebn.gui.views.widgets import Tabs, Toolbar, paragraph, rule
from fmebn.ontology.distributions import Row, Table
from fmebn.ontology.theory import Resident
from fmebn.pictures.bars import printable

MODES = TABLE, FORMULA, RULES = "Table", "Formula", "Rules"


class DistributionView(View):
    """A table is taken in as soon as every row sums to 1. Until then its cells wait here, in `_pending`."""

    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed, desk.session.selected)
        self.resident: Resident | None = None
        self._pending: dict[str, Grid] = {}
        self._typed_here = False
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        self._name = ttk.Label(self.tools, style="strong.TLabel")
        self._name.pack(side="left", padx=self.look.pad(6, 12))
        self.modes = Tabs(self.tools, self.look, MODES, self._switch)
        self.modes.pack(side="left")
        rule(self, self.look).pack(fill="x")
        self._upper = ttk.Frame(self)
        self._upper.pack_propagate(False)
        rule(self._upper, self.look).pack(side="bottom", fill="x")
        self.formula = CodeEditor(self._upper, self.look, self._formula_edited)
        self.rules = RuleEditor(self._upper, self.look, self._rules_edited)
        self.fault = paragraph(self, style="error-wash")
        self.fault.configure(padding=self.look.pad(14, 7))
        self.table = TableEditor(self, self.look, self._table_edited)
        self.table.pack(fill="both", expand=True)
        for label, action in (
            ("Paste", self.table.paste),
            ("Copy", self.table.copy),
            ("Normalise", self.table.normalise),
        ):
            self.tools.add(label, action, right=True)
        self.session.settling.connect(self.formula.typing.flush)
        self.session.opened.connect(self._pending.clear)

    def refresh(self) -> None:
        self.formula.typing.flush()
        before, resident = self.resident, self.desk.focus.variable
        self.resident, theory = resident, self.session.snapshot.theory
        self._name.configure(text=printable(f"{resident.name}({', '.join(resident.arguments)})") if resident else "")
        if resident is None:
            self._switch(TABLE)
            self._show("Add a variable to a fragment, and its distribution is edited here.")
            return
        fresh = before is None or before.name != resident.name
        mode = self.modes.current
        if fresh:
            plain = isinstance(resident.distribution, Table | Row | None) and not (
                resident.default or resident.initially
            )
            mode = RULES if resident.rules else TABLE if plain else FORMULA
        self._switch(mode)
        if fresh or (before != resident and not self._typed_here):
            self.formula.put(formula_text(resident))
            self.formula.mark(())
        self._typed_here = False
        self.rules.show(resident, theory.domains[resident.name].states)
        if (pending := self._pending.get(resident.name)) and pending.resident == resident:
            self._show(pending)
        else:
            self.session.read(
                "Working out the table",
                lambda workspace: Grid(workspace.theory, resident.name),
                self._show,
                lambda error: self._show(error.problems[0].message),
            )

    def _switch(self, mode: str) -> None:
        self.modes.mark(mode)
        for widget, wanted in (
            (self._upper, mode != TABLE),
            (self.formula, mode == FORMULA),
            (self.rules, mode == RULES),
        ):
            if not (wanted and self.resident):
                widget.pack_forget()
        if mode != TABLE and self.resident:
            (self.formula if mode == FORMULA else self.rules).pack(fill="both", expand=True)
            self._upper.pack(fill="x", before=self.table)
            lines = formula_text(self.resident).count("\n") + 3
            height = 20 * lines + 16 if mode == FORMULA else 34 * len(self.resident.rules) + 58
            self._upper.configure(height=min(self.look.px(height), max(self.winfo_height() // 2, self.look.px(150))))

    def _show(self, grid: Grid | str) -> None:
        self.table.show(grid)
        self.tools.enable(not isinstance(grid, str) and grid.editable)
        self.tools.enable(not isinstance(grid, str), "Copy")
        self._complain("" if isinstance(grid, str) else next(iter(grid.faults), "") or grid.fault())

    def _complain(self, message: str) -> None:
        self.fault.configure(text=printable(message))
        self.fault.pack(side="bottom", fill="x", before=self.table) if message else self.fault.pack_forget()

    def _failed(self, error: FmebnError) -> None:
        self._complain(error.problems[0].message)

    def _table_edited(self, refusal: str) -> None:
        if self.table.sheet is None:
            return
        grid = self.table.sheet.grid
        self._pending[grid.resident.name] = grid
        self._complain(refusal or grid.fault())
        if grid.changed and not grid.fault():
            resident = grid.edited()
            self.session.apply(
                f"Table of {resident.name}",
                lambda workspace: put_resident(workspace, resident),
                self._failed,
                lambda _: self._taken(grid, resident),
            )

    def _taken(self, grid: Grid, resident: Resident) -> None:
        """Let go of cells that are now the theory's, unless typing has gone on meanwhile."""
        if grid.fault():
            grid.resident = resident
        else:
            self._pending.pop(resident.name, None)

    def _formula_edited(self) -> None:
        def refused(error: FmebnError) -> None:
            self.formula.mark(error.problems)

        def taken(_: object) -> None:
            self._typed_here = True
            self.formula.mark(())

        if self.resident:
            name, text = self.resident.name, self.formula.content
            self.session.apply(
                f"Formula of {name}", lambda workspace: put_formula(workspace, name, text), refused, taken
            )

    def _rules_edited(self, rules: Sequence[Written]) -> None:
        if self.resident:
            name = self.resident.name
            self.session.apply(f"Rules of {name}", lambda workspace: put_rules(workspace, name, rules), self._failed)
