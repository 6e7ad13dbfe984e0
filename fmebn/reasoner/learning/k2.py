"""K2 structure learning (Cooper and Herskovits, 1992): each node takes the earlier ones that most raise its score."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import QueryError, unknown
from fmebn.progress import report
from fmebn.reasoner.grounding.local import require_cells
from fmebn.reasoner.inference.arrays import Floats, Ints, unsigned
from fmebn.reasoner.inference.compiler import best, inner_kernel
from fmebn.reasoner.learning.expectation import count_family

Arcs = Collection[tuple[str, str]]
"""Pairs of a parent and its child."""


class Structure(NamedTuple):
    """Each node's parents and counts, and the log of the probability of the data under the whole graph."""

    parents: list[list[int]]
    counts: list[Ints]
    score: float


def k2(
    names: Sequence[str],
    sizes: Sequence[int],
    states: Ints,
    most_parents: int = 3,
    required: Arcs = (),
    forbidden: Arcs = (),
) -> Structure:
    """Search a complete (nodes, cases) array of states. Arcs run from earlier nodes to later ones."""
    musts, must_nots = _numbered(names, required), _numbered(names, forbidden)
    for parent, child in musts:
        if parent >= child or (parent, child) in must_nots:
            cause = "is forbidden too" if parent < child else "runs against the order of the nodes"
            raise QueryError(f"the required arc {names[parent]} -> {names[child]} {cause}")
    if most_parents < 0:
        raise QueryError("the number of parents cannot be negative")
    states = np.ascontiguousarray(states, np.min_scalar_type(-max(sizes)))
    log_factorials = np.concatenate([[0], np.log(np.arange(1, states.shape[1] + max(sizes))).cumsum()])
    found = Structure([], [], 0.0)
    for child in range(len(names)):
        report("Searching for parents", child, len(names))
        parents = sorted(parent for parent, own in musts if own == child)
        if len(parents) > most_parents:
            raise QueryError(f"{names[child]} has more required parents than the {most_parents} allowed")
        others = [n for n in range(child) if n not in parents and (n, child) not in must_nots]
        score = _grow(child, parents, others, most_parents, sizes, states, log_factorials)
        found.parents.append(parents)
        found.counts.append(count_family(states, [*parents, child], tuple(sizes[n] for n in [*parents, child])))
        found = found._replace(score=found.score + score)
    return found


def _numbered(names: Sequence[str], arcs: Arcs) -> set[tuple[int, int]]:
    for name in (name for arc in arcs for name in arc if name not in names):
        raise QueryError(unknown("column", name, names))
    return {(names.index(parent), names.index(child)) for parent, child in arcs}


def _grow(
    child: int, parents: list[int], others: list[int], most: int, sizes: Sequence[int], states: Ints, logs: Floats
) -> float:
    """Move the best of `others` to `parents` for as long as that raises the score, and return the score."""
    cells, width = states[child].astype(np.int32), sizes[child]
    size = width

    def extend(parent: int) -> None:
        nonlocal cells, size
        require_cells([size, sizes[parent]])
        cells, size = cells + states[parent].astype(np.int32) * size, size * sizes[parent]

    def scored(added: Ints, count: int) -> float:
        counts = np.zeros(size * count, np.int64)
        return best(_score, len(cells) / 2 + len(counts))(cells, added, size, width, counts, logs)

    for parent in parents:
        extend(parent)
    score = scored(np.zeros_like(states[child]), 1)
    while len(parents) < most and (others := [n for n in others if size * sizes[n] <= limits.TABLE_CELLS]):
        best(_score, len(cells) * len(others) / 4)  # Judge the whole round, not its first candidate.
        scores = [scored(states[other], sizes[other]) for other in others]
        if max(scores) <= score + 1e-9:
            break
        score = max(scores)
        parents.append(others.pop(scores.index(score)))
        extend(parents[-1])
    return score


@inner_kernel
def _score(cells: Ints, added: Ints, size: int, width: int, counts: Ints, log_factorials: Floats) -> float:
    """Return the score of a family with one more parent. `cells` is each case's place in its present table."""
    for case in range(len(cells)):
        counts[unsigned(cells[case] + size * np.int64(added[case]))] += 1
    score = 0.0
    for start in range(0, len(counts), width):
        total = 0
        for cell in range(start, start + width):
            total += counts[cell]
            score += log_factorials[counts[cell]]
        score += log_factorials[width - 1] - log_factorials[total + width - 1]
    return score
