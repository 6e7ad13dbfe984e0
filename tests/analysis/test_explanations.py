import json
import math
from xml.etree import ElementTree

import numpy as np
import pytest

import fmebn
from fmebn import Analysis, Network, Node, TooLarge, limits
from tests.support import EXAMPLES, model

AIR_ID, HARBOUR = EXAMPLES / "air-id" / "air-id.mebn", EXAMPLES / "harbour" / "harbour.mebn"
THREAT = "Threat(mar:aurora, 1)"
BARREN = """
network barren {}
variable X { type discrete [ 2 ] { a, b }; }
variable Y { type discrete [ 2 ] { a, b }; }
probability ( X ) { table 0.55, 0.45; }
probability ( Y | X ) { (a) 0.5, 0.5; (b) 0.9, 0.1; }
"""


def test_the_air_identification_story():
    kb = fmebn.load(AIR_ID)

    def story(aircraft):
        found = kb.explain(f"Identity({aircraft})").explained_away
        return {(each.by.split("(")[0], each.finding.split("(")[0]) for each in found}

    assert story("a1") == set()
    assert story("a3") == {("Weather", "Sensor2")}
    assert story("a4") == {("Weather", "Sensor2"), ("Intelligence", "Sensor1")}
    without = {each.atom: each.without["friend"] for each in kb.explain("Identity(a4)").effects}
    assert without["Intelligence(a4)"] == pytest.approx(1 - 0.709677419355)


def test_the_fuzzy_trace():
    explanation = fmebn.load(HARBOUR).explain(THREAT, "high")
    (reading,) = explanation.fuzzifications
    assert reading.degrees == reading.weights == {"slow": 0, "cruising": 0.5, "fast": 0.5}
    (fired,) = (each for each in explanation.traces if list(each.given.values()) == ["true", "fast"])
    assert [strength for _, strength in fired.rules] == [0.9, 0]
    assert (fired.written["high"], fired.used["high"]) == pytest.approx((0.05, 0.905))
    assert sum(each.probability * each.used["high"] for each in explanation.traces) == pytest.approx(0.0911048018639)
    assert all(each.source.startswith(f"{HARBOUR}:") for each in explanation.effects)


def test_a_graded_context_in_the_trace():
    explanation = fmebn.load(EXAMPLES / "bronchitis" / "bronchitis.mebn").explain("Bronchitis(ann)")
    (both,) = (each for each in explanation.traces if set(each.given.values()) == {"true"})
    assert (both.context, both.written["true"]) == pytest.approx((0.9, 0.5054))
    assert explanation.nodes[0].bindings == (({"q": "bo"}, 0.9), ({"q": "cy"}, 0.4))


def test_why_a_finding_has_no_effect():
    kb = fmebn.load(HARBOUR).assuming(
        "Suspect(mar:kimm)",
        "Intent(mar:aurora, 3) = loiter",
        "Speed(mar:aurora, 3) = slow",
        "Intent(mar:aurora, 0) likelihood {transit: 2, loiter: 2}",
        "Speed(mar:other, 1) = fast",
    )
    reasons = {each.atom: each.reason for each in kb.explain(THREAT).idle}
    assert "crewOf(p, s)) does not tie it to Hostile(mar:aurora)" in reasons["Suspect(mar:kimm)"]
    assert reasons["Speed(mar:aurora,3)"].endswith("blocked by Intent(mar:aurora, 3) = loiter")
    assert "all states alike" in reasons["Intent(mar:aurora,0)"]
    assert "no open path" in reasons["Speed(mar:other,1)"]
    alone = kb.explain("Hostile(mar:other)")
    assert alone.nodes[0].uses_default and "the default applies" in str(alone)


def test_a_blocked_finding_in_a_plain_network():
    rows = np.array([[0.8, 0.2], [0.3, 0.7]])
    chain = [Node(name, ("0", "1"), (parent,), rows) for parent, name in ("ab", "bc")]
    network = Network([Node("a", ("0", "1"), (), rows[0]), *chain])
    for target, far in ("ac", "ca"):
        (idle,) = Analysis(network, {"b": "0", far: "1"}).explain(target).idle
        assert (idle.atom, idle.reason) == (far, "its path to the query is blocked by b = 0")


def test_a_long_track_withdraws_every_finding():
    kb = model(
        "entity T = ordered 1..600\nfragment F(t: T)\n  Hub(): bool ~ 0.5\n  Seen(t): bool given Hub()\n"
        "    if Hub ~ 0.99\n    else ~ 0.01\n"
    )
    kb.observe(*(f"Seen({step}) = {'true' if step <= 300 else 'false'}" for step in range(1, 601)))
    explanation = kb.explain("Hub()", "true")
    assert sorted(each.without["true"] for each in explanation.effects) == pytest.approx([0.01] * 300 + [0.99] * 300)
    assert explanation.conflict.log_probability == pytest.approx(300 * math.log(0.0099))
    assert "e-602" in str(explanation)


def crowd(size, distribution, degree):
    kb = model(
        "entity P\nrelation near(P)\nfragment H(p: P)\n  Smokes(p): bool ~ 0.3\nfragment A(p: P) where near(p)\n"
        f"  Cough(): bool given Smokes(p)\n    {distribution}\n    default ~ 0.05\n"
    )
    kb.observe(*(f"near(p{n}) to {degree(n)}" for n in range(size)))
    return kb


def test_bel_star_over_a_crowd_of_70():
    star = crowd(70, "~ 1 - 0.99 * 0.2 ^ count(p: Smokes)", lambda _: 0.8).bel_star("Cough()")
    rows = [(0.2 * 0.05 + 0.8 * (1 - 0.99 * 0.2**count), (3 / 7) ** count) for count in range(71)]
    best = np.array([max(p * prior for p, prior in rows), max((1 - p) * prior for p, prior in rows)])
    assert list(star.values()) == pytest.approx(best / best.sum())
    assert len(star.over) == 70


def test_a_crowd_in_which_no_two_subsets_agree_is_refused(monkeypatch):
    kb = crowd(24, "~ 1 - 0.99 * 0.2 ^ count(p: Smokes)", lambda n: 1 - n / 30)
    kb.query("Cough()")
    monkeypatch.setattr(limits, "TABLE_CELLS", 1 << 18)
    with pytest.raises(TooLarge, match=r"parents of Cough\(\)"):
        kb.bel_star("Cough()")
    assert "most probable explanation is left out" in kb.explain("Cough()").notes[0]


def test_names_stay_text_in_the_page():
    name = "<script>alert(1)</script>&\x1b"
    network = Network([Node(name, (name, "b"), (), np.array([0.4, 0.6]))])
    explanation = Analysis(network, {name: [2, 1]}).explain(name, sensitivity=True)
    page = explanation.to_html()
    assert "<script" not in page and "\x1b" not in page + str(explanation)
    body = ElementTree.fromstring(page[page.index("<body>") : page.index("</html>")])
    assert len(body.findall(".//{*}svg")) == 2 and not any({"src", "href"} & set(each.keys()) for each in body.iter())


def test_command_line_on_a_theory(cli, tmp_path):
    assert "Weather(a4) = dry explains away Sensor2(a4) = friend" in cli("explain", AIR_ID, "-q", "Identity(a4)").out
    ask = ("explain", HARBOUR, "-q", THREAT)
    result = cli(*ask, "--state", "high", "--sensitivity", "--bel-star", "--json", "-o", tmp_path / "r.html").json
    assert result["after"]["high"] == pytest.approx(0.0911048018639)
    assert result["sensitivity"]["influences"] and result["bel_star"]["over"] and result["exact"]
    assert (tmp_path / "r.html").read_text().count("<svg") == 2
    assert cli(*ask, "-o", tmp_path / "r.json").out == ""
    assert json.loads((tmp_path / "r.json").read_text())["state"] == "low"
    assert "did you mean 'high'" in cli(*ask, "--state", "hihg").err
    assert cli(*ask, "-o", tmp_path / "r.pdf").status == cli(*ask, THREAT).status == 2


def test_command_line_on_a_plain_network(cli, tmp_path):
    (path := tmp_path / "barren.bif").write_text(BARREN)
    star = cli("query", path, "-q", "X", "--bel-star", "--json").json
    assert (star["answers"]["X"]["a"], star["maximised_over"]) == (pytest.approx(0.404411764706), {"X": ["Y"]})
    assert cli("query", path, "-q", "X", "--mpe", "--json").json["most_probable"] == {"X": "b", "Y": "a"}
    assert "b, a  0.4050" in cli("query", path, "-q", "X", "Y", "--joint").out
    assert cli("explain", path, "-q", "X", "-f", "Y=b", "--json").json["effects"][0]["without"]["a"] == 0.55
    assert cli("query", path, "-q", "X", "--mpe", "--joint").status == 2
