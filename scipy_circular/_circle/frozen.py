"""A circular distribution with its parameters fixed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core.checks import real
from .._core.data.dataset import Data
from .._core.elementwise import Real
from .._core.hints import Array, Complexes, Floats, Seed, Size
from .._core.likelihood import Likelihood
from .._core.specification import Residuals, Specification
from .._core.storage import remembered
from .algebra import operations
from .algebra.mobius import Mobius
from .broadcasting import cumulative
from .fitting.likelihood import ArcLikelihood
from .fitting.probability_transform import residuals
from .fitting.specification import CircleSpecification
from .regions import Regions
from .rotated import Rotated
from .storage import StoredLaw
lazy from .base import rv_circular

if TYPE_CHECKING:

    class rv_continuous_frozen:
        """What is inherited from SciPy, which has no annotations."""

        random_state: Any

        @overload
        def rvs(self, size: None = None, random_state: Seed = None) -> np.float64: ...
        @overload
        def rvs(self, size: Size, random_state: Seed = None) -> Array: ...
        def rvs(self, size: Size | None = None, random_state: Seed = None) -> Floats: ...
        def mean(self) -> np.float64: ...
        def median(self) -> np.float64: ...
        def var(self) -> np.float64: ...
        def std(self) -> np.float64: ...
        def entropy(self) -> np.float64: ...
        def moment(self, order: int) -> np.float64: ...
        def stats(self, moments: str = "mv") -> Floats | tuple[Floats, ...]: ...
        def support(self) -> tuple[np.float64, np.float64]: ...
        def interval(self, confidence: ArrayLike) -> tuple[Floats, Floats]: ...
        def expect(
            self,
            func: Callable[[Any], Any] | None = None,
            lb: float | None = None,
            ub: float | None = None,
            conditional: bool = False,
            **kwds: Any,
        ) -> np.float64: ...

else:
    from .._core.scipy_private import rv_continuous_frozen


class rv_circular_frozen(StoredLaw, Regions, rv_continuous_frozen):
    """A circular distribution with its parameters fixed, as made by calling a family.

    It has the methods of `rv_circular`, without the parameters. It also stands for a random
    angle: ``X + Y`` and ``X - Y`` (for independent X and Y), ``X + angle``, ``-X``, ``n * X`` and
    ``X.transform(mobius)`` are frozen laws too.

    Attributes
    ----------
    dist : rv_circular
        Its own copy of the family.
    args, kwds : tuple, dict
        The parameters as they were given.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> wind = sc.vonmises.on(0, 360)(4.0, loc=350)
    >>> wind
    vonmises.on(0, 360)(kappa=4.0, loc=350)
    >>> print(wind.prob(315, 45).round(3))
    0.838
    """

    # Makes NumPy's scalars and arrays leave ``2 * X`` and ``angle + X`` to the methods below.
    __array_ufunc__ = None

    def __init__(self, dist: rv_circular, *args: Any, **kwds: Any) -> None:
        # SciPy's version runs the family's whole constructor again.
        self.args = args
        self.kwds = kwds
        self.dist: rv_circular = dist._clone()
        self.a: float = dist.a
        self.b: float = dist.b
        self._bound = dist._bind(args, kwds)

    def _parameters(self) -> list[Real]:
        shapes, loc, scale = self.dist._parse_args(*self.args, **self.kwds)
        return [real(value) for value in (*shapes, loc, scale)]

    def _specify(self, dim: int, *args: Any, **options: Any) -> Specification:
        return CircleSpecification.of_law(self, *args, **options)

    def _likelihood(self, data: Data) -> Likelihood:
        return ArcLikelihood(data, self)

    def _residuals(self, data: Data, rng: np.random.Generator) -> Residuals:
        *parameters, scale = self._parameters()
        window, sample = self.dist._window.scaled(scale), data.in_order().as_batch()
        return residuals(self.dist, window, scale, np.array([parameters]), sample)

    def __repr__(self) -> str:
        shapes, loc, scale = self.dist._parse_args(*self.args, **self.kwds)
        named = {**dict(zip(self.dist._shape_names, shapes, strict=True)), "loc": loc}
        if np.any(np.not_equal(scale, 1)):
            named["scale"] = scale
        return f"{self.dist!r}({', '.join(f'{name}={value}' for name, value in named.items())})"

    def on(self, low: float, high: float) -> Self:
        """Return the same law in the window [low, high), with its parameters in that unit."""
        family = self.dist.on(low, high)
        shapes, loc, scale = self.dist._parse_args(*self.args, **self.kwds)
        old, new = self.dist._window.period, family._window.period

        def converted(angle: Any) -> Real:
            return np.asarray(angle, dtype=float) * (new / old)

        pairs = zip(family._law.parameters, shapes, strict=True)
        shapes = [converted(shape) if p.is_angle else shape for p, shape in pairs]
        scale = np.asarray(scale, dtype=float)
        loc = converted(loc) / np.where(scale > 0.0, scale, np.nan)
        return cast("Self", family(*shapes, loc=loc))

    def centred(self) -> Self:
        """Return the same law on the turn centred on `loc`; see `rv_circular.centred`."""
        return cast("Self", self.dist.centred()(*self.args, **self.kwds))

    @overload
    def pdf(self, x: float) -> np.float64: ...
    @overload
    def pdf(self, x: ArrayLike) -> Array: ...
    def pdf(self, x: ArrayLike) -> Floats:
        """Return the density; see `rv_circular.pdf`."""
        return self._bound.evaluate(Rotated.pdf, x)

    @overload
    def logpdf(self, x: float) -> np.float64: ...
    @overload
    def logpdf(self, x: ArrayLike) -> Array: ...
    def logpdf(self, x: ArrayLike) -> Floats:
        """Return the log density; see `rv_circular.logpdf`."""
        return self._bound.evaluate(Rotated.logpdf, x)

    @overload
    def cdf(self, x: float) -> np.float64: ...
    @overload
    def cdf(self, x: ArrayLike) -> Array: ...
    def cdf(self, x: ArrayLike) -> Floats:
        """Return the probability from the window's start; see `rv_circular.cdf`."""
        return cumulative(self._bound, Rotated.cdf, x, self.dist)

    @overload
    def sf(self, x: float) -> np.float64: ...
    @overload
    def sf(self, x: ArrayLike) -> Array: ...
    def sf(self, x: ArrayLike) -> Floats:
        """Return the probability up to the window's end; see `rv_circular.sf`."""
        return cumulative(self._bound, Rotated.sf, x, self.dist)

    @overload
    def logcdf(self, x: float) -> np.float64: ...
    @overload
    def logcdf(self, x: ArrayLike) -> Array: ...
    def logcdf(self, x: ArrayLike) -> Floats:
        """Return the log of `cdf`; see `rv_circular.logcdf`."""
        return cumulative(self._bound, Rotated.logcdf, x, self.dist)

    @overload
    def logsf(self, x: float) -> np.float64: ...
    @overload
    def logsf(self, x: ArrayLike) -> Array: ...
    def logsf(self, x: ArrayLike) -> Floats:
        """Return the log of `sf`; see `rv_circular.logsf`."""
        return cumulative(self._bound, Rotated.logsf, x, self.dist)

    @overload
    def ppf(self, q: float) -> np.float64: ...
    @overload
    def ppf(self, q: ArrayLike) -> Array: ...
    def ppf(self, q: ArrayLike) -> Floats:
        """Return the quantile; see `rv_circular.ppf`."""
        return self._bound.evaluate(Rotated.ppf, q)

    @overload
    def isf(self, q: float) -> np.float64: ...
    @overload
    def isf(self, q: ArrayLike) -> Array: ...
    def isf(self, q: ArrayLike) -> Floats:
        """Return the upper quantile; see `rv_circular.isf`."""
        return self._bound.evaluate(Rotated.isf, q)

    @overload
    def prob(self, a: float, b: float) -> np.float64: ...
    @overload
    def prob(self, a: ArrayLike, b: ArrayLike) -> Array: ...
    def prob(self, a: ArrayLike, b: ArrayLike) -> Floats:
        """Return the probability of the arc upwards from a to b; see `rv_circular.prob`."""
        return self._bound.compute(Rotated.prob, a, b)

    @overload
    def trig_moment(self, p: float) -> np.complex128: ...
    @overload
    def trig_moment(self, p: ArrayLike) -> NDArray[np.complex128]: ...
    def trig_moment(self, p: ArrayLike) -> Complexes:
        """Return the pth trigonometric moment; see `rv_circular.trig_moment`."""
        return self.dist.trig_moment(p, *self.args, **self.kwds)

    def mode(self) -> np.float64:
        """Return the direction of highest density; see `rv_circular.mode`."""
        return self.dist.mode(*self.args, **self.kwds)

    def mean_resultant_length(self) -> np.float64:
        """Return the mean resultant length; see `rv_circular.mean_resultant_length`."""
        return self._bound.compute(Rotated.mean_resultant_length)

    def circvar(self) -> np.float64:
        """Return the circular variance; see `rv_circular.circvar`."""
        return self._bound.compute(Rotated.circvar)

    def circstd(self) -> np.float64:
        """Return the circular standard deviation; see `rv_circular.circstd`."""
        return self._bound.compute(Rotated.circstd)

    def circskew(self) -> np.float64:
        """Return Mardia's skewness; see `rv_circular.circskew`."""
        return self._bound.compute(Rotated.circskew)

    def circkurtosis(self) -> np.float64:
        """Return Mardia's kurtosis; see `rv_circular.circkurtosis`."""
        return self._bound.compute(Rotated.circkurtosis)

    @overload
    def wrap(self, x: float) -> np.float64: ...
    @overload
    def wrap(self, x: ArrayLike) -> Array: ...
    def wrap(self, x: ArrayLike) -> Floats:
        """Bring angles into the window; see `rv_circular.wrap`."""
        return self._bound.evaluate(Rotated.wrap, x)

    @remembered
    def transform(self, mobius: Mobius) -> rv_circular_frozen:
        """Return the law of this angle's image under a Möbius map, in the same window.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.circcauchy(0.5).transform(sc.Mobius(beta=0.5)).phi.round(9))
        (0.8+0j)
        """
        return operations.transform(self, mobius)

    @remembered
    def __add__(self, other: Any) -> rv_circular_frozen:
        return operations.add(self, other)

    @remembered
    def __sub__(self, other: Any) -> rv_circular_frozen:
        return operations.subtract(self, other)

    @remembered
    def __mul__(self, n: Any) -> rv_circular_frozen:
        return operations.multiply(self, n)

    __radd__ = __add__
    __rmul__ = __mul__

    @remembered
    def __neg__(self) -> rv_circular_frozen:
        return operations.multiply(self, -1)

    @remembered
    def __rsub__(self, other: Any) -> rv_circular_frozen:
        return operations.add(-self, other)
