"""An entry for a query or a finding, which offers the names that could come next."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from typing import Any

from fmebn.gui.session.browsing import entities_like
from fmebn.gui.session.completion import Completion, completions
from fmebn.gui.views.desk import Desk
from fmebn.gui.views.widgets import Field, Listing, fill, on
from fmebn.knowledge_base import KnowledgeBase

ROWS = 7


class Completing(Field):
    """Tab takes the first offer, and Return the one that the arrows have chosen. `prefix` is read before the text."""

    def __init__(
        self,
        parent: tk.Misc,
        desk: Desk,
        hint: str,
        enter: Callable[[str], object],
        *,
        findings: bool,
        prefix: str = "",
    ) -> None:
        super().__init__(parent, desk.look, hint)
        self.desk, self._enter, self._findings, self._prefix = desk, enter, findings, prefix
        self.offers: list[Completion] = []
        self._asked: str | None = None
        self._quiet = False
        self.menu = Listing(desk.look.root, desk.look, {"Name": 3, "Of": 2})
        self.menu.configure(style="accent.TFrame", padding=desk.look.px(1))
        self.menu.tree.configure(show="", takefocus=False, selectmode="browse")
        self.menu.tree.bind("<Button-1>", self._clicked)
        self.typed.trace_add("write", lambda *_: None if self._quiet else self._offer())
        self.bind("<Tab>", self._tab)
        on(self, self._offer, "<Button-1>")
        on(self, self._return, "<Return>", "<KP_Enter>")
        on(self, lambda: self._step(1), "<Down>", stop=True)
        on(self, lambda: self._step(-1), "<Up>", stop=True)
        on(self, self.close, "<Escape>", "<FocusOut>")
        on(self, self.menu.destroy, "<Destroy>")

    def put(self, text: str) -> None:
        """Show other text, with no offers."""
        self._quiet = True
        fill(self, text)
        self._quiet = False
        self.close()

    def close(self) -> None:
        self._asked = None
        self._show([])

    def _offer(self) -> None:
        text = self._asked = self.get()
        whole, findings = self._prefix + text, self._findings

        def find(kb: KnowledgeBase) -> list[Completion]:
            return completions(whole, kb.theory, partial(entities_like, kb), findings=findings)

        def show(offers: list[Completion]) -> None:
            if self.winfo_exists() and self.instate(["focus"]) and self._asked == text:
                self._show([each for each in offers if each.text != whole])

        self.desk.session.read("Completing", self.desk.inquiry.viewing(find), show, lambda _: None)

    def _show(self, offers: list[Completion]) -> None:
        self.offers = offers
        if not offers:
            self.menu.place_forget()
            return
        self.menu.show([(each.label, each.hint) for each in offers])
        self.menu.tree.configure(height=min(len(offers), ROWS))
        root, look = self.desk.look.root, self.desk.look
        x, y = self.winfo_rootx() - root.winfo_rootx(), self.winfo_rooty() - root.winfo_rooty()
        below = y + self.winfo_height() + look.px(24 * ROWS) < root.winfo_height()
        width = min(self.winfo_width(), look.px(420))
        self.menu.place(x=x, y=y + self.winfo_height() * below, anchor="nw" if below else "sw", width=width)
        self.menu.lift()

    def _step(self, way: int) -> None:
        if not self.offers:
            self._offer()
            return
        row = str((self.menu.chosen[0] + way if self.menu.chosen else min(way, 0)) % len(self.offers))
        self.menu.tree.selection_set(row)
        self.menu.tree.see(row)

    def _take(self, offer: Completion, *, enter: bool) -> None:
        self.close()
        fill(self, offer.text.removeprefix(self._prefix))
        if enter and offer.final:
            self._return()

    def _tab(self, _: object) -> str | None:
        if not self.offers:
            return None
        self._take(self.offers[next(iter(self.menu.chosen), 0)], enter=False)
        return "break"

    def _clicked(self, event: "tk.Event[Any]") -> str:
        if row := self.menu.tree.identify_row(event.y):
            self._take(self.offers[int(row)], enter=True)
        return "break"

    def _return(self) -> None:
        if self.offers and self.menu.chosen:
            self._take(self.offers[self.menu.chosen[0]], enter=True)
            return
        self.close()
        self._enter(self.get())
