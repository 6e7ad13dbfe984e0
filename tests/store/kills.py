"""Kills a writer at random moments, and checks what it leaves. Run as a module, this is the writer.

Edit number n sets every ship's speed to a function of n and adds the ship `n`, so a torn edit shows as a mix.
"""

import random
import subprocess
import sys
import time
from itertools import count

import fmebn
from tests.store.support import FLEET
from tests.support import ROOT

SHIPS = 40


def speed(number):
    return number % 4000 / 100


def write(directory):
    print("ready", flush=True)
    with fmebn.open(directory) as kb:
        kb.load_text(FLEET)
        for number in count(last_edit(kb) + 1):
            kb.observe(f"Ship: edit{number}", *(f"Speed(s{ship}) = {speed(number)}" for ship in range(SHIPS)))
            print(number, flush=True)


def last_edit(kb):
    """Return the number of the last edit, having checked that it and all before it are whole."""
    if kb.document().theory is None:
        return 0
    edits = sorted(int(name.removeprefix("edit")) for name in kb.entities("Ship") if name.startswith("edit"))
    assert edits == list(range(1, len(edits) + 1)), "an edit is missing"
    assert [each.evidence.value for each in kb.findings("Speed")] == [speed(len(edits))] * SHIPS * bool(edits), "torn"
    return len(edits)


def kill_writers(directory, rounds, seed=0):
    """Return the number of acknowledged edits. Some kills strike while the store is being made or opened."""
    rng, acknowledged = random.Random(seed), 0
    for number in range(rounds):
        command = [sys.executable, "-m", __name__, str(directory)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as writer:
            try:
                lines = [writer.stdout.readline() for _ in range(2 if number % 4 else 1)]
                time.sleep(rng.uniform(0.005, 0.08))
            finally:
                writer.kill()
            lines += writer.stdout.readlines()
        assert writer.returncode < 0, "the writer stopped by itself"
        acknowledged = max([acknowledged, *(int(line) for line in lines[1:] if line.endswith("\n"))])
        with fmebn.open(directory, read_only=number % 2 == 1) as kb:
            stored = last_edit(kb)
        assert acknowledged <= stored <= acknowledged + 1, "an acknowledged edit is lost"
        acknowledged = stored
    return acknowledged


if __name__ == "__main__":
    import fmebn.knowledge_base

    write(sys.argv[1])
