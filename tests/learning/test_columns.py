import os
import random

import fmebn
from fmebn import FmebnError
from fmebn.reasoner.learning.columns import _regular_file, read_columns
from fmebn.tabular.reading import read_table

USUAL = ["a", "b", " a", '"a"', "", "Zoë", "1", "01", "'=1", '"x""y"', "A", "B"]
ODD = ['"a,b"', '"a\nb"', '"a;b"', 'a"b', '"a"b', '"', "a\r", "a\rb", "\n", ",", "\0", "\udcff"]


def random_file(rng):
    width, delimiter, end = rng.randint(1, 3), rng.choice(",;\t"), rng.choice(["\n", "\r\n"] * 4 + ["\r"])

    def cell(usual):
        return rng.choice(ODD) if rng.random() < 0.02 else usual

    rows = [[cell(name) for name in "ABC"[:width]]]
    rows += [[cell(rng.choice(USUAL)) for _ in range(width)] for _ in range(rng.randrange(9))]
    title = rng.choice(["", "", "", "", "\ufeff", "Title" + end])
    text = title + end.join(map(delimiter.join, rows)) + rng.choice([end, end, "", end * 2])
    return text.encode(errors="surrogateescape")


def outcome(read, path):
    try:
        return read(path)
    except FmebnError as error:
        return str(error)


def plainly(path):
    table = read_table(path, "AB")
    if not len(table):
        raise fmebn.ModelError("this table has no rows", table.header)
    return table.columns, list(table.lines), table.delimiter


def by_numbers(path):
    table, codes = read_columns(path, "AB")
    assert all(len(set(texts)) == len(texts) for texts in table.columns.values())
    columns = {name: [texts[code] for code in codes[name]] for name, texts in table.columns.items()}
    return columns, list(table.lines), table.delimiter


def test_numbered_cells_are_those_of_the_plain_reader(tmp_path):
    fmebn.warm_up()
    rng, path, quick = random.Random(0), tmp_path / "cases.csv", 0
    for _ in range(2000):
        path.write_bytes(content := random_file(rng))
        assert outcome(by_numbers, path) == outcome(plainly, path), content
        quick += _regular_file(path, "AB") is not None
    assert 400 < quick < 1600


def test_a_pipe_is_read_once():
    reading, writing = os.pipe()
    os.write(writing, b"A,B\nx,y\n")
    os.close(writing)
    with os.fdopen(reading):
        assert read_columns(f"/dev/fd/{reading}").texts.columns == {"A": ["x"], "B": ["y"]}
