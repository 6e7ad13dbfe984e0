"""The six ways to turn counts and constraints into tables."""

from functools import cached_property

import numpy as np

from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.intervals import prior_intervals
from fmebn.reasoner.learning.posterior import centre, posterior_mean
from fmebn.reasoner.learning.region import Region
from fmebn.reasoner.learning.whales import hunt

QMAP_WEIGHT = 10.0
"""How many cases the centre of the constraints is worth in each row."""


class Estimators:
    """`prior` is the count added to each entry; for `qmap`, to each row. None means the method's own choice."""

    def __init__(self, region: Region, rng: np.random.Generator, prior: float | None = None) -> None:
        self.region, self.rng, self.prior = region, rng, prior

    @cached_property
    def centre(self) -> Floats:
        return centre(self.region, self.rng)

    def estimate(self, method: str, counts: Floats) -> Floats:
        region, space = self.region, self.region.space
        match method:
            case "posterior-mean":
                return posterior_mean(region, counts, self.prior, self.rng)
            case "woa":
                return hunt(space, counts, *region.box(), self.rng, improved=False)
            case "iwoa-ppi":
                return hunt(space, counts, *prior_intervals(space, self.centre, *region.box()), self.rng, improved=True)
        return space.normalised(counts + self.imagined_counts(method))

    def imagined_counts(self, method: str) -> Floats:
        """Return what a method adds to the counts; for one that has no such form, what stands in for it during EM."""
        space = self.region.space
        if method == "mle" or (method == "woa" and not self.region.constraints):
            return np.zeros(space.size)
        if method == "map":
            return np.full(space.size, self.prior or 1.0)
        if method == "qmap":
            return (self.prior or QMAP_WEIGHT) * self.centre
        return (self.prior or 0.5) * space.widths[space.row_of] * self.centre
