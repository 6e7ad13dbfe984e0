"""Learning a theory's tables."""

import re
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fmebn.errors import ModelError
from fmebn.files import read_text
from fmebn.knowledge_base.editing import Editing
from fmebn.ontology.constraints import Constraint
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.constraints import parse_constraints
from fmebn.ontology.theory import Theory
from fmebn.reasoner.learning.settings import METHODS, Settings

if TYPE_CHECKING:
    from fmebn.reasoner.learning.blanks import Blanks
    from fmebn.reasoner.learning.expectation import Sample

Constraints = str | PathLike[str] | Iterable[str] | None
"""A file, or lines of text."""


class Learning(Editing):
    def learn(
        self,
        data: Any = None,
        *,
        method: str = METHODS[0],
        constraints: Constraints = None,
        seed: int = 0,
        prior: float | None = None,
        restarts: int | None = None,
        only: Collection[str] = (),
    ) -> Theory:
        """Return the theory with tables learnt from `data`, or else from the stored findings. Nothing is changed.

        `data` is a table file, a data frame or a mapping of columns. `constraints` add to the theory's own, `only`
        names the variables to learn, and the rest is as in `Settings`. The theory's `note` says what was done.
        """
        from fmebn.reasoner.learning.blanks import Blanks
        from fmebn.reasoner.learning.theories import learn_theory

        settings = Settings(method, seed, prior, restarts)
        with self._lock:
            known = read_constraints(constraints, self.theory)
            blanks = Blanks(self.theory, [only] if isinstance(only, str) else only)
            sample, source = self._stored_sample(blanks) if data is None else self._table_sample(blanks, data)
        return learn_theory(blanks, sample, known, settings, source)

    def _stored_sample(self, blanks: "Blanks") -> tuple["Sample", str]:
        from fmebn.reasoner.learning.samples import ground_sample
        from fmebn.reasoner.learning.theories import counted

        atoms = [
            Atom(name, arguments)
            for name, resident in self.theory.variables.items()
            for arguments in sorted(self.facts.findings(name, [(None,) * len(resident.arguments)])[0])
        ]
        return ground_sample(blanks, self.facts, atoms), counted(len(atoms), "stored finding")

    def _table_sample(self, blanks: "Blanks", data: Any) -> tuple["Sample", str]:
        from fmebn.reasoner.learning.cells import cell_evidence, headers_of
        from fmebn.reasoner.learning.columns import read_columns
        from fmebn.reasoner.learning.samples import ground_sample, single_instances, table_sample
        from fmebn.reasoner.learning.theories import counted

        theory = self.theory
        columns = read_columns(data, [*theory.variables, *theory.type_named])
        table = columns.texts
        headers, keys = headers_of(table, theory)
        source = f"{counted(len(columns), 'row')} of {Path(table.source).name}"

        def read(variable: str, text: str) -> Any:
            return cell_evidence(table, headers[variable], theory, variable, text)

        variables = single_instances(theory, list(headers))
        if variables and not keys:
            return table_sample(blanks, variables, columns, headers, read), source
        if not keys:
            raise ModelError("these variables relate entities, so the table needs a column for each type", table.header)
        findings = [
            Finding(
                name, tuple(table.columns[keys[k]][columns.codes[keys[k]][row]] for k in theory.signatures[name]), said
            )
            for name, header in headers.items()
            for row, code in enumerate(columns.codes[header])
            if (said := read(name, table.columns[header][code]))
        ]
        return ground_sample(blanks, self.assuming(*findings).facts, [each.atom for each in findings]), source


def read_constraints(given: Constraints, theory: Theory) -> tuple[Constraint, ...]:
    """A string is a file's name, unless it is blank or holds a probability."""
    if isinstance(given, str) and (not given.strip() or re.search(r"\bP\s*\(.*\)\s*(?:[<>=~≤≥≈+*#]|$)", given, re.M)):
        return parse_constraints(given, theory)
    if isinstance(given, str | PathLike):
        return parse_constraints(read_text(given), theory, str(given))
    return parse_constraints("\n".join(given or ()), theory)
