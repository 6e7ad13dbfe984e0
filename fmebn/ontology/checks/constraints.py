"""Checks each constraint by itself. Whether constraints agree with each other is for the learner to say."""

from collections.abc import Iterable, Iterator

from fmebn.errors import Problem, unknown
from fmebn.ontology.constraints import Constraint, Inequality, NearlyEqual, Parameter, Range
from fmebn.ontology.theory import Theory


def check_constraints(theory: Theory, constraints: Iterable[Constraint]) -> list[Problem]:
    problems = []
    for constraint in constraints:
        if fault := _fault(constraint):
            problems.append(Problem(fault, constraint.at))
        for parameter in constraint.find(Parameter):
            problems += [Problem(fault, parameter.at or constraint.at) for fault in _unknowns(theory, parameter)]
    return problems


def _fault(constraint: Constraint) -> str | None:
    match constraint:
        case Range(parameters, low, high) if not (0 <= low <= len(parameters) and 0 <= high <= len(parameters)):
            return "the bounds of a probability lie between 0 and 1"
        case Range(_, low, high) if low > high:
            return f"this range is empty: {low:g} is more than {high:g}"
        case NearlyEqual(_, _, tolerance) if not 0 <= tolerance <= 1:
            return "a tolerance lies between 0 and 1"
        case Range((), _, _) | Inequality((), _, _) | Inequality(_, (), _):
            return "a side of this constraint has no probability"
        case Inequality(_, _, operator) if operator not in ("+", "*"):
            return unknown("operator", operator, "+*")
        case Inequality(lesser, greater, "*") if max(len(lesser), len(greater)) > 2:
            return "a product has at most two factors"
    return None


def _unknowns(theory: Theory, parameter: Parameter) -> Iterator[str]:
    if (resident := theory.variables.get(parameter.variable)) is None:
        yield unknown("variable", parameter.variable, theory.variables)
        return
    named = [(parameter.variable, parameter.state)]
    for given in parameter.conditions:
        if given.parent in resident.inputs:
            named.append((resident.inputs[given.parent].variable, given.state))
        else:
            yield unknown(f"parent of {resident.name}", given.parent, resident.inputs)
    if len({given.parent for given in parameter.conditions}) < len(parameter.conditions):
        yield f"a parent of {resident.name} is given twice"
    for variable, state in named:
        if variable in theory.domains and state not in theory.domains[variable].states:
            yield unknown(f"state of {variable}", state, theory.domains[variable].states)
