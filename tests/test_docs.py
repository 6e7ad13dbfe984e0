"""Runs the manual.

Each page runs in an empty directory, block by block: `pycon` blocks as doctests, `python` blocks as they are, and each
`$ ` line of a `console` block in a shell, where the lines under it must appear in its output (`...` matches anything).
A `mebn` block must parse. A block that follows `<!-- file: NAME -->` is saved under that name instead. `sh` and `text`
blocks are not run.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fmebn.ontology.sources import read_mebn
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (.+?) -->\n+)?^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(text):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        done = subprocess.run(command, shell=True, env=environment, capture_output=True, encoding="utf-8", timeout=200)
        output = done.stderr + done.stdout
        assert done.returncode == 0 or (done.returncode == 1 and shown and "Traceback" not in output), output
        wanted = re.sub(r"(?<!\.)\.$", ". ", f"...{shown.strip()}") + "..."  # A full stop is no part of the dots.
        assert doctest.OutputChecker().check_output(wanted, f"{output} end", FLAGS), f"{command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {}
    for name, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if name:
            Path(name).write_text(text, encoding="utf-8")
        elif language == "console":
            run_console(text)
        elif language == "python":
            exec(text, scope)
        elif language == "mebn":
            assert read_mebn(text if "theory " in text else f"theory Snippet\n{text}").theory
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, scope, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            scope = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
