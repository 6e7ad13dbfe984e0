"""Print the posterior of one or more ground variables.

examples:
  fmebn query uav.mebn -q 'Intention(aew)'
  fmebn query uav.mebn -f 'Height(t9) = 6000' -f 'RCS(t9) is very large' -q 'Type(t9)' --json
  fmebn query asia.bif -f xray=yes -q lung
"""

import argparse
import json
from collections.abc import Mapping
from typing import Any

from fmebn.cli.options import add_atoms, add_sources, opened


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_atoms(parser)
    parser.add_argument(
        "--defuzzify", action="store_true", help="also give the expected value of variables with a scale"
    )
    parser.add_argument(
        "--max-min", action="store_true", help="fire the variable's rules on memberships, with no probabilities"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> None:
    from fmebn.reasoner.formats import is_network

    if len(options.sources) == 1 and is_network(options.sources[0]):
        _ask_network(options)
        return
    with opened(options) as kb:
        if options.max_min:
            conclusions = {str(kb.atom(atom)): kb.max_min(atom) for atom in options.atoms}
            values = {name: each.centroid for name, each in conclusions.items() if options.defuzzify}
            _show(conclusions, values, {}, options, "degrees")
            return
        answers = kb.query(list(options.atoms))
        values = {name: each.expected for name, each in answers.items() if options.defuzzify and each.has_scale}
        _show(answers, values, {"exact": answers.exact, "nodes": len(answers.network)}, options)


def _ask_network(options: argparse.Namespace) -> None:
    from fmebn.reasoner.formats import read_network
    from fmebn.reasoner.typed_findings import network_findings, network_targets

    if options.entities or options.orders or options.scenarios or options.max_min:
        options.usage_error("a plain network has no entities, scenarios or rules")
    network = read_network(options.sources[0])
    posteriors = network.posteriors(
        network_findings(network, options.findings), network_targets(network, options.atoms)
    )
    _show(posteriors, {}, {"exact": posteriors.exact, "nodes": len(network)}, options)


def _show(
    results: Mapping[str, Mapping[str, float]],
    values: dict[str, float],
    more: dict[str, Any],
    options: argparse.Namespace,
    key: str = "answers",
) -> None:
    from fmebn.pictures.bars import text_bars

    if options.json:
        extra = {"defuzzified": values} if options.defuzzify else {}
        print(json.dumps({key: {name: dict(each) for name, each in results.items()}, **more, **extra}))
        return
    blocks = [
        text_bars(name, each) + (f"\n  defuzzified: {values[name]:.6g}" if name in values else "")
        for name, each in results.items()
    ]
    print("\n\n".join(blocks))
