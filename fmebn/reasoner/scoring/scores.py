"""One variable's posterior for every entity, as a mapping, a frame or a file."""

import io
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from fmebn.errors import FmebnError, Location, StoreError
from fmebn.files import PathLike, extension, write_atomically
from fmebn.ontology.names import Arguments, Atom
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.scoring.sheets import Sheet
from fmebn.tabular.writing import csv_text

Key = str | Arguments


class Scores(Mapping[Key, Belief]):
    """A mapping from arguments to posteriors. The key of a variable with one argument is the entity's name.

    An atom that has no answer is left out, and `errors` says why. `arguments` and `probabilities` have a row for each
    of the others.
    """

    def __init__(self, sheet: Sheet, types: Sequence[str]) -> None:
        job = sheet.job
        self.variable, self.states, self.types = job.variable, job.states, tuple(types)
        self.errors: dict[Atom, FmebnError] = {job.atom(n): sheet.errors[n] for n in sorted(sheet.errors)}
        self.approximations = {job.atom(number).arguments: each for number, each in sheet.approximations.items()}
        """How each answer that is not exact was reached, by its arguments."""
        answered = np.ones(len(job), bool)
        answered[list(sheet.errors)] = False
        self.arguments = list(compress(job.tuples(), answered.tolist()))
        self.probabilities = sheet.rows[answered]

    def __len__(self) -> int:
        return len(self.arguments)

    def __iter__(self) -> Iterator[Key]:
        return (own[0] if len(own) == 1 else own for own in self.arguments)

    def __getitem__(self, key: Key) -> Belief:
        own = tuple(map(str, key)) if isinstance(key, tuple) else (str(key),)
        atom = Atom(self.variable, own)
        if own not in self._rows:
            raise KeyError(f"{atom} has no score{f': {self.errors[atom]}' if atom in self.errors else ''}")
        return Belief(str(atom), self.states, self.probabilities[self._rows[own]], self.approximations.get(own))

    def __repr__(self) -> str:
        return f"<Scores: {self}>"

    def __str__(self) -> str:
        counts = {"scored": len(self), "approximate": len(self.approximations), "failed": len(self.errors)}
        return f"{self.variable}: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n or what == "scored")

    @cached_property
    def _rows(self) -> dict[Arguments, int]:
        return {own: row for row, own in enumerate(self.arguments)}

    @property
    def exact(self) -> bool:
        return not self.approximations

    def columns(self) -> dict[str, Any]:
        """Return a column for each argument, named after its type, and one for each state.

        If any answer is approximate, a last column `error` bounds each row's error, and is 0 in the exact rows.
        """
        taken = set(self.states)
        found: dict[str, Any] = {
            _unused(kind, taken): [own[place] for own in self.arguments] for place, kind in enumerate(self.types)
        }
        found.update(zip(self.states, self.probabilities.T, strict=True))
        if not self.exact:
            known = map(self.approximations.get, self.arguments)
            found[_unused("error", taken)] = np.array([each.error if each else 0.0 for each in known])
        return found

    def to_pandas(self) -> Any:
        return _frames("pandas").DataFrame(self.columns())

    def to_polars(self) -> Any:
        return _frames("polars").DataFrame(self.columns())

    def to_csv(self) -> str:
        columns = self.columns()
        cells = (each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values())
        return csv_text(columns, zip(*cells, strict=True))

    def save(self, path: PathLike) -> None:
        """Write CSV or Parquet, as the extension says, all at once."""
        require_writable(path)
        if extension(path) == ".csv":
            write_atomically(path, self.to_csv())
        else:
            self.to_polars().write_parquet(stream := io.BytesIO())
            write_atomically(path, stream.getvalue())


def require_writable(path: PathLike) -> None:
    """Refuse now a file that `Scores.save` would refuse after all the work."""
    if extension(path) not in (".csv", ".parquet"):
        raise StoreError("scores are written as .csv, .csv.gz or .parquet", Location(str(path)))
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise StoreError("cannot be written: it is a folder, or its folder does not exist", Location(str(path)))
    if extension(path) == ".parquet":
        _frames("polars")


def _frames(package: str) -> Any:
    try:
        return import_module(package)
    except ImportError:
        raise StoreError(f"this needs {package}: pip install 'fmebn[frames]'") from None


def _unused(name: str, taken: set[str]) -> str:
    """Take a name, with a number after it if need be."""
    found = next(each for n in range(1, len(taken) + 2) if (each := f"{name}{n}" if n > 1 else name) not in taken)
    taken.add(found)
    return found
