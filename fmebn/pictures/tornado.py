"""Tornado plots, as SVG."""

from collections.abc import Sequence
from typing import NamedTuple

from fmebn.pictures.svg import AMBER, BLUE, INK, document, text_at, text_width

PLOT, ROW, TOP, GAP = 320, 22, 48, 46


class Bar(NamedTuple):
    """What an outcome becomes when one input is lowered, and when it is raised."""

    label: str
    lowered: float
    raised: float


def tornado(title: str, centre: float, bars: Sequence[Bar]) -> str:
    """Draw each bar outwards from the outcome's present value."""
    left = max((text_width(bar.label) for bar in bars), default=0) * 0.9 + GAP
    middle, bottom = left + PLOT / 2, TOP + ROW * len(bars)
    reach = max((abs(end - centre) for bar in bars for end in bar[1:]), default=0) or 1.0

    def across(value: float) -> float:
        return middle + (value - centre) / reach * PLOT / 2

    shapes = [text_at(0, 12, title, ' font-weight="bold"')]
    for x, colour, word in ((0, BLUE, "parameter lowered"), (130, AMBER, "parameter raised")):
        shapes += [_box(x, x + 12, 23, colour), text_at(x + 17, 33, word)]
    for row, (label, *ends) in enumerate(bars):
        y = TOP + row * ROW
        shapes.append(text_at(left - GAP, y + 10, label, ' text-anchor="end"'))
        shapes += [_box(middle, across(end), y, colour) for end, colour in zip(ends, (BLUE, AMBER), strict=True)]
        shapes.append(text_at(across(min(ends)) - 4, y + 10, f"{min(ends):.4f}", ' text-anchor="end" font-size="10"'))
        shapes.append(text_at(across(max(ends)) + 4, y + 10, f"{max(ends):.4f}", ' font-size="10"'))
    shapes.append(f'<path d="M{middle:.1f} {TOP - 5}V{bottom}" stroke="{INK}"/>')
    shapes.append(text_at(middle, bottom + 13, f"{centre:.4f}", ' text-anchor="middle"'))
    return document(shapes, max(left + PLOT + GAP, text_width(title) * 1.12), bottom + 16)


def _box(start: float, end: float, y: float, colour: str) -> str:
    return f'<rect x="{min(start, end):.1f}" y="{y}" width="{abs(end - start):.1f}" height="12" fill="{colour}"/>'
