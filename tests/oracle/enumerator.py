"""Grounds a whole theory and multiplies out its joint distribution, as literally as the definitions allow.

It reads the parsed values of a document, and shares no logic with the grounder, the store or the engine.
"""

import itertools
import math
import operator
from functools import reduce

import numpy as np

from fmebn.ontology import distributions as d
from fmebn.ontology import evidence as e
from fmebn.ontology import expressions as x
from fmebn.ontology import statements as s

AND = {"min": min, "product": operator.mul, "lukasiewicz": lambda a, b: max(0.0, round(a + b - 1, 14))}
OR = {"min": max, "product": lambda a, b: 1 - (1 - a) * (1 - b), "lukasiewicz": lambda a, b: min(1.0, a + b)}
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "min": min,
    "max": max,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ADVERBS = {"very": 0.9, "comparatively": 0.8, "somewhat": 0.5, "slightly": 0.3}


class Asked(Exception):
    """A row cannot be computed until this atom has a state."""


class World(dict):
    def __missing__(self, atom):
        raise Asked(atom)


class Enumeration:
    """`joint` has one axis for each of `atoms`, and includes the findings' weights; `prior` leaves them out."""

    def __init__(self, document):
        self.theory = theory = document.theory
        said = list(document.statements())
        self.members = {
            kind.name: dict.fromkeys(map(str, range(kind.first, kind.last + 1)), 1.0) if kind.ordered else {}
            for kind in theory.types
        }
        for each in said:
            if isinstance(each, s.Member):
                self.members[each.type][each.entity] = each.degree
        self.facts = {(each.relation, each.arguments): each.degree for each in said if isinstance(each, s.Fact)}
        self.homes = {
            r.name: (f, r, {v.name: v.type for v in f.variables}) for f in theory.fragments for r in f.residents
        }
        self.atoms = [
            (name, arguments)
            for name, (_, resident, types) in self.homes.items()
            for arguments in itertools.product(*(self.members[types[each]] for each in resident.arguments))
        ]
        self.weights = {
            (each.variable, each.arguments): self.finding(each) for each in said if isinstance(each, s.Finding)
        }
        self.crisp = {a: self.states(a[0])[w.argmax()] for a, w in self.weights.items() if np.count_nonzero(w) == 1}
        self.shape = [len(self.states(name)) for name, _ in self.atoms]
        self.tables = {atom: self.table(atom) for atom in self.atoms}
        self.prior = reduce(operator.mul, self.tables.values())
        self.joint = reduce(operator.mul, (self.along(atom, w) for atom, w in self.weights.items()), self.prior)

    def marginal(self, atom):
        axis = self.atoms.index(atom)
        totals = self.joint.sum(axis=tuple(other for other in range(len(self.atoms)) if other != axis))
        return dict(zip(self.states(atom[0]), totals / totals.sum(), strict=True))

    def along(self, atom, vector):
        return np.reshape(vector, [-1 if other == atom else 1 for other in self.atoms])

    def states(self, name):
        resident = self.homes[name][1]
        if resident.entity_type:
            return sorted(entity for entity, degree in self.members[resident.entity_type].items() if degree)
        return [term.name for term in self.scale(name).terms] if resident.scale else list(resident.states)

    def scale(self, name):
        return next(each for each in self.theory.scales if each.name == self.homes[name][1].scale)

    def fuzzy(self, name, evidence):
        states = self.states(name)
        match evidence:
            case e.State(state):
                return [float(each == state) for each in states]
            case e.Excluded(state):
                return [float(each != state) for each in states]
            case e.Vector(weights):
                return [sum(w.value for w in weights if w.state == each) for each in states]
            case e.Words([word]):
                degree = ADVERBS[word.adverb]
                return [degree if each == word.state else (1 - degree) / (len(states) - 1) for each in states]
            case e.Reading(value):
                heights = {"falling": [1, 0], "triangle": [0, 1, 0], "rising": [0, 1]}
                return [np.interp(value, term.parameters, heights[term.shape]) for term in self.scale(name).terms]

    def fuzzy_set(self, name, evidence):
        degrees = self.fuzzy(name, evidence)
        return [each / max(degrees) for each in degrees] if isinstance(evidence, e.Words) else degrees

    def finding(self, finding):
        weights = np.array(self.fuzzy(finding.variable, finding.evidence))
        if not isinstance(finding.evidence, e.Likelihood):
            weights = weights**self.theory.exponent
        if isinstance(finding.evidence, e.Reading):
            weights = weights / [term.mass for term in self.scale(finding.variable).terms]
        return weights / weights.sum()

    def table(self, atom):
        """Try to compute a row; whenever that needs another atom's state, try again for each of its states."""

        def split(world):
            try:
                return self.along(atom, Local(self, atom, world).row())
            except Asked as asked:
                (other,) = asked.args
                states = self.states(other[0])
                return sum(
                    self.along(other, [each == state for each in states]) * split(World(world | {other: state}))
                    for state in states
                )

        return split(World())


class Local:
    """One ground node in one (partly known) world."""

    def __init__(self, whole, atom, world):
        self.whole, self.world, self.name = whole, world, atom[0]
        self.fragment, self.resident, self.types = whole.homes[self.name]
        self.own = dict(zip(self.resident.arguments, atom[1], strict=True))
        self.states = whole.states(self.name)
        tnorm = self.resident.tnorm or whole.theory.tnorm
        self.both, self.either = AND[tnorm], OR[tnorm]

    def row(self):
        members, free = self.whole.members, [name for name in self.types if name not in self.own]
        graded = []
        for values in itertools.product(*(members[self.types[name]] for name in free)):
            binding = self.own | dict(zip(free, values, strict=True))
            degrees = [members[self.types[name]][entity] for name, entity in binding.items()]
            degrees += [self.context(formula, binding, None) for formula in self.fragment.context]
            graded.append((reduce(self.both, degrees, 1.0), binding))
        graded = sorted((each for each in graded if each[0] > 0), key=lambda each: -each[0])
        levels = [degree for degree, _ in graded] + [0.0]
        row = np.zeros(len(self.states))
        if levels[0] < 1:
            default = self.resident.default or self.resident.distribution or d.UNIFORM
            while isinstance(default, d.Cases | d.Table):
                default = default.otherwise
            row += (1 - levels[0]) * self.distribution(default, [])
        for count in range(1, len(levels)):
            if levels[count - 1] > levels[count]:
                row += (levels[count - 1] - levels[count]) * self.local([binding for _, binding in graded[:count]])
        return row

    def entity(self, argument, binding):
        if isinstance(argument, x.Entity):
            return argument.name
        if not argument.previous:
            return binding[argument.name]
        before = str(int(binding[argument.name]) - 1)
        return before if before in self.whole.members[self.types[argument.name]] else None

    def ground(self, arguments, binding):
        return tuple(self.entity(each, binding) for each in arguments)

    def context(self, formula, binding, unknown):
        opposite = None if unknown is None else 1 - unknown
        match formula:
            case x.Takes(variable, arguments, outcome):
                atom = (variable, self.ground(arguments, binding))
                if None in atom[1]:
                    return 0.0
                if unknown is None:
                    return float(self.world[atom] == self.entity(outcome, binding))
                return (
                    float(self.whole.crisp[atom] == self.entity(outcome, binding))
                    if atom in self.whole.crisp
                    else unknown
                )
            case x.Known(operand):
                return self.context(operand, binding, 0.0)
            case x.Not(operand):
                return 1 - self.context(operand, binding, opposite)
            case x.Hedge(operand, power):
                return self.context(operand, binding, unknown) ** power
            case x.And(operands) | x.Or(operands):
                join = self.both if isinstance(formula, x.And) else self.either
                return reduce(join, [self.context(each, binding, unknown) for each in operands])
            case x.Implies(premise, conclusion):
                return max(1 - self.context(premise, binding, opposite), self.context(conclusion, binding, unknown))
            case x.Quantified([variable], operand):
                pairs = [
                    (degree, self.context(operand, binding | {variable.name: entity}, unknown))
                    for entity, degree in self.whole.members[variable.type].items()
                ]
                if isinstance(formula, x.Exists):
                    return max((self.both(*pair) for pair in pairs), default=0.0)
                return min((max(1 - degree, value) for degree, value in pairs), default=1.0)
        return self.value(formula, [binding])

    def local(self, active):
        resident = self.resident
        first = any(None in self.ground(parent.arguments, active[0]) for parent in resident.parents)
        row = self.distribution((first and resident.initially) or resident.distribution or d.UNIFORM, active)
        support = np.zeros(len(row))
        for rule in resident.rules:
            strength = rule.weight * self.value(rule.antecedent, active)
            support = np.maximum(
                support, [self.both(strength, each) for each in self.whole.fuzzy_set(self.name, rule.consequent)]
            )
        height = support.max()
        return (1 - height) * row + height * row * support / (row @ support) if height else row

    def parent(self, label, active):
        """Return a parent's variable and state. Every active binding must agree on which node that is."""
        parent = next(each for each in self.resident.parents if label == (each.alias or each.variable))
        (arguments,) = {self.ground(parent.arguments, binding) for binding in active}
        return parent.variable, None if None in arguments else self.world[parent.variable, arguments]

    def crowd(self, over, active):
        """Split the active bindings by the values that they give the variables ranged over."""
        groups = {}
        for binding in active:
            groups.setdefault(tuple(binding[name] for group in over for name in group.names), []).append(binding)
        return list(groups.values())

    def value(self, expression, active, earlier=None):
        match expression:
            case x.Number(number) | x.Truth(number):
                return float(number)
            case x.Earlier(state):
                return earlier[state]
            case x.Holds(relation, arguments):
                return self.whole.facts.get((relation, self.ground(arguments, active[0] if active else self.own)), 0.0)
            case x.Same(left, right):
                return float(self.entity(left, active[0]) == self.entity(right, active[0]))
            case x.Is(label, description):
                variable, state = self.parent(label, active)
                return (
                    0.0
                    if state is None
                    else self.whole.fuzzy_set(variable, description)[self.whole.states(variable).index(state)]
                )
            case x.Refers(label, outcome):
                return float(self.parent(label, active)[1] == self.entity(outcome, active[0]))
            case x.DegreeOf(operand):
                return self.value(operand, active)
            case x.Not(operand):
                return 1 - self.value(operand, active)
            case x.Hedge(operand, power):
                return self.value(operand, active) ** power
            case x.And(operands) | x.Or(operands):
                return reduce(
                    self.both if isinstance(expression, x.And) else self.either,
                    [self.value(each, active) for each in operands],
                )
            case x.Arithmetic(sign, operands):
                return reduce(OPERATORS[sign], [self.value(each, active, earlier) for each in operands])
            case x.Comparison(sign, left, right):
                return float(OPERATORS[sign](self.value(left, active), self.value(right, active)))
            case x.Aggregate(kind, over, operand):
                values = [self.value(operand, member) for member in self.crowd(over, active)]
                return {"any": max, "all": min, "count": sum, "share": np.mean}[kind](values) if values else 0.0
        raise TypeError(expression)

    def distribution(self, distribution, active):
        match distribution:
            case d.Row(entries, rest):
                given = {}
                for entry in entries:
                    given[entry.state] = self.value(entry.probability, active, given)
                share = max(0, 1 - sum(given.values())) / max(1, len(self.states) - len(given)) if rest else 0.0
                row = np.array([given.get(state, share) for state in self.states])
            case d.Cases(branches, otherwise):
                chosen = next((branch.then for branch in branches if self.value(branch.condition, active)), otherwise)
                return self.distribution(chosen, active)
            case d.Table(parents, states, rows, otherwise):
                actual = [self.parent(label, active)[1] for label in parents]
                for each in rows:
                    if all(wanted in ("", state) for wanted, state in zip(each.when, actual, strict=True)):
                        row = np.array([each.probabilities[states.index(state)] for state in self.states])
                        break
                else:
                    return self.distribution(otherwise, active)
            case d.NoisyMax(causes, leak):
                rising = slice(None, None, -1 if self.states == ["true", "false"] else 1)
                draws = [
                    cause.effect
                    for cause in causes
                    for member in self.crowd(cause.over, active)
                    if self.value(cause.condition, member)
                ]
                at_most = math.prod(
                    (self.distribution(each, active)[rising].cumsum() for each in [*draws, leak] if each),
                    start=np.ones(len(self.states)),
                )
                row = np.diff(at_most, prepend=0)[rising]
        return row / row.sum()
