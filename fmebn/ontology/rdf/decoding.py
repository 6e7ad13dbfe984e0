"""Reads values back from triples, and keeps every triple that is not part of one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import MISSING
from typing import Any, TypeVar

from pyoxigraph import Literal, NamedNode, Triple

from fmebn import limits
from fmebn.errors import Location, ModelError
from fmebn.ontology.names import Names
from fmebn.ontology.rdf.encoding import header
from fmebn.ontology.rdf.schema import Field, class_of, fields_of, kinds
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF, RDFS
from fmebn.ontology.statements import Document, Placement, Scenario
from fmebn.ontology.theory import Import, Theory
from fmebn.ontology.values import Name, Value
from fmebn.ontology.versions import require_readable

V = TypeVar("V", bound=Value)

TRUTHS = {"true": True, "1": True, "false": False, "0": False}


class Decoder:
    """The triples of one source. What it returns has the right shapes, but has not been checked."""

    def __init__(self, triples: Iterable[Triple], source: str, names: Names | None = None) -> None:
        self.triples = list(dict.fromkeys(triples))
        self.source = source
        self.names = names
        self.objects: dict[tuple[Any, NamedNode], list[Any]] = defaultdict(list)
        self.instances: dict[Any, list[Any]] = defaultdict(list)
        self.taken: set[tuple[Any, NamedNode]] = set()
        self.visited: set[Any] = set()
        self.budget = 10 * len(self.triples)  # Shared nodes are copied, which must not explode.
        for subject, predicate, term in self.triples:
            self.objects[subject, predicate].append(term)
            if predicate == RDF.type:
                self.instances[term].append(subject)

    def document(self) -> Document:
        theories = self.instances[class_of(Theory)]
        if len(theories) > 1:
            raise ModelError("this holds more than one theory; keep each in a file of its own", Location(self.source))
        for node in (*theories, *self.instances[class_of(Scenario)]):
            for version in self._take(node, FM.formatVersion):
                require_readable(version.value, Location(self.source))
        theory = self._theory(theories[0]) if theories else None
        scenarios, placements = self.every(Scenario), self.every(Placement)
        return Document(theory, scenarios, placements, self._leftovers())

    def every(self, kind: type[V]) -> tuple[V, ...]:
        return tuple(self.value(node, kind) for node in self._ordered(self.instances[class_of(kind)], strict=False))

    def value(self, node: Any, expected: type[V], depth: int = 0) -> V:
        at = self._place(node)
        self.budget -= 1
        if depth > 3 * limits.NESTING or self.budget < 0:
            raise ModelError("this contains itself, or is nested or shared too deeply", at)
        classes = [kind for term in self.objects.get((node, RDF.type), ()) if (kind := kinds().get(term))]
        if len(classes) != 1 or not issubclass(classes[0], expected):
            raise ModelError(f"this must be one kind of fm:{class_of(expected).value.removeprefix(FM.iri)}", at)
        self.visited.add(node)
        content: dict[str, Any] = {
            "at": at,
            "note": self._comment(node, RDFS.comment),
            "remark": self._comment(node, FM.remark),
        }
        for field in fields_of(classes[0]):
            if field.many:
                content[field.name] = self._many(node, field, depth)
            elif field.default is MISSING or (node, field.predicate) in self.objects:
                term = self._one(node, field.predicate)
                content[field.name] = (
                    self.value(term, field.kind, depth + 1) if field.nests else self._plain(term, field.kind, node)
                )
        return classes[0](**content)

    def _theory(self, node: Any) -> Theory:
        imports = [self.value(each, Import) for each in self._ordered(self.objects.get((node, FM.hasImport), []))]
        self.names = Theory("", self._plain(self._one(node, FM.namespace), str, node), tuple(imports)).names
        return self.value(node, Theory)

    def _many(self, node: Any, field: Field, depth: int) -> tuple[Any, ...]:
        owners = self._take(node, FM.hasFRS) if field.name == "rules" else [node]
        self.visited.update(owners)
        items = self._ordered(
            [item for owner in owners for item in self._take(owner, field.predicate)],
            field.name not in ("rules", "context", "fragments", "residents", "statements"),
        )
        if field.name == "context":
            items = [self._one(item, FM.hasFMExpression) for item in items]
        if field.nests:
            return tuple(self.value(item, field.kind, depth + 1) for item in items)
        holder = FM.hasItem if field.kind == Name else FM.item
        return tuple(self._plain(self._one(item, holder), field.kind, item) for item in items)

    def _ordered(self, nodes: list[Any], strict: bool = False) -> list[Any]:
        """Sort by index. Where order has a meaning, so `strict`, several nodes need an index each."""
        self.visited.update(nodes)
        indexes = {n: self._plain(self._one(n, FM.index), int, n) for n in nodes if (n, FM.index) in self.objects}
        if strict and len(nodes) > 1 and len(set(indexes.values())) < len(nodes):
            raise ModelError("this and its siblings each need a different fm:index", self._place(nodes[-1]))
        return sorted(nodes, key=lambda node: (indexes.get(node, len(nodes)), str(node)))

    def _take(self, node: Any, predicate: NamedNode) -> list[Any]:
        self.taken.add((node, predicate))
        return self.objects.get((node, predicate), [])

    def _one(self, node: Any, predicate: NamedNode) -> Any:
        terms = self._take(node, predicate)
        if len(terms) != 1:
            name = predicate.value.removeprefix(FM.iri)
            raise ModelError(f"this needs one fm:{name}, and has {len(terms)}", self._place(node))
        return terms[0]

    def _comment(self, node: Any, predicate: NamedNode) -> str:
        """Take a lone plain comment; several, or one with a language, stay the user's own."""
        terms = self.objects.get((node, predicate), [])
        if len(terms) == 1 and isinstance(terms[0], Literal) and not terms[0].language:
            return str(self._take(node, predicate)[0].value)
        return ""

    def _plain(self, term: Any, kind: Any, owner: Any) -> Any:
        if kind == Name and isinstance(term, NamedNode):
            if self.names is None:
                raise ModelError("there is no theory here; load one with this file", Location(self.source))
            return self.names.name(term.value)
        try:
            if kind != Name and isinstance(term, Literal):
                return TRUTHS[term.value] if kind is bool else kind(term.value)
        except (KeyError, ValueError):
            pass
        raise ModelError(
            f"expected {'an IRI' if kind == Name else f'a {kind.__name__}'}, found {term}", self._place(owner)
        )

    def _place(self, node: Any) -> Location:
        return Location(f"{self.source} {node}")

    def _leftovers(self) -> tuple[Triple, ...]:
        def ours(triple: Triple) -> bool:
            subject, predicate, term = triple
            if predicate == RDF.type and subject in self.visited:
                return term == OWL.NamedIndividual or str(term).startswith(f"<{FM.iri}")
            return (subject, predicate) in self.taken or str(subject).startswith(f"<{FM.iri}")

        if not self.visited:
            return tuple(self.triples)
        kept = [triple for triple in self.triples if not ours(triple)]
        if self.names and [each for each in kept if each.subject == header(self.names).subject] == [header(self.names)]:
            kept.remove(header(self.names))
        return tuple(kept)
