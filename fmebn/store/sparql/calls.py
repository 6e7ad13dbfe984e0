"""Runs a request whose function calls are answered in batches.

Oxigraph calls a function row by row, and turns its error into an unbound value. So a first pass only notes the calls,
which are then answered together, and the request runs again. Calls that depend on other calls turn up in later passes.
The pass that meets nothing new is the true evaluation: its result stands, and only its errors count.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, TypeVar

from pyoxigraph import NamedNode

from fmebn import limits
from fmebn.collector import paused
from fmebn.errors import FmebnError, Location, ModelError, QueryError, TooLarge, unknown
from fmebn.ontology.rdf.vocabulary import FM
from fmebn.store.sparql.filters import call_sites, with_calls_last
from fmebn.store.sparql.functions import USAGE, Call, Outcome
from fmebn.store.sparql.outline import Request
from fmebn.store.sparql.screening import require_local, require_syntax

T = TypeVar("T")

Answer = Callable[[list[Call]], list[Outcome]]


class Calls:
    """Calls are numbered as they are met, since terms are slow to hash. `outcomes` runs in that order."""

    def __init__(self, request: Request, answer: Answer) -> None:
        self.request, self.answer = request, answer
        self.sites = _checked_sites(request)
        self.numbers: dict[Call, int] = {}
        self.outcomes: list[Outcome] = []
        self._made: set[int] = set()
        self._at_once = False
        self._failure: BaseException | None = None

    @paused()
    def run(self, evaluate: Callable[..., T]) -> tuple[T, bool]:
        """Return the result, and whether all the answers behind it were exact.

        `evaluate` takes the text and Oxigraph's options, and must have done all its work when it returns.
        """
        request = self.request
        if (text := with_calls_last(request) if self.sites else request.text) != request.text:
            require_local(request, text)
        functions: dict[NamedNode, Any] = {FM[name]: partial(self._call, name) for name in USAGE}
        for number in count():
            # RAND or LIMIT can bring new calls up in every pass. The rest are then answered as they come.
            self._made, self._at_once = set(), number > self.sites
            try:
                result = evaluate(text, prefixes=request.predeclared, custom_functions=functions)
            except (SyntaxError, UnicodeError, RuntimeError) as error:
                require_syntax(request)
                raise QueryError(str(error), Location(request.source)) from None
            if self._failure:
                raise self._failure
            if len(self.outcomes) == len(self.numbers):
                break
            self.outcomes += self.answer(list(self.numbers)[len(self.outcomes) :])
        for number in sorted(self._made):
            if fault := self.outcomes[number].error:
                raise _failure_of(list(self.numbers)[number], fault)
        return result, all(self.outcomes[number].exact for number in self._made)

    def _call(self, name: str, *terms: Any) -> Any:
        if self._failure:
            return None
        try:
            self._made.add(number := self.numbers.setdefault((name, terms), len(self.numbers)))
            if number >= limits.SPARQL_ROWS:
                raise TooLarge(f"more than the limit of {limits.SPARQL_ROWS:,} different function calls")
            if self._at_once and number == len(self.outcomes):
                self.outcomes += self.answer([(name, terms)])
            return self.outcomes[number].term if number < len(self.outcomes) else None
        except BaseException as failure:  # Oxigraph would swallow it.
            self._failure = failure
            return None


def _checked_sites(request: Request) -> int:
    """Count the calls in the text. Refuse one of an unknown function, or on a variable that nothing can bind."""
    sites = list(call_sites(request, request.parts))
    if not sites:
        return 0
    given = {part.start: part for _, arguments in sites for part in arguments.parts if part.kind == "variable"}
    variables = (part for part in request.root.walk() if part.kind == "variable")
    elsewhere = {request.spelling(part)[1:] for part in variables if part.start not in given}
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
