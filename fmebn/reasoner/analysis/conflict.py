"""How well the findings fit the model, and each other."""

import math
from dataclasses import dataclass

from fmebn.reasoner.inference.case import Case


@dataclass(frozen=True)
class Conflict:
    """The probability of the findings, and the product of their probabilities taken one at a time, as logarithms.

    A fuzzy finding counts as the fuzzy event whose degrees are its weights, scaled to peak at 1. A finding that states
    a posterior is no event, and is left out.
    """

    log_probability: float
    log_independent: float

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    @property
    def bits(self) -> float:
        """Jensen's measure. Findings with a common cause make it negative; above 0 they speak against each other."""
        return (self.log_independent - self.log_probability) / math.log(2)


def conflict(case: Case) -> Conflict:
    """Weigh the findings of a case, which must hold all their ancestors."""
    case = case.without(case.fixed | case.mixtures)
    observed, weights = case.evidence
    together, priors = case.marginals((), measure=True).log_evidence, case.only(()).marginals(case.findings)
    alone = [priors.of(node)[state] for node, state in observed.items()]
    alone += [priors.of(node) @ vector for node, vector in weights.items()]
    peaks = sum(math.log(max(vector)) for vector in weights.values())
    return Conflict(together - peaks, sum(map(math.log, alone)) - peaks)
