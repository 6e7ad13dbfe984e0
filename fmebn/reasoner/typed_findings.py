"""Findings and queries about a plain network, typed in the grammar that theories use."""

from collections.abc import Sequence
from dataclasses import replace

from fmebn.errors import ModelError
from fmebn.ontology.evidence import Evidence, FixedMarginal, Likelihood, Mixture, Stated, crisp_state
from fmebn.ontology.names import written
from fmebn.ontology.statements import Finding
from fmebn.ontology.text.findings import parse_atom, parse_statements
from fmebn.ontology.text.parser import default_namespace
from fmebn.ontology.text.phrases import evidence_text
from fmebn.ontology.theory import Fragment, Resident, Theory
from fmebn.reasoner.inference.case import Case
from fmebn.reasoner.inference.network import Network


def network_targets(network: Network, atoms: Sequence[str]) -> list[str]:
    return [atom if atom in network else parse_atom(atom, _signatures(network)).variable for atom in atoms]


def network_case(network: Network, texts: Sequence[str]) -> Case:
    """Parse findings such as `xray = yes` or `BP likelihood {LOW: 0.7, NORMAL: 0.3}`."""
    theory = _signatures(network)
    found: dict[str, str | list[float]] = {}
    said: dict[int, Evidence] = {}
    for text in texts:
        name, equals, rest = text.partition("=")  # A node's name may go unquoted, whatever characters it has.
        for finding in parse_statements(
            f"{written(name.strip())} = {rest}" if equals and name.strip() in network else text, theory
        ):
            if not isinstance(finding, Finding):
                raise ModelError("a plain network takes only findings", finding.at)
            domain = theory.domains[finding.variable]
            try:
                weights = domain.weights(finding.evidence)
            except ModelError as error:
                raise ModelError(error.located(finding.at)) from None
            meant = weights if (state := crisp_state(weights)) is None else domain.states[state]
            earlier = said.setdefault(network.numbers[finding.variable], finding.evidence)
            reread = state is None and _reading(earlier) is not _reading(finding.evidence)
            if found.setdefault(finding.variable, meant) != meant or reread:
                raise ModelError(f"{finding.variable} is given two different findings", finding.at)
    case = network.case(network.evidence(found))
    return replace(
        case,
        said=lambda node: f"{case.names[node]} {evidence_text(said[node])}",
        fixed=frozenset(node for node in case.evidence.weights if _reading(said[node]) is FixedMarginal),
        mixtures=frozenset(node for node in case.evidence.weights if _reading(said[node]) is Mixture),
    )


def _reading(evidence: Evidence) -> type[Evidence]:
    return type(evidence) if isinstance(evidence, Stated) else Likelihood


def _signatures(network: Network) -> Theory:
    residents = tuple(Resident(node.name, (), node.states) for node in network.nodes)
    return Theory(network.name, default_namespace(network.name), fragments=(Fragment(network.name, (), (), residents),))
