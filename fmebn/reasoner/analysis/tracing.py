"""The fuzzy steps behind an answer: from readings to weights, and from contexts and rules to table rows."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from fmebn.errors import TooLarge
from fmebn.ontology.evidence import Evidence, Likelihood, Reading, Stated, Words
from fmebn.ontology.text.phrases import description_text, expression_text
from fmebn.pictures.svg import neighbourhood
from fmebn.reasoner.analysis.explanation import Fuzzification, RowTrace
from fmebn.reasoner.grounding.situation import Situation
from fmebn.reasoner.grounding.ssfbn import SSFBN
from fmebn.reasoner.grounding.tables import local_of
from fmebn.reasoner.inference.beliefs import Belief

TRACED_NODES, TRACED_ROWS = 12, 4
"""The target and the nearest fuzzy nodes are traced, each in its most probable rows."""
SEARCHED_ROWS = 256
"""In a larger table, the one row traced has each parent in its own most probable state."""
TRACED_MEMBERS = 500


def fuzzifications(network: SSFBN) -> Iterator[Fuzzification]:
    for number, seen in network.observations.items():
        domain = network.domains[network.atoms[number].variable]
        degrees = domain.memberships(seen.evidence)
        if not isinstance(seen.evidence, Likelihood | Stated) and (seen.state is None or _is_vague(seen.evidence)):
            by_state = (dict(zip(domain.states, each, strict=True)) for each in (degrees, seen.weights))
            yield Fuzzification(network.case.said(number), *by_state)


def _is_vague(evidence: Evidence) -> bool:
    return isinstance(evidence, Reading | Words)


def row_traces(network: SSFBN, situation: Situation, beliefs: Sequence[Belief]) -> Iterator[RowTrace]:
    target = network.numbers[network.targets[0]]
    nearest = [n for n in neighbourhood([target], network.arcs, len(network)) if n < len(network.families)]
    traced = [n for n in nearest if n == target or _is_fuzzy(network, n)]
    for number in traced[:TRACED_NODES]:
        if len(network.families[number].shape.members or ()) <= TRACED_MEMBERS:
            parents = [network.numbers[parent] for parent in network.families[number].parents]
            for states, probability in _likeliest_rows(network, parents, beliefs):
                yield _trace(network, situation, number, states, probability)


def _is_fuzzy(network: SSFBN, number: int) -> bool:
    shape = network.families[number].shape
    graded = any(isinstance(member.degree, float) and member.degree < 1 for member in shape.members or ())
    return graded or (shape.members is not None and bool(shape.template.resident.rules))


def _likeliest_rows(
    network: SSFBN, parents: list[int], beliefs: Sequence[Belief]
) -> list[tuple[Sequence[int], float | None]]:
    if not parents:
        return [((), 1.0)]
    if math.prod(len(beliefs[parent]) for parent in parents) <= SEARCHED_ROWS:
        with suppress(TooLarge):
            table = network.case.joint(parents)
            rows = sorted(map(tuple, np.argwhere(table).tolist()), key=lambda row: -table[row])
            return [(row, float(table[row])) for row in rows[:TRACED_ROWS]]
    return [([beliefs[parent].states.index(beliefs[parent].best) for parent in parents], None)]


def _trace(
    network: SSFBN, situation: Situation, number: int, states: Sequence[int], probability: float | None
) -> RowTrace:
    """Average each step over the threshold of the context, as the table itself does."""
    family = network.families[number]
    local = local_of(family.shape.template, situation)
    resident, size = local.template.resident, len(local.domain.states)
    context, strengths, written, used = 0.0, np.zeros(len(resident.rules)), np.zeros(size), np.zeros(size)
    for length, evaluation, active in local.levels(family.shape, dict(enumerate(states))):
        used += length * local.rows(evaluation, active)
        written += length * evaluation.distribution(local.template.distribution if active else resident.fallback)
        if active:
            context += length
            strengths += length * np.array([evaluation.firing(rule) for rule in resident.rules])
    rules = [f"{expression_text(rule.antecedent)} -> {description_text(rule.consequent)}" for rule in resident.rules]
    return RowTrace(
        str(network.atoms[number]),
        {str(atom): network.domains[atom.variable].states[s] for atom, s in zip(family.parents, states, strict=True)},
        probability,
        context,
        tuple(zip(rules, strengths.tolist(), strict=True)),
        *(dict(zip(local.domain.states, row.tolist(), strict=True)) for row in (written, used)),
    )
