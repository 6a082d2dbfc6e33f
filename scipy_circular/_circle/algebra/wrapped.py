"""Any law on the line, taken modulo a turn.

Turns are summed one by one wherever the density is not smooth on the scale of a turn. Beyond
those, the Euler-Maclaurin formula gives the rest of the sum from the law's own tail probability,
so a heavy tail is never cut off.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr, logsumexp

from ..._core.blocks import BLOCK
from ..._core.elementwise import EPS, INF, TAU, Real, patch, remainder
from ..._core.hints import LawLike
from ..._core.storage import remembered
from ..._core.window import Window
from ..from_scipy import from_scipy
from ..frozen import rv_circular_frozen
from ..law import UNDERFLOW
from ..numerical.tabulated import TabulatedLaw
from ..unnamed import frozen_from_laws
from .line import Line

MAX_TURNS = 20_000
_SCANNED_TURNS = 4096
# The sum of a density over turns from x + 1/2 on is this filter of the tail at x - 3, ..., x + 3.
_FILTER = np.array([-75.0, 954.0, -7621.0, 121004.0, -7621.0, 954.0, -75.0]) / 107520.0
_STENCIL = np.arange(-3.0, 4.0)[:, None]
_LEVELS = np.concatenate([10.0 ** np.arange(-16.0, -1.0), np.linspace(0.02, 0.5, 25)])


class _Pole(NamedTuple):
    """An end of the support where the density is infinite, and the mass within two steps of it.

    An angle at that end is rounded by up to a step, in its change of unit and of turn. The mass is
    spread over the second step, so that an arc to the end holds all of it.
    """

    end: float
    step: float
    mass: float

    def steps(self, x: Real) -> Real:
        return (x - self.end) / self.step


def _poles(line: Line, period: float) -> list[_Pole]:
    poles = []
    for end, inwards, tail in zip(
        line.law.support(), (1, -1), (line.law.cdf, line.sf), strict=True
    ):
        # Zero, in a law that is not shifted, is never rounded.
        if np.isfinite(end) and (end or line.loc):
            step = inwards * 2.0 * EPS * (period + abs(end) + abs(line.loc))
            mass = float(tail(end + 2.0 * step))
            if mass > 1e-13 and tail(end + 16.0 * step) < 7.5 * mass < 7.5:
                poles.append(_Pole(float(end), float(step), mass))
    return poles


class Wrapped(TabulatedLaw):
    @np.errstate(all="ignore")
    def __init__(self, line: Line, period: float) -> None:
        self._line = line
        self._period = period
        ends = np.array([end for end in line.law.support() if np.isfinite(end)], dtype=float)
        quantiles = line.quantiles(_LEVELS)
        self._turns = self._rough_turns(np.concatenate([ends, quantiles]))
        # Quantiles mark the peak of a narrow law. Zero is where many laws have a kink.
        median = float(line.median)
        near = line.quantiles(np.array([1e-16, 1e-4, 0.25]))
        near = near[abs(near - median) < 0.02 * period]
        self._poles = _poles(line, period)
        # A change of unit moves an end by rounding.
        ends = np.outer(ends, [1.0 - 4.0 * EPS, 1.0, 1.0 + 4.0 * EPS]).ravel()
        steps = [pole.end + pole.step * np.array([1.0, 2.0]) for pole in self._poles]
        marks = np.concatenate([ends, *steps, [0.0, median], near, line.peaks(period)])
        marks = remainder(marks, period) * (TAU / period)
        # Quantiles crowd on a pole at zero, more closely than any panel can follow.
        self._landmarks = np.unique(np.where(abs(marks) < UNDERFLOW, 0.0, marks))

    def _beyond(self, x: Real, direction: float) -> Real:
        """Sum the density, per turn, over the turns that lie from half a turn past `x`."""
        tail = self._line.sf if direction > 0 else self._line.law.cdf
        return np.einsum("s,sx->x", _FILTER, tail(x + _STENCIL * self._period))

    def _rough_turns(self, marks: Real) -> Real:
        """Return the turns to sum one by one: all where `_beyond` would get a term wrong."""
        period, median = self._period, float(self._line.median)
        first, last = ((np.array([marks.min(), marks.max()]) - median) / period).clip(
            -_SCANNED_TURNS, _SCANNED_TURNS
        )
        # An irrational step looks at every phase of the turn.
        scan = median + period * np.arange(first - 1.0, last + 1.0, math.sqrt(2.0))
        probes = np.concatenate([scan, marks, marks + 0.3 * period, marks - 0.3 * period])
        rough = [np.array([median])]
        for direction in (1.0, -1.0):
            x = probes[direction * (probes - median) > 0.0]
            step = 0.5 * direction * period
            term = self._beyond(x - step, direction) - self._beyond(x + step, direction)
            # A tail probability has an absolute error of a few ulps of 1.
            rough.append(x[~(abs(term - period * self._line.law.pdf(x)) < 4e-15)])
        turns = np.concatenate(rough) / period
        low, high = math.floor(turns.min()) - 6, math.ceil(turns.max()) + 6
        if high - low > MAX_TURNS:
            raise ValueError(
                f"wrapping {self._line.name} exactly would take {high - low} turns, and the limit "
                f"is {MAX_TURNS}; check that its scale is in the window's unit"
            )
        return np.arange(low, high + 1.0)[:, None] * period

    def landmarks(self) -> Real:
        return self._landmarks

    def _pdf(self, x: Real) -> Real:
        density = self._line.law.pdf(x)
        for pole in self._poles:
            steps = pole.steps(x)
            density = np.where(steps < 2.0, (steps >= 0.0) * pole.mass / abs(pole.step), density)
        return density

    def _cdf(self, x: Real) -> Real:
        level = self._line.law.cdf(x)
        for pole in self._poles:
            steps = pole.steps(x)
            part = pole.mass * np.maximum(steps - 1.0, 0.0)
            level = np.where(steps < 2.0, part if pole.step > 0.0 else 1.0 - part, level)
        return level

    def _over_turns(self, function: Any, angles: Real) -> Real:
        parts = np.array_split(
            angles * (self._period / TAU), 1 + angles.size * self._turns.size // (8 * BLOCK)
        )
        return np.concatenate([function(x + self._turns) for x in parts if x.size])

    def _tails(self, x: Real) -> Real:
        """Sum the density, per turn, over all the turns on both sides of those in `x`."""
        half = 0.5 * self._period
        tails = self._beyond(x[-1] + half, 1.0) + self._beyond(x[0] - half, -1.0)
        return np.maximum(tails, 0.0)  # The filter can dip below zero in a light tail.

    def density(self, angles: Real) -> Real:
        def per_turn(x: Real) -> Real:
            return self._period * self._pdf(x).sum(axis=0) + self._tails(x)

        return self._over_turns(per_turn, angles) / TAU

    def log_density(self, angles: Real) -> Real:
        def underflowing(angles: Real) -> Real:
            logs = self._over_turns(lambda x: logsumexp(self._line.law.logpdf(x), axis=0), angles)
            return logs + math.log(self._period / TAU)

        density = self.density(angles)
        return patch(np.log(density), density < UNDERFLOW, underflowing, angles)

    def exact_mass(self, lefts: Real, rights: Real) -> Real:
        ends = [self._over_turns(lambda x: self._cdf(x).T, x) for x in (lefts, rights)]
        tails = self._over_turns(self._tails, 0.5 * (lefts + rights)) * (rights - lefts) / TAU
        return (ends[1] - ends[0]).sum(axis=1) + tails

    def entropy(self) -> Real:
        if not self._poles and self.table.masses[self.table.rough].sum() < 1e-12:
            return super().entropy()
        # A pole holds mass that floats cannot resolve, which the law's own entropy accounts for.
        # Wrapping takes from that the entropy of the turn given the angle, which has no pole.
        half = 0.5 * self._period
        beyond = self._line.tail_entropy(self._turns[0, 0] - half, self._turns[-1, 0] + half)
        lost = self.table.mean_of(lambda angles: self._over_turns(self._turn_entropy, angles))
        return self._line.law.entropy() - beyond - lost + math.log(TAU / self._period)

    def _turn_entropy(self, x: Real) -> Real:
        """Return, at each angle, what wrapping takes from the entropy of the turns in `x`."""
        terms, tails = self._pdf(x), self._tails(x) / self._period
        density = terms.sum(axis=0) + tails
        lost = entr(terms / density).sum(axis=0) + tails / density * np.log(density)
        return np.where((density > 0.0) & (density < INF), lost, 0.0)  # At a pole, no doubt.

    def draw(self, rng: Any, size: int | None) -> Real:
        x = np.asarray(self._line.draw(rng, size or 1), dtype=float)
        # This far out, a float has lost the angle's digits, and the angle is uniform anyway.
        lost = ~(abs(x - self._turns[0, 0]) < 1e7 * self._period)
        x[lost] = rng.random(np.count_nonzero(lost)) * self._period
        angles = remainder(x, self._period) * (TAU / self._period)
        return angles.item() if size is None else angles


def _moved(law: rv_circular_frozen, window: Window) -> rv_circular_frozen:
    low, high = law.support()
    if not np.allclose(high - low, window.period, rtol=1e-12, atol=0.0):
        raise ValueError(
            f"{law!r} is circular already, with a turn of {high - low}, unlike the window "
            f"{window!r}; convert scipy_circular's law with .on{window!r}"
        )
    return law.on(*window.ends)


@remembered
def wrapped(
    law: LawLike, low: float | None = None, high: float | None = None
) -> rv_circular_frozen:
    """Wrap a continuous law on the line round the circle.

    Heavy tails, bounded supports, jumps and integrable singularities are all allowed. Densities
    are within about 1e-11 relative and probabilities within 1e-12, if the law's own are.

    Parameters
    ----------
    law : frozen `scipy.stats` distribution, or random variable such as ``scipy.stats.Normal()``
        It has scalar parameters, and its values are in the window's unit. A law that is
        circular already, ours or SciPy's, only moves to the window.
    low, high : float, optional
        The ends of one turn. `high` alone means from 0 to `high`. With neither, the window is
        radians in [-pi, pi).

    Returns
    -------
    rv_circular_frozen
        The law of the variable modulo a turn.

    Raises
    ------
    ValueError
        If more than 20,000 turns would have to be summed one by one, or if a circular law has
        another unit than the window.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy import stats
    >>> arrival = sc.wrapped(stats.expon(loc=22, scale=3), high=24)
    >>> print(arrival.prob(0, 6).round(4))
    0.4441
    """
    window, law = Window.given(low, high), from_scipy(law)
    if isinstance(law, rv_circular_frozen):
        return _moved(law, window)
    line = Line(law)
    name = f"wrapped({line.name})"
    return frozen_from_laws(
        Wrapped(line, window.period), name, window, window.wrap(float(line.loc))
    )
