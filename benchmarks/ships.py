"""Classifying invented ships: time against the size of the fleet, and accuracy on noisy sightings."""

import random
import tempfile
from pathlib import Path
from statistics import fmean, median

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from examples.ships import generate
from tests.support import EXAMPLES

TRIALS = 500


def loaded(classes):
    superclasses, ships = generate.fleet(classes)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "fleet.ttl")).write_text(generate.turtle(superclasses, ships))
        return fmebn.load(EXAMPLES / "ships" / "ships.mebn", path), ships


def speed():
    print_row("Classes", "First call ms", "Warm ms", "Warm µs a class", header=True)
    warm = {}
    for classes in (640, 2_500, 10_000):
        (kb, ships), rng = loaded(classes), random.Random(0)
        sightings = [generate.sighting(ship, 15, rng) for ship in rng.sample(list(ships.values()), 10)]
        first, *later = (timed(kb.classify, each)[0] for each in sightings)
        warm[classes] = seconds = median(later)
        print_row(f"{classes:,}", f"{1e3 * first:.0f}", f"{1e3 * seconds:.1f}", f"{1e6 * seconds / classes:.1f}")
    note_gap("ranking 640 classes within 0.1 s", 0.1 / warm[640], 1)
    note_gap("ranking 10,000 classes in linear time", warm[640] / 640 / (warm[10_000] / 10_000), 1)


def accuracy():
    kb, ships = loaded(640)
    print_row("Ship", "Features seen", "Top 1", "Top 5", "Something else", "Poor fit", header=True)

    def measure(label, features, altered, known=True):
        rng = random.Random(1)
        names = rng.choices(list(ships), k=TRIALS)
        results = [kb.classify(generate.sighting(altered(ships[name], rng), features, rng)) for name in names]
        ranks = [list(result).index(name) for name, result in zip(names, results, strict=True)]
        tops = [f"{fmean(rank < top for rank in ranks):.1%}" if known else "" for top in (1, 5)]
        flags = [fmean(each.something_else for each in results), fmean(bool(each.misfits) for each in results)]
        print_row(label, features, *tops, *(f"{share:.1%}" for share in flags))

    for features in (15, 10, 5):
        measure("catalogued", features, lambda ship, _: ship)
    measure("one mast more or fewer", 15, lambda ship, _: ship | {"masts": abs(ship["masts"] - 1)})
    for features in (15, 10, 5):
        measure("unknown, of a new design", features, lambda _, rng: generate.design(rng), known=False)
    measure("unknown, related to a class", 15, lambda ship, rng: generate.relative(ship, 0.3, rng), known=False)


def main():
    fmebn.warm_up()
    speed()
    print()
    accuracy()
