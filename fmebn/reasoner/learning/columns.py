"""A table whose cells are numbered by their text, so that each distinct text is read once."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fmebn.collector import paused
from fmebn.errors import ModelError
from fmebn.files import extension, read_bytes
from fmebn.reasoner.inference.arrays import Ints
from fmebn.reasoner.inference.compiler import best
from fmebn.reasoner.learning.numbering import COLUMN, NEWLINE, START, number_cells
from fmebn.tabular.reading import WORKBOOKS, read_table
from fmebn.tabular.records import delimiter_of, from_header, require_size, text_records
from fmebn.tabular.table import Table, cell_text, folded

BYTES_READ = 25
"""How much of a file `read_table` gets through in a microsecond."""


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
    elif isinstance(source, str | PathLike) and (regular := _regular_file(source, expected)):
        return regular
    else:
        table = read_table(source, expected)
        for name, cells in table.columns.items():
            texts[name], codes[name] = _numbered(cells)
    if not len(table):
        raise ModelError("this table has no rows", table.header)
    return Columns(replace(table, columns=texts), codes)


def _numbered(cells: Sequence[str]) -> tuple[list[str], Ints]:
    numbers = {text: number for number, text in enumerate(dict.fromkeys(cells))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))


def _regular_file(path: str | PathLike[str], expected: Collection[str]) -> Columns | None:
    """Read a file that has its header first and a full row on every other line, if it is worth compiled code.

    The cells are only told apart here. What each different one says is left to the one reader of text.
    """
    if extension(path) in WORKBOOKS or not os.path.isfile(path):  # noqa: PTH113  # A pipe can be read only once.
        return None
    if (number := best(number_cells, Path(path).stat().st_size / BYTES_READ)) is number_cells:
        return None
    content = read_bytes(path)
    wanted, opening = set(map(folded, expected)), content[: 1 << 17].decode("utf-8-sig", "replace")
    delimiter = delimiter_of(opening, wanted)
    content += b"" if content.endswith(b"\n") else b"\n"
    text, body = np.frombuffer(content, np.uint8), content.index(b"\n") + 1
    rows = int(np.count_nonzero(text[body:] == NEWLINE))
    with suppress(ModelError, UnicodeError):
        line, header = next(from_header(text_records(opening, delimiter, "", strict=False), wanted), (0, []))
        if line != 1 or not rows or not all(header) or len(set(header)) < len(header):
            return None
        if header != _said(content[:body].decode("utf-8-sig")[:-1].removesuffix("\r").split(delimiter), delimiter):
            return None
        require_size(rows * len(header), str(path))
        codes, spellings = np.empty((len(header), rows), np.int32), np.empty((2 * rows + 1024, 4), np.int64)
        slots = np.full(2 << len(spellings).bit_length(), -1, np.int32)
        if (count := number(text, body, ord(delimiter), codes, spellings, slots)) < 0:
            return None
        texts, spellings = {}, spellings[:count]
        for column, name in enumerate(header):
            cells = [content[a:b].decode() for a, b in spellings[spellings[:, COLUMN] == column, START:].tolist()]
            cells = [each.removesuffix("\r") for each in cells] if name == header[-1] else cells
            texts[name], merged = _numbered(_said(cells, delimiter))
            if len(texts[name]) < len(cells):
                codes[column] = merged[codes[column]]
        if not _has_row(texts, codes, header) and not _has_row(texts, codes, [""] * len(header)):
            table = Table(str(path), texts, range(2, rows + 2), 1, delimiter)
            return Columns(table, dict(zip(header, codes, strict=True)))
    return None


def _said(cells: Sequence[str], delimiter: str) -> list[str]:
    """Read raw cells, each as the middle of a row. Raises `ModelError` unless each is whole."""
    rows = [row for _, row in text_records("\n".join(f"x{delimiter}{c}{delimiter}x" for c in cells), delimiter, "")]
    if len(rows) != len(cells) or any(len(row) != 3 for row in rows):
        raise ModelError("a cell goes on past a separator")
    return [row[1] for row in rows]


def _has_row(texts: Mapping[str, list[str]], codes: Any, row: Sequence[str]) -> bool:
    pairs = list(zip(texts.values(), row, strict=True))
    if any(cell not in own for own, cell in pairs):
        return False
    return bool((codes == np.array([own.index(cell) for own, cell in pairs])[:, None]).all(axis=0).any())
