"""All the solutions of a pattern, from an endpoint that may cap its replies without saying so.

Every reply is checked against the endpoint's own count of the solutions, so rows never go missing unnoticed.
"""

from fmebn.errors import StoreError
from fmebn.progress import report
from fmebn.store.remote.endpoint import Endpoint, Row

PAGE = 100_000
"""The most rows asked for at once."""


def solutions(endpoint: Endpoint, variables: str, pattern: str, limit: int | None = None) -> list[Row]:
    """Return the distinct values of variables with one-letter names, other than `n`: all, or at least `limit`."""
    listed = " ".join(f"?{name}" for name in variables)
    select = f"SELECT DISTINCT {listed} WHERE {{ {pattern} }}"
    counting = f"SELECT (COUNT(*) AS ?n) WHERE {{ {{ {select} {f'LIMIT {limit}' if limit else ''} }} }}"
    first = f"{select} LIMIT {min(limit or PAGE, PAGE)}"
    reply = endpoint.select(f"SELECT ?n {listed} WHERE {{ {{ {counting} }} UNION {{ {first} }} }}", f"n{variables}")
    rows = [row[1:] for row in reply if row[0] is None]
    total = _count(endpoint, [row for row in reply if row[0] is not None] or endpoint.select(counting, "n"))
    if len(rows) == total:
        return rows
    # Most endpoints repeat their order unasked, which is far cheaper than sorting for every page.
    for order in ("", f"ORDER BY {listed}"):
        if len(rows := _pages(endpoint, f"{select} {order}", variables, total)) == total:
            return rows
    raise StoreError(
        f"the endpoint counts {total:,} rows, and gives {len(rows):,} even page by page; "
        "raise its limit on rows, or try again when nothing is writing to it",
        endpoint.at,
    )


def _count(endpoint: Endpoint, reply: list[Row]) -> int:
    try:
        return int(reply[0][0].value)
    except (IndexError, AttributeError, ValueError):
        raise StoreError(
            "the endpoint gives no count of its rows, so its replies cannot be trusted", endpoint.at
        ) from None


def _pages(endpoint: Endpoint, select: str, variables: str, total: int) -> list[Row]:
    found: dict[Row, None] = {}
    while (offset := len(found)) < total:
        report(f"Reading {endpoint.at}", offset, total)
        page = endpoint.select(f"{select} LIMIT {min(PAGE, total - offset)} OFFSET {offset}", variables)
        found.update(dict.fromkeys(page))
        if not page or len(found) < offset + len(page):
            break
    return list(found)
