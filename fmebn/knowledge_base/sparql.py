"""SPARQL with probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import pyoxigraph
from pyoxigraph import NamedNode

from fmebn.errors import Location, QueryError
from fmebn.knowledge_base.scoring import Scoring
from fmebn.ontology.names import Names
from fmebn.ontology.rdf.vocabulary import FM, PREFIXES
from fmebn.progress import report
from fmebn.store.sparql.calls import Calls
from fmebn.store.sparql.dataset import Dataset
from fmebn.store.sparql.functions import Call, Functions, Outcome
from fmebn.store.sparql.outline import Request
from fmebn.store.sparql.patterns import joins_of
from fmebn.store.sparql.results import Result
from fmebn.store.sparql.screening import dataset_clauses, require_stored_graphs, screen
from fmebn.store.sparql.updates import Update, Updated

T = TypeVar("T")

COMMITTING = "Committing"
"""The last stage that an update reports. Up to there, it can be stopped with nothing changed."""


class _Outdated(Exception):
    """Another thread has changed the store under a query."""


class Sparql(Scoring):
    _dataset: Dataset | None = None

    def sparql(
        self,
        text: str,
        *,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
        as_stored: bool = False,
    ) -> Result:
        """Answer a SELECT, ASK, CONSTRUCT or DESCRIBE query. An error in a call such as `fm:probability` is raised.

        The graphs, if given, take the place of FROM clauses. `as_stored` leaves scenarios and entailments out of the
        default graph.
        """
        request = self._screened(text, "query")
        if request.is_update:
            raise QueryError("this is an update, and a query never changes anything", Location("query"))
        try:
            chosen = [[NamedNode(iri) for iri in graphs] for graphs in (default_graphs, named_graphs)]
        except ValueError as error:
            raise QueryError(f"a graph is named by an IRI: {error}") from None
        try:
            return self._answered(request, chosen, as_stored, is_locked=False)  # So a slow query stalls nobody.
        except _Outdated:
            with self._lock:
                return self._answered(request, chosen, as_stored, is_locked=True)

    def update(self, text: str) -> Updated:
        """Make a SPARQL update, whole or not at all. What it says in the theory's terms is checked as findings are."""
        request = self._screened(text, "update")
        if request.form and not request.is_update:
            raise QueryError(
                "expected an update, which starts with a word such as INSERT or DELETE", Location("update")
            )
        with self._lock:
            dataset = self._new_dataset()
            require_stored_graphs(request, (), dataset.graphs)
            dataset.cover(joins_of(request))
            before = set(dataset.rdf)

            def evaluate(text: str, **options: Any) -> pyoxigraph.Store:
                copy = pyoxigraph.Store()
                copy.extend(before)
                for name in dataset.graphs:
                    copy.add_graph(name)
                copy.update(text, **options)
                return copy

            copy, exact = self._run(request, dataset, evaluate, is_locked=True)
            after = set(copy)
            update = Update(dataset.merge, after - before, before - after)
            change = update.change(dataset.graphs.difference(copy.named_graphs()))
            report(COMMITTING)
            self.quads.apply(change)
            return Updated(len(update.inserted), update.deletions, exact)

    def _answered(self, request: Request, chosen: list[list[NamedNode]], as_stored: bool, is_locked: bool) -> Result:
        defaults, named = chosen
        with self._lock:
            dataset = self._dataset
            if dataset is None or dataset.as_stored != as_stored or not self._is_current(dataset):
                dataset = self._dataset = self._new_dataset(as_stored)
            if defaults or named or any(dataset_clauses(request)) or "GRAPH" in request.text.upper():
                require_stored_graphs(request, defaults + named, dataset.graphs)
            dataset.cover(joins_of(request, own_dataset=bool(defaults)))
            names = self.theory.names if self._loaded_theory else Names("urn:fmebn:none#", {})
        graphs: dict[str, Any] = {"default_graph": defaults, "named_graphs": named} if defaults or named else {}

        def evaluate(text: str, **options: Any) -> Result:
            return Result.drained(dataset.rdf.query(text, **options, **graphs), names, request.starred)

        result, exact = self._run(request, dataset, evaluate, is_locked)
        return replace(result, exact=exact)

    def _run(self, request: Request, dataset: Dataset, evaluate: Callable[..., T], is_locked: bool) -> tuple[T, bool]:
        """Evaluate a request with its calls answered, and say whether all those answers were exact."""
        functions = Functions(dataset.facts, self.query_each) if dataset.facts else None

        def answer(calls: list[Call]) -> list[Outcome]:
            with self._lock:
                if not (is_locked or self._is_current(dataset)):
                    raise _Outdated
                if functions is None:
                    raise QueryError(f"no theory is loaded, so fm:{calls[0][0]} has nothing to answer from")
                return functions.answer(calls)

        return Calls(request, answer).run(evaluate)

    def _screened(self, text: str, source: str) -> Request:
        own = {"": self.theory.namespace, **self.theory.names.prefixes} if self._loaded_theory else {}
        return screen(text, PREFIXES | own | {"fm": FM.iri}, source)

    def _new_dataset(self, as_stored: bool = False) -> Dataset:
        return Dataset(self.quads, self._selection, self.facts if self._loaded_theory else None, as_stored)

    def _is_current(self, dataset: Dataset) -> bool:
        return (
            dataset.quads is self.quads
            and dataset.selection is self._selection
            and dataset.version == self.quads.version(None)
        )
