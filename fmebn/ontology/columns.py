"""The protocol through which scoring reads findings and facts for very many entities."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from fmebn.errors import ModelError
from fmebn.ontology.evidence import Evidence
from fmebn.ontology.facts import Pattern
from fmebn.ontology.names import Arguments

K = TypeVar("K")
T = TypeVar("T")

Said = Evidence | float | ModelError | None
"""A finding; a bare reading on the variable's scale; the fault that keeps a finding from being read; or nothing."""


class Columns(Protocol):
    """What `Facts` gives, in a form that costs less. Every pattern names at least one entity."""

    def column(self, variable: str, arguments: Sequence[Arguments]) -> list[Said]:
        """Return what is said at each tuple of arguments."""

    def matching(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Said]]:
        """Return what is said at the arguments that match each pattern."""

    def related(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        """Return what `Facts.facts` does."""


def tolerantly(read: Callable[[Sequence[K]], Sequence[T]], keys: Sequence[K]) -> list[T | ModelError]:
    """Read many keys at once. Halving finds those that cannot be read, and each gets its error as its value."""
    try:
        return list(read(keys))
    except ModelError as error:
        if len(keys) < 2:
            return [error] * len(keys)
    middle = len(keys) // 2
    return tolerantly(read, keys[:middle]) + tolerantly(read, keys[middle:])
