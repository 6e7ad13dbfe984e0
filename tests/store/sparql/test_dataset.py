import io
import json
import random
from collections import Counter

import pyoxigraph
import pytest
import rdflib

import fmebn
from fmebn.store.quads import Change
from tests.store.sparql.conftest import PORT
from tests.support import EXAMPLES, model

SHIPS = "SELECT ?s { ?s a :Ship } ORDER BY ?s"


def ships(kb):
    return [row["s"] for row in kb.sparql(SHIPS)]


def test_a_triple_in_two_scenarios_matches_once_and_subtypes_count(port):
    assert ships(port) == ["a", "b", "c", "d"]
    assert len(port.sparql("SELECT * { GRAPH ?g { :a a :Ship } }")) == 2


def test_scenarios_and_assumptions_apply(port):
    assert ships(port) == ["a", "b", "c", "d"]
    assert ships(port.within("Tuesday")) == ["a", "c"]
    assert ships(port.assuming("crewOf(kim, e)")) == ["a", "b", "c", "d", "e"]
    assert not port.assuming("Suspect(kim) = false").sparql("ASK { :kim :Suspect true }")
    assert port.sparql("ASK { :kim :Suspect true }")
    assert len(port.sparql("SELECT * FROM <urn:fmebn:scenario:Tuesday> { ?s a :Ship }")) == 2
    assert len(port.sparql(SHIPS, default_graphs=["urn:fmebn:scenario:Tuesday"])) == 2


def test_linked_names_go_both_ways_and_ordered_types_have_members():
    kb = fmebn.load(EXAMPLES / "harbour" / "harbour.mebn")
    assert kb.sparql("ASK { mar:aurora a :Ship, mar:Vessel, mar:Tanker . mar:kim :crewOf ?s ; mar:crewOf ?s }")
    assert len(kb.sparql("SELECT * { ?t a :Hour }")) == 24


def test_what_axioms_entail_is_seen():
    kb = fmebn.load()
    kb.update(
        """PREFIX : <urn:t#> INSERT DATA { :Tug rdfs:subClassOf :Boat . :in a owl:TransitiveProperty .
        :in rdfs:range :Place . :has owl:inverseOf :in . :t a :Tug ; :in :dock . :dock :in :town }"""
    )
    for pattern in [":t a :Boat", ":town :has :t", "?x a :Place", ":town ?p :Place", "?s ?p :Boat FILTER(?s = :t)"]:
        assert kb.scratch().sparql(text := f"PREFIX : <urn:t#> ASK {{ {pattern} }}"), pattern
        assert not kb.sparql(text, as_stored=True)


def test_a_degree_of_zero_overrules_the_ontology():
    kb = fmebn.load(EXAMPLES / "harbour" / "harbour.mebn")
    kb.quads.apply(Change([pyoxigraph.Quad(*map(kb.model.terms.node, ["mar:joe", "mar:crewOf", "mar:aurora"]))]))
    assert not kb.assuming("crewOf(mar:joe, mar:aurora) to 0").sparql("ASK { mar:joe ?p mar:aurora }")


def test_a_relation_that_a_query_defines_is_seen():
    mates = 'relation mate(Person, Person) sparql "SELECT ?p ?q { ?p :crewOf ?s . ?q :crewOf ?s FILTER(?p != ?q) }"'
    kb = model(PORT.replace("scale Knots", f"{mates}\nscale Knots")).assuming("crewOf(zoe, a)")
    assert list(kb.sparql("SELECT ?q { :kim :mate ?q }")) == [{"q": "zoe"}]


def test_a_narrow_query_reads_little(port):
    port.observe(*(f"crewOf(p{n}, s{n})" for n in range(200)))
    assert len(port.sparql("SELECT * { ?s a :Ship . :p7 :crewOf ?s OPTIONAL { ?q :crewOf ?s } }")) == 1
    assert len(port.sparql("SELECT * { ?s ?p ?o } LIMIT 3")) == 3
    assert len(port._dataset.rdf) < 12


def random_group(rng, depth):
    def node():
        return rng.choice(["?a", "?b", "?c", "?a", "?b", ":n0", ":n1", "[]", "[ :p ?c ]"])

    def triple():
        verb = rng.choice([":p", ":q", ":p", ":q", "?v", ":p/:q", ":p*", "^:q", "(:p|:q)+", "!:p", ":p/:q?"])
        term = rng.choice([node(), node(), node(), '"x"', '"x"@en', "1"])
        return f"{node()} {verb} {term}{rng.choice(['', '', ' ; :q ?b', ' , ?c'])} ."

    forms = ["OPTIONAL {}", "MINUS {}", "{} UNION {}", "FILTER NOT EXISTS {}", "GRAPH ?g {}", "GRAPH :g {}"]
    forms += [
        "{{ SELECT ?a {} }}",
        "VALUES ?a {{ :n0 :n2 }}",
        "VALUES (?a ?b) {{ (:n1 UNDEF) }}",
        "FILTER(?a<2||(?b>0))",
    ]
    parts = [
        rng.choice(forms).format(random_group(rng, depth - 1), random_group(rng, depth - 1))
        if depth and rng.random() < 0.5
        else triple()
        for _ in range(rng.randint(1, 2 + (depth == 2)))
    ]
    return f"{{ {' '.join(parts)} }}"


def test_reading_only_what_a_request_needs_changes_no_result():
    rng, prefix, answered = random.Random(0), "PREFIX : <urn:t#> ", 0
    for _ in range(30):
        nodes = [f":n{n}" for n in range(6)]
        default, named = (
            " ".join(
                f"{rng.choice(nodes)} {rng.choice([':p', ':q', ':r'])} {rng.choice([*nodes, '1', repr('x')])} ."
                for _ in range(12)
            )
            for _ in range(2)
        )
        kb, plain = fmebn.load(), pyoxigraph.Store()
        for each in (kb, plain):
            each.update(f"{prefix} INSERT DATA {{ {default} GRAPH :g {{ {named} }} }}")
        plain.extend(kb.quads.graph(pyoxigraph.NamedNode("urn:fmebn:graph:ledger")))
        for _ in range(20):
            text = f"{prefix} SELECT ?a ?b ?c {random_group(rng, 2)}"
            expected = Counter(map(tuple, plain.query(text)))
            assert Counter(kb.scratch().sparql(text).rows) == expected, text
            answered += bool(expected)
        step = "DELETE {{ ?a :p ?b . ?b :q :n1 }} INSERT {{ ?b :q ?a }} WHERE {}"
        text = prefix + ";".join(step.format(random_group(rng, 1)) for _ in range(rng.randint(1, 2)))
        kb.update(text), plain.update(text)
        assert set(kb.quads.graph(pyoxigraph.DefaultGraph())) == {
            quad for quad in plain if isinstance(quad.graph_name, pyoxigraph.DefaultGraph)
        }, text
    assert answered > 150


@pytest.mark.parametrize("format", ["json", "xml", "tsv"])
def test_rdflib_reads_the_results(port, format):
    result = port.sparql('SELECT ?a ?b { VALUES (?a ?b) { (:x "<\\"&é\\n>") ("x"@en UNDEF) (0 false) } }')
    rows = rdflib.query.Result.parse(io.BytesIO(result.serialize(format).encode()), format=format)
    assert [tuple(row) for row in rows] == [
        (rdflib.URIRef("urn:port#x"), rdflib.Literal('<"&é\n>')),
        (rdflib.Literal("x", lang="en"), None),
        (rdflib.Literal(0), rdflib.Literal(False)),
    ]


def test_other_formats(port):
    assert repr(port.sparql("SELECT * { :kim ?p ?o FILTER(?o = :Person) }")).split()[4:] == ["rdf:type", "Person"]
    assert port.sparql('SELECT ("=1+1" AS ?x) (-1 AS ?y) {}').serialize("csv").split() == ["x,y", "'=1+1,-1"]
    assert json.loads(port.sparql("ASK {}").serialize("json")) == {"head": {}, "boolean": True}
    graph = port.sparql("DESCRIBE :kim")
    for ours, theirs in [("turtle", "turtle"), ("ntriples", "nt"), ("rdfxml", "xml"), ("jsonld", "json-ld")]:
        assert len(rdflib.Graph().parse(data=graph.serialize(ours), format=theirs)) == 3
