"""Answers the `Columns` protocol from RDF: by one scan of a property where that is cheaper than many look-ups."""

from collections.abc import Sequence
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal, Quad

from fmebn.errors import ModelError
from fmebn.ontology.columns import Said, tolerantly
from fmebn.ontology.facts import Pattern
from fmebn.ontology.names import Arguments
from fmebn.ontology.rdf.vocabulary import XSD
from fmebn.progress import report
from fmebn.store.facts import StoredFacts

SEVERAL = ModelError("there are several findings")


class StoredColumns:
    """Lives for one job, during which the store must not change. It scans properties of under `scan` triples."""

    def __init__(self, facts: StoredFacts, scan: int) -> None:
        self.facts, self.scan = facts, scan
        self._by_subject: dict[Any, int] = {}
        self._by_arguments: dict[Arguments | None, int] = {}
        self._scanned: dict[str, NDArray[Any] | None] = {}

    def column(self, variable: str, arguments: Sequence[Arguments]) -> list[Said]:
        if len(arguments[0]) == 1 and variable not in self._scanned:
            self._scanned[variable] = self._scan(variable) if self.scan and self.facts.is_plain(variable) else None
        if (objects := self._scanned.get(variable)) is None:
            return [found.get(own) for own, found in zip(arguments, self.matching(variable, arguments), strict=True)]
        numbers = np.fromiter(map(self._by_arguments.get, arguments, repeat(-1)), np.int64, len(arguments))
        return self._read(variable, objects[np.minimum(numbers, len(objects) - 1)].tolist())

    def matching(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Said]]:
        found = self.facts.said(variable, patterns)
        said = iter(self._read(variable, [term for each in found for _, term, _ in each]))
        result: list[dict[Arguments, Said]] = [{} for _ in found]
        for findings, each in zip(result, found, strict=True):
            for (arguments, _, _), value in zip(each, said, strict=False):
                if findings.setdefault(arguments, value) is not value:
                    findings[arguments] = SEVERAL
        return result

    def _scan(self, variable: str) -> NDArray[Any] | None:
        """Return the object of each numbered subject, and then one None; or nothing if there are too many."""
        facts, known = self.facts, self._by_subject
        report(f"Reading the findings on {variable}")
        (quads,) = facts.quads.match(facts.terms.properties[variable], [(None, None)], facts.graphs, self.scan)
        if len(quads) >= self.scan:
            return None
        subjects = [quad.subject for quad in quads]
        numbers = np.fromiter(map(known.get, subjects, repeat(-1)), np.int64, len(quads))
        for place in np.flatnonzero(numbers < 0).tolist():
            subject = subjects[place]
            numbers[place] = number = known.setdefault(subject, len(known))
            self._by_arguments[facts.terms.arguments(subject, 1)] = number
        terms = [quad.object for quad in quads]
        shared: dict[Any, Any] = {}
        objects = np.full(len(known) + 1, None, object)
        objects[numbers] = np.fromiter(map(shared.setdefault, terms, terms), object, len(terms))
        for place in np.flatnonzero(np.bincount(numbers)[numbers] > 1).tolist():
            if objects[numbers[place]] != terms[place]:
                objects[numbers[place]] = SEVERAL
        return objects

    def _read(self, variable: str, terms: list[Any]) -> list[Said]:
        """Read each distinct object once. The plain numbers, which are seldom alike, need no `Evidence` built."""
        domain, predicate = self.facts.theory.domains[variable], self.facts.terms.properties[variable]
        said: dict[Any, Said] = dict.fromkeys(terms)
        others = []
        for term in said:
            if domain.scale and isinstance(term, Literal) and (number := _number(term, domain.states)) is not None:
                said[term] = number
            elif term is SEVERAL:
                said[term] = term
            elif term is not None:
                others.append(term)
        quads = [((), term, Quad(predicate, predicate, term)) for term in others]  # Only messages show the quad.
        said.update(zip(others, tolerantly(partial(self.facts.evidence, variable), quads), strict=True))
        return list(map(said.__getitem__, terms))


def _number(term: Literal, states: Sequence[str]) -> float | None:
    try:
        return None if term.datatype != XSD.double or (text := term.value) in states else float(text)
    except ValueError:
        return None
