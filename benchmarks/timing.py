"""What the benchmarks share."""

import gc
import time


def timed(work):
    """Return the seconds that a call takes, and its result."""
    gc.disable()
    try:
        start = time.perf_counter()
        result = work()
        return time.perf_counter() - start, result
    finally:
        gc.enable()


def print_row(*cells, header=False):
    """Print one line of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n|" + "---|" * len(cells) if header else ""), flush=True)
