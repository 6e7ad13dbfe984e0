"""Report every problem in a model and its findings, then try its `expect` lines.

examples:
  fmebn check harbour.mebn
  fmebn check harbour.mebn shapes.ttl --owl
"""

import argparse

from fmebn.cli.options import add_sources, opened
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("--owl", action="store_true", help="also run the HermiT reasoner, which needs Java")


def run(options: argparse.Namespace) -> int:
    from fmebn.pictures.bars import printable
    from fmebn.reasoner.formats import is_network, read_network

    if len(options.sources) == 1 and is_network(options.sources[0]):
        print(f"{len(read_network(options.sources[0]))} nodes, no errors")
        return 0
    with opened(options, warn=False) as kb:
        report = kb.check(owl=options.owl)
    tell(*report.problems)
    for outcome in report.outcomes:
        print(printable(str(outcome)))
    errors = sum(problem.fatal for problem in report.problems)
    held = sum(outcome.holds for outcome in report.outcomes)
    warnings = len(report.problems) - errors
    print(f"errors: {errors}, warnings: {warnings}, expectations met: {held} of {len(report.outcomes)}")
    return 0 if report.passed else 1
