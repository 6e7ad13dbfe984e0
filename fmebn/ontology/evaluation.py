"""The meaning of conditions, rows and rules, computed for many parent configurations at once.

Everything here is an array that broadcasts over the configurations. A distribution has one more, last, axis over
the variable's states.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from fmebn.errors import Location
from fmebn.ontology.distributions import (
    ANY_STATE,
    Cases,
    Distribution,
    NoisyMax,
    Row,
    Rule,
    Table,
    Unusable,
    rising_order,
)
from fmebn.ontology.evidence import Domain
from fmebn.ontology.expressions import (
    Aggregate,
    And,
    Arithmetic,
    Comparison,
    DegreeOf,
    Earlier,
    Expression,
    Hedge,
    Holds,
    Implies,
    Is,
    Not,
    Number,
    Or,
    Refers,
    Same,
    Truth,
)
from fmebn.ontology.scales import Floats
from fmebn.ontology.tnorms import TNORMS
from fmebn.ontology.values import Value
from fmebn.rows import row_fault, valid_rows

ABSENT = -1
"""The state of a parent that does not exist, such as one before the first step. It fails every test."""

ARITHMETIC: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "min": np.minimum,
    "max": np.maximum,
}
COMPARE: dict[str, Any] = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


class Input(NamedTuple):
    """A parent's domain, and the number of its state in each configuration."""

    domain: Domain
    state: Any


class Fault(NamedTuple):
    """The configurations that have no distribution, and why. It is an error only if one of them can occur."""

    where: Any
    message: str
    at: Location | None


@dataclass
class Evaluation:
    """Evaluates the parts of one resident.

    `given` holds what the entities and bindings decide: the degree of each `Holds` and `Same`, the entity of each
    `Refers`, the value of each `Aggregate`, and for each `NoisyMax` the distribution of its causes' highest rank.
    """

    domain: Domain
    inputs: Mapping[str, Input] = field(default_factory=dict)
    given: Mapping[Value, Any] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)

    def value(self, expression: Expression, earlier: Mapping[str, Any] | None = None) -> Any:
        match expression:
            case Number(number) | Truth(number):
                return float(number)
            case Is(parent, description):
                domain, state = self.inputs[parent]
                return np.array([*domain.fuzzy_set(description), 0.0])[state]
            case Refers(parent):
                domain, state = self.inputs[parent]
                return np.array([*(each == self.given[expression] for each in domain.states), False], float)[state]
            case Holds() | Same() | Aggregate():
                return self.given[expression]
            case Earlier(state) if earlier:
                return earlier[state]
            case DegreeOf(operand):
                return self.value(operand)
            case Not(operand):
                return 1.0 - self.value(operand)
            case Hedge(operand, power):
                return self.value(operand) ** power
            case And(operands):
                return reduce(TNORMS[self.domain.tnorm].both, map(self.value, operands))
            case Or(operands):
                return reduce(TNORMS[self.domain.tnorm].either, map(self.value, operands))
            case Implies(premise, conclusion):
                return np.maximum(1.0 - self.value(premise), self.value(conclusion))
            case Comparison(operator, left, right):
                return 1.0 * COMPARE[operator](self.value(left), self.value(right))
            case Arithmetic(operator, operands):
                with np.errstate(all="ignore"):
                    return reduce(ARITHMETIC[operator], (self.value(each, earlier) for each in operands))
        raise TypeError(expression)

    def row(self, row: Row) -> Floats:
        """Return a row's numbers, which have yet to be checked."""
        listed: dict[str, Any] = {}
        for entry in row.entries:
            self.domain.number_of(entry.state)
            listed[entry.state] = self.value(entry.probability, listed)
        unlisted = len(self.domain.states) - len(listed)
        with np.errstate(all="ignore"):
            rest = np.maximum(1.0 - sum(listed.values()), 0.0) / unlisted if row.rest and unlisted else 0.0
            columns = [listed.get(state, rest) for state in self.domain.states]
            constant = all(isinstance(column, float) for column in columns)
            numbers = np.array(columns) if constant else np.stack(np.broadcast_arrays(*columns), axis=-1)
            numbers[(numbers < 0) & (numbers > -1e-12)] = 0.0  # 1 - 0.9 - 0.1 is negative in floats.
            return numbers / abs(numbers).sum(axis=-1, keepdims=True) if row.proportional else numbers

    def distribution(self, distribution: Distribution | None, where: Any = True) -> Floats:
        """Return normalised rows, noting the `faults` among the configurations that `where` flags."""
        match distribution:
            case Row():
                return self._normalised(self.row(distribution), where, distribution)
            case Cases(branches, otherwise):
                chosen = []
                for branch in branches:
                    holds = np.asarray(self.value(branch.condition)) > 0
                    if (taken := where & holds).any():
                        chosen.append((holds, self.distribution(branch.then, taken)))
                        where = where & ~holds
                result = self.distribution(otherwise, where)
                for holds, rows in reversed(chosen):
                    result = np.where(holds[..., None], rows, result)
                return result
            case Table():
                rows, covered = self._table(distribution)
                return np.where(covered[..., None], rows, self._gap(distribution, where & ~covered))
            case NoisyMax():
                return self._noisy_max(distribution)
            case Unusable(reason):
                return self._fault(where, f"cannot be used: {reason}", distribution.at)
        return self._fault(where, "may meet no binding of its context, and has no 'default' and no 'else'", None)

    def firing(self, rule: Rule) -> Any:
        """Return how strongly a rule fires."""
        return rule.weight * self.value(rule.antecedent)

    def support(self, rules: Sequence[Rule], strengths: Sequence[Any]) -> Floats:
        """Return the max-min conclusion: how far the rules, fired so strongly, support each state."""
        both = TNORMS[self.domain.tnorm].both
        clipped = (
            both(np.asarray(strength)[..., None], np.array(self.domain.fuzzy_set(rule.consequent)))
            for rule, strength in zip(rules, strengths, strict=True)
        )
        return reduce(np.maximum, clipped, np.zeros(len(self.domain.states)))

    def reshaped(self, rows: Floats, rules: Sequence[Rule], where: Any = True) -> Floats:
        """Move each row towards the rules' conclusion, as far as the strongest rule fires."""
        if not rules:
            return rows
        strengths = [self.firing(rule) for rule in rules]
        support = self.support(rules, strengths)
        height = support.max(axis=-1, keepdims=True)
        conclusion = rows * support
        total = conclusion.sum(axis=-1, keepdims=True)
        if not total.all():
            for number, (rule, strength) in enumerate(zip(rules, strengths, strict=True), 1):
                message = f"has a rule (number {number}) that supports only states to which its row gives no chance"
                self._fault(where & (total[..., 0] == 0) & (strength > 0), message, rule.at)
        result: Floats = (1 - height) * rows + height * np.where(
            total > 0, conclusion / np.where(total > 0, total, 1), rows
        )
        return result

    def _fault(self, where: Any, message: str, at: Location | None) -> Floats:
        if np.any(where):
            self.faults.append(Fault(where, message, at))
        return np.full(len(self.domain.states), 1 / len(self.domain.states))

    def _normalised(self, numbers: Floats, where: Any, row: Row) -> Floats:
        valid = valid_rows(numbers)
        if not valid.all():
            bad = where & ~valid
            found = row_fault(np.broadcast_to(numbers, (*bad.shape, numbers.shape[-1]))[bad])
            numbers = np.where(
                valid[..., None], numbers, self._fault(bad, f"has a row that {found and found[1]}", row.at)
            )
        result: Floats = numbers / numbers.sum(axis=-1, keepdims=True)
        return result

    def _table(self, table: Table) -> tuple[Floats, Any]:
        inputs = [self.inputs[label] for label in table.parents]
        # An absent parent gets one more place on its axis, the last, which only a wildcard fills.
        owners = np.full(
            [len(each.domain.states) + bool(np.any(each.state == ABSENT)) for each in inputs], -1, np.int32
        )
        for number, row in enumerate(table.rows):
            pairs = zip(row.when, inputs, strict=True)
            owners[tuple(slice(None) if s == ANY_STATE else each.domain.number_of(s) for s, each in pairs)] = number
        numbers = np.zeros((len(table.rows) + 1, len(self.domain.states)))
        if table.rows:
            given = np.array([row.probabilities for row in table.rows])
            numbers[:-1, [self.domain.number_of(state) for state in table.states]] = given / given.sum(
                axis=1, keepdims=True
            )
        chosen = np.asarray(owners[tuple(each.state for each in inputs)])
        return numbers[chosen], chosen >= 0

    def _gap(self, table: Table, where: Any) -> Floats:
        if table.otherwise:
            return self.distribution(table.otherwise, where)
        return self._fault(where, "has no table row for its first step; add 'initially'", table.at)

    def ranked(self, row: Row | None) -> Floats:
        """Return the chance that a cause, or the leak, draws each rank of a `NoisyMax`."""
        order = rising_order(self.domain.states)
        return self.distribution(row)[order] if row else np.eye(len(order))[0]

    def _noisy_max(self, distribution: NoisyMax) -> Floats:
        leak = self.ranked(distribution.leak)
        by_rank = np.triu(np.tile(leak, (len(leak), 1)), 1) + np.diag(leak.cumsum())
        result: Floats = self.given[distribution] @ by_rank[:, np.argsort(rising_order(self.domain.states))]
        return result
