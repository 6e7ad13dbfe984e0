"""The knowledge base under edit, with what the store does not hold: the diagrams' layout and the text as typed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self, cast

from pyoxigraph import DefaultGraph, Quad, Triple

from fmebn import limits
from fmebn.errors import ModelError, Problem, listing
from fmebn.gui.session import renaming
from fmebn.gui.session.mending import mended
from fmebn.gui.session.revisions import carried, differences, rewritten
from fmebn.knowledge_base import KnowledgeBase
from fmebn.knowledge_base.core import Model
from fmebn.ontology.checks import check_statements
from fmebn.ontology.names import written
from fmebn.ontology.rdf.imports import read_with_imports
from fmebn.ontology.sources import checked, read_mebn
from fmebn.ontology.statements import (
    Document,
    Expectation,
    Fact,
    Finding,
    Member,
    Order,
    Placement,
    Scenario,
    Statement,
)
from fmebn.ontology.text.parser import default_namespace, parse
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.text.printer import format_document
from fmebn.ontology.theory import Import, Theory
from fmebn.progress import report, tracked
from fmebn.store.documents import document_change, stored_theory
from fmebn.store.layout import THEORY, Selection, scenario_of
from fmebn.store.listing import Inventory, mentions, subject_of
from fmebn.store.quads import Change, Overlay, Quads, only, present
from fmebn.store.retraction import withdrawal
from fmebn.store.sparql.results import Result

BLANK = Theory("Untitled", default_namespace("Untitled"))
TEXT = "text"
"""The source that the faults of the typed text name."""


class Text(NamedTuple):
    """`.mebn` text. Unless it is `whole`, it leaves out the statements. With `faults`, it has not been taken in."""

    content: str
    whole: bool
    faults: tuple[Problem, ...] = ()


class Head(NamedTuple):
    """All of a workspace but its quads."""

    model: Model
    placements: tuple[Placement, ...]
    typed: Text | None
    warnings: tuple[Problem, ...]


class Workspace(KnowledgeBase):
    """Over a persistent `store`, edits wait in memory until they are flushed. Imports are looked for in `folder`."""

    def __init__(self, quads: Quads, folder: Path, *, persistent: bool = False) -> None:
        super().__init__(Overlay(quads, owns_base=True) if persistent else quads)
        self.store, self.folder = quads if persistent else None, folder
        self.placements = stored_theory(quads).placements
        self.typed: Text | None = None
        """The text as the user wrote it, until another kind of edit makes it out of date."""
        self.losses: list[str] = []
        """In a draft: what its edit takes away, besides what it was asked to."""
        self.solutions: Result | None = None
        """The answer to the last SPARQL query, of which the window fetches a page at a time."""

    @property
    def has_theory(self) -> bool:
        return self._loaded_theory is not None

    @property
    def head(self) -> Head:
        return Head(self.model, self.placements, self.typed, self.warnings)

    def draft(self) -> Self:
        view = self.scratch()
        view.losses = []
        return view

    def net_change(self) -> Change:
        """Return just the quads that a draft has gained and lost, so that the change can be made backwards too."""
        overlay = cast(Overlay, self.quads)
        added, removed = overlay.change()
        held = present(overlay.base, [*added, *removed])
        return Change([quad for quad in added if quad not in held], held.intersection(removed))

    def move(self, change: Change, head: Head) -> None:
        self.quads.apply(change)
        self._content.model, self.placements, self.typed, self.warnings = head

    def read_back(self) -> None:
        """Take the theory from the quads, after they were changed from outside."""
        self._content.apply(Change(), None)

    def flush(self) -> None:
        """Write the edits to the store, in one transaction."""
        if self.store:
            self.quads.apply(Change(removed=self.quads.graph(THEORY)))
            self.quads.apply(document_change(self.quads, Document(self.theory, (), self.placements), None))
            change = self.net_change()
            report("Writing to the store")
            self.store.apply(change)
            self._content.quads, self._facts = Overlay(self.store, owns_base=True), None
            self._content.model = Model(self.theory)  # What the grounder remembers goes by the old overlay's versions.

    def document(self) -> Document:
        document = super().document()
        scenarios = (
            replace(each, statements=tuple(sorted(each.statements, key=_typed_last))) for each in document.scenarios
        )
        return document._replace(scenarios=tuple(scenarios), placements=self.placements)

    def add_document(self, document: Document, *, replace: bool = False) -> None:
        super().add_document(document, replace=replace)
        self.placements += document.placements

    @property
    def is_small(self) -> bool:
        """Whether the statements are few enough to be shown as text, and are not a store's."""
        return not self.store and len(self.statements(limit=limits.TEXT_STATEMENTS)) < limits.TEXT_STATEMENTS

    def text(self) -> Text:
        if self.typed:
            return self.typed
        whole = self.is_small
        return Text(format_document(self.document() if whole else Document(self.theory, (), self.placements)), whole)

    def retype(self, content: str, whole: bool) -> None:
        """Take in edited text. If it has faults, only they and the text are kept."""
        try:
            document = self._read(content)
            if whole:
                self.replace_document(document._replace(placements=()))
            elif document.scenarios:
                raise ModelError(
                    "the statements stay in the store; add to them under Findings", document.scenarios[0].at
                )
            else:
                self._put_theory(cast(Theory, document.theory), refit=True)
                self.quads.apply(document_change(self.quads, Document(triples=document.triples), None))
        except ModelError as error:
            self.typed = Text(content, whole, error.problems)
        else:
            self.typed, self.placements, self.warnings = Text(content, whole), document.placements, document.warnings

    def _read(self, content: str) -> Document:
        """Parse text. The files that it imports are read only when those change, and other triples stay."""
        known = {each.path: each for each in self.theory.imports if each.path}

        def resolve(each: Import) -> Import:
            return replace(each, namespace=each.namespace or known.get(each.path, each).namespace)

        document = parse(content, TEXT, resolver=resolve)
        triples = dict.fromkeys(quad.triple for quad in self.quads.graph(DefaultGraph()))
        if {each.path for each in cast(Theory, document.theory).imports if each.path} != known.keys():
            document = read_mebn(content, TEXT, folder=self.folder)
            for triple in self._imported(known):
                triples.pop(triple, None)
        return document._replace(triples=(*triples, *document.triples))

    def _imported(self, paths: Iterable[str]) -> Iterator[Triple]:
        for path in paths:
            if (self.folder / path).is_file():
                yield from read_with_imports(self.folder / path).triples

    def revise(self, theory: Theory, *changes: renaming.Rewrite, entity: str = "") -> None:
        """Put in an edited theory, with `changes` made to it and to every statement. What no longer fits is lost.

        Changes to names that the theory does not declare concern only the statements on `entity`.
        """
        before = rewritten(self.theory, changes)
        theory, losses = mended(rewritten(theory, changes), before)
        self.losses += losses
        checked(Document(theory))
        self.placements = tuple(carried(self.placements, self.theory, before, theory))
        renamed = [name for kind, name in differences(self.theory, before) if kind != "signature"]
        altered = differences(before, theory)
        if not (renamed or altered or entity):
            self._put_theory(theory, refit=False)
        elif (touched := self._withdraw(renamed, altered, entity)) is not None:
            scenarios = tuple(self._refitted(touched, theory, changes))
            self._put_theory(theory, refit=False)
            self.quads.apply(document_change(self.quads, Document(scenarios=scenarios), theory))
        else:
            document = self.document()
            scenarios = tuple(self._refitted(document.scenarios, theory, changes))
            self.replace_document(Document(theory, scenarios, (), document.triples))

    def _withdraw(
        self, renamed: Sequence[str], altered: Sequence[tuple[str, str]], entity: str
    ) -> list[Scenario] | None:
        """Take out and return the statements that an edit concerns, unless all had better be written anew.

        That keeps a small document's text tidy, and is needed where types or orders change.
        """
        if self.is_small or any(kind in ("theory", "class") for kind, _ in altered):
            return None
        inventory = Inventory(self.model.terms, self.quads, Selection())
        names = [*renamed, *(name for _, name in altered)]
        found = inventory.search(None, [entity]) if entity else inventory.search(names)
        own = [held for held in found if scenario_of(held.graph) is not None]
        if any(isinstance(held.statement, Order) for held in own):
            return None
        removal, scenarios = withdrawal(self.model.terms, self.quads, own)
        self.quads.apply(removal)
        return scenarios

    def _put_theory(self, theory: Theory, *, refit: bool) -> None:
        """Replace the theory. Reading every statement to see that it still fits is left out where it must."""
        current = self.theory if refit and differences(self.theory, theory) else None
        self._content.apply(document_change(self.quads, Document(theory), current), theory)
        self.warnings = checked(Document(theory)).warnings

    def _refitted(
        self, scenarios: Sequence[Scenario], theory: Theory, changes: Sequence[renaming.Rewrite]
    ) -> Iterator[Scenario]:
        """Drop the statements that do not fit a theory, but keep the entities that only those had mentioned."""
        before, lost = rewritten(self.theory, changes), []
        for scenario in scenarios:
            kept, dropped = list[Statement](), list[Statement]()
            for old in tracked("Revising the statements", scenario.statements):
                each = rewritten(old, changes)
                (dropped if check_statements(theory, [each]) else kept).append(each)
            if dropped:
                named = {pair for each in kept for pair in mentions(theory, each)}
                named |= {(each.type, each.entity) for each in kept if isinstance(each, Member)}
                orphans = dict.fromkeys(
                    pair for each in dropped for pair in mentions(before, each) if pair not in named
                )
                unordered = {kind.name for kind in theory.types if not kind.ordered}
                kept += [Member(*pair) for pair in orphans if pair[0] in unordered]
            lost += dropped
            yield replace(scenario, statements=tuple(kept))
        self.lose(lost)

    def lose(self, statements: Sequence[Statement]) -> None:
        self.losses += map(statement_text, statements[:5])
        self.losses += [f"{len(statements) - 5:,} more statements"] if len(statements) > 5 else []

    def state(self, given: str | Statement, scenario: str = "") -> None:
        """State something, in `scenario` or else in the one that held the statement which it replaces."""
        inventory = Inventory(self.model.terms, self.quads, Selection())
        for each in self._parsed([given]):
            name, about = subject_of(each)
            rivals = [] if check_statements(self.theory, [each]) else inventory.about(type(each), name, [about])
            homes = {scenario_of(held.graph) for held in rivals if subject_of(held.statement)[1] == about}
            self.observe(each, scenario=scenario or (homes.pop() if len(homes) == 1 else None))

    def toggle(self, finding: Finding, scenario: str = "") -> None:
        """State a finding or, if it is the one that applies already, take it back."""
        view = self.within(scenario) if scenario else self
        stated = Inventory(self.model.terms, self.quads, view._selection).findings(
            finding.variable, [finding.arguments]
        )
        if [held.statement for held in stated] == [finding]:
            view.retract(finding.atom)
        else:
            self.state(finding, scenario)

    def degree_of(self, entity: str, kind: str) -> float:
        return self.model.grounder.situation(self.facts).memberships(kind, [entity])[0]

    def rename_entity(self, old: str, new: str) -> None:
        before, after = self.model.terms.node(old), self.model.terms.node(new)
        if self.statements(entity=new):
            raise ModelError(f"there is already an entity called {written(new)}")
        own = {
            quad
            for found in self.quads.match(None, [(before, None), (None, before)], only(DefaultGraph()))
            for quad in found
        }
        moved = [Quad(*(after if term == before else term for term in quad.triple)) for quad in own]
        self.quads.apply(Change(moved, own))
        self.revise(self.theory, renaming.of_entity(self.theory, {old: new}), entity=old)

    def delete_entities(self, entities: Sequence[str]) -> None:
        said = (stored.statement for entity in entities for stored in self.statements(entity=entity))
        self.lose([each for each in dict.fromkeys(said) if not isinstance(each, Member | Order)])
        nodes = [(self.model.terms.node(entity), None) for entity in entities]
        described = [
            entity
            for entity, own in zip(entities, self.quads.match(None, nodes, only(DefaultGraph())), strict=True)
            if own
        ]
        self.losses += [f"what the ontology says of {listing(described)}"] if described else []
        self.remove_entities(entities)


def _typed_last(statement: Statement) -> tuple[int, str]:
    """Leave statements from files in their order, and after those group the rest by kind and name."""
    if statement.at:
        return 0, ""
    return 1 + [Order, Member, Fact, Finding, Expectation].index(type(statement)), subject_of(statement)[0]
