import csv
import io

import polars as pl
import pytest
from pyoxigraph import Literal, NamedNode, Quad, Store

import fmebn
from fmebn import QueryError, TooLarge, limits
from fmebn.errors import Cancelled
from fmebn.ontology.names import Atom
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.progress import watching
from fmebn.reasoner.scoring import scorer
from fmebn.store.quads import Change
from tests.scoring.support import UAV, assert_equals_single_queries, every_atom, fleet, targets
from tests.support import model

PATROL = 0.886091364377
"""Intention(aew) is Patrol in the UAV example, by independent enumeration."""
GRAPH = NamedNode("urn:fmebn:scores:nightly")
PREFIXES = {"fm": "urn:fmebn:fuzzy-pr-owl#", "": "https://example.org/uav#"}


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def store(tmp_path):
    """The UAV example, with one target whose height is off the scale."""
    with fmebn.open(directory := tmp_path / "uav store") as kb:
        kb.load(UAV)
        kb.add_entities("Target", ["lost"])
        kb.quads.apply(Change([Quad(kb.model.terms.node("lost"), kb.model.terms.properties["Height"], Literal(-5.0))]))
    return directory


def test_scores_are_single_queries_whatever_the_blocks(monkeypatch):
    monkeypatch.setattr(scorer, "FIRST_BLOCK", 9)
    kb = fleet("crewOf(a#, s#)", "~crewOf(a#, s%)", "~Loiters(%, s#) = ?", ships=30)
    scores, atoms = kb.score("Loiters"), every_atom(kb, "Loiters")
    assert set(scores) == {atom.arguments for atom in atoms}
    assert list(scores.columns()) == ["Hour", "Ship", "true", "false"]
    assert_equals_single_queries(kb, atoms, [scores[atom.arguments] for atom in atoms])


def test_only_some_entities():
    kb = fleet("~Loiters(%, s#) = ?", ships=10)
    scores = kb.score("loiters", only={"Hour": [3], "Ship": ["s2", "s1", "s2", "ghost"]})
    assert list(scores) == [("3", "s2"), ("3", "s1")]
    assert scores[3, "s1"] == pytest.approx(dict(kb.query("Loiters(3, s1)")))
    assert list(scores.errors) == [Atom("Loiters", ("3", "ghost"))]
    with pytest.raises(KeyError, match="unknown Ship 'ghost'"):
        scores[3, "ghost"]
    with pytest.raises(QueryError, match="did you mean 'Ship'"):
        kb.score("Loiters", only={"Shop": ["s1"]})


def test_no_arguments_no_entities_and_names_that_collide():
    kb = model(
        "entity P, Q\nfragment A()\n  Rain(): bool ~ 0.25\nfragment B(p: P, q: P)\n  Pair(p, q): {P, x} ~ uniform\n"
        "fragment C(q: Q)\n  Unseen(q): bool ~ 0.5\nfindings\n  P: a\n"
    )
    assert kb.score("Rain").to_csv() == "true,false\r\n0.25,0.75\r\n"
    assert kb.score("Pair").to_csv() == "P2,P3,P,x\r\na,a,0.5,0.5\r\n"
    assert kb.score("Unseen").to_csv() == "Q,true,false\r\n"
    assert kb.forecast("Unseen").atoms == 0


def test_a_job_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "SCORES", 5)
    with pytest.raises(TooLarge, match="6 ground variables"):
        fmebn.load(UAV).score("Intention")


def test_frames_and_files_agree(tmp_path):
    scores = fmebn.load(UAV).score("Intention")
    frame = scores.to_pandas()
    assert frame.set_index("Target").loc["aew", "Patrol"] == pytest.approx(PATROL)
    scores.save(tmp_path / "a.parquet")
    scores.save(tmp_path / "a.csv.gz")
    assert pl.read_parquet(tmp_path / "a.parquet").equals(scores.to_polars())
    assert pl.read_csv(tmp_path / "a.csv.gz").equals(scores.to_polars())


def test_names_stay_text(cli):
    out = cli("score", UAV, "--node", "Type", "-e", 'Target==1+1,"a,b",舰', "--only", 'Target==1+1,"a,b",舰').out
    assert [row["Target"] for row in rows(out)] == ["'=1+1", "a,b", "舰"]


def test_one_bad_entity_is_reported_and_sets_the_status(cli, store, tmp_path):
    run = cli("score", store, "--node", "Intention", "-o", tmp_path / "out.csv")
    assert (run.status, run.out) == (1, "")
    assert "Intention(lost): the finding on Height(lost): the reading -5 is off the scale" in run.err
    assert "6 scored, 1 failed" in run.err
    written = rows((tmp_path / "out.csv").read_text())
    assert [row["Target"] for row in written] == ["aew", "contact1", "contact2", "eja", "fighter", "rp"]
    assert float(written[0]["Patrol"]) == pytest.approx(PATROL)
    assert cli("score", store, "--node", "Intention", "-f", "Height(lost) = 5").status == 0


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--node", "Intension"], 1, "did you mean 'Intention'"),
        (["--node", "Type", "-o", "out.xls"], 1, ".csv, .csv.gz or .parquet"),
        (["--node", "Type", "-o", "absent/out.csv"], 1, "its folder does not exist"),
        (["in.csv", "--node", "Type", "-o", "./in.csv"], 2, "would overwrite the source"),
        (["--node", "Type", "--graph", "nightly"], 2, "a store's directory as the only source"),
        (["--node", "Type", "--workers", "0"], 2, "from 1 up"),
    ],
)
def test_refusals(cli, tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    run = cli("score", UAV, *arguments)
    assert (run.status, message in run.err, list(tmp_path.iterdir())) == (status, True, [])


def test_dry_run_writes_nothing(cli, tmp_path):
    (data := tmp_path / "data.mebn").write_text(targets(50))
    run = cli("score", UAV, data, "--node", "Intention", "--dry-run", "-o", tmp_path / "out.csv")
    assert (run.status, list(tmp_path.iterdir())) == (0, [data])
    assert "Intention: 56 to score, in about" in run.out
    assert "largest network  11 nodes" in run.out


@pytest.mark.parametrize("bulk", [0, 100])
def test_the_graph_is_replaced_whole_and_never_feeds_back(cli, store, bulk, monkeypatch):
    monkeypatch.setattr("fmebn.store.scores.BULK", bulk)

    def run_and_read():
        assert cli("score", store, "--node", "Intention", "--graph", "nightly").status == 1
        with fmebn.load(store) as kb:
            copy = Store()
            copy.extend(kb.quads.graph(GRAPH))
            assert kb.query("Intention(aew)")["Patrol"] == pytest.approx(PATROL)
            assert kb.scenarios == ["Table6", "Heights"]

        def select(pattern):
            found = copy.query(f"SELECT ?x {{ GRAPH {GRAPH} {{ {pattern} }} }}", prefixes=PREFIXES)
            return [row["x"].value for row in found]

        (patrol,) = select("?run fm:exact true . ?s fm:argument1 :aew; :Patrol ?x")
        assert float(patrol) == pytest.approx(PATROL)
        assert "off the scale" in select("?s fm:argument1 :lost; fm:failure ?x")[0]
        return len(select("?s :Patrol ?x")), select("?s fm:modelDigest ?x"), select("?s fm:dataDigest ?x")

    count, theory, data = first = run_and_read()
    assert (count, len(theory), len(data)) == (6, 1, 1)
    assert run_and_read() == first
    with fmebn.open(store) as kb:
        kb.remove_entities(["rp"])
    count, same_theory, other_data = run_and_read()
    assert (count, same_theory, other_data != data) == (5, theory, True)


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("bulk", [0, 10_000])
def test_cancelling_leaves_no_part_of_a_graph(tmp_path, monkeypatch, on_disk, bulk):
    def cancel(stage, done, total):
        if stage == "Keeping the scores" and done:
            raise Cancelled("stop")

    monkeypatch.setattr("fmebn.store.scores.BULK", bulk)
    with fmebn.open(tmp_path) if on_disk else fmebn.load() as kb:
        kb.load_text("theory T\nentity N = ordered 1..4200\nfragment F(n: N)\n  Even(n): bool ~ 0.5")
        with watching(cancel), pytest.raises(Cancelled):
            kb.score("Even", graph="nightly")
        assert kb.quads.graph(GRAPH) == []


def test_a_store_that_is_open_for_reading_keeps_no_graph(store):
    with fmebn.open(store, read_only=True) as kb, pytest.raises(fmebn.StoreError, match="for reading only"):
        kb.score("Type", graph="nightly")


@pytest.mark.parametrize(
    "lines",
    [
        ["Late(s#) belief {true: 0.3, false: 0.7}"],
        ["Late(s#) mixture {true: 0.3, false: 0.7}", "~Loiters(1, s#) = ?"],
        ["sails(s#, sea)", "Storm(sea) belief {true: 0.3, false: 0.7}", "Late(s#) is very ?"],
        ["~Late(s#) belief {true: 0.3, false: 0.7}", "~Fined(s#) mixture {true: 0.6, false: 0.4}"],
    ],
    ids=["fixed", "mixed", "shared", "both"],
)
def test_stated_posteriors(lines):
    kb = fleet("crewOf(a#, s#)", *lines, ships=40)
    assert_equals_single_queries(kb, atoms := every_atom(kb, "Hostile"), kb.query_each(atoms))


def test_an_approximate_score_says_so(monkeypatch):
    kb = fleet("~crewOf(a#, s#)", "~crewOf(b#, s#)", "~crewOf(c#, s#)", "Late(s#) is very true", ships=9)
    exact = kb.score("Hostile")
    monkeypatch.setattr(limits, "PLAN_CELLS", min(kb.ground(a).plan().workspace for a in every_atom(kb, "Hostile")))
    scores = kb.score("Hostile", graph="nightly")
    assert 0 < len(scores.approximations) < len(scores)
    assert_equals_single_queries(kb, every_atom(kb, "Hostile"), list(scores.values()))
    for row in rows(scores.to_csv()):
        assert abs(float(row["true"]) - exact[row["Ship"]]["true"]) <= 2 * float(row["error"]) + 1e-12
    said = [(quad.predicate, quad.object) for quad in kb.quads.graph(GRAPH)]
    assert (FM.exact, Literal(False)) in said
    assert sum(predicate == FM.approximation for predicate, _ in said) == len(scores.approximations)
