"""Make a store from a backup.

examples:
  fmebn restore harbour.store harbour.nq.gz
"""

import argparse

from fmebn.cli.options import add_store, creating


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser, "a directory, created if missing")
    parser.add_argument("backup", metavar="FILE", help="what 'fmebn backup' wrote")
    parser.add_argument("--replace", action="store_true", help="discard what the store holds now")


def run(options: argparse.Namespace) -> None:
    with creating(options) as kb:
        kb.restore(options.backup, replace=options.replace)
