"""Undo and redo. An edit is tried on a scratch view, and what it changed there becomes one step."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from fmebn.gui.session.workspace import Head, Workspace
from fmebn.store.quads import Change

T = TypeVar("T")


class Step(NamedTuple):
    label: str
    change: Change
    before: Head
    after: Head

    @property
    def is_idle(self) -> bool:
        same = self.before.placements == self.after.placements and self.before.typed == self.after.typed
        return same and not any(self.change)


class Attempt(NamedTuple, Generic[T]):
    """An edit that worked, but has yet to be kept. `losses` say what else it takes away."""

    step: Step
    result: T
    losses: list[str]


class History:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._saved: Step | None = None

    @property
    def unsaved(self) -> bool:
        return (self.done[-1] if self.done else None) is not self._saved

    def mark_saved(self) -> None:
        self._saved = self.done[-1] if self.done else None

    def attempt(self, label: str, edit: Callable[[Workspace], T]) -> Attempt[T]:
        """Try an edit. Whether it fails, is cancelled or works, nothing has changed yet."""
        draft = self.workspace.draft()
        result = edit(draft)
        step = Step(label, draft.net_change(), self.workspace.head, draft.head)
        if not step.is_idle and (typed := step.before.typed) and step.after.typed is typed:
            draft.losses += ["the text that you were typing, which has errors"] if typed.faults else []
            step = step._replace(after=step.after._replace(typed=None))
        return Attempt(step, result, draft.losses)

    def keep(self, step: Step) -> None:
        """Make a step, unless it changes nothing."""
        if not step.is_idle:
            self.workspace.move(step.change, step.after)
            self.done.append(step)
            self.undone.clear()

    def undo(self) -> None:
        if self.done:
            step = self.done.pop()
            self.workspace.move(Change(added=step.change.removed, removed=step.change.added), step.before)
            self.undone.append(step)

    def redo(self) -> None:
        if self.undone:
            step = self.undone.pop()
            self.workspace.move(step.change, step.after)
            self.done.append(step)
