"""Classifies sightings against a whole catalogue, prepared once."""

import math
from collections.abc import Mapping

import numpy as np

from fmebn.errors import ModelError, QueryError, unknown
from fmebn.ontology.catalogue import Catalogue
from fmebn.ontology.facts import Facts
from fmebn.ontology.text.lines import resolve
from fmebn.progress import report
from fmebn.reasoner.analysis.classification.columns import Column, Seen
from fmebn.reasoner.analysis.classification.module import Module
from fmebn.reasoner.analysis.classification.ranking import Classification
from fmebn.reasoner.analysis.classification.taxonomy import Taxonomy
from fmebn.reasoner.analysis.information import mutual_information
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.inference.arrays import Floats

CONTENDERS = 12
"""An observation is valued by how well it would tell this many leading classes apart."""


class Classifier:
    def __init__(self, grounder: Grounder, facts: Facts, catalogue: Catalogue) -> None:
        if not catalogue.features:
            raise ModelError("there are no features to classify by; declare each as ':length fm:errorVariable :Error'")
        self.catalogue = catalogue
        self.described = set[str]().union(*catalogue.values.values())
        self.taxonomy = Taxonomy(catalogue.superclasses, self.described)
        if not self.taxonomy.leaves:
            raise ModelError("no class has a value for any feature")
        errors = [feature.variable for feature in catalogue.features]
        self.columns: dict[str, Column] = {}
        for feature in catalogue.features:
            report("Reading the catalogue", len(self.columns), len(errors))
            module = Module(grounder, facts, feature.variable, errors)
            self.columns[feature.name] = Column(feature, module, catalogue.values[feature.name], self.taxonomy.lineages)

    def sighting(self, name: str) -> dict[str, Seen]:
        """Return what the store says was seen of an individual."""
        if name not in self.described:
            raise QueryError(unknown("sighting", name, sorted(self.described - self.catalogue.superclasses.keys())))
        return {feature: values[name] for feature, values in self.catalogue.values.items() if name in values}

    def classify(self, sighting: Mapping[str, Seen], prior: Mapping[str, float], confidence: float) -> Classification:
        if not 0.5 < confidence <= 1:
            raise QueryError(f"the confidence lies above 0.5 and at most at 1, and {confidence:g} does not")
        given = {self._column(name): each for name, each in sighting.items()}
        seen = {column: values for column, each in given.items() if len(values := column.read(each))}
        ratios = {column.feature.name: column.ratios(values) for column, values in seen.items()}
        with np.errstate(divide="ignore"):
            logs = sum(map(np.log, ratios.values()), np.zeros(len(self.taxonomy.leaves)))
            priors = np.log(self.taxonomy.prior(prior))
        scores = logs + priors
        beliefs = np.exp(scores - scores.max()) if scores.max() > -math.inf else np.zeros(len(scores))
        beliefs /= beliefs.sum() or 1.0
        order = np.argsort(-scores.round(9), kind="stable")
        something_else = bool(logs[priors > -math.inf].max() < -1e-9)
        path, undecided = ({}, {}) if something_else else self.taxonomy.descend(beliefs, confidence)
        names = [self.taxonomy.leaves[number] for number in order.tolist()]
        contenders = [number for number in order[:CONTENDERS].tolist() if beliefs[number]]
        bits = {name: _value(each, contenders, beliefs) for name, each in self.columns.items() if each not in seen}
        return Classification(
            dict(zip(names, beliefs[order].tolist(), strict=True)),
            dict(zip(names, logs[order].tolist(), strict=True)),
            {feature: float(own[order[0]]) for feature, own in ratios.items()},
            something_else,
            path,
            undecided,
            dict(sorted(bits.items(), key=lambda item: -item[1])),
        )

    def _column(self, name: str) -> Column:
        if (found := resolve(name, self.columns)) not in self.columns:
            raise QueryError(unknown("feature", name, self.columns))
        return self.columns[found]


def _value(column: Column, contenders: list[int], beliefs: Floats) -> float:
    chances = column.confusion(contenders)
    return 0.0 if chances is None else mutual_information(beliefs[contenders] / beliefs[contenders].sum(), chances)
