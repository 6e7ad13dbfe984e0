"""The Target/Other module: one theory that says, for any class, how much a feature's error speaks for it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fmebn.errors import ModelError, unknown
from fmebn.ontology.facts import Facts
from fmebn.ontology.names import Atom
from fmebn.reasoner.analysis.classification.sequences import HYPOTHESES, ROOT, detection_findings, sequential_network
from fmebn.reasoner.analysis.maximising import bel_star
from fmebn.reasoner.analysis.screening import Screen
from fmebn.reasoner.analysis.unchaining import determined
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.propagation import propagate_batch
from fmebn.reasoner.scoring.weights import weight_rows

SEQUENCES = 2048
"""Classes are matched against a sequence of detections this many at a time, which bounds the memory."""

_sequential = lru_cache(maxsize=16)(sequential_network)


class Module:
    """The network of one error variable. Findings on other variables, such as the visibility, apply."""

    def __init__(self, grounder: Grounder, facts: Facts, variable: str, errors: Sequence[str]) -> None:
        theory = grounder.theory
        roots = [atom for atom in grounder.plain_atoms if theory.domains[atom.variable].states == HYPOTHESES]
        if len(roots) != 1:
            raise ModelError("to classify, the theory needs one variable like this: Match(): {Target, Other}")
        if (error := Atom(variable, ())) not in grounder.plain_atoms or error in roots:
            others = [atom.variable for atom in grounder.plain_atoms if atom not in roots]
            raise ModelError(unknown("error variable without arguments", variable, others))
        self.domain = theory.domains[variable]
        if self.domain.scale is None and len(self.domain.states) != 2:
            raise ModelError(f"{variable} needs a scale of errors, or two states such as {{same, different}}")
        hidden = {roots[0].variable, *errors}
        screened = Screen(facts, hidden, lambda atom: atom.variable not in hidden)
        network, alone = grounder.ground(screened, [*roots, error]), grounder.ground(screened, roots)
        self._root, self._error = network.numbers[roots[0]], network.numbers[error]
        self._layout, self._evidence = determined(network.case), network.case.compiled[1]
        target, other = bel_star(alone.case, alone.numbers[roots[0]]).values()
        if not (target and other):
            raise ModelError(f"{roots[0]} must leave both Target and Other possible")
        self._odds = target / other

    def ratios(self, differences: Floats) -> Floats:
        """Return the factor by which each difference, seen less catalogued, multiplies bel*(Target) / bel*(Other).

        A difference that is not a number gives 0.
        """
        ratios, known = np.zeros(differences.shape), ~np.isnan(differences)
        distinct, places = np.unique(self._errors(differences[known]), return_inverse=True)
        if len(distinct):
            observed, weights = self._evidence
            rows = {node: np.tile(vector, (len(distinct), 1)) for node, vector in weights.items()}
            rows[self._error] = self._weights(distinct)
            (best,), _ = propagate_batch(self._layout, observed, rows, (self._root,), maximise=True)
            if not best[:, 1].all():
                raise ModelError(f"{self.domain.variable} must allow every error under Other")
            ratios[known] = (best[:, 0] / best[:, 1] / self._odds)[places]
        return ratios

    def _errors(self, differences: Floats) -> Floats:
        """An error keeps its sign only on a scale that goes below zero, and counts no further than the scale's end."""
        if (scale := self.domain.scale) is None:
            return np.where(differences == 0, 0.0, 1.0)
        return (differences if scale.low < 0 else abs(differences)).clip(scale.low, scale.high)

    def _weights(self, errors: Floats) -> Floats:
        if self.domain.scale is None:
            return np.stack([1 - errors, errors], axis=-1)
        weights = weight_rows(self.domain, errors.tolist())
        if np.isnan(weights).any():
            raise ModelError(f"the terms of the scale {self.domain.scale.name} must cover every error in its range")
        return weights

    def sequence_ratios(self, detections: Floats, positions: Floats, false: int) -> Floats:
        """Return the ratio of the best way to match rising `detections` to each row of rising `positions`."""
        result, width = np.zeros(len(positions)), max(len(detections), positions.shape[1])
        if len(detections) > positions.shape[1] + false:
            return result
        network = _sequential(width, false)
        for start in range(0, len(positions), SEQUENCES):
            some = positions[start : start + SEQUENCES]
            ratios = np.zeros((len(some), len(detections), width))
            ratios[..., : some.shape[1]] = self.ratios(detections[:, None] - some[:, None, :])
            rows = {network.numbers[name]: each for name, each in detection_findings(ratios).items()}
            (best,), _ = propagate_batch(network.layout, {}, rows, (network.numbers[ROOT],), maximise=True)
            result[start : start + SEQUENCES] = best[:, 0] / best[:, 1]
        return result
