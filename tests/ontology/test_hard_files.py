"""Every format that we read: as people save it, damaged at random, and past the limits."""

import json
import random
import re

import pytest

import fmebn
from fmebn import FmebnError
from fmebn.ontology.rdf.syntaxes import read_triples
from tests.ontology.prowl_files import YARD, resident
from tests.reasoner.test_network_formats import GENIE, random_network

OWL_XML = """<?xml version="1.0"?>
<!DOCTYPE Ontology [ <!ENTITY xsd "http://www.w3.org/2001/XMLSchema#" > ]>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="https://example.org/pets" ontologyIRI="https://example.org/pets">
  <Declaration><Class IRI="#Chat"/></Declaration>
  <SubClassOf><Class IRI="#Chat"/>
    <ObjectMinCardinality cardinality="1"><ObjectProperty abbreviatedIRI=":aimé"/></ObjectMinCardinality></SubClassOf>
  <ClassAssertion><Class IRI="#Dog"/><NamedIndividual IRI="#bo"/></ClassAssertion>
  <ObjectPropertyAssertion><ObjectInverseOf><ObjectProperty IRI="#chases"/></ObjectInverseOf>
    <NamedIndividual IRI="#tom"/><NamedIndividual IRI="#bo"/></ObjectPropertyAssertion>
  <DataPropertyAssertion><DataProperty IRI="#loud"/><NamedIndividual IRI="#bo"/>
    <Literal datatypeIRI="&xsd;boolean">true</Literal></DataPropertyAssertion>
  <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#bo</IRI><Literal/></AnnotationAssertion>
</Ontology>
"""
PLM = '(IN-MODULE "/A/B")\n(ASSERT (DOG_LABEL BO)) ; é\n(ASSERT (LOUD BO))\n(ASSERT (= (CHASES BO TOM) TRUE))\n'
UBF = 'PrOwl="pets.ttl"\n% é\nMFrag=Cats\nNode=Fear\nPosition=1,2\n'
UBF += "PossibleValuesOrder=Mid,Lo\nObjEntity=Day\nInstances=mon\n"
SCRIPT = "if all dog have (~Loud = true | (Loud = false & dog = rex)) [ x = .5, if any dog have (Loud(dog) = true) "
SCRIPT += "[ A = MAX(x ; CARDINALITY(dog) / 2), B = 1 - A ] else [ A = -x + 1 ] ] else [ B = 1 ]"
NETWORKS = ("n.bif", "n.net", "n.xdsl", "n.xml")
NAMES = (*NETWORKS, "gates.xdsl", "pets.ttl", "more.owx", "more.plm", "more.ubf", "plain.owl", "fuzzy.owl")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with spaces é")
    texts = {"gates.xdsl": GENIE, "pets.ttl": YARD, "more.owx": OWL_XML, "more.plm": PLM, "more.ubf": UBF}
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in NETWORKS:
        fmebn.write_network(random_network(), folder / name)
    for name in ("plain.ubf", "fuzzy.owl"):
        fmebn.load(folder / "pets.ttl").save(folder / name)
    return folder


def answer(path):
    if path.name.lower() in (*NETWORKS, "gates.xdsl"):
        return {name: dict(belief) for name, belief in fmebn.read_network(path).posteriors().items()}
    others = [path.with_name("pets.ttl")] if path.stem.lower() == "more" else []
    return dict(fmebn.load(*others, path).query("Fear(tom)"))


@pytest.fixture
def folder(samples, tmp_path):
    (tmp_path / "pets.ttl").write_bytes((samples / "pets.ttl").read_bytes())
    return tmp_path


@pytest.mark.parametrize("name", NAMES)
def test_line_ends_marks_tabs_and_letter_case_change_nothing(samples, folder, name):
    text, expected = (samples / name).read_text(encoding="utf-8"), answer(samples / name)
    if name in ("more.owx", "more.plm"):
        assert expected["Hi"] == pytest.approx(0.75)
    variants = [
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        "\ufeff" + text,
        text.replace("  ", "\t") + "\n\n",
    ]
    for variant in variants:
        (path := folder / name.upper()).write_bytes(variant.encode())
        assert answer(path) == expected


def test_xml_in_other_encodings(folder):
    for encoding in ("ISO-8859-1", "UTF-16"):
        (path := folder / "more.owl").write_bytes(OWL_XML.replace('"?>', f'" encoding="{encoding}"?>').encode(encoding))
        assert any(triple.object.value.endswith("#aimé") for triple in read_triples(path).triples)


def mangled(text, rng):
    pieces = re.findall(r"\w+|\s+|.", text, re.DOTALL)
    for _ in range(rng.choice([1, 1, 2, 5])):
        place, other = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        junk = [
            "",
            pieces[other],
            pieces[other],
            rng.choice(["\0", "nan", "-1", "1e999", "²", '"', "%", "9" * 400, " "]),
        ]
        pieces[place] = rng.choice(junk)
    lines = "".join(pieces).splitlines(keepends=True) or [""]
    if rng.random() < 0.5:
        lines[rng.randrange(len(lines))] = rng.choice(["", rng.choice(lines)])
    return "".join(lines)


def survives(read):
    """Return whether there is a model; any error must say where."""
    try:
        read()
    except FmebnError as error:
        assert all(problem.at for problem in error.problems), error
        return False
    return True


def read_and_write(path):
    others = [path.with_name("pets.ttl")] if path.stem == "more" else []
    kb = fmebn.load(*others, path)
    if kb.document().theory:
        kb.save(path.with_name("out.mebn"))
        assert fmebn.load(path.with_name("out.mebn")).theory.fragments == kb.theory.fragments


@pytest.mark.parametrize("name", NAMES)
def test_damage_gives_a_model_or_a_located_error(samples, folder, name):
    text, rng, path = (samples / name).read_text(encoding="utf-8"), random.Random(name), folder / name
    plain = name in (*NETWORKS, "gates.xdsl")
    for _ in range(150 if plain else 4 if name == "fuzzy.owl" else 12):
        path.write_text(mangled(text, rng), encoding="utf-8")
        survives(lambda: fmebn.read_network(path) if plain else read_and_write(path))


def test_a_damaged_script_never_stops_the_model_from_loading(folder):
    rng = random.Random(0)
    for script in [SCRIPT, "[ A = " + "(" * 5000, *(mangled(SCRIPT, rng) for _ in range(40))]:
        (folder / "pets.ttl").write_text(YARD + resident("Cats", "N(cat)", "A B", script, ["Loud(dog)"]))
        assert survives(lambda: read_and_write(folder / "pets.ttl")), script


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha" * 50}">' for n in range(10))
RDF_OPEN = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description><rdf:value>'
RDF_CLOSE = "</rdf:value></rdf:Description></rdf:RDF>"
DEEP = 100_000


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        *(
            (name, f"<!DOCTYPE a [{LAUGHS}]><Ontology>&e9;</Ontology>", "amplification")
            for name in ("a.owl", "a.xdsl", "a.xmlbif")
        ),
        ("a.rdf", f"<!DOCTYPE a [{LAUGHS}]>{RDF_OPEN}&e9;{RDF_CLOSE}", "amplification"),
        ("a.rdf", f'<!DOCTYPE a [<!ENTITY e SYSTEM "pets.ttl">]>{RDF_OPEN}&e;{RDF_CLOSE}', "nothing is fetched"),
        ("a.owl", '<Ontology xmlns="x">' + "<a>" * DEEP, "nested"),
        ("a.rdf", RDF_OPEN + "<rdf:Description><rdf:value>" * DEEP, "nested"),
        ("a.ttl", "<a> <b> " + "<<( <a> <b> " * DEEP + "<c>" + " )>>" * DEEP + " .", "nested"),
        ("a.jsonld", '{"urn:a":' * DEEP + "1" + "}" * DEEP, "nested"),
        ("a.jsonld", json.dumps({"@context": "pets.ttl", "a": 1}), "context"),
        ("a.owl", "Prefix(:=<urn:a>)\nOntology()", "functional"),
        ("more.plm", "(" * DEEP, "unexpected"),
        ("a.net", "net { a = " + '"\\' * DEEP, "expected"),
        ("a.bif", "variable a {" * DEEP, "expected"),
    ],
    ids=lambda each: each[:14],
)
def test_input_past_a_limit_is_refused(folder, name, text, cause):
    (folder / name).write_text(text)
    with pytest.raises(FmebnError, match=rf"{name}.*{cause}"):
        fmebn.load(*[folder / "pets.ttl"] * name.startswith("more"), folder / name)
