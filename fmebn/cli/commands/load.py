"""Add sources to a persistent store, all of them or none.

examples:
  fmebn load harbour.store harbour.mebn tracks.csv
  fmebn load harbour.store tracks.csv tracks.toml --replace
  fmebn load harbour.store -f 'Speed(mar:aurora, 2) = 7' --scenario Tuesday
"""

import argparse
from contextlib import nullcontext

from fmebn.cli.options import add_optional_list, add_statements, add_store, creating, state_entities
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser, "a directory, created if missing")
    add_optional_list(parser, "sources", "SOURCE", "a model, an ontology, a table or another store")
    parser.add_argument("--replace", action="store_true", help="let the sources replace findings that they contradict")
    parser.add_argument("--skip-bad-rows", action="store_true", help="load the good rows of tables, and list the rest")
    add_statements(parser)
    parser.add_argument("--scenario", metavar="NAME", help="the scenario for whatever names none (default: the base)")


def run(options: argparse.Namespace) -> None:
    is_typed = options.findings or options.entities or options.orders
    if not (options.sources or is_typed):
        options.usage_error("name the store, and then something to load")
    with creating(options) as store:
        before = store.quads.version(None)
        with store.transaction() if is_typed else nullcontext(store) as draft:
            kb = draft.scenario(options.scenario) if options.scenario else draft
            kb.load(*options.sources, replace=options.replace, skip_bad_rows=options.skip_bad_rows)
            state_entities(kb, options)
            kb.observe(*options.findings)
        tell(*kb.warnings)
        tell(f"{options.store}: {'nothing new' if store.quads.version(None) == before else 'loaded'}")
