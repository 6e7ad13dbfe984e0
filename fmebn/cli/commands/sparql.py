"""Ask in SPARQL, with probabilities; or update a store.

examples:
  fmebn sparql harbour.mebn -q 'SELECT * { ?s a :Ship BIND(fm:probability(:Hostile, true, ?s) AS ?p) }'
  fmebn sparql port.db -q @ranking.rq --format csv
  fmebn sparql port.db --update 'INSERT DATA { mar:ana :Suspect true }'
"""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fmebn.cli.options import add_sources, opened
from fmebn.cli.terminal import tell

FORMATS = ("table", "json", "csv", "tsv", "xml", "turtle", "ntriples", "rdfxml", "jsonld")


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    request = parser.add_mutually_exclusive_group(required=True)
    request.add_argument("-q", "--query", metavar="TEXT", help="a query, or @FILE for one in a file")
    request.add_argument("-u", "--update", metavar="TEXT", help="an update of the one store given, or @FILE")
    parser.add_argument("--format", choices=FORMATS, default="table", help="json and xml are the W3C results formats")


def run(options: argparse.Namespace) -> None:
    from fmebn.errors import QueryError
    from fmebn.files import read_text
    from fmebn.store.sparql.results import APPROXIMATE
    from fmebn.store.sparql.screening import is_update

    given = options.update if options.query is None else options.query
    text = read_text(given[1:]) if given.startswith("@") else given
    if options.query is None:
        exact = _update(options, text)
    elif is_update(text):
        raise QueryError("-q leaves a store unchanged; give an update with --update")
    else:
        with opened(options) as kb, _interruptible():
            result = kb.sparql(text)
        sys.stdout.write(result.serialize(options.format))
        exact = result.exact
    if not exact:
        tell(APPROXIMATE)


def _update(options: argparse.Namespace, text: str) -> bool:
    import fmebn
    from fmebn.store.embedded import is_store

    store, *more = options.sources
    if more or not is_store(store) or options.entities or options.orders or options.findings:
        options.usage_error("--update takes one store, and no other sources or findings")
    with fmebn.open(store) as kb, _interruptible():
        done = (kb.within(options.scenarios) if options.scenarios else kb).update(text)
    tell(f"triples added: {done.added:,}, removed: {done.removed:,}")
    return done.exact


@contextmanager
def _interruptible() -> Iterator[None]:
    """Python sees no Ctrl-C while Oxigraph works, so let the signal end the process. The store is safe from that."""
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
