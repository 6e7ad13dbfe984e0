"""Gives up on a coupled group that is past a limit, where finding that out for each member would take hours."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from fmebn.errors import TooLarge
from fmebn.ontology.evidence import Evidence
from fmebn.ontology.facts import Facts, Pattern
from fmebn.ontology.names import Arguments
from fmebn.reasoner.scoring.sheets import Sheet

STRIKES = 3
LARGE_GROUP = 100
"""A smaller group is simply tried, member by member."""


class Witness:
    """Implements `Facts` by passing every question on, and notes the entities whose findings are read."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.entities: set[Any] = set()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._facts, name)

    def findings(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Evidence]]:
        found = self._facts.findings(variable, patterns)
        self.entities.update(chain.from_iterable(chain(patterns, *found)))
        return found


def strike(sheet: Sheet, subject: int, reached: set[str]) -> None:
    """Note whether a subject was too large, and which entities its grounding reached.

    After several such subjects, each reached by the one before, all that the last one reached are failed untried.
    """
    job = sheet.job
    errors = [sheet.errors.get(number) for number in job.numbers([subject])]
    if not all(isinstance(error, TooLarge) for error in errors):
        return
    if len(group := [number for number in job.subjects_among(reached) if not sheet.done[number]]) < LARGE_GROUP:
        return
    if (count := sheet.strikes.get(subject, 0) + 1) < STRIKES:
        sheet.strikes |= {number: max(count, sheet.strikes.get(number, 0)) for number in group}
        return
    error = TooLarge(f"not tried, as it is coupled to {job.atom(job.numbers([subject])[0])}: {errors[0]}")
    sheet.errors |= dict.fromkeys(job.numbers(group), error)
    sheet.done[group] = True
