import pytest

import fmebn
from fmebn.ontology.rdf.decoding import Decoder
from fmebn.ontology.rdf.encoding import document_triples
from fmebn.ontology.rdf.schema import fields_of, kinds
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF, RDFS, definitions
from fmebn.ontology.sources import read_documents
from fmebn.ontology.text.parser import parse
from fmebn.ontology.text.printer import format_document
from tests.oracle.theories import random_theory
from tests.support import EXAMPLES, model

AWKWARD = """# About the theory.
theory "Odd names" <https://example.org/odd#>  # beside it

entity Tank
entity 船 < Tank
entity Day = ordered {Mon, "Tue 2"}

scale Cold -40..-10 "°C"
  "very cold" = points((-40, 1), (-10, 0)) mass 0.25  # a term
  mild        = gaussian(-10, 5)

fragment F(t: Tank)
  Z(t): {"(1,999, 20]", "very high", 01, 1}
    ~ {"(1,999, 20]": 0.123456789012345, "very high": 1e-300, 1: 0.5, ...}
  A(t): bool ~ 0.25
  # Parents out of alphabetical order.
  "if"(t): {"not", é} given Z(t), A(t)
    table Z  A     | "not" é
          # above a row
          01 true  | 0.1   0.9  # beside it
          1  false | 0.7   0.3
    else ~ uniform
  Air(): Cold ~ uniform

findings "First day"
  Tank: "Tank 1", "50%", "a>b"
  # Above a finding.
  船: 大和 to 0.5
  Z("Tank 1") = "very high"  # beside it
  Z("50%") likelihood {"very high": 1e-300, 01: 0.123456789012345}
  A("a>b") = false
  "if"("=1+1") is not "not"
  Air() = 14 "°F"
  expect A("a>b") is false = 1 within 0

layout F
  Z 10.5 20
"""


@pytest.mark.parametrize("seed", range(40))
def test_text_and_rdf_give_back_the_same_values(seed):
    document = parse(random_theory(seed))
    assert parse(format_document(document))[:2] == document[:2]
    assert Decoder(document_triples(document, document.theory.names), "test").document() == document


@pytest.mark.parametrize("suffix", [".mebn", ".ttl", ".owl", ".rdf", ".nt", ".nq", ".trig", ".jsonld", ".ttl.gz"])
def test_awkward_names_numbers_and_comments_survive_the_store_and_every_format(tmp_path, suffix):
    model(AWKWARD).save(tmp_path / f"odd{suffix}")
    kb = fmebn.load(tmp_path / f"odd{suffix}")
    assert format_document(read_documents([tmp_path / f"odd{suffix}"])) == AWKWARD
    assert format_document(kb.document()) == AWKWARD
    assert kb.query("A(a>b)")["false"] == 1


@pytest.mark.parametrize("suffix", [".mebn", ".ttl", ".owl"])
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/*.mebn")), ids=lambda path: path.name)
def test_examples_meet_their_expectations_after_conversion(tmp_path, path, suffix):
    original = fmebn.load(path)
    original.save(tmp_path / f"copy{suffix}")
    copy = fmebn.load(tmp_path / f"copy{suffix}")
    assert copy.theory.fragments == original.theory.fragments
    assert len(copy.document().triples) == len(original.document().triples)
    report = copy.check()
    assert report.passed
    assert len(report.outcomes) == path.read_text(encoding="utf-8").count("\n  expect ")


def test_the_vocabulary_defines_every_term_that_is_written():
    said = {(subject, predicate): term for subject, predicate, term in definitions()}
    for term, kind in kinds().items():
        assert said[term, RDF.type] == OWL.Class
        for field in fields_of(kind):
            literal = field.kind in (str, float, int, bool) and not field.many
            assert said[field.predicate, RDF.type] == (OWL.DatatypeProperty if literal else OWL.ObjectProperty)
    document = parse(random_theory(0))
    used = {term for triple in document_triples(document, document.theory.names) for term in triple}
    for term in {subject for subject, _ in said} | {each for each in used if each.value.startswith(FM.iri)}:
        assert (term, RDFS.label) in said
        assert (term, RDFS.comment) in said
