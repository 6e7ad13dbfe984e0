"""The open document as the window sees it. Views read the `snapshot`; all else happens on the worker thread."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from fmebn.errors import FmebnError, Problem
from fmebn.gui.session.history import Attempt, History
from fmebn.gui.session.jobs import Job, Jobs
from fmebn.gui.session.signals import Signal
from fmebn.gui.session.storage import Home, Saved, blank, save
from fmebn.gui.session.things import Thing, exists
from fmebn.gui.session.workspace import BLANK, Workspace
from fmebn.ontology.statements import Placement
from fmebn.ontology.theory import Theory

T = TypeVar("T")

Edit = Callable[[Workspace], Thing | None]
"""Changes a workspace, and may return what to select."""
Failed = Callable[[FmebnError], object]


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


class Question(NamedTuple):
    """Asks the user before something is lost. `proceed` goes ahead."""

    title: str
    sentence: str
    details: Sequence[str]
    verb: str
    proceed: Callable[[], object]


class Session:
    def __init__(self) -> None:
        self.jobs = Jobs()
        self.snapshot = Snapshot(Home())
        self.selection: tuple[Thing, ...] = ()
        self.opened: Signal[[]] = Signal()
        self.changed: Signal[[]] = Signal()
        self.selected: Signal[[]] = Signal()
        self.settling: Signal[[]] = Signal()
        """Sent before a command, so that what is still being typed comes first."""
        self.failed: Signal[[FmebnError]] = Signal()
        self.asked: Signal[[Question]] = Signal()
        self.saved: Signal[[Saved]] = Signal()
        # These belong to the worker thread.
        self._home, workspace = blank()
        self._history, self._latest = History(workspace), self.snapshot

    def select(self, *things: Thing) -> None:
        if things != self.selection:
            self.selection = things
            self.selected()

    def run(
        self, label: str, work: Callable[[Workspace], T], done: Callable[[T], object], failed: Failed | None = None
    ) -> None:
        """Do something that changes nothing, after the edits that are waiting."""
        self.jobs.submit(Job(label, lambda: work(self._history.workspace), done, failed or self.failed))

    def read(
        self,
        label: str,
        work: Callable[[Workspace], T],
        done: Callable[[T], object],
        failed: Failed | None = None,
        *,
        patient: bool = False,
    ) -> None:
        """Fetch what a view shows. This is dropped if an edit, or a later read with the same label, overtakes it."""
        seen = self.snapshot

        def fetch() -> list[T]:
            return [work(self._history.workspace)] if self._latest is seen else []

        self.jobs.submit(Job(label, fetch, lambda found: found and done(*found), failed or self.failed, label, patient))

    def apply(
        self, label: str, edit: Edit, failed: Failed | None = None, done: Callable[[], object] | None = None
    ) -> None:
        """Make an edit as one step of the history. If it would take other things with it, ask first."""
        self.settling()

        def work(agreed: Sequence[str]) -> tuple[Attempt[Thing | None], Snapshot | None]:
            attempt = self._history.attempt(label, edit)
            if attempt.losses and attempt.losses != agreed:
                return attempt, None
            self._history.keep(attempt.step)
            return attempt, self._look()

        def finish(result: tuple[Attempt[Thing | None], Snapshot | None]) -> None:
            attempt, snapshot = result
            if snapshot is None:
                self.asked(
                    Question(f"{label}?", "This also removes:", attempt.losses, "Remove", lambda: start(attempt.losses))
                )
                return
            self._show(snapshot, attempt.result)
            if done:
                done()

        def start(agreed: Sequence[str]) -> None:
            self.jobs.submit(Job(label, lambda: work(agreed), finish, failed or self.failed))

        start(())

    def undo(self) -> None:
        self._travel("Undoing", History.undo)

    def redo(self) -> None:
        self._travel("Redoing", History.redo)

    def open(
        self,
        opener: Callable[[], tuple[Home, Workspace]],
        first: tuple[str, Edit] | None = None,
        done: Callable[[], object] | None = None,
    ) -> None:
        """Put another document in the place of this one, with a `first` edit that has yet to be saved."""

        def work() -> Snapshot:
            home, workspace = opener()
            history = History(workspace)
            try:
                if first:
                    history.keep(history.attempt(*first).step)
            except FmebnError:
                workspace.close()
                raise
            self._history.workspace.close()
            self._home, self._history = home, history
            return self._look()

        def finish(snapshot: Snapshot) -> None:
            self.snapshot, self.selection = snapshot, ()
            self.opened()
            self._show(snapshot)
            if done:
                done()

        self.jobs.submit(Job("Opening", work, finish, self.failed))

    def save(self, path: Path | None = None, done: Callable[[], object] | None = None) -> None:
        """Save to the document's own file or store, or else to `path`."""
        self.settling()

        def work() -> tuple[Saved, Snapshot]:
            saved = save(self._history.workspace, self._home, path)
            if saved.home:
                self._home = saved.home
                self._history.mark_saved()
            return saved, self._look()

        def finish(result: tuple[Saved, Snapshot]) -> None:
            self._show(result[1])
            self.saved(result[0])
            if done and result[0].home:
                done()

        job, home = Job("Saving", work, finish, self.failed), self.snapshot.home
        if path is None and home.path in home.changed_outside():
            sentence = "Another program has changed it since it was opened, and those changes would be lost."
            self.asked(Question(f"Overwrite {home.title}?", sentence, (), "Overwrite", lambda: self.jobs.submit(job)))
        else:
            self.jobs.submit(job)

    def close(self) -> None:
        self.jobs.close()
        self._history.workspace.close()

    def _travel(self, label: str, move: Callable[[History], None]) -> None:
        def work() -> Snapshot:
            move(self._history)
            return self._look()

        self.settling()
        self.jobs.submit(Job(label, work, self._show, self.failed))

    def _look(self) -> Snapshot:
        history, workspace = self._history, self._history.workspace
        self._latest = Snapshot(
            self._home,
            workspace.theory,
            workspace.placements,
            workspace.scenarios,
            workspace.typed.faults if workspace.typed else (),
            history.done[-1].label if history.done else "",
            history.undone[-1].label if history.undone else "",
            history.unsaved,
        )
        return self._latest

    def _show(self, snapshot: Snapshot, chosen: Thing | None = None) -> None:
        self.snapshot, before = snapshot, self.selection
        self.selection = (
            (chosen,) if chosen else tuple(each for each in before if exists(snapshot.theory, snapshot.scenarios, each))
        )
        self.changed()
        if self.selection != before:
            self.selected()
