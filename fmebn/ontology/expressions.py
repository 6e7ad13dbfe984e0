"""The expressions of contexts, conditions, rules and probabilities."""

from collections.abc import Iterable
from dataclasses import dataclass

from fmebn.ontology.evidence import Evidence
from fmebn.ontology.values import Name, Value


@dataclass(frozen=True)
class Argument(Value):
    """Something that stands for an entity."""


@dataclass(frozen=True)
class Ordinary(Argument):
    """An ordinary variable or, with `previous`, the entity before its value in an ordered type."""

    name: str
    previous: bool = False


@dataclass(frozen=True)
class Entity(Argument):
    name: Name


@dataclass(frozen=True)
class OrdinaryVariable(Value):
    """The declaration of an ordinary variable, in a fragment or a quantifier."""

    name: str
    type: Name


@dataclass(frozen=True)
class Expression(Value):
    """A formula, whose value is a degree, or a quantity, whose value is any number."""


@dataclass(frozen=True)
class Truth(Expression):
    holds: bool


@dataclass(frozen=True)
class Holds(Expression):
    """A relation between entities: a fact, crisp or graded."""

    relation: Name
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Same(Expression):
    left: Argument
    right: Argument


@dataclass(frozen=True)
class Takes(Expression):
    """In a context: a random variable has this value. A state is given as the `Entity` of that name."""

    variable: Name
    arguments: tuple[Argument, ...]
    outcome: Argument


@dataclass(frozen=True)
class Is(Expression):
    """In a distribution or rule: the degree to which a parent, called by its alias, fits a description."""

    parent: str
    description: Evidence


@dataclass(frozen=True)
class Refers(Expression):
    """In a distribution or rule: a parent whose states are entities equals an ordinary variable."""

    parent: str
    outcome: Argument


@dataclass(frozen=True)
class Not(Expression):
    operand: Expression


@dataclass(frozen=True)
class Known(Expression):
    """Holds as far as facts and crisp findings alone make the operand true."""

    operand: Expression


@dataclass(frozen=True)
class Hedge(Expression):
    """A degree raised to a power: 2 is Zadeh's "very", and 0.5 his "more or less"."""

    operand: Expression
    power: float


@dataclass(frozen=True)
class And(Expression):
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Or(Expression):
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Implies(Expression):
    premise: Expression
    conclusion: Expression


@dataclass(frozen=True)
class Quantified(Expression):
    variables: tuple[OrdinaryVariable, ...]
    operand: Expression


@dataclass(frozen=True)
class Exists(Quantified):
    pass


@dataclass(frozen=True)
class Forall(Quantified):
    pass


@dataclass(frozen=True)
class Group(Value):
    """Ordinary variables that take their values together, from one binding."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Aggregate(Expression):
    """`any`, `all`, `count` or `share` of a condition, over the distinct values that the bindings give `over`.

    Several groups range independently of each other, except that they agree on the variables that they share.
    """

    kind: str
    over: tuple[Group, ...]
    operand: Expression


AGGREGATES = ("any", "all", "count", "share")


@dataclass(frozen=True)
class Number(Expression):
    value: float


@dataclass(frozen=True)
class Earlier(Expression):
    """The number given to another state earlier in the same row."""

    state: Name


@dataclass(frozen=True)
class DegreeOf(Expression):
    """A fact's degree, as a quantity."""

    operand: Expression


@dataclass(frozen=True)
class Arithmetic(Expression):
    """One of `OPERATORS`, applied from left to right."""

    operator: str
    operands: tuple[Expression, ...]


OPERATORS = ("+", "-", "*", "/", "^", "min", "max")


@dataclass(frozen=True)
class Comparison(Expression):
    operator: str
    left: Expression
    right: Expression


COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")


def is_quantity(expression: Expression) -> bool:
    if isinstance(expression, Aggregate):
        return expression.kind in ("count", "share")
    return isinstance(expression, Number | Earlier | DegreeOf | Arithmetic)


def all_of(formulas: Iterable[Expression]) -> Expression:
    """Return the conjunction of formulas, leaving out those that are plainly true."""
    return _joined(And, formulas, Truth(True), Truth(False))


def any_of(formulas: Iterable[Expression]) -> Expression:
    """Return the disjunction of formulas, leaving out those that are plainly false."""
    return _joined(Or, formulas, Truth(False), Truth(True))


def _joined(kind: type[And | Or], formulas: Iterable[Expression], neutral: Truth, decisive: Truth) -> Expression:
    kept = tuple(formula for formula in formulas if formula != neutral)
    if decisive in kept:
        return decisive
    return kind(kept) if len(kept) > 1 else kept[0] if kept else neutral


def free_variables(value: Value) -> list[str]:
    """Return the ordinary variables that a value mentions and no quantifier in it binds, in reading order."""
    found: list[str] = []
    for part in value.walk(lambda each: not isinstance(each, Quantified)):
        if isinstance(part, Ordinary):
            found.append(part.name)
        elif isinstance(part, Quantified):
            bound = {variable.name for variable in part.variables}
            found += [name for name in free_variables(part.operand) if name not in bound]
    return list(dict.fromkeys(found))


def conjuncts(formulas: Iterable[Expression], known: bool = False) -> list[tuple[Expression, bool]]:
    """Split formulas into parts that must all hold, each with whether it stands under `known`."""
    found = []
    for formula in formulas:
        if isinstance(formula, And):
            found += conjuncts(formula.operands, known)
        elif isinstance(formula, Known):
            found += conjuncts([formula.operand], True)
        else:
            found.append((formula, known))
    return found
