"""Entailment against a plain fixpoint, and what it means for answers."""

import random
from itertools import product

import pytest
from pyoxigraph import NamedNode, Triple

import fmebn
from fmebn.ontology.rdf.vocabulary import OWL, RDF, RDFS
from fmebn.ontology.statements import Document
from fmebn.store.axioms import ignored_axioms
from fmebn.store.embedded import EmbeddedStore
from tests.store.support import fleet, said, turtle
from tests.support import model

THINGS, CLASSES, PROPERTIES = list("abcde"), ["C0", "C1", "C2", "C3"], ["p0", "p1", "p2", "p3"]
THEORY = "theory T <urn:t:>\nentity Thing, " + ", ".join(CLASSES) + "\n"
THEORY += "".join(f"relation {name}(Thing, Thing)\n" for name in PROPERTIES)
AXIOMS = [
    (CLASSES, RDFS.subClassOf, CLASSES),
    (CLASSES, OWL.equivalentClass, CLASSES),
    (PROPERTIES, RDFS.subPropertyOf, PROPERTIES),
    (PROPERTIES, OWL.equivalentProperty, PROPERTIES),
    (PROPERTIES, OWL.inverseOf, PROPERTIES),
    (PROPERTIES, RDF.type, [OWL.SymmetricProperty]),
    (PROPERTIES, RDF.type, [OWL.TransitiveProperty]),
    (PROPERTIES, RDF.type, [OWL.TransitiveProperty]),
    (PROPERTIES, RDFS.domain, CLASSES),
    (PROPERTIES, RDFS.range, CLASSES),
]


def consequences(axiom, known):
    """One step of the OWL 2 RL rule for an axiom, under max-min."""
    x, kind, y = axiom
    edges = [(s, o, degree) for (s, p, o), degree in known.items() if p == x]
    if kind in (RDFS.subClassOf, OWL.equivalentClass):
        yield from (((s, p, y), degree) for (s, p, o), degree in known.items() if (p, o) == (RDF.type, x))
    if kind in (RDFS.subPropertyOf, OWL.equivalentProperty):
        yield from (((s, y, o), degree) for s, o, degree in edges)
    if kind == OWL.inverseOf or y == OWL.SymmetricProperty:
        yield from (((o, y if kind == OWL.inverseOf else x, s), degree) for s, o, degree in edges)
    if y == OWL.TransitiveProperty:
        yield from (((s, x, e), min(d, f)) for (s, o, d), (m, e, f) in product(edges, edges) if o == m)
    if kind in (RDFS.domain, RDFS.range):
        yield from (((s if kind == RDFS.domain else o, RDF.type, y), 1.0) for s, o, _ in edges)


def fixpoint(axioms, known):
    both_ways = (OWL.equivalentClass, OWL.equivalentProperty, OWL.inverseOf)
    axioms = axioms + [(y, kind, x) for x, kind, y in axioms if kind in both_ways]
    known, before = dict(known), None
    while known != before:
        before = dict(known)
        for axiom in axioms:
            for triple, degree in consequences(axiom, before):
                known[triple] = max(degree, known.get(triple, 0))
    return known


def triples(rows):
    return tuple(Triple(*(NamedNode(f"urn:t:{t}") if isinstance(t, str) else t for t in row)) for row in rows)


def random_ontology(rng):
    axioms = [(rng.choice(s), p, rng.choice(o)) for s, p, o in rng.choices(AXIOMS, k=rng.randint(1, 7))]
    edges = [(rng.choice(THINGS), rng.choice(PROPERTIES), rng.choice(THINGS)) for _ in range(rng.randint(2, 9))]
    return axioms, edges


def assert_same_facts(facts, expected):
    patterns = list(product([None, *THINGS], repeat=2))
    for name in PROPERTIES:
        assert facts.facts(name, patterns) == [
            {(s, o): d for (s, p, o), d in expected.items() if p == name and a in (None, s) and b in (None, o)}
            for a, b in patterns
        ]


@pytest.mark.parametrize("seed", range(150))
def test_crisp_ontologies_agree_with_a_fixpoint(seed):
    rng, kb = random.Random(seed), model(THEORY)
    axioms, stated = [], []
    for _ in range(2):  # The second round must see past all that the first has remembered.
        more, edges = random_ontology(rng)
        axioms, stated = axioms + more, [*stated, *edges, (rng.choice(THINGS), RDF.type, rng.choice(CLASSES))]
        kb.add_document(Document(triples=triples(axioms + stated)))
        expected = fixpoint(axioms, dict.fromkeys(stated, 1.0))
        assert_same_facts(kb.facts, expected)
        for kind in CLASSES:
            members = [each for each in THINGS if (each, RDF.type, kind) in expected]
            assert kb.entities(kind) == members
            assert kb.facts.memberships(kind, THINGS) == [1.0 if each in members else None for each in THINGS]
            assert min(2, len(members)) <= len(some := kb.facts.members(kind, 2)) and set(some) <= set(members)


@pytest.mark.parametrize("seed", range(100))
def test_degrees_agree_with_a_max_min_fixpoint(seed):
    rng, kb = random.Random(seed), model(THEORY)
    axioms, edges = random_ontology(rng)
    axioms = [each for each in axioms if each[1] not in (RDFS.domain, RDFS.range)]
    stated = {edge: rng.choice([0.2, 0.5, 0.9, 1.0]) for edge in edges}
    expected = fixpoint(axioms, stated)
    kb.add_document(Document(triples=triples(axioms)))
    kb.observe(*(f"{p}({s}, {o}) to {expected[s, p, o]}" for s, p, o in stated))  # No stated degree overrules.
    assert_same_facts(kb.facts, expected)


def test_a_stated_degree_overrules_what_follows(tmp_path):
    kb = fleet()
    kb.load(turtle(tmp_path, "ex:hasCrew owl:inverseOf ex:crewOf; rdfs:domain ex:Vessel. :a ex:hasCrew :kim."))
    kb.observe("Suspect(kim) = true")
    assert kb.query("Hostile(a)")["true"] == pytest.approx(0.8)
    assert kb.assuming("crewOf(kim, a) to 0").query("Hostile(a)")["true"] == pytest.approx(0.1)
    assert kb.assuming("Ship: a to 0.4").facts.members("Ship") == {"a": 0.4}


def test_axioms_pass_through_anonymous_classes_and_properties(tmp_path):
    kb = fleet()
    text = (
        "ex:Tug rdfs:subClassOf [owl:equivalentClass ex:Vessel]. ex:led rdfs:subPropertyOf [owl:inverseOf ex:crewOf]."
    )
    kb.load(turtle(tmp_path, text + ':a a ex:Tug; ex:led :kim, "nobody".'))
    assert kb.entities("Ship") == ["a"]
    assert kb.facts.facts("crewOf", [(None, None)]) == [{("kim", "a"): 1.0}]


@pytest.mark.parametrize("literal", ["12.5", "1.25e1", '"12.5"', '"12.5"^^<http://www.w3.org/2001/XMLSchema#float>'])
def test_a_number_on_a_subproperty_is_fuzzified(tmp_path, literal):
    kb, typed = fleet(), fleet()
    kb.load(
        turtle(tmp_path, f"ex:sog rdfs:subPropertyOf ex:speed. ex:speed rdfs:domain ex:Vessel. :a ex:sog {literal}.")
    )
    typed.observe("Speed(a) = 12.5")
    slow, fast = 0.75, 0.25
    hostile, friendly = 0.1 * (0.2 * slow + 0.8 * fast), 0.9 * (0.7 * slow + 0.3 * fast)
    for each in (kb, typed):
        assert each.query("Hostile(a)")["true"] == pytest.approx(hostile / (hostile + friendly))


def test_observing_replaces_an_entailed_finding(tmp_path):
    kb = fleet()
    kb.load(turtle(tmp_path, "ex:homeOf owl:inverseOf ex:home. :a a ex:Vessel. :rio a :Port; ex:homeOf :a."))
    kb.add_entities("Port", ["oslo"])
    assert kb.query("Home(a)")["rio"] == 1
    assert kb.assuming("Home(a) = oslo").query("Home(a)")["oslo"] == 1
    kb.retract("Home(a)")
    assert kb.query("Home(a)")["rio"] == pytest.approx(0.5)


def test_two_values_in_the_ontology_are_named(tmp_path):
    kb = fleet()
    kb.load(turtle(tmp_path, ":a a ex:Vessel; ex:speed 3, 30."))
    with pytest.raises(fmebn.ModelError, match=r"Speed\(a\) has two findings.*the ontology"):
        kb.query("Hostile(a)")
    kb.load(turtle(tmp_path, ":a ex:speed 30, 30.0."), replace=True)
    assert set(said(kb, "Speed")) == {"Speed(a) = 30"}


def test_an_object_property_gives_a_boolean_its_findings(tmp_path):
    kb = fleet()
    denial = "[a owl:NegativePropertyAssertion; owl:sourceIndividual :a; owl:assertionProperty ex:escorts;"
    text = f"{denial} owl:targetIndividual :c]. ex:escorts a owl:SymmetricProperty. :a ex:escorts :b."
    kb.load(turtle(tmp_path, text + " :a a ex:Vessel. :b a ex:Vessel. :c a ex:Vessel."))
    asked = ["Escorts(a,b)", "Escorts(b,a)", "Escorts(a,c)", "Escorts(b,c)"]
    assert [kb.query(each)["true"] for each in asked] == pytest.approx([1, 1, 0, 0.2])
    assert "Escorts(a, c) = false" in said(kb, entity="c")
    kb.observe("Escorts(a, c) = true", "Escorts(a, b) = false")
    assert [kb.query(each)["true"] for each in asked] == pytest.approx([0, 0.2, 1, 0.2])


def test_ignored_axioms_are_listed(tmp_path):
    kb = fleet()
    kb.load(turtle(tmp_path, "ex:Tug rdfs:subClassOf ex:Vessel. ex:near a owl:TransitiveProperty."))
    assert ignored_axioms(kb.quads) == []
    kb.load(turtle(tmp_path, ":a owl:sameAs :b. ex:Tug rdfs:subClassOf [a owl:Restriction; owl:onProperty ex:tows]."))
    assert [each.message for each in ignored_axioms(kb.quads)] == [
        "the reasoner ignores owl:sameAs (1 use, on <https://example.org/fleet#a>)",
        "the reasoner ignores owl:Restriction (1 use)",
    ]


def test_the_work_follows_the_query_and_not_the_store(tmp_path, monkeypatch):
    read, match = [], EmbeddedStore.match

    def counted(*arguments):
        found = match(*arguments)
        read.append(sum(map(len, found)) + len(found))
        return found

    def cost(count):
        kb = fleet()
        text = (
            "ex:hasCrew owl:inverseOf ex:crewOf; rdfs:domain ex:Vessel; rdfs:range :Person; a owl:TransitiveProperty."
        )
        text += "".join(f" :s{n} ex:hasCrew :p{n}; ex:speed 12. :C{n} rdfs:subClassOf :D{n}." for n in range(count))
        kb.load(turtle(tmp_path, text))
        kb.observe(*(f"crewOf(q{n}, s{n}) to 0.5" for n in range(count)))
        read.clear()
        kb.query("Hostile(s1)")
        kb.observe("Speed(s1) = 3")
        kb.retract("crewOf(q1, s1)")
        kb.remove_entities(["p1"])
        assert len(kb.statements(entity="s1")) == 1 and len(kb.statements("Speed", limit=2)) == 2
        return sum(read)

    monkeypatch.setattr(EmbeddedStore, "match", counted)
    assert cost(300) == cost(5)
