"""Answers a query together with as much of its network as a window can show."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from fmebn.errors import Cancelled, FmebnError
from fmebn.knowledge_base import KnowledgeBase
from fmebn.ontology.names import Atom
from fmebn.ontology.theory import Theory
from fmebn.pictures.svg import neighbourhood
from fmebn.reasoner.answers import Answers
from fmebn.reasoner.grounding.ssfbn import SSFBN, GroundNode

MOST_CARDS = 40
"""A larger network is shown as the neighbourhood of the query."""
MOST_WITH_SPARES = 16
"""Variables that the answer does not need are added, to take findings, until there are this many."""
MOST_STATES, MOST_BINDINGS = 10, 6
MOST_STEPS = 2_000


class Card(NamedTuple):
    """A node with its first bindings and its likeliest states, of which `hidden` counts the others.

    A `spare` one is not part of the SSFBN.
    """

    node: GroundNode
    belief: Mapping[str, float]
    hidden: int
    target: bool
    spare: bool
    hidden_bindings: int


class Outcome(NamedTuple):
    """`size` counts the SSFBN's nodes, and `arcs` join places in `cards`. An exact outcome has no `approximation`."""

    targets: tuple[Atom, ...]
    size: int
    cards: list[Card]
    arcs: list[tuple[int, int]]
    approximation: str

    @property
    def answers(self) -> list[Card]:
        return [card for card in self.cards if card.target]

    def card(self, name: str) -> Card | None:
        return next((card for card in self.cards if str(card.node.atom) == name), None)

    @property
    def caption(self) -> str:
        total, shown = self.size, sum(not card.spare for card in self.cards)
        size = f"SSFBN of {total:,} node{'s' * (total != 1)}"
        return size if shown == total else f"{size}; the {shown} nearest to the query are shown"


class Timeline(NamedTuple):
    """The belief in each state of one variable at every step of an ordered type. `now` is the step asked about."""

    title: str
    steps: Sequence[str]
    series: dict[str, list[float]]
    now: int
    approximation: str


def answered(kb: KnowledgeBase, queries: Sequence[str], shown: Sequence[GroundNode] = ()) -> Outcome:
    """Answer the queries. The nodes that were `shown` before stay as they were, so that the picture keeps still."""
    answers = kb.query(list(queries))
    network = answers.network
    targets = [network.numbers[atom] for atom in network.targets]
    near = [network.atoms[n] for n in neighbourhood(targets, network.arcs, max(MOST_CARDS, len(targets)))]
    spares = _spares(kb.theory, network)[: max(MOST_WITH_SPARES - len(near), 0)]
    before = {node.atom: node for node in shown}
    atoms = list(dict.fromkeys([*(before if len({*before, *near}) <= MOST_CARDS else ()), *near, *spares]))
    try:
        wide = kb.query(atoms)
    except Cancelled:
        raise
    except FmebnError:  # A variable that the query does not need has no answer, which must not hide the one that has.
        atoms, wide = near, kb.query(near)
    place = {atom: number for number, atom in enumerate(atoms)}
    cards = []
    for atom in atoms:
        belief = (answers if atom in network.targets else wide)[str(atom)]
        kept = likeliest(belief)
        node = wide.network.node(wide.network.numbers[atom])
        if node.on_edge and atom in before:  # Its finding hides its parents from the query, but they are still there.
            node = node._replace(parents=before[atom].parents)
        node, more = node._replace(bindings=node.bindings[:MOST_BINDINGS]), len(node.bindings[MOST_BINDINGS:])
        is_target, is_spare = atom in network.targets, atom not in network.numbers
        cards.append(Card(node, kept, len(belief) - len(kept), is_target, is_spare, more))
    arcs = [(place[each], number) for number, card in enumerate(cards) for each in card.node.parents if each in place]
    return Outcome(network.targets, len(network), cards, arcs, approximation_of(answers) or approximation_of(wide))


def approximation_of(answers: Answers) -> str:
    return str(answers.approximation or "")


def likeliest(belief: Mapping[str, float]) -> dict[str, float]:
    kept = set(nlargest(MOST_STATES, belief, key=belief.__getitem__))
    return {state: probability for state, probability in belief.items() if state in kept}


def _spares(theory: Theory, network: SSFBN) -> list[Atom]:
    """Return the variables below the network's, nearest first, at the entities that the query names."""
    names = list(dict.fromkeys(atom.variable for atom in (*network.targets, *network.atoms)))
    for name in names:
        names += [
            child
            for child, resident in theory.variables.items()
            if child not in names and any(parent.variable == name for parent in resident.parents)
        ]
    target = network.targets[0]
    entity = dict(zip(theory.signatures[target.variable], target.arguments, strict=True))
    observed = {atom.variable for atom in network.atoms}
    return [
        Atom(name, tuple(entity[kind] for kind in kinds))
        for name in names
        if name not in observed and len(set(kinds := theory.signatures[name]) & set(entity)) == len(kinds)
    ]


def time_argument(theory: Theory, atom: Atom) -> int | None:
    """Return the place of an atom's first argument of an ordered type."""
    kinds: Iterable[str] = theory.signatures.get(atom.variable, ())
    return next((place for place, kind in enumerate(kinds) if theory.type_named[kind].ordered), None)


def over_time(kb: KnowledgeBase, atom: Atom) -> Timeline | None:
    """Ask about every step, or as many around the atom's own as can be plotted."""
    if (place := time_argument(kb.theory, atom)) is None:
        return None
    kind = kb.theory.signatures[atom.variable][place]
    order = kb.entities(kind)
    start = max(0, min(order.index(atom.arguments[place]) - MOST_STEPS // 2, len(order) - MOST_STEPS))
    steps = order[start : start + MOST_STEPS]

    def at(step: str) -> Atom:
        return atom._replace(arguments=(*atom.arguments[:place], step, *atom.arguments[place + 1 :]))

    answers = kb.query([at(step) for step in steps])
    series = {state: [each[state] for each in answers.values()] for state in likeliest(answers[str(atom)])}
    return Timeline(str(at(kind)), steps, series, steps.index(atom.arguments[place]), approximation_of(answers))
