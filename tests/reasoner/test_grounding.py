import math

import numpy as np
import pytest

from fmebn import ImpossibleFindings, ModelError, QueryError, TooLarge, limits
from fmebn.ontology.names import Atom
from tests.support import TRACK_OF_SHIPS, model

CROWD = """
entity Person, Ship
relation aboard(Person, Ship)
fragment Each(p: Person)
  Suspect(p): bool ~ 0.1
fragment Crew(s: Ship, p: Person) where aboard(p, s)
  Hostile(s): bool given Suspect(p)
    %s
"""


ASIA = """
entity P
fragment F(%(declared)s)
  tub(%(p)s): bool ~ 0.01
  smoke(%(p)s): bool ~ 0.5
  lung(%(p)s): bool given smoke(%(p)s)
    if smoke ~ 0.1
    else ~ 0.01
  either(%(p)s): bool given tub(%(p)s), lung(%(p)s)
    if tub or lung ~ 1
    else ~ 0
  xray(%(p)s): bool given either(%(p)s)
    if either ~ 0.98
    else ~ 0.05
"""


def crew(distribution, size, degree=lambda number: 1):
    kb = model(CROWD % distribution)
    kb.observe(*(f"aboard(p{number}, s) to {degree(number)}" for number in range(size)))
    return kb.query("Hostile(s)")


def binomial(n, k, p=0.1):
    return math.comb(n, k) * p**k * (1 - p) ** (n - k)


def test_the_steps_of_a_chain_are_not_counted_as_nodes():
    assert len(crew("~ count(p: Suspect) ^ 2 / 4900", 70).network) == 71


def test_a_capped_count_keeps_a_chain_narrow():
    answer = crew("if count(p: Suspect) >= 3 ~ 0.9\n    else ~ 0.1", 700)
    assert answer[False] == pytest.approx(0.1 + 0.8 * sum(binomial(700, k) for k in range(3)), abs=1e-12)
    assert max(answer.network.layout.cardinalities) <= 4


def test_noisy_or_over_a_thousand_graded_members():
    degrees = np.linspace(1, 0.001, 1000)
    answer = crew("~ noisy_or(p: Suspect ~ 0.05, leak 0.01)", 1000, lambda number: degrees[number])
    expected = -np.diff(degrees, append=0) @ (1 - 0.99 * 0.995 ** np.arange(1, 1001))
    assert answer[True] == pytest.approx(expected, abs=1e-12)
    assert max(answer.network.layout.cardinalities) <= 4


def test_a_row_that_a_crowd_drives_past_one_is_refused():
    assert crew("~ 0.3 * count(p: Suspect)", 3)[True] == pytest.approx(0.09)
    for size in (4, 40):
        with pytest.raises(ModelError, match=r"test.mebn:\d+:\d+: Hostile\(s\) has a row that sums to"):
            crew("~ 0.3 * count(p: Suspect)", size)


class Counting:
    """Counts the answers that the grounder reads from a store."""

    def __init__(self, facts):
        self.facts, self.read = facts, 0

    def __getattr__(self, name):
        def call(*arguments):
            result = getattr(self.facts, name)(*arguments)
            if name in ("members", "findings", "facts", "memberships", "referrers"):
                self.read += len(result) + sum(len(each) for each in result if isinstance(each, dict | list))
            return result

        return call


def test_unrelated_entities_are_never_read():
    def reads(others):
        kb = model(
            TRACK_OF_SHIPS % 50
            + "fragment G(s: Ship)\n  Storm: bool ~ 0.1\n  Late(s): bool given Storm\n    rule Storm -> true"
        )
        kb.observe(
            "Wake(s, 3) = true", "Late(s) = true", *(f"Wake(other{number}, 3) = true" for number in range(others))
        )
        facts = Counting(kb.facts)
        assert len(kb.model.grounder.ground(facts, [Atom("Moving", ("s", "1")), Atom("Storm", ())])) == 6
        return facts.read

    assert reads(300) == reads(3)


def test_an_uncertain_reference_is_learnt_from_findings():
    kb = model("""
entity Ship, Zone
fragment Where(s: Ship, z: Zone)
  At(s): Zone
  Rough(z): bool ~ 0.2
fragment Ride(s: Ship, z: Zone) where z = At(s)
  Rolls(s): bool given Rough(z)
    table Rough | true false
          true  | 0.9  0.1
          false | 0.1  0.9
""")
    kb.add_entities("Zone", [f"z{number}" for number in range(30)])
    kb.observe("Rolls(s) = true", "Rough(z0) = true")
    assert kb.query("At(s)")["z0"] == pytest.approx(0.9 / (0.9 + 29 * 0.26))
    assert set(kb.assuming("At(s) = z1").query("Rough(z1)").network) == {"Rough(z1)", "Rolls(s)"}


@pytest.mark.parametrize(("arguments", "target"), [("a", "xray"), ("a", "either"), ("a", "tub"), ("", "smoke")])
def test_impossible_findings_are_named(arguments, target):
    kb = model(ASIA % {"declared": "p: P" * bool(arguments), "p": "p" * bool(arguments)})
    findings = {f"either({arguments}) = true", f"lung({arguments}) = false", f"tub({arguments}) = false"}
    with pytest.raises(ImpossibleFindings):
        kb.assuming(*findings).query(f"smoke({arguments})")
    kb.observe(*findings)
    assert not kb.check().passed
    if target != "tub":  # An observed root reaches nothing.
        with pytest.raises(ImpossibleFindings) as raised:
            kb.query(f"{target}({arguments})")
        assert set(raised.value.findings) == findings


def test_a_ground_cycle_is_named():
    kb = model(
        "entity P\nrelation r(P, P)\nfragment F(p: P, q: P) where r(p, q)\n  X(p): bool given X(q)\n    ~ share(q: X)"
    )
    kb.observe("r(a, b), r(b, c), r(c, b)")
    with pytest.raises(ModelError, match=r"cycle: X\((b|c)\) -> X\((b|c)\) -> X\(\1\)"):
        kb.query("X(a)")
    assert kb.assuming("r(c, b) to 0").query("X(a)")[True] == 0


def test_the_node_limit(monkeypatch):
    monkeypatch.setattr(limits, "GROUND_NODES", 100)
    kb = model(TRACK_OF_SHIPS % 500 + "findings\n  Ship: s")
    assert len(kb.ground("Moving(s, 100)")) == 100
    with pytest.raises(TooLarge, match="more than 100 ground variables"):
        kb.query("Moving(s, 101)")


@pytest.mark.parametrize(
    ("atom", "message"),
    [
        ("Hostil(aurora)", "did you mean 'Hostile'"),
        ("Hostile(aurra)", "did you mean 'aurora'"),
        ("Hostile(kim)", "kim has type Person, where Ship is needed"),
        ("Hostile(aurora, 1)", "takes 1 argument, not 2"),
    ],
)
def test_bad_queries(atom, message):
    with pytest.raises(QueryError, match=message):
        model(CROWD % "~ 0.5" + "findings\n  aboard(kim, aurora)").query(atom)
