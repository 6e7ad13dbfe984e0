"""The same facts, with some findings hidden."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from fmebn.ontology.evidence import Evidence
from fmebn.ontology.facts import Facts, Pattern
from fmebn.ontology.names import Arguments, Atom


class Screen:
    """Implements `Facts`, passing on only the findings that `shows` accepts.

    What a grounder remembers of the variables in `contexts` does not apply here, so it reads their findings afresh.
    """

    def __init__(self, base: Facts, contexts: Collection[str], shows: Callable[[Atom], bool]) -> None:
        self.base, self.contexts, self.shows = base, contexts, shows
        self._token = object()

    def version(self, name: str) -> Hashable:
        return self._token if name in self.contexts else self.base.version(name)

    def findings(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Evidence]]:
        return [
            {arguments: evidence for arguments, evidence in found.items() if self.shows(Atom(variable, arguments))}
            for found in self.base.findings(variable, patterns)
        ]

    def referrers(self, variable: str, entities: Sequence[str]) -> list[list[Arguments]]:
        return [
            [arguments for arguments in found if self.shows(Atom(variable, arguments))]
            for found in self.base.referrers(variable, entities)
        ]

    def order(self, type_name: str) -> Sequence[str]:
        return self.base.order(type_name)

    def members(self, type_name: str, limit: int | None = None) -> Mapping[str, float]:
        return self.base.members(type_name, limit)

    def memberships(self, type_name: str, entities: Sequence[str]) -> list[float | None]:
        return self.base.memberships(type_name, entities)

    def facts(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        return self.base.facts(relation, patterns)

    def unsettled(self, variable: str) -> None:
        return None

    def has_findings(self, variable: str) -> bool:
        return self.base.has_findings(variable)
