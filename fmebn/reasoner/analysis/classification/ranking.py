"""The result of a classification, and its wording."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from fmebn.errors import listing
from fmebn.reasoner.analysis.documents import Section, as_text

CONFIDENCE = 0.8
MISFIT = 0.2
"""A feature whose ratio is below this speaks against a class."""


@dataclass(frozen=True, eq=False)
class Classification(Mapping[str, float]):
    """Each class's bel*, best first.

    `log_ratios` are those of bel*(Target) to bel*(Other), and `features` holds the best class's ratio for each feature
    seen. It is `something_else` if every ratio is below 1. Otherwise `path` is the descent through the taxonomy, and
    `undecided` the level at which it stops, if it does. `suggestions` gives the bits that each unseen feature is worth.
    """

    beliefs: dict[str, float]
    log_ratios: dict[str, float]
    features: dict[str, float]
    something_else: bool
    path: dict[str, float]
    undecided: dict[str, float]
    suggestions: dict[str, float]

    def __getitem__(self, name: str) -> float:
        return self.beliefs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.beliefs)

    def __len__(self) -> int:
        return len(self.beliefs)

    def __repr__(self) -> str:
        return f"<Classification among {len(self):,} classes: {self.verdict}>"

    def __str__(self) -> str:
        return self.to_text()

    @property
    def best(self) -> str:
        return next(iter(self))

    @property
    def conclusion(self) -> str | None:
        """The most specific class that the descent reaches."""
        return next(reversed(self.path), None)

    @property
    def misfits(self) -> list[str]:
        """The features that speak against the best class although it fits on the whole: it may have been modified."""
        return [] if self.something_else else [name for name, ratio in self.features.items() if ratio < MISFIT]

    @property
    def verdict(self) -> str:
        if self.something_else:
            return "something else: no class fits better than chance"
        contest = listing([f"{name} {belief:.2f}" for name, belief in self.undecided.items() if belief >= 0.005], 4)
        stop = [f"undecided ({contest or 'many classes'})"] if self.undecided else []
        return " > ".join([*self.path, *stop])

    def ratio(self, name: str) -> float:
        """Return how many times better a class explains the sighting than chance does."""
        return math.exp(min(self.log_ratios[name], 700))

    def to_text(self, top: int = 5, sighting: str | None = None) -> str:
        rows = [(name, f"{self[name]:.4f}", f"{self.ratio(name):.4g}") for name in islice(self, top)]
        misfits = listing([f"{name} (ratio {self.features[name]:.2g})" for name in self.misfits])
        warning = [f"{self.best} fits poorly on {misfits}: it may have been modified."] if misfits else []
        worth = [(name, f"{bits:.3f}") for name, bits in islice(self.suggestions.items(), 3) if bits >= 0.001]
        sections = [
            Section(
                f"{sighting}: {self.verdict}" if sighting else self.verdict,
                warning,
                [("class", "bel*", "Target : Other"), *rows],
            ),
            Section("What to observe next", rows=[("feature", "bits"), *worth]),
        ]
        return as_text(sections, top + 3)

    def to_json(self, top: int | None = None) -> dict[str, Any]:
        return {
            "ranking": [
                {"class": name, "bel_star": self[name], "ratio": self.ratio(name)} for name in islice(self, top)
            ],
            "classes": len(self),
            "best": self.best,
            "conclusion": self.conclusion,
            "misfits": self.misfits,
            **{key: getattr(self, key) for key in ("something_else", "features", "path", "undecided", "suggestions")},
        }
