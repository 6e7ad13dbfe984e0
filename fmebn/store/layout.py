"""How statements lie in a store, so that each is one index look-up away and SPARQL reads them naturally.

    an entity     :t1 rdf:type :Target
    a fact        :ann :near :bo                 (with one argument, the object is true)
    a finding     :t1 :Height 6000.0             (the object is a reading, a Boolean, a state, or an evidence node)

Several arguments in the subject's place are one tuple node, with `fm:argument1` and so on. A degree below 1 stands
on a node that names its triple. Each scenario is a named graph, and the default graph holds the user's own triples.
"""

from collections.abc import Collection, Sequence
from functools import cache
from hashlib import blake2b
from typing import Any
from urllib.parse import unquote

from pyoxigraph import DefaultGraph, Literal, NamedNode, Triple

from fmebn.ontology.names import Arguments, escaped
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.ontology.statements import BASE
from fmebn.ontology.theory import Theory
from fmebn.store.quads import GraphSet

THEORY = NamedNode("urn:fmebn:graph:theory")
"""The graph of the theory and its diagrams."""
LEDGER = NamedNode("urn:fmebn:graph:ledger")
"""The graph that says where each statement came from. It also holds expectations and the format version."""
SCENARIO, TUPLE, EVIDENCE = "urn:fmebn:scenario:", "urn:fmebn:tuple:", "urn:fmebn:evidence:"
TRUE, FALSE = Literal(True), Literal(False)

KEPT_TERMS = 200_000


def scenario_graph(name: str) -> NamedNode:
    return NamedNode(SCENARIO + escaped(name))


def scenario_of(graph: Any) -> str | None:
    """Return the name of the scenario that a graph holds, or None if it is not one."""
    is_scenario = isinstance(graph, NamedNode) and graph.value.startswith(SCENARIO)
    return unquote(graph.value.removeprefix(SCENARIO)) if is_scenario else None


def is_content(graph: Any) -> bool:
    """Whether a graph is part of what a store says. Others, such as scores, are only kept beside that."""
    return isinstance(graph, DefaultGraph) or graph in (THEORY, LEDGER) or scenario_of(graph) is not None


def digest(kind: str, *terms: object) -> NamedNode:
    """Return the node that stands for these terms together."""
    return NamedNode(f"urn:fmebn:{kind}:{blake2b(' '.join(map(str, terms)).encode(), digest_size=16).hexdigest()}")


def degree_node(triple: Triple) -> NamedNode:
    return digest("fact", triple)


def ledger_node(triple: Triple, graph: Any) -> NamedNode:
    return digest("entry", triple, graph)


def order_node(kind: NamedNode) -> NamedNode:
    """Return the `rdf:Seq` of an ordered type's entities."""
    return digest("order", kind)


@cache
def argument_property(position: int) -> NamedNode:
    return FM[f"argument{position + 1}"]


class Selection(GraphSet):
    """Says which graphs apply: the default graph, the base scenario, and the named scenarios or else all."""

    def __init__(self, scenarios: Collection[str] | None = None) -> None:
        self.scenarios = None if scenarios is None else frozenset({BASE, *scenarios})
        if self.scenarios is not None:
            self.names = [DefaultGraph(), *map(scenario_graph, sorted(self.scenarios))]

    def applies(self, scenario: str) -> bool:
        return self.scenarios is None or scenario in self.scenarios

    def __missing__(self, graph: Any) -> bool:
        name = scenario_of(graph)
        self[graph] = isinstance(graph, DefaultGraph) if name is None else self.applies(name)
        return self[graph]


class Terms:
    """The RDF terms for a theory's names, and back."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self._nodes: dict[str, NamedNode] = {}
        self._names: dict[str, str] = {}
        self._tuples: dict[Arguments, NamedNode] = {}
        self.classes = {kind.name: self.node(kind.link or kind.name) for kind in theory.types}
        self.subtypes: dict[NamedNode, list[NamedNode]] = {}
        for kind in theory.types:
            if kind.supertype:
                self.subtypes.setdefault(self.classes[kind.supertype], []).append(self.classes[kind.name])
        self.properties = {name: self.node(each.link or name) for name, each in theory.relation_named.items()}
        self.properties |= {name: self.node(each.link or name) for name, each in theory.variables.items()}

    def node(self, name: str) -> NamedNode:
        if (node := self._nodes.get(name)) is None:
            if len(self._nodes) > KEPT_TERMS:
                self._nodes.clear()
            node = self._nodes[name] = NamedNode(self.theory.names.iri(name))
        return node

    def name(self, node: NamedNode) -> str:
        return self._named(node.value)

    def _named(self, iri: str) -> str:
        if (name := self._names.get(iri)) is None:
            if len(self._names) > KEPT_TERMS:
                self._names.clear()
            name = self._names[iri] = self.theory.names.name(iri)
        return name

    def subject(self, arguments: Sequence[str]) -> NamedNode:
        if len(arguments) == 1:
            return self.node(arguments[0])
        if (node := self._tuples.get(key := tuple(arguments))) is None:
            if len(self._tuples) > KEPT_TERMS:
                self._tuples.clear()
            parts = " ".join([self.node(name).value for name in arguments])  # No IRI has a space.
            text = parts.replace("%", "%25").replace("#", "%23").replace(",", "%2C").replace(" ", ",")
            node = self._tuples[key] = NamedNode(TUPLE + text.replace("[", "%5B").replace("]", "%5D"))
        return node

    def arguments(self, subject: Any, count: int) -> Arguments | None:
        """Return what `subject` stands for, or None if that is not `count` named entities."""
        return self.arguments_at(subject.value, count) if isinstance(subject, NamedNode) else None

    def arguments_at(self, iri: str, count: int) -> Arguments | None:
        """Do as `arguments` for the subject with this IRI."""
        if iri.startswith(TUPLE) == (count == 1):
            return None
        if count == 1:
            return (self._named(iri),)
        text = iri.removeprefix(TUPLE).replace("%23", "#")
        parts = list(filter(None, text.split(",")))
        return tuple(map(self._named, map(unquote, parts) if "%" in text else parts)) if len(parts) == count else None

    def tuple_triples(self, arguments: Sequence[str]) -> list[tuple[NamedNode, NamedNode, NamedNode]]:
        if len(arguments) < 2:
            return []
        subject = self.subject(arguments)
        return [(subject, argument_property(position), self.node(name)) for position, name in enumerate(arguments)]

    def fact(self, relation: str, arguments: Arguments) -> Triple:
        if len(arguments) == 1:
            return Triple(self.node(arguments[0]), self.properties[relation], TRUE)
        return Triple(self.subject(arguments[:-1]), self.properties[relation], self.node(arguments[-1]))
