"""The user's own ontology inside a PR-OWL 2 file: its classes are types, and its assertions entities and findings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode, Triple

from fmebn.errors import Location, Problem
from fmebn.ontology.evidence import BOOLEAN, State
from fmebn.ontology.names import Atom
from fmebn.ontology.prowl.individuals import natural
from fmebn.ontology.prowl.outline import ABSURD, Outline, OutlineResident
from fmebn.ontology.prowl.own_ontology import OwnOntology
from fmebn.ontology.rdf.decoding import TRUTHS
from fmebn.ontology.rdf.terms import local_name, split_iri
from fmebn.ontology.rdf.vocabulary import EXPORT, OWL, RDF
from fmebn.ontology.statements import Finding


class Role(NamedTuple):
    """An argument is the subject, or else the object, of the assertions of a property."""

    property: str
    is_subject: bool


class Mapping(NamedTuple):
    resident: OutlineResident
    property: str
    roles: tuple[Role | None, ...]


class Claim(NamedTuple):
    """What the assertions `said` say of a variable at these individuals."""

    arguments: Sequence[Any]
    outcome: Any
    said: Sequence[tuple[Any, Any, Any]]


class Assertions:
    def __init__(self, triples: Sequence[Triple], theory: Any, types: Iterable[str]) -> None:
        self.ontology = ontology = OwnOntology(triples)
        self.classes = {local_name(kind): kind for kind in (*ontology.roots, *map(ontology.term, sorted(types)))}
        self.members = {name: ontology.members(kind) for name, kind in sorted(self.classes.items())}
        individuals = list(dict.fromkeys(each for members in self.members.values() for each in members))
        owned = individuals or [kind for kind in self.classes.values() if kind != OWL.Thing] or [theory]
        self.namespace = Counter(split_iri(each.value)[0] for each in owned).most_common(1)[0][0]
        self.foreign = {each for each in individuals if not self._is_local(each)}
        self.names = self._entity_names(individuals)
        self.used: set[tuple[Any, Any, Any]] = set()
        self.warnings: list[Problem] = []

    def complete(self, outline: Outline, mappings: Sequence[Mapping]) -> Outline:
        """Add the types, entities and findings, and keep the triples that say more than those."""
        findings = [finding for mapping in mappings for finding in self._findings(mapping, outline)]
        supertypes = self._supertypes()
        entities = {}
        for name, members in self.members.items():
            narrower = {each for below, above in supertypes.items() if above == name for each in self.members[below]}
            entities[name] = sorted((self.names[each] for each in members if each not in narrower), key=natural)
            self.used.update((each, RDF.type, self.classes[name]) for each in members)
        triples = self.ontology.without(self.used)
        return outline._replace(
            supertypes=supertypes,
            entities=entities,
            namespace=self.namespace if self.namespace.endswith(("#", "/")) else "",
            type_links=self._type_links(),
            variable_links=self._variable_links(outline, mappings, triples),
            findings=tuple(findings),
            triples=triples,
            warnings=tuple(self.warnings),
        )

    def _is_local(self, term: Any) -> bool:
        return split_iri(term.value)[0] == self.namespace

    def _entity_names(self, individuals: Sequence[Any]) -> dict[Any, str]:
        """An individual of another namespace goes by its local name too, unless that would be taken for another's."""
        uses = Counter(map(local_name, individuals))
        seen = {each for name, kind in self.classes.items() if self._is_local(kind) for each in self.members[name]}
        return {
            each: str(each)
            if each in self.foreign and (each in seen or uses[local_name(each)] > 1)
            else local_name(each)
            for each in individuals
        }

    def _supertypes(self) -> dict[str, str]:
        """Give each type the narrowest one above it. Of equivalent types, the first by name is on top."""
        above = {
            name: {other for other, wider in self.classes.items() if wider in self.ontology.superclasses(kind)} - {name}
            for name, kind in self.classes.items()
        }
        return {
            name: max(
                (other for other in sorted(above[name]) if name not in above[other] or other < name),
                key=lambda other: len(above[other]),
                default="",
            )
            for name in self.members
        }

    def _type_links(self) -> dict[str, str]:
        return {
            name: str(kind)
            for name, kind in self.classes.items()
            if not self._is_local(kind) and kind != OWL.Thing and self.foreign.isdisjoint(self.members[name])
        }

    def _variable_links(self, outline: Outline, mappings: Sequence[Mapping], kept: Sequence[Triple]) -> dict[str, str]:
        """Link a variable of one argument to its property, so that assertions loaded later are findings as well.

        Assertions that were not taken for findings must not become findings in that way, nor by a shared name.
        """
        asserted = {triple.predicate.value for triple in kept}
        residents = [resident for fragment in outline.fragments for resident in fragment.residents]
        uses = Counter([each.property for each in mappings] + [self.namespace + each.name for each in residents])
        links = {each.name: f"{each.name}_finding" for each in residents if self.namespace + each.name in asserted}
        for resident, iri, roles in mappings:
            direct = len(roles) == 1 and not (roles[0] and not roles[0].is_subject)
            if (
                direct
                and uses[iri] == 1
                and not self.foreign
                and (term := self.ontology.term(iri)).value not in asserted
            ):
                links[resident.name] = local_name(term) if self._is_local(term) else str(term)
        return {name: link for name, link in links.items() if name != link}

    def _findings(self, mapping: Mapping, outline: Outline) -> Iterator[Finding]:
        resident = mapping.resident
        home = next(fragment for fragment in outline.fragments if resident in fragment.residents)
        if len(set(resident.arguments)) < len(resident.arguments):
            return
        ranges = [set(self.members.get(home.variables.get(name, ""), ())) for name in resident.arguments]
        values = set(self.members.get(resident.entity_type, ()))
        stated: dict[Atom, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
        for claim in self._claims(mapping):
            if isinstance(claim.outcome, Literal):
                state = str(TRUTHS.get(claim.outcome.value.lower(), claim.outcome.value))
                state = state.lower() if state in ("True", "False") else state
            else:
                state = self.names[claim.outcome] if claim.outcome in values else local_name(claim.outcome)
                state = outline.spellings.get(state, state) if resident.states else state
            typed = all(each in members for each, members in zip(claim.arguments, ranges, strict=True))
            if typed and (claim.outcome in values or state in resident.states):
                stated[Atom(resident.name, tuple(self.names[each] for each in claim.arguments))][state].append(claim)
            else:
                said = f"{resident.name}({', '.join(map(local_name, claim.arguments))}) = {state}"
                self._warn(f"{said} is asserted, but is no finding: it has the wrong types, or no such state", resident)
        for atom, states in sorted(stated.items(), key=lambda pair: natural(str(pair[0]))):
            if len(states) > 1:
                self._warn(f"{atom} is asserted to be {' and '.join(sorted(states))}, so it has no finding", resident)
                continue
            ((state, claims),) = states.items()
            self.used.update(triple for claim in claims for triple in claim.said)
            yield Finding(atom.variable, atom.arguments, State(state), at=Location(outline.source))

    def _warn(self, message: str, resident: OutlineResident) -> None:
        self.warnings.append(Problem(message, resident.at, fatal=False))

    def _claims(self, mapping: Mapping) -> Iterator[Claim]:
        ontology, roles = self.ontology, mapping.roles
        predicate = ontology.term(mapping.property)
        boolean = set(mapping.resident.states) - {ABSURD} == set(BOOLEAN)
        assertions = [(subject, predicate, term) for subject, term in ontology.entailed.pairs(predicate)]
        direct = all(role is None or ontology.term(role.property) == predicate for role in roles)
        swapped = any(role and role.is_subject == bool(place) for place, role in enumerate(roles))
        order = -1 if swapped else 1
        if not roles:
            yield from (Claim((), each[2], [each]) for each in assertions if each[0] == EXPORT.world)
        elif len(roles) == 1 and direct:
            yield from (Claim([each[::2][::order][0]], each[::2][::order][1], [each]) for each in assertions)
        elif len(roles) == 2 and boolean and direct:
            yield from (Claim(each[::2][::order], Literal(True), [each]) for each in assertions)
            yield from (Claim(pair[::order], Literal(False), said) for pair, said in ontology.denials(predicate))
        elif all(roles):
            ties = [(ontology.term(role.property), role.is_subject) for role in roles if role]
            yield from self._linked_claims(ties, predicate, boolean)

    def _linked_claims(self, ties: Sequence[tuple[NamedNode, bool]], predicate: Any, boolean: bool) -> Iterator[Claim]:
        """One individual links the arguments and the value. With no value, it says that a Boolean node is true."""
        index = self.ontology.entailed
        links = dict.fromkeys(pair[ties[0][1]] for pair in index.pairs(ties[0][0]))
        for link in links:
            ends = [index.subjects(tie, link) if inward else index.objects(link, tie) for tie, inward in ties]
            outcomes = [each for each in index.objects(link, predicate) if not boolean or isinstance(each, Literal)]
            for *arguments, outcome in product(*ends, outcomes or [Literal(True)] * boolean):
                said = [
                    (each, tie, link) if inward else (link, tie, each)
                    for each, (tie, inward) in zip(arguments, ties, strict=True)
                ]
                yield Claim(arguments, outcome, [*said, (link, predicate, outcome)])
