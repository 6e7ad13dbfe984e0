"""The flat arrays that the planner and the executor share, and the names of their columns.

Kernels take plain two-dimensional arrays because numba passes those in nanoseconds, and because the same source
then also runs without numba.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

unsigned = int
"""Marks an index as never negative. Compiled kernels see `numpy.uint64` here, which lets their loops vectorise."""

# nodes[v]: its number of states; its parents and then itself, as a range of `families`; where its table starts
# in `values`; whether that table has a zero.
STATES, FAMILY, FAMILY_END, TABLE, HAS_ZERO = range(5)

# roles[v] is a sum of these flags.
OBSERVED, WEIGHTED, TARGET = 1, 2, 4

# cliques[c], children before parents: where its table starts in the workspace, and its size; the same for its
# message; its parent, or -1; its axes, as a range of `axes`; its operands, as ranges of `operands` (those that are
# multiplied in, then those that are read out); whether the distribute pass visits it.
BASE, CELLS, MESSAGE, MESSAGE_CELLS, PARENT, AXES, AXES_END, INPUTS, OUTPUTS, OUTPUTS_END, REVISITED = range(11)

# operands[i]: its kind; the node or child clique that it belongs to; where its stride along each axis of the
# clique starts in `strides`; for weights and marginals, where they start in their buffer.
KIND, OWNER, STRIDES, OFFSET = range(4)
NODE_TABLE, NODE_WEIGHTS, CHILD_MESSAGE, MARGINAL, MESSAGE_MARGINAL = range(5)

# summary: the cells of all cliques together; the cells of workspace for one lane; the cells of the largest
# clique; the length of the marginals.
TOTAL_CELLS, WORKSPACE, LARGEST, RESULT_CELLS = range(4)
