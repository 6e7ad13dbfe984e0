"""The state that every part of a knowledge base works on."""

import copy
import threading
from collections.abc import Iterable
from typing import Self

from fmebn.errors import ModelError, Problem, QueryError, unknown
from fmebn.ontology.names import Atom
from fmebn.ontology.theory import Theory
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.store.documents import scenario_names, stored_theory
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection, Terms
from fmebn.store.quads import Overlay, Quads


class Model:
    """A theory, and all that is prepared from it."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.terms, self.grounder = theory, Terms(theory), Grounder(theory)


class Content:
    """A store and its theory. Views that differ only in their scenarios share one of these."""

    def __init__(self, quads: Quads, model: Model | None) -> None:
        self.quads, self.model = quads, model


class Core:
    def __init__(self, quads: Quads) -> None:
        theory = stored_theory(quads).theory
        self._content = Content(quads, Model(theory) if theory else None)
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
            self._facts = StoredFacts(self.model.terms, self.quads, self._selection)
        return self._facts

    @property
    def scenarios(self) -> list[str]:
        """The names of the `findings` blocks."""
        return [name for name in scenario_names(self.quads) if name]

    def within(self, scenarios: str | Iterable[str]) -> Self:
        """Return a view of the same store in which only these scenarios, and the unnamed findings, apply."""
        chosen, known = [scenarios] if isinstance(scenarios, str) else list(scenarios), self.scenarios
        for name in chosen:
            if name and name not in known:
                raise QueryError(unknown("scenario", name, known))
        view = copy.copy(self)
        view._selection = Selection(chosen)
        return view

    def scratch(self) -> Self:
        """Return a view whose edits are its own, and never reach the store."""
        view = copy.copy(self)
        view._content, view._facts = Content(Overlay(self.quads), self._content.model), None
        return view
