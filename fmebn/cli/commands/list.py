"""List entities, facts and findings, each with its scenario, file and line.

examples:
  fmebn list harbour.store --entity mar:aurora
  fmebn list harbour.store --name Speed --from tracks.csv --json
  fmebn list harbour.store --summary
"""

import argparse
import json
from typing import TYPE_CHECKING, Any

from fmebn.cli.options import add_sources, opened

if TYPE_CHECKING:
    from fmebn.knowledge_base import KnowledgeBase


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("--name", default="", help="only this variable, relation or type")
    parser.add_argument("--entity", default="", metavar="NAME", help="only what mentions this entity")
    parser.add_argument("--from", dest="file", default="", metavar="FILE", help="only what came from this file")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--members", metavar="TYPE", help="list a type's entities, whether stated or entailed")
    instead.add_argument("--summary", action="store_true", help="name the theory and scenarios, and count the rest")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> None:
    from fmebn.ontology.names import written
    from fmebn.pictures.bars import printable

    with opened(options) as kb:
        content: Any
        if options.members:
            content = kb.entities(options.members)
            lines = list(map(written, content))
        elif options.summary:
            content = _summary(kb)
            lines = [f"{key}: {_worded(value)}" for key, value in content.items()]
        else:
            listed = kb.statements(options.name, entity=options.entity, source=options.file)
            content = [_record(str(each), each.statement.at, each.scenario) for each in listed]
            width = min(60, max((len(each["statement"]) for each in content), default=0))
            lines = [f"{each['statement']:{width}}  {_origin(each)}".rstrip() for each in content]
    for line in [json.dumps(content)] if options.json else map(printable, lines):
        print(line)


def _record(statement: str, at: Any, scenario: str | None) -> dict[str, Any]:
    return {"statement": statement, "scenario": scenario, "file": at and at.source, "line": (at and at.line) or None}


def _origin(record: dict[str, Any]) -> str:
    place = ":".join(str(part) for part in (record["file"], record["line"]) if part)
    parts = [part for part in ("the ontology" if record["scenario"] is None else record["scenario"], place) if part]
    return f"# {', '.join(parts)}" if parts else ""


def _summary(kb: "KnowledgeBase") -> dict[str, Any]:
    theory = kb.theory
    anything = {name: [(None,) * len(signature)] for name, signature in theory.signatures.items()}
    return {
        "theory": f"{theory.name} <{theory.namespace}>",
        "scenarios": kb.scenarios,
        "entities": {kind.name: len(kb.entities(kind.name)) for kind in theory.types},
        "facts": {name: len(kb.facts.facts(name, anything[name])[0]) for name in theory.relation_named},
        "findings": {name: len(kb.facts.said(name, anything[name])[0]) for name in theory.variables},
    }


def _worded(value: str | list[str] | dict[str, int]) -> str:
    if isinstance(value, dict):
        value = [f"{name} {count:,}" for name, count in value.items() if count]
    return value if isinstance(value, str) else ", ".join(value) or "none"
