"""The axioms of the user's ontology that the reasoner follows, and a list of those that it does not.

Axioms are read outwards from the class or property in question, so a large ontology costs only what is used of it.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from pyoxigraph import Literal, NamedNode

from fmebn.errors import Problem, listing
from fmebn.ontology.rdf.vocabulary import OWL, RDF, RDFS
from fmebn.store.layout import Selection
from fmebn.store.quads import ANY, Graphs, Pair, Quads

T = TypeVar("T")
Subtypes = Mapping[NamedNode, Sequence[NamedNode]]

FOLLOWED = (
    RDFS.subClassOf,
    RDFS.subPropertyOf,
    OWL.equivalentClass,
    OWL.equivalentProperty,
    OWL.inverseOf,
    RDFS.domain,
    RDFS.range,
    RDF.type,
)
"""The predicates of the axioms that are followed. `rdf:type` makes a property symmetric or transitive."""

IGNORED: dict[str, tuple[NamedNode, NamedNode | None]] = {
    **{
        f"owl:{name}": (OWL[name], None)
        for name in (
            *("sameAs", "differentFrom", "disjointWith", "disjointUnionOf", "propertyDisjointWith", "hasKey"),
            *("propertyChainAxiom", "intersectionOf", "unionOf", "complementOf", "oneOf", "withRestrictions"),
        )
    },
    **{
        f"owl:{name}": (RDF.type, OWL[name])
        for name in (
            *("Restriction", "AllDifferent", "AllDisjointClasses", "AllDisjointProperties", "FunctionalProperty"),
            *("InverseFunctionalProperty", "ReflexiveProperty", "IrreflexiveProperty", "AsymmetricProperty"),
        )
    },
    "SWRL rule": (RDF.type, NamedNode("http://www.w3.org/2003/11/swrl#Imp")),
}
"""The predicate, and perhaps the object, by which each ignored construct is known."""


class Role(NamedTuple):
    """A property, read from subject to object or, if `inverted`, the other way."""

    property: Any
    inverted: bool = False


class Axioms:
    """Answers for the selected graphs. Each answer is remembered until an axiom may have changed.

    `subtypes` gives the classes that the theory puts below each class.
    """

    def __init__(self, quads: Quads, graphs: Graphs, subtypes: Subtypes) -> None:
        self.quads, self.graphs, self.subtypes = quads, graphs, subtypes
        self._known: dict[Hashable, Any] = {}
        self._any_version: Hashable = object()
        self._version: Hashable = None

    def version(self) -> Hashable:
        if (latest := self.quads.version(None)) != self._any_version:
            self._any_version = latest
            if (version := tuple(map(self.quads.version, FOLLOWED))) != self._version:
                self._version, self._known = version, {}
        return self._version

    def classes(self, top: NamedNode) -> frozenset[Any]:
        """Return a class, and all that are below or equivalent to it."""

        def step(classes: list[Any]) -> list[Any]:
            own = [below for each in classes for below in self.subtypes.get(each, ())]
            return own + self._subjects(RDFS.subClassOf, classes) + self._partners(OWL.equivalentClass, classes)

        return self._remembered(top, lambda: frozenset(_closure([top], step)))

    def roles(self, name: Any) -> Sequence[Role]:
        """Return the roles whose assertions are assertions of this property, itself first."""
        return self._remembered(("roles", name), lambda: _named(self._below([Role(name)])))

    def chains(self, name: NamedNode) -> Sequence[Role]:
        """Return the transitive roles whose chains are assertions of this property."""

        def find() -> list[Role]:
            below = self._below([Role(name)])
            return [role for role in below if self._having(OWL.TransitiveProperty, [role.property])]

        return self._remembered(("chains", name), find)

    def typing_roles(self, top: NamedNode) -> Sequence[Role]:
        """Return the roles that lead only from members of this class, by a domain or a range."""

        def find() -> list[Role]:
            classes = list(self.classes(top))
            domains, ranges = self._subjects(RDFS.domain, classes), self._subjects(RDFS.range, classes)
            return _named(self._below([*map(Role, domains), *(Role(each, True) for each in ranges)]))

        return self._remembered(("typing", top), find)

    def extended_classes(self) -> list[NamedNode]:
        """Return every class to which an axiom may add members."""
        above = [self._ends(each, ANY, objects=True) for each in (RDFS.subClassOf, RDFS.domain, RDFS.range)]
        return self._distinct(*above, self._both_ends(OWL.equivalentClass), self.subtypes)

    def extended_properties(self) -> list[NamedNode]:
        """Return every property to which an axiom may add assertions."""
        kinds = self._subjects(RDF.type, [OWL.SymmetricProperty, OWL.TransitiveProperty])
        paired = map(self._both_ends, (OWL.equivalentProperty, OWL.inverseOf))
        return self._distinct(kinds, self._ends(RDFS.subPropertyOf, ANY, objects=True), *paired)

    @staticmethod
    def _distinct(*groups: Iterable[Any]) -> list[NamedNode]:
        return list({node: None for group in groups for node in group if isinstance(node, NamedNode)})

    def _below(self, tops: Iterable[Role]) -> list[Role]:
        def step(roles: list[Role]) -> Iterable[Role]:
            for inverted in {role.inverted for role in roles}:
                names = [role.property for role in roles if role.inverted == inverted]
                along = (*self._subjects(RDFS.subPropertyOf, names), *self._partners(OWL.equivalentProperty, names))
                against = (*self._partners(OWL.inverseOf, names), *self._having(OWL.SymmetricProperty, names))
                yield from (Role(each, inverted) for each in along)
                yield from (Role(each, not inverted) for each in against)

        return _closure(tops, step)

    def _ends(self, predicate: NamedNode, pairs: Sequence[Pair], *, objects: bool = False) -> list[Any]:
        found = (quad for quads in self.quads.match(predicate, pairs, self.graphs) for quad in quads)
        return [quad.object if objects else quad.subject for quad in found if not isinstance(quad.object, Literal)]

    def _both_ends(self, predicate: NamedNode) -> list[Any]:
        return self._ends(predicate, ANY) + self._ends(predicate, ANY, objects=True)

    def _subjects(self, predicate: NamedNode, objects: Sequence[Any]) -> list[Any]:
        return self._ends(predicate, [(None, each) for each in objects])

    def _partners(self, predicate: NamedNode, nodes: Sequence[Any]) -> list[Any]:
        return self._subjects(predicate, nodes) + self._ends(predicate, [(each, None) for each in nodes], objects=True)

    def _having(self, kind: NamedNode, nodes: Sequence[Any]) -> list[Any]:
        return self._ends(RDF.type, [(each, kind) for each in nodes])

    def _remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        self.version()
        if (found := self._known.get(key)) is None:
            found = self._known[key] = compute()
        return found


def _closure(start: Iterable[T], step: Callable[[list[T]], Iterable[T]]) -> list[T]:
    found = dict.fromkeys(start)
    fresh = list(found)
    while fresh:
        fresh = [each for each in dict.fromkeys(step(fresh)) if each not in found]
        found.update(dict.fromkeys(fresh))
    return list(found)


def _named(roles: list[Role]) -> list[Role]:
    """An anonymous property, such as `[owl:inverseOf :p]`, passes axioms on but has no assertions."""
    return [role for role in roles if isinstance(role.property, NamedNode)]


def ignored_axioms(quads: Quads) -> list[Problem]:
    """Return one warning for each kind of OWL construct that the store holds and the reasoner does not follow."""
    problems = []
    for construct, (predicate, term) in IGNORED.items():
        if found := quads.match(predicate, [(None, term)], Selection())[0]:
            about = sorted({str(quad.subject) for quad in found if isinstance(quad.subject, NamedNode)})
            uses = f"{len(found):,} use{'s' * (len(found) > 1)}" + (f", on {listing(about, 3)}" if about else "")
            problems.append(Problem(f"the reasoner ignores {construct} ({uses})", fatal=False))
    return problems
