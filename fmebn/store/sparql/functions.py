"""What SPARQL can call: `fm:probability`, `fm:mostProbable`, `fm:expected`, `fm:exact` and `fm:degree`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar

from pyoxigraph import Literal, NamedNode

from fmebn.errors import FmebnError, QueryError, unknown
from fmebn.ontology.checks.formulas import arity_fault
from fmebn.ontology.evidence import Domain, Evidence, State
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.rdf.vocabulary import XSD
from fmebn.ontology.text.findings import parse_evidence
from fmebn.ontology.text.lines import resolve
from fmebn.store.evidence import evidence_term
from fmebn.store.facts import StoredFacts

T = TypeVar("T")

USAGE = {
    "probability": "fm:probability(variable, state, arguments...)",
    "mostProbable": "fm:mostProbable(variable, arguments...)",
    "expected": "fm:expected(variable, arguments...)",
    "exact": "fm:exact(variable, arguments...)",
    "degree": "fm:degree(type or relation, entities...), or fm:degree(variable, state, arguments... or a reading)",
}
_NUMBERS = (XSD.integer, XSD.decimal, XSD.double, XSD.float)

Call = tuple[str, tuple[Any, ...]]
"""A function's name, and the terms given to it."""


class Outcome(NamedTuple):
    term: NamedNode | Literal | None
    exact: bool = True
    error: FmebnError | None = None


class Posterior(Protocol):
    """The reasoner's answer, as far as it is needed here."""

    @property
    def states(self) -> Sequence[str]: ...
    @property
    def exact(self) -> bool: ...
    @property
    def best(self) -> str: ...
    def __getitem__(self, state: str, /) -> float: ...


Ask = Callable[[Sequence[Atom]], Sequence[Posterior | FmebnError]]


def _attempt(work: Callable[..., T], *arguments: Any) -> T | Outcome:
    try:
        return work(*arguments)
    except FmebnError as error:
        return Outcome(None, error=error)


class Functions:
    """Answers the calls of one request, a batch at a time. Each ground variable is asked for once."""

    def __init__(self, facts: StoredFacts, ask: Ask) -> None:
        self.facts, self.terms, self.theory, self.ask = facts, facts.terms, facts.theory, ask
        self.posteriors: dict[Atom, Posterior | FmebnError] = {}
        self._declared = cache(self._find_declared)
        self._event = cache(self._read_event)

    def answer(self, calls: Sequence[Call]) -> list[Outcome]:
        parsed = [_attempt(self._parsed, call) for call in calls]
        if fresh := list({each: None for each in parsed if isinstance(each, Atom) and each not in self.posteriors}):
            self.posteriors.update(zip(fresh, self.ask(fresh), strict=True))
        return [
            _attempt(self._outcome, call, each) if isinstance(each, Atom) else each
            for call, each in zip(calls, parsed, strict=True)
        ]

    def _parsed(self, call: Call) -> Atom | Outcome:
        """Return the ground variable that a call needs, or its outcome if it needs none."""
        function, given = call
        if function == "degree":
            return Outcome(Literal(self._degree(given)))
        leading = 2 if function == "probability" else 1
        if len(given) < leading:
            raise QueryError(f"too few arguments; write {USAGE[function]}")
        variable = self._declared(given[0], False)
        if function == "expected" and not self.theory.domains[variable].scale:
            raise QueryError(f"{variable} has no scale, so it has no defuzzified value")
        return Atom(variable, self._arguments(variable, given[leading:]))

    def _outcome(self, call: Call, atom: Atom) -> Outcome:
        (function, given), posterior = call, self.posteriors[atom]
        if isinstance(posterior, FmebnError):
            raise posterior
        if function == "exact":
            return Outcome(Literal(posterior.exact), posterior.exact)
        if function == "mostProbable":
            return Outcome(evidence_term(self.terms, atom.variable, State(posterior.best))[0], posterior.exact)
        if function == "probability":
            weights = self._event(atom.variable, given[1], tuple(posterior.states))
        elif scale := self.theory.domains[atom.variable].scale:
            weights = dict(zip(scale.states, scale.centroids, strict=True))
        value = sum([weight * posterior[state] for state, weight in weights.items()], 0.0)
        return Outcome(Literal(value), posterior.exact)

    def _degree(self, given: Sequence[Any]) -> float:
        theory, facts = self.theory, self.facts
        name = self._declared(given[0], True) if given else ""
        if name in theory.relation_named:
            arguments = self._arguments(name, given[1:])
            return facts.facts(name, [arguments])[0].get(arguments, 0.0)
        if name in theory.type_named and len(given) == 2:
            entity = self._name(given[1])
            if theory.type_named[name].ordered:
                return float(entity in facts.order(name))
            return facts.memberships(name, [entity])[0] or 0.0
        if name not in theory.variables or len(given) < 2:
            raise QueryError(f"write {USAGE['degree']}")
        domain = theory.domains[name]
        if domain.scale and len(given) == 3 and self._is_reading(name, given[2]):
            degrees = list(domain.scale.degrees(float(given[2].value)).values())
        else:
            arguments = self._arguments(name, given[2:])
            if (evidence := facts.findings(name, [arguments])[0].get(arguments)) is None:
                raise QueryError(f"{Atom(name, arguments)} has no finding, so no degree; ask for fm:probability")
            if kind := theory.variables[name].entity_type:
                domain = domain._replace(states=tuple(facts.order(kind) or facts.members(kind)))
            degrees = domain.memberships(evidence)
        return degrees[domain.number_of(self._state(domain, given[1]))] / max(1.0, *degrees)

    def _is_reading(self, variable: str, term: Any) -> bool:
        """A number is a reading, unless it can be the one argument: a whole number, for an ordered type."""
        kinds = [self.theory.type_named[kind] for kind in self.theory.signatures[variable]]
        datatype = getattr(term, "datatype", None)
        return datatype in _NUMBERS and not (datatype == XSD.integer and len(kinds) == 1 and kinds[0].ordered)

    def _find_declared(self, term: Any, graded: bool) -> str:
        """Find a variable by its name or its linked property; if `graded`, also a relation or a type."""
        terms = self.terms
        known = terms.classes | terms.properties if graded else {v: terms.properties[v] for v in self.theory.variables}
        name = resolve(self._name(term), known)
        if name not in known and not (name := next((each for each in known if known[each] == terms.node(name)), "")):
            raise QueryError(unknown("type, relation or variable" if graded else "variable", self._name(term), known))
        return name

    def _arguments(self, name: str, given: Sequence[Any]) -> Arguments:
        if fault := arity_fault(name, self.theory.signatures[name], len(given)):
            raise QueryError(fault)
        return tuple(map(self._name, given))

    def _name(self, term: Any) -> str:
        if isinstance(term, NamedNode):
            return self.terms.name(term)
        if not isinstance(term, Literal):
            raise QueryError(f"{term} has no name, so it cannot be reasoned about")
        try:
            return self.terms.name(self.terms.node(term.value))
        except ValueError:
            raise QueryError(f"{term} is not a name") from None

    def _state(self, domain: Domain, term: Any) -> str:
        return resolve(self._name(term), domain.states)

    def _read_event(self, variable: str, term: Any, states: tuple[str, ...]) -> Mapping[str, float]:
        """Return the degree of each state in an event: one state, or a phrase such as `very high`."""
        domain = self.theory.domains[variable]._replace(states=states)
        event: Evidence = State(state := self._state(domain, term))
        if state not in states and isinstance(term, Literal) and " " in term.value:
            event = parse_evidence(term.value, variable, self.theory)
        return {state: degree for state, degree in zip(states, domain.fuzzy_set(event), strict=True) if degree}
