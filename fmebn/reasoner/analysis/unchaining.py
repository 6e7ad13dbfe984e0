"""Sums the chance out of auxiliary nodes, so that maximising over them changes nothing.

A chain's state is random where it holds the threshold of a graded context or the draws of a noisy cause. Its
distribution, though, is a function of the parents read so far. That distribution becomes the new state, which is then
determined; where few distributions coincide, the link is merged into the next one instead.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import TooLarge
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.layout import Layout

DIGITS = 12
"""Distributions that agree to this many significant digits are one state."""


class Link(NamedTuple):
    parents: Sequence[int]
    table: Floats


VACANT = Link((), np.ones(1))


def determined(case: Case) -> Layout:
    """Return the compiled layout with every unobserved auxiliary node a function of its parents."""
    layout, (observed, _) = case.compiled
    auxiliary = range(len(case.names), len(case.layout))
    if all(_is_function(table) for table in {id(layout.tables[n]): layout.tables[n] for n in auxiliary}.values()):
        return layout
    links = [Link(*each) for each in zip(layout.parents, layout.tables, strict=True)]
    pending: dict[int, Link] = {}
    for node in (*auxiliary, *range(len(case.names))):  # A chain's links come in order, and then its variable.
        report("Summing over thresholds and noisy causes", node)
        link = links[node]
        if earlier := next((parent for parent in link.parents if parent in pending), None):
            link = links[node] = _merged(pending.pop(earlier), earlier, link, observed, case.name_of(node))
        if node in auxiliary and (earlier or not _is_function(link.table)):
            links[node], pending[node] = _split(node, link)
    return Layout([link.parents for link in links], [link.table for link in links])


def _is_function(table: Floats) -> bool:
    return bool((np.count_nonzero(table, axis=-1) == 1).all())


def _merged(first: Link, node: int, second: Link, observed: Mapping[int, int], name: str) -> Link:
    """Sum `node`, whose distribution is `first`, out of `second`. Observed parents are left out."""
    summed, own = -1, -2  # `node` itself may be a parent of `first`, with new states.
    uses = [summed if parent == node else parent for parent in second.parents]
    operands: list[tuple[Floats, list[int]]] = []
    for table, axes in ((first.table, (*first.parents, summed)), (second.table, (*uses, own))):
        kept = table[tuple(observed.get(each, slice(None)) for each in axes)]
        operands.append((kept, [each for each in axes if each not in observed]))
    sizes = {axis: size for table, axes in operands for axis, size in zip(axes, table.shape, strict=True)}
    parents = [axis for axis in sizes if axis not in (summed, own)]
    if math.prod(sizes.values()) > limits.TABLE_CELLS or len(sizes) > 50:
        raise TooLarge(f"maximising over the parents of {name} needs a table of over {limits.TABLE_CELLS:,} cells")
    label = {axis: number for number, axis in enumerate(sizes)}.__getitem__
    arguments: list[Any] = [each for table, axes in operands for each in (table, [*map(label, axes)])]
    return Link(parents, np.einsum(*arguments, [*map(label, (*parents, own))]))


def _split(node: int, link: Link) -> tuple[Link, Link]:
    """Return a link that picks one of the distinct rows, and those rows; or, if that is smaller, all the rows."""
    rows = link.table.reshape(-1, link.table.shape[-1])
    mantissas, exponents = np.frexp(rows)
    _, firsts, chosen = np.unique(
        np.ldexp(mantissas.round(DIGITS), exponents), axis=0, return_index=True, return_inverse=True
    )
    if len(firsts) == len(rows) or len(firsts) * len(rows) > limits.TABLE_CELLS // 64:
        return VACANT, link
    picks = 1.0 * (chosen.reshape(*link.table.shape[:-1], 1) == np.arange(len(firsts)))
    return Link(link.parents, picks), Link((node,), rows[firsts])
