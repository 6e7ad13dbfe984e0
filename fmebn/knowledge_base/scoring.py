"""Answering many queries at once."""

from collections.abc import Sequence

from fmebn.errors import FmebnError
from fmebn.knowledge_base.querying import Querying
from fmebn.ontology.names import Atom
from fmebn.reasoner.inference.beliefs import Belief


class Scoring(Querying):
    def query_each(self, atoms: Sequence[Atom]) -> list[Belief | FmebnError]:
        """Return for each atom what `query` would, or the error that it would raise."""
        results: list[Belief | FmebnError] = []
        for atom in atoms:
            try:
                results.append(self.query(atom))
            except FmebnError as error:
                results.append(error)
        return results
