"""SPARQL against single queries, through each interface, and the import of tables.

FMEBN_BENCH_ROWS sets the size of the largest table (default 100000). The ships and their reports are invented.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import urlopen

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from fmebn.bundled import example
from fmebn.tabular.writing import csv_text

MODEL = example("harbour").sources[0]
COMMAND = [sys.executable, "-m", "fmebn"]
EVERY = "SELECT ?s (fm:probability(:Hostile, true, ?s) AS ?p) { ?s a :Ship } ORDER BY DESC(?p)"
ONE = "SELECT (fm:probability(:Hostile, true, ?s) AS ?p) {{ :p{0} :crewOf ?s . ?s a :Ship }}"


def tables(ships, folder):
    """Write one crew member and three hours of speeds for each ship."""
    rng, crews, tracks = random.Random(0), Path(folder, "crews.csv"), Path(folder, "tracks.csv")
    people = ((f"p{n}", f"s{n}", rng.choice(["", "", "no", "yes"])) for n in range(ships))
    speeds = ((f"s{n}", hour, round(rng.uniform(0, 30), 1)) for n in range(ships) for hour in range(3))
    crews.write_text(csv_text(["Person", "crewOf", "Suspect"], people), newline="")
    tracks.write_text(csv_text(["Ship", "Hour", "Speed"], speeds), newline="")
    return crews, tracks


@contextmanager
def endpoint(store, command=COMMAND):
    with subprocess.Popen([*command, "serve", store, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+/sparql", server.stderr.readline())[0]
            yield lambda text: json.load(urlopen(f"{url}?{urlencode({'query': text})}"))
        finally:
            server.terminate()


def each_of_a_hundred(ask, ships):
    """Return the mean milliseconds of a query about one ship."""
    ask(ONE.format(0))
    return 10 * timed(lambda: [ask(ONE.format(n % ships)) for n in range(1, 101)])[0]


def queries(ships):
    with tempfile.TemporaryDirectory() as folder:
        with fmebn.open(store := Path(folder, "store")) as kb:
            kb.load(MODEL, *tables(ships, folder))
        with fmebn.load(store) as kb:
            names = kb.entities("Ship")
            single, expected = timed(lambda: {name: kb.query(f"Hostile({name})")["true"] for name in names})
        times = []
        for _ in range(3):  # Each time on a store just opened, so that nothing is cached.
            with fmebn.load(store) as kb:
                one = each_of_a_hundred(kb.sparql, ships)
                seconds, result = timed(kb.sparql, EVERY)
                times.append(seconds)
        python = median(times)
        assert len(result) == len(names) and all(abs(row["p"] - expected[row["s"]]) < 1e-9 for row in result)

        def command(text):
            return timed(
                lambda: subprocess.run([*COMMAND, "sparql", store, "-q", text], check=True, capture_output=True)
            )[0]

        rows = [("Python", one, python), ("command line", 1000 * command(ONE.format(0)), command(EVERY))]
        with endpoint(store) as ask:
            one = each_of_a_hundred(ask, ships)
            rows += [(name, one, timed(lambda: ask(EVERY))[0]) for name in ("HTTP, first", "HTTP, again")]
    print_row(f"{ships:,}", "`kb.query`, one by one", f"{1000 * single / len(names):.2f}", f"{single:.3f}", "1")
    for name, one, every in rows:
        print_row(f"{ships:,}", name, f"{one:.2f}", f"{every:.3f}", f"{single / every:.2f}")
    return single / python


def loading(rows):
    with tempfile.TemporaryDirectory() as folder:
        _, tracks = tables(rows // 3, folder)
        memory = timed(lambda: fmebn.load(MODEL, tracks))[0]
        disk = timed(
            lambda: subprocess.run(
                [*COMMAND, "load", Path(folder, "store"), MODEL, tracks], check=True, capture_output=True
            )
        )[0]
    print_row(f"{rows:,}", f"{memory:.2f}", f"{1e6 * memory / rows:.0f}", f"{disk:.2f}")
    return memory / rows


def main():
    fmebn.warm_up()
    print_row("Ships", "Interface", "One ship (ms)", "All ships (s)", "Times faster than one by one", header=True)
    queries(100)
    note_gap("fm:probability over 10,000 ships, against single queries", queries(10_000), 10)
    print()
    print_row("Rows of CSV", "Into memory (s)", "µs a row", "`fmebn load` (s)", header=True)
    most = int(os.environ.get("FMEBN_BENCH_ROWS", 100_000))
    _, small, large = map(loading, (100, most // 10, most))
    note_gap("table import: the cost of a row at a tenth of the size, against the full size", small / large, 0.67)
