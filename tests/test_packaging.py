"""What an installation needs. `python -m benchmarks install` makes real ones."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NOT_IMPORTED = {"packaging"}
"""scikit-fuzzy needs it and does not say so."""


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements}


def imported():
    for path in (ROOT / "fmebn").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_dependency_is_declared_and_used():
    homes = packages_distributions()
    used = names(homes[module][0] for module in set(imported()) - sys.stdlib_module_names - {"fmebn"})
    extras = names(each for name, own in PROJECT["optional-dependencies"].items() if name != "dev" for each in own)
    assert used - extras == names(PROJECT["dependencies"]) - NOT_IMPORTED


def test_a_read_only_installation_keeps_its_compiled_code_elsewhere(tmp_path):
    """A file in the place of `__pycache__` stops even root from writing there."""
    shutil.copytree(ROOT / "fmebn", tmp_path / "fmebn", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in ("inference", "learning"):
        (tmp_path / "fmebn" / "reasoner" / folder / "__pycache__").touch()
    script = """
import numpy as np
from fmebn.reasoner.inference.compiler import PATIENCE, best
from fmebn.reasoner.learning.numbering import number_cells
twin = best(number_cells, PATIENCE)
twin(np.zeros(0, np.uint8), 0, 0, np.zeros((0, 0), np.int32), np.zeros((0, 4), np.int64), np.zeros(1, np.int32))
print(sum(twin.stats.cache_hits.values()))
"""
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-c", script]
    hits = [subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) for _ in range(2)]
    assert hits == ["0\n", "1\n"] and any((tmp_path / "cache").rglob("*.nbi"))
