"""Parses contexts, conditions and arithmetic, which share one grammar."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from fmebn import limits
from fmebn.errors import ModelError, unknown
from fmebn.ontology.evidence import Excluded, State
from fmebn.ontology.expressions import (
    AGGREGATES,
    COMPARISONS,
    Aggregate,
    And,
    Argument,
    Arithmetic,
    Comparison,
    DegreeOf,
    Earlier,
    Entity,
    Exists,
    Expression,
    Forall,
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
    OrdinaryVariable,
    Refers,
    Same,
    Takes,
    Truth,
    any_of,
    is_quantity,
)
from fmebn.ontology.text.findings import domain_of, read_description, read_state
from fmebn.ontology.text.lines import Line, resolve
from fmebn.ontology.theory import Parent, Theory

KEYWORDS = frozenset(
    (
        *AGGREGATES,
        "and",
        "or",
        "not",
        "implies",
        "known",
        "exists",
        "forall",
        "is",
        "in",
        "prev",
        "degree",
        "min",
        "max",
    )
) | {
    "noisy_or",
    "noisy_max",
    "uniform",
    "proportional",
    "unusable",
    "leak",
    "weight",
    "within",
    "to",
    "nan",
    "inf",
    "infinity",
    "if",
    "elif",
    "else",
    "table",
    "rule",
    "default",
    "initially",
    "given",
    "as",
    "where",
    "ordered",
    "bool",
    "expect",
    "order",
    "exponent",
    "tnorm",
    "clamp",
    "decimals",
    "degrees",
    "likelihood",
}
"""Words that a name must be quoted to differ from."""


@dataclass
class FormulaReader:
    """Reads expressions from a line, in a scope: the ordinary variables, parents and earlier states in sight."""

    line: Line
    theory: Theory
    ordinary: Collection[str]
    parents: Mapping[str, Parent] | None = None
    """None in a context, which speaks of ground variables and not of parents."""
    earlier: Collection[str] = ()

    def __post_init__(self) -> None:
        self.line.declared = {*self.ordinary, *(self.parents or self.theory.signatures)}

    def expression(self) -> Expression:
        with self.line.nested():
            at = self.line.here
            premise = self._joined(Or, "or", lambda: self._joined(And, "and", self._negation))
            return Implies(premise, self.expression(), at=at) if self.line.accept("implies") else premise

    def argument(self) -> Argument:
        line, at = self.line, self.line.here
        previous = bool(line.sees("prev")) and line.peek(1).kind in ("word", "string") and bool(line.take())
        name = line.name("an ordinary variable or an entity")
        if name in self.ordinary:
            return Ordinary(name, previous, at=at)
        token = line.peek(-1)
        if previous or (token.kind == "word" and ":" not in name):
            advice = "" if previous else f' (to mean the entity, write "{name}" in quotes)'
            raise ModelError(unknown("ordinary variable", name, self.ordinary) + advice, at)
        return Entity(self.theory.names.canonical(name), at=at)

    def declaration(self) -> OrdinaryVariable:
        at = self.line.here
        name = self.line.label("an ordinary variable")
        return OrdinaryVariable(name, resolve(self.line.name("an entity type"), self.theory.type_named), at=at)

    def groups(self) -> tuple[Group, ...]:
        """Read the `p, q; r:` that opens an aggregate, if it is there."""
        line = self.line

        def named(ahead: int) -> bool:
            return line.peek(ahead).text.partition(":")[0].strip('"') in self.ordinary

        if not (line.sees(":", ",", ";", ahead=1) or (named(0) and ":" in line.peek().text)):
            return ()
        if not named(0) and not line.sees(":", ahead=1):
            return ()
        groups: list[list[str]] = [[]]
        while line.sees(",", ";", ahead=1) and ":" not in line.peek().text:
            groups[-1].append(line.name())
            if line.take().text == ";":
                groups.append([])
        groups[-1].append(line.label("an ordinary variable"))
        return tuple(Group(tuple(names)) for names in groups)

    def _joined(self, kind: type[And | Or], keyword: str, read: Callable[[], Expression]) -> Expression:
        at = self.line.here
        operands = self.line.separated(read, keyword)
        return kind(operands, at=at) if len(operands) > 1 else operands[0]

    def _negation(self) -> Expression:
        line, at = self.line, self.line.here
        keyword = line.accept("not", "known", "exists", "forall")
        if not keyword:
            left = self._arithmetic(("+", "-"), lambda: self._arithmetic(("*", "/"), self._power))
            if operator := is_quantity(left) and line.accept(*COMPARISONS):
                right = self._arithmetic(("+", "-"), lambda: self._arithmetic(("*", "/"), self._power))
                return Comparison(operator, left, right, at=at)
            return left
        with line.nested():
            if keyword in ("not", "known"):
                return (Not if keyword == "not" else Known)(self._negation(), at=at)
            variables = line.separated(self.declaration)
            inner = [*self.ordinary, *(variable.name for variable in variables)]
            operand = FormulaReader(line, self.theory, inner, self.parents)._negation()
            return (Exists if keyword == "exists" else Forall)(variables, operand, at=at)

    def _arithmetic(self, operators: tuple[str, str], read: Callable[[], Expression]) -> Expression:
        at = self.line.here
        result, depth = read(), 0
        while operator := self.line.sees(*operators):
            operands = [result]
            while self.line.accept(operator):
                operands.append(read())
            result, depth = Arithmetic(operator, tuple(operands), at=at), depth + 1
            if self.line.depth + depth > limits.NESTING:
                raise ModelError(f"nested more than {limits.NESTING} deep", at)
        return result

    def _power(self) -> Expression:
        line, at = self.line, self.line.here
        if line.accept("-"):
            with line.nested():
                operand = self._power()
            if isinstance(operand, Number):
                return Number(-operand.value, at=at)
            return Arithmetic("-", (Number(0.0), operand), at=at)
        base = self._primary()
        if not line.accept("^"):
            return base
        with line.nested():
            return (
                Arithmetic("^", (base, self._power()), at=at)
                if is_quantity(base)
                else Hedge(base, line.number(), at=at)
            )

    def _primary(self) -> Expression:
        line, at = self.line, self.line.here
        if line.peek().kind == "number" or line.sees("nan", "inf"):
            return Number(line.number(), at=at)
        if line.accept("("):
            inner = self.expression()
            line.expect(")")
            return inner
        if line.sees("(", ahead=1):
            if kind := line.accept(*AGGREGATES):
                line.take()
                aggregate = Aggregate(kind, self.groups(), self.expression(), at=at)
                line.expect(")")
                return aggregate
            if function := line.accept("min", "max", "degree"):
                operands = line.bracketed(self.expression)
                if not operands or (function == "degree" and len(operands) > 1):
                    raise ModelError(f"{function} takes {'one fact' if function == 'degree' else 'numbers'}", at)
                return DegreeOf(operands[0], at=at) if function == "degree" else Arithmetic(function, operands, at=at)
            return self._application()
        return self._named()

    def _named(self) -> Expression:
        """Read what starts with a bare name: a parent's test, an earlier state, an equality or a truth value."""
        line, at, start = self.line, self.line.here, self.line.place
        if not line.sees("prev"):
            name = line.name("a condition or a number")
            tested = line.sees("is", "in", "=", "!=")
            if not tested and resolve(name, self.earlier) in self.earlier:
                return Earlier(resolve(name, self.earlier), at=at)
            if name not in self.ordinary:
                if self.parents is not None and resolve(name, self.parents) in self.parents:
                    line.place = start
                    return self._test(self.parents[resolve(line.name(), self.parents)])
                if name.lower() in ("true", "false") and not tested:
                    return Truth(name.lower() == "true", at=at)
                if self.parents is None and name in self.theory.variables:
                    line.place = start
                    return self._application()
                if line.peek(-1).kind == "word" and ":" not in name:
                    known = self.ordinary if self.parents is None else [*self.parents, *self.earlier]
                    raise ModelError(
                        unknown("ordinary variable" if self.parents is None else "parent", name, known), at
                    )
        line.place = start
        left = self.argument()
        operator = line.expect("=", "!=")
        called = line.sees("(", ahead=1)
        equality = Takes(*self._call(), left, at=at) if called else Same(left, self.argument(), at=at)
        return equality if operator == "=" else Not(equality, at=at)

    def _call(self) -> tuple[str, tuple[Argument, ...]]:
        name = resolve(self.line.name(), self.theory.signatures)
        return name, self.line.bracketed(self.argument) if self.line.sees("(") else ()

    def _application(self) -> Expression:
        line, at = self.line, self.line.here
        name, arguments = self._call()
        if name not in self.theory.variables:
            if name not in self.theory.relation_named:
                raise ModelError(unknown("relation or variable", name, self.theory.signatures), at)
            return Holds(name, arguments, at=at)
        if self.parents is not None:
            for parent in self.parents.values():
                if (parent.variable, parent.arguments) == (name, arguments):
                    return self._test(parent)
            raise ModelError(f"{name} with these arguments is not a parent; add it after 'given'", at)

        domain = domain_of(self.theory, name)
        entity_type = self.theory.variables[name].entity_type

        def takes() -> Expression:
            if line.sees("(", ahead=1):
                return same_value(self.theory, (name, arguments), self._call())
            if entity_type and line.peek().text in (*self.ordinary, "prev"):
                return Takes(name, arguments, self.argument(), at=at)
            return Takes(name, arguments, Entity(read_state(line, self.theory, domain)), at=at)

        match line.accept("=", "is", "!=", "in"):
            case "":
                return Takes(name, arguments, Entity("true"), at=at)
            case "in":
                return any_of(line.bracketed(takes, "{}"))
            case operator:
                return Not(takes(), at=at) if operator == "!=" or line.accept("not") else takes()

    def _test(self, parent: Parent) -> Expression:
        line, label = self.line, parent.label
        token = line.peek(-1)
        at = line.here._replace(line=token.line, column=token.start + 1)
        domain = domain_of(self.theory, parent.variable)
        operator = line.accept("=", "is", "!=", "in")
        if not operator:
            return Is(label, State("true"), at=at)
        if operator == "in":
            return any_of(line.bracketed(lambda: Is(label, State(read_state(line, self.theory, domain)), at=at), "{}"))
        if not domain.states and line.peek().text in self.ordinary:
            refers = Refers(label, self.argument(), at=at)
            return Not(refers, at=at) if operator == "!=" else refers
        if operator == "!=":
            return Is(label, Excluded(read_state(line, self.theory, domain)), at=at)
        return Is(label, read_description(line, self.theory, parent.variable, phrases=False), at=at)


Call = tuple[str, tuple[Argument, ...]]


def same_value(theory: Theory, left: Call, right: Call) -> Expression:
    """Return the context which says that two random variables have the same value."""
    if entity_type := theory.variables[left[0]].entity_type:
        taken = {argument.name for argument in (*left[1], *right[1]) if isinstance(argument, Ordinary)}
        name = "same" + "_" * max(map(len, taken), default=0) if "same" in taken else "same"
        both = And((Takes(*left, Ordinary(name)), Takes(*right, Ordinary(name))))
        return Exists((OrdinaryVariable(name, entity_type),), both)
    states = theory.domains[left[0]].states
    return any_of(And((Takes(*left, Entity(state)), Takes(*right, Entity(state)))) for state in states)
