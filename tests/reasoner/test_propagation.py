import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fmebn
from fmebn import ImpossibleFindings, ModelError, Network, Node, QueryError, TooLarge
from fmebn.reasoner.inference import plans, propagation
from tests.oracle.networks import joint_table, marginal_of, random_findings, random_network

TWO = ("yes", "no")
seeds = st.integers(0, 2**32).map(np.random.default_rng)


@pytest.fixture(params=["compiled", "interpreted", "logarithms"])
def engine(request, monkeypatch):
    fmebn.warm_up()
    chosen = propagation.best
    if request.param == "interpreted":
        for module in (plans, propagation):
            monkeypatch.setattr(module, "best", lambda function, work: function)
    elif request.param == "logarithms":  # Claim an underflow whenever the executor is given plain probabilities.
        monkeypatch.setattr(propagation, "best", lambda f, work: lambda *given: given[12] and chosen(f, work)(*given))


@settings(max_examples=60)
@given(rng=seeds, maximise=st.booleans())
def test_agrees_with_enumeration(engine, rng, maximise):
    network = random_network(rng)
    findings = random_findings(rng, network)
    table = joint_table(network, findings)
    targets = None if rng.random() < 0.4 else rng.choice(list(network), rng.integers(1, 3)).tolist()
    if not table.any():
        with pytest.raises(ImpossibleFindings) as raised:
            network.posteriors(findings, targets, maximise=maximise)
        guilty = {name: findings[name] for name in (text.split()[0] for text in raised.value.findings)}
        assert not joint_table(network, guilty).any()
        assert all(joint_table(network, {k: v for k, v in guilty.items() if k != name}).any() for name in guilty)
        return
    for name, belief in network.posteriors(findings, targets, maximise=maximise).items():
        expected = marginal_of(table, network.numbers[name], np.max if maximise else np.sum)
        assert list(belief.values()) == pytest.approx(expected, abs=1e-12)
    found = propagation.propagate(network.layout, network.evidence(findings), (), maximise=maximise, measure=True)
    assert found.log_evidence == pytest.approx(math.log(table.max() if maximise else table.sum()), abs=1e-9)


@settings(max_examples=15)
@given(rng=seeds, rows=st.sampled_from([1, 3, 20]))
def test_batches_agree_with_enumeration(engine, monkeypatch, rng, rows):
    monkeypatch.setattr(propagation, "LANES", 13)
    network = random_network(rng, size=6, zeros=0)
    *soft, hard, target = rng.choice(list(network), 4, replace=False).tolist()
    weights = {name: 2 * rng.random((rows, len(network[name].states))) for name in [*soft, target][rng.integers(2) :]}
    result = network.posteriors_batch({**weights, hard: "s0"}, target=target)
    for row in range(rows):
        table = joint_table(network, {hard: "s0", **{name: each[row] for name, each in weights.items()}})
        assert result[row] == pytest.approx(marginal_of(table, network.numbers[target]), abs=1e-12)


def sensors(count):
    rows = np.array([[0.9, 0.1], [0.1, 0.9]])
    return Network(
        [Node("root", TWO, (), np.full(2, 0.5)), *(Node(f"s{n}", TWO, ("root",), rows) for n in range(count))]
    )


@pytest.mark.parametrize("finding", [lambda n: TWO[n >= 1000], lambda n: [n < 1000, n >= 1000]], ids=["hard", "soft"])
def test_two_thousand_sensors_do_not_underflow(finding):
    assert sensors(2001).posteriors({f"s{n}": finding(n) for n in range(2001)})["root"]["yes"] == pytest.approx(
        0.1, abs=1e-9
    )


def test_tiny_and_huge_weights_are_only_ratios():
    for scale in (1e-300, 1e300):
        findings = {f"s{n}": [scale, 0] for n in range(3)}
        assert sensors(3).posteriors(findings)["root"]["yes"] == pytest.approx(729 / 730)


def test_a_large_grid_is_refused_by_name_before_memory_is_taken():
    def node(row, column):
        parents = tuple(f"g{r}_{c}" for r, c in ((row - 1, column), (row, column - 1)) if min(r, c) >= 0)
        return Node(f"g{row}_{column}", TWO, parents, np.full([2] * (len(parents) + 1), 0.5))

    grid = Network(node(row, column) for row in range(40) for column in range(40))
    assert grid.plan().cells >= 2**40
    with pytest.raises(TooLarge, match=r"needs .* GB.*tied in one table: g\d+_\d+"):
        propagation.propagate(grid.layout, grid.evidence({}), None, name=grid.name_of)


@pytest.mark.parametrize(
    ("findings", "message"),
    [
        ({"s9x": "yes"}, "unknown variable 's9x'"),
        ({"s0": "Yes"}, "did you mean 'yes'"),
        *(
            ({"s0": bad}, "2 likelihoods")
            for bad in ([0, 0], [-1, 2], [1], [math.nan, 1], [1, math.nan], [1, math.inf], 1)
        ),
    ],
)
def test_bad_findings_are_named(findings, message):
    with pytest.raises(QueryError, match=message):
        sensors(1).posteriors(findings)


def test_a_bad_row_of_a_batch_is_named():
    with pytest.raises(QueryError, match="row 1: "):
        sensors(1).posteriors_batch({"s0": [[1, 1], [0, 0]]}, target="root")


@pytest.mark.parametrize("row", [(-0.5, 1.5), (math.nan, 1), (0.5, 0.4)])
def test_bad_rows_are_refused_by_node_and_row(row):
    with pytest.raises(ModelError, match=re.escape("row (no) of B")):
        Network([Node("A", TWO, (), np.full(2, 0.5)), Node("B", TWO, ("A",), np.array([(1, 0), row]))])
