"""Theories: entity types, relations, scales, and the fragments that define random variables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from fmebn.ontology.constraints import Constraint
from fmebn.ontology.distributions import UNIFORM, Cause, Distribution, Row, Rule, Table, last_else
from fmebn.ontology.evidence import ADVERBS, Domain
from fmebn.ontology.expressions import (
    Aggregate,
    Argument,
    Expression,
    Is,
    Ordinary,
    OrdinaryVariable,
    Refers,
    Same,
    Takes,
    conjuncts,
    free_variables,
)
from fmebn.ontology.names import Names
from fmebn.ontology.scales import Scale
from fmebn.ontology.values import Name, Value

T = TypeVar("T", "EntityType", "Relation", Scale)


@dataclass(frozen=True)
class Import(Value):
    """An ontology file that the theory builds on, a prefix for a namespace, or both."""

    path: str = ""
    prefix: str = ""
    namespace: str = ""


@dataclass(frozen=True)
class Adverb(Value):
    word: str
    degree: float


@dataclass(frozen=True)
class EntityType(Value):
    """A kind of entity, perhaps `link`ed to an OWL class.

    The members of an ordered type are the integers from `first` to `last`, or `members`, or a stored `Order`.
    """

    name: Name
    link: Name = ""
    supertype: Name = ""
    ordered: bool = False
    first: int | None = None
    last: int | None = None
    members: tuple[Name, ...] = ()

    @cached_property
    def declared_order(self) -> tuple[str, ...]:
        if self.first is None or self.last is None:
            return self.members
        return tuple(map(str, range(self.first, self.last + 1)))


@dataclass(frozen=True)
class Relation(Value):
    """A kind of fact about entities of the given types, perhaps `link`ed to an OWL property.

    With a `query`, its facts are the solutions of that SPARQL SELECT: one column for each argument.
    """

    name: Name
    types: tuple[Name, ...]
    link: Name = ""
    query: str = ""


@dataclass(frozen=True)
class Parent(Value):
    """An input node: a variable that a resident depends on, called by `alias` if that is not empty."""

    variable: Name
    arguments: tuple[Argument, ...]
    alias: str = ""

    @property
    def label(self) -> str:
        return self.alias or self.variable

    @property
    def looks_back(self) -> bool:
        return any(isinstance(argument, Ordinary) and argument.previous for argument in self.arguments)


@dataclass(frozen=True)
class Resident(Value):
    """A random variable, in its home fragment.

    Its states are `states`, or the terms of `scale`, or the entities of `entity_type`. With no distribution it is
    uniform. `initially` replaces the distribution where a `prev` parent does not exist, and `default` where no
    binding meets the context.
    """

    name: Name
    arguments: tuple[str, ...]
    states: tuple[Name, ...] = ()
    scale: Name = ""
    entity_type: Name = ""
    ordered: bool = False
    parents: tuple[Parent, ...] = ()
    distribution: Distribution | None = None
    initially: Distribution | None = None
    default: Row | None = None
    rules: tuple[Rule, ...] = ()
    exponent: float | None = None
    tnorm: str = ""
    link: Name = ""

    @cached_property
    def inputs(self) -> dict[str, Parent]:
        """The parents, by the labels that the distribution calls them."""
        return {parent.label: parent for parent in self.parents}

    @property
    def body(self) -> list[Value]:
        """The distributions and rules."""
        return [part for part in (self.distribution, self.initially, self.default, *self.rules) if part]

    @property
    def fallback(self) -> Distribution | None:
        """What applies when no binding meets the context."""
        return self.default or last_else(self.distribution or UNIFORM)

    def mentioned(self, value: Value, *, in_crowds: bool = True) -> list[Parent]:
        """Return the parents that `value` tests, leaving out those in aggregates unless `in_crowds`."""
        labels: set[str] = set()
        for part in value.walk(lambda each: in_crowds or not isinstance(each, Aggregate | Cause)):
            if isinstance(part, Is | Refers):
                labels.add(part.parent)
            elif isinstance(part, Table):
                labels.update(part.parents)
        return [parent for parent in self.parents if parent.label in labels]


@dataclass(frozen=True)
class Fragment(Value):
    """An MFrag: residents that share ordinary variables, and the context that their bindings must meet."""

    name: str
    variables: tuple[OrdinaryVariable, ...]
    context: tuple[Expression, ...] = ()
    residents: tuple[Resident, ...] = ()

    @cached_property
    def types(self) -> dict[str, str]:
        """Each ordinary variable's entity type."""
        return {variable.name: variable.type for variable in self.variables}

    def determined_by(self, names: Sequence[str]) -> set[str]:
        """Return `names` and the variables to which the context then leaves one value, as `z = Zone(s)` does."""
        steps: list[tuple[Sequence[Argument], Argument]] = []
        for formula, _ in conjuncts(self.context):
            if isinstance(formula, Takes):
                steps.append((formula.arguments, formula.outcome))
            elif isinstance(formula, Same):
                steps += [([formula.left], formula.right), ([formula.right], formula.left)]
        fixed = set(names)
        for _ in steps:
            for sources, result in steps:
                if all(name in fixed for source in sources for name in free_variables(source)):
                    fixed.update(free_variables(result))
        return fixed


@dataclass(frozen=True)
class Theory(Value):
    """An MTheory. `check_theory` says whether its parts fit together."""

    name: str
    namespace: str
    imports: tuple[Import, ...] = ()
    types: tuple[EntityType, ...] = ()
    relations: tuple[Relation, ...] = ()
    scales: tuple[Scale, ...] = ()
    fragments: tuple[Fragment, ...] = ()
    exponent: float = 1.0
    tnorm: str = "min"
    adverbs: tuple[Adverb, ...] = ()
    constraints: tuple[Constraint, ...] = ()

    @cached_property
    def names(self) -> Names:
        return Names(self.namespace, {each.prefix: each.namespace for each in self.imports if each.prefix})

    @cached_property
    def variables(self) -> dict[str, Resident]:
        return {resident.name: resident for _, resident in self.residents()}

    @cached_property
    def homes(self) -> dict[str, Fragment]:
        return {resident.name: fragment for fragment, resident in self.residents()}

    @cached_property
    def type_named(self) -> dict[str, EntityType]:
        return _by_name(self.types)

    @cached_property
    def relation_named(self) -> dict[str, Relation]:
        return _by_name(self.relations)

    @cached_property
    def scale_named(self) -> dict[str, Scale]:
        return _by_name(self.scales)

    @cached_property
    def signatures(self) -> dict[str, tuple[str, ...]]:
        """The types of the arguments of each relation and variable."""
        found = {relation.name: relation.types for relation in self.relations}
        for fragment, resident in self.residents():
            found[resident.name] = tuple(fragment.types.get(name, "") for name in resident.arguments)
        return found

    @cached_property
    def domains(self) -> dict[str, Domain]:
        """Each variable's domain. Where the states are entities only the store knows them, so there are none."""
        adverbs = {adverb.word: adverb.degree for adverb in self.adverbs} or ADVERBS
        found = {}
        for name, resident in self.variables.items():
            scale = self.scale_named.get(resident.scale)
            found[name] = Domain(
                name,
                scale.states if scale else resident.states,
                resident.ordered or scale is not None,
                scale,
                resident.exponent or (scale and scale.exponent) or self.exponent,
                resident.tnorm or (scale and scale.tnorm) or self.tnorm,
                adverbs,
            )
        return found

    def residents(self) -> Iterator[tuple[Fragment, Resident]]:
        return ((fragment, resident) for fragment in self.fragments for resident in fragment.residents)

    def lineage(self, type_name: str) -> list[str]:
        """Return a type and its supertypes, nearest first."""
        found: list[str] = []
        while type_name in self.type_named and type_name not in found:
            found.append(type_name)
            type_name = self.type_named[type_name].supertype
        return found


def _by_name(values: Sequence[T]) -> dict[str, T]:
    return {value.name: value for value in values}
