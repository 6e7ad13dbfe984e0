"""Checks one variable: its signature, its parents, its rows and its rules."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fmebn import limits
from fmebn.errors import Problem, unknown
from fmebn.ontology.checks.formulas import LocalScope, evidence_faults
from fmebn.ontology.distributions import ANY_STATE, Cases, Distribution, NoisyMax, Row, Table, TableRow
from fmebn.ontology.evaluation import Evaluation
from fmebn.ontology.evidence import Degrees, State
from fmebn.ontology.expressions import Aggregate, DegreeOf
from fmebn.ontology.theory import Fragment, Resident, Theory
from fmebn.rows import row_fault, valid_rows


def check_resident(theory: Theory, fragment: Fragment, resident: Resident) -> Iterator[Problem]:
    scope = LocalScope(theory, fragment.types, resident.at, fragment, resident)
    if faults := list(_signature(scope)):
        yield from faults
        return
    for distribution in (resident.distribution, resident.initially, resident.default):
        if distribution:
            yield from _distribution(scope, distribution)
    if resident.initially and not any(parent.looks_back for parent in resident.parents):
        yield scope.problem("'initially' needs a parent with a 'prev' argument", resident.initially)
    for rule in resident.rules:
        yield from scope.condition(rule.antecedent, fuzzy=True)
        yield from evidence_faults(theory, resident.name, rule.consequent, rule.at or resident.at)
        if isinstance(rule.consequent, Degrees) and max((w.value for w in rule.consequent.weights), default=1) < 1:
            yield scope.problem("a rule's conclusion must give some state the degree 1; lower its weight instead", rule)
        if not 0 <= rule.weight <= 1:
            yield scope.problem("a rule's weight lies between 0 and 1", rule)
    if resident.rules and resident.find(NoisyMax):
        yield scope.problem(
            "rules cannot reshape noisy_or or noisy_max; write 1 - (1 - p) ^ count(...)", resident.rules[0]
        )


def _signature(scope: LocalScope) -> Iterator[Problem]:
    theory, resident = scope.theory, scope.resident
    for name in resident.arguments:
        if name not in scope.types:
            yield scope.problem(unknown("ordinary variable", name, scope.types), resident)
    kind = resident.scale or resident.entity_type
    if kind and kind not in (theory.scale_named if resident.scale else theory.type_named):
        yield scope.problem(
            unknown("scale or entity type", kind, [*theory.scale_named, *theory.type_named, "bool"]), resident
        )
    elif bool(resident.states) + bool(resident.scale) + bool(resident.entity_type) != 1:
        yield scope.problem(f"{resident.name} needs states, a scale or an entity type, and only one of them", resident)
    for parent in resident.parents:
        yield from scope.call(parent.variable, theory.variables, "variable", parent.arguments, parent)
        if resident.inputs[parent.label] is not parent:
            yield scope.problem(f"two parents are called {parent.label}; give one an alias with 'as'", parent)


def _distribution(scope: LocalScope, distribution: Distribution) -> Iterator[Problem]:
    match distribution:
        case Row():
            yield from _row(scope, distribution)
        case Cases(branches, otherwise):
            for branch in branches:
                yield from scope.condition(branch.condition, fuzzy=False)
                yield from _distribution(scope, branch.then)
            yield from _distribution(scope, otherwise)
        case Table():
            yield from _table(scope, distribution)
            if distribution.otherwise:
                yield from _distribution(scope, distribution.otherwise)
        case NoisyMax(causes, leak):
            for cause in causes:
                yield from scope.crowd(cause.over, cause.condition, cause, fuzzy=False)
            for row in [cause.effect for cause in causes] + ([leak] if leak else []):
                yield from _row(scope, row)
                if not _is_constant(row):
                    yield scope.problem("the rows of noisy_or and noisy_max are constants", row)


def _is_constant(row: Row) -> bool:
    return not any(isinstance(part, Aggregate | DegreeOf) for part in row.walk())


def _states(scope: LocalScope, states: list[str], owner: Distribution) -> list[Problem]:
    name = scope.resident.name
    faults = [p for state in states for p in evidence_faults(scope.theory, name, State(state), owner.at or scope.at)]
    if len(set(states)) < len(states):
        faults.append(scope.problem(f"a state of {name} is listed twice", owner))
    return faults


def _row(scope: LocalScope, row: Row) -> list[Problem]:
    listed = [entry.state for entry in row.entries]
    faults = _states(scope, listed, row)
    for number, entry in enumerate(row.entries):
        faults += replace(scope, earlier=tuple(listed[:number])).quantity(entry.probability)
    if faults or not _is_constant(row):
        return faults
    domain = scope.theory.domains[scope.resident.name]
    if scope.resident.entity_type:
        domain = domain._replace(states=(*listed, ""))
    found = row_fault(Evaluation(domain).row(row))
    return [scope.problem(f"this row of {scope.resident.name} {found[1]}", row)] if found else []


def _table(scope: LocalScope, table: Table) -> list[Problem]:
    theory, name = scope.theory, scope.resident.name
    faults = _states(scope, list(table.states), table)
    faults += [problem for label in table.parents for problem in scope.parent(label, table)]
    if len(set(table.parents)) < len(table.parents):
        faults.append(scope.problem("a parent heads two columns", table))
    for row in table.rows:
        if len(row.when) != len(table.parents) or len(row.probabilities) != len(table.states):
            expected = f"{len(table.parents)} states and then {len(table.states)} probabilities"
            faults.append(scope.problem(f"{_label(row)} of {name} needs {expected}", row))
    if faults:
        return faults
    numbers = np.array([row.probabilities for row in table.rows], np.float64).reshape(
        len(table.rows), len(table.states)
    )
    for bad in np.flatnonzero(~valid_rows(numbers)).tolist():
        if found := row_fault(numbers[bad]):
            faults.append(scope.problem(f"{_label(table.rows[bad])} of {name} {found[1]}", table.rows[bad]))

    axes = []
    for column, label in enumerate(table.parents):
        parent = theory.variables[scope.resident.inputs[label].variable]
        others = (*dict.fromkeys(row.when[column] for row in table.rows if row.when[column]), "any other entity")
        axes.append((parent.name, theory.domains[parent.name].states or others))
    return faults + _coverage(scope, table, axes)


def _coverage(scope: LocalScope, table: Table, axes: list[tuple[str, tuple[str, ...]]]) -> list[Problem]:
    """Check that rows name real states, do not overlap and, unless there is an `else`, leave nothing out."""
    name, shape = scope.resident.name, [len(states) for _, states in axes]
    if math.prod(shape) * len(table.states) > limits.TABLE_CELLS or len(shape) > 60:
        return [scope.problem(f"the table of {name} is past the limit of {limits.TABLE_CELLS:,} cells", table)]
    owners = np.full(shape, -1, np.int32)
    faults = []
    for number, row in enumerate(table.rows):
        cells = list(zip(row.when, axes, strict=True))
        if strays := [
            unknown(f"state of {v}", s, states) for s, (v, states) in cells if s != ANY_STATE and s not in states
        ]:
            faults.append(scope.problem(strays[0], row))
            continue
        where = tuple(slice(None) if state == ANY_STATE else states.index(state) for state, (_, states) in cells)
        if (other := owners[where].max()) >= 0:
            faults.append(scope.problem(f"{_label(row)} of {name} overlaps {_label(table.rows[other])}", row))
        owners[where] = number
    if not faults and table.otherwise is None and owners.min() < 0:
        missing = [states[i] for (_, states), i in zip(axes, np.unravel_index(owners.argmin(), shape), strict=True)]
        faults.append(scope.problem(f"the table of {name} has no row ({', '.join(missing)}) and no 'else'", table))
    return faults


def _label(row: TableRow) -> str:
    return f"row ({', '.join(state or '*' for state in row.when)})"
