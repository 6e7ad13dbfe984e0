"""The store as the cohorts of one job read it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from operator import length_hint
from typing import Any

from fmebn.errors import ModelError
from fmebn.ontology.columns import Columns, tolerantly
from fmebn.ontology.expressions import Entity, Takes
from fmebn.reasoner.grounding.situation import Situation


class Reader:
    """Remembers replies until told to `forget`, since the subjects that leave a cohort will ask again.

    Up to `scan` members of a type are listed at once, which is cheaper than looking each one up.
    """

    def __init__(self, situation: Situation, columns: Columns, scan: int) -> None:
        self.situation, self.facts, self.columns, self.scan = situation, situation.facts, columns, scan
        self.listed: dict[str, Mapping[str, float]] = {}
        self._replies: dict[tuple[Any, str], dict[Any, Any]] = {}

    @cached_property
    def tested(self) -> set[str]:
        """The variables whose crisp findings can decide a context."""
        return {part.variable for part in self.situation.theory.find(Takes)}

    @cached_property
    def constants(self) -> set[str]:
        """The entities that cannot be swapped for others: those that the theory names, and those in an order."""
        theory = self.situation.theory
        orders = (self.situation.order(kind.name)[0] for kind in theory.types if kind.ordered)
        return {part.name for part in theory.find(Entity)}.union(*orders)

    def ask(self, read: Callable[[str, Any], Sequence[Any]], name: str, keys: Sequence[Any]) -> list[Any]:
        """Return the reply of a method of `facts` or `columns` for each key, or the `ModelError` that it meets."""
        known = self._replies.setdefault((read, name), {})
        if fresh := [key for key in dict.fromkeys(keys) if key not in known]:
            known.update(zip(fresh, tolerantly(partial(read, name), fresh), strict=True))
        return list(map(known.__getitem__, keys))

    def memberships(self, kind: str, entities: Sequence[str]) -> list[float | ModelError | None]:
        if self.scan and kind not in self.listed:
            self.listed[kind] = {}
            with suppress(ModelError):
                self.listed[kind] = self.facts.members(kind, self.scan)
        degrees: list[Any] = list(map(self.listed.get(kind, {}).get, entities))
        if None in degrees:
            unlisted = [entity for entity, degree in zip(entities, degrees, strict=True) if degree is None]
            rest = iter(self.ask(self.facts.memberships, kind, unlisted))
            degrees = [degree or next(rest) for degree in degrees]
        return degrees

    def forget(self) -> int:
        """Drop the replies, and return how many there were, each item of a reply counted."""
        replies = [reply for known in self._replies.values() for reply in known.values()]
        self._replies = {}
        return len(replies) + sum(map(length_hint, replies))
