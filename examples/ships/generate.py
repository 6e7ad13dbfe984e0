"""Invents a large fleet for ships.mebn, and noisy sightings of it. None of these ships exists.

    python generate.py --classes 640 --seed 0 > big-fleet.ttl

Classes come in families of eight and families in types of eight, and relatives look alike, as real ships do.
"""

import argparse
import random

BRANCHES = 8
# For each measure: its range, and the standard deviation of an observer's error.
MEASURES = {
    "length": (60, 220, 3.0),
    "beam": (8, 30, 0.6),
    "mastHeight": (15, 45, 1.5),
    "bridgeAt": (20, 80, 2.5),
    "funnelAt": (40, 90, 2.5),
}
COUNTS = {"masts": 4, "funnels": 3, "turrets": 4, "launchers": 4, "radars": 5, "boats": 4}
SHAPES = {"bow": ["raked", "clipper", "plumb"], "stern": ["transom", "cruiser", "canoe"], "helideck": ["true", "false"]}
MISTAKEN = 0.03
"""The chance that a count is out by one, or that a shape is taken for another."""
LIT, HATCH = 0.6, 0.3
"""The chance that a porthole is lit, and that a hatch is taken for one."""


def design(rng):
    """Return the fifteen features of a ship that is related to no other."""
    ship = {name: round(rng.uniform(low, high), 1) for name, (low, high, _) in MEASURES.items()}
    ship |= {name: rng.randint(0, most) for name, most in COUNTS.items()}
    ship |= {name: rng.choice(shapes) for name, shapes in SHAPES.items()}
    return ship | {"porthole": sorted(rng.sample(range(5, 100, 5), rng.randint(2, 6)))}


def relative(ship, change, rng):
    """Return a ship in which each feature is new with the chance `change`, and each measure drifts."""
    fresh = design(rng)
    result = {name: fresh[name] if rng.random() < change else value for name, value in ship.items()}
    return result | {name: round(rng.gauss(result[name], noise), 1) for name, (_, _, noise) in MEASURES.items()}


def fleet(classes=640, seed=0):
    """Return the superclass of every class, and the features of those at the bottom."""
    rng, superclasses, ships = random.Random(seed), {}, {}
    for number in range(classes):
        family, kind = f"Family{number // BRANCHES}", f"Type{number // BRANCHES**2}"
        if kind not in superclasses:
            superclasses[kind], kind_ship = "Ship", design(rng)
        if family not in superclasses:
            superclasses[family], family_ship = kind, relative(kind_ship, 0.5, rng)
        superclasses[f"Class{number}"], ships[f"Class{number}"] = family, relative(family_ship, 0.2, rng)
    return superclasses, ships


def sighting(ship, features, rng):
    """Return what an observer reports of so many of a ship's features."""
    seen = {name: rng.gauss(ship[name], noise) for name, (_, _, noise) in MEASURES.items()}
    for name in COUNTS:
        seen[name] = abs(ship[name] + rng.choice([-1, 1])) if rng.random() < MISTAKEN else ship[name]
    for name, shapes in SHAPES.items():
        seen[name] = (
            rng.choice([each for each in shapes if each != ship[name]]) if rng.random() < MISTAKEN else ship[name]
        )
    seen["porthole"] = [rng.gauss(position, 2) for position in ship["porthole"] if rng.random() < LIT]
    seen["porthole"] += [rng.uniform(0, 100)] if rng.random() < HATCH else []
    return {name: seen[name] for name in rng.sample(sorted(seen), features)}


def turtle(superclasses, ships):
    def objects(value):
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return f":{value}" if isinstance(value, str) and value not in ("true", "false") else value

    lines = [
        "# An invented fleet.",
        "@prefix : <https://example.org/ships#> .",
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .",
    ]
    for name, superclass in superclasses.items():
        features = "".join(f" ; :{feature} {objects(value)}" for feature, value in ships.get(name, {}).items())
        lines.append(f":{name} rdfs:subClassOf :{superclass}{features} .")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--classes", type=int, default=640)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(turtle(*fleet(options.classes, options.seed)), end="")
