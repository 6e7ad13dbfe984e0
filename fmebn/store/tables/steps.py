"""Times become the entities of an ordered type."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from fmebn import limits
from fmebn.errors import ModelError
from fmebn.store.tables.mapping import Column

_UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2\d{2,4}")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")


class Clock:
    """Counts the whole steps from the start to a time. A time with no zone is in that of the start, or else in UTC."""

    def __init__(self, column: Column, cells: Collection[str]) -> None:
        self.format, self.cells = column.format, cells
        try:
            start = datetime.fromisoformat(column.start)
        except ValueError:
            raise ModelError(f"the start {column.start!r} is not written like 2027-01-31T06:00") from None
        self.start = start if start.tzinfo else start.replace(tzinfo=UTC)
        found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([a-z]+)", column.step)
        unit = found and next((each for short, each in _UNITS.items() if found[2] in (short, each, each[:-1])), None)
        self.step = timedelta(**{unit: float(found[1])}) if found and unit else timedelta()
        if not self.step:
            raise ModelError(f"the step {column.step!r} is not a length of time such as '15 min', '1 h' or '1 d'")

    def steps(self, text: str) -> int:
        try:
            time = self._time(text)
            return (time.replace(tzinfo=time.tzinfo or self.start.tzinfo) - self.start) // self.step
        except ModelError:
            raise
        except (ValueError, OverflowError, re.error):
            like = self.format or "2027-01-31 06:00; a mapping can give another format"
            raise ModelError(f"{text!r} is not a time like {like}") from None

    def _time(self, text: str) -> datetime:
        if self.format:
            return datetime.strptime(text, self.format)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if re.fullmatch(r"[\d.,]+", text) and not _DAY_AND_MONTH.fullmatch(text):
            raise ValueError(text)
        from dateutil.parser import parse

        found = _DAY_AND_MONTH.search(text)
        orders = (self._orders or ({True} if found[2] == "." else {True, False})) if found else {False}
        default = self.start.replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
        times: set[datetime] = {parse(text, default=default, dayfirst=each, tzinfos=_zone) for each in orders}
        if len(times) > 1:
            raise ModelError(f'{text!r} may have the day or the month first; give a format, such as "%d/%m/%Y %H:%M"')
        return times.pop()

    @cached_property
    def _orders(self) -> set[bool]:
        """Whether the day comes first, by the dates of the column that leave no doubt."""
        dates = filter(None, map(_DAY_AND_MONTH.search, self.cells))
        return {int(each[1]) > 12 for each in dates if max(int(each[1]), int(each[3])) > 12}


def _zone(name: str | None, offset: int | None) -> Any:
    """Refuse an abbreviation such as CST, which has several meanings."""
    if name and offset is None:
        raise ModelError(f"the time zone {name} is not known; write it as an offset, such as +01:00")
    return offset


def extended_order(order: Sequence[str], fresh: Collection[str]) -> Sequence[str]:
    """Return an order that also holds the fresh entities, and the steps between, if all are numbered alike.

    >>> extended_order(["T0", "T1"], ["T3"]), extended_order(["Mon"], ["Tue"])
    (['T0', 'T1', 'T2', 'T3'], ['Mon'])
    """
    known = [found for each in order if (found := _NUMBERED.fullmatch(each))]
    numbered = known + [found for each in sorted(fresh) if (found := _NUMBERED.fullmatch(each))]
    if not numbered or len(known) < len(order):
        return order
    stem, numbers = numbered[0][1], [int(each[2]) for each in numbered if each[1] == numbered[0][1]]
    if max(numbers) - min(numbers) >= limits.ORDERED_ENTITIES:
        return order
    width = min(len(each[2]) for each in numbered)
    whole = [f"{stem}{number:0{width}}" for number in range(min(numbers), max(numbers) + 1)]
    place = int(known[0][2]) - min(numbers) if known else 0
    return whole if whole[place : place + len(order)] == list(order) else order
