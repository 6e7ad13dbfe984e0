"""Scores as a named graph. It is no scenario, so nothing in it is ever read as a finding.

<urn:fmebn:scores:nightly>    a fm:Scores; fm:scoredVariable :Threat; fm:modelDigest "…"; fm:dataDigest "…"; …
<urn:fmebn:scores:nightly/1>  a fm:Score; fm:argument1 :aurora; :low 0.91; :high 0.09; fm:exact true
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

import fmebn
from fmebn.ontology.names import Arguments, escaped
from fmebn.ontology.rdf.encoding import theory_triples
from fmebn.ontology.rdf.vocabulary import FM, RDF, XSD
from fmebn.progress import report
from fmebn.store.layout import Selection, Terms, argument_property, scenario_graph, scenario_of
from fmebn.store.quads import Change, Quads

SCORES = "urn:fmebn:scores:"


class ScoreGraph:
    """Gathers a graph, which then takes the place of any of the same name in one change."""

    def __init__(self, terms: Terms, name: str) -> None:
        self.terms, self.name = terms, NamedNode(SCORES + escaped(name))
        self._quads: list[Quad] = []
        self._count = 0

    def describe(self, variable: str, quads: Quads, selection: Selection) -> None:
        """Record what was scored, when, and from which model and data."""
        scenarios = [s for g in quads.graph_names() if (s := scenario_of(g)) is not None and selection.applies(s)]
        data = (quad.triple for name in (DefaultGraph(), *map(scenario_graph, scenarios)) for quad in quads.graph(name))
        report("Recording the model and the data")
        properties: list[tuple[NamedNode, Any]] = [
            (RDF.type, FM.Scores),
            (FM.scoredVariable, self.terms.node(variable)),
            (FM.modelDigest, _digest(theory_triples(self.terms.theory))),
            (FM.dataDigest, _digest(data)),
            *((FM.fromScenario, scenario_graph(name)) for name in scenarios),
            (FM.scoredAt, Literal(datetime.now(UTC).isoformat(), datatype=XSD.dateTime)),
            (FM.scoredBy, Literal(f"fmebn {fmebn.__version__}")),
        ]
        self._quads += [Quad(self.name, predicate, term, self.name) for predicate, term in properties]

    def score(self, arguments: Arguments, states: Sequence[str], probabilities: Sequence[float], how: str) -> None:
        """Add an answer. `how` says how it was reached, if it is not exact."""
        properties = [*zip(map(self.terms.node, states), map(Literal, probabilities), strict=True)]
        properties += [(FM.exact, Literal(not how)), *([(FM.approximation, Literal(how))] if how else ())]
        self._quads += self._about(FM.Score, arguments, properties)

    def failure(self, arguments: Arguments, message: str) -> None:
        self._quads += self._about(FM.Failure, arguments, [(FM.message, Literal(message))])

    def change(self, quads: Quads) -> Change:
        return Change(self._quads, quads.graph(self.name))

    def _about(self, kind: NamedNode, arguments: Arguments, more: list[tuple[NamedNode, Any]]) -> Iterator[Quad]:
        self._count += 1
        node = NamedNode(f"{self.name.value}/{self._count}")
        given = ((argument_property(place), self.terms.node(name)) for place, name in enumerate(arguments))
        return (Quad(node, predicate, term, self.name) for predicate, term in [(RDF.type, kind), *given, *more])


def _digest(triples: Iterable[object]) -> Literal:
    """Hash triples in a way that their order does not affect."""
    total = sum(int.from_bytes(blake2b(str(each).encode(), digest_size=16).digest()) for each in triples)
    return Literal(f"{total % (1 << 128):032x}")
