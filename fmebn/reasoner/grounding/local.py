"""A template's local distribution, as a function of its tallies; and the whole table, for small families."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fmebn import limits
from fmebn.errors import ModelError, TooLarge
from fmebn.ontology.evaluation import ABSENT, Evaluation, Input
from fmebn.ontology.evidence import Domain
from fmebn.ontology.expressions import Aggregate
from fmebn.ontology.scales import Floats
from fmebn.ontology.theory import Parent
from fmebn.ontology.values import Value
from fmebn.reasoner.grounding.degrees import value_of
from fmebn.reasoner.grounding.families import NO_CROWD, Member, Shape
from fmebn.reasoner.grounding.templates import Feed, Template, everyone

Axes = Mapping[int, Any]
"""The state number of the parent in each slot, as arrays that broadcast against each other."""

START = {"any": 0.0, "all": 1.0, "count": 0.0, "rank": 0.0, "pick": float(ABSENT)}
ACCUMULATE: dict[str, Any] = {"any": np.maximum, "all": np.minimum, "count": np.add, "pick": np.maximum}
"""Each kind of tally's value for nobody, and how an active member's amount joins it."""


def require_cells(sizes: Sequence[int]) -> None:
    if np.prod(sizes, dtype=float) > limits.TABLE_CELLS or len(sizes) > 60:
        raise TooLarge(f"needs a table of more than {limits.TABLE_CELLS:,} cells")


def grid(sizes: Sequence[int]) -> list[Any]:
    """Return the state numbers along each of several axes, shaped to broadcast against each other."""
    require_cells(sizes)
    return list(np.indices(sizes, sparse=True))


class Local(NamedTuple):
    """A template, its variable's domain, and its parents' domains by label."""

    template: Template
    domain: Domain
    domains: Mapping[str, Domain]

    def feeds(self, member: Member) -> Sequence[Feed]:
        return () if member.crowd == NO_CROWD else self.template.crowds[member.crowd].feeds

    def amounts(self, member: Member, axes: Axes) -> list[Any]:
        """Return what a member adds to each of its feeds, if it is active."""
        if member.crowd == NO_CROWD:
            return []
        crowd = self.template.crowds[member.crowd]
        slots = zip(crowd.parents, member.slots, strict=True)
        inputs = {parent.label: Input(self.domains[parent.label], axes.get(slot, ABSENT)) for parent, slot in slots}
        evaluation = Evaluation(self.domain, inputs, dict(zip(crowd.constants, member.constants, strict=True)))
        sources = (feed.source for feed in crowd.feeds)
        return [inputs[each.label].state if isinstance(each, Parent) else evaluation.value(each) for each in sources]

    def evaluation(self, shape: Shape, totals: Sequence[Any], axes: Axes) -> Evaluation:
        """Prepare to evaluate the resident. The total of a `rank` is its distribution, along a last axis."""
        given: dict[Value, Any] = dict(zip(self.template.constants, shape.constants, strict=True))
        inputs = {}
        for tally, total in zip(self.template.tallies, totals, strict=True):
            if isinstance(tally.owner, Parent):
                inputs[tally.owner.label] = Input(self.domains[tally.owner.label], np.asarray(total, int))
            given[tally.owner] = total
        for share in [owner for owner in given if isinstance(owner, Aggregate) and owner.kind == "share"]:
            given[share] = given[share] / np.maximum(given[everyone(share)], 1)
        inputs |= {label: Input(self.domains[label], axes.get(slot, ABSENT)) for label, slot in shape.slots}
        return Evaluation(self.domain, inputs, given)

    def rows(self, evaluation: Evaluation, active: Any) -> Floats:
        """Return the distribution with its rules where some binding is `active`, and elsewhere the default."""
        resident, active = self.template.resident, np.asarray(active)
        if not active.any():
            return evaluation.distribution(resident.fallback)
        rows = evaluation.reshaped(evaluation.distribution(self.template.distribution, active), resident.rules, active)
        if active.all():
            return rows
        return np.where(active[..., None], rows, evaluation.distribution(resident.fallback, ~active))

    def levels(self, shape: Shape, axes: Axes) -> list[tuple[float, Evaluation, Any]]:
        """Cut the threshold's range at every degree; for each piece return its length, and what `rows` needs."""
        members = shape.members or ()
        degrees = [value_of(member.degree, axes) for member in members]
        amounts = [self.amounts(member, axes) for member in members]
        cuts = sorted({0.0, 1.0}.union(*(np.ravel(degree).tolist() for degree in degrees)))
        tallies, found = self.template.tallies, []
        for low, high in pairwise(cuts):
            # A rank is held as the chance of being at most each rank, since those multiply.
            totals: list[Any] = [
                np.ones(len(self.domain.states)) if t.kind == "rank" else START[t.kind] for t in tallies
            ]
            for member, degree, own in zip(members, degrees, amounts, strict=True):
                for feed, amount in zip(self.feeds(member), own, strict=True):
                    kind, total = tallies[feed.tally].kind, totals[feed.tally]
                    if feed.cause:
                        draws = np.asarray((degree >= high) * amount > 0)[..., None]
                        at_most = Evaluation(self.domain).ranked(feed.cause.effect).cumsum()
                        totals[feed.tally] = np.where(draws, total * at_most, total)
                    else:
                        totals[feed.tally] = np.where(degree >= high, ACCUMULATE[kind](total, amount), total)
            totals = [
                np.diff(each, prepend=0) if t.kind == "rank" else each for t, each in zip(tallies, totals, strict=True)
            ]
            active = reduce(np.logical_or, (degree >= high for degree in degrees), shape.members == ())
            found.append((high - low, self.evaluation(shape, totals, axes), active))
        return found

    def table(self, shape: Shape, sizes: Sequence[int]) -> Floats:
        """Return the table over all the parents at once, with the threshold averaged out."""
        whole = [*sizes, len(self.domain.states)]
        require_cells(whole)
        table = np.zeros(whole)
        for length, evaluation, active in self.levels(shape, dict(enumerate(grid(sizes)))):
            table += length * self.rows(evaluation, active)
            for fault in evaluation.faults:
                raise ModelError(fault.message, fault.at)
        return table
