"""Small widgets that several views use."""

import tkinter as tk
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from tkinter import ttk
from typing import Any

from fmebn.gui.drawings.palettes import Palette
from fmebn.gui.views.look import Look
from fmebn.pictures.bars import printable

Action = Callable[[], object]


def on(widget: tk.Misc, action: Action, *sequences: str, stop: bool = False) -> None:
    """Bind events to an action that takes no event. With `stop`, the widget's usual response is left out."""

    def handle(_: object) -> str | None:
        action()
        return "break" if stop else None

    for sequence in sequences:
        widget.bind(sequence, handle, add=True)


def on_wheel(widget: tk.Misc, turn: Callable[["tk.Event[Any]", int], object]) -> None:
    """Bind the wheel, which X11 reports as buttons. `turn` gets 1 for down and -1 for up."""
    widget.bind("<MouseWheel>", lambda event: turn(event, -1 if event.delta > 0 else 1), add=True)
    widget.bind("<Button-4>", lambda event: turn(event, -1), add=True)
    widget.bind("<Button-5>", lambda event: turn(event, 1), add=True)


def rule(parent: tk.Misc, look: Look) -> ttk.Frame:
    return ttk.Frame(parent, style="rule.TFrame", width=look.px(1), height=look.px(1))


def paragraph(parent: tk.Misc, text: str = "", style: str = "muted") -> ttk.Label:
    """A label that wraps at whatever width it is given."""
    label = ttk.Label(parent, text=text, style=f"{style}.TLabel", width=1, wraplength=600)
    label.bind("<Configure>", lambda event: label.configure(wraplength=max(event.width - 4, 60)))
    return label


def link(parent: tk.Misc, text: str, action: Action) -> ttk.Label:
    label = ttk.Label(parent, text=printable(text), style="link.TLabel", cursor="hand2", takefocus=True)
    on(label, action, "<Button-1>", "<Return>")
    return label


def titled(parent: tk.Misc, look: Look, title: str, *widgets: tk.Widget) -> None:
    """Pack widgets under a small heading."""
    ttk.Label(parent, text=title, style="label.TLabel").pack(anchor="w", pady=look.pad(10, 3))
    for widget in widgets:
        widget.pack(fill="x")


def note_box(parent: tk.Misc, look: Look, text: str) -> tk.Text:
    """A few lines of prose, from which Tab moves on."""
    box = tk.Text(
        parent, font=look.font("body"), wrap="word", width=1, height=3 if len(text) < 90 else 7, borderwidth=0
    )
    box.configure(highlightthickness=look.px(1), padx=look.px(7), pady=look.px(5))
    box.insert("1.0", text)
    on(box, lambda: box.tk.call("tk::TabToWindow", box.tk_focusNext()), "<Tab>", stop=True)

    def recolour(colours: Palette) -> None:
        box.configure(background=colours["field"], foreground=colours["ink"], insertbackground=colours["ink"])
        box.configure(highlightbackground=colours["rule"], highlightcolor=colours["accent"])

    look.paint(box, recolour)
    return box


def fill(entry: ttk.Entry, text: str) -> None:
    entry.delete(0, "end")
    entry.insert(0, text)


def clear(frame: tk.Misc) -> None:
    for child in frame.winfo_children():
        child.destroy()


class Toolbar(ttk.Frame):
    """A row of buttons, which keeps them by their labels."""

    def __init__(self, parent: tk.Misc, look: Look) -> None:
        super().__init__(parent, padding=look.pad(8, 4))
        self.look = look
        self.buttons: dict[str, ttk.Button] = {}

    def add(self, label: str, action: Action, *, right: bool = False, style: str = "Toolbutton") -> ttk.Button:
        button = self.buttons[label] = ttk.Button(self, text=label, command=action, style=style)
        button.pack(side="right" if right else "left", padx=self.look.px(1 if style == "Toolbutton" else 3))
        return button

    def empty(self) -> None:
        clear(self)
        self.buttons = {}

    def enable(self, enabled: object, *labels: str) -> None:
        for label in labels or self.buttons:
            self.buttons[label].state(["!disabled" if enabled else "disabled"])


class Tabs(ttk.Frame):
    """A row of names, of which one is underlined."""

    def __init__(self, parent: tk.Misc, look: Look, names: Sequence[str], choose: Callable[[str], object]) -> None:
        super().__init__(parent, padding=look.pad(6, 0))
        self.current = ""
        self.buttons: dict[str, ttk.Button] = {}
        self._marks: dict[str, ttk.Frame] = {}
        for column, name in enumerate(names):
            self.buttons[name] = ttk.Button(self, text=name, style="Tab.TButton", command=partial(choose, name))
            self.buttons[name].grid(row=0, column=column)
            self._marks[name] = ttk.Frame(self, height=look.px(2))
            self._marks[name].grid(row=1, column=column, sticky="ew", padx=look.px(8))

    def mark(self, current: str) -> None:
        self.current = current
        for name, button in self.buttons.items():
            button.state(["selected" if name == current else "!selected"])
            self._marks[name].configure(style="accent.TFrame" if name == current else "TFrame")


class Scrolled(ttk.Frame):
    """Holds one scrolling widget, with scroll bars that lie over its edges only while they are needed."""

    def hold(self, widget: Any, *, sideways: bool = True) -> None:
        widget.pack(fill="both", expand=True)
        widget.configure(yscrollcommand=self.bar("vertical", widget.yview))
        if sideways:
            widget.configure(xscrollcommand=self.bar("horizontal", widget.xview))

    def bar(self, orient: Any, scroll: Callable[..., Any]) -> Callable[[float, float], None]:
        """Add a scroll bar, and return the function that tells it which part is in sight."""
        bar = ttk.Scrollbar(self, orient=orient, command=scroll)
        edge: Any = {"relx": 1, "relheight": 1} if orient == "vertical" else {"rely": 1, "relwidth": 1}

        def show(first: float, last: float) -> None:
            bar.set(first, last)
            if float(first) <= 0 and float(last) >= 1:
                bar.place_forget()
            else:
                bar.place(anchor="ne" if orient == "vertical" else "sw", **edge)

        return show


class Listing(Scrolled):
    """Rows of text under headings, each with its share of the width."""

    def __init__(self, parent: tk.Misc, look: Look, columns: Mapping[str, float] | None = None) -> None:
        super().__init__(parent, style="paper.TFrame", padding=look.pad(8, 0, 0, 0))
        self.look = look
        self.tree = ttk.Treeview(self, show="headings", height=3)
        self.hold(self.tree, sideways=False)
        self._shares: Mapping[str, float] = {}
        self._rows: list[list[str]] = []
        self.set_columns(columns or {})
        on(self.tree, self._spread, "<Configure>")
        look.paint(self, lambda colours: self.tree.tag_configure("error", foreground=colours["error"]))

    def spell_out(self) -> None:
        """From now on, repeat the last cell of the chosen row underneath, where a long one has room."""
        whole = paragraph(self, style="accent-wash")
        whole.configure(padding=self.look.pad(8, 4))

        def show() -> None:
            text = "".join(self._rows[row][-1] for row in self.chosen[:1])
            whole.configure(text=text)
            clipped = self.look.font("body").measure(text) > self.tree.column(len(self._shares) - 1, "width") - 10
            whole.pack(side="bottom", fill="x", before=self.tree) if clipped else whole.pack_forget()

        on(self.tree, show, "<<TreeviewSelect>>")

    def set_columns(self, shares: Mapping[str, float]) -> None:
        self._shares = shares
        self.tree.configure(columns=[f"column{number}" for number in range(len(shares))])
        for number, heading in enumerate(shares):
            self.tree.heading(number, text=printable(heading), anchor="w")
        self._spread()

    def _spread(self) -> None:
        for number, share in enumerate(self._shares.values()):
            self.tree.column(number, width=int(self.tree.winfo_width() * share / sum(self._shares.values())))

    def show(self, rows: Sequence[Sequence[str]], errors: Sequence[int] = ()) -> None:
        self.tree.delete(*self.tree.get_children())
        self._rows = [[printable(cell[:500]) for cell in row] for row in rows]
        for number, values in enumerate(self._rows):
            self.tree.insert("", "end", str(number), values=values, tags=["error"] * (number in errors))

    @property
    def chosen(self) -> list[int]:
        return [int(row) for row in self.tree.selection()]


class Pager(Toolbar):
    """Buttons for the pages of a long list."""

    SIZE = 100

    def __init__(self, parent: tk.Misc, look: Look, turned: Action) -> None:
        super().__init__(parent, look)
        self.configure(padding=0)
        self.start, self._turned = 0, turned
        self._range = ttk.Label(self, style="muted.TLabel")
        self._range.pack(side="left", padx=look.px(6))
        self.add("Previous", lambda: self._turn(-self.SIZE))
        self.add("Next", lambda: self._turn(self.SIZE))
        self.enable(False)

    def _turn(self, rows: int) -> None:
        self.start = max(self.start + rows, 0)
        self._turned()

    def show(self, count: int, total: int | None) -> None:
        """Say which rows show. With no total, there are more but nobody has counted them."""
        of = "" if total is None else f" of {total:,}"
        self._range.configure(text=f"{self.start + 1:,} to {self.start + count:,}{of}" if count else "")
        self.enable(self.start, "Previous")
        self.enable(total is None or self.start + count < total, "Next")


class Field(ttk.Entry):
    """An entry that shows a hint while it is empty."""

    def __init__(self, parent: tk.Misc, look: Look, hint: str, width: int = 10) -> None:
        self.typed = tk.StringVar(parent)
        super().__init__(parent, textvariable=self.typed, width=width, font=look.font("body"))
        self._hint = tk.Label(
            self, text=hint, font=look.font("body"), cursor="xterm", borderwidth=0, padx=0, anchor="w"
        )
        self._look = look
        look.paint(self, lambda _: self._show_hint())
        on(self._hint, self.focus_set, "<Button-1>")
        on(self, self._show_hint, "<FocusIn>", "<FocusOut>")
        self.typed.trace_add("write", lambda *_: self._show_hint())

    def _show_hint(self) -> None:
        look = self._look
        self._hint.configure(foreground=look.palette["muted"], background=look.palette["field"])
        if self.typed.get() or self.instate(["focus"]):
            self._hint.place_forget()
        else:
            self._hint.place(x=look.px(9), rely=0.48, anchor="w", relwidth=1, width=-look.px(18))


class Delay:
    """Runs an action once things have been quiet for a moment."""

    def __init__(self, widget: tk.Misc, milliseconds: int, action: Action) -> None:
        self._widget, self._milliseconds, self._action = widget, milliseconds, action
        self._timer: str | None = None

    @property
    def waiting(self) -> bool:
        return self._timer is not None

    def start(self) -> None:
        self.stop()
        self._timer = self._widget.after(self._milliseconds, self.flush)

    def stop(self) -> None:
        if self._timer:
            self._widget.after_cancel(self._timer)
        self._timer = None

    def flush(self) -> None:
        """Run the action now, if it is waiting."""
        if self._timer:
            self.stop()
            self._action()


class Column(Scrolled):
    """Widgets `inside` that scroll if they are taller than the room for them."""

    def __init__(self, parent: tk.Misc, look: Look) -> None:
        super().__init__(parent)
        self.look = look
        self._canvas = tk.Canvas(self, highlightthickness=0, width=1, height=1, yscrollincrement=look.px(20))
        self.hold(self._canvas, sideways=False)
        self.inside = ttk.Frame(self._canvas, padding=look.pad(14, 10))
        self._item = self._canvas.create_window(0, 0, window=self.inside, anchor="nw")
        look.paint(self, lambda colours: self._canvas.configure(background=colours["window"]))
        on(self._canvas, self._measure, "<Configure>")
        on(self.inside, self._measure, "<Configure>")
        on_wheel(self.winfo_toplevel(), self._wheel)

    def _measure(self) -> None:
        canvas = self._canvas
        canvas.itemconfigure(self._item, width=canvas.winfo_width())
        canvas.configure(scrollregion=(0, 0, 1, max(self.inside.winfo_reqheight(), canvas.winfo_height())))

    def _wheel(self, event: "tk.Event[Any]", way: int) -> None:
        if str(event.widget).startswith(str(self)):
            self._canvas.yview_scroll(2 * way, "units")
