"""Accuracy over ten fixed folds on scikit-learn's three bundled data sets, beside Gaussian naive Bayes."""

import numpy as np
from sklearn import datasets
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

from benchmarks.timing import note_gap, print_row, timed
from fmebn import FuzzyBNClassifier
from fmebn.reasoner.learning.folds import splits

DATA = ("iris", "wine", "breast_cancer")
MODELS = {
    "bp": FuzzyBNClassifier(3, "crisp", "naive"),
    "fpbp": FuzzyBNClassifier(3, "quantile", "naive", masses=False),
    "fpbp with masses": FuzzyBNClassifier(3, "quantile", "naive"),
    "default": FuzzyBNClassifier(),
    "GaussianNB": GaussianNB(),
}
SHUFFLES = 3


def scores(model, X, y):
    probabilities = cross_val_predict(model, X, y, cv=list(splits(y, 10)), method="predict_proba")
    return 100 * (probabilities.argmax(axis=1) == y).mean(), log_loss(y, probabilities)


def main():
    sets = [getattr(datasets, f"load_{name}")(return_X_y=True) for name in DATA]
    orders = [(X, y, np.random.default_rng(seed).permutation(len(y))) for X, y in sets for seed in range(SHUFFLES)]
    print_row("Model", *DATA, "Mean", f"Mean over {SHUFFLES} shuffles", "Mean log loss", "Seconds", header=True)
    means = {}
    for label, model in MODELS.items():
        seconds, found = timed(lambda model=model: np.array([scores(model, X, y) for X, y in sets]))
        shuffled = np.mean([scores(model, X[order], y[order])[0] for X, y, order in orders])
        means[label], loss = found.mean(axis=0)
        accuracies = (f"{each:.1f}" for each in (*found[:, 0], means[label], shuffled))
        print_row(label, *accuracies, f"{loss:.3f}", f"{seconds:.1f}")
    note_gap("Accuracy of the default classifier over that of GaussianNB", means["default"] / means["GaussianNB"], 1)
