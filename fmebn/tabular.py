"""Tables as people keep them, read into columns of text; and CSV that a spreadsheet cannot take for formulas.

Delimited text goes through `csv`, which knows the line of each record, and workbooks through calamine.
"""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from functools import cached_property
from itertools import chain, islice
from os import PathLike
from typing import Any

from fmebn import limits
from fmebn.errors import Location, ModelError, Problem, TooLarge, unknown
from fmebn.files import extension, read_bytes, read_text
from fmebn.progress import report

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
EXTENSIONS = (".csv", ".tsv", ".tab", *WORKBOOKS)
MISSING = frozenset({"", "na", "n/a", "#n/a", "null", "?", "-"})
"""What people write, in any letter case, for a value that they do not have."""
SAMPLE = 60
"""The records among which the delimiter and the header are looked for."""

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:\d+|[1-9]\d{{0,2}}(?:[{other}'\u2019 \xa0\u202f]\d{{3}})+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}


def is_table(source: object) -> bool:
    """Whether this is the name of a table file, or a data frame."""
    if isinstance(source, str | PathLike):
        return extension(source) in EXTENSIONS
    return getattr(source, "columns", None) is not None  # An owlready2 ontology has every attribute, as None.


def folded(name: str) -> str:
    """Return what is left of a header without letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", name).casefold()


@dataclass(frozen=True)
class Table:
    """Named columns of stripped text, in which a blank is `""`. `lines` says where each row stands in `source`."""

    source: str
    columns: dict[str, list[str]]
    lines: Sequence[int]
    header_line: int = 1
    delimiter: str = ""
    """Empty for workbooks and frames."""
    decimal: str = ""
    """The decimal mark, if the user has named it."""
    rejected: tuple[Problem, ...] = ()
    """The rows that a lenient reading has left out."""

    def __len__(self) -> int:
        return len(self.lines)

    def at(self, row: int) -> Location:
        return Location(self.source, self.lines[row])

    def find(self, name: str) -> str | None:
        """Return the header that is `name`, or else the only one that folds to the same."""
        alike = [name] if name in self.columns else [each for each in self.columns if folded(each) == folded(name)]
        if len(alike) > 1:
            raise ModelError(f"both {alike[0]!r} and {alike[1]!r} could be the column {name}", self.header)
        return alike[0] if alike else None

    def named(self, name: str) -> str:
        """Like `find`, for a column that must be there."""
        if (found := self.find(name)) is None:
            raise ModelError(unknown("column", name, self.columns), self.header)
        return found

    @property
    def header(self) -> Location:
        return Location(self.source, self.header_line)

    def number(self, text: str, column: str) -> float | None:
        """Read a number with either decimal mark, or return None if the text is not one.

        `1.234` and `1,234` are read as the other numbers of the column, or else of the table, suggest. If they do not
        tell, this raises a `ModelError` with no place.
        """
        values = _readings(text)
        if len(set(values.values())) < 2:
            return next(iter(values.values()), None)
        marks = {self.decimal} if self.decimal else self._marks(column)
        if not marks and not ("." in text and self.delimiter in ("", ",")):
            marks = set().union(*map(self._marks, self.columns))
        if not marks and "." in text and self.delimiter != ";":
            marks = {"."}
        if len(marks) != 1:
            low, high = sorted(values.values(), key=abs)
            raise ModelError(f"{text} may mean {low:g} or {high:g}; write it as {low:.4f} or as {high:.0f}")
        return values[next(iter(marks))]

    def numbers(self, column: str) -> list[float]:
        """Return a column as numbers, with NaN for those that are missing, or raise the bad cells by line."""
        cells, values, faults = self.columns[column], {}, {}
        for text in set(cells):
            try:
                values[text] = math.nan if text.casefold() in MISSING else self.number(text, column)
            except ModelError as error:
                faults[text] = str(error)
        faults |= {text: f"{text!r} is not a number" for text, value in values.items() if value is None}
        if faults:
            raise ModelError(
                Problem(f"{column}: {faults[text]}", self.at(row)) for row, text in enumerate(cells) if text in faults
            )
        return [values[text] for text in cells]  # type: ignore[misc]

    def _marks(self, column: str) -> set[str]:
        """Return the decimal marks of the cells that can be read in only one way."""
        if column not in self._known_marks:
            found = (_readings(text) for text in set(self.columns[column]) if "," in text or "." in text)
            self._known_marks[column] = {mark for values in found if len(values) == 1 for mark in values}
        return self._known_marks[column]

    @cached_property
    def _known_marks(self) -> dict[str, set[str]]:
        return {}


def _readings(text: str) -> dict[str, float]:
    """Return the value of a text under each decimal mark that makes it a number."""
    text = text.replace("\u2212", "-")
    return {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }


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
        name, records = "data frame", _frame_records(source)
    elif extension(name := str(source)) in WORKBOOKS:
        records = _from_header(_sheet_records(name, sheet, wanted), wanted)
    else:
        text = _decoded(name, encoding)
        delimiter = max(",;\t|", key=lambda each: _fit(_sample(text, each), wanted))
        records = _from_header(_text_records(text, delimiter, name), wanted)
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
            rows.append(tuple(cells + [""] * (width - len(cells))))
            if len(rows) % 65536 == 0:
                report(f"Reading {name}", len(rows))
                _require_size(len(rows) * width, name)
    if rejected and not lenient:
        raise ModelError(rejected)
    columns = {each: [row[place] for row in rows] for place, each in enumerate(header) if each}
    return Table(name, columns, lines, header_line, delimiter, decimal, tuple(rejected))


def _require_size(cells: int, name: str) -> None:
    if cells > limits.SHEET_CELLS:
        raise TooLarge(f"more than the limit of {limits.SHEET_CELLS:,} cells; split the table", Location(name))


def _decoded(path: str, encoding: str) -> str:
    if not encoding:
        return read_text(path)
    try:
        return read_bytes(path).decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ModelError(f"cannot be read as {encoding}: {error}", Location(path)) from None


def _text_records(text: str, delimiter: str, name: str, *, strict: bool = True) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line, guarded = 1, "'" in text
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells] if guarded else cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ModelError(f"a quotation mark is misplaced or never closed ({error})", Location(name, line)) from None


def _sample(text: str, delimiter: str) -> list[Record]:
    return list(islice(_text_records(text[: csv.field_size_limit()], delimiter, "", strict=False), SAMPLE))


def _hits(cells: Iterable[str], wanted: set[str]) -> int:
    """Count the expected names among cells. A unit in brackets may follow a name."""
    return len(wanted.intersection(folded(re.split(r"[(\[]", cell)[0]) for cell in cells))


def _fit(sample: list[Record], wanted: set[str]) -> tuple[int, int, int]:
    """Score a way to split a file: by the expected names that it finds, then by how many rows are equally wide."""
    widths = Counter(len(cells) for _, cells in sample if len(cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return max((_hits(cells, wanted) for _, cells in sample), default=0), count, width


def _from_header(records: Iterator[Record], wanted: set[str]) -> Iterator[Record]:
    """Skip to the first row with the most expected names; among equals, to one that is more than half full."""
    sample = list(islice(records, SAMPLE))
    filled = [sum(map(bool, cells)) for _, cells in sample]
    scores = [(_hits(cells, wanted), 2 * count > max(filled)) for (_, cells), count in zip(sample, filled, strict=True)]
    return chain(sample[scores.index(max(scores)) :] if sample else (), records)


def _sheet_records(path: str, sheet: str, wanted: set[str]) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def records(name: str) -> Iterator[Record]:
        found = book.get_sheet_by_name(name, load_merged_cells=False)
        _require_size(found.height * found.width, path)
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


def _frame_records(frame: Any) -> Iterator[Record]:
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


def cell_text(value: object) -> str:
    """Write a typed cell as a CSV file would hold it. A float loses nothing, and a whole one has no point."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(getattr(value, "value", value))  # A spreadsheet's error has a `value`.


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. `read_table` takes it off again.

    >>> inert("=1+1"), inert("-40")
    ("'=1+1", '-40')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER["."].fullmatch(text) else text


def row_writer(stream: Any) -> Callable[[Iterable[Iterable[object]]], None]:
    """Return a function that writes rows to a text stream as CSV, with all text `inert` and None blank."""
    writer = csv.writer(stream)
    return lambda rows: writer.writerows([inert(c) if isinstance(c, str) else c for c in row] for row in rows)


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Return a whole CSV file, with the line ends of RFC 4180."""
    stream = io.StringIO(newline="")
    row_writer(stream)(chain([header], rows))
    return stream.getvalue()
