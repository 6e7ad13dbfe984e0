"""Finds which tallies can still change a node's row, so that a chain need remember nothing else.

Tallies only move one way, so their values so far bound their final ones. Interval arithmetic on those bounds
shows which branches are out of reach and which counts have passed their caps.
"""

import math
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from fmebn.ontology.distributions import Cases, Distribution, NoisyMax, Row, Table
from fmebn.ontology.evaluation import ARITHMETIC, COMPARE
from fmebn.ontology.expressions import (
    Aggregate,
    And,
    Arithmetic,
    Comparison,
    Earlier,
    Expression,
    Hedge,
    Implies,
    Not,
    Number,
    Or,
    Truth,
)
from fmebn.ontology.tnorms import TNORMS
from fmebn.reasoner.grounding.templates import Template, everyone

Totals = tuple[float, ...]


class Span(NamedTuple):
    """The least and the greatest value that an expression may end with, and the tallies, as bits, that decide."""

    low: float
    high: float
    live: int = 0


UNKNOWN = Span(0.0, 1.0)


class Liveness:
    """Analyses one template under one t-norm."""

    def __init__(self, template: Template, tnorm: str) -> None:
        self.template, self.tnorm = template, TNORMS[tnorm]
        self._picks = sum(1 << number for number, tally in enumerate(template.tallies) if tally.kind == "pick")
        self._inside: dict[int, list[int]] = {}
        self._known: dict[tuple[float, ...], Span] = {}

    def of(self, totals: Totals) -> tuple[int, int]:
        """Return, as bits, the tallies that may still matter, and those whose values matter at all."""
        reached: list[Expression | Distribution] = [rule.antecedent for rule in self.template.resident.rules]
        live = self._picks
        for antecedent in list(reached):
            live |= self._whole(antecedent, totals).live  # type: ignore[arg-type]
        live |= self._distribution(self.template.distribution, totals, reached)
        return live, self._picks | sum({1 << number for part in reached for number in self._tallies_in(part)})

    def _tallies_in(self, part: Expression | Distribution) -> list[int]:
        if id(part) not in self._inside:
            owners = [each for each in part.walk() if isinstance(each, Aggregate | NoisyMax)]
            owners += [everyone(each) for each in owners if isinstance(each, Aggregate) and each.kind == "share"]
            self._inside[id(part)] = [
                number for number, tally in enumerate(self.template.tallies) if tally.owner in owners
            ]
        return self._inside[id(part)]

    def _all_live(self, part: Expression | Distribution) -> int:
        return sum(1 << number for number in self._tallies_in(part))

    def _distribution(
        self, distribution: Distribution | None, totals: Totals, reached: list[Expression | Distribution]
    ) -> int:
        live = 0
        match distribution:
            case Cases(branches, otherwise):
                for branch in branches:
                    reached.append(branch.condition)
                    span = self._whole(branch.condition, totals)
                    live |= span.live | (self._distribution(branch.then, totals, reached) if span.high else 0)
                    if span.low:
                        return live
                return live | self._distribution(otherwise, totals, reached)
            case Table():
                return self._distribution(distribution.otherwise, totals, reached)
            case NoisyMax():
                reached.append(distribution)
                return self._all_live(distribution)
            case Row() if self._tallies_in(distribution):
                reached.append(distribution)
                return self._whole(distribution, totals).live
        return live

    def _whole(self, part: Expression | Row, totals: Totals) -> Span:
        """Bound a condition, or find what decides a row. Either depends only on the tallies inside it."""
        key = (id(part), *[totals[number] for number in self._tallies_in(part)])
        if (span := self._known.get(key)) is None:
            earlier: dict[str, Span] = {}
            if isinstance(part, Row):
                for entry in part.entries:
                    earlier[entry.state] = self._span(entry.probability, totals, earlier)
                span = Span(0.0, 1.0, reduce(int.__or__, (each.live for each in earlier.values()), 0))
            else:
                span = self._span(part, totals, earlier)
            self._known[key] = span
        return span

    def _span(self, expression: Expression, totals: Totals, earlier: dict[str, Span]) -> Span:
        span = self._bounds(expression, totals, earlier)
        return Span(span.low, span.high) if span.low == span.high else span

    def _bounds(self, expression: Expression, totals: Totals, earlier: dict[str, Span]) -> Span:
        match expression:
            case Aggregate("share"):
                return Span(0.0, 1.0, self._all_live(expression))
            case Aggregate(kind):
                (number,) = self._tallies_in(expression)
                total = totals[number]
                return Span(
                    0.0 if kind == "all" else total, {"any": 1.0, "all": total}.get(kind, math.inf), 1 << number
                )
            case Number(value) | Truth(value):
                return Span(float(value), float(value))
            case Earlier(state):
                return earlier[state]
            case Not() | Hedge() | And() | Or() | Implies() | Comparison() | Arithmetic():
                parts = [self._span(part, totals, earlier) for part in expression.parts]  # type: ignore[arg-type]
                return self._combined(expression, parts)
        return UNKNOWN

    def _combined(self, expression: Expression, parts: list[Span]) -> Span:
        first, last = parts[0], parts[-1]
        live = reduce(int.__or__, (part.live for part in parts))
        match expression:
            case Not():
                return Span(1 - first.high, 1 - first.low, live)
            case Hedge(_, power):
                return Span(first.low**power, first.high**power, live)
            case Implies():
                return Span(max(1 - first.high, last.low), max(1 - first.low, last.high), live)
            case And() | Or():
                join = self.tnorm.both if isinstance(expression, And) else self.tnorm.either
                return Span(
                    reduce(join, (part.low for part in parts)), reduce(join, (part.high for part in parts)), live
                )
            case Comparison(operator):
                outcomes = {bool(COMPARE[operator](a, b)) for a in first[:2] for b in last[:2]}
                may_meet = first.low <= last.high and last.low <= first.high
                if may_meet:
                    outcomes.add(bool(COMPARE[operator](0, 0)))
                return Span(float(min(outcomes)), float(max(outcomes)), live)
            case Arithmetic(operator):
                return reduce(lambda a, b: _arithmetic(operator, a, b), parts)
        raise TypeError(expression)


@lru_cache(4096)
def _arithmetic(operator: str, a: Span, b: Span) -> Span:
    if operator in ("min", "max"):
        lower, upper = sorted((a, b))
        if lower.high <= upper.low:
            return lower if operator == "min" else upper
    # Within these limits each operator is monotone in each operand, so its extremes lie at the corners.
    monotone = not (operator == "/" and b.low <= 0 <= b.high) and not (operator == "^" and a.low < 0)
    with np.errstate(all="ignore"):
        corners = ARITHMETIC[operator]([a.low, a.low, a.high, a.high], [b.low, b.high, b.low, b.high]).tolist()
    if not monotone or any(map(math.isnan, corners)):
        return Span(-math.inf, math.inf, a.live | b.live)
    return Span(min(corners), max(corners), a.live | b.live)
