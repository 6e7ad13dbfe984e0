"""What the benchmarks share."""

import gc
import time

GAPS = []


def timed(work, *arguments, **options):
    """Return the seconds that a call takes, and its result."""
    gc.disable()
    try:
        start = time.perf_counter()
        result = work(*arguments, **options)
        return time.perf_counter() - start, result
    finally:
        gc.enable()


def note_gap(work, ratio, goal):
    """Record how a ratio, in which more is better, stands against its goal. The run ends with the worst of these."""
    GAPS.append((ratio / goal, work, ratio, goal))


def print_row(*cells, header=False):
    """Print one line of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n|" + "---|" * len(cells) if header else ""), flush=True)
