"""Learn a model's tables from data, from experts' constraints, or from both.

Each row of the data is a case, with a column for each variable that was seen. A blank is unobserved, and a cell may be
fuzzy: 6000 m, very high. With no --data, the findings in the sources are the data. Constraints go one a line:
  0.6 <= P(Type=EJA | Intention=Jamming) <= 1

examples:
  fmebn learn uav.mebn --data sorties.csv -o learnt.mebn
  fmebn learn asia.bif --data visits.csv --constraints doctor.txt --method iwoa-ppi -o learnt.bif
"""

import argparse
from pathlib import Path

from fmebn.cli.options import add_sources, opened
from fmebn.cli.terminal import tell
from fmebn.reasoner.learning.settings import METHODS


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("--data", metavar="CSV", help="a table of cases (default: the findings in the sources)")
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="its extension names the format")
    parser.add_argument("--constraints", metavar="FILE", type=Path, help="what experts know of the probabilities")
    parser.add_argument(
        "--method",
        metavar="NAME",
        type=str.lower,
        choices=METHODS,
        default=METHODS[0],
        help="%(choices)s (the first by default)",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="of every random draw (default: 0)")
    parser.add_argument("--prior", metavar="COUNT", type=float, help="add this to each count; for qmap, to each row")
    parser.add_argument("--restarts", metavar="N", type=int, help="random starts of EM")
    parser.add_argument("--only", metavar="VARIABLE", nargs="+", action="extend", default=[], help="learn only these")
    parser.add_argument("--ignore", metavar="COLUMN", nargs="+", action="extend", default=[], help="leave these out")


def run(options: argparse.Namespace) -> None:
    from dataclasses import replace

    from fmebn.files import extension
    from fmebn.ontology.saving import write_document
    from fmebn.ontology.statements import Expectation
    from fmebn.reasoner.formats import FORMATS, write_network
    from fmebn.reasoner.learning.networks import network_of
    from fmebn.reasoner.learning.theories import account_of

    chosen = {
        name: getattr(options, name)
        for name in ("method", "constraints", "seed", "prior", "restarts", "only", "ignore")
    }
    with opened(options) as kb:
        theory, document = kb.learn(options.data, **chosen), kb.document()
    if extension(options.output) in FORMATS:
        write_network(network_of(theory), options.output)
    else:  # What was expected of the old tables says nothing about the new.
        scenarios = tuple(
            replace(each, statements=tuple(s for s in each.statements if not isinstance(s, Expectation)))
            for each in document.scenarios
        )
        tell(*write_document(document._replace(theory=theory, scenarios=scenarios), options.output).notes)
    tell(*account_of(theory).splitlines())
