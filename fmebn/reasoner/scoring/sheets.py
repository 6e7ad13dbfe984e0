"""What is to be scored, and the answers as they come in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fmebn.errors import FmebnError
from fmebn.ontology.names import Arguments, Atom
from fmebn.ontology.scales import Floats
from fmebn.progress import report
from fmebn.reasoner.grounding.proposals import projection
from fmebn.reasoner.inference.beliefs import Approximation, Belief

Numbers = NDArray[np.int64]


class Job:
    """One variable, at every pairing of a subject with a step.

    A step holds the arguments at the `ordered` places, and a subject the others, so that all the atoms of one subject
    can be answered from one network. Atoms are numbered subject by subject.
    """

    def __init__(
        self,
        variable: str,
        states: Sequence[str],
        ordered: Sequence[bool],
        subjects: Sequence[Arguments],
        steps: Sequence[Arguments],
    ) -> None:
        self.variable, self.states, self.subjects, self.steps = variable, tuple(states), subjects, list(steps)
        joined = sorted(range(len(ordered)), key=ordered.__getitem__)
        self._places = None if joined == sorted(joined) else [joined.index(place) for place in range(len(joined))]

    def __len__(self) -> int:
        return len(self.subjects) * len(self.steps)

    def arguments(self, subject: Arguments, step: Arguments) -> Arguments:
        joined = subject + step
        return joined if self._places is None else tuple([joined[place] for place in self._places])

    def tuples(self) -> Iterator[Arguments]:
        """Yield the arguments of every atom, in order."""
        if self.steps == [()]:
            return iter(self.subjects)
        return (self.arguments(subject, step) for subject in self.subjects for step in self.steps)

    def atom(self, number: int) -> Atom:
        subject, step = divmod(number, len(self.steps))
        return Atom(self.variable, self.arguments(self.subjects[subject], self.steps[step]))

    def numbers(self, subjects: Iterable[int]) -> list[int]:
        """Return the numbers of these subjects' atoms."""
        width = len(self.steps)
        return [subject * width + step for subject in subjects for step in range(width)]

    def subjects_among(self, entities: set[str]) -> list[int]:
        """Return the subjects that are made of these entities alone."""
        led = (number for entity in entities for number in self._led_by.get(entity, ()))
        return sorted(number for number in led if entities.issuperset(self.subjects[number]))

    @cached_property
    def _led_by(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, subject in enumerate(self.subjects):
            if subject:
                found[subject[0]].append(number)
        return found


def gather(ordered: Sequence[bool], tuples: Iterable[Arguments]) -> dict[tuple[Arguments, ...], list[Arguments]]:
    """Split tuples of arguments into subjects and steps, and return the subjects that go with each set of steps."""
    if not any(ordered):
        return {((),): list(tuples)}
    subject_of, step_of = (projection([n for n, own in enumerate(ordered) if own == side]) for side in (False, True))
    steps, subjects = defaultdict(list), defaultdict(list)
    for arguments in tuples:
        steps[subject_of(arguments)].append(step_of(arguments))
    for subject, own in steps.items():
        subjects[tuple(sorted(own))].append(subject)
    return subjects


class Part(NamedTuple):
    """The finished subjects of a sheet, small enough to send from one process to another."""

    subjects: Numbers
    probabilities: Floats
    errors: dict[int, FmebnError]
    approximations: dict[int, Approximation]


class Sheet:
    """The answers to a job. `errors` and `approximations` go by the numbers of atoms."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.done = np.zeros(len(job.subjects), bool)
        self.probabilities = np.zeros((len(job.subjects), len(job.steps), len(job.states)))
        self.errors: dict[int, FmebnError] = {}
        self.approximations: dict[int, Approximation] = {}
        self.strikes: dict[int, int] = {}
        """For each subject, how many that were too large have led to it."""

    @property
    def rows(self) -> Floats:
        """The probabilities, with a row for each atom."""
        return self.probabilities.reshape(len(self.job), len(self.job.states))

    def report(self) -> None:
        report(f"Scoring {self.job.variable}", int(np.count_nonzero(self.done)), len(self.done))

    def results(self) -> list[Belief | FmebnError]:
        job = self.job
        return [
            self.errors.get(number)
            or Belief(str(Atom(job.variable, arguments)), job.states, row, self.approximations.get(number))
            for number, (arguments, row) in enumerate(zip(job.tuples(), self.rows, strict=True))
        ]

    def part(self) -> Part:
        subjects = np.flatnonzero(self.done)
        return Part(subjects, self.probabilities[subjects], self.errors, self.approximations)

    def merge(self, part: Part) -> None:
        """Take the answers to those subjects that have none yet."""
        fresh, width = ~self.done[part.subjects], len(self.job.steps)
        self.errors |= {n: error for n, error in part.errors.items() if not self.done[n // width]}
        self.approximations |= {n: each for n, each in part.approximations.items() if not self.done[n // width]}
        self.probabilities[part.subjects[fresh]], self.done[part.subjects] = part.probabilities[fresh], True
