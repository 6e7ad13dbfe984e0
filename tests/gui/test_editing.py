"""Edits of a document, with no display."""

import pytest

from fmebn import limits
from fmebn.errors import FmebnError, ModelError
from fmebn.gui.session import modelling, owl
from fmebn.gui.session.browsing import outline, problems
from fmebn.gui.session.deleting import delete
from fmebn.gui.session.things import THEORY, Kind, Thing
from fmebn.gui.session.workspace import Workspace
from fmebn.store.backup import every_quad
from tests.support import EXAMPLES

HARBOUR, CHEST = EXAMPLES / "harbour" / "harbour.mebn", EXAMPLES / "bronchitis" / "bronchitis.mebn"
THREAT = 0.0911
"""The `expect` line of the harbour example."""

REFERENCES = """
theory References
entity Ship, Zone
fragment Place(s: Ship)
  Area(s): Zone ~ {north: 0.75, ...}
  Heading(s): {north, south} ~ {north: 0.4, south: 0.6}
fragment Risk(s: Ship) where Heading(s) is north
  Late(s): bool given Area(s)
    table Area  | true false
          north | 0.9  0.1
    else ~ 0.2
    default ~ 0
findings
  Ship: a, b
  Zone: north, east
  Area(b) = north, Heading(b) = north
"""


def variable(name, fragment):
    return Thing(Kind.VARIABLE, name, fragment)


def quads(bench):
    return bench.read(lambda workspace: set(every_quad(workspace.quads)))


@pytest.mark.parametrize(
    ("thing", "fields", "query", "state", "gone"),
    [
        (Thing(Kind.CLASS, "Ship"), {"Name": "Boat"}, "Threat(mar:aurora, 1)", "high", "Ship"),
        (Thing(Kind.CLASS, "Hour"), {"Name": "Watch 1"}, "Threat(mar:aurora, 1)", "high", "Hour"),
        (Thing(Kind.RELATION, "crewOf"), {"Name": "aboard"}, "Threat(mar:aurora, 1)", "high", " crewOf"),
        (
            Thing(Kind.SCALE, "Knots"),
            {"Name": "Pace", "Terms": "idle, cruising, 快"},
            "Threat(mar:aurora, 1)",
            "high",
            "fast",
        ),
        (Thing(Kind.ENTITY, "mar:aurora", "Ship"), {"Name": "50% a>b"}, 'Threat("50% a>b", 1)', "high", "aurora"),
        (
            Thing(Kind.FRAGMENT, "Crew"),
            {"Name": "Aboard", "Ordinary_variables": "v: Ship, x: Person"},
            "Threat(mar:aurora, 1)",
            "high",
            "(p, s)",
        ),
        (variable("Suspect", "Watchlist"), {"Name": "Wanted"}, "Threat(mar:aurora, 1)", "high", "Suspect"),
        (
            variable("Intent", "Motion"),
            {"Name": "Aim", "States": 'transit, "(1,999, 20]"'},
            "Threat(mar:aurora, 1)",
            "high",
            "loiter",
        ),
        (variable("Hostile", "Crew"), {"States": "01, 1"}, "Threat(mar:aurora, 1)", "high", "Hostile(s): bool"),
        (
            variable("Threat", "Motion"),
            {"Name": "Risk", "States": "low, very high"},
            "Risk(mar:aurora, 1)",
            "very high",
            "Threat",
        ),
    ],
)
@pytest.mark.parametrize("is_large", [False, True])
def test_a_rename_reaches_everywhere_and_keeps_the_answer(
    bench, tmp_path, cli, monkeypatch, thing, fields, query, state, gone, is_large
):
    if is_large:
        monkeypatch.setattr(limits, "TEXT_STATEMENTS", 1)
    bench.open(HARBOUR)
    before = quads(bench)
    bench.fill(thing, **fields)
    assert not bench.questions
    assert gone not in bench.text
    bench.save(tmp_path / "renamed.mebn")
    assert gone not in (tmp_path / "renamed.mebn").read_text(encoding="utf-8")
    (answer,) = cli("query", tmp_path / "renamed.mebn", "-q", query, "--json").json["answers"].values()
    assert answer[state] == pytest.approx(THREAT, abs=1e-4)
    bench.undo()
    assert quads(bench) == before


@pytest.mark.parametrize("most", [1, limits.TEXT_STATEMENTS])
def test_renaming_an_entity_spares_a_state_that_is_spelt_the_same(bench, monkeypatch, most):
    monkeypatch.setattr(limits, "TEXT_STATEMENTS", most)
    bench.do(Workspace.retype, REFERENCES, True)
    bench.fill(Thing(Kind.ENTITY, "north", "Zone"), Name="polar")
    assert bench.theory.domains["Heading"].states == ("north", "south")
    assert bench.belief("Late(a)")["true"] == pytest.approx(0.4 * (0.75 * 0.9 + 0.25 * 0.2))
    assert bench.belief("Late(b)")["true"] == pytest.approx(0.9)


def test_a_rename_never_merges_two_things(bench):
    bench.open(CHEST)
    with pytest.raises(ModelError, match="already an entity called bo"):
        bench.fill(Thing(Kind.ENTITY, "cy", "Person"), Name="bo")
    with pytest.raises(ModelError, match="defined twice"):
        bench.fill(variable("Smokes", "Habit"), Name="Bronchitis")
    assert not bench.session.snapshot.unsaved


@pytest.mark.parametrize("most", [1, limits.TEXT_STATEMENTS])
def test_a_deletion_shows_what_it_breaks_and_waits(bench, monkeypatch, most):
    monkeypatch.setattr(limits, "TEXT_STATEMENTS", most)
    bench.open(CHEST)
    bench.do(delete, [variable("Smokes", "Habit")])
    assert "Smokes" in bench.theory.variables
    assert bench.agree() == [
        "the link from Smokes(q) to Bronchitis",
        "the distribution of Bronchitis",
        "the rule of Bronchitis on any(q: Smokes)",
        "expect Smokes(bo) is true = 0.461643648854 within 1e-09",
        "expect Smokes(cy) is true = 0.360688479156 within 1e-09",
    ]
    assert list(bench.theory.variables) == ["Bronchitis"]


def test_everything_in_the_tree_can_be_deleted_and_brought_back(bench):
    def things(rows):
        return [each for row in rows for each in (row.thing, *things(row.children)) if each]

    bench.open(HARBOUR)
    before, text = quads(bench), bench.text
    found = things(bench.read(lambda workspace: outline(workspace, "")))
    chosen = [each for each in found if each.within != "Hour" and each != THEORY and "OWL" not in each.kind]
    chosen += [Thing(Kind.INPUT, "Hostile(s)", "Motion"), Thing(Kind.CONTEXT, "crewOf(p, s)", "Crew")]
    chosen += [Thing(Kind.ORDINARY, "p", "Crew"), Thing(Kind.LINK, "Speed(s, t)", "Motion", "Threat")]
    assert len(chosen) > 20
    for thing in chosen:
        bench.do(delete, [thing])
        if bench.questions:
            bench.agree()
        assert quads(bench) != before, thing
        bench.undo()
        assert (quads(bench), bench.text) == (before, text), thing


def test_an_entity_outlives_the_only_finding_that_mentioned_it(bench):
    bench.open(EXAMPLES / "uav" / "uav.mebn")
    bench.do(delete, [variable("Height", "Signature")])
    assert bench.agree()[-1] == "3 more statements"
    assert bench.belief("Intention(contact1)") == pytest.approx(
        dict.fromkeys(["Patrol", "Recon", "Jamming", "Assault"], 0.25)
    )


def test_a_fault_in_what_was_typed_is_an_error_and_not_a_loss(bench):
    bench.open(CHEST)
    with pytest.raises(ModelError, match="did you mean 'Smokes'"):
        bench.fill(variable("Bronchitis", "Air"), Parents="Smoks(q)")
    with pytest.raises(ModelError, match="cycle"):
        bench.fill(variable("Smokes", "Habit"), Parents="Smokes(p)")
    assert not bench.questions and not bench.session.snapshot.undo


def test_sending_a_form_unchanged_is_no_edit(bench):
    bench.open(HARBOUR)
    for thing in (THEORY, Thing(Kind.CLASS, "Hour"), Thing(Kind.SCALE, "Knots"), variable("Intent", "Motion")):
        bench.fill(thing)
    bench.fill(Thing(Kind.INPUT, "Intent(s, prev t)", "Motion"))
    assert not bench.session.snapshot.undo and bench.text == HARBOUR.read_text(encoding="utf-8")


def test_nodes_keep_their_places_through_renames(bench):
    bench.open(CHEST)
    bench.do(
        modelling.place, "Air", {Thing(Kind.INPUT, "Smokes(q)"): (10, 20), Thing(Kind.CONTEXT, "near(p, q)"): (30, 40)}
    )
    bench.fill(variable("Smokes", "Habit"), Name="Puffs")
    bench.fill(Thing(Kind.FRAGMENT, "Air"), Name="Room", Ordinary_variables="p: Person, r: Person")
    assert bench.text.endswith('layout Room\n  "Puffs(r)" 10 20\n  "near(p, r)" 30 40\n')


def test_half_typed_text_keeps_the_last_theory_and_is_not_lost_unasked(bench):
    bench.open(CHEST)
    theory, broken = bench.theory, bench.text.replace("~ 0.3", "~ 0.3 +")
    bench.do(Workspace.retype, broken, True)
    assert bench.theory is theory and [each.at.line for each in bench.session.snapshot.faults] == [11]
    bench.do(Workspace.state, "Smokes(bo) = false")
    assert bench.agree() == ["the text that you were typing, which has errors"]
    bench.undo()
    assert bench.text == broken


@pytest.mark.parametrize(
    ("finding", "message"),
    [
        ("Speed(mar:aurora, 1) = 41", "off the scale Knots"),
        ("Speed(mar:aurora, 1) = nan", "off the scale Knots"),
        ("Speed(mar:aurora, 1) = 3 kg", "cannot be converted"),
        ("Suspect(mar:aurora) = true", "where Person is needed"),
    ],
)
def test_a_bad_finding_changes_nothing(bench, finding, message):
    bench.open(HARBOUR)
    with pytest.raises(FmebnError, match=message):
        bench.do(Workspace.state, finding)
    assert not bench.session.snapshot.unsaved


def test_a_finding_stays_in_its_scenario_and_a_copy_goes_its_own_way(bench):
    bench.open(CHEST)
    bench.fill(Thing(Kind.SCENARIO), Name="Away")
    assert bench.inquiry.scenario == "Away"
    bench.do(Workspace.state, "near(ann, bo) to 0", "Away")
    bench.do(delete, [Thing(Kind.SCENARIO, "Home")])
    bench.agree()
    bench.do(Workspace.state, "near(ann, cy) to 0")
    assert "findings\n" not in bench.text
    # With nobody near, the default row applies, under weights of 0.8 squared and 0.4 squared.
    assert bench.belief("Bronchitis(ann)")["true"] == pytest.approx(0.05 * 0.64 / (0.05 * 0.64 + 0.95 * 0.16))


def test_problems_have_their_lines_in_the_text_as_it_now_is(bench):
    bench.open(CHEST)
    bench.do(Workspace.state, "Smokes(cy) = false")
    found, total = bench.read(lambda workspace: problems(workspace, thorough=False))
    lines = bench.text.splitlines()
    assert len(found) == total == 3
    assert all(each.message.startswith(lines[each.at.line - 1].strip()) for each in found)


def test_variables_are_drafted_from_an_ontology(bench, tmp_path, cli):
    (tmp_path / "fleet.ttl").write_text(
        """@prefix : <https://example.org/fleet#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        :Vessel a owl:Class . :Port a owl:Class .
        :speed a owl:DatatypeProperty ; rdfs:domain :Vessel ; rdfs:range xsd:double .
        :armed a owl:DatatypeProperty ; rdfs:domain :Vessel ; rdfs:range xsd:boolean .
        :home a owl:ObjectProperty ; rdfs:domain :Vessel ; rdfs:range :Port .
        :a a :Vessel ; :speed 15.0 ; :armed false ; :home :oslo . :b a :Vessel ; :speed 33.0 . :oslo a :Port ."""
    )
    bench.open(tmp_path / "fleet.ttl")
    for name in ("speed", "armed", "home"):
        bench.do(owl.draft_variable, f"fle:{name}")
    bench.save(tmp_path / "fleet.mebn")
    asked = cli("query", tmp_path / "fleet.mebn", "-q", "Speed(fle:a)", "Armed(fle:a)", "Home(fle:a)", "--json")
    assert asked.json["answers"] == {
        "Speed(fle:a)": {"low": 0.5, "medium": 0.5, "high": 0},  # The scale is 0..40, with peaks at 10, 20 and 30.
        "Armed(fle:a)": {"true": 0, "false": 1},
        "Home(fle:a)": {"fle:oslo": 1},
    }
    assert 'import "fleet.ttl"' in (tmp_path / "fleet.mebn").read_text()
