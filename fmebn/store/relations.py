"""Relations whose facts are the solutions of a SPARQL query: `relation r(T) sparql "SELECT ?x WHERE {...}"`."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise, takewhile
from typing import Any

import pyoxigraph
from pyoxigraph import BlankNode, NamedNode

from fmebn import limits
from fmebn.errors import FmebnError, Location, ModelError, TooLarge
from fmebn.ontology.facts import Pattern
from fmebn.ontology.names import Arguments
from fmebn.ontology.rdf.vocabulary import PREFIXES
from fmebn.ontology.theory import Relation
from fmebn.store.entailment import GRADED, degree_in
from fmebn.store.facts import StoredFacts
from fmebn.store.layout import Selection, Terms
from fmebn.store.quads import Quads
from fmebn.store.sparql.dataset import Dataset
from fmebn.store.sparql.outline import Part, Request
from fmebn.store.sparql.patterns import Join, Values, joins_of
from fmebn.store.sparql.screening import require_syntax, screen

MOST_ANCHORS = 2_000
"""For more entities than this, a query is answered for all at once."""
_PLACEHOLDER = NamedNode("urn:fmebn:anchor")


class Definition:
    """A relation's query, checked. Its columns are the arguments, and perhaps last a `?degree`."""

    def __init__(self, relation: Relation, terms: Terms) -> None:
        self.relation, self.terms, theory = relation, terms, terms.theory
        self.prefixes = PREFIXES | {"": theory.namespace, **theory.names.prefixes}
        try:
            request = screen(relation.query, self.prefixes, "")
            require_syntax(request)
            self.columns = self._columns(request)
        except FmebnError as error:
            raise self._fault(error.problems[0].message, error.problems[0].at) from None
        body = next(part for part in request.parts if part.key == "{")
        self._head, self._rest = request.text[: body.start + 1], request.text[body.start + 1 :]
        self._whole = joins_of(request)
        self.anchors = {
            place: joins_of(Request(self._text(place, [_PLACEHOLDER]), self.prefixes))
            for place, name in enumerate(self.columns[: len(relation.types)])
            if name in _leading_variables(request, body)
        }
        """The arguments that can be given in advance, each with the joins that then matter."""

    def solutions(self, dataset: Dataset, place: int | None, entities: Collection[str]) -> dict[Arguments, float]:
        """Return the facts that have one of these entities at an anchor's place or, with no place, all of them."""
        nodes = frozenset(map(self.terms.node, entities))
        dataset.cover(self._whole if place is None else [_anchored(join, nodes) for join in self.anchors[place]])
        text = self._head + self._rest if place is None else self._text(place, nodes)
        rows = list(islice(self._rows(dataset.rdf, text), limits.SPARQL_ROWS + 1))
        if len(rows) > limits.SPARQL_ROWS:
            raise TooLarge(f"{self.relation.name} has more than {limits.SPARQL_ROWS:,} solutions", self.relation.at)
        found: dict[Arguments, float] = {}
        count = len(self.relation.types)
        for row in rows:
            if not any(term is None or isinstance(term, BlankNode) for term in row[:count]):
                arguments = tuple(map(self._entity, row[:count]))
                found[arguments] = max(found.get(arguments, 0.0), self._degree(row[-1]) if row[count:] else 1.0)
        return dict(sorted(found.items()))

    def _columns(self, request: Request) -> list[str]:
        count, parts = len(self.relation.types), list(request.root.walk())
        defined = {self.terms.node(each.name) for each in self.terms.theory.relations if each.query and not each.link}
        if request.form != "SELECT" or any(part.key in ("FROM", "GRAPH") for part in parts):
            raise ModelError("it must be a SELECT, with no FROM or GRAPH")
        if count > 1 and "*" in (part.key for part in request.parts):
            raise ModelError("name its columns, in the order of the arguments, in place of *")
        if used := [part for part in parts if request.node(part) in defined]:
            raise ModelError(f"it cannot use {request.spelling(used[0])}, which is itself given by a query")
        try:
            solutions: Any = pyoxigraph.Store().query(request.text, prefixes=self.prefixes)
        except RuntimeError as error:
            raise ModelError(str(error)) from None
        columns = [variable.value for variable in solutions.variables]
        if len(columns) < count or columns[count:] not in ([], ["degree"]):
            raise ModelError(f"it needs one column for each of its {count} arguments, and then at most ?degree")
        return columns

    def _text(self, place: int, nodes: Collection[NamedNode]) -> str:
        return f"{self._head} VALUES ?{self.columns[place]} {{ {' '.join(map(str, nodes))} }} {self._rest}"

    def _rows(self, store: pyoxigraph.Store, text: str) -> Iterator[tuple[Any, ...]]:
        solutions: Any = store.query(text, prefixes=self.prefixes)
        return map(tuple, solutions)

    def _entity(self, term: Any) -> str:
        if not isinstance(term, NamedNode):
            raise self._fault(f"it gives {term}, where an entity's IRI is needed")
        return self.terms.name(term)

    def _degree(self, term: Any) -> float:
        try:
            if 0 <= (degree := float(term.value)) <= 1:
                return degree
        except (AttributeError, ValueError):
            pass
        raise self._fault(f"?degree is {term or 'unbound'}, and not a number between 0 and 1")

    def _fault(self, cause: str, within: Location | None = None) -> ModelError:
        place = f" at column {within.column}" if within and within.line == 1 else ""
        return ModelError(f"in the query of {self.relation.name}{place}: {cause}", self.relation.at)


class DefinedFacts(StoredFacts):
    """Adds the solutions of queries to the stored facts. A degree that is stated overrules them."""

    def __init__(self, terms: Terms, quads: Quads, graphs: Selection) -> None:
        super().__init__(terms, quads, graphs)
        self._definitions = definitions(terms)
        self._new_dataset = partial(Dataset, quads, graphs, StoredFacts(terms, quads, graphs))

    def version(self, name: str) -> Hashable:
        own = super().version(name)
        return (own, self.quads.version(None)) if name in self._definitions else own

    def facts(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        stated = super().facts(relation, patterns)
        if relation not in self._definitions:
            return stated
        graded = self.related(partial(self.entailment.reified, GRADED, self.terms.properties[relation]), patterns)
        result = []
        for solved, own, degrees in zip(self._solved(relation, patterns), stated, graded, strict=True):
            every = solved | own | {arguments: degree_in(quads) for arguments, quads in degrees}
            result.append({arguments: degree for arguments, degree in every.items() if degree})
        return result

    def _solved(self, relation: str, patterns: Sequence[Pattern]) -> Iterator[dict[Arguments, float]]:
        definition, dataset = self._definitions[relation], self._summary("dataset", "", self._new_dataset)
        place = next((place for place in definition.anchors if all(each[place] for each in patterns)), None)
        if place is None or len(patterns) > MOST_ANCHORS:
            index = self._summary("solutions", relation, lambda: _Index(definition.solutions(dataset, None, ())))
        else:
            index = _Index(definition.solutions(dataset, place, {str(each[place]) for each in patterns}))
        return map(index.matching, patterns)


class _Index:
    """Facts by the arguments that a pattern gives."""

    def __init__(self, facts: dict[Arguments, float]) -> None:
        self.facts = facts
        self._by_shape: dict[tuple[bool, ...], dict[Pattern, dict[Arguments, float]]] = {}

    def matching(self, pattern: Pattern) -> dict[Arguments, float]:
        if (shape := tuple(each is not None for each in pattern)) not in self._by_shape:
            index = self._by_shape[shape] = defaultdict(dict)
            for arguments, degree in self.facts.items():
                key = tuple(each if given else None for each, given in zip(arguments, shape, strict=True))
                index[key][arguments] = degree
        return self._by_shape[shape].get(pattern, {})


def definitions(terms: Terms) -> dict[str, Definition]:
    """Prepare a theory's queries, or raise a `ModelError` at the first that is wrong."""
    return {each.name: Definition(each, terms) for each in terms.theory.relations if each.query}


def _leading_variables(request: Request, body: Part) -> set[str]:
    """Return the variables whose values, if given before the first triples, merely select among the solutions."""
    if any(part.key in ("LIMIT", "OFFSET") for part in request.parts):
        return set()
    leading = takewhile(lambda part: part.kind not in ("group", "word") or request.spelling(part) == "a", body.parts)
    assigned = {request.spelling(name)[1:] for keyword, name in pairwise(request.root.walk()) if keyword.key == "AS"}
    return {request.spelling(part)[1:] for part in leading if part.kind == "variable"} - assigned


def _anchored(join: Join, nodes: frozenset[NamedNode]) -> Join:
    return tuple(
        each._replace(terms=nodes) if isinstance(each, Values) and _PLACEHOLDER in each.terms else each for each in join
    )
