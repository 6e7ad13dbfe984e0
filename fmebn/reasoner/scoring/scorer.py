"""Answers a block of subjects: in cohorts where they are alike, and jointly where they are not."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fmebn import collector
from fmebn.errors import TooLarge
from fmebn.ontology.facts import Facts
from fmebn.ontology.names import Atom
from fmebn.reasoner.grounding.grounder import Grounder
from fmebn.reasoner.grounding.ssfbn import SSFBN
from fmebn.reasoner.inference.plans import Plan
from fmebn.reasoner.inference.propagation import propagate_batch
from fmebn.reasoner.scoring import cohort as cohorts
from fmebn.reasoner.scoring.cohort import Cohort, Disbanded
from fmebn.reasoner.scoring.joint import FAULTS, NODE_CELLS, only_likelihoods, solve_jointly
from fmebn.reasoner.scoring.oversized import Witness, strike
from fmebn.reasoner.scoring.reader import Reader
from fmebn.reasoner.scoring.sheets import Numbers, Sheet

JOINT_NODES = 20_000
"""The size of network that unlike subjects are gathered into. Coupled ones may need more."""
NODE_WORK, LOOK_UP_WORK = 20, 6
"""What it costs to ground a node, and to look something up. The unit of work is one finding in a batch."""
BLOCK_WORK = 400_000
"""The work in one block of subjects, which bounds the memory that it takes."""
FIRST_BLOCK, LEAST_BLOCK, GROWTH = 256, 64, 8


def next_block(size: int, work: int) -> int:
    """Return the number of subjects to take next, after `size` of them took this much work."""
    return max(LEAST_BLOCK, min(GROWTH * size, size * BLOCK_WORK // max(work, 1)))


@dataclass
class Effort:
    """What scoring has taken so far."""

    work: int = 0
    batched: int = 0
    batch_seconds: float = 0.0
    shapes: set[int] = field(default_factory=set)
    largest_network: int = 0
    largest_table: int = 0
    workspace: int = 0

    def note(self, network: SSFBN, plan: Plan) -> None:
        self.work += NODE_WORK * len(network)
        self.largest_network = max(self.largest_network, len(network))
        self.largest_table = max(self.largest_table, plan.largest)
        self.workspace = max(self.workspace, plan.workspace)


class Scorer:
    """Lives for one job, during which the facts must not change."""

    def __init__(self, grounder: Grounder, reader: Reader) -> None:
        self.grounder, self.reader, self.effort = grounder, reader, Effort()

    @cached_property
    def _lockstep(self) -> Grounder:
        """What a grounder remembers of a cohort is of no use to a query, so cohorts have their own."""
        return Grounder(self.grounder.theory)

    def blocks(self, sheet: Sheet, subjects: Numbers) -> Iterator[tuple[Numbers, float]]:
        """Answer a block at a time. After each, yield the subjects that are left, and the work for one subject."""
        size = FIRST_BLOCK
        while len(subjects):
            before = self.effort.work
            self.answer(sheet, subjects[:size])
            left, work = subjects[~sheet.done[subjects]], self.effort.work - before
            yield left, work / (len(subjects) - len(left))
            subjects, size = left, next_block(size, work)

    def complete(self, sheet: Sheet, subjects: Numbers) -> None:
        deque(self.blocks(sheet, subjects), maxlen=0)

    @collector.paused()
    def answer(self, sheet: Sheet, block: Numbers) -> None:
        """Answer these subjects, and any others that turn out to be coupled to them."""
        start = time.perf_counter()
        groups = [block] if len(block) >= cohorts.SMALLEST else []
        while groups:
            subjects = groups.pop()
            cohort = Cohort(self.reader, len(subjects))
            with suppress(Disbanded, *FAULTS):  # Whatever went wrong will show again, under the true names.
                self._batch(sheet, subjects, cohort)
            groups += [subjects[rows] for rows in cohort.parted]
            sheet.report()
        self.effort.work += LOOK_UP_WORK * self.reader.forget()
        self.effort.batch_seconds += time.perf_counter() - start
        size = 1
        while len(block := block[~sheet.done[block]]):
            nodes = self._join(sheet, block[:size].tolist())
            size = max(1, min(GROWTH * size, size * JOINT_NODES // nodes))
            sheet.report()

    def _batch(self, sheet: Sheet, subjects: Numbers, cohort: Cohort) -> None:
        job = sheet.job
        subject = cohort.named([job.subjects[number] for number in subjects.tolist()])
        atoms = [Atom(job.variable, job.arguments(subject, step)) for step in job.steps]
        network = self._lockstep.ground(cohort, atoms)
        # The grounder checks a crisp finding on the edge against the findings on its parents, and those were flat.
        edge = [atom for atom in network.atoms[len(network.families) :] if cohort.is_symbolic(atom.arguments)]
        if not only_likelihoods(network) or self._lockstep.doubtful(cohort, edge):
            return
        if (plan := network.plan()).cells > NODE_CELLS * len(network):
            return
        rows, (observed, shared) = cohort.rows, network.evidence
        weights = {
            node: cohort.weights[atom][rows]
            if (atom := network.atoms[node]) in cohort.weights
            else np.broadcast_to(vector, (len(rows), len(vector)))
            for node, vector in shared.items()
        }
        targets = tuple(network.numbers[atom] for atom in atoms)
        if weights:
            posteriors, logs = propagate_batch(network.layout, observed, weights, targets)
            possible = logs > -np.inf
            answers, rows = np.stack(posteriors, axis=1)[possible], rows[possible]
        else:
            answers = np.stack(list(map(network.marginals(atoms).of, targets)))
        sheet.probabilities[subjects[rows]], sheet.done[subjects[rows]] = answers, True
        self.effort.note(network, plan)
        self.effort.work += len(rows) * (len(atoms) + len(cohort.weights))
        self.effort.batched += len(rows)
        self.effort.shapes.add(hash((tuple(map(tuple, network.layout.parents)), network.layout.values.tobytes())))

    def _join(self, sheet: Sheet, subjects: list[int]) -> int:
        """Answer some subjects from one network, and return its size. Those that it mostly consists of join in."""
        job, network, witness = sheet.job, None, Witness(self.reader.facts)
        try:
            network = self._ground([job.atom(number) for number in job.numbers(subjects)], witness)
            nodes = len(network)
        except FAULTS as error:
            nodes = len(subjects) * (JOINT_NODES if isinstance(error, TooLarge) else len(job.steps) * GROWTH)
        if network and len(subjects) < len(job.subjects):
            met = job.subjects_among({entity for atom in network.atoms for entity in atom.arguments})
            if len(coupled := [number for number in met if not sheet.done[number]]) > 2 * len(subjects):
                subjects, network = sorted({*subjects, *coupled}), None
        solve_jointly(self._ground, sheet, job.numbers(subjects), network)
        sheet.done[subjects] = True
        if len(subjects) == 1:
            strike(sheet, subjects[0], witness.entities)
        return nodes

    def _ground(self, atoms: Sequence[Atom], facts: Facts | None = None) -> SSFBN:
        network = self.grounder.ground(facts or self.reader.facts, atoms)
        self.effort.note(network, network.plan())
        return network
