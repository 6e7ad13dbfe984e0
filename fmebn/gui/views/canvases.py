"""Canvases that paint shapes: one at a fixed size, one that scrolls, and one that pans and zooms."""

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from operator import sub, truediv
from typing import Any

from fmebn.gui.drawings.palettes import Palette, blend
from fmebn.gui.drawings.shapes import Box, Shape, extent
from fmebn.gui.views.look import Look
from fmebn.gui.views.widgets import Scrolled, Toolbar, on, on_wheel
from fmebn.pictures.bars import printable
from fmebn.pictures.layers import Point

SHIFT, CONTROL = 0x1, 0x4
MARGIN = 16


class Painter(tk.Canvas):
    """Shows a list of shapes, and changes only those that differ from the last list."""

    def __init__(self, parent: tk.Misc, look: Look, background: str = "paper") -> None:
        super().__init__(parent, highlightthickness=0, width=1, height=1, confine=False)
        self.configure(xscrollincrement=1, yscrollincrement=1)
        self.look, self.zoom, self._background = look, 1.0, background
        self.shapes: Sequence[Shape] = ()
        self._items: list[list[int]] = []
        self._soften = self.tk.call("tk", "windowingsystem") != "aqua"
        self._note = tk.Label(self, font=look.font("body"), wraplength=look.px(420))
        look.paint(self, self._recolour)

    @property
    def factor(self) -> float:
        return self.zoom * self.look.scale

    @property
    def room(self) -> Point:
        return self.winfo_width() / self.look.scale, self.winfo_height() / self.look.scale

    @property
    def origin(self) -> Point:
        """The point of the drawing in the top left corner."""
        return self.at(0, 0)

    def at(self, x: int, y: int) -> Point:
        """Return the point of the drawing under a pixel."""
        return self.canvasx(x) / self.factor, self.canvasy(y) / self.factor

    def pixel(self, point: Point) -> tuple[int, int]:
        return round(point[0] * self.factor - self.canvasx(0)), round(point[1] * self.factor - self.canvasy(0))

    def move_to(self, origin: Point) -> None:
        x, y = self.pixel(origin)
        self.xview_scroll(x, "units")
        self.yview_scroll(y, "units")

    def key_at(self, x: int, y: int, reach: float = 0) -> Any:
        """Return the key of the topmost shape at a pixel, or within `reach` of it."""
        under = set(
            self.find_overlapping(*Box.around((self.canvasx(x), self.canvasy(y)), (0, 0)).grown(self.look.px(reach)))
        )
        hits = (
            shape.key for shape, items in zip(self.shapes[::-1], self._items[::-1], strict=True) if items[-1] in under
        )
        return next((key for key in hits if key is not None), None)

    def say(self, note: str) -> None:
        """Show a sentence in the place of a drawing."""
        self.show(())
        self._note.configure(text=note)
        self._note.place(relx=0.5, rely=0.45, anchor="center")

    def show(self, shapes: Sequence[Shape]) -> None:
        self._note.place_forget()
        kept = 0
        for old, new, items in zip(self.shapes, shapes, self._items, strict=False):
            if old != new:
                parts = self._parts(new)
                if (old.kind, len(items)) != (new.kind, len(parts)):
                    break
                for item, (_, coordinates, options) in zip(items, parts, strict=True):
                    self.coords(item, coordinates)
                    self.itemconfigure(item, options)
            kept += 1
        self.delete(*(item for items in self._items[kept:] for item in items))
        self._items[kept:] = [
            [getattr(self, f"create_{kind}")(coordinates, options) for kind, coordinates, options in self._parts(shape)]
            for shape in shapes[kept:]
        ]
        self.shapes = shapes

    def repaint(self) -> None:
        if shapes := self.shapes:
            self.show(())
            self.show(shapes)

    def _recolour(self, colours: Palette) -> None:
        self.configure(background=colours[self._background])
        self._note.configure(background=colours[self._background], foreground=colours["muted"])
        self.repaint()

    def _parts(self, shape: Shape) -> list[tuple[str, list[float], dict[str, Any]]]:
        """Return the canvas items of a shape."""
        colours, factor = self.look.palette, self.factor
        coordinates = [value * factor for point in shape.points for value in point]
        fill, outline = colours.get(shape.fill, ""), colours.get(shape.outline, "")
        if shape.kind == "text":
            font = self.look.font(shape.face, self.zoom)
            return [("text", coordinates, {"text": shape.text, "fill": fill, "font": font, "anchor": shape.anchor})]
        width = max(round(shape.width * self.look.scale * max(self.zoom, 1) ** 0.5), 1)
        if shape.kind == "polygon":
            parts = [("polygon", coordinates, {"fill": fill, "outline": outline, "width": width})]
        else:
            parts = [("line", coordinates, {"fill": outline, "width": width})]
        if self._soften and outline and _slants(shape):  # Tk draws hard edges; a paler, wider line hides their steps.
            halo = {"fill": blend(outline, colours[self._background], 0.3), "width": width + 0.9}
            parts.insert(0, ("line", coordinates + coordinates[:2] * (shape.kind == "polygon"), halo))
        return parts


def _slants(shape: Shape) -> bool:
    """Whether much of a shape's outline is neither level nor upright."""
    steps = [(abs(x1 - x0), abs(y1 - y0)) for (x0, y0), (x1, y1) in zip(shape.points, shape.points[1:], strict=False)]
    return sum(dx + dy for dx, dy in steps if min(dx, dy) > 0.01) > 0.25 * sum(map(sum, steps))


class Page(Scrolled):
    """A drawing at its natural size, which scrolls if it is larger than the room for it.

    `draw` is called whenever another part comes into sight, and returns the shapes and their whole size.
    """

    def __init__(self, parent: tk.Misc, look: Look, draw: Callable[[], tuple[Sequence[Shape], Point] | str]) -> None:
        super().__init__(parent)
        self.painter = Painter(self, look)
        self.painter.pack(fill="both", expand=True)
        self.offset, self._size, self._draw = [0.0, 0.0], (1.0, 1.0), draw
        self.margin = 16
        self._bars = [self.bar("horizontal", partial(self._drag, 0)), self.bar("vertical", partial(self._drag, 1))]
        on(self.painter, self.redraw, "<Configure>")
        on_wheel(self.painter, lambda event, way: self.scroll(0 if int(event.state) & SHIFT else 1, 52 * way))

    @property
    def room(self) -> Point:
        width, height = self.painter.room
        return max(width - 2 * self.margin, 1), max(height - 2 * self.margin, 1)

    def redraw(self) -> None:
        drawn = self._draw()
        self._size = (1, 1) if isinstance(drawn, str) else drawn[1]
        offset = [max(min(*each), 0) for each in zip(self.offset, map(sub, self._size, self.room), strict=True)]
        if offset != self.offset:
            self.offset = offset
            self.redraw()
            return
        if isinstance(drawn, str):
            self.painter.say(drawn)
        else:
            self.painter.show(drawn[0])
        self.painter.move_to((offset[0] - self.margin, offset[1] - self.margin))
        for show, start, size, room in zip(self._bars, offset, self._size, self.room, strict=True):
            show(start / max(size, 1), (start + room) / max(size, 1))

    def scroll(self, axis: int, distance: float) -> None:
        self.offset[axis] = max(self.offset[axis] + distance, 0)
        self.redraw()

    def _drag(self, axis: int, how: str, amount: str, unit: str = "") -> None:
        if how == "moveto":
            self.scroll(axis, float(amount) * self._size[axis] - self.offset[axis])
        else:
            self.scroll(axis, float(amount) * (self.room[axis] if unit == "pages" else 26))


class Board(Painter):
    """An endless surface. It keeps the whole drawing in sight until the user pans or zooms."""

    LEAST, MOST, LEAST_FIT, MOST_FIT = 0.25, 3.0, 0.7, 1.25

    def __init__(self, parent: tk.Misc, look: Look) -> None:
        super().__init__(parent, look)
        self.fitting, self._least = True, self.LEAST_FIT
        self.focus_on: Box | None = None
        """What to keep in sight of a drawing that is too large to read as a whole."""
        on_wheel(self, self._wheel)
        self.bind("<Button-2>", self.grab_at)
        self.bind("<B2-Motion>", self.pan_to)
        on(self, lambda: self.show_fitted(self.shapes) if self.shapes else None, "<Configure>")
        self._caption = tk.Label(self, font=look.font("heading"))
        look.paint(
            self, lambda colours: self._caption.configure(background=colours["paper"], foreground=colours["muted"])
        )

    def caption(self, text: str) -> None:
        self._caption.configure(text=printable(text))
        self._caption.place(x=self.look.px(14), y=self.look.px(10))

    def say(self, note: str) -> None:
        super().say(note)
        self._caption.place_forget()

    def add_zoom(self, tools: Toolbar) -> None:
        tools.add("Fit", self.fit, right=True)
        tools.add("+", lambda: self.zoom_by(1.25), right=True)
        tools.add("\N{MINUS SIGN}", lambda: self.zoom_by(0.8), right=True)

    def show_fitted(self, shapes: Sequence[Shape]) -> None:
        """Show shapes, and keep them in sight unless the user has taken over."""
        if self.fitting:
            self._fit(shapes, self._least)
        self.show(shapes)

    def fit(self, least: float = LEAST) -> None:
        self.fitting, self._least = True, least
        self.show_fitted(self.shapes)

    def start_over(self) -> None:
        """Fit the next drawing, as far as it stays readable."""
        self.fitting, self._least = True, self.LEAST_FIT

    def _fit(self, shapes: Sequence[Shape], least: float) -> None:
        box = extent(shapes).grown(MARGIN)
        if (zoom := max(min(*map(truediv, self.room, box.size), self.MOST_FIT), least)) != self.zoom:
            self.show(())
            self.zoom = zoom
        centre = []
        for axis, room in enumerate(self.room):
            half, wanted = room / self.zoom / 2, (self.focus_on or box).centre[axis]
            low, high = box[axis] + half, box[axis + 2] - half
            centre.append((min(max(wanted, low), high) if low < high else box.centre[axis]) - half)
        self.move_to((centre[0], centre[1]))

    def zoom_by(self, ratio: float, about: tuple[int, int] | None = None) -> None:
        x, y = about or (self.winfo_width() // 2, self.winfo_height() // 2)
        held, self.fitting = self.at(x, y), False
        self.zoom = min(max(self.zoom * ratio, self.LEAST), self.MOST)
        self.repaint()
        self.move_to((held[0] - x / self.factor, held[1] - y / self.factor))

    def grab_at(self, event: "tk.Event[Any]") -> None:
        self.scan_mark(event.x, event.y)

    def pan_to(self, event: "tk.Event[Any]") -> None:
        self.fitting = False
        self.scan_dragto(event.x, event.y, gain=1)

    def _wheel(self, event: "tk.Event[Any]", way: int) -> None:
        self.fitting = False
        if int(event.state) & CONTROL:
            self.zoom_by(1.15**-way, (event.x, event.y))
        else:
            (self.xview_scroll if int(event.state) & SHIFT else self.yview_scroll)(self.look.px(50) * way, "units")
