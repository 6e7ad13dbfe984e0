"""Shapes, and the little geometry that drawings share. Lengths are pixels at 96 dots an inch."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from fmebn.pictures.bars import printable
from fmebn.pictures.layers import Point

Measure = Callable[[str, str], float]
"""Gives the width of a text in a face."""
Anchor = Literal["w", "center", "e"]

LINE_HEIGHT = 18


class Shape(NamedTuple):
    """`fill`, `outline` and `face` are roles of the palette. `key` says what a click on the shape means."""

    kind: Literal["polygon", "line", "text"]
    points: tuple[Point, ...]
    fill: str = ""
    outline: str = ""
    width: float = 1
    text: str = ""
    face: str = "body"
    anchor: Anchor = "w"
    key: Any = None


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, size: Point) -> "Box":
        (x, y), (width, height) = centre, size
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def holding(cls, points: Iterable[Point]) -> "Box":
        xs, ys = zip(*(list(points) or [(0.0, 0.0)]), strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def size(self) -> Point:
        return self.right - self.left, self.bottom - self.top

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


def extent(shapes: Iterable[Shape]) -> Box:
    return Box.holding(point for shape in shapes for point in shape.points)


def text(
    x: float, y: float, content: str, fill: str = "ink", face: str = "body", anchor: Anchor = "w", key: Any = None
) -> Shape:
    """One line of text, centred on `y`."""
    return Shape("text", ((x, y),), fill, text=printable(content), face=face, anchor=anchor, key=key)


def line(points: Iterable[Point], colour: str, width: float = 1, key: Any = None) -> Shape:
    return Shape("line", tuple(points), outline=colour, width=width, key=key)


def panel(box: Box, fill: str = "", outline: str = "", radius: float = 0, width: float = 1, key: Any = None) -> Shape:
    """A rectangle, perhaps with round corners."""
    left, top, right, bottom = box.grown(-radius)
    centres = (right, bottom), (left, bottom), (left, top), (right, top)
    steps = (0, 1 / 3, 2 / 3, 1) if radius else (0,)
    points = (
        (x + radius * math.cos((corner + step) * math.pi / 2), y + radius * math.sin((corner + step) * math.pi / 2))
        for corner, (x, y) in enumerate(centres)
        for step in steps
    )
    return Shape("polygon", tuple(points), fill, outline, width, key=key)


def bar(box: Box, share: float, fill: str, key: Any = None) -> list[Shape]:
    """A track, filled from the left."""
    filled = box._replace(right=box.left + box.size[0] * min(max(share, 0), 1))
    return [panel(box, "track", key=key), panel(filled, fill, key=key)]


def arrow(points: Sequence[Point], colour: str, width: float = 1, key: Any = None) -> list[Shape]:
    """A line whose head ends at its last point."""
    (x0, y0), (x1, y1) = points[-2:]
    length = math.hypot(x1 - x0, y1 - y0) or 1
    dx, dy = (x1 - x0) / length, (y1 - y0) / length
    x, y = x1 - 9 * dx, y1 - 9 * dy
    head = (x1, y1), (x - 4 * dy, y + 4 * dx), (x + 4 * dy, y - 4 * dx)
    return [line([*points[:-1], (x, y)], colour, width, key), Shape("polygon", head, colour, key=key)]


def sweep(points: Sequence[Point], *, across: bool) -> list[Point]:
    """Join points by curves that leave and arrive horizontally if `across`, and otherwise vertically."""
    path = [points[0]]
    for (x0, y0), (x1, y1) in pairwise(points):
        for step in range(1, 13):
            t = step / 12
            along, aside = 1.5 * t * (1 - t) + t**3, t * t * (3 - 2 * t)
            sx, sy = (along, aside) if across else (aside, along)
            path.append((x0 + (x1 - x0) * sx, y0 + (y1 - y0) * sy))
    return path


def wrapped(content: str, width: float, measure: Measure, face: str = "body") -> list[str]:
    """Break text at spaces into lines no wider than `width`, where its words allow."""
    lines: list[str] = []
    room, space = 0.0, measure(" ", face)
    for word in printable(content).split(" "):
        needed = measure(word, face)
        if lines and space + needed <= room:
            lines[-1] += f" {word}"
            room -= space + needed
        else:
            lines.append(word)
            room = width - needed
    return lines


def ticks(low: float, high: float, most: int) -> list[float]:
    """Return up to `most` round numbers in a range.

    >>> ticks(-40, -10, 4)
    [-40.0, -30.0, -20.0, -10.0]
    """
    least = (high - low) / max(most - 1, 1)
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each >= least)
    return [number * step for number in range(math.ceil(low / step), math.floor(high / step) + 1)]


def percent(probability: float) -> str:
    """Write a probability so that only the impossible looks like 0, and only the certain like 100.

    >>> percent(0.655042), percent(1e-9), percent(0)
    ('65.5', '<0.1', '0')
    """
    if probability in (0, 1):
        return f"{100 * probability:.0f}"
    return "<0.1" if probability < 0.0005 else ">99.9" if probability >= 0.9995 else f"{100 * probability:.1f}"
