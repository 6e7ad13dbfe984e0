"""The classical fuzzy inference on membership vectors. It uses no probabilities, and changes nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fmebn.errors import ModelError, QueryError
from fmebn.ontology.evaluation import Evaluation, Input
from fmebn.ontology.evidence import Domain
from fmebn.ontology.expressions import Aggregate, Expression, Is, Refers
from fmebn.ontology.facts import Facts
from fmebn.ontology.names import Atom
from fmebn.ontology.tnorms import TNORMS
from fmebn.reasoner.grounding.families import Member
from fmebn.reasoner.grounding.grounder import Grounder


@dataclass(frozen=True, eq=False)
class Conclusion(Mapping[str, float]):
    """How far the rules support each state. These are degrees, and need not sum to 1."""

    domain: Domain
    degrees: dict[str, float]

    def __getitem__(self, state: str) -> float:
        return self.degrees[state]

    def __iter__(self) -> Iterator[str]:
        return iter(self.degrees)

    def __len__(self) -> int:
        return len(self.degrees)

    def __repr__(self) -> str:
        return f"Conclusion({self.degrees})"

    @property
    def centroid(self) -> float:
        """The centre of gravity of the union of the terms, each clipped at its degree."""
        if self.domain.scale is None:
            raise QueryError(f"{self.domain.variable} has no scale, so it has no defuzzified value")
        if not any(self.values()):
            raise QueryError(f"no rule of {self.domain.variable} fires, so there is nothing to defuzzify")
        return self.domain.scale.centroid(list(self.values()))


class _Matching(Evaluation):
    """Here an input's `state` is its membership vector, which matches a set as far as the two overlap."""

    def value(self, expression: Expression, earlier: Mapping[str, Any] | None = None) -> Any:
        if not isinstance(expression, Is | Refers):
            return super().value(expression, earlier)
        domain, memberships = self.inputs[expression.parent]
        crisp = Evaluation(self.domain, {expression.parent: Input(domain, np.arange(len(domain.states)))}, self.given)
        return float(TNORMS[self.domain.tnorm].both(np.array(memberships), crisp.value(expression)).max())


def conclude(grounder: Grounder, facts: Facts, atom: Atom) -> Conclusion:
    """Fire a variable's rules on the memberships of its parents' findings. A parent with no finding matches nothing.

    A rule fires no further than the context holds, and a member of a crowd counts as far as its binding does.
    """
    situation = grounder.situation(facts)
    grounder.require_entities(situation, [atom])
    (family,) = grounder.families.of(situation, atom.variable, [atom.arguments], {})
    domain, shape = situation.domain(atom.variable), family.shape
    template, rules = shape.template, shape.template.resident.rules
    if not rules:
        raise QueryError(f"{atom.variable} has no rules")
    if shape.members is None:
        return Conclusion(domain, dict.fromkeys(domain.states, 0.0))

    def observed(label: str, slot: int) -> Input:
        own = situation.domain(template.resident.inputs[label].variable)
        evidence = situation.findings(own.variable, [family.parents[slot].arguments])[0] if slot >= 0 else None
        return Input(own, [0.0] * len(own.states) if evidence is None else own.memberships(evidence))

    def degree(member: Member) -> float:
        if not isinstance(member.degree, float):
            raise QueryError(f"the context of {atom} is uncertain; max-min inference needs crisp findings on it")
        return member.degree

    holds = max(map(degree, shape.members), default=1.0)
    both = TNORMS[domain.tnorm].both
    given: dict[Any, Any] = dict(zip(template.constants, shape.constants, strict=True))
    for aggregate in (each for rule in rules for each in rule.find(Aggregate)):
        if aggregate.kind not in ("any", "all"):
            raise ModelError(f"max-min inference cannot {aggregate.kind}; a rule of {atom.variable} does", aggregate.at)
        values = []
        for member in (each for each in shape.members if each.crowd >= 0):
            crowd = template.crowds[member.crowd]
            if any(template.tallies[feed.tally].owner == aggregate for feed in crowd.feeds):
                inputs = {p.label: observed(p.label, slot) for p, slot in zip(crowd.parents, member.slots, strict=True)}
                match = _Matching(domain, inputs, dict(zip(crowd.constants, member.constants, strict=True))).value(
                    aggregate.operand
                )
                values.append(
                    both(degree(member), match) if aggregate.kind == "any" else max(1 - degree(member), match)
                )
        given[aggregate] = max(values) if aggregate.kind == "any" else min(values)
    matching = _Matching(domain, {label: observed(label, slot) for label, slot in shape.slots}, given)
    support = matching.support(rules, [rule.weight * min(holds, matching.value(rule.antecedent)) for rule in rules])
    return Conclusion(domain, dict(zip(domain.states, support.tolist(), strict=True)))
