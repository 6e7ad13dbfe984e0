"""The searchable tree of fragments, classes, entities, properties and scales."""

import tkinter as tk
from collections.abc import Sequence
from tkinter import ttk

import numpy as np

from fmebn.gui.drawings.palettes import Palette, blend
from fmebn.gui.session.browsing import Row, outline
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.views.desk import Desk, View
from fmebn.gui.views.widgets import Delay, Field, Scrolled, on
from fmebn.pictures.bars import printable

MARKS = {
    Kind.THEORY: ("accent", "square"),
    Kind.FRAGMENT: ("input", "square"),
    Kind.VARIABLE: ("resident", "round"),
    Kind.CLASS: ("series4", "square"),
    Kind.ENTITY: ("series4", "diamond"),
    Kind.RELATION: ("context", "diamond"),
    Kind.SCALE: ("series5", "peak"),
    Kind.SCENARIO: ("finding", "square"),
    Kind.OWL_CLASS: ("edge", "square"),
    Kind.OWL_PROPERTY: ("edge", "diamond"),
}
MOST_OPEN = 12
"""A fragment or class with more children than this starts closed."""


class TreeView(View):
    def __init__(self, parent: tk.Misc, desk: Desk) -> None:
        super().__init__(parent, desk, desk.session.changed)
        self.search = Field(self, self.look, "Search")
        self.search.pack(fill="x", padx=self.look.px(8), pady=self.look.px(8))
        searching = Delay(self, 120, self.invalidate)
        self.search.typed.trace_add("write", lambda *_: searching.start())
        holder = Scrolled(self, padding=self.look.pad(4, 0, 0, 0))
        holder.pack(fill="both", expand=True)
        self.tree = ttk.Treeview(holder, show="tree", style="Side.Treeview", height=1)
        holder.hold(self.tree, sideways=False)
        self.tree.column("#0", width=1)
        self.things: dict[str, Thing] = {}
        self._rows: Sequence[Row] = ()
        self._followed: Sequence[str] = ()
        self._closed: dict[str, bool] = {}
        self._marks = {kind: tk.PhotoImage(master=self) for kind in MARKS}
        self.look.paint(self, self._recolour)
        on(self.tree, self._chosen, "<<TreeviewSelect>>")
        on(self.tree, lambda: self._closed.update({self.tree.focus(): False}), "<<TreeviewOpen>>")
        on(self.tree, lambda: self._closed.update({self.tree.focus(): True}), "<<TreeviewClose>>")
        on(self.tree, desk.delete_selection, "<Delete>")
        self.session.selected.connect(self._follow)
        self.session.opened.connect(self._closed.clear)

    def refresh(self) -> None:
        search = self.search.get()
        self.session.read("Listing the theory", lambda workspace: outline(workspace, search), self._show)

    def _show(self, rows: Sequence[Row]) -> None:
        if rows != self._rows:
            self._rows, self.things, top = rows, {}, self.tree.yview()[0]
            self.tree.delete(*self.tree.get_children())
            self._insert("", rows, bool(self.search.get().strip()))
            self.tree.yview_moveto(top)
            self._follow()

    def _insert(self, parent: str, rows: Sequence[Row], searching: bool) -> None:
        for label, thing, children in rows:
            item = f"{parent}/{thing and thing.kind}/{label.encode(errors='replace').hex()}"
            closed = self._closed.get(item, thing is not None and len(children) > MOST_OPEN) and not searching
            if thing:
                self.things[item] = thing
                self.tree.insert(
                    parent, "end", item, text=printable(label), open=not closed, image=self._marks[thing.kind]
                )
            else:
                self.tree.insert(
                    parent, "end", item, text=label, open=not closed, tags="group" if children else "remark"
                )
            self._insert(item, children, searching)

    def _follow(self) -> None:
        items = [item for item, thing in self.things.items() if thing in self.session.selection]
        self._followed = tuple(items)
        self.tree.selection_set(items)
        for item in items[:1]:
            self.tree.see(item)

    def _chosen(self) -> None:
        """Pass on the user's choice. Tk reports the selections that `_follow` makes as well."""
        items = self.tree.selection()
        if set(items) != set(self._followed) and (
            things := [self.things[item] for item in items if item in self.things]
        ):
            self.session.select(*dict.fromkeys(things))
            self.desk.open(things[0])

    def _recolour(self, colours: Palette) -> None:
        self.tree.tag_configure("group", font=self.look.font("label"), foreground=colours["muted"])
        self.tree.tag_configure("remark", foreground=colours["muted"])
        for kind, (role, shape) in MARKS.items():
            _draw(self._marks[kind], self.look.px(10), shape, colours[role], colours["window"])


def _draw(image: tk.PhotoImage, side: int, shape: str, colour: str, background: str) -> None:
    """Draw a small mark with smooth edges, and a gap after it."""
    x, y = (np.indices((4 * side, 4 * side))[::-1] + 0.5) / (2 * side) - 1
    inside = {
        "square": abs(x) ** 6 + abs(y) ** 6 <= 0.5,
        "round": x**2 + y**2 <= 1,
        "diamond": abs(x) + abs(y) <= 1,
        "peak": abs(x) <= (y + 1) / 2,
    }[shape]
    image.configure(width=side * 17 // 10, height=side)
    for (row, column), share in np.ndenumerate(inside.reshape(side, 4, side, 4).mean(axis=(1, 3))):
        if share:
            image.put(blend(colour, background, share), (column, row))
