"""What variables say about each other: joint posteriors, and the value of observing one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from fmebn.errors import QueryError
from fmebn.pictures.bars import text_bars
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.propagation import Evidence, Marginals, propagate

NOISE = 1e-13
"""Fewer bits than this are rounding error."""


@dataclass(frozen=True, eq=False)
class Joint(Mapping[tuple[str, ...], float]):
    """The probability of each combination of states. `table` has one axis for each of `names`."""

    names: tuple[str, ...]
    states: tuple[Sequence[str], ...]
    table: Floats

    def __getitem__(self, combination: tuple[str, ...]) -> float:
        try:
            return float(self.table[tuple(own.index(each) for own, each in zip(self.states, combination, strict=True))])
        except ValueError:
            raise KeyError(combination) from None

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return product(*self.states)

    def __len__(self) -> int:
        return self.table.size

    def __str__(self) -> str:
        return text_bars(", ".join(self.names), {", ".join(states): chance for states, chance in self.items()})


def joint_posterior(case: Case, nodes: Sequence[int]) -> Joint:
    if not nodes or len(set(nodes)) < len(nodes):
        raise QueryError("a joint posterior needs at least one variable, and each only once")
    return Joint(tuple(case.names[n] for n in nodes), tuple(case.states[n] for n in nodes), case.joint(nodes))


def mutual_information(prior: Floats, rows: Floats) -> float:
    """Return the bits that an observation is expected to give, where `rows[i]` is its distribution in state i.

    >>> mutual_information(np.array([0.5, 0.5]), np.eye(2))
    1.0
    """
    both = prior[:, None] * rows
    ratios = np.divide(rows, both.sum(axis=0), out=np.ones_like(rows), where=both > 0)
    bits = float((both * np.log2(ratios)).sum())
    return bits if bits > NOISE else 0.0


def value_of_information(case: Case, target: int, candidates: Sequence[int]) -> dict[str, float]:
    """Return the mutual information, in bits, of the target with each candidate that has no finding, largest first."""
    found = {target, *case.findings}
    unobserved = tuple(node for node in candidates if node not in found)
    posterior = case.marginals([target]).of(target)
    layout, (observed, weights) = case.compiled
    weights = {node: vector for node, vector in weights.items() if node != target}
    possible = np.flatnonzero(posterior)
    given: list[Marginals] = []
    for state in possible.tolist():
        report("Valuing observations", len(given), len(possible))
        given.append(propagate(layout, Evidence({**observed, target: state}, weights), unobserved, name=case.name_of))
    bits = {
        case.names[node]: mutual_information(posterior[possible], np.array([each.of(node) for each in given]))
        for node in unobserved
    }
    return dict(sorted(bits.items(), key=lambda item: -round(item[1], 12)))
