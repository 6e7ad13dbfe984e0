"""The standing query, which is answered again after every edit."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from fmebn.errors import FmebnError
from fmebn.gui.session.beliefs import Outcome, answered
from fmebn.gui.session.document import Session, Work
from fmebn.gui.session.signals import Signal
from fmebn.gui.session.things import Kind, Thing
from fmebn.knowledge_base import KnowledgeBase
from fmebn.ontology.names import Atom
from fmebn.ontology.text.lines import single_line

T = TypeVar("T")


def split_queries(text: str) -> list[str]:
    """Cut text at the commas and semicolons that stand outside brackets and quotes.

    >>> split_queries('Threat(a, 1), Rain; Type("b, c")')
    ['Threat(a, 1)', 'Rain', 'Type("b, c")']
    """
    line, depth, cuts = single_line(text), 0, [-1]
    for token in line.tokens:
        depth += (token.text == "(") - (token.text == ")")
        cuts += [token.start] if token.text in (",", ";") and not depth else []
    parts = (line.texts[0][start + 1 : end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return [part.strip() for part in parts if part.strip()]


class Inquiry:
    """`outcome` is the last answer that there was. While `error` is set, it no longer follows from the findings."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.queries: Sequence[str] = ()
        self.scenario = ""
        """The one scenario that applies, or empty for all."""
        self.outcome: Outcome | None = None
        self.error: FmebnError | None = None
        self._theory = session.snapshot.theory
        self.asked: Signal[[]] = Signal()
        self.answered: Signal[[]] = Signal()
        session.opened.connect(self._forget)
        session.changed.connect(self._refresh)
        session.selected.connect(self._follow)

    def ask(self, text: str) -> None:
        self.queries, self.outcome = split_queries(text), None
        self.asked()
        self._refresh()

    def choose(self, scenario: str) -> None:
        self.scenario, self.outcome = scenario, None
        self._refresh()

    @property
    def subject(self) -> Atom | None:
        """The atom to plot and analyse: the selected one of those asked about, or else the first."""
        targets = self.outcome.targets if self.outcome and not self.error else ()
        chosen = (atom for atom in targets if Thing(Kind.NODE, str(atom)) in self.session.selection)
        return next(chosen, next(iter(targets), None))

    def viewing(self, work: Callable[[KnowledgeBase], T]) -> Work[T]:
        """Return work that sees the knowledge base as the query now does."""
        scenario = self.scenario
        return lambda workspace: work(workspace.within(scenario) if scenario in workspace.scenarios else workspace)

    def _follow(self) -> None:
        for thing in self.session.selection[:1]:
            if thing.kind is Kind.SCENARIO and thing.name:
                self.choose(thing.name)

    def _forget(self) -> None:
        self.queries, self.scenario, self.outcome = (), "", None
        self.asked()

    def _refresh(self) -> None:
        if self.scenario not in self.session.snapshot.scenarios:
            self.scenario = ""
        queries, last, same = self.queries, self.outcome, self._theory is self.session.snapshot.theory
        shown = [card.node for card in last.cards] if last and same else []
        self.session.read(
            "Answering",
            self.viewing(lambda kb: answered(kb, queries, shown) if queries else None),
            self._succeeded,
            self._failed,
        )

    def _succeeded(self, outcome: Outcome | None) -> None:
        self.outcome, self.error, self._theory = outcome, None, self.session.snapshot.theory
        self.answered()

    def _failed(self, error: FmebnError) -> None:
        self.error = error
        self.answered()
