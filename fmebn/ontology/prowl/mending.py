"""Mends what UnBBayes lets pass in an outline, and a theory may not have."""

from collections.abc import Iterator, Mapping

from fmebn.errors import Problem
from fmebn.ontology.prowl.outline import Call, Outline, OutlineFragment

UNTYPED = "Entity"
"""The type of an ordinary variable whose own is missing, and that nothing else gives one."""


def mended(outline: Outline) -> Outline:
    """Give each variable one home, and each ordinary variable a type that fits where it is used."""
    homed: set[str] = set()
    fragments: dict[str, OutlineFragment] = {}
    warnings = list(outline.warnings)
    for fragment in outline.fragments:
        residents = []
        for resident in fragment.residents:
            if resident.name in homed or fragment.name in fragments:
                message = f"{resident.name} is defined again in {fragment.name}, which is ignored"
                warnings.append(Problem(message, resident.at, fatal=False))
            else:
                homed.add(resident.name)
                residents.append(resident)
        fragments.setdefault(fragment.name, fragment._replace(residents=tuple(residents)))
    signatures = {
        resident.name: [fragment.variables.get(name, "") for name in resident.arguments]
        for fragment in fragments.values()
        for resident in fragment.residents
    }
    narrowed = tuple(_narrowed(each, signatures, outline.supertypes) for each in fragments.values())
    return outline._replace(fragments=narrowed, warnings=tuple(warnings))


def _narrowed(
    fragment: OutlineFragment, signatures: Mapping[str, list[str]], supertypes: Mapping[str, str]
) -> OutlineFragment:
    """Where a parent or a context needs a subtype, only its entities can take part. Residents keep their own types."""
    own = {name for resident in fragment.residents for name in resident.arguments}
    types = dict(fragment.variables)
    roots = [*fragment.context.values(), *(parent for resident in fragment.residents for parent in resident.parents)]
    for call in (each for root in roots for each in _calls(root)):
        for name, wanted in zip(call.arguments, signatures.get(call.function, ()), strict=False):
            if (
                isinstance(name, str)
                and name in types
                and name not in own
                and types[name] in _above(wanted, supertypes)
            ):
                types[name] = wanted
    return fragment._replace(variables={name: kind or UNTYPED for name, kind in types.items()})


def _calls(call: Call) -> Iterator[Call]:
    yield call
    for argument in call.arguments:
        if isinstance(argument, Call):
            yield from _calls(argument)


def _above(kind: str, supertypes: Mapping[str, str]) -> list[str]:
    """Return the supertypes of a type, ending in the empty string, which stands for no type at all."""
    found: list[str] = []
    while kind and (kind := supertypes.get(kind, "")) not in found:
        found.append(kind)
    return found
