"""Take findings, facts, entities, scenarios or the theory out of a store, all of them or none.

examples:
  fmebn retract harbour.store 'Speed(mar:aurora, 1)' 'crewOf(mar:lee, mar:aurora)'
  fmebn retract harbour.store --entity mar:kim --from tracks.csv
  fmebn retract harbour.store --whole-scenario Tuesday
"""

import argparse

from fmebn.cli.options import add_optional_list, add_scenarios, add_store, writing


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser)
    add_optional_list(parser, "statements", "STATEMENT", "an atom, a finding, a fact or 'Type: name'")
    add_scenarios(parser)
    for flag, dest, metavar, text in (
        ("--from", "files", "FILE", "the facts, findings and expectations that came from this file"),
        ("--entity", "entities", "NAME", "this entity and all that mentions it, in every scenario and the ontology"),
        ("--whole-scenario", "wholes", "NAME", "this scenario and all that it says"),
    ):
        parser.add_argument(flag, dest=dest, metavar=metavar, action="append", default=[], help=text)
    parser.add_argument("--theory", action="store_true", help="the theory and every scenario; the ontology stays")


def run(options: argparse.Namespace) -> None:
    from fmebn.ontology.statements import Member, Order

    if not (options.statements or options.files or options.entities or options.wholes or options.theory):
        options.usage_error("name the store, and then something to retract")
    if options.scenarios and (options.entities or options.wholes or options.theory):
        options.usage_error("--scenario narrows only statements and --from")
    with writing(options) as store, store.transaction() as draft:
        kb = draft.within(options.scenarios) if options.scenarios else draft
        filed = [each for file in options.files for each in kb.statements(source=file)]
        kb.retract(*options.statements, *(each for each in filed if not isinstance(each.statement, Member | Order)))
        if options.entities:
            kb.remove_entities(options.entities)
        for name in options.wholes:
            kb.remove_scenario(name)
        if options.theory:
            kb.remove_theory()
