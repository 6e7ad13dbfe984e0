"""What the tree and the panels list. Nothing here returns more than a page, however large the store."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from fmebn.errors import ModelError, Problem
from fmebn.gui.session.owl import unused_terms
from fmebn.gui.session.things import THEORY, Kind, Thing, variable_thing
from fmebn.gui.session.workspace import Workspace
from fmebn.knowledge_base import KnowledgeBase
from fmebn.ontology.evidence import Reading
from fmebn.ontology.expressions import Holds, Takes
from fmebn.ontology.scales import Scale
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.lines import resolve
from fmebn.ontology.text.phrases import statement_text
from fmebn.ontology.theory import Theory
from fmebn.progress import report, tracked
from fmebn.store.listing import Held, Inventory, Stored

MOST_CHILDREN = 50
MOST_PROBLEMS = 300
FIRST_SAMPLE, SEARCHED_FIRST = 500, 2_000
BINS = 40
SAMPLED_READINGS = 5_000


class Row(NamedTuple):
    """A line of the tree. One with no thing is a heading or a remark."""

    label: str
    thing: Thing | None = None
    children: Sequence["Row"] = ()


def entities_like(kb: KnowledgeBase, kind: str, text: str, most: int = MOST_CHILDREN) -> list[str]:
    """Return up to `most` entities of a class whose names contain a text."""
    if kind not in kb.theory.type_named:
        return []
    members, wanted = kb.model.grounder.situation(kb.facts).members(kind, None if text else most), text.casefold()
    return list(islice((name for name in members if wanted in name.casefold()), most))


def outline(workspace: Workspace, search: str) -> list[Row]:
    """Return the tree, cut down to the things whose names contain `search`."""
    theory, wanted = workspace.theory, search.strip().casefold()

    def rows(entries: Iterable[tuple[Thing, Sequence[Row]]]) -> list[Row]:
        return [Row(thing.name, thing, below) for thing, below in entries if below or wanted in thing.name.casefold()]

    def capped(found: list[Row]) -> list[Row]:
        return [*found[:MOST_CHILDREN], Row("Search to find more")] if len(found) > MOST_CHILDREN else found

    def classes(supertype: str) -> list[Row]:
        own = (kind.name for kind in theory.types if kind.supertype == supertype)
        return rows((Thing(Kind.CLASS, name), [*classes(name), *entities(name)]) for name in own)

    def entities(kind: str) -> list[Row]:
        report(f"Listing {kind}")
        with suppress(ModelError):  # Scenarios may disagree about an order, which the problems say.
            names = entities_like(workspace, kind, wanted, MOST_CHILDREN + 1)
            return capped([Row(name, Thing(Kind.ENTITY, name, kind)) for name in names])
        return []

    fragments = (
        (Thing(Kind.FRAGMENT, each.name), rows((variable_thing(theory, own.name), ()) for own in each.residents))
        for each in theory.fragments
    )
    terms = unused_terms(workspace)
    groups = {
        "Fragments": rows(fragments),
        "Classes": classes(""),
        "Relations": rows((Thing(Kind.RELATION, each.name), ()) for each in theory.relations),
        "Scales": rows((Thing(Kind.SCALE, each.name), ()) for each in theory.scales),
        "Scenarios": rows((Thing(Kind.SCENARIO, name), ()) for name in workspace.scenarios),
        "OWL classes": capped(rows((each, ()) for each in terms if each.kind is Kind.OWL_CLASS)),
        "OWL properties": capped(rows((each, ()) for each in terms if each.kind is Kind.OWL_PROPERTY)),
    }
    return [Row(theory.name, THEORY), *(Row(title, None, found) for title, found in groups.items() if found)]


def usages(theory: Theory, thing: Thing) -> list[Thing]:
    """Return the parts of a theory that depend on a class, relation, scale or variable."""
    name, found = thing.name, []
    if thing.kind is Kind.CLASS:
        found += [Thing(Kind.RELATION, each.name) for each in theory.relations if name in each.types]
    for fragment in theory.fragments:
        in_context = {
            Kind.CLASS: set(fragment.types.values()),
            Kind.RELATION: {each.relation for each in fragment.find(Holds)},
            Kind.VARIABLE: {each.variable for each in fragment.find(Takes)},
        }
        found += [Thing(Kind.FRAGMENT, fragment.name)] if name in in_context.get(thing.kind, ()) else []
        for each in fragment.residents:
            used = {
                Kind.CLASS: [each.entity_type],
                Kind.SCALE: [each.scale],
                Kind.VARIABLE: [p.variable for p in each.parents],
            }
            found += [variable_thing(theory, each.name)] if name in used.get(thing.kind, ()) else []
    return found


class Statements(NamedTuple):
    """A page of statements. There is no `total` if nobody has read as far as the end."""

    rows: list[Stored]
    total: int | None


def statements_page(kb: KnowledgeBase, search: str, start: int, size: int) -> Statements:
    """List the statements on a class, relation, variable or entity, or else those whose text contains `search`."""
    theory, search = kb.theory, search.strip()
    name = resolve(search, known := {*theory.type_named, *theory.signatures})
    if name in known or not search:
        return _sampled(kb, name, start, size)
    found = []
    with suppress(ValueError):  # The text cannot name an entity.
        found = kb.statements(entity=search.strip('"'))
    if not found:
        return _containing(kb, search.casefold(), start, size)
    return Statements(found[start : start + size], len(found))


def _containing(kb: KnowledgeBase, text: str, start: int, size: int) -> Statements:
    """Search a sample, and the whole store only if that does not fill the page."""
    inventory = Inventory(kb.model.terms, kb.quads, kb.facts.graphs)

    def matching(found: Sequence[Held]) -> list[Stored]:
        kept = [held for held in tracked("Searching", found) if text in statement_text(held.statement).casefold()]
        return [stored for stored, _ in inventory.placed(kept)]

    listed = matching(sample := inventory.sample(None, SEARCHED_FIRST))
    if len(sample) >= SEARCHED_FIRST:
        if len(listed) > start + size:
            return Statements(listed[start : start + size], None)
        listed = list(dict.fromkeys([*listed, *matching(inventory.search())]))
    return Statements(listed[start : start + size], len(listed))


def _sampled(kb: KnowledgeBase, name: str, start: int, size: int) -> Statements:
    """Read ever larger samples until the page is full. Each adds to the last, so that no statement changes page."""
    listed: dict[Stored, None] = {}
    limit = FIRST_SAMPLE
    while True:
        found = kb.statements(name, limit=limit)
        listed.update(dict.fromkeys(found))
        if len(found) < limit or len(listed) > start + size:
            return Statements(list(listed)[start : start + size], len(listed) if len(found) < limit else None)
        limit *= 4


def histogram(kb: KnowledgeBase, scale: Scale) -> list[int]:
    """Count the stored readings on a scale, or a sample of them, in equal bins."""
    readings = [
        scale.converted(each.evidence.value, each.evidence.unit)
        for name, resident in kb.theory.variables.items()
        if resident.scale == scale.name
        for each, _ in kb.statements(name, limit=SAMPLED_READINGS)
        if isinstance(each, Finding) and isinstance(each.evidence, Reading)
    ]
    return list(np.histogram(readings, BINS, (scale.low, scale.high))[0].tolist())


class Problems(NamedTuple):
    first: Sequence[Problem]
    total: int

    @classmethod
    def of(cls, found: Sequence[Problem]) -> "Problems":
        return cls(found[:MOST_PROBLEMS], len(found))


def problems(workspace: Workspace, *, thorough: bool) -> Problems:
    """Return what `fmebn check` would. Unless `thorough`, a large store's statements are not looked at.

    Where the statements are part of the text, that is checked, so that each problem has its line there.
    """
    text = workspace.text()
    if text.faults or not (text.whole or thorough):
        return Problems.of(text.faults or workspace.warnings)
    draft = workspace.draft()
    if text.whole:
        draft.retype(text.content, True)
    found = draft.check()
    failures = [
        Problem(f"{statement_text(each.expectation)}; found {each.found:.6g}", each.expectation.at, fatal=False)
        for each in found.outcomes
        if not each.holds
    ]
    return Problems.of([*found.problems, *failures])
