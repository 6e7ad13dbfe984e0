"""The analyses of an answer, as sections of prose and rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fmebn.errors import Cancelled, FmebnError, listing
from fmebn.knowledge_base import KnowledgeBase
from fmebn.ontology.names import Atom
from fmebn.reasoner.analysis.documents import Section
from fmebn.reasoner.analysis.reports import explanation_sections
from fmebn.reasoner.inference.beliefs import Belief


def explained(kb: KnowledgeBase, atom: Atom) -> list[Section]:
    explanation = kb.explain(atom)
    effects = tuple(replace(each, source=Path(each.source).name) for each in explanation.effects)
    return explanation_sections(replace(explanation, effects=effects))


def best_explanations(kb: KnowledgeBase, atom: Atom) -> list[Section]:
    star = kb.bel_star(atom)
    prose = [
        "The posterior adds up every explanation of a state. bel* takes only the best one of each, "
        f"maximised over {listing(star.over) or 'no other node'}."
    ]
    return [_side_by_side(str(atom), prose, {"posterior": kb.query(atom), "bel*": star})]


def worth_observing(kb: KnowledgeBase, atom: Atom) -> list[Section]:
    rows = [(name, f"{bits:.4f}") for name, bits in kb.value_of_information(atom).items()]
    prose = (
        f"How much a finding on each variable is expected to tell about {atom}."
        if rows
        else "Nothing is left to observe."
    )
    return [Section("What to observe next", [prose], [("variable", "bits"), *rows])]


def compared(views: Mapping[str, KnowledgeBase], atoms: Sequence[Atom]) -> list[Section]:
    """Answer in each of some views, by name. One that has no answer says why."""
    sections = []
    for atom in atoms:
        prose, beliefs = [], {}
        for name, kb in views.items():
            try:
                beliefs[name] = kb.query(atom)
            except Cancelled:
                raise
            except FmebnError as error:
                prose.append(f"{name}: {error.problems[0].message}")
        sections.append(_side_by_side(str(atom), prose, beliefs))
    return sections


def _side_by_side(title: str, prose: list[str], beliefs: Mapping[str, Belief]) -> Section:
    prose = prose + [f"{name} is {each.approximation}" for name, each in beliefs.items() if not each.exact]
    rows = [["state", *beliefs, *["difference"] * (len(beliefs) == 2)]]
    for state in dict.fromkeys(state for each in beliefs.values() for state in each):
        values = [each.get(state, 0.0) for each in beliefs.values()]
        difference = [f"{values[1] - values[0]:+.4f}"] if len(values) == 2 else []
        rows.append([state, *(f"{value:.4f}" for value in values), *difference])
    return Section(title, prose, rows)
