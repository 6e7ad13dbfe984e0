"""A table whose cells are numbered by their text, so that each distinct text is read once."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fmebn.collector import paused
from fmebn.errors import ModelError
from fmebn.reasoner.inference.arrays import Ints
from fmebn.tabular import Table, cell_text, read_table


class Columns(NamedTuple):
    """Each column of `texts` lists what occurs in it, and `codes` gives each row's place in that list."""

    texts: Table
    codes: dict[str, Ints]

    def __len__(self) -> int:
        return len(self.texts.lines)

    def tell_apart(self, headers: Sequence[str]) -> bool:
        """Whether no two rows agree in all these columns."""
        return len(set(zip(*(self.codes[header].tolist() for header in headers), strict=True))) == len(self)


@paused()
def read_columns(source: Any, expected: Collection[str] = ()) -> Columns:
    """Read whatever `read_table` does. A pandas frame is numbered by pandas, and never turned into text."""
    texts, codes = {}, {}
    if hasattr(source, "reset_index") and not any(source.index.names) and source.columns.is_unique:
        table = Table("data frame", {}, range(1, len(source) + 1), 0)
        for name, column in source.items():
            found, values = (column.cat.codes, column.cat.categories) if hasattr(column, "cat") else column.factorize()
            # A missing value has the code -1, which finds the blank at the end.
            texts[cell_text(name)], codes[cell_text(name)] = [*map(cell_text, values.tolist()), ""], np.asarray(found)
    else:
        table = read_table(source, expected)
        for name, cells in table.columns.items():
            numbers = {text: number for number, text in enumerate(dict.fromkeys(cells))}
            texts[name], codes[name] = list(numbers), np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))
    if not len(table):
        raise ModelError("this table has no rows", table.header)
    return Columns(replace(table, columns=texts), codes)
