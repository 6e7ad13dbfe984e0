"""The tables that constraints allow: a point inside them, or the constraints that contradict each other."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from fmebn.errors import ModelError, Problem
from fmebn.ontology.constraints import Constraint, Inequality, NearlyEqual, Parameter, Range
from fmebn.ontology.text.constraints import constraint_text
from fmebn.progress import report
from fmebn.reasoner.inference.arrays import Flags, Floats, Ints
from fmebn.reasoner.learning.space import Space

ONE = -1
"""Stands for the second factor of a linear term. Vectors get a 1 appended for it to find."""
TOLERANCE = 1e-9
MARGIN = 1e-3
"""How far inside each bound a starting point lies, where there is room."""
DOUBT = 4.0

Term = tuple[float, int, int]
"""A coefficient, and the places of the two factors."""


class Region:
    """Constraints as inequalities, each of which says that a sum of terms is at most its bound.

    `place` says where a parameter lies in the space.
    """

    def __init__(self, space: Space, constraints: Sequence[Constraint], place: Callable[[Parameter], int]) -> None:
        self.space, self.constraints, self._place = space, constraints, place
        found = [(n, *each) for n, constraint in enumerate(constraints) for each in _inequalities(constraint, place)]
        terms = np.array([term for _, own, _ in found for term in own], np.float64).reshape(-1, 3)
        self.sources: Ints = np.array([number for number, _, _ in found], np.int64)
        """The constraint that each inequality comes from."""
        self.bounds: Floats = np.array([bound for _, _, bound in found], np.float64)
        self.term_starts: Ints = np.array([0, *accumulate(len(own) for _, own, _ in found)], np.int64)
        self.owners: Ints = np.repeat(np.arange(len(found)), np.diff(self.term_starts))
        """The inequality that each term belongs to."""
        self.coefficients: Floats = terms[:, 0].copy()
        self.factors: Ints = terms[:, 1:].astype(np.int64)
        self.rows: Ints = np.unique(space.row_of[self.factors[self.factors != ONE]])
        """The rows that some constraint mentions."""

    def slack(self, vector: Floats) -> Floats:
        """Return how far each inequality is from failing."""
        values = self.coefficients * np.append(vector, 1.0)[self.factors].prod(axis=1)
        return self.bounds - np.bincount(self.owners, values, len(self.bounds))

    def broken(self, vector: Floats) -> list[Constraint]:
        return [self.constraints[number] for number in np.unique(self.sources[self.slack(vector) < -TOLERANCE])]

    def surprise(self, counts: Floats) -> Floats:
        """Return by about how many standard errors the counts alone would break each inequality."""
        plain, totals = self.space.normalised(counts + 1), self.space.row_sums(counts + 1)[self.space.row_of]
        excess, factors = -self.slack(plain), self.factors
        # Adding the excess judges a rare state by the variance that it would have if the inequality held.
        spreads = np.append(plain * (1 - plain), 0.0)[factors] + abs(excess)[self.owners, None]
        variances = (spreads / np.append(totals, np.inf)[factors]).sum(axis=1)
        result: Floats = excess / np.sqrt(np.bincount(self.owners, variances, len(self.bounds)) + TOLERANCE**2)
        return result

    def doubted(self, counts: Floats) -> list[Constraint]:
        """Return the constraints that the counts speak against, beyond what chance would explain."""
        return [self.constraints[number] for number in np.unique(self.sources[self.surprise(counts) > DOUBT])]

    def box(self) -> tuple[Floats, Floats]:
        """Return the least and the greatest value that ranges of one parameter leave each."""
        low, high = np.zeros(self.space.size), np.ones(self.space.size)
        for constraint in self.constraints:
            if isinstance(constraint, Range) and len(constraint.parameters) == 1:
                place = self._place(constraint.parameters[0])
                low[place], high[place] = max(low[place], constraint.low), min(high[place], constraint.high)
        return low, high

    @cached_property
    def interior(self) -> Floats:
        """Tables that meet every constraint. Raises a `ModelError` that names some that cannot all hold."""
        if (point := self._search()) is not None:
            return point
        guilty = self._contradiction()
        verdict = "cannot hold, since rows sum to 1" if len(guilty) == 1 else "contradicts the others listed"
        if any(isinstance(each, Inequality) and each.operator == "*" for each in guilty):
            verdict = f"{verdict}, as far as a local search can tell"
        raise ModelError(Problem(f"the constraint {constraint_text(each)} {verdict}", each.at) for each in guilty)

    def _contradiction(self) -> list[Constraint]:
        """Return constraints that cannot hold together, but can once any one is withdrawn."""
        suspects = list(self.constraints)
        guilty: list[Constraint] = []

        def possible(count: int) -> bool:
            return Region(self.space, guilty + suspects[:count], self._place)._search() is not None

        while suspects and possible(0):
            report("Looking for the constraints that clash", len(guilty))
            first_impossible = bisect_left(range(len(suspects)), True, 1, key=lambda count: not possible(count))
            guilty.append(suspects[first_impossible - 1])
            del suspects[first_impossible - 1 :]
        return guilty[::-1]

    def _search(self) -> Floats | None:
        """Solve the linear constraints exactly. Products are linearised again and again, with ever shorter steps."""
        uniform = self.space.normalised(np.ones(self.space.size))
        if not len(self.bounds):
            return uniform
        curved = np.bincount(self.owners, self.factors[:, 1] != ONE) > 0
        start = point = self._widest(uniform, 1.0, curved, 0.0)
        for step in range(40):
            if start is None or point is None:
                return None
            inside = point + MARGIN / (1 + step) ** 3 * (start - point)  # A step may have pressed an entry to 0.
            if not self.broken(inside):
                return inside
            point = self._widest(point, 0.8**step, curved, 100.0)
        return None

    def _widest(self, near: Floats, reach: float, curved: Flags, urgency: float) -> Floats | None:
        """Return the point within `reach` that leaves most margin at zero and at the bounds.

        The inequalities that are `curved` may fail, at a cost of `urgency`.
        """
        from scipy import sparse
        from scipy.optimize import linprog

        entries = np.flatnonzero(np.isin(self.space.row_of, self.rows))
        slopes = self.coefficients[:, None] * np.append(near, 1.0)[self.factors[:, ::-1]]
        real = self.factors != ONE
        places = (np.broadcast_to(self.owners[:, None], real.shape)[real], np.searchsorted(entries, self.factors[real]))
        gradient = sparse.coo_array((slopes[real], places), (len(self.bounds), len(entries)))
        limits = sparse.vstack([gradient, -sparse.eye_array(len(entries))])
        margins = limits.shape[0]
        sums = (np.searchsorted(self.rows, self.space.row_of[entries]), np.arange(len(entries)))
        soft = np.concatenate([curved, np.zeros(len(entries), bool)])
        lower = np.concatenate([np.maximum(near[entries] - reach, 0), np.where(soft, -np.inf, 0)])
        upper = np.concatenate([near[entries] + reach, np.full(margins, MARGIN)])
        solved = linprog(
            np.concatenate([np.zeros(len(entries)), np.where(soft, -urgency, -1.0)]),
            sparse.hstack([limits, sparse.eye_array(margins)]),
            np.concatenate([self.slack(near) + gradient.tocsr() @ near[entries], np.zeros(len(entries))]),
            sparse.coo_array((np.ones(len(entries)), sums), (len(self.rows), len(entries) + margins)),
            np.ones(len(self.rows)),
            np.stack([lower, upper], axis=1),
            options={"primal_feasibility_tolerance": TOLERANCE / 10},
        )
        if not solved.success:
            return None
        point = near.copy()
        point[entries] = np.maximum(solved.x[: len(entries)], 0)
        return point


def _inequalities(constraint: Constraint, place: Callable[[Parameter], int]) -> list[tuple[list[Term], float]]:
    def terms(sign: float, parameters: Sequence[Parameter], operator: str = "+") -> list[Term]:
        places = [place(each) for each in parameters]
        return [(sign, places[0], places[1])] if operator == "*" and places[1:] else [(sign, p, ONE) for p in places]

    match constraint:
        case Range(parameters, low, high):
            return [(terms(-1, parameters), -low), (terms(1, parameters), high)]
        case NearlyEqual(left, right, tolerance):
            return [(terms(sign, [left]) + terms(-sign, [right]), tolerance) for sign in (1, -1)]
        case Inequality(lesser, greater, operator):
            return [(terms(1, lesser, operator) + terms(-1, greater, operator), 0.0)]
    raise TypeError(constraint)
