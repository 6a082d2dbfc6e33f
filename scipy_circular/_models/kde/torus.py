"""A weighted sum of products of von Mises kernels."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import i0e

from ..._circle.families.vonmises import VonMises
from ..._circle.numerical.elements import require_few_laws
from ..._circle.unnamed import frozen_from_laws
from ..._core.data.dataset import Data
from ..._core.elementwise import TAU, Real, log, patch
from ..._core.hints import Array
from ..._core.likelihood import Likelihood
from ..._core.numerics.mode import highest_point
from ..._core.specification import Residuals
from ..._core.window import CENTRED, Window
from ..._torus.base import rv_torus_frozen
from ..._torus.circular import arc_from, on_circle
from .circle import KernelLaw, circular_kde
from .fourier import cross_moments, kernel_moments, kernel_orders
from .kernels import Kernels

# The pairs of a point and a kernel that are held at once.
_PAIRS = 2**17
# The most in one call: for a density with no series, for boxes, and for conditionals.
_MAX_DENSITY_PAIRS, _MAX_BOX_PAIRS, _MAX_GIVEN_PAIRS = 3e10, 2e8, 3e7
# A double series keeps 10 digits where the density is at least this share of its peak.
_TRUSTED = 1e-5
# So many of a series' terms cost as much as one kernel.
_TERMS_PER_KERNEL = 60
# Entropy and regions take minutes at this size.
_MAX_INTEGRATED_ROWS = 100_000
_MAX_SEEDS = 2**14


def _parts(count: int, width: int) -> Iterator[slice]:
    step = max(1, _PAIRS // width)
    return (slice(start, start + step) for start in range(0, count, step))


def _waves(angles: Real, count: int) -> Real:
    """Return a row of cos(p angle) and sin(p angle) for each angle, with p below `count`."""
    return np.vander(on_circle(angles), count, increasing=True).view(float)


class TorusKernelDensity(rv_torus_frozen):
    """A frozen kernel density on the torus."""

    _name = "kde"
    _home = CENTRED

    def __init__(self, kernels: Kernels, window: Window = CENTRED) -> None:
        self._kernels, self._window, self.dim = kernels, window, len(kernels.kappas)
        self._box_limit = _MAX_BOX_PAIRS // len(kernels.centres)

    def __repr__(self) -> str:
        return self._kernels.describe(self._window)

    @property
    def bandwidth(self) -> Array:
        """The kernel's concentration, kappa, for each angle."""
        return self._kernels.kappas.copy()

    def _likelihood(self, data: Data) -> Likelihood:
        self._kernels.require_other_data(data)
        return super()._likelihood(data)

    def _residuals(self, data: Data, rng: np.random.Generator) -> Residuals:
        self._kernels.require_other_data(data)
        return super()._residuals(data, rng)

    @cached_property
    def _exponents(self) -> Real:
        """Each kernel's log, as a column of coefficients of the cosines, the sines and 1."""
        kernels = self._kernels
        angles, kappas = kernels.centres.T, kernels.kappas[:, None]
        constant = kernels.log_weights - np.sum(kappas + np.log(TAU * i0e(kappas)))
        return np.vstack([kappas * np.cos(angles), kappas * np.sin(angles), constant])

    def _log_sum(self, *columns: Real) -> Real:
        features = np.vstack([np.cos(columns), np.sin(columns), np.ones(len(columns[0]))]).T
        result = np.empty(len(features))
        for part in _parts(len(features), len(self._kernels.centres)):
            terms = features[part] @ self._exponents
            tops = terms.max(axis=1, keepdims=True)
            terms -= tops
            np.maximum(terms, -700.0, out=terms)  # Subnormal results are slow, and add nothing.
            result[part] = tops[:, 0] + np.log(np.exp(terms, out=terms).sum(axis=1))
        return result

    @property
    def _on_grid(self) -> Callable[[Real], Real] | None:
        if self._series is not None:
            return None
        if (rows := len(self._kernels.centres)) > _MAX_INTEGRATED_ROWS:
            raise ValueError(
                f"this kde is integrated kernel by kernel, which is limited to "
                f"{_MAX_INTEGRATED_ROWS:,} rows, not {rows:,}; build it on fewer rows, or fit a "
                "mixture"
            )
        return self._grid_sum

    def _grid_sum(self, axes: Real) -> Real:
        """Each kernel is a product, so only its factors along the axes need an exponential."""
        kernels, total = self._kernels, 0.0
        waves = np.stack([np.cos(axes), np.sin(axes)], axis=-1)
        for part in _parts(len(kernels.centres), axes.shape[1] ** (self.dim - 1)):
            logs = waves @ self._exponents[:-1, part].reshape(2, self.dim, -1).swapaxes(0, 1)
            tops = logs.max(axis=1, keepdims=True)
            logs -= tops
            logs[0] += tops.sum(axis=0) + self._exponents[-1, part]
            # Three such factors have a normal product; subnormal ones are slow, and add nothing.
            product, *middle, last = np.exp(np.maximum(logs, -230.0))
            for factor in middle:
                product = (product[:, None] * factor).reshape(-1, factor.shape[1])
            total = total + product @ last.T
        return np.ravel(total)

    @cached_property
    def _series(self) -> tuple[Real, float] | None:
        """The coefficients of the density of two angles, and a bound on it, if they save work."""
        kernels = self._kernels
        counts = list(map(kernel_orders, kernels.kappas))
        if self.dim > 2 or 4 * math.prod(counts) > _TERMS_PER_KERNEL * len(kernels.centres):
            return None
        first, second = kernels.centres.T

        def partners(rows: Real) -> Real:
            return _waves(second[rows], counts[1])

        moments = cross_moments(first, kernels.weights, counts[0], partners)
        total = np.stack([moments.real, moments.imag], axis=1).reshape(2 * counts[0], -1)
        factors = [
            np.repeat(kernel_moments(p, kappa) * np.where(p, 2.0, 1.0) / TAU, 2)
            for p, kappa in zip(map(np.arange, counts), kernels.kappas, strict=True)
        ]
        total *= np.outer(*factors)
        return total, float(abs(total).sum())

    def _evaluate(self, formula: Callable[..., Real], x: ArrayLike) -> Real:
        count, rows = self._points(x).size // self.dim, len(self._kernels.centres)
        if count * rows > _MAX_DENSITY_PAIRS and self._series is None:
            raise ValueError(
                f"this kde adds up {rows:,} kernels at each point, so one call is limited to "
                f"{_MAX_DENSITY_PAIRS // rows:,.0f} points, not {count:,}; build it on fewer rows, "
                "or fit a mixture"
            )
        return super()._evaluate(formula, x)

    @np.errstate(all="ignore")
    def _log_density(self, *columns: Real) -> Real:
        flat = list(map(np.ravel, columns))
        if self._series is None:
            logs = self._log_sum(*flat)
        else:
            (coefficients, bound), density = self._series, np.empty(len(flat[0]))
            counts = [size // 2 for size in coefficients.shape]
            for part in _parts(len(density), max(counts)):
                first, second = map(_waves, (x[part] for x in flat), counts, strict=True)
                density[part] = np.einsum("ij,ij->i", first @ coefficients, second)
            logs = patch(log(density), density < _TRUSTED * bound, self._log_sum, *flat)
        return logs if np.ndim(columns[0]) else logs.item()

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        centres = self._kernels.centres[self._kernels.pick(rng, count)].T
        pairs = zip(centres, self._kernels.kappas.tolist(), strict=True)
        return [centre + VonMises(kappa).draw(rng, count) for centre, kappa in pairs]

    @np.errstate(all="ignore")
    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        kernels, sides = self._kernels, np.array(np.broadcast_arrays(*start, *width))
        starts, widths = sides.reshape(2, self.dim, -1, 1)
        result = np.empty(starts.shape[1])
        for part in _parts(len(result), 8 * len(kernels.centres)):
            masses = 1.0
            for j, kappa in enumerate(kernels.kappas.tolist()):
                low, span = np.broadcast_arrays(
                    starts[j, part] - kernels.centres[:, j], widths[j, part]
                )
                masses *= arc_from(VonMises(kappa), low.ravel(), span.ravel()).reshape(low.shape)
            result[part] = masses @ kernels.weights
        result = np.minimum(result, 1.0)  # The weights add up to 1 only to rounding.
        return result if sides.ndim > 1 else result.item()

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return frozen_kde(self._kernels.marginal(kept), CENTRED)

    def _conditional(self, given: dict[int, Real]) -> Any:
        values = np.array(list(given.values()))
        if values.ndim == 1:
            return frozen_kde(self._kernels.conditional(given), CENTRED)
        require_few_laws(count := values[0].size)
        if count > (limit := _MAX_GIVEN_PAIRS // len(self._kernels.centres)):
            raise ValueError(
                f"each conditional of this kde weighs all its rows, so one call is limited to "
                f"{limit:,.0f} given points, not {count:,}; take them in parts"
            )

        def one(*point: float) -> KernelLaw:
            return KernelLaw(self._kernels.conditional(dict(zip(given, point, strict=True))))

        laws = np.frompyfunc(one, len(given), 1)(*values)
        return frozen_from_laws(laws, "conditional(kde)", CENTRED)

    def _moment(self, orders: tuple[int, ...]) -> complex:
        return self._kernels.moment(orders)

    def _some_centres(self) -> Real:
        centres = self._kernels.centres
        return centres[:: 1 + len(centres) // _MAX_SEEDS]

    def _seeds(self) -> Real:
        centres = self._window.from_radians(np.unique(self._some_centres(), axis=0))
        return np.vstack([super()._seeds(), centres])  # A lone row makes a peak of its own.

    def _mode(self) -> Sequence[float]:
        units = 1.0 / np.sqrt(1.0 + self._kernels.kappas)
        starts = self._some_centres() / units
        return list(units * highest_point(lambda x: self._log_density(*(x * units).T), starts))


def frozen_kde(kernels: Kernels, window: Window) -> Any:
    """Return the frozen law, on the circle or the torus."""
    return (circular_kde if len(kernels.kappas) == 1 else TorusKernelDensity)(kernels, window)
