"""Adding to a knowledge base."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from fmebn.errors import ModelError, Problem, QueryError, unknown
from fmebn.files import PathLike
from fmebn.knowledge_base.core import Core, Model
from fmebn.ontology.checks import check_statements
from fmebn.ontology.sources import read_documents, read_mebn
from fmebn.ontology.statements import BASE, Document, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.findings import parse_statements
from fmebn.store.documents import document_change
from fmebn.store.edits import Edit
from fmebn.store.layout import Selection


class Editing(Core):
    def load(self, *sources: PathLike) -> None:
        """Add files. A theory takes the place of the stored version of it; loading a file twice changes nothing."""
        with self._lock:
            self.add_document(read_documents(sources, self._loaded_theory, self._every_entity()))

    def load_text(self, text: str, source: str = "text") -> None:
        """Add `.mebn` text. `source` names it in messages."""
        with self._lock:
            self.add_document(read_mebn(text, source, self._loaded_theory))

    def add_document(self, document: Document) -> None:
        """Add a document that has passed `fmebn.ontology.sources.checked`."""
        with self._lock:
            self.quads.apply(document_change(self.quads, document, self._loaded_theory))
            if document.theory:
                self._content.model = Model(document.theory)
            self.warnings += document.warnings

    def observe(self, *findings: str | Statement, scenario: str | None = None) -> None:
        """State findings, facts or entities, each in the place of any that applies to the same thing.

        With `scenario`, they go into that scenario, and replace only what it or the unnamed findings say.
        """
        with self._lock:
            self._state(self._parsed(findings), scenario)

    def assuming(self, *findings: str | Statement) -> Self:
        """Return a view in which these findings hold as well. The store is left as it is."""
        with self._lock:
            view, statements = self.scratch(), self._parsed(findings)
            view._state(statements, None)
            view._assumed += tuple(each.atom for each in statements if isinstance(each, Finding))
            return view

    def add_entities(self, type_name: str, entities: Iterable[str | int], degree: float = 1.0) -> None:
        """Give entities a type, to a degree. Those new to an ordered type go at its end."""
        with self._lock:
            names = self._names(entities)
            if type_name in self.theory.type_named and self.theory.type_named[type_name].ordered and degree == 1:
                self.set_order(type_name, dict.fromkeys([*self.facts.order(type_name), *names]))
            else:
                self._state([Member(type_name, name, float(degree)) for name in names], None)

    def set_order(self, type_name: str, entities: Iterable[str | int]) -> None:
        """Replace the entities of an ordered type, first to last."""
        with self._lock:
            self._state([Order(type_name, tuple(self._names(entities)))], None)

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
                statements += [each] if isinstance(each, Statement) else parse_statements(each, self.theory)
            except ModelError as error:
                problems += error.problems
        if problems:
            raise ModelError(problems)
        return statements

    def _state(self, statements: Sequence[Statement], scenario: str | None) -> None:
        if problems := check_statements(self.theory, statements):
            raise ModelError(problems)
        edit = Edit(self.model.terms, self.quads, self._selection if scenario is None else Selection([scenario]))
        edit.add([Scenario(scenario or BASE, tuple(statements))])
        self.quads.apply(edit.change())
