"""The facts as one grounding sees them: each is fetched once, and evidence is read as weights."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple, TypeVar

from fmebn.errors import Location, ModelError, QueryError
from fmebn.ontology.evidence import Domain, Evidence, State, crisp_state
from fmebn.ontology.facts import Facts, Pattern
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.theory import Theory

T = TypeVar("T")

Summaries = dict[Hashable, tuple[Hashable, Any]]
"""What is known of whole types and variables, each with the version of the facts that it was read from."""

KEPT_OBSERVATIONS = 50_000


class Observation(NamedTuple):
    """A finding, its weights, and the number of its state if it is crisp."""

    evidence: Evidence
    weights: list[float]
    state: int | None


class Situation:
    """Lives for one query. Whatever costs as much as a whole type is kept in `summaries`, which outlives it."""

    def __init__(self, theory: Theory, facts: Facts, summaries: Summaries) -> None:
        self.theory, self.facts = theory, facts
        self._summaries = summaries
        self._versions: dict[str, Hashable] = {}
        self._current: dict[Hashable, Any] = {}
        self._memberships: dict[str, dict[str, float]] = {kind.name: {} for kind in theory.types}
        self._facts: dict[str, dict[Pattern, Mapping[Arguments, float]]] = {}
        self._observed: dict[str, dict[Arguments, Evidence | None]] = {}
        self._outcomes: dict[str, dict[Arguments, str | None]] = {}
        self._referrers: dict[str, dict[str, list[Arguments]]] = {}
        self._matches: dict[tuple[str, Pattern], list[Arguments]] = {}

    def version(self, name: str) -> Hashable:
        if name not in self._versions:
            self._versions[name] = self.facts.version(name)
        return self._versions[name]

    def _summary(self, key: Hashable, names: Iterable[str], compute: Callable[[], T]) -> T:
        if key not in self._current:
            version = tuple(map(self.version, names))
            if (known := self._summaries.get(key)) is None or known[0] != version:
                known = self._summaries[key] = version, compute()
            self._current[key] = known[1]
        result: T = self._current[key]
        return result

    def order(self, kind: str) -> tuple[Sequence[str], Mapping[str, int]]:
        """Return an ordered type's entities, and the place of each."""

        def read() -> tuple[Sequence[str], Mapping[str, int]]:
            entities = self.facts.order(kind)
            return entities, {entity: place for place, entity in enumerate(entities)}

        return self._summary(("order", kind), [kind], read)

    def shifted(self, kind: str, entity: str, steps: int) -> str | None:
        """Return the entity so many steps later, or None if the order ends before that."""
        entities, places = self.order(kind)
        place = places[entity] + steps if entity in places else -1
        return entities[place] if 0 <= place < len(entities) else None

    def members(self, kind: str, limit: int | None = None) -> Mapping[str, float]:
        if self.theory.type_named[kind].ordered:
            return self._summary(
                ("members", kind, limit), [kind], lambda: dict.fromkeys(self.order(kind)[0][:limit], 1.0)
            )
        return self._summary(("members", kind, limit), [kind], lambda: self.facts.members(kind, limit))

    def memberships(self, kind: str, entities: Sequence[str]) -> list[float]:
        """Return each entity's degree in a type."""
        if self.theory.type_named[kind].ordered:
            places = self.order(kind)[1]
            return [1.0 if entity in places else 0.0 for entity in entities]
        known = self._memberships[kind]
        if fresh := list({entity for entity in entities if entity not in known}):
            known.update(zip(fresh, (degree or 0.0 for degree in self.facts.memberships(kind, fresh)), strict=True))
        return [known[entity] for entity in entities]

    def related(self, relation: str, patterns: Sequence[Pattern]) -> list[Mapping[Arguments, float]]:
        """Return the facts that match each pattern."""
        known = self._facts.setdefault(relation, {})
        if fresh := list({pattern: None for pattern in patterns if pattern not in known}):
            for pattern, found in zip(fresh, self.facts.facts(relation, fresh), strict=True):
                known[pattern] = found
                known.update(dict.fromkeys(found, found))
        return [known[pattern] for pattern in patterns]

    def domain(self, variable: str, *, required: bool = True) -> Domain:
        """Return a variable's domain, with the known entities as its states where it takes those."""
        domain, kind = self.theory.domains[variable], self.theory.variables[variable].entity_type
        if not kind:
            return domain
        domain = self._summary(("domain", variable), [kind], lambda: domain._replace(states=tuple(self.members(kind))))
        if required and not domain.states:
            raise QueryError(f"the states of {variable} are the entities of type {kind}, and there are none")
        return domain

    def has_findings(self, variable: str) -> bool:
        if (key := ("found", variable)) not in self._current:
            self._current[key] = self.facts.has_findings(variable)
        return bool(self._current[key])

    def findings(self, variable: str, arguments: Sequence[Arguments]) -> list[Evidence | None]:
        known = self._found(variable)
        if fresh := [each for each in arguments if each not in known]:
            fresh = list(dict.fromkeys(fresh))
            known.update(dict.fromkeys(fresh))
            if self.has_findings(variable):
                for found in self.facts.findings(variable, fresh):
                    known.update(found)
        return [known[each] for each in arguments]

    def matching(self, variable: str, patterns: Sequence[Pattern]) -> list[list[Arguments]]:
        """Return the arguments that have a finding, among those that match each pattern."""
        if not self.has_findings(variable):
            return [[] for _ in patterns]
        known = self._found(variable)
        if fresh := list({pattern: None for pattern in patterns if (variable, pattern) not in self._matches}):
            for pattern, found in zip(fresh, self.facts.findings(variable, fresh), strict=True):
                self._matches[variable, pattern] = list(found)
                known.update(found)
        return [self._matches[variable, pattern] for pattern in patterns]

    def referrers(self, variable: str, entities: Sequence[str]) -> list[list[Arguments]]:
        """Return the arguments at which a variable is known to be each entity."""
        if not self.has_findings(variable):
            return [[] for _ in entities]
        known = self._referrers.setdefault(variable, {})
        if fresh := [entity for entity in entities if entity not in known]:
            known.update(zip(fresh, self.facts.referrers(variable, fresh), strict=True))
        return [known[entity] for entity in entities]

    def outcomes(self, variable: str, arguments: Sequence[Arguments]) -> list[str | None]:
        """Return the state that a crisp finding gives each ground variable, or None where there is none."""
        known = self._outcomes.setdefault(variable, {})
        if fresh := [own for own in arguments if own not in known]:
            for own, each in zip(fresh, self.findings(variable, fresh), strict=True):
                known[own] = self._outcome(variable, own, each) if each else None
        return [known[own] for own in arguments]

    def unsettled(self, variable: str) -> list[Arguments]:
        """Return the arguments at which a variable of one argument has no crisp finding."""
        (kind,) = self.theory.signatures[variable]

        def read() -> list[Arguments]:
            refers = self.theory.variables[variable].entity_type and not self.theory.type_named[kind].ordered
            if not refers or (some := self.facts.unsettled(variable)) is None:
                some = list(self.members(kind))
            else:
                some = list(compress(some, self.memberships(kind, some)))
            everyone = [(entity,) for entity in some]
            return [
                own for own, state in zip(everyone, self.outcomes(variable, everyone), strict=True) if state is None
            ]

        return self._summary(("unsettled", variable), [variable, kind], read)

    def observation(self, atom: Atom, evidence: Evidence) -> Observation:
        kind = self.theory.variables[atom.variable].entity_type
        known: dict[int, Observation] = self._summary(("weights", atom.variable), [kind] if kind else [], dict)
        if (found := known.get(id(evidence))) is None:  # The observation keeps its evidence, and so its id, alive.
            if len(known) > KEPT_OBSERVATIONS:
                known.clear()
            try:
                weights = self.domain(atom.variable).weights(evidence)
            except ModelError as error:
                raise ModelError(error.located(Location(f"the finding on {atom}"))) from None
            found = known[id(evidence)] = Observation(evidence, weights, crisp_state(weights))
        return found

    def _found(self, variable: str) -> dict[Arguments, Evidence | None]:
        return self._observed.setdefault(variable, {})

    def _outcome(self, variable: str, arguments: Arguments, evidence: Evidence) -> str | None:
        if self.theory.variables[variable].entity_type:  # Needs no list of all the entities.
            return evidence.state if isinstance(evidence, State) else None
        state = self.observation(Atom(variable, arguments), evidence).state
        return None if state is None else self.theory.domains[variable].states[state]
