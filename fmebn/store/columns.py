"""Answers the `Columns` protocol from RDF: by one scan of a property where that is cheaper than many look-ups."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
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
from fmebn.store.indexes import Index, Subjects
from fmebn.store.scans import parsed, scan

SEVERAL = ModelError("there are several findings")
NUMERIC = (XSD.double, XSD.decimal, XSD.integer)
TRIAL = 256
"""So many places are looked up one by one. That shows which variables are needed, and how many findings they have."""
MOST_SCANNED = 4_000_000
THREADS = min(8, os.cpu_count() or 1)


class StoredColumns:
    """Lives for one job, during which the store must not change.

    A variable is scanned unless it has over `scan` times as many findings as came to one place of the trial.
    """

    def __init__(self, facts: StoredFacts, scan: int) -> None:
        self.facts, self.scan = facts, scan
        self._subjects: dict[int, Subjects] = {}
        self._tried: dict[str, float] = {}
        self._scanned: dict[str, NDArray[Any] | None] = {}
        self._relations: dict[str, tuple[Index, list[float]] | None] = {}

    def column(self, variable: str, arguments: Sequence[Arguments]) -> list[Said]:
        if (objects := self._objects(variable, len(arguments))) is None:
            return [found.get(own) for own, found in zip(arguments, self._look_up(variable, arguments), strict=True)]
        return self._pick(variable, objects, self._subjects_of(variable).numbers(arguments))

    def matching(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Said]]:
        if (objects := self._objects(variable, len(patterns))) is None:
            return self._look_up(variable, patterns)
        subjects = self._subjects_of(variable)
        found, names = list(map(subjects.matching, patterns)), subjects.tuples
        said = iter(self._pick(variable, objects, np.array([n for own in found for n in own], np.int64)))
        return [{names[n]: each for n in own if (each := next(said)) is not None} for own in found]

    def related(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        if self.scan and len(patterns) > TRIAL and relation not in self._relations:
            self._relations[relation] = self._whole(relation)
        if (known := self._relations.get(relation)) is None:
            return self.facts.facts(relation, patterns)
        index, degrees = known
        return [{index.tuples[number]: degrees[number] for number in index.matching(each)} for each in patterns]

    def _whole(self, relation: str) -> tuple[Index, list[float]] | None:
        """Read all the facts of a relation, unless they may be many, or some are faulty."""
        facts, declared = self.facts, self.facts.theory.relation_named[relation]
        axioms, name = facts.entailment.axioms, facts.terms.properties[relation]
        scans = (
            scan(facts.quads, role.property, facts.graphs, min(self.scan, MOST_SCANNED)) for role in axioms.roles(name)
        )
        if not declared.query and not axioms.chains(name) and None not in scans:
            with suppress(ModelError):
                (found,) = facts.facts(relation, [(None,) * len(declared.types)])
                return Index(list(found)), list(found.values())
        return None

    def _look_up(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Said]]:
        found = self.facts.said(variable, patterns)
        terms = [term for each in found for _, term, _ in each]
        self._tried[variable] = max(self._tried.get(variable, 1), len(terms) / len(patterns))
        distinct = list(dict.fromkeys(terms))
        said = dict(zip(distinct, self._read(variable, distinct), strict=True))
        result: list[dict[Arguments, Said]] = [{} for _ in found]
        for findings, each in zip(result, found, strict=True):
            for arguments, term, _ in each:
                if findings.setdefault(arguments, said[term]) is not said[term]:
                    findings[arguments] = SEVERAL
        return result

    def _objects(self, variable: str, asked: int) -> NDArray[Any] | None:
        """Return the text of each subject's object, and then one None, if the variable is scanned."""
        if self.scan and asked > TRIAL and variable not in self._scanned:
            self._scan([name for name in {variable: 1} | self._tried if name not in self._scanned])
        return self._scanned.get(variable)

    def _scan(self, variables: list[str]) -> None:
        facts = self.facts

        def read(name: str) -> bytes | None:
            limit = min(int(self.scan * self._tried.get(name, 1)), max(self.scan, MOST_SCANNED))
            return scan(facts.quads, facts.terms.properties[name], facts.graphs, limit)

        self._scanned |= dict.fromkeys(variables)
        variables = list(filter(facts.is_plain, variables))
        threads = ThreadPoolExecutor(THREADS)
        try:
            for number, text in enumerate(threads.map(read, variables)):
                report("Reading the findings, by variable", number, len(variables))
                if text is not None:
                    self._scanned[variables[number]] = self._indexed(variables[number], text)
        finally:
            threads.shutdown(cancel_futures=True)

    def _indexed(self, variable: str, text: bytes) -> NDArray[Any]:
        cells, subjects = text.replace(b"\t", b"\n").split(b"\n"), self._subjects_of(variable)
        numbers, texts = subjects.add(cells[:-1:2]), cells[1::2]
        shared: dict[bytes, bytes] = {}
        objects = np.full(len(subjects.tuples) + 1, None, object)
        objects[numbers] = np.fromiter(map(shared.setdefault, texts, texts), object, len(texts))
        for place in np.flatnonzero(np.bincount(numbers)[numbers] > 1).tolist():
            if objects[numbers[place]] != texts[place]:
                objects[numbers[place]] = SEVERAL
        return objects

    def _pick(self, variable: str, objects: NDArray[Any], numbers: NDArray[np.int64]) -> list[Said]:
        texts = objects[np.minimum(numbers, len(objects) - 1)].tolist()
        distinct = [text for text in dict.fromkeys(texts) if type(text) is bytes]
        said: dict[Any, Said] = dict(zip(distinct, self._read(variable, parsed(distinct)), strict=True))
        return list(map(said.get, texts, texts))

    def _read(self, variable: str, terms: list[Any]) -> list[Said]:
        """Read objects. Plain numbers, which are seldom alike, need no `Evidence` built."""
        domain, predicate = self.facts.theory.domains[variable], self.facts.terms.properties[variable]
        numbers = [_reading(term, domain.states) for term in terms] if domain.scale else [None] * len(terms)
        others = [term for term, number in zip(terms, numbers, strict=True) if number is None]
        found = [((), term, Quad(predicate, predicate, term)) for term in others]  # Only messages show the quad.
        said = iter(tolerantly(partial(self.facts.evidence, variable), found))
        return [next(said) if number is None else number for number in numbers]

    def _subjects_of(self, variable: str) -> Subjects:
        arity = len(self.facts.theory.signatures[variable])
        return self._subjects.get(arity) or self._subjects.setdefault(arity, Subjects(self.facts.terms, arity))


def _reading(term: Any, states: Sequence[str]) -> float | None:
    try:
        if isinstance(term, Literal) and term.datatype in NUMERIC and (text := term.value) not in states:
            return float(text)
    except ValueError:
        pass
    return None
