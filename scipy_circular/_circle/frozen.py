"""A circular distribution with its parameters fixed."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import real
from .._core.data.dataset import Data
from .._core.elementwise import Real
from .._core.likelihood import Likelihood
from .._core.scipy_private import rv_continuous_frozen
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

if TYPE_CHECKING:
    from .base import rv_circular


class rv_circular_frozen(StoredLaw, Regions, rv_continuous_frozen):  # type: ignore[misc]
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

    def __init__(self, dist: "rv_circular", *args: Any, **kwds: Any) -> None:
        # SciPy's version runs the family's whole constructor again.
        self.args = args
        self.kwds = kwds
        self.dist = dist._clone()
        self.a, self.b = dist.a, dist.b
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

    def on(self, low: float, high: float) -> "rv_circular_frozen":
        """Return the same law in the window [low, high), with its parameters in that unit."""
        family = self.dist.on(low, high)
        shapes, loc, scale = self.dist._parse_args(*self.args, **self.kwds)
        old, new = self.dist._window.period, family._window.period

        def converted(angle: Any) -> Real:
            return np.asarray(angle, dtype=float) * (new / old)

        pairs = zip(family._law.parameters, shapes, strict=True)
        shapes = [converted(shape) if p.is_angle else shape for p, shape in pairs]
        scale = np.asarray(scale, dtype=float)
        return family(*shapes, loc=converted(loc) / np.where(scale > 0.0, scale, np.nan))

    def centred(self) -> "rv_circular_frozen":
        """Return the same law on the turn centred on `loc`; see `rv_circular.centred`."""
        return self.dist.centred()(*self.args, **self.kwds)

    def pdf(self, x: ArrayLike) -> Real:
        """Return the density; see `rv_circular.pdf`."""
        return self._bound.evaluate(Rotated.pdf, x)

    def logpdf(self, x: ArrayLike) -> Real:
        """Return the log density; see `rv_circular.logpdf`."""
        return self._bound.evaluate(Rotated.logpdf, x)

    def cdf(self, x: ArrayLike) -> Real:
        """Return the probability from the window's start; see `rv_circular.cdf`."""
        return cumulative(self._bound, Rotated.cdf, x, self.dist)

    def sf(self, x: ArrayLike) -> Real:
        """Return the probability up to the window's end; see `rv_circular.sf`."""
        return cumulative(self._bound, Rotated.sf, x, self.dist)

    def logcdf(self, x: ArrayLike) -> Real:
        """Return the log of `cdf`; see `rv_circular.logcdf`."""
        return cumulative(self._bound, Rotated.logcdf, x, self.dist)

    def logsf(self, x: ArrayLike) -> Real:
        """Return the log of `sf`; see `rv_circular.logsf`."""
        return cumulative(self._bound, Rotated.logsf, x, self.dist)

    def ppf(self, q: ArrayLike) -> Real:
        """Return the quantile; see `rv_circular.ppf`."""
        return self._bound.evaluate(Rotated.ppf, q)

    def isf(self, q: ArrayLike) -> Real:
        """Return the upper quantile; see `rv_circular.isf`."""
        return self._bound.evaluate(Rotated.isf, q)

    def prob(self, a: ArrayLike, b: ArrayLike) -> Real:
        """Return the probability of the arc upwards from a to b; see `rv_circular.prob`."""
        return self._bound.compute(Rotated.prob, a, b)

    def trig_moment(self, p: ArrayLike) -> Real:
        """Return the pth trigonometric moment; see `rv_circular.trig_moment`."""
        return self.dist.trig_moment(p, *self.args, **self.kwds)

    def mode(self) -> Real:
        """Return the direction of highest density; see `rv_circular.mode`."""
        return self.dist.mode(*self.args, **self.kwds)

    def mean_resultant_length(self) -> Real:
        """Return the mean resultant length; see `rv_circular.mean_resultant_length`."""
        return self._bound.compute(Rotated.mean_resultant_length)

    def circvar(self) -> Real:
        """Return the circular variance; see `rv_circular.circvar`."""
        return self._bound.compute(Rotated.circvar)

    def circstd(self) -> Real:
        """Return the circular standard deviation; see `rv_circular.circstd`."""
        return self._bound.compute(Rotated.circstd)

    def circskew(self) -> Real:
        """Return Mardia's skewness; see `rv_circular.circskew`."""
        return self._bound.compute(Rotated.circskew)

    def circkurtosis(self) -> Real:
        """Return Mardia's kurtosis; see `rv_circular.circkurtosis`."""
        return self._bound.compute(Rotated.circkurtosis)

    def wrap(self, x: ArrayLike) -> Real:
        """Bring angles into the window; see `rv_circular.wrap`."""
        return self._bound.evaluate(Rotated.wrap, x)

    @remembered
    def transform(self, mobius: Mobius) -> "rv_circular_frozen":
        """Return the law of this angle's image under a Möbius map, in the same window.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.circcauchy(0.5).transform(sc.Mobius(beta=0.5)).phi.round(9))
        (0.8+0j)
        """
        return operations.transform(self, mobius)

    @remembered
    def __add__(self, other: Any) -> "rv_circular_frozen":
        return operations.add(self, other)

    @remembered
    def __sub__(self, other: Any) -> "rv_circular_frozen":
        return operations.subtract(self, other)

    @remembered
    def __mul__(self, n: Any) -> "rv_circular_frozen":
        return operations.multiply(self, n)

    __radd__ = __add__
    __rmul__ = __mul__

    @remembered
    def __neg__(self) -> "rv_circular_frozen":
        return operations.multiply(self, -1)

    @remembered
    def __rsub__(self, other: Any) -> "rv_circular_frozen":
        return operations.add(-self, other)
