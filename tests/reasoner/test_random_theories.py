import random

import pytest

from fmebn import ImpossibleFindings
from fmebn.ontology.names import Atom
from fmebn.ontology.text.parser import parse
from fmebn.reasoner.grounding import chains, contexts, descent, tables
from tests.oracle.enumerator import Enumeration
from tests.oracle.theories import random_theory
from tests.support import model


def agree(seed):
    text = random_theory(seed)
    oracle, kb = Enumeration(parse(text)), model(text)
    if not oracle.joint.any():
        assert any("cannot all hold" in str(each) or "impossible" in str(each) for each in kb.check().problems)
        with pytest.raises(ImpossibleFindings):
            kb.model.grounder.ground(kb.facts, (), [Atom(*atom) for atom in oracle.weights]).marginals(())
        return
    assert kb.check().passed
    for atom in oracle.atoms:
        assert dict(kb.query(Atom(*atom))) == pytest.approx(oracle.marginal(atom), abs=1e-9), atom
    several = random.Random(seed).sample(oracle.atoms, 3)
    for atom, answer in zip(several, kb.query([Atom(*atom) for atom in several]).values(), strict=True):
        assert dict(answer) == pytest.approx(oracle.marginal(atom), abs=1e-9), atom


@pytest.mark.parametrize("seed", range(100))
def test_agrees_with_enumeration(seed):
    agree(seed)


@pytest.mark.parametrize("seed", range(100, 160))
def test_agrees_when_small_models_take_the_paths_of_large_ones(seed, monkeypatch):
    monkeypatch.setattr(tables.Tables, "dense_cells", 0)
    monkeypatch.setattr(chains, "NARROW_CELLS", 2)
    monkeypatch.setattr(descent, "EXACT_STEPS", 0)
    monkeypatch.setattr(contexts, "SAMPLE", 1)
    agree(seed)


@pytest.mark.parametrize("seed", range(200, 230))
def test_network_has_no_barren_or_separated_node(seed):
    import networkx as nx

    text = random_theory(seed)
    kb, oracle = model(text), Enumeration(parse(text))
    for target in (Atom(*atom) for atom in oracle.atoms if atom not in oracle.crisp and oracle.joint.any()):
        network = kb.ground(target)
        crisp = {network.numbers[a] for a in network.atoms if a in oracle.crisp}
        graph = nx.DiGraph(network.arcs)
        graph.add_nodes_from(range(len(network)))
        anchors = {network.numbers[target], *network.observations}
        assert all(node in anchors or anchors & nx.descendants(graph, node) for node in graph)
        open_paths = graph.copy()
        open_paths.remove_edges_from([arc for arc in graph.edges if arc[0] in crisp])
        connected = nx.node_connected_component(open_paths.to_undirected(), network.numbers[target])
        assert all(node in connected or (node in crisp and connected & set(graph[node])) for node in graph)
