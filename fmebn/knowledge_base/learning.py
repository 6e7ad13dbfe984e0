"""Learning a theory's tables."""

from fmebn.knowledge_base.editing import Editing


class Learning(Editing):
    pass
