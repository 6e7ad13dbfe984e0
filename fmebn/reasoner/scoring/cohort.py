"""Grounds one query for many subjects at once, by showing the grounder one subject that stands for them all.

A network depends on nothing but the replies to the grounder's questions, and not on what entities are called. So a
`Cohort` poses as `Facts`. It calls entities by symbols, each of which stands for another entity in every row; it puts
each question to the store for all its rows; and where their replies differ in more than names, it follows the largest
group and lets the others go. The network that comes out is the network of every row that stayed.

Findings would tell nearly all rows apart, so the grounder is told of a flat likelihood wherever any row has a finding,
and the true weights are kept for the batch. That can only add nodes, which changes no posterior. A crisp finding is
passed on as it is where it can decide a context.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fmebn.errors import ModelError
from fmebn.ontology.columns import Said
from fmebn.ontology.evidence import Evidence, Likelihood, State, Weight
from fmebn.ontology.facts import Pattern
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.scales import Floats
from fmebn.reasoner.scoring.reader import Reader
from fmebn.reasoner.scoring.sheets import Numbers
from fmebn.reasoner.scoring.weights import weight_rows

SMALLEST = 8
"""Fewer rows than this are not worth a cohort."""
HUB = 64
"""An entity that this many rows share keeps its name, so that its crisp findings keep those rows apart."""
MOST_SYMBOLS = 48
MOST_STATES = 256
SPARSEST = 16
"""Rows may have their findings at different steps, up to this many times as many steps as an average row has."""

LOOSE = object()
"""In place of a reply: this row is for no cohort."""


class Disbanded(Exception):
    """Too few rows are left."""


class Cohort:
    """Implements `Facts` for one grounding. Rows are numbered from 0, and `rows` holds those that are still in step.

    In each of those, no two names that the grounder has seen stand for the same entity. Rows that left together are
    in `parted`, to be tried again.
    """

    def __init__(self, reader: Reader, size: int) -> None:
        self.reader, self.theory, self.size = reader, reader.situation.theory, size
        self.rows: Numbers = np.arange(size)
        self.parted: list[Numbers] = []
        self.symbols: dict[str, NDArray[Any]] = {}
        self.weights: dict[Atom, Floats] = {}
        self._literals: set[str] = set()
        self._found: dict[Atom, Evidence | None] = {}
        self._version = object()

    def named(self, tuples: Mapping[int, Arguments] | Sequence[Arguments]) -> Arguments:
        """Return the names that stand for a tuple of entities, given for each row."""
        width = len(tuples[self.rows[0]])
        return tuple([self._name([tuples[row][place] for row in self.rows.tolist()]) for place in range(width)])

    def is_symbolic(self, pattern: Pattern) -> bool:
        return not self.symbols.keys().isdisjoint(pattern)

    def version(self, name: str) -> Hashable:
        kind = self.theory.type_named.get(name)
        return self.reader.situation.version(name) if kind and kind.ordered else self._version

    def order(self, type_name: str) -> Sequence[str]:
        return self.reader.situation.order(type_name)[0]

    def unsettled(self, variable: str) -> None:
        return None

    def has_findings(self, variable: str) -> bool:
        return self.reader.situation.has_findings(variable)

    def members(self, type_name: str, limit: int | None = None) -> Mapping[str, float]:
        members = self.reader.situation.members(type_name, limit)
        self._show(members)
        return members

    def memberships(self, type_name: str, entities: Sequence[str]) -> list[float | None]:
        return [
            self._follow(_sound(self.reader.memberships(type_name, self._entities(entity))))
            if entity in self.symbols
            else self._shared(self.reader.facts.memberships, type_name, entity)
            for entity in entities
        ]

    def facts(self, relation: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, float]]:
        result = []
        for pattern in patterns:
            if self.is_symbolic(pattern):
                replies = self.reader.ask(self.reader.columns.related, relation, self._patterns(pattern))
                result.append(self._listed(pattern, replies))
            else:
                result.append(self._shared(self.reader.facts.facts, relation, pattern))
                self._show(chain(*result[-1]))
        return result

    def referrers(self, variable: str, entities: Sequence[str]) -> list[list[Arguments]]:
        read, result = self.reader.facts.referrers, []
        anything = (None,) * len(self.theory.signatures[variable])
        for entity in entities:
            if entity in self.symbols:
                result.append(list(self._listed(anything, self.reader.ask(read, variable, self._entities(entity)))))
            else:
                result.append(self._shared(read, variable, entity))
                self._show(chain(*result[-1]))
        return result

    def findings(self, variable: str, patterns: Sequence[Pattern]) -> list[dict[Arguments, Evidence]]:
        result = []
        for pattern in patterns:
            if self.is_symbolic(pattern):
                result.append(self._findings(variable, pattern))
                continue
            result.append(found := self._shared(self.reader.facts.findings, variable, pattern))
            self._show(chain(*found, (each.state for each in found.values() if self._refers(variable, each))))
        return result

    def _findings(self, variable: str, pattern: Pattern) -> dict[Arguments, Evidence]:
        columns = self.reader.columns
        if None not in pattern:
            atoms = [Atom(variable, pattern)]  # type: ignore[arg-type]
            if atoms[0] not in self._found:
                self._found[atoms[0]] = self._finding(atoms[0], columns.column(variable, self._patterns(pattern)))
        else:
            replies = self._spread(self.reader.ask(columns.matching, variable, self._patterns(pattern)))
            atoms = [Atom(variable, own) for own in self._matches(variable, pattern, replies[self.rows].tolist())]
            for atom in atoms:
                if atom not in self._found:
                    said = map(dict.get, replies[self.rows], self._patterns(atom.arguments))
                    self._found[atom] = self._finding(atom, list(said))
        return {atom.arguments: evidence for atom in atoms if (evidence := self._found[atom])}

    def _matches(self, variable: str, pattern: Pattern, replies: list[Any]) -> Iterable[Arguments]:
        """Return the arguments at which any row has a finding. Where only steps are open, the rows need not agree."""
        places = [place for place, name in enumerate(pattern) if name is None]
        kinds = [self.theory.type_named[self.theory.signatures[variable][place]] for place in places]
        if not all(kind.ordered for kind in kinds):
            return self._listed(pattern, [each if isinstance(each, ModelError) else list(each) for each in replies])
        self._follow([LOOSE if isinstance(each, ModelError) else True for each in replies])
        found = [own for each in replies if not isinstance(each, ModelError) for own in each]
        steps = sorted(set(zip(*([own[place] for own in found] for place in places), strict=True)))
        if len(steps) > SPARSEST * (1 + len(found) / len(replies)):
            raise Disbanded
        self._show(chain(*steps))
        return [_filled(pattern, step) for step in steps]

    def _finding(self, atom: Atom, column: list[Said]) -> Evidence | None:
        """Return what the grounder is told of a column of findings, and keep their weights."""
        variable, domain = atom.variable, self.theory.domains[atom.variable]
        if all(said is None for said in column):
            return None
        if kind := self.theory.variables[variable].entity_type:
            said = self._spread(column)
            if self._follow([isinstance(each, State) for each in column]):
                return State(self._name([each.state for each in said[self.rows]]))
            if all(each is None for each in said[self.rows]):
                return None
            domain = domain._replace(states=tuple(self.members(kind)))
            if not 1 < len(domain.states) <= MOST_STATES:
                raise Disbanded
            column = said[self.rows].tolist()
        weights = np.empty((self.size, len(domain.states)))
        weights[self.rows] = own = weight_rows(domain, column)
        if (faulty := np.isnan(own[:, 0])).any():
            self._keep(~faulty)
        if variable in self.reader.tested and not kind:
            own = weights[self.rows]
            crisp = (own > 0).sum(axis=1) == 1
            if len(domain.states) == 1:  # No finding would look like the only possible one.
                raise Disbanded
            if (state := self._follow(np.where(crisp, own.argmax(axis=1), -1).tolist())) >= 0:
                return State(domain.states[state])
        self.weights[atom] = weights
        return Likelihood(tuple(Weight(state, 1.0) for state in domain.states))

    def _listed(self, pattern: Pattern, replies: list[Any]) -> dict[Arguments, float]:
        """Name the tuples in each row's reply, which is a list of them or a mapping to their degrees."""
        room = MOST_SYMBOLS - len(self.symbols)
        signatures, tuples = [], {}
        for row, reply in zip(self.rows.tolist(), replies, strict=True):
            if isinstance(reply, ModelError) or len(reply) > max(room, 1):
                signatures.append(LOOSE)
            elif isinstance(reply, dict):
                tuples[row] = sorted(reply, key=reply.__getitem__)
                signatures.append(tuple(sorted(reply.values())))
            else:
                tuples[row] = reply
                signatures.append((1.0,) * len(reply))
        return {
            tuple(
                name or self._name([tuples[row][number][place] for row in self.rows.tolist()])
                for place, name in enumerate(pattern)
            ): degree
            for number, degree in enumerate(self._follow(signatures))
        }

    def _name(self, entities: list[str]) -> str:
        """Return the name for an entity of each row: a symbol that it has, its own name, or else a new symbol."""
        counts, column = Counter(entities), self._spread(entities)
        own = {entity for entity, count in counts.items() if count >= HUB}
        own |= self._literals.intersection(counts) | self.reader.constants.intersection(counts)
        names = np.full(len(entities), "", object)
        if own:
            names[:] = [entity if entity in own else "" for entity in entities]
        for symbol, known in self.symbols.items():
            names[known[self.rows] == column[self.rows]] = symbol
        name: str = self._follow(names.tolist())
        if not name:
            name = f"\ud800{len(self.symbols)}"  # No entity's name holds a lone surrogate.
            self.symbols[name] = column
        elif name not in self.symbols:
            self._show([name])
        return name

    def _show(self, entities: Iterable[str]) -> None:
        """Note that the grounder sees these under their own names, and drop the rows that have a symbol for one."""
        if fresh := set(entities) - self._literals:
            self._literals |= fresh
            for symbol in self.symbols:
                self._keep(~np.fromiter(map(fresh.__contains__, self._entities(symbol)), bool))

    def _shared(self, read: Callable[[str, Any], Sequence[Any]], name: str, key: Any) -> Any:
        """Return the reply to a question that is the same in every row."""
        (reply,) = self.reader.ask(read, name, [key])
        if isinstance(reply, ModelError):
            raise Disbanded
        return reply

    def _follow(self, replies: list[Any]) -> Any:
        """Return the commonest reply, and keep only the rows that gave it."""
        if replies[0] is not LOOSE and replies.count(replies[0]) == len(replies):
            return replies[0]
        groups = defaultdict(list)
        for place, reply in enumerate(replies):
            groups[reply].append(place)
        groups.pop(LOOSE, None)
        commonest = max(groups, key=lambda reply: len(groups[reply]), default=None)
        kept = groups.pop(commonest, [])
        self.parted += [self.rows[places] for places in groups.values() if len(places) >= SMALLEST]
        self._keep(kept)
        return commonest

    def _keep(self, places: Any) -> None:
        self.rows = self.rows[places]
        if len(self.rows) < SMALLEST:
            raise Disbanded

    def _refers(self, variable: str, evidence: Evidence) -> bool:
        return isinstance(evidence, State) and bool(self.theory.variables[variable].entity_type)

    def _entities(self, name: str | None) -> list[Any]:
        """Return what a name stands for in each row."""
        known = self.symbols.get(name or "")
        return [name] * len(self.rows) if known is None else known[self.rows].tolist()

    def _patterns(self, pattern: Pattern) -> list[Any]:
        return list(zip(*map(self._entities, pattern), strict=True))

    def _spread(self, values: Sequence[Any]) -> NDArray[Any]:
        """Return the values of the present rows in an array that their numbers index."""
        spread = np.empty(self.size, object)
        spread[self.rows] = np.fromiter(values, object, len(values))
        return spread


def _sound(replies: list[Any]) -> list[Any]:
    return [LOOSE if isinstance(reply, ModelError) else reply for reply in replies]


def _filled(pattern: Pattern, values: Iterable[str]) -> Arguments:
    rest = iter(values)
    return tuple([name or next(rest) for name in pattern])
