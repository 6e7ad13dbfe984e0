"""Write a model in another format or, with -q, draw the network that answers a query.

examples:
  fmebn convert harbour.mebn -o harbour.ttl
  fmebn convert uav.mebn -q 'Intention(aew)' -o aew.svg
"""

import argparse

from fmebn.cli.options import add_atoms, add_sources, opened
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_atoms(parser, required=False)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="its extension names the format")


def run(options: argparse.Namespace) -> None:
    from fmebn.files import extension, write_atomically

    if bool(options.atoms) != (extension(options.output) == ".svg"):
        options.usage_error("-q goes with an output that ends in .svg")
    with opened(options) as kb:
        if options.atoms:
            write_atomically(options.output, kb.ground(*options.atoms).to_svg())
        else:
            tell(*(f"also wrote {path}" for path in kb.save(options.output)[1:]))
