"""The inputs on which UnBBayes runs out of time or memory, and the same series with crowds of 50.

Each case runs in a new process, from its start to the answer: imports, reading the model, findings and the query.
With `--all`, so does every smaller input, and its answer is compared with UnBBayes'.
"""

import json
import re
import resource
import subprocess
import sys

from benchmarks.timing import note_gap, print_row, timed
from tests.oracle.crowds import crowd_case
from tests.support import ROOT, SHARED, prepared, prowl_cases

SECONDS, MEGABYTES = 2.0, 1024


def recorded():
    """UnBBayes' wall time for each input, or how it failed."""
    rows = re.findall(r"^\| (\w+) \| (\d+) \|(.*)", (SHARED / "prowl" / "timing.md").read_text(), re.MULTILINE)
    failure = re.compile("timed out|out of memory")
    return {
        f"{series}-{size}": found[0]
        if (found := failure.search(rest))
        else f"{sum(map(float, re.findall(r'([0-9.]+)/', rest))):.1f}"
        for series, size, rest in rows
    }


def answer_one():
    case = json.load(sys.stdin)
    answer = prepared(case).query(case["query"])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    json.dump([dict(answer), answer.exact, len(answer.network), peak], sys.stdout)


def in_new_process(case):
    command = [sys.executable, "-m", "benchmarks.crowds", "--one"]
    done = subprocess.run(command, input=json.dumps(case), stdout=subprocess.PIPE, text=True, check=True, cwd=ROOT)
    return json.loads(done.stdout)


def main():
    theirs = recorded()
    cases = [case for case in prowl_cases("timing_inputs.json") if "--all" in sys.argv or not case.get("posterior")]
    print_row("Input", "Nodes", "UnBBayes s", "fmebn s", "Peak MB", "Exact", "Largest difference", header=True)
    for case in [*cases, crowd_case("bidders", 50), crowd_case("ships", 50)]:
        seconds, (posterior, exact, nodes, peak) = timed(in_new_process, case)
        gaps = [abs(posterior[state] - expected) for state, expected in (case.get("posterior") or {}).items()]
        difference = f"{max(gaps):.0e}" if gaps else ""
        print_row(case["id"], nodes, theirs.get(case["id"], ""), f"{seconds:.2f}", f"{peak:.0f}", exact, difference)
        note_gap(f"{case['id']} within {SECONDS:g} s", SECONDS / seconds, 1)
        note_gap(f"{case['id']} within {MEGABYTES} MB", MEGABYTES / peak, 1)


if __name__ == "__main__":
    answer_one() if "--one" in sys.argv else main()
