"""Turns an outline and its `.ubf` into a document.

A variable that cannot be translated becomes `Unusable`, so that the rest of the model still answers.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from fmebn.errors import Location, ModelError, Problem
from fmebn.ontology.checks.declarations import cycle_in
from fmebn.ontology.checks.formulas import Scope
from fmebn.ontology.checks.residents import check_resident
from fmebn.ontology.distributions import Unusable, last_else
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.expressions import (
    Entity,
    Expression,
    Known,
    Not,
    Ordinary,
    OrdinaryVariable,
    Quantified,
    Same,
    Takes,
    Truth,
    all_of,
    conjuncts,
    free_variables,
)
from fmebn.ontology.prowl.context_translation import ContextTranslator, with_known
from fmebn.ontology.prowl.mending import mended
from fmebn.ontology.prowl.outline import ABSURD, Call, Outline, OutlineFragment, OutlineResident
from fmebn.ontology.prowl.script_translation import ScriptTranslator
from fmebn.ontology.prowl.tabulation import tabulated
from fmebn.ontology.prowl.ubf import Ubf
from fmebn.ontology.statements import BASE, Document, Finding, Member, Order, Placement, Scenario, Statement
from fmebn.ontology.text.parser import default_namespace
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.text.printer import parent_text
from fmebn.ontology.theory import EntityType, Fragment, Parent, Resident, Theory


def translate(outline: Outline, ubf: Ubf) -> Document:
    return _Translator(mended(outline), ubf).document()


def _arranged(names: Sequence[str], order: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: order.index(name) if name in order else len(order))


class _Translator:
    def __init__(self, outline: Outline, ubf: Ubf) -> None:
        self.outline, self.ubf = outline, ubf
        self.at = Location(outline.source)
        self.warnings = list(outline.warnings)
        self.contexts: dict[str, list[Expression]] = {}
        self.residents = {resident.name: resident for fragment in outline.fragments for resident in fragment.residents}
        by_name = {fragment.name: fragment for fragment in outline.fragments}
        self.fragments = [by_name[name] for name in _arranged(list(by_name), list(ubf.nodes))]
        used = [kind for fragment in self.fragments for kind in fragment.variables.values()]
        used += [resident.entity_type for resident in self.residents.values() if resident.entity_type]
        self.bare = Theory(
            outline.name,
            outline.namespace or default_namespace(outline.name),
            types=tuple(map(self._entity_type, dict.fromkeys([*outline.supertypes, *used]))),
            fragments=tuple(map(self._signatures, self.fragments)),
            note=outline.note,
            at=self.at,
        )
        """The theory with signatures alone, against which each variable is translated and checked."""

    def document(self) -> Document:
        pairs = zip(self.fragments, self.bare.fragments, strict=True)
        parts = [(source, fragment) for source, bare in pairs for fragment in self._split(source, bare)]
        theory = self._acyclic(replace(self.bare, fragments=tuple(fragment for _, fragment in parts)))
        placements = tuple(each for source, fragment in parts for each in self._placements(source, fragment))
        statements = (*self._entities(), *filter(self._has_its_steps, self.outline.findings))
        scenarios = (Scenario(BASE, statements),) if statements else ()
        return Document(theory, scenarios, placements, self.outline.triples, tuple(dict.fromkeys(self.warnings)))

    def _acyclic(self, theory: Theory) -> Theory:
        """Give up one variable of each cycle."""
        while cycles := cycle_in(theory):
            reason, at, _ = cycles[0]
            guilty = next(resident for resident in theory.variables.values() if resident.at == at)
            given_up = replace(guilty, parents=(), distribution=Unusable(reason), initially=None)
            self.warnings.append(Problem(f"{guilty.name} cannot be used: {reason}", at, fatal=False))
            home = theory.homes[guilty.name]
            mended_home = replace(home, residents=tuple(given_up if r is guilty else r for r in home.residents))
            theory = replace(theory, fragments=tuple(mended_home if f is home else f for f in theory.fragments))
        return theory

    def _entity_type(self, name: str) -> EntityType:
        above, orders = self.outline.supertypes.get(name, ""), self.ubf.orders
        link = self.outline.type_links.get(name, "")
        return EntityType(name, link, "" if name in orders or above in orders else above, ordered=name in orders)

    def _entities(self) -> Iterator[Statement]:
        for kind, entities in self.outline.entities.items():
            if kind not in self.ubf.orders:
                yield from (Member(kind, entity, at=self.at) for entity in entities)
            elif order := tuple(dict.fromkeys(name for name in self.ubf.orders[kind] if name in entities)):
                yield Order(kind, order, at=self.at)

    def _has_its_steps(self, finding: Finding) -> bool:
        """Of an ordered type, only the entities that the `.ubf` lists are kept."""
        pairs = zip(self.bare.signatures[finding.variable], finding.arguments, strict=False)
        if strays := [entity for kind, entity in pairs if entity not in self.ubf.orders.get(kind, [entity])]:
            message = (
                f"the finding on {finding.atom} is left out, since the .ubf gives {strays[0]} no place in its order"
            )
            self.warnings.append(Problem(message, self.at, fatal=False))
        return not strays

    def _signatures(self, source: OutlineFragment) -> Fragment:
        def signature(resident: OutlineResident) -> Resident:
            states = _arranged(resident.states, self.ubf.state_order(source.name, resident.name) or (*BOOLEAN, ABSURD))
            states = list(BOOLEAN) if set(states) == set(BOOLEAN) or not (states or resident.entity_type) else states
            arguments = tuple(dict.fromkeys(name for name in resident.arguments if name in source.variables))
            return Resident(
                resident.name,
                arguments,
                tuple(states),
                entity_type=resident.entity_type,
                link=self.outline.variable_links.get(resident.name, ""),
                note=resident.note,
                at=resident.at,
            )

        names = _arranged([resident.name for resident in source.residents], list(self.ubf.nodes.get(source.name, ())))
        variables = tuple(OrdinaryVariable(name, kind) for name, kind in source.variables.items())
        return Fragment(
            source.name,
            variables,
            (),
            tuple(signature(self.residents[name]) for name in names),
            note=source.note,
            at=self.at,
        )

    def _split(self, source: OutlineFragment, bare: Fragment) -> Iterator[Fragment]:
        """Yield the fragment, or one part for each reading of its context if its residents read it differently."""
        formulas, fault = self._context(source, bare)
        self.contexts[source.name] = formulas
        groups: dict[tuple[Expression, ...], list[Resident]] = {}
        with_parents_first = sorted(bare.residents, key=lambda resident: not self.residents[resident.name].parents)
        for resident in with_parents_first:
            context = with_known([*formulas, *self._guards(bare, resident, formulas)], resident.arguments)
            if groups and not self.residents[resident.name].parents:  # A root is the same in any context.
                context = next(iter(groups))
            groups.setdefault(context, []).append(self._resident(replace(bare, context=context), resident, fault))
        order = [resident.name for resident in bare.residents]
        for number, (context, residents) in enumerate(groups.items() or [((), [])], 1):
            residents.sort(key=lambda resident: order.index(resident.name))
            fragment = replace(
                bare, name=bare.name + (f"_{number}" if number > 1 else ""), context=context, residents=tuple(residents)
            )
            yield replace(fragment, variables=self._needed(fragment))

    def _guards(self, fragment: Fragment, resident: Resident, formulas: Sequence[Expression]) -> Iterator[Expression]:
        """A node is never its own parent, as `Previous(T0) = T0` would make it.

        A context such as `not IsFirst(t)` sees to that already.
        """
        parts = [part for part, _ in conjuncts(formulas)]
        barred = [part.arguments for part in parts if isinstance(part, Takes) and part.outcome == Entity("false")]
        for call in self.residents[resident.name].parents:
            parent = self._parent(fragment, resident, call)
            if parent.variable == resident.name and not parent.looks_back:
                pairs = [(Ordinary(a), b) for a, b in zip(resident.arguments, parent.arguments, strict=False)]
                guard = Not(all_of(Same(own, other) for own, other in pairs if own != other))
                stated = guard in parts or any((own,) in barred for own, other in pairs if own != other)
                if not stated and guard != Not(Truth(True)) and formulas:
                    yield guard

    def _needed(self, fragment: Fragment) -> tuple[OrdinaryVariable, ...]:
        """Leave out the variables that only stood for the previous step, or that a quantifier binds."""
        used = [*(name for resident in fragment.residents for name in resident.arguments), *free_variables(fragment)]
        quantified = {variable.name for each in fragment.find(Quantified) for variable in each.variables}
        kept = [
            v for v in fragment.variables if v.name in used or not (v.type in self.ubf.orders or v.name in quantified)
        ]
        return tuple(
            sorted(kept, key=lambda variable: used.index(variable.name) if variable.name in used else len(used))
        )

    def _context(self, source: OutlineFragment, bare: Fragment) -> tuple[list[Expression], str]:
        try:
            formulas = list(map(ContextTranslator(bare.types, self.residents).formula, source.context.values()))
        except ModelError as error:
            return [], str(error)
        free = {name for formula in formulas for name in free_variables(formula)}.union(
            *(r.arguments for r in bare.residents)
        )
        scope = Scope(self.bare, {name: kind for name, kind in bare.types.items() if name in free}, None)
        faults = [problem.message for formula in formulas for problem in scope.context(formula)]
        return ([], f"in its context, {faults[0]}") if faults else (formulas, "")

    def _resident(self, fragment: Fragment, bare: Resident, context_fault: str) -> Resident:
        source = self.residents[bare.name]
        resident = replace(bare, parents=self._parents(fragment, bare, source.parents))
        faults = [problem.message for problem in check_resident(self.bare, fragment, resident)]
        if not faults:
            scripts = ScriptTranslator(
                fragment, resident, {name: domain.states for name, domain in self.bare.domains.items()}
            )
            distribution = scripts.translate(source.script, self.outline.spellings)
            distribution = distribution and tabulated(resident, distribution, self.bare.domains)
            if distribution and (not resident.parents or all(parent.looks_back for parent in resident.parents)):
                # A node with no ground parents takes the last `else`, and no condition is tested.
                plain = last_else(distribution)
                resident = (
                    replace(resident, distribution=distribution, initially=plain)
                    if resident.parents
                    else replace(resident, distribution=plain)
                )
            else:
                resident = replace(resident, distribution=distribution)
            self.warnings += scripts.warnings
            faults = [problem.message for problem in check_resident(self.bare, fragment, resident)]
        if not (source.states or source.entity_type):
            faults.insert(0, "it has no discrete states")
        if context_fault and source.parents:
            faults.insert(0, context_fault)
        if source.refusal:
            faults.insert(0, source.refusal)
        if faults:
            sound = tuple(
                p for p in resident.parents if not any(check_resident(self.bare, fragment, replace(bare, parents=(p,))))
            )
            resident = replace(bare, parents=sound, distribution=Unusable(faults[0]))
        for unusable in resident.find(Unusable)[:1]:
            self.warnings.append(Problem(f"{bare.name} cannot be used: {unusable.reason}", bare.at, fatal=False))
        return resident

    def _parents(self, fragment: Fragment, resident: Resident, calls: Sequence[Call]) -> tuple[Parent, ...]:
        own = tuple(map(Ordinary, resident.arguments))
        found = [self._parent(fragment, resident, call) for call in calls if call.function]
        found = [parent for parent in dict.fromkeys(found) if parent != Parent(resident.name, own)]
        bound = {*resident.arguments, *(name for formula in fragment.context for name in free_variables(formula))}
        if any(p.variable == resident.name and not bound.issuperset(free_variables(p)) for p in found):
            message = f"{resident.name} depends on itself, but no type is ordered; is the .ubf missing?"
            self.warnings.append(Problem(message, resident.at, fatal=False))
        uses = Counter(parent.variable for parent in found)
        return tuple(
            replace(p, alias="_".join([p.variable, *(getattr(a, "name", "") for a in p.arguments)]))
            if uses[p.variable] > 1
            else p
            for p in found
        )

    def _parent(self, fragment: Fragment, resident: Resident, call: Call) -> Parent:
        """An input copy of the node itself, with an argument of an ordered type, is the node at the previous step."""
        ordered = [name for name in resident.arguments if fragment.types[name] in self.ubf.orders]
        if call.function == resident.name and len(ordered) == 1:
            return Parent(call.function, tuple(Ordinary(name, name in ordered) for name in resident.arguments))
        terms = map(str, call.arguments)
        return Parent(call.function, tuple(Ordinary(t) if t in fragment.types else Entity(t) for t in terms))

    def _placements(self, source: OutlineFragment, fragment: Fragment) -> Iterator[Placement]:
        """An input or context node is placed under its text, and any other node under its name."""
        labels = {name: name for name in (*(each.name for each in fragment.residents), *fragment.types)}
        for (name, call), resident in product(source.inputs.items(), fragment.residents):
            parent = self._parent(fragment, resident, call)
            if parent in [replace(each, alias="") for each in resident.parents]:
                labels[name] = parent_text(parent)
        for name, formula in zip(source.context, self.contexts[source.name], strict=False):
            first = conjuncts([formula])[0][0]
            labels[name] = expression_text(first if first in fragment.context else Known(first))
        centres = {label: self.ubf.centre(source.name, name) for name, label in labels.items()}
        return (Placement(fragment.name, label, *centre) for label, centre in centres.items() if centre)
