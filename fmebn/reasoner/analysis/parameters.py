"""The sensitivity of a theory: each number written in it is one parameter, however many ground nodes use it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from typing import Any, NamedTuple, cast

from fmebn.errors import ModelError
from fmebn.ontology.distributions import Cases, Distribution, NoisyMax, Row, Rule, Table, TableRow
from fmebn.ontology.evaluation import Evaluation
from fmebn.ontology.evidence import Domain
from fmebn.ontology.expressions import Aggregate, Number
from fmebn.ontology.facts import Facts
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.theory import Resident, Theory
from fmebn.ontology.values import V, Value
from fmebn.progress import report
from fmebn.reasoner.analysis.sensitivity import Influence, Sensitivity, entry_name, focus, free_entries, step_of
from fmebn.reasoner.answers import Answers
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.grounding.ssfbn import SSFBN

NUDGE = 1e-4
"""The step of the central difference that gives a derivative, as a spread."""


class Parameter(NamedTuple):
    """A number between 0 and 1, the part of a resident that holds it, and that part with another number."""

    name: str
    value: float
    part: Value
    changed: Callable[[float], Value]


def theory_sensitivity(network: SSFBN, facts: Facts, state: str | None, spread: float) -> Sensitivity:
    """Answer the network's one query again with each parameter changed."""
    (belief,) = Answers(network, exact=True).values()
    theory, chosen = network.theory, focus(belief, state)
    used = {atom.variable for atom in network.atoms[: len(network.families)]}
    found = [
        (resident, parameter)
        for name, resident in theory.variables.items()
        if name in used
        for parameter in _parameters(resident, network.domains[name].states)
    ]

    def answer(resident: Resident, parameter: Parameter, move: float) -> float:
        changed = _with(theory, resident, parameter.part, parameter.changed(parameter.value + move))
        return Answers(Grounder(changed).ground(facts, network.targets), exact=True)[belief.name][chosen]

    influences = []
    for done, (resident, parameter) in enumerate(found):
        report("Varying parameters", done, len(found))
        step, nudge = step_of(parameter.value, spread), step_of(parameter.value, NUDGE)
        with suppress(ModelError):  # A number that cannot change alone, as its row would not sum to 1, is no parameter.
            ends = [answer(resident, parameter, move) for move in (-step, step)]
            slope = (answer(resident, parameter, nudge) - answer(resident, parameter, -nudge)) / (2 * nudge)
            influences.append(Influence(parameter.name, parameter.value, step, slope, *ends))
    return Sensitivity.of(belief, chosen, influences)


def _with(theory: Theory, resident: Resident, old: Value, new: Value) -> Theory:
    changed = _swapped(resident, old, new)
    fragments = (
        replace(fragment, residents=tuple(changed if each is resident else each for each in fragment.residents))
        for fragment in theory.fragments
    )
    return replace(theory, fragments=tuple(fragments))


def _swapped(whole: V, old: Value, new: Value) -> V:
    """Replace one part, by identity: an equal row in another branch is another parameter."""
    if whole is old:
        return cast(V, new)
    changes: dict[str, Any] = {}
    for name in (each.name for each in fields(whole)):
        content = getattr(whole, name)
        if isinstance(content, Value):
            changes[name] = _swapped(content, old, new)
        elif isinstance(content, tuple) and content and isinstance(content[0], Value):
            changes[name] = tuple(_swapped(each, old, new) for each in content)
    return replace(whole, **changes) if changes else whole


def _parameters(resident: Resident, states: Sequence[str]) -> Iterator[Parameter]:
    for part, label in ((resident.distribution, ""), (resident.initially, "initially"), (resident.default, "default")):
        yield from _in_distribution(resident.name, states, part, [label] if label else [])
    for number, rule in enumerate(resident.rules, 1):
        if 0 < rule.weight < 1:
            yield Parameter(f"weight of rule {number} of {resident.name}", rule.weight, rule, partial(_weighted, rule))


def _in_distribution(
    variable: str, states: Sequence[str], distribution: Distribution | None, when: list[str]
) -> Iterator[Parameter]:
    inside = partial(_in_distribution, variable, states)
    match distribution:
        case Row():
            yield from _in_row(variable, states, distribution, ", ".join(when))
        case Cases(branches, otherwise):
            for branch in branches:
                yield from inside(branch.then, [*when, expression_text(branch.condition)])
            yield from inside(otherwise, [*when, "else"])
        case Table(parents, columns, rows, otherwise):
            for row in rows:
                tests = [f"{parent} = {state}" for parent, state in zip(parents, row.when, strict=True) if state]
                numbers = _normalised(row.probabilities)
                for place in free_entries(numbers):
                    name = entry_name(variable, columns[place], ", ".join([*when, *tests]))
                    yield Parameter(name, numbers[place], row, partial(_table_row, row.when, numbers, place))
            yield from inside(otherwise, [*when, "else"])
        case NoisyMax(causes, leak):
            for cause in causes:
                yield from inside(cause.effect, [*when, f"cause {expression_text(cause.condition)}"])
            yield from inside(leak, [*when, "leak"])


def _in_row(variable: str, states: Sequence[str], row: Row, condition: str) -> Iterator[Parameter]:
    if all(isinstance(entry.probability, Number) for entry in row.entries):
        numbers = _normalised(Evaluation(Domain(variable, tuple(states))).row(row).tolist())
        for place in free_entries(numbers):
            name = entry_name(variable, states[place], condition)
            yield Parameter(name, numbers[place], row, partial(_row, states, numbers, place))
        return
    for entry in row.entries:
        formula = f"{entry_name(variable, entry.state, condition)} = {expression_text(entry.probability)}"
        for number in entry.probability.walk(lambda each: not isinstance(each, Aggregate)):
            if isinstance(number, Number) and 0 < number.value < 1:
                yield Parameter(f"{number.value:g} in [{formula}]", number.value, number, Number)


def _normalised(numbers: Sequence[float]) -> list[float]:
    total = sum(numbers)
    return [number / total for number in numbers]


def _covaried(numbers: Sequence[float], place: int, value: float) -> tuple[float, ...]:
    scale = (1 - value) / (1 - numbers[place])
    return tuple(value if other == place else number * scale for other, number in enumerate(numbers))


def _row(states: Sequence[str], numbers: Sequence[float], place: int, value: float) -> Row:
    return Row.of(states, _covaried(numbers, place, value))


def _table_row(when: tuple[str, ...], numbers: Sequence[float], place: int, value: float) -> TableRow:
    return TableRow(when, _covaried(numbers, place, value))


def _weighted(rule: Rule, weight: float) -> Rule:
    return replace(rule, weight=weight)
