"""Counting and EM, on tables and on the store's findings."""

import numpy as np
import pandas as pd
import pytest

import fmebn
from fmebn.errors import Cancelled
from fmebn.ontology.distributions import Table
from fmebn.ontology.sources import read_mebn
from fmebn.ontology.statements import Document
from fmebn.ontology.text.printer import format_document
from fmebn.progress import watching
from fmebn.reasoner.learning import expectation
from fmebn.reasoner.learning.expectation import UNKNOWN, Counter, Sample, count_family
from fmebn.reasoner.learning.networks import network_of
from fmebn.reasoner.learning.theories import account_of
from tests.oracle.experts import drawn_cases, drawn_states, flat
from tests.oracle.networks import joint_table, random_network
from tests.support import EXAMPLES, model

WEATHER = """
entity Day
scale Depth 0..20 mm
  dry = falling(2, 6)
  wet = rising(2, 6)
fragment Sky(d: Day)
  Cloudy(d): bool
  Rain(d): Depth given Cloudy(d)
"""
DAYS = {"Cloudy": ["yes", "yes", "yes", "no"], "Rain": ["wet", "wet", "dry", "dry"]}


def rows(distribution):
    if isinstance(distribution, Table):
        return np.array([row.probabilities for row in distribution.rows])
    return np.array([entry.probability.value for entry in distribution.entries])


def table(theory, name):
    return rows(theory.variables[name].distribution)


@pytest.mark.parametrize("seed", range(24))
def test_expected_counts_agree_with_enumeration(seed, monkeypatch):
    monkeypatch.setattr(expectation, "WIDE", [300, 0][seed % 2])
    rng, cases = np.random.default_rng(seed), [1, 7, 300][seed % 3]
    network = random_network(rng, 5, zeros=0)
    states = np.array(list(drawn_states(network, cases, rng).values()))
    states[(rng.random(states.shape) < 0.3) & (np.arange(5) > 0)[:, None]] = UNKNOWN
    tiny = 1e-280 if seed % 4 == 3 else 1  # Forces logarithms.
    fuzzy = rng.random((cases, len(network.nodes[1].states))) * ([tiny] + [1] * (len(network.nodes[1].states) - 1))
    weights = {1: np.where(states[1, :, None] == UNKNOWN, fuzzy / fuzzy.max(), 1)} if seed % 5 else {}
    counter = Counter(
        Sample(network.layout, np.arange(len(flat(network))), states, weights, str, None), len(flat(network))
    )
    counts, log_likelihood = counter.expect(flat(network))

    families, expected = [np.zeros(each.size) for each in network.layout.tables], 0.0
    for case, own in enumerate(states.T):
        findings = {"" if s >= 0 else network.name_of(v): weights[v][case] for v, s in enumerate(own) if v in weights}
        findings |= {node.name: node.states[s] for node, s in zip(network.nodes, own, strict=True) if s != UNKNOWN}
        joint = joint_table(network, findings)
        expected += np.log(joint.sum())
        told = [v for v, s in enumerate(own) if s != UNKNOWN or (v in weights and set(weights[v][case]) != {1})]
        for v in told:  # A case says nothing of a node that has no finding at or below it.
            told += [parent for parent in network.layout.parents[v] if parent not in told]
            families[v] += np.einsum(joint / joint.sum(), range(5), [*network.layout.parents[v], v]).ravel()
    assert counts == pytest.approx(np.concatenate(families), abs=1e-9)
    assert log_likelihood == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"method": "mle"}, [[1 / 3, 2 / 3], [1, 0]]),
        ({"method": "map"}, [[2 / 5, 3 / 5], [2 / 3, 1 / 3]]),
        ({"prior": 0.5}, [[3 / 8, 5 / 8], [3 / 4, 1 / 4]]),
        ({"method": "qmap"}, [[6 / 13, 7 / 13], [6 / 11, 5 / 11]]),
    ],
)
def test_closed_forms_from_every_source(options, expected, tmp_path):
    kb, path = model(WEATHER), tmp_path / "my days.csv"
    path.write_text("Our days\r\n\r\nrain (cm);CLOUDY\r\n1,5;1\r\nWET;true\r\n0,1;y\r\n0;no\r\n", "utf-8-sig")
    keyed = {"Day": list("abcd"), **DAYS}
    for data in (DAYS, pd.DataFrame(DAYS), pd.DataFrame(DAYS, dtype="category"), path, keyed):
        assert table(kb.learn(data, **options), "Rain") == pytest.approx(np.array(expected))
    kb.load_table(keyed)
    assert table(kb.learn(**options), "Rain") == pytest.approx(np.array(expected))


@pytest.mark.parametrize("seed", range(6))
def test_stored_findings_are_learnt_from_as_enumeration_says(seed):
    """With a graded day, the days no longer stand alone as cases of one network."""
    rng, grade = np.random.default_rng(seed), [1, 0.6][seed % 2]
    kb = model(
        WEATHER.replace("Cloudy(d): bool", "Cloudy(d): bool ~ 0.3\n    default ~ 0.3")
        + "    ~ uniform\n    default ~ uniform"
    )
    kb.add_entities("Day", ["d0"], grade)
    clouds, rains = rng.choice(["true", "false", ""], 30), rng.uniform(0.1, 1, (30, 2)).round(2)
    kb.observe(*(f"Cloudy(d{n}) = {each}" for n, each in enumerate(clouds) if each))
    kb.observe(*(f"Rain(d{n}) likelihood {{dry: {dry}, wet: {wet}}}" for n, (dry, wet) in enumerate(rains)))
    theory = kb.learn(method="map", only="Rain")
    given = table(theory, "Rain")

    # At the optimum, a step of EM by enumeration changes nothing.
    weights = np.array([[0.3 * (each != "false"), 0.7 * (each != "true")] for each in clouds])
    tables = np.array([given] * 30)
    if grade < 1:
        tables[0] = grade * given + (1 - grade) * rows(theory.variables["Rain"].default)
    joint = weights[:, :, None] * given * rains[:, None, :]
    joint[0] *= grade
    counts = 1 + (joint / np.einsum("dc,dcr,dr->d", weights, tables, rains)[:, None, None]).sum(axis=0)
    assert given == pytest.approx(counts / counts.sum(axis=1, keepdims=True), abs=1e-4)


def test_blank_cells_with_nothing_below_them_are_not_data():
    kb, rule = model(WEATHER), "P(Rain=wet | Cloudy=true) <= 0.5"
    sparse = {"Cloudy": DAYS["Cloudy"] + ["yes", "no"] * 200, "Rain": DAYS["Rain"] + [""] * 400}
    expected = table(kb.learn(DAYS, constraints=rule, prior=1), "Rain")
    assert table(kb.learn(sparse, constraints=rule, prior=1), "Rain") == pytest.approx(expected, abs=0.01)
    kb.load_table({"Day": [f"d{number}" for number in range(404)], **sparse})
    assert table(kb.learn(constraints=rule, prior=1), "Rain") == pytest.approx(expected, abs=0.01)


def test_stored_findings_that_clash_are_named():
    kb = model(WEATHER.replace("Cloudy(d): bool", "Cloudy(d): bool ~ 0"))
    kb.observe("Rain(a) = wet", "Rain(b) = dry", "Cloudy(b) = true")
    with pytest.raises(fmebn.ImpossibleFindings, match=r"impossible: Cloudy\(b\) = true$"):
        kb.learn(only="Rain")


def test_rows_about_one_entity_are_one_case():
    data = {"Day": ["a", "a", "b"], "Cloudy": ["true", "", "false"], "Rain": ["", "wet", "dry"]}
    assert table(model(WEATHER).learn(data, method="mle"), "Rain").tolist() == [[0, 1], [1, 0]]


def test_result_is_an_ordinary_theory_that_says_how_it_was_learnt():
    kb = model("# Mine.\ntheory Weather" + WEATHER)
    before, theory = kb.theory, kb.learn(DAYS, seed=3)
    again = model(format_document(Document(theory)))
    assert kb.theory is before
    assert again.theory == theory
    assert account_of(again.theory).startswith("Learnt by posterior-mean from 4 rows of data frame, with the seed 3.")
    assert again.learn(DAYS, method="mle").note.splitlines()[:2] == [
        "Mine.",
        "Learnt by mle from 4 rows of data frame, with the seed 0.",
    ]


def test_missing_values_have_the_closed_form_of_a_monotone_pattern():
    data = {"Cloudy": [*DAYS["Cloudy"], "no", "no", "NA"], "Rain": [*DAYS["Rain"], "", "?", ""]}
    theory = model(WEATHER).learn(data, method="mle")
    assert table(theory, "Cloudy") == pytest.approx([0.5, 0.5], abs=1e-5)
    assert table(theory, "Rain") == pytest.approx(np.array([[1 / 3, 2 / 3], [1, 0]]), abs=1e-5)
    assert "EM" not in account_of(theory)


def test_missing_parents_have_the_closed_form_of_the_reversed_arc():
    """P(wet) = 4/6 from all rows, and from the whole ones P(Cloudy | wet) = 1 and P(Cloudy | dry) = 1/2."""
    data = {"Cloudy": [*DAYS["Cloudy"], "", "?"], "Rain": [*DAYS["Rain"], "wet", "wet"]}
    theory = model(WEATHER).learn(data, method="mle")
    assert table(theory, "Cloudy") == pytest.approx([5 / 6, 1 / 6], abs=1e-5)
    assert table(theory, "Rain") == pytest.approx(np.array([[1 / 5, 4 / 5], [1, 0]]), abs=1e-5)
    assert "EM" in account_of(theory)


def test_fuzzy_findings_are_likelihoods():
    """The likelihood is (1/4 + p/2)^2 (1 - p), whose peak is at 1/2."""
    theory = model(WEATHER).learn({"Cloudy": ["yes"] * 3, "Rain": ["3", "3 mm", "wet"]}, method="mle")
    assert table(theory, "Rain")[0] == pytest.approx([0.5, 0.5], abs=1e-4)


def test_restarts_find_a_hidden_cause():
    def theory(body):
        return model(
            "fragment F()\n  Cause: {a, b} ~ {a: 0.3, b: 0.7}\n"
            + "".join(f"  {n}: bool given Cause\n{body}" for n in "WXYZ")
        )

    truth = network_of(theory("    if Cause is a ~ 0.9\n    else ~ 0.2\n").theory)
    data = drawn_cases(truth, 4000, np.random.default_rng(0))
    learnt = theory("").learn(data, ignore="Cause", method="mle")
    assert sorted(table(learnt, "Cause")) == pytest.approx([0.3, 0.7], abs=0.03)
    assert sorted(table(learnt, "X")[:, 0]) == pytest.approx([0.2, 0.9], abs=0.03)
    assert learnt == theory("").learn(data, ignore="Cause", method="mle")
    for lesser, greater in ("ab", "ba"):
        known = f"P(X | Cause={lesser}) <= P(X | Cause={greater})"
        learnt = theory("").learn(data, ignore="Cause", constraints=known)
        assert table(learnt, "Y")["ab".index(greater), 0] == pytest.approx(0.9, abs=0.03)


def test_written_tables_keep_the_meaning_of_hidden_states():
    kb = fmebn.load(EXAMPLES / "uav" / "uav.mebn")
    data = drawn_cases(network_of(kb.theory), 300, np.random.default_rng(0))
    assert table(kb.learn(data, ignore="Type", restarts=3), "Type").argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_a_recursion_shares_one_table_and_has_a_first_step():
    kb = model(
        "entity Ship\nentity Time = ordered\nfragment F(s: Ship, t: Time)\n  Mode(s, t): {a, b} given Mode(s, prev t)"
    )
    data = {"Ship": list("xxxxyyy"), "Time": list("0123012"), "Mode": list("aaababb")}
    mode = kb.learn(data, method="mle").variables["Mode"]
    assert rows(mode.distribution).tolist() == [[0.5, 0.5], [0, 1]]
    assert rows(mode.initially).tolist() == [1, 0]
    bounded = kb.learn(data, constraints=["P(Mode=a) <= 0.2", "P(Mode=a | Mode=b) >= 0.7"]).variables["Mode"]
    assert rows(bounded.initially)[0] < 0.2 < 0.7 < rows(bounded.distribution)[1, 0]


CROWD = """
entity Person
relation near(Person, Person)
fragment Habits(p: Person)
  Smokes(p): bool ~ 0.3
fragment Health(p: Person, q: Person) where near(p, q)
  Ill(p): bool given Smokes(q)
    if any(q: Smokes) ~ 0.5
    else ~ 0.5
    default ~ 0.125
"""


def test_the_rows_of_a_crowd_are_learnt_and_unused_ones_kept():
    kb = model(CROWD)
    kb.observe("Smokes(s)", "Smokes(n) = false", *(f"near({p}, n)" for p in "abcde"), *(f"near({p}, s)" for p in "abc"))
    kb.observe("Ill(a)", "Ill(b)", "Ill(c) = false", "Ill(d) = false", "Ill(e) = false")
    theory = kb.learn(method="mle", only="Ill")
    ill = theory.variables["Ill"]
    assert rows(ill.distribution.branches[0].then) == pytest.approx([2 / 3, 1 / 3])
    assert rows(ill.distribution.otherwise).tolist() == [0, 1]
    assert (ill.default, theory.variables["Smokes"]) == (
        kb.theory.variables["Ill"].default,
        kb.theory.variables["Smokes"],
    )


def test_a_graded_context_mixes_the_rows_that_are_learnt():
    """Strangers show that the default is 1/4, so half-near people who are ill half the time need 3/4."""
    kb = model(CROWD)
    kb.observe("Smokes(s)", *(f"near(h{n}, s) to 0.5" for n in range(4)))
    kb.observe(
        *(f"Ill(h{n}) = {str(n < 2).lower()}" for n in range(4)),
        *(f"Ill(z{n}) = {str(n < 1).lower()}" for n in range(4)),
    )
    ill = kb.learn(method="mle").variables["Ill"]
    assert (rows(ill.default)[0], rows(ill.distribution.branches[0].then)[0]) == pytest.approx((0.25, 0.75), abs=1e-4)


def test_what_the_data_do_not_touch_is_kept():
    kb = fmebn.load(EXAMPLES / "uav" / "uav.mebn")
    theory = kb.learn({"Intention": ["Patrol"], "Type": ["RP"]})
    assert [name for name in theory.variables if theory.variables[name] != kb.theory.variables[name]] == [
        "Intention",
        "Type",
    ]
    assert "Kept as written: RelativeVelocity" in account_of(theory)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"Cludy": ["yes"]}, {}, "unknown column 'Cludy'; did you mean 'Cloudy'"),
        ({"Rain": ["dry", "wett"]}, {}, "data frame:2: Rain: unknown state of Rain 'wett'"),
        ({"Rain": ["25"]}, {}, "off the scale Depth"),
        ({"Rain": ["dry"], "rain": ["wet"]}, {}, "are columns of Rain"),
        ({"Rain": []}, {}, "no rows"),
        ({"Day": ["a"]}, {}, "nothing to learn"),
        (None, {}, "nothing to learn"),
        (DAYS, {"method": "ml"}, "did you mean 'mle'"),
        (DAYS, {"prior": 0}, "positive"),
        (DAYS, {"only": "Snow"}, "unknown variable 'Snow'"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises(fmebn.FmebnError, match=message):
        model(WEATHER).learn(data, **options)


def test_a_theory_with_no_rows_says_why():
    with pytest.raises(fmebn.QueryError, match="no row of numbers to learn: A has one state"):
        model("fragment F()\n  A: {x}").learn({"A": ["x"]})


def test_a_case_that_a_kept_table_rules_out_is_named():
    kb = model("fragment F()\n  A: bool\n  B: bool given A\n    if A ~ 1\n    else ~ 0.5")
    with pytest.raises(fmebn.ImpossibleFindings, match=r"frame:2: .*A = true, B = false"):
        kb.learn({"A": ["true", "true"], "B": ["true", "false"]}, only="A")


def test_learning_can_be_cancelled():
    def stop(stage, *_):
        if stage.startswith("EM"):
            raise Cancelled("stopped")

    with watching(stop), pytest.raises(Cancelled):
        model(WEATHER).learn({"Rain": ["3", "5"]})


def test_plain_networks_from_python_and_the_command_line(cli, tmp_path):
    rng = np.random.default_rng(5)
    network = random_network(rng, 6)
    frame = pd.DataFrame(drawn_cases(network, 200, rng))
    learnt = fmebn.learn_network(network, frame, method="map")
    for name, node in network.items():
        counts = np.ones(node.table.shape)
        np.add.at(counts, tuple(frame[each].map(network[each].states.index) for each in (*node.parents, name)), 1)
        assert learnt[name].table == pytest.approx(counts / counts.sum(axis=-1, keepdims=True))
    fmebn.write_network(network, tmp_path / "in.bif")
    frame.to_csv(tmp_path / "cases.csv")
    run = cli(
        "learn", tmp_path / "in.bif", "--data", tmp_path / "cases.csv", "--method", "map", "-o", tmp_path / "out.net"
    )
    assert (run.status, run.out) == (0, ""), run.err
    assert fmebn.read_network(tmp_path / "out.net")["n4"].table == pytest.approx(learnt["n4"].table)


def test_the_command_writes_a_model_that_passes_check_or_nothing(cli, tmp_path):
    data, output = tmp_path / "cases.csv", tmp_path / "learnt.mebn"
    command = ("learn", EXAMPLES / "uav" / "uav.mebn", "--data", data, "-o", output)
    data.write_text("Intention,Type\nPatrol,AEW\nPatrol,Bomber\n")
    run = cli(*command)
    assert (run.status, output.exists()) == (1, False)
    assert "cases.csv:3: Type: unknown state of Type 'Bomber'" in run.err
    data.write_text("Intention,Type\nPatrol,AEW\n")
    assert "from 1 row of cases.csv" in cli(*command).err
    assert account_of(read_mebn(output.read_text()).theory)
    assert cli("check", output).status == 0


@pytest.mark.parametrize("shape", [(2, 3), (11, 11), (20, 30), (200, 200)])
def test_compiled_counts_are_those_of_a_plain_loop(shape):
    fmebn.warm_up()
    states, expected = np.random.default_rng(0).integers(shape, size=(50_001, 2)), np.zeros(shape, int)
    np.add.at(expected, tuple(states.T), 1)
    assert (count_family(states.T.astype(np.int16), [0, 1], shape) == expected).all()
