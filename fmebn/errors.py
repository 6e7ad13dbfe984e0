"""Everything that can go wrong with a user's model, data or query, and where it went wrong."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a source. Lines and columns count from 1; 0 means unknown."""

    source: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class Problem(NamedTuple):
    """One fault. A problem that is not `fatal` is a warning: the model still has a meaning."""

    message: str
    at: Location | None = None
    fatal: bool = True

    def __str__(self) -> str:
        place = f"{self.at}: " if self.at else ""
        return f"{place}{'' if self.fatal else 'warning: '}{self.message}"


class FmebnError(Exception):
    """The root of every error that the input, and not the program, is to blame for."""

    def __init__(self, cause: str | Iterable[Problem], at: Location | None = None) -> None:
        self.problems = (Problem(cause, at),) if isinstance(cause, str) else tuple(dict.fromkeys(cause))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    def located(self, at: Location | None) -> list[Problem]:
        """Return the problems, with `at` as the place of those that have none."""
        return [problem._replace(at=problem.at or at) for problem in self.problems]


class ModelError(FmebnError, ValueError):
    """A theory, network, fact or finding is malformed."""


class QueryError(FmebnError, ValueError):
    """A query names something that does not exist, or has no answer."""


class ImpossibleFindings(QueryError):
    """The findings have probability zero. `findings` holds a set that clashes, none of it needless."""

    findings: tuple[str, ...] = ()

    @classmethod
    def among(cls, findings: Sequence[str]) -> "ImpossibleFindings":
        subject = "this finding is impossible" if len(findings) == 1 else "these findings cannot all hold"
        error = cls(f"{subject}: {listing(findings, most=20)}")
        error.findings = tuple(findings)
        return error


class StoreError(FmebnError):
    """A store or file cannot be opened, read or written."""


class TooLarge(FmebnError):
    """The input, or the work that it asks for, is past a limit in `fmebn.limits`."""


class Cancelled(FmebnError):
    """The user stopped the work."""


def listing(names: Sequence[str], most: int = 8) -> str:
    """Join names for a message, cutting a long list short.

    >>> listing(["a", "b", "c"], most=2)
    'a, b and 1 more'
    """
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Word the complaint that `name` is not among `known`, with the nearest name if one is near.

    >>> unknown("state of Speed", "fsat", ["slow", "fast"])
    "unknown state of Speed 'fsat'; did you mean 'fast'?"
    """
    folded = {each.casefold(): each for each in islice(known, 10_000)}
    message = f"unknown {kind} {name!r}"
    if near := get_close_matches(str(name)[:100].casefold(), folded, n=1, cutoff=0.5):
        return f"{message}; did you mean {folded[near[0]]!r}?"
    return f"{message}; expected one of {listing(list(folded.values()))}" if folded else message
