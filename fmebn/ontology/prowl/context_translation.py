"""Gives PR-OWL's context nodes their meaning in the one model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from fmebn.errors import ModelError
from fmebn.ontology.expressions import (
    Argument,
    Entity,
    Exists,
    Expression,
    Forall,
    Implies,
    Known,
    Not,
    Ordinary,
    OrdinaryVariable,
    Same,
    Takes,
    Truth,
    all_of,
    any_of,
    conjuncts,
    free_variables,
)
from fmebn.ontology.prowl.outline import Call, OutlineResident


@dataclass
class ContextTranslator:
    """Translates formulas over the ordinary variables in `types`. Raises `ModelError` for one with no meaning."""

    types: Mapping[str, str]
    residents: Mapping[str, OutlineResident]

    def __post_init__(self) -> None:
        self._fresh = (name for number in count(1) if (name := f"value{number}") not in self.types)

    def formula(self, term: Call | str) -> Expression:
        if isinstance(term, str):
            if term not in ("true", "false"):
                raise ModelError(f"a context uses {term} as a condition")
            return Truth(term == "true")
        if term.function in self.residents:
            return self._takes(term, Entity("true"))
        match term.function.lower(), term.arguments:
            case "not", [Call(function) as inner] if function in self.residents:
                return self._takes(inner, Entity("false"))  # "Not true" would also let `absurd` through.
            case "not", [inner]:
                return Not(self.formula(inner))
            case "and", parts:
                return all_of(map(self.formula, parts))
            case "or", parts:
                return any_of(map(self.formula, parts))
            case "implies", [premise, conclusion]:
                return Implies(self.formula(premise), self.formula(conclusion))
            case "iff", [left, right]:
                return all_of(Implies(self.formula(a), self.formula(b)) for a, b in ((left, right), (right, left)))
            case "equalto", [left, right]:
                return self._equality(left, right)
            case "exists" | "forall" as quantifier, [*names, body] if names and all(
                name in self.types for name in names
            ):
                variables = tuple(OrdinaryVariable(str(name), self.types[str(name)]) for name in names)
                return (Exists if quantifier == "exists" else Forall)(variables, self.formula(body))
        raise ModelError(f"a context has an incomplete or unknown term, {term.function or 'a blank'}")

    def _argument(self, name: str) -> Argument:
        return Ordinary(name) if name in self.types else Entity(name)

    def _equality(self, left: Call | str, right: Call | str) -> Expression:
        if isinstance(left, str):
            return (
                Same(self._argument(left), self._argument(right))
                if isinstance(right, str)
                else self._equality(right, left)
            )
        if isinstance(right, str):
            return self._takes(left, self._argument(right))
        if not (kind := self._resident(left).entity_type):
            states = [Entity(state) for state in self._resident(left).states if state in self._resident(right).states]
            return any_of(all_of([self._takes(left, state), self._takes(right, state)]) for state in states)
        shared = Ordinary(next(self._fresh))
        return Exists(
            (OrdinaryVariable(shared.name, kind),), all_of([self._takes(left, shared), self._takes(right, shared)])
        )

    def _resident(self, call: Call) -> OutlineResident:
        if call.function not in self.residents:
            raise ModelError(f"a context takes the value of {call.function or 'a blank'}, which is not a variable")
        return self.residents[call.function]

    def _takes(self, call: Call, outcome: Argument) -> Expression:
        """A call inside a call gets a variable of its own: F(G(x)) = y says that some v is G(x) and F(v) = y."""
        resident = self._resident(call)
        arguments: list[Argument] = []
        variables, conditions = [], []
        for term in call.arguments:
            if isinstance(term, str):
                arguments.append(self._argument(term))
            else:
                variables.append(OrdinaryVariable(next(self._fresh), self._resident(term).entity_type))
                arguments.append(Ordinary(variables[-1].name))
                conditions.append(self._takes(term, arguments[-1]))
        if isinstance(outcome, Entity) and resident.states and outcome.name not in resident.states:
            return Truth(False)
        body = all_of([*conditions, Takes(call.function, tuple(arguments), outcome)])
        return Exists(tuple(variables), body) if variables else body


def with_known(formulas: Sequence[Expression], arguments: Sequence[str]) -> tuple[Expression, ...]:
    """Mark what only findings can satisfy, as seen from a node with these arguments.

    That is everything but an uncertain reference: `v = F(x)`, where x has one value and no other context uses v.
    """
    parts = [formula for formula, _ in conjuncts(formulas)]
    fixed = set(arguments)
    uncertain = []
    for _ in parts:
        for part in parts:
            if (
                isinstance(part, Takes)
                and isinstance(part.outcome, Ordinary)
                and part.outcome.name not in fixed
                and all(name in fixed for each in part.arguments for name in free_variables(each))
            ):
                fixed.add(part.outcome.name)
                if sum(part.outcome.name in free_variables(other) for other in parts) == 1:
                    uncertain.append(part)
    return tuple(Known(part) if part.find(Takes) and part not in uncertain else part for part in parts)
