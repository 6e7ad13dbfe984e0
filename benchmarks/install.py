"""Installs the committed tree into new environments, from a wheel and from a git URL, and runs each interface there.

PYTHONS names the interpreters, such as `python3.11 python3.12 python3.13`; the default is this one.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.sparql import endpoint
from benchmarks.timing import print_row, timed
from tests.gui.driver import virtual_display
from tests.support import ROOT

PATROL = "SELECT (fm:probability(:Intention, :Patrol, :aew) AS ?p) {}"


def output(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def try_endpoint(folder, fmebn):
    with endpoint(Path(folder, "uav.mebn"), [Path(folder, fmebn)]) as ask:
        (row,) = ask(PATROL)["results"]["bindings"]
        assert abs(float(row["p"]["value"]) - 0.8861) < 1e-4


def try_window(folder, fmebn):
    with virtual_display() as display:
        environment = os.environ | {"DISPLAY": display, "XDG_STATE_HOME": folder}
        with subprocess.Popen([fmebn, "gui", "uav.mebn"], cwd=folder, env=environment) as window:
            try:
                search = ["xdotool", "search", "--name", "uav.mebn - fmebn"]
                while subprocess.run(search, env=environment, capture_output=True).returncode:
                    assert window.poll() is None
                    time.sleep(0.2)
            finally:
                window.terminate()


def trial(python, source):
    """Return the seconds that the installation takes, and then the first demo."""
    with tempfile.TemporaryDirectory() as folder:
        output(folder, python, "-m", "venv", "env")
        installing, _ = timed(output, folder, "env/bin/pip", "install", "--quiet", source)
        first, printed = timed(output, folder, fmebn := "env/bin/fmebn", "demo")
        assert "Patrol 0.8861" in printed
        for example in ("air-id", "bronchitis", "harbour", "iris", "marine", "ships"):
            output(folder, fmebn, "demo", example)
        output(folder, fmebn, "demo", "uav", "--copy", ".")
        assert "0.8861" in output(folder, fmebn, "query", "uav.mebn", "-q", "Intention(aew)")
        try_endpoint(folder, fmebn)
        try_window(folder, fmebn)
    return installing, first


def main():
    print_row("Python", "From", "Install, s", "First demo, s", header=True)
    with tempfile.TemporaryDirectory() as folder:
        output(folder, sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", url := f"git+{ROOT.as_uri()}")
        (wheel,) = Path(folder).glob("*.whl")
        for python in os.environ.get("PYTHONS", sys.executable).split():
            for kind, source in (("a wheel", wheel), ("git", url)):
                seconds = (f"{each:.1f}" for each in trial(python, source))
                print_row(output(folder, python, "--version").split()[1], kind, *seconds)
