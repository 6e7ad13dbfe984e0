"""The open document as the worker holds it, and the little of it that is sent to the window."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from fmebn.errors import FmebnError, Problem
from fmebn.gui.session.history import History
from fmebn.gui.session.storage import Home, Saved, blank, save
from fmebn.gui.session.workspace import BLANK, Workspace
from fmebn.ontology.statements import Placement
from fmebn.ontology.theory import Theory

T = TypeVar("T")

Opener = Callable[[], tuple[Home, Workspace]]
FirstEdit = tuple[str, Callable[[Workspace], object]]


class Snapshot(NamedTuple):
    """`faults` are those of half-typed text. `undo` and `redo` name the next step each way, if there is one."""

    home: Home
    theory: Theory = BLANK
    placements: tuple[Placement, ...] = ()
    scenarios: Sequence[str] = ()
    faults: Sequence[Problem] = ()
    undo: str = ""
    redo: str = ""
    unsaved: bool = False


class News(NamedTuple):
    """A snapshot on its way to the window. A theory that is there already is not sent again."""

    snapshot: Snapshot
    has_theory: bool

    def after(self, last: Snapshot) -> Snapshot:
        return self.snapshot if self.has_theory else self.snapshot._replace(theory=last.theory)


class Edited(NamedTuple, Generic[T]):
    """With no `news`, the edit was not made, since its `losses` have yet to be agreed to."""

    result: T
    losses: Sequence[str]
    news: News | None


class Keeper:
    def __init__(self) -> None:
        self._home, workspace = blank()
        self._history = History(workspace)
        self._sent: Theory | None = None

    @property
    def workspace(self) -> Workspace:
        return self._history.workspace

    def open(self, opener: Opener, first: FirstEdit | None = None) -> News:
        home, workspace = opener()
        history = History(workspace)
        try:
            if first:
                history.keep(history.attempt(*first).step)
        except FmebnError:
            workspace.close()
            raise
        self.workspace.close()
        self._home, self._history, self._sent = home, history, None
        return self._news()

    def edit(self, label: str, edit: Callable[[Workspace], T], agreed: Sequence[str]) -> Edited[T]:
        step, result, losses = self._history.attempt(label, edit)
        if losses and losses != agreed:
            return Edited(result, losses, None)
        self._history.keep(step)
        return Edited(result, losses, self._news())

    def undo(self) -> News:
        self._history.undo()
        return self._news()

    def redo(self) -> News:
        self._history.redo()
        return self._news()

    def save(self, path: Path | None) -> tuple[Saved, News]:
        saved = save(self.workspace, self._home, path)
        if saved.home:
            self._home = saved.home
            self._history.mark_saved()
        return saved, self._news()

    def _news(self) -> News:
        history, workspace = self._history, self.workspace
        is_new, self._sent = workspace.theory is not self._sent, workspace.theory
        snapshot = Snapshot(
            self._home,
            workspace.theory if is_new else BLANK,
            workspace.placements,
            workspace.scenarios,
            workspace.typed.faults if workspace.typed else (),
            history.done[-1].label if history.done else "",
            history.undone[-1].label if history.undone else "",
            history.unsaved,
        )
        return News(snapshot, is_new)
