"""A hierarchy of classes, whose leaves are ranked and whose upper levels give priors and partial conclusions."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from fmebn.errors import QueryError, unknown
from fmebn.reasoner.inference.arrays import Floats

TOP = ""
"""Stands above the classes that have no superclass."""


class Taxonomy:
    """The classes with no subclass that are `described`, or lie below one that is, and all the classes above them."""

    def __init__(self, superclasses: Mapping[str, Sequence[str]], described: Collection[str]) -> None:
        inner = set[str]().union(*superclasses.values())
        lineages = (_lineage(name, superclasses) for name in superclasses if name not in inner)
        self.lineages = [lineage for lineage in lineages if any(each in described for each in lineage)]
        """Each leaf and its superclasses, nearest first."""
        self.leaves = [lineage[0] for lineage in self.lineages]
        below = defaultdict(list)
        for number, lineage in enumerate(self.lineages):
            for name in lineage:
                below[name].append(number)
        self._below = dict(below)
        self._children: dict[str, list[str]] = defaultdict(list)
        for name in below:
            for parent in superclasses[name] or [TOP]:
                self._children[parent].append(name)

    def prior(self, given: Mapping[str, float]) -> Floats:
        """Share each class's probability equally among its leaves, and what is left of 1 among the others."""
        prior, named = np.zeros(len(self.leaves)), np.zeros(len(self.leaves), bool)
        for name, probability in given.items():
            if name not in self._below:
                raise QueryError(unknown("class in the prior", name, self._below))
            if not 0 <= probability < math.inf:
                raise QueryError(f"the prior of {name} must be a finite number that is not negative")
            prior[self._below[name]] += probability / len(self._below[name])
            named[self._below[name]] = True
        if not named.all() and (left := 1 - prior.sum()) > 1e-9:
            prior[~named] = left / (~named).sum()
        if not prior.any():
            raise QueryError("the prior leaves no class possible")
        return prior

    def descend(self, beliefs: Floats, confidence: float) -> tuple[dict[str, float], dict[str, float]]:
        """Return the classes that are reached with this much belief, and the level at which that stops, if it does.

        A class's belief is the prior that its subclasses divide among themselves.
        """
        path: dict[str, float] = {}
        best = TOP
        while children := [name for name in self._children.get(best, ()) if name not in path]:
            level = {name: min(float(beliefs[self._below[name]].sum()), 1.0) for name in children}
            level = dict(sorted(level.items(), key=lambda item: -item[1]))
            if level[best := next(iter(level))] < confidence:
                return path, level
            path[best] = level[best]
        return path, {}


def _lineage(name: str, superclasses: Mapping[str, Sequence[str]]) -> list[str]:
    found = [name]
    for each in found:  # The list grows as the loop runs.
        found += [parent for parent in superclasses[each] if parent not in found]
    return found
