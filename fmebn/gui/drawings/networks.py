"""A query's network, as cards with belief bars."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fmebn.gui.drawings.shapes import Box, Measure, Shape, arrow, bar, panel, percent, sweep, text
from fmebn.gui.session.beliefs import Card, Outcome
from fmebn.ontology.names import Atom
from fmebn.pictures.layers import Arc, Arrangement, Point, arrange

HEADING, ROW, PAD, BAR, GAP = 25, 17, 8, 46, 6


class Choice(NamedTuple):
    """A ground variable and, for a click on one of its rows, the state."""

    atom: Atom
    state: str | None = None


def title_of(atom: Atom) -> str:
    return f"{atom.variable}({', '.join(atom.arguments)})" if atom.arguments else atom.variable


def card_size(card: Card, measure: Measure) -> Point:
    row = max(measure(state, "small") for state in card.belief) + measure(">99.9", "small") + BAR + 2 * GAP
    width = max(measure(title_of(card.node.atom), "label"), row) + 2 * PAD
    return round(width), HEADING + ROW * (len(card.belief) + bool(card.hidden)) + 8


def card_shapes(card: Card, box: Box, *, selected: bool = False, stale: bool = False) -> list[Shape]:
    """Draw one card. A finding makes it amber, and the query blue."""
    atom, observed = card.node.atom, card.node.finding is not None
    role = "finding" if observed else "accent" if card.target else ""
    faint = stale or (card.spare and not observed)
    whole, ink = Choice(atom), "muted" if faint else "ink"
    heading = box._replace(bottom=box.top + HEADING)
    wash = f"{role}-wash" if role and not stale else "band"
    edge = "accent" if selected else "rule" if faint else role or "edge"
    shapes = [
        panel(box, "card", radius=5, key=whole),
        panel(heading, wash, radius=5, key=whole),
        panel(heading._replace(top=box.top + HEADING / 2), wash, key=whole),
        panel(box, "", edge, 5, 2 if selected or card.target else 1, whole),
        text(box.left + PAD, box.top + HEADING / 2, title_of(atom), ink, "label", key=whole),
    ]
    y, left = box.top + HEADING + 3 + ROW / 2, box.right - PAD - BAR
    for state, probability in card.belief.items():
        key = Choice(atom, state)
        shapes += [
            panel(Box(box.left + 3, y - ROW / 2, box.right - 3, y + ROW / 2), "card", key=key),
            text(box.left + PAD, y, state, ink, "small", key=key),
            text(left - GAP, y, percent(probability), ink, "small", "e", key),
            *bar(Box(left, y - 4.5, left + BAR, y + 4.5), probability, "edge" if faint else role or "bar", key),
        ]
        y += ROW
    if card.hidden:
        shapes.append(text(box.left + PAD, y, f"and {card.hidden:,} more", "muted", "small", key=whole))
    return shapes


def network_shapes(
    outcome: Outcome, measure: Measure, room: Point, selected: str = "", stale: bool = False
) -> list[Shape]:
    """Lay the cards out downwards or across, whichever fits `room` better, and draw them."""
    sizes = tuple(card_size(card, measure) for card in outcome.cards)
    down, sideways = _arrangements(sizes, tuple(sorted(outcome.arcs)))
    across = _fit(sideways, room) > _fit(down, room)
    layers = sideways if across else down
    boxes = [Box.around(layers.centres[place], size) for place, size in enumerate(sizes)]
    shapes = []
    for parent, child in sorted(outcome.arcs):
        route = _route(boxes[parent], layers.bends.get((parent, child), []), boxes[child], across)
        shapes += arrow(route, "edge" if outcome.cards[child].spare else "arc")
    for card, box in zip(outcome.cards, boxes, strict=True):
        shapes += card_shapes(card, box, selected=str(card.node.atom) == selected, stale=stale)
    return shapes


@lru_cache(maxsize=8)
def _arrangements(sizes: tuple[Point, ...], arcs: tuple[Arc, ...]) -> tuple[Arrangement, Arrangement]:
    turned = arrange([size[::-1] for size in sizes], arcs)
    return arrange(sizes, arcs), Arrangement(
        {place: centre[::-1] for place, centre in turned.centres.items()},
        {arc: [point[::-1] for point in path] for arc, path in turned.bends.items()},
        turned.height,
        turned.width,
    )


def _fit(layers: Arrangement, room: Point) -> float:
    return min(room[0] / layers.width, room[1] / layers.height, 1)


def _route(parent: Box, bends: Sequence[Point], child: Box, across: bool) -> list[Point]:
    """Arcs land spread along the child's side, towards where they come from, so that their heads part."""
    start = (parent.right, parent.centre[1]) if across else (parent.centre[0], parent.bottom)
    aside = int(across)
    reach = child.size[aside] * 0.35
    landing = child.centre[aside] + max(-reach, min(reach, ([start, *bends][-1][aside] - child.centre[aside]) * 0.12))
    ends = [(edge, landing) for edge in (child.left - 10, child.left - 1)]
    if not across:
        ends = [(landing, edge) for edge in (child.top - 10, child.top - 1)]
    return [*sweep([start, *bends, ends[0]], across=across), ends[1]]


def answer_shapes(outcome: Outcome, width: float, measure: Measure, subject: Atom | None) -> list[Shape]:
    """Set the answers side by side, with more digits than a card has room for."""
    shapes, x, top, bottom = [], 0.0, 0.0, 0.0
    if outcome.approximation:
        shapes.append(text(0, 8, f"These numbers are {outcome.approximation}", "finding", "strong"))
        top = bottom = 24
    for card in outcome.answers:
        atom, key = card.node.atom, Choice(card.node.atom)
        names = max(measure(state, "body") for state in card.belief) + measure("0.000000", "body") + 14
        own = max(names + 10 + BAR * (5 if len(outcome.answers) == 1 else 1), measure(title_of(atom), "strong"))
        if x and x + own > width:
            x, top = 0, bottom + 14
        chosen = atom == subject and len(outcome.answers) > 1
        shapes.append(text(x, top + 9, title_of(atom), "accent" if chosen else "ink", "strong", key=key))
        y = top + 12
        for state, probability in card.belief.items():
            y += 20
            shapes += [text(x, y, state, key=key), text(x + names, y, _digits(probability), anchor="e", key=key)]
            shapes += bar(Box(x + names + 10, y - 5, x + own, y + 5), probability, "accent", key)
        if card.hidden:
            shapes.append(text(x, y := y + 20, f"and {card.hidden:,} less likely", "muted"))
        x, bottom = x + own + 32, max(bottom, y + 8)
    return shapes


def _digits(probability: float) -> str:
    return f"{probability:.1e}" if 0 < probability < 1e-6 else f"{probability:.6f}"
