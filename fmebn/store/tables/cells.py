"""Reads the cells of one column. Each different text is read once, into a value, None for a blank, or its error."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from pyoxigraph import Literal

from fmebn.errors import ModelError, listing
from fmebn.ontology.checks import check_statements
from fmebn.ontology.evidence import BOOLEAN, Evidence, Reading, State
from fmebn.ontology.names import written
from fmebn.ontology.scales import Scale
from fmebn.ontology.statements import Member
from fmebn.ontology.text.findings import parse_evidence
from fmebn.ontology.text.lines import resolve
from fmebn.progress import report
from fmebn.store.facts import StoredFacts
from fmebn.store.tables.mapping import Column
from fmebn.store.tables.steps import Clock, extended_order
from fmebn.tabular.table import MISSING, Table, cell_text, skeleton

TRUTHS = dict.fromkeys(("true", "yes", "y", "t", "1"), True) | dict.fromkeys(("false", "no", "n", "f", "0"), False)
COMPARED = 100_000
"""The stored entities of a type among which a new name's look-alikes are sought."""

_QUANTITY = re.compile(r"(.*?\d)\s*([^\d\s.,].*)")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")

Readings = dict[str, Any]


class Cells:
    def __init__(self, table: Table, header: str, column: Column, facts: StoredFacts, missing: Sequence[str]) -> None:
        self.table, self.header, self.column, self.facts, self.theory = table, header, column, facts, facts.theory
        self.missing = {"", *map(str.casefold, missing)} if missing else MISSING
        self.texts = {text: column.values.get(text, text) for text in dict.fromkeys(table.columns[header])}
        self.notes: list[str] = []

    def entities(self, kind: str) -> Readings:
        """A new name that is a mere respelling of another is taken for a slip."""
        if self.theory.type_named[kind].ordered:
            return self._steps(kind, self.facts.order(kind))
        known = self.facts.members(kind, COMPARED)
        spellings = {skeleton(name): name for name in known}
        prefixed = {name.partition(":")[2]: name for name in known}

        def read(text: str) -> str:
            name = self._name(text)
            if name not in known:
                if (other := spellings.setdefault(skeleton(name), name)) != name:
                    raise ModelError(f"{name!r} differs from {other!r} only in letter case or the like")
                if name in prefixed and not self.notes:
                    self.notes.append(
                        f"{written(name)} is a new entity, and not {prefixed[name]}; a mapping can add a prefix"
                    )
                if not name.isalnum() and (problems := check_statements(self.theory, [Member(kind, name)])):
                    raise ModelError(problems)
            return name

        return self._each(read, known)

    def _steps(self, kind: str, order: Sequence[str]) -> Readings:
        """An order that the theory does not declare may grow by numbered steps."""
        is_fixed, members = bool(self.theory.type_named[kind].declared_order), set(order)
        clock = Clock(self.column, self.texts.values()) if self.column.step else None

        def read(text: str) -> str:
            if clock:
                if (place := clock.steps(text)) < 0 or (is_fixed and place >= len(order)):
                    raise ModelError(f"{text} is {'before the first' if place < 0 else 'after the last'} {kind}")
                return order[place] if is_fixed else f"{self.column.prefix}{place}"
            name = self._name(text)
            if name not in members and (number := self._number(text)) is not None:
                return name if text.isdecimal() and not members else cell_text(number)
            return name if name in members else resolve(name, order[:COMPARED])

        found = self._each(read, members)
        names = {name for name in found.values() if isinstance(name, str)}
        members.update(() if is_fixed else extended_order(order, names - members))
        hint = f"whose order is {listing(order)}" if order else "which has no order yet"
        for text, name in found.items():
            if name in names and name not in members:
                found[text] = ModelError(
                    f"{written(name)} is not a step of {kind}, {hint}; a mapping can count steps from times"
                )
        return found

    def findings(self, variable: str) -> Readings:
        domain = self.theory.domains[variable]
        converter = cache(partial(_converter, domain.scale)) if domain.scale else None

        def read(text: str) -> Evidence:
            if (state := text if text in domain.states else self._state(text, domain.states)) is not None:
                return State(state)
            if converter:
                if (number := self._number(text)) is not None:
                    return Reading(converter(self.column.unit)(number))
                if (found := _QUANTITY.fullmatch(text)) and (number := self._number(found[1])) is not None:
                    return Reading(converter(found[2])(number))
            try:
                domain.memberships(evidence := parse_evidence(text, variable, self.theory))
            except ModelError as error:
                cause = error.problems[0].message
                raise ModelError(cause if repr(text) in cause else f"cannot read {text!r}: {cause}") from None
            return evidence

        found = self._each(read, domain.states)
        if scale := domain.scale:
            texts = [text for text, evidence in found.items() if isinstance(evidence, Reading)]
            values = np.array([found[text].value for text in texts])
            sound = (scale.low <= values) & (values <= scale.high) & scale.memberships(values).any(axis=-1)
            for place in np.flatnonzero(~sound).tolist():
                try:
                    domain.memberships(found[texts[place]])
                except ModelError as error:
                    found[texts[place]] = error
        return found

    def degrees(self) -> Readings:
        def read(text: str) -> float:
            degree = TRUTHS.get(text.casefold(), self._number(text))
            if degree is None or not 0 <= degree <= 1:
                raise ModelError(f"expected true, false or a degree between 0 and 1, found {text!r}")
            return float(degree)

        return self._each(read)

    def terms(self) -> Readings:
        """Read the values of a property: a name with a prefix is a resource, and a number is a number."""

        def read(text: str) -> Any:
            prefix, colon, _ = (name := self.column.prefix + text).partition(":")
            if self.column.prefix or (colon and prefix in self.theory.names.prefixes):
                return self.facts.terms.node(name.removeprefix(":"))
            if re.match(r"0\d|\+", text) or (number := self._number(text)) is None or not math.isfinite(number):
                return Literal(text)
            return Literal(int(text) if text.isdecimal() else int(number) if number.is_integer() else number)

        return self._each(read)

    def _each(self, read: Callable[[str], Any], meaningful: Any = ()) -> Readings:
        found: Readings = {}
        for cell, text in self.texts.items():
            if len(found) % 16384 == 16383:
                report(f"Reading the column {self.header}", len(found), len(self.texts))
            try:
                found[cell] = None if text.casefold() in self.missing and text not in meaningful else read(text)
            except ModelError as error:
                found[cell] = error.with_traceback(None)
        return found

    def _number(self, text: str) -> float | None:
        return self.table.number(text, self.header)

    def _name(self, text: str) -> str:
        if _ROUNDED.fullmatch(text):
            raise ModelError(f"a spreadsheet has rounded the name {text}; format the column as text")
        if not text.isprintable() and any(unicodedata.category(each) == "Cc" for each in text):
            raise ModelError(f"the name {text!r} holds a control character")
        if text.startswith(("http://", "https://", "urn:")) and " " not in text:
            return self.theory.names.canonical(f"<{text}>")
        return self.theory.names.canonical(self.column.prefix + text.removeprefix(self.column.prefix))

    def _state(self, text: str, states: Sequence[str]) -> str | None:
        """Find a state in another letter case, a truth under another word, or a number with a needless `.0`."""
        truth = TRUTHS.get(text.casefold().removesuffix(".0")) if set(states) == set(BOOLEAN) else None
        state = resolve(text.removesuffix(".0") if truth is None else cell_text(truth), states)
        return state if state in states else None


def _converter(scale: Scale, unit: str) -> Callable[[float], float]:
    """Return the conversion to a scale's unit. Pint is slow, so a linear one is measured once and then applied."""
    if not unit or unit == scale.unit:
        return float
    zero, one, many = (scale.converted(each, unit) for each in (0.0, 1.0, 1024.0))
    slope = (many - zero) / 1024
    is_linear = math.isclose(zero + slope, one, rel_tol=1e-12)

    def convert(number: float) -> float:
        value = float(f"{zero + slope * number:.15g}")  # The last digits are noise: 203 degF is just 95 degC.
        return value if is_linear and scale.low < value < scale.high else scale.converted(number, unit)

    return convert
