"""Answering many queries at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fmebn import collector
from fmebn.errors import FmebnError, QueryError, unknown
from fmebn.knowledge_base.querying import Querying
from fmebn.ontology.names import Arguments, Atom
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.scoring.joint import FAULTS
from fmebn.reasoner.scoring.reader import Reader
from fmebn.reasoner.scoring.scorer import Scorer
from fmebn.reasoner.scoring.sheets import Job, Sheet, gather
from fmebn.store.columns import StoredColumns

SCAN = 3
"""Scanning this many triples costs about as much as looking one up."""


class Scoring(Querying):
    def query_each(self, atoms: Sequence[Atom]) -> list[Belief | FmebnError]:
        """Return for each atom what `query` would, or the error that it would raise.

        An error that no atom is to blame for, such as a lost endpoint, is raised.
        """
        with self._lock, collector.paused():
            wanted: dict[str, dict[Arguments, None]] = defaultdict(dict)
            for variable, arguments in atoms:
                wanted[variable][arguments] = None
            scorer = self._scorer(SCAN * len(atoms))
            found = {variable: self._query_all(scorer, variable, list(own)) for variable, own in wanted.items()}
            return [found[variable].get(own) or self._query_one(Atom(variable, own)) for variable, own in atoms]

    def _query_all(
        self, scorer: Scorer, variable: str, tuples: list[Arguments]
    ) -> dict[Arguments, Belief | FmebnError]:
        """Answer the atoms that are spelt as the theory spells them, unless something spoils every query."""
        try:
            ordered, states = self._prepare(scorer, variable)
        except FAULTS:
            return {}
        canonical = self.theory.names.canonical
        found: dict[Arguments, Belief | FmebnError] = {}
        odd = {name for name in set().union(*tuples) if not name or canonical(name) != name}
        sound = [own for own in tuples if len(own) == len(ordered) and odd.isdisjoint(own)]
        for steps, subjects in gather(ordered, sound).items():
            sheet = Sheet(Job(variable, states, ordered, subjects, steps))
            scorer.complete(sheet, np.arange(len(subjects)))
            found.update(zip(sheet.job.tuples(), sheet.results(), strict=True))
        return found

    def _query_one(self, atom: Atom) -> Belief | FmebnError:
        try:
            return self.query(atom)
        except FAULTS as error:
            return error

    def _prepare(self, scorer: Scorer, variable: str) -> tuple[list[bool], tuple[str, ...]]:
        """Return which of a variable's arguments are ordered, and its states. Raise what every query would."""
        theory = self.theory
        if variable not in theory.variables:
            raise QueryError(unknown("variable", variable, theory.variables))
        self.ground()
        ordered = [theory.type_named[kind].ordered for kind in theory.signatures[variable]]
        return ordered, scorer.reader.situation.domain(variable).states

    def _scorer(self, scan: int) -> Scorer:
        grounder, facts = self.model.grounder, self.facts
        return Scorer(grounder, Reader(grounder.situation(facts), StoredColumns(facts, scan), scan))
