"""The base class of the circular families: their public methods, and nothing else."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import CensoredData

from .._core.blocks import BLOCK, apply
from .._core.checks import check_choice, check_integers, real
from .._core.data.observations import NO_ANGLE, Axis, Observations
from .._core.elementwise import INF, NAN, PI, Real, all_true, any_true
from .._core.hints import (
    Angles,
    Array,
    Complexes,
    FitMethod,
    Floats,
    Freezes,
    LawArray,
    NanPolicy,
    OptionalArray,
    Seed,
    Size,
)
from .._core.scipy_private import censored_parts, check_random_state
from .._core.window import Window
from .broadcasting import Batch, Bound, bind, cumulative, valid
from .expectation import expectation
from .fitting.fitter import Fitter
from .fitting.obstacles import warn_of_failures
from .fitting.options import fixed_parameters, search_options
from .fitting.specification import CircleSpecification
from .frozen import rv_circular_frozen
from .numerical.law_array import ListedLaws
from .rotated import Rotated
from .scipy_hooks import SciPyHooks
from .storage import StoredFamily

_STATS = {"m": Rotated.mean, "v": Rotated.var, "s": Rotated.skewness, "k": Rotated.kurtosis}


class rv_circular(StoredFamily, SciPyHooks):
    """A continuous distribution on the circle, as a `scipy.stats.rv_continuous`.

    The support is a fixed window of one turn, and `loc` rotates the law inside it. `scale` is a
    change of unit: it stretches the window and the law about zero, and `loc` stays in the data's
    unit. In each method, ``*args`` and ``**kwds`` are the shapes, `loc` and `scale`, which
    broadcast with the other arguments. Invalid parameters give NaN.

    To add a family, subclass it with ``_pdf(self, x, *shapes)`` or ``_logpdf``: the normalised
    density at `x` radians from `loc`, in [-pi, pi]. Add ``_argcheck(self, *shapes)`` unless the
    shapes are simply positive.

    Parameters
    ----------
    a, b : float, optional
        The ends of the window. The default is [-pi, pi).
    name, shapes, seed
        As for `scipy.stats.rv_continuous`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> isinstance(sc.vonmises, sc.rv_circular)
    True
    >>> clock = sc.vonmises.on(0, 24)
    >>> print(clock.prob(22, 2, 3.0, loc=23.5).round(3))
    0.592
    """

    _frozen: type[rv_circular_frozen] = rv_circular_frozen
    _estimates: np.float64  # For checkers: see `Estimates`.

    def __init__(self, *, a: float = -PI, b: float = PI, **options: Any) -> None:
        own = set(vars(self))
        self._window = self._home_window = Window.checked(a, b)
        super().__init__(a=self._window.low, b=self._window.high, **options)
        self._shape_names = self.shapes.split(", ") if self.shapes else []
        self._inherited = frozenset(vars(self).keys() - own | {"_inherited"})

    _set_up = __init__

    def __repr__(self) -> str:
        window, home = self._window, self._home_window
        at_home = window.period == home.period if window.follows_loc else window.ends == home.ends
        name = f"{self.name}" if at_home else f"{self.name}.on{window!r}"
        return name + ".centred()" * window.follows_loc

    def _clone(self) -> Self:
        clone = object.__new__(type(self))
        clone.__dict__.update(self.__dict__)
        return clone

    def _bind(self, args: tuple[Any, ...], kwds: dict[str, Any]) -> Bound:
        shapes, loc, scale = self._parse_args(*args, **kwds)
        return bind(self._law, self._window, shapes, loc, scale)

    @staticmethod
    def _freeze_laws(laws: Any, name: str, window: Window, loc: Real = 0.0) -> rv_circular_frozen:
        """Freeze one law, or an object array of laws, that belongs to no named family."""
        laws = np.asarray(laws, dtype=object)
        family = (_INDEXED if laws.ndim else _SINGLE)._clone()
        family.name, family._home_window = name, window
        family._law = ListedLaws(laws.ravel().tolist(), laws.ndim > 0)
        indices = [np.arange(laws.size).reshape(laws.shape)] if laws.ndim else []
        return family.on(*window.ends)(*indices, loc=loc)

    def on(self, low: float, high: float) -> Self:
        """Return this family in the window [low, high), whose length sets the unit.

        Parameters
        ----------
        low, high : float
            The ends of one turn: (0, 360) for degrees, (0, 24) for hours.

        Returns
        -------
        rv_circular
            Its data, `loc`, densities and results are all in the new unit.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.vonmises.on(0, 360).pdf(90, 2, loc=90).round(6))
        0.009004
        """
        family = self._clone()
        family._window = Window.checked(low, high)
        family.a, family.b = family._window.low, family._window.high
        family.vecentropy, family.generic_moment = family._entropy, family._munp
        return family

    def centred(self) -> Self:
        """Return this family on the turn centred on `loc`, the convention of SciPy's `vonmises`.

        The unit stays. The support moves with `loc`, so `cdf` starts half a turn below it, and
        quantiles and draws lie within half a turn of it. Calling `on` fixes the window again.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.vonmises.centred().ppf([0.025, 0.5, 0.975], 4, loc=3).round(2)
        array([1.92, 3.  , 4.08])
        """
        half = 0.5 * self._window.period
        family = self.on(-half, half)
        family._window.follows_loc = True
        return family

    @overload
    def freeze[Frozen: rv_circular_frozen](
        self: Freezes[Frozen], *args: float, **kwds: float
    ) -> Frozen: ...
    @overload
    def freeze(self, *args: ArrayLike, **kwds: ArrayLike) -> LawArray: ...
    def freeze(self, *args: ArrayLike, **kwds: ArrayLike) -> rv_circular_frozen:
        """Fix the parameters, as calling the family does.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.circcauchy.freeze(0.6, loc=3.0)
        circcauchy(xi=0.6, loc=3.0)
        """
        return self._frozen(self, *args, **kwds)

    if TYPE_CHECKING:  # Pyright would take an alias's type from SciPy's method.

        @overload
        def __call__[Frozen: rv_circular_frozen](
            self: Freezes[Frozen], *args: float, **kwds: float
        ) -> Frozen: ...
        @overload
        def __call__(self, *args: ArrayLike, **kwds: ArrayLike) -> LawArray: ...
        def __call__(self, *args: ArrayLike, **kwds: ArrayLike) -> rv_circular_frozen: ...

    else:
        __call__ = freeze

    @overload
    def wrap(self, x: float) -> np.float64: ...
    @overload
    def wrap(self, x: ArrayLike) -> Array: ...
    def wrap(self, x: ArrayLike) -> Floats:
        """Bring angles into this family's window.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.vonmises.on(0, 24).wrap([-1, 25])
        array([23.,  1.])
        """
        return apply(self._window.wrap, x)

    def support(self, *args: Any, **kwds: Any) -> tuple[Floats, Floats]:
        """Return the ends of the window, which `loc` moves only after `centred`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(*sc.vonmises.on(0, 360).support(2.0, loc=90))
        0.0 360.0
        """
        bound = self._bind(args, kwds)
        return bound.compute(lambda p: p.window.low), bound.compute(lambda p: p.window.high)

    @overload
    def pdf(self, x: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def pdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def pdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the density at any finite angle `x`, per unit of the window.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.circcauchy.on(0, 360).pdf([10, 370], 0.5).round(5)
        array([0.00786, 0.00786])
        """
        return self._bind(args, kwds).evaluate(Rotated.pdf, x)

    @overload
    def logpdf(self, x: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def logpdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def logpdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the log of the density, which stays finite where the density underflows.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.vonmises.logpdf(3, 2000).round(3))
        -3977.104
        """
        return self._bind(args, kwds).evaluate(Rotated.logpdf, x)

    @overload
    def cdf(self, x: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def cdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def cdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the integral of the density from the window's start to `x`.

        It is 0 and 1 at the window's ends, and gains 1 with each further turn. That is no
        probability, so an angle beyond the window brings a warning, as in `sf` and the logs.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.vonmises.on(0, 360).cdf([0, 180, 360], 2.0).round(9)
        array([0. , 0.5, 1. ])
        """
        return cumulative(self._bind(args, kwds), Rotated.cdf, x, self)

    @overload
    def logcdf(self, x: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def logcdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def logcdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the log of `cdf`, which stays finite where `cdf` underflows.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.wrapnorm.logcdf(-1, 0.01).round(3))
        -5005.524
        """
        return cumulative(self._bind(args, kwds), Rotated.logcdf, x, self)

    @overload
    def sf(self, x: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def sf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def sf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return 1 - `cdf`, computed directly so that a small value keeps its digits.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(f"{sc.vonmises.sf(2.5, 40):.4e}")
        5.8002e-33
        """
        return cumulative(self._bind(args, kwds), Rotated.sf, x, self)

    @overload
    def logsf(self, x: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def logsf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def logsf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the log of `sf`, which stays finite where `sf` underflows.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.wrapnorm.logsf(1, 0.01).round(3))
        -5005.524
        """
        return cumulative(self._bind(args, kwds), Rotated.logsf, x, self)

    @overload
    def prob(self, a: float, b: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def prob(self, a: ArrayLike, b: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def prob(self, a: ArrayLike, b: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the probability of the arc that runs upwards from `a` to `b`.

        If `b` is below `a`, the arc goes round through the seam. Equal ends give 0, and a `b`
        that is a turn or more above `a` gives 1.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.circcauchy.on(0, 360).prob(350, 20, 0.7, loc=8).round(4))
        0.4038
        """
        return self._bind(args, kwds).compute(Rotated.prob, a, b)

    @overload
    def ppf(self, q: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def ppf(self, q: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def ppf(self, q: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the angle in the window at which `cdf` is `q`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.wrapnorm.on(0, 360).ppf([0.25, 0.75], 10).round(2)
        array([  6.74, 353.26])
        """
        return self._bind(args, kwds).evaluate(Rotated.ppf, q)

    @overload
    def isf(self, q: float, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def isf(self, q: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def isf(self, q: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the angle in the window at which `sf` is `q`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.wrapnorm.isf(1e-100, 0.1).round(4))
        2.1273
        """
        return self._bind(args, kwds).evaluate(Rotated.isf, q)

    @overload
    def rvs(
        self, *args: float, loc: float = ..., scale: float = ..., random_state: Seed = ...
    ) -> np.float64: ...
    @overload
    def rvs(self, *args: Any, **kwds: Any) -> Array: ...
    def rvs(self, *args: Any, **kwds: Any) -> Floats:
        """Draw angles in the window.

        Parameters
        ----------
        *args, **kwds
            The shapes, `loc` and `scale`.
        size : int or tuple of int, optional
            The shape of the result. The default is the parameters' broadcast shape.
        random_state : int, Generator or RandomState, optional
            The source of randomness. The default is this object's `random_state`.

        Raises
        ------
        ValueError
            If a parameter is invalid.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.vonmises.on(0, 360).rvs(5.0, loc=355, size=1000, random_state=1)
        >>> bool(((0 <= x) & (x < 360)).all())
        True
        """
        seed = kwds.pop("random_state", None)
        rng = self._random_state if seed is None else check_random_state(seed)
        count = self.numargs + 2
        size = kwds.pop("size", None) if len(args) != count + 1 else args[count]
        args = args[:count] if len(args) == count + 1 else args
        bound = self._bind(args, kwds)
        if isinstance(bound, Batch):
            self._require_valid(bound.parameters)
            shapes, loc, scale, shape = self._parse_args_rvs(*bound.parameters, size=size)
            # SciPy has stripped leading axes of length 1, so they cannot outnumber those of `size`.
            stripped = [
                p if type(p) is float else q
                for p, q in zip(bound.parameters, (*shapes, loc, scale), strict=True)
            ]
            bound = Batch(self._law, self._window, stripped)
            return bound.compute(
                lambda p, slots: p.draw(rng, len(slots)), np.broadcast_to(0.0, shape)
            )
        if size is None:
            return np.float64(bound.draw(rng, None))
        result = np.empty(size)
        flat = result.reshape(-1)
        with np.errstate(all="ignore"):
            for start in range(0, flat.size, BLOCK):
                flat[start : start + BLOCK] = bound.draw(rng, min(BLOCK, flat.size - start))
        return result[()]

    def _require_valid(self, parameters: list[Real]) -> None:
        good = np.asarray(valid(self._law, self._window, parameters[:-2], *parameters[-2:]))
        if all_true(good):
            return
        names = [*self._shape_names, "loc", "scale"]
        values = [np.broadcast_to(value, good.shape)[~good][0] for value in parameters]
        declared = (p.in_unit(self._window.units_per_radian) for p in self._law.parameters)
        needs = [
            f"{n} in {p.domain}" for n, p in zip(names, declared, strict=False) if p.is_bounded
        ]
        needs += [self._law.constraint] * bool(self._law.constraint)
        given = map("{}={}".format, names, values, strict=True)
        raise ValueError(
            f"Domain error in arguments: {', '.join(given)}. "
            f"{self.name} needs {', '.join([*needs, 'a finite loc'])} and a positive, finite scale."
        )

    @overload
    def mean(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def mean(self, *args: Any, **kwds: Any) -> Array: ...
    def mean(self, *args: Any, **kwds: Any) -> Floats:
        """Return the mean direction, not wrapped: for a symmetric law, `loc` as it was given.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.wrapcauchy.mean(0.6, loc=0.1))
        0.1
        """
        return self._bind(args, kwds).compute(Rotated.mean)

    @overload
    def median(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def median(self, *args: Any, **kwds: Any) -> Array: ...
    def median(self, *args: Any, **kwds: Any) -> Floats:
        """Return the median on the turn centred on the mean direction; it is not ``ppf(0.5)``.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.vonmises.median(2.0, loc=3.0))
        3.0
        """
        return self._bind(args, kwds).compute(Rotated.median)

    @overload
    def mode(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def mode(self, *args: Any, **kwds: Any) -> Array: ...
    def mode(self, *args: Any, **kwds: Any) -> Floats:
        """Return the direction of highest density, on the turn centred on the mean direction.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.vonmises.mode(2.0, loc=3.0))
        3.0
        """
        return self._bind(args, kwds).compute(Rotated.mode)

    @overload
    def var(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def var(self, *args: Any, **kwds: Any) -> Array: ...
    def var(self, *args: Any, **kwds: Any) -> Floats:
        """Return the ordinary variance on the turn centred on the mean direction; see `circvar`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.wrapnorm.on(0, 360).var(10, loc=355).round(6))
        100.0
        """
        return self._bind(args, kwds).compute(Rotated.var)

    @overload
    def std(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def std(self, *args: Any, **kwds: Any) -> Array: ...
    def std(self, *args: Any, **kwds: Any) -> Floats:
        """Return the square root of `var`; see also `circstd`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.wrapnorm.on(0, 360).std(10, loc=355).round(6))
        10.0
        """
        return np.sqrt(self.var(*args, **kwds))

    def stats(self, *args: Any, **kwds: Any) -> Floats | tuple[Floats, ...]:
        """Return the mean, variance, skewness or excess kurtosis, on the centred turn.

        The keyword `moments` picks them by the letters "mvsk"; its default is "mv".

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(*(round(value, 6) for value in sc.wrapnorm.stats(0.1, loc=3, moments="mvs")))
        3.0 0.01 0.0
        """
        shapes, loc, scale, moments = self._parse_args_stats(*args, **kwds)
        bound = bind(self._law, self._window, shapes, loc, scale)
        values = [bound.compute(kernel) for letter, kernel in _STATS.items() if letter in moments]
        return values[0] if len(values) == 1 else tuple(values)

    def moment(self, order: int, *args: Any, **kwds: Any) -> Floats:
        """Return the raw moment of a whole order, on the turn centred on the mean direction.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.wrapnorm.moment(2, 0.1, loc=3).round(6))
        9.01
        """
        check_integers("order", order)
        if order < 0:
            raise ValueError(f"order must be at least 0, not {order}")
        return self._bind(args, kwds).compute(lambda rotated: rotated.moment(int(order)))

    def interval(self, confidence: ArrayLike, *args: Any, **kwds: Any) -> tuple[Floats, Floats]:
        """Return the arc with probability `confidence` and equal tails on the centred turn.

        Its ends are not wrapped, so the first is always the lower.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(*(end.round(1) for end in sc.wrapnorm.on(0, 360).interval(0.95, 10, loc=5)))
        -14.6 24.6
        """
        level = real(confidence, "confidence")
        if any_true((level < 0.0) | (level > 1.0)):
            raise ValueError(f"confidence must be between 0 and 1 inclusive, not {level}")
        bound = self._bind(args, kwds)
        low, high = (partial(Rotated.interval_end, upper=upper) for upper in (False, True))
        return bound.evaluate(low, level), bound.evaluate(high, level)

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
        """Return the expectation of a function of the angle, for scalar parameters.

        Parameters
        ----------
        func : callable, optional
            Takes one angle. The default is the angle itself.
        args, loc, scale
            The parameters.
        lb, ub : float, optional
            The range of integration, at most 1000 turns long. As for `prob`, it goes through the
            seam if `ub` is below `lb`. The defaults are half a turn below and above the mean
            direction, and a bound given alone must lie between those.
        conditional : bool, optional
            Whether to divide by the probability of that range.
        **kwds
            Options for `scipy.integrate.quad`. Jumps of `func` are found if they lie at least
            1/1440 of a turn apart; name closer ones in `points`, in the window's unit.

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> print(sc.circcauchy.expect(np.cos, (0.6,)).round(9))
        0.6
        """
        bound = self._bind(tuple(args), {"loc": loc, "scale": scale})
        if isinstance(bound, Rotated):
            return expectation(bound, func, lb, ub, conditional, kwds)
        if any(np.ndim(value) for value in bound.parameters):
            raise ValueError(
                f"expect takes scalar parameters, not {bound.parameters}; loop over them"
            )
        return np.float64(NAN)

    @overload
    def entropy(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def entropy(self, *args: Any, **kwds: Any) -> Array: ...
    def entropy(self, *args: Any, **kwds: Any) -> Floats:
        """Return the differential entropy, for a density per unit of the window.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.vonmises.entropy([5, 1000]).round(4)
        array([ 0.6756, -2.0347])
        """
        return self._bind(args, kwds).compute(Rotated.entropy)

    @overload
    def trig_moment(self, p: float, *args: float, **kwds: float) -> np.complex128: ...
    @overload
    def trig_moment(self, p: ArrayLike, *args: Any, **kwds: Any) -> NDArray[np.complex128]: ...
    def trig_moment(self, p: ArrayLike, *args: Any, **kwds: Any) -> Complexes:
        """Return the complex moment E exp(i p angle), for whole p, with the angle in radians.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(abs(sc.circcauchy.trig_moment([-2, 1], 0.5, loc=1.0)).round(9))
        [0.25 0.5 ]
        """
        check_integers("p", p)
        bound, order = self._bind(args, kwds), real(p, "p")
        if type(order) is float:  # Not spread over array parameters, so that its phase comes once.
            return bound.compute(lambda rotated: rotated.trig_moment(order), dtype=np.complex128)
        return bound.compute(Rotated.trig_moment, order, dtype=np.complex128)

    @overload
    def mean_resultant_length(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def mean_resultant_length(self, *args: Any, **kwds: Any) -> Array: ...
    def mean_resultant_length(self, *args: Any, **kwds: Any) -> Floats:
        """Return R, the length of the first trigonometric moment: 0 if uniform, 1 for a point.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.vonmises.mean_resultant_length(4).round(4))
        0.8635
        """
        return self._bind(args, kwds).compute(Rotated.mean_resultant_length)

    @overload
    def circvar(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def circvar(self, *args: Any, **kwds: Any) -> Array: ...
    def circvar(self, *args: Any, **kwds: Any) -> Floats:
        """Return the circular variance, 1 - R, which has no unit.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(f"{sc.vonmises.circvar(1e20):.3e}")
        5.000e-21
        """
        return self._bind(args, kwds).compute(Rotated.circvar)

    @overload
    def circstd(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def circstd(self, *args: Any, **kwds: Any) -> Array: ...
    def circstd(self, *args: Any, **kwds: Any) -> Floats:
        """Return the circular standard deviation, sqrt(-2 log R) radians, in the window's unit.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.vonmises.on(0, 360).circstd(4).round(2))
        31.04
        """
        return self._bind(args, kwds).compute(Rotated.circstd)

    @overload
    def circskew(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def circskew(self, *args: Any, **kwds: Any) -> Array: ...
    def circskew(self, *args: Any, **kwds: Any) -> Floats:
        """Return Mardia's skewness, E sin 2(angle - mean direction) / (1 - R)**1.5.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.kato_jones.circskew(0.5, 0.4, 1.0).round(4))
        0.476
        """
        return self._bind(args, kwds).compute(Rotated.circskew)

    @overload
    def circkurtosis(self, *args: float, **kwds: float) -> np.float64: ...
    @overload
    def circkurtosis(self, *args: Any, **kwds: Any) -> Array: ...
    def circkurtosis(self, *args: Any, **kwds: Any) -> Floats:
        """Return Mardia's kurtosis, (E cos 2(angle - mean direction) - R**4) / (1 - R)**2.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.circcauchy.circkurtosis(0.5).round(4))
        0.75
        """
        return self._bind(args, kwds).compute(Rotated.circkurtosis)

    def nnlf(self, theta: ArrayLike, x: Angles) -> float | Array:
        """Return minus the log-likelihood of `x`, or infinity if it is undefined.

        `theta` holds the shapes, `loc` and `scale`, as `fit` returns them.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.vonmises.nnlf((2.0, 3.0, 1.0), [2.9, -3.1]).round(4))
        1.3672
        """
        loc, scale, shapes = self._unpack_loc_scale(theta)
        bound = self._bind(shapes, {"loc": loc, "scale": scale})
        if isinstance(x, CensoredData):
            return self._censored_nnlf(bound, x) if isinstance(bound, Rotated) else INF
        logs = np.atleast_1d(bound.evaluate(Rotated.logpdf, x))
        if isinstance(x, np.ma.MaskedArray):
            logs = np.where(np.ma.getmaskarray(x), 0.0, logs)
        total = -np.sum(logs, axis=0)
        return np.where(np.isnan(total), INF, total)[()]

    _penalized_nnlf = nnlf

    @overload
    def fit(self, data: ArrayLike, *args: Any, axis: Size, **kwds: Any) -> tuple[Array, ...]: ...
    @overload
    def fit(
        self,
        data: Angles,
        *args: Any,
        method: FitMethod = "MLE",
        weights: OptionalArray = None,
        axis: None = None,
        nan_policy: NanPolicy = "raise",
        **kwds: Any,
    ) -> tuple[np.float64, ...]: ...
    def fit(
        self,
        data: Angles,
        *args: Any,
        method: FitMethod = "MLE",
        weights: OptionalArray = None,
        axis: Axis = None,
        nan_policy: NanPolicy = "raise",
        **kwds: Any,
    ) -> tuple[float | Array, ...]:
        """Estimate the shapes and `loc`, at the global maximum of the likelihood.

        Parameters
        ----------
        data : array_like or scipy.stats.CensoredData
            Angles in the window's unit, in any turn. Masked values are left out. Write an
            interval across the seam with its ends in order, as in (350, 380).
        method : {"MLE", "MM"}, optional
            Maximum likelihood, or matching the first trigonometric moments.
        weights : array_like, optional
            Weights or counts, with the shape of `data` or one for each position along `axis`.
        axis : int or tuple of int, optional
            Fit each slice along this axis. The default fits all the data as one sample.
        nan_policy : {"raise", "omit", "propagate"}, optional
            Whether NaN is an error, is left out, or makes the estimate NaN.
        f0, f<shape>, fix_<shape>, floc : float, optional
            Hold a parameter at this value, which is returned as it was given.
        fscale : float, optional
            The change of unit, 1 by default. It is never estimated.
        *args, loc, scale : float, optional
            Guesses, from which a search climbs as well as from its own starts.
        optimizer : callable or str, optional
            Replaces the search's climbs, as in SciPy, from the guesses or else the best start.
            A fit that needs no search has no use for it, or for guesses.

        Returns
        -------
        tuple
            The shapes, `loc` (in the window) and `scale`; arrays if there is an `axis`.

        Raises
        ------
        scipy.stats.FitError
            If no estimate exists. With `axis`, such slices are NaN, with one warning.
        ValueError
            For empty or infinite data, NaN under the default policy, or unusable weights.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> xi, loc, scale = sc.circcauchy.on(0, 360).fit([350, 355, 358, 5, 60])
        >>> print(xi.round(4), loc.round(2))
        0.9139 356.61
        """
        check_choice("method", str(method).upper(), ("MLE", "MM"))
        by_moments = method.upper() == "MM"
        if by_moments and isinstance(data, CensoredData) and data.num_censored():
            raise ValueError("method='MM' cannot fit censored data; use method='MLE'")
        if self._window.follows_loc and isinstance(data, CensoredData):
            _, left, right, _ = censored_parts(data)
            if left.size or right.size:
                raise ValueError(
                    "one-sided values run to the window's end, which centred() leaves unknown; "
                    "give both ends of each interval, or fix the window with .on(low, high)"
                )
        shapes, loc, scale = fixed_parameters(self._shape_names, args, kwds)
        scale = 1.0 if scale is None else scale
        if any(value is not None for value in (*shapes, loc)) or scale != 1.0:
            self._require_valid_fixed(shapes, loc or 0.0, scale)
        window = self._window if scale == 1.0 else self._window.scaled(scale)
        observations = Observations(data, window, weights, axis, nan_policy)
        observations.screen(stacklevel=2)

        steering = search_options(len(shapes), args, kwds)
        fitter = Fitter(self._law, self._window, by_moments, shapes, loc, *steering)
        if axis is None:
            return *fitter.fit_one(observations), scale
        estimates, causes = fitter.fit_rows(observations)
        warn_of_failures(causes, stacklevel=2)
        estimates = np.vstack([estimates, np.full(causes.size, scale)])
        return tuple(row.reshape(observations.shape)[()] for row in estimates)

    def _specify(self, dim: int, *args: Any, **options: Any) -> CircleSpecification:
        return CircleSpecification.of_family(self, *args, **options)

    def _require_valid_fixed(self, shapes: list[float | None], loc: float, scale: float) -> None:
        if None not in shapes:
            self._require_valid([*shapes, loc, scale])
        elif not (abs(loc) < INF and 0.0 < scale < INF):
            raise ValueError(f"floc={loc} must be finite, and fscale={scale} positive and finite")

    def fit_loc_scale(self, data: ArrayLike, *args: Any) -> tuple[float, float]:
        """Return the data's mean direction, and a scale of 1, whatever the shapes in `args`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> loc, scale = sc.vonmises.on(0, 360).fit_loc_scale([350, 20], 2.0)
        >>> print(loc.round(6), scale)
        5.0 1.0
        """
        window = self._window
        observations = Observations(data, window)
        observations.screen(stacklevel=2)
        if not observations.counts[0]:
            raise ValueError(f"{NO_ANGLE}; pass at least one angle")
        direction = observations.sample(0).resultant().direction
        loc: float = window.wrap(window.from_radians(direction))
        return np.float64(loc), 1.0


class numerical_gen(rv_circular):
    """The rotations of one law that is computed numerically, such as a sum or a wrapped law."""


_SINGLE, _INDEXED = numerical_gen(), numerical_gen(shapes="index")
