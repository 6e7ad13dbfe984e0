"""Makes and renames scenarios."""

from dataclasses import replace

from fmebn.errors import ModelError
from fmebn.gui.session.fields import read_name
from fmebn.gui.session.things import Kind, Thing
from fmebn.gui.session.workspace import Workspace
from fmebn.ontology.statements import BASE, Expectation, Finding, Scenario

LOOSE = "the findings that are in no scenario"


def put_scenario(workspace: Workspace, old: str, name: str, source: str = "") -> Thing:
    """Rename a scenario, or start one from a copy of another. The findings that are in none move into it instead,
    since they would otherwise apply to every scenario."""
    name, document = read_name(name, "scenario"), workspace.document()
    if name != old and name in workspace.scenarios:
        raise ModelError(f"there is already a scenario called {name}")
    scenarios = {each.name: each for each in document.scenarios}
    if old:
        scenarios = {key: replace(each, name=name) if key == old else each for key, each in scenarios.items()}
    elif source in scenarios:
        scenarios[name] = Scenario(
            name, tuple(each for each in scenarios[source].statements if not isinstance(each, Expectation))
        )
    else:
        base = scenarios.get(BASE, Scenario(BASE))
        moved = tuple(each for each in base.statements if isinstance(each, Finding))
        if not moved:
            raise ModelError("a scenario cannot be empty; enter a finding first, or copy another scenario")
        scenarios[BASE] = replace(
            base, statements=tuple(each for each in base.statements if not isinstance(each, Finding))
        )
        scenarios[name] = Scenario(name, moved)
    workspace.replace_document(document._replace(scenarios=tuple(scenarios.values()), placements=()))
    return Thing(Kind.SCENARIO, name)
