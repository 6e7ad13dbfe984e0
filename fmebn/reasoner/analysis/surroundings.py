"""What lies just outside a ground network: variables that could be observed, and findings that do not reach it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, product

from fmebn.ontology.distributions import Unusable
from fmebn.ontology.expressions import free_variables
from fmebn.ontology.facts import Pattern
from fmebn.ontology.names import Atom, written
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.theory import Fragment
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.grounding.situation import Situation
from fmebn.reasoner.grounding.ssfbn import SSFBN

DESCENDANTS = 500
"""The unobserved variables outside a network whose value of information is worked out, nearest first."""
ENTITIES, FINDINGS = 50, 100
"""A store may be vast, so findings outside a network are sought among this many entities of a type, up to this many."""


def unobserved_descendants(grounder: Grounder, situation: Situation, network: SSFBN) -> list[Atom]:
    """Return variables outside the network whose observation might bear on it."""
    crisp = network.evidence.observed
    wave = [atom for atom, number in network.numbers.items() if number not in crisp]
    found: dict[Atom, None] = {}
    while wave and len(found) < DESCENDANTS:
        fresh = (each for each in _children(grounder, situation, wave) if each not in network.numbers)
        wave = list(dict.fromkeys(islice((each for each in fresh if each not in found), DESCENDANTS - len(found))))
        found.update(dict.fromkeys(wave))
    return [atom for atom in found if situation.findings(atom.variable, [atom.arguments])[0] is None]


def _children(grounder: Grounder, situation: Situation, atoms: Iterable[Atom]) -> Iterator[Atom]:
    patterns: dict[str, list[Pattern]] = defaultdict(list)
    for variable, arguments in atoms:
        patterns[variable].append(arguments)
    for variable, own in patterns.items():
        for arc in grounder.arcs.leaving.get(variable, ()):
            kinds = situation.theory.signatures[arc.child.name]
            for pattern in () if arc.child.find(Unusable) else arc.follow(situation, own, exact=True):
                choices = [
                    situation.members(kind, DESCENDANTS) if entity is None else _if_member(situation, kind, entity)
                    for kind, entity in zip(kinds, pattern, strict=True)
                ]
                yield from (Atom(arc.child.name, arguments) for arguments in product(*choices))


def _if_member(situation: Situation, kind: str, entity: str) -> list[str]:
    return [entity] if situation.memberships(kind, [entity])[0] else []


def nearby_findings(situation: Situation, network: SSFBN) -> Iterator[Atom]:
    """Yield atoms outside the network that have findings: first those on its own entities, then those on others."""
    theory = situation.theory
    own: dict[str, dict[str, None]] = defaultdict(dict)
    for atom in network.atoms:
        for kind, entity in zip(theory.signatures[atom.variable], atom.arguments, strict=True):
            own[kind][entity] = None
    for entities in (own.__getitem__, lambda kind: situation.members(kind, ENTITIES)):
        for variable in filter(situation.has_findings, theory.variables):
            kinds = theory.signatures[variable]
            firsts = [(each,) for each in islice(entities(kinds[0]), ENTITIES)] if kinds else [()]
            for first in firsts:
                for arguments in situation.matching(variable, [(*first, *[None] * len(kinds[1:]))])[0]:
                    if (atom := Atom(variable, arguments)) not in network.numbers:
                        yield atom


def failed_context(grounder: Grounder, situation: Situation, network: SSFBN, atom: Atom) -> str | None:
    """Say so if a finding is cut off from the network by an entity's type, or by a context that does not hold."""
    theory = situation.theory
    for kind, entity in zip(theory.signatures[atom.variable], atom.arguments, strict=True):
        if not _if_member(situation, kind, entity):
            return f"{written(entity)} is not a known {kind}"
    home = theory.homes[atom.variable]
    if home.context and grounder.families.of(situation, atom.variable, [atom.arguments], {})[0].shape.members is None:
        return f"{_context(home)} does not hold for it, so it depends on nothing"
    for arc in grounder.arcs.leaving.get(atom.variable, ()):
        child = next((each for each in network.atoms[: len(network.families)] if each.variable == arc.child.name), None)
        loose = {name for each in arc.arguments for name in free_variables(each)} - set(arc.child.arguments)
        if child and loose and arc.fragment.context:
            return f"{_context(arc.fragment)} does not tie it to {child}"
    return None


def _context(fragment: Fragment) -> str:
    return f"the context of {fragment.name} ({', '.join(map(expression_text, fragment.context))})"
