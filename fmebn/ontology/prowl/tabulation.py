"""Scripts spell out a table as a long cascade of tests. This turns such a cascade back into the table."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from fmebn.ontology.distributions import ANY_STATE, Cases, Distribution, Row, Table, TableRow, last_else
from fmebn.ontology.evaluation import ABSENT, Evaluation, Input
from fmebn.ontology.evidence import Domain
from fmebn.ontology.expressions import Aggregate, Arithmetic, Refers, Same
from fmebn.ontology.theory import Resident

MOST_CELLS = 100_000


def tabulated(resident: Resident, distribution: Distribution, domains: Mapping[str, Domain]) -> Distribution:
    """Return a table that means the same, if there is one that is about as short and hides no dead branch."""
    parents, domain = resident.mentioned(distribution), domains[resident.name]
    leaves = [each for each in distribution.find(Distribution) if not isinstance(each, Cases)]
    axes = [domains[parent.variable].states for parent in parents]
    if (
        len(leaves) < 3
        or not (axes and all(axes) and domain.states and all(isinstance(leaf, Row) for leaf in leaves))
        or any(isinstance(part, Aggregate | Arithmetic | Refers | Same) for part in distribution.walk())
        or math.prod(len(axis) + 1 for axis in axes) > MOST_CELLS
    ):
        return distribution
    # A parent at the previous step has one more place on its axis, for when it is absent.
    places = [[*range(len(axis)), *[ABSENT] * parent.looks_back] for parent, axis in zip(parents, axes, strict=True)]
    inputs = {p.label: Input(domains[p.variable], grid) for p, grid in zip(parents, np.ix_(*places), strict=True)}
    evaluation = Evaluation(domain, inputs)
    numbers = {id(leaf): number for number, leaf in enumerate(leaves)}
    chosen = np.broadcast_to(_chosen(distribution, evaluation, numbers), tuple(map(len, places)))
    last = len(leaves) - 1
    cases = [(when, leaf) for when, leaf in _cases(chosen, axes) if leaf != last]
    if (
        len({leaf for _, leaf in cases}) < last
        or len(cases) > 2 * last
        or any(None in when for when, _ in cases)
        or any(isinstance(leaf, Row) and leaf.proportional for leaf in leaves[:last])
    ):
        return distribution
    rows = [TableRow(when, _numbers(leaves[leaf], evaluation)) for when, leaf in cases]
    return Table(tuple(inputs), domain.states, tuple(rows), last_else(distribution))


def _numbers(row: Any, evaluation: Evaluation) -> tuple[float, ...]:
    """A share of the remainder is rounded, since 1 - 0.6 - 0.3 - 0.1 is not 0 in floats."""
    listed = {entry.state for entry in row.entries}
    pairs = zip(evaluation.domain.states, evaluation.row(row).tolist(), strict=True)
    return tuple(number if state in listed else round(number, 14) for state, number in pairs)


def _chosen(distribution: Distribution, evaluation: Evaluation, numbers: Mapping[int, int]) -> Any:
    if not isinstance(distribution, Cases):
        return numbers[id(distribution)]
    result = _chosen(distribution.otherwise, evaluation, numbers)
    for branch in reversed(distribution.branches):
        result = np.where(evaluation.value(branch.condition) > 0, _chosen(branch.then, evaluation, numbers), result)
    return result


def _cases(chosen: Any, axes: list[tuple[str, ...]]) -> Iterator[tuple[tuple[Any, ...], int]]:
    """Yield rows that do not overlap, each with its leaf. None stands for an absent parent, which no row can name."""
    if not axes:
        yield (), int(chosen)
        return
    states = [ANY_STATE] if (chosen == chosen[0]).all() else [*axes[0], None]
    for state, part in zip(states, chosen, strict=False):
        yield from (((state, *when), leaf) for when, leaf in _cases(part, axes[1:]))
