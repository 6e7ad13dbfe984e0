"""The part of the inspector that takes a finding on one node, and says where the node comes from."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from fmebn.gui.session.beliefs import Card
from fmebn.gui.session.document import Failed
from fmebn.gui.session.things import variable_thing
from fmebn.gui.session.workspace import Workspace
from fmebn.gui.views.completing import Completing
from fmebn.gui.views.desk import Desk
from fmebn.gui.views.widgets import link, on, paragraph, titled
from fmebn.ontology.evidence import Degrees, Evidence, Weight, Word, Words
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.findings import parse_evidence
from fmebn.ontology.text.phrases import evidence_text
from fmebn.pictures.bars import printable

MOST_SLIDERS = 8


class FindingForm(ttk.Frame):
    def __init__(self, parent: tk.Misc, desk: Desk, card: Card, failed: Failed) -> None:
        super().__init__(parent)
        self.desk, self._failed = desk, failed
        self.node = node = card.node
        look, theory = desk.look, desk.session.snapshot.theory
        domain = theory.domains.get(node.atom.variable)
        if domain is None:  # The answer is older than the theory.
            return
        scale = domain.scale
        hint = f"a reading, {scale.low:g} to {scale.high:g} {scale.unit}" if scale else "a state, or words"
        self.entry = Completing(self, desk, hint, self._typed, findings=True, prefix=f"{node.atom} = ")
        if node.finding:
            self.entry.put(evidence_text(node.finding.evidence).removeprefix("= ").removeprefix("is "))
        titled(self, look, "Finding", self.entry)
        if 0 < len(domain.states) <= MOST_SLIDERS:
            titled(self, look, "In words", self._words(list(domain.adverbs), domain.states))
            fits = node.finding and node.states == domain.states
            degrees = domain.memberships(node.finding.evidence) if node.finding and fits else [0.0] * len(domain.states)
            titled(self, look, "In degrees", self._sliders(dict(zip(domain.states, degrees, strict=True))))
        thing = variable_thing(theory, node.atom.variable)
        titled(self, look, "From the fragment", link(self, node.fragment, lambda: desk.visit(thing)))
        lines = [
            ", ".join(f"{name} = {entity}" for name, entity in binding.items())
            + (f" (to {degree:g})" if degree not in (None, 1) else "")
            for binding, degree in node.bindings
            if binding
        ]
        lines += [f"and {card.hidden_bindings:,} more"] * bool(card.hidden_bindings)
        lines += ["Nothing meets the context, so the default applies."] * node.uses_default
        if lines:
            titled(self, look, "Bindings", paragraph(self, "\n".join(map(printable, lines)), "plain"))

    def _words(self, adverbs: list[str], states: tuple[str, ...]) -> ttk.Frame:
        row, look = ttk.Frame(self), self.desk.look
        self.adverb, self.word = (
            ttk.Combobox(row, values=values, state="readonly", width=1, font=look.font("body"))
            for values in (adverbs, states)
        )
        said = self.node.finding and self.node.finding.evidence
        self.adverb.set(said.words[0].adverb if isinstance(said, Words) else adverbs[min(1, len(adverbs) - 1)])
        self.word.set(said.words[0].state if isinstance(said, Words) else "")
        for box in (self.adverb, self.word):
            box.pack(side="left", fill="x", expand=True, padx=look.pad(0, 4 * (box is self.adverb)))
            on(box, self._worded, "<<ComboboxSelected>>")
        return row

    def _sliders(self, degrees: dict[str, float]) -> ttk.Frame:
        frame, peak = ttk.Frame(self), max(1.0, *degrees.values())
        frame.columnconfigure(1, weight=1)
        self.sliders: dict[str, ttk.Scale] = {}
        for row, (state, degree) in enumerate(degrees.items()):
            ttk.Label(frame, text=printable(state)[:16]).grid(
                row=row, column=0, sticky="w", padx=self.desk.look.pad(0, 8)
            )
            figure = ttk.Label(frame, text=f"{degree / peak:.2f}", style="muted.TLabel", width=4, anchor="e")
            slider = self.sliders[state] = ttk.Scale(
                frame, value=degree / peak, length=1, command=partial(_show, figure)
            )
            slider.grid(row=row, column=1, sticky="ew")
            figure.grid(row=row, column=2)
            on(slider, self._slid, "<ButtonRelease-1>", "<Return>")
        return frame

    def _typed(self, text: str) -> None:
        variable = self.node.atom.variable
        if text.strip():
            self._state(lambda workspace: parse_evidence(text, variable, workspace.theory))
        elif self.node.finding:
            self.retract()

    def _worded(self) -> None:
        if self.word.get():
            words = Words((Word(self.word.get(), self.adverb.get()),))
            self._state(lambda _: words)

    def _slid(self) -> None:
        degrees = Degrees(tuple(Weight(state, round(slider.get(), 2)) for state, slider in self.sliders.items()))
        self._state(lambda _: degrees)

    def _state(self, evidence: Callable[[Workspace], Evidence]) -> None:
        atom, scenario = self.node.atom, self.desk.inquiry.scenario
        self.desk.session.apply(
            f"Finding on {atom}",
            lambda workspace: workspace.state(Finding(*atom, evidence(workspace)), scenario),
            self._failed,
        )

    def retract(self) -> None:
        atom = self.node.atom
        self.desk.session.apply(f"Retract {atom}", self.desk.inquiry.viewing(lambda kb: kb.retract(atom)), self._failed)


def _show(figure: ttk.Label, degree: str) -> None:
    figure.configure(text=f"{float(degree):.2f}")
