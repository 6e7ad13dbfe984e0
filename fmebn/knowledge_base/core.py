"""The state that every part of a knowledge base works on."""

import copy
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Self, cast

from fmebn.errors import ModelError, Problem, QueryError, StoreError, unknown
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import BASE
from fmebn.ontology.theory import Theory
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.store.documents import scenario_names, stored_theory
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection, Terms
from fmebn.store.quads import Change, Overlay, Quads
from fmebn.store.relations import DefinedFacts


class Model:
    """A theory, and all that is prepared from it."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.terms, self.grounder = theory, Terms(theory), Grounder(theory)


class Content:
    """A store and its theory. Views that differ only in their scenarios share one of these."""

    def __init__(self, quads: Quads) -> None:
        self.quads = quads

    @cached_property
    def model(self) -> Model | None:
        theory = stored_theory(self.quads).theory
        return Model(theory) if theory else None

    def apply(self, change: Change, theory: Theory | None) -> None:
        """Make a change that may bring another theory. Without `theory`, or if interrupted, it is read back."""
        vars(self).pop("model", None)
        self.quads.apply(change)
        if theory:
            self.model = Model(theory)


class Core:
    def __init__(self, quads: Quads) -> None:
        self._content = Content(quads)
        self._selection = Selection()
        self._lock = threading.RLock()
        self._facts: StoredFacts | None = None
        self._assumed: tuple[Atom, ...] = ()
        self.warnings: tuple[Problem, ...] = ()
        """What was suspicious, but not wrong, in the sources loaded."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        model = self._content.model
        return f"<KnowledgeBase of {model.theory.name if model else 'no theory'} in {self.quads.at}>"

    def close(self) -> None:
        """Let go of the store, so that another process can open it."""
        self.quads.close()

    def announce(self, address: str) -> None:
        """Tell the processes that find the store in use where this one answers queries."""
        store = self.quads
        while isinstance(store, Overlay):
            store = store.base
        if isinstance(store, EmbeddedStore):
            store.announce(address)

    @property
    def quads(self) -> Quads:
        return self._content.quads

    @property
    def model(self) -> Model:
        if self._content.model is None:
            raise ModelError("no theory is loaded")
        return self._content.model

    @property
    def theory(self) -> Theory:
        return self.model.theory

    @property
    def _loaded_theory(self) -> Theory | None:
        return self._content.model.theory if self._content.model else None

    @property
    def facts(self) -> StoredFacts:
        """The store as the grounder reads it."""
        if (
            self._facts is None
            or self._facts.terms is not self.model.terms
            or self._facts.graphs is not self._selection
        ):
            self._facts = DefinedFacts(self.model.terms, self.quads, self._selection)
        return self._facts

    @property
    def scenarios(self) -> list[str]:
        """The names of the `findings` blocks."""
        return [name for name in scenario_names(self.quads) if name]

    def within(self, scenarios: str | Iterable[str]) -> Self:
        """Return a view of the same store in which only these scenarios, and the unnamed findings, apply."""
        view = copy.copy(self)
        view._selection = Selection(self._known_scenarios(scenarios))
        return view

    def scenario(self, name: str) -> Self:
        """Return a view `within` one scenario, which need not exist yet. What is stated there goes into it."""
        view = copy.copy(self)
        view._selection = Selection([name])
        return view

    def scratch(self) -> Self:
        """Return a view whose edits are its own, and never reach the store."""
        view = copy.copy(self)
        view._content, view._facts = Content(Overlay(self.quads)), None
        view._content.model = self._content.model
        return view

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """Give a view whose edits reach the store as one, when the block ends without an error."""
        with self._lock:
            draft, edition = self.scratch(), self._edition
            yield draft
            if self._edition != edition:
                raise StoreError("the store was edited beside the transaction, which is dropped", self.quads.at)
            self._content.apply(cast(Overlay, draft.quads).change(), draft._loaded_theory)
            self.warnings = draft.warnings

    @property
    def _edition(self) -> object:
        """Changes with each edit that is made here. An endpoint's `version` also changes with time."""
        return self.quads.edition if isinstance(self.quads, Overlay) else self.quads.version(None)

    @property
    def _home(self) -> str:
        """The scenario that takes what is stated without one: the only one chosen, or else the base."""
        chosen = [name for name in self._selection.scenarios or () if name]
        return chosen[0] if len(chosen) == 1 else BASE

    def _known_scenarios(self, scenarios: str | Iterable[str]) -> list[str]:
        chosen, known = [scenarios] if isinstance(scenarios, str) else list(scenarios), self.scenarios
        for name in chosen:
            if name and name not in known:
                raise QueryError(unknown("scenario", name, known))
        return chosen
