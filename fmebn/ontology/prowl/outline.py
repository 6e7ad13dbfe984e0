"""A PR-OWL theory as its file states it, before any convention is applied. Every version is read into this."""

from collections.abc import Mapping
from typing import NamedTuple

from pyoxigraph import Triple

from fmebn import limits
from fmebn.errors import Location, ModelError, Problem
from fmebn.ontology.statements import Finding

ABSURD = "absurd"
"""The state that PR-OWL 2 adds to every variable whose states are listed."""
WORLD = "theWorld"
"""UnBBayes cannot test a parent with no arguments, so on export such a variable gets this ordinary variable."""
MOST_TERMS = 200_000


class Call(NamedTuple):
    """A random variable or a built-in, applied to calls and to the names of ordinary variables or constants."""

    function: str
    arguments: tuple["Call | str", ...]


class OutlineResident(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    states: tuple[str, ...]
    entity_type: str
    parents: tuple[Call, ...]
    script: str
    note: str
    at: Location
    refusal: str = ""
    """Why it is not a discrete chance node, if it is not."""


class OutlineFragment(NamedTuple):
    name: str
    variables: dict[str, str]
    """The type of each ordinary variable."""
    context: Mapping[str, Call]
    residents: tuple[OutlineResident, ...]
    note: str
    inputs: Mapping[str, Call]
    """Like context nodes, input nodes go by the names that the `.ubf` knows them by."""


class Outline(NamedTuple):
    name: str
    source: str
    supertypes: dict[str, str]
    """Each entity type, with its supertype or the empty string."""
    entities: dict[str, list[str]]
    fragments: tuple[OutlineFragment, ...]
    note: str
    namespace: str = ""
    type_links: Mapping[str, str] = {}
    variable_links: Mapping[str, str] = {}
    spellings: Mapping[str, str] = {}
    """The real name behind each identifier that scripts use in its place."""
    findings: tuple[Finding, ...] = ()
    triples: tuple[Triple, ...] = ()
    warnings: tuple[Problem, ...] = ()


class Budget:
    """Stops the reading of formulas that contain themselves, or whose shared parts multiply."""

    def __init__(self, source: str) -> None:
        self.source, self.left = source, MOST_TERMS

    def spend(self, name: str, depth: int) -> None:
        self.left -= 1
        if depth > limits.NESTING or self.left < 0:
            raise ModelError(f"the formula {name} contains itself, or is far too large", Location(self.source))
