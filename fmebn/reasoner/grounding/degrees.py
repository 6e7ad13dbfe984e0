"""The degree of a binding: a number, or a formula over random variables that have no crisp finding."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple

from fmebn.ontology.tnorms import TNORMS


class Test(NamedTuple):
    """1 if a node is in a state, and otherwise 0. The node is an atom or, once numbered, its slot."""

    node: Any
    state: int
    states: int


class Gate(NamedTuple):
    """`and` or `or` under a t-norm, `not`, or `power` with its exponent."""

    operator: str
    parameter: Any
    operands: tuple["Degree", ...]


Degree = float | Test | Gate


def conjoin(tnorm: str, first: Degree, second: Degree) -> Degree:
    if first == 1.0 or second == 0.0:
        return second
    if second == 1.0 or first == 0.0:
        return first
    if isinstance(first, float) and isinstance(second, float):
        return float(TNORMS[tnorm].both(first, second))
    return Gate("and", tnorm, (first, second))


def disjoin(tnorm: str, degrees: Iterable[Degree]) -> Degree:
    """Under the t-norm `min`, this is the maximum."""
    constant = 0.0
    uncertain: list[Degree] = []
    for degree in degrees:
        if not isinstance(degree, float):
            uncertain.append(degree)
        elif degree == 1.0:
            return 1.0
        else:
            constant = float(TNORMS[tnorm].either(constant, degree)) if constant else degree
    tested = defaultdict(set)
    for degree in uncertain:
        if isinstance(degree, Test):
            tested[degree.node].add(degree.state)
            if len(tested[degree.node]) == degree.states:  # Some state always holds.
                return 1.0
    operands = (*uncertain, constant) if constant or not uncertain else tuple(uncertain)
    return operands[0] if len(operands) == 1 else Gate("or", tnorm, operands)


def negate(degree: Degree) -> Degree:
    return 1.0 - degree if isinstance(degree, float) else Gate("not", None, (degree,))


def hedge(degree: Degree, power: float) -> Degree:
    return degree**power if isinstance(degree, float) else Gate("power", power, (degree,))


def numbered(degree: Degree, slots: dict[Any, int]) -> Degree:
    """Replace each node with its slot, giving new nodes the next free ones."""
    if isinstance(degree, float):
        return degree
    if isinstance(degree, Test):
        return Test(slots.setdefault(degree.node, len(slots)), degree.state, degree.states)
    return Gate(degree.operator, degree.parameter, tuple(numbered(operand, slots) for operand in degree.operands))


def tests_in(degree: Degree) -> dict[Any, int]:
    """Return the nodes that a degree depends on, each with its number of states."""
    if isinstance(degree, float):
        return {}
    if isinstance(degree, Test):
        return {degree.node: degree.states}
    return {node: states for operand in degree.operands for node, states in tests_in(operand).items()}


def value_of(degree: Degree, states: Mapping[Any, Any]) -> Any:
    """Evaluate a degree, given each node's state as a number or an array."""
    if isinstance(degree, float):
        return degree
    if isinstance(degree, Test):
        return 1.0 * (states[degree.node] == degree.state)
    values = [value_of(operand, states) for operand in degree.operands]
    if degree.operator in ("not", "power"):
        return 1.0 - values[0] if degree.operator == "not" else values[0] ** degree.parameter
    return reduce(
        TNORMS[degree.parameter].both if degree.operator == "and" else TNORMS[degree.parameter].either, values
    )
