"""Finding the grid to which data have been rounded.

Records are often rounded more than once: compass points to whole degrees, and those to radians
with two decimals. So the search works outwards. It starts from the precision of the dtype, and
asks each time whether a coarser lattice holds far more of the data than the finer one explains.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from ..elementwise import EPS, TAU, Real, remainder

# Cells in a turn: the round numbers of degrees, grads, minutes, bits and calendar days.
_CELLS = np.unique(
    [
        *(n for n in range(2, 101) if 2**6 * 3**3 * 5**2 % n == 0),
        *(7, 14, 28, 52, 120, 128, 144, 168, 180, 200, 240, 256, 288, 360, 365, 366, 400, 480),
        *(512, 720, 1000, 1024, 1440, 1800, 2880, 3600, 4096, 6400, 7200, 10_080, 21_600, 36_000),
        *(86_400, 360_000),
    ]
)
_DECIMAL_STEPS = np.outer(10.0 ** np.arange(-6, 7), [1.0, 2.0, 2.5, 5.0]).ravel()
# Lattices are ranked on so many of the commonest values, and the best few are checked on all.
_COMMONEST, _SHORTLIST = 64, 6
# The log-likelihood ratio that chance gives the best of the lattices about once in 1000 samples.
_EVIDENCE = 11.0
# That which will do for a round lattice that holds every value exactly, most of them in one tie.
_HINT = 3.0
# How much fuller than their neighbours a lattice's points must be, and what share that must add.
_HEAPING, _LEAST_SHARE = 1.6, 0.04
# The precision of six digits, which is all that is left of a number printed with %g or once held
# as a float32, whatever its dtype is now.
_SIX_DIGITS = 1e-6
# The relative error of 3.14, and of the other usual stand-ins for pi.
_ROUGH_PI = 6e-4


class Lattice(NamedTuple):
    """The points ``origin + k * step``."""

    step: float
    origin: float

    def starting_near(self, value: float) -> Lattice:
        """Count from a value of the data, so that no order depends on where zero is."""
        places = round((value - self.origin) / self.step)
        return Lattice(self.step, self.origin + places * self.step)


def find_grid(values: Real, counts: Real, period: float, precision: float) -> Lattice | None:
    """Return the coarsest lattice to which all the data, or a heap of them, were rounded.

    `values` are distinct and sorted, and `precision` is that of the dtype in which they were
    stored. `period` is 0 on the line.
    """
    is_half = precision > 1e-4
    if unit := _half_precision_unit(values) if is_half or len(values) >= 4 else 0.0:
        grid = _coarsest(values, counts, period, EPS, unit)
    else:
        # Values in a float16 that show no sign of it, such as whole degrees, are exact.
        grid = _to_six_digits(values, counts, period, EPS if is_half else precision)
    return _with_true_pi(grid) if grid and period == TAU else grid


def _half_precision_unit(values: Real) -> float:
    """Return the widest gap between float16 numbers if the values were once stored so, or 0."""
    largest = max(abs(float(values[0])), abs(float(values[-1])))
    if largest > 1e4 or np.any(values.astype(np.float16) != values):
        return 0.0
    is_round = not np.any(values.astype(float) % (1.0 / 64.0))
    return 0.0 if is_round else float(np.spacing(np.float16(largest)))


def _with_true_pi(grid: Lattice) -> Lattice:
    """Stretch a grid of round degrees that were converted with 3.14 or 57.3, to fill the turn."""
    cells, places = TAU / grid.step, grid.origin / grid.step
    whole = round(cells)
    if not (whole <= 360 and whole in _CELLS and 1e-9 < abs(cells / whole - 1.0) < _ROUGH_PI):
        return grid
    return Lattice(TAU / whole, places * TAU / whole)


def _to_six_digits(values: Real, counts: Real, period: float, precision: float) -> Lattice | None:
    grid = _coarsest(values, counts, period, precision)
    if precision >= _SIX_DIGITS:
        return grid
    noise = _noise(values, _SIX_DIGITS)
    if grid and grid.step > 100.0 * noise:
        return grid
    loose = _coarsest(values, counts, period, _SIX_DIGITS)
    if not loose or (grid and loose.step < 1.99 * grid.step):
        return grid
    # Any few values lie near some lattice, but only rounding puts three of them right on it.
    misses = abs(remainder(values.astype(float) - loose.origin, loose.step))
    return loose if np.count_nonzero(misses <= 2.0 * noise) >= 3 else grid


def _noise(values: Real, precision: float) -> float:
    return 8.0 * precision * max(abs(float(values[0])), abs(float(values[-1])))


def _coarsest(
    values: Real, counts: Real, period: float, precision: float, unit: float = 0.0
) -> Lattice | None:
    """Search outwards, from the `unit` to which the values were stored if that is known."""
    noise = _noise(values, precision)
    values, counts = values.astype(float), counts.astype(float)
    if len(values) < 2 or values[-1] - values[0] < 100.0 * noise:
        return None
    commonest = float(values[counts.argmax()])
    search = _Search(values, counts, period, unit or noise, noise)
    finest, degree = 1.99 * unit or 20.0 * noise, search.reach / 360.0
    # Any two whole degrees lie on a coarse lattice, which only their fine one shows to be chance.
    found = search.best(finest, degree) or search.best(max(degree, 1.99 * unit))
    found = found or (Lattice(unit, 0.0) if unit else None)
    grid = None
    while found:
        grid = found
        values, counts = _gathered(values, counts, grid, period)
        if len(values) < 2:
            break
        found = _Search(values, counts, period, grid.step, noise).best(1.99 * grid.step)
    return grid and grid.starting_near(commonest)


def find_origin(values: Real, counts: Real, step: float) -> float:
    """Return a point of the lattice with a known step that lies nearest to distinct values."""
    commonest = float(values[counts.argmax()])
    phase = np.angle(counts @ np.exp(2j * np.pi * (values.astype(float) - commonest) / step))
    if abs(phase) < 1e-4:
        return commonest
    origin = commonest + step * float(phase) / (2.0 * np.pi)
    rounder = 0.5 * step * round(2.0 * origin / step)
    return rounder if abs(origin - rounder) < 0.1 * step else origin


def _gathered(values: Real, counts: Real, grid: Lattice, period: float) -> tuple[Real, Real]:
    """Move values to the nearest points of a grid, within one turn, and add up their counts."""
    places = np.rint((values - grid.origin) / grid.step)
    if period and math.isclose(period / grid.step, cells := round(period / grid.step)):
        places = places[0] + (places - places[0]) % cells
    places, index = np.unique(places, return_inverse=True)
    return grid.origin + grid.step * places, np.bincount(index, counts)


@lru_cache(maxsize=16)
def _usual_steps(period: float) -> Real:
    if not period:
        return _DECIMAL_STEPS
    cells = period / _DECIMAL_STEPS
    others = _DECIMAL_STEPS[(cells > 2.0) & ~np.isin(cells.round(6), _CELLS)]
    rough = [6.28 / 360.0, 6.28 / 72.0, 6.28 / 36.0] if period == TAU else []
    return np.concatenate([period / _CELLS, others, rough])


class _Search:
    """Values that were stored to the nearest `unit`, and the lattices that they may come from."""

    def __init__(self, values: Real, counts: Real, period: float, unit: float, noise: float):
        self.values, self.counts, self.period = values, counts, period
        self.unit, self.noise = unit, noise
        self.reach = period or 4.0 * (values[-1] - values[0])
        # Equal counts are taken from all over the range, and not from one end.
        order = np.argsort(-counts - np.arange(len(counts)) * 0.618034 % 1.0 * 0.5)[:_COMMONEST]
        self.common, self.common_counts = values[order], counts[order]

    def best(self, finest: float, coarsest: float = math.inf) -> Lattice | None:
        """Return the likeliest lattice with a step in a range, if the data bear one out."""
        steps = np.append(_usual_steps(self.period), self._own_step())
        steps = steps[(steps >= finest) & (steps <= min(coarsest * 1.001, 0.5 * self.reach))]
        if not steps.size:
            return None
        origins = self._origins(steps).ravel()
        steps = np.resize(steps, origins.shape)
        counts = self.common_counts
        misses, hits, chance = self._hits(self.common, counts, steps[:, None], origins[:, None])
        # A single peak lies on any lattice through it, so the fullest point's cell is no evidence.
        rest = abs(self.common - self.common[hits.argmax(axis=1), None]) > 0.5 * steps[:, None]
        evidence = _log_ratio((hits & rest) @ counts, rest @ counts, chance)
        held = hits @ counts
        for i in np.argsort(-evidence, kind="stable")[:_SHORTLIST]:
            if evidence[i] < _HINT:
                break
            # Data on a short arc also fit the steps close to the true one, though less well.
            close = (abs(steps / steps[i] - 1.0) < 0.3) & (evidence > 0.5 * evidence[i])
            (rivals,) = (close & (held >= held[i])).nonzero()
            errors = np.maximum(misses[rivals] * hits[rivals] - self.noise, 0.0) ** 2 @ counts
            # A round origin stands, unless another one is exact or holds more.
            errors *= np.where(rivals < len(steps) // 2, 1e-9, 1.0)
            j = rivals[np.lexsort([errors, -held[rivals]])[0]]
            if self._is_borne_out(lattice := Lattice(float(steps[j]), float(origins[j]))):
                return lattice
        return None

    def _own_step(self) -> list[float]:
        """Return the spacing of the commonest values if it is even, as that of knots in m/s."""
        points = np.sort(self.common[self.common_counts >= 0.1 * self.common_counts[0]])
        if len(points) < 4:
            return []
        gaps = np.diff(points)
        usual = np.sort(gaps)[(len(gaps) - 1) // 2]
        multiples = np.rint(gaps / gaps[abs(gaps - usual) < 1.5 * self.unit].mean())
        step = (points[-1] - points[0]) / multiples.sum()
        error = abs(gaps - multiples * step).max()
        if error <= 2.0 * self.noise or (
            len(points) >= 6 and error < self.unit and not self.period
        ):
            cells = self.period / step
            return [self.period / round(cells) if cells > 0 and _is_whole(cells) else step]
        return []

    def _origins(self, steps: Real) -> Real:
        """Return four for each step: zero, half a step, the commonest value and the best fit."""
        first = self.common[0]
        offsets = (self.common - first) / steps[:, None]
        offsets -= np.rint(offsets)
        weights = self.common_counts * (abs(offsets) * steps[:, None] <= self.unit + self.noise)
        fitted = first + steps * np.vecdot(offsets, weights) / weights.sum(axis=1)
        return np.array([0.0 * steps, 0.5 * steps, first + 0.0 * steps, fitted])

    def _hits(
        self, values: Real, counts: Real, step: Real, origin: Real
    ) -> tuple[Real, Real, Real]:
        """Return each value's miss, whether storing explains it, and how often chance would."""
        places = (values - origin) / step
        misses = abs(places - np.rint(places)) * step
        hits = misses <= 0.5 * self.unit + self.noise
        # A point midway between two units can be stored as either.
        midway = (hits & (misses >= 0.5 * self.unit - self.noise)) @ counts
        width = self.unit * (1.0 + midway / np.maximum(hits @ counts, 1.0)) + 2.0 * self.noise
        return misses, hits, np.minimum(width / np.ravel(step), 1.0)

    def _is_borne_out(self, lattice: Lattice) -> bool:
        """Tell whether a lattice's points are heaps, and not the peaks of a smooth density."""
        values, counts, step = self.values, self.counts, lattice.step
        misses, hits, (chance,) = self._hits(values, counts, *lattice)
        strays, total = counts * ~hits, counts.sum()
        stray_share = strays.sum() / total
        places = np.rint((values[hits] - lattice.origin) / step)
        if np.count_nonzero(np.diff(places)) < (1 if strays.sum() <= 1.0 + 0.02 * total else 2):
            return False
        below, above = self._neighbours(counts)
        nearby = 0.5 * (below + above)
        if step > self.reach / 7.9 and (stray_share > 0.3 or nearby @ hits > 0.005 * total):
            return False
        # Strays are spread over their cells; the flanks of narrow peaks are not.
        crowding = np.cos(2.0 * np.pi * misses / step) @ strays - strays.max()
        if stray_share > 0.1 and crowding > 0.5 * strays.sum():
            return False
        rest = abs(values - values[(counts * hits).argmax()]) > 0.5 * step
        held, size, expected = counts @ (hits & rest), counts @ rest, nearby @ (hits & rest)
        if held <= _HEAPING * expected or held - chance * size < _LEAST_SHARE * size:
            return False
        evidence = _log_ratio(held, size, max(chance, expected / size))
        if counts.max() >= 10.0 * size and not lattice.origin and misses.max() <= self.noise:
            return bool(evidence > _HINT)
        return bool(evidence > _EVIDENCE * self._clumping(strays))

    def _neighbours(self, counts: Real) -> tuple[Real, Real]:
        """Return the counts one unit below and one unit above each value."""
        turn_later = self.values[0] + (self.period or math.inf)
        adjacent = abs(np.diff(self.values, append=turn_later) - self.unit) < 0.5 * self.unit
        return np.roll(counts * adjacent, 1), np.roll(counts, -1) * adjacent

    def _clumping(self, strays: Real) -> float:
        """Return how many times more than Poisson's the counts off a lattice vary.

        It is large for resampled data, whose ties are no evidence. The largest count is left out,
        because it may be north written as 359.
        """
        strays = np.where(np.arange(len(strays)) == strays.argmax(), 0.0, strays)
        below, above = self._neighbours(strays)
        compared = (strays > 0.0) & ((above > 0.0) | (below == 0.0))
        ratios = (strays - above)[compared] ** 2 / (strays + above)[compared]
        return max(float(ratios.mean()), 1.0) if ratios.size else 1.0


def _is_whole(number: float) -> bool:
    return abs(number - round(number)) < 1e-6 * number


def _log_ratio(held: Real, size: Real, chance: Real) -> Real:
    """Return the binomial log-likelihood ratio for more hits than chance gives, or 0."""
    expected = size * chance
    ratio = rel_entr(held, expected) + rel_entr(np.maximum(size - held, 0.0), size - expected)
    return np.where(held > expected, ratio, 0.0)
