import gzip

import numpy as np
import pyagrum as gum
import pytest

import fmebn
from fmebn import ImpossibleFindings, ModelError
from tests.oracle.peers import agrum_network, sampled_states

NETWORKS = """alarm andes asia barley cancer child diabetes earthquake hailfinder hepar2 insurance link mildew munin
    munin1 munin2 munin3 munin4 pathfinder pigs sachs survey water win95pts"""
BEYOND_PYAGRUM = ("link", "munin1")

SMALL = """// A comment
network "two nodes" { property "a;b"; }
variable Z { type discrete [ 2 ] { "very high", 01 }; property position = (1, 2); }
variable A { type discrete[3] { <5, 1, a/b }; }
probability ( Z ) { table 0.25 0.75; }
probability ( A | Z ) { /* rows */ %s }
"""


@pytest.mark.parametrize("name", NETWORKS.split())
def test_standard_networks_match_pyagrum(shared, name, tmp_path):
    path = shared / "networks" / f"{name}.bif.gz"
    network, rng = fmebn.read_network(path), np.random.default_rng(0)
    if name == "child":  # pyAgrum's reader rejects one of its labels.
        peer = agrum_network(network)
    else:
        (tmp_path / "net.bif").write_bytes(gzip.decompress(path.read_bytes()))
        peer = gum.loadBN(str(tmp_path / "net.bif"))
    world = sampled_states(network, rng)
    # On the two widest networks, pyAgrum manages a few targets once half of the nodes are observed.
    findings = {
        node: state for node, state in world.items() if rng.random() < (0.5 if name in BEYOND_PYAGRUM else 0.15)
    }
    soft = next(node for node in network if node not in findings)
    findings[soft] = rng.uniform(0.05, 1, len(network[soft].states)).tolist()
    engine = gum.ShaferShenoyInference(peer)
    engine.setEvidence(
        {node: network[node].states.index(v) if isinstance(v, str) else v for node, v in findings.items()}
    )
    for node, belief in network.posteriors(findings).items():
        assert list(belief.values()) == pytest.approx(engine.posterior(node).tolist(), abs=1e-6), node


def test_asia_names_the_findings_that_clash(shared, cli):
    path = shared / "networks" / "asia.bif.gz"
    with pytest.raises(ImpossibleFindings) as raised:
        fmebn.read_network(path).posteriors({"either": "yes", "smoke": "no", "lung": "no", "tub": "no"}, ["asia"])
    assert set(raised.value.findings) == {"either = yes", "lung = no", "tub = no"}
    run = cli("query", path, "-f", "either=yes", "-f", "lung=no", "-f", "tub=no", "-q", "smoke")
    assert run.status == 1
    assert "cannot all hold: either = yes, lung = no, tub = no" in run.err


@pytest.mark.parametrize(
    "rows",
    [
        '(01) 0.5, 0.5, 0; ("very high") 0.1, 0.2, 0.7;',
        "table 0.1 0.5 0.2 0.5 0.7 0;",
        "default .1, .2, .7; (01) .5 .5 0;",
    ],
)
def test_every_way_to_write_a_table(tmp_path, rows, cli):
    (tmp_path / "a.bif").write_text(SMALL % rows)
    assert fmebn.read_network(tmp_path / "a.bif")["A"].table == pytest.approx(
        np.array([[0.1, 0.2, 0.7], [0.5, 0.5, 0]])
    )
    answers = cli("query", tmp_path / "a.bif", "-f", "A=<5", "-q", "Z", "--json").json["answers"]
    assert answers["Z"] == pytest.approx({"very high": 0.0625, "01": 0.9375})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("(01) 0.5, 0.5, 0;", r"a.bif:6: row \(very high\) of A is missing"),
        ("default 1 0 0; (1) 1 0 0;", "does not name one state"),
        ("default 1 0 0; (01) 1 0;", "has 2 numbers, and needs 3"),
        ("default 1 0 0; (01) 1 x 0;", "could not convert"),
        ("default 1 0 0; (01) .5 .4 0;", r"a.bif:6: row \(01\) of A sums to 0.9"),
        ("default 1 0 0; {", "a.bif:6: expected a whole"),
    ],
)
def test_faults_are_located(tmp_path, rows, message):
    (tmp_path / "a.bif").write_text(SMALL % rows)
    with pytest.raises(ModelError, match=message):
        fmebn.read_network(tmp_path / "a.bif")
