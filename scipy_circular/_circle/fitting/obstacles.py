"""Why a sample can have no estimate, and the causes that show before any search."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._core.data.observations import NO_ANGLE
from ..._core.data.sample import Sample
from ..._core.elementwise import PI, TAU, Real, any_true, remainder, select, where

FINE, NO_DATA, _TOO_FEW, _IDENTICAL, _HALF, _OVERLAP, SPIKE, OVERFLOW, NO_START = range(9)
_UNBOUNDED = "so the likelihood rises for ever as the law narrows"
CAUSES = {
    NO_DATA: NO_ANGLE,
    _TOO_FEW: "there are too few angles (a Cauchy fit needs 3, and the others 2); add data",
    _IDENTICAL: f"the angles are all identical, {_UNBOUNDED}; fix any shape, or add data",
    _HALF: (
        f"one angle holds half the weight or more, {_UNBOUNDED}; if the data are rounded, pass "
        "their intervals as CensoredData, or else use method='MM'"
    ),
    _OVERLAP: f"the intervals all share a point, {_UNBOUNDED}; fix any shape, or add data",
    SPIKE: (
        f"the law can close in on one angle, {_UNBOUNDED}; if the data are rounded, pass their "
        "intervals as CensoredData, or else fix a shape"
    ),
    OVERFLOW: (
        "the density overflows or underflows before the likelihood reaches its maximum; write "
        "_logpdf, with scaled functions such as scipy.special.i0e"
    ),
    NO_START: (
        "found no valid shapes that give every angle a positive density; check any fixed shapes, "
        "or pass a guess for each shape after the data"
    ),
}


def obstacles(sample: Sample, counts: Real, fixed_direction: bool, robust: bool) -> Real:
    """Return each sample's cause, for a law that can narrow; `robust` if its tails are heavy."""
    if sample.half_widths is not None:
        each = (select(sample, i) for i in range(sample.angles.shape[1]))
        return np.array([_arc_obstacle(one, fixed_direction, robust) for one in each])
    if fixed_direction:
        away = sample.weight_away_from(0.0)
    elif robust:
        # Half the weight cannot lie at one angle and miss both quartiles.
        away = np.minimum(*map(sample.weight_away_from, sample.quantiles(0.25, 0.75)))
    else:
        first, last = sample.angles[0], sample.angles[-1]
        # Two angles that differ settle it, without a look at the rest.
        if not any_true(abs(remainder(last - first)) <= sample.rounding):
            return FINE
        away = sample.weight_away_from(first)
    blocked = away <= 0.5 + 1e-14 if robust else away == 0.0
    if not any_true(blocked):
        return FINE
    cause = where(away == 0.0, _IDENTICAL, _HALF)
    too_few = (counts == 1) | ((counts == 2) & (cause == _HALF))
    return where(blocked, where(too_few, _TOO_FEW, cause), FINE)


def _arc_obstacle(sample: Sample, fixed_direction: bool, robust: bool) -> int:
    """Look for an angle that a narrowing law loses nothing by closing in on.

    It loses on each observation that is away from that angle. A heavy-tailed law gains as
    fast on each exact observation there, and a light-tailed one never makes up the loss.
    """
    angles, half_widths = sample.angles, sample.half_widths
    weights = np.full(len(angles), 1.0 / len(angles)) if sample.weights is None else sample.weights
    slack = sample.rounding + 4e-15 * half_widths
    starts, ends = angles - half_widths - slack, angles + half_widths + slack
    points = np.zeros(1) if fixed_direction else remainder(angles - half_widths)

    def covering(weights: Real) -> Real:
        def weight_below(edges: Real, side: Any) -> Real:
            order = np.argsort(edges)
            total = np.concatenate([[0.0], np.cumsum(weights[order])])
            return total[np.searchsorted(edges[order], points + TAU * np.c_[[-1, 0, 1]], side)]

        return (weight_below(starts, "right") - weight_below(ends, "left")).sum(axis=0)

    partial = weights * (half_widths < PI)
    if np.any(covering(1.0 * (partial > 0.0)) >= np.count_nonzero(partial)):
        return _OVERLAP
    away = partial.sum() - covering(partial)
    exact = covering(weights * (half_widths == 0.0))
    return _HALF if robust and np.any(exact >= away - 1e-12) else FINE


def warn_of_failures(causes: Real, stacklevel: int) -> None:
    """Give one warning for all the slices that have no estimate."""
    found, counts = np.unique(causes[causes != FINE], return_counts=True)
    failures = {CAUSES[cause]: int(n) for cause, n in zip(found, counts, strict=True)}
    warn_of_slices(failures, causes.size, stacklevel + 1)


def warn_of_slices(failures: Mapping[str, int], total: int, stacklevel: int) -> None:
    """The same, given how many slices failed for each reason."""
    if failures:
        reasons = ". ".join(f"In {n}, {reason}" for reason, n in failures.items())
        warnings.warn(
            f"{sum(failures.values())} of {total} slices have no estimate and are NaN. {reasons}.",
            RuntimeWarning,
            stacklevel=stacklevel + 1,
        )
