"""A variable's table, edited like a spreadsheet."""

import tkinter as tk
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from fmebn.errors import FmebnError
from fmebn.gui.drawings.shapes import Shape
from fmebn.gui.drawings.tables import HEADING, ROW, Cell, Sheet
from fmebn.gui.session.grids import Grid
from fmebn.gui.views.canvases import Page
from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import on
from fmebn.ontology.text.phrases import number_text
from fmebn.pictures.layers import Point

MOVES = {"<Left>": (0, -1), "<Right>": (0, 1), "<Up>": (-1, 0), "<Down>": (1, 0)}


class TableEditor(Page):
    """`edited` is called after every change of the cells, with what was wrong with the input if it was refused."""

    def __init__(self, parent: tk.Misc, look: Look, edited: Callable[[str], object]) -> None:
        super().__init__(parent, look, self._shapes)
        self.look, self._edited = look, edited
        self.sheet: Sheet | None = None
        self.current, self._note = Cell(0, 0), ""
        self.painter.configure(takefocus=True)
        self.entry = tk.Entry(
            self.painter, font=look.font("body"), justify="right", borderwidth=0, highlightthickness=0
        )
        look.paint(
            self, lambda c: self.entry.configure(background=c["card"], foreground=c["ink"], insertbackground=c["ink"])
        )
        self.painter.bind("<Button-1>", self._click)
        self.painter.bind("<Key>", self._key)
        on(self.painter, self._open, "<Double-Button-1>", "<Return>", "<F2>")
        on(self.painter, self.paste, "<<Paste>>")
        on(self.painter, self.copy, "<<Copy>>")
        for key, step in MOVES.items():
            on(self.painter, partial(self._move, *step), key)
        for key, step in {"<Return>": (1, 0), "<Down>": (1, 0), "<Up>": (-1, 0), "<Tab>": (0, 1)}.items():
            on(self.entry, partial(self._move, *step), key, stop=True)
        on(self.entry, self._close, "<Escape>")
        on(self.entry, self.commit, "<FocusOut>")

    def show(self, grid: Grid | str) -> None:
        """Show a table, or the reason why there is none."""
        before = self.sheet and self.sheet.grid
        self.sheet, self._note = (None, grid) if isinstance(grid, str) else (Sheet(grid, self.look.measure), "")
        if (
            isinstance(grid, str)
            or not before
            or (before.resident.name, before.cells.shape) != (grid.resident.name, grid.cells.shape)
        ):
            self._close()
            self.current, self.offset = Cell(0, 0), [0, 0]
        self.redraw()

    def _shapes(self) -> tuple[list[Shape], Point] | str:
        if self.sheet is None:
            return self._note
        return self.sheet.shapes(self.offset[1], self.room[1] + self.margin, self.current), self.sheet.size

    def scroll(self, axis: int, distance: float) -> None:
        self.commit()
        super().scroll(axis, distance)

    def _click(self, event: "tk.Event[Any]") -> None:
        self.commit()
        self.painter.focus_set()
        if isinstance(cell := self.painter.key_at(event.x, event.y), Cell):
            self.current = cell
            self.redraw()

    def _key(self, event: "tk.Event[Any]") -> None:
        if event.char and event.char in "0123456789.,-":
            self._open(event.char)

    def _move(self, down: int, across: int) -> None:
        """Step to another cell, going on to the next row at the end of one."""
        self.commit()
        if self.sheet:
            rows, columns = self.sheet.grid.cells.shape
            place = (self.current.row + down) * columns + self.current.column + across
            self.current = Cell(*divmod(place, columns)) if 0 <= place < rows * columns else self.current
            box = self.sheet.box(self.current)
            self.offset[0] = max(min(self.offset[0], box.left), box.right - self.room[0])
            self.offset[1] = max(
                min(self.offset[1], self.current.row * ROW), box.bottom - max(self.room[1], HEADING + ROW)
            )
            self.redraw()

    def _open(self, typed: str = "") -> None:
        if not (self.sheet and self.sheet.grid.editable):
            return
        box = self.sheet.box(self.current).grown(-3)
        (left, top), (right, bottom) = self.painter.pixel(box[:2]), self.painter.pixel(box[2:])
        self.entry.place(x=left, y=top, width=right - left, height=bottom - top)
        self.entry.delete(0, "end")
        self.entry.insert(0, typed or number_text(self.sheet.grid.cells[self.current]))
        if not typed:
            self.entry.select_range(0, "end")
        self.entry.update_idletasks()  # Only a mapped widget can take the focus before the next key.
        self.entry.focus_set()

    def _close(self) -> None:
        if self.entry.winfo_manager():
            self.entry.place_forget()
            if str(self.tk.call("focus")) == str(self.entry):
                self.painter.focus_set()

    def commit(self) -> None:
        """Take in the number that is being typed."""
        if self.entry.winfo_manager():
            self._close()
            self._put(self.entry.get())

    def paste(self) -> None:
        with suppress(tk.TclError):  # The clipboard holds no text.
            self._put(self.clipboard_get())

    def copy(self) -> None:
        if self.sheet:
            self.clipboard_clear()
            self.clipboard_append(self.sheet.grid.copied())

    def normalise(self) -> None:
        self.commit()
        if self.sheet:
            self.sheet.grid.normalise()
            self.redraw()
            self._edited("")

    def _put(self, text: str) -> None:
        if self.sheet and self.sheet.grid.editable:
            try:
                self.sheet.grid.paste(text, *self.current)
            except FmebnError as error:
                self._edited(error.problems[0].message)
            else:
                self.redraw()
                self._edited("")
