"""Reads and writes constraints, one a line, as in `0.6 <= P(Type=EJA | Intention=Jamming) <= 1`."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from fmebn.errors import ModelError, Problem
from fmebn.ontology.checks.constraints import check_constraints
from fmebn.ontology.constraints import Constraint, Given, Inequality, NearlyEqual, Parameter, Range
from fmebn.ontology.text.findings import domain_of
from fmebn.ontology.text.lines import Line, recovering, resolve, split_lines
from fmebn.ontology.text.phrases import name_text, number_text
from fmebn.ontology.theory import Theory

RELATIONS = {"<=": "<=", "<": "<=", "≤": "<=", ">=": ">=", ">": ">=", "≥": ">=", "=": "=", "~": "~=", "≈": "~="}
"""Each way to write a relation. Whether an end is included makes no difference to an estimate."""


class _Side(NamedTuple):
    """Parameters and what joins them, or else a number."""

    parameters: tuple[Parameter, ...]
    operator: str = ""
    number: float = 0.0


def parse_constraints(text: str, theory: Theory, source: str = "constraints") -> tuple[Constraint, ...]:
    """Return the checked constraints of a file, or raise a `ModelError` with every problem in it."""
    problems: list[Problem] = []
    lines, _ = split_lines(text, source, problems)
    found = read_constraints(lines, theory, problems)
    if problems := problems + check_constraints(theory, found):
        raise ModelError(sorted(problems, key=lambda problem: problem.at or ()))
    return found


def read_constraints(lines: Iterable[Line], theory: Theory, problems: list[Problem]) -> tuple[Constraint, ...]:
    """Read lines and those under them, passing over the heading `constraints`."""
    found: list[Constraint] = []
    for line in lines:
        with recovering(line, problems):
            if line.place == 0 and not line.accept("constraints"):
                found += _chain(line, theory)
            line.finish(block=True)
        found += read_constraints(line.block, theory, problems)
    return tuple(found)


def _chain(line: Line, theory: Theory) -> list[Constraint]:
    origin, sides = line.origin(), [_side(line, theory)]
    relations: list[str] = []
    while not relations or line.sees(*RELATIONS):
        sign = line.accept(*RELATIONS) or line.fail("'<=', '>=', '=' or '~='")
        if sign in "~=":
            line.accept("=")
        relations.append(RELATIONS[sign])
        sides.append(_side(line, theory))
    tolerance = line.number() if "~=" in relations and line.accept("within") else NearlyEqual.tolerance
    found = [_related(*pair, sign, tolerance) for pair, sign in zip(pairwise(sides), relations, strict=True)]
    match found:
        case [Range() as first, Range() as second] if sides[1].parameters:
            found = [Range(first.parameters, max(first.low, second.low), min(first.high, second.high))]
    return [replace(found[0], **origin), *(replace(each, at=origin["at"]) for each in found[1:])]


def _related(left: _Side, right: _Side, relation: str, tolerance: float) -> Constraint:
    operators = {left.operator, right.operator} - {""}
    if relation == ">=":
        left, right, relation = right, left, "<="
    slack = tolerance if relation == "~=" else 0.0
    if left.parameters and right.parameters:
        if relation == "<=" and len(operators) < 2:
            return Inequality(left.parameters, right.parameters, max(operators, default="+"))
        if not operators:
            return NearlyEqual(left.parameters[0], right.parameters[0], slack)
    elif (parameters := left.parameters or right.parameters) and "*" not in operators:
        number, most = left.number + right.number, float(len(parameters))
        if relation == "<=":
            return Range(parameters, 0.0, number) if left.parameters else Range(parameters, number, most)
        if not (0 <= number <= most and 0 <= slack <= 1):
            raise ModelError("a probability and its tolerance lie between 0 and 1")
        return Range(parameters, max(0.0, round(number - slack, 15)), min(most, round(number + slack, 15)))
    raise ModelError("compare a probability or a sum with a number, two probabilities, two sums or two products")


def _side(line: Line, theory: Theory) -> _Side:
    if line.peek().kind == "number" or line.sees("-"):
        return _Side((), number=line.number())
    first = _parameter(line, theory)
    if operator := line.accept("+", "*"):
        return _Side((first, *line.separated(lambda: _parameter(line, theory), operator)), operator)
    return _Side((first,))


def _parameter(line: Line, theory: Theory) -> Parameter:
    at = line.here
    if not (line.accept("p") and line.accept("(")):
        line.fail("a number or a probability, as in P(Type=EJA | Intention=Jamming)")
    variable = resolve(line.name("a variable"), theory.variables)
    inputs = theory.variables[variable].inputs if variable in theory.variables else {}

    def given() -> Given:
        label = resolve(line.name("a parent"), inputs)
        return Given(label, _state(line, theory, inputs[label].variable if label in inputs else ""))

    state = _state(line, theory, variable)
    conditions = line.separated(given) if line.accept("|") else ()
    line.expect(")")
    return Parameter(variable, state, conditions, at=at)


def _state(line: Line, theory: Theory, variable: str) -> str:
    """Read what follows a variable's name. Its arguments say nothing, since all its instances share one table."""
    if line.sees("("):
        line.bracketed(lambda: line.raw(",", ")") or line.fail("an argument"))
    states = domain_of(theory, variable).states
    if "true" in states and line.sees("|", ",", ")"):
        return "true"
    line.expect("=", "is")
    name = line.string() if line.peek().kind == "string" else line.raw("|", ",", ")") or line.fail("a state")
    return resolve(theory.names.canonical(name), states)


def parameter_text(parameter: Parameter) -> str:
    conditions = ", ".join(f"{name_text(each.parent)}={name_text(each.state)}" for each in parameter.conditions)
    return f"P({name_text(parameter.variable)}={name_text(parameter.state)}{conditions and ' | '}{conditions})"


def constraint_text(constraint: Constraint) -> str:
    def side(parameters: Iterable[Parameter], operator: str = "+") -> str:
        return f" {operator} ".join(map(parameter_text, parameters))

    match constraint:
        case Range(parameters, low, high):
            return f"{number_text(low)} <= {side(parameters)} <= {number_text(high)}"
        case NearlyEqual(left, right, tolerance):
            return f"{parameter_text(left)} ~= {parameter_text(right)} within {number_text(tolerance)}"
        case Inequality(lesser, greater, operator):
            return f"{side(lesser, operator)} <= {side(greater, operator)}"
    raise TypeError(constraint)
