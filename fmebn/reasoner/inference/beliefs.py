"""Posterior distributions as people read them: by name."""

from collections.abc import Iterator, Mapping, Sequence

from fmebn.errors import unknown
from fmebn.pictures.bars import text_bars
from fmebn.pictures.svg import Card, draw
from fmebn.reasoner.inference.arrays import Floats


class Belief(Mapping[str, float]):
    """One variable's distribution: a mapping from each state, in declared order, to its probability."""

    __slots__ = ("_probabilities", "name", "states")
    exact = True

    def __init__(self, name: str, states: Sequence[str], probabilities: Floats) -> None:
        self.name = name
        self.states = states
        self._probabilities: list[float] = probabilities.tolist()

    def __getitem__(self, state: str | bool) -> float:
        label = str(state).lower() if isinstance(state, bool) else state
        try:
            return self._probabilities[self.states.index(label)]
        except ValueError:
            raise KeyError(unknown(f"state of {self.name}", label, self.states)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {dict(self)})"

    def __str__(self) -> str:
        return text_bars(self.name, self)

    def _repr_svg_(self) -> str:
        return draw([Card(self.name, self, target=True)], [])

    @property
    def best(self) -> str:
        """The most probable state; on a tie, the first declared."""
        peak = max(self._probabilities)
        return next(s for s, p in zip(self.states, self._probabilities, strict=True) if p >= peak - 1e-12)
