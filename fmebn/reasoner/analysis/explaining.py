"""Builds an explanation, by asking one question again with findings withdrawn."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import permutations
from typing import TypeVar

from fmebn.errors import ModelError, QueryError, TooLarge, listing
from fmebn.progress import report
from fmebn.reasoner.analysis.conflict import conflict
from fmebn.reasoner.analysis.explanation import (
    Effect,
    ExplainedAway,
    Explanation,
    Fuzzification,
    Idle,
    NodeReport,
    Numbers,
    RowTrace,
)
from fmebn.reasoner.analysis.information import value_of_information
from fmebn.reasoner.analysis.maximising import bel_star, most_probable
from fmebn.reasoner.analysis.sensitivity import SPREAD, Sensitivity, focus, network_sensitivity
from fmebn.reasoner.analysis.withdrawal import withdrawals
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.inference.case import Case

T = TypeVar("T")

UNANSWERABLE = (TooLarge, QueryError, ModelError)
NOISE = 1e-12
RIVALS = 6
"""Explaining away is looked for among this many of the strongest findings."""
WEAKENED, NOTICEABLE = 0.7, 0.02
"""A finding is explained away if its change shrinks to this share or less, and by at least this much."""
REPEATED_NODES, FEWEST_REPEATS = 100_000, 20
"""Findings that cannot share a batch are withdrawn one by one, until so many nodes have been worked through."""
UNCONNECTED = "no open path leads from it to the query"


class Inquiry:
    """One question about a plain network. Findings go by the names of their variables."""

    def __init__(self, case: Case, target: int) -> None:
        self.case, self.target, self.name = case, target, case.names[target]

    @cached_property
    def findings(self) -> dict[str, str]:
        """The wording of each finding that may bear on the answer."""
        case, parts = self.case, self.case.parts([self.target])
        inner = [node for node, label in parts.items() if label == parts[self.target]]
        reached = set(inner).union(*(case.layout.parents[node] for node in inner))
        return {case.names[node]: case.said(node) for node in case.findings if node in reached}

    def is_local(self, name: str) -> bool:
        """Tell whether `case` still holds all that matters once this finding is withdrawn."""
        return True

    def without(self, names: Collection[str]) -> Case:
        return self.case.without({self.case.numbers[name] for name in names})

    def only(self, names: Collection[str]) -> Case:
        return self.case.only([self.case.numbers[name] for name in names])

    def with_ancestors(self) -> Case:
        """Return the findings that reach the query, in a network that holds all their ancestors."""
        return self.case

    def value_of_information(self) -> dict[str, float]:
        return value_of_information(self.case, self.target, range(len(self.case.names)))

    def sensitivity(self, state: str | None, spread: float) -> Sensitivity:
        return network_sensitivity(self.case, self.target, state, spread)

    def unreached(self) -> Iterator[tuple[str, str, str]]:
        """Yield the name and wording of findings that do not reach the query, and why."""
        case, observed = self.case, self.case.evidence.observed
        parts = case.parts([self.target])
        touched: dict[int, set[int]] = {node: {parts[node]} for node in observed}
        for node, label in parts.items():
            for parent in observed.keys() & set(case.layout.parents[node]):
                touched[parent].add(label)
        blockers = [node for node, labels in touched.items() if parts[self.target] in labels]
        for node in case.findings:
            if case.names[node] not in self.findings:
                own = touched.get(node, {parts[node]})
                between = [case.said(each) for each in blockers if not own.isdisjoint(touched[each])]
                yield case.names[node], case.said(node), blocked(between) if between else UNCONNECTED

    def source(self, name: str) -> str:
        """Say where a finding was written, if that is known."""
        return ""

    def node(self, number: int, belief: Belief) -> NodeReport:
        parents = tuple(self.case.names[parent] for parent in self.case.layout.parents[number])
        return NodeReport(belief, parents, self.said(number))

    def said(self, number: int) -> str:
        return self.case.said(number) if any(number in kind for kind in self.case.evidence) else ""

    def fuzzifications(self) -> Iterator[Fuzzification]:
        yield from ()

    def traces(self, beliefs: Sequence[Belief]) -> Iterator[RowTrace]:
        yield from ()

    def posterior(self, case: Case, *, exact: bool = True, seed: int = 0) -> Belief:
        return case.beliefs([case.numbers[self.name]], exact=exact, seed=seed)[0]


def blocked(findings: Sequence[str]) -> str:
    return f"its path to the query is blocked by {listing(findings, 3)}"


def explain(
    inquiry: Inquiry,
    state: str | None = None,
    *,
    maximise: bool = False,
    sensitivity: bool = False,
    exact: bool = False,
    seed: int = 0,
) -> Explanation:
    """Explain the posterior of a state, by default the most probable. An approximate one gets no diagnostics."""
    case, notes = inquiry.case, []
    after = inquiry.posterior(case, exact=exact, seed=seed)
    state = focus(after, state)

    def attempt(part: str, work: Callable[[], T], *, sampled: bool = False) -> T | None:
        if after.exact or sampled:
            try:
                return work()
            except UNANSWERABLE as error:
                notes.append(f"{part} is left out: {error}")
        return None

    before = attempt("The prior", lambda: inquiry.posterior(inquiry.only(()), exact=exact, seed=seed), sampled=True)
    nodes = range(len(case.names))
    beliefs = attempt("The network", lambda: case.beliefs(nodes, exact=exact, seed=seed), sampled=True) or []
    without = _withdrawn(inquiry) if after.exact else {}
    effects, idle = _effects(inquiry, without, after, state)
    idle += [Idle(name, text, inquiry.source(name), reason) for name, text, reason in inquiry.unreached()]
    if not after.exact:
        notes.append("Effects and diagnostics are left out: they need exact inference, which is past the budget.")
    elif missing := len(inquiry.findings) - len(without):
        notes.append(f"{missing:,} findings were not withdrawn: that is too costly, or leaves the query unanswerable.")
    return Explanation(
        atom=inquiry.name,
        state=state,
        before=before,
        after=after,
        effects=tuple(effects),
        explained_away=tuple(
            attempt("Explaining away", lambda: _explained_away(inquiry, effects, before, state)) or ()
        ),
        idle=tuple(idle),
        fuzzifications=tuple(inquiry.fuzzifications()),
        traces=tuple(inquiry.traces(beliefs)) if beliefs else (),
        nodes=tuple(inquiry.node(number, belief) for number, belief in enumerate(beliefs)),
        conflict=attempt("The conflict measure", lambda: conflict(inquiry.with_ancestors())),
        most_probable=attempt("The most probable explanation", lambda: most_probable(case)),
        information=attempt("The value of information", inquiry.value_of_information) or {},
        bel_star=bel_star(case, inquiry.target) if maximise else None,
        sensitivity=inquiry.sensitivity(state, SPREAD) if sensitivity else None,
        notes=tuple(notes),
    )


def _withdrawn(inquiry: Inquiry) -> dict[str, Numbers]:
    """Return the posterior without each finding, as far as that can be had."""
    case = inquiry.case
    local = [] if case.fixed or case.mixtures else [case.numbers[n] for n in inquiry.findings if inquiry.is_local(n)]
    found = {
        case.names[node]: dict(zip(case.states[inquiry.target], posterior.tolist(), strict=True))
        for node, posterior in withdrawals(case, inquiry.target, local)
    }
    rest = [name for name in inquiry.findings if name not in found]
    del rest[max(FEWEST_REPEATS, REPEATED_NODES // len(case.names)) :]
    for done, name in enumerate(rest):
        report("Withdrawing findings", done, len(rest))
        with suppress(*UNANSWERABLE):
            found[name] = dict(inquiry.posterior(inquiry.without([name])))
    return found


def _effects(
    inquiry: Inquiry, without: Mapping[str, Numbers], after: Belief, state: str
) -> tuple[list[Effect], list[Idle]]:
    effects, idle = [], []
    for name, text in inquiry.findings.items():
        other = without.get(name)
        if other is None or any(abs(other[each] - after[each]) > NOISE for each in after):
            effects.append(
                Effect(name, text, inquiry.source(name), other, after[state] - other[state] if other else None)
            )
            continue
        idle.append(Idle(name, text, inquiry.source(name), _why_idle(inquiry, name)))
    return sorted(effects, key=lambda each: -round(abs(each.change or 0), 12)), idle


def _why_idle(inquiry: Inquiry, name: str) -> str:
    observed, weights = inquiry.case.evidence
    if inquiry.target in observed and name != inquiry.name:
        return "the query has a crisp finding of its own"
    if len(set(weights.get(inquiry.case.numbers.get(name, -1), ()))) == 1:
        return "it weighs all states alike"
    return "given the other findings, the tables make it irrelevant"


def _explained_away(
    inquiry: Inquiry, effects: Sequence[Effect], before: Belief | None, state: str
) -> list[ExplainedAway]:
    """Find the findings that say something by themselves, and that an opposing finding weakens most."""
    strongest: dict[str, ExplainedAway] = {}
    for weak, rival in permutations(effects[:RIVALS], 2):
        if not (before and weak.change and rival.change and rival.without and weak.change * rival.change < 0):
            continue
        otherwise = rival.without[state] - inquiry.posterior(inquiry.without([weak.atom, rival.atom]))[state]
        weakened = 0 < weak.change / (otherwise or -weak.change) <= WEAKENED
        to_beat = strongest[weak.atom].otherwise if weak.atom in strongest else abs(weak.change) + NOTICEABLE
        if weakened and abs(otherwise) > abs(to_beat):
            alone = inquiry.posterior(inquiry.only([weak.atom]))[state] - before[state]
            if alone * weak.change > 0 and abs(alone) > NOTICEABLE:
                strongest[weak.atom] = ExplainedAway(weak.finding, rival.finding, weak.change, otherwise)
    return list(strongest.values())
