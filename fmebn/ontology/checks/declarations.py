"""Checks a theory's declarations, and that its variables do not depend on themselves."""

import math
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

import pyoxigraph

from fmebn import limits
from fmebn.errors import Problem, unknown
from fmebn.ontology.checks.constraints import check_constraints
from fmebn.ontology.checks.formulas import Scope
from fmebn.ontology.checks.residents import check_resident
from fmebn.ontology.expressions import Ordinary, Takes, conjuncts
from fmebn.ontology.scales import Scale
from fmebn.ontology.theory import EntityType, Fragment, Resident, Theory
from fmebn.ontology.tnorms import TNORMS
from fmebn.ontology.values import Value


def check_theory(theory: Theory) -> list[Problem]:
    problems = [*_namespaces(theory), *_settings(theory)]
    residents = [resident for _, resident in theory.residents()]
    problems += repeated("entity type", ((kind.name, kind) for kind in theory.types))
    problems += repeated("scale", ((scale.name, scale) for scale in theory.scales))
    problems += repeated("fragment", ((fragment.name, fragment) for fragment in theory.fragments))
    problems += repeated(
        "relation or variable", [(r.name, r) for r in theory.relations] + [(r.name, r) for r in residents]
    )
    problems += [
        Problem(f"the degree of {a.word} must lie in 0..1", a.at) for a in theory.adverbs if not 0 <= a.degree <= 1
    ]
    for kind in theory.types:
        problems += _entity_type(theory, kind)
    for relation in theory.relations:
        problems += _types_exist(theory, relation.types, relation)
        if not relation.types or (relation.link and len(relation.types) > 2):
            problems.append(Problem("a relation has at least one argument, and a linked one at most two", relation.at))
    for scale in theory.scales:
        problems += [*_settings(scale), *repeated("term", ((term.name, term) for term in scale.terms))]
        if (gap := scale.gap()) is not None:
            problems.append(Problem(f"the terms of the scale {scale.name} leave a gap at {gap:g}", scale.at))
    for fragment in theory.fragments:
        problems += _fragment(theory, fragment)
    return problems + check_constraints(theory, theory.constraints) + cycle_in(theory)


def repeated(kind: str, named: Iterable[tuple[str, Value]]) -> Iterator[Problem]:
    first: dict[str, Value] = {}
    for name, value in named:
        if name in first:
            earlier = f"; the first is at {first[name].at}" if first[name].at and first[name] is not value else ""
            yield Problem(f"the {kind} {name} is defined twice{earlier}", value.at)
        first.setdefault(name, value)


def _namespaces(theory: Theory) -> Iterator[Problem]:
    for namespace, owner in [(theory.namespace, theory), *((e.namespace, e) for e in theory.imports if e.prefix)]:
        try:
            pyoxigraph.NamedNode(namespace + "name")
        except ValueError as error:
            yield Problem(f"<{namespace}> cannot be a namespace: {error}", owner.at)
    yield from repeated("prefix", ((each.prefix, each) for each in theory.imports if each.prefix))


def _settings(owner: Theory | Scale | Resident) -> Iterator[Problem]:
    if owner.exponent is not None and not 0 < owner.exponent < math.inf:
        yield Problem(f"the exponent of {owner.name} must be a positive number", owner.at)
    if owner.tnorm and owner.tnorm not in TNORMS:
        yield Problem(unknown("t-norm", owner.tnorm, TNORMS), owner.at)


def _types_exist(theory: Theory, names: Iterable[str], owner: Value) -> list[Problem]:
    return [
        Problem(unknown("entity type", n, theory.type_named), owner.at) for n in names if n not in theory.type_named
    ]


def _entity_type(theory: Theory, kind: EntityType) -> Iterator[Problem]:
    if kind.supertype:
        yield from _types_exist(theory, [kind.supertype], kind)
        if kind.name in theory.lineage(kind.supertype):
            yield Problem(f"{kind.name} is its own supertype", kind.at)
        elif any(theory.type_named[name].ordered for name in theory.lineage(kind.name)):
            yield Problem("an ordered type can have no supertype and no subtype", kind.at)
    if kind.first is not None and not 0 <= (kind.last or 0) - kind.first < limits.ORDERED_ENTITIES:
        yield Problem(f"the range of {kind.name} must rise, over at most {limits.ORDERED_ENTITIES:,} steps", kind.at)
    yield from repeated("entity", ((member, kind) for member in kind.members))


def _fragment(theory: Theory, fragment: Fragment) -> Iterator[Problem]:
    yield from repeated("ordinary variable", ((variable.name, variable) for variable in fragment.variables))
    for variable in fragment.variables:
        yield from _types_exist(theory, [variable.type], variable)
    scope = Scope(theory, fragment.types, fragment.at)
    for formula in fragment.context:
        yield from scope.context(formula)
    for resident in fragment.residents:
        yield from _settings(resident)
        yield from repeated(f"state of {resident.name}", ((state, resident) for state in resident.states))
        yield from repeated(f"argument of {resident.name}", ((name, resident) for name in resident.arguments))
        if theory.variables[resident.name] is resident:
            yield from check_resident(theory, fragment, resident)


def cycle_in(theory: Theory) -> list[Problem]:
    """Find a cycle that no choice of entities could break: each arc in it keeps all of the child's arguments.

    Recursion through a relation is checked when it is grounded.
    """
    arcs: dict[str, list[str]] = {}
    for fragment, resident in theory.residents():
        own = tuple(map(Ordinary, resident.arguments))
        inputs = [(parent.variable, parent.arguments) for parent in resident.parents]
        if resident.parents or resident.default:
            inputs += [
                (f.variable, f.arguments)
                for f, known in conjuncts(fragment.context)
                if isinstance(f, Takes) and not known
            ]
        arcs[resident.name] = [variable for variable, arguments in inputs if arguments == own]
    try:
        TopologicalSorter(arcs).prepare()
    except CycleError as error:
        cycle = error.args[1]
        return [Problem(f"these variables form a cycle: {' -> '.join(cycle)}", theory.variables[cycle[0]].at)]
    return []
