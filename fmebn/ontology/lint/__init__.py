"""What is legal in a theory, but seldom meant. Every problem found here is a warning."""

from collections.abc import Iterator

from fmebn.errors import Problem
from fmebn.ontology.distributions import Table, Unusable
from fmebn.ontology.expressions import Group, Ordinary, Takes, conjuncts, free_variables
from fmebn.ontology.lint.branches import dead_parts
from fmebn.ontology.scales import Scale
from fmebn.ontology.theory import Fragment, Resident, Theory
from fmebn.ontology.values import Value

Complaint = tuple[str, Value]


def lint(theory: Theory) -> list[Problem]:
    """Return the warnings about a theory that has passed `check_theory`."""
    problems = []
    for scale in theory.scales:
        problems += [Problem(message, part.at, fatal=False) for message, part in _scale(theory, scale)]
    for fragment in theory.fragments:
        problems += [Problem(message, part.at or fragment.at, fatal=False) for message, part in _fragment(fragment)]
        for resident in fragment.residents:
            complaints = (*_resident(fragment, resident), *dead_parts(theory, resident))
            problems += [Problem(message, part.at or resident.at, fatal=False) for message, part in complaints]
    return problems


def _scale(theory: Theory, scale: Scale) -> Iterator[Complaint]:
    if all(resident.scale != scale.name for resident in theory.variables.values()):
        yield f"no variable uses the scale {scale.name}", scale
    for end in (scale.low, scale.high):
        if not scale.memberships(end).any():
            yield f"no term of the scale {scale.name} covers {end:g}, so such a reading is refused", scale
    for term in scale.terms:
        inside = [x for x in (scale.low, *term.corners[0], scale.high) if scale.low <= x <= scale.high]
        if not term.membership(inside).any():
            yield f"the term {term.name} lies outside the range of the scale {scale.name}", term


def _fragment(fragment: Fragment) -> Iterator[Complaint]:
    used = {*free_variables(fragment), *(name for resident in fragment.residents for name in resident.arguments)}
    used.update(name for group in fragment.find(Group) for name in group.names)
    for variable in fragment.variables:
        if variable.name not in used:
            yield f"nothing in {fragment.name} uses the ordinary variable {variable.name}", variable


def _resident(fragment: Fragment, resident: Resident) -> Iterator[Complaint]:
    name = resident.name
    for unusable in resident.find(Unusable)[:1]:
        yield f"{name} cannot be used: {unusable.reason}", resident
    if isinstance(resident.distribution, Unusable):
        return
    tested = {parent for part in resident.body for parent in resident.mentioned(part)}
    for parent in resident.parents:
        if parent not in tested:
            yield f"{name} never tests its parent {parent.label}", parent
    if resident.fallback is None and _may_fail(fragment, resident):
        yield f"{name} has no 'default' and no 'else', for when no binding meets its context", resident
    earlier = {parent.label for parent in resident.parents if parent.looks_back}
    for table in resident.distribution.find(Table) if resident.distribution and not resident.initially else ():
        columns = [place for place, label in enumerate(table.parents) if label in earlier]
        if not table.otherwise and any(row.when[place] for row in table.rows for place in columns):
            yield f"{name} has no 'initially' and no 'else', for its first step", resident


def _may_fail(fragment: Fragment, resident: Resident) -> bool:
    """An uncertain reference, such as `z = Zone(s)`, always has a value."""
    return any(
        known
        or not (isinstance(part, Takes) and isinstance(part.outcome, Ordinary))
        or part.outcome.name in resident.arguments
        for part, known in conjuncts(fragment.context)
    )
