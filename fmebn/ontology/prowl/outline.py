"""A PR-OWL theory as its file states it, before any convention is applied. Every version is read into this."""

from typing import NamedTuple

from fmebn.errors import Location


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


class OutlineFragment(NamedTuple):
    name: str
    variables: dict[str, str]
    """The type of each ordinary variable."""
    context: tuple[Call, ...]
    residents: tuple[OutlineResident, ...]
    note: str


class Outline(NamedTuple):
    name: str
    source: str
    supertypes: dict[str, str]
    """Each entity type, with its supertype or the empty string."""
    entities: dict[str, list[str]]
    fragments: tuple[OutlineFragment, ...]
    note: str
