"""The store: what its size costs one query, how fast it loads, and 100 killed writers.

The ships are invented: each has one sailor, one finding on the sailor and two readings, which make ten triples.
`FMEBN_STORE_SHIPS=250000` loads 1,000,000 statements.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from tests.store.kills import kill_writers
from tests.support import EXAMPLES

HARBOUR = EXAMPLES / "harbour" / "harbour.mebn"
FEW, MANY = 100, int(os.environ.get("FMEBN_STORE_SHIPS", "100000"))
KILLS = 100


def statements(ships, seed=0):
    rng = random.Random(seed)
    for number in range(ships):
        yield from (f"crewOf(p{number}, s{number})", f"Suspect(p{number}) = false")
        yield from (f"Speed(s{number}, {hour}) = {rng.uniform(0, 40):.3f}" for hour in (1, 2))


def loaded(folder, ships, *, on_disk):
    """Return the seconds that loading a file takes, and the store."""
    (file := folder / "ships.mebn").write_text("findings\n" + "".join(f"  {each}\n" for each in statements(ships)))
    kb = fmebn.open(folder / f"{ships}.store") if on_disk else fmebn.load()
    return timed(kb.load, HARBOUR, file)[0], kb


def compare(work, runs, few, many):
    """Time a call on both stores in turn, for ships drawn at random so that no cache holds them."""
    rng = random.Random(0)
    pairs = [
        [timed(run, f"s{rng.randrange(ships)}")[0] for run, ships in ((few, FEW), (many, MANY))] for _ in range(runs)
    ]
    small, large = map(median, zip(*pairs, strict=True))
    print_row(work, f"{small * 1e3:.2f} ms", f"{large * 1e3:.2f} ms", f"{large / small:.2f}x")
    return small / large


def asking(kb):
    return lambda ship: kb.query(f"Threat({ship}, 2)")


def observing(kb):
    return lambda ship: kb.observe(f"Speed({ship}, 3) = 12")


def command(store):
    start = [sys.executable, "-m", "fmebn", "query", store, "-q"]
    return lambda ship: subprocess.run([*start, f"Threat({ship}, 2)"], check=True, capture_output=True)


def main():
    fmebn.warm_up()
    loads = []
    print_row("One ship", f"{FEW * 10:,} triples", f"{MANY * 10:,} triples", "Ratio", header=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for place in ("in memory", "on disk"):
            sizes = (FEW, MANY // 10, MANY)
            seconds, (few, middle, many) = zip(
                *(loaded(folder, n, on_disk=place == "on disk") for n in sizes), strict=True
            )
            loads.append(
                (
                    f"Load a file {place}",
                    *(f"{s / n / 4 * 1e6:.0f} µs" for s, n in zip(seconds[1:], sizes[1:], strict=True)),
                )
            )
            ratio = compare(f"Query {place}", 500, asking(few), asking(many))
            note_gap(f"one query {place}, small store against large", ratio, 1 / 1.5)
            compare(f"Observe {place}", 50, observing(few), observing(many))
            for kb in (few, middle, many):
                kb.close()
        ratio = compare("`fmebn query STORE`", 5, *(command(folder / f"{ships}.store") for ships in (FEW, MANY)))
        note_gap("fmebn query, small store against large", ratio, 1 / 1.5)
        print()
        print_row("For each statement", f"{MANY // 10 * 4:,} statements", f"{MANY * 4:,} statements", header=True)
        for row in loads:
            print_row(*row)
        print(f"\n{KILLS} writers killed: {kill_writers(folder / 'killed', KILLS):,} edits, none lost or torn")


if __name__ == "__main__":
    main()
