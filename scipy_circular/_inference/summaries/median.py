"""The circular median: the direction with the least mean arc distance to the data."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from ..._core.checks import check_choice
from ..._core.data.observations import Axis
from ..._core.elementwise import EPS, NAN, TAU, Real, remainder
from ..._core.hints import Floats, NanPolicy, OptionalArray, reduction
from .other_medians import bisecting, geometric
from .slices import Slices

_ZERO, _BEYOND = np.zeros(1), np.full(1, np.inf)
NO_MEDIAN = "several directions are equally central, so there is no median"


@reduction
def circmedian(
    samples: OptionalArray = None,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    *,
    keepdims: bool = False,
    weights: OptionalArray = None,
    convention: Literal["midpoint", "arc-distance", "bisecting", "geometric"] = "midpoint",
    sample: OptionalArray = None,
) -> Floats:
    """Return the direction with the least mean arc distance to a sample, in O(n log n) time.

    If a whole arc ties, as between the middle two of an even number of angles, the median is its
    midpoint. Of separate ties, it is the one nearest to the mean direction.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis, nan_policy, keepdims, weights : optional
        The slices to summarise, what NaN does, and what each angle counts for; see `circmean`.
    convention : {"midpoint", "arc-distance", "bisecting", "geometric"}, optional
        The default is the rule above, and the others are those of `scipy.stats.circmedian`. Its
        default, "arc-distance", differs from ours only in a tie, where it takes the mean
        direction of the tied observations. "bisecting" takes that of the observations whose
        diameter halves the sample, each at the end with more data near it. "geometric" is the
        direction of the point of the plane with the least mean distance to the data.
    sample : array_like, optional
        SciPy's name for `samples`.

    Returns
    -------
    float or ndarray
        In [low, high). It is NaN, with a warning, if those rules leave a tie.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circmedian([350, 355, 5, 20, 40], high=360))
    5.0
    """
    check_choice("convention", convention, ("midpoint", *_SCIPY_CONVENTIONS))
    if samples is None:
        samples, sample = sample, None
    if samples is None or sample is not None:
        raise TypeError("circmedian takes the angles once: first, or as samples= or sample=")
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    medians = midpoints(slices) if convention == "midpoint" else _as_scipy(slices, convention)
    median = np.array(medians) if slices.angles.ndim == 2 else medians[0]

    return slices.direction(slices.undefined_where(median != median, median, NO_MEDIAN))


def _as_scipy(slices: Slices, convention: str) -> list[float]:
    rows = np.atleast_2d(slices.radians(slices.angles))
    weights = np.ones(rows.shape) if slices.weights is None else np.atleast_2d(slices.weights)
    slacks = np.array(2.0 * slices.rounding(), ndmin=1).tolist()
    medians = []
    for angles, counts, slack in zip(rows, weights.astype(float), slacks, strict=True):
        point = _SCIPY_CONVENTIONS[convention](angles[counts > 0], counts[counts > 0], slack)
        medians.append(float(np.angle(point)) if abs(point) > 4.0 * slack else NAN)
    return [slices.window.from_radians(median) for median in medians]


def _arc_distance(angles: Real, weights: Real, slack: float) -> complex:
    tie = _minima(remainder(angles), weights / weights.sum(), slack, TAU)
    return complex(np.average(np.exp(1j * tie.points), weights=tie.shares))


_SCIPY_CONVENTIONS = {"arc-distance": _arc_distance, "bisecting": bisecting, "geometric": geometric}


def midpoints(slices: Slices) -> list[float]:
    window = slices.window
    rows = slices.angles.reshape(-1, slices.angles.shape[-1])
    rows = remainder(rows.astype(float, copy=False), window.period)
    shares = [None] * len(rows) if slices.weights is None else np.atleast_2d(slices.shares())
    slacks = np.array(window.from_radians(2.0 * slices.rounding()), ndmin=1).tolist()
    ties = [
        _minima(*row, window.period).midpoints for row in zip(rows, shares, slacks, strict=True)
    ]
    medians = [tied[0] if len(tied) == 1 else NAN for tied in ties]
    if undecided := [i for i, tied in enumerate(ties) if len(tied) > 1]:
        direction, length, _ = map(np.atleast_1d, slices.resultant())
        for i in undecided:
            distances = abs(window.centred(np.subtract(ties[i], window.from_radians(direction[i]))))
            nearest, second = np.sort(distances)[:2]
            if (second - nearest) * length[i] > 4.0 * window.to_radians(slacks[i]):
                medians[i] = ties[i][distances.argmin()]
    return medians


class _Minima(NamedTuple):
    """The observed points with the least total distance, and the arcs that they bound."""

    points: Real
    shares: Real
    midpoints: list[float]


def _minima(angles: Real, shares: Real, slack: float, period: float) -> _Minima:
    """Find where the total distance to the angles is least.

    The total is piecewise linear and bends upwards only at the data. Its slopes are sums of
    weights, so they find local minima even where rounding hides the differences in the total.
    """
    angles = np.where(angles < 0.5 * period - slack, angles, angles - period)
    if shares is None:
        angles.sort()
        cumulative, level = None, 0.0
    else:
        order = np.flatnonzero(shares)[angles[shares > 0.0].argsort()]
        angles, cumulative = angles[order], shares[order].cumsum()
        level = 8.0 * EPS * len(angles)
    # Angles that differ by rounding are one point, unless the data really are that dense.
    gaps = np.concatenate([angles[1:], _BEYOND]) - angles
    (lasts,) = (gaps > slack).nonzero()
    if len(lasts) < len(angles):
        firsts = np.concatenate([[0], lasts[:-1] + 1])
        if (angles[lasts] - angles[firsts]).max() > 2.0 * slack:
            (lasts,) = gaps.nonzero()
    points, count = angles[lasts], len(lasts)
    one_turn = lasts + 1.0 if cumulative is None else cumulative[lasts]
    total = one_turn.item(-1)
    two_turns = np.concatenate([points, points + period])
    mass = np.concatenate([_ZERO, one_turn, one_turn + total])
    # An angle at the antipode comes nearer whichever way the direction moves.
    beyond = two_turns.searchsorted(points + (0.5 * period + slack))
    before = two_turns.searchsorted(points + (0.5 * period - slack))
    # The total rises each way that has no more than half the weight ahead.
    least, most = 0.5 * (total - level), 0.5 * (total + level)
    above = mass[beyond] - one_turn
    (local,) = ((above <= most) & (mass[before] - mass[:count] >= least)).nonzero()

    if len(local) > 1:
        moment = np.zeros(len(mass))
        np.add.accumulate((mass[1:] - mass[:-1]) * two_turns, out=moment[1:])
        # The angles up to `split` are nearer going up, and the rest of the turn going down.
        split, up = beyond[local], above[local]
        down = mass[count:][local] - mass[split]
        distances = (moment[split] - moment[1:][local]) - (moment[count:][local] - moment[split])
        distances += points[local] * (down - up) + period * down
        local = local[
            distances <= distances[distances.argmin()] + total * slack * (4.0 + count**0.5)
        ]
    tied = local.tolist()
    # An arc ends at a minimum unless the total is level from there to the next point.
    breaks = [(i, j) for i, j in _cycle(tied) if j != (i + 1) % count or above[i] < least]
    arcs = ((points.item(start), points.item(end)) for (_, start), (end, _) in _cycle(breaks))
    middles = [start + 0.5 * ((end - start) % period) for start, end in arcs]
    return _Minima(points[local], one_turn[local] - mass[local], middles)


def _cycle(items: list[Any]) -> Iterator[tuple[Any, Any]]:
    """Pair each item with the next, and the last with the first."""
    return pairwise(items + items[:1])
