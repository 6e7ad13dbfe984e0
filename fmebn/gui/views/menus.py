"""Menus and their shortcuts, from a table of commands."""

import tkinter as tk
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from fmebn.gui.drawings.palettes import Palette
from fmebn.gui.views.look import Look
from fmebn.gui.views.sheets import open_sheet
from fmebn.gui.views.widgets import Action, on

KEY_NAMES = {"+": "plus", "-": "minus", "=": "equal"}


class Command(NamedTuple):
    """`keys` are shortcuts such as `Ctrl+Shift+S`, of which the first is shown. `detail` ends the label."""

    label: str
    action: Action
    keys: Sequence[str] = ()
    enabled: Callable[[], object] = lambda: True
    detail: Callable[[], str] = str


Commands = Sequence[Command | None]
"""None is a separator."""


def menu_of(parent: tk.Misc, look: Look, commands: Commands) -> tk.Menu:
    menu = _painted(tk.Menu(parent, tearoff=False), look, "card")
    modifier = "Command" if _is_mac(parent) else "Ctrl"

    def update() -> None:
        for place, each in enumerate(commands):
            if each:
                label = f"{each.label} {each.detail()[:40]}".strip()
                menu.entryconfigure(place, label=label, state="normal" if each.enabled() else "disabled")

    for each in commands:
        if each is None:
            menu.add_separator()
        else:
            shortcut = next(iter(each.keys), "").replace("Ctrl", modifier)
            menu.add_command(label=each.label, command=each.action, accelerator=shortcut)
    menu.configure(postcommand=update)
    return menu


def install(root: tk.Tk, look: Look, menus: Mapping[str, Commands]) -> None:
    """Give the window its menu bar, and bind every shortcut."""
    bar = _painted(tk.Menu(root, tearoff=False), look, "window")
    bar.configure(borderwidth=0)
    for title, commands in menus.items():
        bar.add_cascade(label=title, menu=menu_of(bar, look, commands), underline=0)
        for command in filter(None, commands):
            for keys in command.keys:
                _bind(root, _sequence(root, keys), partial(_run, root, command))
    root.configure(menu=bar)
    if not _is_mac(root):
        root.event_delete("<<LineStart>>", "<Control-a>")
        root.event_add("<<SelectAll>>", "<Control-a>")


def _run(root: tk.Tk, command: Command) -> None:
    if open_sheet(root) is None:
        command.action()


def _is_mac(widget: tk.Misc) -> bool:
    return bool(widget.tk.call("tk", "windowingsystem") == "aqua")


def _sequence(root: tk.Tk, keys: str) -> str:
    *modifiers, key = keys.replace("++", "+plus").split("+")
    key = KEY_NAMES.get(key, key.lower() if len(key) == 1 and "Shift" not in modifiers else key)
    return "<" + "-".join([*modifiers, "Key", key]).replace("Ctrl", "Command" if _is_mac(root) else "Control") + ">"


def _bind(root: tk.Tk, sequence: str, action: Action) -> None:
    """Bind a shortcut, and take from text widgets the Emacs meaning that Tk gives it."""
    for virtual in root.event_info():
        root.event_delete(virtual, sequence)
    for kind in ("Text", "TEntry", "Entry", "TCombobox"):
        root.unbind_class(kind, sequence)
    on(root, action, sequence)


def _painted(menu: tk.Menu, look: Look, role: str) -> tk.Menu:
    def recolour(colours: Palette) -> None:
        menu.configure(background=colours[role], foreground=colours["ink"], disabledforeground=colours["arc"])
        menu.configure(activebackground=colours["accent-wash"], activeforeground=colours["ink"])

    if menu.tk.call("tk", "windowingsystem") == "x11":  # Elsewhere the system draws the menus.
        menu.configure(relief="solid", borderwidth=1, activeborderwidth=0, font=look.font("body"))
        look.paint(menu, recolour)
    return menu
