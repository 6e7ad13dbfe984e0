"""Input past the default limits on size, given to the command line in a process with little memory and time."""

import gzip
import re
import resource
import subprocess
import sys

import pytest

from fmebn import limits
from tests.support import ROOT

MEMORY, SECONDS = 3 << 30, 30
ONE = "theory T\nentity E\nfragment F(e: E)\n  A(e): bool ~ 0.5\n"
DEEP = 100_000


def bomb():
    return gzip.compress(bytes(1 << 24)) * (limits.FILE_BYTES // (1 << 24) + 1)


def many_parents():
    names = [f"P{number}" for number in range(40)]
    variables = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}\n" for name in [*names, "C"])
    return f"network n {{}}\n{variables}probability (C | {', '.join(names)}) {{ default 0.5, 0.5; }}"


def triples():
    text = "theory T\nentity E\nfragment F(a: E, b: E, c: E)\n  A(a, b, c): bool ~ 0.5\n  B: bool given A(a, b, c)\n"
    return f"{text}    ~ noisy_or(a, b, c: A ~ 0.1)\nfindings\n  E: " + ", ".join(f"e{n}" for n in range(2000))


def crowd():
    text = "theory T\nentity S = ordered 1..600000\nfragment F(t: S)\n  A(t): bool ~ 0.5\n  B: bool given A(t)\n"
    return text + "    ~ noisy_or(t: A ~ 0.1)"


def wide():
    return "E,A" + "".join(f",c{number}" for number in range(20_000)) + "\n" + "e,true\n" * 60_000


CASES = {
    "decompressed size": ("a.mebn.gz", bomb, ["check"], "larger than the limit"),
    "nesting": ("a.mebn", lambda: ONE.replace("0.5", "(" * DEEP + "1" + ")" * DEEP), ["check"], "nested"),
    "nested Turtle": ("a.ttl", lambda: "<a> <b> " + "<<( <a> <b> " * DEEP, ["check"], "nested"),
    "nested SPARQL": ("a.mebn", lambda: ONE, ["sparql", "-q", "ASK " + "{" * 50_000], "nested"),
    "a range": ("a.mebn", lambda: "theory T\nentity S = ordered 1..1000000000000", ["check"], "1,000,000"),
    "table cells": ("a.bif", many_parents, ["query", "-q", "C"], "the table of C is past the limit"),
    "bindings": ("a.mebn", triples, ["query", "-q", "B"], "2,000,000"),
    "ground nodes": ("a.mebn", crowd, ["query", "-q", "B"], "500,000"),
    "sheet cells": ("a.csv", wide, ["evaluate", "--target", "A"], "split the table"),
}


def confine():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


@pytest.mark.parametrize("case", CASES)
def test_the_refusal_is_one_clear_message(tmp_path, case):
    name, make, (command, *options), cause = CASES[case]
    content = make()
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = [sys.executable, "-m", "fmebn", command, name, *options]
    done = subprocess.run(arguments, cwd=tmp_path, preexec_fn=confine, capture_output=True, text=True)
    said = done.stderr + done.stdout
    assert done.returncode == 1 and cause in said and "Traceback" not in said and len(said) < 1000, said[-1000:]


def test_the_manual_lists_every_limit():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "limits.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == [name for name in dir(limits) if name.isupper()]
