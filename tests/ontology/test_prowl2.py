import re

import pytest

import fmebn
from fmebn import ModelError
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.phrases import statement_text
from tests.ontology.prowl_files import HEAD, YARD, fragment, resident

TWO_LOUD = {"Hi": 0.5, "Mid": 0.25, "Lo": 0.25, "absurd": 0}


@pytest.fixture
def load(tmp_path):
    def load(text, **others):
        (tmp_path / "pets.ttl").write_text(text)
        for suffix, content in others.items():
            (tmp_path / f"more.{suffix}").write_text(content)
        return fmebn.load(tmp_path / "pets.ttl", *(tmp_path / f"more.{suffix}" for suffix in others))

    return load


def findings(kb, name):
    return {statement_text(s) for s in kb.document().statements() if isinstance(s, Finding) and s.variable == name}


def warned(kb):
    return "\n".join(map(str, kb.check().problems))


def test_assertions_are_findings_and_satisfy_contexts(load):
    assert dict(load(YARD).query("Fear(tom)")) == pytest.approx(TWO_LOUD)


def test_the_rl_profile(load):
    text = YARD.replace("pr-owl2.owl", "pr-owl2rl.owl").replace("p:hasParent", "p:hasParentB")
    text = re.sub(r"(RV_\w+ p:hasArgument) ", r"\1B ", text).replace("p:hasArgument ", "p:hasArgumentA ")
    text += ':Domain_Res.Fear p:hasProbabilisticDistributionB [ p:hasDeclaration "" ] .'
    assert dict(load(text).query("Fear(tom)")) == pytest.approx(TWO_LOUD)


def test_entailed_and_negative_assertions(load):
    kb = load(
        YARD
        + """:hunts rdfs:subPropertyOf :chases . :fleesFrom owl:inverseOf :chases . :chases rdfs:range :Cat .
        :Puppy rdfs:subClassOf :Dog . :bo a :Puppy ; :hunts :kit . :kit :fleesFrom :rex .
        [] a owl:NegativePropertyAssertion ; owl:sourceIndividual :pip ; owl:assertionProperty :chases ;
           owl:targetIndividual :kit ."""
    )
    assert {each for each in findings(kb, "Chases") if "kit" in each} == {
        "Chases(bo, kit) = true",
        "Chases(rex, kit) = true",
        "Chases(pip, kit) = false",
    }
    assert kb.query("Fear(kit)")["Hi"] == pytest.approx(0.5 * 0.25 + 0.5 * 0.5)  # Rex is loud, and Bo may be.


@pytest.mark.parametrize(
    ("call", "values", "roles", "assertions", "expected"),
    [
        ("N(cat)", "Dog", ["isObjectIn n"], ":rex :n :tom .", "N(tom) = rex"),
        ("N(cat,dog)", "", ["isObjectIn n", "isSubjectIn n"], ":rex :n :tom .", "N(tom, rex) = true"),
        (
            "N(cat,day)",
            "A B",
            ["isObjectIn who", "isSubjectIn on"],
            ":k :n :B ; :who :tom . :mon :on :k .",
            "N(tom, mon) = B",
        ),
        (
            "N(cat,dog,day)",
            "",
            ["isObjectIn who", "isObjectIn by", "isObjectIn on"],
            ":k :who :tom ; :by :rex ; :on :mon . :partial :who :tom ; :by :max .",
            "N(tom, rex, mon) = true",
        ),
    ],
)
def test_each_form_of_mapping(load, call, values, roles, assertions, expected):
    kb = load(YARD + resident("Links", call, values, mapped="n", roles=roles) + assertions)
    assert findings(kb, "N") == {expected}


def test_assertions_that_clash_or_have_no_mapping_are_no_findings(load):
    kb = load(YARD + resident("Dogs", "Size(dog)", "Big Small") + ":rex :loud false ; :Size :Big .")
    assert "Loud(rex) is asserted to be false and true" in warned(kb)
    assert kb.query("Loud(rex)")["true"] == 0.5
    assert kb.query("Size(rex)")["Big"] == pytest.approx(1 / 3)


def test_assertions_in_another_file_with_it_or_later(load, tmp_path):
    more = HEAD.replace(":Pets a p:MTheory .", ":bo a :Dog ; :chases :tom .")
    kb = load(YARD, ttl=more)
    assert kb.query("Fear(tom)")["Hi"] == pytest.approx(0.5 * 0.5 + 0.5 * 0.75)
    (tmp_path / "later.ttl").write_text(more + ":bo :loud true .")
    kb.load(tmp_path / "later.ttl")
    assert kb.query("Fear(tom)")["Hi"] == pytest.approx(0.75)


def test_a_domain_in_another_namespace_and_literals_that_name_an_old_one(load):
    text = re.sub(r":(Dog|Cat|Day|rex|max|tom|mon|loud|chases)\b", r"<https://example.org/zoo/\1>", YARD)
    kb = load(text.replace('"https://example.org/pets#', '"file:/C:/My Documents/old.owl#'))
    assert dict(kb.query("Fear(tom)")) == pytest.approx(TWO_LOUD)
    assert len(kb.entities("Dog")) == 3


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        (
            resident("Dogs", "N(dog)")
            + ":Domain_Res.N a <http://www.pr-owl.org/pr-owl-decision.owl#DomainDecisionNode> .",
            "decision",
        ),
        (resident("Dogs", "N(dog)", script="[ NormalDist(0, 1) ]"), "script"),
        (
            resident("Dogs", "N(dog)", script="if any dog have (Loud = true) [ true = 1 ]", parents=["Loud(dog)"]),
            "'else'",
        ),
        (resident("Dogs", "N(dog)", parents=["Absent(dog)"]), "Absent"),
        (
            resident("Dogs", "N(dog)", "x").replace(
                "https://example.org/pets#x", "http://www.w3.org/2001/XMLSchema#double"
            ),
            "states",
        ),
        (resident("Dogs", "N(dog)", parents=["O(dog)"]) + resident("Dogs", "O(dog)", parents=["N(dog)"]), "cycle"),
    ],
)
def test_an_unusable_node_fails_only_the_queries_that_need_it(load, more, reason):
    kb = load(YARD + more)
    assert dict(kb.query("Fear(tom)")) == pytest.approx(TWO_LOUD)
    with pytest.raises(ModelError, match=rf"N\(rex\) cannot be used: .*{reason}"):
        kb.query("N(rex)")


def test_a_node_is_never_its_own_parent(load):
    script = "if any before have (Wet = true) [ true = .9, false = .1 ] else [ true = .2, false = .8 ]"
    kb = load(
        HEAD
        + fragment("Order", day="Day")
        + resident("Order", "Previous(day)", "Day", mapped="previous")
        + fragment("Rain", ["equalTo(before,Previous(day))"], day="Day", before="Day")
        + resident("Rain", "Wet(day)", script=script, parents=["Wet(before)"])
        + ":mon a :Day ; :previous :mon . :tue a :Day ; :previous :mon ."
    )
    assert kb.query("Wet(tue)")["true"] == pytest.approx(0.2 * 0.9 + 0.8 * 0.2)


def test_a_later_step_that_is_its_own_predecessor_is_refused(load):
    script = "if any before have (Wet = true) [ true = .9, false = .1 ] else [ true = .2, false = .8 ]"
    kb = load(
        HEAD
        + fragment("Order", day="Day")
        + resident("Order", "Previous(day)", "Day")
        + resident("Order", "First(day)")
        + fragment("Rain", ["equalTo(before,Previous(day))", "not(First(day))"], day="Day", before="Day")
        + resident("Rain", "Wet(day)", script=script, parents=["Wet(before)"])
    )
    kb.observe("Day: mon", "Previous(mon) = mon")
    assert kb.assuming("First(mon) = true").query("Wet(mon)")["true"] == pytest.approx(0.2)
    with pytest.raises(ModelError, match=r"cycle: Wet\(mon\) -> Wet\(mon\); check .* of First, Previous"):
        kb.assuming("First(mon) = false").query("Wet(mon)")


def test_an_ordinary_variable_of_a_supertype(load):
    text = YARD.replace(
        ':Cats.dog p:isSubstitutedBy "https://example.org/pets#Dog"', ':Cats.dog p:isSubstitutedBy "x#Pet"'
    )
    kb = load(text + ":Dog rdfs:subClassOf :Pet . :Cat rdfs:subClassOf :Pet .")
    assert dict(kb.query("Fear(tom)")) == pytest.approx(TWO_LOUD)


def test_check_points_at_misspelt_states_and_dead_branches(load):
    script = (
        "if any cat have (Loud = true) [ Big = 1 ] else if any dog have (Loud = yes) [ Big = 1 ] else [ Smal = .2 ]"
    )
    found = warned(load(YARD + resident("Dogs", "Size(dog)", "Big Small", script, ["Loud(dog)"])))
    assert "'Smal'; did you mean 'Small'?" in found
    assert "Loud = yes, which is not one of its states" in found
    assert "can never fire (no parent fits 'if any cat have')" in found


def test_the_ubf_gives_orders_and_places_and_the_plm_findings(load):
    ubf = """PrOwl="C:\\old\\pets.ttl"\r\nMFrag=Cats\r\nNode=Fear % a comment\r\nPosition=10,20\r\nSize=100,60\r
PossibleValuesOrder=Mid,Lo,Hi,absurd\r\nObjEntity=Day\r\nInstances=sun,mon\r\n"""
    plm = "(DEFCONCEPT DOG_LABEL) ; a comment\n(ASSERT (not (/A/B/LOUD BO)))\n(assert (CHASES BO TOM))"
    kb = load(YARD, ubf=ubf, plm=plm)
    assert list(kb.query("Fear(tom)").items()) == [("Mid", 0.25), ("Lo", 0.25), ("Hi", 0.5), ("absurd", 0)]
    assert (kb.entities("Day"), kb.entities("Dog")) == (["mon"], ["BO", "max", "pip", "rex"])
    assert [(each.node, each.x, each.y) for each in kb.document().placements] == [("Fear", 60, 50)]
