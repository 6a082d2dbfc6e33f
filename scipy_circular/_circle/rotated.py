"""A law rotated to `loc` in a window: the convention, in the user's unit, for one block."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.blocks import apply, blockwise
from .._core.checks import real
from .._core.elementwise import (
    INF,
    NAN,
    Elementwise,
    Real,
    any_true,
    branch,
    clip,
    copysign,
    full_like,
    inside,
    log,
    log1p,
    minimum,
    modulo,
    patch,
    remainder,
    rint,
    where,
)
from .._core.numerics.tangent import cos_sin
from .._core.window import CENTRED, FROM_ZERO, Window
from .law import Law
from .seam import Seam

type Kernel = Callable[..., Real]
# Where to note an angle that lies beyond its window, with that window's ends.
type Strays = list[tuple[float, ...]] | None


class Rotated(Elementwise):
    """A law, a direction and a window, whose parameters are all valid."""

    def __init__(self, law: Law, loc: Real, window: Window) -> None:
        self.law = law
        self.loc = loc
        self.window = window
        self._seam: Seam | None = None

    # These two serve scalar parameters. `Batch` has their counterparts for arrays.

    def evaluate(self, kernel: Kernel, x: Any) -> Any:
        """Apply one of the methods below to whatever the user passed."""
        return apply(kernel, x, self)

    def compute(self, kernel: Kernel, *values: Any, dtype: type = np.float64) -> Any:
        """Do as `evaluate` does, with any number of values."""
        if not values:
            return dtype(kernel(self))
        reals = [real(value, "the arguments") for value in values]
        if all(type(value) is float and -INF < value < INF for value in reals):
            return dtype(kernel(self, *reals))
        return blockwise(lambda *blocks: kernel(self, *blocks), list(map(np.asarray, reals)), dtype)

    def seam(self) -> Seam:
        if self._seam is None:
            self._seam = Seam(self.window, self.loc)
        return self._seam

    def wrap(self, x: Real) -> Real:
        return self.window.wrap(x)

    # Densities.

    def pdf(self, x: Real) -> Real:
        window = self.window
        density = self.law.pdf(window.periodic(x - self.loc))
        return density if window.in_radians else density * window.radians_per_unit

    def logpdf(self, x: Real) -> Real:
        window = self.window
        log_density = self.law.logpdf(window.periodic(x - self.loc))
        return log_density if window.in_radians else log_density + log(window.radians_per_unit)

    # Probabilities.

    def _arc(self, a: Real, b: Real, width: Real) -> tuple[Real, Real, Real]:
        window = self.window
        # Whole turns go before the subtraction, which would round to their size.
        loc = remainder(self.loc, window.period)
        start, end = (window.centred(remainder(x, window.period) - loc) for x in (a, b))
        return start, end, window.to_radians(width)

    def prob(self, a: Real, b: Real) -> Real:
        span, period = b - a, self.window.period
        return where(span >= period, 1.0, self.law.arc(*self._arc(a, b, modulo(span, period))))

    def _by_turn(
        self, x: Real, upper: bool, within: Kernel, beyond: Kernel, strays: Strays
    ) -> Real:
        window = self.window
        if inside(x, window.low, window.high):
            return within(self, x, upper)
        stray = window.excludes(x)
        if strays is not None and any_true(stray):
            first = np.argmax(stray)
            strays.append(tuple(v[first] if np.ndim(v) else v for v in (x, *window.ends)))
        return branch((x <= window.low) | (x >= window.high), beyond, within, self, x, upper)

    def cdf(self, x: Real, strays: Strays = None) -> Real:
        return self._by_turn(x, False, Rotated._cdf_inside, Rotated._cdf_outside, strays)

    def _cdf_inside(self, x: Real, upper: bool) -> Real:
        return self.law.cumulative(self.window.position(x), self.seam(), upper)

    def _cdf_outside(self, x: Real, upper: bool) -> Real:
        """Add or take away the integral from the nearer end of the window."""
        window = self.window
        above = x >= window.high
        excess = x - where(above, window.high, window.low)
        width = modulo(abs(excess), window.period)
        turns = rint((abs(excess) - width) / window.period)
        arc = self._arc(where(above, window.seam, x), where(above, x, window.seam), width)
        rest = self.law.arc(*arc) * (width != 0.0)  # An empty arc's ends may round apart.
        integral = copysign(where(abs(x) == INF, INF, turns + rest), excess)
        return (1.0 - above) - integral if upper else above + integral

    def sf(self, x: Real, strays: Strays = None) -> Real:
        return self._by_turn(x, True, Rotated._cdf_inside, Rotated._cdf_outside, strays)

    def logcdf(self, x: Real, strays: Strays = None) -> Real:
        return self._by_turn(x, False, Rotated._logcdf_inside, Rotated._logcdf_outside, strays)

    def _logcdf_inside(self, x: Real, upper: bool) -> Real:
        return self.law.log_cumulative(self.window.position(x), self.seam(), upper)

    def _logcdf_outside(self, x: Real, upper: bool) -> Real:
        def from_complement(rotated: Rotated, x: Real) -> Real:
            return log1p(-rotated._cdf_outside(x, not upper))

        p = self._cdf_outside(x, upper)
        return patch(log(p), p > 0.5, from_complement, self, x)

    def logsf(self, x: Real, strays: Strays = None) -> Real:
        return self._by_turn(x, True, Rotated._logcdf_inside, Rotated._logcdf_outside, strays)

    # Quantiles and draws.

    def ppf(self, q: Real, upper: bool = False) -> Real:
        if inside(q, 0.0, 1.0):
            return self._ppf_inside(q, upper)
        return branch((q > 0.0) & (q < 1.0), Rotated._ppf_inside, Rotated._ppf_ends, self, q, upper)

    def _ppf_inside(self, q: Real, upper: bool) -> Real:
        window = self.window
        x = window.angle_at(self.law.quantile(q, self.seam(), upper))
        return clip(x, window.low, window.high)  # Rounding can overstep an end by an ulp.

    def _ppf_ends(self, q: Real, upper: bool) -> Real:
        return where(q == upper, self.window.low, where(q == (not upper), self.window.high, NAN))

    def isf(self, q: Real) -> Real:
        return self.ppf(q, True)

    def interval_end(self, confidence: Real, upper: bool) -> Real:
        """Return an end of the equal-tailed interval on the centred turn."""

        def from_centre(law: Law, confidence: Real) -> Real:
            half_width = Rotated(law, -law.centre(), FROM_ZERO).ppf(0.5 * confidence)
            return half_width if upper else -half_width

        def from_antipode(law: Law, confidence: Real) -> Real:
            return Rotated(law, -law.centre(), CENTRED).ppf(0.5 * (1.0 - confidence), upper)

        # 1 - confidence would round away the digits of a narrow interval.
        narrow = self.law.symmetric and confidence < 0.01
        offset = branch(narrow, from_centre, from_antipode, self.law, confidence)
        return self.mean() + self.window.from_radians(offset)

    def draw(self, rng: Any, size: int | None) -> Real:
        return self.window.wrap(self.law.draw_about(self.loc, self.window, rng, size))

    # Summaries, on the turn centred on the mean direction.

    def mean(self) -> Real:
        return self.loc + self.window.from_radians(self.law.centre())

    def median(self) -> Real:
        mean = self.mean()
        return mean if self.law.symmetric else self.interval_end(full_like(mean, 0.0), False)

    def mode(self) -> Real:
        return self.loc + self.window.from_radians(self.law.mode())

    def _central_moment(self, order: int) -> Real:
        """Return it in units of the spread, since a tiny spread's powers underflow."""
        unit = minimum(self.law.spread, 1.0)
        if self.law.symmetric:
            return self.law.centred_moment(order, unit)
        return _shifted_moment(self.law, order, unit, -self.law.centred_moment(1, unit))

    def var(self) -> Real:
        unit = self.window.from_radians(minimum(self.law.spread, 1.0))
        return self._central_moment(2) * unit * unit

    def skewness(self) -> Real:
        return self._central_moment(3) / self._central_moment(2) ** 1.5

    def kurtosis(self) -> Real:
        return self._central_moment(4) / self._central_moment(2) ** 2 - 3.0

    def moment(self, order: int) -> Real:
        window = self.window
        if type(window.period) is float:
            return _shifted_moment(self.law, order, window.radians_per_unit, self.mean())
        # One law cannot integrate in many units at once.
        in_radians = _shifted_moment(self.law, order, 1.0, window.to_radians(self.mean()))
        return in_radians * window.units_per_radian**order

    def entropy(self) -> Real:
        return self.law.entropy() + log(self.window.units_per_radian)

    def trig_moment(self, order: Real) -> Real:
        cosine, sine = cos_sin(self.window.periodic(order * self.loc))
        moment = self.law.trig_moment(abs(order))
        return where(order < 0.0, moment.conjugate(), moment) * (cosine + 1j * sine)

    def mean_resultant_length(self) -> Real:
        return abs(self.law.trig_moment(1.0))

    def circvar(self) -> Real:
        return self.law.circvar()

    def circskew(self) -> Real:
        return self.law.circskew()

    def circkurtosis(self) -> Real:
        return self.law.circkurtosis()

    def circstd(self) -> Real:
        return self.window.from_radians(self.law.circstd())


@np.errstate(over="ignore")
def _shifted_moment(law: Law, order: int, unit: Real, shift: Real) -> Real:
    """Return E (shift + angle/unit)**order, with the angle measured from the mean direction."""
    total = np.power(shift, order)
    for k in range(1, order + 1):
        total = total + math.comb(order, k) * law.centred_moment(k, unit) * np.power(
            shift, order - k
        )
    return total
