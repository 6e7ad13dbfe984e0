"""The probabilities that are learnt, as one flat vector: table after table, row after row."""

from collections.abc import Sequence

import numpy as np

from fmebn.reasoner.inference.arrays import Floats


class Space:
    """Knows where each table and each row lies in such a vector. A vector may have further axes after its first."""

    def __init__(self, shapes: Sequence[tuple[int, int]]) -> None:
        """`shapes` holds each table's number of rows and of states."""
        rows, states = np.array(shapes, np.int64).reshape(-1, 2).T
        self.shapes = list(shapes)
        self.table_starts = np.concatenate([[0], np.cumsum(rows * states)])
        self.table_of_row = np.repeat(np.arange(len(shapes)), rows)
        self.widths = states[self.table_of_row]
        self.row_starts = np.concatenate([[0], np.cumsum(self.widths)])
        self.row_of = np.repeat(np.arange(len(self.widths)), self.widths)
        self.table_of = self.table_of_row[self.row_of]
        self.size = len(self.row_of)

    def tables(self, vector: Floats) -> list[Floats]:
        """Return a (rows, states) view of each table."""
        parts = np.split(vector, self.table_starts[1:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def row_sums(self, vector: Floats) -> Floats:
        return np.add.reduceat(vector, self.row_starts[:-1])

    def normalised(self, vector: Floats) -> Floats:
        """Scale each row to sum to 1. A row of zeros becomes uniform.

        >>> Space([(2, 2)]).normalised(np.array([1.0, 3.0, 0.0, 0.0])).tolist()
        [0.25, 0.75, 0.5, 0.5]
        """
        vector = np.where(self.row_sums(vector)[self.row_of] > 0, vector, 1.0)
        result: Floats = vector / self.row_sums(vector)[self.row_of]
        return result

    def divergence(self, truth: Floats, estimate: Floats, floor: float = 1e-6) -> float:
        """Return the Kullback-Leibler divergence in nats, summed over all rows, with estimates raised to `floor`.

        The UAV paper's equation 37 divides by `size`, but its figures are this sum.
        """
        possible, floored = truth > 0, self.normalised(np.maximum(estimate, floor))
        return float(truth[possible] @ np.log(truth[possible] / floored[possible]))
