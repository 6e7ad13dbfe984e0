"""Writes names, expressions and statements, each as one line of `.mebn` text."""

import json
from collections.abc import Sequence

from fmebn.ontology.evidence import Evidence, Excluded, Reading, State, Vector, Words
from fmebn.ontology.expressions import (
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
)
from fmebn.ontology.names import written
from fmebn.ontology.statements import Expectation, Fact, Finding, Member, Order, Statement
from fmebn.ontology.text.findings import VECTORS
from fmebn.ontology.text.formulas import KEYWORDS

IMPLIES, OR, AND, NOT, COMPARISON, SUM, PRODUCT, POWER, PRIMARY = range(9)
_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "^": POWER}


def name_text(name: str) -> str:
    return _quoted(name) if name.lower() in KEYWORDS else written(name)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _label_text(name: str) -> str:
    """Write a name where a bare number would be read as a quantity."""
    return _quoted(name) if name.isdigit() else name_text(name)


def number_text(number: float) -> str:
    """Write the shortest digits that give the same float.

    >>> number_text(2.0), number_text(1e-300)
    ('2', '1e-300')
    """
    return repr(float(number)).removesuffix(".0")


def unit_text(unit: str) -> str:
    """Write a unit with the space before it, or nothing."""
    return unit and f" {unit if unit.replace('/', '').isalpha() else _quoted(unit)}"


def argument_text(argument: Argument) -> str:
    match argument:
        case Ordinary(name, previous):
            return "prev " * previous + name_text(name)
        case Entity(name):
            return written(name) if ":" in name else _quoted(name)
    raise TypeError(argument)


def arguments_text(arguments: Sequence[Argument]) -> str:
    return f"({', '.join(map(argument_text, arguments))})"


def groups_text(over: Sequence[Group]) -> str:
    return "; ".join(", ".join(map(name_text, group.names)) for group in over) + ": " if over else ""


def expression_text(expression: Expression, binding: int = IMPLIES) -> str:
    """Write an expression, in brackets if it binds less tightly than `binding`."""
    text, own = _expression(expression)
    return text if own >= binding else f"({text})"


def _expression(expression: Expression) -> tuple[str, int]:
    text = expression_text
    match expression:
        case Truth(holds):
            return str(holds).lower(), PRIMARY
        case Number(value):
            return number_text(value), PRIMARY if value >= 0 else PRODUCT
        case Earlier(state):
            return _label_text(state), PRIMARY
        case Holds(relation, arguments):
            return _label_text(relation) + arguments_text(arguments), PRIMARY
        case Same(left, right):
            return f"{argument_text(left)} = {argument_text(right)}", COMPARISON
        case Not(Same(left, right)):
            return f"{argument_text(left)} != {argument_text(right)}", COMPARISON
        case Takes(variable, arguments, Entity("true")):
            return _label_text(variable) + arguments_text(arguments), PRIMARY
        case Takes(variable, arguments, Entity(state)):
            return f"{_label_text(variable)}{arguments_text(arguments)} is {name_text(state)}", COMPARISON
        case Takes(variable, arguments, outcome):
            return f"{argument_text(outcome)} = {name_text(variable)}{arguments_text(arguments)}", COMPARISON
        case Is(parent, State("true")):
            return _label_text(parent), PRIMARY
        case Is(parent, description):
            several = isinstance(description, Words) and len(description.words) > 1
            phrase = description_text(description)
            return f"{_label_text(parent)} is {f'({phrase})' if several else phrase}", COMPARISON
        case Refers(parent, outcome):
            return f"{_label_text(parent)} = {argument_text(outcome)}", COMPARISON
        case Not(operand):
            return f"not {text(operand, NOT)}", NOT
        case Known(operand):
            return f"known {text(operand, NOT)}", NOT
        case Quantified(variables, operand):
            declared = ", ".join(f"{name_text(each.name)}: {name_text(each.type)}" for each in variables)
            return (f"{'exists' if isinstance(expression, Exists) else 'forall'} {declared} ({text(operand)})", NOT)
        case Hedge(operand, power):
            return f"{text(operand, PRIMARY)} ^ {number_text(power)}", POWER
        case And(operands):
            return " and ".join(text(operand, NOT) for operand in operands), AND
        case Or(operands):
            return " or ".join(text(operand, AND) for operand in operands), OR
        case Implies(premise, conclusion):
            return f"{text(premise, OR)} implies {text(conclusion)}", IMPLIES
        case Aggregate(kind, over, operand):
            return f"{kind}({groups_text(over)}{text(operand)})", PRIMARY
        case DegreeOf(operand):
            return f"degree({text(operand)})", PRIMARY
        case Comparison(operator, left, right):
            return f"{text(left, SUM)} {operator} {text(right, SUM)}", COMPARISON
        case Arithmetic("min" | "max" as function, operands):
            return f"{function}({', '.join(map(text, operands))})", PRIMARY
        case Arithmetic(operator, (first, *others)):
            binding = _BINDING[operator]
            chained = operator != "^" and not (isinstance(first, Arithmetic) and first.operator == operator)
            parts = [text(first, binding if chained else binding + 1), *(text(each, binding + 1) for each in others)]
            return f" {operator} ".join(parts), binding
    raise TypeError(expression)


def _weights_text(vector: Vector) -> str:
    return "{" + ", ".join(f"{name_text(each.state)}: {number_text(each.value)}" for each in vector.weights) + "}"


def description_text(evidence: Evidence) -> str:
    """Write what follows `is` or `=`."""
    match evidence:
        case State(state):
            return name_text(state)
        case Excluded(state):
            return f"not {name_text(state)}"
        case Words(words):
            return " and ".join(f"{word.adverb} {name_text(word.state)}".lstrip() for word in words)
        case Reading(value, unit):
            return number_text(value) + unit_text(unit)
        case Vector():
            return _weights_text(evidence)
    raise TypeError(evidence)


def evidence_text(evidence: Evidence) -> str:
    """Write what follows the variable in a finding."""
    for keyword, kind in VECTORS.items():
        if type(evidence) is kind:
            return f"{keyword} {description_text(evidence)}"
    return f"{'=' if isinstance(evidence, State | Reading) else 'is'} {description_text(evidence)}"


def _call(name: str, arguments: Sequence[str]) -> str:
    return f"{name_text(name)}({', '.join(map(name_text, arguments))})"


def _to(degree: float) -> str:
    return "" if degree == 1 else f" to {number_text(degree)}"


def statement_text(statement: Statement) -> str:
    match statement:
        case Member(kind, entity, degree):
            return f"{name_text(kind)}: {name_text(entity)}{_to(degree)}"
        case Order(kind, entities):
            return f"order {name_text(kind)}: {', '.join(map(name_text, entities))}"
        case Fact(relation, arguments, degree):
            return _call(relation, arguments) + _to(degree)
        case Finding(variable, arguments, evidence):
            return f"{_call(variable, arguments)} {evidence_text(evidence)}"
        case Expectation(event, probability, tolerance):
            claim = f"{_call(event.variable, event.arguments)} is {description_text(event.evidence)}"
            return f"expect {claim} = {number_text(probability)} within {number_text(tolerance)}"
    raise TypeError(statement)
