"""Constraints: their language, their contradictions, and the estimators that use them."""

import random

import numpy as np
import pytest
from scipy import integrate, special, stats

import fmebn
from fmebn.ontology.constraints import Inequality, Parameter
from fmebn.ontology.text.constraints import constraint_text, parse_constraints
from fmebn.reasoner.formats.lifting import lift
from fmebn.reasoner.learning import posterior, whales
from fmebn.reasoner.learning.blanks import Blanks
from fmebn.reasoner.learning.estimators import Estimators
from fmebn.reasoner.learning.intervals import prior_intervals
from fmebn.reasoner.learning.networks import network_of
from fmebn.reasoner.learning.settings import METHODS
from fmebn.reasoner.learning.space import Space
from fmebn.reasoner.learning.theories import account_of, region_of
from tests.oracle.experts import drawn_cases, flat, true_constraints
from tests.support import EXAMPLES, model

COINS = "fragment F()\n  A: bool\n  B: bool\n  C: bool\n  D: bool\n  Die: {one, two, three}\n"
UAV = EXAMPLES / "uav" / "uav.mebn"
EVERY_KIND = """\
0.6 <= P(Type=EJA | Intention=Jamming) <= 1
P(Type=RP | Intention=Patrol) <= P(Type=AEW | Intention=Patrol)
P(RFV=agile | Type=AEW) ~= P(RFV=agile | Type=EJA) within 0.15
P(RFV=agile | Type=RP) + P(RFV=agile | Type=Fighter) <= P(RFV=agile | Type=AEW) + P(RFV=agile | Type=EJA)
P(Height=high | Type=AEW) * P(Height=high | Type=EJA) <= P(Height=high | Type=RP) * P(Height=high | Type=Fighter)
"""


@pytest.fixture(scope="module")
def uav():
    return fmebn.load(UAV)


@pytest.fixture(scope="module")
def coins():
    return model(COINS).theory


def region(theory, text):
    return region_of(Blanks(theory), parse_constraints(text, theory, "expert.txt"))


def mean(theory, text, counts, strength=1.0):
    padded = np.concatenate([counts, np.zeros(11 - len(counts))])
    return posterior.posterior_mean(region(theory, text), padded, strength, np.random.default_rng(0))


def test_every_kind_survives_text_and_rdf(uav, tmp_path):
    assert [constraint_text(each) for each in parse_constraints(EVERY_KIND, uav.theory)] == EVERY_KIND.splitlines()
    kb = model(
        UAV.read_text() + "constraints\n  # Doctrine.\n" + "".join(f"  {line}\n" for line in EVERY_KIND.splitlines())
    )
    assert len(kb.theory.constraints) == 5
    for name in ("uav.ttl", "uav.mebn"):
        kb.save(tmp_path / name)
        again = fmebn.load(tmp_path / name).theory
        assert (again, again.constraints[0].note) == (kb.theory, "Doctrine.")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("p(a) > p(die = TWO)", "P(Die=two) <= P(A=true)"),
        ("0.9 ≥ P(A) ≥ 0.2", "0.2 <= P(A=true) <= 0.9"),
        ("P(A is false)<0.3", "0 <= P(A=false) <= 0.3"),
        ("P(A) = 0.3", "0.3 <= P(A=true) <= 0.3"),
        ("P(A) ≈ 0.3 within 0.1", "0.2 <= P(A=true) <= 0.4"),
        ("P(A) == P(B)", "P(A=true) ~= P(B=true) within 0"),
        ("P(A) + P(B) >= 1.5", "1.5 <= P(A=true) + P(B=true) <= 2"),
        ("P(A) <= P(B) <= 0.5", "P(A=true) <= P(B=true); 0 <= P(B=true) <= 0.5"),
    ],
)
def test_other_spellings(coins, text, meaning):
    assert "; ".join(map(constraint_text, parse_constraints(text, coins))) == meaning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P(Typ=EJA | Intention=Recon) <= 1", ":1:1: unknown variable 'Typ'"),
        ("\n0 <= P(Type=EJA | Intention=Spy)", ":2:6: unknown state of Intention 'Spy'"),
        ("P(Type=EJA | RCS=tiny) <= 1", "unknown parent of Type 'RCS'"),
        ("P(Type=EJA) <= 0.5", "give the state of Intention"),
        ("0.8 <= P(Intention=Recon) <= 0.1", "range is empty"),
        ("P(Intention=Recon) <= 60", "between 0 and 1"),
        ("P(Intention=Recon) <= 0,5", "expected the end of the line"),
        ("P(Intention=Recon) * P(Intention=Patrol) <= 0.1", "two products"),
        ("P(Intention=Recon)", "expected '<='"),
    ],
)
def test_faults_are_located(uav, text, message):
    with pytest.raises(fmebn.ModelError, match=message):
        region(uav.theory, text)


def test_mangled_text_gives_constraints_or_a_located_error(uav):
    rng, parsed = random.Random(0), 0
    pieces = [*'()|,=<>~*+"#-.\n \t{', "P(", "within", "nan", "1e999", "constraints", "≈", "0.5", "\0", ""]
    for _ in range(2000):
        text = rng.choice(EVERY_KIND.splitlines())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 3) :]
        try:
            found = parse_constraints(text, uav.theory)
        except fmebn.ModelError as error:
            assert all(problem.at.line for problem in error.problems), text
        else:
            parsed += 1
            assert parse_constraints("\n".join(map(constraint_text, found)), uav.theory) == found
    assert parsed > 10


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("P(A) >= 0.7\nP(C) <= P(D)\nP(A) <= P(B)\nP(D) <= 0.2\nP(B) <= 0.4", [1, 3, 5]),
        ("P(Die=one) >= 0.6\nP(A) >= 0.5\nP(Die=two) >= 0.5", [1, 3]),
        ("P(A) >= 0.1\nP(Die=one) + P(Die=two) >= 1.2", [2]),
        ("P(A) >= 0.8\nP(B) >= 0.8\nP(A) * P(B) <= P(C) * P(D)\nP(Die=one) <= 0.5\nP(C) <= 0.5", [1, 2, 3, 5]),
    ],
)
@pytest.mark.parametrize("method", ["posterior-mean", "mle"])
def test_contradictions_are_named_and_no_others(text, lines, method):
    with pytest.raises(fmebn.ModelError, match=r"contradicts|cannot hold") as caught:
        model(COINS).learn({"A": ["true"]}, constraints=text, method=method)
    assert [problem.at.line for problem in caught.value.problems] == lines


@pytest.mark.parametrize("seed", range(6))
def test_true_products_are_never_taken_for_a_contradiction(uav, seed):
    rng, network, blanks = np.random.default_rng(seed), network_of(uav.theory), Blanks(uav.theory)
    known = true_constraints(network, rng, seed / 5)
    pool = [each for constraint in true_constraints(network, rng) for each in constraint.find(Parameter)]
    for _ in range(25):
        sides = [tuple(rng.choice(pool, 2)) for _ in range(2)]
        known.append(
            Inequality(*sorted(sides, key=lambda side: blanks.written[list(map(blanks.place, side))].prod()), "*")
        )
    allowed = region_of(blanks, known)
    assert allowed.broken(allowed.interior) == []


def most_likely_within(space, counts, low, high):
    """Return the exact optimum that whales search for: each row is its counts, scaled and clipped to sum to 1."""
    counts = counts + 1e-9 * (low + high)  # Settles the entries that have no counts.
    least, most = np.full(len(space.widths), -50.0), np.full(len(space.widths), 50.0)
    for _ in range(60):
        middle = (least + most) / 2
        result = np.clip(counts * np.exp(middle)[space.row_of], low, high)
        short = space.row_sums(result) < 1
        least, most = np.where(short, middle, least), np.where(short, most, middle)
    return result


def test_reference_values(reference, coins):
    expected, space = reference["000"]["learning_examples"], Space([(1, 3)])
    for name, centre in (("0.2_0.2_0.6_omega_0.1", [0.2, 0.2, 0.6]), ("0.1_0.3_0.6", [0.1, 0.3, 0.6])):
        own = expected[f"intervals_for_centre_{name}"]
        low, high = prior_intervals(space, np.array(centre), np.zeros(3), np.ones(3))
        assert (low, high) == (pytest.approx(own["lower"]), pytest.approx(own["upper"]))
    counts = np.array([5.0, 1, 4])
    assert most_likely_within(space, counts, low, high) == pytest.approx(
        own["exact_maximum_likelihood_for_counts_5_1_4"]
    )
    pinned = Estimators(region(coins, "P(Die=one) = 0.1\nP(Die=two) = 0.3"), np.random.default_rng(0))
    assert pinned.estimate("qmap", np.r_[np.zeros(8), counts])[8:] == pytest.approx(own["qmap_A10_for_counts_5_1_4"])
    assert expected["levy_sigma_u_beta_1.5"] == pytest.approx(whales.LEVY_SIGMA)
    assert mean(coins, "P(A) <= P(B)", [])[:3:2] == pytest.approx(expected["constraint_centre_p_le_q"], abs=0.003)
    for strength in (0.5, 1.0):
        found = mean(coins, "P(A) <= P(B)", [3, 1, 1, 2], strength)[:3:2]
        assert found == pytest.approx(
            expected[f"posterior_mean_p_le_q_counts_3_1_and_1_2_dirichlet_{strength}"], abs=0.003
        )


def test_divergence_of_the_papers_tables(uav):
    truth, learnt = Blanks(uav.theory), Blanks(fmebn.load(EXAMPLES / "uav" / "uav-learned.mebn").theory)
    assert truth.space.divergence(truth.written, learnt.written) == pytest.approx(0.1123, abs=5e-5)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("P(A) + P(B) <= P(C) + P(D)", lambda a, b, c, d, _: a + b <= c + d),
        ("P(A) * P(B) <= P(C) * P(D)", lambda a, b, c, d, _: a * b <= c * d),
        ("P(Die=one) * P(Die=two) <= P(C) * P(D)", lambda a, b, c, d, die: die[:, 0] * die[:, 1] <= c * d),
        ("P(Die=one) ~= P(Die=two) within 0.01", lambda a, b, c, d, die: abs(die[:, 0] - die[:, 1]) <= 0.01),
        (
            "P(A) ~= P(Die=three) within 0.01\nP(A) <= P(C)",
            lambda a, b, c, d, die: (abs(a - die[:, 2]) <= 0.01) & (a <= c),
        ),
    ],
)
def test_the_sampler_agrees_with_rejection(coins, text, holds):
    rng, counts = np.random.default_rng(1), [3, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1]
    draws = [rng.dirichlet(np.add(own, 0.5), 300_000) for own in np.split(counts, [2, 4, 6, 8])]
    expected = np.hstack(draws)[holds(*(each[:, 0] for each in draws[:4]), draws[4])].mean(axis=0)
    assert mean(coins, text, counts, 0.5) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(
    ("text", "counts", "expected"),
    [
        ("P(A) = P(B)", [3, 1, 5, 1], [0.75, 0.75]),
        ("P(A) <= P(B)\nP(B) <= P(A)", [3, 1, 5, 1], [0.75, 0.75]),
        ("P(A) = 0\nP(B) = 1", [3, 1, 5, 1], [0, 1]),
        ("P(A) <= P(B) <= P(C)", [9e4, 1e4, 7e4, 3e4, 2e4, 8e4], [0.6, 0.6]),
    ],
)
def test_tight_constraints_pool_their_counts(coins, text, counts, expected):
    assert mean(coins, text, counts)[:3:2] == pytest.approx(expected, abs=0.005)


def test_learnt_strength_agrees_with_quadrature(coins):
    """With P(A) <= 1/2, integrate over the strength the mean of a truncated Beta."""

    def moment(log, power, limit):
        a = np.exp(log)
        chance = stats.norm.pdf(log, np.log(0.5), 1.5) * special.beta(a + 3 + power, a) / special.beta(a, a)
        return chance * special.betainc(a + 3 + power, a, limit)

    for text, limit in (("P(A) <= 0.5", 0.5), ("", 1)):
        mass, first = (integrate.quad(moment, np.log(0.025), np.log(10), (power, limit))[0] for power in (0, 1))
        assert mean(coins, text, [3, 0], None)[0] == pytest.approx(first / mass, abs=0.003)


@pytest.mark.parametrize("improved", [False, True])
def test_whales_come_near_the_optimum_and_never_pass_it(improved):
    rng, space = np.random.default_rng(0), Space([(2, 3), (1, 2)])
    counts, centre = rng.integers(1, 9, 8).astype(float), space.normalised(rng.random(8))
    low, high = prior_intervals(space, centre, np.zeros(8), np.ones(8))
    found = whales.hunt(space, counts, low, high, rng, improved=improved)
    assert space.row_sums(found) == pytest.approx(1)
    assert ((low - 1e-12 <= found) & (found <= high + 1e-12)).all()
    assert -1e-9 < counts @ np.log(most_likely_within(space, counts, low, high) / found) < (0.01 if improved else 0.3)


def test_the_improved_factors_follow_the_paper():
    assert [whales.convergence_factor(time, True) for time in (0, 2 / 3, 1)] == pytest.approx([2, 1, 0])
    spreads = [whales.encircling_factors((99, 99), time, True, np.random.default_rng(0)).std() for time in (0, 0.34, 1)]
    assert spreads == pytest.approx([3**-0.5, 1 / 3, 1 / 30], rel=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_uav_intentions_from_200_cases(uav, method, cli, tmp_path):
    rng, truth = np.random.default_rng(0), network_of(uav.theory)
    cases = drawn_cases(truth, 200, rng)
    (tmp_path / "cases.csv").write_text("\n".join(map(",".join, [cases, *zip(*cases.values(), strict=True)])))
    (tmp_path / "expert.txt").write_text(EVERY_KIND + "\n".join(map(constraint_text, true_constraints(truth, rng))))
    inputs = "--data", tmp_path / "cases.csv", "--constraints", tmp_path / "expert.txt"
    run = cli("learn", UAV, *inputs, "--method", method, "-o", tmp_path / "learnt.mebn")
    assert ("this method broke" in run.err) == (method != "posterior-mean"), run.err
    kb = fmebn.load(tmp_path / "learnt.mebn")
    intentions = [kb.query(f"Intention({each})").best for each in ("aew", "rp", "eja", "fighter")]
    assert intentions == ["Patrol", "Recon", "Jamming", "Assault"]


def test_the_default_beats_iwoa_ppi_on_asia(shared):
    network, totals = fmebn.read_network(shared / "networks" / "asia.bif.gz"), np.zeros(3)
    space = Blanks(lift(network)).space
    for seed in range(3):
        rng = np.random.default_rng(seed)
        known, cases = list(map(constraint_text, true_constraints(network, rng))), drawn_cases(network, 40, rng)
        learnt = (
            fmebn.learn_network(network, cases, constraints=known, method=m) for m in (METHODS[0], "iwoa-ppi", "map")
        )
        totals += [space.divergence(flat(network), flat(each)) for each in learnt]
    assert totals.tolist() == sorted(totals)


def test_a_constraint_that_the_data_refute_is_kept_and_reported():
    kb = model(COINS + "constraints\n  P(A) <= 0.1\n  P(B) <= 0.6")
    theory = kb.learn({"A": ["true"] * 50, "B": ["true", "false"] * 25})
    assert network_of(theory)["A"].table[0] == pytest.approx(0.098, abs=0.001)
    assert "the data speak against 1 constraint: 0 <= P(A=true) <= 0.1." in account_of(theory)
    assert kb.learn({"C": ["true"]}, only="C").variables["A"] == kb.theory.variables["A"]
