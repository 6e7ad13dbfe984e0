"""The options that several commands share, and the knowledge base that they describe."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fmebn.cli.terminal import tell

if TYPE_CHECKING:
    from fmebn.knowledge_base import KnowledgeBase


def add_sources(parser: argparse.ArgumentParser) -> None:
    """Add the sources, and the options that add to them without changing them."""
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a model, an ontology, a table or a store")
    add_statements(parser)
    add_scenarios(parser)


def add_store(parser: argparse.ArgumentParser, text: str = "a store's directory") -> None:
    parser.add_argument("store", metavar="STORE", help=text)


def add_optional_list(parser: argparse.ArgumentParser, name: str, metavar: str, text: str) -> None:
    """Add positional arguments that may be left out. With `nargs="*"`, argparse would refuse them after an option."""
    parser.add_argument(name, nargs="+", metavar=metavar, default=[], help=f"{text} (optional)").required = False


def add_statements(parser: argparse.ArgumentParser) -> None:
    repeated = {"action": "append", "default": []}
    for flags, dest, metavar, kind, text in (
        (["-e", "--entities"], "entities", "TYPE=a,b", _members, "add entities of a type"),
        (["--order"], "orders", "TYPE=a,b", _members, "set the entities of an ordered type, first to last"),
        (["-f", "--finding"], "findings", "FINDING", str, "add a finding or a fact, or replace a stored one"),
    ):
        parser.add_argument(*flags, dest=dest, metavar=metavar, type=kind, help=text, **repeated)  # type: ignore[arg-type]


def add_scenarios(parser: argparse.ArgumentParser) -> None:
    text = "apply only this findings block (default: all)"
    parser.add_argument("--scenario", dest="scenarios", metavar="NAME", action="append", default=[], help=text)


def add_atoms(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "-q",
        "--query",
        dest="atoms",
        metavar="ATOM",
        action="extend",
        nargs="+",
        required=required,
        default=[],
        help="a ground variable, such as 'Intention(t1)'",
    )


@contextmanager
def opened(options: argparse.Namespace, *, warn: bool = True) -> Iterator["KnowledgeBase"]:
    """Load the sources and apply the options of `add_sources`."""
    from fmebn.knowledge_base import load

    with load(*options.sources) as loaded:
        if warn:
            _warn(loaded)
        kb = loaded.within(options.scenarios) if options.scenarios else loaded
        state_entities(kb, options)
        view = kb.assuming(*options.findings) if options.findings else kb
        if warn:
            tell(*view.warnings[len(kb.warnings) :])
        yield view


@contextmanager
def writing(options: argparse.Namespace) -> Iterator["KnowledgeBase"]:
    """Open the store of `add_store`, which must exist, for writing."""
    import fmebn
    from fmebn.store.embedded import require_store

    require_store(options.store)
    with fmebn.open(options.store) as kb:
        yield kb


@contextmanager
def creating(options: argparse.Namespace) -> Iterator["KnowledgeBase"]:
    """Open the store of `add_store` for writing. If it has to be made and then stays empty, it is removed again."""
    import fmebn
    from fmebn.store.embedded import EmbeddedStore

    is_new = not os.path.lexists(options.store)
    with fmebn.open(options.store) as kb:
        try:
            yield kb
        except BaseException:
            if is_new and isinstance(kb.quads, EmbeddedStore) and kb.is_empty():
                kb.quads.discard()
            raise


def state_entities(kb: "KnowledgeBase", options: argparse.Namespace) -> None:
    for kind, entities in options.orders:
        kb.set_order(kind, entities)
    for kind, entities in options.entities:
        kb.add_entities(kind, entities)


def _warn(kb: "KnowledgeBase") -> None:
    tell(*kb.warnings if len(kb.warnings) < 3 else [f"{len(kb.warnings)} warnings; 'fmebn check' lists them"])


def _members(text: str) -> tuple[str, list[str]]:
    import csv

    kind, equals, listed = text.partition("=")
    entities = [name.strip() for row in csv.reader(listed.splitlines(), skipinitialspace=True) for name in row]
    if not (equals and kind.strip() and entities and all(entities)):
        raise argparse.ArgumentTypeError(f"expected TYPE=a,b, found {text!r}")
    return kind.strip(), entities
