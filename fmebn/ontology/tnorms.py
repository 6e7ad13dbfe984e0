"""The fuzzy AND and OR, on numbers and on arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Connective = Callable[[Any, Any], Any]


class TNorm(NamedTuple):
    """A t-norm and its dual. Both are monotone, and exact on degrees of 0 and 1."""

    both: Connective
    either: Connective


def _lukasiewicz(a: Any, b: Any) -> Any:
    return np.maximum(0.0, np.minimum(a, b) - (1.0 - np.maximum(a, b)))


def _probabilistic_sum(a: Any, b: Any) -> Any:
    high = np.maximum(a, b)
    return high + np.minimum(a, b) * (1.0 - high)


TNORMS = {
    "min": TNorm(np.minimum, np.maximum),
    "product": TNorm(np.multiply, _probabilistic_sum),
    "lukasiewicz": TNorm(_lukasiewicz, lambda a, b: np.minimum(1.0, a + b)),
}
