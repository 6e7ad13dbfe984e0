"""Scoring a theory on cases whose outcomes are known."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fmebn.errors import FmebnError, QueryError, unknown
from fmebn.knowledge_base.keeping import Keeping
from fmebn.knowledge_base.scoring import Scoring
from fmebn.knowledge_base.tables import Tables
from fmebn.ontology.evidence import State
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.lines import resolve

if TYPE_CHECKING:
    from fmebn.reasoner.learning.evaluation import Scores


class Evaluating(Scoring, Tables, Keeping):
    def evaluate(self, table: Any, target: str) -> "Scores":
        """Hide a table's findings on `target`, predict them from all the rest, and score that. Nothing is changed."""
        from fmebn.reasoner.learning.evaluation import Scores

        if (variable := resolve(target, self.theory.variables)) not in self.theory.variables:
            raise QueryError(unknown("variable", target, self.theory.variables))
        view = self.scratch()
        stated = view.load_table(table, replace=True).statements
        hidden = {each.atom: each for each in stated if isinstance(each, Finding) and each.variable == variable}
        if not hidden:
            raise QueryError(f"the table has no findings on {variable} to predict")
        outcomes = []
        for each in hidden.values():
            if not isinstance(each.evidence, State):
                raise QueryError(f"the outcome of {each.atom} must be one state", each.at)
            outcomes.append(each.evidence.state)
        view.retract(*hidden)
        rows = []
        for each, answer in zip(hidden.values(), view.query_each(list(hidden)), strict=True):
            if isinstance(answer, FmebnError):
                raise QueryError(answer.located(each.at))
            if not answer.exact:
                raise QueryError(f"{each.atom} is past the memory budget, so its score would not be exact", each.at)
            rows.append(list(answer.values()))
            states = tuple(answer)
        return Scores(states, np.array(list(map(states.index, outcomes))), np.array(rows))
