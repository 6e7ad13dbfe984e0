"""The worked examples of the fuzzy semantics. Expected values were computed independently, to 12 digits."""

import pytest

import fmebn
from fmebn import ModelError, QueryError
from fmebn.ontology.text.findings import parse_evidence
from tests.support import EXAMPLES, model

HEIGHT = """
scale Altitude 0..20000 m
  low = falling(5000, 7000)%s
  medium = trapezoid(5000, 8000, 9000, 12000)%s
  high = rising(10000, 14000)%s
fragment F
  Height: Altitude ~ {low: 0.2, medium: 0.5, high: 0.3}
  Rank: ordered {low, medium, high}
  Sky: {clear, cloudy}
  Colour: {red, green, blue}
"""
PLAIN = HEIGHT % ("", "", "")

WEATHER = """
fragment F
  W: {clear, cloudy} ~ {clear: 0.6, cloudy: 0.4}
  Rain: bool given W
    if W is clear ~ 0.1
    else ~ 0.7
  Humid: bool given W
    if W is clear ~ 0.2
    else ~ 0.9
"""


def close(expected):
    return pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("theory", "variable", "finding", "weights"),
    [
        (PLAIN, "Height", "6000", [0.6, 0.4, 0]),
        ("exponent 2" + PLAIN, "Height", "6000", [0.692307692308, 0.307692307692, 0]),
        ("exponent 1/0.5" + PLAIN, "Height", "11 km", [0, 0.64, 0.36]),
        (HEIGHT % (" mass 0.25", " mass 0.5", " mass 0.25"), "Height", "6000 m", [0.75, 0.25, 0]),
        (PLAIN, "Height", "very high", [0, 0, 1]),
        (PLAIN, "Height", "somewhat medium", [0.181818181818, 0.727272727273, 0.0909090909091]),
        (PLAIN, "Height", "not low", [0, 0.5, 0.5]),
        (PLAIN, "Sky", "comparatively cloudy", [0.2, 0.8]),
        (PLAIN, "Rank", "very high", [0, 0.1, 0.9]),
        (PLAIN, "Colour", "very blue", [0.05, 0.05, 0.9]),
        (PLAIN, "Colour", "very blue and hardly red", [0.1, 0, 0.9]),
        ("words fairly = 0.75" + PLAIN, "Sky", "fairly clear", [0.75, 0.25]),
        ("exponent 2" + PLAIN, "Sky", "degrees {clear: 0.8, cloudy: 0.4}", [0.8, 0.2]),
        ("exponent 2" + PLAIN, "Sky", "likelihood {clear: 8, cloudy: 2}", [0.8, 0.2]),
        (PLAIN.replace(" m\n", " m\n  clamp\n"), "Height", "25000", [0, 0, 1]),
        (PLAIN.replace(" m\n", " m\n  decimals 1\n"), "Height", "6000", [0.625, 0.375, 0]),
    ],
)
def test_evidence_becomes_weights(theory, variable, finding, weights):
    parsed = model(theory).theory
    assert parsed.domains[variable].weights(parse_evidence(finding, variable, parsed)) == close(weights)


@pytest.mark.parametrize("reading", ["20001", "-1", "nan", "inf", "70000 ft", "3 kg"])
def test_a_bad_reading_names_the_scale(reading):
    with pytest.raises(ModelError, match="Altitude"):
        model(PLAIN).observe(f"Height = {reading}")


@pytest.mark.parametrize(
    ("findings", "cloudy", "rain"),
    [
        (["W likelihood {clear: 0.2, cloudy: 0.8}"], 0.727272727273, 0.536363636364),
        (["W likelihood {clear: 0.5, cloudy: 0.5}"], 0.4, 0.34),
        (
            ["Rain likelihood {true: .7, false: .3}", "Humid degrees {true: .9, false: .1}"],
            0.78197961197,
            0.70552449852,
        ),
    ],
)
def test_findings_are_likelihoods(findings, cloudy, rain):
    answers = model(WEATHER).assuming(*findings).query("W", "Rain")
    assert (answers["W"]["cloudy"], answers["Rain"][True]) == close((cloudy, rain))


@pytest.mark.parametrize(
    ("tnorm", "with_row", "without"),
    [
        ("min", [0.480769230769, 0.265384615385, 0.253846153846], [0.309523809524, 0.285714285714, 0.404761904762]),
        ("product", [0.530769230769, 0.226153846154, 0.243076923077], [0.35, 0.25, 0.4]),
        ("lukasiewicz", [0.564285714286, 0.21, 0.225714285714], [0.383333333333, 0.233333333333, 0.383333333333]),
    ],
)
def test_rules_reshape_a_row(tnorm, with_row, without):
    text = f"""tnorm {tnorm}
entity E
relation a(E), b(E), c(E)
fragment F(e: E)
  Y(e): {{x, y, z}} %s
    rule a(e) and b(e) -> {{y: 0.25, z: 1}}
    rule c(e) -> x
findings
  a(e1) to 0.8, b(e1) to 0.5, c(e1) to 0.3
"""
    assert list(model(text % "~ {x: 0.5, y: 0.3, z: 0.2}").query("Y(e1)").values()) == close(with_row)
    assert list(model(text % "").query("Y(e1)").values()) == close(without)


def test_a_rule_cannot_revive_an_impossible_state():
    with pytest.raises(ModelError, match=r"test.mebn:5:\d+: Y\(\) has a rule \(number 1\)"):
        model("fragment F\n  X: bool ~ 0.5\n  Y: bool given X ~ 0\n    rule X -> true").query("Y")


@pytest.mark.parametrize(
    ("degrees", "smokers", "expected"),
    [
        ((0.9, 0.4), (True, True), 0.5054),
        ((0.9, 0.4), (True, False), 0.419),
        ((0.9, 0.4), (False, True), 0.239),
        ((0.9, 0.4), (False, False), 0.095),
        ((1, 1), (True, True), 0.676),
        ((1, 0), (True, True), 0.46),
        ((0, 0), (True, True), 0.05),
    ],
)
def test_graded_contexts(degrees, smokers, expected):
    kb = chest(rule=False)
    for neighbour, degree, smokes in zip(("bo", "cy"), degrees, smokers, strict=True):
        kb.observe(f"near(ann, {neighbour}) to {degree}", f"Smokes({neighbour}) = {smokes}")
    assert kb.query("Bronchitis(ann)")[True] == close(expected)


def chest(rule):
    lines = (EXAMPLES / "bronchitis" / "bronchitis.mebn").read_text().splitlines()
    return model("\n".join(line for line in lines if "degrees {" not in line and (rule or " -> " not in line)))


def test_graded_contexts_with_uncertain_parents():
    assert chest(rule=True).query("Bronchitis(ann)")[True] == close(0.321908)
    assert chest(rule=False).query("Bronchitis(ann)")[True] == close(0.230216)
    answers = chest(rule=False).assuming("Bronchitis(ann) = true").query("Smokes(bo)", "Smokes(cy)")
    assert [each[True] for each in answers.values()] == close([0.579785940161, 0.415592313306])


@pytest.mark.parametrize(
    ("tnorm", "both", "wet", "not_wet"),
    [
        ("min", 0.33, 0.634615384615, 0.480769230769),
        ("product", 0.2856, 0.549230769231, 0.450769230769),
        ("lukasiewicz", 0.27, 0.519230769231, 0.365384615385),
    ],
)
def test_fuzzy_events(tnorm, both, wet, not_wet):
    kb, gloomy, damp = model(WEATHER), "W is {clear: 0.2, cloudy: 1}", "Rain is {true: 0.9, false: 0.1}"
    assert kb.query("W").probability({"clear": 0.2, "cloudy": 1}) == close(0.52)
    assert kb.probability(gloomy, damp, tnorm=tnorm) == close(both)
    assert kb.probability(damp, given=gloomy, tnorm=tnorm) == close(wet)
    assert kb.probability("Rain is {true: 0.1, false: 0.9}", given=gloomy, tnorm=tnorm) == close(not_wet)


def test_defuzzified_values():
    kb = model(PLAIN)
    assert kb.theory.scales[0].centroids == pytest.approx([3027.77777778, 8500, 15916.6666667], rel=1e-10)
    assert kb.query("Height").expected == pytest.approx(9630.55555556, rel=1e-10)
    cold = model("scale C -40..-10\n  cold = falling(-40, -10)\n  mild = rising(-40, -10)\nfragment F\n  T: C")
    assert cold.theory.scales[0].centroids == close([-30, -20])
    assert cold.query("T").best == "cold"


def test_the_classical_max_min_query():
    kb = model(
        PLAIN
        + "  Out: Altitude given Rank\n    rule Rank is high -> {medium: 0.25, high: 1}\n    rule Rank is medium -> low"
    )
    with pytest.raises(QueryError, match="no rule of Out fires"):
        _ = kb.max_min("Out").centroid
    conclusion = kb.assuming("Rank degrees {medium: 0.2, high: 0.8}").max_min("Out")
    assert list(conclusion.values()) == close([0.2, 0.25, 0.8])
    # The union rises from 0.2 at 5600 m to 0.25 at 5750 m, and from there at 11000 m to 0.8 at 13200 m.
    pieces = [(0, 5600, 0.2, 0.2), (5600, 5750, 0.2, 0.25), (5750, 11000, 0.25, 0.25), (11000, 13200, 0.25, 0.8)]
    pieces.append((13200, 20000, 0.8, 0.8))
    moment = sum((b - a) * (a * (2 * u + v) + b * (u + 2 * v)) / 6 for a, b, u, v in pieces)
    assert conclusion.centroid == pytest.approx(moment / sum((b - a) * (u + v) / 2 for a, b, u, v in pieces))


UAV = {
    "aew": [0.886091364377, 0.0350240026034, 0.0718286375936, 0.00705599542575, 0.89628899433, 0.09484361344],
    "rp": [0.0634343884159, 0.871508980456, 0.0228427503089, 0.0422138808197, 0.00387490825094, 0.989749186772],
    "eja": [0.0736146324669, 0.0367261596492, 0.83019684316, 0.0594623647243, 0.0594190488958, 0.990922395886],
    "fighter": [0.0283586960992, 0.0180700537846, 0.0553133433048, 0.898257906811, 0.00514277523693, 0.99550407527],
}


@pytest.mark.parametrize("target", UAV)
def test_uav_targets(target):
    kb = fmebn.load(EXAMPLES / "uav" / "uav.mebn")
    intention, kind, motion = kb.query(
        [f"{name}({target})" for name in ("Intention", "Type", "RelativeMotion")]
    ).values()
    assert [*intention.values(), kind["AEW"], motion["Approach"]] == close(UAV[target])
    assert len(intention.network) == 11
