"""Inputs that break other tools, each through Python, the command line, SPARQL and the window."""

import json
import math
from itertools import product

import numpy as np
import pytest

import fmebn
from fmebn import FmebnError, limits
from fmebn.ontology.text.phrases import name_text
from tests.analysis.grids import grid
from tests.support import TRACK_OF_SHIPS


def atom_text(variable, arguments):
    return f"{variable}({', '.join(map(name_text, arguments))})"


def in_python(_, path, variable, state, arguments):
    answer = fmebn.load(path).query(atom_text(variable, arguments))
    return answer[state], answer.exact


def on_the_command_line(fixture, path, variable, state, arguments):
    run = fixture("cli")("query", path, "-q", atom_text(variable, arguments), "--json")
    if run.status == 1:
        assert not run.out
        raise FmebnError(run.err)
    (answer,) = run.json["answers"].values()
    return answer[state], run.json["exact"]


def in_sparql(_, path, variable, state, arguments):
    terms = ", ".join(json.dumps(each, ensure_ascii=False) for each in (variable, state, *arguments))
    result = fmebn.load(path).sparql(f"SELECT (fm:probability({terms}) AS ?p) {{}}")
    return result[0]["p"], result.exact


def in_the_window(fixture, path, variable, state, arguments):
    driver = fixture("driver")
    driver.open(path)
    if faults := driver.session.snapshot.faults:
        raise FmebnError(faults)
    if driver.window.banner.tone == "error":
        raise FmebnError(driver.window.banner.text)
    driver.window.query.entry.insert(0, atom_text(variable, arguments))
    driver.window.query.entry.focus_force()
    driver.press("Return")
    if (warning := driver.views["Network"].warning["text"]) and "approximate: ±" not in warning:
        raise FmebnError(warning)
    return driver.desk.inquiry.outcome.answers[0].belief[state], not warning


@pytest.fixture(params=[in_python, on_the_command_line, in_sparql, in_the_window], ids=lambda each: each.__name__)
def face(request):
    """Gives a state's probability in a file, and whether that is exact."""
    return lambda path, variable, state, *own: request.param(request.getfixturevalue, path, variable, state, own)


@pytest.fixture
def ask(face, tmp_path):
    """Gives a state's exact probability in a theory with findings."""

    def probability(text, findings, *question):
        path = tmp_path / "a model é.mebn"
        path.write_text("\n  ".join([f"theory Hard\n{text}\nfindings", *findings]), encoding="utf-8")
        found, exact = face(path, *question)
        assert exact
        return found

    return probability


def test_findings_that_clash_are_named(ask):
    text = "fragment F\n  Lung: bool ~ 0.1\n  Tub: bool ~ 0.1\n  Smoke: bool ~ 0.5\n  Either: bool given Lung, Tub\n"
    text += "    if Lung or Tub ~ 1\n    else ~ 0"
    with pytest.raises(FmebnError, match="cannot all hold") as refusal:
        ask(text, ["Either = true", "Lung = false", "Tub = false"], "Smoke", "true")
    assert all(name in str(refusal.value) for name in ("Either", "Lung", "Tub"))


def test_a_thousand_sensors_against_a_thousand_and_one(ask):
    text = "entity S\nfragment F(s: S)\n  Root: bool ~ 0.5\n  Says(s): bool given Root\n"
    text += "    if Root ~ 0.9\n    else ~ 0.1"
    findings = [f"Says(s{number}) = {number < 1000}" for number in range(2001)]
    assert ask(text, findings, "Root", "true") == pytest.approx(0.1, abs=1e-9)


def test_a_track_of_two_thousand_observed_steps(ask):
    seen, message = np.random.default_rng(0).random(2000) < 0.6, np.ones(2)
    for wake in seen[:0:-1]:
        message = np.array([[0.9, 0.1], [0.2, 0.8]]) @ (message * ([0.8, 0.3] if wake else [0.2, 0.7]))
        message /= message.sum()
    message *= [0.8, 0.3] if seen[0] else [0.2, 0.7]
    findings = [f"Wake(s, {step}) = {wake}" for step, wake in enumerate(seen, 1)]
    found = ask(TRACK_OF_SHIPS % 2000, findings, "Moving", "true", "s", "1")
    assert found == pytest.approx(message[0] / message.sum(), abs=1e-12)


def test_seventy_parents_under_count(ask):
    text = "entity P\nfragment F(p: P)\n  Suspect(p): bool ~ 0.1\n  Hostile: bool given Suspect(p)\n"
    text += "    ~ count(p: Suspect) ^ 2 / 4900"
    found = ask(text, [f"P: p{number}" for number in range(70)], "Hostile", "true")
    assert found == pytest.approx((70 * 0.1 * 0.9 + 7**2) / 4900, abs=1e-12)  # The binomial's second moment.


def test_a_grid_past_the_budget_is_marked_as_approximate(face, tmp_path, monkeypatch):
    """Each node copies one of its parents, so all have the marginal of the first."""
    monkeypatch.setattr(limits, "PLAN_CELLS", 1000)  # A full-sized grid is in the tests of approximation.

    def table(parents):
        on = [1 - np.mean(states) if parents else 0.3 for states in product((0, 1), repeat=parents)]
        return np.array([[each, 1 - each] for each in on]).reshape((2,) * (parents + 1))

    fmebn.write_network(grid(8, table), tmp_path / "grid.bif")
    found, exact = face(tmp_path / "grid.bif", "x7_7", "on")
    assert found == pytest.approx(0.3, abs=0.01) and not exact


def test_parents_keep_their_order(ask):
    text = "fragment F\n  Z: bool ~ 0.9\n  A: bool ~ 0.2\n  C: bool given Z, A\n    table Z A | true false\n"
    text += "      true true | 0.1 0.9\n      true false | 0.7 0.3\n      false * | 0.4 0.6"
    assert ask(text, [], "C", "true") == pytest.approx(0.9 * (0.2 * 0.1 + 0.8 * 0.7) + 0.1 * 0.4)


@pytest.mark.parametrize(
    ("entity", "state", "expected"), [('=1+1 {"} 50% a>b 坦克 é', "01", 0.25), ("Tank 1", "1", 0.5)]
)
def test_odd_names_stay_themselves(ask, entity, state, expected):
    text = 'entity E\nfragment F(e: E)\n  V(e): {"(1,999, 20]", "very high", 01, 1} ~ {01: 0.25, 1: 0.5, ...}'
    assert ask(text, [f"E: {name_text(entity)}"], "V", state, entity) == expected


@pytest.mark.parametrize("row", ["-0.5 1.5", "NaN 1", "0.5 0.4"])
def test_a_bad_row_is_refused_by_its_line(ask, row):
    text = f"fragment F\n  A: bool ~ 0.5\n  B: bool given A\n    table A | true false\n      true | {row}\n"
    with pytest.raises(FmebnError, match=r":6:"):
        ask(text + "      false | 0.5 0.5", [], "B", "true")


def test_thirds_may_be_rounded(ask):
    text = "fragment F\n  A: {a, b, c} ~ {a: 0.3333, b: 0.3333, c: 0.3333}"
    assert ask(text, [], "A", "a") == pytest.approx(1 / 3, abs=1e-15)


COLD = "scale Cold -40..-10\n  deep = falling(-30, %d)\n  mild = rising(-30, -20)\nfragment F\n  Air: Cold ~ uniform"


@pytest.mark.parametrize("reading", [0, math.nan, math.inf])
def test_a_reading_off_the_scale_names_it(ask, reading):
    with pytest.raises(FmebnError, match="Cold"):
        ask(COLD % -20, [f"Air = {reading}"], "Air", "deep")


def test_a_reading_on_a_negative_scale(ask):
    assert ask(COLD % -20, ["Air = -27.5"], "Air", "deep") == pytest.approx(0.75)


def test_a_gap_between_terms_names_the_scale(ask):
    with pytest.raises(FmebnError, match=r"Cold.*gap"):
        ask(COLD.replace("falling(-30, %d)", "falling(-38, -35)"), ["Air = -32"], "Air", "deep")


@pytest.mark.parametrize("number", [0.123456789012345, 1e-300])
def test_long_and_tiny_numbers_are_not_rounded(ask, number):
    assert ask(f"fragment F\n  A: bool ~ {number!r}", [], "A", "true") == pytest.approx(number, rel=1e-13, abs=0)


def test_false_and_zero_are_not_taken_for_missing(ask):
    text = "entity P\nrelation near(P, P)\nfragment F(p: P)\n  Smokes(p): bool ~ 0.5\n"
    text += "fragment G(p: P, q: P) where near(p, q)\n  Coughs(p): bool given Smokes(q)\n"
    text += "    if any(q: Smokes) ~ 0.9\n    else ~ 0.2\n    default ~ 0.05"
    findings = ["near(a, b)", "Smokes(b) = false", "near(a, c) to 0", "Smokes(c) = true"]
    assert ask(text, findings, "Coughs", "true", "a") == pytest.approx(0.2)


def test_a_needed_import_is_named_and_not_fetched(ask):
    text = (
        'import "https://example.org/sea.owl" as sea\nentity Ship = sea:Vessel\nfragment F(s: Ship)\n  A(s): bool ~ 1'
    )
    with pytest.raises(FmebnError, match=r"sea\.owl"):
        ask(text, [], "A", "true", "a")
