"""Measures of how samples of angles differ, and their laws if the samples do not."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from ..._core.data.dataset import Data
from ..._core.elementwise import TAU, Real, remainder
from ..._core.numerics.bessel import invert_first_ratio
from ..._core.numerics.tangent import cos_sin, haversine_half_sine
from .chi_squares import chi_squares_sf
from .departures import watson_sf
from .samples import Pool, totals, weighted_waves
from .shuffles import OfSums, between_samples

# From so many angles in every sample, the formulas are about as good as 9999 shuffles.
_LARGE = 25
# The classes of neighbouring angles that give the law of a statistic with ties, and its shuffles.
_CLASSES_OF_A_LAW, _CLASSES = 64, 256
_ORDERS = np.arange(1.0, 41.0)


class Difference:
    """A statistic of several samples."""

    # Whether samples that differ only in their rounding would seem to differ.
    feels_grids = True

    def __init__(self, samples: Sequence[Data]) -> None:
        self.samples, self.period = samples, samples[0].periods[0]
        self.sizes = np.array([data.size for data in samples], float)
        self.n, self.k = float(self.sizes.sum()), len(samples)

    @cached_property
    def pool(self) -> Pool:
        return Pool.of(self.samples)

    def statistic(self) -> float:
        raise NotImplementedError

    def limit(self, statistic: float) -> float | None:
        """Return the p-value by a formula, or None if these samples are too small for one."""
        raise NotImplementedError

    def shuffles(self) -> tuple[OfSums, Real, Real]:
        """Return a function of sums that ranks as the statistic, its features and their table."""
        raise NotImplementedError

    def scores(self, sample: int, angles: Real) -> Real:
        """Return terms, a column for an angle, whose means differ as far as the samples do."""
        raise NotImplementedError


class _OfRanks(Difference):
    # The factors on the harmonics of the ranks that carry the statistic.
    factors: Real

    @cached_property
    def shares(self) -> Real:
        return self.pool.table.sum(axis=0) / self.n

    @cached_property
    def ranks(self) -> Real:
        return _midranks(self.shares)

    @property
    def is_large(self) -> bool:
        return bool(self.sizes.min() * (1.0 - self.shares.max()) >= 0.8 * _LARGE)

    def scores(self, sample: int, angles: Real) -> Real:
        ranks = np.interp(angles / self.period, self.pool.turns, self.ranks, period=1.0)
        return weighted_waves(ranks, self.factors)


def _midranks(shares: Real) -> Real:
    return shares.cumsum() - 0.5 * shares


def _edge_weights(shares: Real) -> Real:
    """Return half the share on each side of the edge that follows each angle."""
    return 0.5 * (shares + np.roll(shares, -1))


class Watson(_OfRanks):
    """Watson's U², in Maag's form for any number of samples.

    The gaps between the cdfs are read between distinct angles. Weighting each by both of its
    neighbours makes ties count alike in either sense of rotation.
    """

    factors = 1.0 / _ORDERS[:6]

    def statistic(self) -> float:
        weights = _edge_weights(self.shares)
        gaps = (self.pool.table / self.sizes[:, None] - self.shares).cumsum(axis=1)
        gaps -= (gaps @ weights)[:, None]
        return float(self.sizes @ ((gaps * gaps) @ weights))

    @staticmethod
    def _steps(shares: Real) -> Real:
        """Return what one observation at each angle adds to the weighted, centred gaps."""
        weights = _edge_weights(shares)
        steps = np.triu(np.ones((len(shares),) * 2)) - shares.cumsum()
        return (steps - (steps @ weights)[:, None]) * np.sqrt(weights)

    def limit(self, statistic: float) -> float | None:
        if not self.is_large:
            return None
        others = self.k - 1
        # The exact mean exceeds the limit's by this much.
        statistic -= others / (12.0 * self.n)
        if self.shares.max() > 0.03:
            shares = self.pool.classes(_CLASSES_OF_A_LAW).table.sum(axis=0) / self.n
            steps = self._steps(shares)
            weights = np.linalg.eigvalsh((steps.T * shares) @ steps)
            return chi_squares_sf(statistic, weights[weights > 1e-12], others)
        if others == 1:
            return watson_sf(statistic)
        weights = (TAU * _ORDERS) ** -2.0
        rest = others * (1.0 / 12.0 - 2.0 * weights.sum())
        return chi_squares_sf(statistic - rest, weights, 2.0 * others)

    def shuffles(self) -> tuple[OfSums, Real, Real]:
        table = self.pool.classes(_CLASSES).table
        return between_samples, self._steps(table.sum(axis=0) / self.n), table


class Wheeler(_OfRanks):
    """Wheeler and Watson's uniform scores, standardised by their covariance under the ties."""

    factors = np.ones(1)

    @staticmethod
    def _standard_scores(shares: Real) -> Real:
        scores = np.array(cos_sin(TAU * _midranks(shares)))
        scores -= (scores @ shares)[:, None]
        variances, axes = np.linalg.eigh((scores * shares) @ scores.T)
        kept = variances > 1e-12 * variances[-1]
        return ((axes[:, kept] / np.sqrt(variances[kept])).T @ scores).T

    def statistic(self) -> float:
        sums = self.pool.table @ self._standard_scores(self.shares)
        return float(between_samples(sums[None], self.sizes)[0]) * (
            self._exact if self.k == 2 else 1.0
        )

    @property
    def _exact(self) -> float:
        """The factor that gives the limit's mean. Textbooks apply it only to two samples."""
        return 1.0 - 1.0 / self.n

    def limit(self, statistic: float) -> float | None:
        if not self.is_large:
            return None
        degrees = (self.k - 1) * min(len(self.shares) - 1, 2)
        if len(self.shares) < 8 and self.sizes.min() * self.shares.min() < 5.0:
            return None
        return float(chdtrc(degrees, statistic * (1.0 if self.k == 2 else self._exact)))

    def shuffles(self) -> tuple[OfSums, Real, Real]:
        table = self.pool.classes(_CLASSES).table
        return between_samples, self._standard_scores(table.sum(axis=0) / self.n), table


class _Moments(NamedTuple):
    """Each sample's mean vector, 1 - R, and the mean squared sine about its mean direction."""

    cosine: Real
    sine: Real
    length: Real
    variance: Real
    across: Real


def _products(radians: Real) -> list[Real]:
    """Return the haversine, the half sine, and two of their products; the third follows."""
    h, s = haversine_half_sine(radians)
    return [h, s, h * h, h * s]


def _resultants(h: Real, s: Real) -> tuple[Real, Real]:
    """Return R and 1 - R, from the mean haversine and half sine."""
    length = np.sqrt((1.0 - 2.0 * h) ** 2 + 4.0 * s * s)
    return length, 4.0 * (h - h * h - s * s) / (1.0 + length)


def _moments(sums: Real, sizes: Real) -> _Moments:
    h, s, hh, hs = (sums[..., j] / sizes for j in range(4))
    cosine, sine, (length, variance) = 1.0 - 2.0 * h, 2.0 * s, _resultants(h, s)
    mixed = 2.0 * cosine * sine * (hs - h * s)
    across = cosine**2 * (h - hh - s * s) + mixed + sine**2 * (hh - h * h)
    return _Moments(cosine, sine, length, variance, 4.0 * across / (length * length + 1e-300))


class _OfMoments(Difference):
    """Angles are measured from one of them, so that a tiny spread keeps its digits."""

    def __init__(self, samples: Sequence[Data]) -> None:
        super().__init__(samples)
        self.origin = float(samples[0].values[0, 0])
        self.sums = np.array(
            [
                totals(lambda x: _products(self._radians(x)), d.values[:, 0], d.weights)
                for d in samples
            ]
        )
        self.each = _moments(self.sums, self.sizes)
        self.pooled = _moments(self.sums.sum(axis=0), self.n)
        self.directions = np.arctan2(self.each.sine, self.each.cosine)

    def _radians(self, angles: Real) -> Real:
        return (angles - self.origin) * (TAU / self.period)

    def _shuffled(self, pool: Pool, origin: float) -> tuple[Real, Real]:
        turns, table = pool.classes(_CLASSES)
        return np.transpose(_products(TAU * (turns - origin))), table


class _OfDirections(_OfMoments):
    feels_grids = False

    @property
    def is_large(self) -> bool:
        """Whether every sample is large, and fixes its direction well enough to linearise."""
        each = self.each
        sharp = self.sizes * each.length**2 >= 12.0
        return bool(self.sizes.min() >= _LARGE and sharp.all() and each.across.min() > 0.0)

    def scores(self, sample: int, angles: Real) -> Real:
        centre = np.arctan2(self.pooled.sine, self.pooled.cosine)
        direction, length = self.directions[sample], self.each.length[sample]
        sines = cos_sin(self._radians(angles) - direction)[1]
        return (remainder(direction - centre) + sines / max(length, 1e-12))[None]


def _welch(sums: Real, sizes: Real) -> tuple[Real, Real]:
    """Return the weighted scatter of the mean directions, and each one's precision."""
    each = _moments(sums, sizes)
    # A sample of equal angles has a huge precision, which must still be finite.
    least = 1e-9 * (sums[..., 0].sum(axis=-1, keepdims=True) / sizes.sum())
    # R² is biased upwards, and most where a sample hardly has a direction.
    strengths = np.maximum(sizes * each.length**2 - 1.0, 1e-9)
    pulls = strengths / (np.maximum(each.across, least) * (each.length + 1e-150))
    ones = np.ones(len(sizes))
    cosine, sine = ((pulls * x) @ ones for x in (each.cosine, each.sine))
    offsets = np.arctan2(each.sine, each.cosine) - np.arctan2(sine, cosine)[..., None]
    precisions = pulls * each.length
    return 4.0 * (precisions * haversine_half_sine(offsets)[0]) @ ones, precisions


def _scatter(sums: Real, sizes: Real) -> Real:
    return _welch(sums, sizes)[0]


class Mean(_OfDirections):
    """Watson's test of a common mean direction, with a standard error for each sample."""

    def statistic(self) -> float:
        return float(_scatter(self.sums, self.sizes))

    def limit(self, statistic: float) -> float | None:
        if not self.is_large:
            return None
        # Welch's allowance for the error in the precisions.
        precisions, k = _welch(self.sums, self.sizes)[1], self.k
        error = np.sum((1.0 - precisions / precisions.sum()) ** 2 / (self.sizes - 1.0))
        ratio = statistic / (k - 1) / (1.0 + 2.0 * (k - 2) * error / (k * k - 1))
        return float(fdtrc(k - 1, (k * k - 1) / (3.0 * error), ratio))

    def shuffles(self) -> tuple[OfSums, Real, Real]:
        return _scatter, *self._shuffled(self.pool, self.origin / self.period)


def _explained(sums: Real, sizes: Real) -> Real:
    """Return the sum of the samples' resultants, less that of them all."""
    n, means = sizes.sum(), sums.sum(axis=-2) / sizes.sum()
    within = _resultants(sums[..., 0] / sizes, sums[..., 1] / sizes)[1] @ sizes
    return n * _resultants(means[..., 0], means[..., 1])[1] - within


class WatsonWilliams(_OfDirections):
    """The circle's analysis of variance, with Stephens' factor 1 + 3/(8 kappa)."""

    @cached_property
    def _between(self) -> float:
        return max(float(_explained(self.sums, self.sizes)), 0.0) / (self.k - 1)

    def statistic(self) -> float:
        within = float(self.each.variance @ self.sizes)
        kappa = invert_first_ratio(float(self.pooled.length), float(self.pooled.variance))
        if not (between := self._between):
            return 0.0
        with np.errstate(divide="ignore"):
            factor = 1.0 + np.divide(0.375, kappa)
            return float(factor * np.divide(between * (self.n - self.k), max(within, 0.0)))

    def limit(self, statistic: float) -> float | None:
        if not self.is_large:
            return None
        # The textbook's F law needs concentrated von Mises samples. This scale suits any law.
        each, degrees = self.each, (self.k - 1, self.n - self.k)
        scale = (self.sizes @ each.across / degrees[1]) / (self.sizes @ each.length / self.n)
        return float(fdtrc(*degrees, 2.0 * self._between / scale))

    def shuffles(self) -> tuple[OfSums, Real, Real]:
        features, table = self._shuffled(self.pool, self.origin / self.period)
        return _explained, features[:, :2], table


def _unequal_variances(sums: Real, sizes: Real) -> Real:
    """Return the sum of squares between the samples' unbiased circular variances."""
    freedom = sizes - 1.0
    variances = _resultants(sums[..., 0] / sizes, sums[..., 1] / sizes)[1] * (sizes / freedom)
    variances -= (variances @ freedom / freedom.sum())[..., None]
    return (variances * variances) @ freedom


class Concentration(_OfMoments):
    """Levene's test on 1 - cos of each angle from its own sample's mean direction."""

    @cached_property
    def _centred(self) -> list[Data]:
        pairs = zip(self.samples, self.origin + self.directions * (self.period / TAU), strict=True)
        return [data.exact(data.values - centre, data.weights) for data, centre in pairs]

    @cached_property
    def _scatter(self) -> tuple[Real, float, float]:
        """The sums of the centred samples' features, and the variance and kurtosis of 1 - cos."""
        sums: Real = []
        for j, data in enumerate(self.samples):
            sums.append(totals(partial(self._powers, j), data.values[:, 0], data.weights))
        squares, fourths = np.sum(sums, axis=0)[2:].tolist()
        kurtosis = self.n * fourths / squares / squares if squares else np.inf
        return np.array(sums), 4.0 * squares / (self.n - self.k), kurtosis

    def _powers(self, sample: int, angles: Real) -> list[Real]:
        h, s = haversine_half_sine(self._radians(angles) - self.directions[sample])
        squares = (h - 0.5 * self.each.variance[sample]) ** 2
        return [h, s, squares, squares * squares]

    def statistic(self) -> float:
        sums, variance, _ = self._scatter
        between = _unequal_variances(sums, self.sizes) / (self.k - 1)
        return (
            float(between / variance) if variance > 1e-60 else (np.inf if between > 1e-30 else 0.0)
        )

    def limit(self, statistic: float) -> float | None:
        few = self.sizes.min() < max(2.0 * _LARGE, 5.0 * self._scatter[2])
        if few or np.any(self.sizes * self.each.length**2 < 12.0):
            return None
        return float(fdtrc(self.k - 1, self.n - self.k, statistic))

    def shuffles(self) -> tuple[OfSums, Real, Real]:
        features, table = self._shuffled(Pool.of(self._centred), 0.0)
        return _unequal_variances, features[:, :2], table

    def scores(self, sample: int, angles: Real) -> Real:
        return 2.0 * haversine_half_sine(self._radians(angles) - self.directions[sample])[0][None]


DIFFERENCES: dict[str, type[Difference]] = {
    "watson": Watson,
    "wheeler": Wheeler,
    "mean": Mean,
    "watson-williams": WatsonWilliams,
    "concentration": Concentration,
}
