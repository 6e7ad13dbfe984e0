"""Checking everything in a knowledge base."""

from collections.abc import Iterator
from typing import NamedTuple

from fmebn.errors import FmebnError, Problem
from fmebn.knowledge_base.querying import Querying
from fmebn.ontology.names import Atom
from fmebn.ontology.statements import BASE, Expectation, Fact, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.progress import report
from fmebn.store.documents import stored_scenarios


class Outcome(NamedTuple):
    """An `expect` line, and the probability found for it."""

    expectation: Expectation
    found: float

    @property
    def holds(self) -> bool:
        return abs(self.found - self.expectation.probability) <= self.expectation.tolerance

    def __str__(self) -> str:
        place = f"{self.expectation.at}: " if self.expectation.at else ""
        return f"{place}{'ok' if self.holds else 'FAILED'}: {statement_text(self.expectation)}; found {self.found:.10g}"


class Report(NamedTuple):
    problems: list[Problem]
    outcomes: list[Outcome]

    @property
    def passed(self) -> bool:
        return not any(problem.fatal for problem in self.problems) and all(each.holds for each in self.outcomes)


class Checking(Querying):
    def check(self) -> Report:
        """Look for impossible findings anywhere in the store, and try every `expect` line.

        Each scenario is checked together with all the others that do not contradict it.
        """
        with self._lock:
            scenarios = [
                each for each in stored_scenarios(self.quads, self.model.terms) if self._selection.applies(each.name)
            ]
            problems, outcomes = list(self.warnings), []
            views: dict[tuple[str, ...], Checking] = {}
            for scenario, company in zip(scenarios or [Scenario(BASE)], _companies(scenarios) or [()], strict=True):
                if company not in views:
                    views[company] = self.within(company)
                    problems += views[company]._impossibilities()
                expectations = [each for each in scenario.statements if isinstance(each, Expectation)]
                for number, expectation in enumerate(expectations):
                    report("Trying expectations", number, len(expectations))
                    try:
                        found = views[company].query(expectation.event.atom).probability(expectation.event.evidence)
                        outcomes.append(Outcome(expectation, found))
                    except FmebnError as error:
                        problems += error.located(expectation.at)
            return Report(list(dict.fromkeys(problems)), outcomes)

    def _impossibilities(self) -> Iterator[Problem]:
        grounder, facts = self.model.grounder, self.facts
        settled = set()
        for name, resident in self.theory.variables.items():
            report(f"Checking the findings on {name}")
            try:
                found = facts.findings(name, [(None,) * len(resident.arguments)])[0]
                doubtful = grounder.doubtful(facts, [Atom(name, arguments) for arguments in found])
            except FmebnError as error:
                yield from error.problems
                continue
            for atom in doubtful:
                try:
                    if atom not in settled:
                        network = grounder.ground(facts, (), [atom])
                        settled.update(network.atoms[: len(network.families)])
                        network.marginals(())
                except FmebnError as error:
                    yield from error.problems


def _companies(scenarios: list[Scenario]) -> list[tuple[str, ...]]:
    """For each scenario, return it and as many others as agree with it and with each other."""
    claims = {each.name: dict(filter(None, map(_claim, each.statements))) for each in scenarios}
    companies = []
    for scenario in scenarios:
        chosen, said = {BASE, scenario.name}, claims.get(BASE, {}) | claims[scenario.name]
        for name, own in claims.items():
            if all(said.get(subject, content) == content for subject, content in own.items()):
                chosen.add(name)
                said |= own
        companies.append(tuple(sorted(chosen)))
    return companies


def _claim(statement: Statement) -> tuple[object, object] | None:
    """Return what a statement is about, and what it says of it."""
    match statement:
        case Finding(name, about, content) | Fact(name, about, content) | Member(name, about, content):
            return (type(statement), name, about), content
        case Order(name, entities):
            return name, entities
    return None
