"""Takes out of an edited theory whatever the edit has left without a meaning, and says what that was."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from fmebn.errors import Problem
from fmebn.gui.session.things import call_text
from fmebn.ontology.checks import check_theory
from fmebn.ontology.checks.formulas import Scope
from fmebn.ontology.checks.residents import check_resident
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.theory import Fragment, Resident, Theory
from fmebn.ontology.values import Value

V = TypeVar("V", bound=Value)

ROWS = {"distribution": "distribution", "initially": "first step", "default": "default row"}


def mended(theory: Theory, before: Theory) -> tuple[Theory, list[str]]:
    """Return the theory without the parts that no longer fit, and a phrase for each.

    Only parts that `before` had, unchanged, are taken out. A fault in a new part stays, to be reported as an error.
    """
    mender = _Mender(theory, set(before.walk()))
    while _broken(check_theory(mender.theory)) and (repaired := mender.once()) != mender.theory:
        mender.theory = repaired
    return mender.theory, mender.losses


def _broken(problems: Iterable[Problem]) -> bool:
    return any(problem.fatal for problem in problems)


class _Mender:
    def __init__(self, theory: Theory, old: set[Value]) -> None:
        self.theory, self.old = theory, old
        self.losses: list[str] = []

    def _kept(self, parts: Iterable[V], fits: Callable[[V], object], loss: Callable[[V], str]) -> tuple[V, ...]:
        kept = []
        for part in parts:
            if part not in self.old or fits(part):
                kept.append(part)
            else:
                self.losses.append(loss(part))
        return tuple(kept)

    def once(self) -> Theory:
        """Mend declarations if any need it, since the checks of the rest take them for granted."""
        theory, known = self.theory, self.theory.type_named
        types = []
        for kind in theory.types:
            orphan = kind in self.old and kind.supertype and kind.supertype not in known
            self.losses += [f"the place of {kind.name} under {kind.supertype}"] if orphan else []
            types.append(replace(kind, supertype="") if orphan else kind)
        relations = self._kept(
            theory.relations, lambda each: set(each.types) <= set(known), lambda each: f"the relation {each.name}"
        )
        declared = replace(
            theory, types=tuple(types), relations=relations, fragments=tuple(map(self._declared, theory.fragments))
        )
        return declared if declared != theory else replace(theory, fragments=tuple(map(self._used, theory.fragments)))

    def _declared(self, fragment: Fragment) -> Fragment:
        theory = self.theory
        variables = self._kept(
            fragment.variables,
            lambda each: each.type in theory.type_named,
            lambda each: f"the ordinary variable {each.name} of {fragment.name}",
        )
        residents = self._kept(
            fragment.residents,
            lambda each: (
                set(each.arguments) <= set(fragment.types)
                and (each.states or each.scale in theory.scale_named or each.entity_type in theory.type_named)
            ),
            lambda each: f"the variable {each.name}",
        )
        return replace(fragment, variables=variables, residents=residents)

    def _used(self, fragment: Fragment) -> Fragment:
        scope = Scope(self.theory, fragment.types, None)
        context = self._kept(
            fragment.context,
            lambda each: not _broken(scope.context(each)),
            lambda each: f"the context {expression_text(each)} of {fragment.name}",
        )
        residents = tuple(self._resident(fragment, scope, each) for each in fragment.residents)
        return replace(fragment, context=context, residents=residents)

    def _resident(self, fragment: Fragment, scope: Scope, resident: Resident) -> Resident:
        parents = self._kept(
            resident.parents,
            lambda each: (
                not _broken(scope.call(each.variable, self.theory.variables, "variable", each.arguments, each))
            ),
            lambda each: f"the link from {call_text(each)} to {resident.name}",
        )
        bare = replace(resident, parents=parents, distribution=None, initially=None, default=None, rules=())

        def fits(**body: Any) -> bool:
            return not _broken(check_resident(self.theory, fragment, replace(bare, **body)))

        body: dict[str, Any] = {}
        for field, what in ROWS.items():
            part = getattr(resident, field)
            if part in self.old and not fits(**{field: part}):
                self.losses.append(f"the {what} of {resident.name}")
            else:
                body[field] = part
        rules = self._kept(
            resident.rules,
            lambda each: fits(rules=(each,)),
            lambda each: f"the rule of {resident.name} on {expression_text(each.antecedent)}",
        )
        return replace(bare, rules=rules, **body)
