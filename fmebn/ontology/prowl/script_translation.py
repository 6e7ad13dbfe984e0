"""Gives a distribution script its meaning in the one model.

A script's comparison stands for every ground parent of that name whose ordinary variables meet the clause's
names. Here each choice of parent becomes an aggregate of its own, and one that can only be single, a plain test.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product

from fmebn.errors import ModelError, Problem, unknown
from fmebn.ontology.distributions import Branch, Cases, Distribution, Entry, Row, Unusable
from fmebn.ontology.evaluation import Evaluation
from fmebn.ontology.evidence import Domain, State
from fmebn.ontology.expressions import (
    Aggregate,
    Arithmetic,
    Earlier,
    Entity,
    Expression,
    Group,
    Is,
    Not,
    Number,
    Ordinary,
    Refers,
    Same,
    Truth,
    all_of,
    any_of,
    free_variables,
)
from fmebn.ontology.prowl.outline import ABSURD, WORLD
from fmebn.ontology.prowl.scripts import Block, Cardinality, Clause, Node, Operation, Reference, Test, parse_script
from fmebn.ontology.text.lines import resolve
from fmebn.ontology.theory import Fragment, Parent, Resident
from fmebn.rows import TOLERANCE, row_fault

MOST_PARTS = 10_000
"""Locals are written out where they are used, which must not explode; nor may the choices of parents."""

Choice = Mapping[Reference, Parent | None]


@dataclass
class ScriptTranslator:
    """`states` holds every variable's states; one whose states are entities has none."""

    fragment: Fragment
    resident: Resident
    states: Mapping[str, tuple[str, ...]]
    warnings: list[Problem] = field(default_factory=list)

    def translate(self, script: str, spellings: Mapping[str, str]) -> Distribution | None:
        try:
            block = parse_script(script, spellings)
            return self._block(block, {}, {}) if block != Block((), None) else None
        except ModelError as error:
            return Unusable(str(error))

    def _warn(self, message: str) -> None:
        self.warnings.append(Problem(message, self.resident.at, fatal=False))

    def _block(
        self, block: Block, locals_: Mapping[str, Expression], taken: Mapping[tuple[str, ...], Clause]
    ) -> Distribution:
        states = self.states[self.resident.name]
        known, entries = dict(locals_), {}
        try:
            for name, node in block.assignments:
                quantity = self._quantity(node, known, taken)
                state = resolve(name, states)
                if block.inner or (state not in states if states else state == ABSURD):
                    known[name.casefold()] = quantity
                elif state not in entries:
                    entries[state], known[name.casefold()] = Entry(state, quantity), Earlier(state)
        except ModelError as error:
            return Unusable(str(error))
        if block.inner is None:
            used = {part.casefold() for _, node in block.assignments for part in _leaves(node) if isinstance(part, str)}
            for name, _ in block.assignments:
                if name.casefold() not in (ABSURD, *used) and resolve(name, states) not in entries:
                    self._warn(f"in the script: {unknown(f'state of {self.resident.name}', name, states)}")
            return self._row(tuple(entries.values()))
        branches = []
        for clause in block.inner.clauses:
            condition = self._clause(clause)
            then = self._block(clause.block, known, {**taken, clause.names: clause})
            dead = f"no parent fits 'if {clause.quantifier} {'.'.join(clause.names)} have'"
            branches.append(Branch(condition, then, remark=dead if condition == Truth(False) else ""))
        return Cases(tuple(branches), self._block(block.inner.otherwise, known, taken))

    def _row(self, entries: tuple[Entry, ...]) -> Distribution:
        """Unlisted states share the remainder, and a sum above 1 is normalised; say so only where it matters."""
        states = self.states[self.resident.name] or (*(entry.state for entry in entries), "")
        if self.states[self.resident.name] and not any(entry.find(Earlier) for entry in entries):
            entries = tuple(sorted(entries, key=lambda entry: states.index(entry.state)))
        row = Row(entries, rest=len(entries) < len(states))
        if row.find(Aggregate):
            return replace(row, proportional=True)
        numbers = Evaluation(Domain(self.resident.name, states)).row(row)
        if numbers.min() >= 0 and 1 + TOLERANCE < numbers.sum() < float("inf"):
            return replace(row, rest=False, proportional=True)
        if found := row_fault(numbers):
            return Unusable(f"a block of its script {found[1]}")
        return row

    def _quantity(
        self, node: Node, known: Mapping[str, Expression], taken: Mapping[tuple[str, ...], Clause]
    ) -> Expression:
        match node:
            case float():
                return Number(node)
            case str():
                if node.casefold() not in known:
                    raise ModelError(f"its script uses {node} before giving it a value")
                if next(islice(known[node.casefold()].walk(), MOST_PARTS, None), None):
                    raise ModelError(f"{node}, in its script, has more than {MOST_PARTS:,} parts")
                return known[node.casefold()]
            case Operation(operator, operands):
                return Arithmetic(operator, tuple(self._quantity(each, known, taken) for each in operands))
            case Cardinality(()):
                counts = [self._aggregate("count", [parent], self._exists(parent)) for parent in self.resident.parents]
            case Cardinality(names) if names in taken:
                counts = [self._aggregate("count", *each) for each in self._choices(taken[names])]
            case _:
                counts = []
        return Arithmetic("+", tuple(counts)) if len(counts) > 1 else counts[0] if counts else Number(0.0)

    def _exists(self, parent: Parent) -> Expression:
        states = self.states[parent.variable]
        return any_of(Is(parent.label, State(state)) for state in states) if parent.looks_back else Truth(True)

    def _clause(self, clause: Clause) -> Expression:
        parts = [self._aggregate(clause.quantifier, *each) for each in self._choices(clause)]
        return any_of(parts) if clause.quantifier == "any" else all_of(parts)

    def _choices(self, clause: Clause) -> Iterator[tuple[list[Parent | Ordinary], Expression]]:
        """Yield each way to choose a parent for every comparison, with the condition that results."""
        sides = list(
            dict.fromkeys(side for test in _leaves(clause.condition) if isinstance(test, Test) for side in test)
        )
        options = [self._candidates(side, clause.names) or [None] for side in sides]
        for count, chosen in enumerate(product(*options)):
            if count >= MOST_PARTS:
                raise ModelError(f"a condition of its script stands for more than {MOST_PARTS:,} others")
            ranging = [
                parent or Ordinary(side.name)
                for side, parent in zip(sides, chosen, strict=True)
                if parent or side.name in self.fragment.types
            ]
            yield ranging, self._condition(clause.condition, dict(zip(sides, chosen, strict=True)))

    def _candidates(self, side: Reference, names: tuple[str, ...]) -> list[Parent | None]:
        found: list[Parent | None] = []
        for parent in self.resident.parents:
            own = tuple(free_variables(parent))
            # In the file, a parent at the previous step has a variable of its own for that step.
            steps = {
                name
                for name, kind in self.fragment.types.items()
                for a in parent.arguments
                if isinstance(a, Ordinary) and a.previous and kind == self.fragment.types[a.name]
            }
            meets = {name.casefold() for name in (*(own or [WORLD]), *steps)} & {name.casefold() for name in names}
            as_written = side.arguments in (None, own) or steps
            if parent.variable.casefold() == side.name.casefold() and meets and as_written:
                found.append(parent)
        return found

    def _condition(self, node: Node, choice: Choice) -> Expression:
        match node:
            case Operation("~", (operand,)):
                inner = self._condition(operand, choice)
                return Truth(not inner.holds) if isinstance(inner, Truth) else Not(inner)
            case Operation(operator, operands):
                return (all_of if operator == "&" else any_of)(self._condition(each, choice) for each in operands)
            case Test(left, right):
                return self._test(*((right, left) if choice[right] and not choice[left] else (left, right)), choice)
        raise TypeError(node)

    def _test(self, left: Reference, right: Reference, choice: Choice) -> Expression:
        parent, other, types = choice[left], choice[right], self.fragment.types
        if parent is None:
            if left.name not in types and right.name not in types:
                return Truth(False)
            return Same(*(Ordinary(side.name) if side.name in types else Entity(side.name) for side in (left, right)))
        states = self.states[parent.variable]
        state = (
            right.name.lower() if right.name.lower() in ("true", "false") and right.name not in states else right.name
        )
        if state in states:
            return Is(parent.label, State(state))
        if other and not states:
            raise ModelError("its script compares two parents whose states are entities")
        if other:
            shared = [state for state in states if state in self.states[other.variable]]
            return any_of(all_of([Is(parent.label, State(s)), Is(other.label, State(s))]) for s in shared)
        if not states:
            return (
                Refers(parent.label, Ordinary(right.name))
                if right.name in types
                else Is(parent.label, State(right.name))
            )
        self._warn(f"the script tests {parent.variable} = {right.name}, which is not one of its states")
        return Truth(False)

    def _aggregate(self, kind: str, ranging: list[Parent | Ordinary], condition: Expression) -> Expression:
        over = groups_over(self.fragment, self.resident, ranging)
        if kind != "count" and (not over or isinstance(condition, Truth)):
            return condition
        return Aggregate(kind, over, condition)


def groups_over(fragment: Fragment, resident: Resident, ranging: Iterable[Parent | Ordinary]) -> tuple[Group, ...]:
    """Return what a clause ranges over if it compares these parents and ordinary variables."""
    own = set(resident.arguments)
    single = fragment.determined_by(resident.arguments)
    sets = {frozenset(free_variables(each)) - (single if isinstance(each, Parent) else own) for each in ranging}
    widest = [names for names in sets if names and not any(names < other for other in sets)]
    return tuple(map(Group, sorted(tuple(name for name in fragment.types if name in names) for names in widest)))


def _leaves(node: Node) -> Iterator[Node]:
    if isinstance(node, Operation):
        for operand in node.operands:
            yield from _leaves(operand)
    else:
        yield node
