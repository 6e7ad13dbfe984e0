"""Words an explanation: as sections for people, and as JSON."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from fmebn.errors import listing
from fmebn.pictures.svg import draw
from fmebn.reasoner.analysis.documents import Section, as_text
from fmebn.reasoner.analysis.explanation import Explanation, NodeReport
from fmebn.reasoner.analysis.sensitivity import Sensitivity
from fmebn.reasoner.inference.beliefs import loosest

VERDICTS = {0.005: "no sign of trouble", 1.0: "they disagree a little", math.inf: "they speak against each other"}
"""What is said of a conflict below each number of bits."""


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    before, after, conflict = explanation.before, explanation.after, explanation.conflict
    best, star = explanation.most_probable, explanation.bel_star
    approximation = loosest(
        each.approximation for each in (before, after, *(n.belief for n in explanation.nodes)) if each
    )
    lists = ("effects", "explained_away", "idle", "fuzzifications", "traces")
    return {
        "atom": explanation.atom,
        "state": explanation.state,
        "answers": {explanation.atom: dict(after)},
        "before": before and dict(before),
        "after": dict(after),
        "exact": approximation is None,
        "approximation": approximation and approximation._asdict(),
        **{name: [asdict(each) for each in getattr(explanation, name)] for name in lists},
        "nodes": len(explanation.nodes),
        "network": [
            {"atom": node.belief.name, **vars(node), "belief": dict(node.belief)} for node in explanation.nodes
        ],
        "conflict": conflict and {"probability": conflict.probability, **asdict(conflict), "bits": conflict.bits},
        "most_probable": None if best is None else {"probability": best.probability, **asdict(best)},
        "information": explanation.information,
        "bel_star": star and {"values": dict(star), "over": star.over},
        "sensitivity": explanation.sensitivity and asdict(explanation.sensitivity),
        "notes": explanation.notes,
    }


def explanation_sections(explanation: Explanation) -> list[Section]:
    """Return the sections that have anything to say."""
    parts = (_beliefs, _effects, _idle, _fuzzy_steps, _network, _diagnostics)
    return [each for part in parts for each in part(explanation) if each.prose or len(each.rows) > 1]


def sensitivity_text(sensitivity: Sensitivity) -> str:
    return as_text([_sensitivity(sensitivity)])


def _beliefs(explanation: Explanation) -> Iterator[Section]:
    before, after, star = explanation.before, explanation.after, explanation.bel_star
    prose = [
        f"{when} is {each.approximation}"
        for when, each in (("before", before), ("after", after))
        if each and not each.exact
    ]
    prose += [f"bel* is maximised over {listing(star.over) or 'no other node'}."] if star else []
    states = sorted(after, key=lambda state: -after[state]) if len(after) > 10 else after
    rows = [(s, *(f"{each[s]:.4f}" if each else "" for each in (before, after, star))) for s in states]
    yield Section(explanation.atom, prose, [("state", "before", "after", "bel*"), *rows])


def _effects(explanation: Explanation) -> Iterator[Section]:
    state = explanation.state
    rows = [
        (
            each.finding,
            *((f"{each.without[state]:.4f}", f"{each.change:+.4f}") if each.without else ("", "")),
            each.source,
        )
        for each in explanation.effects
    ]
    prose = ["Each finding is withdrawn in turn, so the changes need not add up."] if len(rows) > 1 else []
    yield Section(f"What moves P({state})", prose, [("finding", "without it", "change", "source"), *rows])
    prose = [
        f"{each.by} explains away {each.finding}: its change is {each.change:+.4f}, "
        f"and would otherwise be {each.otherwise:+.4f}."
        for each in explanation.explained_away
    ]
    yield Section("Explaining away", prose)


def _idle(explanation: Explanation) -> Iterator[Section]:
    rows = [(each.finding, each.reason) for each in explanation.idle]
    yield Section("Findings with no effect", rows=[("finding", "why"), *rows])


def _fuzzy_steps(explanation: Explanation) -> Iterator[Section]:
    rows = [(each.finding, _numbers(each.degrees), _numbers(each.weights)) for each in explanation.fuzzifications]
    yield Section("From readings to weights", rows=[("finding", "degrees", "weights"), *rows])
    for atom in dict.fromkeys(trace.atom for trace in explanation.traces):
        traces = [trace for trace in explanation.traces if trace.atom == atom]
        rules = [f"rule {number}: {text}" for number, (text, _) in enumerate(traces[0].rules, 1)]
        header = ("given", "chance", "context", "rule strengths", "row as written", "row used")
        table = [
            (
                listing([f"{parent} = {state}" for parent, state in each.given.items()], 4),
                f"{each.probability:.4f}" if each.given and each.probability else "",
                f"{each.context:.3g}" if any(other.context < 1 - 1e-12 for other in traces) else "",
                ", ".join(f"{strength:.3g}" for _, strength in each.rules),
                _numbers(each.written) if rules else "",
                _numbers(each.used),
            )
            for each in traces
        ]
        yield Section(f"The likeliest rows of {atom}", rules, [header, *table])


def _network(explanation: Explanation) -> Iterator[Section]:
    nodes = explanation.nodes

    def picture() -> str:
        places = {node.belief.name: place for place, node in enumerate(nodes)}
        cards = [n.belief.card(target=n.belief.name == explanation.atom, observed=bool(n.finding)) for n in nodes]
        return draw(cards, [(places[parent], place) for place, node in enumerate(nodes) for parent in node.parents])

    best = explanation.most_probable.states if explanation.most_probable else {}
    rows = [(n.belief.name, _likeliest(n), best.get(n.belief.name, ""), n.fragment, _bindings(n)) for n in nodes]
    header = ("node", "likeliest state", "best explanation", "fragment", "bindings")
    prose = []
    if explanation.most_probable:
        chance = _probability(explanation.most_probable.log_probability)
        prose.append(f"The best explanation, the likeliest joint state of these nodes, has probability {chance}.")
    yield Section(f"The network of {len(nodes):,} nodes", prose, [header, *rows], picture)


def _likeliest(node: NodeReport) -> str:
    belief = node.belief
    return f"{belief.best} {belief[belief.best]:.4f}" + (
        f" ±{belief.approximation.error:.2g}" if belief.approximation else ""
    )


def _bindings(node: NodeReport) -> str:
    if node.uses_default:
        return "none holds, so the default applies"
    texts = [
        " ".join(f"{name}={entity}" for name, entity in values.items())
        + (" (uncertain)" if degree is None else "" if degree == 1 else f" to {degree:.3g}")
        for values, degree in node.bindings
    ]
    return listing(list(dict.fromkeys(texts)), 4)


def _diagnostics(explanation: Explanation) -> Iterator[Section]:
    if (conflict := explanation.conflict) and (explanation.effects or conflict.log_probability < 0):
        verdict = next(text for bits, text in VERDICTS.items() if conflict.bits < bits)
        chance, bits = _probability(conflict.log_probability), round(conflict.bits, 2) + 0.0
        yield Section("Conflict", [f"The findings have probability {chance}. Conflict is {bits:+.2f} bits: {verdict}."])
    rows = [(name, f"{bits:.4f}") for name, bits in explanation.information.items() if bits >= 5e-5]
    yield Section("What to observe next", rows=[("variable", "bits about the query"), *rows])
    if explanation.sensitivity:
        yield _sensitivity(explanation.sensitivity)
    yield Section("Notes", explanation.notes)


def _sensitivity(sensitivity: Sensitivity) -> Section:
    rows = [
        (
            each.parameter,
            f"{each.value:.4g} ± {each.step:.2g}",
            f"{each.lowered:.4f}",
            f"{each.raised:.4f}",
            f"{each.derivative:+.4f}",
        )
        for each in sensitivity.influences
    ]
    return Section(
        f"Sensitivity of P({sensitivity.atom} = {sensitivity.state}), now {sensitivity.probability:.4f}",
        ["Each line changes one number of the model, wherever it is used. The findings stay as they are."],
        [("parameter", "value", "if lower", "if higher", "slope"), *rows],
        sensitivity.to_svg if rows else None,
    )


def _numbers(numbers: Mapping[str, float]) -> str:
    return listing([f"{state} {number:.4g}" for state, number in numbers.items() if number], 6)


def _probability(logarithm: float) -> str:
    """Write a probability that may be too small for a float.

    >>> _probability(math.log(0.25)), _probability(-1000)
    ('0.25', '5.08e-435')
    """
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{math.exp(logarithm):.4g}" if exponent > -300 else f"{10**rest:.3g}e{exponent:.0f}"
