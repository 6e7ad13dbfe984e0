"""What is said about particular entities, and the documents that hold it beside a theory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from fmebn.errors import ModelError, Problem
from fmebn.ontology.evidence import Evidence
from fmebn.ontology.names import Atom
from fmebn.ontology.theory import Theory
from fmebn.ontology.values import Name, Value

if TYPE_CHECKING:
    from pyoxigraph import Triple

BASE = ""
"""The name of the scenario that always applies."""


@dataclass(frozen=True)
class Statement(Value):
    """One thing that a `findings` block says."""


@dataclass(frozen=True)
class Member(Statement):
    """An entity has a type, to a degree."""

    type: Name
    entity: Name
    degree: float = 1.0

    def __post_init__(self) -> None:
        _require_degree(self.degree, self)


@dataclass(frozen=True)
class Order(Statement):
    """All the entities of an ordered type, first to last."""

    type: Name
    entities: tuple[Name, ...]


@dataclass(frozen=True)
class Fact(Statement):
    """A relation holds between entities, to a degree."""

    relation: Name
    arguments: tuple[Name, ...]
    degree: float = 1.0

    def __post_init__(self) -> None:
        _require_degree(self.degree, self)


@dataclass(frozen=True)
class Finding(Statement):
    """An observation of a ground random variable."""

    variable: Name
    arguments: tuple[Name, ...]
    evidence: Evidence

    @property
    def atom(self) -> Atom:
        return Atom(self.variable, self.arguments)


@dataclass(frozen=True)
class Expectation(Statement):
    """The probability that a query should give, which `fmebn check` verifies."""

    event: Finding
    probability: float
    tolerance: float = 1e-4


@dataclass(frozen=True)
class Scenario(Value):
    """A named block of statements."""

    name: str
    statements: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Placement(Value):
    """Where the centre of a node stands in its fragment's diagram."""

    fragment: str
    node: str
    x: float
    y: float


class Document(NamedTuple):
    """The content of one or more files. `triples` are the user's own, and pass through untouched."""

    theory: Theory | None = None
    scenarios: tuple[Scenario, ...] = ()
    placements: tuple[Placement, ...] = ()
    triples: tuple["Triple", ...] = ()
    warnings: tuple[Problem, ...] = ()

    def statements(self) -> Iterator[Statement]:
        return (statement for scenario in self.scenarios for statement in scenario.statements)


def _require_degree(degree: float, statement: Statement) -> None:
    if not 0 <= degree <= 1:
        raise ModelError(f"a degree lies between 0 and 1, and {degree:g} does not", statement.at)
