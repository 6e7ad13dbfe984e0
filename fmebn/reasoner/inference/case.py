"""A network with its findings and the names that people know them by: what every analysis works on."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fmebn import limits
from fmebn.errors import ImpossibleFindings, QueryError, TooLarge, listing
from fmebn.reasoner.inference.approximation import estimate, sliced
from fmebn.reasoner.inference.arrays import Floats
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.propagation import Evidence, Marginals, clash, joint, propagate
from fmebn.reasoner.inference.stated import fitted, mixed


@dataclass(frozen=True, eq=False)
class Case:
    """The variables are the first nodes of `layout`. The rest are auxiliary, and `owners` says whom each node serves.

    `said` words the finding on a node. The weights of the nodes in `fixed` are fixed marginals, those in `mixtures`
    are mixture weights, and all others are likelihoods.
    """

    layout: Layout
    evidence: Evidence
    names: Sequence[str]
    states: Sequence[Sequence[str]]
    owners: Sequence[int]
    said: Callable[[int], str]
    fixed: frozenset[int] = frozenset()
    mixtures: frozenset[int] = frozenset()

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @property
    def findings(self) -> list[int]:
        """The nodes that have one."""
        return sorted([*self.evidence.observed, *self.evidence.weights])

    def name_of(self, node: int) -> str:
        return self.names[self.owners[node]] if node < len(self.owners) else "the mixture"

    def only(self, nodes: Collection[int]) -> "Case":
        """Return the case with all but these nodes' findings withdrawn."""
        fixed, mixtures = self.fixed.intersection(nodes), self.mixtures.intersection(nodes)
        return replace(self, evidence=self.evidence.only(list(nodes)), fixed=fixed, mixtures=mixtures)

    def without(self, nodes: Collection[int]) -> "Case":
        return self.only([node for node in self.findings if node not in nodes])

    @cached_property
    def compiled(self) -> tuple[Layout, Evidence]:
        """The same posterior with likelihoods alone. A mixture adds auxiliary nodes."""
        if not (self.fixed or self.mixtures):
            return self.layout, self.evidence
        if self.fixed and self.mixtures:
            first, second = self.said(min(self.fixed)), self.said(min(self.mixtures))
            raise QueryError(f"'belief' and 'mixture' findings cannot share a query: {first}, and {second}")
        self.checked(propagate(self.layout, self.evidence, (), name=self.name_of))
        if self.fixed:
            return self.layout, fitted(self.layout, self.evidence, sorted(self.fixed), self.name_of)
        parts, groups = self.parts(()), defaultdict(list)
        for node in sorted(self.mixtures):
            groups[parts[node]].append(node)
        return mixed(self.layout, self.evidence, list(groups.values()), self.name_of)

    def marginals(self, targets: Iterable[int], *, measure: bool = False) -> Marginals:
        """Propagate exactly. Raises `ImpossibleFindings`, or `TooLarge` before any memory is taken."""
        return self.checked(propagate(*self.compiled, tuple(targets), measure=measure, name=self.name_of))

    def checked(self, marginals: Marginals) -> Marginals:
        """Return the result of a propagation, unless it shows that the findings are impossible."""
        if not marginals.possible:
            raise self.impossible()
        return marginals

    def impossible(self) -> ImpossibleFindings:
        """Return the error that names a minimal set of findings that clash."""
        return ImpossibleFindings.among([self.said(node) for node in clash(self.layout, self.evidence)])

    def joint(self, nodes: Sequence[int]) -> Floats:
        """Return the exact joint posterior of distinct nodes, with one axis for each."""
        if math.prod(self.layout.cardinalities[node] for node in nodes) > limits.JOINT_CELLS:
            names = listing([self.names[node] for node in nodes])
            raise TooLarge(f"the joint posterior of {names} has more than {limits.JOINT_CELLS:,} combinations")
        self.marginals(nodes[:1])  # Refuses impossible findings.
        return joint(*self.compiled, nodes, self.name_of)

    def beliefs(self, targets: Sequence[int], *, exact: bool = False, seed: int = 0) -> list[Belief]:
        """Return the targets' posteriors: by sampling if exact inference is past the budget, unless `exact`."""
        layout, evidence = self.compiled
        try:
            marginals = self.marginals(targets)
        except TooLarge:
            if exact:
                raise
        else:
            return [Belief(self.names[node], self.states[node], marginals.of(node)) for node in targets]
        estimates = estimate(layout, evidence, targets, seed)
        if estimates is None:
            raise self._unsampled()
        return [
            Belief(self.names[node], self.states[node], *each) for node, each in zip(targets, estimates, strict=True)
        ]

    def _unsampled(self) -> QueryError:
        """Blame the findings of one family if they clash by themselves; exact reasoning can go no further."""
        for node in self.findings:
            family = (*self.layout.parents[node], node)
            if not sliced(self.layout, self.evidence, node).any():
                return ImpossibleFindings.among([self.said(each) for each in self.findings if each in family])
        return QueryError("no sample agrees with the findings, so they may be impossible; exact inference is too large")

    def parts(self, targets: Iterable[int]) -> dict[int, int]:
        """Label the targets, the findings and their ancestors, so that nodes with different labels are d-separated."""
        parents, observed = self.layout.parents, self.evidence.observed
        around: dict[int, list[int]] = {node: [] for node in (*targets, *self.findings)}
        queue = list(around)
        for node in queue:  # The queue grows as the loop runs.
            for parent in parents[node]:
                if parent not in observed:
                    if parent not in around:
                        queue.append(parent)
                    around.setdefault(parent, []).append(node)
                    around[node].append(parent)
        labels: dict[int, int] = {}
        for start in around:
            reached = [start]
            for node in reached:
                if node not in labels:
                    labels[node] = start
                    reached += around[node]
        return labels
