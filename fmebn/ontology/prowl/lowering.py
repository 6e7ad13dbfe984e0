"""Rewrites a distribution with only what a script has: cascades of `any` and `all`, and rows of sums and products."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from fmebn.errors import ModelError
from fmebn.ontology.distributions import (
    UNIFORM,
    Branch,
    Cases,
    Distribution,
    Entry,
    NoisyMax,
    Row,
    Table,
    TableRow,
    rising_order,
)
from fmebn.ontology.evaluation import COMPARE, Evaluation, Input
from fmebn.ontology.evidence import Domain, State
from fmebn.ontology.expressions import Aggregate, Arithmetic, Comparison, Earlier, Expression, Is, Number, all_of
from fmebn.ontology.theory import Resident
from fmebn.ontology.values import Value

MOST_ROWS = 20_000
MOST_POWER = 30
"""A script has no powers, so one of a count is written as this many factors."""


def with_rules(resident: Resident, distribution: Distribution, domains: Mapping[str, Domain]) -> Distribution:
    """Return the crisp table that a distribution and the rules make. Raises `ModelError` if they test a crowd."""
    parts = [distribution, *resident.rules]
    parents = list(dict.fromkeys(parent for part in parts for parent in resident.mentioned(part)))
    axes = [domains[parent.variable].states for parent in parents]
    domain = domains[resident.name]
    if not (all(axes) and domain.states) or math.prod(map(len, axes)) > MOST_ROWS:
        raise ModelError("they make too large a table")
    grids = np.indices([len(axis) for axis in axes], sparse=True)
    inputs = {p.label: Input(domains[p.variable], grid) for p, grid in zip(parents, grids, strict=True)}
    evaluation = Evaluation(domain, inputs)
    try:
        table = evaluation.reshaped(evaluation.distribution(distribution), resident.rules)
    except KeyError:  # Only the bindings can give a value to an aggregate or a fact.
        raise ModelError("they depend on a crowd or on facts") from None
    if evaluation.faults:
        raise ModelError(f"it {evaluation.faults[0].message}")
    numbers = np.broadcast_to(table, (*map(len, axes), len(domain.states))).reshape(-1, len(domain.states)).tolist()
    if not parents:
        return Row.of(domain.states, numbers[0])
    return Table(tuple(inputs), domain.states, tuple(map(TableRow, product(*axes), map(tuple, numbers))))


def lowered(distribution: Distribution, domain: Domain, lose: Callable[[str], None]) -> Distribution:
    """Return `Cases` of `Row`s, with no comparisons and no powers. Raises `ModelError` where that cannot be done."""

    def lower(value: Value) -> Value:
        match value:
            case Table():
                return _cascade(value)
            case NoisyMax():
                return _noisy_row(value, domain).rewrite(lower)
            case Cases(branches, otherwise) if any(isinstance(each.condition, Comparison) for each in branches):
                for branch in reversed(branches):
                    otherwise = (
                        _mixed(_indicator(branch.condition), branch.then, otherwise, domain)
                        if isinstance(branch.condition, Comparison)
                        else Cases((branch,), otherwise)
                    )
                return otherwise
            case Arithmetic("^", (Number(base), Aggregate("count") as count)):
                lose(f"a power of a count, which is right only up to a count of {MOST_POWER}")
                steps = (_apply("*", Number(1 - base), _at_least(count, n)) for n in range(1, MOST_POWER + 1))
                return Arithmetic("*", tuple(_apply("-", Number(1.0), step) for step in steps))
        return value

    return distribution.rewrite(lower)


def _cascade(table: Table) -> Distribution:
    rows = [Row.of(table.states, row.probabilities) for row in table.rows]
    tests = [
        all_of(Is(parent, State(state)) for parent, state in zip(table.parents, row.when, strict=True) if state)
        for row in table.rows
    ]
    return Cases(tuple(map(Branch, tests, rows)), table.otherwise or (rows[-1] if rows else UNIFORM))


def _noisy_row(noisy: NoisyMax, domain: Domain) -> Row:
    """The chance of a rank or less is the product of that chance for every draw."""
    if not domain.states:
        raise ModelError("it ranks entities")
    evaluation, below = Evaluation(domain), []
    for rank in range(len(domain.states) - 1):
        factors: list[Expression] = [Number(float(evaluation.ranked(noisy.leak)[: rank + 1].sum()))]
        for cause in noisy.causes:
            chance = Number(float(evaluation.ranked(cause.effect)[: rank + 1].sum()))
            factors.append(_apply("^", chance, Aggregate("count", cause.over, cause.condition)))
        below.append(_apply("*", *factors))
    steps = zip(rising_order(domain.states), [*below, Number(1.0)], [Number(0.0), *below], strict=True)
    return Row(tuple(Entry(domain.states[state], _apply("-", upper, lower)) for state, upper, lower in steps))


def _apply(operator: str, *operands: Expression) -> Expression:
    return Arithmetic(operator, operands)


def _at_least(count: Expression, least: int) -> Expression:
    return _apply("max", Number(0.0), _apply("min", Number(1.0), _apply("-", count, Number(least - 1.0))))


def _indicator(comparison: Comparison) -> Expression:
    """Return a quantity that is 1 where a count meets a bound, and otherwise 0."""
    match comparison:
        case Comparison(operator, Aggregate("count") as count, Number(bound)) if math.isfinite(bound):
            holds = [float(COMPARE[operator](math.floor(bound) + step, bound)) for step in (-1, 0, 1)]
            jumps = (
                _apply("*", Number(holds[step + 1] - holds[step]), _at_least(count, math.floor(bound) + step))
                for step in (0, 1)
                if holds[step + 1] != holds[step]
            )
            return _apply("+", Number(holds[0]), *jumps)
    raise ModelError("it compares something other than a count with a number")


def _mixed(weight: Expression, first: Distribution, second: Distribution, domain: Domain) -> Distribution:
    """Return what is `first` where the weight is 1, and `second` where it is 0."""
    if isinstance(first, Cases):
        return _each_outcome(first, lambda then: _mixed(weight, then, second, domain))
    if isinstance(second, Cases):
        return _each_outcome(second, lambda then: _mixed(weight, first, then, domain))
    rest = _apply("-", Number(1.0), weight)
    pairs = zip(domain.states, _quantities(first, domain), _quantities(second, domain), strict=True)
    return Row(tuple(Entry(s, _apply("+", _apply("*", weight, a), _apply("*", rest, b))) for s, a, b in pairs))


def _each_outcome(cases: Cases, change: Callable[[Distribution], Distribution]) -> Cases:
    return Cases(tuple(replace(each, then=change(each.then)) for each in cases.branches), change(cases.otherwise))


def _quantities(row: Distribution, domain: Domain) -> list[Expression]:
    """Return the probability of each state, standing by itself."""
    if not (isinstance(row, Row) and domain.states):
        raise ModelError("it compares a count, and what follows has no plain row")
    listed: dict[str, Expression] = {}
    for entry in row.entries:
        listed[entry.state] = entry.probability.rewrite(lambda v: listed[v.state] if isinstance(v, Earlier) else v)
    left = _apply("max", Number(0.0), _apply("-", Number(1.0), *listed.values()))
    share = _apply("/", left, Number(float(len(domain.states) - len(listed)))) if row.rest else Number(0.0)
    quantities = [listed.get(state, share) for state in domain.states]
    return [_apply("/", each, _apply("+", *quantities)) for each in quantities] if row.proportional else quantities
