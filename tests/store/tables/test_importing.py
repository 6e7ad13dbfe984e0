import random
import re

import pytest

import fmebn
from fmebn import FmebnError, ModelError
from fmebn.ontology.text.phrases import statement_text
from fmebn.store.tables.mapping import Column, TableMapping
from tests.store.sparql.conftest import PORT
from tests.support import EXAMPLES, model

HARBOUR = EXAMPLES / "harbour"
CLOCK = {"columns": {"when": {"means": "Hour", "start": "2026-03-02T06:00", "step": "30 min"}}}


@pytest.fixture
def port():
    return model(PORT)


@pytest.fixture
def csv(tmp_path):
    def write(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def said(found):
    assert not found.problems
    return sorted(map(statement_text, found.statements))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ship,Hour,Speed\nx,0,19.5\nx,1,\ny,2,N/A", ["Ship: y", "Speed(x, 0) = 19.5"]),
        ("Tracks\n\nSHIP;hour;speed\nx;00;19,5\nx;1,0;FAST", ["Speed(x, 0) = 19.5", "Speed(x, 1) = fast"]),
        ("Ship,Hour,Speed\nx,0,very fast\nx,1,0", ["Speed(x, 0) is very fast", "Speed(x, 1) = 0"]),
        ("Person,Suspect\np,No\nq,1\nr,FALSE", ["Suspect(p) = false", "Suspect(q) = true", "Suspect(r) = false"]),
        ("Person,crew of\np,x\np,y", ["crewOf(p, x)", "crewOf(p, y)"]),
        ("Person,Ship,crewOf\np,x,0.5\np,y,no", ["crewOf(p, x) to 0.5", "crewOf(p, y) to 0"]),
        ("Tanker,Captain\nx,p", ["Captain(x) = p", "Tanker: x"]),
        ("Ship\n01\n1\n'=1+1\nurn:port#z", ['Ship: "=1+1"', "Ship: 01", "Ship: 1", "Ship: z"]),
    ],
)
def test_by_header(port, csv, text, expected):
    assert said(port.preview_table(csv(text))) == expected


def test_units_in_the_header_and_in_cells(port, csv):
    found = port.preview_table(csv("Ship,Hour,Speed (km/h)\nx,0,18.52\nx,1,74.08\nx,2,1 m/s"))
    assert [each.evidence.value for each in found.statements] == pytest.approx([10, 40, 3600 / 1852], rel=1e-14)


def test_a_converted_reading_has_no_noise():
    kb = model(
        "theory T\nentity P\nscale H 0..150 degC\n  a = falling(0, 150)\n  b = rising(0, 150)\n"
        "fragment F(p: P)\n  Heat(p): H"
    )
    assert said(kb.preview_table({"P": ["x"], "Heat (degF)": [203]})) == ["Heat(x) = 95"]


BAD = """Ship,Hour,Speed
x,0,5
x,1,99
x,9,5
,2,5
x,3,NaN
x,0,6
kim,0,5
X,2,5
y,0,5,5
y,1,quick
kim,1,5
y,2,5 kg
z,2,7
Total,,"""
CAUSES = {3: "off the scale", 4: "not a step", 5: "blank", 6: "scale Knots", 7: "contradicts", 8: "type Person"}
CAUSES |= {9: "letter case", 10: "more cells", 11: "unknown state", 12: "type Person", 13: "kg cannot", 15: "total"}


def test_bad_rows_are_all_listed_and_nothing_is_loaded(port, csv):
    before = port.document()
    with pytest.raises(ModelError) as caught:
        port.load(csv("Ship\nfine", "first.csv"), csv(BAD))
    assert [each.at.line for each in caught.value.problems] == list(CAUSES)
    assert all(CAUSES[each.at.line] in each.message for each in caught.value.problems)
    assert port.document() == before


def test_bad_rows_can_be_skipped(port, csv):
    port.load(csv(BAD), skip_bad_rows=True)
    assert port.entities("Ship") == ["a", "b", "c", "d", "x", "z"]
    assert [each.at.line for each in port.warnings] == list(CAUSES)


def test_loading_twice_changes_nothing_and_replacing_is_asked_for(port, csv):
    port.load(path := csv("Ship,Hour,Speed\n\nx,0,5\nx,0,5.0"))
    version = port.quads.version(None)
    port.load(path)
    assert port.quads.version(None) == version
    with pytest.raises(ModelError, match=r"new.csv:2: .*contradicts .*t.csv:3"):
        port.load(new := csv("Ship,Hour,Speed\nx,0,30", "new.csv"))
    port.load(new, replace=True)
    assert port.query("Speed(x, 0)")["fast"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", ":1: no column is named like"),
        ("Ship,Speed\nx,2", "needs a column of Hour"),
        ("Ship,Hour,Speed [kg]\nx,1,2", "kg cannot be converted"),
    ],
)
def test_a_header_that_does_not_fit(port, csv, text, message):
    with pytest.raises(ModelError, match=message):
        port.load(csv(text))


def test_an_unread_column_is_named(port, csv):
    port.load(csv("Person,Suspcet\np,yes"))
    assert "'Suspcet' (is it Suspect?)" in port.warnings[-1].message


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-02 07:10",
        "2026-03-02T08:10+01:00",
        "2.3.2026 7:10",
        "Mar 2, 2026 7:10 AM",
        "2026/03/02 07:29:59 UTC",
        "7:00",
    ],
)
def test_spellings_of_a_time(port, time):
    assert said(port.preview_table({"Ship": ["x"], "when": [time], "Speed": [5]}, CLOCK)) == ["Speed(x, 2) = 5"]


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ("02/03/2026 07:10", "day or the month first"),
        ("46083.3", "not a time"),
        ("2026-03-02 07:10 CST", "time zone CST"),
        ("2026-03-02 05:59", "before the first Hour"),
        ("2026-03-02 08:00", "after the last Hour"),
    ],
)
def test_a_doubtful_time_is_not_guessed(port, time, message):
    with pytest.raises(ModelError, match=message):
        port.load_table({"Ship": ["x"], "when": [time]}, CLOCK)


def test_an_open_order_grows_without_gaps():
    kb = model(PORT.replace("ordered 0..3", "ordered").replace("Speed(c, 1) = 30", ""))
    kb.load_table(
        {"Ship": ["x", "x"], "when": ["13/03/2026", "02/03/2026"], "Speed": [5, 6]},
        {"columns": {"when": {"means": "Hour", "start": "2026-03-01", "step": "4 d", "prefix": "T"}}},
    )
    assert kb.entities("Hour") == ["T0", "T1", "T2", "T3"]
    kb.load_table({"Hour": ["T5"]})
    assert kb.entities("Hour")[3:] == ["T3", "T4", "T5"]
    with pytest.raises(ModelError, match="noon is not a step"):
        kb.load_table({"Hour": ["noon"]})


@pytest.mark.parametrize(("way", "value"), [("first", 4), ("last", 5), ("mean", 6), ("min", 4), ("max", 9)])
def test_reports_in_one_step_are_combined(port, way, value):
    table = {"Ship": ["x"] * 4, "Hour": [1] * 4, "Speed": [4, 9, 5, None]}
    assert said(port.preview_table(table, {"columns": {"Speed": {"combine": way}}})) == [f"Speed(x, 1) = {value}"]


def test_a_mapping_survives_its_file(port, tmp_path):
    columns = {
        "who é": Column("Person"),
        "boss": Column("Person"),
        '"s"': Column("Suspect", ("boss",), values={"x y": "true"}),
    }
    table = {"who é": ["p", "r"], "boss": ["q", "s"], '"s"': ["x y", "-9"]}
    mapping = port.preview_table(table, TableMapping(columns, scenario="Night", missing=("-9",))).mapping
    mapping.save(path := tmp_path / "m.toml")
    assert TableMapping.read(path) == mapping
    assert "Suspect(q) = true" in said(port.load_table(table, path))
    assert port.within("Night").entities("Person") == ["p", "q", "r", "s"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "newer"),
        ("sheet = 'a'", "version = 1"),
        ("version = 1\n[columns.Ship]\nprefx = 'a'", "did you mean 'prefix'"),
        ("version = 1\ncolumns = 3", "table of keys"),
        ("version = 1\n[columns]\nShp = 'Ship'", "unknown column 'Shp'"),
        ("version = 1\n[columns]\nShip = 'Shp'", "did you mean 'Ship'"),
        ("version = ", "not TOML"),
    ],
)
def test_a_bad_mapping(port, csv, text, message):
    with pytest.raises(ModelError, match=message):
        port.load(csv("Ship\nx"), csv(text, "m.toml"))


@pytest.mark.parametrize("step", [1, -1])
def test_a_plain_table_goes_beside_a_mapped_one(port, csv, step):
    mapping = csv("version = 1\n[columns]\nvessel = 'Ship'\nbad = 'Hostile'", "m.toml")
    plain = csv("Person,Suspect\np,yes", "plain.csv")
    with pytest.raises(ModelError, match="unknown column 'vessel'"):
        port.load(plain, csv("Ship\nx"), mapping)
    with pytest.raises(ModelError, match="unknown column 'bad'"):
        port.load(csv("vessel,bad\nx,no", "whole.csv"), csv("vessel,evil\ny,no"), mapping)
    port.load(*[plain, csv("vessel,bad\nx,no")][::step], mapping)
    assert port.query("Suspect(p)")["true"] == port.query("Hostile(x)")["false"] == 1


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_are_sources(library):
    frame = pytest.importorskip(library).DataFrame({"Ship": ["x", "x"], "Hour": [0, 1], "Speed": [19.0, None]})
    expected = fmebn.load(HARBOUR / "harbour.mebn").assuming("Speed(x, 0) = 19").query("Threat(x, 1)")
    assert dict(fmebn.load(frame, HARBOUR / "harbour.mebn").query("Threat(x, 1)")) == dict(expected)


def test_the_harbour_tracks_are_the_findings_worked_out_by_hand():
    kb = fmebn.load(*(HARBOUR / name for name in ("harbour.mebn", "tracks.csv", "tracks.toml")))
    typed = [f"Speed(mar:dorado, {hour}) = {speed / 1.852}" for hour, speed in [(0, 20.4), (1, 2.8), (3, 2.8)]]
    expected = fmebn.load(HARBOUR / "harbour.mebn").assuming(*typed).query("Hostile(mar:dorado)")
    assert dict(kb.query("Hostile(mar:dorado)")) == pytest.approx(dict(expected), abs=1e-14)
    assert not kb.warnings


def test_columns_of_the_ontology(csv):
    kb = fmebn.load(HARBOUR / "harbour.mebn", csv("Ship,mar:flag,rdfs:label,mar:length\nmar:x,mar:Chile,007,88.5"))
    assert kb.sparql(
        "ASK { mar:x mar:flag mar:Chile ; rdfs:label '007' ; mar:length 88.5e0 . mar:Chile a mar:Country }"
    )


def test_the_preview_command(cli, csv, tmp_path):
    run = cli("preview", HARBOUR / "harbour.mebn", "--table", csv(BAD), "--save", tmp_path / "m.toml")
    assert run.status == 1 and "14 rows" in run.out and "t.csv:3: Speed: the reading 99" in run.err
    assert TableMapping.read(tmp_path / "m.toml").columns["Speed"].arguments == ("Ship", "Hour")


def test_a_mapping_is_drafted_for_headers_that_do_not_fit(cli, csv, tmp_path):
    run = cli("preview", HARBOUR / "harbour.mebn", "--table", csv("mmsi,speed\n1,2"), "--save", tmp_path / "m.toml")
    assert run.status == 1 and "draft" in run.err and "Speed needs a column of Ship" in run.err
    assert TableMapping.read(tmp_path / "m.toml").columns == {"mmsi": Column(""), "speed": Column("Speed")}


def test_noise_gives_statements_or_located_errors(port):
    rng = random.Random(0)
    words = [
        "",
        *re.split(" ", "x kim 1 1e999 -0 1,5 5kn <a> <a:b> a:b \0 ' \" # {} 1/2 2/2/22 99:99 ² true not degrees"),
    ]
    headers = ["Ship", "when", "Speed", "Person", "crewOf", "Captain", "rdfs:label"]
    for _ in range(60):
        table = {name: [" ".join(rng.choices(words, k=rng.randint(1, 2))) for _ in range(5)] for name in headers}
        mapping = {
            "columns": CLOCK["columns"] | {"rdfs:label": {"arguments": ["Ship"], "prefix": rng.choice(["", ":"])}}
        }
        try:
            problems = port.preview_table(table, mapping).problems
        except FmebnError as error:
            problems = error.problems
        assert all(each.at and each.at.line for each in problems)
