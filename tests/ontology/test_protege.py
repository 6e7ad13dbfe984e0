import shutil

import pytest
from pyoxigraph import CanonicalizationAlgorithm, Dataset, Quad

import fmebn
from fmebn import ModelError
from fmebn.ontology.rdf.syntaxes import read_triples
from fmebn.ontology.rdf.vocabulary import OWL, RDF
from fmebn.ontology.sources import read_documents
from tests.ontology.test_round_trips import AWKWARD
from tests.oracle.owl_api import resave
from tests.support import EXAMPLES, model

HEAD = """@prefix : <https://example.org/own#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
OWN = f"""{HEAD}<https://example.org/own> a owl:Ontology ; rdfs:label "mine"@en .
:A a owl:Class ; rdfs:comment "one" ; owl:hasKey (:p :d) ; owl:disjointUnionOf (:B :C) .
:B a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf (:A [ a owl:Class ; owl:complementOf :C ]) ] .
:C a owl:Class ; owl:disjointWith :D ; rdfs:subClassOf
  [ a owl:Restriction ; owl:onProperty :p ; owl:someValuesFrom [ a owl:Class ; owl:oneOf (:x :y) ] ],
  [ a owl:Restriction ; owl:onProperty [ owl:inverseOf :q ] ; owl:hasValue :x ],
  [ a owl:Restriction ; owl:onProperty :q ; owl:hasSelf true ],
  [ a owl:Restriction ; owl:onProperty :q ; owl:onClass :A ; owl:qualifiedCardinality "2"^^xsd:nonNegativeInteger ],
  [ a owl:Restriction ; owl:onProperty :d ; owl:maxCardinality "1"^^xsd:nonNegativeInteger ] .
:D a owl:Class . :E a owl:Class . [] a owl:AllDisjointClasses ; owl:members (:A :D :E) .
:p a owl:ObjectProperty, owl:TransitiveProperty ; rdfs:domain :A ; owl:propertyChainAxiom (:q :r) .
:q a owl:ObjectProperty, owl:InverseFunctionalProperty ; owl:inverseOf :r . :r a owl:ObjectProperty .
:d a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range :small .
:small a rdfs:Datatype ; owl:equivalentClass
  [ a rdfs:Datatype ; owl:onDatatype xsd:integer ; owl:withRestrictions ([ xsd:maxInclusive 9 ]) ] .
:note a owl:AnnotationProperty ; rdfs:subPropertyOf rdfs:comment .
:x a owl:NamedIndividual, :A ; :p :y ; :d 3 ; :note :y, "" . :y a owl:NamedIndividual .
[] a owl:Axiom ; owl:annotatedSource :x ; owl:annotatedProperty :p ; owl:annotatedTarget :y ; :note "why" .
[] a owl:NegativePropertyAssertion ; owl:sourceIndividual :y ; owl:assertionProperty :q ; owl:targetIndividual :x .
[] a owl:NegativePropertyAssertion ; owl:sourceIndividual :y ; owl:assertionProperty :d ; owl:targetValue 4 .
"""
SAVED = (".rdf", ".owx", ".ttl")


def canonical(triples):
    dataset = Dataset(Quad(*triple) for triple in triples)
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(map(str, dataset))


@pytest.fixture(scope="module")
def resaved(tmp_path_factory):
    """A folder of our exports, each saved again by the OWL API, and its complaints about them."""
    folder = tmp_path_factory.mktemp("protege")
    (folder / "own.ttl").write_text(OWN)
    fmebn.load(EXAMPLES / "harbour" / "harbour.mebn").save(folder / "harbour.owl")
    fmebn.load(EXAMPLES / "uav" / "uav.mebn", folder / "own.ttl").save(folder / "uav.owl")
    fmebn.load(EXAMPLES / "bronchitis" / "bronchitis.mebn").save(folder / "fuzzy.owl", fuzzy_owl=True)
    model(AWKWARD).save(folder / "odd.owl")
    fmebn.load(EXAMPLES / "harbour" / "harbour.mebn").save(folder / "plain.ubf")
    text = (folder / "plain.owl").read_text(encoding="utf-8")
    without_import = "\n".join(line for line in text.splitlines() if "owl:imports" not in line)  # It would be fetched.
    (folder / "plain.owl").write_text(without_import, encoding="utf-8")
    return folder, resave(folder, folder / "own.ttl", *sorted(folder.glob("*.owl")))


def test_our_ontologies_are_owl_2_dl(resaved):
    assert resaved[1] == []


@pytest.mark.parametrize("suffix", SAVED)
@pytest.mark.parametrize("name", ["harbour", "uav", "odd"])
def test_the_theory_and_its_answers_survive(resaved, name, suffix):
    before, after = (fmebn.load(resaved[0] / f"{name}.owl{ending}") for ending in ("", suffix))
    assert after.document()[:3] == before.document()[:3]
    report = after.check()
    assert report.passed
    assert report.outcomes


@pytest.mark.parametrize("suffix", SAVED)
def test_plain_prowl_2_survives(resaved, suffix):
    copy = shutil.copy(resaved[0] / f"plain.owl{suffix}", resaved[0] / f"plain{suffix}")
    assert fmebn.load(copy).query("Hostile(aurora)")["true"] == pytest.approx(0.01 * 0.7 + 0.99 * 0.3)


def test_owl_xml_gives_the_triples_that_the_owl_api_writes(resaved):
    ours, theirs = (read_triples(resaved[0] / f"own.ttl{suffix}").triples for suffix in (".owx", ".rdf"))
    assert canonical(ours) == canonical(theirs)


@pytest.mark.parametrize("suffix", [".owl", ".ttl", ".jsonld", ".nq", ".mebn"])
def test_the_users_own_axioms_pass_through_untouched(tmp_path, suffix):
    (tmp_path / "own.ttl").write_text(OWN)
    fmebn.load(EXAMPLES / "uav" / "uav.mebn", tmp_path / "own.ttl").save(tmp_path / f"both{suffix}")
    kept = read_documents([tmp_path / f"both{suffix}"]).triples
    assert canonical(kept) == canonical(read_triples(tmp_path / "own.ttl").triples)


def label(kind, content):
    return f"""<https://example.org/own#fuzzyLabel> '<FuzzyOwl2 fuzzyType="{kind}">{content}</FuzzyOwl2>'"""


WINE = f"""{HEAD}:price a owl:DatatypeProperty ; rdfs:domain :Wine .
:Cheap {label("datatype", '<Datatype type="leftshoulder" a="10" b="20"/>')} .
:Dear {label("datatype", '<Datatype type="rightshoulder" a="15" b="25"/>')} ; owl:equivalentClass
  [ owl:onDatatype xsd:double ; owl:withRestrictions ([ xsd:minInclusive 0.0 ] [ xsd:maxInclusive 100.0 ]) ] .
[] owl:onProperty :price ; owl:someValuesFrom :Cheap . [] owl:onProperty :price ; owl:someValuesFrom :Dear .
:Very {label("modifier", '<Modifier type="linear" c="0.8"/>')} .
:Red rdfs:subClassOf :Wine . :rioja a :Red ; :price 17.5 . :rose a :Red .
[] a owl:Axiom ; owl:annotatedSource :rose ; owl:annotatedProperty <{RDF.type.value}> ; owl:annotatedTarget :Red ;
  {label("axiom", '<Degree value="0.25"/>')} .
"""


def test_fuzzy_datatypes_become_scales_and_degrees_grade_assertions(cli, tmp_path):
    (tmp_path / "wine.ttl").write_text(WINE)
    run = cli("convert", tmp_path / "wine.ttl", "-o", tmp_path / "wine.mebn")
    assert "Very>: warning: only datatypes" in run.err
    assert (
        "scale priceScale 0..100\n  Cheap = falling(10, 20)\n  Dear  = rising(15, 25)"
        in (tmp_path / "wine.mebn").read_text()
    )
    kb = fmebn.load(tmp_path / "wine.mebn")
    assert dict(kb.query("price(rioja)")) == pytest.approx({"Cheap": 0.5, "Dear": 0.5})
    assert kb.facts.members("Wine") == {"rioja": 1, "rose": 0.25}
    assert "urn:fmebn:fact" not in (tmp_path / "wine.ontology.ttl").read_text()


def test_a_gap_between_datatypes_is_filled_and_a_bad_degree_refused(tmp_path):
    (path := tmp_path / "wine.ttl").write_text(WINE.replace('a="15" b="25"', 'a="30" b="40"'))
    assert fmebn.load(path).theory.scales[0].degrees(25) == {"Cheap": 0, "Dear": 0, "other": 1}
    path.write_text(WINE.replace("0.25", "1.5"))
    with pytest.raises(ModelError, match=r"rose.*between 0 and 1"):
        fmebn.load(path)


@pytest.mark.parametrize("suffix", SAVED)
def test_exported_degrees_give_the_same_answer(resaved, suffix):
    text = (EXAMPLES / "bronchitis" / "bronchitis.mebn").read_text(encoding="utf-8")
    kb = model(text[: text.index("\nfindings")])
    kb.load(resaved[0] / f"fuzzy.owl{suffix}")
    kb.observe("Bronchitis(ann) degrees {true: 0.8, false: 0.4}")
    assert kb.query("Bronchitis(ann)")["true"] == pytest.approx(0.655042, abs=1e-6)


def test_exported_scales_come_back(cli, tmp_path):
    source = EXAMPLES / "harbour" / "harbour.mebn"
    run = cli("convert", source, "--fuzzy-owl", "-o", tmp_path / "fuzzy.ttl")
    assert "their distributions" in run.err
    (ours,), (back,) = (fmebn.load(each).theory.scales for each in (source, tmp_path / "fuzzy.ttl"))
    assert (back.name, back.low, back.high, back.terms) == (ours.name, ours.low, ours.high, ours.terms)


def test_imports_are_found_beside_the_file_or_through_the_catalog_and_never_fetched(tmp_path):
    (tmp_path / "sub folder").mkdir()
    (tmp_path / "sub folder" / "x.ttl").write_text(f"{HEAD}<urn:a> a owl:Ontology ; owl:imports <urn:main> . :a a :A .")
    (tmp_path / "Beside.ttl").write_text(f"{HEAD}:b a :B .")
    (tmp_path / "catalog-v001.xml").write_text('<catalog><uri name="urn:a" uri="sub%20folder/x.ttl"/></catalog>')
    (tmp_path / "main.ttl").write_text(
        f"{HEAD}<urn:main> a owl:Ontology ; owl:imports <urn:a>, <https://example.org/beside>, <urn:absent> ."
    )
    kb = fmebn.load(tmp_path / "main.ttl")
    typed = {t.subject.value[-1] for t in kb.document().triples if t.predicate == RDF.type and t.object != OWL.Ontology}
    assert typed == {"a", "b"}
    assert "the import <urn:absent> is not in this folder" in " ".join(map(str, kb.warnings))
