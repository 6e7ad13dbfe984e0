"""Rank the classes of a catalogue against a sighting, and suggest what to observe next.

examples:
  fmebn demo ships --copy .
  fmebn classify ships.mebn fleet.ttl --sighting dawn
  fmebn classify ships.mebn fleet.ttl --seen length=121 --seen bow=raked --seen porthole=20,60
  fmebn classify ships.mebn fleet.ttl --sighting dusk --prior 'Expected()' -f 'Intercept() = sonar'
"""

import argparse
import json

from fmebn.cli.options import add_sources, opened


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("-s", "--sighting", metavar="NAME", help="an individual whose features are in the sources")
    parser.add_argument(
        "--seen", metavar="FEATURE=VALUE", type=_seen, action="append", default=[], help="add or replace a feature"
    )
    parser.add_argument(
        "--prior", metavar="ATOM", help="a variable whose states are classes; its posterior is the prior"
    )
    parser.add_argument(
        "--confidence", metavar="P", type=float, default=0.8, help="the belief needed to descend a level (default: 0.8)"
    )
    parser.add_argument("--top", metavar="N", type=int, default=5, help="how many classes to list (default: 5)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> None:
    if options.sighting is None and not options.seen:
        options.usage_error("say what was seen, with --sighting or --seen")
    if options.top < 1:
        options.usage_error("--top must be at least 1")
    if len(seen := dict(options.seen)) < len(options.seen):
        options.usage_error("give each feature once, with commas between positions: --seen porthole=20,60")
    with opened(options) as kb:
        stored = {} if options.sighting is None else kb.sighting(options.sighting)
        prior = kb.query(options.prior, exact=True) if options.prior else None
        result = kb.classify({**stored, **seen}, prior=prior, confidence=options.confidence)
    print(json.dumps(result.to_json(options.top)) if options.json else result.to_text(options.top, options.sighting))


def _seen(text: str) -> tuple[str, str]:
    feature, _, value = (part.strip() for part in text.partition("="))
    if not (feature and value):
        raise argparse.ArgumentTypeError(f"expected FEATURE=VALUE, found {text!r}")
    return feature, value
