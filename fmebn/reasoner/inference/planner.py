"""Kernels that turn a network's shape and an evidence pattern into a junction tree, touching no table.

Observed nodes leave the graph and become offsets into their children's tables. A clique's axes follow the
elimination order, so its separator is the contiguous tail of its table.
"""

import numpy as np

from fmebn.reasoner.inference.arrays import (
    AXES,
    AXES_END,
    BASE,
    CELLS,
    CHILD_MESSAGE,
    FAMILY,
    FAMILY_END,
    HAS_ZERO,
    INPUTS,
    KIND,
    LARGEST,
    MARGINAL,
    MESSAGE,
    MESSAGE_CELLS,
    MESSAGE_MARGINAL,
    NODE_TABLE,
    NODE_WEIGHTS,
    OBSERVED,
    OFFSET,
    OUTPUTS,
    OUTPUTS_END,
    OWNER,
    PARENT,
    RESULT_CELLS,
    REVISITED,
    STATES,
    STRIDES,
    TARGET,
    TOTAL_CELLS,
    WEIGHTED,
    WORKSPACE,
    Floats,
    Ints,
)
from fmebn.reasoner.inference.compiler import inner_kernel, kernel
from fmebn.reasoner.inference.triangulation import triangulate

ANSWER, MEASURE, KEEP_ALL = range(3)
"""How much may be pruned: all that cannot change the marginals or make the evidence impossible; only barren
nodes, so that the probability of the evidence is right; or nothing, as maximising needs."""

UNADDRESSABLE = 1e15
"""Past this many cells no tree is built, and the plan only names the largest clique."""


@inner_kernel
def _root(groups: Ints, v: int) -> int:
    while groups[v] != v:
        groups[v] = groups[groups[v]]
        v = groups[v]
    return v


@kernel
def _relevant(nodes: Ints, families: Ints, roles: Ints, pruning: int) -> Ints:
    """Flag the nodes whose tables take part."""
    n = len(nodes)
    kept, stack = np.zeros(n, np.int64), np.empty(n, np.int64)
    top = 0
    for v in range(n):
        if roles[v] or pruning == KEEP_ALL:
            kept[v] = 1
            stack[top] = v
            top += 1
    while top:
        top -= 1
        v = stack[top]
        for i in range(nodes[v, FAMILY], nodes[v, FAMILY_END]):
            if not kept[families[i]]:
                kept[families[i]] = 1
                stack[top] = families[i]
                top += 1
    if pruning != ANSWER:
        return kept

    # A part that the evidence cuts off from every target matters only if it might have probability zero.
    groups, needed = stack, np.zeros(n, np.int64)
    for v in range(n):
        groups[v] = v
    for v in range(n):
        if kept[v]:
            for i in range(nodes[v, FAMILY], nodes[v, FAMILY_END] - 1):
                if not roles[families[i]] & OBSERVED:
                    groups[_root(groups, families[i])] = _root(groups, v)
    for v in range(n):
        if kept[v] and (nodes[v, HAS_ZERO] or roles[v] & TARGET):
            needed[_root(groups, v)] = 1
    for v in range(n):
        kept[v] &= needed[_root(groups, v)]
    return kept


@kernel
def _moral_scopes(nodes: Ints, families: Ints, roles: Ints, kept: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Number the unobserved kept nodes as vertices; return them, their states and each node's family of them."""
    n = len(nodes)
    vertex, members, states = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    count = 0
    for v in range(n):
        if kept[v] and not roles[v] & OBSERVED:
            vertex[v], members[count], states[count] = count, v, nodes[v, STATES]
            count += 1
    scopes, scope_ends = np.empty(len(families), np.int64), np.zeros(n + 1, np.int64)
    end = 0
    for v in range(n):
        if kept[v]:
            for i in range(nodes[v, FAMILY], nodes[v, FAMILY_END]):
                if not roles[families[i]] & OBSERVED:
                    scopes[end] = vertex[families[i]]
                    end += 1
        scope_ends[v + 1] = end
    return members[:count], states[:count], scopes, scope_ends


@kernel
def _tree(
    nodes: Ints, members: Ints, order: Ints, step_of: Ints, later: Ints, later_ends: Ints
) -> tuple[Ints, Ints, Ints]:
    """Merge elimination cliques into maximal ones; return them, their axes and the clique of each step.

    The last clique has no axes. It is the parent of every root, and takes the fully observed families.
    """
    steps = len(order)
    # An elimination clique that equals a child's separator is not maximal; `origin` names the one that holds it.
    origin, above, continued = np.empty(steps, np.int64), np.empty(steps, np.int64), np.zeros(steps, np.int64)
    for step in range(steps):
        origin[step] = step
    count = 0
    for step in range(steps):
        start, end = later_ends[step], later_ends[step + 1]
        for i in range(start, end):
            moved, j = step_of[later[i]], i
            while j > start and later[j - 1] > moved:
                later[j] = later[j - 1]
                j -= 1
            later[j] = moved
        up = above[step] = later[start] if end > start else -1
        if up >= 0 and origin[up] == up and later_ends[up + 1] - later_ends[up] == end - start - 1:
            origin[up] = origin[step]
            continued[step] = 1
        else:
            count += 1

    cliques, axes = np.zeros((count + 1, 11), np.int64), np.empty(steps + later_ends[steps], np.int64)
    home = np.empty(steps, np.int64)
    c = end = 0
    for step in range(steps):
        if continued[step]:
            continue
        first = origin[step]
        home[first] = c
        cliques[c, AXES], cliques[c, PARENT] = end, above[step]
        axes[end] = members[order[first]]
        cliques[c, CELLS], cliques[c, MESSAGE_CELLS] = nodes[axes[end], STATES], 1
        end += 1
        for i in range(later_ends[first], later_ends[first + 1]):
            axes[end] = members[order[later[i]]]
            cliques[c, CELLS] *= nodes[axes[end], STATES]
            if later[i] > step:
                cliques[c, MESSAGE_CELLS] *= nodes[axes[end], STATES]
            end += 1
        cliques[c, AXES_END] = end
        c += 1
    for step in range(steps):
        home[step] = home[origin[step]]
    for c in range(count):
        cliques[c, PARENT] = home[cliques[c, PARENT]] if cliques[c, PARENT] >= 0 else count
    cliques[count, PARENT], cliques[count, CELLS], cliques[count, MESSAGE_CELLS] = -1, 1, 1
    return cliques, axes[:end], home


@kernel
def _list_operands(
    nodes: Ints, roles: Ints, table_homes: Ints, cliques: Ints, axes: Ints, offsets: Ints, summary: Floats
) -> Ints:
    """List what each clique multiplies in and reads out, as rows of (clique, kind, owner, offset)."""
    n = len(nodes)
    # Each node's smallest clique, and the smallest separator that holds it if that is smaller still.
    smallest, source = np.full(n, -1, np.int64), np.full(n, -1, np.int64)
    for c in range(len(cliques)):
        tail = 1
        for i in range(cliques[c, AXES_END] - 1, cliques[c, AXES] - 1, -1):
            v = axes[i]
            tail *= nodes[v, STATES]
            if smallest[v] < 0 or cliques[c, CELLS] <= cliques[smallest[v], CELLS]:
                smallest[v] = c
            in_separator = tail <= cliques[c, MESSAGE_CELLS] and i > cliques[c, AXES]
            if in_separator and (source[v] < 0 or cliques[c, MESSAGE_CELLS] <= cliques[source[v], MESSAGE_CELLS]):
                source[v] = c
    targets = 0
    for v in range(n):
        targets += roles[v] & TARGET != 0

    rows = np.zeros((3 * n + len(cliques), 4), np.int64)
    count = weights = results = 0
    for v in range(n):
        if table_homes[v] >= 0:
            rows[count, 0], rows[count, 1], rows[count, 2] = table_homes[v], NODE_TABLE, v
            count += 1
    for c in range(len(cliques) - 1):
        rows[count, 0], rows[count, 1], rows[count, 2] = cliques[c, PARENT], CHILD_MESSAGE, c
        count += 1
    for v in range(n):
        if roles[v] & WEIGHTED:
            if smallest[v] >= 0:
                rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = (smallest[v], NODE_WEIGHTS, v, weights)
                count += 1
            weights += nodes[v, STATES]
    for v in range(n):
        offsets[v] = -1
        if roles[v] & TARGET:
            offsets[v] = results
            if smallest[v] >= 0:
                c, kind = smallest[v], MARGINAL
                if targets == 1:  # The clique nearest the root spares most of the distribute pass.
                    c = c if source[v] < 0 else cliques[source[v], PARENT]
                    while _holds(cliques, axes, cliques[c, PARENT], v):
                        c = cliques[c, PARENT]
                elif source[v] >= 0 and cliques[source[v], MESSAGE_CELLS] < cliques[c, CELLS]:
                    c, kind = source[v], MESSAGE_MARGINAL
                rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = c, kind, v, results
                count += 1
            results += nodes[v, STATES]
    summary[RESULT_CELLS] = results
    return rows[:count]


@inner_kernel
def _holds(cliques: Ints, axes: Ints, c: int, v: int) -> bool:
    found = False
    for i in range(cliques[c, AXES], cliques[c, AXES_END]):
        found |= axes[i] == v
    return found


@kernel
def _place_operands(nodes: Ints, families: Ints, rows: Ints, cliques: Ints, axes: Ints) -> tuple[Ints, Ints]:
    """Group the operands by clique, and give each its stride along every axis of that clique."""
    length = 0
    for row in range(len(rows)):
        c = rows[row, 0]
        cliques[c, OUTPUTS] += rows[row, 1] < MARGINAL
        cliques[c, OUTPUTS_END] += 1
        length += cliques[c, AXES_END] - cliques[c, AXES]
    filled = np.empty(len(cliques), np.int64)
    end = 0
    for c in range(len(cliques)):
        cliques[c, INPUTS] = filled[c] = end
        cliques[c, OUTPUTS] += end
        cliques[c, OUTPUTS_END] += end
        end = cliques[c, OUTPUTS_END]

    operands, strides = np.empty((len(rows), 4), np.int64), np.empty(length, np.int64)
    stride_of, written_by = np.empty(len(nodes), np.int64), np.full(len(nodes), -1, np.int64)
    end = 0
    for row in range(len(rows)):
        c, kind, owner = rows[row, 0], rows[row, 1], rows[row, 2]
        i = filled[c]
        filled[c] += 1
        operands[i, KIND], operands[i, OWNER], operands[i, STRIDES], operands[i, OFFSET] = (
            kind,
            owner,
            end,
            rows[row, 3],
        )
        stride = 1
        if kind == NODE_TABLE:
            for j in range(nodes[owner, FAMILY_END] - 1, nodes[owner, FAMILY] - 1, -1):
                stride_of[families[j]], written_by[families[j]] = stride, row
                stride *= nodes[families[j], STATES]
        elif kind == CHILD_MESSAGE:
            j = cliques[owner, AXES_END]
            while stride < cliques[owner, MESSAGE_CELLS]:
                j -= 1
                stride_of[axes[j]], written_by[axes[j]] = stride, row
                stride *= nodes[axes[j], STATES]
        else:
            stride_of[owner], written_by[owner] = 1, row
        for j in range(cliques[c, AXES], cliques[c, AXES_END]):
            strides[end] = stride_of[axes[j]] if written_by[axes[j]] == row else 0
            end += 1
    return operands, strides


@inner_kernel
def _allocate(cliques: Ints, summary: Floats) -> None:
    """Lay out the workspace. Cliques that the distribute pass never visits take turns in one buffer."""
    end = shared = 0
    for c in range(len(cliques)):
        if cliques[c, OUTPUTS_END] > cliques[c, OUTPUTS] or cliques[c, REVISITED]:
            cliques[c, REVISITED] = 1
            if cliques[c, PARENT] >= 0:
                cliques[cliques[c, PARENT], REVISITED] = 1
        cliques[c, MESSAGE] = end
        end += cliques[c, MESSAGE_CELLS]
        shared = max(shared, cliques[c, MESSAGE_CELLS if cliques[c, REVISITED] else CELLS])
        summary[TOTAL_CELLS] += cliques[c, CELLS]
        summary[LARGEST] = max(summary[LARGEST], cliques[c, CELLS])
    for c in range(len(cliques)):
        cliques[c, MESSAGE] += shared
    end += shared
    for c in range(len(cliques)):
        if cliques[c, REVISITED]:
            cliques[c, BASE] = end
            end += cliques[c, CELLS]
    summary[WORKSPACE] = end


@kernel
def build_plan(
    nodes: Ints, families: Ints, roles: Ints, pruning: int, tries: int
) -> tuple[Floats, Ints, Ints, Ints, Ints, Ints]:
    """Return the summary, cliques, axes, operands and strides, and where each target's marginal starts.

    An `UNADDRESSABLE` plan has no cliques, and its axes are the nodes of its widest clique.
    """
    n = len(nodes)
    summary, offsets = np.zeros(4, np.float64), np.empty(n, np.int64)
    kept = _relevant(nodes, families, roles, pruning)
    members, states, scopes, scope_ends = _moral_scopes(nodes, families, roles, kept)
    last = targets = 0
    for vertex in range(len(members)):
        if roles[members[vertex]] & TARGET:
            last = vertex
            targets += 1
    cells, order, later, later_ends = triangulate(states, scopes, scope_ends, last if targets == 1 else -1, tries)
    if cells > UNADDRESSABLE:
        widest = 0
        for step in range(len(order)):
            if later_ends[step + 1] - later_ends[step] > later_ends[widest + 1] - later_ends[widest]:
                widest = step
        culprits = later[later_ends[widest] : later_ends[widest + 1]]
        for i in range(len(culprits)):
            culprits[i] = members[culprits[i]]
        summary[TOTAL_CELLS] = summary[WORKSPACE] = summary[LARGEST] = cells
        return summary, np.zeros((0, 11), np.int64), culprits, np.zeros((0, 4), np.int64), culprits, offsets

    step_of = np.empty(len(order), np.int64)
    for step in range(len(order)):
        step_of[order[step]] = step
    cliques, axes, home = _tree(nodes, members, order, step_of, later, later_ends)
    table_homes = np.full(n, -1, np.int64)
    for v in range(n):
        if kept[v]:
            first = len(order)
            for i in range(scope_ends[v], scope_ends[v + 1]):
                first = min(first, step_of[scopes[i]])
            table_homes[v] = home[first] if first < len(order) else len(cliques) - 1
    rows = _list_operands(nodes, roles, table_homes, cliques, axes, offsets, summary)
    operands, strides = _place_operands(nodes, families, rows, cliques, axes)
    _allocate(cliques, summary)
    return summary, cliques, axes, operands, strides, offsets
