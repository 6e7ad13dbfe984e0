"""What can be said about a variable, and the weight that it gives each state."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fmebn.errors import ModelError, unknown
from fmebn.ontology.scales import Scale
from fmebn.ontology.values import Name, Value
from fmebn.rows import row_fault

BOOLEAN = ("true", "false")

ADVERBS = {
    "extremely": 1.0,
    "very": 0.9,
    "comparatively": 0.8,
    "relatively": 0.8,
    "moderately": 0.6,
    "somewhat": 0.5,
    "slightly": 0.3,
    "mildly": 0.3,
    "hardly": 0.1,
}
"""The degree that each word gives a state, unless a theory has `words` of its own."""


@dataclass(frozen=True)
class Evidence(Value):
    """The content of a finding, or the fuzzy set in a rule."""


@dataclass(frozen=True)
class State(Evidence):
    """Exactly this state."""

    state: Name


@dataclass(frozen=True)
class Excluded(Evidence):
    """Any state but this."""

    state: Name


@dataclass(frozen=True)
class Reading(Evidence):
    """A number on the variable's scale. No unit means the scale's own."""

    value: float
    unit: str = ""


@dataclass(frozen=True)
class Word(Value):
    """A state, perhaps with an adverb: `very high`."""

    state: Name
    adverb: str = ""


@dataclass(frozen=True)
class Words(Evidence):
    """A phrase that grades one or more states."""

    words: tuple[Word, ...]


@dataclass(frozen=True)
class Weight(Value):
    """The number that a vector gives one state."""

    state: Name
    value: float


@dataclass(frozen=True)
class Vector(Evidence):
    """A number for each state; states left out get 0."""

    weights: tuple[Weight, ...]


@dataclass(frozen=True)
class Degrees(Vector):
    """Memberships, to which the exponent applies."""


@dataclass(frozen=True)
class Likelihood(Vector):
    """Finished weights."""


@dataclass(frozen=True)
class Stated(Vector):
    """A distribution that the variable is to end up with, whatever its prior."""


@dataclass(frozen=True)
class FixedMarginal(Stated):
    """Jeffrey's rule: the joint distribution changes as little as it can."""


@dataclass(frozen=True)
class Mixture(Stated):
    """The answers for each crisp state are averaged with these weights."""


class Domain(NamedTuple):
    """A variable's states, and all that is needed to read evidence about them."""

    variable: str
    states: tuple[str, ...]
    ordered: bool = False
    scale: Scale | None = None
    exponent: float = 1.0
    tnorm: str = "min"
    adverbs: Mapping[str, float] = ADVERBS

    def number_of(self, state: str) -> int:
        try:
            return self.states.index(state)
        except ValueError:
            raise ModelError(unknown(f"state of {self.variable}", state, self.states)) from None

    def weights(self, evidence: Evidence) -> list[float]:
        """Return the likelihood of each state, summing to 1. Raises `ModelError` if the evidence does not fit.

        >>> weather = Domain("Weather", ("clear", "cloudy"))
        >>> weather.weights(Likelihood((Weight("clear", 1), Weight("cloudy", 3))))
        [0.25, 0.75]
        """
        weights = self.memberships(evidence)
        peak = max(weights)  # Scaled first, so that neither the power nor the sum leaves the range of floats.
        weights = [weight / peak for weight in weights]
        if self.exponent != 1 and not isinstance(evidence, Likelihood | Stated):
            weights = [weight**self.exponent for weight in weights]
        if self.scale and isinstance(evidence, Reading):
            weights = [weight / term.mass for weight, term in zip(weights, self.scale.terms, strict=True)]
        total = sum(weights)
        return [weight / total for weight in weights]

    def fuzzy_set(self, evidence: Evidence) -> list[float]:
        """Return the set that a rule or an event means: a phrase is scaled to peak at 1."""
        degrees = self.memberships(evidence)
        return [degree / max(degrees) for degree in degrees] if isinstance(evidence, Words) else degrees

    def memberships(self, evidence: Evidence) -> list[float]:
        """Return the degree of each state, before the exponent. They are never all zero."""
        degrees = [0.0] * len(self.states)
        match evidence:
            case State(state):
                degrees[self.number_of(state)] = 1.0
            case Excluded(state):
                degrees = [1.0] * len(self.states)
                degrees[self.number_of(state)] = 0.0
            case Reading(value, unit):
                if self.scale is None:
                    raise ModelError(f"{self.variable} has no scale, so it cannot take the reading {value:g}")
                degrees = list(self.scale.degrees(value, unit).values())
            case Words((Word(state, adverb),)):
                degrees = self._phrase(self.number_of(state), adverb)
            case Words(words):
                self._fill(degrees, [(word.state, self._degree(word.adverb)) for word in words])
            case Vector(weights):
                self._fill(degrees, [(weight.state, weight.value) for weight in weights])
                graded = isinstance(evidence, Degrees)
                if not all(0 <= degree < math.inf and (degree <= 1 or not graded) for degree in degrees):
                    rule = "degrees lie between 0 and 1" if graded else "weights are finite and not negative"
                    raise ModelError(f"bad number for {self.variable}: {rule}")
                if isinstance(evidence, Stated) and (fault := row_fault(degrees)):
                    raise ModelError(f"the distribution stated for {self.variable} {fault[1]}")
        if not any(degrees):
            raise ModelError(f"this leaves no state of {self.variable} possible")
        return degrees

    def _fill(self, degrees: list[float], named: Sequence[tuple[str, float]]) -> None:
        if len(dict(named)) < len(named):
            raise ModelError(f"a state of {self.variable} is named twice")
        for state, degree in named:
            degrees[self.number_of(state)] = degree

    def _degree(self, adverb: str) -> float:
        if adverb and adverb not in self.adverbs:
            raise ModelError(unknown("adverb", adverb, self.adverbs))
        return self.adverbs[adverb] if adverb else 1.0

    def _phrase(self, number: int, adverb: str) -> list[float]:
        """Give one state the adverb's degree, and the others what that leaves them."""
        degree, count = self._degree(adverb), len(self.states)
        if self.scale and 0 < degree < 1:
            scale = self.scale
            readings = [x for x in scale.terms[number].readings_at(degree) if scale.low <= x <= scale.high]
            if not readings:
                raise ModelError(f"no reading on the scale {scale.name} is {adverb} {self.states[number]}")
            return list(scale.memberships(readings).mean(axis=0).tolist())
        others = [n for n in range(count) if n != number and (abs(n - number) == 1 or not self.ordered)]
        return [degree if n == number else (1 - degree) / len(others) if n in others else 0.0 for n in range(count)]


def crisp_state(weights: Sequence[float]) -> int | None:
    """Return the one state that the weights allow, or None if they allow several."""
    return weights.index(max(weights)) if weights.count(0.0) == len(weights) - 1 else None
