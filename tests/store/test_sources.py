"""Each kind of source, alone and mixed, and the commands that keep a store."""

import json
import shutil

import pytest
import rdflib

import fmebn
from fmebn import ModelError
from tests.store.support import FLEET, PREFIXES, content, fleet, said
from tests.support import EXAMPLES

HARBOUR = EXAMPLES / "harbour" / "harbour.mebn"
SEA = ":a a ex:Tug; ex:speed 30. ex:Tug rdfs:subClassOf ex:Vessel, [a owl:Restriction; owl:onProperty ex:tows]."
FAST = 0.1 * 0.8 / (0.1 * 0.8 + 0.9 * 0.3)


def test_rdflib_graphs_and_datasets_are_sources(tmp_path):
    (model := tmp_path / "fleet.mebn").write_text(FLEET)
    dataset = rdflib.Dataset()
    graph = dataset.graph(rdflib.URIRef("urn:sea")).parse(data=PREFIXES + SEA)
    for source in (graph, dataset):
        kb = fmebn.load(source, model)
        assert kb.query("Hostile(a)")["true"] == pytest.approx(FAST)
        before = content(kb)
        kb.load(source)
        assert content(kb) == before


def test_owlready2_ontologies_are_sources_with_their_imports():
    import owlready2

    world = owlready2.World()
    sea, today = world.get_ontology("https://example.org/sea#"), world.get_ontology("https://example.org/today#")
    with sea:
        vessel = type("Vessel", (owlready2.Thing,), {})
        speed = type("speed", (owlready2.DataProperty,), {})
        tug = type("Tug", (vessel,), {})
        tug.is_a.append(speed.some(float))
    today.imported_ontologies.append(sea)
    with today:
        tug("a").speed = [30.0]
    for source in (today, world):
        kb = fleet()
        kb.load(source)
        assert kb.query("Hostile(<https://example.org/today#a>)")["true"] == pytest.approx(FAST)
        before = content(kb)
        kb.load(source)
        assert content(kb) == before


def test_the_graph_of_a_knowledge_base_loads_back():
    kb = fmebn.load(HARBOUR)
    kb.observe("Speed(mar:aurora, 2) = 0.123456789012345")
    graph = kb.graph()
    assert [str(row.name) for row in graph.query("SELECT ?name { ?ship a mar:Tanker; rdfs:label ?name }")] == ["Aurora"]
    copy = fmebn.load(graph)
    assert copy.theory == kb.theory and said(copy) == said(kb)


def test_anything_else_is_named():
    with pytest.raises(ModelError, match="not a dict"):
        fmebn.load({})


def test_one_store_loads_into_another_with_its_origins(tmp_path):
    with fmebn.open(tmp_path / "first") as first:
        first.load(HARBOUR)
    (more := tmp_path / "more.mebn").write_text("findings\n  Suspect(zed)\n")
    with fmebn.open(tmp_path / "second") as second:
        second.load(more, tmp_path / "first")
        assert [each.at.source for each in second.findings("Suspect", entity="mar:kim")] == [str(HARBOUR)]
        assert second.query("Suspect(zed)")["true"] == 1
    fleet(tmp_path / "third").close()
    with pytest.raises(ModelError, match="another theory"):
        fmebn.load(tmp_path / "first", tmp_path / "third")


def test_a_store_from_first_load_to_restore(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "bronchitis" / "bronchitis.mebn", "other.mebn")
    (tmp_path / "fleet.mebn").write_text(FLEET)
    (tmp_path / "log.mebn").write_text("findings Monday\n  Speed(a) = 30\n  crewOf(kim, b)\n")

    def hostile(store="s"):
        return cli("query", store, "-q", "Hostile(a)", "--json").json["answers"]["Hostile(a)"]["true"]

    assert cli("load", "s", "log.mebn").status == 1 and not (tmp_path / "s").exists()
    assert cli("load", "s", "log.mebn", "fleet.mebn") == (0, "", "s: loaded\n")
    assert cli("load", "s", "--replace", "log.mebn") == (0, "", "s: nothing new\n")
    assert hostile() == pytest.approx(FAST)
    assert cli("list", "s", "--name", "Speed").out == "Speed(a) = 30  # Monday, log.mebn:2\n"
    assert cli("list", "s", "--members", "Ship").out == "a\nb\n"
    assert cli("list", "s", "--summary", "--json").json["findings"]["Speed"] == 1
    assert cli("backup", "s", "-o", "s.nq").status == 0

    assert cli("load", "s", "-e", "Ship=c", "-f", "Speed(a) = 99").status == 1
    assert cli("retract", "s", "Speed(a)", "--entity", "nobody").status == 1
    assert cli("load", "s", "other.mebn").status == cli("restore", "s", "s.nq").status == 1
    assert cli("retract", "absent", "Speed(a)").status == 1 and not (tmp_path / "absent").exists()
    assert cli("load", "s").status == cli("retract", "s").status == 2
    assert hostile() == pytest.approx(FAST) and cli("list", "s", "--members", "Ship").out == "a\nb\n"

    assert cli("retract", "s", "--from", "log.mebn").status == 0
    assert hostile() == pytest.approx(0.1)
    assert cli("load", "s", "-f", "Suspect(lee)", "--scenario", "Tuesday").status == 0
    assert cli("retract", "s", "--whole-scenario", "Monday").status == 0
    assert json.loads(cli("list", "s", "--json").out)[0] == {
        "statement": "Suspect(lee) = true",
        "scenario": "Tuesday",
        "file": None,
        "line": None,
    }
    assert cli("retract", "s", "--theory").status == cli("load", "s", "other.mebn").status == 0
    assert cli("restore", "copy", "s.nq").status == 0
    assert hostile("copy") == hostile("s.nq") == pytest.approx(FAST)


def test_files_and_tables_load_as_one_edit_into_a_chosen_scenario(cli, tmp_path):
    store, names = tmp_path / "store", ("ships.csv", "fleet.mebn", "crew.mebn")
    for name, text in zip(names, ("Ship,Speed\na,30\nb,99\n", FLEET, "findings\n  crewOf(kim, a)\n"), strict=True):
        (tmp_path / name).write_text(text)
    command = ["load", store, *(tmp_path / name for name in names), "--scenario", "Monday"]
    assert "ships.csv:3" in cli(*command).err and not store.exists()
    assert cli(*command, "--skip-bad-rows").status == 0
    with fmebn.load(store) as kb:
        assert {each.scenario for each in kb.statements()} == {"Monday"} and said(kb, "Speed") == ["Speed(a) = 30"]
