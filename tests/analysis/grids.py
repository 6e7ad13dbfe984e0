import numpy as np

from fmebn import Network, Node


def grid(side, table=None):
    """A square of binary nodes, each a child of those above and to its left. Tables are seeded, or `table(parents)`."""
    rng, nodes = np.random.default_rng(0), []
    for row, column in np.ndindex(side, side):
        parents = tuple(f"x{r}_{c}" for r, c in ((row - 1, column), (row, column - 1)) if min(r, c) >= 0)
        rows = table(len(parents)) if table else rng.dirichlet([0.5, 0.5], (2,) * len(parents))
        nodes.append(Node(f"x{row}_{column}", ("on", "off"), parents, rows))
    return Network(nodes, "grid")
