"""Runs the modules of this package that have a `main`: those named, or else all. Ends with the worst gaps."""

import importlib
import os
import pkgutil
import sys
import traceback

os.environ.setdefault("OMP_NUM_THREADS", "1")

import benchmarks
from benchmarks.timing import GAPS, print_row

EVERY = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name != "__main__"]

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:] or EVERY:
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "main"):
            print(f"\n## {name}: {module.__doc__.splitlines()[0]}\n", flush=True)
            try:
                module.main()
            except Exception:  # One that lacks its data or its tools should not stop the others.
                traceback.print_exc()
                failed.append(name)
    print("\n## The figures nearest to, or furthest below, their goals\n")
    print_row("Work", "Figure", "Goal", "Met", header=True)
    for margin, work, ratio, goal in sorted(GAPS)[:15]:
        print_row(work, f"{ratio:.3g}", f"{goal:g}", "yes" if margin >= 1 else "**no**")
    sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
