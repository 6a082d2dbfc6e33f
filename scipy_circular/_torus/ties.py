"""Ties among rows of angles, which can leave a likelihood without a maximum."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.stats import iqr

from .._core.elementwise import TAU, Real, remainder
from .fitting import Rows, no_maximum

# Ties are looked for among so many rows, and only weighed on all.
_GLANCE = 128
# The share of a tie at a glance is within this of its weight, by over 4 standard errors.
_DOUBT = 0.2
# Sorting cuts the circle here, where no grid has a point.
_CUT = np.euler_gamma
# Sums of weights are rounded, and exactly a half or a quarter can still have a maximum.
_EXCESS = 1e-12
# A spike bends the mean log density by so much, over this part of a column's spread.
_SPIKE, _FINEST = 0.02, 1e-7
REMEDY = "leave out such rows if they are calms or codes, or else give estimate their resolution"


class Tie(NamedTuple):
    """Rows that agree in each angle of a group."""

    group: int
    angles: Real
    weight: float

    def exceeds(self, share: float) -> bool:
        return self.weight > share + _EXCESS


def tolerance(rows: Rows) -> float:
    """Return how far apart two copies of an angle, or of a lag between two, may be."""
    return 1e-12 + 2.0 * rows.rounding


def ties(rows: Rows, groups: Real, least: float = 0.0) -> Iterator[Tie]:
    """Yield the ties that hold over a share `least`. Those under 2% or so may be missed.

    `groups` has shape (groups, angles, columns): each angle is a signed sum of the columns.
    """
    glance, close = rows.resampled(_GLANCE).columns, tolerance(rows)
    fewest = max(2, math.ceil((least - _DOUBT) * _GLANCE))
    firsts = np.sort((groups[:, 0] @ glance - _CUT) % TAU)
    (suspects,) = (firsts[:, fewest - 1 :] - firsts[:, : 1 - fewest] <= close).any(axis=1).nonzero()

    def agree(angles: Real, others: Real) -> Real:
        return (abs(remainder(angles - others)) <= close).all(axis=0)

    for group in suspects.tolist():
        seen, angles = groups[group] @ glance, groups[group] @ rows.columns
        same = agree(seen[:, None], seen[..., None])
        leads = (same.argmax(axis=0) == np.arange(_GLANCE)) & (same.sum(axis=0) >= fewest)
        for point in seen.T[leads]:
            tie = Tie(group, point, float(rows.weights[agree(angles, point[:, None])].sum()))
            if tie.exceeds(least):
                yield tie


@cache
def _pairs(dim: int, signs: tuple[int, ...]) -> tuple[list[tuple[int, int, int]], Real]:
    """Return each pair of columns with each sign, and the groups of their lags."""
    pairs = [(j, k, sign) for k, j in itertools.combinations(range(dim), 2) for sign in signs]
    unit = np.eye(dim)
    return pairs, np.array([[unit[j] - sign * unit[k]] for j, k, sign in pairs])


@cache
def lags_from_first(dim: int, reflecting: bool) -> Real:
    """Return the group of all lags from the first column; for few, also under each reflection."""
    choices = itertools.product((1, -1) if reflecting and dim <= 4 else (1,), repeat=dim - 1)
    return np.array([np.column_stack([-np.ones(dim - 1), np.diag(signs)]) for signs in choices])


def _on_axis(rows: Rows, tie: Tie) -> bool:
    return bool(abs(np.sin(tie.angles)).max() <= tolerance(rows))


def refuse_copies(rows: Rows) -> None:
    """Raise if a column is constant, or is another one turned or reflected."""
    dim = len(rows.columns)
    pairs, lags = _pairs(dim, (1, -1))
    for tie in ties(rows, np.vstack([np.eye(dim)[:, None], lags]), 1.0 - 1e-9):
        if tie.group < dim:
            raise no_maximum(f"column {tie.group} is constant; leave it out")
        j, k, _ = pairs[tie.group - dim]
        raise no_maximum(
            f"column {j} is a copy of column {k}, up to a rotation or a reflection; leave it out"
        )


def refuse_tied_pairs(rows: Rows, aligning: bool) -> None:
    """Raise if a Cauchy law of the lag between two columns could close in on most of the rows.

    Unless `aligning`, it can neither reflect a column nor peak at a lag but 0 or pi.
    """
    pairs, groups = _pairs(len(rows.columns), (1, -1) if aligning else (1,))
    for tie in ties(rows, groups, 0.5):
        if aligning or _on_axis(rows, tie):
            j, k, _ = pairs[tie.group]
            raise no_maximum(
                f"in {tie.weight:.0%} of the rows, column {j} is a copy of column {k}, up to a "
                f"rotation or a reflection; leave that column out, or {REMEDY}"
            )


def refuse_tied_lags(rows: Rows, aligning: bool, anywhere: bool) -> None:
    """Raise if over a quarter of the rows have the same lags, where a copula can put a pole.

    With D = e at the pole, the trivariate density is of the order of e**-1.5 there and e**0.5
    elsewhere. A pole lies at lags of 0 or pi, unless it can lie `anywhere`.
    """
    for tie in ties(rows, lags_from_first(len(rows.columns), aligning), 0.25):
        if anywhere or _on_axis(rows, tie):
            raise tied_lags(tie)


def tied_lags(tie: Tie) -> Exception:
    return no_maximum(f"{tie.weight:.0%} of the rows have the same lags between columns; {REMEDY}")


@np.errstate(all="ignore")
def refuse_spike(
    log_density: Callable[[Real], Real], values: Real, weights: Real, rounding: Real
) -> None:
    """Raise if a fitted law tells rows apart that the data, or a climb on them, cannot.

    This serves any family. A climb with no end stalls on a spike that is narrower than the input's
    rounding, or than a minute part of a column's spread.
    """
    spreads = np.array([iqr(np.unique(column)) for column in values.T])
    steps, logs = np.maximum(rounding, _FINEST * spreads), log_density(values)
    for axis in np.eye(len(spreads)):
        # A step each way cancels the slope, and leaves the curvature.
        bends = log_density(values + steps * axis) + log_density(values - steps * axis) - 2.0 * logs
        if np.average(np.where(np.isfinite(bends), bends, 0.0), weights=weights) < -_SPIKE:
            raise no_maximum(f"the law closes in on tied rows or a copied column; {REMEDY}")
