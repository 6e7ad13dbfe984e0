"""Parses a `.mebn` file: declarations first, then every variable's signature, then what refers to them."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fmebn.errors import Location, ModelError, Problem
from fmebn.ontology.checks import check_statements, check_theory
from fmebn.ontology.distributions import Unusable
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.names import escaped
from fmebn.ontology.scales import Scale, Term
from fmebn.ontology.statements import BASE, Document, Placement, Scenario, Statement
from fmebn.ontology.text.bodies import BodyReader, read_setting
from fmebn.ontology.text.constraints import read_constraints
from fmebn.ontology.text.findings import read_statements
from fmebn.ontology.text.formulas import FormulaReader
from fmebn.ontology.text.lines import Line, recovering, resolve, split_lines
from fmebn.ontology.theory import Adverb, EntityType, Fragment, Import, Parent, Relation, Resident, Theory
from fmebn.ontology.versions import require_readable
from fmebn.progress import report

SECTIONS = (
    "theory",
    "import",
    "prefix",
    "exponent",
    "tnorm",
    "words",
    "entity",
    "relation",
    "scale",
    "fragment",
    "constraints",
    "findings",
    "layout",
)

_FORMAT = re.compile(r"format[ \t]+(\d+)(?=\s|$)", re.IGNORECASE)

Resolver = Callable[[Import], Import]
"""Fills in the namespace of an imported file."""


def default_namespace(name: str) -> str:
    return f"urn:fmebn:theory:{escaped(name)}#"


def defines_theory(text: str) -> bool:
    """Tell a theory from a file of findings, without parsing it."""
    return re.search(r"(?:^|\r)[ \t]*theory[ \t]", text, re.IGNORECASE | re.MULTILINE) is not None


def parse(text: str, source: str = "text", theory: Theory | None = None, resolver: Resolver | None = None) -> Document:
    """Return the checked document, or raise a `ModelError` with every problem in it.

    `theory` is the one that a file of findings speaks of.
    """
    if marked := _FORMAT.match(text):  # First, since a newer format may not even split into lines as this one does.
        require_readable(marked[1], Location(source, 1))
        text = text[marked.end() :]
    problems: list[Problem] = []
    lines, closing_note = split_lines(text, source, problems)
    sections: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        with recovering(line, problems):
            keyword = line.accept(*SECTIONS) or line.fail("'theory', 'entity', 'fragment', 'findings' or the like")
            sections[keyword].append(line)
    own = None
    if sections.keys() - {"findings", "layout"}:
        reader = _TheoryReader(sections, problems, resolver)
        theory = own = reader.read(source, closing_note)
        problems += reader.unless_explained(check_theory(own))
    if theory is None:
        raise ModelError(problems or [Problem("there is no theory here; load one with this file", Location(source))])
    scenarios = tuple(_scenario(line, theory, problems) for line in sections["findings"])
    placements = tuple(each for line in sections["layout"] for each in _placements(line, problems))
    problems += check_statements(theory, (statement for each in scenarios for statement in each.statements))
    if own:
        problems = reader.unless_explained(problems)
    problems.sort(key=lambda problem: problem.at or Location(source))
    if any(problem.fatal for problem in problems):
        raise ModelError(problem for problem in problems if problem.fatal)
    return Document(own, scenarios, placements, warnings=tuple(problems))


def _scenario(header: Line, theory: Theory, problems: list[Problem]) -> Scenario:
    origin, name = header.origin(), BASE
    with recovering(header, problems):
        name = BASE if header.done else header.name()
        header.finish(block=True)
    statements: list[Statement] = []
    for count, line in enumerate(header.block):
        if count % 4096 == 4095:
            report("Reading findings", count, len(header.block))
        with recovering(line, problems):
            statements += read_statements(line, theory)
            line.finish()
    return Scenario(name, tuple(statements), **origin)


def _placements(header: Line, problems: list[Problem]) -> list[Placement]:
    found = []
    with recovering(header, problems):
        fragment = header.name("a fragment")
        header.finish(block=True)
        for line in header.block:
            origin = line.origin()
            found.append(Placement(fragment, line.name(), line.number(), line.number(), **origin))
            line.finish()
    return found


class _TheoryReader:
    def __init__(self, sections: dict[str, list[Line]], problems: list[Problem], resolver: Resolver | None) -> None:
        self.sections, self.problems, self.resolver = sections, problems, resolver
        self.theory = Theory("Untitled", default_namespace("Untitled"))
        self.broken: set[str] = set()
        """Words on the lines that failed to declare something."""

    def unless_explained(self, problems: list[Problem]) -> list[Problem]:
        """Drop complaints about unknown names that an error already reported kept from being declared."""
        return [
            problem
            for problem in problems
            if not (found := re.match(r"unknown (?!shape|state)[^']*'([^']*)'", problem.message))
            or found[1] not in self.broken
        ]

    def read(self, source: str, closing_note: str) -> Theory:
        headers = self.sections["theory"]
        if len(headers) != 1:
            at = headers[1].here if headers else Location(source, 1, 1)
            self.problems.append(Problem("a file that declares anything has exactly one 'theory' line", at))
        for theory in self._each(headers[:1], self._header):
            self.theory = replace(theory, note="\n".join(filter(None, [theory.note, closing_note])))
        for keyword in ("exponent", "tnorm"):
            for line in self.sections[keyword]:
                with recovering(line, self.problems):
                    note = "\n".join(filter(None, [self.theory.note, line.note, line.remark]))
                    self._set(note=note, **{keyword: read_setting(line, keyword)})
        imports = sorted([*self.sections["import"], *self.sections["prefix"]], key=lambda line: line.here)
        self._set(imports=self._each(imports, self._import))
        self._set(adverbs=self._listed("words", self._adverb), types=self._listed("entity", self._entity_type))
        self._set(
            relations=self._listed("relation", self._relation), scales=self._each(self.sections["scale"], self._scale)
        )
        outlines = self._each(self.sections["fragment"], self._outline)
        self._set(fragments=tuple(fragment for _, fragment, _ in outlines))
        self._set(fragments=tuple(self._fragment(*outline) for outline in outlines))
        self._set(constraints=read_constraints(self.sections["constraints"], self.theory, self.problems))
        return self.theory

    def _set(self, **changes: Any) -> None:
        self.theory = replace(self.theory, **changes)

    def _each(self, lines: list[Line], read: Callable[[Line], Any]) -> tuple[Any, ...]:
        found: list[Any] = []
        for line in lines:
            count = len(found)
            with recovering(line, self.problems):
                found.append(read(line))
            if len(found) == count:
                self.broken.update(token.text for token in line.tokens[:2])
                self.broken.update(inner.tokens[0].text for inner in line.block)
        return tuple(found)

    def _listed(self, keyword: str, read: Callable[[Line], Any]) -> tuple[Any, ...]:
        def whole(line: Line) -> tuple[Any, ...]:
            items = line.separated(lambda: read(line))
            line.finish()
            return items

        return tuple(item for items in self._each(self.sections[keyword], whole) for item in items)

    def _header(self, line: Line) -> Theory:
        origin, name = line.origin(), line.name("the theory's name")
        namespace = default_namespace(name) if line.done else self._namespace(line)
        line.finish()
        return Theory(name, namespace, **origin)

    def _namespace(self, line: Line) -> str:
        if line.peek().kind != "iri":
            line.fail("a namespace, such as <https://example.org/harbour#>")
        return line.take().text[1:-1]

    def _import(self, line: Line) -> Import:
        origin = line.origin()
        if line.sees("prefix", ahead=-1):
            found = Import("", line.name("a prefix"), self._namespace(line), **origin)
        else:
            path, prefix = line.string(), line.name("a prefix") if line.accept("as") else ""
            found = Import(path, prefix, "" if line.done else self._namespace(line), **origin)
        line.finish()
        found = self.resolver(found) if self.resolver and found.path else found
        return (
            replace(found, namespace=default_namespace(found.prefix)) if found.prefix and not found.namespace else found
        )

    def _adverb(self, line: Line) -> Adverb:
        origin, word = line.origin(), line.name("an adverb")
        line.expect("=")
        return Adverb(word, line.number(), **origin)

    def _link(self, line: Line) -> str:
        return self.theory.names.canonical(line.name("a class or property")) if line.accept("=") else ""

    def _entity_type(self, line: Line) -> EntityType:
        origin, name = line.origin(), line.name("an entity type")
        found = EntityType(name, supertype=line.name("a supertype") if line.accept("<") else "", **origin)
        if not line.sees("ordered", ahead=1):
            found = replace(found, link=self._link(line))
        if not line.sees("ordered") and not (line.sees("ordered", ahead=1) and line.accept("=")):
            return found
        line.take()
        if line.sees("{"):
            members = line.bracketed(lambda: self.theory.names.canonical(line.name()), "{}")
            return replace(found, ordered=True, members=members)
        if line.done or line.sees(","):
            return replace(found, ordered=True)
        first = line.integer()
        line.expect("..")
        return replace(found, ordered=True, first=first, last=line.integer())

    def _relation(self, line: Line) -> Relation:
        origin, name = line.origin(), line.name("a relation")
        types = line.bracketed(lambda: resolve(line.name("an entity type"), self.theory.type_named))
        return Relation(name, types, self._link(line), line.string() if line.accept("sparql") else "", **origin)

    def _scale(self, header: Line) -> Scale:
        origin, name, low = header.origin(), header.name("the scale's name"), header.number()
        header.expect("..")
        high, unit = header.number(), header.string() if header.peek().kind == "string" else header.raw()
        header.finish(block=True)
        settings: dict[str, Any] = {}

        def term(line: Line) -> Term | None:
            if not line.sees("=", ahead=1) and (keyword := line.accept("exponent", "tnorm", "clamp", "decimals")):
                if keyword in ("exponent", "tnorm"):
                    settings[keyword] = read_setting(line, keyword)
                else:
                    settings[keyword] = keyword == "clamp" or line.integer()
                line.finish()
                return None
            origin, name = line.origin(), line.name("a term")
            line.expect("=")
            shape = line.name("a shape").lower()
            pairs = line.bracketed(lambda: line.bracketed(line.number) if line.sees("(") else (line.number(),))
            mass = line.number() if line.accept("mass") else 1.0
            line.finish()
            return Term(name, shape, tuple(number for pair in pairs for number in pair), mass, **origin)

        terms = self._each(header.block, term)
        if len(terms) < len(header.block):
            raise ModelError([])  # Each term's error is noted; what is left would only show false gaps.
        return Scale(name, low, high, tuple(filter(None, terms)), unit, **settings, **origin)

    def _outline(self, header: Line) -> tuple[Line, Fragment, list[Line]]:
        """Read a fragment as far as is possible without knowing the other fragments."""
        origin, name = header.origin(), header.name("the fragment's name")
        variables = header.bracketed(FormulaReader(header, self.theory, ()).declaration) if header.sees("(") else ()
        signed = self._each(header.block, lambda line: (line, self._signature(line)))
        fragment = Fragment(name, variables, (), tuple(resident for _, resident in signed), **origin)
        return header, fragment, [line for line, _ in signed]

    def _signature(self, line: Line) -> Resident:
        origin = line.origin()
        if line.sees("(", ahead=1):
            name, arguments = line.name("a variable"), line.bracketed(line.name)
            line.expect(":")
        else:
            name, arguments = line.label("a variable, as in Weather(d): {clear, cloudy}"), ()
        found = Resident(name, arguments, **origin)
        ordered = bool(line.sees("{", ahead=1) and line.accept("ordered"))
        if line.sees("{"):
            states = line.bracketed(lambda: self.theory.names.canonical(line.name("a state")), "{}")
            found = replace(found, states=states, ordered=ordered)
        elif line.accept("bool"):
            found = replace(found, states=BOOLEAN)
        else:
            kind = line.name("'bool', states in braces, a scale or an entity type")
            kind = resolve(kind, {*self.theory.scale_named, *self.theory.type_named})
            is_type = kind in self.theory.type_named and kind not in self.theory.scale_named
            found = replace(found, entity_type=kind) if is_type else replace(found, scale=kind)
        return replace(found, link=self._link(line))

    def _fragment(self, header: Line, fragment: Fragment, lines: list[Line]) -> Fragment:
        count = len(self.problems)
        with recovering(header, self.problems):
            if header.accept("where"):
                reader = FormulaReader(header, self.theory, fragment.types)
                fragment = replace(fragment, context=header.separated(reader.expression))
            header.finish(block=True)
        if len(self.problems) > count:  # Without their context, the distributions would only seem wrong.
            return fragment
        residents = (self._resident(fragment, *pair) for pair in zip(fragment.residents, lines, strict=True))
        return replace(fragment, residents=tuple(residents))

    def _resident(self, fragment: Fragment, resident: Resident, line: Line) -> Resident:
        reader = FormulaReader(line, self.theory, fragment.types)

        def parent() -> Parent:
            at, name = line.here, resolve(line.name("a parent"), self.theory.variables)
            arguments = line.bracketed(reader.argument) if line.sees("(") else ()
            return Parent(name, arguments, line.name("an alias") if line.accept("as") else "", at=at)

        with recovering(line, self.problems):
            if line.accept("given"):
                resident = replace(resident, parents=line.separated(parent))
            if any(each.variable not in self.theory.variables for each in resident.parents):
                return replace(resident, distribution=Unusable("has an error"))  # The checks name the parent.
            return BodyReader(self.theory, fragment, resident, self.problems).read(line)
        return resident
