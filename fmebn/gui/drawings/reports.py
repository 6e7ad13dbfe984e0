"""A report as a page: headings, prose, and tables whose numbers have bars."""

import re
from collections.abc import Sequence
from itertools import accumulate

from fmebn.gui.drawings.palettes import series
from fmebn.gui.drawings.shapes import LINE_HEIGHT, Box, Measure, Shape, bar, line, panel, text, wrapped
from fmebn.reasoner.analysis.documents import Section, _shortened

MOST_ROWS = 25
BAR, GAP, NARROWEST, WIDEST = 90, 22, 180, 1100
FIGURE = re.compile(r"[+-]?\d+\.\d{4}|")


def report_shapes(sections: Sequence[Section], width: float, measure: Measure) -> list[Shape]:
    shapes: list[Shape] = []
    width, y = min(width, WIDEST), 10.0
    for section in sections:
        shapes.append(text(0, y, section.title, face="heading"))
        y += 26
        rows, rest = _shortened(section.rows, MOST_ROWS)
        for sentence in (each for paragraph in section.prose for each in wrapped(paragraph, width, measure)):
            shapes.append(text(0, y, sentence, "muted"))
            y += LINE_HEIGHT
        if rows:
            table, y = _table(rows, y + 6, width, measure)
            shapes += table
        shapes += [text(0, y, each, "muted") for each in rest]
        y += 20 + LINE_HEIGHT * len(rest)
    return [*shapes, line([(0, y - 10), (1, y - 10)], "paper")]


def _table(rows: Sequence[Sequence[str]], y: float, room: float, measure: Measure) -> tuple[list[Shape], float]:
    """Draw rows under their headings. Text wraps if the columns do not fit."""
    columns = list(zip(*rows, strict=True))
    peaks = [_peak(column[1:]) if number else None for number, column in enumerate(columns)]
    figure = measure("+0.0000", "body")
    widths = [
        max(measure(heading, "label"), *(figure + 10 + BAR if peak else measure(cell, "body") + 4 for cell in cells))
        for (heading, *cells), peak in zip(columns, peaks, strict=True)
    ]
    cap = max(widths)
    while cap > NARROWEST and sum(min(each, cap) + GAP for each in widths) > room:
        cap -= 10
    widths = [min(each, cap) for each in widths]
    lefts = [0, *accumulate(each + GAP for each in widths)]
    shapes = [text(x, y, heading, "muted", "label") for x, heading in zip(lefts, rows[0], strict=False)]
    for row in rows[1:]:
        shapes.append(line([(0, y + 13), (lefts[-1] - GAP, y + 13)], "rule"))
        y, depth = y + 26, 1
        for x, width, peak, cell in zip(lefts, widths, peaks, row, strict=False):
            if peak and cell:
                shapes.append(text(x + figure, y, cell, anchor="e"))
                shapes += _bar(cell, peak, Box(x + figure + 10, y - 5, x + figure + 10 + BAR, y + 5))
            else:
                lines = wrapped(cell, width, measure)
                shapes += [text(x, y + number * LINE_HEIGHT, each) for number, each in enumerate(lines)]
                depth = max(depth, len(lines))
        y += (depth - 1) * LINE_HEIGHT
    return shapes, y + 26


def _peak(cells: Sequence[str]) -> float | None:
    """Return the number that fills a bar, if the cells are numbers: 1, or the largest of some changes."""
    if not all(map(FIGURE.fullmatch, cells)):
        return None
    largest = max(abs(float(cell or 0)) for cell in cells)
    return max(largest, 1e-4 if any(cell.startswith(("+", "-")) for cell in cells) else 1)


def _bar(cell: str, peak: float, box: Box) -> list[Shape]:
    share = float(cell) / peak
    if not cell.startswith(("+", "-")):
        return bar(box, share, "accent")
    middle = box.centre[0]
    left, right = sorted((middle, middle + share * box.size[0] / 2))
    return [panel(box, "track"), panel(box._replace(left=left, right=right), series(share < 0))]
