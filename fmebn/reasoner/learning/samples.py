"""Makes samples: from a table whose rows stand alone, or from the findings about related entities."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from fmebn.errors import FmebnError, ImpossibleFindings, ModelError, Problem, QueryError
from fmebn.ontology.evidence import Reading
from fmebn.ontology.expressions import Ordinary
from fmebn.ontology.facts import Facts
from fmebn.ontology.names import Atom
from fmebn.ontology.theory import Theory
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.grounding.ssfbn import finding_text
from fmebn.reasoner.grounding.tables import Tables
from fmebn.reasoner.inference.arrays import Floats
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
    theory, numbers = blanks.tagged, {name: number for number, name in enumerate(variables)}
    residents = [theory.variables[name] for name in variables]
    parents = [[numbers[parent.variable] for parent in resident.parents] for resident in residents]
    layout = Layout(parents, [dense_table(theory, resident) for resident in residents])
    states = np.full((len(variables), len(columns)), UNKNOWN, np.min_scalar_type(-max(layout.cardinalities)))
    weights: dict[int, Floats] = {}
    problems: list[Problem] = []
    for name, header in headers.items():
        texts, codes, found = columns.texts.columns[header], columns.codes[header], read(name)
        said = [found[text] for text in texts]
        rows = weight_rows(theory.domains[name], list(map(_plain, said)))
        for code in np.flatnonzero(np.isnan(rows[:, 0]))[:MOST_FAULTS]:
            error = said[code]
            cause = error.problems[0].message if isinstance(error, ModelError) else "this is not a likelihood"
            # A frame may list categories that it never uses.
            problems += [
                Problem(f"{header}: {cause}", columns.texts.at(row)) for row in np.flatnonzero(codes == code)[:1]
            ]
        allowed = (rows > 0).sum(axis=1)
        crisp = np.where(allowed == 1, rows.argmax(axis=1), UNKNOWN).astype(states.dtype)
        crisp.take(codes, out=states[numbers[name]], mode="wrap")
        if ((allowed > 1) & (rows < 1).any(axis=1)).any():
            weights[numbers[name]] = rows[codes]
    if problems:
        raise ModelError(sorted(problems, key=lambda problem: problem.at or ()))

    def impossible(case: int, evidence: Evidence) -> FmebnError:
        guilty = [headers[variables[node]] for node in clash(layout, evidence)]
        error = ImpossibleFindings.among([f"{h} = {columns.texts.columns[h][columns.codes[h][case]]}" for h in guilty])
        error.problems = tuple(error.located(columns.texts.at(case)))
        return error

    return Sample(layout, blanks.places(layout), states, weights, variables.__getitem__, impossible)


def _plain(said: Any) -> Any:
    """Bare readings are weighed together."""
    return said.value if isinstance(said, Reading) and not said.unit else said
