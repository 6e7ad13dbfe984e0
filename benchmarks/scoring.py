"""One variable for every entity, against only reading their triples, and against single queries.

All findings are invented. Each measurement has a process of its own, so that its peak memory is its own.
Set FMEBN_BENCH_MILLION=1 to add a million targets, which takes some minutes and 2 GB of disk.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pyoxigraph
from pyoxigraph import Quad

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from fmebn.ontology.evidence import Likelihood, Reading, State, Weight, Word, Words
from fmebn.ontology.names import Atom
from fmebn.ontology.rdf.vocabulary import RDF
from fmebn.store.evidence import evidence_term
from fmebn.store.layout import Terms, scenario_graph

EXAMPLES = Path(__file__).parent.parent / "examples"
SEEN = ["Velocity", "Height", "RCS", "RFV", "RelativeVelocity", "RelativeHeight", "RelativeDistance", "RelativeBearing"]
GRAPH = scenario_graph("")


def sighting(rng, domain):
    """A reading where there is a scale; otherwise a state, with an adverb or without."""
    if domain.scale:
        return Reading(rng.uniform(domain.scale.low, domain.scale.high))
    state, adverb = rng.choice(domain.states), rng.choice(["", "", "very", "comparatively"])
    return Words((Word(state, adverb),)) if adverb else State(state)


def vector(rng, domain):
    return Likelihood(tuple(Weight(state, rng.random()) for state in domain.states))


def build(directory, count, draw):
    """Fill a store with targets that have eight findings each, a twentieth of them missing."""
    with fmebn.open(directory) as kb:
        kb.load_text((EXAMPLES / "uav" / "uav.mebn").read_text(encoding="utf-8").partition("\nfindings")[0])
        terms, rng = Terms(kb.theory), random.Random(0)

    def quads():
        known = {}
        for number in range(count):
            node = terms.node(f"t{number}")
            yield Quad(node, RDF.type, terms.classes["Target"], GRAPH)
            for name in (name for name in SEEN if rng.random() < 0.95):
                if (term := known.get((name, evidence := draw(rng, terms.theory.domains[name])))) is None:
                    term, description = evidence_term(terms, name, evidence)
                    yield from (Quad(*triple, GRAPH) for triple in description)
                    if isinstance(evidence, State | Words):
                        known[name, evidence] = term
                yield Quad(node, terms.properties[name], term, GRAPH)

    store = pyoxigraph.Store(directory)
    store.bulk_extend(quads())
    store.optimize()


def read(directory):
    """The yardstick: one pass over the targets' triples, which does nothing with them."""
    store = pyoxigraph.Store.read_only(directory)
    return timed(lambda: sum(1 for _ in store.quads_for_pattern(None, None, None, GRAPH)))


def score(directory):
    fmebn.warm_up()
    with fmebn.load(directory) as kb:
        forecast = kb.forecast("Intention")
        seconds, scores = timed(kb.score, "Intention")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        assert not scores.errors
        for name in random.Random(0).sample(list(scores), 100):
            single = kb.query(f"Intention({name})")
            assert max(abs(single[state] - scores[name][state]) for state in single) < 1e-12
        return seconds, peak, forecast


def alone(work, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def against_reading():
    print_row(
        "Targets",
        "Findings",
        "Triples",
        "Reading",
        "`kb.score`",
        "Ratio",
        "Peak",
        "Dry run says",
        "Command, to CSV",
        header=True,
    )
    cases = [
        (100_000, sighting, 2),
        (20_000, vector, 2),
        *[(1_000_000, sighting, 4)] * ("FMEBN_BENCH_MILLION" in os.environ),
    ]
    for count, draw, gigabytes in cases:
        with tempfile.TemporaryDirectory() as scratch:
            alone(build, directory := f"{scratch}/store", count, draw)
            (reading, triples), (scoring, peak, forecast) = alone(read, directory), alone(score, directory)
            command = [
                sys.executable,
                "-m",
                "fmebn",
                "score",
                directory,
                "--node",
                "Intention",
                "-o",
                f"{scratch}/out.csv",
            ]
            whole, _ = timed(lambda own: subprocess.run(own, check=True, capture_output=True), command)
        kind = "readings, states, words" if draw is sighting else "vectors, no two alike"
        figures = f"{reading:.2f} s", f"{scoring:.2f} s", f"{scoring / reading:.2f}x", f"{peak / 1e9:.2f} GB"
        print_row(
            f"{count:,}",
            kind,
            f"{triples:,}",
            *figures,
            f"{forecast.seconds:.1f} s, {forecast.memory / 1e9:.2f} GB",
            f"{whole:.2f} s",
        )
        note_gap(f"scoring {count:,} targets within 3x their reading", 3 * reading / scoring, 1)
        note_gap(f"scoring {count:,} targets in {gigabytes} GB", gigabytes * 1e9 / peak, 1)


def harbour(count, crew):
    """Ships with a speed at two hours, and the people that `crew` gives each."""
    kb, rng = fmebn.load(EXAMPLES / "harbour" / "harbour.mebn").within([]), random.Random(0)
    lines = [f"Speed(s{n}, {hour}) = {rng.uniform(0, 40):.1f}" for n in range(count) for hour in (0, 1)]
    lines += [f"crewOf({person}, s{n}){degree}" for n in range(count) for person, degree in crew(rng, n)]
    kb.load_text("findings\n  " + "\n  ".join(lines))
    return kb


def against_single_queries(count=10_000):
    def uav():
        with tempfile.TemporaryDirectory() as directory:
            build(directory, count, sighting)
            with fmebn.open(directory) as stored:
                kb = fmebn.load()
                kb.add_document(stored.document())
        return kb, "Intention", "t"

    def ships(crew):
        return harbour(count, crew), "Hostile", "s"

    cases = {
        "UAV targets": uav,
        "Ships with crews of 0 to 4": lambda: ships(
            lambda rng, n: [(f"p{n}_{k}", "") for k in range(rng.randrange(5))]
        ),
        "Ships coupled in hundreds": lambda: ships(lambda _, n: [(f"p{n}", ""), (f"owner{n % (count // 100)}", "")]),
        "Ships, no two of one shape": lambda: ships(lambda rng, n: [(f"p{n}", f" to {rng.random():.6f}")]),
    }
    print_row(f"{count:,} entities in memory", "Single queries", "`kb.query_each`", "Speed-up", header=True)
    for name, make in cases.items():
        kb, variable, prefix = make()
        atoms = [Atom(variable, (f"{prefix}{number}",)) for number in range(count)]
        together, results = timed(kb.query_each, atoms)
        apart, singles = timed(list, map(kb.query, atoms[::50]))
        assert all(abs(one[s] - each[s]) < 1e-9 for one, each in zip(singles, results[::50], strict=True) for s in one)
        print_row(name, f"{50 * apart:.2f} s, from every 50th", f"{together:.2f} s", f"{50 * apart / together:.1f}x")
        if "no two" not in name:
            note_gap(f"{name}, against single queries", 50 * apart / together, 10)


def main():
    fmebn.warm_up()
    against_reading()
    print()
    against_single_queries()


if __name__ == "__main__":
    main()
