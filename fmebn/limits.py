"""The sizes past which input is refused. Assign to one of these to change it for the whole process."""

FILE_BYTES = 1 << 30
"""One source file, after decompression."""

NESTING = 64
"""Brackets, operators and blocks inside one another."""

ORDERED_ENTITIES = 1_000_000
"""The length of a range such as `ordered 0..23`."""

GROUND_NODES = 500_000
"""Ground variables that one query may examine."""

BINDINGS = 2_000_000
"""Partial bindings that solving one context may hold."""

TABLE_CELLS = 1 << 26
"""The tables of one ground node, its chain included, at 8 bytes a cell."""

PLAN_CELLS = 1 << 28
"""The working memory of one exact propagation, at 8 bytes a cell."""

JOINT_CELLS = 1 << 20
"""The combinations of states in one joint posterior, or among the mixture findings that bear on each other."""

SHEET_CELLS = 50_000_000
"""The cells of one CSV file, sheet or data frame."""

SPARQL_OPERATORS = 2_000
"""The operators and patterns of one SPARQL request. Those of its data blocks do not count."""

SPARQL_ROWS = 2_000_000
"""The solutions or triples of one SPARQL result, and the different function calls behind them."""

REQUEST_BYTES = 10 << 20
"""The body of one HTTP request."""

ENDPOINT_SECONDS = 60.0
"""The wait for one reply from a SPARQL endpoint."""

CLUSTER_SECONDS = 30.0
"""The wait for a Dask scheduler, and for its first worker."""

SHIPPED_QUADS = 2_000_000
"""A store that is sent whole to each worker of a cluster, as it has no endpoint."""

SCORES = 20_000_000
"""Ground variables that one call of `score` answers."""

BACKUP_BYTES = 16 << 30
"""One backup of a store, after decompression."""

STORE_WAIT_SECONDS = 3.0
"""How long a process waits for a store that another one holds."""

GRID_CELLS = 100_000
"""One table in the workbench's editor."""

TEXT_STATEMENTS = 2_000
"""Statements that the workbench shows as text. With more, its text holds only the theory."""


def current() -> dict[str, float]:
    """Return the limits as they now stand, for another process to take on."""
    return {name: value for name, value in globals().items() if name.isupper()}
