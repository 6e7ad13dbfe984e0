"""Local distributions, and the fuzzy rules that reshape them."""

from collections.abc import Iterable
from dataclasses import dataclass

from fmebn.ontology.evidence import Evidence
from fmebn.ontology.expressions import Expression, Group, Number
from fmebn.ontology.values import Name, Value

ANY_STATE = ""
"""In a table row, matches every state of a parent."""


@dataclass(frozen=True)
class Distribution(Value):
    """How likely each state of a variable is, given its parents."""


@dataclass(frozen=True)
class Entry(Value):
    state: Name
    probability: Expression


@dataclass(frozen=True)
class Row(Distribution):
    """A probability for each listed state.

    The other states get 0 or, with `rest`, equal parts of what is left of 1. The row must sum to 1, unless it is
    `proportional`: then any positive sum is normalised.
    """

    entries: tuple[Entry, ...]
    rest: bool = False
    proportional: bool = False

    @classmethod
    def of(cls, states: Iterable[str], probabilities: Iterable[float]) -> "Row":
        return cls(tuple(Entry(s, Number(float(p))) for s, p in zip(states, probabilities, strict=True)))


UNIFORM = Row((), rest=True)


@dataclass(frozen=True)
class Branch(Value):
    condition: Expression
    then: Distribution


@dataclass(frozen=True)
class Cases(Distribution):
    """The first branch whose condition holds."""

    branches: tuple[Branch, ...]
    otherwise: Distribution


@dataclass(frozen=True)
class TableRow(Value):
    when: tuple[str, ...]
    probabilities: tuple[float, ...]


@dataclass(frozen=True)
class Table(Distribution):
    """Rows that do not overlap. `parents` are aliases, and `states` head the columns of probabilities."""

    parents: tuple[str, ...]
    states: tuple[Name, ...]
    rows: tuple[TableRow, ...]
    otherwise: Distribution | None = None


@dataclass(frozen=True)
class Cause(Value):
    """Each value of `over` for which the condition holds draws a state from `effect`, independently."""

    over: tuple[Group, ...]
    condition: Expression
    effect: Row


@dataclass(frozen=True)
class NoisyMax(Distribution):
    """The highest state that any cause, or the leak, draws. States rise in declared order; `true` is above `false`."""

    causes: tuple[Cause, ...]
    leak: Row | None = None


@dataclass(frozen=True)
class Unusable(Distribution):
    """A distribution that could not be imported. A query that needs it fails with the reason."""

    reason: str


@dataclass(frozen=True)
class Rule(Value):
    """IF the antecedent THEN the variable is in the consequent, as far as `weight` times the antecedent's degree."""

    antecedent: Expression
    consequent: Evidence
    weight: float = 1.0


def last_else(distribution: Distribution) -> Distribution | None:
    """Return the part of a distribution that tests no parent, or None if it ends in a table with no `else`."""
    result: Distribution | None = distribution
    while isinstance(result, Cases | Table):
        result = result.otherwise
    return result


def rising_order(states: tuple[str, ...]) -> list[int]:
    """Return the numbers of the states from lowest to highest, as `NoisyMax` ranks them."""
    return [1, 0] if states == ("true", "false") else list(range(len(states)))
