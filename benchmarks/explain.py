"""Each analysis, small and large, in milliseconds and as a multiple of the plain query."""

from statistics import mode

import numpy as np

import fmebn
from benchmarks.approximation import typical
from benchmarks.timing import print_row, timed
from tests.support import EXAMPLES, SHARED, model

ANALYSES = "bel_star", "most_probable", "value_of_information", "explain", "sensitivity"
TRACK = """
entity Step = ordered 1..2000
fragment Track(t: Step)
  Moving(t): bool given Moving(prev t) as Before
    initially ~ 0.5
    if Before ~ 0.95
    else ~ 0.1
  Echo(t): bool given Moving(t)
    if Moving ~ 0.8
    else ~ 0.3
"""


def subjects():
    for label, file, atom in (
        ("air-id", "air-id/air-id.mebn", "Identity(a4)"),
        ("uav", "uav/uav.mebn", "Intention(aew)"),
        ("harbour", "harbour/harbour.mebn", "Threat(mar:aurora, 1)"),
    ):
        kb = fmebn.load(EXAMPLES / file)
        yield label, kb, kb.query, atom
    kb = fmebn.load(EXAMPLES / "harbour" / "harbour.mebn")
    kb.observe(*(f"crewOf(p{n}, big), Suspect(p{n}) likelihood {{true: {1 + n % 5}, false: 3}}" for n in range(1000)))
    yield "a crew of 1,000", kb, kb.query, "Hostile(big)"
    kb = model(TRACK)
    kb.observe(*(f"Echo({step}) = {'true' if step % 7 < 4 else 'false'}" for step in range(1, 2001)))
    yield "2,000 steps", kb, kb.query, "Moving(1000)"
    for name in ("alarm", "pigs", "munin"):
        network = fmebn.read_network(SHARED / "networks" / f"{name}.bif.gz")
        findings = typical(network, np.random.default_rng(0))
        analysis = fmebn.Analysis(network, findings)
        parts = analysis.case.parts(())
        largest = mode(parts.values())
        target = min(node for node, part in parts.items() if part == largest and network.name_of(node) not in findings)
        yield name, analysis, analysis.beliefs, network.name_of(target)


def main():
    fmebn.warm_up()
    print_row("Model", "query", *ANALYSES, header=True)
    for label, subject, query, atom in subjects():
        plain = min(timed(query, atom)[0] for _ in range(3))
        times = [timed(getattr(subject, name), atom)[0] for name in ANALYSES]
        print_row(label, f"{1e3 * plain:.2f}", *(f"{1e3 * each:.1f} ({each / plain:.0f}x)" for each in times))
