import pytest
from pyoxigraph import Literal

import fmebn
from fmebn import ImpossibleFindings, QueryError, limits
from fmebn.progress import watching
from tests.store.sparql.conftest import HOSTILE
from tests.support import EXAMPLES, model

P = "fm:probability(:Hostile, true, ?s)"


def value(kb, expression):
    return kb.sparql(f"SELECT ({expression} AS ?x) {{}}")[0]["x"]


def column(kb, text):
    return [next(iter(row.values())) for row in kb.sparql(text)]


@pytest.fixture
def batches(port, monkeypatch):
    asked, ask = [], port.query_each
    monkeypatch.setattr(port, "query_each", lambda atoms: asked.append(sorted(map(str, atoms))) or ask(atoms))
    return asked


def test_calls_are_answered_in_one_batch(port, batches):
    rows = port.sparql(f'SELECT * {{ ?s a :Ship BIND({P} AS ?p) BIND(fm:probability("hostile", "false", ?s) AS ?q) }}')
    assert {row["s"]: row["p"] for row in rows} == pytest.approx(HOSTILE)
    assert [row["p"] + row["q"] for row in rows] == pytest.approx([1] * 4)
    assert len(batches) == 1 and rows.exact


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"SELECT ?s {{ ?s a :Ship }} ORDER BY DESC({P}) LIMIT 3", ["a", "c", "b"]),
        (f"SELECT ?s {{ ?s a :Ship FILTER({P} > 0.5) }} LIMIT 1", ["a"]),
        (f"SELECT ?s {{ ?s a :Ship FILTER(0.5<{P}&&?s!=:b||?s=:d) }} ORDER BY ?s", ["a", "d"]),
        (f"SELECT (SUM({P}) AS ?n) {{ ?s a :Ship }}", [sum(HOSTILE.values())]),
        (f"SELECT ?s {{ ?s a :Ship }} GROUP BY ?s HAVING(MAX({P}) < 0.21)", ["d"]),
        (f"SELECT ?p {{ {{ SELECT ?s {{ ?s a :Ship }} ORDER BY DESC({P}) LIMIT 1 }} ?p :crewOf ?s }}", ["kim"]),
        (f"SELECT ?p {{ ?p a :Person FILTER NOT EXISTS {{ ?p :crewOf ?s FILTER({P} > 0.5) }} }}", ["lee"]),
        (f"SELECT ?s {{ ?p a :Person OPTIONAL {{ ?p :crewOf ?s FILTER({P} > 0.5) }} }} ORDER BY ?p", ["a", None]),
        (f"CONSTRUCT {{ ?s :risk ?p }} {{ ?s a :Ship BIND({P} AS ?p) FILTER(?p > 0.5) }}", ["a"]),
    ],
)
def test_calls_anywhere_in_a_query(port, text, expected):
    assert column(port, text) == pytest.approx(expected)


def test_calls_that_feed_one_another(port, batches):
    text = "SELECT (fm:probability(:Suspect, true, fm:mostProbable(:Captain, ?s)) AS ?p) { VALUES ?s { :a :b } }"
    assert column(port, text) == pytest.approx([1, 0.1])
    assert batches == [["Captain(a)", "Captain(b)"], ["Suspect(kim)", "Suspect(lee)"]]


def test_calls_that_differ_in_every_pass_still_end(port):
    (degree,) = column(port, 'SELECT (fm:degree(:Speed, "fast", 10 + 10 * RAND()) AS ?d) {}')
    assert 0 <= degree <= 1


@pytest.mark.parametrize(
    "pattern",
    [
        f"?s a ?class . ?s :flag ?dock FILTER({P} > 0.5)",
        f"?s a ?class FILTER({P} > 0.5) FILTER(?class = :Ship)",
        f"?s a ?class FILTER(?class = :Ship && {P} > 0.5)",
        "BIND(:a AS ?s) BIND(COALESCE(fm:mostProbable(:Hostile, ?s), fm:mostProbable(:Hostile, :nobody)) AS ?x)",
    ],
)
def test_a_call_that_the_answer_does_not_need_cannot_fail_it(port, pattern):
    assert column(port.within("Monday"), f"SELECT DISTINCT ?s {{ {pattern} }}") == ["a"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('fm:probability("Speed", :fast, "d", 2)', 0.2 * 0.75 + 0.8 * 0.5),
        ('fm:probability("Speed", "not slow", :d, :2)', 0.55),
        ("fm:mostProbable(:Speed, :d, 2)", "fast"),
        ("fm:mostProbable(:Hostile, :a)", True),
        ("fm:expected(:Speed, :c, 1)", (5 * 50 / 3 + 20 * 30) / 25),
        ("fm:exact(:Hostile, :a)", True),
        ("fm:degree(:flag, :a, :north)", 0.4),
        ("fm:degree(:flag, :b, :north)", 0),
        ("fm:degree(:Ship, :d)", 1),
        ("fm:degree(:Speed, :fast, :c, 1)", 1),
        ("fm:degree(:Speed, :fast, 12.5)", 0.25),
    ],
)
def test_each_function(port, expression, expected):
    assert value(port, expression) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("fm:probability(:Hostil, true, :a)", "did you mean 'Hostile'"),
        ('fm:probability(:Hostile, "ture", :a)', "did you mean 'true'"),
        ("fm:probability(:Hostile, true, :nobody)", "nobody"),
        ("fm:probability(:Hostile, true, :a, :b)", "takes 1"),
        ("fm:probability(:Hostile)", "too few"),
        ("fm:probability(:Hostile, true, BNODE())", "has no name"),
        ("fm:probability(:Hostile, true, ?shp)", r"nothing binds \?shp"),
        ("fm:probabilty(:Hostile, true, :a)", "did you mean 'fm:probability'"),
        ("fm:expected(:Hostile, :a)", "no scale"),
        ("fm:degree(:Speed, :fast, :a, 1)", "no finding"),
        ("fm:degree(:Speed, :fast, 99)", "off the scale Knots"),
    ],
)
@pytest.mark.parametrize(
    "form", ["SELECT * {{ BIND(COALESCE({}, 0) AS ?x) }}", "ASK {{ FILTER(true || {}) FILTER({}) }}"]
)
def test_an_error_fails_the_query(port, form, expression, message):
    with pytest.raises(QueryError, match=message):
        port.sparql(form.format(expression, expression))


def test_impossible_findings_are_named():
    kb = model(
        "fragment Chest()\n  tub(): bool ~ 0.1\n  lung(): bool ~ 0.1\n"
        "  either(): bool given tub(), lung()\n    if tub or lung ~ 1\n    else ~ 0\n"
    ).assuming("either = true", "lung = false", "tub = false")
    with pytest.raises(ImpossibleFindings, match=r"either.*") as caught:
        value(kb, "fm:probability(:lung, true)")
    assert len(caught.value.findings) == 3


def test_an_approximate_answer_says_so(cli, tmp_path, monkeypatch):
    nodes = [
        f"  N{n}(): bool given N{n - 1}(), N{n - 2}()\n    if N{n - 1} or N{n - 2} ~ 0.4\n    else ~ 0.7"
        for n in range(2, 9)
    ]
    (path := tmp_path / "loops.mebn").write_text(
        "\n".join(["theory T\nfragment F()\n  N0(): bool\n  N1(): bool", *nodes])
    )
    kb, text = fmebn.load(path), "SELECT (fm:probability(:N8, true) AS ?p) (fm:exact(:N8) AS ?e) {}"
    expected = kb.query("N8")["true"]
    monkeypatch.setattr(limits, "PLAN_CELLS", 4)
    result = fmebn.load(path).sparql(text)
    assert list(result) == [{"p": pytest.approx(expected, abs=0.05), "e": False}] and not result.exact
    run = cli("sparql", path, "-q", text, "--format", "json")
    assert run.json["exact"] is False and "approximate" in run.err


@pytest.mark.parametrize("name", ["Tank 1", "50%", "a>b", "=1+1", '"} DROP ALL {', "Zoë 船", "01"])
def test_odd_names_stay_text(port, name):
    port.add_entities("Tanker", [name])
    result = port.sparql(f"SELECT ?s ({P} AS ?p) {{ ?s a :Tanker FILTER(?s != :d) }}")
    assert list(result) == [{"s": name, "p": pytest.approx(0.2)}]
    assert value(port, f"fm:probability(:Hostile, true, {Literal(name)})") == pytest.approx(0.2)


def test_a_thousand_sensors_against_a_thousand_and_one():
    kb = model(
        "entity Sensor\nfragment F(s: Sensor)\n  Says(s): bool given Root()\n    if Root ~ 0.9\n    else ~ 0.1\n"
        "fragment G()\n  Root(): bool ~ 0.5"
    )
    kb.update(f"INSERT DATA {{ {' '.join(f':s{n} :Says {str(n < 1000).lower()} .' for n in range(2001))} }}")
    assert value(kb, "fm:probability(:Root, true)") == pytest.approx(0.1, abs=1e-9)


def test_odd_states_and_a_negative_scale():
    kb = model(
        "scale Cold -40..-10\n  bitter = falling(-30, -20)\n  mild = rising(-30, -20)\nfragment F()\n  Air(): Cold\n"
        '  X(): {"(1,999, 20]", "very high", "01", "1"} ~ {"(1,999, 20]": 0.1, "very high": 0.2, "01": 0.3, "1": 0.4}'
    )
    states = ['"(1,999, 20]"', '"very high"', '"01"', "1", "fm:mostProbable(:X)"]
    assert [value(kb, f"fm:probability(:X, {each})") for each in states] == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.4])
    assert value(kb, "fm:expected(:Air)") == pytest.approx(-25)


def test_tiny_probabilities_keep_every_bit():
    kb = model("fragment F()\n  A(): bool ~ 1e-300\n  B(): bool ~ 0.123456789012345")
    assert [value(kb, f"fm:probability(:{v}, true)") for v in "AB"] == [kb.query(v)["true"] for v in "AB"]


def test_a_change_during_a_query_is_not_mixed_into_it(port):
    edits = ["crewOf(kim, e)", "Suspect(lee) = true"]

    def meddle(stage, *_):
        if stage == "Reading solutions" and edits:
            port.observe(edits.pop(), edits.pop())

    with watching(meddle):
        rows = {row["s"]: row["p"] for row in port.sparql(f"SELECT ?s ({P} AS ?p) {{ ?s a :Ship }}")}
    assert rows == pytest.approx(HOSTILE | {"b": 0.6, "e": 0.6})


def test_the_command_line_equals_query(cli):
    harbour, text = EXAMPLES / "harbour" / "harbour.mebn", f"SELECT ?s ({P} AS ?p) {{ ?s a mar:Vessel }}"
    expected = fmebn.load(harbour).assuming("Suspect(mar:lee) = true").query("Hostile(mar:aurora)")["true"]
    arguments = ["sparql", harbour, "-f", "Suspect(mar:lee) = true", "-q", text, "--format"]
    (row,) = cli(*arguments, "json").json["results"]["bindings"]
    assert float(row["p"]["value"]) == pytest.approx(expected, abs=1e-14)
    assert cli(*arguments, "csv").out.split() == ["s,p", f"https://example.org/maritime#aurora,{row['p']['value']}"]
    assert cli(*arguments, "table").out.split()[-2:] == ["mar:aurora", f"{expected:.6g}"]
    assert cli("sparql", harbour, "-q", "CLEAR DEFAULT").status == 1
    assert cli("sparql", harbour, "-u", "CLEAR DEFAULT").status == 2
