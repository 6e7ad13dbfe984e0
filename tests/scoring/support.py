"""Populations to score, and the comparison with single queries."""

import itertools
import random
import re

import pytest

import fmebn
from fmebn import FmebnError
from fmebn.ontology.names import Atom
from tests.oracle.theories import random_theory
from tests.support import EXAMPLES, model

UAV = EXAMPLES / "uav" / "uav.mebn"


def crowded_theory(seed, copies=6):
    """A random theory whose people come in several copies. Each copy lacks or changes a few of the statements."""
    rng = random.Random(seed)
    theory, findings = random_theory(seed).split("findings Seen\n")
    lines = []
    for line in findings.splitlines():
        if not re.search(r"\bp\d", line):
            lines.append(line)
            continue
        is_finding = line.startswith("  V")
        for copy in range(copies):
            own = re.sub(r"\bp(\d)", rf"p\1_{copy}", line)
            if is_finding and rng.random() < 0.3:
                own = own.replace("true", "false") if "{" not in own else own.replace("0.5", "0.25")
            if line.startswith("  P:") or rng.random() > (0.2 if is_finding else 0.01):
                lines.append(own)
    return "\n".join([theory, "findings Seen", *lines, ""])


def assert_equals_single_queries(kb, atoms, results):
    for atom, result in zip(atoms, results, strict=True):
        try:
            expected = kb.query(atom)
        except FmebnError as error:
            assert type(result) is type(error), (atom, result, error)
        else:
            assert not isinstance(result, FmebnError), (atom, result)
            assert (result.name, result.exact) == (expected.name, expected.exact)
            assert dict(result) == pytest.approx(dict(expected), abs=1e-9), atom


def every_atom(kb, *variables):
    return [
        Atom(variable, arguments)
        for variable in variables or kb.theory.variables
        for arguments in itertools.product(*map(kb.entities, kb.theory.signatures[variable]))
    ]


def targets(count, seed=0):
    """Invented findings of every plain kind for the UAV theory, a fifth of them missing."""
    rng, lines = random.Random(seed), ["findings Invented"]
    for number in range(count):
        name = f"t{number}"
        said = [
            f"Height({name}) = {rng.uniform(0, 20000):.1f}",
            f"Velocity({name}) is {rng.choice(['very', 'somewhat', 'not'])} {rng.choice(['low', 'medium', 'high'])}",
            f"RCS({name}) likelihood {{tiny: {rng.random():.3f}, large: 0.5}}",
            f"RFV({name}) = {rng.choice(['agile', 'fixed'])}",
            f"RelativeMotion({name}) = {rng.choice(['Approach', 'Leave'])}",
            f"RelativeBearing({name}) degrees {{low: {rng.random():.3f}, high: 0.3}}",
        ]
        lines += [f"  Target: {name}", *(f"  {each}" for each in said if rng.random() < 0.8)]
    return "\n".join(lines) + "\n"


def uav(count):
    kb = fmebn.load(UAV)
    kb.load_text(targets(count))
    return kb


FLEET = """
entity Ship, Person, Sea, Report, Hour = ordered 0..3
relation crewOf(Person, Ship), sails(Ship, Sea)
fragment Watch(p: Person)
  Suspect(p): bool ~ 0.1
fragment Sky(z: Sea)
  Storm(z): bool ~ 0.3
fragment Crew(s: Ship, p: Person) where crewOf(p, s)
  Hostile(s): bool given Suspect(p)
    if any(p: Suspect) ~ 0.6
    else ~ 0.05
fragment Pace(s: Ship, z: Sea) where sails(s, z)
  Late(s): bool given Storm(z), Hostile(s)
    if any(z: Storm) ~ 1
    elif Hostile ~ 0.5
    else ~ 0.1
  Fined(s): bool given Late(s)
    if Late ~ 0.7
    else ~ 0.2
fragment Track(s: Ship, t: Hour)
  Loiters(t, s): bool given Hostile(s), Loiters(prev t, s) as Before
    initially ~ 0.2
    if Hostile and Before ~ 0.9
    else ~ 0.3
fragment Source(r: Report)
  About(r): Ship
fragment Sighting(r: Report, s: Ship) where known s = About(r)
  Armed(r): bool given Hostile(s)
    if Hostile ~ 0.8
    else ~ 0.1
findings Invented
"""


def fleet(*lines, ships=100):
    """Each line is stated for each ship, with its number for `#`, a truth value for `?` and 0 to 3 for `%`.

    A line that starts with `~` is stated for half of the ships.
    """
    rng = random.Random(1)
    said = [
        line.replace("#", str(n)).replace("?", rng.choice(["true", "false"])).replace("%", str(rng.randrange(4)))
        for n in range(ships)
        for line in ("Ship: s#", *lines)
        if not line.startswith("~") or rng.random() < 0.5
    ]
    return model(FLEET + "".join(f"  {line.lstrip('~')}\n" for line in dict.fromkeys(said) if line))
