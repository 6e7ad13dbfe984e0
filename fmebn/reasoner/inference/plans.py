"""Plans: what a propagation will cost, known before any memory is taken."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fmebn import limits
from fmebn.errors import TooLarge, listing
from fmebn.reasoner.inference.arrays import AXES, AXES_END, CELLS, OBSERVED, TARGET, TOTAL_CELLS, WEIGHTED
from fmebn.reasoner.inference.compiler import PATIENCE, best
from fmebn.reasoner.inference.layout import Layout
from fmebn.reasoner.inference.planner import ANSWER, build_plan

KEPT_PLANS = 32
FEW_TRIES, MOST_TRIES = 4, 64
"""The elimination orders that are tried at most: by the interpreted planner, and by the compiled one."""
PLANNING_WORK = 60
"""Interpreted planning costs about as much for each arc and node as this many table cells."""


class Plan:
    """A junction tree for one pattern of observed, weighted and target nodes. It serves any values."""

    def __init__(
        self,
        layout: Layout,
        observed: Iterable[int],
        weighted: Iterable[int],
        targets: Sequence[int] | None,
        pruning: int = ANSWER,
    ) -> None:
        roles = [TARGET if targets is None else 0] * len(layout)
        for node in targets or ():
            roles[node] = TARGET
        for node in observed:
            roles[node] |= OBSERVED
        for node in weighted:
            roles[node] |= WEIGHTED
        task = layout.nodes, layout.families, np.array(roles, np.int64), pruning
        build = best(build_plan, PLANNING_WORK * len(layout.families))
        plan = build(*task, FEW_TRIES if build is build_plan else MOST_TRIES)
        if build is build_plan and plan[0][TOTAL_CELLS] > PATIENCE / 4:  # Running it will take compiled code anyway.
            plan = best(build_plan, PATIENCE)(*task, MOST_TRIES)
        summary, self.cliques, self.axes, self.operands, self.strides, self.offsets = plan
        self.cells, self.workspace, self.largest, self.result_cells = map(int, summary.tolist())

    def __str__(self) -> str:
        return (
            f"{max(len(self.cliques) - 1, 0):,} cliques of {self.cells:,} cells in all, the largest of "
            f"{self.largest:,}; {8e-6 * self.workspace:,.1f} MB"
        )

    @property
    def culprits(self) -> list[int]:
        """The nodes of the largest clique."""
        if not len(self.cliques):
            return list(self.axes.tolist())
        largest = self.cliques[self.cliques[:, CELLS].argmax()]
        return list(self.axes[largest[AXES] : largest[AXES_END]].tolist())

    def require_room(self, name: Callable[[int], str]) -> None:
        """Raise `TooLarge`, naming the nodes to blame, if the plan is past the memory budget."""
        if self.workspace > limits.PLAN_CELLS:
            names = list(dict.fromkeys(map(name, self.culprits)))
            tied = f"; these variables are tied in one table: {listing(names)}" if names else ""
            raise TooLarge(
                f"exact inference needs {8e-9 * self.workspace:.3g} GB, and the budget is "
                f"{8e-9 * limits.PLAN_CELLS:.3g} GB{tied}"
            )


def plan_for(
    layout: Layout,
    observed: Iterable[int],
    weighted: Iterable[int],
    targets: tuple[int, ...] | None,
    pruning: int = ANSWER,
) -> Plan:
    """Return the plan for a pattern, reusing a recent one. With `targets` None, every node is a target."""
    key = (frozenset(observed), frozenset(weighted), targets, pruning)
    plan: Plan | None = layout.plans.get(key)
    if plan is None:
        if len(layout.plans) >= KEPT_PLANS:
            layout.plans.clear()
        plan = layout.plans[key] = Plan(layout, *key)
    return plan
