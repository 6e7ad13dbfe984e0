"""Runs a request whose function calls are answered in batches.

Oxigraph calls a function row by row, and turns its error into an unbound value. So a first pass only notes the calls,
which are then answered together, and the request runs again. Calls that depend on other calls turn up in later passes.
The pass that meets nothing new is the true evaluation: its result stands, and only its errors count.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, TypeVar

from pyoxigraph import NamedNode

from fmebn import limits
from fmebn.errors import FmebnError, Location, ModelError, QueryError, TooLarge, unknown
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.store.sparql.filters import call_sites, with_calls_last
from fmebn.store.sparql.functions import USAGE, Call, Outcome
from fmebn.store.sparql.outline import Request
from fmebn.store.sparql.screening import require_syntax, screen

T = TypeVar("T")

Answer = Callable[[list[Call]], dict[Call, Outcome]]


class Calls:
    """After `run`, `made` holds the calls of the true evaluation."""

    def __init__(self, request: Request, answer: Answer) -> None:
        self.request, self.answer = request, answer
        self.sites = _checked_sites(request)
        self.outcomes: dict[Call, Outcome] = {}
        self.made: dict[Call, None] = {}
        self._at_once = False
        self._failure: BaseException | None = None

    def run(self, evaluate: Callable[..., T]) -> T:
        """`evaluate` takes the text and Oxigraph's options, and must have done all its work when it returns."""
        request = self.request
        text = screen(with_calls_last(request), request.predeclared).text if self.sites else request.text
        functions: dict[NamedNode, Any] = {FM[name]: partial(self._call, name) for name in USAGE}
        for number in count():
            # RAND or LIMIT can bring new calls up in every pass. The rest are then answered as they come.
            self.made, self._at_once = {}, number > self.sites
            try:
                result = evaluate(text, prefixes=request.predeclared, custom_functions=functions)
            except (SyntaxError, UnicodeError, RuntimeError) as error:
                require_syntax(request)
                raise QueryError(str(error), Location(request.source)) from None
            if self._failure:
                raise self._failure
            if not (fresh := [call for call in self.made if call not in self.outcomes]):
                break
            self.outcomes |= self.answer(fresh)
        for call in self.made:
            if isinstance(outcome := self.outcomes[call], FmebnError):
                raise _failure_of(call, outcome)
        return result

    def _call(self, name: str, *terms: Any) -> Any:
        call = name, terms
        if self._failure:
            return None
        self.made[call] = None
        try:
            if len(self.made) > limits.SPARQL_ROWS:
                raise TooLarge(f"more than the limit of {limits.SPARQL_ROWS:,} different function calls")
            if self._at_once and call not in self.outcomes:
                self.outcomes |= self.answer([call])
        except BaseException as failure:  # Oxigraph would swallow it.
            self._failure = failure
        outcome = self.outcomes.get(call)
        return None if isinstance(outcome, FmebnError) else outcome


def _checked_sites(request: Request) -> int:
    """Count the calls in the text. Refuse one of an unknown function, or on a variable that nothing can bind."""
    sites = list(call_sites(request, request.parts))
    if not sites:
        return 0
    given = {part.start: part for _, arguments in sites for part in arguments.parts if part.kind == "variable"}
    elsewhere = Counter(
        request.spelling(part)[1:]
        for part in request.root.walk()
        if part.kind == "variable" and part.start not in given
    )
    for name, arguments in sites:
        if name not in USAGE:
            raise QueryError(unknown("function", f"fm:{name}", (f"fm:{n}" for n in USAGE)), request.at(arguments.start))
    for start, part in given.items():
        if request.spelling(part)[1:] not in elsewhere:
            raise QueryError(f"nothing binds {request.spelling(part)}, so this call has no value", request.at(start))
    return len(sites)


def _failure_of(call: Call, error: FmebnError) -> FmebnError:
    """Give an error the call as its place. It keeps its class, unless that would blame the model for a bad state."""
    terms = (str(term) if isinstance(term, NamedNode) else repr(getattr(term, "value", term)) for term in call[1])
    problems = error.located(Location(f"fm:{call[0]}({', '.join(terms)})"))
    if isinstance(error, ModelError):
        return QueryError(problems)
    error.problems = tuple(problems)
    return error
