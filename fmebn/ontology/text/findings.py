"""The grammar of findings, which files, the command line, Python and the window all share."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeVar

from fmebn.errors import Location, ModelError, unknown
from fmebn.ontology.checks.formulas import arity_fault
from fmebn.ontology.evidence import (
    Degrees,
    Domain,
    Evidence,
    Excluded,
    FixedMarginal,
    Likelihood,
    Mixture,
    Reading,
    State,
    Vector,
    Weight,
    Word,
    Words,
)
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.statements import Expectation, Fact, Finding, Member, Order, Statement
from fmebn.ontology.text.lines import Line, resolve, single_line
from fmebn.ontology.theory import Theory

T = TypeVar("T")

VECTORS: dict[str, type[Vector]] = {
    "degrees": Degrees,
    "likelihood": Likelihood,
    "belief": FixedMarginal,
    "mixture": Mixture,
}
"""The keyword of each kind of vector."""


def parse_statements(text: str, theory: Theory) -> list[Statement]:
    """Parse one line of findings, facts or entities, such as `Height(t1) is very high`."""
    return _typed(text, lambda line: read_statements(line, theory))


def parse_atom(text: str, theory: Theory) -> Atom:
    """Parse a query, such as `Threat(aurora, 1)`."""
    return _typed(text, lambda line: _atom(line, theory, theory.variables, "variable"))


def parse_evidence(text: str, variable: str, theory: Theory) -> Evidence:
    """Parse what follows a variable in a finding, where `=` may be left out: `19 kn`, `very high`, `Fighter`."""

    def read(line: Line) -> Evidence:
        led = line.sees("=", "is") or (line.sees(*VECTORS) and line.sees("{", ahead=1))
        return _evidence(line, theory, variable) if led else _outcome(line, theory, variable, ())

    return _typed(text, read)


def _typed(text: str, read: Callable[[Line], T]) -> T:
    line = single_line(text)
    at = Location(text.strip()[:200])
    try:
        result = read(line)
        line.finish()
    except ModelError as error:
        raise ModelError(problem._replace(at=at) for problem in error.problems) from None
    return result


def read_statements(line: Line, theory: Theory) -> list[Statement]:
    """Read a whole line of a `findings` block."""
    line.declared = theory.signatures
    origin = line.origin()
    first = line.peek().text
    statements: list[Statement]
    if line.sees("expect") and not line.sees("(", ":", ahead=1):
        statements = [_expectation(line, theory)]
    elif line.sees("order") and not line.sees("(", ":", ahead=1):
        line.take()
        at, kind = line.here, _type(line, theory)
        statements = [Order(kind, line.separated(lambda: _entity(line, theory, ",")), at=at)]
    elif line.sees(":", ahead=1) or (":" in first and not line.sees("(", ahead=1)):
        kind = _type(line, theory)
        statements = list(line.separated(lambda: _member(line, theory, kind)))
    else:
        statements = list(line.separated(lambda: _assertion(line, theory)))
    if not line.source:
        at = Location(line.texts[0].strip()[:200])
        return [replace(statement, at=at) for statement in statements]
    if origin["note"] or origin["remark"]:
        statements[0] = replace(statements[0], note=origin["note"], remark=origin["remark"])
    return statements


def _known(name: str, known: Collection[str], kind: str, at: Location) -> str:
    found = resolve(name, known)
    if found not in known:
        raise ModelError(unknown(kind, name, known), at)
    return found


def _type(line: Line, theory: Theory) -> str:
    at = line.here
    return _known(line.label("an entity type"), theory.type_named, "entity type", at)


def _entity(line: Line, theory: Theory, *stops: str) -> str:
    """Read an entity. Here it may go unquoted even if it has spaces or hyphens."""
    if line.peek().kind == "string":
        return theory.names.canonical(line.string())
    at, start = line.here, line.place
    name = line.raw(*stops, "(", '"') or line.fail("an entity")
    prefix, colon, _ = name.partition(":")
    if colon and line.tokens[start].kind == "word" and line.place == start + 1 and prefix not in theory.names.prefixes:
        raise ModelError(unknown("prefix", prefix, theory.names.prefixes), at)
    return theory.names.canonical(name)


def _degree(line: Line) -> float:
    return line.number() if line.accept("to") else 1.0


def _member(line: Line, theory: Theory, kind: str) -> Member:
    at = line.here
    return Member(kind, _entity(line, theory, ",", "to"), _degree(line), at=at)


def _atom(line: Line, theory: Theory, known: Collection[str], kind: str) -> Atom:
    at = line.here
    name = _known(line.name(f"a {kind}"), known, kind, at)
    arguments: Arguments = line.bracketed(lambda: _entity(line, theory, ",", ")")) if line.sees("(") else ()
    if fault := arity_fault(name, theory.signatures[name], len(arguments)):
        raise ModelError(fault, at)
    return Atom(name, arguments)


def _assertion(line: Line, theory: Theory) -> Statement:
    at = line.here
    name, arguments = _atom(line, theory, theory.signatures, "variable or relation")
    if name in theory.relation_named:
        return Fact(name, arguments, _degree(line), at=at)
    bare = (line.done or line.sees(",")) and "true" in theory.domains[name].states
    return Finding(name, arguments, State("true") if bare else _evidence(line, theory, name), at=at)


def _expectation(line: Line, theory: Theory) -> Expectation:
    line.take()
    at = line.here
    variable, arguments = _atom(line, theory, theory.variables, "variable")
    line.expect("is")
    event = Finding(variable, arguments, _outcome(line, theory, variable, ("=",)), at=at)
    line.expect("=")
    probability = line.number()
    return Expectation(event, probability, line.number() if line.accept("within") else Expectation.tolerance, at=at)


def _evidence(line: Line, theory: Theory, variable: str) -> Evidence:
    keyword = line.expect("=", "is", *VECTORS)
    if keyword in VECTORS:
        return VECTORS[keyword](read_weights(line, theory, variable))
    return _outcome(line, theory, variable, (",",))


def _outcome(line: Line, theory: Theory, variable: str, stops: tuple[str, ...]) -> Evidence:
    """Read a state, a reading or a phrase. A state may go unquoted here, whatever characters it has."""
    domain, resident = theory.domains[variable], theory.variables[variable]
    if resident.entity_type and not line.sees("not", "{", *domain.adverbs):
        return State(_entity(line, theory, *stops))
    start = line.place
    for ends in (stops, ()):
        line.place = start
        if (state := resolve(line.raw(*ends), domain.states)) in domain.states:
            return State(state)
    line.place = start
    if resident.scale and (line.peek().kind == "number" or line.sees("-", "+", "nan", "inf", "infinity")):
        value = line.number()
        if line.sees(",") and line.peek(1).kind == "number":
            raise ModelError("write a reading with a decimal point, and with no separator of thousands", line.here)
        return Reading(value, line.string() if line.peek().kind == "string" else line.raw(*stops))
    return read_description(line, theory, variable, phrases=True)


def read_state(line: Line, theory: Theory, domain: Domain, *, label: bool = False) -> str:
    name = line.label("a state") if label else line.name("a state")
    return resolve(theory.names.canonical(name), domain.states)


def domain_of(theory: Theory, variable: str) -> Domain:
    """Return a variable's domain, or an empty one for a name that the checks will report."""
    return theory.domains.get(variable) or Domain(variable, ())


def read_weights(line: Line, theory: Theory, variable: str) -> tuple[Weight, ...]:
    domain = domain_of(theory, variable)
    return line.bracketed(lambda: Weight(read_state(line, theory, domain, label=True), line.number()), "{}")


def read_description(line: Line, theory: Theory, variable: str, *, phrases: bool) -> Evidence:
    """Read `high`, `not high`, `very high` or `{low: 0.2, high: 1}`; with `phrases`, several joined by `and`."""
    domain = domain_of(theory, variable)

    def word() -> Word:
        follower = line.peek(1)
        graded = follower.kind in ("word", "string", "number", "iri") and line.peek().text not in domain.states
        graded = graded and not line.sees("and", "or", "implies", "weight", "within", ahead=1)
        adverb = line.take().text if graded and line.peek().kind == "word" else ""
        return Word(read_state(line, theory, domain), resolve(adverb, domain.adverbs))

    if line.sees("{"):
        return Degrees(read_weights(line, theory, variable))
    if line.accept("not"):
        return Excluded(read_state(line, theory, domain))
    if line.accept("("):
        words = line.separated(word, "and")
        line.expect(")")
    else:
        words = line.separated(word, "and") if phrases else (word(),)
    return Words(words) if len(words) > 1 or words[0].adverb else State(words[0].state)
