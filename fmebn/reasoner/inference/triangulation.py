"""Kernels that choose an elimination order greedily.

Fill counts are kept up to date edge by edge and the next vertex comes from a heap, so a graph with hubs still
takes near-linear time. No one score wins on every network, so successive tries rotate through four and then
add seeded noise, until searching has cost a fair share of the propagation that it could save.
"""

import math

import numpy as np

from fmebn.reasoner.inference.arrays import Floats, Ints, unsigned
from fmebn.reasoner.inference.compiler import inner_kernel, kernel

WEIGHTED_FILL, CLIQUE_WEIGHT, FILL_PER_STATE, PLAIN_FILL = range(4)
HOPELESS = 1e30
"""A try is abandoned once its cliques hold this many cells."""
CELLS_PER_EDGE = 300
"""Another try is worthwhile while the best tree has this many cells for each edge that the search has made."""

# graph[v]: its first link, or -1; its live neighbours; its place in the heap, or GONE; whether its score is stale.
FIRST, DEGREE, PLACE, STALE = range(4)
GONE = -1
# tally[v]: its own weight; its neighbours' weights; the weight of the pairs among them with no edge; the log of
# its own states; the same for its clique; its noise factor; its score.
WEIGHT, AROUND, FILL, LOG_STATES, LOG_CLIQUE, NOISE, SCORE = range(7)
# links[i]: a neighbour, and the next link of the same vertex.
TO, NEXT = range(2)


@inner_kernel
def _slot(edges: Ints, a: int, b: int) -> int:
    """Find where the edge between a and b is, or belongs, in an open-addressed set; empty slots hold 0."""
    key = (min(a, b) << 24) + max(a, b)
    mask = len(edges) - 1
    slot = (min(a, b) * 40503 + max(a, b) * 2654435761 >> 5) & mask
    while edges[unsigned(slot)] != 0 and edges[unsigned(slot)] != key:
        slot = (slot + 1) & mask
    return slot


@inner_kernel
def _join(a: int, b: int, graph: Ints, tally: Floats, links: Ints, edges: Ints, stale: Ints, used: Ints) -> None:
    """Add an edge if it is new. `used` counts the links and the stale vertices."""
    slot = _slot(edges, a, b)
    if edges[slot] != 0:
        return
    if graph[a, DEGREE] > graph[b, DEGREE]:
        a, b = b, a
    shared = 0.0
    before, link = -1, graph[a, FIRST]
    while link >= 0:
        c = links[link, TO]
        if graph[c, PLACE] != GONE:
            before = link
            if edges[_slot(edges, b, c)] != 0:
                shared += tally[c, WEIGHT]
                tally[c, FILL] -= tally[a, WEIGHT] * tally[b, WEIGHT]
                if not graph[c, STALE]:
                    graph[c, STALE] = 1
                    stale[used[1]] = c
                    used[1] += 1
        elif before < 0:
            graph[a, FIRST] = links[link, NEXT]
        else:
            links[before, NEXT] = links[link, NEXT]
        link = links[link, NEXT]
    edges[slot] = (min(a, b) << 24) + max(a, b)
    for _ in range(2):
        tally[a, FILL] += tally[b, WEIGHT] * (tally[a, AROUND] - shared)
        tally[a, AROUND] += tally[b, WEIGHT]
        tally[a, LOG_CLIQUE] += tally[b, LOG_STATES]
        links[used[0], TO] = b
        links[used[0], NEXT] = graph[a, FIRST]
        graph[a, FIRST] = used[0]
        graph[a, DEGREE] += 1
        used[0] += 1
        a, b = b, a


@inner_kernel
def _settle(v: int, heap: Ints, size: int, graph: Ints, tally: Floats) -> None:
    """Move v up or down the heap to where its score belongs."""
    place, score = graph[v, PLACE], tally[v, SCORE]
    while place > 0 and tally[heap[(place - 1) >> 1], SCORE] > score:
        heap[place] = heap[(place - 1) >> 1]
        graph[heap[place], PLACE] = place
        place = (place - 1) >> 1
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and tally[heap[child + 1], SCORE] < tally[heap[child], SCORE]:
            child += 1
        if tally[heap[child], SCORE] >= score:
            break
        heap[place] = heap[child]
        graph[heap[place], PLACE] = place
        place = child
    heap[place] = v
    graph[v, PLACE] = place


@inner_kernel
def _score(v: int, rule: int, last: int, tally: Floats) -> float:
    fill: float = tally[v, FILL]
    if rule == CLIQUE_WEIGHT and fill > 0:
        fill = math.exp(min(tally[v, LOG_CLIQUE], 600.0))
    elif rule == FILL_PER_STATE:
        fill /= tally[v, WEIGHT]
    # Ties go to the smaller clique. A lone target waits for free eliminations, to end up near the root.
    tie: float = 1e-3 if v == last else 1e-6 * tally[v, LOG_CLIQUE]
    noise: float = tally[v, NOISE]
    return fill * noise + tie


@kernel
def _eliminate(
    states: Ints, scopes: Ints, scope_ends: Ints, last: int, attempt: int, bound: float, room: int
) -> tuple[float, Ints, Ints, Ints]:
    """Make one try, with room for `room` edges (a power of two), giving up at `bound` cells.

    The cells returned are -1 if the room ran out. A try that gave up returns the order as far as it came.
    """
    n = len(states)
    rule = attempt % 4
    graph = np.zeros((n, 4), np.int64)
    tally = np.zeros((n, 7), np.float64)
    links = np.empty((2 * room, 2), np.int64)
    edges = np.zeros(4 * room, np.int64)
    stale, heap, order = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    later, later_ends = np.empty(room, np.int64), np.zeros(n + 1, np.int64)
    used = np.zeros(2, np.int64)
    seed = 12345 + 7919 * attempt
    for v in range(n):
        graph[v, FIRST] = -1
        graph[v, STALE] = 1
        tally[v, WEIGHT] = 1.0 if rule == PLAIN_FILL else states[v]
        tally[v, LOG_STATES] = tally[v, LOG_CLIQUE] = math.log(states[v])
        seed = (seed * 48271) % 2147483647
        tally[v, NOISE] = 1.0 if attempt < 4 else 1.0 + 0.6 * seed / 2147483647
    for scope in range(len(scope_ends) - 1):
        for i in range(scope_ends[scope], scope_ends[scope + 1]):
            for j in range(scope_ends[scope], i):
                _join(scopes[i], scopes[j], graph, tally, links, edges, stale, used)
    for v in range(n):
        graph[v, STALE] = 0
        graph[v, PLACE] = v
        tally[v, SCORE] = _score(v, rule, last, tally)
        _settle(v, heap, v + 1, graph, tally)

    cells = 0.0
    for step in range(n):
        v, size = heap[0], n - step - 1
        graph[heap[size], PLACE] = 0
        _settle(heap[size], heap, size, graph, tally)
        graph[v, PLACE] = size  # Still live: it is a common neighbour of every fill edge.
        graph[v, STALE] = 1
        order[step] = v
        start = end = later_ends[step]
        link = graph[v, FIRST]
        while link >= 0:
            if graph[links[link, TO], PLACE] != GONE:
                later[end] = links[link, TO]
                end += 1
            link = links[link, NEXT]
        later_ends[step + 1] = end
        cells += math.exp(min(tally[v, LOG_CLIQUE], 600.0))
        if cells >= bound:
            return cells, order[: step + 1], later, later_ends
        used[1] = 0
        for i in range(start, end):
            if used[0] + 2 * (i - start) > 2 * room:
                return -1.0, order[:0], later, later_ends
            for j in range(start, i):
                if tally[v, FILL] > 0:
                    _join(later[i], later[j], graph, tally, links, edges, stale, used)
        graph[v, PLACE] = GONE
        for i in range(start, end):
            a = later[i]
            tally[a, AROUND] -= tally[v, WEIGHT]
            tally[a, FILL] -= tally[v, WEIGHT] * (tally[a, AROUND] - tally[v, AROUND] + tally[a, WEIGHT])
            tally[a, LOG_CLIQUE] -= tally[v, LOG_STATES]
            graph[a, DEGREE] -= 1
            if not graph[a, STALE]:
                stale[used[1]] = a
                used[1] += 1
        for i in range(used[1]):
            a = stale[i]
            graph[a, STALE] = 0
            tally[a, SCORE] = _score(a, rule, last, tally)
            _settle(a, heap, size, graph, tally)
    return cells, order, later, later_ends


@kernel
def triangulate(states: Ints, scopes: Ints, scope_ends: Ints, last: int, tries: int) -> tuple[float, Ints, Ints, Ints]:
    """Order the vertices of the graph in which each scope is a clique.

    Returns the cells of all elimination cliques, the order, and for each step the neighbours that remained, as
    `later[later_ends[step]:later_ends[step + 1]]`. If the cells are `HOPELESS`, the order is unfinished.
    """
    pairs = 0
    for scope in range(len(scope_ends) - 1):
        width = scope_ends[scope + 1] - scope_ends[scope]
        pairs += width * (width - 1) // 2
    room = 16
    while room < pairs + pairs // 2:
        room *= 2
    cells, order, later, later_ends = HOPELESS, states[:0], states[:0], states[:0]
    attempt = np.int64(0).item()
    effort = 0
    while attempt < tries and min(cells, 1e9) > effort * CELLS_PER_EDGE:
        tried = _eliminate(states, scopes, scope_ends, last, attempt, cells, room)
        if tried[0] < 0:
            room *= 2
            continue
        if attempt == 0 or tried[0] < cells:
            cells, order, later, later_ends = tried
        effort += later_ends[len(order)] + len(states) + 1
        attempt += 1
    return cells, order, later, later_ends
