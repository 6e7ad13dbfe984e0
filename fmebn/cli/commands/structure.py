"""Learn a plain network, arcs and all, from a table of states, by K2.

Arcs run from earlier columns to later ones. The format of the output follows its extension, as in convert.

examples:
  fmebn structure visits.csv -o visits.bif
  fmebn structure visits.csv --order Smoker Cancer Cough --require Smoker:Cancer --forbid Smoker:Cough -o visits.mebn
"""

import argparse

from fmebn.cli.learners import add_arcs, given, save_theory
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="CSV", help="a row for each case, and a column for each variable")
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="its extension names the format")
    parser.add_argument("--order", metavar="COLUMN", nargs="+", help="use only these columns, causes first")
    add_arcs(parser)


def run(options: argparse.Namespace) -> None:
    from fmebn.files import extension
    from fmebn.pictures.bars import printable
    from fmebn.reasoner.formats.exports import EXPORTS, export
    from fmebn.reasoner.formats.lifting import lift
    from fmebn.reasoner.learning.networks import learn_structure
    from fmebn.tabular.table import respellings

    network = learn_structure(options.table, **given(options, ("order", "most_parents", "required", "forbidden")))
    if extension(options.output) in EXPORTS:
        export(network, options.output)
    else:
        save_theory(lift(network), options.output)
    for name, node in network.items():
        tell(*respellings(name, node.states))
        print(printable(f"{name} given {', '.join(node.parents)}" if node.parents else name))
