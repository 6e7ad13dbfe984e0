"""Checks that expressions use known names, with the right arguments, where they have a meaning."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fmebn.errors import Location, ModelError, Problem, unknown
from fmebn.ontology.evidence import Evidence, Excluded, State
from fmebn.ontology.expressions import (
    AGGREGATES,
    COMPARISONS,
    OPERATORS,
    Aggregate,
    And,
    Argument,
    Arithmetic,
    Comparison,
    DegreeOf,
    Earlier,
    Entity,
    Expression,
    Group,
    Hedge,
    Holds,
    Implies,
    Is,
    Known,
    Not,
    Number,
    Or,
    Ordinary,
    Quantified,
    Refers,
    Same,
    Takes,
    Truth,
    free_variables,
    is_quantity,
)
from fmebn.ontology.theory import Fragment, Resident, Theory
from fmebn.ontology.values import Value


def arity_fault(name: str, types: Sequence[str], given: int) -> str | None:
    if given == len(types):
        return None
    return f"{name}({', '.join(types)}) takes {len(types)} argument{'s' * (len(types) != 1)}, not {given}"


def evidence_faults(theory: Theory, variable: str, evidence: Evidence, at: Location | None) -> list[Problem]:
    """Check evidence against a variable's states. Any name may be an entity, so those are taken on trust."""
    domain = theory.domains[variable]
    if theory.variables[variable].entity_type:
        named = [state for part in evidence.walk() if (state := getattr(part, "state", None))]
        domain = domain._replace(states=(*dict.fromkeys(named), ""))
    try:
        if domain.states:
            domain.memberships(evidence)
    except ModelError as error:
        return error.located(at)
    return []


@dataclass(frozen=True)
class Scope:
    """The ordinary variables in sight, with their types, and the place to blame for parts that have none."""

    theory: Theory
    types: Mapping[str, str]
    at: Location | None

    def problem(self, message: str, value: Value) -> Problem:
        return Problem(message, value.at or self.at)

    def argument(self, argument: Argument, wanted: str, owner: Value) -> Iterator[Problem]:
        if not isinstance(argument, Ordinary):
            return
        if argument.name not in self.types:
            yield self.problem(unknown("ordinary variable", argument.name, self.types), owner)
            return
        theory, given = self.theory, self.types[argument.name]
        if given not in theory.type_named:
            return
        if wanted in theory.type_named and wanted not in theory.lineage(given):
            yield self.problem(
                f"{argument.name} has type {given}, where {wanted} is needed", argument if argument.at else owner
            )
        if argument.previous and not theory.type_named[given].ordered:
            yield self.problem(f"'prev {argument.name}' needs an ordered type, and {given} is not one", owner)

    def call(
        self, name: str, known: Mapping[str, Value], kind: str, arguments: Sequence[Argument], owner: Value
    ) -> Iterator[Problem]:
        if name not in known:
            yield self.problem(unknown(kind, name, known), owner)
        elif fault := arity_fault(name, self.theory.signatures[name], len(arguments)):
            yield self.problem(fault, owner)
        else:
            for argument, wanted in zip(arguments, self.theory.signatures[name], strict=True):
                yield from self.argument(argument, wanted, owner)

    def context(self, formula: Expression) -> Iterator[Problem]:
        match formula:
            case Takes(variable, arguments, outcome):
                yield from self.call(variable, self.theory.variables, "variable", arguments, formula)
                yield from self.outcome(variable, outcome, formula)
            case Quantified(variables, operand):
                for each in variables:
                    if each.type not in self.theory.type_named:
                        yield self.problem(unknown("entity type", each.type, self.theory.type_named), each)
                    if each.name in self.types:
                        yield self.problem(f"{each.name} is already an ordinary variable here", each)
                yield from replace(self, types={**self.types, **{v.name: v.type for v in variables}}).context(operand)
            case Known() | Not() | And() | Or() | Implies() | Hedge():
                yield from self.power(formula)
                for part in formula.parts:
                    yield from self.context(part)  # type: ignore[arg-type]
            case Truth() | Holds() | Same():
                yield from self.fact(formula)
            case _:
                yield self.problem("a context is made of relations, equalities and values of variables", formula)

    def power(self, formula: Expression) -> Iterator[Problem]:
        if isinstance(formula, Hedge) and not 0 < formula.power < math.inf:
            yield self.problem("the power of a degree must be positive", formula)

    def fact(self, formula: Expression) -> Iterator[Problem]:
        if isinstance(formula, Holds):
            yield from self.call(formula.relation, self.theory.relation_named, "relation", formula.arguments, formula)
        elif isinstance(formula, Same):
            yield from self.argument(formula.left, "", formula)
            yield from self.argument(formula.right, "", formula)

    def outcome(self, variable: str, outcome: Argument, owner: Value) -> Iterator[Problem]:
        if (resident := self.theory.variables.get(variable)) is None:
            return
        if isinstance(outcome, Entity):
            yield from evidence_faults(self.theory, variable, State(outcome.name), owner.at or self.at)
        elif not resident.entity_type:
            yield self.problem(f"the states of {variable} are not entities", owner)
        elif isinstance(outcome, Ordinary):
            narrower = resident.entity_type in self.theory.lineage(self.types.get(outcome.name, ""))
            wider = self.types.get(outcome.name) in self.theory.lineage(resident.entity_type)
            yield from self.argument(outcome, "" if narrower or wider else resident.entity_type, owner)


@dataclass(frozen=True)
class LocalScope(Scope):
    """Inside a resident. Within an aggregate, `over` holds what it ranges over."""

    fragment: Fragment
    resident: Resident
    over: tuple[Group, ...] | None = None
    earlier: tuple[str, ...] = ()

    @property
    def ranging(self) -> list[str]:
        return [*self.resident.arguments, *(name for group in self.over or () for name in group.names)]

    def parent(self, label: str, owner: Value) -> Iterator[Problem]:
        if label not in self.resident.inputs:
            yield self.problem(unknown(f"parent of {self.resident.name}", label, self.resident.inputs), owner)
            return
        fixed = self.fragment.determined_by(self.ranging)
        if loose := [name for name in free_variables(self.resident.inputs[label]) if name not in fixed]:
            names = ", ".join(loose)
            yield self.problem(
                f"{label} is a set of parents, one for each {names}; put it in any({names}: ...), all, count or share",
                owner,
            )

    def crowd(self, over: tuple[Group, ...], operand: Expression, owner: Value, fuzzy: bool) -> Iterator[Problem]:
        if self.over is not None:
            yield self.problem("one aggregate cannot stand inside another", owner)
            return
        for name in (name for group in over for name in group.names if name not in self.types):
            yield self.problem(unknown("ordinary variable", name, self.types), owner)
            return
        yield from replace(self, over=over, earlier=()).condition(operand, fuzzy)

    def condition(self, formula: Expression, fuzzy: bool) -> Iterator[Problem]:
        """Check a formula. Only in a rule, or inside `degree`, may it be `fuzzy`."""
        match formula:
            case Is(label, description):
                yield from self.parent(label, formula)
                if (parent := self.resident.inputs.get(label)) and parent.variable in self.theory.variables:
                    yield from evidence_faults(self.theory, parent.variable, description, formula.at or self.at)
                if not fuzzy and not isinstance(description, State | Excluded):
                    yield self.problem("a fuzzy description belongs in a rule; 'if' and 'count' test states", formula)
            case Refers(label, outcome):
                yield from self.parent(label, formula)
                yield from self._entities(outcome, formula)
                if parent := self.resident.inputs.get(label):
                    yield from self.outcome(parent.variable, outcome, formula)
            case Truth() | Holds() | Same():
                yield from self.fact(formula)
                yield from self._entities(formula, formula)
                if isinstance(formula, Holds) and not fuzzy:
                    yield self.problem(
                        f"a fact has a degree: put it in 'where', or test degree({formula.relation}(...)) > 0", formula
                    )
            case Not() | And() | Or() | Implies() | Hedge():
                yield from self.power(formula)
                for part in formula.parts:
                    yield from self.condition(part, fuzzy)  # type: ignore[arg-type]
            case Aggregate("any" | "all", over, operand):
                yield from self.crowd(over, operand, formula, fuzzy)
            case Comparison(operator, left, right) if operator in COMPARISONS:
                yield from self.quantity(left)
                yield from self.quantity(right)
            case _:
                reason = (
                    "expected a condition, found a number" if is_quantity(formula) else "this belongs after 'where'"
                )
                yield self.problem(reason, formula)

    def quantity(self, expression: Expression) -> Iterator[Problem]:
        match expression:
            case Number():
                pass
            case Earlier(state):
                if state not in self.earlier:
                    yield self.problem(f"{state} has no number yet in this row", expression)
            case DegreeOf(operand):
                if any(isinstance(part, Is | Refers | Aggregate) for part in operand.walk()):
                    yield self.problem("degree takes facts, not parents", expression)
                yield from self.condition(operand, fuzzy=True)
            case Arithmetic(operator, operands) if operator in OPERATORS and operands:
                for operand in operands:
                    yield from self.quantity(operand)
            case Aggregate(kind, over, operand) if kind in AGGREGATES and is_quantity(expression):
                yield from self.crowd(over, operand, expression, fuzzy=False)
            case _:
                yield self.problem("expected a number, found a condition", expression)

    def _entities(self, value: Value, owner: Value) -> Iterator[Problem]:
        fixed = self.ranging if self.over is None else self.fragment.determined_by(self.ranging)
        for name in free_variables(value):
            if name in self.types and name not in fixed:
                yield self.problem(f"{name} has many values here; use it inside any({name}: ...)", owner)
