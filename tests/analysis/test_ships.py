"""The figures of the ship paper, as its own text and an independent computation give them, and the classifier."""

import itertools
import math
import random

import numpy as np
import pytest

import fmebn
from examples.ships import generate
from fmebn import Analysis, ModelError, QueryError, TooLarge
from fmebn.reasoner.analysis.classification.sequences import (
    detection_findings,
    exhaustive_network,
    fleet_network,
    outcome_count,
    sequential_network,
)
from tests.support import EXAMPLES

SHIPS = EXAMPLES / "ships" / "ships.mebn", EXAMPLES / "ships" / "fleet.ttl"
PREFIXES = """
@prefix : <https://example.org/ships#> . @prefix fm: <urn:fmebn:fuzzy-pr-owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def ratio(network, ratios):
    star = Analysis(network, detection_findings(ratios)).bel_star("Match")
    return star["Target"] / star["Other"]


def best_product(ratios, false):
    """Try every choice of true detections, and every rising choice of features for them."""
    detections, features = ratios.shape
    return max(
        (
            math.prod(ratios[pair] for pair in zip(true, matched, strict=True))
            for count in range(max(detections - false, 0), detections + 1)
            for true in itertools.combinations(range(detections), count)
            for matched in itertools.combinations(range(features), count)
        ),
        default=0.0,
    )


@pytest.mark.parametrize(
    ("features", "false", "outcomes", "states"),
    [
        (3, 1, 23, [5, 7, 5]),
        (6, 2, 846, [8, 14, 17, 14, 11, 8]),
        (4, 1, 58, [6, 9, 7, 5]),
        (5, 2, 313, [7, 12, 14, 11, 8]),
    ],
)
def test_sizes(features, false, outcomes, states):
    assert outcome_count(features, false) == outcomes == len(exhaustive_network(features, false)["Outcome"].states) - 1
    chain = sequential_network(features, false)
    assert [len(chain[f"Slot{slot + 1}"].states) for slot in range(features)] == states


def test_the_chain_goes_on_where_listing_is_refused():
    with pytest.raises(TooLarge):
        exhaustive_network(20, 3)
    assert ratio(sequential_network(20, 3), 2 * np.eye(20)[:15]) == pytest.approx(2**15)


def test_three_targets_and_one_light():
    portholes = np.array([[20, 40], [40, np.nan], [50, 70]])
    analysis = Analysis(fleet_network("123", 1.0 * (abs(portholes - 30) <= 10)[:, None], 0), {"Seen": "yes"})
    assert list(analysis.beliefs("Class")["Class"].values()) == pytest.approx([2 / 3, 1 / 3, 0])
    assert list(analysis.bel_star("Class").values()) == pytest.approx([1 / 2, 1 / 2, 0])


@pytest.mark.parametrize("seed", range(25))
def test_properties_1_and_2(seed):
    rng = np.random.default_rng(seed)
    features, false = int(rng.integers(1, 6)), int(rng.integers(0, 3))
    shape = (4, rng.integers(1, features + 1), features)
    fleet = 5 * rng.random(shape) * (np.arange(features) < rng.integers(1, features + 1, (4, 1, 1)))
    fleet[0] += 0.1
    expected = np.array([best_product(each, false) for each in fleet])
    for network in exhaustive_network(features, false), sequential_network(features, false):
        assert [ratio(network, each) for each in fleet] == pytest.approx(expected, rel=1e-12)
    single = Analysis(fleet_network("ABCD", fleet, false), {"Seen": "yes"}).bel_star("Class")
    assert list(single.values()) == pytest.approx(expected / expected.sum(), abs=1e-14)


def catalogue(folder, triples, theory=None):
    (folder / "fleet.ttl").write_text(PREFIXES + triples)
    if theory:
        (folder / "module.mebn").write_text("theory Ships <https://example.org/ships#>\n" + theory)
    return fmebn.load(folder / "module.mebn" if theory else SHIPS[0], folder / "fleet.ttl")


@pytest.fixture(scope="module")
def three_ships(tmp_path_factory):
    """A light right at a porthole has the ratio 5, one 10 away 2.5, and one further off 0."""
    theory = """
scale Off 0..20
  none = falling(0, 10)
  ten = triangle(0, 10, 20)
  more = rising(10, 20)
fragment Module()
  Match(): {Target, Other} ~ {Target: 0.3, Other: 0.7}
  Error(): Off given Match()
    if Match is Target ~ {none: 2 / 3, ten: 1 / 3, more: 0}
    else ~ {none: 2 / 15, ten: 2 / 15, more: 11 / 15}
"""
    triples = """
:porthole fm:errorVariable :Error ; fm:falseDetections 1 .
:A rdfs:subClassOf :Ship ; :porthole 20, 50, 80 .
:B rdfs:subClassOf :Ship ; :porthole 20, 60 .
:C rdfs:subClassOf :Ship ; :porthole 40, 70, 90 .
"""
    return catalogue(tmp_path_factory.mktemp("three"), triples, theory)


@pytest.mark.parametrize(
    ("lights", "ratios"),
    [
        ([20], [5, 5, 1]),
        ([20, 100], [5, 5, 2.5]),
        ([20, 50], [25, 12.5, 2.5]),
        ([80, 20, 60], [62.5, 25, 6.25]),
        ([30, 70, 90], [6.25, 6.25, 62.5]),
        ([0, 100], [0, 0, 2.5]),
    ],
)
def test_three_ship_fixture(three_ships, lights, ratios):
    result = three_ships.classify({"porthole": lights})
    assert [result.ratio(name) for name in "ABC"] == pytest.approx(ratios)
    assert [result[name] for name in "ABC"] == pytest.approx(np.divide(ratios, sum(ratios)))
    assert not result.something_else


def test_every_porthole_lit_and_a_hatch(three_ships):
    result = three_ships.classify({"porthole": [20, 50, 80, 100]})
    assert (result.ratio("A"), result.ratio("B")) == pytest.approx((125, 0))


def test_lights_that_no_ship_could_show(three_ships):
    result = three_ships.classify({"porthole": [10, 20, 30, 40, 50]})
    assert (result.something_else, result.conclusion, set(result.values())) == (True, None, {0.0})


@pytest.fixture(scope="module")
def ships():
    return fmebn.load(*SHIPS)


def test_ratios_multiply_and_are_the_modules_own(ships):
    def module(finding):
        star = ships.assuming(finding).bel_star("Match()")
        return star["Target"] / star["Other"]

    result = ships.classify({"length": "370 ft", "masts": 3, "bow": "Raked", "helideck": True})
    factors = [module(f"LengthError() = {118 - 370 * 0.3048}"), 0.035 / 0.4, 0.97 / 0.33, 0.97 / 0.5]
    assert result.ratio("Alder") == pytest.approx(math.prod(factors))


def test_the_four_sightings(ships):
    dawn, dusk, refit, stranger = map(ships.classify, ["dawn", "dusk", "refit", "stranger"])
    assert (list(dawn.path), dawn.misfits) == (["Ship", "Combatant", "Frigate", "Alder"], [])
    assert (dusk.conclusion, set(list(dusk.undecided)[:2])) == ("Frigate", {"Alder", "Birch"})
    assert set(list(dusk.suggestions)[:2]) == {"turrets", "launchers"}  # The counts in which those two differ.
    assert (refit.best, refit.misfits) == ("Cedar", ["masts"])
    assert stranger.something_else and max(stranger.log_ratios.values()) < 0


def test_priors(ships):
    seen = {"masts": 2, "stern": "transom"}
    flat = ships.classify(seen)
    informed = ships.classify(seen, prior=ships.assuming("Intercept() = sonar").query("Expected()"))
    assert informed["Alder"] / informed["Gale"] == pytest.approx((0.7 / 3) / (0.1 / 2) * flat["Alder"] / flat["Gale"])
    assert ships.classify({}, prior={"Alder": 0.6})["Ox"] == pytest.approx(0.05)
    stepwise = ships.classify({"length": 140}, prior=flat)
    assert dict(stepwise) == pytest.approx(dict(ships.classify({**seen, "length": 140})))


def test_adding_a_class_is_adding_triples(tmp_path):
    kb = fmebn.load(*SHIPS)
    assert kb.classify("stranger").something_else
    (tmp_path / "new.ttl").write_text(PREFIXES + ":Storm rdfs:subClassOf :Destroyer ; :length 200, 238 ; :masts 1 .")
    kb.load(tmp_path / "new.ttl")
    result = kb.classify("stranger")
    assert result.conclusion == "Storm"
    assert result.features["bow"] == pytest.approx(0.97 / 0.33)  # Inherited.
    assert result.features["beam"] == 1  # Not catalogued.


@pytest.mark.parametrize(
    ("sighting", "options", "message"),
    [
        ("down", {}, "did you mean 'dawn'"),
        ({"lenght": 3}, {}, "did you mean 'length'"),
        ({"bow": "rakd"}, {}, "did you mean 'raked'"),
        ({"length": "1,5"}, {}, "takes a number"),
        ({"length": math.nan}, {}, "takes a number"),
        ({"length": None}, {}, "takes a number"),
        ({"masts": [1, 2]}, {}, "one value"),
        ({}, {"prior": {"Frigat": 1}}, "did you mean 'Frigate'"),
        ({}, {"prior": {"Ship": 0}}, "no class possible"),
        ({}, {"confidence": 0.2}, "above 0.5"),
    ],
)
def test_bad_sightings(ships, sighting, options, message):
    with pytest.raises(QueryError, match=message):
        ships.classify(sighting, **options)


@pytest.mark.parametrize(
    ("triples", "message"),
    [
        (':A rdfs:subClassOf :Ship ; :length "long" .', "A: length takes a number"),
        (":A rdfs:subClassOf :Ship ; :x 1 . :x fm:errorVariable :LenghtError .", "did you mean 'LengthError'"),
        (":A rdfs:subClassOf :B ; :length 1 . :B rdfs:subClassOf :A .", "no class has"),
        (":length fm:falseDetections -1 .", "whole number"),
    ],
)
def test_bad_catalogues(tmp_path, triples, message):
    with pytest.raises(ModelError, match=message):
        catalogue(tmp_path, triples).classify({})


def test_a_generated_fleet(tmp_path):
    superclasses, designs = generate.fleet(640, seed=0)
    assert generate.fleet(640, seed=0)[1] == designs
    kb, rng = catalogue(tmp_path, generate.turtle(superclasses, designs)), random.Random(1)
    names = rng.sample(sorted(designs), 20)
    results = [kb.classify(generate.sighting(designs[name], 15, rng)) for name in names]
    assert (len(results[0]), len(designs["Class0"])) == (640, 15)
    assert all(name in list(result)[:5] for name, result in zip(names, results, strict=True))


def test_command_line(cli):
    shown = cli("demo", "ships").out
    assert "Ship > Combatant > Frigate > Alder" in shown and "Cedar fits poorly on masts" in shown
    result = cli("classify", *SHIPS, "-s", "dusk", "--seen", "turrets=2", "--prior", "Expected()", "--json").json
    assert (result["conclusion"], len(result["ranking"]), result["classes"]) == ("Birch", 5, 9)
    assert cli("classify", *SHIPS).status == cli("classify", *SHIPS, "--seen", "length").status == 2
    assert "no features" in cli("classify", EXAMPLES / "uav" / "uav.mebn", "--seen", "a=1").err
