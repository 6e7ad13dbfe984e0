"""Each command on a bundled example, from the start of its process to the end, beside a bare start of Python."""

import shlex
import subprocess
import sys
import tempfile

from benchmarks.timing import note_gap, print_row, timed

COMMANDS = {
    "--help": 0.3,
    "demo": 1.0,
    "query uav.mebn -q Intention(aew)": 1.0,
    "explain harbour.mebn -q Hostile(mar:aurora)": None,
    "check harbour.mebn": None,
    "convert harbour.mebn -o harbour.owl": None,
    "load port.store harbour.mebn fleet.csv crews.csv": None,
    "sparql port.store -q @ranking.rq": None,
    "score uav.mebn --node Intention": None,
    "classify ships.mebn fleet.ttl --sighting dusk": None,
    "learn uav.mebn -o learnt.mebn": None,
    "evaluate iris.csv --target species": None,
}
"""With the seconds that each may take, where there is a goal."""


def main():
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)

        for example in ("uav", "harbour", "ships", "iris"):
            run("-m", "fmebn", "demo", example, "--copy", ".")
        bare = min(timed(run, "-c", "import numpy")[0] for _ in range(3))
        print_row("`fmebn`", "Seconds", "Times a bare `import numpy`", header=True)
        for command, goal in COMMANDS.items():
            seconds = min(timed(run, "-m", "fmebn", *shlex.split(command))[0] for _ in range(3))
            print_row(f"`{command}`", f"{seconds:.2f}", f"{seconds / bare:.1f}")
            if goal:
                note_gap(f"fmebn {command} within {goal:g} s", goal / seconds, 1)
