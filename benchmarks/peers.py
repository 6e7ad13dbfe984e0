"""The inference engines of pyAgrum and pgmpy, behind one call.

An engine takes findings and targets (None for all). It returns a function that yields each name with its posterior
as an array, so that the conversion is not counted against it.
"""

import logging
import warnings
from functools import partial

import pyagrum as gum

from tests.oracle.peers import agrum_network

AGRUM = {"SS": gum.ShaferShenoyInference, "LP": gum.LazyPropagation, "VE": gum.VariableElimination}
PGMPY_RANGE = range(30, 50)
"""The node counts of the only networks (water, mildew and barley) on which pgmpy comes near pyAgrum."""


def agrum_engine(kind, peer):
    engine = kind(peer)
    engine.setNumberOfThreads(1)
    return engine


def ask_agrum(engine, names, findings, targets):
    if targets:
        engine.setTargets(set(targets))
    (engine.setEvidence if targets else engine.updateEvidence)(findings)
    engine.makeInference()
    posteriors = {name: engine.posterior(name) for name in targets or names}
    return lambda: ((name, posterior.toarray()) for name, posterior in posteriors.items())


def pgmpy_engine(network):
    warnings.filterwarnings("ignore", category=FutureWarning)
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    peer = DiscreteBayesianNetwork([(parent, name) for name, node in network.items() for parent in node.parents])
    peer.add_nodes_from(network)
    for name, node in network.items():
        states = {each: list(network[each].states) for each in (name, *node.parents)}
        columns = node.table.reshape(-1, len(node.states)).T
        peer.add_cpds(TabularCPD(name, len(node.states), columns, list(node.parents), node.table.shape[:-1], states))
    engine = VariableElimination(peer)

    def ask(findings, targets):
        wanted = targets or [name for name in network if name not in findings]
        return {name: engine.query([name], findings, show_progress=False).values for name in wanted}.items

    return ask


def engines(network, workload):
    """Return the engines worth trying, by label. Under soft evidence an engine lives on from case to case."""
    peer, names = agrum_network(network), list(network)

    def fresh(kind, findings, targets):
        return ask_agrum(agrum_engine(kind, peer), names, findings, targets)

    kinds = {
        label: kind for label, kind in AGRUM.items() if label != "VE" or workload == "One target" or len(names) < 60
    }
    if workload == "Soft evidence":
        return {label: partial(ask_agrum, agrum_engine(kind, peer), names) for label, kind in kinds.items()}
    found = {label: partial(fresh, kind) for label, kind in kinds.items()}
    return found | {"pgmpy": pgmpy_engine(network)} if len(names) in PGMPY_RANGE or workload == "One target" else found
