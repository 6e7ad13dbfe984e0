"""Say why a variable has its posterior: what each finding does, the fuzzy steps, and what to observe next.

examples:
  fmebn explain air-id.mebn -q 'Identity(a4)'
  fmebn explain harbour.mebn -q 'Threat(mar:aurora, 1)' --state high --sensitivity -o report.html
  fmebn explain asia.bif -f xray=yes -f smoke=no -q lung --json
"""

import argparse
import json
from typing import TYPE_CHECKING

from fmebn.cli.inference import add_inference, budgeted, plain_network
from fmebn.cli.options import add_atoms, add_sources, opened

if TYPE_CHECKING:
    from fmebn.reasoner.analysis.explanation import Explanation

FORMATS = (".html", ".htm", ".json", ".txt")


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_atoms(parser)
    parser.add_argument("--state", help="the state to explain (default: the most probable)")
    parser.add_argument(
        "--about", metavar="ATOM", action="append", default=[], help="account for the finding on this variable too"
    )
    parser.add_argument("--sensitivity", action="store_true", help="also rank the model's parameters")
    add_inference(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("-o", "--output", "--html", metavar="FILE", help="write the report to a .html, .json or .txt")


def run(options: argparse.Namespace) -> None:
    from fmebn.files import extension, write_atomically

    if len(options.atoms) > 1:
        options.usage_error("explain one atom at a time")
    if options.output and extension(options.output) not in FORMATS:
        options.usage_error(f"the report's name must end in one of {', '.join(FORMATS)}")
    with budgeted(options):
        explanation = _explain(options)
    if options.output:
        write_atomically(options.output, _rendered(explanation, extension(options.output)))
    if options.json or not options.output:
        print(_rendered(explanation, ".json" if options.json else ".txt"), end="")


def _explain(options: argparse.Namespace) -> "Explanation":
    settings = {name: getattr(options, name) for name in ("bel_star", "sensitivity", "exact", "seed")}
    if analysis := plain_network(options):
        return analysis.explain(options.atoms[0], options.state, **settings)
    with opened(options) as kb:
        return kb.explain(options.atoms[0], options.state, about=options.about, **settings)


def _rendered(explanation: "Explanation", kind: str) -> str:
    if kind == ".json":
        return json.dumps(explanation.to_json()) + "\n"
    return f"{explanation}\n" if kind == ".txt" else explanation.to_html()
