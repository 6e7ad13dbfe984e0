import warnings

import networkx as nx
import numpy as np
import pyagrum as gum
import pytest

import fmebn
from fmebn import ModelError, Network, Node, QueryError
from fmebn.ontology.identifiers import distinct
from fmebn.ontology.statements import Document
from fmebn.reasoner.formats import flattening
from tests.support import EXAMPLES, model

SUFFIXES = (".bif", ".xmlbif", ".net", ".xdsl")
FINDINGS = {"D": "d1", "B": "b0"}


def random_network(names=None, seed=0):
    """Children come before their parents, and parents are not in alphabetical order."""
    states = names or {
        name: [f"{name.lower()}{n}" for n in range(size)] for name, size in zip("DCZB", (2, 4, 3, 2), strict=True)
    }
    d, c, z, b = states
    rng = np.random.default_rng(seed)
    return Network(
        Node(
            name,
            tuple(states[name]),
            parents,
            rng.dirichlet(np.ones(len(states[name])), [len(states[p]) for p in parents]),
        )
        for name, parents in ((d, (z, c, b)), (c, (z, b)), (z, ()), (b, ()))
    )


def agrum_load(path):
    return gum.loadBN(str(path.rename(path.with_suffix(".bifxml")) if path.suffix == ".xmlbif" else path))


def agrum_posterior(peer, findings, target):
    engine = gum.LazyPropagation(peer)
    engine.setEvidence(findings)
    return engine.posterior(target).tolist()


def posterior(network, findings, target):
    return list(network.posteriors(findings)[target].values())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_pyagrum_reads_what_we_write(suffix, tmp_path):
    fmebn.write_network(network := random_network(), path := tmp_path / f"a net{suffix}")
    expected = agrum_posterior(agrum_load(path), FINDINGS, "Z")
    assert posterior(network, FINDINGS, "Z") == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("suffix", [".bif", ".bifxml", ".net", ".xdsl"])
def test_we_read_what_pyagrum_writes(suffix, tmp_path):
    gum.initRandom(1)
    peer = gum.fastBN("Z[3]->D{d0|d1}<-C[2,5]<-B{b0|b1}->D;Z->C")
    gum.saveBN(peer, str(path := tmp_path / f"net{suffix}"))
    found = posterior(fmebn.read_network(path), FINDINGS, "Z")
    assert found == pytest.approx(agrum_posterior(peer, FINDINGS, "Z"), abs=1e-5)


@pytest.mark.parametrize(("suffix", "kind"), list(zip(SUFFIXES, ("BIF", "XMLBIF", "NET", "XDSL"), strict=True)))
def test_pgmpy_and_we_read_each_other(suffix, kind, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        from pgmpy import readwrite

        fmebn.write_network(network := random_network(), ours := tmp_path / "ours.bif")
        peer = readwrite.BIFReader(str(ours)).get_model()
        getattr(readwrite, f"{kind}Writer")(peer).write(str(theirs := tmp_path / f"theirs{suffix}"))
    found = posterior(fmebn.read_network(theirs), FINDINGS, "Z")
    assert found == pytest.approx(posterior(network, FINDINGS, "Z"), abs=1e-3 if kind == "NET" else 1e-9)  # It rounds.
    fmebn.write_network(network, ours := tmp_path / f"ours{suffix}")
    with warnings.catch_warnings(action="ignore"):
        table = getattr(readwrite, f"{kind}Reader")(str(ours)).get_model().get_cpds("D")
    assert table.get_value(D="d1", Z="z2", C="c1", B="b0") == pytest.approx(network["D"].table[2, 1, 0, 1])


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".xml", ".net.gz"])
def test_awkward_names_and_numbers_survive(suffix, tmp_path):
    names = {
        "Speed(Tank 1,50%)": ["(1,999, 20]", "very high"],
        'a>b "c" {d}': ["01", "1", "x1", " two  spaces"],
        "速度": ["é", "e", "<&>"],
        "table": ["default", "a;b"],
    }
    tiny = Node("Tiny", ("a", "b", "c"), (), np.array([0.123456789012345, 1e-300, 1 - 0.123456789012345]))
    network = Network([*random_network(names).values(), tiny])
    fmebn.write_network(network, path := tmp_path / f"odd{suffix}")
    copy = fmebn.read_network(path)
    assert {n: node[:3] for n, node in copy.items()} == {n: node[:3] for n, node in network.items()}
    assert all(np.allclose(copy[name].table, node.table, rtol=1e-15, atol=0) for name, node in network.items())
    assert copy["Tiny"].table.tolist() == tiny.table.tolist()
    if suffix in SUFFIXES:
        assert agrum_load(path).size() == 5


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_variable_with_one_state_is_padded(suffix, tmp_path):
    only, child = Node("A", ("only",), (), np.ones(1)), Node("B", ("x", "y"), ("A",), np.array([[0.25, 0.75]]))
    fmebn.write_network(Network([only, child]), path := tmp_path / f"net{suffix}")
    assert agrum_posterior(agrum_load(path), {}, "B") == pytest.approx([0.25, 0.75])


def test_a_name_changed_in_another_tool_wins(tmp_path):
    fmebn.write_network(Network([Node("A(x)", ("a", "b"), (), np.full(2, 0.5))]), path := tmp_path / "net.bif")
    path.write_text(path.read_text().replace("A_x", "Renamed"))
    assert list(fmebn.read_network(path)) == ["Renamed"]


def test_respelt_names_stay_distinct():
    assert list(distinct(["a b", "a_b", "a-b", "a_b_2"]).values()) == ["a_b_3", "a_b", "a_b_4", "a_b_2"]


GENIE = """<smile id="g"><nodes>
<cpt id="A"><state id="on"/><state id="off"/><probabilities>0.5 0.5</probabilities></cpt>
<deterministic id="B"><state id="off"/><state id="on"/><parents>A</parents>
  <resultingstates>on off</resultingstates></deterministic>
<noisymax id="C"><state id="yes"/><state id="no"/><parents>A B</parents><strengths>0 1 1 0</strengths>
  <parameters>0.8 0.2 0 1 0.5 0.5 0 1 0.1 0.9</parameters></noisymax>
<decision id="Act"><state id="go"/><state id="stay"/></decision>
<cpt id="D"><state id="a"/><state id="b"/><parents>Act</parents><probabilities>1 0 0 1</probabilities></cpt>
</nodes></smile>"""


def test_genie_gates_and_decisions(tmp_path):
    (path := tmp_path / "gates.xdsl").write_text(GENIE)
    network = fmebn.read_network(path)
    assert posterior(network, {"A": "on"}, "C")[0] == pytest.approx(1 - 0.2 * 0.5 * 0.9)
    assert posterior(network, {"A": "off"}, "C")[0] == pytest.approx(0.1)
    with pytest.raises(QueryError, match=r"D cannot be used: it depends on Act.*decision"):
        network.posteriors(targets=["D"])


def test_a_hugin_class_with_a_continuous_node(tmp_path):
    (path := tmp_path / "mixed.net").write_text(
        """class Mixed { inputs = (); node_size = (80 40); % A comment with a "
        discrete node A { label = "50% {of} it;"; states = ("" ""); subtype = interval; state_values = (0 1 5); }
        continuous node X { }
        potential (A) { data = (0.25 0.75); }
        potential (X | A) { data = (normal(0, 1) normal(1, 1)); } }"""
    )
    network = fmebn.read_network(path)
    assert dict(network.posteriors()["A"]) == {"0..1": 0.25, "1..5": 0.75}
    kb = fmebn.load()
    kb.add_document(Document(fmebn.lift(network)))
    with pytest.raises(ModelError, match=r"X.* continuous"):
        kb.query("X")


def test_each_entity_gets_its_own_copy_of_a_lifted_network(cli, tmp_path):
    fmebn.write_network(network := random_network(), tmp_path / "net.net")
    assert cli("convert", tmp_path / "net.net", "--over", "Case", "-o", tmp_path / "cases.mebn").status == 0
    kb = fmebn.load(tmp_path / "cases.mebn")
    kb.observe("D(one) = d1", "B(one) = b0", "D(two) = d0")
    assert list(kb.query("Z(one)").values()) == pytest.approx(posterior(network, FINDINGS, "Z"))
    assert list(kb.query("Z(two)").values()) == pytest.approx(posterior(network, {"D": "d0"}, "Z"))


CROWD = """entity P
fragment F(p: P)
  S(p): bool ~ 0.1
fragment G(p: P)
  T(): bool given S(p) ~ min(0.9, 0.1 + 0.2 * count(p: S))
  U(): bool given T()
    if T ~ 0.8
    else ~ 0.3
findings
  P: a, b, c, d, e, f, g, h, i, j, k, l
  S(a) likelihood {true: 4, false: 1}
  U() = true
"""


@pytest.mark.parametrize(("cells", "steps"), [(1 << 16, False), (64, True)])
def test_a_crowd_gives_pyagrum_the_same_posterior(cells, steps, monkeypatch, tmp_path):
    monkeypatch.setattr(flattening, "DENSE_CELLS", cells)
    answer = model(CROWD).query("S(b)")
    findings = fmebn.export(answer.network, path := tmp_path / "crowd.xmlbif")
    peer = agrum_load(path)
    assert any("step" in name for name in peer.names()) == steps
    assert agrum_posterior(peer, findings, "S(b)") == pytest.approx(list(answer.values()), abs=1e-6)


@pytest.mark.parametrize("kind", ["belief", "mixture"])
def test_a_stated_posterior_is_exported_as_the_likelihood_that_gives_it(kind):
    kb = model(CROWD)
    kb.observe(f"S(a) {kind} {{true: 0.6, false: 0.4}}")
    network, findings = fmebn.ssfbn_network(kb.ground("T()"))
    assert network.posteriors(findings)["S(a)"]["true"] == pytest.approx(0.6)


def test_an_ssfbn_as_a_file_a_graph_and_pictures(cli, tmp_path):
    source, atom = EXAMPLES / "harbour" / "harbour.mebn", "Threat(mar:aurora,1)"
    for name in ("out.bif", "out.svg", "out.png"):
        assert cli("convert", source, "-q", atom, "-o", tmp_path / name).status == 0
    answer = fmebn.load(source).query(atom)
    copy = fmebn.read_network(tmp_path / "out.bif")
    found = copy.posteriors(fmebn.ssfbn_network(answer.network).findings)[atom]
    assert found["high"] == pytest.approx(0.0911, abs=1e-4)
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert atom in (tmp_path / "out.svg").read_text()
    graph = fmebn.to_networkx(answer.network)
    assert nx.ancestors(graph, atom) == set(answer.network) - {atom}
    assert graph.nodes[atom]["posterior"] == pytest.approx(dict(found))
