import random
import re

import pytest

import fmebn
from fmebn import FmebnError, ModelError
from fmebn.ontology.text.parser import parse
from fmebn.ontology.text.printer import format_document
from tests.oracle.theories import random_theory
from tests.support import EXAMPLES, model

HARBOUR = re.sub(r"(?m)^#.*\n|^\n", "", (EXAMPLES / "harbour" / "harbour.mebn").read_text())


def problems(text):
    with pytest.raises(ModelError) as raised:
        fmebn.load().load_text(text, "h.mebn")
    return [str(problem) for problem in raised.value.problems]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("0.95    0.05", "0.95    0.03", 21, "row (false, transit) of Intent sums to 0.98; add the missing 0.02"),
        ("0.95    0.05", "-0.5    1.5", 21, "row (false, transit) of Intent has the negative entry -0.5"),
        ("0.95    0.05", "NaN     1", 21, "not a finite number"),
        ("false   loiter  |", "false   transit |", 22, "overlaps row (false, transit)"),
        ("          false   loiter  | 0.50    0.50\n", "", 19, "has no row (false, loiter) and no 'else'"),
        ("given Suspect(p)", "given Suspec(p)", 12, "did you mean 'Suspect'"),
        ("given Suspect(p)", "given Suspect(p, s)", 12, "takes 1 argument, not 2"),
        ("given Suspect(p)", "given Suspect(s)", 12, "s has type Ship, where Person is needed"),
        ("any(p: Suspect)", "Suspect", 14, "Suspect is a set of parents"),
        ("Intent is loiter", "Intent is loitre", 24, "did you mean 'loiter'"),
        ("    else                ~ {slow: 0.1, cruising: 0.70, fast: 0.20}\n", "", 24, "needs an 'else'"),
        ("falling(2, 6)", "falling(1, 2)", 5, "Knots leave a gap at 2"),
        ("falling(2, 6)", "falling(6, 2)", 6, "must run from left to right"),
        ("where crewOf(p, s)", "where crewof(p, x)", 11, "unknown ordinary variable 'x'"),
        ("given Hostile(s), Intent(s, prev t)", "given Hostile(s), Speed(s, t), Intent(s, prev t)", 17, "form a cycle"),
        ("~ 0.01", "~ 1.01", 10, "sums to 1.01"),
        ("weight 0.9", "weight 9", 28, "between 0 and 1"),
        ("19 kn", "45 kn", 34, "off the scale Knots (0..40 kn)"),
        ("19 kn", "19,5 kn", 34, "decimal point"),
        ("Speed(mar:aurora, 1)", "Speed(mar:aurora, 24)", 34, "24 is not in the ordered type Hour"),
        ("Suspect(mar:kim) = true", "Suspect(mra:kim) = true", 32, "unknown prefix 'mra'"),
        ("Suspect(mar:kim) = true", "Suspect(mar:lee) = true", 33, "contradicts Suspect(mar:lee) = true (h.mebn:32:3)"),
        ("Hour = ordered 0..23", "Hour = ordered 0..99999999999", 3, "at most 1,000,000 steps"),
        ("~ 0.01", "~ " + "(" * 500 + "1", 10, "nested more than 64 deep"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_one_fault_gets_one_located_message(old, new, line, message):
    found = problems(HARBOUR.replace(old, new))
    assert len(found) == 1, found
    assert message in found[0]
    assert found[0].startswith(f"h.mebn:{line}:")


def test_every_problem_is_reported_in_one_pass():
    text = (
        HARBOUR.replace("~ 0.01", "~ ~").replace("0.05\n", "0.5\n").replace("is fast", "is rapid").replace("19 kn", "x")
    )
    assert [problem.split(":")[1] for problem in problems(text)] == ["10", "21", "28", "34"]


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace("\n", "  \n\n"),
        lambda text: re.sub(r"(?m)^(  )+", lambda found: "\t" * (len(found[0]) // 2), text),
        lambda text: re.sub(
            r"\b(theory|fragment|given|if|else|rule|and|is|true|bool|findings)\b", lambda f: f[0].upper(), text
        ),
        lambda text: text.replace(": ", ":").replace(", ", ","),
        lambda text: text.replace("Suspect(mar:kim)", "suspect(mar:kim)").replace("is loiter", "is Loiter"),
        lambda text: text.replace("19 kn", "35.188 km/h"),
        lambda text: text.replace("Speed(s, t)\n", "\n      Speed(s, t)\n"),
    ],
)
def test_text_as_people_type_it(tmp_path, retyped):
    (tmp_path / "my harbour.MEBN").write_bytes(retyped(HARBOUR).encode())
    answer = fmebn.load(tmp_path / "my harbour.MEBN").query("Threat(mar:aurora, 1)")
    assert answer["high"] == pytest.approx(0.0911048018639, abs=1e-9)


def test_a_missing_import_is_named_and_refused_if_it_is_needed():
    assert "the import maritime.ttl was not found" in str(model(HARBOUR).warnings[0])
    (problem,) = problems(HARBOUR.partition("findings")[0])
    assert problem.startswith("h.mebn:2:8: the import maritime.ttl was not found")


def test_thirds_may_be_rounded():
    kb = model("fragment F\n  X: {a, b, c} ~ {a: 0.3333, b: 0.3333, c: 0.3333}")
    assert kb.query("X")["a"] == pytest.approx(1 / 3, abs=1e-15)


def test_false_and_zero_are_not_taken_for_missing():
    kb = model("""
entity E
relation r(E)
fragment F(e: E)
  X(e): bool ~ 0.5
fragment G(e: E) where r(e), known not X(e)
  Y(e): bool ~ 0.9
    default ~ 0.2
fragment H(e: E) where false
  Z(e): bool ~ 0.9
    default ~ 0.2
findings
  r(a), r(b) to 0, r(c), X(a) = false, X(b) = false
  E: d to 0
""")
    assert [kb.query(atom)[True] for atom in ("Y(a)", "Y(b)", "Y(c)", "Y(d)", "Z(a)")] == pytest.approx(
        [0.9] + [0.2] * 4
    )


def mutated(text, rng):
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(rng.choice([1, 1, 2, 5])):
        spot = rng.randrange(len(pieces))
        extra = [
            "",
            "",
            rng.choice(pieces),
            rng.choice(pieces),
            rng.choice('(){}:,."\\-*^|~\n\x00é'),
            "1e999",
            "0",
            "prev ",
        ]
        pieces[spot] = rng.choice(extra) + pieces[spot] * rng.choice([0, 0, 1])
    return "".join(pieces)


def exercise(text):
    try:
        kb = fmebn.load()
        kb.load_text(text, "fuzz.mebn")
    except FmebnError as error:
        assert error.problems
        assert all(problem.at for problem in error.problems), error
        return False
    assert parse(format_document(kb.document())).theory == kb.theory
    kb.check()
    return True


@pytest.mark.parametrize("seed", range(6))
def test_mangled_text_gives_a_model_or_a_located_error(seed):
    rng, text = random.Random(seed), random_theory(seed) if seed else HARBOUR
    loaded = [exercise(mutated(text, rng)) for _ in range(25)]
    assert not all(loaded)
