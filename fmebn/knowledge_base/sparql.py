"""SPARQL with probabilities."""

from fmebn.knowledge_base.scoring import Scoring


class Sparql(Scoring):
    pass
