"""How each kind of value and each of its fields appear in RDF.

The mapping is derived from the dataclasses, so that reading and writing cannot drift apart. A value is a named
individual of the class of its name. A field of literals is a data property of its name, and any other field an
object property that starts with `has`. Members of a tuple carry an `fm:index`, since OWL tools lose RDF lists.
"""

from dataclasses import MISSING, fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from pyoxigraph import NamedNode

from fmebn.ontology import constraints, distributions, evidence, expressions, scales, statements, theory
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.ontology.values import Name, Value

CLASS_NAMES: dict[type[Value], str] = {
    theory.Theory: "FMTheory",
    theory.Fragment: "FMFrag",
    theory.Resident: "ResidentNode",
    theory.Parent: "InputNode",
    scales.Term: "FuzzyState",
    distributions.Rule: "FuzzyRule",
    expressions.Expression: "FMExpression",
}
PROPERTY_NAMES = {
    "fragments": "hasFMFrag",
    "residents": "hasResidentNode",
    "context": "hasContextNode",
    "variables": "hasOrdinaryVariable",
    "distribution": "hasProbDist",
    "initially": "hasInitialProbDist",
    "default": "hasDefaultProbDist",
    "terms": "hasFuzzyState",
    "branches": "hasBranch",
    "entries": "hasEntry",
    "entities": "hasEntity",
    "probabilities": "hasProbability",
    "shape": "membershipFunction",
}
ABSTRACT = (
    constraints.Constraint,
    evidence.Evidence,
    evidence.Vector,
    evidence.Stated,
    expressions.Argument,
    expressions.Expression,
    expressions.Quantified,
    distributions.Distribution,
    statements.Statement,
)


class Field(NamedTuple):
    """`kind` is a `Value` class, `Name`, or one of `str`, `float`, `int` and `bool`."""

    name: str
    predicate: NamedNode
    kind: Any
    many: bool
    default: Any

    @property
    def nests(self) -> bool:
        return isinstance(self.kind, type) and issubclass(self.kind, Value)


_fields: dict[type[Value], tuple[Field, ...]] = {}


def class_of(kind: type[Value]) -> NamedNode:
    return FM[CLASS_NAMES.get(kind, kind.__name__)]


@cache
def kinds() -> dict[NamedNode, type[Value]]:
    """Return every kind of value that can stand in a document, by its class."""
    found: list[type[Value]] = [Value]
    for kind in found:
        found += kind.__subclasses__()
    return {class_of(kind): kind for kind in found[1:] if kind not in ABSTRACT}


def fields_of(kind: type[Value]) -> tuple[Field, ...]:
    if kind not in _fields:
        _fields[kind] = _derive_fields(kind)
    return _fields[kind]


def _derive_fields(kind: type[Value]) -> tuple[Field, ...]:
    hints = get_type_hints(kind, include_extras=True)
    found = []
    for each in fields(kind):
        if not each.compare:
            continue
        hint = hints[each.name]
        many = get_origin(hint) is tuple
        if many or get_origin(hint) is UnionType:
            hint = next(argument for argument in get_args(hint) if argument is not NoneType)
        words = (each.name.removesuffix("s") if many else each.name).title().replace("_", "")
        literal = not many and hint in (str, float, int, bool)
        name = PROPERTY_NAMES.get(each.name) or (words[0].lower() + words[1:] if literal else f"has{words}")
        if each.name == "name" and hint == Name and kind is not expressions.Entity:
            name = "defines"
        found.append(Field(each.name, FM[name], hint, many, () if many and each.default is MISSING else each.default))
    return tuple(found)
