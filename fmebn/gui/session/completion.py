"""Completes the name under the cursor in a query or a finding."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from fmebn.ontology.names import written
from fmebn.ontology.text.lines import resolve
from fmebn.ontology.text.phrases import name_text
from fmebn.ontology.theory import Theory

MOST = 30

_NAME = r'(?P<name>"[^"]*"|[^\s(),;"]+)'
_IN_ARGUMENTS = re.compile(rf'{_NAME}\((?P<earlier>(?:(?:"[^"]*"|[^(),"])*,)*)\s*(?P<typed>[^(),]*)$')
_IN_EVIDENCE = re.compile(rf"{_NAME}\([^()]*\)\s*(?:=|is\s)\s*(?P<typed>[^,=]*)$")
_IN_NAME = re.compile(r"(?:^|[,;])\s*(?P<typed>[^(),;=]*)$")


class Completion(NamedTuple):
    """The whole new text, what to show for it, and whether that leaves nothing more to type."""

    text: str
    label: str
    hint: str = ""
    final: bool = False


def completions(
    text: str, theory: Theory, entities: Callable[[str, str], Iterable[str]], *, findings: bool
) -> list[Completion]:
    """Return the ways to go on from the end of `text`. `entities` gives those of a class that contain some text."""
    signatures = theory.signatures if findings else {name: theory.signatures[name] for name in theory.variables}
    found = _IN_ARGUMENTS.search(text) or (findings and _IN_EVIDENCE.search(text)) or _IN_NAME.search(text)
    if not found:
        return []
    head, typed = text[: found.start("typed")], found["typed"].lstrip('"')
    name = resolve(found.groupdict().get("name", "").strip('"'), signatures)
    if found.re is _IN_NAME:
        return [
            _call(head + name_text(each), each, signatures[each], findings and each in theory.variables)
            for each in _matching(signatures, typed)
        ]
    if found.re is _IN_ARGUMENTS:
        place = re.sub('"[^"]*"', "", found["earlier"]).count(",")
        if place >= len(signatures.get(name, ())):
            return []
        kind, last = signatures[name][place], place == len(signatures[name]) - 1
        tail = ", " if not last else ") = " if findings and name in theory.variables else ")"
        names = _matching(entities(kind, typed), typed)
        return [Completion(head + written(each) + tail, each, kind, tail == ")") for each in names]
    if name not in theory.variables:
        return []
    domain, kind = theory.domains[name], theory.variables[name].entity_type
    phrases = {state: name_text(state) for state in (entities(kind, typed) if kind else domain.states)}
    if typed and not kind:
        phrases |= {
            f"{word} {state}": f"{word} {name_text(state)}"
            for word in (*domain.adverbs, "not")
            for state in domain.states
        }
    return [Completion(head + phrases[each], each, final=True) for each in _matching(phrases, typed)]


def _call(text: str, name: str, signature: tuple[str, ...], takes_evidence: bool) -> Completion:
    tail = "(" if signature else "() = " if takes_evidence else "()"
    return Completion(text + tail, name, ", ".join(signature), tail == "()")


def _matching(names: Iterable[str], typed: str) -> list[str]:
    """Return the names that contain the text, with those that start with it first."""
    wanted = typed.casefold()
    found = islice((name for name in names if wanted in name.casefold()), 10 * MOST)
    return sorted(found, key=lambda name: not name.casefold().startswith(wanted))[:MOST]
