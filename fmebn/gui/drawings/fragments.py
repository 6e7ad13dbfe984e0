"""A fragment as MEBN's usual diagram: pentagons for the context, trapezoids for inputs and ovals for residents."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from fmebn.gui.drawings.shapes import LINE_HEIGHT, Box, Measure, Shape, arrow, text, wrapped
from fmebn.gui.session.things import Kind, Thing, links_of, nodes_of
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.expressions import OrdinaryVariable
from fmebn.ontology.statements import Placement
from fmebn.ontology.theory import Fragment, Resident
from fmebn.ontology.values import Value
from fmebn.pictures.layers import GAP_ACROSS, GAP_DOWN, Point, arrange

ROLES = {Kind.VARIABLE: "resident", Kind.INPUT: "input", Kind.CONTEXT: "context", Kind.ORDINARY: "context"}
CLEARANCE, WIDEST_LINE, ROOF = 8, 300, 12


class Node(NamedTuple):
    """The lines of a node's label, each with its face, and the size of the outline around them."""

    lines: list[tuple[str, str]]
    size: Point


class Handle(NamedTuple):
    """The knob on a selected node from which a link is dragged."""

    source: Thing


class Diagram:
    """One fragment, measured and placed. Nodes never overlap, wherever the placements would put them."""

    def __init__(self, fragment: Fragment, placements: Iterable[Placement], measure: Measure) -> None:
        self.nodes = {thing: _node(thing, value, measure) for thing, value in nodes_of(fragment).items()}
        self.links = links_of(fragment)
        self._bends: dict[tuple[Thing, Thing], list[Point]] = {}
        given = {each.node: (each.x, each.y) for each in placements if each.fragment == fragment.name}
        placed = {thing: given[thing.name] for thing in self.nodes if thing.name in given}
        self.centres = self._separated(self._completed(placed)) if placed else self._arranged()

    def box(self, thing: Thing) -> Box:
        return Box.around(self.centres[thing], self.nodes[thing].size)

    def moved(self, things: Collection[Thing], dx: float, dy: float) -> dict[Thing, Point]:
        return {thing: (x + dx, y + dy) if thing in things else (x, y) for thing, (x, y) in self.centres.items()}

    def shapes(self, selected: Collection[Thing] = (), centres: Mapping[Thing, Point] | None = None) -> list[Shape]:
        """Draw the diagram, with its nodes at `centres` while they are being dragged."""
        places, shapes = centres or self.centres, []
        outlines = {thing: _outline(thing.kind, places[thing], node.size) for thing, node in self.nodes.items()}
        for link, (parent, child) in self.links.items():
            at_rest = all(places[end] == self.centres[end] for end in (parent, child))
            through = self._bends.get((parent, child), []) if at_rest else []
            start = _rim(outlines[parent], places[parent], (through or [places[child]])[0])
            end = _rim(outlines[child], places[child], (through or [places[parent]])[-1])
            colour, width = ("accent", 2) if link in selected else ("arc", 1)
            shapes += arrow([start, *through, end], colour, width, link)
        for thing, node in self.nodes.items():
            role, (x, y) = ROLES[thing.kind], places[thing]
            edge, width = ("accent", 2) if thing in selected else (role, 1)
            shapes.append(Shape("polygon", outlines[thing], f"{role}-wash", edge, width, key=thing))
            y += (ROOF / 2 - 1 if role == "context" else 0) - LINE_HEIGHT * (len(node.lines) - 1) / 2
            for number, (content, face) in enumerate(node.lines):
                ink = "muted" if face == "small" else "ink"
                shapes.append(text(x, y + number * LINE_HEIGHT, content, ink, face, "center", thing))
        for thing in selected if len(selected) == 1 else ():
            if thing in self.nodes and thing.kind in (Kind.VARIABLE, Kind.INPUT):
                x, y = places[thing]
                knob = _oval((x, y + self.nodes[thing].size[1] / 2), (12, 12))
                shapes.append(Shape("polygon", knob, "paper", "accent", 2, key=Handle(thing)))
        return shapes

    def _arranged(self) -> dict[Thing, Point]:
        """Put the variables in layers, under the context."""
        graph = [thing for thing in self.nodes if ROLES[thing.kind] != "context"]
        number = {thing: place for place, thing in enumerate(graph)}
        arcs = [(number[parent], number[child]) for parent, child in self.links.values()]
        layers = arrange([self.nodes[thing].size for thing in graph], arcs)
        self._bends = {(graph[parent], graph[child]): path for (parent, child), path in layers.bends.items()}
        centres = {graph[place]: centre for place, centre in layers.centres.items()}
        context = [thing for thing in self.nodes if thing not in number]
        return self._shelved(context, Box(0, 0, layers.width, layers.height)) | centres

    def _completed(self, placed: dict[Thing, Point]) -> dict[Thing, Point]:
        """Put nodes that have no place yet around those that have: variables below, and the rest above."""
        for kinds in ((Kind.VARIABLE,), (Kind.INPUT,), (Kind.ORDINARY, Kind.CONTEXT)):
            boxes = [Box.around(centre, self.nodes[thing].size) for thing, centre in placed.items()]
            taken = Box.holding(corner for box in boxes for corner in (box[:2], box[2:]))
            fresh = [thing for thing in self.nodes if thing.kind in kinds and thing not in placed]
            placed = placed | self._shelved(fresh, taken, below=Kind.VARIABLE in kinds)
        return placed

    def _shelved(self, things: list[Thing], taken: Box, *, below: bool = False) -> dict[Thing, Point]:
        """Set nodes in centred rows, above or below what is taken."""
        rows: list[list[Thing]] = []
        room = 0.0
        for thing in things:
            width = self.nodes[thing].size[0] + GAP_ACROSS
            if width > room:
                rows.append([])
                room = max(taken.size[0], 720)
            rows[-1].append(thing)
            room -= width
        heights = [max(self.nodes[thing].size[1] for thing in row) + GAP_ACROSS for row in rows]
        top = taken.bottom + GAP_DOWN - GAP_ACROSS / 2 if below else taken.top - GAP_DOWN + GAP_ACROSS - sum(heights)
        centres = {}
        for row, height in zip(rows, heights, strict=True):
            widths = [self.nodes[thing].size[0] + GAP_ACROSS for thing in row]
            left = taken.centre[0] - sum(widths) / 2
            for thing, width in zip(row, widths, strict=True):
                centres[thing] = left + width / 2, top + height / 2
                left += width
            top += height
        return centres

    def _separated(self, centres: dict[Thing, Point]) -> dict[Thing, Point]:
        """Push each node right or down, whichever is the shorter way, until it is clear of the earlier ones."""
        settled: dict[Thing, Box] = {}
        for thing in sorted(centres, key=lambda each: sum(centres[each])):
            (x, y), size = centres[thing], self.nodes[thing].size
            while other := next((box for box in settled.values() if box.meets(Box.around((x, y), size))), None):
                right, down = other.right + size[0] / 2 + 1 - x, other.bottom + size[1] / 2 + 1 - y
                x, y = (x + right, y) if right < 2 * down else (x, y + down)
            settled[thing] = Box.around((x, y), size).grown(CLEARANCE)
        return {thing: box.centre for thing, box in settled.items()}


def _node(thing: Thing, value: Value, measure: Measure) -> Node:
    if isinstance(value, Resident):
        lines = [(f"{value.name}({', '.join(value.arguments)})", "strong"), (_states(value), "small")]
    elif isinstance(value, OrdinaryVariable):
        lines = [(f"isA({value.name}, {value.type})", "body")]
    else:
        lines = [(each, "body") for each in wrapped(thing.name, WIDEST_LINE, measure)]
    width, height = max(measure(*each) for each in lines), LINE_HEIGHT * len(lines)
    if thing.kind is Kind.VARIABLE:
        return Node(lines, (max(width * 1.22 + 20, 120), height + 30))
    return Node(lines, (width + 48, height + 18) if thing.kind is Kind.INPUT else (width + 36, height + 12 + ROOF))


def _states(resident: Resident) -> str:
    if resident.scale or resident.entity_type:
        return resident.scale or resident.entity_type
    listed = "true / false" if resident.states == BOOLEAN else ", ".join(resident.states)
    return listed if len(listed) <= max(22, len(resident.name)) else f"{len(resident.states)} states"


def _oval(centre: Point, size: Point) -> tuple[Point, ...]:
    (x, y), angles = centre, (step * math.tau / 48 for step in range(48))
    return tuple((x + size[0] / 2 * math.cos(angle), y + size[1] / 2 * math.sin(angle)) for angle in angles)


def _outline(kind: Kind, centre: Point, size: Point) -> tuple[Point, ...]:
    left, top, right, bottom = Box.around(centre, size)
    if kind is Kind.VARIABLE:
        return _oval(centre, size)
    if kind is Kind.INPUT:
        return (left + 14, top), (right - 14, top), (right, bottom), (left, bottom)
    return (centre[0], top), (right, top + ROOF), (right - 8, bottom), (left + 8, bottom), (left, top + ROOF)


def _rim(outline: tuple[Point, ...], centre: Point, towards: Point) -> Point:
    """Return where the ray from a centre leaves the convex, clockwise outline around it."""
    (x, y), dx, dy = centre, towards[0] - centre[0], towards[1] - centre[1]
    reaches = [
        ((y1 - y0) * (x0 - x) - (x1 - x0) * (y0 - y)) / facing
        for (x0, y0), (x1, y1) in zip(outline, (*outline[1:], outline[0]), strict=True)
        if (facing := (y1 - y0) * dx - (x1 - x0) * dy) > 0
    ]
    reach = min(reaches, default=0.0)
    return x + reach * dx, y + reach * dy
