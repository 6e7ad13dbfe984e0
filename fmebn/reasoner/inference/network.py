"""Plain Bayesian networks, addressed by name."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fmebn.errors import ImpossibleFindings, Location, ModelError, Problem, QueryError, TooLarge, unknown
from fmebn.pictures.svg import Card, draw
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.beliefs import Approximation, Belief, loosest
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.compiler import expect_more_work
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.plans import Plan, plan_for
from fmebn.reasoner.inference.propagation import Evidence, Marginals, propagate, propagate_batch
from fmebn.rows import row_fault

Findings = Mapping[str, str | Sequence[float] | Mapping[str, float] | Floats]
"""For each node with a finding, its state, or a likelihood for each state (as a sequence or by name)."""


class Node(NamedTuple):
    """A variable and its table, which has an axis for each parent, in order, and then one for its own states."""

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Floats
    at: Location | None = None


class Network(Mapping[str, Node]):
    """A discrete Bayesian network: a mapping from names to nodes. Rows are checked, then normalised.

    >>> rain = Node("Rain", ("yes", "no"), (), np.array([0.2, 0.8]))
    >>> wet = Node("Wet", ("yes", "no"), ("Rain",), np.array([[1.0, 0.0], [0.25, 0.75]]))
    >>> Network([rain, wet]).posteriors({"Wet": "yes"})["Rain"]["yes"]
    0.5
    """

    def __init__(self, nodes: Iterable[Node], name: str = "network") -> None:
        self.name = name
        self.nodes = _validated(list(nodes))
        self.numbers = {node.name: number for number, node in enumerate(self.nodes)}
        parents = [[self.numbers[parent] for parent in node.parents] for node in self.nodes]
        self.layout = Layout(parents, [node.table for node in self.nodes])
        self._asked = False

    def __getitem__(self, name: str) -> Node:
        return self.nodes[self.numbers[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.numbers)

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<Network {self.name!r} of {len(self)} nodes>"

    def _repr_svg_(self) -> str:
        arcs = [(parent, child) for child, own in enumerate(self.layout.parents) for parent in own]
        return draw([Card(name, {}) for name in self], arcs)

    def posteriors(
        self,
        findings: Findings | None = None,
        targets: Iterable[str] | None = None,
        *,
        maximise: bool = False,
        exact: bool = False,
        seed: int = 0,
    ) -> "Posteriors":
        """Return the posterior of each target, or of every node; with `maximise`, its max-marginal.

        Past the memory budget the posteriors are sampled, and say so. With `exact` or `maximise` that raises
        `TooLarge` instead, before any memory is taken. Raises `ImpossibleFindings`, naming those that clash.
        """
        if self._asked:  # One question may be a script's only one; a second suggests a loop.
            expect_more_work()
        self._asked = True
        evidence, wanted = self.evidence(findings), self._targets(targets)
        try:
            marginals = propagate(self.layout, evidence, wanted, maximise=maximise, name=self.name_of)
        except TooLarge:
            if exact or maximise:
                raise
        else:
            if not marginals.possible:
                raise self.impossible(evidence)
            return Posteriors(self, marginals, wanted)
        return SampledPosteriors(
            self, self.case(evidence).beliefs(range(len(self)) if wanted is None else wanted, seed=seed)
        )

    def posteriors_batch(self, findings: Mapping[str, str | ArrayLike], target: str) -> Floats:
        """Return the target's posterior in many cases, as a (rows, states) array.

        Each finding is a (rows, states) array of likelihoods, or one state that holds in every row.
        """
        observed = self.evidence({name: s for name, s in findings.items() if isinstance(s, str)}).observed
        weights = {
            self.number_of(name): self._weight_rows(name, rows)
            for name, rows in findings.items()
            if not isinstance(rows, str)
        }
        if len({len(rows) for rows in weights.values()}) != 1:
            raise QueryError("a batch needs at least one array of likelihoods, and equally many rows in each")
        wanted = (self.number_of(target),)
        (result,), logs = propagate_batch(self.layout, observed, weights, wanted, name=self.name_of)
        if len(logs) and logs.min() == -math.inf:
            row = int(logs.argmin())
            error = self.impossible(Evidence(observed, {v: rows[row].tolist() for v, rows in weights.items()}))
            error.problems = tuple(error.located(Location(f"row {row}")))
            raise error
        return result

    def plan(self, findings: Findings | None = None, targets: Iterable[str] | None = None) -> Plan:
        """Return the plan that `posteriors` would run. Printing it shows its cost."""
        return plan_for(self.layout, *self.evidence(findings), self._targets(targets))

    def evidence(self, findings: Findings | None) -> Evidence:
        """Check findings and number them."""
        observed: dict[int, int] = {}
        weights: dict[int, Sequence[float]] = {}
        for name, finding in (findings or {}).items():
            number = self.number_of(name)
            node = self.nodes[number]
            if isinstance(finding, str):
                observed[number] = _state_number(node, finding)
            else:
                weights[number] = _weights(node, finding)
        return Evidence(observed, weights)

    def case(self, evidence: Evidence) -> Case:
        """Return the network with these findings, as the analyses take it."""

        def said(number: int) -> str:
            node = self.nodes[number]
            if number in evidence.observed:
                return f"{node.name} = {node.states[evidence.observed[number]]}"
            return f"{node.name} likelihood {list(evidence.weights[number])}"

        return Case(self.layout, evidence, list(self), [node.states for node in self.nodes], range(len(self)), said)

    def impossible(self, evidence: Evidence) -> ImpossibleFindings:
        """Return the error that names the findings that clash."""
        return self.case(evidence).impossible()

    def number_of(self, name: str) -> int:
        try:
            return self.numbers[name]
        except KeyError:
            raise QueryError(unknown("variable", name, self.numbers)) from None

    def name_of(self, number: int) -> str:
        return self.nodes[number].name

    def _targets(self, targets: Iterable[str] | None) -> tuple[int, ...] | None:
        if targets is None:
            return None
        return tuple(map(self.number_of, [targets] if isinstance(targets, str) else targets))

    def _weight_rows(self, name: str, given: ArrayLike) -> Floats:
        node = self.nodes[self.number_of(name)]
        try:
            rows = np.asarray(given, np.float64)
        except (TypeError, ValueError):
            rows = np.empty(0)
        if rows.shape[1:] != (len(node.states),):
            raise QueryError(f"the likelihoods of {name} must be numbers, in shape (rows, {len(node.states)})")
        totals = rows @ np.ones(len(node.states))
        if len(rows) and not (rows.min() >= 0 and totals.min() > 0 and totals.max() < math.inf):
            row = np.argmin((rows >= 0).all(axis=1) & (totals > 0) & np.isfinite(totals))
            raise QueryError(_bad_weights(node), Location(f"row {row}"))
        return rows


class Posteriors(Mapping[str, Belief]):
    """Each target's belief, by name."""

    __slots__ = ("_marginals", "_network", "_targets")
    exact = True
    approximation: Approximation | None = None

    def __init__(self, network: Network, marginals: Marginals, targets: tuple[int, ...] | None) -> None:
        self._network, self._marginals, self._targets = network, marginals, targets

    def __getitem__(self, name: str) -> Belief:
        number = self._network.numbers[name]
        if self._marginals.plan.offsets[number] < 0:
            raise KeyError(f"{name} was not among the targets")
        return Belief(name, self._network.nodes[number].states, self._marginals.of(number))

    def __iter__(self) -> Iterator[str]:
        if self._targets is None:
            return iter(self._network)
        return map(self._network.name_of, dict.fromkeys(self._targets))

    def __len__(self) -> int:
        return len(self._network if self._targets is None else set(self._targets))

    def __repr__(self) -> str:
        return repr({name: dict(belief) for name, belief in self.items()})

    def _repr_svg_(self) -> str:
        places = {name: place for place, name in enumerate(self)}
        arcs = [(places[p], places[name]) for name in self for p in self._network[name].parents if p in places]
        return draw([belief.card() for belief in self.values()], arcs)


class SampledPosteriors(Posteriors):
    """Posteriors that are approximate. `approximation` holds the largest of their error estimates."""

    exact = False

    def __init__(self, network: Network, beliefs: Sequence[Belief]) -> None:
        self._network, self._targets = network, tuple(network.numbers[belief.name] for belief in beliefs)
        self._beliefs = {belief.name: belief for belief in beliefs}
        self.approximation = loosest(belief.approximation for belief in beliefs)

    def __getitem__(self, name: str) -> Belief:
        return self._beliefs[name]

    def __repr__(self) -> str:
        return f"{super().__repr__()} ({self.approximation})"


def _state_number(node: Node, state: str) -> int:
    try:
        return node.states.index(state)
    except ValueError:
        raise QueryError(unknown(f"state of {node.name}", state, node.states)) from None


def _weights(node: Node, given: Sequence[float] | Mapping[str, float] | Floats) -> list[float]:
    if type(given) is not list and isinstance(given, Mapping):
        by_number = {_state_number(node, state): weight for state, weight in given.items()}
        given = [by_number.get(number, 0.0) for number in range(len(node.states))]
    try:
        weights: list[float] = given.tolist() if isinstance(given, np.ndarray) else list(given)
        if len(weights) == len(node.states) and min(weights) >= 0 and 0 < sum(weights) < math.inf:
            return weights
    except TypeError:
        pass
    raise QueryError(_bad_weights(node))


def _bad_weights(node: Node) -> str:
    return (
        f"a finding on {node.name} is a state's name, or {len(node.states)} likelihoods "
        "that are finite, not negative and not all zero"
    )


def _validated(nodes: list[Node]) -> list[Node]:
    """Return the nodes with their rows normalised, or raise every problem at once."""
    by_name = {node.name: node for node in nodes}
    problems = []
    checked = []
    for node in nodes:
        table = np.asarray(node.table, np.float64)
        if fault := _fault(node, table, by_name):
            problems.append(Problem(fault, node.at))
        else:
            # Pruning takes each row to sum to exactly 1, and published tables miss that by up to 3e-7.
            table = table / table.sum(axis=-1, keepdims=True)
            table.flags.writeable = False
            checked.append(Node(node.name, tuple(node.states), tuple(node.parents), table, node.at))
    try:
        TopologicalSorter({node.name: node.parents for node in nodes}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        problems.append(Problem(f"the arcs form a cycle: {' -> '.join(cycle)}", by_name[cycle[0]].at))
    if problems:
        raise ModelError(problems)
    return checked


def _fault(node: Node, table: Floats, by_name: Mapping[str, Node]) -> str | None:
    if by_name[node.name] is not node:
        return f"{node.name} is defined twice"
    if not node.states or len(set(node.states)) < len(node.states):
        return f"{node.name} needs at least one state, each named once"
    if len(set(node.parents)) < len(node.parents):
        return f"{node.name} lists a parent twice"
    for parent in node.parents:
        if parent not in by_name:
            return unknown(f"parent of {node.name}", parent, by_name)
    axes = [by_name[parent].states for parent in node.parents]
    shape = (*map(len, axes), len(node.states))
    if table.shape != shape:
        return f"the table of {node.name} has shape {table.shape}, and its parents and states need {shape}"
    if found := row_fault(table):
        row = ", ".join(states[i] for states, i in zip(axes, found[0], strict=True))
        return f"{f'row ({row})' if row else 'the row'} of {node.name} {found[1]}"
    return None
