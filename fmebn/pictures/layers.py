"""Places the boxes of a directed graph in layers, parents above children."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

Point = tuple[float, float]
Arc = tuple[int, int]

GAP_ACROSS, GAP_DOWN = 18.0, 46.0


class Arrangement(NamedTuple):
    """The centre of each box, the points that each long arc passes through, and the whole extent."""

    centres: dict[int, Point]
    bends: dict[Arc, list[Point]]
    width: float
    height: float


def arrange(sizes: Sequence[Point], arcs: Sequence[Arc]) -> Arrangement:
    """Arrange boxes of the given widths and heights so that none overlap. Cycles are allowed."""
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(sizes)))
    graph.add_edges_from(arc for arc in arcs if arc[0] != arc[1])
    parts = [
        _connected(sorted(nodes), sorted(graph.edges(nodes)), sizes) for nodes in nx.weakly_connected_components(graph)
    ]
    parts.sort(key=lambda part: -len(part.centres))
    shelf = max([900.0, *(part.width for part in parts)])
    centres, bends = {}, {}
    left = top = width = height = 0.0
    for part in parts:
        if left + part.width > shelf:
            left, top = 0.0, height + GAP_DOWN
        centres.update({node: (x + left, y + top) for node, (x, y) in part.centres.items()})
        bends.update({arc: [(x + left, y + top) for x, y in path] for arc, path in part.bends.items()})
        width, height = max(width, left + part.width), max(height, top + part.height)
        left += part.width + 2 * GAP_ACROSS
    return Arrangement(centres, bends, width, height)


def _connected(nodes: list[int], arcs: list[Arc], sizes: Sequence[Point]) -> Arrangement:
    """Arrange one connected part. The library orders each layer; it knows nothing of sizes."""
    from fast_sugiyama import from_edges

    count = len(nodes)
    local = {node: number for number, node in enumerate(nodes)}
    edges = [(local[parent], local[child]) for parent, child in arcs]
    grid, _, _, segments = from_edges(edges, vertex_spacing=1)[0] if edges else ([(0, (0.0, 0.0))], 0, 0, [])
    size = defaultdict(lambda: (0.0, 0.0), enumerate(sizes[node] for node in nodes))
    pitch = sum(size[node][0] for node in range(count)) / count * 0.6 + GAP_ACROSS
    layers = defaultdict(list)
    for node, (x, y) in grid:
        layers[-y].append((x * pitch, node))

    places: dict[int, Point] = {}
    spans: dict[int, float] = {}
    top = 0.0
    for _, layer in sorted(layers.items()):
        layer.sort()
        depth = max(size[node][1] for _, node in layer)
        xs = _separated([x for x, _ in layer], [size[node][0] + GAP_ACROSS for _, node in layer])
        for x, (_, node) in zip(xs, layer, strict=True):
            places[node], spans[node] = (x, top + depth / 2), depth / 2
        top += depth + GAP_DOWN
    left = min(x - size[node][0] / 2 for node, (x, _) in places.items())
    right = max(x + size[node][0] / 2 for node, (x, _) in places.items())

    onward = {start: end for start, end in segments or () if start >= count}  # Vertices past `count` are bends.
    bends = {}
    for start, end in segments or ():
        if start < count <= end:
            path = []
            while end >= count:
                path += [(places[end][0] - left, places[end][1] + side * spans[end]) for side in (-1, 1)]
                end = onward[end]
            bends[nodes[start], nodes[end]] = path
    centres = {node: (places[number][0] - left, places[number][1]) for node, number in local.items()}
    return Arrangement(centres, bends, right - left, top - GAP_DOWN)


def _separated(wishes: list[float], widths: list[float]) -> list[float]:
    """Return the centres nearest to `wishes`, in the same order, at which boxes do not overlap."""
    packed = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    runs: list[tuple[float, int]] = []  # Boxes that touch move as one: their mean shift, and their number.
    for wish, place in zip(wishes, packed, strict=True):
        shift, count = wish - place, 1
        while runs and runs[-1][0] > shift:
            other, more = runs.pop()
            shift, count = (shift * count + other * more) / (count + more), count + more
        runs.append((shift, count))
    shifts = [shift for shift, count in runs for _ in range(count)]
    return [place + shift for place, shift in zip(packed, shifts, strict=True)]
