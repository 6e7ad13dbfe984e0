"""The options of the commands that compute posteriors."""

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fmebn import limits

if TYPE_CHECKING:
    from fmebn.reasoner.analysis.networks import Analysis


def add_inference(parser: argparse.ArgumentParser) -> None:
    budget = f"the budget of exact inference (default: {8e-6 * limits.PLAN_CELLS:.0f})"
    parser.add_argument("--bel-star", action="store_true", help="compare the states by their best explanations")
    parser.add_argument("--exact", action="store_true", help="past the memory budget, refuse rather than approximate")
    parser.add_argument("--memory", metavar="MB", type=megabytes, help=budget)
    parser.add_argument("--seed", metavar="N", type=seed, default=0, help="the seed of an approximation (default: 0)")


def megabytes(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def seed(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(text)
    return int(text)


@contextmanager
def budgeted(options: argparse.Namespace) -> Iterator[None]:
    usual = limits.PLAN_CELLS
    limits.PLAN_CELLS = usual if options.memory is None else int(options.memory * 1e6 / 8)
    try:
        yield
    finally:
        limits.PLAN_CELLS = usual


def plain_network(options: argparse.Namespace) -> "Analysis | None":
    """Return the source with its findings, if it is a plain network."""
    from fmebn.reasoner.formats import is_network, read_network

    if len(options.sources) > 1 or not is_network(options.sources[0]):
        return None
    from fmebn.reasoner.analysis.networks import Analysis

    if options.entities or options.orders or options.scenarios or getattr(options, "max_min", False):
        options.usage_error("a plain network has no entities, scenarios or rules")
    return Analysis(read_network(options.sources[0]), options.findings)
