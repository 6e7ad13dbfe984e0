"""The editor of a variable's fuzzy rules."""

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from tkinter import ttk

from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import Column, Field, clear, fill, on
from fmebn.ontology.text.phrases import description_text, expression_text, name_text, number_text
from fmebn.ontology.theory import Resident

Written = tuple[str, str, str]
"""A rule's condition, its conclusion and its weight."""


class RuleEditor(Column):
    """One line for each rule, and an empty one for the next."""

    def __init__(self, parent: tk.Misc, look: Look, edited: Callable[[Sequence[Written]], object]) -> None:
        super().__init__(parent, look)
        self._edited = edited
        self.lines: list[tuple[Field, ttk.Combobox, Field]] = []
        self._shown: object = None
        self.inside.columnconfigure(1, weight=1)

    def show(self, resident: Resident, states: Sequence[str]) -> None:
        if self._shown == (shown := (resident.name, resident.rules, states)):
            return
        self._shown, self.lines = shown, []
        clear(self.inside)
        written = [
            (expression_text(rule.antecedent), description_text(rule.consequent), number_text(rule.weight))
            for rule in resident.rules
        ]
        example = f"{name_text(resident.parents[0].label)} is …" if resident.parents else "a condition"
        for row, texts in enumerate([*written, ("", name_text(states[0]) if states else "", "1")]):
            when = Field(self.inside, self.look, f"a new rule: {example}")
            then = ttk.Combobox(self.inside, values=list(map(name_text, states)), width=12, font=self.look.font("body"))
            weight = Field(self.inside, self.look, "1", width=5)
            self.lines.append((when, then, weight))
            for column, (word, entry, text) in enumerate(
                zip(("if", "then", "weight"), self.lines[-1], texts, strict=True)
            ):
                ttk.Label(self.inside, text=word, style="muted.TLabel").grid(
                    row=row, column=2 * column, padx=self.look.px(6)
                )
                entry.grid(row=row, column=2 * column + 1, sticky="ew", pady=self.look.px(2))
                fill(entry, text)
                on(entry, self._commit, "<Return>", "<<ComboboxSelected>>")
            if row < len(written):
                remove = ttk.Button(self.inside, text="Remove", style="Toolbutton", command=partial(self._remove, when))
                remove.grid(row=row, column=6, padx=self.look.px(4))
            else:
                ttk.Button(self.inside, text="Apply", command=self._commit).grid(
                    row=row, column=6, padx=self.look.px(4), sticky="ew"
                )

    def _remove(self, when: Field) -> None:
        fill(when, "")
        self._commit()

    def _commit(self) -> None:
        self._edited(
            [(when.get(), then.get(), weight.get()) for when, then, weight in self.lines if when.get().strip()]
        )
