"""Measures of how far a sample departs from the uniform law, and their laws in large samples.

Angles are in turns, sorted along the last axis within one turn, with a count for each or None.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import gammaincc, kolmogorov, ndtr

from ..._core.elementwise import PI, TAU, Real, exp, sqrt
from ..._core.numerics.tangent import cos_sin, haversine_half_sine
from . import distances
from .chi_squares import chi_squares_sf
from .samples import totals

# Hermans and Rasson's weight for the even harmonics against the odd.
_EVEN = 2.895
_ORDERS = np.arange(1.0, 41.0)
# The skewness of Rao's statistic times sqrt(n), in the limit.
_RAO_SKEW = 0.57722


def _resultant(turns: Real, counts: Real, n: float) -> tuple[Real, Real]:
    haversine, half_sine = totals(lambda x: haversine_half_sine(TAU * x), turns, counts)
    return n - 2.0 * haversine, 2.0 * half_sine


def _gaps(turns: Real) -> Real:
    """Return how far each angle lies from its place in an even sample."""
    gaps = np.arange(turns.shape[-1], dtype=float)
    gaps *= 1.0 / len(gaps)
    return np.subtract(turns, gaps, out=gaps if turns.ndim == 1 else None)


class Departure:
    """A statistic, for a sample of `n` on a grid of `cells` a turn, which is 0 for exact angles."""

    # Whether the statistic needs the angles in order.
    ordered = True

    def __init__(self, n: float, cells: float) -> None:
        self.n, self.cells = n, cells

    def __call__(self, turns: Real, counts: Real) -> Real:
        raise NotImplementedError

    def limit(self, statistic: float) -> float | None:
        """Return the p-value for a large sample, or None if there is no formula."""
        raise NotImplementedError

    def moment_weights(self) -> Real:
        """Return the weight of each squared trigonometric moment, for dependent data."""
        raise NotImplementedError


class Rayleigh(Departure):
    ordered = False

    def __call__(self, turns: Real, counts: Real) -> Real:
        cosine, sine = _resultant(turns, counts, self.n)
        return (cosine * cosine + sine * sine) / self.n

    def limit(self, statistic: float) -> float:
        return float(rayleigh_sf(statistic, self.n, max(1.0 - statistic / self.n, 0.0)))

    def moment_weights(self) -> Real:
        return np.ones(1)


def rayleigh_sf(statistic: Real, n: Real, complement: Real) -> Real:
    """Return Zar's approximation, given n R² and 1 - R²."""
    # sqrt(1 + 4n + 4n²(1 - R²)) - (1 + 2n), in a form that does not cancel.
    root = sqrt(1.0 + 4.0 * n * (1.0 + n * complement))
    return exp(-4.0 * n * statistic / (root + 1.0 + 2.0 * n))


class MeanCosine(Rayleigh):
    """The V test's statistic, for angles measured from the given direction."""

    def __call__(self, turns: Real, counts: Real) -> Real:
        return _resultant(turns, counts, self.n)[0] / self.n

    def limit(self, statistic: float) -> float:
        u = statistic * math.sqrt(2.0 * self.n)
        # Cornish and Fisher's correction for a cosine's kurtosis.
        return float(ndtr(-u - (u**3 - 3.0 * u) / (16.0 * self.n)))


class Kuiper(Departure):
    def __call__(self, turns: Real, counts: Real) -> Real:
        if counts is None:
            gaps = _gaps(turns)
            return self._scale * (gaps.max(axis=-1) - gaps.min(axis=-1) + 1.0 / self.n)
        return self._scale * distances.kuiper(turns, turns, counts / self.n, self.n)

    @property
    def _scale(self) -> float:
        """Stephens' factor, which makes the law nearly the same for every n."""
        return math.sqrt(self.n) + 0.155 + 0.24 / math.sqrt(self.n)

    def limit(self, statistic: float) -> float | None:
        if self.cells:
            return None
        # The range of a sample's path falls short of the Brownian bridge's by a third of a step.
        value = (statistic / self._scale + 1.0 / (3.0 * self.n)) * math.sqrt(self.n)
        if value < 0.3:
            return 1.0
        squares = (_ORDERS * value) ** 2
        return min(float((8.0 * squares - 2.0) @ np.exp(-2.0 * squares)), 1.0)

    def moment_weights(self) -> Real:
        return _ORDERS[:8] ** -2.0


class _OverPairs(Departure):
    """The sum of a kernel over all pairs of angles, divided by n."""

    @staticmethod
    def kernel(turns: Real) -> Real:
        raise NotImplementedError

    def limit(self, statistic: float) -> float | None:
        cells = round(self.cells)
        if abs(cells - self.cells) > 1e-6:
            return None
        constant, weights, degrees = _spectrum(self.kernel, cells or 4096)
        # On a grid the kernel's mean is not quite 0, which adds a multiple of n.
        return chi_squares_sf(statistic - constant * (self.n if cells else 1.0), weights, degrees)

    def moment_weights(self) -> Real:
        return _spectrum(self.kernel, round(self.cells) or 4096)[1][:8]


@lru_cache(maxsize=16)
def _spectrum(kernel: Callable[[Real], Real], cells: int) -> tuple[float, Real, Real]:
    """Return the kernel's mean on a grid, its other eigenvalues, and how often each occurs."""
    values = np.fft.rfft(kernel(np.arange(cells) / cells)).real / cells
    degrees = np.where(2 * np.arange(len(values)) == cells, 1.0, 2.0)
    return values[0], np.maximum(values[1:], 0.0), degrees[1:]


class Watson(_OverPairs):
    def __call__(self, turns: Real, counts: Real) -> Real:
        if counts is not None:
            return distances.watson(turns, turns, counts / self.n, self.n)
        gaps = _gaps(turns)
        gaps -= gaps.sum(axis=-1, keepdims=True) / gaps.shape[-1]
        return np.vecdot(gaps, gaps) + 1.0 / (12.0 * self.n)

    @staticmethod
    def kernel(turns: Real) -> Real:
        return 1.0 / 12.0 - 0.5 * turns * (1.0 - turns)

    def limit(self, statistic: float) -> float | None:
        # The mean is 1/12 for every n, and the variance (1 - 1/n)/360.
        if self.cells:
            return super().limit(statistic)
        return watson_sf(1.0 / 12.0 + (statistic - 1.0 / 12.0) / math.sqrt(1.0 - 1.0 / self.n))


def watson_sf(statistic: float) -> float:
    return float(kolmogorov(PI * math.sqrt(max(statistic, 0.0))))


class HermansRasson(_OverPairs):
    def __call__(self, turns: Real, counts: Real) -> Real:
        # Half a turn changes the sign of the odd part and keeps the even. So on the folded
        # circle, each is a sum over ordered pairs, which running totals give.
        halves = np.floor(2.0 * turns)
        folded = TAU * turns - PI * halves
        order = folded.argsort(axis=-1, kind="stable")
        signs = 1.0 - 2.0 * (halves.astype(np.intp) & 1)
        if folded.ndim == 1:
            folded, signs = folded[order], signs[..., order]
            counts = None if counts is None else counts[..., order]
        else:
            folded, signs = (np.take_along_axis(x, order, axis=-1) for x in (folded, signs))
        cosine, sine = cos_sin(folded)
        if counts is not None:
            signs, cosine, sine = signs * counts, cosine * counts, sine * counts
        odd = signs.sum(axis=-1) ** 2 * (0.5 * PI) - 2.0 * _over_ordered(signs * folded, signs)
        even = 2.0 * self.n**2 / PI - 2.0 * _over_ordered(sine, cosine)
        return (odd + _EVEN * even) / self.n

    @staticmethod
    def kernel(turns: Real) -> Real:
        angles = TAU * turns
        return abs(angles - PI) - 0.5 * PI - _EVEN * (abs(np.sin(angles)) - 2.0 / PI)


def _over_ordered(f: Real, g: Real) -> Real:
    """Return the sum of f[j] g[i] - g[j] f[i] over i < j."""
    return np.vecdot(f, 2.0 * g.cumsum(axis=-1) - g - g.sum(axis=-1, keepdims=True))


class Rao(Departure):
    """Half the total departure of the spacings from 1/n, in turns."""

    def __call__(self, turns: Real, counts: Real) -> Real:
        even = 1.0 / self.n
        if counts is None or counts.ndim == 1 and not self._crowded:
            gaps = np.diff(turns, axis=-1, append=turns[..., :1] + 1.0)
            gaps -= even
            return np.maximum(gaps, 0.0, out=gaps).sum(axis=-1)
        # Where ties are the rule, each cell's angles are spread evenly over it.
        seen = counts > 0.0
        within = self._crowded / (self.cells * np.maximum(counts, 1.0))
        reach = 0.5 * (self._crowded / self.cells - within)
        lasts = np.maximum.accumulate(np.where(seen, turns + reach, -np.inf), axis=-1)
        before = np.maximum(np.roll(lasts, 1, axis=-1), lasts[..., -1:] - 1.0)
        before[..., 0] = lasts[..., -1] - 1.0
        between = np.maximum(turns - reach - before - even, 0.0)
        return np.vecdot(between + (counts - 1.0) * np.maximum(within - even, 0.0), 1.0 * seen)

    @property
    def _crowded(self) -> bool:
        return is_crowded(self.n, self.cells)

    def limit(self, statistic: float) -> float | None:
        if self.cells:
            return None
        # A gamma law with Sherman's exact mean and variance, and the limiting skewness.
        n = self.n
        mean = math.exp(n * math.log1p(-1.0 / n))
        both = (n - 1.0) * math.exp((n + 1.0) * math.log1p(-2.0 / n))
        variance = (2.0 * mean * (1.0 - 1.0 / n) + both) / (n + 1.0) - mean * mean
        shape = 4.0 * n / _RAO_SKEW**2
        place = shape + (statistic - mean) * math.sqrt(shape / variance)
        return float(gammaincc(shape, max(place, 0.0)))

    def moment_weights(self) -> Real:
        return np.ones(8)


def is_crowded(n: float, cells: float) -> bool:
    """Tell whether a sample has so many ties that it is better seen as counts in every cell."""
    return 0.0 < cells < 4.0 * n


DEPARTURES: dict[str, type[Departure]] = {
    "rayleigh": Rayleigh,
    "v": MeanCosine,
    "kuiper": Kuiper,
    "watson": Watson,
    "rao": Rao,
    "hermans-rasson": HermansRasson,
}
