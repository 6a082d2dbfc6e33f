"""The law of a joint law's component on the line, given other components.

Its means are integrals over the marginal's levels. SciPy's own integrate over the line, and miss a
law that is narrow or far from zero.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import quad
from scipy.stats import rv_continuous

from ..._core.elementwise import INF, TAU, Real, log, remainder
from ..._core.numerics.quadrature import tanh_sinh_rule
from ..._core.storage import Stored, own_seed
from .reweighted import Reweighted

# The angle's central intervals cut the levels into pieces, so that no peak is missed.
_CUTS = np.array([0.3, 0.6, 0.9, 0.99, 1.0 - 1e-4, 1.0 - 1e-8])
# This follows a heavy tail to within 1e-290 of a piece's end.
_NODES, _WEIGHTS = tanh_sinh_rule(61, 6.1)
_LAWS_AT_ONCE = 32


def _calling(method: str) -> Any:
    return lambda self, x, *parameters: getattr(self.reweighted, method)(x, *parameters)


class conditional_gen(Stored, rv_continuous):  # type: ignore[misc]
    """The law of a component on the line, given others. Its shapes are those of its angle."""

    _logpdf, _cdf, _sf, _ppf, _isf = map(_calling, ("logpdf", "cdf", "sf", "ppf", "isf"))
    _logcdf, _logsf = map(_calling, ("logcdf", "logsf"))

    def __init__(self, reweighted: Reweighted, made_by: Any = None, **options: Any) -> None:
        self.reweighted, self._made_by = reweighted, made_by
        super().__init__(**options)

    def _updated_ctor_param(self) -> dict[str, Any]:
        own = {"reweighted": self.reweighted, "made_by": self._made_by}
        return {**super()._updated_ctor_param(), **own}

    def __getstate__(self) -> dict[str, Any]:
        return {"random_state": own_seed(self)}

    def _argcheck(self, *parameters: Real) -> Real:
        return np.isfinite(sum(parameters))

    def _pdf(self, x: Real, *parameters: Real) -> Real:
        return np.exp(self._logpdf(x, *parameters))

    def _rule(self, *parameters: Real) -> tuple[Real, Real, Real]:
        """Return values, their weights, and the log of the tilt there: a row for each law."""
        flat, angle = self.reweighted.flat, self.reweighted.rising
        cuts = remainder(np.hstack(angle.interval(_CUTS, *parameters)) / TAU, 1.0)
        cuts = np.sort(np.hstack([cuts, np.tile([-0.5, 0.0, 0.5], (len(cuts), 1))]))[..., None]
        widths = np.diff(cuts, axis=1)
        # Negative levels count down from the top.
        levels = np.hstack([cuts[:, :-1] + widths * _NODES, cuts[:, 1:] - widths * _NODES])
        levels, weights = levels.reshape(len(cuts), -1), np.tile(widths * _WEIGHTS, (2, 1))
        x = np.empty(levels.shape)
        x[levels > 0.0] = flat.ppf(levels[levels > 0.0])
        x[levels <= 0.0] = flat.isf(-levels[levels <= 0.0])
        log_tilt = angle.logpdf(TAU * levels, *parameters) + log(TAU)
        weights = np.where(abs(x) < INF, weights.reshape(x.shape) * np.exp(log_tilt), 0.0)
        weights /= weights.sum(axis=1, keepdims=True)
        return np.where(weights > 0.0, x, flat.median()), weights, log_tilt

    @np.errstate(all="ignore")
    def _summary(self, summarise: Callable[..., Real], parameters: tuple[Real, ...]) -> Real:
        """Apply ``summarise(*rule)``, whose result has the laws on its last axis."""
        columns = np.reshape(np.broadcast_arrays(*parameters), (len(parameters), -1, 1))
        parts = np.array_split(columns, -(-columns.shape[1] // _LAWS_AT_ONCE), axis=1)
        found = np.concatenate([summarise(*self._rule(*part)) for part in parts], axis=-1)
        return found.reshape(found.shape[:-1] + np.broadcast_shapes(*map(np.shape, parameters)))

    def _stats(self, *parameters: Real) -> tuple[Real, ...]:
        def four(x: Real, weights: Real, _: Real) -> Real:
            mean = np.vecdot(weights, x)
            x = x - mean[:, None]
            second = weights * x * x
            third, var = second * x, second.sum(axis=1)
            return [mean, var, third.sum(axis=1) / var**1.5, np.vecdot(third, x) / var**2 - 3.0]

        # The tails are the marginal's, so a moment exists if the marginal's does.
        pairs = zip(
            self._summary(four, parameters), self.reweighted.flat.stats("mvsk"), strict=True
        )
        return tuple(np.where(np.isfinite(own), value, own) for value, own in pairs)

    def _munp(self, order: int, *parameters: Real) -> Real:
        own = self.reweighted.flat.moment(order)
        found = self._summary(lambda x, w, _: ((w ** (1 / order) * x) ** order).sum(1), parameters)
        return np.where(np.isfinite(own), found, own)

    def _entropy(self, *parameters: Real) -> Real:
        def entropy(x: Real, weights: Real, log_tilt: Real) -> Real:
            logs = log_tilt + self.reweighted.flat.logpdf(x)
            return -np.vecdot(weights, np.nan_to_num(logs, posinf=0.0, neginf=0.0))

        return self._summary(entropy, parameters)[()]

    def expect(
        self,
        func: Callable[[float], Any] | None = None,
        args: tuple[Any, ...] = (),
        loc: float = 0,
        scale: float = 1,
        lb: float | None = None,
        ub: float | None = None,
        conditional: bool = False,
        **kwds: Any,
    ) -> np.float64:
        """Return the expectation of a function, as `scipy.stats.rv_continuous.expect` does."""
        law, total, mass = self(*args, loc=loc, scale=scale), 0.0, 0.0
        ends = np.array([-INF if lb is None else lb, INF if ub is None else ub])

        def integrand(level: float, quantile: Callable[[float], float]) -> Any:
            return quantile(level) if func is None else func(quantile(level))

        for quantile, levels in (law.ppf, law.cdf(ends)), (law.isf, law.sf(ends[::-1])):
            low, high = np.minimum(levels, 0.5)
            options = {"epsabs": 0.0, "epsrel": 1e-7, "limit": 200, **kwds}
            total += quad(integrand, low, high, (quantile,), **options)[0]
            mass += high - low
        return np.float64(total / mass if conditional else total)
