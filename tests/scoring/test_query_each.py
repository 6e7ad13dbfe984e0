import pytest
from pyoxigraph import Literal, Quad

from fmebn import ImpossibleFindings, ModelError, QueryError, TooLarge, limits
from fmebn.ontology.names import Atom
from fmebn.ontology.text.parser import parse
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.scoring import cohort
from fmebn.store import columns
from fmebn.store.quads import Change
from tests.oracle.enumerator import Enumeration
from tests.oracle.theories import random_theory
from tests.scoring.support import FLEET, assert_equals_single_queries, crowded_theory, every_atom, fleet, uav
from tests.support import model


@pytest.fixture(params=[0, 10**6], ids=["scans", "look-ups"])
def either_reading(request, monkeypatch):
    monkeypatch.setattr(columns, "TRIAL", request.param)


@pytest.fixture
def groundings(monkeypatch):
    """Collects the size of each network that is grounded."""
    sizes, ground = [], Grounder.ground

    def counting(*arguments):
        sizes.append(len(network := ground(*arguments)))
        return network

    monkeypatch.setattr(Grounder, "ground", counting)
    return sizes


@pytest.mark.parametrize("seed", range(18, 38))
def test_agrees_with_enumeration(seed, monkeypatch):
    monkeypatch.setattr(cohort, "SMALLEST", 1 + 7 * (seed % 4 == 0))
    monkeypatch.setattr(columns, "TRIAL", 256 * (seed % 3 == 0))
    text = random_theory(seed)
    oracle, kb = Enumeration(parse(text)), model(text)
    atoms = [Atom(*atom) for atom in oracle.atoms]
    results = kb.query_each(atoms)
    if not oracle.joint.any():
        assert_equals_single_queries(kb, atoms, results)
        return
    for atom, result in zip(oracle.atoms, results, strict=True):
        assert dict(result) == pytest.approx(oracle.marginal(atom), abs=1e-9), atom


@pytest.mark.parametrize("seed", range(10, 38))
def test_agrees_with_single_queries_on_near_copies(seed, monkeypatch):
    monkeypatch.setattr(cohort, "SMALLEST", 2)
    monkeypatch.setattr(cohort, "HUB", 3 if seed % 3 == 0 else 64)
    monkeypatch.setattr(columns, "TRIAL", 256 * (seed % 2))
    kb = model(crowded_theory(seed, copies=2))
    assert_equals_single_queries(kb, atoms := every_atom(kb), kb.query_each(atoms))


@pytest.mark.parametrize("variable", ["Intention", "Height", "RFV"])
def test_findings_of_every_kind_and_gaps_share_one_network(variable, groundings, either_reading):
    kb = uav(120)
    results = kb.query_each(atoms := every_atom(kb, variable))
    assert sum(groundings) <= 11
    assert_equals_single_queries(kb, atoms, results)


@pytest.mark.parametrize(
    ("variable", "lines", "nodes_each"),
    [
        ("Hostile", ["crewOf(a#, s#)", "~crewOf(b#, s#) to 0.5", "~Suspect(a#) = ?", "~Loiters(%, s#) = ?"], 1),
        ("Loiters", ["crewOf(a#, s#)", "~Loiters(%, s#) is very ?"], 1),
        ("Hostile", ["About(r#) = s#", "~About(q#) = s#", "Armed(r#) = ?", "crewOf(a#, s#)"], 1),
        ("Hostile", ["sails(s#, baltic)", "Storm(baltic) = false", "crewOf(a#, s#)", "Late(s#) = ?"], 1),
        ("Hostile", ["sails(s#, baltic)", "crewOf(a#, s#)", "Late(s#) is very ?"], 7),
        ("Fined", ["sails(s#, sea%)", "crewOf(a#, s#)", "~Late(s#) is very ?"], 10),
        ("Hostile", ["crewOf(a#, s#)", "crewOf(a#, s%)", "~Loiters(1, s#) = ?"], 10),
    ],
    ids=["crews", "steps", "references", "crisp hub", "soft hub", "barren targets", "shared crew"],
)
def test_cost_is_linear_or_better(variable, lines, nodes_each, groundings, either_reading):
    kb = fleet(*lines)
    results = kb.query_each(atoms := every_atom(kb, variable))
    assert sum(groundings) <= 100 * nodes_each
    assert_equals_single_queries(kb, atoms[::3], results[::3])


def test_each_bad_entity_gets_its_own_error(either_reading):
    kb = uav(60)
    terms = kb.model.terms
    kb.add_entities("Target", ["far", "twice", "nan"])
    heights = [("far", 1e6), ("twice", 100.0), ("twice", 200.0), ("nan", float("nan"))]
    kb.quads.apply(Change([Quad(terms.node(name), terms.properties["Height"], Literal(x)) for name, x in heights]))
    atoms = [*every_atom(kb, "Intention"), Atom("Intention", ("nobody",)), Atom("Intention", ()), Atom("Nope", ("t1",))]
    results = kb.query_each(atoms)
    errors = {str(atom): type(each) for atom, each in zip(atoms, results, strict=True) if isinstance(each, Exception)}
    assert errors == {
        **dict.fromkeys(["Intention(far)", "Intention(twice)", "Intention(nan)"], ModelError),
        **dict.fromkeys(["Intention(nobody)", "Intention()", "Nope(t1)"], QueryError),
    }
    assert_equals_single_queries(kb, atoms, results)


def test_impossible_findings_spoil_only_the_entities_that_reach_them(groundings):
    kb = fleet("sails(s#, sea%)", "crewOf(a#, s#)", "Late(s#) is very ?")
    kb.observe("sails(wreck, sea1)", "Late(wreck) = false", "Storm(sea1) likelihood {true: 1, false: 0}")
    results = kb.query_each(atoms := every_atom(kb, "Hostile"))
    assert [atom.arguments for atom, r in zip(atoms, results, strict=True) if isinstance(r, Exception)] == [("wreck",)]
    assert_equals_single_queries(kb, atoms, results)


def test_one_clash_in_a_coupled_group_is_found_once_for_all_of_it(groundings):
    kb = fleet("sails(s#, baltic)", "crewOf(a#, s#)", "Late(s#) is very ?")
    kb.load_text("theory Test" + FLEET.replace("Storm(z): bool ~ 0.3", "Storm(z): bool ~ 1"))
    kb.observe("Late(s5) = false")
    results = kb.query_each(every_atom(kb, "Hostile"))
    assert all(isinstance(each, ImpossibleFindings) and each.findings == ("Late(s5) = false",) for each in results)
    assert len(groundings) < 8


def test_a_coupled_group_past_the_limit_is_not_tried_member_by_member(monkeypatch):
    kb, attempts, ground = fleet("sails(s#, baltic)", "Late(s#) is very ?", ships=150), [], Grounder.ground
    kb.observe("Late(s70a) = true")
    monkeypatch.setattr(limits, "GROUND_NODES", 100)
    monkeypatch.setattr(Grounder, "ground", lambda *arguments: attempts.append(1) or ground(*arguments))
    results = kb.query_each(atoms := every_atom(kb, "Hostile"))
    assert len(attempts) < 12
    assert sum(isinstance(each, TooLarge) for each in results) == 150
    assert_equals_single_queries(kb, atoms, results)


def test_scenarios_and_assumptions_apply(either_reading):
    kb = uav(30)
    kb.observe(*(f"Type(t{number}) is very RP" for number in range(30)), scenario="Rumour")
    for view in (kb, kb.within("Invented"), kb.within("Rumour").assuming("Type(t3) = AEW", "Height(t4) = 2 km")):
        assert_equals_single_queries(view, atoms := every_atom(view, "Intention"), view.query_each(atoms))


def test_an_impossible_assumption_spoils_every_query():
    kb = fleet("crewOf(a#, s#)", ships=10).assuming("sails(wreck, sea)", "Storm(sea) = true", "Late(wreck) = false")
    assert {type(each) for each in kb.query_each(every_atom(kb, "Hostile"))} == {ImpossibleFindings}


def test_repeats_and_other_spellings():
    kb = uav(20)
    long = Atom("Type", ("<https://example.org/uav#t1>",))
    atoms = [*every_atom(kb, "Type", "Intention"), long, Atom("type", ("t2",)), Atom("Type", ("t1",))]
    assert_equals_single_queries(kb, atoms, kb.query_each(atoms))
    assert kb.query_each([]) == []
