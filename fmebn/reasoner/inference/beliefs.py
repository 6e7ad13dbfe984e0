"""Posterior distributions as people read them: by name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fmebn.errors import unknown
from fmebn.pictures.bars import text_bars
from fmebn.pictures.svg import Card, draw
from fmebn.reasoner.inference.arrays import Floats


class Approximation(NamedTuple):
    """How an answer was reached that is not exact. Each probability is within `error`, with 99% confidence."""

    method: str
    error: float
    samples: int
    seed: int

    def __str__(self) -> str:
        return f"approximate: ±{self.error:.2g} at 99%, by {self.method} ({self.samples:,} samples, seed {self.seed})"


def loosest(approximations: Iterable[Approximation | None]) -> Approximation | None:
    """Return the one with the largest error, or None if all the answers are exact."""
    return max(filter(None, approximations), key=lambda each: each.error, default=None)


class Belief(Mapping[str, float]):
    """One variable's distribution: a mapping from each state, in declared order, to its probability."""

    __slots__ = ("_by_state", "_probabilities", "approximation", "name", "states")

    def __init__(
        self, name: str, states: Sequence[str], probabilities: Floats, approximation: Approximation | None = None
    ) -> None:
        self.name = name
        self.states = states
        self.approximation = approximation
        self._probabilities: list[float] = probabilities.tolist()
        self._by_state: dict[str, float] | None = None

    def __getitem__(self, state: str | bool) -> float:
        label = str(state).lower() if isinstance(state, bool) else state
        if self._by_state is None:
            self._by_state = dict(zip(self.states, self._probabilities, strict=True))
        try:
            return self._by_state[label]
        except KeyError:
            raise KeyError(unknown(f"state of {self.name}", label, self.states)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {dict(self)}{'' if self.exact else f', {self.approximation}'})"

    def __str__(self) -> str:
        return text_bars(self.name, self) + ("" if self.exact else f"\n  {self.approximation}")

    def _repr_svg_(self) -> str:
        return draw([self.card(target=True)], [])

    def card(self, *, target: bool = False, observed: bool = False) -> Card:
        """Return the node as it is drawn."""
        error = f" (approximate, ±{self.approximation.error:.2g})" if self.approximation else ""
        return Card(self.name + error, self, target, observed)

    @property
    def exact(self) -> bool:
        return self.approximation is None

    @property
    def best(self) -> str:
        """The most probable state; on a tie, the first declared."""
        peak = max(self._probabilities)
        return next(s for s, p in zip(self.states, self._probabilities, strict=True) if p >= peak - 1e-12)
