"""The rows of delimited text, workbooks and frames, and where among them the header is.

Text goes through `csv`, which knows the line of each record, and workbooks through calamine.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from fmebn import limits
from fmebn.errors import Location, ModelError, TooLarge, unknown
from fmebn.files import read_bytes
from fmebn.tabular.table import cell_text, folded
from fmebn.tabular.writing import FORMULA

SAMPLE = 60
"""The records among which the delimiter and the header are looked for."""

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def require_size(cells: int, name: str) -> None:
    if cells > limits.SHEET_CELLS:
        raise TooLarge(f"more than the limit of {limits.SHEET_CELLS:,} cells; split the table", Location(name))


def text_records(text: str, delimiter: str, name: str, *, strict: bool = True) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line, guarded = 1, "'" in text
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield line, [c[1:] if c[:1] == "'" and FORMULA.match(c) else c for c in cells] if guarded else cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ModelError(f"a quotation mark is misplaced or never closed ({error})", Location(name, line)) from None


def delimiter_of(text: str, wanted: set[str]) -> str:
    return max(",;\t|", key=lambda each: _fit(_sample(text, each), wanted))


def _sample(text: str, delimiter: str) -> list[Record]:
    return list(islice(text_records(text[: csv.field_size_limit()], delimiter, "", strict=False), SAMPLE))


def _hits(cells: Iterable[str], wanted: set[str]) -> int:
    """Count the expected names among cells. A unit in brackets may follow a name."""
    return len(wanted.intersection(folded(re.split(r"[(\[]", cell)[0]) for cell in cells))


def _fit(sample: list[Record], wanted: set[str]) -> tuple[int, int, int]:
    """Score a way to split a file: by the expected names that it finds, then by how many rows are equally wide."""
    widths = Counter(len(cells) for _, cells in sample if len(cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return max((_hits(cells, wanted) for _, cells in sample), default=0), count, width


def from_header(records: Iterator[Record], wanted: set[str]) -> Iterator[Record]:
    """Skip to the first row with the most expected names; among equals, to one that is more than half full."""
    sample = list(islice(records, SAMPLE))
    filled = [sum(map(bool, cells)) for _, cells in sample]
    scores = [(_hits(cells, wanted), 2 * count > max(filled)) for (_, cells), count in zip(sample, filled, strict=True)]
    return chain(sample[scores.index(max(scores)) :] if sample else (), records)


def sheet_records(path: str, sheet: str, wanted: set[str]) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def records(name: str) -> Iterator[Record]:
        found = book.get_sheet_by_name(name, load_merged_cells=False)
        require_size(found.height * found.width, path)
        rows: list[Any] = found.to_python(skip_empty_area=False, preserve_errors=True)
        return ((line, cells) for line, row in enumerate(rows, 1) if any(cells := list(map(cell_text, row))))

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        if sheet and sheet not in book.sheet_names:
            raise ModelError(unknown("sheet", sheet, book.sheet_names), Location(path))
        shown = [sheet] if sheet else [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(shown) > 1:
            samples = {name: list(islice(records(name), SAMPLE)) for name in shown}
            hits = {name: _fit(sample, wanted)[0] for name, sample in samples.items() if sample}
            shown = [name for name in hits if hits[name] == max(hits.values())]
        if len(shown) > 1:
            raise ModelError(f"the table may be on the sheet {shown[0]!r} or {shown[1]!r}; name one", Location(path))
        return records(shown[0]) if shown else iter(())
    except CalamineError as error:
        raise ModelError(f"this is not a workbook that can be read: {error}", Location(path)) from None


def frame_records(frame: Any) -> Iterator[Record]:
    """Number a frame's rows from 1."""
    if isinstance(frame, Mapping):
        header, columns = list(frame), list(frame.values())
    elif hasattr(frame, "iter_columns"):  # polars
        header, columns = frame.columns, [column.to_list() for column in frame.iter_columns()]
    elif hasattr(frame, "reset_index"):  # pandas, where a named index is a column too
        frame = frame.reset_index() if set(frame.index.names) - {None, *frame.columns} else frame
        header = list(frame.columns)
        columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
    else:
        raise TypeError(f"expected a path, a data frame or a mapping of columns, not {type(frame).__name__}")
    if len(set(map(len, columns))) > 1:
        raise ModelError("the columns differ in length")
    yield 0, list(map(cell_text, header))
    for line, row in enumerate(zip(*(map(cell_text, column) for column in columns), strict=True), 1):
        if any(row):
            yield line, list(row)
