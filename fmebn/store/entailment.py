"""What follows from the stored triples by the ontology's axioms, worked out only for the terms that are asked about.

Degrees follow max-min: a chain is as strong as its weakest link, and the strongest derivation counts. A degree that is
stated for the very triple in question always stands.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from pyoxigraph import Literal, NamedNode, Quad, Triple

from fmebn.errors import ModelError
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF
from fmebn.store.axioms import Axioms, Role, Subtypes
from fmebn.store.layout import degree_node, ledger_node
from fmebn.store.ledger import described
from fmebn.store.quads import ANY, Graphs, Pair, Quads
from fmebn.store.scans import distinct_nodes

T = TypeVar("T")

Edge = tuple[Any, Any, T]
"""A subject, an object, and what stands behind them."""

GRADED = FM.subject, FM.predicate, FM.object
DENIED = OWL.sourceIndividual, OWL.assertionProperty, OWL.targetIndividual
"""How a degree's node, and a negative assertion, name the triple that they are about."""
FEW = 256
"""So many members are found sooner by look-ups than by a query."""


class Entailment:
    """Each look-up takes many pairs or nodes, and returns a list that runs parallel to them."""

    def __init__(self, quads: Quads, graphs: Graphs, subtypes: Subtypes) -> None:
        self.quads, self.graphs, self.axioms = quads, graphs, Axioms(quads, graphs, subtypes)
        self._occurs: dict[Hashable, tuple[Hashable, bool]] = {}

    def occurs(self, predicate: NamedNode, term: Any = None) -> bool:
        """Whether any triple has this predicate, and this object."""
        version = self.quads.version(predicate)
        if (known := self._occurs.get((predicate, term))) is None or known[0] != version:
            found = bool(self.quads.match(predicate, [(None, term)], self.graphs, 1)[0])
            known = self._occurs[predicate, term] = version, found
        return known[1]

    def property_version(self, name: NamedNode) -> Hashable:
        """Return a token that changes whenever what follows about a property may."""
        roles, version = self.axioms.roles(name), self.quads.version
        stated = (version(each) for each in (FM.degree, OWL.assertionProperty, *(role.property for role in roles)))
        return *roles, *self.axioms.chains(name), *stated

    def class_version(self, top: NamedNode) -> Hashable:
        version = self.quads.version
        return self.axioms.version(), version(FM.degree), *(version(r.property) for r in self.axioms.typing_roles(top))

    def assertions(self, name: NamedNode, pairs: Sequence[Pair]) -> list[list[Edge[Quad]]]:
        """Return what follows from single quads, each with that quad. Chains are left out."""
        return _joined([self._stated(role, pairs) for role in self.axioms.roles(name)])

    def degrees(self, name: NamedNode, pairs: Sequence[Pair]) -> list[list[Edge[float]]]:
        """Return all that follows, each with its degree, which is above 0. An edge may be repeated."""
        found = self._links(name, pairs)
        if chains := self.axioms.chains(name):
            found = self._overruled(name, _strongest(_joined([found, *(self._chained(r, pairs) for r in chains)])))
        return found

    def reified(
        self, naming: Sequence[NamedNode], name: NamedNode, pairs: Sequence[Pair]
    ) -> list[list[Edge[list[Quad]]]]:
        """Return the triples that nodes name by `GRADED` or `DENIED`, each with its node's quads in one graph."""
        result: list[list[Edge[list[Quad]]]] = [[] for _ in pairs]
        if not self.occurs(naming[1], name):
            return result
        by_place = defaultdict(list)
        for edges, (subject, term) in zip(result, pairs, strict=True):
            place, key = (0, subject) if subject is not None else (2, term) if term is not None else (1, name)
            by_place[place].append((key, term, edges))
        for place, wanted in by_place.items():
            heads = self.quads.match(naming[place], [(None, key) for key, *_ in wanted], self.graphs)
            found = iter(self.quads.match(None, [(head.subject, None) for own in heads for head in own], self.graphs))
            for (_, term, edges), own in zip(wanted, heads, strict=True):
                for head in own:
                    quads = [quad for quad in next(found) if quad.graph_name == head.graph_name]
                    first, middle, last = map({quad.predicate: quad.object for quad in quads}.get, naming)
                    if middle == name and None not in (first, last) and term in (None, last):
                        edges.append((first, last, quads))
        return result

    def memberships(self, top: NamedNode, nodes: Sequence[Any]) -> list[float | None]:
        """Return each node's degree in a class, or None if nothing says that it is a member."""
        classes = self.axioms.classes(top)
        typed = self.quads.match(RDF.type, [(node, None) for node in nodes], self.graphs)
        result: list[float | None] = [None] * len(nodes)
        for number, quads in enumerate(typed):
            for quad in quads:
                if quad.object in classes:
                    result[number] = 1.0
        if self.occurs(FM.predicate, RDF.type):
            graded = self.quads.match(FM.subject, [(None, node) for node in nodes], self.graphs)
            numbers = [number for number, quads in enumerate(graded) if quads]
            asked = [Triple(nodes[number], RDF.type, kind) for number in numbers for kind in classes]
            stated = iter(self.stated_degrees(asked))
            for number in numbers:
                degrees = {quad.object: 1.0 for quad in typed[number] if quad.object in classes}
                given = {kind: degree for kind in classes if (degree := next(stated)) is not None}
                result[number] = given.get(top, max((degrees | given).values(), default=None))
        for role in self.axioms.typing_roles(top):
            open_ = [number for number, degree in enumerate(result) if degree is None]
            for number, edges in zip(open_, self._stated(role, [(nodes[n], None) for n in open_], 1), strict=True):
                result[number] = 1.0 if edges else None
        return result

    def members(self, top: NamedNode, limit: int | None = None) -> dict[Any, float]:
        """Return the named members of a class with their degrees: all, or at least `limit` of them."""
        groups = self._candidates(top, limit)
        found = {node: 1.0 for group in groups for node in group if isinstance(node, NamedNode)}
        if self.occurs(FM.predicate, RDF.type):
            degrees = self.memberships(top, list(found))
            found = {node: degree for node, degree in zip(found, degrees, strict=True) if degree}
        if limit and len(found) < limit and any(len(group) >= limit for group in groups):
            return self.members(top, 4 * limit)
        return found

    def _candidates(self, top: NamedNode, limit: int | None) -> list[list[Any]]:
        """Return groups of nodes that something puts in a class. A group of `limit` or more may be cut short."""
        classes, roles = self.axioms.classes(top), self.axioms.typing_roles(top)
        is_long = not limit or limit > FEW
        if is_long and (nodes := distinct_nodes(self.quads, classes, roles, self.graphs, limit)) is not None:
            return [nodes]
        matched = self.quads.match(RDF.type, [(None, kind) for kind in classes], self.graphs, limit)
        groups: list[list[Any]] = [[quad.subject for quad in quads] for quads in matched]
        for role in roles:
            quads = self.quads.match(role.property, ANY, self.graphs, limit)[0]
            groups.append([quad.object if role.inverted else quad.subject for quad in quads])
        return groups

    def stated_degrees(self, triples: Sequence[Triple]) -> list[float | None]:
        """Return the degree stated for each triple, or None where there is none."""
        result = []
        found = self.quads.match(FM.degree, [(degree_node(triple), None) for triple in triples], self.graphs)
        for triple, quads in zip(triples, found, strict=True):
            degrees = sorted({degree_in([quad]) for quad in quads})
            if len(degrees) > 1:
                graphs = [quad.graph_name for quad in quads]
                places = " and ".join(described(self.quads, ledger_node(triple, graph), graph) for graph in graphs)
                raise ModelError(f"{triple} has the degrees {degrees}, from {places}; choose one scenario")
            result.append(degrees[0] if degrees else None)
        return result

    def _stated(self, role: Role, pairs: Sequence[Pair], limit: int | None = None) -> list[list[Edge[Quad]]]:
        if not role.inverted:
            found = self.quads.match(role.property, pairs, self.graphs, limit)
            return [[(quad.subject, quad.object, quad) for quad in quads] for quads in found]
        turned = [(term, subject) for subject, term in pairs if not isinstance(term, Literal)]
        each = iter(self.quads.match(role.property, turned, self.graphs, limit))
        return [
            []
            if isinstance(term, Literal)
            else [(quad.object, quad.subject, quad) for quad in next(each) if not isinstance(quad.object, Literal)]
            for _, term in pairs
        ]

    def _links(self, name: Any, pairs: Sequence[Pair]) -> list[list[Edge[float]]]:
        """Return the `assertions` with their degrees."""
        roles = self.axioms.roles(name)
        found = self.assertions(name, pairs) if roles else [[] for _ in pairs]
        if not any(self.occurs(FM.predicate, role.property) for role in roles):
            return [[(subject, term, 1.0) for subject, term, _ in edges] for edges in found]
        stated = iter(self.stated_degrees([quad.triple for edges in found for *_, quad in edges]))
        graded = _strongest([[(s, o, 1.0 if (d := next(stated)) is None else d) for s, o, _ in e] for e in found])
        return self._overruled(name, graded) if roles != [Role(name)] else graded

    def _overruled(self, name: Any, found: list[list[Edge[float]]]) -> list[list[Edge[float]]]:
        if not self.occurs(FM.predicate, name):
            return found
        stated = iter(self.stated_degrees([Triple(s, name, o) for edges in found for s, o, _ in edges]))
        return _strongest([[(s, o, old if (d := next(stated)) is None else d) for s, o, old in e] for e in found])

    def _chained(self, role: Role, pairs: Sequence[Pair]) -> list[list[Edge[float]]]:
        """Return the transitive closure of a role, explored from the end that each pair gives."""
        if role.inverted:
            turned = self._chained(Role(role.property), [(term, subject) for subject, term in pairs])
            return [[(term, subject, degree) for subject, term, degree in edges] for edges in turned]

        def steps(nodes: list[Any], forwards: bool) -> list[list[tuple[Any, float]]]:
            found = self._links(role.property, [(node, None) if forwards else (None, node) for node in nodes])
            return [
                [(edge[forwards], edge[2]) for edge in edges if not isinstance(edge[1], Literal)] for edges in found
            ]

        usable = [pair for pair in pairs if not any(isinstance(end, Literal) for end in pair)]
        every = {edge[0] for edge in self._links(role.property, ANY)[0]} if (None, None) in usable else ()
        after = _reached({*every, *(s for s, _ in usable if s is not None)}, lambda nodes: steps(nodes, True))
        before = _reached({o for s, o in usable if s is None and o is not None}, lambda nodes: steps(nodes, False))

        def edges(subject: Any, term: Any) -> list[Edge[float]]:
            if term is None:
                starts = every if subject is None else [subject]
                return [(start, end, degree) for start in starts for end, degree in after.get(start, {}).items()]
            if subject is None:
                return [(start, term, degree) for start, degree in before.get(term, {}).items()]
            return [(subject, term, degree)] if (degree := after.get(subject, {}).get(term, 0.0)) else []

        return [edges(*pair) for pair in pairs]


def degree_in(description: Iterable[Quad]) -> float:
    """Read the degree among the quads of a degree's node."""
    term: Any = next((quad.object for quad in description if quad.predicate == FM.degree), Literal(1))
    try:
        if 0 <= (degree := float(term.value)) <= 1:
            return degree
    except ValueError:
        pass
    raise ModelError(f"the store holds the degree {term}, which is not a number between 0 and 1")


def _joined(parts: list[list[list[T]]]) -> list[list[T]]:
    return parts[0] if len(parts) == 1 else [[x for each in row for x in each] for row in zip(*parts, strict=True)]


def _strongest(found: list[list[Edge[float]]]) -> list[list[Edge[float]]]:
    """Keep the highest degree of each edge, and drop those of degree 0."""
    result = []
    for edges in found:
        best: dict[Pair, float] = defaultdict(float)
        for subject, term, degree in edges:
            best[subject, term] = max(best[subject, term], degree)
        result.append([(*pair, degree) for pair, degree in best.items() if degree])
    return result


def _reached(
    starts: set[Any], steps: Callable[[list[Any]], list[list[tuple[Any, float]]]]
) -> dict[Any, dict[Any, float]]:
    """Return the nodes that one or more steps reach from each start, with the strength of the strongest path."""
    following: dict[Any, list[tuple[Any, float]]] = {}
    fresh = list(starts)
    while fresh:
        following.update(zip(fresh, steps(fresh), strict=True))
        fresh = list({node for each in fresh for node, _ in following[each] if node not in following})
    result = {}
    for start in starts:
        best: dict[Any, float] = {}
        frontier = {start: 1.0}
        while frontier:
            improved = {}
            for node, strength in frontier.items():
                for end, degree in following[node]:
                    if (weakest := min(strength, degree)) > best.get(end, 0.0):
                        best[end] = improved[end] = weakest
            frontier = improved
        result[start] = best
    return result
