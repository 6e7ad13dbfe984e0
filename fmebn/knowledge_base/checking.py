"""Checking everything in a knowledge base."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, Triple

from fmebn.errors import FmebnError, ModelError, Problem
from fmebn.knowledge_base.querying import Querying
from fmebn.ontology.lint import lint
from fmebn.ontology.lint.hermit import owl_problems
from fmebn.ontology.names import Atom, Names
from fmebn.ontology.rdf.shapes import SH, TARGETS, violations
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF, RDFS
from fmebn.ontology.statements import BASE, Expectation, Fact, Finding, Member, Order, Scenario, Statement
from fmebn.ontology.text.phrases import statement_text
from fmebn.progress import batches, report, tracked
from fmebn.store.axioms import ignored_axioms
from fmebn.store.documents import stored_scenarios
from fmebn.store.layout import scenario_of

MOST_ATOMS = 10_000
"""Of each recursive variable, this many ground variables are searched for cycles."""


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
    def check(self, *, owl: bool = False) -> Report:
        """Lint the theory, validate any SHACL shapes, look for impossible findings and try every `expect` line.

        Each scenario is checked together with all the others that do not contradict it. With `owl`, the HermiT
        reasoner, which needs Java, also checks the user's ontology.
        """
        with self._lock:
            problems, outcomes = [*self.warnings, *self._ontology_problems(owl)], []
            if self._loaded_theory is None and (owl or problems):
                return Report(problems, [])
            problems += lint(self.theory)
            scenarios = [
                each for each in stored_scenarios(self.quads, self.model.terms) if self._selection.applies(each.name)
            ]
            views: dict[tuple[str, ...], Checking] = {}
            for scenario, company in zip(scenarios or [Scenario(BASE)], _companies(scenarios) or [()], strict=True):
                if company not in views:
                    views[company] = self.within(company)
                    problems += [*views[company]._cycles(), *views[company]._impossibilities()]
                expectations = [each for each in scenario.statements if isinstance(each, Expectation)]
                for number, expectation in enumerate(expectations):
                    report("Trying expectations", number, len(expectations))
                    try:
                        found = views[company].query(expectation.event.atom).probability(expectation.event.evidence)
                        outcomes.append(Outcome(expectation, found))
                    except FmebnError as error:
                        problems += error.located(expectation.at)
            return Report(list(dict.fromkeys(problems)), outcomes)

    def _ontology_problems(self, owl: bool) -> Iterator[Problem]:
        quads, theory = self.quads, self._loaded_theory
        if not owl:
            yield from ignored_axioms(quads)
        has_shapes = any(
            quads.match(target, [(None, None)], self._selection, 1)[0] for target in (*TARGETS, SH.property)
        )
        if not (owl or has_shapes):
            return
        own = [quad.triple for quad in quads.graph(DefaultGraph())]
        graphs = [graph for graph in quads.graph_names() if scenario_of(graph) is not None and self._selection[graph]]
        stated = [quad.triple for graph in graphs for quad in quads.graph(graph)]
        for kind in theory.types if theory else ():
            classes = self.model.terms.classes
            stated.append(Triple(classes[kind.name], RDF.type, OWL.Class))
            stated += [Triple(classes[kind.name], RDFS.subClassOf, classes[kind.supertype])] if kind.supertype else []
        if has_shapes:
            yield from violations([*own, *stated], own)
        if owl:
            # A reading is stored as a double, whatever datatype the user's property has.
            links = [triple for triple in stated if not isinstance(triple.object, Literal)]
            yield from owl_problems([*own, *links], theory.names if theory else Names(FM.iri, {}))

    def _cycles(self) -> Iterator[Problem]:
        """Recursion that does not go through `prev` is sound or not only with the entities and facts at hand."""
        import networkx as nx

        theory, situation = self.theory, self.model.grounder.situation(self.facts)
        arcs = [(p.variable, name) for name, each in theory.variables.items() for p in each.parents if not p.looks_back]
        graph = nx.DiGraph(arcs)
        for names in nx.strongly_connected_components(graph):
            if len(names) > 1 or graph.has_edge(*[*names] * 2):
                resident = theory.variables[min(names)]
                pools = [situation.members(kind, MOST_ATOMS) for kind in theory.signatures[resident.name]]
                atoms = [Atom(resident.name, each) for each in islice(product(*pools), MOST_ATOMS)]
                try:
                    self.model.grounder.ground(self.facts, atoms)
                except ModelError as error:
                    yield from (each for each in error.located(resident.at) if "cycle" in each.message)
                except FmebnError:
                    continue

    def _impossibilities(self) -> Iterator[Problem]:
        grounder, facts = self.model.grounder, self.facts
        settled = set()
        for name, resident in self.theory.variables.items():
            report(stage := f"Checking the findings on {name}")
            try:
                found = facts.findings(name, [(None,) * len(resident.arguments)])[0]
                parts = batches(stage, [Atom(name, arguments) for arguments in found])
                doubtful = [atom for part in parts for atom in grounder.doubtful(facts, part)]
            except FmebnError as error:
                yield from error.problems
                continue
            for atom in tracked(stage, doubtful):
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
