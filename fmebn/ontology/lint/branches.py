"""Finds the branches and rules that can never fire, by trying every case.

A case gives a state to each single parent, and a count to each aggregate. Counts over one crowd are tied together:
they are the sums that its members can make. Any other test may come out either way, so no live branch is accused.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fmebn.ontology.distributions import ANY_STATE, Cases, Distribution, Table
from fmebn.ontology.evaluation import ABSENT, Evaluation, Input
from fmebn.ontology.evidence import State
from fmebn.ontology.expressions import (
    Aggregate,
    And,
    Comparison,
    Expression,
    Hedge,
    Holds,
    Implies,
    Is,
    Not,
    Number,
    Or,
    Truth,
    all_of,
    any_of,
)
from fmebn.ontology.theory import Resident, Theory
from fmebn.ontology.values import Value

MOST_CASES = 1 << 20
MOST_TALLIES = 2000
"""Past either of these, only a condition that is plainly false is reported."""


class _TooManyCases(Exception):
    pass


def dead_parts(theory: Theory, resident: Resident) -> Iterator[tuple[str, Value]]:
    for distribution in (resident.distribution, resident.initially):
        paths = list(_paths(distribution, Truth(True)))
        buried: set[int] = set()
        for (branch, _), possible in zip(paths, _possible(theory, resident, [path for _, path in paths]), strict=True):
            if not possible and id(branch) not in buried:
                buried.update(map(id, branch.walk()))
                cause = f" ({branch.remark})" if branch.remark else ""
                yield f"a branch of {resident.name} can never fire{cause}", branch
    for number, rule in enumerate(resident.rules, 1):
        crisp = all(isinstance(test.description, State) for test in rule.find(Is)) and not rule.find(Not)
        if not rule.weight or (crisp and not _possible(theory, resident, [rule.antecedent])[0]):
            yield f"rule {number} of {resident.name} can never fire", rule


def _paths(distribution: Distribution | None, reached: Expression) -> Iterator[tuple[Value, Expression]]:
    """Yield each branch, with the condition under which it is taken."""
    if isinstance(distribution, Cases):
        missed = [reached]
        for branch in distribution.branches:
            taken = all_of([*missed, branch.condition])
            yield branch, taken
            yield from _paths(branch.then, taken)
            missed.append(Not(branch.condition))
        yield from _paths(distribution.otherwise, all_of(missed))
    elif isinstance(distribution, Table) and isinstance(distribution.otherwise, Cases):
        rows = (zip(distribution.parents, row.when, strict=True) for row in distribution.rows)
        covered = any_of(all_of(Is(parent, State(s)) for parent, s in row if s != ANY_STATE) for row in rows)
        yield from _paths(distribution.otherwise, all_of([reached, Not(covered)]))


def _possible(theory: Theory, resident: Resident, conditions: Sequence[Expression]) -> list[bool]:
    try:
        return [bool(np.any(each > 0)) for each in _Cases(theory, resident, conditions).values()]
    except _TooManyCases:
        return [condition != Truth(False) for condition in conditions]


class _Cases:
    """Every case for some conditions, as a grid with an axis for each parent, free test and crowd."""

    def __init__(self, theory: Theory, resident: Resident, conditions: Sequence[Expression]) -> None:
        self.theory, self.resident = theory, resident
        self.parents: dict[str, None] = {}
        self.free: dict[Expression, Holds] = {}
        self.crowds: dict[object, dict[Aggregate, None]] = defaultdict(dict)
        self.cap = 1
        """Counts from this up cannot be told apart."""
        self._simple: dict[int, Expression] = {}
        self.conditions = [self._simplified(each) for each in conditions]

    def values(self) -> list[Any]:
        domains = {label: self.theory.domains[self.resident.inputs[label].variable] for label in self.parents}
        states = [
            np.array([*range(len(domain.states)), *[ABSENT] * self.resident.inputs[label].looks_back])
            for label, domain in domains.items()
        ]
        tallies = [self._tallies(list(counts)) for counts in self.crowds.values()]
        shape = [*map(len, states), *[2] * len(self.free), *map(len, tallies)]
        if math.prod(shape) > MOST_CASES or len(shape) > 30:
            raise _TooManyCases
        axes = iter(np.indices(shape, sparse=True))
        inputs = {label: Input(domains[label], own[next(axes)]) for label, own in zip(domains, states, strict=True)}
        given: dict[Value, Any] = {test: 1.0 * next(axes) for test in self.free.values()}
        for counts, rows in zip(self.crowds.values(), tallies, strict=True):
            given.update(zip(counts, rows.T[:, next(axes)], strict=True))
        evaluation = Evaluation(self.theory.domains[self.resident.name], inputs, given)
        return [np.broadcast_to(evaluation.value(each), shape) for each in self.conditions]

    def _tallies(self, counts: list[Aggregate]) -> Any:
        """Return each row of counts that a crowd of one or more can have."""
        member = _Cases(self.theory, self.resident, [count.operand for count in counts])
        kinds = np.unique(np.stack([each.ravel() > 0 for each in member.values()], axis=1), axis=0).astype(int)
        found = kinds
        while True:
            if len(found) > MOST_TALLIES or len(kinds) > 256:
                raise _TooManyCases
            sums = np.minimum(found[:, None] + kinds, self.cap).reshape(-1, len(counts))
            more = np.unique(np.concatenate([found, sums]), axis=0)
            if len(more) == len(found):
                return found
            found = more

    def _simplified(self, condition: Expression) -> Expression:
        """Return a condition on parents with listed states, counts and free tests alone."""
        if id(condition) not in self._simple:
            self._simple[id(condition)] = self._rebuilt(condition)
        return self._simple[id(condition)]

    def _rebuilt(self, condition: Expression) -> Expression:
        match condition:
            case Truth():
                return condition
            case Is(label) if self.theory.domains[self.resident.inputs[label].variable].states:
                self.parents[label] = None
                return condition
            case Not(operand):
                return Not(self._simplified(operand))
            case Hedge(operand):
                return self._simplified(operand)
            case And(operands) | Or(operands):
                return type(condition)(tuple(map(self._simplified, operands)))
            case Implies(premise, conclusion):
                return Implies(self._simplified(premise), self._simplified(conclusion))
            case Aggregate("any", over, operand):
                return Comparison(">", self._counted(Aggregate("count", over, operand)), Number(0.0))
            case Aggregate("all", over, operand):
                return Comparison("=", self._counted(Aggregate("count", over, Not(operand))), Number(0.0))
            case Comparison(operator, Aggregate("count") as count, Number(bound) as number) if (
                abs(bound) < MOST_TALLIES
            ):
                self.cap = max(self.cap, math.floor(bound) + 1)
                return Comparison(operator, self._counted(count), number)
        return self.free.setdefault(condition, Holds(str(len(self.free)), ()))

    def _counted(self, count: Aggregate) -> Aggregate:
        self.crowds[count.over][count] = None
        return count
