"""Plots on a pair of axes: a scale's curves over its readings, and beliefs over time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fmebn.gui.drawings.palettes import series
from fmebn.gui.drawings.shapes import Box, Measure, Shape, line, panel, text, ticks
from fmebn.gui.session.beliefs import Timeline
from fmebn.gui.session.curves import Corner, corners
from fmebn.ontology.scales import Scale
from fmebn.pictures.layers import Point


class Axes(NamedTuple):
    """Where values from `low` to `high` across, and from 0 to 1 upwards, lie in a drawing."""

    box: Box
    low: float
    high: float

    @classmethod
    def within(cls, room: Point, low: float, high: float) -> "Axes":
        return cls(Box(56, 56, max(room[0] - 36, 100), max(room[1] - 52, 100)), low, high)

    def point(self, value: float, height: float) -> Point:
        (width, depth), share = self.box.size, (value - self.low) / (self.high - self.low)
        return self.box.left + share * width, self.box.bottom - height * depth

    def values(self, x: float, y: float) -> Point:
        width, depth = self.box.size
        return self.low + (x - self.box.left) / width * (self.high - self.low), (self.box.bottom - y) / depth

    def frame(self, marks: Sequence[tuple[float, str]], caption: str) -> list[Shape]:
        box, shapes = self.box, []
        for height in (0, 0.25, 0.5, 0.75, 1):
            _, y = self.point(self.low, height)
            shapes.append(line([(box.left, y), (box.right, y)], "rule" if height else "arc"))
            shapes.append(text(box.left - 12, y, f"{height:g}", "muted", "small", "e"))
        for value, label in marks:
            x, y = self.point(value, 0)
            shapes += [line([(x, y), (x, y + 4)], "arc"), text(x, y + 17, label, "muted", "small", "center")]
        return [*shapes, text(box.centre[0], box.bottom + 37, caption, "muted", "small", "center")]

    def legend(self, names: Sequence[str], measure: Measure) -> list[Shape]:
        shapes, x, y = [], self.box.left, self.box.top - 34
        for number, name in enumerate(names):
            if x > self.box.left and x + measure(name, "body") > self.box.right:
                x, y = self.box.left, y + 18
            shapes += [panel(Box(x, y - 2, x + 14, y + 2), series(number)), text(x + 20, y, name)]
            x += measure(name, "body") + 40
        return shapes


def scale_shapes(
    scale: Scale, counts: Sequence[int], axes: Axes, measure: Measure, held: Corner | None = None
) -> list[Shape]:
    """Draw the curves with their corners, over a histogram whose bins divide the range evenly."""
    shapes, edges = [], np.linspace(scale.low, scale.high, len(counts) + 1).tolist()
    for count, start, end in zip(counts, edges, edges[1:], strict=False):
        (left, top), (right, bottom) = axes.point(start, 0.85 * count / (max(counts) or 1)), axes.point(end, 0)
        shapes += [panel(Box(left + 1, top, right - 1, bottom), "track")] if count else []
    marks = [(value, f"{value:,.10g}") for value in ticks(scale.low, scale.high, int(axes.box.size[0] // 70) + 1)]
    shapes += axes.frame(marks, scale.unit) + axes.legend(scale.states, measure)
    for number, term in enumerate(scale.terms):
        if term.shape == "gaussian":
            readings = np.linspace(scale.low, scale.high, 200)
            curve = list(zip(readings.tolist(), term.membership(readings).tolist(), strict=True))
        else:
            inside = [point for point in zip(*term.corners, strict=True) if scale.low <= point[0] <= scale.high]
            first, last = term.membership([scale.low, scale.high]).tolist()
            curve = [(scale.low, first), *inside, (scale.high, last)]
        shapes.append(line([axes.point(*point) for point in curve], series(number), 2))
    if (gap := scale.gap()) is not None:
        shapes.append(text(*axes.point(gap, 0.5), "gap", "error", "strong", "center"))
    for corner, (reading, degree) in corners(scale).items():
        x, y = axes.point(min(max(reading, scale.low), scale.high), degree)
        colour = series(corner.term)
        shapes.append(
            panel(Box.around((x, y), (11, 11)), colour if corner == held else "paper", colour, 5.5, 2, corner)
        )
        if corner == held:
            shapes.append(text(x, y - 16, f"{reading:,.10g} {scale.unit}".strip(), colour, "label", "center"))
    return shapes


def emblem_shapes(width: float, height: float) -> list[Shape]:
    """Draw three overlapping terms."""
    axes, shapes = Axes(Box(2, 4, width - 2, height - 4), 0, 1), []
    for number, (low, rise, fall, high) in enumerate([(0, 0, 0.14, 0.4), (0.14, 0.4, 0.58, 0.84), (0.58, 0.84, 1, 1)]):
        points = [(low, 0), (rise, 1), (fall, 1), (high, 0)][low == rise : 4 - (fall == high)]
        shapes.append(line([axes.point(*each) for each in points], series(number), 3))
    return shapes


def timeline_shapes(timeline: Timeline, room: Point, measure: Measure) -> list[Shape]:
    """Draw a line for each state. The step that was asked about is shaded."""
    steps = timeline.steps
    axes = Axes.within(room, -0.5, len(steps) - 0.5)
    (left, top), (right, bottom) = axes.point(timeline.now - 0.5, 1), axes.point(timeline.now + 0.5, 0)
    width, shapes = axes.box.size[0], [panel(Box(left, top, max(right, left + 2), bottom), "accent-wash")]
    stride = int(len(steps) * (measure(max(steps, key=len), "small") + 24) // width) + 1
    shapes += axes.frame(list(enumerate(steps))[::stride], timeline.title) + axes.legend([*timeline.series], measure)
    for number, beliefs in enumerate(timeline.series.values()):
        points = [axes.point(*each) for each in enumerate(beliefs)]
        shapes += [line(points, series(number), 2)] if len(points) > 1 else []
        if len(steps) <= 30:
            shapes += [panel(Box.around(point, (7, 7)), series(number), radius=3.5) for point in points]
    return shapes
