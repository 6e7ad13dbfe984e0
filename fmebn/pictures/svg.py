"""Networks with belief bars, as SVG."""

from collections import deque
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from fmebn.pictures.bars import printable
from fmebn.pictures.layers import Arc, Point, arrange

MOST_CARDS = 150
"""A larger network is drawn as the neighbourhood of its targets."""

TITLE, ROW, PAD, BAR, FIGURE, MARGIN = 24, 16, 8, 56, 40, 10
INK, LINE, BLUE, AMBER = "#1f2933", "#7b8794", "#3b73c4", "#c77d0a"


class Card(NamedTuple):
    """One node: its name, its belief (empty to show only the name), and whether it is asked for or observed."""

    title: str
    belief: Mapping[str, float]
    target: bool = False
    observed: bool = False


def neighbourhood(centre: Sequence[int], arcs: Sequence[Arc], most: int = MOST_CARDS) -> list[int]:
    """Return up to `most` nodes, nearest to `centre` first."""
    around: dict[int, list[int]] = {}
    for parent, child in arcs:
        around.setdefault(parent, []).append(child)
        around.setdefault(child, []).append(parent)
    reached, queue = dict.fromkeys(centre), deque(centre)
    while queue and len(reached) < most:
        fresh = [node for node in around.get(queue.popleft(), ()) if node not in reached]
        reached.update(dict.fromkeys(fresh))
        queue += fresh
    return list(reached)[:most]


def draw(cards: Sequence[Card], arcs: Sequence[Arc]) -> str:
    """Return a whole SVG document. Arcs are (parent, child) places in `cards`."""
    caption = ""
    if len(cards) > MOST_CARDS:
        centre = [place for place, card in enumerate(cards) if card.target] or [arcs[0][0] if arcs else 0]
        kept = {old: new for new, old in enumerate(neighbourhood(centre, arcs))}
        caption = f"{len(kept)} of {len(cards):,} nodes are shown"
        cards, arcs = ([cards[old] for old in kept], [(kept[a], kept[b]) for a, b in arcs if a in kept and b in kept])
    sizes = [_size(card) for card in cards]
    centres, bends, width, height = arrange(sizes, arcs)
    shapes = []
    for parent, child in arcs:
        (x0, y0), (x1, y1) = centres[parent], centres[child]
        through = bends.get((parent, child), [])
        # Arcs land spread along the child's top edge, towards where they come from, so that their heads part.
        reach = sizes[child][0] * 0.4
        landing = x1 + max(-reach, min(reach, ((through[-1][0] if through else x0) - x1) * 0.15))
        shapes.append(_arc([(x0, y0 + sizes[parent][1] / 2), *through, (landing, y1 - sizes[child][1] / 2 - 7)]))
    shapes += [_card(card, centres[place], sizes[place]) for place, card in enumerate(cards)]
    if caption:
        shapes.append(text_at(0, height + ROW + 4, caption))
        width, height = max(width, text_width(caption)), height + ROW + 6
    return document(shapes, width, height)


def document(shapes: Sequence[str], width: float, height: float) -> str:
    """Put shapes on a white page with a margin."""
    width, height = round(width) + 2 * MARGIN, round(height) + 2 * MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="11" fill="{INK}">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n<g transform="translate({MARGIN} {MARGIN})">\n'
        + "\n".join(shapes)
        + "\n</g></svg>\n"
    )


def text_width(text: str) -> float:
    return sum(12 if east_asian_width(each) in "WF" else 8.4 if each.isupper() else 6.6 for each in printable(text))


def _size(card: Card) -> Point:
    rows = max((text_width(state) + BAR + FIGURE + PAD for state in card.belief), default=0)
    return max(text_width(card.title) * 1.12, rows) + 2 * PAD, TITLE + (
        ROW * len(card.belief) + PAD if card.belief else 0
    )


def text_at(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}"{style}>{escape(printable(text))}</text>'


def _arc(points: list[Point]) -> str:
    curves = "".join(
        f"C{x0:.1f} {(y0 + y1) / 2:.1f} {x1:.1f} {(y0 + y1) / 2:.1f} {x1:.1f} {y1:.1f}"
        for (x0, y0), (x1, y1) in pairwise(points)
    )
    (x0, y0), (x1, y1) = points[0], points[-1]
    return (
        f'<path d="M{x0:.1f} {y0:.1f}{curves}" fill="none" stroke="{LINE}" stroke-width="1.2"/>'
        f'<path d="M{x1:.1f} {y1 + 7:.1f}l-3.5 -7h7z" fill="{LINE}"/>'
    )


def _card(card: Card, centre: Point, size: Point) -> str:
    width, height = size
    edge, fill = (BLUE, "#eaf1fb") if card.target else (AMBER, "#fdf5e6") if card.observed else (LINE, "#f7f8fa")
    shapes = [
        f'<rect width="{width:.1f}" height="{height}" rx="5" fill="{fill}" stroke="{edge}" '
        f'stroke-width="{2 if card.target else 1}"/>',
        text_at(width / 2, 16, card.title, ' text-anchor="middle" font-weight="bold"'),
    ]
    left = width - PAD - BAR
    for row, (state, probability) in enumerate(card.belief.items()):
        y = TITLE + row * ROW + 3
        shapes += [
            text_at(PAD, y + 9, state),
            text_at(left - 5, y + 9, f"{probability:.3f}", ' text-anchor="end"'),
            f'<rect x="{left:.1f}" y="{y}" width="{BAR}" height="10" fill="#dfe3e8"/>',
            f'<rect x="{left:.1f}" y="{y}" width="{BAR * probability:.1f}" height="10" '
            f'fill="{AMBER if card.observed else BLUE}"/>',
        ]
    return f'<g transform="translate({centre[0] - width / 2:.1f} {centre[1] - height / 2:.1f})">{"".join(shapes)}</g>'
