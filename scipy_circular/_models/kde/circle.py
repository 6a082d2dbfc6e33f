"""A weighted sum of von Mises kernels on the circle."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import i0e

from ..._circle.base import rv_circular
from ..._circle.families.vonmises import VonMises
from ..._circle.frozen import rv_circular_frozen
from ..._circle.numerical.elements import on_flat_arrays
from ..._circle.numerical.law_array import ListedLaws
from ..._circle.numerical.tabulated import TabulatedLaw
from ..._core.blocks import BLOCK
from ..._core.data.dataset import Data
from ..._core.elementwise import PI, TAU, Real, log, patch, remainder
from ..._core.likelihood import Likelihood
from ..._core.numerics.tangent import versine_sine
from ..._core.specification import Residuals
from ..._core.window import Window
from .fourier import Series, kernel_moments, kernel_orders, sample_moments
from .kernels import NEGLIGIBLE, TRUSTED, Kernels

_MAX_ORDERS = 2**14


class KernelLaw(TabulatedLaw):
    """The Fourier series gives the density where it is high, and the sum itself in the tails."""

    interpolate = False

    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self._centres, self.kappa = kernels.centres[:, 0], kernels.kappas.item()

    @cached_property
    def _series(self) -> Series | None:
        if (count := kernel_orders(self.kappa)) > _MAX_ORDERS:
            return None  # So narrow a kernel reaches few neighbours.
        moments = sample_moments(self._centres, self.kernels.weights, count)
        return Series(moments * kernel_moments(np.arange(count), self.kappa))

    @cached_property
    def _sorted(self) -> tuple[Real, Real]:
        """The distinct centres in order, and their log weights."""
        order = np.argsort(self._centres)
        centres = self._centres[order]
        (firsts,) = np.append(True, centres[1:] > centres[:-1]).nonzero()
        return centres[firsts], np.logaddexp.reduceat(self.kernels.log_weights[order], firsts)

    def _log_terms(self, angles: Real, indices: Real) -> Real:
        centres, logs = (x.take(indices, mode="wrap") for x in self._sorted)
        return logs - self.kappa * versine_sine(angles - centres)[0]

    def _log_sum(self, angles: Real) -> Real:
        """Add up, in logs, those kernels that are near enough to count beside the nearest."""
        centres = self._sorted[0]
        after = np.searchsorted(centres, angles)
        nearest = np.maximum(self._log_terms(angles, after - 1), self._log_terms(angles, after))
        haversine = np.minimum((NEGLIGIBLE - nearest) / (2.0 * self.kappa), 1.0)
        reach = 2.0 * np.arcsin(np.sqrt(haversine)) + 1e-14
        first, last = (
            np.searchsorted(centres, end - TAU * turns) + len(centres) * turns.astype(np.intp)
            for end in (angles - reach, angles + reach)
            for turns in [np.floor((end + PI) / TAU)]
        )
        counts = (last - first).clip(1, len(centres))
        result = np.empty(len(angles))
        (breaks,) = np.diff(np.cumsum(counts) // BLOCK).nonzero()
        for part in np.split(np.arange(len(angles)), breaks + 1):
            sizes = counts[part]
            starts = np.cumsum(sizes) - sizes
            indices = np.arange(sizes.sum()) + np.repeat(first[part] - starts, sizes)
            terms = self._log_terms(np.repeat(angles[part], sizes), indices)
            tops = np.maximum.reduceat(terms, starts)
            terms -= np.repeat(tops, sizes)
            result[part] = tops + np.log(np.add.reduceat(np.exp(terms), starts))
        return result - math.log(TAU * i0e(self.kappa))

    def log_density(self, angles: Real) -> Real:
        if (series := self._series) is None:
            return self._log_sum(angles)
        density = series(angles)
        return patch(log(density), density < TRUSTED * series.peak, self._log_sum, angles)

    def landmarks(self) -> Real:
        step = 4.0 / math.sqrt(1.0 + self.kappa)
        cells = np.unique(np.floor(self._centres / step))
        return (step * np.union1d(cells, cells + 1.0)).clip(-PI, PI)

    def draw(self, rng: Any, size: int | None) -> Real:
        angles = self._centres[self.kernels.pick(rng, size)] + VonMises(self.kappa).draw(rng, size)
        return remainder(float(angles) if size is None else angles)

    @on_flat_arrays
    def trig_moment(self, order: Real) -> Real:
        orders, places = np.unique(order, return_inverse=True)
        return np.array([self.kernels.moment([p]) for p in orders])[places]


class CircularKernelDensity(rv_circular_frozen):
    """A frozen kernel density on the circle."""

    @property
    def _kernels(self) -> Kernels:
        return self.dist._law().kernels

    @property
    def bandwidth(self) -> float:
        """The kernel's concentration, kappa."""
        return float(self._kernels.kappas[0])

    def __repr__(self) -> str:
        if any(np.any(x != plain) for x, plain in zip(self._parameters(), (0, 1), strict=True)):
            return super().__repr__()
        return self._kernels.describe(self.dist._window)

    def _is_made_from(self, data: Data) -> bool:
        return self._kernels.stand_on(data)

    def _likelihood(self, data: Data) -> Likelihood:
        self._kernels.require_other_data(data)
        return super()._likelihood(data)

    def _residuals(self, data: Data, rng: np.random.Generator) -> Residuals:
        self._kernels.require_other_data(data)
        return super()._residuals(data, rng)


class _kde_gen(rv_circular):
    """The rotations of one kernel density."""

    _frozen: type[CircularKernelDensity] = CircularKernelDensity


_FAMILY = _kde_gen(name="kde")


def circular_kde(kernels: Kernels, window: Window) -> rv_circular_frozen:
    family = _FAMILY.on(*window.ends)
    family._law, family._home_window = ListedLaws([KernelLaw(kernels)], False), family._window
    return family()
