"""Makes samples: many cases of a small network where entities stand alone, and otherwise one of a large network."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from fmebn.errors import FmebnError, ImpossibleFindings, ModelError, Problem, QueryError
from fmebn.ontology.evidence import Reading
from fmebn.ontology.expressions import Ordinary
from fmebn.ontology.facts import Facts
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.grounding.ssfbn import finding_text
from fmebn.reasoner.grounding.tables import Tables
from fmebn.reasoner.inference.arrays import Floats, Ints
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import Evidence, clash
from fmebn.reasoner.learning.blanks import Blanks, dense_table, depends_on_states_alone
from fmebn.reasoner.learning.columns import Columns
from fmebn.reasoner.learning.expectation import UNKNOWN, Sample
from fmebn.reasoner.scoring.weights import LIKELIHOODS, weight_rows

ColumnReader = Callable[[str], Mapping[str, Any]]
"""Given a variable, returns what each text in its column says: a finding's content, None, or a `ModelError`."""
MOST_FAULTS = 100
"""The different bad texts of one column that are reported."""


class _Chains(Tables):
    """A dense table would mix the rows that a graded context chooses between. A chain keeps them apart."""

    dense_cells = 0


def ground_sample(blanks: Blanks, facts: Facts, atoms: Sequence[Atom]) -> Sample:
    """Return one case: the network of the findings on `atoms`, in which the instances of a variable share a table."""
    network = Grounder(blanks.tagged, _Chains()).ground(facts, (), atoms)
    for node, seen in network.observations.items():
        if type(seen.evidence) not in LIKELIHOODS:
            raise QueryError(
                f"{finding_text(network.atoms[node], seen)} is not a likelihood, so it cannot be learnt from"
            )
    observed, weights = network.evidence
    states = np.full((len(network.layout), 1), UNKNOWN)
    states[list(observed), 0] = list(observed.values())

    def impossible(_: int, evidence: Evidence) -> FmebnError:
        guilty = clash(network.layout, evidence)
        return ImpossibleFindings.among([finding_text(network.atoms[n], network.observations[n]) for n in guilty])

    rows = {node: np.array([own]) for node, own in weights.items()}
    return Sample(network.layout, blanks.places(network.layout), states, rows, network.name_of, impossible)


def stored_sample(blanks: Blanks, facts: Facts, findings: Mapping[str, Mapping[Arguments, Any]]) -> Sample:
    """Return the sample of these findings, which are by variable and then by arguments."""
    return _separate_cases(blanks, facts, findings) or ground_sample(
        blanks, facts, [Atom(name, arguments) for name, own in findings.items() for arguments in sorted(own)]
    )


def _separate_cases(blanks: Blanks, facts: Facts, findings: Mapping[str, Mapping[Arguments, Any]]) -> Sample | None:
    """Return a case for each tuple of entities, if grounding would give every one the same network of its own."""
    theory = blanks.theory
    variables = single_instances(theory, list(findings))
    if not (variables and share_nothing(theory, variables)):
        return None
    if any(len(theory.homes[name].types) != len(theory.signatures[name]) for name in variables):
        return None
    subjects, situation = sorted(set().union(*findings.values())), Grounder(theory).situation(facts)
    for kind, entities in zip(theory.signatures[variables[0]], zip(*subjects, strict=True), strict=True):
        if min(situation.memberships(kind, entities)) < 1:
            return None
    weighed = {
        name: (
            weight_rows(theory.domains[name], [_plain(own.get(each)) for each in subjects]),
            np.arange(len(subjects)),
        )
        for name, own in findings.items()
    }
    if any(np.isnan(rows).any() for rows, _ in weighed.values()):
        return None  # Grounding says what is wrong with the finding.

    def impossible(case: int, guilty: Sequence[str]) -> FmebnError:
        subject = subjects[case]
        return ImpossibleFindings.among(
            [statement_text(Finding(name, subject, findings[name][subject])) for name in guilty]
        )

    return _cases(blanks, variables, weighed, impossible)


def single_instances(theory: Theory, variables: Sequence[str]) -> list[str] | None:
    """Return the variables and their ancestors, if one instance of each makes a whole network."""
    found = list(variables)
    for name in found:
        resident = theory.variables[name]
        parents = [parent.variable for parent in resident.parents]
        if resident.entity_type or len(set(parents)) < len(parents) or not depends_on_states_alone(resident):
            return None
        if any(parent.looks_back for parent in resident.parents):
            return None
        found += [parent for parent in parents if parent not in found]
    try:
        TopologicalSorter(
            {name: [each.variable for each in theory.variables[name].parents] for name in found}
        ).prepare()
    except CycleError:
        return None
    return found


def share_nothing(theory: Theory, variables: Sequence[str]) -> bool:
    """Whether the instances of these variables for one tuple of entities never meet those for another."""
    residents = [theory.variables[name] for name in variables]
    return (
        len({theory.signatures[name] for name in variables}) == 1
        and not any(theory.homes[name].context for name in variables)
        and all(p.arguments == tuple(map(Ordinary, each.arguments)) for each in residents for p in each.parents)
    )


def table_sample(
    blanks: Blanks, variables: Sequence[str], columns: Columns, headers: Mapping[str, str], read: ColumnReader
) -> Sample:
    """Return a case for each row. `variables` come from `single_instances`, and `headers` names their columns."""
    weighed: dict[str, tuple[Floats, Ints]] = {}
    problems: list[Problem] = []
    for name, header in headers.items():
        texts, codes, found = columns.texts.columns[header], columns.codes[header], read(name)
        said = [found[text] for text in texts]
        rows = weight_rows(blanks.theory.domains[name], list(map(_plain, said)))
        for code in np.flatnonzero(np.isnan(rows[:, 0]))[:MOST_FAULTS]:
            error = said[code]
            cause = error.problems[0].message if isinstance(error, ModelError) else "this is not a likelihood"
            # A frame may list categories that it never uses.
            problems += [
                Problem(f"{header}: {cause}", columns.texts.at(row)) for row in np.flatnonzero(codes == code)[:1]
            ]
        weighed[name] = rows, codes
    if problems:
        raise ModelError(sorted(problems, key=lambda problem: problem.at or ()))

    def impossible(case: int, guilty: Sequence[str]) -> FmebnError:
        named = [headers[name] for name in guilty]
        error = ImpossibleFindings.among([f"{h} = {columns.texts.columns[h][columns.codes[h][case]]}" for h in named])
        error.problems = tuple(error.located(columns.texts.at(case)))
        return error

    return _cases(blanks, variables, weighed, impossible)


def _cases(
    blanks: Blanks,
    variables: Sequence[str],
    weighed: Mapping[str, tuple[Floats, Ints]],
    impossible: Callable[[int, Sequence[str]], FmebnError],
) -> Sample:
    """`weighed` has rows of weights for each variable that is seen, and the number of each case's row."""
    theory, numbers = blanks.tagged, {name: number for number, name in enumerate(variables)}
    residents = [theory.variables[name] for name in variables]
    parents = [[numbers[parent.variable] for parent in resident.parents] for resident in residents]
    layout = Layout(parents, [dense_table(theory, resident) for resident in residents])
    count = max(len(codes) for _, codes in weighed.values())
    states = np.full((len(variables), count), UNKNOWN, np.min_scalar_type(-max(layout.cardinalities)))
    weights: dict[int, Floats] = {}
    for name, (rows, codes) in weighed.items():
        allowed = (rows > 0).sum(axis=1)
        crisp = np.where(allowed == 1, rows.argmax(axis=1), UNKNOWN).astype(states.dtype)
        crisp.take(codes, out=states[numbers[name]], mode="wrap")
        if ((allowed > 1) & (rows < 1).any(axis=1)).any():
            weights[numbers[name]] = rows[codes]

    def refusal(case: int, evidence: Evidence) -> FmebnError:
        return impossible(case, [variables[node] for node in clash(layout, evidence)])

    return Sample(layout, blanks.places(layout), states, weights, variables.__getitem__, refusal)


def _plain(said: Any) -> Any:
    """Bare readings are weighed together."""
    return said.value if isinstance(said, Reading) and not said.unit else said
