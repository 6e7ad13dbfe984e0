"""A resident, prepared once: what its table needs from the bindings, and the searches that find it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fmebn.ontology.distributions import UNIFORM, Cause, Distribution, NoisyMax, Unusable
from fmebn.ontology.expressions import Aggregate, Expression, Holds, Refers, Same, Truth, free_variables
from fmebn.ontology.theory import Fragment, Parent, Resident, Theory
from fmebn.ontology.values import Value
from fmebn.reasoner.grounding.contexts import Search, conditions

Constant = Holds | Same | Refers
"""The parts of a condition that the entities decide."""


class Tally(NamedTuple):
    """One number that a chain accumulates: `any`, `all`, `count`, the `pick`ed state of a parent that is reached
    through a reference, or the highest `rank` that causes draw."""

    kind: str
    owner: Value


class Feed(NamedTuple):
    """What each member of a crowd adds to a tally: the value of a condition, or a parent's state."""

    tally: int
    source: Expression | Parent
    cause: Cause | None = None


class Crowd:
    """The tuples of entities that some ordinary variables range over, and all that is tallied over them."""

    def __init__(self, groups: tuple[tuple[str, ...], ...]) -> None:
        self.groups = groups
        self.names = list(dict.fromkeys(name for group in groups for name in group))
        self.feeds: list[Feed] = []
        self.parents: list[Parent] = []
        self.constants: list[Constant] = []
        self.searches: list[Search] = []

    @property
    def only_picks(self) -> bool:
        return all(isinstance(feed.source, Parent) for feed in self.feeds)


class Template:
    """One resident, either at the `first` step of its recursion or at any other.

    `parents` and `constants` are those that the node's own arguments decide. Parents that nothing tests are left out.
    """

    def __init__(self, theory: Theory, fragment: Fragment, resident: Resident, first: bool) -> None:
        self.fragment, self.resident = fragment, resident
        self.distribution: Distribution = (first and resident.initially) or resident.distribution or UNIFORM
        self.tallies: list[Tally] = []
        self.crowds: list[Crowd] = []
        body: list[Value] = [self.distribution, *resident.rules]
        self.parents: list[Parent] = []
        for parent in dict.fromkeys(each for part in body for each in resident.mentioned(part, in_crowds=False)):
            if loose := self._loose([parent]):
                self._feed([loose], Tally("pick", parent), parent)
            else:
                self.parents.append(parent)
        body += [resident.fallback] if resident.fallback else []
        self.constants = _constants(body)
        for part in dict.fromkeys(
            each for value in body for each in value.walk() if isinstance(each, Aggregate | NoisyMax)
        ):
            if isinstance(part, Aggregate):
                self._aggregate(part)
                continue
            for cause in part.causes:
                self._feed([group.names for group in cause.over], Tally("rank", part), cause.condition, cause)

        self.needs_context = (
            bool(self.parents or self.crowds or resident.rules) or self.distribution != resident.fallback
        )
        """False where the table is the same whether or not any binding holds."""
        if isinstance(self.distribution, Unusable):
            self.needs_context = False
        tnorm, tests = theory.domains[resident.name].tnorm, conditions(fragment.context)

        def search(wanted: Sequence[str]) -> Search:
            return Search(tests, fragment.types, resident.arguments, wanted, tnorm)

        self.existence = search(()) if self.needs_context else None
        for crowd in self.crowds:
            crowd.searches = [search(group) for group in crowd.groups or [()]]

    def _aggregate(self, aggregate: Aggregate) -> None:
        groups = [group.names for group in aggregate.over]
        if aggregate.kind == "share":
            self._feed(groups, Tally("count", aggregate), aggregate.operand)
            self._feed(groups, Tally("count", everyone(aggregate)), Truth(True), like=aggregate.operand)
        else:
            self._feed(groups, Tally(aggregate.kind, aggregate), aggregate.operand)

    def _loose(self, values: Iterable[Value]) -> tuple[str, ...]:
        """Return the ordinary variables in `values` that are not the node's arguments."""
        mentioned = {name for value in values for name in free_variables(value)}
        return tuple(name for name in self.fragment.types if name in mentioned and name not in self.resident.arguments)

    def _feed(
        self,
        over: Sequence[Sequence[str]],
        tally: Tally,
        source: Expression | Parent,
        cause: Cause | None = None,
        like: Expression | None = None,
    ) -> None:
        if tally in self.tallies and cause is None:
            return
        parents = [source] if isinstance(source, Parent) else self.resident.mentioned(source)
        # A variable that the others determine ranges with them: it adds members only where it is uncertain, and
        # those exclude each other.
        own, tested = self.resident.arguments, like or source
        extra = self._loose([tested, *([] if isinstance(tested, Parent) else self.resident.mentioned(tested))])
        groups = [
            {*group, *(self.fragment.determined_by([*own, *group]) & set(extra))} - set(own) for group in over or [()]
        ]
        groups[0].update(name for name in extra if not any(name in group for group in groups))
        key = tuple(tuple(name for name in self.fragment.types if name in group) for group in groups if group)
        if not (crowd := next((each for each in self.crowds if each.groups == key), None)):
            self.crowds.append(crowd := Crowd(key))
        if tally not in self.tallies:
            self.tallies.append(tally)
        crowd.feeds.append(Feed(self.tallies.index(tally), source, cause))
        crowd.parents += [parent for parent in parents if parent not in crowd.parents]
        crowd.constants += [each for each in _constants([source]) if each not in crowd.constants]


def everyone(share: Aggregate) -> Aggregate:
    """Return the count by which a share is divided."""
    return Aggregate("count", share.over, Truth(True))


def _constants(values: Iterable[Value]) -> list[Constant]:
    outside = (part for value in values for part in value.walk(lambda each: not isinstance(each, Aggregate | Cause)))
    return list(dict.fromkeys(part for part in outside if isinstance(part, Constant)))
