"""Print the posterior of one or more ground variables.

examples:
  fmebn query uav.mebn -q 'Intention(aew)'
  fmebn query uav.mebn -f 'Height(t9) = 6000' -f 'RCS(t9) is very large' -q 'Type(t9)' --json
  fmebn query asia.bif -f xray=yes -q lung --bel-star
  fmebn query asia.bif -f xray=yes -q lung tub --joint
"""

import argparse
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from fmebn.cli.inference import add_inference, budgeted, plain_network
from fmebn.cli.options import add_atoms, add_sources, opened

if TYPE_CHECKING:
    from fmebn.knowledge_base import KnowledgeBase
    from fmebn.reasoner.analysis.networks import Analysis
    from fmebn.reasoner.inference.beliefs import Belief

Result = tuple[dict[str, Any], str]
"""As JSON, and as text."""


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_atoms(parser)
    for flag, text in (
        ("--defuzzify", "also give the expected value of variables with a scale"),
        ("--max-min", "fire the variable's rules on memberships, with no probabilities"),
        ("--joint", "give the probability of each combination of the variables' states"),
        ("--mpe", "give the most probable explanation: the likeliest joint state of the network"),
    ):
        parser.add_argument(flag, action="store_true", help=text)
    add_inference(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> None:
    analyses = options.bel_star + options.joint + options.mpe
    if analyses + (options.max_min or options.defuzzify) > 1:
        options.usage_error("--bel-star, --joint and --mpe go neither together nor with --max-min or --defuzzify")
    with budgeted(options):
        if network := plain_network(options):
            content, text = _analysed(network, options) if analyses else _ask_network(network, options)
        else:
            with opened(options) as kb:
                ask = _analysed if analyses else _fire_rules if options.max_min else _ask_theory
                content, text = ask(kb, options)
    print(json.dumps(content) if options.json else text)


def _ask_network(network: "Analysis", options: argparse.Namespace) -> Result:
    return _posteriors(network.beliefs(*options.atoms, exact=options.exact, seed=options.seed), len(network.network))


def _ask_theory(kb: "KnowledgeBase", options: argparse.Namespace) -> Result:
    answers = kb.query(list[str](options.atoms), exact=options.exact, seed=options.seed)
    values = {name: each.expected for name, each in answers.items() if each.has_scale} if options.defuzzify else None
    return _posteriors(answers, len(answers.network), values)


def _posteriors(beliefs: Mapping[str, "Belief"], nodes: int, values: dict[str, float] | None = None) -> Result:
    from fmebn.reasoner.inference.beliefs import loosest

    approximation = loosest(each.approximation for each in beliefs.values())
    content = {"answers": _plain(beliefs), "exact": approximation is None, "nodes": nodes}
    if approximation:
        errors = {name: each.approximation and each.approximation.error for name, each in beliefs.items()}
        content["approximation"] = {**approximation._asdict(), "errors": errors}
    return _with_values(content, {name: str(each) for name, each in beliefs.items()}, values)


def _fire_rules(kb: "KnowledgeBase", options: argparse.Namespace) -> Result:
    from fmebn.pictures.bars import text_bars

    conclusions = {str(kb.atom(atom)): kb.max_min(atom) for atom in options.atoms}
    values = {name: each.centroid for name, each in conclusions.items()} if options.defuzzify else None
    blocks = {name: text_bars(name, each) for name, each in conclusions.items()}
    return _with_values({"degrees": _plain(conclusions)}, blocks, values)


def _analysed(model: "KnowledgeBase | Analysis", options: argparse.Namespace) -> Result:
    if options.joint:
        joint = model.joint(*options.atoms)
        rows = [{"states": states, "probability": probability} for states, probability in joint.items()]
        return {"atoms": joint.names, "joint": rows, "exact": True}, str(joint)
    if options.mpe:
        best = model.most_probable(*options.atoms)
        return {"most_probable": best.states, "probability": best.probability, "exact": True}, str(best)
    stars = {each.name: each for each in map(model.bel_star, options.atoms)}
    over = {name: each.over for name, each in stars.items()}
    nodes = len({node for each in stars.values() for node in each.nodes})
    content = {"answers": _plain(stars), "exact": True, "nodes": nodes, "bel_star": True, "maximised_over": over}
    return content, "\n\n".join(map(str, stars.values()))


def _plain(results: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, float]]:
    return {name: dict(each) for name, each in results.items()}


def _with_values(content: dict[str, Any], blocks: dict[str, str], values: dict[str, float] | None) -> Result:
    for name, value in (values or {}).items():
        blocks[name] += f"\n  defuzzified: {value:.6g}"
    return content if values is None else {**content, "defuzzified": values}, "\n\n".join(blocks.values())
