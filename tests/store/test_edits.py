"""Adding, changing, listing and retracting."""

import random
from dataclasses import replace

import pytest

import fmebn
from fmebn import ModelError, QueryError
from fmebn.ontology.names import Atom
from fmebn.ontology.sources import read_mebn
from fmebn.ontology.statements import Fact, Placement
from tests.store.support import FLEET, content, fleet, said, turtle
from tests.support import EXAMPLES

MONDAY = """\
findings Monday
  order Hour: h1, h2
  crewOf(kim, a), crewOf(lee, a) to 0.5
  # From the radar.
  Speed(a) = 19 kn
  Seen(a, h1) likelihood {true: 3, false: 1}
  Home(a) likelihood {rio: 1, oslo: 2}
  expect Seen(a, h1) is true = 0.75
"""
RESTRICTED = "ex:Tug rdfs:subClassOf ex:Vessel, [a owl:Restriction; owl:onProperty ex:tows]. :t a ex:Tug."


@pytest.fixture(params=["memory", "disk", "overlay"])
def kb(request, tmp_path):
    with fleet(tmp_path / "store" if request.param == "disk" else None) as base:
        base.load_text(MONDAY, "monday.mebn")
        yield base.scratch() if request.param == "overlay" else base


def random_statement(rng):
    """Return what a statement is about, and the rest of it."""
    ship, person, port, hour = (
        rng.choice(each) for each in (["a", "b"], ["kim", "lee"], ["rio", "oslo"], ["h1", "h2"])
    )
    degree = rng.choice(["", "", " to 0.5", " to 0"])
    return rng.choice(
        [
            (f"crewOf({person}, {ship})", degree),
            (f"listed({person})", degree),
            (f"docked({ship}, {port}, {hour})", degree),
            (f"Speed({ship})", rng.choice([" = 3", " = 19 kn", " = fast", " is very slow", " = 1e-300"])),
            (f"Seen({ship}, {hour})", rng.choice([" = true", " = false", " likelihood {true: 3, false: 1}"])),
            (f"Escorts({ship}, b)", rng.choice([" = true", " = false"])),
            (f"Home({ship})", rng.choice([f" = {port}", f" is not {port}"])),
        ]
    )


@pytest.mark.parametrize(("seed", "place"), list(enumerate(["disk", *["memory", "overlay"] * 5])))
def test_random_edits_agree_with_a_dictionary_and_leave_nothing_behind(seed, place, tmp_path):
    rng, expected = random.Random(seed), {}
    with fleet(tmp_path if place == "disk" else None) as base:
        base.observe("order Hour: h1, h2", "Ship: a, b", "Person: kim, lee", "Port: rio, oslo")
        empty, given, kb = content(base), said(base), base
        for step in range(40):
            kb = kb.scratch() if place == "overlay" and step % 15 == 14 else kb
            about, rest = random_statement(rng)
            if about in expected and rng.random() < 0.5:
                kb.retract(about)
                del expected[about]
            else:
                kb.observe(about + rest)
                expected[about] = rest
            if step % 5 < 4:
                continue
            fresh = fleet()
            fresh.observe(*given, *(about + rest for about, rest in expected.items()))
            assert said(kb) == said(fresh) and len(said(kb)) == len(given) + len(expected)
            assert len(content(kb)) == len(content(fresh))
        kb.retract(*expected)
        assert content(kb) == empty


def test_each_statement_knows_its_file_line_and_scenario(kb):
    (speed,) = kb.statements("speed")
    assert (speed.statement.at[:2], speed.scenario) == (("monday.mebn", 5), "Monday")
    assert speed.statement.note == "From the radar."
    kb.observe("Suspect(kim)")
    assert [each.at for each in kb.findings(entity="kim")] == [None]
    assert said(kb, entity="oslo") == ["Home(a) likelihood {oslo: 2, rio: 1}", "Port: oslo"]
    assert len(kb.statements(source="monday.mebn")) == 7
    with pytest.raises(QueryError, match=r"did you mean 'monday\.mebn'"):
        kb.statements(source="mondy.mebn")


def test_loading_twice_changes_nothing(kb, tmp_path):
    kb.load(sea := turtle(tmp_path, RESTRICTED))
    before, version = content(kb), kb.quads.version(None)
    kb.load(sea)
    kb.load_text(MONDAY, "monday.mebn")
    assert content(kb) == before and kb.quads.version(None) == version
    kb.load_text(FLEET, "fleet.mebn")
    kb.load_text(MONDAY, "monday.mebn", replace=True)
    assert content(kb) == before


def test_blank_nodes_keep_their_labels_through_an_edit_that_also_removes(kb, tmp_path):
    (tmp_path / "fleet.mebn").write_text(FLEET.replace("bool ~ 0.5", "bool ~ 0.4"))
    kb.load(tmp_path / "fleet.mebn", sea := turtle(tmp_path, RESTRICTED))
    before = content(kb)
    kb.load(sea)
    assert content(kb) == before
    kb.replace_document(kb.document()._replace(triples=()))
    assert kb.document().triples == ()


def test_a_contradiction_names_both_places_unless_it_replaces(kb):
    corrected = "findings Monday\n  Suspect(kim) = true\n  Speed(a) = 3\n  crewOf(lee, a)\n"
    before = content(kb)
    with pytest.raises(ModelError, match=r"(?s)new:3:3: Speed\(a\) = 3 contradicts .* \(monday.mebn:5:3\).*to 0.5"):
        kb.load_text(corrected, "new")
    assert content(kb) == before
    kb.load_text(corrected, "new", replace=True)
    assert [(str(each), each.statement.at.source) for each in kb.statements("Speed")] == [("Speed(a) = 3", "new")]
    assert said(kb, "crewOf") == ["crewOf(kim, a)", "crewOf(lee, a)"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda kb: kb.observe("Suspect(kim)", "Speed(a) = 99"), "Knots"),
        (lambda kb: kb.observe("Speed(b) = 3", "Speed(b) = 4"), "contradicts"),
        (lambda kb: kb.observe("Suspect(kim)", "Suspect(a)"), "a has type Ship, where Person"),
        (lambda kb: kb.observe("Seen(a, h9)"), "h9 is not in the ordered type"),
        (lambda kb: kb.retract("Speed(a)", "Suspect(kim)"), r"no finding on Suspect\(kim\)"),
        (lambda kb: kb.retract("Speed(a) = 3"), r"not stated; Speed\(a\) = 19 kn is"),
        (lambda kb: kb.retract("Person: kim"), r"crewOf\(kim, a\) \(monday.mebn:3:3\) needs the Person kim"),
        (lambda kb: kb.set_order("Hour", ["h2"]), "needs the Hour h1"),
        (lambda kb: kb.remove_entities(["kim", "nobody"]), "nothing is stated about nobody"),
        (lambda kb: kb.retract(Fact("crewof", ("kim", "a"))), "did you mean 'crewOf'"),
        (lambda kb: kb.remove_scenario("Mondy"), "did you mean 'Monday'"),
        (lambda kb: kb.load_text(FLEET.replace("Seen", "Heard")), "monday.mebn:6:3: the new theory does not fit"),
        (lambda kb: kb.load_text(FLEET.replace("0..40", "0..18")), "the new theory does not fit"),
        (
            lambda kb: kb.load_text(FLEET.replace("Hour = ordered", "Hour = ordered 0..3") + "findings\n Seen(a, 9)"),
            "9 is",
        ),
        (lambda kb: kb.load_text(FLEET.replace("fleet#", "other#")), "holds another theory"),
        (lambda kb: kb.replace_document(kb.document()._replace(theory=replace(kb.theory, scales=()))), "Knots"),
    ],
)
def test_a_bad_edit_is_refused_whole(edit, message):
    kb = fleet()
    kb.load_text(MONDAY, "monday.mebn")
    before, theory = content(kb), kb.theory
    with pytest.raises(fmebn.FmebnError, match=message):
        edit(kb)
    assert content(kb) == before and kb.theory == theory


def test_a_type_clash_blames_the_later_line_and_names_the_earlier():
    with pytest.raises(ModelError, match=r"^new:3:3: a has type Ship by crewOf\(kim, a\) \(new:2:3\), where Person"):
        fleet().load_text("findings\n  crewOf(kim, a)\n  Suspect(a)\n", "new")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" = ex:speed", ""),
        ("ex:crewOf", "ex:serves"),
        ("ex:Vessel", "ex:Boat"),
        ("Person, Port", "Person = ex:Human, Port"),
    ],
)
def test_statements_follow_a_change_of_link(kb, old, new):
    answer, statements = dict(kb.query("Hostile(a)")), kb.statements(source="monday.mebn")
    kb.load_text(FLEET.replace(old, new))
    assert dict(kb.query("Hostile(a)")) == answer and kb.statements(source="monday.mebn") == statements
    assert kb.entities("Person") == ["kim", "lee"]


def test_entities_keep_their_iris_when_a_prefix_is_renamed(kb):
    kb.observe("Speed(ex:b) = 3")
    kb.load_text(FLEET.replace("ex:", "sea:").replace("prefix ex", "prefix sea"))
    assert said(kb, "Speed", entity="sea:b") == ["Speed(sea:b) = 3"]


def test_removing_an_entity_takes_all_that_mentions_it(kb, tmp_path):
    kb.load(turtle(tmp_path, ':a a ex:Vessel; rdfs:label "A". :zed ex:crewOf :a.'))
    kb.remove_entities(["oslo", "h1"])
    assert said(kb, "Home") == said(kb, "Seen") == [] and kb.entities("Hour") == ["h2"]
    kb.remove_entities("a")
    assert not [quad for quad in content(kb) if "fleet#a>" in str(quad) or "tuple" in str(quad)]
    assert kb.entities("Person") == ["kim", "lee"]


def test_scenarios_are_edited_and_removed_apart(kb):
    kb.observe("Speed(a) = 3", scenario="Tuesday")
    assert kb.scenarios == ["Monday", "Tuesday"]
    with pytest.raises(ModelError, match=r"two findings.*choose a scenario"):
        kb.query("Hostile(a)")
    kb.within("Tuesday").observe("Speed(a) = 4")
    assert said(kb.within("Monday"), "Speed") == ["Speed(a) = 19 kn"]
    kb.remove_scenario("Monday")
    assert kb.scenarios == ["Tuesday"] and said(kb) == ["Ship: a", "Speed(a) = 4"]
    kb.remove_scenario("Tuesday")
    assert content(kb) == content(fleet())


def test_removing_the_theory_keeps_the_ontology(kb, tmp_path):
    kb.load(turtle(tmp_path, RESTRICTED))
    triples = kb.document().triples
    kb.remove_theory()
    assert kb.document()[:4] == (None, (), (), triples)
    kb.load(EXAMPLES / "bronchitis" / "bronchitis.mebn")
    assert kb.check().passed


def test_replacing_the_document_leaves_nothing_of_the_old(kb):
    text = FLEET.replace("Seen", "Heard") + "findings Friday\n  Speed(z) = 3\n"
    document = read_mebn(text, "friday.mebn")._replace(placements=(Placement("Ships", "Speed", 1.0, 2.0),))
    fresh = fmebn.load()
    fresh.add_document(document)
    kb.replace_document(document)
    assert content(kb) == content(fresh) and kb.theory == fresh.theory and kb.scenarios == ["Friday"]


def test_a_transaction_is_one_edit_or_none(kb):
    before = content(kb)
    with pytest.raises(ModelError), kb.transaction() as draft:
        draft.retract("Speed(a)")
        draft.observe("Speed(a) = 99")
    assert content(kb) == before
    with kb.transaction() as draft:
        draft.retract("Speed(a)")
        draft.observe("Speed(b) = 9")
        assert content(kb) == before
    assert said(kb, "Speed") == ["Speed(b) = 9"]
    with pytest.raises(fmebn.StoreError, match="beside the transaction"), kb.transaction() as draft:
        draft.observe("Speed(b) = 1")
        kb.observe("Speed(b) = 2")
    assert said(kb, "Speed") == ["Speed(b) = 2"]


@pytest.mark.parametrize("name", ["Tank 1", "50%", "a>b", 'x"} ; DROP ALL #', "=1+1", "a,b", "%23", "船é", "[1]"])
def test_names_stay_text(name):
    kb = fleet()
    kb.add_entities("Ship", [name])
    kb.set_order("Hour", [name + "h", "h2"])
    atom = Atom("Seen", (name, name + "h"))
    kb.observe(f"{atom} = true")
    kb.observe(f"{atom} = false")
    assert [each.atom for each in kb.findings()] == [atom] and kb.query(atom)["false"] == 1
    kb.remove_entities([name])
    assert kb.findings() == [] and kb.entities("Ship") == []


def test_an_edited_model_file_replaces_its_own_outdated_statements(kb):
    kb.load_text(FLEET + "findings\n  Seen(b, h2)\n  expect Hostile(b) is true = 0.2\n", "fleet.mebn")
    kb.retract("Seen(a, h1)", *kb.statements("Seen", source="monday.mebn"))
    edited = FLEET.replace("Seen", "Heard") + "findings\n  Heard(b, h2)\n  expect Hostile(b) is true = 0.1\n"
    with pytest.raises(ModelError, match="load with replace to drop it"):
        kb.load_text(edited, "fleet.mebn")
    kb.load_text(edited, "fleet.mebn", replace=True)
    assert said(kb, source="fleet.mebn") == ["Heard(b, h2) = true", "expect Hostile(b) is true = 0.1 within 0.0001"]
    assert said(kb, "Speed") == ["Speed(a) = 19 kn"]


def test_an_unusable_value_in_the_ontology_is_warned_of_and_can_be_replaced(tmp_path):
    kb = fleet()
    kb.load(turtle(tmp_path, ':jet ex:speed 400. :a a ex:Vessel; ex:speed "brisk". :b a ex:Vessel; ex:speed 99.'))
    (warning,) = map(str, kb.warnings)
    assert "'brisk' is neither a reading" in warning and "1 more values of Speed" in warning
    with pytest.raises(ModelError, match="Knots"):
        kb.query("Hostile(b)")
    assert said(kb, "Speed", entity="a") == ["Speed(a) = brisk"]
    kb.observe("Speed(a) = 3")
    assert kb.query("Speed(a)")["slow"] == 1


def test_appending_to_an_order_writes_only_the_new_place(kb):
    view = kb.scratch()
    view.add_entities("Hour", ["h3"])
    assert view.entities("Hour") == ["h1", "h2", "h3"]
    view = view.scratch()
    view.add_entities("Hour", ["h4"])
    assert view.entities("Hour")[-1] == "h4" and [len(part) for part in view.quads.change()] == [1, 0]


def test_an_order_cannot_leave_out_a_declared_step_that_has_a_finding():
    kb = fmebn.load(EXAMPLES / "harbour" / "harbour.mebn")
    with pytest.raises(ModelError, match="needs the Hour 1;"):
        kb.set_order("Hour", [0, 2])
    kb.set_order("Hour", [0, 1])
