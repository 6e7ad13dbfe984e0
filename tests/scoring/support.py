"""Populations to score, and the comparison with single queries."""

import itertools
import random
import re

import pytest

import fmebn
from fmebn import FmebnError
from fmebn.ontology.names import Atom
from tests.oracle.theories import random_theory
from tests.support import EXAMPLES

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
