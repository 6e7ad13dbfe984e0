"""Reads a catalogue from the user's own triples.

:length fm:errorVariable :LengthError .
:Alder rdfs:subClassOf :Frigate ; :length 118 .
"""

from collections import defaultdict

from pyoxigraph import Literal, NamedNode

from fmebn.errors import ModelError
from fmebn.ontology.catalogue import Catalogue, Feature
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF, RDFS
from fmebn.store.layout import Terms
from fmebn.store.quads import Graphs, Quads


def read_catalogue(terms: Terms, quads: Quads, graphs: Graphs) -> Catalogue:
    def objects(predicate: NamedNode, wanted: NamedNode | None = None) -> dict[str, list[str]]:
        found = defaultdict(set)
        for quad in quads.match(predicate, [(None, wanted)], graphs)[0]:
            subject, term = quad.subject, quad.object
            if isinstance(subject, NamedNode) and isinstance(term, NamedNode | Literal) and term != OWL.Thing:
                found[terms.name(subject)].add(term.value if isinstance(term, Literal) else terms.name(term))
        return {subject: sorted(own) for subject, own in found.items()}

    features, allowed = [], objects(FM.falseDetections)
    for name, variables in sorted(objects(FM.errorVariable).items()):
        counts = allowed.get(name, [])
        if len(variables) > 1 or len(counts) > 1 or not all(each.isdecimal() and len(each) < 9 for each in counts):
            raise ModelError(f"{name} needs one fm:errorVariable, and at most one whole number as fm:falseDetections")
        features.append(Feature(name, variables[0], int(counts[0]) if counts else None))
    above = objects(RDFS.subClassOf)
    classes = {*objects(RDF.type, OWL.Class), *above}.union(*above.values())
    return Catalogue(
        features,
        {name: [each for each in above.get(name, ()) if each != name] for name in sorted(classes)},
        {feature.name: objects(terms.node(feature.name)) for feature in features},
    )
