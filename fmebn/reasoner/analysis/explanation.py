"""An explanation as plain values. `explaining` builds one, and `reports` turns it into text, JSON or a page."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fmebn.reasoner.analysis.conflict import Conflict
from fmebn.reasoner.analysis.maximising import BelStar, MostProbable
from fmebn.reasoner.analysis.sensitivity import Sensitivity
from fmebn.reasoner.inference.beliefs import Belief

if TYPE_CHECKING:
    from fmebn.reasoner.analysis.documents import Section

Numbers = dict[str, float]
"""One number for each state."""


@dataclass(frozen=True)
class Effect:
    """What one finding does. `change` is how much the state explained owes to it; changes need not add up.

    `without` is the posterior with the finding withdrawn. Both are None where that was too costly to work out.
    """

    atom: str
    finding: str
    source: str
    without: Numbers | None
    change: float | None


@dataclass(frozen=True)
class ExplainedAway:
    """A finding whose change would be `otherwise`, were it not for the finding `by`, which speaks against it."""

    finding: str
    by: str
    change: float
    otherwise: float


@dataclass(frozen=True)
class Idle:
    """A finding that has no effect, and why."""

    atom: str
    finding: str
    source: str
    reason: str


@dataclass(frozen=True)
class Fuzzification:
    """How a fuzzy finding became weights: its `degrees` are raised to the exponent, and normalised."""

    finding: str
    degrees: Numbers
    weights: Numbers


@dataclass(frozen=True)
class RowTrace:
    """How one row of a node's table came about, for the states of its parents that are `given`.

    `probability` is that of those states, if it is known. `context` is how far the context holds. Each rule has a
    strength, and together they turn the row as `written` into the row `used`.
    """

    atom: str
    given: dict[str, str]
    probability: float | None
    context: float
    rules: tuple[tuple[str, float], ...]
    written: Numbers
    used: Numbers


@dataclass(frozen=True)
class NodeReport:
    """One node. In a theory it has a fragment, and bindings whose degree is None where it is uncertain."""

    belief: Belief
    parents: tuple[str, ...]
    finding: str
    fragment: str = ""
    bindings: tuple[tuple[dict[str, str], float | None], ...] = ()
    uses_default: bool = False


@dataclass(frozen=True)
class Explanation:
    """Why one variable has its posterior, told in terms of one `state`.

    A part that could not be worked out is None or empty, and `notes` says why.
    """

    atom: str
    state: str
    before: Belief | None
    after: Belief
    effects: tuple[Effect, ...]
    explained_away: tuple[ExplainedAway, ...]
    idle: tuple[Idle, ...]
    fuzzifications: tuple[Fuzzification, ...]
    traces: tuple[RowTrace, ...]
    nodes: tuple[NodeReport, ...]
    conflict: Conflict | None
    most_probable: MostProbable | None
    information: dict[str, float]
    bel_star: BelStar | None
    sensitivity: Sensitivity | None
    notes: tuple[str, ...]

    @property
    def exact(self) -> bool:
        return self.after.exact

    def __str__(self) -> str:
        from fmebn.reasoner.analysis.documents import as_text

        return as_text(self._sections())

    def to_json(self) -> dict[str, Any]:
        """Return all of it as values that `json.dumps` takes."""
        from fmebn.reasoner.analysis.reports import explanation_json

        return explanation_json(self)

    def to_html(self) -> str:
        """Return a page that needs no other file, with the network drawn."""
        from fmebn.reasoner.analysis.documents import as_html

        return as_html(
            f"Why {self.atom} is {self.state} with probability {self.after[self.state]:.4f}", self._sections()
        )

    def _sections(self) -> list["Section"]:
        from fmebn.reasoner.analysis.reports import explanation_sections

        return explanation_sections(self)
