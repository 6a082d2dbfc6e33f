"""The base class of distributions on the torus: shapes, windows, units and blocks, once."""

import copy
import itertools
import math
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from .._circle.algebra.mobius import Mobius
from .._core.blocks import BLOCK, FLOAT
from .._core.checks import check_choice, check_integers, in_order_of, real
from .._core.data.dataset import Data
from .._core.elementwise import INF, NAN, TAU, Real, any_true, minimum, patch, where
from .._core.hints import AnyLaw, Array, Complexes, Correlation, Floats, Given, Seed
from .._core.likelihood import Likelihood
from .._core.scipy_private import check_random_state
from .._core.specification import Residuals, Specification
from .._core.storage import remembered
from .._core.window import CENTRED, Window
from . import rosenblatt
from .correlation import METHODS, PairMoments
from .expectation import Expectations
from .mobius import ImageFormulas, checked_maps
from .numerical.cells import LogDensity
from .numerical.defaults import Formulas, MarginalFormulas
from .regions import Regions
from .specification import FixedLaw
from .storage import StoredLaw


def _by_columns(formula: Callable[..., Real], points: Real, window: Window = CENTRED) -> Real:
    """Apply a formula to the components: floats for one finite point, and otherwise blocks.

    They are converted from the window's unit to radians. The default converts nothing.
    """
    if points.ndim == 1:
        values = points.tolist() if points.dtype is FLOAT else list(map(float, points))
        if -INF < sum(values) < INF:
            return np.float64(
                formula(*(values if window.in_radians else map(window.centred, values)))
            )
    rows = points if points.ndim == 2 else points.reshape(-1, points.shape[-1])
    if 0 < len(rows) <= BLOCK:
        result = _on_block(formula, rows, window)
    else:
        result = np.empty(len(rows))
        for start in range(0, len(rows), BLOCK):
            result[start : start + BLOCK] = _on_block(formula, rows[start : start + BLOCK], window)
    return result if points.ndim == 2 else result.reshape(points.shape[:-1])[()]


@np.errstate(all="ignore")
def _on_block(formula: Callable[..., Real], rows: Real, window: Window) -> Real:
    block = window.periodic(rows.astype(float, copy=False)).T
    return formula(*[block[index] for index in range(len(block))])


class Seeded:
    """An object with SciPy's `random_state` attribute."""

    _random_state: Any = None

    @property
    def random_state(self) -> Any:
        """The source of draws when `rvs` is given none. Set it to a seed or a generator."""
        return check_random_state(self._random_state)

    @random_state.setter
    def random_state(self, seed: Any) -> None:
        self._random_state = None if seed is None else check_random_state(seed)


class rv_torus_frozen(StoredLaw, Regions, Expectations, Seeded, Formulas):
    """A distribution on the torus with its parameters fixed, as made by calling a family.

    Points have their components on the last axis, and indices start at 0. Angles, densities and
    results are in the unit of the window. The parameters are attributes.

    Attributes
    ----------
    dim : int
        The number of components.
    names : tuple of str or None
        The components' names, from `named`, or from the table that `estimate` was given.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> winds = sc.kato_pewsey.on(0, 360)((350, 20), (0.5, 0.6), 0.7)
    >>> isinstance(winds, sc.rv_torus_frozen), winds.dim
    (True, 2)
    >>> winds.marginal(1).mean_resultant_length().item()
    0.6
    """

    names: tuple[str, ...] | None = None
    _parameters: tuple[str, ...] = ()
    _home: Window
    _window: Window
    # How many boxes one call may ask for. Families that integrate numerically lower it.
    _box_limit: float = INF
    # Whether every marginal is uniform.
    _is_copula = False

    def _of_density(self, name: str, dim: int, log_density: LogDensity, kept: Any = ()) -> Any:
        law = _Marginal(self, kept) if kept else _Derived()
        law._name, law.dim, law.function = name, dim, log_density
        return law

    def _correlation(self, method: str, first: int, second: int) -> float:
        def moment(orders: tuple[int, int]) -> complex:
            every = [0] * self.dim
            every[first], every[second] = orders
            return self._moment(tuple(every))

        return PairMoments.from_trig_moments(moment).correlation(method)

    # What inference needs.

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._parameters}

    def _with_arguments(self, *values: Any) -> Self:
        return self._sharing_names(type(self)(self._window, *values), range(self.dim))  # type: ignore[call-arg]

    def _windows(self) -> tuple[Window | None, ...]:
        return (self._window,) * self.dim

    def _supports(self) -> list[tuple[float, float]]:
        return [self._window.ends] * self.dim

    def _specify(self, dim: int, *args: Any, **options: Any) -> Specification:
        return FixedLaw(self, *args, **options)

    def _factors(self) -> Sequence[tuple[Sequence[int], tuple[int, ...]]]:
        """Return the components of each factor of the density, and its path in the `Layout`."""
        return [(range(self.dim), ())]

    def _likelihood(self, data: Data) -> Likelihood:
        return Likelihood(data)

    def _residuals(self, data: Data, rng: np.random.Generator) -> Residuals:
        return rosenblatt.residuals(self, data, rng)

    def _uniform_turns(self, rows: Real) -> list[Real]:
        """Return functions of the rows that are uniform, modulo 1, if the law is true."""
        return (rosenblatt.given_the_rest if self.dim > 3 else rosenblatt.in_sequence)(self, rows)

    def __repr__(self) -> str:
        window = "" if self._window.ends == self._home.ends else f".on{self._window!r}"
        values = (getattr(self, name) for name in self._parameters)
        shown = (value.tolist() if isinstance(value, np.ndarray) else value for value in values)
        named = map("{}={!r}".format, self._parameters, shown, strict=True)
        return f"{self._name}{window}({', '.join(named)})"

    def on(self, low: float, high: float) -> Self:
        """Return the same law in the window [low, high), with its angles in that unit.

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> sc.kato_pewsey((np.pi / 2, np.pi), (0.5, 0.5), 0.3).on(0, 24).mu.round(9)
        array([ 6., 12.])
        """
        other = copy.copy(self)
        other._window = Window.checked(low, high)
        return other

    def named(self, names: Iterable[str]) -> Self:
        """Return the same law with names, which `marginal` and `conditional` take for indices.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55).named(["phi", "psi"]).marginal("psi")
        circcauchy(xi=0.6, loc=-2.0)
        """
        other = copy.copy(self)
        other.names = (names,) if isinstance(names, str) else tuple(map(str, names))
        if len(other.names) != self.dim:
            raise ValueError(f"names must name all {self.dim} components, unlike {other.names}")
        return other

    def _sharing_names(self, law: Any, kept: Sequence[int]) -> Any:
        """Name the components of another law after some of this one's."""
        has_names = self.names and isinstance(law, rv_torus_frozen)
        return law.named(self.names[j] for j in kept) if has_names else law  # type: ignore[index]

    def _points(self, x: ArrayLike, name: str = "x") -> Real:
        points = in_order_of(self.names, x, name)
        if not points.ndim or points.shape[-1] != self.dim:
            raise ValueError(
                f"{name} must have {self.dim} components on its last axis, but has shape "
                f"{points.shape}; stack the components as columns"
            )
        return points

    def _evaluate(self, formula: Callable[..., Real], x: ArrayLike) -> Real:
        return _by_columns(formula, self._points(x), self._window)

    @overload
    def pdf(self, x: Sequence[float]) -> np.float64: ...
    @overload
    def pdf(self, x: ArrayLike) -> Array: ...
    def pdf(self, x: ArrayLike) -> Floats:
        """Return the density at points of any turn, per unit of the window on each axis.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55).pdf([[1, -1], [0.4, -2]]).round(4)
        array([0.0257, 0.6481])
        """
        density = self._evaluate(self._density, x)
        if not self._window.in_radians:
            density *= self._window.radians_per_unit**self.dim
        return density

    @overload
    def logpdf(self, x: Sequence[float]) -> np.float64: ...
    @overload
    def logpdf(self, x: ArrayLike) -> Array: ...
    def logpdf(self, x: ArrayLike) -> Floats:
        """Return the log of the density.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55).logpdf([1, -1]).round(4))
        -3.6609
        """
        log_density = self._evaluate(self._log_density, x)
        if not self._window.in_radians:
            log_density += self.dim * math.log(self._window.radians_per_unit)
        return log_density

    @np.errstate(all="ignore")
    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Array:
        """Draw independent points in the window, as an array of shape ``(*size, dim)``.

        `random_state` is a seed, a `Generator` or a `RandomState`. The default is the attribute.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey((0, 0), (0.3, 0.6), 0.5).rvs(size=5, random_state=1).shape
        (5, 2)
        """
        rng = self.random_state if random_state is None else check_random_state(random_state)
        if size is None:
            return self._in_window(self._draw(rng, None))
        result = np.empty((*size, self.dim) if np.iterable(size) else (size, self.dim))
        rows = result.reshape(-1, self.dim)
        self._check_draws(len(rows))
        for start in range(0, len(rows), BLOCK):
            block = rows[start : start + BLOCK]
            for index, column in enumerate(self._draw(rng, len(block))):
                block[:, index] = self._place(index, column)
        return result

    def _place(self, index: int, angles: Real) -> Real:
        """Convert values of one component from radians to the user's window."""
        return self._window.wrap(self._window.from_radians(angles))

    def _check_draws(self, count: int) -> None:
        """Raise if so many draws would take too long."""
        return

    def _boxes(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        """Return the probabilities of boxes in the user's unit, whose sides may be empty."""
        window, corner, sides = self._window, [], []
        empty, whole, check = False, True, 0.0
        for low, side in zip(start, width, strict=True):
            turn = side >= window.period
            corner.append(window.centred(where(turn, 0.0, low)))
            sides.append(where(turn, TAU, window.to_radians(side)))
            empty, whole, check = empty | (side == 0.0), whole & turn, check + corner[-1] + side
        known = check == check
        proper = known > (empty | whole)  # "And not", for plain booleans and arrays alike.
        return patch(where(known, 1.0 * whole, NAN), proper, self._box_of_columns, *corner, *sides)

    def _box_of_columns(self, *columns: Real) -> Real:
        return self._box(columns[: self.dim], columns[self.dim :])

    def _over_boxes(self, formula: Callable[..., Real], points: Real) -> Real:
        if points.ndim > 1 and (count := math.prod(points.shape[:-1])) > self._box_limit:
            raise ValueError(
                f"{self._name} integrates each probability numerically, and one call is limited "
                f"to {self._box_limit:,} of them, not {count:,}; count draws from rvs instead"
            )
        return _by_columns(formula, points)

    @overload
    def prob(self, lower: Sequence[float], upper: Sequence[float]) -> np.float64: ...
    @overload
    def prob(self, lower: ArrayLike, upper: ArrayLike) -> Array: ...
    @np.errstate(all="ignore")
    def prob(self, lower: ArrayLike, upper: ArrayLike) -> Floats:
        """Return the probability of the box whose sides run upwards from `lower` to `upper`.

        A side whose upper end is below its lower goes round through the seam. One that is a turn
        or longer is the whole circle.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> winds = sc.kato_pewsey.on(0, 360)((350, 20), (0.5, 0.6), 0.7)
        >>> print(winds.prob([315, 0], [45, 360]).round(4))
        0.5599
        """
        ends: Any = self._points(lower, "lower"), self._points(upper, "upper")
        if ends[0].shape != ends[1].shape:
            ends = np.broadcast_arrays(*ends)
        return self._over_boxes(self._between, np.concatenate(ends, axis=-1))

    def _between(self, *ends: Real) -> Real:
        lower, period = ends[: self.dim], self._window.period
        spans = map(operator.sub, ends[self.dim :], lower, strict=True)
        return self._boxes(lower, [where(span >= period, period, span % period) for span in spans])

    @overload
    def cdf(self, x: Sequence[float]) -> np.float64: ...
    @overload
    def cdf(self, x: ArrayLike) -> Array: ...
    @np.errstate(all="ignore")
    def cdf(self, x: ArrayLike) -> Floats:
        """Return the integral of the density from the window's start to `x`, on every axis.

        As on the circle, it goes on growing beyond the window's end, with a warning.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.kato_pewsey((0, 0), (0.5, 0.5), 0.0).cdf([0, 0]).round(9))
        0.25
        """
        points = self._points(x)
        self._warn_of_strays(points)
        return self._over_boxes(self._cumulative, points)

    def _warn_of_strays(self, points: Real) -> None:
        for j, window in enumerate(self._windows()):
            if not isinstance(window, Window) or window.follows_loc:
                continue
            if (strays := points[..., j][window.excludes(points[..., j])]).size:
                warnings.warn(
                    f"{strays[0]:g} lies outside the window [{window.low:g}, {window.high:g}] of "
                    f"{self._name}, where cdf counts whole turns and is not a probability. Give "
                    "the law the data's window with .on(low, high), or wrap the angles; "
                    "prob(lower, upper) gives the probability of any box",
                    RuntimeWarning,
                    stacklevel=4,
                )
                return

    def _cumulative(self, *columns: Real) -> Real:
        low = self._window.low
        return self._integral([low] * self.dim, [x - low for x in columns])

    def _integral(self, start: Sequence[Real], span: Sequence[Real]) -> Real:
        """Integrate the density over sides of any signed length."""
        period, sign, corner, choices = self._window.period, 1.0, [], []
        for low, length in zip(start, span, strict=True):
            sign = where(length < 0.0, -sign, sign)
            corner.append(low + minimum(length, 0.0))
            turns, rest = divmod(abs(length), period)
            # Whole turns on some axes multiply the probability of the rest on the others.
            parts = [(1.0, rest)] if any_true(rest != 0.0) else []
            if any_true(turns > 0.0):
                parts.append((turns, period * (turns > 0.0)))
            choices.append(parts or [(1.0, rest)])
        total = 0.0
        for choice in itertools.product(*choices):
            counts, sides = zip(*choice, strict=True)
            total += math.prod(counts) * self._boxes(corner, sides)
        return sign * total + 0.0

    def _index(self, key: Any) -> int:
        if not isinstance(key, str):
            return operator.index(key)
        if self.names is None:
            raise ValueError(
                f"this law has no names, so none is {key!r}; use indices, call named(), or pass "
                "a DataFrame to estimate"
            )
        if self.names.count(key) != 1:
            raise ValueError(f"{key!r} must name exactly one of the components {list(self.names)}")
        return self.names.index(key)

    def _indices(self, indices: Any, name: str) -> tuple[int, ...]:
        try:
            chosen = tuple(map(self._index, np.atleast_1d(np.array(indices, dtype=object))))
        except TypeError:
            chosen = ()
        if not chosen or len(set(chosen)) < len(chosen) or not set(chosen) <= set(range(self.dim)):
            raise ValueError(
                f"{name} must name distinct components by their indices, from 0 to "
                f"{self.dim - 1}, not {indices}"
            )
        return chosen

    def _in_own_window(self, law: Any) -> Any:
        """Bring a marginal or a conditional into this law's window."""
        return law.on(*self._window.ends)

    def _derived(self, law: Any, kept: Sequence[int]) -> Any:
        law = self._sharing_names(self._in_own_window(law), kept)
        if self._random_state is not None:
            law = copy.deepcopy(law)  # It may be cached, or the user's own.
            law.random_state = self._random_state
        return law

    @remembered
    def marginal(self, dimensions: int | str | Sequence[int | str]) -> AnyLaw:
        """Return the frozen law of some components, in the order given.

        Each is an index or one of `names`. One component gives a law on the circle.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55).marginal(1)
        circcauchy(xi=0.6, loc=-2.0)
        """
        kept = self._indices(dimensions, "dimensions")
        is_whole = kept == tuple(range(self.dim))
        return cast("AnyLaw", self if is_whole else self._derived(self._marginal(kept), kept))

    @remembered
    def conditional(self, given: Given) -> AnyLaw:
        """Return the frozen law of the other components, given ``{index or name: value, ...}``.

        If one component is left, the values may be arrays, which give one law with array
        parameters. To leave components out altogether, take a `marginal` first.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> winds = sc.kato_pewsey.on(0, 360)((350, 20), (0.5, 0.6), 0.7)
        >>> winds.conditional({0: [350, 80]}).mean().round(1)
        array([20. , 83.8])
        """
        if not isinstance(given, Mapping):
            raise TypeError(f"given must be a dict such as {{0: 1.5}}, not {given!r}")
        indices = self._indices(list(given), "the keys of given")
        if len(indices) == self.dim:
            raise ValueError(f"all {self.dim} components are given; leave at least one free")
        values = [real(value, "the given values") for value in given.values()]
        if not all(np.isfinite(value).all() for value in values):
            raise ValueError(f"the given values must be finite, not {dict(given)}")
        if any(type(value) is not float for value in values):
            if len(indices) < self.dim - 1:
                raise ValueError(
                    f"arrays of given values need exactly one free component, but "
                    f"{self.dim - len(indices)} are free; loop over them, or take a marginal first"
                )
            values = [value.astype(float) for value in np.broadcast_arrays(*values)]
        with np.errstate(all="ignore"):
            angles = dict(zip(indices, map(self._window.periodic, values), strict=True))
            free = [j for j in range(self.dim) if j not in angles]
            return self._derived(self._conditional(angles), free)

    @remembered
    def transform(self, maps: Mobius | Sequence[Mobius | None]) -> rv_torus_frozen:
        """Return the law of the angles' images under one Möbius map each, in the same window.

        One map serves for every angle, and None leaves a component as it is.

        Examples
        --------
        Kato and Pewsey's law is the image of the copula BC(rho).

        >>> import scipy_circular as sc
        >>> copula = sc.wehrly_johnson_copula(sc.circcauchy(0.55))
        >>> law = copula.transform([sc.Mobius(0.4, beta=0.3), sc.Mobius(-2, beta=0.6)])
        >>> same = sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55)
        >>> print(law.pdf([1, -1]).round(6), same.pdf([1, -1]).round(6))
        0.025708 0.025708
        """
        return self._derived(self._image(checked_maps(maps, self._windows())), range(self.dim))

    def _image(self, maps: Sequence[Any]) -> Any:
        """Return the law after maps of radians, in any window."""
        return _Image(self, maps)

    @np.errstate(under="ignore")
    def trig_moment(self, p: ArrayLike) -> Complexes:
        """Return E exp(i p . angles), for whole orders `p` and the angles in radians.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey((0, 0), (0, 0), 0.5).trig_moment([[1, -1], [2, -2], [1, 1]]).real
        array([0.5 , 0.25, 0.  ])
        """
        orders = self._points(p, "p")
        if orders.dtype.kind == "f":
            check_integers("p", orders)
        values = [self._moment((*map(int, row),)) for row in orders.reshape(-1, self.dim).tolist()]
        return np.array(values, dtype=complex).reshape(orders.shape[:-1])[()]

    def corr(self, method: Correlation = "fisher-lee") -> Floats:
        """Return the correlation of two components, or the matrix of them for more than two.

        Parameters
        ----------
        method : {"fisher-lee", "jupp-mardia", "johnson-wehrly", "jammalamadaka-sarma"}
            The first and last have a sign. Johnson-Wehrly's is the largest canonical correlation
            of the (cos, sin) vectors, and Jupp-Mardia's the sum of the squares, from 0 to 2.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55).corr().round(4))
        0.2738
        """
        check_choice("method", method, METHODS)
        if self.dim == 2:
            return np.float64(self._correlation(method, 0, 1))
        matrix = np.diag(self._feature_counts() if method == "jupp-mardia" else np.ones(self.dim))
        for j, k in itertools.combinations(range(self.dim), 2):
            matrix[j, k] = matrix[k, j] = self._correlation(method, j, k)
        return matrix

    def _feature_counts(self) -> Real:
        return np.full(self.dim, 2.0)

    def _in_window(self, point: Sequence[float]) -> Real:
        return np.array([self._place(j, float(value)) for j, value in enumerate(point)])

    def mode(self) -> Array:
        """Return a point of highest density, in the window.

        A copula is unchanged by a common rotation, so its mode is given with the first angle 0.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55).mode()
        array([ 0.4, -2. ])
        """
        return self._in_window(self._mode())

    def entropy(self) -> np.float64:
        """Return the differential entropy, for a density per unit of the window.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.kato_pewsey((0.4, -2), (0.3, 0.6), 0.55).entropy().round(4))
        2.7749
        """
        return np.float64(self._entropy() + self.dim * math.log(self._window.units_per_radian))


class _Derived(rv_torus_frozen):
    """A numerical conditional or marginal of several angles."""

    _home = _window = CENTRED
    function: LogDensity

    def __repr__(self) -> str:
        return f"<{self._name}, of {self.dim} angles in {self._window!r}>"

    @np.errstate(all="ignore")
    def _log_density(self, *columns: Real) -> Real:
        logs = self.function(*map(np.ravel, columns))
        return logs if np.ndim(columns[0]) else logs.item()


class _Marginal(MarginalFormulas, _Derived):
    pass


class _Image(ImageFormulas, rv_torus_frozen):
    _home = _window = CENTRED

    def __repr__(self) -> str:
        return f"<the image of {self._source!r} under {list(self._maps)}, in {self._window!r}>"
