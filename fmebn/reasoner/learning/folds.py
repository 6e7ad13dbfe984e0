"""Dealing rows into folds."""

from collections.abc import Iterator

import numpy as np

from fmebn.reasoner.inference.arrays import Floats, Ints


def splits(classes: Floats, count: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield the training and the test rows of each fold. A row's fold is its place within its class, modulo `count`.

    >>> [test.tolist() for _, test in splits(np.array([0, 0, 1, 0, 1]), 2)]
    [[0, 2, 3], [1, 4]]
    """
    order = np.argsort(classes, kind="stable")
    folds = np.empty(len(classes), np.int64)
    folds[order] = (np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])) % count
    for fold in np.unique(folds) if folds.any() else ():
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
