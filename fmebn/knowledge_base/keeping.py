"""Listing what a knowledge base holds, taking things out of it, and backing it up."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from pyoxigraph import DefaultGraph

from fmebn.collector import paused
from fmebn.errors import ModelError, QueryError, StoreError, unknown
from fmebn.files import PathLike
from fmebn.knowledge_base.editing import Editing
from fmebn.knowledge_base.exchange import Exchange
from fmebn.ontology.checks import check_statements
from fmebn.ontology.rdf.encoding import document_triples
from fmebn.ontology.rdf.terms import rdflib_graph
from fmebn.ontology.rdf.vocabulary import PREFIXES
from fmebn.ontology.statements import Finding, Statement
from fmebn.ontology.text.findings import parse_atom
from fmebn.ontology.text.lines import resolve
from fmebn.store.backup import read_backup, write_backup
from fmebn.store.documents import replacement, stored_theory
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.layout import THEORY
from fmebn.store.listing import Inventory, Stored, comes_from
from fmebn.store.quads import ANY, Change, only
from fmebn.store.retraction import Target, entity_removal, retraction, scenario_removal

if TYPE_CHECKING:
    import rdflib


class Keeping(Editing, Exchange):
    @paused()
    def statements(
        self, name: str = "", *, entity: str = "", source: PathLike = "", limit: int | None = None
    ) -> list[Stored]:
        """Return the entities, facts, findings and expectations that apply, by file and line.

        They can be narrowed to one type, relation or variable by `name`, to those that mention an `entity`, and to
        those from one file. With `limit`, some may be left out once there are that many.
        """
        with self._lock:
            known = [*self.theory.type_named, *self.theory.signatures]
            if name and (name := resolve(name, known)) not in known:
                raise QueryError(unknown("type, relation or variable", name, known))
            inventory, names = Inventory(self.model.terms, self.quads, self._selection), [name] if name else None
            if limit and not (entity or source):
                found = inventory.sample(names, limit)
            else:
                found = inventory.search(names, self._names(entity) if entity else None)
            listed = [stored for stored, _ in inventory.placed(found)]
            return comes_from(listed, source) if source else listed

    def is_empty(self) -> bool:
        """Whether there is neither a theory nor a triple of the user's own."""
        return not self.quads.match(None, ANY, only(DefaultGraph(), THEORY), 1)[0]

    def findings(self, variable: str = "", *, entity: str = "") -> list[Finding]:
        """Return the findings among the `statements`. Each one's `at` is its file and line."""
        return [each for each, _ in self.statements(variable, entity=entity) if isinstance(each, Finding)]

    @paused()
    def retract(self, *statements: str | Target) -> None:
        """Take back findings, facts or entities' types, from every scenario that applies.

        An atom, such as `Speed(aurora, 1)`, stands for whatever is found of it. Each must be stated.
        """
        with self._lock:
            targets = [target for each in statements for target in self._targets(each)]
            self.quads.apply(retraction(self.model.terms, self.quads, self._selection, targets))

    @paused()
    def remove_entities(self, entities: Iterable[str | int]) -> None:
        """Remove entities from every scenario and from the ontology, with all that mentions them."""
        with self._lock:
            self.quads.apply(entity_removal(self.model.terms, self.quads, set(self._names(entities))))

    @paused()
    def remove_scenario(self, name: str) -> None:
        """Remove a scenario and all that it says."""
        with self._lock:
            self._known_scenarios(name)
            self.quads.apply(scenario_removal(self.model.terms, self.quads, name))

    @paused()
    def remove_theory(self) -> None:
        """Remove the theory, and with it every scenario. The user's own triples stay."""
        with self._lock:
            self._content.apply(replacement(self.quads, self.quads.graph(DefaultGraph())), None)
            self.warnings = ()

    @paused()
    def graph(self) -> "rdflib.Graph":
        """Return a copy of what applies as an rdflib graph: the Fuzzy PR-OWL that `save` writes and `load` reads."""
        document = self.document()
        theory = document.theory
        graph: rdflib.Graph = rdflib_graph(document_triples(document, theory.names) if theory else document.triples)
        for prefix, iri in (PREFIXES | ({"": theory.namespace, **theory.names.prefixes} if theory else {})).items():
            graph.bind(prefix, iri, replace=True)
        return graph

    @paused()
    def backup(self, path: PathLike) -> None:
        """Write the whole store as N-Quads, to a file that ends in `.nq` or `.nq.gz`."""
        with self._lock:
            write_backup(self.quads, path)

    @paused()
    def restore(self, path: PathLike, *, replace: bool = False) -> None:
        """Make the store say what a backup does. Unless `replace` is given, it must be empty."""
        with self._lock:
            if not (replace or self.is_empty()):
                raise StoreError("the store is not empty; restore into a new one, or say to replace it", self.quads.at)
            quads, trial = read_backup(path), EmbeddedStore()
            trial.at = trial.at._replace(source=str(path))
            trial.apply(Change([quad for quad in quads if quad.graph_name == THEORY]))
            self._content.apply(replacement(self.quads, quads), stored_theory(trial).theory)

    def _targets(self, given: str | Target) -> Iterable[Target]:
        if isinstance(given, Statement) and (problems := check_statements(self.theory, [given])):
            raise ModelError(problems)
        if isinstance(given, Stored | Statement):
            return [given]
        with suppress(ModelError):
            return [parse_atom(str(given), self.theory)]
        return self._parsed([str(given)])
