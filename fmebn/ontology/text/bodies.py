"""Parses the block under a variable: its distributions and rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from fmebn.errors import ModelError, Problem
from fmebn.ontology.distributions import (
    ANY_STATE,
    Branch,
    Cases,
    Cause,
    Distribution,
    Entry,
    NoisyMax,
    Row,
    Rule,
    Table,
    TableRow,
    Unusable,
)
from fmebn.ontology.evidence import Domain
from fmebn.ontology.text.findings import domain_of, read_description, read_state
from fmebn.ontology.text.formulas import FormulaReader
from fmebn.ontology.text.lines import Line, recovering, resolve
from fmebn.ontology.theory import Fragment, Resident, Theory


@dataclass
class BodyReader:
    """Completes one resident. A part with an error is noted in `problems` and stands as `Unusable`."""

    theory: Theory
    fragment: Fragment
    resident: Resident
    problems: list[Problem]

    @property
    def domain(self) -> Domain:
        return domain_of(self.theory, self.resident.name)

    def read(self, header: Line) -> Resident:
        """Read what is left of the variable's own line, and its block."""
        found: dict[str, Any] = {}
        rules = []
        if not header.done:
            with recovering(header, self.problems):
                found["distribution"] = self._after_tilde(header)
                header.finish(block=True)
        lines = header.block[::-1]
        while lines:
            line = lines[-1]
            keyword = line.sees("rule", "default", "initially", "exponent", "tnorm") or "distribution"
            if keyword != "distribution":
                lines.pop().take()
            with recovering(line, self.problems):
                at = line.here
                if keyword == "rule":
                    rules.append(self._rule(line))
                    continue
                if keyword in ("exponent", "tnorm"):
                    part: Any = read_setting(line, keyword)
                else:
                    part = self._next(lines) if keyword == "distribution" else self._then(line)
                if keyword == "default" and not isinstance(part, Row):
                    raise ModelError("a default is one row of probabilities", at)
                if keyword in found and not isinstance(part, Unusable):
                    raise ModelError(f"{self.resident.name} has a second {keyword}", at)
                found[keyword] = part
        return replace(self.resident, rules=tuple(rules), **found)

    def _formulas(self, line: Line, earlier: tuple[str, ...] = ()) -> FormulaReader:
        return FormulaReader(line, self.theory, self.fragment.types, self.resident.inputs, earlier)

    def _next(self, lines: list[Line]) -> Distribution:
        """Read one distribution off the end of `lines`, with the `elif` and `else` lines that belong to it."""
        line = lines.pop()
        if line.sees("table"):
            table = self._guarded(line, self._table)
            otherwise = self._else(lines)
            return replace(table, otherwise=otherwise) if otherwise and isinstance(table, Table) else table
        if not line.sees("if"):
            if not line.sees("~"):
                line.fail("'~', 'if', 'table', 'rule', 'default' or 'initially'")
            return self._then(line)
        at, whole = line.here, True
        branches: list[Branch] = []
        while True:
            count = len(branches)
            with recovering(line, self.problems):
                line.take()
                origin = line.origin()
                branches.append(Branch(self._formulas(line).expression(), self._then(line), **origin))
            whole &= len(branches) > count
            if not (lines and lines[-1].sees("elif")):
                break
            line = lines.pop()
        otherwise = self._else(lines)
        if otherwise is None:
            self.problems.append(Problem("this 'if' needs an 'else'", at))
        return Cases(tuple(branches), otherwise, at=at) if otherwise and whole else Unusable("has an error")

    def _else(self, lines: list[Line]) -> Distribution | None:
        return self._then(lines.pop()) if lines and lines[-1].accept("else") else None

    def _then(self, line: Line) -> Distribution:
        """Read `~ ...` to the end of the line, or the block under it."""
        return self._guarded(line, self._inline_or_block)

    def _guarded(self, line: Line, read: Callable[[Line], Distribution]) -> Distribution:
        with recovering(line, self.problems):
            return read(line)
        return Unusable("has an error")

    def _inline_or_block(self, line: Line) -> Distribution:
        if not line.done or not line.block:
            distribution = self._after_tilde(line)
            line.finish()
            return distribution
        lines = line.block[::-1]
        lines[-1].note = "\n".join(filter(None, [line.note, line.remark, lines[-1].note]))
        distribution = self._next(lines)
        if lines:
            lines[-1].fail("the end of the block")
        return distribution

    def _after_tilde(self, line: Line) -> Distribution:
        line.expect("~")
        origin = line.origin()
        if line.accept("unusable"):
            return Unusable(line.string(), **origin)
        if not line.sees("noisy_or", "noisy_max"):
            return replace(self._row(line), **origin)
        line.take()
        parts = line.bracketed(lambda: self._row(line) if line.accept("leak") else self._cause(line))
        leaks = [part for part in parts if isinstance(part, Row)]
        if len(leaks) > 1:
            raise ModelError("there is more than one leak", leaks[1].at)
        return NoisyMax(tuple(part for part in parts if isinstance(part, Cause)), next(iter(leaks), None), **origin)

    def _cause(self, line: Line) -> Cause:
        at, formulas = line.here, self._formulas(line)
        over, condition = formulas.groups(), formulas.expression()
        line.expect("~")
        return Cause(over, condition, self._row(line), at=at)

    def _row(self, line: Line) -> Row:
        at = line.here
        if line.accept("uniform"):
            return Row((), rest=True, at=at)
        proportional = bool(line.accept("proportional"))
        if not line.sees("{") and not proportional:
            return Row((Entry("true", self._formulas(line).expression(), at=at),), rest=True, at=at)
        entries: list[Entry] = []

        def entry() -> bool:
            if line.accept("..."):
                return True
            at, state = line.here, read_state(line, self.theory, self.domain, label=True)
            earlier = tuple(each.state for each in entries)
            entries.append(Entry(state, self._formulas(line, earlier).expression(), at=at))
            return False

        rest = any(line.bracketed(entry, "{}"))
        return Row(tuple(entries), rest, proportional, at=at)

    def _table(self, line: Line) -> Table:
        origin = line.origin()
        line.take()
        parents, states, rows = [], [], []
        while not line.accept("|"):
            parents.append(resolve(line.name("a parent or '|'"), self.resident.inputs))
            line.accept(",")
        while not line.done:
            states.append(read_state(line, self.theory, self.domain))
            line.accept(",")
        inputs = self.resident.inputs
        domains = [domain_of(self.theory, inputs[parent].variable if parent in inputs else "") for parent in parents]
        for row in line.block:
            with recovering(row, self.problems):
                rows.append(self._table_row(row, domains))
        if len(rows) < len(line.block):
            return Table(tuple(parents), tuple(states), tuple(rows), Unusable("has an error"), **origin)
        return Table(tuple(parents), tuple(states), tuple(rows), **origin)

    def _table_row(self, line: Line, domains: list[Domain]) -> TableRow:
        origin = line.origin()
        when, probabilities = [], []
        for domain in domains:
            when.append(ANY_STATE if line.accept("*") else read_state(line, self.theory, domain))
            line.accept(",")
        line.expect("|")
        while not line.done:
            probabilities.append(line.number())
            line.accept(",")
        line.finish()
        return TableRow(tuple(when), tuple(probabilities), **origin)

    def _rule(self, line: Line) -> Rule:
        origin = line.origin()
        antecedent = self._formulas(line).expression()
        line.expect("->")
        consequent = read_description(line, self.theory, self.resident.name, phrases=True)
        weight = line.number() if line.accept("weight") else 1.0
        line.finish()
        return Rule(antecedent, consequent, weight, **origin)


def read_setting(line: Line, keyword: str) -> float | str:
    """Read the value of `exponent` or `tnorm`, to the end of the line.

    The exponent may be given as a paper's alpha: `exponent 1/0.5`.
    """
    value: float | str
    if keyword == "tnorm":
        value = line.name("min, product or lukasiewicz").lower()
    else:
        value = line.number()
        if line.accept("/"):
            value /= line.number() or float("nan")
    line.finish()
    return value
