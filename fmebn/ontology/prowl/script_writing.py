"""Writes a variable's distribution as an UnBBayes script."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from textwrap import indent

import numpy as np

from fmebn.errors import ModelError
from fmebn.ontology.distributions import UNIFORM, Branch, Cases, Distribution, Row, Unusable, last_else
from fmebn.ontology.evaluation import Evaluation
from fmebn.ontology.evidence import Domain, Excluded, State
from fmebn.ontology.expressions import (
    Aggregate,
    And,
    Argument,
    Arithmetic,
    DegreeOf,
    Earlier,
    Entity,
    Expression,
    Implies,
    Is,
    Not,
    Number,
    Or,
    Ordinary,
    Refers,
    Same,
    Truth,
    any_of,
    free_variables,
)
from fmebn.ontology.prowl.lowering import lowered, with_rules
from fmebn.ontology.prowl.outline import ABSURD, WORLD
from fmebn.ontology.prowl.script_translation import groups_over
from fmebn.ontology.theory import Fragment, Parent, Resident

MOST_CHARACTERS = 20_000_000

Counts = Mapping[Aggregate, str]
"""The text for each count that the enclosing clauses give."""


@dataclass
class ScriptWriter:
    """`spell` gives the identifier for a name, and `lose` is told of what the script does not hold."""

    fragment: Fragment
    resident: Resident
    domains: Mapping[str, Domain]
    spell: Callable[[str], str]
    lose: Callable[[str], None]

    @property
    def domain(self) -> Domain:
        return self.domains[self.resident.name]

    def script(self) -> str:
        """A distribution that no script can hold gets one that is an error, so that it never answers wrongly."""
        try:
            return self._distribution(self._whole(), {})
        except ModelError as error:
            self.lose(f"its distribution, since {error}")
            return self._distribution(Unusable(""), {})

    def argument(self, argument: Argument) -> str:
        if isinstance(argument, Ordinary):
            return self.spell(argument.name) + "Prev" * argument.previous
        return self.spell(getattr(argument, "name", ""))

    def _whole(self) -> Distribution:
        """A node with no parents takes a script's last `else`, so `initially` and `default` must come last."""
        resident = self.resident
        earlier = [parent for parent in resident.parents if parent.looks_back]
        own = tuple(Ordinary(name) for name in resident.arguments)
        for parent in earlier:
            now = tuple(
                replace(each, previous=False) if isinstance(each, Ordinary) else each for each in parent.arguments
            )
            if (parent.variable, now) != (resident.name, own):
                raise ModelError("PR-OWL looks back only from a variable to itself")
        whole = self._crisp(resident.distribution or UNIFORM)
        others = [parent for parent in (*resident.mentioned(whole), *resident.parents) if not parent.looks_back]
        if resident.initially and (first := self._crisp(resident.initially)) != last_else(whole):
            whole = Cases((Branch(self._exists(earlier), whole),), first)
        may_fail = self.fragment.context or len(self.fragment.variables) > len(own)
        if may_fail and resident.fallback and (default := self._lowered(resident.fallback)) != last_else(whole):
            if others:
                whole = Cases((Branch(self._exists(others), whole),), default)
            else:
                self.lose("its default, which a script tells from its other rows only by a parent")
        return whole

    def _crisp(self, distribution: Distribution) -> Distribution:
        if self.resident.rules:
            try:
                distribution = with_rules(self.resident, distribution, self.domains)
                self.lose("its rules as such; their effect is in its table")
            except ModelError as error:
                self.lose(f"its rules and their effect, since {error}")
        return self._lowered(distribution)

    def _lowered(self, distribution: Distribution) -> Distribution:
        return lowered(distribution, self.domain, self.lose)

    def _exists(self, parents: Sequence[Parent]) -> Expression:
        """Return a condition that holds whenever the first of these parents that has listed states exists."""
        for parent in parents:
            if states := self.domains[parent.variable].states:
                over = groups_over(self.fragment, self.resident, [parent])
                return Aggregate("any", over, any_of(Is(parent.label, State(state)) for state in states))
        raise ModelError("a script cannot count or test for entities without a parent that has listed states")

    def _distribution(self, distribution: Distribution, counts: Counts) -> str:
        match distribution:
            case Cases(branches, otherwise):
                text = self._distribution(otherwise, counts)
                for branch in reversed(branches):
                    text = self._branch(branch.condition, branch.then, text, counts)
                return text
            case Row() if needed := [c for c in distribution.find(Aggregate) if _counted(c) - counts.keys()]:
                count = min(_counted(needed[0]) - counts.keys(), key=repr)
                none = self._distribution(distribution, {**counts, count: "0"})
                return self._branch(replace(count, kind="any"), distribution, none, counts)
            case Row():
                return self._row(distribution, counts)
        return f"[ {self.spell(next(iter(self.domain.states), 'unusable'))} = 0 - 1 ]"

    def _branch(self, condition: Expression, then: Distribution | str, otherwise: str, counts: Counts) -> str:
        def outcome(known: Counts) -> str:
            return then if isinstance(then, str) else self._distribution(then, known)

        if len(otherwise) > MOST_CHARACTERS:
            raise ModelError("its script would be far too long")
        match condition:
            case Truth(holds):
                return outcome(counts) if holds else otherwise
            case Aggregate(kind, _, operand):
                pass
            case _ if not condition.find(Aggregate):
                kind, operand = "any", condition
            case Not(inner):
                return self._branch(inner, otherwise, outcome(counts), counts)
            case Implies(premise, conclusion):
                return self._branch(Or((Not(premise), conclusion)), then, otherwise, counts)
            case Or(operands):
                return reduce(lambda text, each: self._branch(each, then, text, counts), operands[::-1], otherwise)
            case And((first, *others)):
                inner_text = self._branch(And(tuple(others)) if others else Truth(True), then, otherwise, counts)
                return self._branch(first, inner_text, otherwise, counts)
            case _:
                raise ModelError("a comparison is only part of one of its conditions")
        tested = self._over_parents(condition) if isinstance(condition, Aggregate) else operand
        names = self._names(tested)
        if isinstance(then, Distribution) and then.find(Aggregate):
            while f"CARDINALITY({'.'.join(names)})" in counts.values():  # The same names would hide an outer count.
                names.append(names[0])
            if isinstance(condition, Aggregate):
                counts = {**counts, replace(condition, kind="count"): f"CARDINALITY({'.'.join(names)})"}
        body = outcome(counts)
        block = body if body.startswith("[") else f"[\n{indent(body, '  ')}\n]"
        return f"if {kind} {'.'.join(names)} have ( {self._condition(tested)} ) {block}\nelse {otherwise}"

    def _over_parents(self, aggregate: Aggregate) -> Expression:
        """Return the condition of a clause that ranges over just what the aggregate does."""
        fragment, resident, operand = self.fragment, self.resident, aggregate.operand

        def extent(groups: Sequence[Sequence[str]]) -> set[frozenset[str]]:
            found = {frozenset(fragment.determined_by([*resident.arguments, *names])) for names in groups or [()]}
            return {names for names in found if not any(names < other for other in found)}

        def fits(ranging: Sequence[Parent | Ordinary]) -> bool:
            over = groups_over(fragment, resident, ranging)
            return extent([group.names for group in over]) == extent([group.names for group in aggregate.over])

        ranging: list[Parent | Ordinary] = [*resident.mentioned(operand), *map(Ordinary, free_variables(operand))]
        if ranging and fits(ranging):
            return operand
        anchor = self._exists([parent for parent in resident.parents if fits([*ranging, parent])])
        always = next(iter(anchor.find(Or)), Truth(True))
        return always if operand == Truth(True) else And((always, operand))

    def _names(self, condition: Expression) -> list[str]:
        names = [*free_variables(condition)]
        for parent in self.resident.mentioned(condition):
            names += free_variables(parent) or [WORLD]
        return [self.spell(name) for name in dict.fromkeys(names or [WORLD])]

    def _condition(self, condition: Expression) -> str:
        def inner(part: Expression) -> str:
            text = self._condition(part)
            return f"( {text} )" if isinstance(part, And | Or | Implies) else text

        match condition:
            case Is(label, State(state)):
                return f"{self._parent(label)} = {self.spell(state)}"
            case Is(label, Excluded(state)):
                return self._condition(Not(Is(label, State(state))))
            case Refers(label, outcome):
                return f"{self._parent(label)} = {self.argument(outcome)}"
            case Same(left, right):
                return f"{self.argument(left)} = {self.argument(right)}"
            case Not(operand):
                return f"~ ( {self._condition(operand)} )"
            case And(operands) | Or(operands):
                return (" & " if isinstance(condition, And) else " | ").join(map(inner, operands))
            case Implies(premise, conclusion):
                return self._condition(Or((Not(premise), conclusion)))
        raise ModelError("one of its conditions tests degrees or numbers")

    def _parent(self, label: str) -> str:
        parent = self.resident.inputs[label]
        if sum(each.variable == parent.variable for each in self.resident.parents) == 1:
            return self.spell(parent.variable)
        if any(isinstance(each, Entity) for each in parent.arguments):
            raise ModelError(f"a script cannot tell its parents called {parent.variable} apart")
        return f"{self.spell(parent.variable)}({','.join(dict.fromkeys(map(self.argument, parent.arguments)))})"

    def _row(self, row: Row, counts: Counts) -> str:
        states = self.domain.states
        if states and not any(isinstance(part, Aggregate | DegreeOf) for part in row.walk()):
            numbers = Evaluation(self.domain).row(row)
            row = Row.of(states, numbers if abs(numbers.sum() - 1) < 1e-5 else numbers / numbers.sum())
        texts = {entry.state: self._quantity(entry.probability, counts) for entry in row.entries}
        texts |= {} if row.rest else {state: "0" for state in states if state not in texts}
        if states and ABSURD not in [state.casefold() for state in states]:
            texts[ABSURD] = "0"
        return "[ " + ", ".join(f"{self.spell(state)} = {text}" for state, text in texts.items()) + " ]"

    def _quantity(self, quantity: Expression, counts: Counts) -> str:
        match quantity:
            case Number(number):
                digits = np.format_float_positional(abs(number), trim="-")
                return f"(0 - {digits})" if number < 0 else digits
            case Earlier(state):
                return self.spell(state)
            case Aggregate("share", over):
                some, everyone = replace(quantity, kind="count"), Aggregate("count", over, Truth(True))
                return f"({counts[some]} / MAX(1 ; {counts[everyone]}))"
            case Aggregate():
                return counts[quantity]
            case Arithmetic(operator, operands) if operator != "^":
                form = f"{operator.upper()}({{}} ; {{}})" if operator.isalpha() else f"({{}} {operator} {{}})"
                return reduce(form.format, (self._quantity(each, counts) for each in operands))
        raise ModelError("its probabilities use degrees or powers")


def _counted(aggregate: Aggregate) -> set[Aggregate]:
    """Return the counts that make up a count or a share."""
    everyone = [Aggregate("count", aggregate.over, Truth(True))] if aggregate.kind == "share" else []
    return {replace(aggregate, kind="count"), *everyone}
