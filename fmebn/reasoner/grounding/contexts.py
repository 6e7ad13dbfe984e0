"""Solves contexts: finds the bindings of ordinary variables, and their degrees, for many ground nodes at once.

A search is a short program over a table of partial bindings. It binds variables through an index wherever a
condition offers one, tests each condition as soon as it can, and forgets a variable (keeping the best degree) as
soon as nothing needs it. Indexes only propose; the tests alone decide.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from fmebn import limits
from fmebn.errors import TooLarge
from fmebn.ontology.expressions import (
    And,
    Expression,
    Forall,
    Hedge,
    Holds,
    Implies,
    Known,
    Not,
    Or,
    Quantified,
    Same,
    Takes,
    Truth,
    free_variables,
)
from fmebn.ontology.names import Arguments, Atom
from fmebn.reasoner.grounding.degrees import Degree, Test, conjoin, disjoin, hedge, negate
from fmebn.reasoner.grounding.proposals import Proposal, Proposer, Rows, Scope, column, columns, projection
from fmebn.reasoner.grounding.situation import Situation

Bindings = dict[Arguments, Degree]
"""Values of some ordinary variables, with the best degree of any binding that has them. No degree is 0."""
Step = Callable[[Situation, Bindings], Bindings]
Evaluator = Callable[[Situation, Rows], list[Degree]]

SAMPLE = 8
"""Members of a type that are tried before all of them, where any one that fits will do."""


class Condition(NamedTuple):
    """A formula, and what a random variable with no crisp finding counts as in it.

    `unknown` is None to leave the variable uncertain, 0 under `known`, and 1 under a negation inside `known`.
    """

    formula: Expression
    unknown: float | None


def conditions(formulas: Sequence[Expression], unknown: float | None = None) -> list[Condition]:
    found = []
    for formula in formulas:
        if isinstance(formula, And):
            found += conditions(formula.operands, unknown)
        elif isinstance(formula, Known):
            found += conditions([formula.operand], 0.0)
        else:
            found.append(Condition(formula, unknown))
    return found


class Search:
    """Extends values of the `given` variables to the `wanted` ones; all others in `types` need only exist.

    A search that is not `complete` binds only what indexes reach from the given variables. It finds at least all
    the true bindings, and `wanted` then holds the variables that it does bind.
    """

    def __init__(
        self,
        tests: Sequence[Condition],
        types: Mapping[str, str],
        given: Sequence[str],
        wanted: Sequence[str],
        tnorm: str,
        *,
        complete: bool = True,
        combine: str = "",
    ) -> None:
        self.tnorm, self.combine = tnorm, combine or tnorm
        mentioned = {name for test in tests for name in free_variables(test.formula)}
        self.keys = [place for place, name in enumerate(given) if name in mentioned or name in wanted]
        """The places in `given` that matter. Ground nodes that agree on these share their bindings."""
        self.key = projection(self.keys)
        self._scope = Scope([given[place] for place in self.keys], types)
        self._steps: list[Step] = []
        self._kept = {*self._scope.names, *wanted}
        self._pending = list(tests)
        unbound = [name for name in types if name not in given]
        self._steps += self._tests()
        while unbound and (complete or any(name in unbound for name in wanted)):
            offers = [offer for test in self._pending if (offer := Proposer(self._scope).proposal(*test))]
            offer = min(offers, key=lambda each: each.cost, default=None)
            if not complete and (offer is None or offer.scans):
                break
            names = offer.names if offer else [max(unbound, key=lambda name: name in wanted)]
            unbound = [name for name in unbound if name not in names]
            self._bind(names, offer)
        self.wanted = [name for name in wanted if name in self._scope.names]
        self._places = [self._scope.names.index(name) for name in self.wanted]

    def run(self, situation: Situation, keys: Sequence[Arguments]) -> dict[Arguments, Bindings]:
        """Return the bindings of the wanted variables, for each tuple of values of the key variables."""
        rows: Bindings = dict.fromkeys(keys, 1.0)
        result: dict[Arguments, Bindings] = {key: {} for key in rows}
        for step in self._steps:
            rows = step(situation, rows) if rows else rows
        width = len(self.keys)
        merged = _best_by(rows, [*range(width), *self._places], len(self._scope.names))
        for row, degree in merged.items():
            result[row[:width]][row[width:]] = degree
        return result

    def _bind(self, names: Sequence[str], offer: Proposal | None) -> None:
        before, kinds = self._scope.names, [self._scope.types[name] for name in names]
        self._scope = Scope([*before, *names], self._scope.types)
        after = self._tests()
        if offer:
            self._steps += [partial(self._extend, offer, kinds), *after]
        elif self._scope.names == before:
            self._steps.append(partial(self._any_member, kinds[0], after))
        else:
            self._steps += [partial(self._scan, kinds[0], None), *after]

    def _tests(self) -> list[Step]:
        """Return the steps that test what has become testable, and then forget what has become needless."""
        names = self._scope.names
        ready = [test for test in self._pending if set(free_variables(test.formula)) <= set(names)]
        self._pending = [test for test in self._pending if not set(free_variables(test.formula)) <= set(names)]
        steps: list[Step] = [partial(self._test, _evaluator(*test, self._scope, self.tnorm)) for test in ready]
        needed = self._kept.union(*(free_variables(test.formula) for test in self._pending))
        places = [place for place, name in enumerate(names) if name in needed]
        if len(places) < len(names):
            steps.append(lambda _, rows: _best_by(rows, places, len(names)))
            self._scope = Scope([names[place] for place in places], self._scope.types)
        return steps

    def _test(self, evaluate: Evaluator, situation: Situation, rows: Bindings) -> Bindings:
        degrees = evaluate(situation, list(rows))
        if degrees.count(1.0) == len(rows):
            return rows
        return {
            row: degree
            for (row, before), own in zip(rows.items(), degrees, strict=True)
            if (degree := before if own == 1.0 else conjoin(self.combine, before, own)) != 0.0
        }

    def _extend(self, offer: Proposal, kinds: Sequence[str], situation: Situation, rows: Bindings) -> Bindings:
        proposed = offer.propose(situation, list(rows))
        require_room(sum(map(len, proposed)), kinds)
        longer = {
            row + values: degree for (row, degree), each in zip(rows.items(), proposed, strict=True) for values in each
        }
        for place, kind in enumerate(kinds, -len(kinds)):
            longer = self._test(partial(_memberships, kind, place), situation, longer)
        return longer

    def _scan(self, kind: str, limit: int | None, situation: Situation, rows: Bindings) -> Bindings:
        members = situation.members(kind, limit)
        require_room(len(rows) * len(members), [kind])
        return {
            (*row, entity): degree
            for row, before in rows.items()
            for entity, own in members.items()
            if (degree := conjoin(self.combine, before, own)) != 0.0
        }

    def _any_member(self, kind: str, after: list[Step], situation: Situation, rows: Bindings) -> Bindings:
        """Bind a variable that is forgotten at once. A row that a sample leaves as it was can do no better."""
        result: Bindings = {}
        for limit in (SAMPLE, None):
            tried = reduce(
                lambda found, step: step(situation, found),
                after,
                self._scan(kind, limit, situation, dict.fromkeys(rows, 1.0)),
            )
            done = rows if limit is None else {row: rows[row] for row in rows if tried.get(row) == 1.0}
            result |= {row: conjoin(self.combine, degree, tried.get(row, 0.0)) for row, degree in done.items()}
            rows = {row: degree for row, degree in rows.items() if row not in done}
            if not rows:
                break
        return {row: degree for row, degree in result.items() if degree != 0.0}


def _memberships(kind: str, place: int, situation: Situation, rows: Rows) -> list[Degree]:
    return list(situation.memberships(kind, [row[place] for row in rows]))


def require_room(count: int, kinds: Sequence[str]) -> None:
    if count > limits.BINDINGS:
        raise TooLarge(
            f"a context has more than {limits.BINDINGS:,} bindings over {', '.join(kinds)}; narrow it with a relation"
        )


def _best_by(rows: Bindings, places: list[int], width: int) -> Bindings:
    if places == list(range(width)):
        return rows
    projected = list(map(projection(places), rows))
    if len(distinct := dict(zip(projected, rows.values(), strict=True))) == len(rows):
        return distinct
    groups: dict[Arguments, list[Degree]] = defaultdict(list)
    for row, degree in zip(projected, rows.values(), strict=True):
        groups[row].append(degree)
    return {row: degrees[0] if len(degrees) == 1 else disjoin("min", degrees) for row, degrees in groups.items()}


def _evaluator(formula: Expression, unknown: float | None, scope: Scope, tnorm: str) -> Evaluator:
    """Prepare the function that gives a formula's degree in each row."""
    flipped = None if unknown is None else 1.0 - unknown

    def joined(combine: Callable[..., Degree], *parts: tuple[Expression, float | None]) -> Evaluator:
        evaluators = [_evaluator(part, own, scope, tnorm) for part, own in parts]
        return lambda situation, rows: list(map(combine, *(each(situation, rows) for each in evaluators)))

    match formula:
        case Truth(holds):
            return lambda _, rows: [float(holds)] * len(rows)
        case Holds() | Same():
            return partial(fact_degrees, formula, scope)
        case Takes():
            return partial(_takes, formula, unknown, scope)
        case Known(operand):
            return _evaluator(operand, 0.0, scope, tnorm)
        case Not(operand):
            return joined(negate, (operand, flipped))
        case Hedge(operand, power):
            return joined(lambda degree: hedge(degree, power), (operand, unknown))
        case And(operands):
            return joined(lambda *each: reduce(partial(conjoin, tnorm), each), *((each, unknown) for each in operands))
        case Or(operands):
            return joined(lambda *each: disjoin(tnorm, each), *((each, unknown) for each in operands))
        case Implies(premise, conclusion):
            return joined(lambda a, b: disjoin("min", [negate(a), b]), (premise, flipped), (conclusion, unknown))
        case Quantified():
            return _quantifier(formula, unknown, scope, tnorm)
    raise TypeError(formula)


def _quantifier(formula: Quantified, unknown: float | None, scope: Scope, tnorm: str) -> Evaluator:
    """`exists` is a search for the best binding, and `forall` one for the best counter-example."""
    body, universal = formula.operand, isinstance(formula, Forall)
    tests = conditions([body], unknown)
    if universal:
        flipped = None if unknown is None else 1.0 - unknown
        parts = [body.premise, Not(body.conclusion)] if isinstance(body, Implies) else [Not(body)]
        tests = [Condition(part, flipped) for part in parts]
    types = {name: scope.types[name] for name in scope.names} | {each.name: each.type for each in formula.variables}
    search = Search(tests, types, scope.names, (), tnorm, combine="min" if universal else tnorm)

    def evaluate(situation: Situation, rows: Rows) -> list[Degree]:
        keys = list(map(search.key, rows))
        found = search.run(situation, keys)
        best = [found[key].get((), 0.0) for key in keys]
        return list(map(negate, best)) if universal else best

    return evaluate


def fact_degrees(formula: Holds | Same, scope: Scope, situation: Situation, rows: Rows) -> list[Degree]:
    """Return the degree of a fact or an equality in each row. One that looks back past the first step is false."""
    if isinstance(formula, Same):
        return [
            float(a is not None and a == b) for a, b in columns((formula.left, formula.right), scope, situation, rows)
        ]
    arguments: list[Any] = columns(formula.arguments, scope, situation, rows)
    whole = [each for each in arguments if None not in each]
    found = dict(zip(whole, situation.related(formula.relation, whole), strict=True))
    return [found[each].get(each, 0.0) if each in found else 0.0 for each in arguments]


def _takes(formula: Takes, unknown: float | None, scope: Scope, situation: Situation, rows: Rows) -> list[Degree]:
    arguments: list[Any] = columns(formula.arguments, scope, situation, rows)
    whole = [each for each in arguments if None not in each]
    outcomes = dict(zip(whole, situation.outcomes(formula.variable, whole), strict=True))
    numbers: dict[str | None, int] = {}
    degrees: list[Degree] = []
    for own, wanted in zip(arguments, column(formula.outcome, scope, situation, rows), strict=True):
        if own not in outcomes or outcomes[own] is not None:
            degrees.append(float(wanted is not None and outcomes.get(own) == wanted))
        elif unknown is not None:
            degrees.append(unknown)
        else:
            numbers = numbers or {
                state: number for number, state in enumerate(situation.domain(formula.variable).states)
            }
            degrees.append(
                Test(Atom(formula.variable, own), numbers[wanted], len(numbers)) if wanted in numbers else 0.0
            )
    return degrees
