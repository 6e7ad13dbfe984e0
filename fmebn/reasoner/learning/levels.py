"""Predicts the level of a number from a few rows: scale, expand, bin, and learn a network with K2."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fmebn.errors import QueryError
from fmebn.reasoner.learning.diffusion import Kernel, virtual_rows
from fmebn.reasoner.learning.k2 import Arcs, k2
from fmebn.reasoner.learning.predictor import Dataset, Predictor, Variable, scale_name, smoothed
from fmebn.reasoner.learning.settings import EXPANSIONS, KERNEL_NAMES
from fmebn.reasoner.learning.terms import crisp_scale

MOST_BINS = 100


@dataclass(frozen=True)
class LevelRecipe:
    """The marine hazard paper's method. The order of the columns is K2's, and a bandwidth is a share of a range."""

    expansion: str = EXPANSIONS[0]
    virtual: int = 500
    kernel: str | Kernel = KERNEL_NAMES[0]
    bandwidth: float | Sequence[float] | None = None
    bins: int = 5
    most_parents: int = 3
    required: Arcs = ()
    forbidden: Arcs = ()
    seed: int = 0

    def fit(self, data: Dataset) -> Predictor:
        """Learn from the rows that have no value missing."""
        if not 2 <= self.bins <= MOST_BINS or self.seed < 0:
            raise QueryError(f"the bins must number from 2 to {MOST_BINS}, and the seed not be negative")
        values = data.values[~np.isnan(data.values).any(axis=1)]
        low, high = values.min(axis=0, initial=np.inf), values.max(axis=0, initial=-np.inf)
        for column, name in enumerate(data.names):
            if column in data.categories or not low[column] < high[column]:
                raise QueryError(f"{name} must hold numbers that vary among the {len(values):,} complete training rows")
        scaled = (values - low) / (high - low)
        more = virtual_rows(scaled, self.expansion, self.virtual, self.kernel, self.bandwidth, self.seed)
        rows = np.vstack([values, low + more * (high - low)])
        variables = []
        for column, (name, least, most) in enumerate(zip(data.names, low.tolist(), high.tolist(), strict=True)):
            cuts = [least + (most - least) * step / self.bins for step in range(1, self.bins)]
            scale = crisp_scale(scale_name(name), least, most, cuts)
            variables.append(Variable(name, column, scale.states, scale))
        states = np.array([variable.degrees(rows).argmax(axis=1) for variable in variables])
        found = k2(data.names, [self.bins] * len(variables), states, self.most_parents, self.required, self.forbidden)
        expansion = f" and {len(more):,} virtual ones ({self.expansion}, seed {self.seed})" if len(more) else ""
        account = f"The level of {data.names[-1]}, learnt by K2 from {len(values):,} rows{expansion}."
        return Predictor(variables, found.parents, list(map(smoothed, found.counts)), account)
