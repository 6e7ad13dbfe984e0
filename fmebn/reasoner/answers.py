"""Answers to queries, and the fuzzy ways to read them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from fmebn.errors import QueryError, TooLarge, unknown
from fmebn.ontology.evidence import Degrees, Evidence, Weight
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.findings import parse_atom, parse_evidence
from fmebn.ontology.tnorms import TNORMS
from fmebn.reasoner.grounding.ssfbn import SSFBN
from fmebn.reasoner.inference.beliefs import Approximation, Belief, loosest

Event = str | Mapping[str, float] | Evidence
"""A fuzzy set of states: text as in a finding (`very high`, `not low`), or a degree for each state."""


class Answer(Belief):
    """The posterior of one ground variable: a mapping from state to probability, and the network behind it."""

    __slots__ = ("atom", "network")

    def __init__(
        self, network: SSFBN, atom: Atom, probabilities: ArrayLike, approximation: Approximation | None = None
    ) -> None:
        super().__init__(str(atom), network.domains[atom.variable].states, np.asarray(probabilities), approximation)
        self.network, self.atom = network, atom

    def probability(self, event: Event) -> float:
        """Return Zadeh's probability of a fuzzy event: the expected degree of the variable's state in it."""
        if isinstance(event, str):
            event = parse_evidence(event, self.atom.variable, self.network.theory)
        elif not isinstance(event, Evidence):
            event = Degrees(tuple(Weight(state, degree) for state, degree in event.items()))
        degrees = self.network.domains[self.atom.variable].fuzzy_set(event)
        return sum(degree * probability for degree, probability in zip(degrees, self.values(), strict=True))

    @property
    def has_scale(self) -> bool:
        return self.network.domains[self.atom.variable].scale is not None

    @property
    def expected(self) -> float:
        """The defuzzified value, in the unit of the variable's scale: the expected centroid of its term."""
        if (scale := self.network.domains[self.atom.variable].scale) is None:
            raise QueryError(f"{self.atom.variable} has no scale, so it has no defuzzified value")
        return sum(centroid * probability for centroid, probability in zip(scale.centroids, self.values(), strict=True))


class Answers(Mapping[str, Answer]):
    """The answers to several atoms, by name, from one network."""

    def __init__(self, network: SSFBN, *, exact: bool = False, seed: int = 0) -> None:
        self.network = network
        try:
            marginals = network.marginals(network.targets)
            answers = [Answer(network, atom, marginals.of(network.numbers[atom])) for atom in network.targets]
        except TooLarge:
            if exact:
                raise
            sampled = network.case.beliefs([network.numbers[atom] for atom in network.targets], seed=seed)
            answers = [
                Answer(network, atom, list(belief.values()), belief.approximation)
                for atom, belief in zip(network.targets, sampled, strict=True)
            ]
        self._answers = {answer.name: answer for answer in answers}

    def __getitem__(self, name: str) -> Answer:
        if name not in self._answers:
            try:
                name = str(parse_atom(name, self.network.theory))
            except ValueError:
                raise KeyError(name) from None
        return self._answers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        return repr({name: dict(answer) for name, answer in self.items()}) + (
            "" if self.exact else f" ({self.approximation})"
        )

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.values()))

    def _repr_svg_(self) -> str:
        return self.network.to_svg()

    @property
    def exact(self) -> bool:
        return self.approximation is None

    @property
    def approximation(self) -> Approximation | None:
        """The method and the largest error estimate, if the answers are not exact."""
        return loosest(answer.approximation for answer in self._answers.values())


def event_probability(network: SSFBN, events: Sequence[Finding], tnorm: str) -> float:
    """Return the probability that fuzzy events on the network's targets all hold, joined by a t-norm."""
    if tnorm not in TNORMS:
        raise QueryError(unknown("t-norm", tnorm, TNORMS))
    atoms = list(dict.fromkeys(event.atom for event in events))
    posterior = network.case.joint([network.numbers[atom] for atom in atoms])
    axes = np.indices(posterior.shape, sparse=True)
    degrees = (
        np.array(network.domains[each.variable].fuzzy_set(each.evidence))[axes[atoms.index(each.atom)]]
        for each in events
    )
    return float((reduce(TNORMS[tnorm].both, degrees) * posterior).sum())
