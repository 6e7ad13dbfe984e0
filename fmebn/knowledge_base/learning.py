"""Learning a theory's tables."""

from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fmebn.errors import ModelError, Problem, unknown
from fmebn.files import read_text
from fmebn.knowledge_base.core import Model
from fmebn.knowledge_base.tables import Tables
from fmebn.ontology.constraints import Constraint
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.constraints import parse_constraints
from fmebn.ontology.theory import Theory
from fmebn.progress import report
from fmebn.reasoner.learning.settings import METHODS, Settings
from fmebn.store.embedded import EmbeddedStore
from fmebn.store.tables.cells import Cells
from fmebn.store.tables.mapping import Column, TableMapping
from fmebn.store.tables.roles import by_header, declared_names
from fmebn.tabular.table import Table

if TYPE_CHECKING:
    from fmebn.reasoner.inference.network import Network
    from fmebn.reasoner.learning.blanks import Blanks
    from fmebn.reasoner.learning.expectation import Sample

Constraints = str | PathLike[str] | Iterable[str] | None
"""A file, or lines of text."""


class Learning(Tables):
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
        ignore: Collection[str] = (),
    ) -> Theory:
        """Return the theory with tables learnt from `data`, or else from the stored findings. Nothing is changed.

        `data` is a table file, a data frame or a mapping of columns. `constraints` add to the theory's own, `only`
        names the variables to learn, `ignore` the columns to leave out, and the rest is as in `Settings`. The theory's
        `note` says what was done.
        """
        from fmebn.reasoner.learning.blanks import Blanks
        from fmebn.reasoner.learning.theories import learn_theory

        settings = Settings(method, seed, prior, restarts)
        with self._lock:
            known = read_constraints(constraints, self.theory)
            blanks = Blanks(self.theory, _listed(only))
            sample, source = (
                self._stored_sample(blanks) if data is None else self._table_sample(blanks, data, _listed(ignore))
            )
        return learn_theory(blanks, sample, known, settings, source)

    def _stored_sample(self, blanks: "Blanks") -> tuple["Sample", str]:
        from fmebn.reasoner.learning.samples import stored_sample
        from fmebn.reasoner.learning.theories import counted

        findings = {}
        for name, resident in self.theory.variables.items():
            report(f"Reading {name}")
            if found := self.facts.findings(name, [(None,) * len(resident.arguments)])[0]:
                findings[name] = found
        return stored_sample(blanks, self.facts, findings), counted(sum(map(len, findings.values())), "stored finding")

    def _table_sample(self, blanks: "Blanks", data: Any, ignore: Iterable[str]) -> tuple["Sample", str]:
        """Rows that stand alone are cases of one small network. Any others go through a scratch copy of the store."""
        from fmebn.reasoner.learning.columns import read_columns
        from fmebn.reasoner.learning.samples import ground_sample, share_nothing, single_instances, table_sample
        from fmebn.reasoner.learning.theories import counted

        theory = self.theory
        columns = read_columns(data, declared_names(theory))
        table, ignored = columns.texts, {columns.texts.named(name): Column("") for name in ignore}
        roles = _roles(table, theory, ignored)
        source = f"{counted(len(columns), 'row')} of {Path(table.source).name}"
        headers = {role.means: header for header, role in roles.items() if role.means in theory.variables}
        keys = [header for header, role in roles.items() if role.means in theory.type_named]
        if not headers:
            raise ModelError("no column is named like a variable, so there is nothing to learn", table.header)
        naming = [header for header in keys if roles[header].means in theory.signatures[next(iter(headers))]]

        def read(variable: str) -> dict[str, Any]:
            return Cells(table, headers[variable], roles[headers[variable]], self.facts, ()).findings(variable)

        variables = single_instances(theory, list(headers)) if len(headers) + len(keys) == len(roles) else None
        if variables and (not keys or (share_nothing(theory, variables) and columns.tell_apart(naming))):
            return table_sample(blanks, variables, columns, headers, read), source
        view = self.scratch()
        statements = view.load_table(data, TableMapping(ignored), replace=True).statements
        atoms = list(dict.fromkeys(each.atom for each in statements if isinstance(each, Finding)))
        return ground_sample(blanks, view.facts, atoms), source


def learn_network(network: "Network", data: Any, **options: Any) -> "Network":
    """Return a plain network with its tables learnt from `data`. The options are those of `KnowledgeBase.learn`."""
    from fmebn.reasoner.formats.lifting import lift
    from fmebn.reasoner.learning.networks import network_of

    with Learning(EmbeddedStore()) as empty:
        empty._content.model = Model(lift(network))  # Storing the theory would cost more than learning it.
        return network_of(empty.learn(data, **options))


def _roles(table: Table, theory: Theory, ignored: Collection[str]) -> dict[str, Column]:
    """Say what each column means. One that means nothing is an error, since it may be a variable misspelt."""
    roles = {header: by_header(header, theory) for header in table.columns if header not in ignored}
    first: dict[str, str] = {}
    problems = []
    for header, role in roles.items():
        if not role.means:
            problems.append(f"{unknown('column', header, declared_names(theory))} (--ignore leaves a column out)")
        elif role.means in theory.variables and first.setdefault(role.means, header) != header:
            problems.append(f"both {first[role.means]!r} and {header!r} are columns of {role.means}")
        elif role.unit and not theory.domains[role.means].scale:
            problems.append(f"{role.means} has no scale, so it takes no unit")
    if problems:
        raise ModelError(Problem(each, table.header) for each in problems)
    return roles


def _listed(names: Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def read_constraints(given: Constraints, theory: Theory) -> tuple[Constraint, ...]:
    """A string is text if it is blank or has both a bracket and a relation, and otherwise a file's name."""
    if isinstance(given, str) and (not given.strip() or ("(" in given and not set(given).isdisjoint("<>=≤≥≈"))):
        return parse_constraints(given, theory)
    if isinstance(given, str | PathLike):
        return parse_constraints(read_text(given), theory, str(given))
    return parse_constraints("\n".join(given or ()), theory)
