"""Reads a table from a file or a frame."""

from collections import Counter
from collections.abc import Collection
from itertools import chain
from os import PathLike
from typing import Any

from fmebn.collector import paused
from fmebn.errors import Location, ModelError, Problem
from fmebn.files import extension, read_bytes, read_text
from fmebn.progress import report
from fmebn.tabular.records import delimiter_of, frame_records, from_header, require_size, sheet_records, text_records
from fmebn.tabular.table import Table, folded

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
EXTENSIONS = (".csv", ".tsv", ".tab", *WORKBOOKS)


def is_table(source: object) -> bool:
    """Whether this is the name of a table file, or a data frame."""
    if isinstance(source, str | PathLike):
        return extension(source) in EXTENSIONS
    return getattr(source, "columns", None) is not None  # An owlready2 ontology has every attribute, as None.


@paused()
def read_table(
    source: Any,
    expected: Collection[str] = (),
    *,
    sheet: str = "",
    encoding: str = "",
    decimal: str = "",
    lenient: bool = False,
) -> Table:
    """Read a file, a pandas or polars frame, or a mapping from names to columns. A `Table` is returned as it is.

    Title rows, blank rows and repeats of the header are passed over. `expected` names some likely columns, which
    helps to find the header and the sheet. A row with more cells than the header is an error, unless `lenient`.

    >>> read_table({"Ship": ["aurora", " boreas"], "Speed": [19.5, None]}).columns
    {'Ship': ['aurora', 'boreas'], 'Speed': ['19.5', '']}
    """
    if isinstance(source, Table):
        return source
    wanted, delimiter = set(map(folded, expected)), ""
    if not isinstance(source, str | PathLike):
        name, records = "data frame", frame_records(source)
    elif extension(name := str(source)) in WORKBOOKS:
        records = from_header(sheet_records(name, sheet, wanted), wanted)
    else:
        text = _decoded(name, encoding)
        delimiter = delimiter_of(text, wanted)
        records = from_header(text_records(text, delimiter, name), wanted)
    header_line, header = next(records, (0, []))
    if not any(header):
        raise ModelError("this table is empty; it needs at least a header", Location(name))
    if twice := [each for each, count in Counter(header).items() if each and count > 1]:
        raise ModelError(f"two columns are named {twice[0]!r}", Location(name, header_line))
    width = max(place for place, each in enumerate(header, 1) if each)
    lines, rows, rejected = [], [], []
    for line, cells in records:
        if len(cells) > width and any(cells[width:]):
            cause = f"this row has more cells than the {width} of the header; quote text that holds a separator"
            rejected.append(Problem(cause, Location(name, line)))
        elif cells != header:
            lines.append(line)
            rows.append(cells if len(cells) == width else (cells + [""] * width)[:width])
            require_size(len(rows) * width, name)
            if len(rows) % 65536 == 0:
                report(f"Reading {name}", len(rows))
    if rejected and not lenient:
        raise ModelError(rejected)
    flat = list(chain.from_iterable(rows))
    columns = {each: flat[place::width] for place, each in enumerate(header) if each}
    return Table(name, columns, lines, header_line, delimiter, decimal, tuple(rejected))


def _decoded(path: str, encoding: str) -> str:
    if not encoding:
        return read_text(path)
    try:
        return read_bytes(path).decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ModelError(f"cannot be read as {encoding}: {error}", Location(path)) from None
