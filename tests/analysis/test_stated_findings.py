"""Fixed marginals and mixtures. The expected values were computed independently, by enumeration."""

import itertools

import numpy as np
import pytest

import fmebn
from fmebn import Analysis, ImpossibleFindings, ModelError, QueryError, TooLarge, limits
from tests.oracle.networks import joint_table, marginal_of, random_findings, random_network
from tests.support import EXAMPLES, model

WEATHER = """
exponent 2
fragment Sky()
  W(): {clear, cloudy} ~ {clear: 0.6, cloudy: 0.4}
  Rain(): bool given W()
    if W is clear ~ 0.1
    else ~ 0.7
  Humid(): bool given W()
    if W is clear ~ 0.2
    else ~ 0.9
  Dark(): bool given W()
    if W is clear ~ 0
    else ~ 1
"""
TWO = ["Rain() {} {{true: 0.7, false: 0.3}}", "Humid() {} {{true: 0.9, false: 0.1}}"]


@pytest.mark.parametrize(
    ("findings", "belief", "mixture"),
    [
        (["W() {} {{clear: 0.2, cloudy: 0.8}}"], 0.8, 0.8),
        (["W() {} {{clear: 0.5, cloudy: 0.5}}"], 0.5, 0.5),
        (TWO, 0.767593414078, 0.762963920859),
    ],
)
def test_the_readings_differ(findings, belief, mixture):
    kb = model(WEATHER)
    for keyword, expected in (("belief", belief), ("mixture", mixture)):
        view = kb.assuming(*(each.format(keyword) for each in findings))
        assert view.query("W()")["cloudy"] == pytest.approx(expected, abs=1e-9)
        assert view.probability("W() = cloudy") == pytest.approx(expected, abs=1e-9)
        assert view.joint("Rain()", "W()").table.sum(axis=0)[1] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("file", "keyword", "expected"),
    [
        ("uav", "belief", [0.817194706634, 0.836504801646, 0.784443806814, 0.888161644028]),
        ("uav", "mixture", [0.824530248059, 0.838484877595, 0.79013259408, 0.889247398964]),
        ("uav-learned", "belief", [0.817774235913, 0.832821257564, 0.774806307363, 0.888928965133]),
        ("uav-learned", "mixture", [0.824867678482, 0.834735758922, 0.780493448195, 0.88995796059]),
    ],
)
def test_uav(file, keyword, expected):
    kb = model((EXAMPLES / "uav" / f"{file}.mebn").read_text().replace(") likelihood {", f") {keyword} {{"))
    answers = kb.query([f"Intention({target})" for target in ("aew", "rp", "eja", "fighter")])
    assert [list(each.values())[n] for n, each in enumerate(answers.values())] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(15))
def test_random_networks(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, 7, zeros=0)
    names = list(network)
    others = {name: each for name, each in random_findings(rng, network).items() if isinstance(each, str)}
    stated = {n: rng.dirichlet(np.full(len(network[n].states), 3)) for n in names[:3] if n not in others}

    def posteriors(keyword):
        texts = [f"{name} = {state}" for name, state in others.items()]
        for name, weights in stated.items():
            texts.append(f"{name} {keyword} {{{', '.join(f's{n}: {w}' for n, w in enumerate(weights))}}}")
        return np.concatenate([list(each.values()) for each in Analysis(network, texts).beliefs().values()])

    def marginals(table):
        return np.concatenate([marginal_of(table, axis) for axis in range(table.ndim)])

    averaged = sum(
        np.prod([weight for _, weight in chosen])
        * marginals(joint_table(network, others | {name: f"s{n}" for name, (n, _) in zip(stated, chosen, strict=True)}))
        for chosen in itertools.product(*map(enumerate, stated.values()))
    )
    assert posteriors("mixture") == pytest.approx(averaged, abs=1e-9)
    table = joint_table(network, others)
    for name in list(stated) * 200:
        axis = names.index(name)
        table = np.moveaxis(np.moveaxis(table, axis, -1) * stated[name] / marginal_of(table, axis), -1, axis)
    assert posteriors("belief") == pytest.approx(marginals(table), abs=1e-8)


@pytest.mark.parametrize(("keyword", "expected"), [("belief", 0.767593414078), ("mixture", 0.762963920859)])
def test_through_files_and_a_store(keyword, expected, tmp_path, cli):
    kb = model(WEATHER + "findings Seen\n" + "".join(f"  {each.format(keyword)}\n" for each in TWO))
    kb.save(tmp_path / "sky.ttl")
    assert cli("load", tmp_path / "store", tmp_path / "sky.ttl").status == 0
    assert cli("convert", tmp_path / "store", "-o", tmp_path / "sky.mebn").status == 0
    assert TWO[0].format(keyword) in (tmp_path / "sky.mebn").read_text()
    answers = cli("query", tmp_path / "store", "-q", "W()", "--json").json["answers"]
    assert answers["W()"]["cloudy"] == pytest.approx(expected, abs=1e-9)
    (row,) = fmebn.load(tmp_path / "store").sparql('SELECT (fm:probability("W", "cloudy") AS ?p) {}')
    assert row["p"] == pytest.approx(expected, abs=1e-9)


def test_withdrawing_one_leaves_the_other_stated():
    explanation = model(WEATHER).assuming(*(each.format("belief") for each in TWO)).explain("W()", "cloudy")
    without = {each.atom: each.without["cloudy"] for each in explanation.effects}
    assert without["Humid()"] == pytest.approx(0.7 * 0.28 / 0.34 + 0.3 * 0.12 / 0.66)


@pytest.mark.parametrize(
    ("findings", "error", "message"),
    [
        (["W() belief {clear: 0.2}"], ModelError, "sums to 0.2"),
        ([TWO[0].format("belief"), TWO[1].format("mixture")], QueryError, "cannot share a query"),
        (["W() belief {clear: 0.5, cloudy: 0.5}", "Dark()"], QueryError, "do not allow"),
        (["W() belief {clear: 0.5, cloudy: 0.5}", "Dark() belief {true: 0.6, false: 0.4}"], QueryError, "do not allow"),
        (["W() mixture {clear: 0.5, cloudy: 0.5}", "Dark()"], QueryError, "impossible with the other"),
        (["W() belief {clear: 1}", "Dark()"], ImpossibleFindings, "cannot all hold"),
    ],
)
def test_refusals(findings, error, message):
    with pytest.raises(error, match=message):
        model(WEATHER).assuming(*findings).query("Rain()")


def test_a_large_mixture_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "JOINT_CELLS", 3)
    with pytest.raises(TooLarge, match="combinations"):
        model(WEATHER).assuming(*(each.format("mixture") for each in TWO)).query("W()")


def test_a_mixture_of_context_specific_networks(cli):
    run = cli("check", EXAMPLES / "air-id" / "contexts.mebn")
    assert run.status == 0 and "3 of 3" in run.out + run.err
