"""Does expansion help? Accuracy on five levels, from 50 training rows, over 100 random splits of real data."""

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LinearRegression

from benchmarks.timing import print_row
from fmebn.reasoner.learning.evaluation import held_out_scores
from fmebn.reasoner.learning.levels import LevelRecipe
from fmebn.reasoner.learning.predictor import Dataset

COLUMNS = {"diabetes": [2, 3, 6, 8, 9, 10], "wine": [0, 5, 9, 10, 11, 6], "breast_cancer": [0, 1, 4, 5, 8, 27]}
"""Five inputs and then the output. The target of a data set counts as its last column."""
EXPANSIONS = ("none", "bootstrap", "steps", "joint")
SPLITS, TRAINING = 100, 50


def trial(data, seed):
    train, test = np.split(np.random.default_rng(seed).permutation(len(data.values)), [TRAINING])
    found = [held_out_scores(LevelRecipe(each, seed=seed).fit, data, [(train, test)]) for each in EXPANSIONS]
    inputs, level = data.values[test, :-1], LevelRecipe("none").fit(data.rows(train)).variables[-1]
    line = LinearRegression().fit(data.values[train, :-1], data.values[train, -1]).predict(inputs)
    return [
        *(each.accuracy for each in found),
        (level.degrees(np.c_[inputs, line]).argmax(axis=1) == found[0].truth).mean(),
    ]


def main():
    print_row("Data", *EXPANSIONS, "linear regression, binned", "Standard error of joint's gain", header=True)
    for name, columns in COLUMNS.items():
        values = np.column_stack(getattr(datasets, f"load_{name}")(return_X_y=True))[:, columns]
        found = 100 * np.array([trial(Dataset(list(map(str, columns)), values, {}), seed) for seed in range(SPLITS)])
        error = (found[:, 3] - found[:, 0]).std() / SPLITS**0.5
        print_row(name, *(f"{each:.1f}" for each in found.mean(axis=0)), f"{error:.1f}")
