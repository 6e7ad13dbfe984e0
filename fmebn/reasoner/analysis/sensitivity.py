"""How far one probability moves when one parameter of the model does. This is not the effect of a finding."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fmebn.errors import QueryError, unknown
from fmebn.pictures.tornado import Bar, tornado
from fmebn.progress import report
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.propagation import Evidence, joint

SPREAD = 0.2
NOISE = 1e-12
"""A smaller swing is rounding error."""


@dataclass(frozen=True)
class Influence:
    """One parameter, its value, and the derivative of the probability by it.

    The probability is `lowered` with the parameter at `value - step`, and `raised` at `value + step`. The rest of its
    row keeps its proportions.
    """

    parameter: str
    value: float
    step: float
    derivative: float
    lowered: float
    raised: float

    @property
    def swing(self) -> float:
        return abs(self.raised - self.lowered)


@dataclass(frozen=True)
class Sensitivity:
    """The parameters that move P(atom = state), the widest swing first. Zeros and ones are left alone."""

    atom: str
    state: str
    probability: float
    influences: tuple[Influence, ...]

    @classmethod
    def of(cls, belief: Belief, state: str, influences: Iterable[Influence]) -> "Sensitivity":
        ranked = sorted((each for each in influences if each.swing > NOISE), key=lambda each: -round(each.swing, 12))
        return cls(belief.name, state, belief[state], tuple(ranked))

    def __str__(self) -> str:
        from fmebn.reasoner.analysis.reports import sensitivity_text

        return sensitivity_text(self)

    def to_svg(self, most: int = 12) -> str:
        """Draw the tornado plot."""
        bars = [
            Bar(f"{each.parameter} = {each.value:.4g} ± {each.step:.2g}", each.lowered, each.raised)
            for each in self.influences[:most]
        ]
        return tornado(f"P({self.atom} = {self.state}) as each parameter changes", self.probability, bars)

    _repr_svg_ = to_svg


def focus(belief: Belief, state: str | None) -> str:
    """Return the state asked about, or else the most probable."""
    if state is not None and state not in belief.states:
        raise QueryError(unknown(f"state of {belief.name}", state, belief.states))
    return belief.best if state is None else state


def step_of(value: float, spread: float) -> float:
    """Return how far to move a parameter: a share of its distance from 0 or 1, whichever is nearer."""
    if not 0 < spread < 1:
        raise QueryError(f"the spread lies strictly between 0 and 1, and {spread:g} does not")
    return spread * min(value, 1 - value)


def entry_name(variable: str, state: str, condition: str) -> str:
    return f"P({variable} = {state}{condition and ' | '}{condition})"


def free_entries(row: Iterable[float]) -> list[int]:
    """Return the places of a row's parameters. Where there are only two, the second follows from the first."""
    places = [place for place, value in enumerate(row) if 0 < value < 1]
    return places[:1] if len(places) == 2 else places


def network_sensitivity(case: Case, target: int, state: str | None, spread: float) -> Sensitivity:
    """Vary every table entry of a plain network."""
    if case.fixed or case.mixtures:
        raise QueryError("the sensitivity of a plain network cannot be had with 'belief' or 'mixture' findings")
    (belief,) = case.beliefs([target], exact=True)
    state = focus(belief, state)
    moves = 0 < belief[state] < 1
    influences = _entries(case, target, case.states[target].index(state), belief[state], spread) if moves else ()
    return Sensitivity.of(belief, state, influences)


def _entries(case: Case, target: int, state: int, probability: float, spread: float) -> Iterator[Influence]:
    """P(findings) and P(state, findings) are both linear in an entry, with slopes that its family's posterior gives."""
    observed, weights = case.evidence
    given = Evidence({**observed, target: state}, {node: own for node, own in weights.items() if node != target})
    parts = case.parts([target])
    nodes = sorted(node for node, label in parts.items() if label == parts[target])
    for done, node in enumerate(nodes):
        report("Varying parameters", done, len(nodes))
        parents, table = case.layout.parents[node], case.layout.tables[node]
        families = [joint(case.layout, each, (*parents, node), case.name_of) for each in (given, case.evidence)]
        with np.errstate(divide="ignore", invalid="ignore"):
            above, below = (own / table - (own.sum(axis=-1, keepdims=True) - own) / (1 - table) for own in families)
        for row in map(tuple, np.argwhere(families[1].any(axis=-1)).tolist()):
            condition = ", ".join(f"{case.names[n]} = {case.states[n][s]}" for n, s in zip(parents, row, strict=True))
            for place in free_entries(table[row].tolist()):
                value, a, b = (float(each[row][place]) for each in (table, above, below))
                step = step_of(value, spread)
                ends = (probability * (1 + a * move) / (1 + b * move) for move in (-step, step))
                name = entry_name(case.names[node], case.states[node][place], condition)
                yield Influence(name, value, step, probability * (a - b), *ends)
