"""A Bayesian network with no names, flattened into the arrays that kernels read."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from fmebn.reasoner.inference.arrays import FAMILY, FAMILY_END, HAS_ZERO, STATES, TABLE, Floats


class Layout:
    """Nodes numbered from 0, each with its parents' numbers and its table.

    A table has one axis for each parent, in order, and then one for the node's own states; its rows sum to 1.
    Nodes that are given the same array share one copy of it.
    """

    def __init__(self, parents: Sequence[Sequence[int]], tables: Sequence[Floats]) -> None:
        self.parents = parents
        self.tables = tables
        self.plans: dict[Hashable, Any] = {}
        distinct = {id(table): table for table in tables}
        rank = {key: index for index, key in enumerate(distinct)}
        which = np.array([rank[id(table)] for table in tables], np.int64)
        sizes = np.array([table.size for table in distinct.values()], np.int64)
        starts = sizes.cumsum() - sizes
        self.values: Floats = np.concatenate([np.empty(0), *(table.ravel() for table in distinct.values())])
        self.cardinalities: list[int] = [table.shape[-1] for table in tables]
        self.families = np.fromiter(chain.from_iterable((*own, v) for v, own in enumerate(parents)), np.int64)
        self.floors: Floats = np.minimum.reduceat(np.where(self.values > 0, self.values, 1.0), starts)[which]
        """Each table's smallest positive entry, for the underflow guard."""

        family_sizes = np.array([len(own) + 1 for own in parents], np.int64)
        self.nodes = nodes = np.empty((len(tables), 5), np.int64)
        nodes[:, STATES] = self.cardinalities
        nodes[:, FAMILY_END] = family_sizes.cumsum()
        nodes[:, FAMILY] = nodes[:, FAMILY_END] - family_sizes
        nodes[:, TABLE] = starts[which]
        nodes[:, HAS_ZERO] = np.minimum.reduceat(self.values, starts)[which] == 0

    def __len__(self) -> int:
        return len(self.cardinalities)

    @cached_property
    def log_values(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.values)
