import gzip
import re
from dataclasses import replace
from functools import partial
from itertools import product

import pytest

import fmebn
from fmebn import ModelError
from fmebn.ontology.evidence import State
from fmebn.ontology.expressions import Holds
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import Finding, Scenario
from fmebn.ontology.text.parser import parse
from tests.oracle.enumerator import Enumeration
from tests.oracle.theories import random_theory
from tests.support import EXAMPLES, model

HARMLESS = ("its membership functions", "its rules as such", "a power of a count")


def exported(kb, folder):
    losses = kb.save(folder / "plain.ubf").losses
    return fmebn.load(folder / "plain.owl"), losses


def loaded(document, statements):
    kb = fmebn.load()
    kb.add_document(document._replace(scenarios=(Scenario("", tuple(statements)),)))
    return kb


def is_unharmed(kb, atom, harmed):
    try:
        return not harmed & {each.variable for each in kb.ground(atom).atoms}
    except fmebn.ImpossibleFindings:
        return False


def compared(seed, folder):
    """Export a random theory with crisp statements, and compare every answer that no listed loss touches."""
    document = parse(random_theory(seed))
    statements = [
        replace(each, degree=1.0) if hasattr(each, "degree") else each
        for each in document.statements()
        if not isinstance(each, Finding) or isinstance(each.evidence, State)
    ]
    losses = loaded(document, statements).save(folder / "plain.ubf").losses
    lost = " ".join(loss.partition(": ")[0] for loss in losses if not loss.partition(": ")[2].startswith(HARMLESS))
    harmed = {
        name
        for name, home in document.theory.homes.items()
        if {name, *(each.relation for part in home.context for each in part.find(Holds))}
        & set(re.findall(r"\w+", lost))
    }
    for name, resident in document.theory.variables.items():
        harmed |= {name} if harmed & {parent.variable for parent in resident.parents} else set()
    statements = [each for each in statements if getattr(each, "variable", "") not in harmed]
    kb = loaded(document, statements)
    atoms = [
        atom
        for name in document.theory.variables.keys() - harmed
        for atom in map(partial(Atom, name), product(*map(kb.entities, document.theory.signatures[name])))
        if is_unharmed(kb, atom, harmed)
    ]
    oracle = atoms and Enumeration(document._replace(scenarios=(Scenario("", tuple(statements)),)))
    if not atoms or not oracle.joint.any():
        return 0
    copy, _ = exported(kb, folder)
    for atom in atoms:
        assert dict(copy.query(atom)) == pytest.approx(oracle.marginal(atom), abs=1e-9), (seed, atom, losses)
    return len(atoms)


def test_random_theories_keep_every_answer_that_no_listed_loss_touches(tmp_path):
    assert sum(compared(seed, tmp_path) for seed in range(80)) > 100


def test_harbour_lists_what_it_loses_and_keeps_the_rest(cli, tmp_path):
    run = cli("convert", EXAMPLES / "harbour" / "harbour.mebn", "-o", tmp_path / "plain.ubf")
    assert "lost: Knots: its membership functions" in run.err
    assert re.search(r"lost: .*Speed\(mar:aurora,1\): its fuzzy finding", run.err)
    copy = fmebn.load(tmp_path / "plain.ubf")
    # Kim is a suspect and Lee may be: two suspects give 0.7, and one 0.3.
    assert copy.query("Hostile(aurora)")["true"] == pytest.approx(0.01 * 0.7 + 0.99 * 0.3)
    # The first rule alone fires, at 0.9, and moves the row {0.95, 0.05} that far towards high.
    copy.observe("Hostile(aurora) = true", "Speed(aurora, 5) = fast")
    assert copy.query("Threat(aurora, 5)")["high"] == pytest.approx(0.1 * 0.05 + 0.9)


def test_awkward_names_and_variables_with_no_arguments(tmp_path):
    kb = model(
        """entity Day = ordered {"1,5", "50%"}
fragment "The weather"()
  "if"(): {"very high", 01, 1} ~ {"very high": 0.5, 01: 0.25, 1: 0.25}
fragment F(d: Day)
  Été(d): bool given "if"()
    if "if" is 01 ~ 1e-20
    else ~ 0.5
findings
  Été("1,5") = true"""
    )
    copy, losses = exported(kb, tmp_path)
    assert losses == []
    assert copy.entities("Day") == ["1,5", "50%"]
    assert dict(copy.query('"if"()')) == pytest.approx({"very high": 2 / 3, "01": 0, "1": 1 / 3})
    assert "e-" not in re.search("if any[^<]*", (tmp_path / "plain.owl").read_text(encoding="utf-8"))[0]


def test_what_no_script_can_hold_refuses_to_answer(tmp_path):
    kb = model(
        """entity T = ordered 0..2
fragment F(t: T)
  A(t): bool ~ 0.5
  B(t): bool given A(prev t)
    if A ~ 0.9
    else ~ 0.1"""
    )
    copy, losses = exported(kb, tmp_path)
    assert losses == ["B: its distribution, since PR-OWL looks back only from a variable to itself"]
    with pytest.raises(ModelError, match=r"B\(1\) cannot be used"):
        copy.query("B(1)")


def test_an_ontology_that_was_not_named_is_not_replaced(tmp_path):
    (tmp_path / "mine.owl").write_text("precious")
    with pytest.raises(ModelError, match=r"would replace mine\.owl"):
        fmebn.load(EXAMPLES / "uav" / "uav.mebn").save(tmp_path / "mine.ubf")
    assert (tmp_path / "mine.owl").read_text() == "precious"


@pytest.mark.parametrize("source", ["chain.ubf.gz", "chain.owl.gz"])
def test_a_gzipped_pair_keeps_its_order(tmp_path, source):
    body = "X(t): bool given X(prev t)\n    initially ~ 0.5\n    if X ~ 0.9\n    else ~ 0.5"
    _, ontology = model(f"entity T = ordered {{a, b}}\nfragment F(t: T)\n  {body}").save(tmp_path / "chain.ubf.gz")
    assert ontology.name == "chain.owl"
    (tmp_path / "chain.owl.gz").write_bytes(gzip.compress(ontology.read_bytes()))
    ontology.unlink()
    assert fmebn.load(tmp_path / source).query("X(b)")["true"] == pytest.approx(0.5 * 0.9 + 0.5 * 0.5)
