import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from fmebn.bundled import examples
from fmebn.cli import build_parser
from tests.support import EXAMPLES, model

UAV = EXAMPLES / "uav" / "uav.mebn"


def test_the_demo_prints_the_four_intentions_without_heavy_imports():
    script = "import sys, fmebn.cli; fmebn.cli.main(['demo']); print(*sys.modules, file=sys.stderr)"
    bare = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", env=bare, check=True)
    for line in ("Patrol 0.8861", "Recon 0.8715", "Jamming 0.8302", "Assault 0.8983"):
        assert line in done.stdout
    assert not {"numba", "rdflib", "scipy", "networkx", "pint", "tkinter", "pandas"} & set(done.stderr.split())


def test_help_imports_nothing_heavy_and_every_command_has_an_example():
    script = "import sys, fmebn.cli; fmebn.cli.build_parser(); print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
    (commands,) = (action.choices for action in build_parser()._actions if action.choices)
    assert [name for name, parser in commands.items() if f"fmebn {name}" not in parser.epilog] == []


@pytest.mark.parametrize("name", ["uav", "air-id", "bronchitis", "harbour"])
def test_examples_run_and_copy_out(cli, tmp_path, name):
    assert "█" in cli("demo", name).out
    assert cli("demo", name, "--copy", tmp_path / "a b").status == 0
    copied = tmp_path / "a b" / examples()[name].sources[0].name
    assert cli("check", copied).status == 0
    copied.write_text("mine")
    assert cli("demo", name, "--copy", tmp_path / "a b").status == 1
    assert copied.read_text() == "mine"


def test_json_has_the_fixed_shape(cli):
    result = cli("query", UAV, "-q", "Intention( aew )", "--json").json
    assert result["answers"]["Intention(aew)"]["Patrol"] == pytest.approx(0.886091364377, abs=1e-9)
    assert (result["exact"], result["nodes"]) == (True, 11)


def test_options_add_entities_and_replace_findings(cli):
    options = ["-e", "Target=Tank 1,t2", "-f", "Type(t2) = RP", "-f", "Height(aew) = 19685 ft", "--json"]
    answers = cli("query", UAV, *options, "-q", "Type(Tank 1)", "-q", "Height(t2)", "-q", "Height(aew)").json["answers"]
    assert answers['Type("Tank 1")']["AEW"] == pytest.approx(0.2125)
    assert answers["Height(t2)"] == pytest.approx({"low": 0.1, "medium": 0.1, "high": 0.8})
    assert answers["Height(aew)"]["high"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.mebn", "-q", "X"], "nowhere.mebn: cannot be read"),
        ([UAV, "-q", "Intent(aew)"], "did you mean 'Intention'"),
        (
            [UAV, "-q", "Type(aew)", "-f", "Height(aew) = 30000"],
            "Height(aew) = 30000: the reading 30000 is off the scale",
        ),
        ([UAV, "-q", "Type(aew)", "-f", "Type(aew) = Jet"], "unknown state of Type 'Jet'"),
        ([UAV, "-q", "Type(aew)", "-f", "Type(aew) = RP", "-f", "Type(aew) = EJA"], "contradicts"),
    ],
)
def test_bad_input_gets_one_message_and_status_1(cli, arguments, message):
    status, out, err = cli("query", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


@pytest.mark.parametrize("arguments", [[], ["query", UAV], ["query", UAV, "-q", "X", "-e", "Target"], ["nothing"]])
def test_wrong_usage_gets_status_2(cli, arguments):
    assert cli(*arguments).status == 2


def test_check_fails_on_an_unmet_expectation(cli, tmp_path):
    (tmp_path / "more.mebn").write_text("findings\n  expect Type(aew) is RP = 0.5\n")
    run = cli("check", tmp_path / "more.mebn", UAV)
    assert run.status == 1
    assert "more.mebn:2:10: FAILED" in run.out


def test_names_stay_text_in_pictures():
    name = "<script>&'{x}"
    answer = model(f'entity E\nfragment F(e: E)\n  X(e): {{"{name}", b}}\nfindings\n  E: "{name}"').query(
        f'X("{name}")'
    )
    for drawn in (answer, answer.network):
        texts = [element.text for element in ElementTree.fromstring(drawn._repr_svg_()).iter() if element.text]
        assert {name, f'X("{name}")'} <= set(texts)


def test_states_that_look_alike_are_warned_of(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("colour,kind\n" + "red,cat\nblue,dog\n" * 3 + "Red,cat\n")
    for run in (
        cli("evaluate", table, "--target", "kind", "--model", "bp", "--folds", "2"),
        cli("structure", table, "-o", tmp_path / "t.bif"),
    ):
        assert run.status == 0 and run.err.count("two states") == 1 and "colour: 'Red' and 'red'" in run.err
