"""Answering many queries at once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, product

import numpy as np

from fmebn import collector, limits
from fmebn.errors import FmebnError, QueryError, TooLarge, unknown
from fmebn.knowledge_base.querying import Querying
from fmebn.knowledge_base.workers import cluster, cores, new_scorer, packer, processes, spread
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.text.lines import resolve
from fmebn.progress import report
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.scoring.forecast import SAMPLE, Forecast, forecast
from fmebn.reasoner.scoring.joint import FAULTS
from fmebn.reasoner.scoring.scorer import Scorer
from fmebn.reasoner.scoring.scores import Scores
from fmebn.reasoner.scoring.sheets import Job, Sheet, gather
from fmebn.store.scans import local_base
from fmebn.store.scores import ScoreGraph

SCAN = 3
"""Scanning this many triples costs about as much as looking one up."""
LEAST_EACH, LEAST_SHARED = 40, 5_000_000
"""The work, for each subject and in all, from which other processes pay: they must start, and cannot share a scan."""

Only = Mapping[str, Iterable[str | int]]
"""For some entity types, the entities to score."""


class Scoring(Querying):
    def score(
        self,
        variable: str,
        *,
        only: Only | None = None,
        graph: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Scores:
        """Return a variable's posterior at every tuple of entities, each equal to what `query` gives.

        An entity that cannot be scored stops nothing: it is in the result's `errors`. `only` narrows types to some of
        their entities. With `graph`, the scores are also kept in the store, as `urn:fmebn:scores:` and that name.
        The work goes to so many `workers`, or to the Dask `scheduler` at an address; by default, to all cores once a
        first part shows that this pays.
        """
        if graph == "":
            raise QueryError("the graph of scores needs a name")
        with self._lock, collector.paused():
            kept = ScoreGraph(self.model.terms, self.quads, graph) if graph else None
            scorer, job = self._job(variable, only or {})
            sheet = Sheet(job)
            self._fill(scorer, sheet, workers, scheduler)
            del scorer
            scores = Scores(sheet, self.theory.signatures[job.variable])
            if kept:
                self._keep(scores, kept)
            return scores

    def forecast(self, variable: str, *, only: Only | None = None) -> Forecast:
        """Predict what `score` will cost, from a sample. Printing the result shows it."""
        with self._lock, collector.paused():
            scorer, job = self._job(variable, only or {}, scanning=False)
            return forecast(scorer, job, SCAN if local_base(self.quads) and len(job.subjects) > SAMPLE else 1)

    def query_each(self, atoms: Sequence[Atom]) -> list[Belief | FmebnError]:
        """Return for each atom what `query` would, or the error that it would raise.

        An error that no atom is to blame for, such as a lost endpoint, is raised.
        """
        with self._lock, collector.paused():
            wanted: dict[str, dict[Arguments, None]] = defaultdict(dict)
            for variable, arguments in atoms:
                wanted[variable][arguments] = None
            scorer = new_scorer(self, SCAN * len(atoms))
            found = {variable: self._query_all(scorer, variable, list(own)) for variable, own in wanted.items()}
            return [found[variable].get(own) or self._query_one(Atom(variable, own)) for variable, own in atoms]

    def _query_all(
        self, scorer: Scorer, variable: str, tuples: list[Arguments]
    ) -> dict[Arguments, Belief | FmebnError]:
        """Answer the atoms that are spelt as the theory spells them, unless something spoils every query."""
        try:
            ordered, states = self._prepare(variable)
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

    def _prepare(self, variable: str) -> tuple[list[bool], tuple[str, ...]]:
        """Return which of a variable's arguments are ordered, and its states. Raise what every query would."""
        theory = self.theory
        if variable not in theory.variables:
            raise QueryError(unknown("variable", variable, theory.variables))
        self.ground()
        ordered = [theory.type_named[kind].ordered for kind in theory.signatures[variable]]
        return ordered, self.model.grounder.situation(self.facts).domain(variable).states

    def _job(self, variable: str, only: Only, *, scanning: bool = True) -> tuple[Scorer, Job]:
        theory = self.theory
        variable = resolve(theory.names.canonical(variable), theory.variables)
        ordered, states = self._prepare(variable)
        kinds, situation = theory.signatures[variable], self.model.grounder.situation(self.facts)
        for kind in only.keys() - kinds:
            raise QueryError(unknown(f"type of an argument of {variable}", kind, kinds))
        report("Listing the entities")
        listed = {kind: situation.members(kind) for kind in kinds if kind not in only}
        entities = [
            listed[kind] if kind in listed else dict.fromkeys(map(theory.names.canonical, _texts(only[kind])))
            for kind in kinds
        ]
        if (count := math.prod(map(len, entities))) > limits.SCORES:
            raise TooLarge(
                f"{variable} has {count:,} ground variables, past the limit of {limits.SCORES:,}; score a part"
            )
        subjects, steps = (
            list(product(*(own for own, flag in zip(entities, ordered, strict=True) if flag == side)))
            for side in (False, True)
        )
        job = Job(variable, states, ordered, subjects if steps else [], steps)
        scorer = new_scorer(self, SCAN * len(subjects) * scanning)
        scorer.reader.listed |= listed
        return scorer, job

    def _fill(self, scorer: Scorer, sheet: Sheet, workers: int | None, scheduler: str | None) -> None:
        subjects = np.arange(len(sheet.job.subjects))
        if not scheduler and (workers or 1) == 1:
            for left, each in scorer.blocks(sheet, subjects):
                if workers is None and each >= LEAST_EACH and each * len(left) >= LEAST_SHARED and cores() > 1:
                    break
            subjects = subjects[~sheet.done]
        if len(subjects):
            pack = packer(self.quads, self._selection, sheet.job)
            with cluster(scheduler, pack) if scheduler else processes(workers or cores(), pack) as pool:
                spread(pool, sheet, subjects)

    def _keep(self, scores: Scores, graph: ScoreGraph) -> None:
        answers = (
            graph.score(own, zip(scores.states, row.tolist(), strict=True), str(scores.approximations.get(own, "")))
            for own, row in zip(scores.arguments, scores.probabilities, strict=True)
        )
        failures = (graph.failure(atom.arguments, str(error)) for atom, error in scores.errors.items())
        heading = graph.heading(scores.variable, scores.exact, self._selection)
        graph.write(heading, chain(answers, failures), len(scores) + len(scores.errors))


def _texts(entities: Iterable[str | int]) -> Iterable[str]:
    return [entities] if isinstance(entities, str) else map(str, entities)
