"""A catalogue of classes described by features, against which sightings are classified."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Feature(NamedTuple):
    """A property of classes, and the variable that holds the error between what is seen and what is catalogued.

    With `false_detections`, its values are positions along a line, of which any may go unseen, and so many seen ones
    may be false. Without, a class with several values has variants, and the one that fits best counts.
    """

    name: str
    variable: str
    false_detections: int | None


class Catalogue(NamedTuple):
    """`superclasses` has every class as a key. `values[feature][subject]` holds those of classes and sightings."""

    features: Sequence[Feature]
    superclasses: Mapping[str, Sequence[str]]
    values: Mapping[str, Mapping[str, Sequence[str]]]
