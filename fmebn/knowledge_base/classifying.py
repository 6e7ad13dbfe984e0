"""Classifying sightings against the classes in the store."""

from collections.abc import Hashable, Mapping

from fmebn.knowledge_base.core import Core
from fmebn.reasoner.analysis.classification.classifier import Classifier
from fmebn.reasoner.analysis.classification.columns import Seen
from fmebn.reasoner.analysis.classification.ranking import CONFIDENCE, Classification
from fmebn.store.catalogue import read_catalogue


class Classifying(Core):
    _prepared: tuple[Hashable, Classifier] | None = None

    def classify(
        self,
        sighting: str | Mapping[str, Seen],
        *,
        prior: Mapping[str, float] | None = None,
        confidence: float = CONFIDENCE,
    ) -> Classification:
        """Rank the catalogued classes against a sighting: the value of each feature seen, or a stored one's name.

        `prior` gives probabilities to classes at any level. An `Answer` will do, as will an earlier result.
        """
        with self._lock:
            seen = self.sighting(sighting) if isinstance(sighting, str) else sighting
            return self._classifier().classify(seen, prior or {}, confidence)

    def sighting(self, name: str) -> dict[str, Seen]:
        """Return the features that the store gives an individual."""
        with self._lock:
            return self._classifier().sighting(self.theory.names.canonical(name))

    def _classifier(self) -> Classifier:
        facts = self.facts
        version = (facts, self.quads.version(None))
        if self._prepared is None or self._prepared[0] != version:
            catalogue = read_catalogue(facts.terms, self.quads, facts.graphs)
            self._prepared = version, Classifier(self.model.grounder, facts, catalogue)
        return self._prepared[1]
