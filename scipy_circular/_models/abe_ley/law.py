"""Abe and Ley's law. Given the direction, the length is Weibull's, and its rate is a cardioid."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
from scipy.special import xlogy
from scipy.stats import weibull_min

from ..._circle.families.cauchy import circcauchy
from ..._circle.families.sine_skewed import sine_skewed
from ..._circle.families.vonmises import vonmises
from ..._core.checks import finite_numbers
from ..._core.data.dataset import Data
from ..._core.elementwise import INF, NAN, PI, TAU, Real
from ..._core.likelihood import Likelihood, cell_rule
from ..._core.numerics.adaptive import integrate_arcs, ladder
from ..._core.numerics.mode import highest_point
from ..._core.numerics.tangent import half_tan
from ..._core.parameters import between, direction, positive
from ..._core.storage import exported
from ..._core.window import Window
from ..combined import CombinedLaw
from ..reordered import Reordered
from .length import least_rate, length

# There the direction's spread is 5e-5 radians. Beyond, SciPy's series for the length's cdf fails.
MAX_KAPPA = 10.0
PARAMETERS = (
    direction("mu"),
    between("kappa", 0.0, MAX_KAPPA),
    between("skew", -1.0, 1.0),
    positive("shape"),
    positive("scale"),
)


@lru_cache(maxsize=16)
def _skewed(family: Any, low: float, high: float) -> Any:
    return sine_skewed(family).on(low, high)


class AbeLey(CombinedLaw):
    """A frozen law of a direction, in the window `_turn`, and a positive length."""

    _name, dim = "abe_ley", 2
    _parameters = tuple(parameter.name for parameter in PARAMETERS)

    def __init__(
        self, window: Window, mu: float, kappa: float, skew: float, shape: float, scale: float
    ) -> None:
        given = mu, kappa, skew, shape, scale
        values = [finite_numbers(*pair, ()) for pair in zip(self._parameters, given, strict=True)]
        for parameter, value in zip(PARAMETERS, values, strict=True):
            if not parameter.allows(value):
                raise ValueError(f"{parameter.name} must lie in {parameter.domain}, not {value}")
        self._turn = window
        self._mu, self._kappa, self._skew, self._shape, self._scale = values
        self._least_rate = float(least_rate(self._kappa))

    @property
    def mu(self) -> float:
        """The direction in which lengths are greatest."""
        return self._mu

    @property
    def kappa(self) -> float:
        """The concentration, and so the dependence."""
        return self._kappa

    @property
    def skew(self) -> float:
        """The skew of the direction."""
        return self._skew

    @property
    def shape(self) -> float:
        """Weibull's shape, in every direction."""
        return self._shape

    @property
    def scale(self) -> float:
        """Weibull's scale at right angles to `mu`."""
        return self._scale

    def __repr__(self) -> str:
        window = "" if self._turn.ends == self._home.ends else f".on{self._turn!r}"
        values = ", ".join(f"{name}={value!r}" for name, value in self._arguments().items())
        return f"{self._name}{window}({values})"

    def on(self, low: float, high: float) -> Self:
        """Return the same law with its direction in the window [low, high)."""
        window, (mu, *rest) = Window.checked(low, high), self._arguments().values()
        other = type(self)(window, mu * (window.period / self._turn.period), *rest)
        other._random_state = self._random_state
        return other

    def _family(self) -> Any:
        return exported(self._name).on(*self._turn.ends)

    def _with_arguments(self, *values: Any) -> Self:
        return type(self)(self._turn, *values)

    def _windows(self) -> tuple[Window | None, ...]:
        return self._turn, None

    def _supports(self) -> list[tuple[float, float]]:
        return [self._turn.ends, (0.0, INF)]

    def _likelihood(self, data: Data) -> Likelihood:
        rounded = data.half_widths is not None and data.steps[1]
        return _CellLikelihood(data) if rounded else Likelihood(data)

    # Formulas. An offset is the direction less `mu`, in radians.

    def _offset(self, angle: Real) -> Real:
        return self._turn.periodic(angle - self._mu)

    def _factor_and_rate(self, offset: Real) -> tuple[Real, Real]:
        """Return 1 + skew sin and 1 - tanh(kappa) cos, with their digits where they are small."""
        t, size = half_tan(offset), abs(self._skew)
        half_cosine_squared = 1.0 / (1.0 + t * t)
        factor = (t + math.copysign(1.0, self._skew)) ** 2
        factor *= size * half_cosine_squared
        factor += 1.0 - size
        t *= t * half_cosine_squared
        return factor, self._least_rate + 2.0 * math.tanh(self._kappa) * t

    def _factor_and_logs(self, angle: Real, x: Real) -> tuple[Real, Real]:
        """Return the skewing factor, and the log of the rest of the density."""
        if type(x) is float:
            with np.errstate(all="ignore"):
                (factor,), (logs,) = self._factor_and_logs(np.array([angle]), np.array([x]))
            return factor, logs
        factor, rate = self._factor_and_rate(self._offset(angle))
        x = x / self._scale
        log_x = np.log(x)
        rate *= np.exp(self._shape * log_x)
        level = math.log(self._shape / (self._scale * self._turn.period * math.cosh(self._kappa)))
        logs = np.subtract(level, rate, out=rate)
        if np.isfinite(log_x.sum()):
            log_x *= self._shape - 1.0
            return factor, np.add(logs, log_x, out=logs)
        return factor, np.where((x < 0.0) | (x == INF), -INF, logs + xlogy(self._shape - 1.0, x))

    @np.errstate(all="ignore")
    def _density(self, *columns: Real) -> Real:
        factor, logs = self._factor_and_logs(*columns)
        return factor * np.exp(logs)

    @np.errstate(all="ignore")
    def _log_density(self, *columns: Real) -> Real:
        factor, logs = self._factor_and_logs(*columns)
        return np.log(factor) + logs

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        size = count or 1
        t = math.exp(-self._kappa) * half_tan(TAU * rng.random(size) - PI)
        square = t * t
        norm = 1.0 + square
        rate = (self._least_rate + (2.0 - self._least_rate) * square) / norm
        # The offset keeps its sign with the probability (1 + skew sin)/2.
        t *= np.copysign(1.0, self._skew * t - (rng.random(size) - 0.5) * norm)
        lengths = np.exp(np.log(rng.standard_exponential(size) / rate) / self._shape)
        angles = self._turn.wrap(self._mu) + 2.0 * self._turn.units_per_radian * np.arctan(t)
        columns = self._turn.wrap(angles), self._scale * lengths
        return [column.item() for column in columns] if count is None else columns

    def _log_strip(self, offset: Real, lower: Real, upper: Real) -> Real:
        """Return the log density, per radian, of a direction with a length between two."""
        factor, rate = self._factor_and_rate(offset)
        low, high = ((np.maximum(x, 0.0) / self._scale) ** self._shape for x in (lower, upper))
        within = -np.expm1(-rate * np.where(high <= low, 0.0, high - low))
        return np.log(factor * within / (rate * TAU * math.cosh(self._kappa))) - rate * low

    def _sectors(self, start: Real, span: Real, lower: Real, upper: Real) -> Real:
        """Return the probabilities of arcs of at most a turn, each with an interval of lengths."""
        start, span = self._turn.centred(start - self._mu), self._turn.to_radians(span)
        known = ~np.isnan(start + span) & ~np.isnan(lower) & ~np.isnan(upper)
        masses = np.where(known, 0.0, NAN)
        (proper,) = (known & (span > 0.0) & (upper > np.maximum(lower, 0.0))).nonzero()

        def density(steps: Real, arcs: Real) -> Real:
            box = proper[arcs]
            return np.exp(self._log_strip(start[box] + steps, lower[box], upper[box]))

        if proper.size:
            marks = ladder(0.0, 0.5 * math.exp(-self._kappa)) - start[proper, None]
            masses[proper] = integrate_arcs(density, span[proper], marks)
        return masses

    def _prob(self, lower: Real, upper: Real) -> Real:
        (start, low), (end, high) = np.atleast_2d(lower).T, np.atleast_2d(upper).T
        period = self._turn.period
        whole = end - start >= period
        span = np.where(whole, period, (end - start) % period)
        return self._sectors(np.where(whole, 0.0, start), span, low, high).reshape(lower.shape[:-1])

    def _cdf(self, rows: Real) -> Real:
        angle, x = np.atleast_2d(rows).T
        turns, span = np.divmod(angle - self._turn.low, self._turn.period)
        zero = np.zeros(len(x))
        masses = self._sectors(zero + self._turn.low, span, zero, x)
        if turns.any():
            masses += turns * self._marginal((1,)).cdf(x)
        return masses.reshape(rows.shape[:-1])

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        if kept == (0,):
            family = _skewed(circcauchy, *self._turn.ends)
            return family(math.tanh(0.5 * self._kappa), self._skew, loc=self._mu)
        if kept == (1,):
            return length(self._kappa, self._shape, scale=self._scale)
        return Reordered(self, kept)

    def _conditional(self, given: dict[int, Real]) -> Any:
        if 0 in given:
            rate = self._factor_and_rate(self._offset(given[0]))[1]
            return weibull_min(self._shape, scale=self._scale * rate ** (-1.0 / self._shape))
        if np.any(given[1] < 0.0):
            raise ValueError(f"a length is at least 0, so it cannot be given as {given[1]}")
        kappa = math.tanh(self._kappa) * (given[1] / self._scale) ** self._shape
        return _skewed(vonmises, *self._turn.ends)(kappa, self._skew, loc=self._mu)

    def _moment(self, orders: tuple[int, ...]) -> complex:
        self._require_angles(np.flatnonzero(orders).tolist(), "its order must be 0")
        return complex(self._marginal((0,)).trig_moment(orders[0]))

    def _mode(self) -> Sequence[float]:
        power = 1.0 - 1.0 / self._shape

        @np.errstate(divide="ignore")
        def log_ridge(offsets: Real) -> Real:
            factor, rate = self._factor_and_rate(offsets[:, 0] * unit)
            return np.log(factor) - max(power, 0.0) * np.log(rate)

        unit = math.exp(-self._kappa)
        starts = np.append(np.linspace(-PI, PI, 73) / unit, np.linspace(-3.0, 3.0, 25))
        offset = unit * float(highest_point(log_ridge, starts[:, None])[0])
        y = max(power, 0.0) / self._factor_and_rate(offset)[1]
        angle = self._turn.wrap(self._mu + self._turn.from_radians(offset))
        return angle, self._scale * y ** (1.0 / self._shape)

    def _entropy(self) -> float:
        cosh, shape = math.cosh(self._kappa), self._shape
        mean_log_rate = -math.log(0.5 * cosh * (cosh + 1.0))
        weibull = 1.0 + np.euler_gamma * (1.0 - 1.0 / shape) + math.log(self._scale / shape)
        return float(self._marginal((0,)).entropy() + weibull - mean_log_rate / shape)


class _CellLikelihood(Likelihood):
    """A cell of rounded lengths has a closed probability, so only the direction takes nodes."""

    def _nodes(self, order: int) -> int:
        return len(self.data.values) * (order if self.data.steps[0] else 1)

    @np.errstate(all="ignore")
    def _by_rule(self, law: Any, order: int) -> Real:
        if order not in self._rules:
            self._rules[order] = cell_rule(self.data.values, self.data.steps * [1.0, 0.0], order)
        return super()._by_rule(law, order)

    def _log_density(self, law: Any, points: Real) -> Real:
        angle, x, half = points[..., 0], points[..., 1], 0.5 * self.data.steps[1]
        per_radian = law._log_strip(law._offset(angle), x - half, x + half)
        return per_radian + math.log(law._turn.radians_per_unit)
