"""What experts know about a theory's probabilities, short of the numbers. Learning keeps to it.

These are equations 9 to 16 of the UAV paper. Its first kind, that each row sums to 1, always holds.
"""

from dataclasses import dataclass

from fmebn.ontology.values import Name, Value


@dataclass(frozen=True)
class Given(Value):
    """The state of a parent, which is called by its alias if it has one."""

    parent: str
    state: Name


@dataclass(frozen=True)
class Parameter(Value):
    """One entry of a table: `P(variable = state | conditions)`."""

    variable: Name
    state: Name
    conditions: tuple[Given, ...] = ()


@dataclass(frozen=True)
class Constraint(Value):
    """A statement about parameters."""


@dataclass(frozen=True)
class Range(Constraint):
    """One parameter, or the sum of several, lies from `low` to `high`."""

    parameters: tuple[Parameter, ...]
    low: float = 0.0
    high: float = 1.0


@dataclass(frozen=True)
class NearlyEqual(Constraint):
    """Two parameters differ by at most `tolerance`."""

    left: Parameter
    right: Parameter
    tolerance: float = 0.05


@dataclass(frozen=True)
class Inequality(Constraint):
    """One side is at most the other. Sides of several parameters, joined by `+` or by `*`, make it a synergy."""

    lesser: tuple[Parameter, ...]
    greater: tuple[Parameter, ...]
    operator: str = "+"
