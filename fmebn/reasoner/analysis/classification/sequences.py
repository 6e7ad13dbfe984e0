"""Networks that match detections along a line to a class's features, such as lights to portholes.

An outcome explains the detections, in order: feature numbers that rise, with up to `false` false detections (W) among
them, padded to one symbol for each slot with NO (not observed). Under the hypothesis Other, every symbol is O. Both
networks give the K outcomes equal chances and Target odds of K to 1, so that bel*(Target) / bel*(Other) is the best
product of likelihood ratios. They take the same findings.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from fmebn import limits
from fmebn.errors import QueryError, TooLarge
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.network import Network, Node

ROOT, HYPOTHESES = "Match", ("Target", "Other")
FALSE, UNSEEN, OTHER = "W", "NO", "O"

Progress = tuple[int, int]
"""The last feature matched, and the false detections so far."""


def outcome_count(features: int, false: int) -> int:
    """Return K.

    >>> outcome_count(3, 1), outcome_count(6, 2)
    (23, 846)
    """
    if features < 1 or false < 0:
        raise QueryError("there must be at least one feature, and no negative number of false detections")
    pairs = ((k, v) for v in range(min(false, features) + 1) for k in range(features - v + 1))
    return sum(math.comb(features, k) * math.comb(k + v, v) for k, v in pairs) - 1


def exhaustive_network(features: int, false: int) -> Network:
    """Return the network that lists every outcome in one node."""
    outcomes = [*_outcomes(features, false), (OTHER,) * features]
    table = np.zeros((2, len(outcomes)))
    table[0, :-1], table[1, -1] = 1 / (len(outcomes) - 1), 1.0
    nodes = [_root(features, false), Node("Outcome", tuple(map(_outcome_name, outcomes)), (ROOT,), table)]
    symbols = _symbols(features)
    for slot, column in enumerate(zip(*outcomes, strict=True), 1):
        nodes.append(Node(f"Symbol{slot}", symbols, ("Outcome",), 1.0 * (np.array(column)[:, None] == symbols)))
    return Network(nodes, "exhaustive")


def sequential_network(features: int, false: int) -> Network:
    """Return the sequential decomposition: a chain whose state is only what constrains the detections to come.

    A step's chance is the share of the remaining outcomes that take it, which keeps all outcomes equally likely.
    """
    _require(features**4 * (min(false, features) + 1) ** 2, features, false)

    def steps(state: Progress | str, done: int) -> dict[Progress | str, str]:
        if isinstance(state, str):
            return {state: state}
        return {**dict(_steps(state, features, false)), **({UNSEEN: UNSEEN} if done else {})}

    @cache
    def completions(state: Progress | str, done: int) -> int:
        return 1 if done == features else sum(completions(each, done + 1) for each in steps(state, done))

    nodes, symbols, earlier = [_root(features, false)], _symbols(features), ROOT
    before: list[Progress | str] = [(0, 0), OTHER]
    for done in range(features):
        after = list(dict.fromkeys(each for state in before for each in steps(state, done)))
        chances, said = np.zeros((len(before), len(after))), np.full((len(before), len(after)), symbols.index(OTHER))
        for row, state in enumerate(before):
            for each, symbol in steps(state, done).items():
                cell = row, after.index(each)
                chances[cell], said[cell] = (
                    completions(each, done + 1) / completions(state, done),
                    symbols.index(symbol),
                )
        names = tuple(each if isinstance(each, str) else f"{FALSE * each[1]}{each[0] or ''}" for each in after)
        slot = Node(f"Slot{done + 1}", names, (earlier,), chances)
        nodes += [slot, Node(f"Symbol{done + 1}", symbols, (earlier, slot.name), np.eye(len(symbols))[said])]
        before, earlier = after, slot.name
    return Network(nodes, "sequential")


def detection_findings(ratios: Floats) -> dict[str, Floats]:
    """Return the likelihoods of the symbols. Any leading axes of `ratios` are a batch.

    `ratios[..., i, j]` says how much likelier the ith detection is at feature j than at random. A class with fewer
    features than the network has 0 for the rest.
    """
    *batch, detections, features = ratios.shape
    if detections > features:
        raise QueryError(f"{detections} detections need a network of as many features; pad the ratios with zeros")
    weights = np.zeros((features, *batch, features + 3))
    weights[:detections, ..., :features] = np.moveaxis(ratios, -2, 0)
    weights[:detections, ..., -3] = weights[detections:, ..., -2] = weights[..., -1] = 1.0
    return {f"Symbol{slot}": own for slot, own in enumerate(weights, 1)}


def fleet_network(classes: Sequence[str], ratios: Floats, false: int) -> Network:
    """Return the one network that compares all classes at once, given a row of `ratios` for each. Observe `Seen = yes`.

    The outcome is shared, so that a class gains nothing by having few features.
    """
    features = ratios.shape[-1]
    outcomes, symbols = list(_outcomes(features, false)), _symbols(features)
    _require(len(classes) * len(outcomes), features, false)
    fits = np.ones((len(classes), len(outcomes)))
    for weights, column in zip(detection_findings(ratios).values(), zip(*outcomes, strict=True), strict=True):
        fits *= weights[:, list(map(symbols.index, column))]
    fits /= fits.max() or 1.0
    roots = {"Class": tuple(classes), "Outcome": tuple(map(_outcome_name, outcomes))}
    nodes = [Node(name, states, (), np.full(len(states), 1 / len(states))) for name, states in roots.items()]
    return Network([*nodes, Node("Seen", ("yes", "no"), tuple(roots), np.stack([fits, 1 - fits], axis=-1))], "fleet")


def _root(features: int, false: int) -> Node:
    count = outcome_count(features, false)
    return Node(ROOT, HYPOTHESES, (), np.array([count / (count + 1), 1 / (count + 1)]))


def _symbols(features: int) -> tuple[str, ...]:
    return (*map(str, range(1, features + 1)), FALSE, UNSEEN, OTHER)


def _steps(state: Progress, features: int, false: int) -> Iterator[tuple[Progress, str]]:
    """Yield where one more detection may lead, and its symbol."""
    last, wrong = state
    yield from (((feature, wrong), str(feature)) for feature in range(last + 1, features + 1))
    if wrong < false:
        yield (last, wrong + 1), FALSE


def _outcomes(features: int, false: int) -> Iterator[tuple[str, ...]]:
    _require(outcome_count(features, false) * features**2, features, false)
    paths: list[tuple[Progress, tuple[str, ...]]] = [((0, 0), ())]
    for done in range(1, features + 1):
        paths = [(after, (*path, symbol)) for state, path in paths for after, symbol in _steps(state, features, false)]
        yield from ((*path, *[UNSEEN] * (features - done)) for _, path in paths)


def _outcome_name(outcome: Sequence[str]) -> str:
    return OTHER if OTHER in outcome else " ".join(symbol for symbol in outcome if symbol != UNSEEN)


def _require(cells: int, features: int, false: int) -> None:
    if cells > (limit := limits.TABLE_CELLS):
        raise TooLarge(f"{features:,} features with {false:,} false detections need over {limit:,} table cells")
