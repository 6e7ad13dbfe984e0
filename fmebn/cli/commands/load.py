"""Add sources to a persistent store, all of them or none.

examples:
  fmebn load harbour.store harbour.mebn tracks.csv
  fmebn load harbour.store tracks.csv tracks.toml --replace
  fmebn load harbour.store -f 'Speed(mar:aurora, 2) = 7' --scenario Tuesday
"""

import argparse

from fmebn.cli.options import add_statements, add_store, state_entities
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser, "a directory, created if missing")
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a model, an ontology, a table or another store")
    parser.add_argument("--replace", action="store_true", help="let the sources replace findings that they contradict")
    parser.add_argument("--skip-bad-rows", action="store_true", help="load the good rows of tables, and list the rest")
    add_statements(parser)
    parser.add_argument("--scenario", metavar="NAME", help="the scenario for -e, --order and -f (default: the base)")


def run(options: argparse.Namespace) -> None:
    import fmebn

    if not (options.sources or options.findings or options.entities or options.orders):
        options.usage_error("name the store, and then something to load")
    manner = {"replace": options.replace, "skip_bad_rows": options.skip_bad_rows}
    with fmebn.open(options.store) as kb:
        before = kb.quads.version(None)
        if options.findings or options.entities or options.orders:
            with kb.transaction() as draft:
                draft.load(*options.sources, **manner)
                state_entities(draft, options, options.scenario)
                draft.observe(*options.findings, scenario=options.scenario)
        else:
            kb.load(*options.sources, **manner)
        tell(*kb.warnings)
        tell(f"{options.store}: {'nothing new' if kb.quads.version(None) == before else 'loaded'}")
