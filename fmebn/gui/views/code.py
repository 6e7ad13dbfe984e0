"""A text editor with line numbers, highlighting, and faults marked where they are."""

import re
import tkinter as tk
from collections.abc import Collection, Sequence
from contextlib import suppress
from tkinter import ttk

from fmebn.errors import Problem
from fmebn.gui.drawings.palettes import Palette
from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import Action, Delay, Scrolled, on
from fmebn.ontology.text.formulas import KEYWORDS
from fmebn.ontology.text.lines import TOKEN
from fmebn.ontology.text.parser import SECTIONS
from fmebn.pictures.bars import printable

MEBN_WORDS = frozenset({*KEYWORDS, *SECTIONS})
TAGS = {
    "keyword": "series4",
    "number": "series1",
    "string": "series2",
    "iri": "series2",
    "comment": "muted",
    "call": "accent",
}
PAUSE = 350
"""Milliseconds without typing after which the text is taken in."""


class CodeEditor(Scrolled):
    """Only the lines in sight are highlighted, so the length of the text does not matter."""

    def __init__(self, parent: tk.Misc, look: Look, edited: Action, keywords: Collection[str] = MEBN_WORDS) -> None:
        super().__init__(parent)
        self.look, self._keywords = look, keywords
        self.typing = Delay(self, PAUSE, edited)
        self._decorating = Delay(self, 0, self._decorate)
        self._notes: dict[int, str] = {}
        self._labels: list[ttk.Label] = []
        self._gutter = tk.Canvas(self, width=look.px(44), height=1, highlightthickness=0)
        self._gutter.pack(side="left", fill="y")
        self.text = tk.Text(
            self, font=look.font("code"), wrap="none", width=1, height=1, borderwidth=0, highlightthickness=0
        )
        self.text.configure(padx=look.px(8), pady=look.px(8), spacing1=look.px(1), spacing3=look.px(1))
        self.text.pack(fill="both", expand=True)
        show = self.bar("vertical", self.text.yview)

        def scrolled(first: float, last: float) -> None:
            show(first, last)
            self._decorating.start()

        self.text.configure(yscrollcommand=scrolled, xscrollcommand=self.bar("horizontal", self.text.xview))
        on(self.text, self._modified, "<<Modified>>")
        on(self.text, self._decorating.start, "<Configure>")
        on(self.text, self.typing.flush, "<FocusOut>")
        on(self.text, self._new_line, "<Return>", stop=True)
        on(self.text, lambda: self.text.insert("insert", "  "), "<Tab>", stop=True)
        look.paint(self, self._recolour)

    @property
    def content(self) -> str:
        return self.text.get("1.0", "end-1c")

    def put(self, content: str) -> None:
        """Show other text, keeping the cursor and the view where they are."""
        if content != self.content:
            cursor, top = self.text.index("insert"), self.text.index("@0,0")
            self.text.replace("1.0", "end", content)
            self.text.mark_set("insert", cursor)
            self.text.yview(top)
            self.text.edit_modified(False)
            self._decorating.start()

    def mark(self, faults: Sequence[Problem]) -> None:
        """Underline each fault, and write the first of a line beside it."""
        self.text.tag_remove("fault", "1.0", "end")
        self._notes = {}
        for fault in faults[:200]:
            line, column = (fault.at.line or 1, max(fault.at.column - 1, 0)) if fault.at else (1, 0)
            word = re.match(r"\w+|.", self.text.get(f"{line}.{column}", f"{line}.end"))
            self.text.tag_add(
                "fault", f"{line}.{column if word else 0}", f"{line}.{column + word.end() if word else 'end'}"
            )
            self._notes.setdefault(line, printable(fault.message))
        self._decorating.start()

    def undo(self) -> None:
        with suppress(tk.TclError):  # There is nothing to undo.
            self.text.edit_undo()

    def go_to(self, line: int, column: int = 1) -> None:
        self.text.mark_set("insert", f"{line}.{max(column - 1, 0)}")
        self.text.tag_remove("current", "1.0", "end")
        self.text.tag_add("current", f"{line}.0", f"{line + 1}.0")
        self.text.see("insert")

    def _modified(self) -> None:
        if self.text.edit_modified():
            self.text.edit_modified(False)
            self.text.tag_remove("current", "1.0", "end")
            self.typing.start()
            self._decorating.start()

    def _new_line(self) -> None:
        if self.text.tag_ranges("sel"):
            self.text.delete("sel.first", "sel.last")
        line = self.text.get("insert linestart", "insert")
        self.text.insert("insert", "\n" + line[: len(line) - len(line.lstrip())])
        self.text.see("insert")

    def _decorate(self) -> None:
        text, look = self.text, self.look
        first, last = (int(text.index(f"@0,{y}").partition(".")[0]) for y in (0, text.winfo_height()))
        ranges: dict[str, list[str]] = {tag: [] for tag in TAGS}
        self._gutter.delete("all")
        while self._labels:
            self._labels.pop().destroy()
        for number, line in enumerate(text.get(f"{first}.0", f"{last}.end").split("\n"), first):
            for found in TOKEN.finditer(line[:400]):
                if (tag := self._tag(found)) and (group := found.lastgroup):
                    ranges[tag] += [f"{number}.{found.start(group)}", f"{number}.{found.end()}"]
            if box := text.dlineinfo(f"{number}.0"):
                middle, colour = box[1] + box[3] / 2, look.palette["error" if number in self._notes else "arc"]
                self._gutter.create_text(
                    look.px(36), middle, text=number, anchor="e", fill=colour, font=look.font("small")
                )
                if self._notes.get(number):
                    self._annotate(self._notes[number], box[0] + box[2], box[1], box[3])
        for tag, places in ranges.items():
            text.tag_remove(tag, f"{first}.0", f"{last}.end")
            if places:
                text.tag_add(tag, *places)

    def _annotate(self, note: str, right: int, top: int, height: int) -> None:
        """Write a note after the end of a line or, if there is no room there, under it."""
        gap, room = self.look.px(16), self.text.winfo_width()
        label = ttk.Label(
            self.text, text=note, style="fault.TLabel", padding=self.look.pad(6, 1), wraplength=room - 4 * gap
        )
        self._labels.append(label)
        if right + 2 * gap + label.winfo_reqwidth() <= room:
            label.place(x=right + gap, y=top + height / 2, anchor="w", bordermode="ignore")
        else:
            label.place(x=room - gap, y=top + height, anchor="ne", bordermode="ignore")

    def _tag(self, found: re.Match[str]) -> str:
        if found.lastgroup != "word":
            return found.lastgroup if found.lastgroup in TAGS else ""
        if found["word"].lower() in self._keywords:
            return "keyword"
        return "call" if found.string.startswith("(", found.end()) else ""

    def _recolour(self, colours: Palette) -> None:
        self._gutter.configure(background=colours["paper"])
        self.text.configure(background=colours["paper"], foreground=colours["ink"], insertbackground=colours["ink"])
        self.text.configure(selectbackground=colours["accent-wash"], selectforeground=colours["ink"])
        for tag, role in TAGS.items():
            self.text.tag_configure(tag, foreground=colours[role])
        self.text.tag_configure("current", background=colours["band"])
        self.text.tag_configure("fault", underline=True, foreground=colours["error"])
        self.text.tag_raise("sel")
        self._decorating.start()
