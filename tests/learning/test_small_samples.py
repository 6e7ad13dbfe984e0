"""Information diffusion, K2 and the marine hazard model."""

import math
from collections import Counter

import numpy as np
import pytest

import fmebn
from fmebn.reasoner.learning.diffusion import KERNELS, Diffusion, huang_bandwidths, virtual_rows
from fmebn.reasoner.learning.hazard import monthly_indicators
from fmebn.reasoner.learning.k2 import k2
from fmebn.reasoner.learning.levels import LevelRecipe
from fmebn.reasoner.learning.predictor import Dataset
from fmebn.tabular.reading import read_table
from tests.oracle.experts import drawn_states
from tests.oracle.networks import random_network
from tests.support import EXAMPLES

MARINE = [EXAMPLES / "marine" / f"invented-{name}.csv" for name in ("readings", "losses")]


def test_reference_diffusion(reference):
    example = reference["002"]["diffusion_example"]
    rows, inputs = np.array(example["samples_x_y"]), np.array([[example["input"]]])
    for key, bandwidth in (("huang_bandwidth", None), ("bandwidth_0.1", 0.1)):
        diffusion = Diffusion(rows, bandwidth=bandwidth)
        assert diffusion.bandwidths == pytest.approx(example[key]["bandwidths"])
        assert diffusion.memberships(inputs)[0] == pytest.approx(example[key]["output_memberships"])
        assert diffusion.outputs(inputs)[0] == pytest.approx(example[key]["output"])
    assert huang_bandwidths(np.linspace(0, 1, 50)[:, None]) == pytest.approx(
        reference["002"]["huang_bandwidth_n50_range1"]
    )


def test_the_relation_over_several_inputs_is_the_plain_sum():
    rows, widths = np.random.default_rng(0).random((6, 4)), [0.1, 0.2, 0.3, 0.15]
    points = np.moveaxis(np.indices([11] * 4) / 10, 0, -1)
    information = sum(np.exp(-0.5 * (((points - row) / widths) ** 2).sum(axis=-1)) for row in rows)
    assert Diffusion(rows, bandwidth=widths).relation() == pytest.approx(information / information.max(axis=(0, 1, 2)))


def test_where_no_information_reaches_the_nearest_row_decides():
    diffusion = Diffusion(np.array([[0, 0.2], [1, 0.9]]), "box", 0.01)
    assert diffusion.outputs(np.array([[0.4], [0.6]])).tolist() == [0.2, 0.9]


@pytest.mark.parametrize("kernel", [*KERNELS, lambda distance: np.exp(-math.sqrt(2) * abs(distance))])
def test_noise_has_the_bandwidth_for_its_deviation(kernel):
    noise = virtual_rows(np.full((3, 2), 0.5), "joint", 20_000, kernel, [0.05, 0.02]) - 0.5
    assert noise.mean(axis=0) == pytest.approx(0, abs=0.001)
    assert noise.std(axis=0) == pytest.approx([0.05, 0.02], rel=0.03)


def test_bootstrap_repeats_rows_by_its_seed():
    rows = np.random.default_rng(0).random((9, 3))
    first, same, other = (virtual_rows(rows, "bootstrap", seed=seed).tolist() for seed in (1, 1, 2))
    assert first == same != other
    assert set(map(tuple, first)) == set(map(tuple, rows.tolist()))


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((9, 2), {"kernel": np.sin}, "no negative one"),
        ((9, 2), {"bandwidth": 0}, "positive"),
        ((4, 2), {}, "at least 5 rows"),
        ((9, 8), {"method": "steps"}, "diffuse jointly"),
    ],
)
def test_bad_diffusion_is_refused(shape, options, message):
    with pytest.raises(fmebn.FmebnError, match=message):
        virtual_rows(np.random.default_rng(0).random(shape), **options)


def test_reference_k2_scores(reference):
    expected = reference["002"]["k2_log_score_five_states"]
    states = np.array(expected["rows_x_y"]).T
    alone = k2("x", [5], states[:1]).score
    assert k2("xy", [5, 5], states).score - alone == pytest.approx(expected["y_with_parent_x"])
    assert k2("xy", [5, 5], states, forbidden=["xy"]).score - alone == pytest.approx(expected["y_without_parent"])


@pytest.mark.parametrize("seed", range(6))
def test_k2_agrees_with_a_plain_search(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, 6)
    names, states = list(network), np.array(list(drawn_states(network, 150, rng).values()))
    sizes = network.layout.cardinalities

    def score(child, parents):
        rows, cells = (Counter(map(tuple, states[family].T.tolist())) for family in (parents, [*parents, child]))
        size = sizes[child]
        return sum(math.lgamma(size) - math.lgamma(n + size) for n in rows.values()) + sum(
            math.lgamma(n + 1) for n in cells.values()
        )

    expected = []
    for child in range(6):
        parents = [0] if child == 4 else []
        while len(parents) < 2:
            options = [[*parents, n] for n in range(child) if n not in parents and (n, child) != (1, 5)]
            best = max(options, key=lambda each: score(child, each), default=parents)
            if score(child, best) <= score(child, parents) + 1e-9:
                break
            parents = best
        expected.append(parents)
    found = k2(names, sizes, states, 2, [(names[0], names[4])], [(names[1], names[5])])
    assert found.parents == expected
    assert found.score == pytest.approx(sum(map(score, range(6), expected)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("B", "A")]}, "B -> A runs against the order"),
        ({"required": [("A", "B")], "forbidden": [("a", "b")]}, "forbidden too"),
        ({"required": [("A", "B")], "most_parents": 0}, "more required parents"),
        ({"forbidden": [("A", "Z")]}, "unknown column 'Z'"),
        ({"order": ["A", "C"]}, "frame:2: C is missing"),
    ],
)
def test_bad_arcs_are_named(options, message):
    with pytest.raises(fmebn.FmebnError, match=message):
        fmebn.learn_structure({"A": "xy", "B": "xy", "C": ["x", ""]}, **{"order": ["A", "B"], **options})


def test_the_structure_command(cli, tmp_path):
    (tmp_path / "days.csv").write_text("Rain,Day,Wet\n" + "yes,odd,yes\nno,odd,no\nyes,even,yes\nno,even,no\n" * 2)
    run = cli("structure", tmp_path / "days.csv", "--require", "Rain:Day", "-o", tmp_path / "days.bif")
    assert run.out.splitlines() == ["Rain", "Day given Rain", "Wet given Rain"]
    assert fmebn.read_network(tmp_path / "days.bif").posteriors({"Rain": "yes"})["Wet"]["yes"] == pytest.approx(5 / 6)


def test_bins_are_equal_and_the_top_belongs_to_the_last():
    data = Dataset(["x", "y"], np.array([[10.0, 0], [20, 1], [15, 0.5]]), {})
    x = LevelRecipe("none").fit(data).variables[0]
    assert x.degrees(np.array([[9], [11.99], [12], [17.99], [18], [20], [25]])).argmax(axis=1).tolist() == [
        0,
        0,
        1,
        3,
        4,
        4,
        4,
    ]


def test_indicators_follow_the_papers_equations():
    readings = {
        "date": ["2019-07-01", "2019-07-02", "2019-07-03 06:00", "2019/8/1"],
        "wind": [5, 10, 15, 1],
        "flow": [1, None, 3, 1],
        "wave": [1.3, 4, 7, 1],
        "temperature": [20, 20, 26, 1],
        "rise": [-0.1, 0.1, 0.35, 0],
    }
    months, data = monthly_indicators(read_table(readings), read_table({"month": ["2019-07"], "loss": [3]}))
    assert months == ["2019-07", "2019-08"]
    assert data.values == pytest.approx(
        np.array([[13, 2.6, 1.3, 24.4, 0.9, 3], [1, 1, 0.05, 1, 0.1, np.nan]]), nan_ok=True
    )
    with pytest.raises(fmebn.ModelError, match="2019-09 has no readings"):
        monthly_indicators(read_table(readings), read_table({"month": ["2019-09"], "loss": [3]}))


def test_the_marine_example_shows_both_scores_and_saves_what_it_used(cli, tmp_path):
    run = cli("hazard", *MARINE, "-o", tmp_path / "hazard.mebn")
    assert "expanded (joint)" in run.out
    assert "unexpanded" in run.out
    assert run.out in cli("demo", "marine").out
    _, *indicators, level, probability = run.out.splitlines()[-1].split()
    names = ("Gale", "Flow", "Wave", "Heat", "Rise")
    findings = (f"{name}(m) = {value}" for name, value in zip(names, indicators, strict=True))
    answer = fmebn.load(tmp_path / "hazard.mebn").assuming(*findings).query("Hazard(m)")
    assert (answer.best, f"{answer[level]:.2f}") == (level, probability)


def test_evaluate_puts_the_unexpanded_score_beside_the_expanded(cli):
    command = "evaluate", EXAMPLES / "iris" / "iris.csv", "--target", "PetalWidth", "--ignore", "species", "--json"
    expanded, plain = (cli(*command, "--model", "k2", "--expand", how).json for how in ("steps", "none"))
    assert expanded["compared"]["unexpanded"]["log_loss"] == plain["log_loss"] != expanded["log_loss"]
