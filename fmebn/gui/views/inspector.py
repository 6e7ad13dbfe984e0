"""The form for whatever is selected."""

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from tkinter import ttk

from fmebn.errors import FmebnError
from fmebn.gui.session import owl
from fmebn.gui.session.browsing import usages
from fmebn.gui.session.deleting import DELETABLE
from fmebn.gui.session.forms import Field as FormField
from fmebn.gui.session.forms import Form, form_of
from fmebn.gui.session.things import THEORY, Kind, Thing
from fmebn.gui.session.workspace import Workspace
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.observing import FindingForm
from fmebn.gui.views.widgets import Action, Column, Field, Toolbar, clear, fill, link, note_box, on, paragraph, titled
from fmebn.pictures.bars import printable

MOST_LINKS = 12


class Inspector(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed, desk.session.selected, desk.inquiry.answered)
        self.buttons = Toolbar(self, self.look)
        self.buttons.configure(padding=self.look.pad(11, 6, 11, 10))
        self.buttons.pack(side="bottom", fill="x")
        self.fault = paragraph(self, style="error-wash")
        self.fault.configure(padding=self.look.pad(14, 7))
        self._column = Column(self, self.look)
        self._column.pack(fill="both", expand=True)
        self.body = self._column.inside
        self.fields: dict[str, tk.Widget] = {}
        self.finding: FindingForm | None = None
        self._shown: object = None

    def refresh(self) -> None:
        chosen = self.session.selection or (THEORY,)
        thing = chosen[0]
        if len(chosen) > 1:
            if self._start(chosen, "Selection", f"{len(chosen)} things"):
                self.buttons.add("Delete", self.desk.delete_selection, style="TButton")
        elif thing.kind is Kind.NODE:
            self._node(thing)
        elif thing.kind in (Kind.OWL_CLASS, Kind.OWL_PROPERTY):
            self.session.read("Describing", lambda w: owl.described(w, thing.name), partial(self._owl_term, thing))
        elif thing.kind is Kind.ENTITY and thing.name:
            self.session.read("Describing", lambda w: w.degree_of(thing.name, thing.within), partial(self._edit, thing))
        else:
            self._edit(thing)

    def _start(self, content: object, kind: str, name: str) -> bool:
        """Clear the inspector for other content. If it shows just that already, what is being typed stays."""
        if (self.session.selection, content) == self._shown:
            return False
        self._shown, self.fields, self.finding = (self.session.selection, content), {}, None
        clear(self.body)
        self.buttons.empty()
        self.fault.pack_forget()
        ttk.Label(self.body, text=kind[0].upper() + kind[1:], style="muted.TLabel").pack(anchor="w")
        paragraph(self.body, printable(name), "heading").pack(fill="x")
        return True

    def _node(self, thing: Thing) -> None:
        card = self.inquiry.outcome and self.inquiry.outcome.card(thing.name)
        if self._start(card and (card.node, card.hidden_bindings), thing.kind, thing.name) and card:
            self.finding = FindingForm(self.body, self.desk, card, self._failed)
            self.finding.pack(fill="x")
            self.buttons.add("Ask about this", lambda: self.inquiry.ask(thing.name), style="TButton")
            if card.node.finding:
                self.buttons.add("Retract", self.finding.retract, right=True, style="TButton")

    def _owl_term(self, thing: Thing, about: owl.Described) -> None:
        if not self._start(about, thing.kind, thing.name):
            return
        facts = about.superclasses, about.domains, about.ranges, [about.comment] * bool(about.comment)
        for title, lines in zip(("Subclass of", "Domain", "Range", "Comment"), facts, strict=True):
            if lines:
                titled(self.body, self.look, title, paragraph(self.body, printable(", ".join(lines)), "plain"))
        uses: dict[str, Callable[..., Thing]] = {"Use as a class": owl.adopt_class}
        if thing.kind is Kind.OWL_PROPERTY:
            uses = {"Draft a variable": owl.draft_variable, "Use as a relation": owl.adopt_relation}
        for label, use in uses.items():
            self.buttons.add(label, partial(self._apply, label, partial(use, link=thing.name)), style="TButton")

    def _edit(self, thing: Thing, degree: float = 1.0) -> None:
        theory = self.session.snapshot.theory
        form, users = (
            form_of(theory, self.session.snapshot.scenarios, thing, degree),
            usages(theory, thing) if thing.name else [],
        )
        new = not thing.name and thing != THEORY
        name = theory.name if thing == THEORY else f"{thing.name} → {thing.to}" if thing.to else thing.name
        if not self._start(
            (form and form.fields, users), "New" if new else thing.kind, name or thing.kind.capitalize()
        ):
            return
        if form:
            self._form(form, f"{'New' if new else 'Edit'} {thing.kind} {thing.name}".strip(), new)
        if thing.name and thing.kind in DELETABLE:
            self.buttons.add("Delete", self.desk.delete_selection, right=True, style="TButton")
        links: list[tuple[str, Action]] = [(each.name, partial(self.desk.visit, each)) for each in users[:MOST_LINKS]]
        self._links("Used by", links)
        if thing.name and thing.kind in (Kind.CLASS, Kind.RELATION, Kind.ENTITY, Kind.VARIABLE):
            self._links("See also", [("Its statements", lambda: self.desk.list_statements(thing.name))])

    def _form(self, form: Form, label: str, new: bool) -> None:
        def submit() -> None:
            texts = [read() for read in readers]
            self._apply(label, lambda workspace: form.edit(workspace, *texts))

        readers = [self._field(field, submit) for field in form.fields]
        self.buttons.add("Create" if new else "Apply", submit, style="Accent.TButton")
        if new:
            self.fields[form.fields[0].label].focus_set()

    def _field(self, field: FormField, submit: Action) -> Callable[[], str]:
        """Add a field's widget, and return the function that reads it."""
        look = self.look
        if field.style == "switch":
            switch = self.fields[field.label] = ttk.Checkbutton(self.body, text=field.label)
            switch.state(["!alternate", "selected" if field.value else "!selected"])
            switch.pack(anchor="w", pady=look.pad(4, 0))
            return lambda: "on" * switch.instate(["selected"])
        if field.style == "note":
            note = self.fields[field.label] = note_box(self.body, look, field.value)
            titled(self.body, look, field.label, note)
            return lambda: note.get("1.0", "end-1c").strip("\n")
        entry: ttk.Entry
        if field.choices or field.style == "choice":
            state = "readonly" if field.style == "choice" else "normal"
            entry = ttk.Combobox(self.body, values=list(field.choices), state=state, width=1, font=look.font("body"))
            entry.set(field.value)
        else:
            entry = Field(self.body, look, field.hint)
            fill(entry, field.value)
        self.fields[field.label] = entry
        titled(self.body, look, field.label, entry)
        on(entry, submit, "<Return>", "<KP_Enter>")
        return entry.get

    def _links(self, title: str, links: Sequence[tuple[str, Action]]) -> None:
        if links:
            titled(self.body, self.look, title, *(link(self.body, text, action) for text, action in links))

    def _apply(self, label: str, edit: Callable[[Workspace], Thing]) -> None:
        self.session.apply(label, edit, self._failed, lambda _: self.fault.pack_forget())

    def _failed(self, error: FmebnError) -> None:
        self.fault.configure(text="\n".join(printable(each.message) for each in error.problems[:3]))
        self.fault.pack(side="bottom", fill="x", before=self._column)
