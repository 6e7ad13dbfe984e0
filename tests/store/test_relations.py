"""Contexts that are given as SPARQL."""

import random
from itertools import product

import pyoxigraph
import pytest

import fmebn
from tests.store.support import PREFIXES, turtle
from tests.support import model

THEORY = """\
theory T <https://example.org/fleet#>
prefix ex <https://example.org/sea#>
entity Ship = ex:Vessel
relation sister(Ship, Ship) sparql "{query}"
fragment Ships(s: Ship)
  Listed(s): bool ~ 0.1
fragment Owners(s: Ship, t: Ship) where sister(s, t)
  Risky(s): bool given Listed(t)
    if any(t: Listed) ~ 0.9
    else ~ 0.2
"""
SAME_OWNER = "SELECT ?a ?b WHERE { ?a ex:owner ?o . ?b ex:owner ?o FILTER(?a != ?b) }"
SEA = "ex:owns owl:inverseOf ex:owner; rdfs:range ex:Vessel. :acme ex:owns :a, :b. :zeta ex:owns :c."


def sisters(query):
    return model(THEORY.format(query=query))


def test_a_context_sees_entailments_scenarios_and_what_is_assumed(tmp_path):
    with fmebn.open(tmp_path / "store") as kb:
        kb.load_text(THEORY.format(query=SAME_OWNER))
        kb.load(turtle(tmp_path, SEA))
        kb.observe("Listed(b) = true")
    with fmebn.load(tmp_path / "store") as kb:

        def risks(view):
            return [view.query(f"Risky({ship})")["true"] for ship in "abc"]

        assert risks(kb) == pytest.approx([0.9, 0.1 * 0.9 + 0.9 * 0.2, 0.2])
        assert risks(kb.assuming("sister(a, b) to 0", "sister(c, b)"))[::2] == pytest.approx([0.2, 0.9])
        kb.update("INSERT DATA { GRAPH <urn:fmebn:scenario:Sold> { :c ex:owner :acme } }")
        assert risks(kb)[2] == pytest.approx(0.9) and risks(kb.within([]))[2] == pytest.approx(0.2)
        assert [each["true"] for each in kb.query_each([kb.atom("Risky(a)"), kb.atom("Risky(c)")])] == risks(kb)[::2]


def test_a_last_column_gives_degrees(tmp_path):
    kb = sisters("SELECT ?a ?b (1 - ?km / 10 AS ?degree) { [] ex:from ?a; ex:to ?b; ex:km ?km }")
    kb.load(turtle(tmp_path, "[] ex:from :a; ex:to :b; ex:km 4, 6. [] ex:from :a; ex:to :c; ex:km 10."))
    assert kb.facts.facts("sister", [("a", None)]) == [{("a", "b"): 0.6}]
    kb.load(turtle(tmp_path, "[] ex:from :a; ex:to :d; ex:km 20."))
    with pytest.raises(fmebn.ModelError, match="not a number between 0 and 1"):
        kb.facts.facts("sister", [("a", None)])


@pytest.mark.parametrize(
    "query",
    [
        SAME_OWNER,
        "SELECT ?b ?a { ?a ex:owner+ ?b }",
        "SELECT ?a ?b { ?a ex:owner/ex:near ?b FILTER NOT EXISTS { ?b ex:near ?a } }",
        "SELECT ?a ?b { ?a ex:owner ?x OPTIONAL { ?x ex:near ?b } }",
        "SELECT ?a ?b { { ?a ex:owner ?b } UNION { ?b ex:near ?a } }",
        "SELECT ?a ?b { ?a ex:owner ?x MINUS { ?x ex:near ?b } ?b ex:owner ?a }",
        "SELECT ?a ?b { ?a ex:owner ?b } ORDER BY ?a ?b LIMIT 3",
        "SELECT ?a (MAX(?x) AS ?b) { ?a ?p ?x } GROUP BY ?a HAVING (COUNT(*) > 2)",
        "SELECT ?a ?b { ?a ex:owner ?b { ?b ex:near ?c FILTER NOT EXISTS { ?c ex:near ?b } } }",
    ],
)
def test_look_ups_agree_with_the_whole_query_on_a_plain_store(tmp_path, query):
    names, compared = list("abcde"), 0
    for seed in range(4):
        rng = random.Random(seed)
        text = " ".join(f":{rng.choice(names)} ex:{p} :{rng.choice(names)} ." for p in ["owner"] * 7 + ["near"] * 4)
        plain = pyoxigraph.Store()
        plain.load(PREFIXES + text, pyoxigraph.RdfFormat.TURTLE)
        rows = map(tuple, plain.query(query, prefixes={"ex": "https://example.org/sea#"}))
        expected = {(a.value[-1], b.value[-1]) for a, b in rows if b}
        kb = sisters(query)
        kb.load(turtle(tmp_path, text))
        for first, second in product([*names, None], repeat=2):
            (found,) = kb.within([]).facts.facts("sister", [(first, second)])
            assert set(found) == {(a, b) for a, b in expected if first in (None, a) and second in (None, b)}
        compared += len(expected)
    assert compared


def test_one_entity_reads_only_its_own_triples(tmp_path):
    kb = sisters(SAME_OWNER)
    kb.load(turtle(tmp_path, SEA + " ".join(f" :s{n} ex:owner :o{n} ." for n in range(300))))
    kb.query("Risky(a)")
    assert len(kb.facts._summaries["dataset", ""].rdf) == 2


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?a ?b { SERVICE <urn:elsewhere> { ?a ?p ?b } }", "SERVICE is refused"),
        ("SELECT ?a ?b FROM <urn:elsewhere> { ?a ?p ?b }", "no FROM or GRAPH"),
        ("DELETE WHERE { ?a ?p ?b }", "must be a SELECT"),
        ("SELECT ?a { ?a ?p ?b }", "one column for each of its 2 arguments"),
        ("SELECT * { ?b ex:p ?a }", "name its columns"),
        ("SELECT ?a ?b { ?a xe:p ?b }", "column 19: unknown prefix 'xe'"),
        ("SELECT ?a ?b { ?a ex:p }", "syntax error"),
        ("SELECT ?a ?b { ?b :sister ?a }", "cannot use :sister"),
        ("SELECT ?a ?b { ?a ex:p ?b FILTER(fm:probability(:Listed, true, ?a) > 0.5) }", "probability"),
    ],
)
def test_a_bad_query_is_refused_when_the_theory_is_loaded(query, message):
    with pytest.raises(fmebn.ModelError, match=f"test.mebn:4:.*in the query of sister.*{message}"):
        sisters(query)
