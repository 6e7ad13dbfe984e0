"""The protocol through which the reasoner reads a store.

Every look-up takes a whole set of entities or patterns, so that the same grounder serves one query, a hundred
thousand, and a store at the far end of a network.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol

from fmebn.ontology.evidence import Evidence
from fmebn.ontology.names import Arguments

Pattern = tuple[str | None, ...]
"""Arguments in which None matches any entity."""


def matches(pattern: Pattern, arguments: Arguments) -> bool:
    return all(wanted is None or wanted == given for wanted, given in zip(pattern, arguments, strict=True))


class Facts(Protocol):
    """Entities, facts and findings, by name. Each list returned runs parallel to the sequence given."""

    def version(self, name: str) -> Hashable:
        """Return a token that changes whenever anything known of this type, relation or variable does."""

    def order(self, type_name: str) -> Sequence[str]:
        """Return the entities of an ordered type, first to last."""

    def members(self, type_name: str, limit: int | None = None) -> Mapping[str, float]:
        """Return the entities of an unordered type, with their degrees: all, or at least `limit` of them."""

    def memberships(self, type_name: str, entities: Sequence[str]) -> list[float | None]:
        """Return each entity's degree in an unordered type, or None if it is not said to be of that type."""

    def facts(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        """Return the facts that match each pattern, with their degrees."""

    def findings(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Evidence]]:
        """Return the findings that match each pattern."""

    def referrers(self, variable: str, entities: Sequence[str]) -> list[list[Arguments]]:
        """For a variable whose states are entities, return the arguments at which it is known to be each."""

    def unsettled(self, variable: str) -> Sequence[str] | None:
        """For a variable of one argument whose states are entities, return the entities at which it is not known.

        Others may be among them. None means that there is no quicker way to find them than by asking of each.
        """

    def has_findings(self, variable: str) -> bool:
        """Return False only if the variable has no finding at all."""
