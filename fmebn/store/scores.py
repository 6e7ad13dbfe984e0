"""Scores as a named graph. It is no scenario, so nothing in it is ever read as a finding.

<urn:fmebn:scores:nightly>  fm:scoredVariable :Threat; fm:exact true; fm:modelDigest "…"; fm:dataDigest "…"
<urn:fmebn:score:…>         fm:argument1 :aurora; :low 0.91; :high 0.09
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import chain
from typing import Any

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

from fmebn.errors import StoreError
from fmebn.ontology.names import Arguments, escaped
from fmebn.ontology.rdf.encoding import theory_triples
from fmebn.ontology.rdf.vocabulary import FM, RDF, XSD
from fmebn.progress import report
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.layout import Selection, Terms, argument_property, digest, scenario_of
from fmebn.store.quads import Change, Quads

SCORES = "urn:fmebn:scores:"
BULK = 20_000
"""From this many scores on, a new graph goes to the bulk loader, which needs little memory and is also atomic."""

Properties = Iterable[tuple[NamedNode, Any]]


class ScoreGraph:
    """The graph of one run."""

    def __init__(self, terms: Terms, quads: Quads, name: str) -> None:
        quads.apply(Change())  # A store that is open for reading says so now, and not after all the work.
        self.terms, self.quads, self.name = terms, quads, NamedNode(SCORES + escaped(name))

    def heading(self, variable: str, exact: bool, selection: Selection) -> list[Quad]:
        """Describe what was scored, when, and from which model and data."""
        from importlib.metadata import version  # Slow to import, and every command loads this module.

        report("Recording the model and the data")
        scenarios = [g for g in self.quads.graph_names() if scenario_of(g) is not None and selection[g]]
        data = (quad.triple for name in (DefaultGraph(), *scenarios) for quad in self._content(name))
        properties: Properties = [
            (RDF.type, FM.Scores),
            (FM.scoredVariable, self.terms.node(variable)),
            (FM.exact, Literal(exact)),
            (FM.modelDigest, _digest(theory_triples(self.terms.theory))),
            (FM.dataDigest, _digest(data)),
            *((FM.fromScenario, name) for name in scenarios),
            (FM.scoredAt, Literal(datetime.now(UTC).isoformat(), datatype=XSD.dateTime)),
            (FM.scoredBy, Literal(f"fmebn {version('fmebn')}")),
        ]
        return [Quad(self.name, predicate, term, self.name) for predicate, term in properties]

    def score(self, arguments: Arguments, probabilities: Iterable[tuple[str, float]], approximation: str) -> list[Quad]:
        properties = [(self.terms.node(state), Literal(probability)) for state, probability in probabilities]
        return self._about(arguments, properties + [(FM.approximation, Literal(approximation))] * bool(approximation))

    def failure(self, arguments: Arguments, message: str) -> list[Quad]:
        return self._about(arguments, [(FM.failure, Literal(message))])

    def write(self, heading: list[Quad], entries: Iterable[list[Quad]], count: int) -> None:
        """Put the graph in the store all at once, in the place of any of its name."""

        def fresh() -> Iterator[Quad]:
            for number, entry in enumerate(chain([heading], entries)):
                if number % 4096 == 0:
                    report("Keeping the scores", number, count)
                yield from entry

        store, old = self.quads, set(self._content(self.name))
        if not old and count >= BULK and isinstance(store, EmbeddedStore):
            try:
                store.rdf.bulk_extend(fresh())
            except OSError as error:
                raise StoreError(f"the store cannot be written, so it is as it was: {error}", store.at) from None
            store.apply(Change(heading))  # Tells the store that it has changed.
        else:  # A transaction holds all that it changes in memory, so what stays the same is left out.
            new = set(fresh())
            store.apply(Change(new - old, old - new))

    def _about(self, arguments: Arguments, more: Properties) -> list[Quad]:
        entities = list(map(self.terms.node, arguments))
        node, given = digest("score", self.name, *entities), ((argument_property(n), e) for n, e in enumerate(entities))
        return [Quad(node, predicate, term, self.name) for predicate, term in chain(given, more)]

    def _content(self, name: Any) -> Iterable[Quad]:
        if isinstance(self.quads, EmbeddedStore):
            return self.quads.rdf.quads_for_pattern(None, None, None, name)
        return self.quads.graph(name)


def _digest(triples: Iterable[object]) -> Literal:
    """Hash triples in a way that their order does not affect."""
    total = sum(int.from_bytes(blake2b(str(each).encode(), digest_size=16).digest()) for each in triples)
    return Literal(f"{total % (1 << 128):032x}")
