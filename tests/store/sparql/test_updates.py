import pytest

import fmebn
from fmebn import FmebnError
from tests.store.sparql.conftest import HOSTILE, PORT

ASK_B = "SELECT (fm:probability(:Hostile, true, :b) AS ?p) {}"


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("INSERT DATA { :lee :Suspect true }", "Suspect(lee) = true"),
        ("INSERT DATA { :lee :Suspect false }", "Suspect(lee) = false"),
        ("INSERT DATA { GRAPH <urn:fmebn:scenario:New> { :kim :crewOf :b } }", "crewOf(kim, b)"),
        ("INSERT DATA { [fm:argument1 :b; fm:argument2 2] :Speed 19 }", "Speed(b, 2) = 19"),
        (
            "INSERT DATA { :lee :Suspect [a fm:Likelihood; :true 4; :false 1] }",
            "Suspect(lee) likelihood {true: 4, false: 1}",
        ),
        (
            "INSERT DATA { [] fm:subject :kim; fm:predicate :crewOf; fm:object :b; fm:degree 0.3 }",
            "crewOf(kim, b) to 0.3",
        ),
        (
            "INSERT { ?p :Suspect true } WHERE { ?p :crewOf ?s FILTER(fm:probability(:Hostile, true, ?s) < 0.5) }",
            "Suspect(lee) = true",
        ),
    ],
)
def test_an_insertion_is_the_finding_and_answers_are_fresh(port, text, finding):
    assert port.sparql(ASK_B)[0]["p"] == pytest.approx(HOSTILE["b"])
    expected = port.assuming(finding).query("Hostile(b)")["true"]
    port.update(text)
    assert expected != pytest.approx(HOSTILE["b"])
    assert port.sparql(ASK_B)[0]["p"] == port.query("Hostile(b)")["true"] == pytest.approx(expected)


def test_a_replacement_stays_in_its_scenario(port):
    assert port.update("DELETE { ?t :Speed ?v } INSERT { ?t :Speed 5 } WHERE { ?t :Speed ?v }") == (1, 1, True)
    assert port.query("Speed(c, 1)")["slow"] == 1
    assert port.within("Monday").query("Speed(c, 1)")["slow"] == pytest.approx(0.45)


def test_what_was_inserted_can_be_deleted_as_typed(port):
    port.update('INSERT DATA { :zoe :Suspect "true" }')
    assert port.query("Suspect(zoe)")["true"] == 1
    port.update('DELETE DATA { :zoe :Suspect "true" }')
    assert port.query("Suspect(zoe)")["true"] == pytest.approx(0.1)


def test_degrees_change_and_go_with_their_facts(port):
    degree = "SELECT (fm:degree(:flag, :a, :north) AS ?d) {}"
    port.update("DELETE { ?n fm:degree ?d } INSERT { ?n fm:degree 0.7 } WHERE { ?n fm:degree ?d }")
    assert port.sparql(degree)[0]["d"] == 0.7
    port.update("DELETE DATA { :a :flag :north }; INSERT DATA { :b :flag :north }")
    assert port.sparql(degree)[0]["d"] == 0
    assert not port.sparql("ASK { ?n fm:degree ?d }")


def test_scenarios_can_be_copied_and_dropped(port):
    monday = set(port.within("Monday").document().statements())
    port.update("MOVE <urn:fmebn:scenario:Monday> TO <urn:fmebn:scenario:Sunday>")
    assert set(port.within("Sunday").document().statements()) >= monday
    port.update("DROP GRAPH <urn:fmebn:scenario:Sunday>")
    assert port.entities("Ship") == ["a", "c"]
    assert port.scenarios == ["Tuesday"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("INSERT DATA { :lee :Suspect :maybe }", "unknown state"),
        ("INSERT DATA { :kim :Suspect false }", "two findings"),
        ("INSERT DATA { :lee :Suspect true, false }", "contradicts"),
        ("INSERT DATA { :a :Suspect true }", "Person"),
        ("INSERT DATA { :a :Speed 3 }", "fm:argument2"),
        ("INSERT DATA { [fm:argument1 :a; fm:argument2 1] :Speed 99 }", "off the scale"),
        ('INSERT DATA { [fm:argument1 :a; fm:argument2 1] :Speed "NaN"^^xsd:double }', "scale Knots"),
        ("INSERT DATA { [fm:argument1 :a; fm:argument2 9] :Speed 1 }", "ordered type Hour"),
        ('INSERT DATA { :kim :crewOf "b" }', "is an entity"),
        ("DELETE { ?n fm:degree ?d } INSERT { ?n fm:degree 7 } WHERE { ?n fm:degree ?d }", "between 0 and 1"),
        ("DELETE DATA { :kim a :Person }", "needs the Person kim"),
        ("DELETE WHERE { ?t fm:argument1 :c }", "part of a statement"),
        ("DROP ALL", "cannot change the theory"),
        ("INSERT { :a :risk ?p } WHERE { BIND(fm:probability(:Hostile, true, :nobody) AS ?p) }", "nobody"),
        ("DROP GRAPH <urn:absent>", "urn:absent"),
    ],
)
def test_a_bad_update_is_refused_whole(port, text, message):
    before = port.document()
    with pytest.raises(FmebnError, match=message):
        port.update(f"INSERT DATA {{ :e a :Ship ; rdfs:label 'E' }}; {text}")
    assert port.document() == before


def test_updates_last_and_blank_nodes_can_be_deleted(tmp_path, cli):
    with fmebn.open(tmp_path) as kb:
        kb.load_text(PORT)
        kb.update("INSERT DATA { :a :owner [ rdfs:label 'X' ; :seat :north ] }")
    text = "DELETE { ?o rdfs:label ?l } INSERT { ?o rdfs:label 'Y' } WHERE { ?o rdfs:label ?l }"
    assert cli("sparql", tmp_path, "--update", text).status == 0
    assert cli("sparql", tmp_path, "-q", "SELECT ?l { :a :owner/rdfs:label ?l }").out.split()[2:] == ["Y"]
