"""The fuzzy classifier as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from fmebn.errors import QueryError, unknown
from fmebn.files import PathLike
from fmebn.ontology.saving import Saved, write_document
from fmebn.ontology.statements import Document
from fmebn.ontology.theory import Theory
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.learning.classifying import Recipe
from fmebn.reasoner.learning.predictor import LARGEST, Dataset, unused
from fmebn.tabular.table import cell_text

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("FuzzyBNClassifier needs scikit-learn: pip install 'fmebn[learn]'") from error


class FuzzyBNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a scale for each feature, and a naive or tree-augmented network over their terms.

    NaN is a missing value, and a pandas column of text or categories is a crisp variable. The parameters are those
    of `Recipe`: what is None is chosen by cross-validation inside `fit`, and then stands in `recipe_`.

    >>> model = FuzzyBNClassifier().fit([[1.0], [1.2], [3.0], [3.3]], ["small", "small", "large", "large"])
    >>> model.predict([[1.1]]).tolist(), list(model.theory_.variables)
    (['small'], ['x0', 'Class'])
    """

    def __init__(
        self,
        terms: int | None = None,
        knots: str | None = None,
        structure: str | None = None,
        masses: bool = True,
        exponent: float = 1.0,
    ) -> None:
        self.terms, self.knots, self.structure, self.masses, self.exponent = terms, knots, structure, masses, exponent

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        recipe, target = Recipe(**self.get_params()), str(getattr(y, "name", None) or "Class")
        self.categories_ = _categories(X)
        X, y = validate_data(self, self._numbered(X), y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        if (abs(X) > LARGEST).any():
            raise QueryError(f"a reading is larger than {LARGEST:g}")
        self.classes_, classes = np.unique(y, return_inverse=True)
        names = list(getattr(self, "feature_names_in_", [f"x{number}" for number in range(X.shape[1])]))
        categories = self.categories_ | {len(names): tuple(map(cell_text, self.classes_.tolist()))}
        data = Dataset([*names, unused(target, names)], np.column_stack([X, classes]), categories)
        self.recipe_ = recipe.chosen(data)
        self.predictor_ = self.recipe_.fit(data)
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, self._numbered(X), dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        return self.predictor_.probabilities(X)

    def predict(self, X: Any) -> Any:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @property
    def theory_(self) -> Theory:
        """The fitted model, in which each feature and the class are variables of one `Case`."""
        check_is_fitted(self)
        return self.predictor_.theory()

    def save(self, path: PathLike) -> Saved:
        """Write the theory in the format that the extension names, for `fmebn.load` to read."""
        return write_document(Document(self.theory_), path)

    def _numbered(self, X: Any) -> Any:
        """Replace each category by its place in `categories_`."""
        if not self.categories_:
            return X
        if not hasattr(X, "isetitem") or X.shape[1] <= max(self.categories_):
            raise QueryError("this classifier was fitted on a pandas frame with categories, and needs the same columns")
        X = X.copy()
        for number, states in self.categories_.items():
            texts = X.iloc[:, number].astype(object).map(cell_text, na_action="ignore").replace("", np.nan)
            if strays := sorted(set(texts.dropna()) - set(states)):
                raise QueryError(unknown(f"state of {X.columns[number]}", strays[0], states))
            X.isetitem(number, texts.map({state: place for place, state in enumerate(states)}).astype(float))
        return X


def _categories(X: Any) -> dict[int, tuple[str, ...]]:
    """Return the states of those columns of a pandas frame that hold text or are categorical."""
    found = {}
    for number, (_, column) in enumerate(X.items() if hasattr(X, "isetitem") else ()):
        if hasattr(column, "cat"):
            found[number] = tuple(filter(None, map(cell_text, column.cat.categories)))
        elif column.dtype.kind == "O" and any(isinstance(value, str) for value in column):
            found[number] = tuple(sorted(set(map(cell_text, column.dropna())) - {""}))
    return found
