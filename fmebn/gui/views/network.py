"""The query's network, with belief bars that take findings."""

import tkinter as tk
from tkinter import ttk
from typing import Any

from fmebn.gui.drawings.networks import Choice, network_shapes
from fmebn.gui.drawings.shapes import extent
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.views.canvases import Board
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Toolbar, on, paragraph, rule
from fmebn.ontology.evidence import State
from fmebn.ontology.statements import Finding
from fmebn.pictures.bars import printable
from fmebn.reasoner.formats.exports import EXPORTS, export

NO_QUERY = "Type a query at the top, such as a variable with its entities, to see its network."


class NetworkView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.inquiry.answered, desk.session.selected)
        self._atoms: object = None
        self.tools = Toolbar(self, self.look)
        self.tools.pack(fill="x")
        rule(self, self.look).pack(fill="x")
        self.board = Board(self, self.look)
        self.board.pack(fill="both", expand=True)
        self.tools.add("Export…", self.export, right=True)
        self.board.add_zoom(self.tools)
        self.caption = ttk.Label(self.tools, style="muted.TLabel")
        self.caption.pack(side="left", padx=self.look.px(6))
        self.warning = paragraph(self)
        self.warning.configure(padding=self.look.pad(14, 7))
        self.board.bind("<Button-1>", self._click)
        self.board.bind("<B1-Motion>", self.board.pan_to)
        self.board.bind("<Motion>", self._hover)
        on(self.board, self.invalidate, "<Configure>")

    def refresh(self) -> None:
        outcome, error = self.inquiry.outcome, self.inquiry.error
        self.tools.enable(outcome)
        self.caption.configure(
            text=f"{outcome.caption}. Click a state, or a title for a reading or words." if outcome else ""
        )
        if error or (outcome and outcome.approximation):
            text = error.problems[0].message if error else f"These numbers are {outcome and outcome.approximation}"
            self.warning.configure(text=printable(text), style=f"{'error' if error else 'finding'}-wash.TLabel")
            self.warning.pack(fill="x", before=self.board)
        else:
            self.warning.pack_forget()
        if outcome is None:
            self._atoms = None
            self.board.say("" if error else NO_QUERY)
            return
        chosen = next((each.name for each in self.session.selection if each.kind is Kind.NODE), "")
        shapes = network_shapes(outcome, self.look.measure, self.board.room, chosen, stale=error is not None)
        target = outcome.targets[0]
        self.board.focus_on = extent(each for each in shapes if each.key == Choice(target))
        atoms = [card.node.atom for card in outcome.cards]
        if atoms != self._atoms:
            self.board.start_over()
        self._atoms = atoms
        self.board.show_fitted(shapes)

    def export(self) -> None:
        if outcome := self.inquiry.outcome:
            network = self.inquiry.viewing(lambda kb: kb.ground(*outcome.targets))
            types = [("Pictures and networks", [".svg", *EXPORTS])]
            self.desk.export(outcome.targets[0].variable, types, lambda w, path: export(network(w), path))

    def _hover(self, event: "tk.Event[Any]") -> None:
        self.board.configure(cursor="hand2" if self.board.key_at(event.x, event.y) else "")

    def _click(self, event: "tk.Event[Any]") -> None:
        """Observe a state, or take back the finding if it is just that."""
        self.board.focus_set()
        self.board.grab_at(event)
        if not isinstance(choice := self.board.key_at(event.x, event.y), Choice):
            return
        if choice.state is None:
            self.session.select(Thing(Kind.NODE, str(choice.atom)))
            return
        finding, scenario = Finding(*choice.atom, State(choice.state)), self.inquiry.scenario
        self.session.apply(f"Finding on {choice.atom}", lambda workspace: workspace.toggle(finding, scenario))
