"""Add sources to a persistent store, all of them or none.

examples:
  fmebn load harbour.store harbour.mebn tracks.csv
  fmebn load harbour.store corrected.csv --replace
  fmebn load harbour.store -f 'Speed(mar:aurora, 2) = 7' --scenario Tuesday
"""

import argparse

from fmebn.cli.options import add_statements, add_store, state_entities, tell_warnings
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser, "a directory, created if missing")
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a model, an ontology, a table or another store")
    parser.add_argument("--replace", action="store_true", help="let the sources replace findings that they contradict")
    add_statements(parser)
    parser.add_argument("--scenario", metavar="NAME", help="the scenario for -e, --order and -f (default: the base)")


def run(options: argparse.Namespace) -> None:
    import fmebn

    if not (options.sources or options.findings or options.entities or options.orders):
        options.usage_error("name the store, and then something to load")
    with fmebn.open(options.store) as kb:
        before = kb.quads.version(None)
        if options.findings or options.entities or options.orders:
            with kb.transaction() as draft:
                draft.load(*options.sources, replace=options.replace)
                state_entities(draft, options, options.scenario)
                draft.observe(*options.findings, scenario=options.scenario)
        else:
            kb.load(*options.sources, replace=options.replace)
        tell_warnings(kb)
        tell(f"{options.store}: {'nothing new' if kb.quads.version(None) == before else 'loaded'}")
