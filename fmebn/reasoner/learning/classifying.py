"""Fuzzy Bayesian classifiers: the class is a parent of every feature, and each reading is a fuzzy finding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from numbers import Integral

import numpy as np

from fmebn.errors import QueryError, TooLarge, unknown
from fmebn.progress import report
from fmebn.reasoner.grounding.local import require_cells
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.folds import splits
from fmebn.reasoner.learning.predictor import Dataset, Predictor, Variable, scale_name, smoothed
from fmebn.reasoner.learning.settings import KNOTS, STRUCTURES
from fmebn.reasoner.learning.terms import fuzzy_scale, tertile_scale

TERMS = (3, 5, 7, 9)
INNER_FOLDS = 5
INNER_ROWS = 4000
"""Choosing among recipes looks at no more rows than about this many."""
TREE_STATES = 1000
"""A tree is not tried, unless asked for, over features with more states than this in all."""
MOST_TERMS = 100


@dataclass(frozen=True)
class Recipe:
    """How to make a classifier. What is None is chosen by cross-validation on the training rows.

    `knots` are at `quantile`s or `even` steps, or else the terms are three `crisp` bins. A `tree` gives each feature
    one more parent than `naive` does. `masses` and `exponent` are those of the scales.
    """

    terms: int | None = None
    knots: str | None = None
    structure: str | None = None
    masses: bool = True
    exponent: float = 1.0

    def __post_init__(self) -> None:
        if self.terms is not None and not (isinstance(self.terms, Integral) and 2 <= self.terms <= MOST_TERMS):
            raise QueryError(f"the number of terms is a whole number from 2 to {MOST_TERMS}")
        for kind, given, known in (("kind of knots", self.knots, KNOTS), ("structure", self.structure, STRUCTURES)):
            if given is not None and given not in known:
                raise QueryError(unknown(kind, given, known))
        if self.knots == "crisp" and self.terms not in (None, 3):
            raise QueryError("crisp terms are tertiles, so there are 3")
        if not 0 < self.exponent < math.inf:
            raise QueryError("the exponent must be a positive number")

    def __str__(self) -> str:
        masses = " with masses" if self.masses and self.knots != "crisp" else ""
        return f"{self.terms} {self.knots} terms{masses}, {self.structure}"

    def fit(self, data: Dataset) -> Predictor:
        recipe = self.chosen(data)
        return _predictor(recipe, data, _variables(recipe, data))

    def chosen(self, data: Dataset) -> "Recipe":
        """Settle what is left open, by the least Brier score, which unlike accuracy seldom ties."""
        counts = [self.terms] if self.terms else [3] if self.knots == "crisp" else TERMS
        sizes = [len(data.categories.get(column, ())) for column in range(len(data.names) - 1)]
        structures = STRUCTURES[: 1 + (sum(size or max(counts) for size in sizes) <= TREE_STATES)]
        families = [
            [replace(self, terms=terms, knots=knots, structure=each) for each in _either(self.structure, structures)]
            for terms, knots in product(counts, _either(self.knots, KNOTS[:2]))
        ][: 1 if all(sizes) else None]
        errors = {recipe: 0.0 for family in families for recipe in family}
        data = data.rows(np.sort(np.random.default_rng(0).permutation(len(data.values))[:INNER_ROWS]))
        for number, (train, test) in enumerate(splits(data.values[:, -1], INNER_FOLDS) if len(errors) > 1 else ()):
            report("Choosing terms and structure", number, INNER_FOLDS)
            training, held_out = data.rows(train), data.values[test]
            for family in families:
                variables = _variables(family[0], training)
                for recipe in family:
                    predicted = _predictor(recipe, training, variables).probabilities(held_out)
                    errors[recipe] += float(((predicted - variables[-1].degrees(held_out)) ** 2).sum())
        return min(errors, key=errors.__getitem__)


PRESETS = {"fuzzy": Recipe(), "fpbp": Recipe(3, "quantile", "naive", masses=False), "bp": Recipe(3, "crisp", "naive")}
"""The default, and the two that the Fuzzy PR-OWL paper compares."""


def _either(given: str | None, choices: Sequence[str]) -> Sequence[str]:
    return [given] if given else choices


def _variables(recipe: Recipe, data: Dataset) -> list[Variable]:
    """A feature that never varies says nothing, and is left out."""
    found = []
    for column, name in enumerate(data.names):
        readings = data.values[:, column][~np.isnan(data.values[:, column])]
        varies = len(readings) and readings.min() < readings.max()
        if column in data.categories and (varies or column == len(data.names) - 1):
            found.append(Variable(name, column, data.categories[column]))
        elif varies:
            if recipe.knots == "crisp":
                scale = tertile_scale(scale_name(name), readings)
            else:
                scale = fuzzy_scale(scale_name(name), readings, recipe.terms or 3, recipe.knots or "", recipe.masses)
            scale = scale if recipe.exponent == 1 else replace(scale, exponent=recipe.exponent)
            found.append(Variable(name, column, scale.states, scale))
    return found


def _predictor(recipe: Recipe, data: Dataset, variables: list[Variable]) -> Predictor:
    """Counts are sums of memberships, and of their products where a feature has two parents."""
    *features, classes = (variable.degrees(data.values) for variable in variables)
    target = len(features)
    above = _spanning_tree(features, classes) if recipe.structure == "tree" and features else {}
    parents = [(target, above[n]) if n in above else (target,) for n in range(target)]
    counts = [
        _joint(classes, features[above[n]], own) if n in above else classes.T @ own for n, own in enumerate(features)
    ]
    account = f"A classifier of {variables[-1].name}, learnt from {len(data.values):,} rows: {recipe}."
    return Predictor(variables, [*parents, ()], [*map(smoothed, counts), smoothed(classes.sum(axis=0))], account)


def _joint(classes: Floats, first: Floats, second: Floats) -> Floats:
    """Return counts with the axes (class, first, second)."""
    return np.stack([first[rows].T @ second[rows] for rows in classes.T > 0])


def _spanning_tree(features: list[Floats], classes: Floats) -> dict[int, int]:
    """Return each feature's parent in the tree of most mutual information given the class, rooted at the first."""
    sizes = [each.shape[1] for each in features]
    try:
        require_cells([classes.shape[1], sum(sizes), sum(sizes)])
    except TooLarge as error:
        raise TooLarge(f"a tree over these features {error}; choose the naive structure") from None
    stacked, starts = np.hstack(features), np.cumsum([0, *sizes[:-1]])
    # The sums over a pair's own states leave out the rows in which either is missing.
    joint = _joint(classes, stacked, stacked)
    margins = np.add.reduceat(joint, starts, axis=2)
    totals = np.add.reduceat(margins, starts, axis=1)

    def weighted_logs(counts: Floats) -> Floats:
        result: Floats = (counts * np.log(counts, out=np.zeros_like(counts), where=counts > 0)).sum(axis=0)
        return result

    single = np.add.reduceat(weighted_logs(margins), starts)
    pairs = np.add.reduceat(np.add.reduceat(weighted_logs(joint), starts), starts, axis=1)
    information = pairs - single - single.T + weighted_logs(totals)

    above: dict[int, int] = {}
    nearest, outside = np.zeros(len(sizes), np.int64), np.arange(1, len(sizes))
    while len(outside):  # Prim's algorithm.
        joined = int(outside[information[nearest[outside], outside].argmax()])
        above[joined], outside = int(nearest[joined]), outside[outside != joined]
        nearest[information[joined] > information[nearest, np.arange(len(sizes))]] = joined
    return above
