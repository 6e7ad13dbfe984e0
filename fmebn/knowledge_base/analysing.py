"""Explaining and diagnosing answers."""

from fmebn.knowledge_base.querying import Querying


class Analysing(Querying):
    pass
