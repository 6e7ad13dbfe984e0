import math
import random

import pytest

from fmebn import FmebnError, ModelError
from fmebn.tabular.reading import read_table
from fmebn.tabular.writing import csv_text

COLUMNS = {"Ship": ["aurora", "Zoë, II"], "Speed": ["19", ""]}


def read(tmp_path, content, *expected, **options):
    path = tmp_path / "my table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, expected, **options)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('Ship,Speed\naurora,19\n"Zoë, II",\n', [2, 3]),
        ("\ufeffShip;Speed\r\naurora;19\r\nZoë, II;\r\n", [2, 3]),
        ("Ship\tSpeed\raurora\t19\rZoë, II", [2, 3]),
        ("sep=;\nTracks;\n\nShip ; Speed;\n aurora;19\n;;\nShip;Speed;\nZoë, II;\n", [5, 8]),
        (',Ship,Speed\n0,aurora,"19\n"\n1, "Zoë, II",\n', [2, 4]),
    ],
)
def test_the_ways_of_saving_a_table_read_the_same(tmp_path, text, lines):
    table = read(tmp_path, text)
    assert (table.columns, table.lines) == (COLUMNS, lines)


def test_expected_names_find_the_header_under_a_full_title_row(tmp_path):
    assert read(tmp_path, "Exported,today\nSHIP,Speed (kn)\na,1\n", "Ship", "Speed").header_line == 2


def test_another_encoding_is_named_or_refused(tmp_path):
    content = "Ship;Speed\naurora;19\nZoë, II;\n".encode("cp1252")
    assert read(tmp_path, content, encoding="cp1252").columns == COLUMNS
    with pytest.raises(ModelError, match=r"csv:3: .*UTF-8"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,a\n1,2", ":1: two columns"),
        ("a,b\n1,2\n1,2,3", ":3: this row has more cells"),
        ('a,b\n1,2\n"1,2\n3,4', ":3: a quotation mark"),
    ],
)
def test_faults_are_located(tmp_path, text, message):
    with pytest.raises(ModelError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("a;b\n1,5;x\n1.234;x\n1.234,5;x\n1 000;x", [1.5, 1234, 1234.5, 1000]),
        ("a;b\n1,234;0,5", [1.234]),
        ('a,b\n1.234,"0,5"\n1e-300,x', [1.234, 1e-300]),
        ('a,b\n"1,234",x\n.5,x\n\u22122,x\nN/A,x', [1234, 0.5, -2, math.nan]),
    ],
)
def test_numbers_with_either_decimal_mark(tmp_path, text, numbers):
    assert read(tmp_path, text).numbers("a") == pytest.approx(numbers, rel=0, abs=0, nan_ok=True)


@pytest.mark.parametrize("text", ["a;b\n1.234;x", 'a,b\n"1,234",x'])
def test_an_ambiguous_number_is_not_guessed(tmp_path, text):
    with pytest.raises(ModelError, match=r":2: a: 1.234 may mean 1.234 or 1234"):
        read(tmp_path, text).numbers("a")
    assert read(tmp_path, text, decimal=",").numbers("a") == [1234 if ";" in text else 1.234]


def test_a_workbook_gives_the_sheet_with_the_expected_columns(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Tracks")
    for row in [["Tracks"], [], [None, "Ship", "Speed"], [None, "aurora", 19], [None, "Zoë, II"]]:
        sheet.append(row)
    book.save(path := tmp_path / "tracks.xlsx")
    table = read_table(path, ["ship"])
    assert (table.columns, table.lines) == (COLUMNS, [4, 5])
    with pytest.raises(ModelError, match="name one"):
        read_table(path)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    frame = pytest.importorskip(library).DataFrame({"Ship": ["aurora", "Zoë, II"], "Speed": [19, None]})
    assert read_table(frame.set_index("Ship") if library == "pandas" else frame).columns == COLUMNS


def test_formulas_stay_text_and_come_back(tmp_path):
    names = ["=1+1", "'=1", "@x", "-a", "-1", "'tis", 'a"b']
    text = csv_text(["name", "p"], [(name, -0.5) for name in names])
    assert text.splitlines()[1:6] == ["'=1+1,-0.5", "''=1,-0.5", "'@x,-0.5", "'-a,-0.5", "-1,-0.5"]
    assert read(tmp_path, text).columns["name"] == names


def test_noise_gives_a_table_or_a_located_error(tmp_path):
    rng = random.Random(0)
    for _ in range(300):
        try:
            table = read(tmp_path, "".join(rng.choices("ab1.,;\t\"'\n\r \0=e-", k=rng.randrange(30))))
            assert all(len(table.numbers(name)) == len(table) for name in table.columns)
        except FmebnError as error:
            assert all(problem.at for problem in error.problems)
