"""Learns a theory's tables from a sample, and writes down how."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fmebn.errors import ModelError, Problem, listing
from fmebn.ontology.constraints import Constraint, Parameter
from fmebn.ontology.text.constraints import constraint_text
from fmebn.ontology.theory import Theory
from fmebn.reasoner.learning.blanks import NOT_CHOSEN, Blanks
from fmebn.reasoner.learning.expectation import Sample
from fmebn.reasoner.learning.fitting import Fit, fit
from fmebn.reasoner.learning.region import Region
from fmebn.reasoner.learning.settings import Settings

DECIMALS = 12
OPENING = "Learnt by "
"""The account of the learning starts so, and ends the theory's comment."""


def region_of(blanks: Blanks, constraints: Sequence[Constraint]) -> Region:
    """Raises a `ModelError` with every parameter that names no row."""
    places: dict[Parameter, int] = {}
    problems: list[Problem] = []
    for parameter in dict.fromkeys(each for constraint in constraints for each in constraint.find(Parameter)):
        try:
            places[parameter] = blanks.place(parameter)
        except ModelError as error:
            problems += error.problems
    if problems:
        raise ModelError(problems)
    return Region(blanks.space, constraints, places.__getitem__)


def learn_theory(
    blanks: Blanks, sample: Sample, constraints: Sequence[Constraint], settings: Settings, source: str
) -> Theory:
    """Return the theory with learnt tables and with these constraints too. `source` describes the sample."""
    theory = blanks.theory
    constraints = tuple(dict.fromkeys([*theory.constraints, *constraints]))
    # The theory's own constraints wait for another time if their variables were left out on purpose.
    waiting = [
        c for c in theory.constraints if any(blanks.kept.get(p.variable) == NOT_CHOSEN for p in c.find(Parameter))
    ]
    region = region_of(blanks, [each for each in constraints if each not in waiting])
    result = fit(sample, region, blanks.written, settings)
    if all(table is None for table in result.tables):
        raise blanks.refusal(f"there is nothing to learn from {source}")
    learnt = blanks.filled(None if table is None else table.round(DECIMALS) for table in result.tables)
    kept = {
        name: blanks.kept.get(name, "has no findings to learn from, or only formulas")
        for name, resident in theory.variables.items()
        if learnt.variables[name] is resident
    }
    lines = _account(result, settings, source, len(region.constraints), kept)
    note = "\n".join(filter(None, [theory.note.removesuffix(account_of(theory)).rstrip(), *lines]))
    return replace(learnt, constraints=constraints, note=note)


def account_of(theory: Theory) -> str:
    """Return what a theory says about how it was learnt, or the empty string."""
    found = re.search(f"^{OPENING}.* with the seed .*(?:\n  .*)*\\Z", theory.note, re.MULTILINE)
    return found[0] if found else ""


def _account(result: Fit, settings: Settings, source: str, constraints: int, kept: dict[str, str]) -> list[str]:
    prior = "" if settings.prior is None else f" (prior {settings.prior:g})"
    known = f" and {counted(constraints, 'constraint')}" if constraints else ""
    details = [f"Log likelihood: {result.log_likelihood:.6f}."]
    if result.starts:
        stop = "" if result.settled else ", and was stopped before it had settled"
        details.append(f"EM filled in what was missing or fuzzy, from {counted(result.starts, 'start')}{stop}.")
    if result.relabelled:
        details.append("A random start won, so check that the states of unobserved variables mean what they should.")
    for reason in dict.fromkeys(kept.values()):
        details.append(f"Kept as written: {listing([name for name in kept if kept[name] == reason])} ({reason}).")
    for complaint, some in (("the data speak against", result.doubted), ("this method broke", result.broken)):
        if some:
            named = listing([constraint_text(each) for each in some], most=3)
            details.append(f"Warning: {complaint} {counted(len(some), 'constraint')}: {named}.")
    opening = f"{OPENING}{settings.method}{prior} from {source}{known}, with the seed {settings.seed}."
    return [" ".join(opening.splitlines()), *("  " + " ".join(each.splitlines()) for each in details)]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
