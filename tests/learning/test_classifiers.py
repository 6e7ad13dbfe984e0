"""Fuzzy classifiers, from Python, scikit-learn and the command line."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.utils.estimator_checks import check_estimator

import fmebn
from fmebn import FuzzyBNClassifier
from fmebn.reasoner.learning.classifying import PRESETS, Recipe
from fmebn.reasoner.learning.evaluation import cross_validate
from fmebn.reasoner.learning.predictor import Dataset
from tests.support import EXAMPLES

IRIS = EXAMPLES / "iris" / "iris.csv"
RECIPES = {
    "crisp_tertile_naive": PRESETS["bp"],
    "fuzzy_min_median_max_naive": PRESETS["fpbp"],
    "fuzzy_min_median_max_naive_exponent2": Recipe(3, "quantile", "naive", False, 2),
    "fuzzy_min_median_max_naive_mass_corrected": Recipe(3, "quantile", "naive"),
    "fuzzy_5_even_terms_naive": Recipe(5, "even", "naive", False),
    "fuzzy_5_quantile_terms_naive_mass_corrected": Recipe(5, "quantile", "naive"),
    "fuzzy_7_even_terms_tree_augmented": Recipe(7, "even", "tree", False),
    "fuzzy_7_quantile_terms_tree_augmented_mass_corrected": Recipe(7, "quantile", "tree"),
}


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_reference_accuracies(name, reference):
    bunch, expected = getattr(datasets, f"load_{name}")(), reference["003"]["ten_fold_classification"][name]
    categories = {len(bunch.feature_names): tuple(bunch.target_names)}
    data = Dataset([*bunch.feature_names, "class"], np.c_[bunch.data, bunch.target], categories)
    found = {key: cross_validate(recipe.fit, data).right.sum() for key, recipe in RECIPES.items()}
    assert found == pytest.approx({key: expected[key]["correct_on_fixed_folds"] for key in RECIPES}, abs=1)


def test_reference_posterior(reference):
    key = "trained_on_all_rows_fuzzy_min_median_max_naive_query_6.0_2.9_4.8_1.7"
    expected, flower = reference["003"]["ten_fold_classification"]["iris"][key], [6.0, 2.9, 4.8, 1.7]
    classifier = FuzzyBNClassifier(3, "quantile", "naive", masses=False).fit(*datasets.load_iris(return_X_y=True))
    degrees = [scale.memberships(x) for scale, x in zip(classifier.theory_.scales, flower, strict=True)]
    assert np.array(degrees) == pytest.approx(np.array(expected["memberships"]))
    assert classifier.predict_proba([flower])[0] == pytest.approx(expected["posterior_setosa_versicolor_virginica"])


def test_evaluate_meets_its_targets_on_iris_and_agrees_with_scikit_learn(cli):
    found = cli("evaluate", IRIS, "--target", "species", "--compare", "fpbp", "bp", "--json").json
    assert found["accuracy"] >= 0.946
    assert [each["accuracy"] for each in found["compared"].values()] == [132 / 150, 140 / 150]
    X, y = datasets.load_iris(return_X_y=True)
    predicted = cross_val_predict(
        FuzzyBNClassifier(), X, y, cv=PredefinedSplit(np.arange(150) % 10), method="predict_proba"
    )
    assert found["log_loss"] == pytest.approx(metrics.log_loss(y, predicted))
    assert found["confusion"] == metrics.confusion_matrix(y, predicted.argmax(axis=1)).tolist()
    assert sum(each["rows"] * each["accuracy"] for each in found["calibration"]) == pytest.approx(
        150 * found["accuracy"]
    )


def test_noise_scores_no_better_than_chance():
    """Any leak from a test fold would show with so many features and so few rows."""
    rng = np.random.default_rng(0)
    data = Dataset(list(map(str, range(41))), np.c_[rng.random((60, 40)), np.arange(60) % 2], {40: ("a", "b")})
    assert cross_validate(Recipe(knots="even").fit, data, 3).accuracy < 0.65


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_estimator_checks():
    assert sum(each["status"] == "passed" for each in check_estimator(FuzzyBNClassifier())) > 50


@pytest.mark.parametrize("options", [{"structure": "tree", "exponent": 2}, {"knots": "crisp", "structure": "naive"}])
@pytest.mark.parametrize("name", ["model.mebn", "model.ttl"])
def test_the_saved_theory_answers_as_the_classifier_does(options, name, tmp_path):
    rng = np.random.default_rng(0)
    y = pd.Series(rng.choice(["very high", "01", "a>b"], 90), name="Case")
    frame = pd.DataFrame(
        {
            "petal length (cm)": rng.normal(y.str.len(), 2),
            "ties": rng.choice([0, 0, 0, 0, 1], 90),
            "colour": np.where(rng.random(90) < 0.1, None, rng.choice(["red", "50%"], 90)),
            "dose: mg": np.where(rng.random(90) < 0.2, np.nan, rng.random(90) * 1e-7),
            "constant": 1.0,
        }
    )
    classifier = FuzzyBNClassifier(3, **options).fit(frame[10:], y[10:])
    classifier.save(tmp_path / name)
    kb, cases = fmebn.load(tmp_path / name), frame[:10].assign(ties=[-3, 7] * 5)
    kb.load_table(cases.drop(columns="constant").assign(Case_=range(10)))
    answers = [list(kb.query(f"Case({row})").values()) for row in range(10)]
    assert np.array(answers) == pytest.approx(classifier.predict_proba(cases), abs=1e-9)
    with pytest.raises(ValueError, match="unknown state of colour 'blue'"):
        classifier.predict(cases.assign(colour="blue"))


def test_a_tree_finds_what_naive_bayes_cannot():
    X = np.random.default_rng(0).random((400, 3))
    y = (X[:, 0] > 0.5) ^ (X[:, 2] > 0.5)
    classifier = FuzzyBNClassifier().fit(X[:300], y[:300])
    assert [parent.variable for parent in classifier.theory_.variables["x2"].parents] == ["Class", "x0"]
    assert classifier.score(X[300:], y[300:]) > 0.9


def test_row_numbers_do_not_give_a_sorted_class_away(cli, tmp_path):
    rows = [f"{101 + n},{n + 1},{n % 2},{'ab'[n // 10]}" for n in range(20)]
    (tmp_path / "sorted.csv").write_text("\n".join(["PatientId,Sample No,acid,y", *rows]))
    run = cli("evaluate", tmp_path / "sorted.csv", "--target", "y", "--model", "fpbp", "--folds", "5")
    assert "left out: PatientId, Sample No\n" in run.err
    assert "50.0%" in run.out


def test_evaluate_reads_a_messy_table_and_writes_a_plot_and_a_model(cli, tmp_path):
    header, *lines = IRIS.read_text().splitlines()
    rows = [f"{n};{line.replace(',', ';').replace('.', ',')}" for n, line in enumerate(lines)]
    (tmp_path / "iris.csv").write_text("\n".join(["Irises", "Id;" + header.replace(",", ";"), *rows, "150;1;1;1;1;"]))
    outputs = "--plot", tmp_path / "plot.svg", "-o", tmp_path / "iris.mebn"
    run = cli("evaluate", tmp_path / "iris.csv", "--target", "Species", "--model", "fpbp", *outputs)
    assert "88.0%" in run.out
    assert "left out: Id" in run.err
    assert "1 of the 151 rows" in run.err
    assert "Calibration" in (tmp_path / "plot.svg").read_text()
    assert fmebn.load(tmp_path / "iris.mebn").assuming("PetalLength(f) = 1.1").query("species(f)").best == "setosa"


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--target", "specie"], 1, "unknown column 'specie'; did you mean 'species'"),
        (["--target", "species", "--folds", "1"], 1, "folds must number from 2"),
        (["--target", "species", "--terms", "1"], 1, "number of terms"),
        (["--target", "species", "--model", "k2"], 1, "iris.csv:2: species: 'setosa' is not a number"),
        (["--target", "species", "--bins", "3"], 2, "do not go with"),
        (["--target", "species", "--model", "bp", "--plot", "plot.png"], 1, "pip install 'fmebn[learn]'"),
    ],
)
def test_evaluate_names_what_is_wrong(cli, options, status, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    run = cli("evaluate", IRIS, *options)
    assert (run.status, run.out) == (status, "")
    assert message in run.err


def test_a_slip_in_a_column_of_numbers_is_named(cli, tmp_path):
    (tmp_path / "iris.csv").write_text(IRIS.read_text().replace("5.1", "5.l", 1))
    assert (
        "iris.csv:2: SepalLength: '5.l' is not a number"
        in cli("evaluate", tmp_path / "iris.csv", "--target", "species").err
    )


def test_a_theory_is_scored_on_outcomes_that_it_never_sees():
    kb = fmebn.load(EXAMPLES / "air-id" / "air-id.mebn")
    before = kb.statements()
    cases = {"Aircraft": ["b1", "b2", "b3"], "Intelligence": ["friend", "enemy", "enemy"]}
    scores = kb.evaluate(cases | {"Identity": ["friend", "enemy", "friend"]}, "identity")
    assert scores.probabilities[:, 0] == pytest.approx([0.48 / 0.52, 0.12 / 0.48, 0.12 / 0.48])
    assert scores.confusion.tolist() == [[1, 1], [0, 1]] and kb.statements() == before
    with pytest.raises(fmebn.QueryError, match="no findings on Identity"):
        kb.evaluate(cases, "Identity")
