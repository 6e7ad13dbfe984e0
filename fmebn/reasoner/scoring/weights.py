"""A column of findings as a matrix of weights."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fmebn.errors import ModelError
from fmebn.ontology.columns import Said
from fmebn.ontology.evidence import Degrees, Domain, Excluded, Likelihood, Reading, State, Words
from fmebn.ontology.scales import Floats

LIKELIHOODS = (State, Excluded, Reading, Words, Degrees, Likelihood)
"""The exact types of the findings that only multiply the joint distribution by their weights."""


def weight_rows(domain: Domain, column: Sequence[Said]) -> Floats:
    """Return a row of `Domain.weights` for each finding, and of ones where there is none.

    A finding that is faulty, or is not a likelihood, gets a row of NaN.
    """
    _, firsts, which = np.unique(np.fromiter(map(id, column), np.int64), return_index=True, return_inverse=True)
    distinct = [column[place] for place in firsts.tolist()]
    weights = np.full((len(distinct), len(domain.states)), np.nan)
    bare = np.array([type(said) is float for said in distinct], bool)
    if bare.any():
        weights[bare] = _reading_rows(domain, np.array([said for said in distinct if type(said) is float]))
    for place in np.flatnonzero(~bare).tolist():
        if (said := distinct[place]) is None:
            weights[place] = 1.0
        elif type(said) in LIKELIHOODS:
            with suppress(ModelError):
                weights[place] = domain.weights(said)
    return weights[which]


def _reading_rows(domain: Domain, readings: Floats) -> Floats:
    scale = domain.scale
    assert scale
    clamped = readings.clip(scale.low, scale.high)
    degrees = scale.memberships(clamped)
    degrees[~(np.isfinite(readings) & (scale.clamp | (clamped == readings)))] = np.nan
    with np.errstate(invalid="ignore"):  # A reading that fits no term divides 0 by 0.
        weights = (degrees / degrees.max(axis=1, keepdims=True)) ** domain.exponent / [t.mass for t in scale.terms]
    rows: Floats = weights / weights.sum(axis=1, keepdims=True)
    return rows
