"""What a job will cost, judged from a sample of it."""

import time
from typing import NamedTuple

import numpy as np

from fmebn.reasoner.inference.compiler import warm_up
from fmebn.reasoner.scoring.scorer import Scorer
from fmebn.reasoner.scoring.sheets import Job, Sheet

SAMPLE = 2_000
SAMPLE_WORK = 2_000_000
"""The sample ends after this many subjects, or this much work."""
BASE_BYTES, SUBJECT_BYTES, ATOM_BYTES, NODE_BYTES = 400e6, 1_200, 150, 3_000
"""Measured peaks: of the process with one block of work, and of each subject, answer and ground node besides."""


class Forecast(NamedTuple):
    """All but `atoms`, `seconds` and `memory` are counted in the sample. `seconds` is for one core."""

    variable: str
    atoms: int
    sampled: int
    batched: int
    shapes: int
    failed: int
    approximate: int
    largest_network: int
    largest_table: int
    seconds: float
    memory: int

    def __str__(self) -> str:
        return (
            f"{self.variable}: {self.atoms:,} to score, in about {self.seconds:,.1f} s on one core "
            f"and {self.memory / 1e6:,.0f} MB\n"
            f"  tried            {self.sampled:,}\n"
            f"  in batches       {self.batched:,}\n"
            f"  shapes of batch  {self.shapes:,}\n"
            f"  failed           {self.failed:,}\n"
            f"  approximate      {self.approximate:,}\n"
            f"  largest network  {self.largest_network:,} nodes\n"
            f"  largest table    {self.largest_table:,} cells"
        )


def forecast(scorer: Scorer, job: Job, gain: float) -> Forecast:
    """Score subjects drawn at random, with those coupled to them, and scale up the time that they took.

    A sample is read by look-ups. The batches of the whole job will be `gain` times faster, by scanning.
    """
    sheet, effort, width = Sheet(job), scorer.effort, len(job.steps)
    sample = np.random.default_rng(0).permutation(len(job.subjects))[:SAMPLE]
    warm_up()
    start = time.perf_counter()
    for _ in scorer.blocks(sheet, sample):
        if effort.work > SAMPLE_WORK:
            break
    seconds = time.perf_counter() - start - effort.batch_seconds * (1 - 1 / gain)
    sampled = int(sheet.done.sum()) * width
    memory = BASE_BYTES + SUBJECT_BYTES * len(job.subjects) + (ATOM_BYTES + 80 * len(job.states)) * len(job)
    return Forecast(
        job.variable,
        len(job),
        sampled,
        effort.batched * width,
        len(effort.shapes),
        len(sheet.errors),
        len(sheet.approximations),
        effort.largest_network,
        effort.largest_table,
        seconds * len(job) / max(sampled, 1),
        int(memory + NODE_BYTES * effort.largest_network + 8 * effort.workspace),
    )
