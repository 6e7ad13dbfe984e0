"""The analyses of a knowledge base, for a plain network."""

from collections.abc import Mapping, Sequence

from fmebn.reasoner.analysis.conflict import Conflict, conflict
from fmebn.reasoner.analysis.explaining import Inquiry, explain
from fmebn.reasoner.analysis.explanation import Explanation
from fmebn.reasoner.analysis.information import Joint, joint_posterior
from fmebn.reasoner.analysis.maximising import BelStar, MostProbable, bel_star, most_probable
from fmebn.reasoner.analysis.sensitivity import SPREAD, Sensitivity
from fmebn.reasoner.inference.beliefs import Belief
from fmebn.reasoner.inference.network import Findings, Network
from fmebn.reasoner.typed_findings import network_case, network_targets


class Analysis:
    """A plain network and its findings: as `Network.posteriors` takes them, or as text such as `xray = yes`.

    Each method does what that of the same name does for a `KnowledgeBase`. Best explanations cover every node.
    """

    def __init__(self, network: Network, findings: Findings | Sequence[str] = ()) -> None:
        self.network = network
        if isinstance(findings, Mapping):
            self.case = network.case(network.evidence(findings))
        else:
            self.case = network_case(network, [findings] if isinstance(findings, str) else findings)

    def beliefs(self, *names: str, exact: bool = False, seed: int = 0) -> dict[str, Belief]:
        """Return the posterior of each node named, or else of all."""
        nodes = self._numbers(*names) or range(len(self.network))
        return {belief.name: belief for belief in self.case.beliefs(nodes, exact=exact, seed=seed)}

    def bel_star(self, name: str) -> BelStar:
        return bel_star(self.case, *self._numbers(name))

    def most_probable(self, *names: str) -> MostProbable:
        self._numbers(*names)  # They must exist, but every node takes part.
        return most_probable(self.case)

    def joint(self, *names: str) -> Joint:
        return joint_posterior(self.case, self._numbers(*names))

    def conflict(self) -> Conflict:
        return conflict(self.case)

    def value_of_information(self, name: str) -> dict[str, float]:
        return self._inquiry(name).value_of_information()

    def sensitivity(self, name: str, state: str | None = None, *, spread: float = SPREAD) -> Sensitivity:
        return self._inquiry(name).sensitivity(state, spread)

    def explain(
        self,
        name: str,
        state: str | None = None,
        *,
        bel_star: bool = False,
        sensitivity: bool = False,
        exact: bool = False,
        seed: int = 0,
    ) -> Explanation:
        return explain(self._inquiry(name), state, maximise=bel_star, sensitivity=sensitivity, exact=exact, seed=seed)

    def _inquiry(self, name: str) -> Inquiry:
        return Inquiry(self.case, *self._numbers(name))

    def _numbers(self, *names: str) -> list[int]:
        return [self.network.numbers[name] for name in network_targets(self.network, names)]
