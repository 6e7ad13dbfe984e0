"""Every analysis, on random networks and random theories, beside the joint distribution multiplied out."""

import math
import random
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest

from fmebn import Analysis, ImpossibleFindings, Network, Node
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.parser import parse
from fmebn.reasoner.grounding import chains, tables
from tests.oracle.enumerator import Enumeration
from tests.oracle.networks import joint_table, marginal_of, random_findings, random_network
from tests.oracle.theories import random_theory
from tests.support import model


def network_case(seed):
    rng = np.random.default_rng(seed)
    while True:
        network = random_network(rng, 7)
        findings = random_findings(rng, network)
        if (table := joint_table(network, findings)).any():
            return network, findings, table, int(rng.integers(len(network)))


def information(table, first, second):
    pair = table.sum(axis=tuple(axis for axis in range(table.ndim) if axis not in (first, second))) / table.sum()
    independent = np.outer(pair.sum(axis=1), pair.sum(axis=0))
    return (pair[pair > 0] * np.log2(pair[pair > 0] / independent[pair > 0])).sum()


@pytest.mark.parametrize("seed", range(40))
def test_plain_network(seed):
    network, findings, table, axis = network_case(seed)
    names, analysis = list(network), Analysis(network, findings)
    explanation = analysis.explain(names[axis], bel_star=True)
    assert list(explanation.bel_star.values()) == pytest.approx(marginal_of(table, axis, np.max))
    assert list(explanation.before.values()) == pytest.approx(marginal_of(joint_table(network, {}), axis))

    best = {**findings, **explanation.most_probable}
    assert table[tuple(network[name].states.index(best[name]) for name in names)] == pytest.approx(table.max())
    assert explanation.most_probable.probability == pytest.approx(table.max() / table.sum())

    without = {each.atom: each.without for each in explanation.effects}
    without |= {each.atom: explanation.after for each in explanation.idle}
    assert without.keys() == findings.keys()
    for name, posterior in without.items():
        others = {other: finding for other, finding in findings.items() if other != name}
        assert list(posterior.values()) == pytest.approx(marginal_of(joint_table(network, others), axis))

    unobserved = {name: other for other, name in enumerate(names) if other != axis and name not in findings}
    expected = {name: information(table, axis, other) for name, other in unobserved.items()}
    assert explanation.information == pytest.approx(expected, abs=1e-10)

    scaled = {name: each if isinstance(each, str) else np.divide(each, max(each)) for name, each in findings.items()}
    together = joint_table(network, scaled).sum()
    apart = math.prod(joint_table(network, {name: each}).sum() for name, each in scaled.items())
    assert explanation.conflict.probability == pytest.approx(together)
    assert explanation.conflict.bits == pytest.approx(math.log2(apart / together), abs=1e-9)

    pair = table.sum(axis=tuple(range(1, table.ndim - 1))).T / table.sum()
    assert analysis.joint(names[-1], names[0]).table == pytest.approx(pair)


@pytest.mark.parametrize("seed", range(12))
def test_sensitivity_of_a_plain_network(seed):
    network, findings, _, axis = network_case(seed)
    result = Analysis(network, findings).sensitivity(list(network)[axis])
    found = {each.parameter: each for each in result.influences}

    def moved(node, row, place, move):
        table = node.table.copy()
        value = table[row][place]
        table[row] *= (1 - value - move) / (1 - value)
        table[row][place] = value + move
        changed = {**network, node.name: node._replace(table=table)}
        return marginal_of(joint_table(changed, findings), axis)[network[result.atom].states.index(result.state)]

    for node in network.values():
        for *row, place in np.argwhere((node.table > 0) & (node.table < 1)).tolist():
            row = tuple(row)
            if np.count_nonzero(node.table[row]) == 2 and node.table[row][:place].any():
                continue
            given = ", ".join(f"{p} = {network[p].states[s]}" for p, s in zip(node.parents, row, strict=True))
            influence = found.pop(f"P({node.name} = {node.states[place]}{given and ' | '}{given})", None)
            slope = (moved(node, row, place, 1e-6) - moved(node, row, place, -1e-6)) / 2e-6
            assert (influence.derivative if influence else 0) == pytest.approx(slope, abs=1e-6)
            if influence:
                assert influence.raised == pytest.approx(moved(node, row, place, influence.step))
    assert not found


def test_tied_explanations_are_not_mixed():
    coin = Node("a", ("0", "1"), (), np.array([0.5, 0.5]))
    opposites = [Node(name, ("0", "1"), (parent,), np.eye(2)[::-1]) for parent, name in ("ab", "bc", "cd")]
    best = Analysis(Network([coin, *opposites])).most_probable()
    assert "".join(best.values()) in ("0101", "1010")
    assert best.probability == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(30))
def test_clashing_set_is_minimal(seed):
    rng = np.random.default_rng(seed)
    while True:
        network = random_network(rng, 7, zeros=0.6)
        if not joint_table(network, findings := random_findings(rng, network, 0.9)).any():
            break
    with pytest.raises(ImpossibleFindings) as raised:
        Analysis(network, findings).explain("n0")
    guilty = {text.split()[0] for text in raised.value.findings}
    assert not joint_table(network, {name: findings[name] for name in guilty}).any()
    assert all(joint_table(network, {name: findings[name] for name in guilty - {spared}}).any() for spared in guilty)


@pytest.fixture(params=range(20, 38))
def theory_case(request, monkeypatch):
    """A random theory with possible findings, in which two in three build even their small families as chains."""
    if request.param % 3:
        monkeypatch.setattr(tables.Tables, "dense_cells", 0)
        monkeypatch.setattr(chains, "NARROW_CELLS", 2)
    seed = request.param
    while not (oracle := Enumeration(document := parse(text := random_theory(seed)))).joint.any():
        seed += 100
    return document, oracle, model(text), random.Random(seed)


def restricted(oracle, network):
    """The product of the tables and findings of a network's own nodes."""
    inner = [atom for atom in network.atoms if not network[str(atom)].on_edge]
    product = reduce(np.multiply, (oracle.tables[atom] for atom in inner), np.ones(oracle.shape))
    kept = {*oracle.crisp, *network.atoms} & oracle.weights.keys()
    return reduce(np.multiply, (oracle.along(atom, oracle.weights[atom]) for atom in kept), product)


def test_auxiliary_nodes_never_change_a_best_explanation(theory_case):
    _, oracle, kb, _ = theory_case
    for axis, atom in enumerate(Atom(*each) for each in oracle.atoms):
        table = restricted(oracle, kb.ground(atom))
        assert list(kb.bel_star(atom).values()) == pytest.approx(marginal_of(table, axis, np.max), abs=1e-9), atom
        best = kb.most_probable(atom)
        chosen = tuple(
            oracle.states(each[0]).index(best[name]) if (name := str(Atom(*each))) in best else slice(None)
            for each in oracle.atoms
        )
        assert table[chosen].max() == pytest.approx(table.max()), atom


def withdrawn(document, atoms):
    scenarios = [
        replace(each, statements=tuple(s for s in each.statements if not (isinstance(s, Finding) and s.atom in atoms)))
        for each in document.scenarios
    ]
    return Enumeration(document._replace(scenarios=tuple(scenarios)))


def test_effects_and_information_in_a_theory(theory_case):
    document, oracle, kb, rng = theory_case
    atom = max(rng.sample(oracle.atoms, 4), key=lambda each: len(kb.ground(Atom(*each))))
    explanation = kb.explain(Atom(*atom))
    assert dict(explanation.before) == pytest.approx(withdrawn(document, oracle.weights).marginal(atom), abs=1e-9)
    without = {each.atom: each.without for each in explanation.effects}
    without |= {each.atom: dict(explanation.after) for each in explanation.idle}
    assert without.keys() == {str(Atom(*each)) for each in oracle.weights}
    for finding in oracle.weights:
        if (rest := withdrawn(document, [finding])).joint.any():
            assert without[str(Atom(*finding))] == pytest.approx(rest.marginal(atom), abs=1e-9), finding
    for axis, other in enumerate(oracle.atoms):
        if other != atom and other not in oracle.weights:
            expected = information(oracle.joint, oracle.atoms.index(atom), axis)
            assert explanation.information.get(str(Atom(*other)), 0) == pytest.approx(expected, abs=1e-9), other
    for trace in explanation.traces:
        states = {**oracle.crisp, **{kb.atom(name): state for name, state in trace.given.items()}}
        own = kb.atom(trace.atom)
        row = tuple(
            slice(None) if each == own else oracle.states(each[0]).index(states[each]) if each in states else 0
            for each in oracle.atoms
        )
        assert list(trace.used.values()) == pytest.approx(np.broadcast_to(oracle.tables[own], oracle.shape)[row])


CROWD = """
theory Crowd
entity Person
relation near(Person, Person)
fragment Habit(p: Person)
  Smokes(p): bool ~ {smokes}
  Diet(p): {{poor, fair, good}} given Smokes(p)
    table Smokes | poor fair good
          true   | {poor} {fair} {good}
          false  | 0.5 0.3 0.2
fragment Air(p: Person, q: Person) where near(p, q)
  Cough(p): bool given Smokes(q)
    ~ 1 - 0.9 * {escape} ^ count(q: Smokes)
    default ~ {default}
    rule any(q: Smokes) -> true weight {weight}
findings Home
  Person: a, b, c
  near(a, b) to 0.9, near(a, c) to 0.4, near(b, c) to 0.7
  Cough(a) likelihood {{true: 4, false: 1}}
  Cough(b) = true, Diet(b) = poor, Diet(c) = fair
"""


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("smokes", "P(Smokes = true)"),
        ("poor", "P(Diet = poor | Smokes = true)"),
        ("escape", "0.6 in [P(Cough = true) = 1 - 0.9 * 0.6 ^ count(q: Smokes)]"),
        ("default", "P(Cough = true | default)"),
        ("weight", "weight of rule 1 of Cough"),
    ],
)
def test_a_parameter_counts_once_over_all_its_instances(key, name):
    values = {"smokes": 0.3, "poor": 0.5, "escape": 0.6, "default": 0.3, "weight": 0.5}

    def text(move=0.0):
        moved = {**values, key: values[key] + move}
        return CROWD.format(**moved, fair=0.6 * (1 - moved["poor"]), good=0.4 * (1 - moved["poor"]))

    def answer(move):
        return Enumeration(parse(text(move))).marginal(("Smokes", ("c",)))["true"]

    (influence,) = (
        each for each in model(text()).sensitivity("Smokes(c)", "true").influences if each.parameter == name
    )
    assert influence.derivative == pytest.approx((answer(1e-6) - answer(-1e-6)) / 2e-6, abs=1e-7)
    assert (influence.lowered, influence.raised) == pytest.approx((answer(-influence.step), answer(influence.step)))
