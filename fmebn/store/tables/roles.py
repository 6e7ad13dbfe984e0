"""Decides what each column of a table means, and which columns hold the arguments of the others."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from fmebn.errors import ModelError, Problem, listing, unknown
from fmebn.ontology.rdf.vocabulary import PREFIXES
from fmebn.ontology.theory import EntityType, Relation, Resident, Theory
from fmebn.store.tables.mapping import Column, TableMapping
from fmebn.tabular.table import Table, folded

COMBINERS = ("first", "last", "mean", "min", "max")
_WITH_UNIT = re.compile(r"(.+?)\s*[(\[](.+)[)\]]")


def declared_names(theory: Theory) -> list[str]:
    return [*theory.type_named, *theory.signatures]


def column_roles(table: Table, theory: Theory, mapping: TableMapping) -> dict[str, Column]:
    """Return a complete `Column` for each header, or raise every way in which the header does not fit."""
    given = {table.named(name): column for name, column in mapping.columns.items()}
    roles = {header: given.get(header) or by_header(header, theory) for header in table.columns}
    if not any(column.means for column in roles.values()):
        raise ModelError(
            f"no column is named like a type or variable ({listing(declared_names(theory))}); found "
            f"{listing(list(map(repr, table.columns)))}. "
            "Rename the columns, or give a mapping, which 'fmebn preview --save' drafts",
            table.header,
        )
    problems = []
    for header, column in roles.items():
        try:
            roles[header] = _completed(header, column, roles, table, theory)
        except ModelError as error:
            problems.append(Problem(f"column {header!r}: {error.problems[0].message}", table.header))
    if problems:
        raise ModelError(problems)
    return roles


def ignored_columns(table: Table, theory: Theory, headers: Iterable[str]) -> list[Problem]:
    """Return a warning about the columns that mean nothing, if there are any."""
    notes = [
        f"{header!r}{''.join(f' (is it {near}?)' for near in get_close_matches(header, declared_names(theory), 1))}"
        for header in headers
    ]
    return [Problem(f"columns not read: {listing(notes)}", table.header, fatal=False)] if notes else []


def property_iri(name: str, theory: Theory) -> str | None:
    """Return the IRI of a name that can only be a property of the ontology, such as `mar:flag` or `rdfs:label`."""
    prefix, colon, local = name.partition(":")
    if name.startswith("<") or (colon and prefix in theory.names.prefixes):
        return theory.names.iri(name)
    return PREFIXES[prefix] + local if prefix in PREFIXES and local.isalnum() else None


def by_header(header: str, theory: Theory) -> Column:
    declared: list[EntityType | Relation | Resident] = [*theory.types, *theory.relations, *theory.variables.values()]
    with_unit = _WITH_UNIT.fullmatch(header)
    for name, unit in [(header, ""), *([with_unit.groups()] if with_unit else [])]:
        exact = [each.name for each in declared if name in (each.name, each.link)]
        if len(alike := exact or [each.name for each in declared if folded(each.name) == folded(name)]) == 1:
            return Column(alike[0], unit=unit.strip() if alike[0] in theory.variables else "")
    return Column(header if property_iri(header, theory) else "")


def _completed(header: str, column: Column, roles: dict[str, Column], table: Table, theory: Theory) -> Column:
    name = column.means
    if name and name not in declared_names(theory) and not property_iri(name, theory):
        raise ModelError(unknown("type, variable or relation", name, declared_names(theory)))
    scale = theory.domains[name].scale if name in theory.variables else None
    if column.unit and not scale:
        raise ModelError(f"{name} has no scale, so it takes no unit")
    if column.unit and scale:
        scale.converted(1.0, column.unit)
    if column.combine and column.combine not in (ways := COMBINERS if scale else COMBINERS[:2]):
        raise ModelError(unknown(f"way to combine the values of {name}", column.combine, ways))
    is_ordered = name in theory.type_named and theory.type_named[name].ordered
    if (column.start or column.step or column.format) and not (is_ordered and column.start and column.step):
        raise ModelError("time steps need an ordered type, a start and a step")
    if not name or name in theory.type_named:
        return column
    holders = {each: role.means for each, role in roles.items() if role.means in theory.type_named}
    kinds = theory.signatures.get(name, ("",))
    if not column.arguments:
        return replace(column, arguments=_arguments(name, kinds, holders, theory))
    arguments = tuple(map(table.named, column.arguments))
    if len(arguments) not in (len(kinds), len(kinds) - (name in theory.relation_named and len(kinds) > 1)):
        raise ModelError(
            f"{name} is about {listing(kinds) or 'one entity'}, and the mapping names {len(arguments)} columns"
        )
    for each, kind in zip(arguments, kinds, strict=False):
        if each not in holders or (kind and not _fits(holders[each], kind, theory)):
            raise ModelError(f"the column {each!r} does not mean {kind or 'an entity type'}")
    return replace(column, arguments=arguments)


def _fits(given: str, wanted: str, theory: Theory) -> bool:
    return wanted in theory.lineage(given) or given in theory.lineage(wanted)


def _arguments(name: str, kinds: tuple[str, ...], holders: dict[str, str], theory: Theory) -> tuple[str, ...]:
    """Find a column for each argument. Without one, the last of a relation is what the cells themselves hold."""
    chosen: list[str] = []
    for place, kind in enumerate(kinds):
        free = {header: means for header, means in holders.items() if header not in chosen}
        fitting = [header for header, means in free.items() if means == kind] or [
            header
            for header, means in free.items()
            if (_fits(means, kind, theory) if kind else not theory.type_named[means].ordered)
        ]
        if not fitting and place and place == len(kinds) - 1 and name in theory.relation_named:
            break
        if not fitting:
            raise ModelError(
                f"{name} needs {'another' if kind in kinds[:place] else 'a'} column of {kind or 'entities'}"
            )
        if len(fitting) > 1:
            raise ModelError(f"{name} could be about {listing(fitting)}; give its arguments in a mapping")
        chosen += fitting
    return tuple(chosen)
