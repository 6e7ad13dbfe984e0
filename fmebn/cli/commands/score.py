"""Give one variable's posterior for every entity.

An entity that cannot be scored is reported and left out, the others are written, and the exit status is 1.

examples:
  fmebn score uav.mebn --node Intention -o intentions.csv
  fmebn score uav.store --node Intention --dry-run
  fmebn score uav.store --node Intention --graph nightly
  fmebn score http://localhost:7878/query --node Intention --scheduler tcp://localhost:8786 -o intentions.parquet
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fmebn.cli.options import _members, add_sources, opened
from fmebn.cli.terminal import tell

if TYPE_CHECKING:
    from fmebn.knowledge_base import KnowledgeBase


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("--node", required=True, metavar="NAME", help="the variable to score, such as Intention")
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv or .parquet file (default: print CSV)")
    parser.add_argument(
        "--graph", metavar="NAME", help="keep the scores in the store, as the graph urn:fmebn:scores:NAME"
    )
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        type=_members,
        metavar="TYPE=a,b",
        help="score only these entities of a type",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="predict the time and memory from a sample; write nothing"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="processes to use (default: all cores, if that pays)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="spread the work over a Dask cluster")


def run(options: argparse.Namespace) -> int:
    from fmebn.reasoner.scoring.scores import require_writable

    if options.output:
        require_writable(options.output)
        if Path(options.output).resolve() in {Path(source).resolve() for source in options.sources}:
            options.usage_error(f"the scores would overwrite the source {options.output}")
    if options.workers is not None and options.workers < 1:
        options.usage_error("--workers takes a number from 1 up")
    only: dict[str, list[str]] = {}
    for kind, entities in options.only:
        only.setdefault(kind, []).extend(entities)
    with _writable(options) if options.graph is not None and not options.dry_run else opened(options) as kb:
        if options.dry_run:
            print(kb.forecast(options.node, only=only))
            return 0
        scores = kb.score(
            options.node, only=only, graph=options.graph, workers=options.workers, scheduler=options.scheduler
        )
    tell(*(f"{atom}: {str(error).removeprefix(f'{atom}: ')}" for atom, error in scores.errors.items()))
    if options.output:
        scores.save(options.output)
    elif options.graph is None:
        sys.stdout.write(scores.to_csv().replace("\r\n", "\n"))
    tell(scores)
    return int(bool(scores.errors))


@contextmanager
def _writable(options: argparse.Namespace) -> Iterator["KnowledgeBase"]:
    """Open the store that is to keep the scores. It must hold all that they follow from."""
    import fmebn
    from fmebn.store.embedded import is_store

    store, *others = options.sources
    if others or options.findings or options.entities or options.orders or not is_store(store):
        options.usage_error("--graph needs a store's directory as the only source; put the rest in with 'fmebn load'")
    with fmebn.open(store) as kb:
        yield kb.within(options.scenarios) if options.scenarios else kb
