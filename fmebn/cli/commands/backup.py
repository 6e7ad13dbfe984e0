"""Write a whole store to one N-Quads file.

examples:
  fmebn backup harbour.store -o harbour.nq.gz
"""

import argparse

from fmebn.cli.options import add_store


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="its name ends in .nq or .nq.gz")


def run(options: argparse.Namespace) -> None:
    import fmebn

    with fmebn.open(options.store, read_only=True) as kb:
        kb.backup(options.output)
