"""The open document as the window sees it. Views read the `snapshot`; all else happens in the worker."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from fmebn.errors import Cancelled, FmebnError
from fmebn.gui.session.jobs import Job, Jobs
from fmebn.gui.session.keeper import Edited, FirstEdit, Keeper, News, Opener, Snapshot
from fmebn.gui.session.signals import Signal
from fmebn.gui.session.storage import Home, Saved, blank
from fmebn.gui.session.things import Thing, exists
from fmebn.gui.session.worker import Lost, Worker
from fmebn.gui.session.workspace import Workspace

T = TypeVar("T")

Work = Callable[[Workspace], T]
"""Runs in the worker, so it must not mention a widget, and should return no more than the window shows."""
Failed = Callable[[FmebnError], object]


class Question(NamedTuple):
    """Asks the user before something is lost. `proceed` goes ahead."""

    title: str
    sentence: str
    details: Sequence[str]
    verb: str
    proceed: Callable[[], object]


class Session:
    def __init__(self, worker: Worker) -> None:
        self.jobs, self._worker = Jobs(), worker
        self.snapshot = Snapshot(Home())
        self.document = object()
        """Changes when another document takes the place of this one."""
        self.selection: tuple[Thing, ...] = ()
        self.opened: Signal[[]] = Signal()
        self.changed: Signal[[]] = Signal()
        self.selected: Signal[[]] = Signal()
        self.settling: Signal[[]] = Signal()
        """Sent before a command, so that what is still being typed comes first."""
        self.failed: Signal[[FmebnError]] = Signal()
        self.asked: Signal[[Question]] = Signal()
        self.saved: Signal[[Saved]] = Signal()
        self.lost: Signal[[FmebnError]] = Signal()
        """Sent when the worker has ended, just before a blank document is opened in a new one."""

    def select(self, *things: Thing) -> None:
        if things != self.selection:
            self.selection = things
            self.selected()

    def run(self, label: str, work: Work[T], done: Callable[[T], object], failed: Failed | None = None) -> None:
        """Do something that changes nothing, after the edits that are waiting."""
        self.jobs.submit(self._job(label, lambda keeper: work(keeper.workspace), done, failed))

    def prepare(self, label: str, work: Callable[[], None]) -> None:
        """Have the worker get ready for later jobs, when none is waiting."""
        self.jobs.submit(replace(self._job(label, lambda _: work(), lambda _: None), patient=True))

    def read(
        self,
        label: str,
        work: Work[T],
        done: Callable[[T], object],
        failed: Failed | None = None,
        *,
        patient: bool = False,
    ) -> None:
        """Fetch what a view shows. This is dropped if an edit, or a later read with the same label, overtakes it."""
        job, seen = self._job(label, lambda keeper: work(keeper.workspace), done, failed), self.snapshot
        self.jobs.submit(replace(job, key=label, patient=patient, is_outdated=lambda: self.snapshot is not seen))

    def apply(
        self, label: str, edit: Work[T], failed: Failed | None = None, done: Callable[[T], object] | None = None
    ) -> None:
        """Make an edit as one step of the history. If it would take other things with it, ask first.

        If the edit returns a `Thing`, that is selected.
        """

        def job(agreed: Sequence[str]) -> Job:
            return self._change(label, lambda keeper: keeper.edit(label, edit, agreed), finish, failed)

        def finish(edited: Edited[T]) -> None:
            result, losses, news = edited
            if news is None:
                proceed = partial(self.jobs.submit, job(losses))
                self.asked(Question(f"{label}?", "This also removes:", losses, "Remove", proceed))
                return
            self._show(news, result if isinstance(result, Thing) else None)
            if done:
                done(result)

        self.settling()
        self.jobs.submit(job(()))

    def undo(self) -> None:
        self.settling()
        self.jobs.submit(self._change("Undoing", Keeper.undo, self._show))

    def redo(self) -> None:
        self.settling()
        self.jobs.submit(self._change("Redoing", Keeper.redo, self._show))

    def open(self, opener: Opener, first: FirstEdit | None = None, done: Callable[[], object] | None = None) -> None:
        """Put another document in the place of this one, with a `first` edit that has yet to be saved."""

        def finish(news: News) -> None:
            self._begin(news)
            if done:
                done()

        self.jobs.submit(self._job("Opening", lambda keeper: keeper.open(opener, first), finish))

    def save(self, path: Path | None = None, done: Callable[[], object] | None = None) -> None:
        """Save to the document's own file or store, or else to `path`."""
        self.settling()

        def finish(result: tuple[Saved, News]) -> None:
            self._show(result[1])
            self.saved(result[0])
            if done and result[0].home:
                done()

        job, home = self._change("Saving", lambda keeper: keeper.save(path), finish), self.snapshot.home
        if path is None and home.path in home.changed_outside():
            sentence = "Another program has changed it since it was opened, and those changes would be lost."
            self.asked(Question(f"Overwrite {home.title}?", sentence, (), "Overwrite", lambda: self.jobs.submit(job)))
        else:
            self.jobs.submit(job)

    def force(self) -> None:
        """Offer to end work that does not heed a cancellation, as some SPARQL queries cannot."""

        def kill() -> None:
            if self.jobs.is_stuck:
                self._worker.kill()

        sentence = "This closes the document. Its recovery copy lacks the undo history, and may lack the last edits."
        self.asked(Question("Stop by force?", sentence, (), "Stop", kill))

    def close(self) -> None:
        """Stop the jobs and let go of the document."""
        self.jobs.close()
        with suppress(Lost):
            self._worker.call(_clear)

    def _job(
        self, label: str, work: Callable[[Keeper], T], done: Callable[[T], object], failed: Failed | None = None
    ) -> Job:
        def fail(error: FmebnError) -> None:
            (failed or self.failed)(error)
            if isinstance(error, Lost):
                self._restart(error)

        return Job(label, partial(self._worker.call, work), done, fail)

    def _change(
        self, label: str, work: Callable[[Keeper], T], done: Callable[[T], object], failed: Failed | None = None
    ) -> Job:
        """Return a job that is meant for the document in sight, and never reaches one that is opened meanwhile."""
        document = self.document

        def guarded() -> T:
            if self.document is not document:
                raise Cancelled(f"{label} was dropped, as its document had been closed")
            return self._worker.call(work)

        return replace(self._job(label, work, done, failed), work=guarded)

    def _restart(self, error: FmebnError) -> None:
        """Start another worker, once the jobs that were meant for the last have failed too."""

        def work() -> News:
            self._worker.restart()
            return self._worker.call(_clear)

        def finish(news: News) -> None:
            self.lost(error)
            self._begin(news)

        self.jobs.submit(Job("Starting again", work, finish, self.failed, key="restart"))

    def _begin(self, news: News) -> None:
        self.document, self.snapshot, self.selection = object(), news.snapshot, ()
        self.opened()
        self._show(news)

    def _show(self, news: News, chosen: Thing | None = None) -> None:
        snapshot, before = news.after(self.snapshot), self.selection
        self.snapshot = snapshot
        self.selection = (
            (chosen,) if chosen else tuple(each for each in before if exists(snapshot.theory, snapshot.scenarios, each))
        )
        self.changed()
        if self.selection != before:
            self.selected()


def _clear(keeper: Keeper) -> News:
    return keeper.open(blank)
