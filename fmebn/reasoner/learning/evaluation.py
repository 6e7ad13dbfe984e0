"""Cross-validation, and the scores of its predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fmebn.errors import QueryError
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Floats, Ints
from fmebn.reasoner.learning.folds import splits
from fmebn.reasoner.learning.predictor import Dataset, Predictor

BINS = 10


class Bin(NamedTuple):
    """Predictions of similar confidence: how many, their mean confidence, and the share that were right."""

    rows: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Scores:
    """Each row's true class, and the probabilities given to it by a model that never saw the row."""

    classes: tuple[str, ...]
    truth: Ints
    probabilities: Floats

    @property
    def right(self) -> Floats:
        return np.asarray(self.probabilities.argmax(axis=1) == self.truth, np.float64)

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def log_loss(self) -> float:
        return float(-np.log(np.maximum(self.probabilities[np.arange(len(self.truth)), self.truth], 1e-300)).mean())

    @property
    def confusion(self) -> Ints:
        """Counts, with a row for each true class and a column for each predicted one."""
        size = len(self.classes)
        return np.bincount(size * self.truth + self.probabilities.argmax(axis=1), minlength=size**2).reshape(size, -1)

    @property
    def calibration(self) -> list[Bin]:
        """The predictions, by tenths of the probability of the class predicted."""
        confidence = self.probabilities.max(axis=1)
        bins = np.minimum(confidence * BINS, BINS - 1).astype(np.int64)
        chosen = (bins == number for number in np.unique(bins))
        return [Bin(int(own.sum()), float(confidence[own].mean()), float(self.right[own].mean())) for own in chosen]

    def as_dict(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "log_loss": self.log_loss,
            "rows": len(self.truth),
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "calibration": [each._asdict() for each in self.calibration],
        }


def held_out_scores(fit: Callable[[Dataset], Predictor], data: Dataset, folds: list[tuple[Ints, Ints]]) -> Scores:
    """Fit on the first rows of each pair, and score on the second."""
    truth, probabilities = [], []
    for number, (train, test) in enumerate(folds):
        report("Cross-validating", number, len(folds))
        predictor = fit(data.rows(train))
        truth.append(predictor.variables[-1].degrees(data.values[test]).argmax(axis=1))
        probabilities.append(predictor.probabilities(data.values[test]))
    return Scores(predictor.variables[-1].states, np.concatenate(truth), np.concatenate(probabilities))


def cross_validate(
    fit: Callable[[Dataset], Predictor], data: Dataset, folds: int = 10, seed: int | None = None
) -> Scores:
    """Score each row that has a target once. Rows are dealt in their order, or shuffled first if there is a seed."""
    data = labelled(data)
    if not 2 <= folds <= len(data.values) or (seed or 0) < 0:
        raise QueryError(f"the folds must number from 2 to the {len(data.values):,} rows, and the seed not be negative")
    if seed is not None:
        data = data.rows(np.random.default_rng(seed).permutation(len(data.values)))
    classes = data.categories.get(len(data.names) - 1)
    if classes is not None and not 2 <= len(classes) <= len(data.values) / 2:
        advice = "; to predict a number's level, use the model k2" * (len(classes) > 1)
        raise QueryError(f"{data.names[-1]} has {len(classes):,} distinct values in {len(data.values):,} rows{advice}")
    strata = data.values[:, -1] if classes else np.zeros(len(data.values))
    return held_out_scores(fit, data, list(splits(strata, folds)))


def labelled(data: Dataset) -> Dataset:
    return data.rows(~np.isnan(data.values[:, -1]))
