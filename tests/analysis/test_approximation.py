import numpy as np
import pytest

import fmebn
from fmebn import ImpossibleFindings, Network, Node, QueryError, TooLarge, limits
from fmebn.ontology.names import Atom
from fmebn.ontology.text.parser import parse
from fmebn.reasoner.grounding import tables
from fmebn.reasoner.inference import approximation
from tests.analysis.grids import grid
from tests.oracle.enumerator import Enumeration
from tests.oracle.networks import joint_table, marginal_of, random_findings, random_network
from tests.oracle.peers import sampled_states
from tests.oracle.theories import random_theory
from tests.support import EXAMPLES, model

AIR_ID = EXAMPLES / "air-id" / "air-id.mebn"


@pytest.fixture
def no_budget(monkeypatch):
    monkeypatch.setattr(limits, "PLAN_CELLS", 0)
    monkeypatch.setattr(approximation, "GOAL", 0.01)


def errors(beliefs, expected):
    """Return the actual and the estimated error of each belief that is not certain."""
    pairs = [
        (abs(np.subtract(list(belief.values()), truth)).max(), belief.approximation.error)
        for belief, truth in zip(beliefs, expected, strict=True)
    ]
    assert all(actual < 1e-12 for actual, estimated in pairs if not estimated)
    return [pair for pair in pairs if pair[1]]


def assert_good(pairs):
    """The estimates cover about 99% of the errors, and not by being huge."""
    actual, estimated = np.array(pairs).T
    assert actual.mean() < 0.01
    assert (actual <= estimated + 1e-12).mean() >= 0.95
    assert estimated.mean() < 6 * actual.mean()


def test_random_networks(no_budget):
    pairs = []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        network = random_network(rng, 7)
        if (table := joint_table(network, findings := random_findings(rng, network))).any():
            expected = [marginal_of(table, axis) for axis in range(7)]
            pairs += errors(network.posteriors(findings, seed=seed).values(), expected)
        else:
            with pytest.raises(QueryError, match=r"impossible|cannot all hold"):
                network.posteriors(findings)
    assert_good(pairs)


def test_random_theories_with_chains(monkeypatch):
    monkeypatch.setattr(tables.Tables, "dense_cells", 0)
    pairs = []
    for seed in range(10):
        if (oracle := Enumeration(parse(text := random_theory(seed)))).joint.any():
            kb = model(text)
            with monkeypatch.context() as patch:
                patch.setattr(limits, "PLAN_CELLS", 0)
                answers = kb.query([Atom(*atom) for atom in oracle.atoms], seed=seed)
            pairs += errors(answers.values(), [list(oracle.marginal(atom).values()) for atom in oracle.atoms])
    assert_good(pairs)


@pytest.mark.parametrize("name", ["alarm", "andes", "pigs"])
def test_published_networks(name, shared, request):
    network, rng = fmebn.read_network(shared / "networks" / f"{name}.bif.gz"), np.random.default_rng(0)
    findings = {node: state for node, state in sampled_states(network, rng).items() if rng.random() < 0.15}
    expected = [list(belief.values()) for belief in network.posteriors(findings, exact=True).values()]
    request.getfixturevalue("no_budget")
    seeds = range(600 // len(network))  # One run's errors are correlated, so a small network needs several.
    assert_good([pair for seed in seeds for pair in errors(network.posteriors(findings, seed=seed).values(), expected)])


def test_findings_far_too_unlikely_to_wait_for(no_budget):
    nodes = [Node("fault", ("yes", "no"), (), np.array([1e-12, 1 - 1e-12]))]
    nodes.append(Node("wire", ("yes", "no"), ("fault",), np.eye(2)))
    rows = np.array([[0.9, 0.1], [0.1, 0.9]])
    nodes += [Node(f"s{n}", ("yes", "no"), ("wire",), rows) for n in range(2013)]
    findings = {f"s{n}": "no" if n < 1000 else "yes" for n in range(2013)}
    odds = 1e-12 * 9**13
    assert Network(nodes).posteriors(findings, ["fault"])["fault"]["yes"] == pytest.approx(odds / (1 + odds), abs=0.01)


def test_a_40_by_40_grid(monkeypatch):
    """Each node nearly always copies one parent or the other, so the far corner follows the first in closed form."""
    monkeypatch.setattr(approximation, "DRAWS", 1 << 24)
    copy = np.array([[0.995, 0.005], [0.005, 0.995]])
    network = grid(40, lambda parents: [np.full(2, 0.5), copy, (copy[:, None] + copy) / 2][parents])
    with pytest.raises(TooLarge, match=r"GB.*tied in one table: x\d+_\d+"):
        network.posteriors({"x39_39": "on"}, ["x0_0"], exact=True)
    belief = network.posteriors({"x39_39": "on"}, ["x0_0"])["x0_0"]
    assert abs(belief["on"] - (1 + 0.99**78) / 2) < belief.approximation.error < 0.05


def test_it_is_seeded_and_marked(no_budget):
    kb = fmebn.load(AIR_ID)
    answer = kb.query("Identity(a4)")
    assert dict(answer) == dict(kb.query("Identity(a4)")) != dict(kb.query("Identity(a4)", seed=1))
    answers, explanation = kb.query(["Identity(a4)"]), kb.explain("Identity(a4)")
    assert not (answer.exact or answers.exact or explanation.exact or explanation.to_json()["exact"])
    shown = [str(answer), repr(answer), answer._repr_svg_(), str(answers), repr(answers), answers.network.to_svg()]
    assert all("approximate" in each for each in (*shown, str(explanation), explanation.to_html()))
    for refused in (lambda: kb.query("Identity(a4)", exact=True), lambda: kb.bel_star("Identity(a4)")):
        with pytest.raises(TooLarge, match=r"Identity\(a4\)"):
            refused()


def test_a_clash_within_a_family_is_still_named(no_budget):
    nodes = [Node("a", ("0", "1"), (), np.full(2, 0.5)), Node("b", ("0", "1"), ("a",), np.eye(2))]
    with pytest.raises(ImpossibleFindings, match="a = 0, b = 1"):
        Network(nodes).posteriors({"a": "0", "b": "1"})


def test_command_line(cli):
    ask = ("query", AIR_ID, "-q", "Identity(a4)", "--memory", "0")
    result = cli(*ask, "--json", "--seed", "3").json
    assert (result["exact"], result["approximation"]["seed"]) == (False, 3)
    assert result["answers"]["Identity(a4)"]["friend"] == pytest.approx(0.765957, abs=result["approximation"]["error"])
    assert "sequential Monte Carlo" in cli(*ask).out
    refusal = cli(*ask, "--exact")
    assert (refusal.status, refusal.out) == (1, "") and "IFF(a4)" in refusal.err
    assert cli(*ask[:4], "--json").json["exact"]
