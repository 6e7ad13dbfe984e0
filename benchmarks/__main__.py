"""Runs the modules of this package that have a `main`: those named, or else all."""

import importlib
import pkgutil
import sys

import benchmarks

for name in sys.argv[1:] or [
    each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name != "__main__"
]:
    module = importlib.import_module(f"benchmarks.{name}")
    if hasattr(module, "main"):
        print(f"\n## {name}: {module.__doc__.splitlines()[0]}\n", flush=True)
        module.main()
