"""How a condition can propose values for the ordinary variables that are still unbound, through an index."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from fmebn.ontology.expressions import And, Argument, Entity, Expression, Hedge, Holds, Known, Or, Ordinary, Same, Takes
from fmebn.ontology.facts import Pattern
from fmebn.ontology.names import Arguments
from fmebn.reasoner.grounding.situation import Situation

Rows = Sequence[Arguments]
Propose = Callable[[Situation, Rows], Sequence[Collection[Arguments]]]

SINGLE, INDEXED, OPEN, WHOLE = range(4)
"""Costs: at most one value a row; an index look-up; every entity that is not ruled out; a whole relation."""


class Scope(NamedTuple):
    """The variables that rows hold, in order, and the types of all the variables."""

    names: list[str]
    types: Mapping[str, str]


class Proposal(NamedTuple):
    """For each row, `propose` gives at least all the values of `names` under which the condition may hold."""

    names: list[str]
    cost: int
    propose: Propose

    @property
    def scans(self) -> bool:
        return self.cost == WHOLE


def column(argument: Argument, scope: Scope, situation: Situation, rows: Rows) -> Sequence[str | None]:
    """Return an argument's entity in each row: None if it is unbound, or comes before the first step."""
    if isinstance(argument, Entity):
        return [argument.name] * len(rows)
    if not isinstance(argument, Ordinary) or argument.name not in scope.names:
        return [None] * len(rows)
    place = scope.names.index(argument.name)
    if argument.previous:
        return [situation.shifted(scope.types[argument.name], row[place], -1) for row in rows]
    return [row[place] for row in rows]


def columns(arguments: Sequence[Argument], scope: Scope, situation: Situation, rows: Rows) -> list[Pattern]:
    return (
        list(zip(*(column(each, scope, situation, rows) for each in arguments), strict=True))
        if arguments
        else [()] * len(rows)
    )


def projection(places: Sequence[int]) -> Callable[[Sequence[Any]], Any]:
    """Return the function that picks the tuple of these places out of a tuple."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Proposer(NamedTuple):
    scope: Scope

    def proposal(self, formula: Expression, unknown: float | None) -> Proposal | None:
        match formula:
            case Holds(relation, arguments):
                return self._by_pattern(arguments, lambda situation, patterns: situation.related(relation, patterns))
            case Same(left, right) if self._is_bound(left) != self._is_bound(right):
                source, target = (left, right) if self._is_bound(left) else (right, left)
                return self._unify(
                    [target],
                    SINGLE,
                    lambda situation, rows: [[(each,)] for each in column(source, self.scope, situation, rows)],
                )
            case Takes() if unknown != 1.0:
                return self._takes(formula, known=unknown == 0.0)
            case Known(operand):
                return self.proposal(operand, 0.0)
            case Hedge(operand):
                return self.proposal(operand, unknown)
            case And(operands):
                return min(
                    filter(None, (self.proposal(each, unknown) for each in operands)),
                    key=lambda each: each.cost,
                    default=None,
                )
            case Or(operands):
                return self._union([self.proposal(each, unknown) for each in operands])
        return None

    def _is_bound(self, argument: Argument) -> bool:
        return not isinstance(argument, Ordinary) or argument.name in self.scope.names

    def _by_pattern(
        self,
        arguments: Sequence[Argument],
        look_up: Callable[[Situation, list[Pattern]], Sequence[Iterable[Arguments]]],
    ) -> Proposal | None:
        cost = INDEXED if any(map(self._is_bound, arguments)) else WHOLE
        return self._unify(
            arguments, cost, lambda situation, rows: look_up(situation, columns(arguments, self.scope, situation, rows))
        )

    def _takes(self, formula: Takes, known: bool) -> Proposal | None:
        variable, arguments, outcome, scope = formula.variable, formula.arguments, formula.outcome, self.scope

        def values(situation: Situation, rows: Rows) -> list[list[Any]]:
            own: list[Any] = columns(arguments, scope, situation, rows)
            whole = [each for each in own if None not in each]
            found = dict(zip(whole, situation.outcomes(variable, whole), strict=True))
            open_states = not known and None in found.values()
            anything = [(state,) for state in situation.domain(variable).states] if open_states else []
            return [[] if each not in found else [(found[each],)] if found[each] else anything for each in own]

        def referrers(situation: Situation, rows: Rows) -> list[list[Arguments]]:
            entities = column(outcome, scope, situation, rows)
            distinct = [entity for entity in dict.fromkeys(entities) if entity]
            found = dict(zip(distinct, situation.referrers(variable, distinct), strict=True))
            unsettled = [] if known else situation.unsettled(variable)
            return [found[entity] + unsettled if entity else [] for entity in entities]

        if all(map(self._is_bound, arguments)):
            return self._unify([outcome], SINGLE if known else OPEN, values)
        refers = isinstance(outcome, Ordinary) and self._is_bound(outcome)
        if refers and (len(arguments) == 1 or (known and not any(map(self._is_bound, arguments)))):
            return self._unify(arguments, INDEXED if known else OPEN, referrers)
        return (
            self._by_pattern(arguments, lambda situation, patterns: situation.matching(variable, patterns))
            if known
            else None
        )

    def _unify(
        self, arguments: Sequence[Argument], cost: int, find: Callable[[Situation, Rows], Sequence[Iterable[Any]]]
    ) -> Proposal | None:
        """Read the unbound variables off the argument tuples that `find` gives for each row."""
        unbound = {
            each.name: (place, each.previous)
            for place, each in enumerate(arguments)
            if isinstance(each, Ordinary) and not self._is_bound(each)
        }
        names, types = sorted(unbound), self.scope.types
        pick = projection([unbound[name][0] for name in names])
        shifted = any(previous for _, previous in unbound.values())

        def propose(situation: Situation, rows: Rows) -> list[list[Arguments]]:
            found = [[pick(each) for each in own if None not in each] for own in find(situation, rows)]
            if not shifted:
                return found

            def later(values: Arguments) -> Any:
                pairs = zip(names, values, strict=True)
                return tuple(
                    situation.shifted(types[name], value, 1) if unbound[name][1] else value for name, value in pairs
                )

            return [[values for values in map(later, own) if None not in values] for own in found]

        return Proposal(names, cost, propose) if names else None

    def _union(self, options: list[Proposal | None]) -> Proposal | None:
        offers = [offer for offer in options if offer]
        if len(offers) < len(options) or any(offer.names != offers[0].names for offer in offers):
            return None

        def propose(situation: Situation, rows: Rows) -> list[list[Arguments]]:
            each_row = zip(*(offer.propose(situation, rows) for offer in offers), strict=True)
            return [[values for own in proposed for values in own] for proposed in each_row]

        return Proposal(offers[0].names, max(offer.cost for offer in offers), propose)
