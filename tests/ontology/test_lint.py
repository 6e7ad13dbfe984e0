import itertools
import shutil

import pytest

import fmebn
from fmebn import ModelError
from fmebn.ontology.lint import lint
from fmebn.ontology.rdf.encoding import document_triples
from fmebn.ontology.rdf.shapes import model_violations
from fmebn.ontology.text.parser import parse
from tests.ontology.test_protege import HEAD
from tests.oracle.theories import random_theory
from tests.support import EXAMPLES, model

CROWD = """entity P, T = ordered 0..3
relation near(P, P)
fragment F(p: P)
  S(p): {a, b, c} ~ uniform
  U(p): bool ~ 0.5
fragment G(p: P, q: P) where near(p, q)
  X(p): bool given S(q), U(p)
"""


def complaints(text):
    return [f"{problem.at.line}: {problem.message}" for problem in model(text).check().problems]


@pytest.mark.parametrize(
    ("first", "second", "dead"),
    [
        ("any(q: S is a)", "count(q: S is a) >= 2", True),
        ("count(q: S is a) >= 2", "any(q: S is a)", False),
        ("any(q: S is not c)", "all(q: S is a)", True),
        ("all(q: S is a)", "any(q: S is a)", False),
        ("count(q: S is not c) > 3", "count(q: S is a) > 1 and count(q: S is b) > 1", True),
        ("count(q: S is not c) > 4", "count(q: S is a) > 1 and count(q: S is b) > 1", False),
        ("U", "U and any(q: S is a)", True),
        ("share(q: S is a) > 0.5", "share(q: S is a) > 0.25", False),
        ("any(q: S is b)", "U and not U", True),
    ],
)
def test_branches_that_can_never_fire(first, second, dead):
    found = complaints(f"{CROWD}    if {first} ~ 0.1\n    elif {second} ~ 0.2\n    else ~ 0.3")
    assert ("10: a branch of X can never fire" in found) == dead
    assert not any(each.startswith("9:") for each in found)


def test_dead_branches_are_those_that_no_small_crowd_reaches():
    tests = {
        "any(q: S is a)": lambda crowd: "a" in crowd,
        "all(q: S is not b)": lambda crowd: "b" not in crowd,
        "count(q: S is c) = 1": lambda crowd: crowd.count("c") == 1,
        "count(q: S is not a) < 2": lambda crowd: len(crowd) - crowd.count("a") < 2,
        "all(q: S is c)": lambda crowd: set(crowd) == {"c"},
    }
    crowds = [crowd for size in range(1, 6) for crowd in itertools.combinations_with_replacement("abc", size)]
    for order in itertools.permutations(tests, 3):
        lines = "".join(f"    {'elif' if n else 'if'} {test} ~ 0.5\n" for n, test in enumerate(order))
        problems = lint(parse(f"theory T\n{CROWD}{lines}    else ~ 0.5").theory)
        reached = {next((n for n, test in enumerate(order) if tests[test](crowd)), None) for crowd in crowds}
        assert {each.at.line - 9 for each in problems if "never fire" in each.message} == {0, 1, 2} - reached, order


def test_every_kind_of_warning_in_one_pass():
    text = f"""{CROWD}    table U | true false
          true  | 0.5 0.5
          false | 0.1 0.9
    rule U -> true weight 0
fragment H(t: T, spare: P)
  Y(t): bool given Y(prev t)
    table Y | true false
          true  | 0.5 0.5
          false | 0.1 0.9
scale Idle 0..10
  low = triangle(0, 2, 10)
  far = rising(11, 12)"""
    found = "\n".join(complaints(text))
    for expected in (
        "8: X never tests its parent S",
        "8: X has no 'default' and no 'else'",
        "12: rule 1 of X can never fire",
        "13: nothing in H uses the ordinary variable spare",
        "14: Y has no 'initially'",
        "18: no variable uses the scale Idle",
        "18: no term of the scale Idle covers 10",
        "20: the term far lies outside",
    ):
        assert expected in found


def test_a_cycle_that_only_the_facts_make():
    text = """entity P
relation boss(P, P)
fragment F(p: P, q: P) where boss(p, q)
  X(p): bool given X(q)
    if any(q: X) ~ 0.9
    else ~ 0.1
findings
  boss(a, b), boss(b, c)"""
    assert model(text).check().passed
    assert "cycle" in complaints(text + ", boss(c, a)")[0]


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/*.mebn")), ids=lambda path: path.name)
def test_the_examples_are_clean(path):
    assert lint(fmebn.load(path).theory) == []


@pytest.mark.parametrize("seed", range(2))
def test_what_we_write_fits_the_shapes(seed):
    document = parse(random_theory(seed))
    assert model_violations(document_triples(document, document.theory.names), "test") == []


def test_the_shapes_report_every_fault_of_an_edited_file(tmp_path):
    model("fragment F()\n  A(): bool ~ 0.25\nfragment G()\n  B(): bool given A()").save(path := tmp_path / "m.nt")
    text = path.read_text()
    path.write_text(text.replace("#hasParent>", "#hasParnet>"))
    with pytest.raises(ModelError, match="did you mean 'hasParent'"):
        fmebn.load(path)
    lines = [line for line in text.replace('"0.25"', '"a quarter"').splitlines() if "#hasVariable>" not in line]
    twice = next(line for line in lines if "#hasResidentNode>" in line).replace("fragments/F>", "fragments/G>", 1)
    path.write_text("\n".join([*lines, twice]))
    with pytest.raises(ModelError) as raised:
        fmebn.load(path)
    assert {problem.message for problem in raised.value.problems} == {
        "the fm:value of this must be a number",
        "this needs one fm:hasVariable",
        "a variable needs exactly one home fragment",
    }


SHIPS = 'theory Own <https://example.org/own#>\nimport "own.ttl"\nentity Ship, Person\nfindings\n  Ship: aurora, kim\n'


def checked_with(cli, folder, turtle, *options):
    (folder / "own.ttl").write_text(HEAD + turtle)
    (folder / "own.mebn").write_text(SHIPS)
    return cli("check", folder / "own.mebn", *options)


def test_the_users_own_shapes_apply_to_entities(cli, tmp_path):
    shapes = """@prefix sh: <http://www.w3.org/ns/shacl#> . :aurora :flag "NO" .
    :S a sh:NodeShape ; sh:targetClass :Ship ; sh:property [ sh:path :flag ; sh:minCount 1 ; sh:message "no flag" ] ."""
    run = checked_with(cli, tmp_path, shapes)
    assert (run.status, run.err) == (1, "<https://example.org/own#kim>: no flag\n")


@pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java")
@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", []),
        (":Ghost a owl:Class ; rdfs:subClassOf :Ship, :Person .", ["the class Ghost is inconsistent"]),
        (":kim a :Person .", ["the ontology is inconsistent", "kim cannot be Person and Ship"]),
    ],
)
def test_hermit_names_what_is_inconsistent(cli, tmp_path, monkeypatch, more, expected):
    (tmp_path / "planted.py").write_text("raise SystemExit('the module was run')")
    monkeypatch.syspath_prepend(tmp_path)
    planted = "<http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#python_module> 'planted'"
    axioms = f"<urn:fmebn:probe> a owl:Ontology ; {planted} . :Ship owl:disjointWith :Person . {more}"
    run = checked_with(cli, tmp_path, axioms, "--owl")
    assert run.status == bool(expected)
    lines = run.err.splitlines()
    assert [line[: len(start)] for line, start in zip(lines, expected, strict=True)] == expected


def test_without_java_the_owl_check_says_so(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    run = checked_with(cli, tmp_path, "", "--owl")
    assert run.status == 1
    assert "needs Java" in run.err
