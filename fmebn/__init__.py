"""Fuzzy Multi-Entity Bayesian Networks.

`load` reads models into a knowledge base in memory, `open` opens one that lasts, and `read_network` reads a
plain Bayesian network. Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fmebn.errors import FmebnError as FmebnError
    from fmebn.errors import ImpossibleFindings as ImpossibleFindings
    from fmebn.errors import ModelError as ModelError
    from fmebn.errors import QueryError as QueryError
    from fmebn.errors import StoreError as StoreError
    from fmebn.errors import TooLarge as TooLarge
    from fmebn.knowledge_base import KnowledgeBase as KnowledgeBase
    from fmebn.knowledge_base import load as load
    from fmebn.knowledge_base import open as open
    from fmebn.knowledge_base.learning import learn_network as learn_network
    from fmebn.reasoner.analysis.networks import Analysis as Analysis
    from fmebn.reasoner.answers import Answer as Answer
    from fmebn.reasoner.formats import read_network as read_network
    from fmebn.reasoner.formats import write_network as write_network
    from fmebn.reasoner.formats.exports import export as export
    from fmebn.reasoner.formats.flattening import ssfbn_network as ssfbn_network
    from fmebn.reasoner.formats.flattening import to_networkx as to_networkx
    from fmebn.reasoner.formats.lifting import lift as lift
    from fmebn.reasoner.inference.compiler import warm_up as warm_up
    from fmebn.reasoner.inference.network import Network as Network
    from fmebn.reasoner.inference.network import Node as Node
    from fmebn.reasoner.learning.networks import learn_structure as learn_structure
    from fmebn.reasoner.learning.scikit import FuzzyBNClassifier as FuzzyBNClassifier

__version__ = "0.1.0"

_HOMES = {
    "FmebnError": "errors",
    "ImpossibleFindings": "errors",
    "ModelError": "errors",
    "QueryError": "errors",
    "StoreError": "errors",
    "TooLarge": "errors",
    "KnowledgeBase": "knowledge_base",
    "load": "knowledge_base",
    "open": "knowledge_base",
    "Analysis": "reasoner.analysis.networks",
    "Answer": "reasoner.answers",
    "read_network": "reasoner.formats",
    "write_network": "reasoner.formats",
    "export": "reasoner.formats.exports",
    "ssfbn_network": "reasoner.formats.flattening",
    "to_networkx": "reasoner.formats.flattening",
    "lift": "reasoner.formats.lifting",
    "warm_up": "reasoner.inference.compiler",
    "Network": "reasoner.inference.network",
    "Node": "reasoner.inference.network",
    "learn_network": "knowledge_base.learning",
    "learn_structure": "reasoner.learning.networks",
    "FuzzyBNClassifier": "reasoner.learning.scikit",
}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'fmebn' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"fmebn.{_HOMES[name]}"), name)
        return globals()[name]
