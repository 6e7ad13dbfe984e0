"""Imports a table, after showing how the theory would read it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import ttk

from fmebn.errors import FmebnError
from fmebn.gui.session.importing import Trial, tried
from fmebn.gui.session.workspace import Workspace
from fmebn.gui.views.desk import Desk
from fmebn.gui.views.sheets import Sheet
from fmebn.gui.views.widgets import Column, Field, Listing, clear, fill, on, paragraph
from fmebn.pictures.bars import printable
from fmebn.store.tables.mapping import Column as Role
from fmebn.store.tables.mapping import TableMapping
from fmebn.tabular.reading import EXTENSIONS

TABLES, MAPPINGS = [("Tables", EXTENSIONS)], [("Mappings", [".toml"])]
SKIPPED = "(not read)"
MOST_COLUMNS = 60


def import_table(desk: Desk) -> None:
    if path := desk.file_to_read("Import a table", TABLES):
        ImportSheet(desk, path)


class ImportSheet(Sheet):
    def __init__(self, desk: Desk, path: Path) -> None:
        super().__init__(desk.look, f"Import {path.name}", width=780)
        self.desk, self.path, look = desk, path, desk.look
        self.mapping = TableMapping(scenario=desk.inquiry.scenario)
        self.rows: dict[str, tuple[ttk.Combobox, Field]] = {}
        self.summary = paragraph(self.body, "Reading…", "plain")
        self.summary.pack(fill="x", pady=look.pad(6, 0))
        self._columns = Column(self.body, look)
        self._columns.pack_propagate(False)
        self._columns.inside.configure(padding=look.pad(0, 8, 14, 0))
        self._columns.pack(fill="x")
        self.listing = Listing(self.body, look, {"Line": 1, "Would state, or is refused because": 12})
        self.listing.spell_out()
        self.listing.tree.configure(height=5)
        self.listing.pack(fill="x", pady=look.px(8))
        self.replacing = ttk.Checkbutton(self.body, text="Replace findings that differ", command=self._preview)
        self.skipping = ttk.Checkbutton(self.body, text="Leave out the bad rows", command=self._preview)
        for switch in (self.replacing, self.skipping):
            switch.state(["!alternate"])
            switch.pack(side="left", padx=look.pad(0, 16))
        self.offer("Import", self._import, main=True)
        self.buttons.add("Open a mapping…", self._open_mapping)
        self.buttons.add("Save the mapping…", self._save_mapping)
        self._preview()

    def _preview(self) -> None:
        self._replace, self._skip = (each.instate(["selected"]) for each in (self.replacing, self.skipping))
        self.buttons.enable(False, "Import")
        work = partial(tried, path=self.path, mapping=self.mapping, replacing=self._replace)
        self.desk.session.read("Reading the table", work, self._show, self._failed)

    def _show(self, trial: Trial) -> None:
        if not self.winfo_exists():
            return
        self.mapping = trial.mapping
        self.summary.configure(text=printable(trial.summary))
        self.listing.show(trial.lines, range(trial.faults))
        self.buttons.enable(trial.statements and (self._skip or not trial.faults), "Import")
        if list(self.rows) != list(trial.samples)[:MOST_COLUMNS]:
            self._lay_out(trial)
        for header, (means, unit) in self.rows.items():
            role = self.mapping.columns.get(header, Role(""))
            means.set(role.means or SKIPPED)
            means.selection_clear()
            fill(unit, role.unit)

    def _lay_out(self, trial: Trial) -> None:
        frame, look, theory = self._columns.inside, self.look, self.desk.session.snapshot.theory
        clear(frame)
        frame.columnconfigure(1, weight=1)
        for column, title in enumerate(("Column", "First values", "Means", "Unit")):
            ttk.Label(frame, text=title, style="label.TLabel").grid(
                row=0, column=column, sticky="w", padx=look.pad(0, 12)
            )
        self.rows = {}
        self._columns.configure(height=look.px(32 + 35 * min(len(trial.samples), 6.5)))
        for row, (header, sample) in enumerate(list(trial.samples.items())[:MOST_COLUMNS], 1):
            means = ttk.Combobox(
                frame, values=[SKIPPED, *theory.type_named, *theory.signatures], width=20, font=look.font("body")
            )
            self.rows[header] = means, Field(frame, look, "", width=7)
            name = ttk.Label(frame, text=printable(header[:30]))
            values = ttk.Label(frame, text=printable(sample), style="muted.TLabel", width=1)
            for column, widget in enumerate((name, values, *self.rows[header])):
                widget.grid(row=row, column=column, sticky="ew", padx=look.pad(0, 12 * (column < 3)), pady=look.px(2))
            for entry in self.rows[header]:
                on(entry, partial(self._edited, header), "<<ComboboxSelected>>", "<Return>", "<FocusOut>")

    def _edited(self, header: str) -> None:
        means, unit = (each.get().strip().replace(SKIPPED, "") for each in self.rows[header])
        before = self.mapping.columns.get(header, Role(""))
        if (means, unit) != (before.means, before.unit):
            role = replace(before, unit=unit) if means == before.means else Role(means, unit=unit)
            self.mapping = replace(self.mapping, columns={**self.mapping.columns, header: role})
            self._preview()

    def _failed(self, error: FmebnError) -> None:
        if self.winfo_exists():
            self.summary.configure(text=printable(str(error.problems[0])))

    def _open_mapping(self) -> None:
        def use(mapping: TableMapping) -> None:
            self.mapping = mapping
            self._preview()

        if path := self.desk.file_to_read("Open a mapping", MAPPINGS):
            self.desk.session.run("Reading the mapping", lambda _: TableMapping.read(path), use, self._failed)

    def _save_mapping(self) -> None:
        mapping = self.mapping
        self.desk.export(self.path.stem, MAPPINGS, lambda _, path: mapping.save(path))

    def _import(self) -> None:
        path, mapping, replacing, skipping = self.path, self.mapping, self._replace, self._skip

        def load(workspace: Workspace) -> None:
            workspace.load_table(path, mapping, replace=replacing, skip_bad_rows=skipping)

        self.desk.session.apply(f"Import {path.name}", load, done=lambda _: self.desk.go("Findings"))
