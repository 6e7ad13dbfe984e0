"""Deletes things. Whatever depended on them goes too, and is listed among the workspace's losses."""

from collections.abc import Collection
from dataclasses import replace

from fmebn.gui.session.things import Kind, Thing, call_text
from fmebn.gui.session.workspace import Workspace
from fmebn.ontology.text.phrases import expression_text
from fmebn.ontology.theory import Fragment, Resident

DELETABLE = frozenset(Kind) - {Kind.THEORY, Kind.NODE, Kind.OWL_CLASS, Kind.OWL_PROPERTY}


def delete(workspace: Workspace, things: Collection[Thing]) -> None:
    theory = workspace.theory

    def resident(home: str, each: Resident) -> Resident:
        parents = (
            parent
            for parent in each.parents
            if Thing(Kind.INPUT, call_text(parent), home) not in things
            and Thing(Kind.LINK, call_text(parent), home, each.name) not in things
        )
        return replace(each, parents=tuple(parents))

    def fragment(each: Fragment) -> Fragment:
        home = each.name
        return replace(
            each,
            variables=tuple(v for v in each.variables if Thing(Kind.ORDINARY, v.name, home) not in things),
            context=tuple(c for c in each.context if Thing(Kind.CONTEXT, expression_text(c), home) not in things),
            residents=tuple(
                resident(home, r) for r in each.residents if Thing(Kind.VARIABLE, r.name, home) not in things
            ),
        )

    gone = [each for each in theory.fragments if Thing(Kind.FRAGMENT, each.name) in things]
    workspace.losses += [f"the variable {resident.name}" for each in gone for resident in each.residents]
    for scenario in (thing.name for thing in things if thing.kind is Kind.SCENARIO):
        workspace.lose(
            [stored.statement for stored in workspace.within(scenario).statements() if stored.scenario == scenario]
        )
        workspace.remove_scenario(scenario)
    entities = [thing.name for thing in things if thing.kind is Kind.ENTITY]
    if entities:
        workspace.delete_entities(entities)
    workspace.revise(
        replace(
            workspace.theory,
            types=tuple(each for each in workspace.theory.types if Thing(Kind.CLASS, each.name) not in things),
            relations=tuple(each for each in theory.relations if Thing(Kind.RELATION, each.name) not in things),
            scales=tuple(each for each in theory.scales if Thing(Kind.SCALE, each.name) not in things),
            fragments=tuple(fragment(each) for each in theory.fragments if each not in gone),
        )
    )
