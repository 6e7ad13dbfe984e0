"""Answers many atoms from one network, and takes them apart only where that would not equal single queries."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from graphlib import TopologicalSorter

from fmebn import limits
from fmebn.errors import FmebnError, ModelError, QueryError, TooLarge
from fmebn.ontology.names import Atom
from fmebn.reasoner.answers import Answers
from fmebn.reasoner.grounding.ssfbn import SSFBN
from fmebn.reasoner.inference.plans import plan_for
from fmebn.reasoner.scoring.sheets import Sheet
from fmebn.reasoner.scoring.weights import LIKELIHOODS

FAULTS = (ModelError, QueryError, TooLarge)
"""The errors that one entity can be to blame for. Any other, such as a lost endpoint, stops the job."""
NODE_CELLS = 5_000
"""Propagating this many cells costs about as much as grounding one node."""

Ground = Callable[[Sequence[Atom]], SSFBN]


def only_likelihoods(network: SSFBN) -> bool:
    return all(type(each.evidence) in LIKELIHOODS for each in network.observations.values())


def solve_jointly(ground: Ground, sheet: Sheet, numbers: list[int], network: SSFBN | None = None) -> None:
    """Fill in an answer or an error for each of the atoms with these numbers. `network` may be theirs already."""
    parts: list[list[int]] = []
    try:
        network = network or ground([sheet.job.atom(number) for number in numbers])
        if len(numbers) > 1 and not only_likelihoods(network) and len(kin := _kin(network, numbers)) > 1:
            parts = kin
        elif len(numbers) > 1 and not _is_worth_sharing(network):
            parts = _halves([[number] for number in numbers])
        else:
            for number, answer in zip(numbers, Answers(network).values(), strict=True):
                sheet.rows[number] = list(answer.values())
                if answer.approximation:
                    sheet.approximations[number] = answer.approximation
    except FAULTS as error:
        groups = _kin(network, numbers) if network else [[number] for number in numbers]
        if len(groups) == 1:
            sheet.errors.update(dict.fromkeys(numbers, _bare(error)))
        else:
            parts = _halves(groups)
    del network
    for part in parts:
        solve_jointly(ground, sheet, part)


def _bare(error: FmebnError) -> FmebnError:
    """Let go of the frames, and so the networks, that an error holds on to."""
    error.__context__ = None
    return error.with_traceback(None)


def _halves(groups: list[list[int]]) -> list[list[int]]:
    middle = len(groups) // 2
    return [[number for group in half for number in group] for half in (groups[:middle], groups[middle:])]


def _is_worth_sharing(network: SSFBN) -> bool:
    """Whether the network is exact, and no dearer than one for each target. Targets tie their parents together."""
    plan = network.plan()
    if plan.workspace > limits.PLAN_CELLS:
        return False
    if plan.cells <= NODE_CELLS * len(network):
        return True
    alone = plan_for(network.layout, *network.evidence, (network.numbers[network.targets[0]],))
    return plan.cells <= len(network.targets) * alone.cells


def _kin(network: SSFBN, numbers: list[int]) -> list[list[int]]:
    """Group the targets whose own networks hold the same findings, and which therefore stand or fall together.

    Once the arcs out of crisp findings are cut, the findings and their ancestors fall into connected parts. A target's
    own network holds the parts that it lies in or below.
    """
    import networkx as nx

    crisp = network.evidence.observed
    parents: dict[int, list[int]] = {node: [] for node in range(len(network))}
    for parent, child in network.arcs:
        if parent not in crisp:
            parents[child].append(parent)
    order = list(TopologicalSorter(parents).static_order())
    informed = nx.empty_graph(list(network.observations))
    for node in reversed(order):
        if node in informed:
            informed.add_edges_from((node, parent) for parent in parents[node])
    reach = {
        node: own
        for number, part in enumerate(nx.connected_components(informed))
        for own in [frozenset([number])]
        for node in part
    }
    for node in order:
        if node not in reach:
            reach[node] = frozenset().union(*(reach[parent] for parent in parents[node]))
    groups = defaultdict(list)
    for number, atom in zip(numbers, network.targets, strict=True):
        node = network.numbers[atom]
        groups[None if node in crisp else reach[node]].append(number)
    return list(groups.values())
