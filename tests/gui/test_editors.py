"""The logic behind the table, the curves, completion and the drawings."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fmebn
from fmebn.errors import ModelError
from fmebn.gui.drawings.fragments import Diagram
from fmebn.gui.drawings.svg import to_svg
from fmebn.gui.session import modelling
from fmebn.gui.session.beliefs import MOST_CARDS, answered, over_time
from fmebn.gui.session.browsing import entities_like
from fmebn.gui.session.completion import completions
from fmebn.gui.session.curves import corners, dragged
from fmebn.gui.session.grids import Grid
from fmebn.gui.session.things import nodes_of
from fmebn.ontology.statements import Placement
from tests.support import EXAMPLES, model

HARBOUR = EXAMPLES / "harbour" / "harbour.mebn"


@pytest.fixture(scope="module")
def harbour():
    return fmebn.load(HARBOUR)


def measure(text, face):
    return 7 * len(text)


def test_the_table_shows_what_rules_make_of_each_row(harbour):
    grid = Grid(harbour.theory, "Threat")
    strengths, rows = grid.after_rules()
    shown = {grid.configuration(number): (strengths[number], rows[number, 1]) for number in range(len(rows))}
    assert shown["true", "fast"] == pytest.approx((0.9, 0.1 * 0.05 + 0.9))
    assert shown["true", "slow"] == pytest.approx((0.6, 0.4 * 0.05 + 0.6))
    assert shown["false", "fast"] == pytest.approx((0, 0.05))


def test_a_crowd_is_tabulated_by_its_counts(harbour):
    grid = Grid(harbour.theory, "Hostile")
    assert not grid.editable
    assert grid.cells[:, 0].tolist() == pytest.approx([0.002, 0.3, 0.7, 0.7, 0.7])


@pytest.mark.parametrize("name", ["Suspect", "Intent", "Speed", "Threat"])
def test_turning_a_formula_into_a_table_keeps_the_answer(bench, name):
    bench.open(HARBOUR)
    bench.do(modelling.put_resident, Grid(bench.theory, name).edited())
    assert bench.belief("Threat(mar:aurora, 1)")["high"] == pytest.approx(0.0911, abs=1e-4)


@pytest.mark.parametrize(
    "pasted",
    [
        "0.25\t0.75\r\n0.5\t0.5\r\n",
        "25%\t75%\n50%\t50%",
        "0,25\t0,75\n\n0,5\t0,5\n",
        "true\tfalse\n0.25\t0.75\n0.5\t0.5\n",
        "Z\ttrue\tfalse\nFALSE\t0.5\t0.5\nTRUE\t0.25\t0.75\n",
        "Z\tFALSE\tTRUE\nFALSE\t0.5\t0.5\nTRUE\t0.75\t0.25\n",
    ],
)
def test_paste_takes_what_spreadsheets_give(pasted):
    grid = Grid(model("fragment F\n  Z: bool\n  A: bool given Z").theory, "A")
    grid.paste(pasted, 0, 0)
    assert grid.cells.tolist() == [[0.25, 0.75], [0.5, 0.5]]


def test_copied_numbers_and_odd_names_come_back_exactly():
    theory = model('fragment F\n  Z: {"=1+1", "a\\"b"}\n  A: {"01", "1"} given Z').theory
    grid, other = Grid(theory, "A"), Grid(theory, "A")
    grid.paste("1e-300\t1\n0.123456789012345\t0.876543210987655", 0, 0)
    assert "\n'=1+1\t" in grid.copied()
    other.paste(grid.copied(), 0, 0)
    assert np.array_equal(other.cells, grid.cells)


@pytest.mark.parametrize(("pasted", "fault"), [("-0.5\t1.5", "negative entry"), ("0.5\t0.4", "add the missing 0.1")])
def test_a_bad_row_is_named_and_never_taken_in(harbour, pasted, fault):
    grid = Grid(harbour.theory, "Threat")
    grid.paste(pasted, 2, 0)
    with pytest.raises(ModelError, match=rf"Row \(true, fast\) of Threat .*{fault}"):
        grid.edited()


@pytest.mark.parametrize("pasted", ["NaN\t1", "", "1\t0\t0", "1\t0\n1"])
def test_a_refused_paste_changes_no_cell(harbour, pasted):
    grid = Grid(harbour.theory, "Threat")
    with pytest.raises(ModelError):
        grid.paste(pasted, 0, 0)
    assert not grid.changed


CURVES = model(
    "scale S -40..-10\n  a = falling(-35, -30)\n  b = gaussian(-25, 3)\n  c = points((-30, 0), (-20, 1), (-10, 0))"
).theory.scales[0]


@given(st.lists(st.tuples(st.sampled_from(list(corners(CURVES))), st.floats(-90, 40), st.floats(-1, 2)), max_size=8))
def test_no_drag_takes_a_corner_off_the_scale_or_past_its_neighbour(drags):
    scale = CURVES
    for drag in drags:
        scale = dragged(scale, *drag)
    for term in scale.terms:
        readings = term.corners[0].tolist()
        assert readings == sorted(readings) and readings[0] >= -40 and readings[-1] <= -10


@pytest.mark.parametrize(
    ("typed", "findings", "first"),
    [
        ("thr", False, "Threat("),
        ("Threat(au", False, "Threat(mar:aurora, "),
        ("Threat(mar:aurora, 2", False, "Threat(mar:aurora, 2)"),
        ("Hostile(mar:aurora), sus", False, "Hostile(mar:aurora), Suspect("),
        ("cre", True, "crewOf("),
        ("Suspect(ki", True, "Suspect(mar:kim) = "),
        ("Speed(mar:aurora, 1) is very f", True, "Speed(mar:aurora, 1) is very fast"),
    ],
)
def test_completion(harbour, typed, findings, first):
    offers = completions(
        typed, harbour.theory, lambda kind, text: entities_like(harbour, kind, text), findings=findings
    )
    assert offers[0].text == first


MOTION = fmebn.load(HARBOUR).theory.fragments[-1]


@given(st.dictionaries(st.sampled_from(list(nodes_of(MOTION))), st.tuples(st.integers(-99, 99), st.integers(-99, 99))))
def test_nodes_never_overlap_wherever_they_are_put(places):
    diagram = Diagram(MOTION, [Placement("Motion", thing.name, *place) for thing, place in places.items()], measure)
    assert not any(diagram.box(one).meets(diagram.box(other)) for one, other in combinations(diagram.nodes, 2))


def test_names_stay_text_in_an_exported_diagram():
    (fragment,) = model('fragment F\n  "<b>&{x}": {"a>b", "快"}').theory.fragments
    drawn = ElementTree.fromstring(to_svg(Diagram(fragment, (), measure).shapes(), '"Sans"'))
    assert [each.text for each in drawn.iterfind(".//{*}text")] == ["<b>&{x}()", "a>b, 快"]


def test_a_large_network_is_shown_around_its_query():
    people = [f"p{number}" for number in range(70)]
    kb = model(
        "entity P\nfragment A(p: P)\n  S(p): bool ~ 0.01\n"
        "fragment B(p: P)\n  T(): bool given S(p)\n    if any(p: S) ~ 1\n    else ~ 0"
    )
    kb.add_entities("P", people)
    outcome = answered(kb, ["T()"])
    assert len(outcome.cards) == MOST_CARDS and "71 nodes; the 40 nearest" in outcome.caption
    assert outcome.answers[0].belief["true"] == pytest.approx(1 - 0.99**70)


def test_a_timeline_has_every_step():
    kb = fmebn.load(EXAMPLES / "uav" / "escort.mebn")
    timeline = over_time(kb, kb.atom("Intention(escort, 4)"))
    assert (timeline.steps[timeline.now], len(timeline.steps)) == ("4", 8)
    assert timeline.series["Patrol"][0] == pytest.approx(0.970982038750)
    assert timeline.series["Assault"][7] == pytest.approx(0.889595198820)
