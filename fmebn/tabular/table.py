"""A table as columns of text, and the numbers that its cells spell."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from functools import cached_property

from fmebn.errors import Location, ModelError, Problem, unknown

MISSING = frozenset({"", "na", "n/a", "#n/a", "null", "?", "-"})
"""What people write, in any letter case, for a value that they do not have."""

NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:\d+|[1-9]\d{{0,2}}(?:[{other}'\u2019 \xa0\u202f]\d{{3}})+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}


def folded(name: str) -> str:
    """Return what is left of a header without letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def skeleton(text: str) -> str:
    """Return what a text shares with its slips: another letter case, another Unicode form, or a full stop after it."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def respellings(column: str, states: Iterable[str]) -> Iterator[str]:
    """Warn of the first two states of a column that are probably one."""
    seen: dict[str, str] = {}
    for state in states:
        if (other := seen.setdefault(skeleton(state), state)) != state:
            yield f"warning: {column}: {other!r} and {state!r} count as two states; spell them alike if they are one"
            return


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
        for mark, pattern in NUMBER.items()
        if pattern.fullmatch(text)
    }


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
