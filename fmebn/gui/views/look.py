"""The theme: fonts, colours and ttk styles, light or dark, at the screen's resolution."""

import tkinter as tk
from collections.abc import Callable
from functools import cache, lru_cache
from tkinter import ttk
from tkinter.font import Font, families, nametofont
from typing import Any

import sv_ttk

from fmebn.gui.drawings.palettes import FACES, PALETTES, Palette
from fmebn.pictures.bars import printable

FAMILIES = ("Segoe UI", "Inter", "Noto Sans", "Cantarell", "Ubuntu", "Liberation Sans")
FIXED_FAMILIES = ("Cascadia Mono", "Menlo", "Consolas", "Noto Sans Mono", "DejaVu Sans Mono")
MEASURED_AT = 8.0
"""The zoom at which text is measured, where hinting no longer changes its width."""


class Look:
    """`scale` is the number of screen pixels to one of a drawing's."""

    def __init__(self, root: tk.Tk, theme: str) -> None:
        self.root, self.theme = root, theme
        self.scale = max(1.0, round(root.winfo_fpixels("1i") / 24) / 4)
        installed = set(families(root))
        self.family, self.fixed_family = (
            next((each for each in wanted if each in installed), nametofont(fallback, root).actual("family"))
            for wanted, fallback in ((FAMILIES, "TkDefaultFont"), (FIXED_FAMILIES, "TkFixedFont"))
        )
        self._font = cache(self._made)
        self.measure = lru_cache(maxsize=50_000)(self._measured)
        self._painters: dict[Callable[[Palette], object], None] = {}
        self.use(theme)

    @property
    def palette(self) -> Palette:
        return PALETTES[self.theme]

    def px(self, length: float) -> int:
        return round(length * self.scale)

    def pad(self, *lengths: float) -> Any:
        return tuple(map(self.px, lengths))

    def font(self, face: str, zoom: float = 1.0) -> Font:
        return self._font(face, max(int(FACES[face].size * zoom * self.scale + 0.25), 1))

    def _made(self, face: str, pixels: int) -> Font:
        family = self.fixed_family if FACES[face].fixed else self.family
        return Font(self.root, family=family, size=-pixels, weight="bold" if FACES[face].bold else "normal")

    def _measured(self, text: str, face: str) -> float:
        """Return a width that holds the text at any zoom."""
        shown = printable(text)
        return max(self.font(face, zoom).measure(shown) / zoom for zoom in (1.0, MEASURED_AT)) * 1.02 / self.scale

    def paint(self, widget: tk.Misc, painter: Callable[[Palette], object]) -> None:
        """Colour a widget that ttk does not, now and at every change of theme."""
        self._painters[painter] = None
        widget.bind("<Destroy>", lambda _: self._painters.pop(painter, None), add=True)
        painter(self.palette)

    def use(self, theme: str) -> None:
        self.theme = theme
        sv_ttk.set_theme(theme, self.root)
        # On hearing of the change, the theme would recolour every widget, over their styles and our own colours.
        for kind in (self.root.winfo_class(), "Menu"):
            self.root.unbind_class(kind, "<<ThemeChanged>>")
        self.root.configure(background=self.palette["window"])
        for name in ("SunValleyBodyFont", "SunValleyCaptionFont", "TkDefaultFont", "TkTextFont", "TkMenuFont"):
            nametofont(name, self.root).configure(family=self.family, size=self.font("body")["size"])
        self._style(ttk.Style(self.root), self.palette)
        for painter in self._painters:
            painter(self.palette)

    def _style(self, style: ttk.Style, colours: Palette) -> None:
        window, paper, ink, muted = (colours[role] for role in ("window", "paper", "ink", "muted"))
        style.configure(
            ".", background=window, foreground=ink, troughcolor=window, fieldbackground=window, borderwidth=0
        )
        style.configure(
            ".", selectbackground=colours["accent-wash"], selectforeground=ink, insertcolor=ink, insertwidth=1
        )
        style.configure(".", font=self.font("body"), focuscolor=colours["accent"], relief="flat")
        style.map(".", foreground=[("disabled", colours["edge"])])
        for role in ("paper", "rule", "accent", "arc", "accent-wash", "error-wash", "finding-wash"):
            style.configure(f"{role}.TFrame", background=colours[role])
        for name, face, foreground, background in (
            ("muted", "small", muted, window),
            ("plain", "body", ink, window),
            ("label", "label", muted, window),
            ("heading", "heading", ink, window),
            ("title", "title", ink, window),
            ("strong", "strong", ink, window),
            ("error", "small", colours["error"], window),
            ("link", "body", colours["accent"], window),
            ("fault", "small", colours["error"], colours["error-wash"]),
            ("accent-wash", "body", ink, colours["accent-wash"]),
            ("error-wash", "body", ink, colours["error-wash"]),
            ("finding-wash", "body", ink, colours["finding-wash"]),
        ):
            style.configure(f"{name}.TLabel", font=self.font(face), foreground=foreground, background=background)
        self.root.option_add("*TCombobox*Listbox.background", colours["card"])
        self.root.option_add("*TCombobox*Listbox.foreground", ink)
        self.root.option_add("*TCombobox*Listbox.selectBackground", colours["accent-wash"])
        self.root.option_add("*TCombobox*Listbox.selectForeground", ink)
        for name in ("TButton", "Accent.TButton"):
            style.configure(name, padding=self.pad(8, 2, 8, 3), width=0)
        style.layout("Toolbutton", [("Button.padding", {"children": [("Button.label", {})]})])
        style.configure("Toolbutton", padding=self.pad(10, 6))
        style.map(
            "Toolbutton", background=[("disabled", window), ("pressed", colours["rule"]), ("active", colours["track"])]
        )
        style.map("Toolbutton", foreground=[("disabled", colours["edge"]), ("focus", colours["accent"])])
        style.configure("Side.Toolbutton", anchor="w")
        style.layout("Tab.TButton", [("Button.padding", {"children": [("Button.label", {})]})])
        style.configure("Tab.TButton", padding=self.pad(10, 7, 10, 5), background=window)
        style.map(
            "Tab.TButton",
            foreground=[("focus", colours["accent"]), ("selected", ink), ("active", ink), ("!selected", muted)],
        )
        for tone in ("accent", "error", "finding"):
            style.configure(
                f"{tone}.Tab.TButton",
                background=colours[f"{tone}-wash"],
                font=self.font("strong"),
                padding=self.pad(8, 0),
            )
            style.map(f"{tone}.Tab.TButton", foreground=[("active", ink), ("!active", colours[tone])])
        style.layout("Treeview", [("Treeview.treearea", {"sticky": "nswe"})])
        style.configure("Treeview", rowheight=self.px(24), indent=self.px(14), background=paper, foreground=ink)
        style.configure("Side.Treeview", background=window)
        style.map("Treeview", background=[("selected", colours["accent-wash"])], foreground=[("selected", ink)])
        style.layout("Heading", [("Treeheading.padding", {"sticky": "nswe", "children": [("Treeheading.text", {})]})])
        style.configure("Heading", font=self.font("label"), foreground=muted, padding=self.pad(4, 4), background=paper)
        for orient, sticky in (("Vertical", "ns"), ("Horizontal", "ew")):
            if f"{orient}.Slim.thumb" not in style.element_names():
                style.element_create(f"{orient}.Slim.thumb", "from", "default", "thumb")
                style.element_create(f"{orient}.Slim.trough", "from", "default", "trough")
            thumb: Any = [(f"{orient}.Slim.thumb", {"expand": "1", "sticky": "nswe"})]
            style.layout(f"{orient}.TScrollbar", [(f"{orient}.Slim.trough", {"sticky": sticky, "children": thumb})])
        slim: dict[str, Any] = {"width": self.px(7), "arrowsize": self.px(7), "borderwidth": 0, "relief": "flat"}
        style.configure("TScrollbar", background=colours["rule"], troughcolor=paper, **slim)
        style.map("TScrollbar", background=[("active", colours["edge"])])
