"""Writes documents as `.mebn` text that parses back to the same values."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby

from fmebn.ontology.distributions import ANY_STATE, Cases, Distribution, NoisyMax, Row, Table, Unusable
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.scales import Scale, Term
from fmebn.ontology.statements import Document, Member, Scenario, Statement
from fmebn.ontology.text.constraints import constraint_text
from fmebn.ontology.text.phrases import (
    arguments_text,
    description_text,
    expression_text,
    groups_text,
    name_text,
    number_text,
    statement_text,
    unit_text,
)
from fmebn.ontology.theory import EntityType, Fragment, Import, Parent, Resident, Theory
from fmebn.ontology.values import Value

WIDTH = 110


def format_document(document: Document) -> str:
    """Return the text of a theory, its scenarios and its layout. The user's own triples are not part of it."""
    blocks = _theory(document.theory) if document.theory else []
    blocks += map(_scenario, document.scenarios)
    for fragment, placements in groupby(document.placements, lambda placement: placement.fragment):
        lines = [
            line
            for each in placements
            for line in _line(each, f"{name_text(each.node)} {number_text(each.x)} {number_text(each.y)}")
        ]
        blocks.append([f"layout {name_text(fragment)}", *_indented(lines)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _line(value: Value, text: str, *others: Value) -> list[str]:
    """Return a line with the comments of the values that stand on it."""
    notes = [note for each in (value, *others) if each.note for note in each.note.replace("\r", "\n").split("\n")]
    remark = " ".join(word for each in (value, *others) for word in each.remark.splitlines())
    return [*(f"# {note}".rstrip() for note in notes), f"{text}  # {remark}" if remark else text]


def _indented(lines: Iterable[str]) -> list[str]:
    return ["  " + line.replace("\n", "\n  ") for line in lines]


def _wrapped(head: str, items: Sequence[str]) -> str:
    """Join items with commas, going on to further lines where one would be too long."""
    lines = [head + items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) < WIDTH - 4:
            lines[-1] += f", {item}"
        else:
            lines[-1] += ","
            lines.append(f"      {item}")
    return "\n".join(lines)


def _settings(exponent: float | None, tnorm: str) -> list[str]:
    return [*([f"exponent {number_text(exponent)}"] if exponent else []), *([f"tnorm {tnorm}"] if tnorm else [])]


def _link(link: str) -> str:
    return f" = {name_text(link)}" if link else ""


def _theory(theory: Theory) -> list[list[str]]:
    head = _line(theory, f"theory {name_text(theory.name)} <{theory.namespace}>")
    head += [line for each in theory.imports for line in _line(each, _import(each))]
    head += _settings(None if theory.exponent == 1 else theory.exponent, "" if theory.tnorm == "min" else theory.tnorm)
    for adverb in theory.adverbs:
        head += _line(adverb, f"words {name_text(adverb.word)} = {number_text(adverb.degree)}")
    declarations = [line for kind in theory.types for line in _line(kind, _entity_type(kind))]
    for relation in theory.relations:
        types = ", ".join(map(name_text, relation.types))
        query = f" sparql {json.dumps(relation.query, ensure_ascii=False)}" if relation.query else ""
        declarations += _line(relation, f"relation {name_text(relation.name)}({types}){_link(relation.link)}{query}")
    blocks = [head, declarations, *map(_scale, theory.scales), *map(_fragment, theory.fragments)]
    constraints = [line for each in theory.constraints for line in _line(each, constraint_text(each))]
    return [*blocks, ["constraints", *_indented(constraints)]] if constraints else blocks


def _import(each: Import) -> str:
    if not each.path:
        return f"prefix {name_text(each.prefix)} <{each.namespace}>"
    path = json.dumps(each.path, ensure_ascii=False)
    return f"import {path} as {name_text(each.prefix)} <{each.namespace}>" if each.prefix else f"import {path}"


def _entity_type(kind: EntityType) -> str:
    text = (
        f"entity {name_text(kind.name)}{f' < {name_text(kind.supertype)}' if kind.supertype else ''}{_link(kind.link)}"
    )
    if not kind.ordered:
        return text
    text += " ordered" if kind.link else " = ordered"
    if kind.members:
        return _wrapped(text + " {", [name_text(member) for member in kind.members]) + "}"
    return text if kind.first is None else f"{text} {kind.first}..{kind.last}"


def _scale(scale: Scale) -> list[str]:
    head = f"scale {name_text(scale.name)} {number_text(scale.low)}..{number_text(scale.high)}{unit_text(scale.unit)}"
    body = _settings(scale.exponent, scale.tnorm) + ["clamp"] * scale.clamp
    body += [] if scale.decimals is None else [f"decimals {scale.decimals}"]
    width = max(len(name_text(state)) for state in scale.states)
    for term in scale.terms:
        body += _line(term, f"{name_text(term.name):{width}} = {_curve(term)}")
    return [*_line(scale, head), *_indented(body)]


def _curve(term: Term) -> str:
    numbers = [number_text(number) for number in term.parameters]
    if term.shape == "points":
        numbers = [f"({x}, {degree})" for x, degree in zip(numbers[::2], numbers[1::2], strict=True)]
    return f"{term.shape}({', '.join(numbers)})" + ("" if term.mass == 1 else f" mass {number_text(term.mass)}")


def _fragment(fragment: Fragment) -> list[str]:
    variables = ", ".join(f"{name_text(each.name)}: {name_text(each.type)}" for each in fragment.variables)
    head = f"fragment {name_text(fragment.name)}({variables})"
    if fragment.context:
        head = _wrapped(f"{head} where ", [expression_text(formula) for formula in fragment.context])
    return [*_line(fragment, head), *_indented(line for each in fragment.residents for line in resident_lines(each))]


def parent_text(parent: Parent) -> str:
    alias = f" as {name_text(parent.alias)}" if parent.alias else ""
    return f"{name_text(parent.variable)}{arguments_text(parent.arguments)}{alias}"


def resident_lines(resident: Resident) -> list[str]:
    states = "ordered " * resident.ordered + "{" + ", ".join(map(name_text, resident.states)) + "}"
    if resident.scale or resident.entity_type:
        states = name_text(resident.scale or resident.entity_type)
    elif resident.states == BOOLEAN and not resident.ordered:
        states = "bool"
    head = (
        f"{name_text(resident.name)}({', '.join(map(name_text, resident.arguments))}): {states}{_link(resident.link)}"
    )
    if resident.parents:
        head = _wrapped(f"{head} given ", [parent_text(parent) for parent in resident.parents])
    body = _settings(resident.exponent, resident.tnorm)
    body += _then("initially", resident.initially) if resident.initially else []
    if main := resident.distribution:
        lines = distribution_lines(main)
        if (
            isinstance(main, Row)
            and not resident.parents
            and len(lines) == 1
            and not main.remark
            and len(head + lines[0]) < WIDTH
        ):
            head += f" {lines[0]}"
        else:
            body += lines
    body += _then("default", resident.default) if resident.default else []
    for rule in resident.rules:
        weight = "" if rule.weight == 1 else f" weight {number_text(rule.weight)}"
        body += _line(rule, f"rule {expression_text(rule.antecedent)} -> {description_text(rule.consequent)}{weight}")
    return [*_line(resident, head), *_indented(body)]


def distribution_lines(distribution: Distribution) -> list[str]:
    match distribution:
        case Cases(branches, otherwise):
            heads = [f"{'elif' if n else 'if'} {expression_text(each.condition)}" for n, each in enumerate(branches)]
            width = max((len(head) for head in heads if len(head) <= 48), default=0)
            lines = _line(distribution, "")[:-1]
            for head, branch in zip(heads, branches, strict=True):
                lines += _then(head, branch.then, branch, width=width)
            return lines + _then("else", otherwise, width=width)
        case Table():
            return _table(distribution) + (_then("else", distribution.otherwise) if distribution.otherwise else [])
    return _line(distribution, f"~ {_inline(distribution)}")


def _then(head: str, then: Distribution, *owner: Value, width: int = 0) -> list[str]:
    if isinstance(then, Cases | Table) or len(head) + len(inline := _inline(then)) > WIDTH + 10:
        return [*(_line(owner[0], head) if owner else [head]), *_indented(distribution_lines(then))]
    return _line(then, f"{head:{width}} ~ {inline}", *owner)


def _inline(distribution: Distribution) -> str:
    match distribution:
        case Unusable(reason):
            return f"unusable {json.dumps(reason, ensure_ascii=False)}"
        case NoisyMax(causes, leak):
            parts = [
                f"{groups_text(each.over)}{expression_text(each.condition)} ~ {_inline(each.effect)}" for each in causes
            ]
            parts += [f"leak {_inline(leak)}"] if leak else []
            boolean = all(entry.state in BOOLEAN for cause in causes for entry in cause.effect.entries)
            return f"{'noisy_or' if boolean else 'noisy_max'}({', '.join(parts)})"
        case Row((), True, False):
            return "uniform"
        case Row((entry,), True, False) if entry.state == "true":
            return expression_text(entry.probability)
        case Row(entries, rest, proportional):
            parts = [f"{name_text(entry.state)}: {expression_text(entry.probability)}" for entry in entries]
            return "proportional " * proportional + "{" + ", ".join(parts + ["..."] * rest) + "}"
    raise TypeError(distribution)


def _table(table: Table) -> list[str]:
    grid = [[*map(name_text, table.parents), "|", *map(name_text, table.states)]]
    for row in table.rows:
        when = ["*" if state == ANY_STATE else name_text(state) for state in row.when]
        grid.append([*when, "|", *map(number_text, row.probabilities)])
    widths = [max(map(len, column)) for column in zip(*grid, strict=False)]
    head, *rows = [" ".join(map(str.ljust, cells, widths + [0] * len(cells))).rstrip() for cells in grid]
    body = [line for row, text in zip(table.rows, rows, strict=True) for line in _line(row, text)]
    return [*_line(table, f"table {head}"), *(f"      {line}" for line in body)]


def _scenario(scenario: Scenario) -> list[str]:
    runs: list[list[Statement]] = []  # Entities of one type share a line.
    for each in scenario.statements:
        last = runs[-1][-1] if runs else None
        if (
            isinstance(each, Member)
            and isinstance(last, Member)
            and each.type == last.type
            and not (each.note or each.remark)
        ):
            runs[-1].append(each)
        else:
            runs.append([each])
    lines = []
    for first, *others in runs:
        skipped = len(name_text(first.type)) + 2 if isinstance(first, Member) else 0
        lines += _line(
            first, _wrapped("", [statement_text(first), *(statement_text(each)[skipped:] for each in others)])
        )
    head = f"findings {name_text(scenario.name)}" if scenario.name else "findings"
    return [*_line(scenario, head), *_indented(lines)]
