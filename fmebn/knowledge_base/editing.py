"""Adding to a knowledge base."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from fmebn.collector import paused
from fmebn.errors import ModelError, Problem, QueryError, unknown
from fmebn.knowledge_base.core import Core
from fmebn.knowledge_base.sources import Source, read_any
from fmebn.ontology.checks import check_statements
from fmebn.ontology.sources import checked, read_mebn
from fmebn.ontology.statements import BASE, Document, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.findings import parse_statements
from fmebn.store.documents import document_change, replacement
from fmebn.store.edits import Edit
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection
from fmebn.store.namesakes import missing_prefixes
from fmebn.store.values import unusable_values


class Editing(Core):
    @paused()
    def load(self, *sources: Source, replace: bool = False) -> None:
        """Add sources, all or none. A theory takes the place of its stored version; loading twice changes nothing.

        A statement that contradicts its scenario is an error or, with `replace`, takes the place of the old one.
        """
        with self._lock:
            self.add_document(read_any(sources, self._loaded_theory, self._every_entity()), replace=replace)

    @paused()
    def load_text(self, text: str, source: str = "text", *, replace: bool = False) -> None:
        """Add `.mebn` text. `source` names it in messages."""
        with self._lock:
            self.add_document(read_mebn(text, source, self._loaded_theory), replace=replace)

    @paused()
    def add_document(self, document: Document, *, replace: bool = False) -> None:
        """Add a document that has passed `fmebn.ontology.sources.checked`."""
        with self._lock:
            placed = tuple(dataclasses.replace(each, name=each.name or self._home) for each in document.scenarios)
            change = document_change(
                self.quads, document._replace(scenarios=placed), self._loaded_theory, replacing=replace
            )
            if document.theory:
                self._content.apply(change, document.theory)
            else:
                self.quads.apply(change)
            doubts = unusable_values(self.facts, document.triples) if document.triples and self._loaded_theory else ()
            self.warnings = tuple(dict.fromkeys([*self.warnings, *document.warnings, *doubts]))
            if placed:
                self._note_missing_prefixes(statement for each in placed for statement in each.statements)

    @paused()
    def replace_document(self, document: Document) -> None:
        """Check a document, and make it all that the store says. Only the difference is written."""
        with self._lock:
            document = checked(document._replace(warnings=()))
            if document.scenarios and not document.theory:
                raise ModelError("there is no theory for these statements to speak of")
            content = document_change(EmbeddedStore(), document, None).added
            self._content.apply(replacement(self.quads, content), document.theory)
            self.warnings = document.warnings

    @paused()
    def observe(self, *findings: str | Statement, scenario: str | None = None) -> None:
        """State findings, facts or entities, each in the place of any that applies to the same thing.

        With `scenario`, or `within` one scenario, they go into it, and replace only what applies there.
        """
        with self._lock:
            view = self.scenario(scenario) if scenario else self
            view._state(self._parsed(findings))
            self.warnings = view.warnings

    def assuming(self, *findings: str | Statement) -> Self:
        """Return a view in which these findings hold as well. The store is left as it is."""
        with self._lock:
            view, statements = self.scratch(), self._parsed(findings)
            view._state(statements, BASE)
            view._assumed += tuple(each.atom for each in statements if isinstance(each, Finding))
            return view

    def add_entities(self, type_name: str, entities: Iterable[str | int], degree: float = 1.0) -> None:
        """Give entities a type, to a degree. Those new to an ordered type go at its end."""
        with self._lock:
            names = self._names(entities)
            if type_name in self.theory.type_named and self.theory.type_named[type_name].ordered and degree == 1:
                self.set_order(type_name, dict.fromkeys([*self.facts.order(type_name), *names]))
            else:
                self._state([Member(type_name, name, float(degree)) for name in names])

    def set_order(self, type_name: str, entities: Iterable[str | int]) -> None:
        """Replace the entities of an ordered type, first to last."""
        with self._lock:
            self._state([Order(type_name, tuple(self._names(entities)))])

    def entities(self, type_name: str) -> list[str]:
        """Return the entities of a type: in order if it is ordered, and otherwise by name."""
        with self._lock:
            if type_name not in self.theory.type_named:
                raise QueryError(unknown("entity type", type_name, self.theory.type_named))
            return list(self.model.grounder.situation(self.facts).members(type_name))

    def _every_entity(self) -> Iterator[str]:
        for kind in self.theory.types if self._content.model else ():
            yield from self.entities(kind.name)

    def _names(self, entities: Iterable[str | int]) -> list[str]:
        return [
            self.theory.names.canonical(str(each)) for each in ([entities] if isinstance(entities, str) else entities)
        ]

    def _parsed(self, findings: Sequence[str | Statement]) -> list[Statement]:
        statements: list[Statement] = []
        problems: list[Problem] = []
        for each in findings:
            try:
                statements += [each] if isinstance(each, Statement) else parse_statements(str(each), self.theory)
            except ModelError as error:
                problems += error.problems
        if problems:
            raise ModelError(problems)
        return statements

    @paused()
    def _state(self, statements: Sequence[Statement], scenario: str | None = None) -> None:
        if not statements:
            return
        if problems := check_statements(self.theory, statements):
            raise ModelError(problems)
        edit = Edit(self.model.terms, self.quads, typed=True)
        edit.add(Scenario(self._home if scenario is None else scenario, tuple(statements)), self._selection)
        self.quads.apply(edit.change())
        self._note_missing_prefixes(statements)

    def _note_missing_prefixes(self, statements: Iterable[Statement]) -> None:
        if not self.theory.names.prefixes:
            return
        in_any_scenario = StoredFacts(self.model.terms, self.quads, Selection())
        if doubts := list(missing_prefixes(in_any_scenario, statements)):
            self.warnings = tuple(dict.fromkeys([*self.warnings, *doubts]))
