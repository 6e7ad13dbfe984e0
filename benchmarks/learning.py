"""Counting, EM and K2 on Alarm and Child beside pyAgrum and pgmpy, all on one thread; and IWOA-PPI on Andes.

Every tool starts from the same pandas frame of categories, or the same file, and ends with a network. pyAgrum takes a
frame by way of a file, so counting is also timed alone, on data that each tool has loaded. EM starts
from the true tables.

pgmpy drops rows that have blanks, so it joins only where a node is hidden; it has no K2 search, so it climbs on the K2
score under the same order. Likelihoods and scores of all the results are computed here, in one way.
"""

import logging
import tempfile
import warnings
from functools import partial
from graphlib import TopologicalSorter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum as gum
from scipy.special import gammaln

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from fmebn.ontology.text.constraints import constraint_text
from fmebn.reasoner.learning.expectation import Counter, Sample, count_family
from fmebn.reasoner.learning.space import Space
from tests.oracle.experts import drawn_cases, flat, true_constraints
from tests.oracle.peers import agrum_network
from tests.support import SHARED

PARENTS = 3


def read(name):
    """Return a network with its nodes in an order that its arcs follow."""
    network = fmebn.read_network(SHARED / "networks" / f"{name}.bif.gz")
    order = TopologicalSorter({name: node.parents for name, node in network.items()}).static_order()
    return fmebn.Network(network[name] for name in order)


def frame_of(network, rows, missing=0.0, hidden=""):
    cases = drawn_cases(network, rows, np.random.default_rng(0), missing) | ({hidden: [""] * rows} if hidden else {})
    kinds = {name: pd.CategoricalDtype(node.states) for name, node in network.items()}
    return pd.DataFrame(cases).replace("", np.nan).astype(kinds)


def states_of(frame):
    return np.array([column.cat.codes for _, column in frame.items()])


def sample_of(network, frame):
    return Sample(network.layout, np.arange(len(flat(network))), states_of(frame), {}, str, None)


def log_likelihood(network, frame, values):
    return Counter(sample_of(network, frame), len(values)).expect(values)[1]


def k2_score(network, frame, parents):
    states, total = states_of(frame), 0.0
    for name in network:
        family = [network.numbers[each] for each in (*parents[name], name)]
        counts = count_family(states, family, tuple(network.layout.cardinalities[each] for each in family))
        width = counts.shape[-1]
        total += gammaln(counts + 1).sum() + (gammaln(width) - gammaln(counts.sum(axis=-1) + width)).sum()
    return total


def agrum_learner(source, peer):
    learner = gum.BNLearner(source, peer)
    learner.setNumberOfThreads(1)
    return learner


def agrum_tables(learner, peer):
    learner.useSmoothingPrior(1e-9)  # It refuses rows that were never seen.
    if learner.hasMissingValues():
        learner.useEM(1e-6, 0.05)
    return learner.learnParameters(peer, False)


def agrum_values(network, learnt):
    tables = (learnt.cpt(name).reorganize([name, *node.parents[::-1]]) for name, node in network.items())
    return np.concatenate([table.toarray().ravel() for table in tables])


def agrum_k2(learner, names):
    learner.useScoreK2()
    learner.useK2(names)
    learner.setMaxIndegree(PARENTS)
    learnt = learner.learnBN()
    return {name: [learnt.variable(parent).name() for parent in learnt.parents(name)] for name in names}


def pgmpy_tables(network, source, hidden=""):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteEM, DiscreteMLE

    frame = source
    if isinstance(source, str):
        frame = pd.read_csv(source, dtype="category", na_filter=False)
        frame = frame.apply(lambda own: own.cat.rename_categories({True: "TRUE", False: "FALSE"}))
    peer = DiscreteBayesianNetwork([(parent, name) for name, node in network.items() for parent in node.parents])
    states = {name: list(node.states) for name, node in network.items()}
    if not hidden:
        return DiscreteMLE(states).fit(peer, frame).parameters_
    states[hidden] = list(range(len(states[hidden])))
    start = {
        name: TabularCPD(
            name,
            len(node.states),
            node.table.reshape(-1, len(node.states)).T,
            list(node.parents),
            node.table.shape[:-1],
            {each: states[each] for each in (name, *node.parents)},
        )
        for name, node in network.items()
    }
    peer.latents = {hidden}
    estimator = DiscreteEM(states, {hidden: len(states[hidden])}, atol=1e-4, init_cpds=start, show_progress=False)
    return estimator.fit(peer, frame.drop(columns=hidden)).parameters_


def pgmpy_values(network, learnt):
    found = {table.variable: table for table in learnt}
    tables = (
        found[name].values.transpose([found[name].variables.index(each) for each in (*node.parents, name)])
        for name, node in network.items()
    )
    return np.concatenate([table.ravel() for table in tables])


def pgmpy_k2(frame):
    from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch

    order = ExpertKnowledge(forbidden_edges=[(later, earlier) for earlier, later in combinations(frame, 2)])
    search = HillClimbSearch("k2", max_indegree=PARENTS, expert_knowledge=order, return_type="dag", show_progress=False)
    graph = search.fit(frame).causal_graph_
    return {name: list(graph.predecessors(name)) for name in frame}


def fastest(work):
    """Time quick work thrice."""
    seconds, result = timed(work)
    return min([seconds, *(timed(work)[0] for _ in range(2 * (seconds < 2)))]), result


def compare(label, runs, judges):
    results = [fastest(run) if run else None for run in runs]
    ratio = min(each[0] for each in results[1:] if each) / results[0][0]
    cells = (
        f"{1e3 * each[0]:,.0f} ({judge(each[1]):,.2f})" if each else ""
        for each, judge in zip(results, judges, strict=True)
    )
    print_row(label, *cells, f"{ratio:.1f}x")
    note_gap(label, ratio, 2)


def tables(label, network, frame, path=None, hidden=""):
    peer, source = agrum_network(network), path or frame
    runs = [
        partial(fmebn.learn_network, network, source, method="mle", restarts=0),
        lambda: agrum_tables(agrum_learner(source, peer), peer),
        partial(pgmpy_tables, network, source, hidden) if hidden or frame.notna().all(axis=None) else None,
    ]
    compare(label, runs, judges_of(network, frame, flat))


def counting_alone(label, network, frame):
    peer, space = agrum_network(network), Space([(n.table[..., 0].size, len(n.states)) for n in network.values()])
    sample, learner = sample_of(network, frame), agrum_learner(frame, peer)
    runs = [
        lambda: space.normalised(Counter(sample, space.size).expect(flat(network))[0]),
        partial(agrum_tables, learner, peer),
        partial(pgmpy_tables, network, frame),
    ]
    compare(label, runs, judges_of(network, frame, np.asarray))


def judges_of(network, frame, our_values):
    values = (our_values, partial(agrum_values, network), partial(pgmpy_values, network))
    return [lambda learnt, own=own: log_likelihood(network, frame, own(learnt)) for own in values]


def structure(label, network, frame):
    runs = [
        lambda: {name: node.parents for name, node in fmebn.learn_structure(frame, most_parents=PARENTS).items()},
        partial(agrum_k2, agrum_learner(frame, agrum_network(network)), list(network)),
        partial(pgmpy_k2, frame),
    ]
    compare(label, runs, [partial(k2_score, network, frame)] * 3)


def main():
    warnings.filterwarnings("ignore")
    logging.disable(logging.WARNING)
    fmebn.warm_up()
    alarm, child, andes = map(read, ("alarm", "child", "andes"))
    small, large = frame_of(alarm, 10_000), frame_of(alarm, 100_000)
    print_row("Work", "fmebn ms (log likelihood or score)", "pyAgrum", "pgmpy", "Ratio", header=True)
    tables("Counting 10,000 rows", alarm, small)
    tables("Counting 100,000 rows", alarm, large)
    counting_alone("Counting alone, 10,000 rows", alarm, small)
    counting_alone("Counting alone, 100,000 rows", alarm, large)
    with tempfile.TemporaryDirectory() as folder:
        large.to_csv(path := str(Path(folder, "cases.csv")), index=False)
        tables("Counting 100,000 rows of a file", alarm, large, path)
    tables("EM, 300 rows, a tenth blank", alarm, frame_of(alarm, 300, 0.1))
    tables(
        "EM on Child, 200 rows, a hidden node", child, frame_of(child, 200, hidden="HypoxiaInO2"), hidden="HypoxiaInO2"
    )
    structure("K2, 10,000 rows", alarm, small)

    known = list(map(constraint_text, true_constraints(andes, np.random.default_rng(0))))
    print()
    print_row(f"Andes, 200 rows and {len(known):,} constraints", "Seconds", header=True)
    for method in ("iwoa-ppi", "posterior-mean"):
        seconds, _ = timed(partial(fmebn.learn_network, andes, frame_of(andes, 200), constraints=known, method=method))
        print_row(method, f"{seconds:.1f}")
        note_gap(f"{method} on Andes within 10 s", 10 / seconds, 1)
