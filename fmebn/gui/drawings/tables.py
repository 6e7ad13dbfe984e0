"""The visible part of a variable's table."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from fmebn.gui.drawings.shapes import Box, Measure, Shape, line, panel, text
from fmebn.gui.session.grids import Grid
from fmebn.rows import valid_rows

ROW, PAD = 26, 12
HEADING = 2 * ROW


class Cell(NamedTuple):
    row: int
    column: int


class Sheet:
    """The columns of a grid: its axes, its states and their sum, and then what the rules make of each row."""

    def __init__(self, grid: Grid, measure: Measure) -> None:
        self.grid, states = grid, list(grid.domain.states)
        groups = [("Given", [axis.heading for axis in grid.axes]), ("Probability", [*states, "Sum"])]
        if grid.resident.rules:
            groups[1:] = [("Before the rules", groups[1][1]), ("After the rules", ["Strength", *states])]
        self._groups = [(title, len(headings)) for title, headings in groups if headings]
        self._headings = [heading for _, headings in groups for heading in headings]
        texts = [axis.values for axis in grid.axes] + [("0.000000",)] * (len(self._headings) - len(grid.axes))
        widths = (
            max(measure(heading, "strong"), *(measure(each, "body") for each in values)) + 2 * PAD
            for heading, values in zip(self._headings, texts, strict=True)
        )
        self._edges = [0, *accumulate(map(round, widths))]
        self.size = self._edges[-1], HEADING + ROW * len(grid.cells)

    def box(self, cell: Cell) -> Box:
        column, top = len(self.grid.axes) + cell.column, HEADING + cell.row * ROW
        return Box(self._edges[column], top, self._edges[column + 1], top + ROW)

    def shapes(self, top: float, height: float, current: Cell | None) -> list[Shape]:
        """Draw the rows that show between `top` and `top + height`, under headings that stay in sight."""
        grid, given = self.grid, len(self.grid.axes)
        rows = range(int(top // ROW), min(int((top + height - HEADING) // ROW) + 1, len(grid.cells)))
        valid = valid_rows(grid.cells)
        ruled = np.column_stack(grid.after_rules()) if grid.resident.rules else np.empty((len(grid.cells), 0))
        shapes = []
        for row in rows:
            y, cells = HEADING + row * ROW, grid.cells[row].tolist()
            shapes.append(panel(Box(0, y, self.size[0], y + ROW), "card" if valid[row] else "error-wash"))
            shapes += [
                text(left + PAD, y + ROW / 2, state)
                for left, state in zip(self._edges, grid.configuration(row), strict=False)
            ]
            for column, number in enumerate([*cells, sum(cells), *ruled[row].tolist()]):
                box, own = self.box(Cell(row, column)), column < len(cells)
                key = Cell(row, column) if own else None
                if own:
                    shapes.append(panel(box, "card" if valid[row] else "error-wash", key=key))
                if column not in (len(cells), len(cells) + 1) and valid[row]:
                    shaded = box._replace(right=box.left + box.size[0] * number).grown(-2)
                    shapes += [panel(shaded, "accent-wash", key=key)] if shaded.size[0] > 0 else []
                ink = "ink" if column != len(cells) else "muted" if valid[row] else "error"
                shapes.append(text(box.right - PAD, y + ROW / 2, _figure(number), ink, anchor="e", key=key))
            shapes.append(line([(0, y + ROW), (self.size[0], y + ROW)], "rule"))
        if current and grid.editable:
            shapes.append(panel(self.box(current).grown(-1), "", "accent", width=2))
        shapes.append(panel(Box(0, top, self.size[0], top + HEADING), "band"))
        for column, heading in enumerate(self._headings):
            x = self._edges[column] + PAD if column < given else self._edges[column + 1] - PAD
            shapes.append(text(x, top + 1.45 * ROW, heading, face="strong", anchor="w" if column < given else "e"))
        starts: Sequence[int] = [0, *accumulate(count for _, count in self._groups)]
        bottom = min(self.size[1], top + height)
        for (title, _), start in zip(self._groups, starts, strict=False):
            shapes.append(text(self._edges[start] + PAD, top + 0.6 * ROW, title, "muted", "small"))
        shapes += [line([(self._edges[start], top), (self._edges[start], bottom)], "rule") for start in starts]
        return [*shapes, line([(0, top), (self.size[0], top)], "rule")]


def _figure(number: float) -> str:
    """Write a number in eight characters or so.

    >>> _figure(0.25), _figure(1 / 3), _figure(1e-300)
    ('0.25', '0.333333', '1e-300')
    """
    return f"{number:.2g}" if 0 < abs(number) < 1e-4 else f"{round(number, 6):.6g}"
