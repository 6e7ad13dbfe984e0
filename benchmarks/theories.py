"""`kb.query` beside the recorded times of UnBBayes, on the largest input that it finishes in each series.

A first query runs on a knowledge base just loaded, and so also prepares fragments and builds tables. A later one
grounds, plans and propagates again; no answer or network is kept. UnBBayes' times are recorded ones, for its query step
alone, on one core of a shared two-core machine.
"""

from statistics import geometric_mean, median

import fmebn
from benchmarks.timing import note_gap, print_row, timed
from tests.support import prepared, prowl_cases

UNBBAYES = {"reports-1000": 7.06, "objects-1000": 15.06, "steps-200": 94.44, "bidders-5": 6.28, "ships-5": 18.20}


def main():
    fmebn.warm_up()
    cases = {case["id"]: case for case in prowl_cases("timing_inputs.json")}
    print_row("Input", "UnBBayes s", "First query ms", "Ratio", "Later query ms", "Ratio", "Difference", header=True)
    ratios = []
    for name, theirs in UNBBAYES.items():
        case, times = cases[name], []
        for _ in range(5):
            kb = prepared(case)
            times.append([timed(kb.query, case["query"])[0] for _ in range(2)])
        first, later = map(median, zip(*times, strict=True))
        answer = kb.query(case["query"])
        difference = max(abs(answer[state] - value) for state, value in case["posterior"].items())
        ratios.append((theirs / first, theirs / later))
        cells = (cell for own in (first, later) for cell in (f"{1e3 * own:.1f}", f"**{theirs / own:,.0f}x**"))
        print_row(name, theirs, *cells, f"{difference:.0e}")
        note_gap(f"UnBBayes, {name}", theirs / first, 100)
    first, later = map(geometric_mean, zip(*ratios, strict=True))
    print_row("geometric mean", "", "", f"**{first:,.0f}x**", "", f"**{later:,.0f}x**", "")
    note_gap("UnBBayes, geometric mean", first, 1000)
