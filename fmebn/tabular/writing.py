"""CSV that a spreadsheet cannot take for formulas."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from fmebn.tabular.table import NUMBER

FORMULA = re.compile(r"'*[=+\-@\t\r]")


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. `read_table` takes it off again.

    >>> inert("=1+1"), inert("-40")
    ("'=1+1", '-40')
    """
    return f"'{text}" if FORMULA.match(text) and not NUMBER["."].fullmatch(text) else text


def row_writer(stream: Any) -> Callable[[Iterable[Iterable[object]]], None]:
    """Return a function that writes rows to a text stream as CSV, with all text `inert` and None blank."""
    writer = csv.writer(stream)
    return lambda rows: writer.writerows([inert(c) if isinstance(c, str) else c for c in row] for row in rows)


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Return a whole CSV file, with the line ends of RFC 4180."""
    stream = io.StringIO(newline="")
    row_writer(stream)(chain([header], rows))
    return stream.getvalue()
