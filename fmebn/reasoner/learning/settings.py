"""The choices that a user makes about learning. The command line imports this to show its help."""

import math
from dataclasses import dataclass

from fmebn.errors import QueryError, unknown

METHODS = ("posterior-mean", "mle", "map", "qmap", "woa", "iwoa-ppi")
"""In each of these lists the first is the default."""
KNOTS = ("quantile", "even", "crisp")
STRUCTURES = ("naive", "tree")
EXPANSIONS = ("joint", "steps", "bootstrap", "none")
KERNEL_NAMES = ("normal", "box", "triangular")


@dataclass(frozen=True)
class Settings:
    """`prior` is the count added to each entry, or for `qmap` to each row. `restarts` are EM's random starts."""

    method: str = METHODS[0]
    seed: int = 0
    prior: float | None = None
    restarts: int | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise QueryError(unknown("method", self.method, METHODS))
        if self.prior is not None and self.method not in ("posterior-mean", "map", "qmap"):
            raise QueryError(f"the method {self.method} has no prior to set")
        if self.prior is not None and not 0 < self.prior < math.inf:
            raise QueryError("the prior's strength must be a positive number")
        if self.seed < 0 or (self.restarts or 0) < 0:
            raise QueryError("the seed and the number of restarts cannot be negative")
