"""A family of distributions on the torus: the object that is called, and that fits."""

import copy
from collections.abc import Sequence
from typing import Any, Self, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from .._core.elementwise import Real
from .._core.hints import AnyLaw, Array, Complexes, Correlation, Floats, Freezes, Given, Seed
from .._core.parameters import Parameter
from .._core.window import Window
from .base import Seeded
from .fitting import Rows
from .specification import TorusSpecification
from .storage import StoredFamily
from .user_family import UserLaws


class rv_torus(StoredFamily, Seeded):
    """A family of distributions on the torus, in the manner of `scipy.stats.vonmises_fisher`.

    Calling it with its parameters, and an optional `seed`, gives an `rv_torus_frozen`. Its methods
    are the frozen law's, with the parameters after the other arguments. Invalid parameters raise
    `ValueError`. ``family(*family.fit(x))`` is the fitted law.

    To add a family, subclass this with `dim`, `parameters`, and ``_logpdf(self, x, *parameters)``
    or `_pdf`. There `x` has shape (n, dim), angles are radians in [-pi, pi], each parameter is a
    float, and the density is normalised. Every other method is then computed numerically.
    Optional are ``_argcheck(*parameters)``, for joint constraints; ``_fitstart(x)``, which returns
    one start or a list of them; and ``_rvs(*parameters, size, random_state)``.

    Parameters
    ----------
    seed : int, Generator or RandomState, optional
        The source of draws.
    name : str, optional
        What results call a new family. The default is its class's name.

    Attributes
    ----------
    dim : int
        A new family's number of angles.
    parameters : dict
        Its parameters in order, each with its kind: "direction", in the window's unit; "length",
        in [0, 1); "concentration", from 0 up; "correlation", in (-1, 1); "positive"; "real"; or
        closed bounds ``(low, high)``.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> isinstance(sc.kato_pewsey, sc.rv_torus)
    True
    >>> print(sc.kato_pewsey.pdf([1, -1], (0.4, -2), (0.3, 0.6), rho=0.55).round(4))
    0.0257
    >>> import numpy as np
    >>> class lagged(sc.rv_torus):
    ...     dim, parameters = 2, {"lag": "direction", "strength": (0, 1)}
    ...     def _pdf(self, x, lag, strength):
    ...         return (1 + strength * np.cos(x[:, 1] - x[:, 0] - lag)) / (2 * np.pi) ** 2
    >>> print(lagged()(lag=1.0, strength=0.8).corr().round(9))
    0.16
    """

    _frozen: Any
    _specification = TorusSpecification
    _is_copula = False
    # Whether, as a copula, its own parameters cover every sign and offset of a joint law.
    _sets_lags = False

    def __init__(self, seed: Seed = None, *, name: str | None = None) -> None:
        if not hasattr(self, "_frozen"):
            self._frozen = UserLaws(self, name or type(self).__name__)
        self.name: str = self._frozen._name
        self._window: Window = self._frozen._home
        self.random_state = seed

    _set_up = __init__

    def __repr__(self) -> str:
        at_home = self._window.ends == self._frozen._home.ends
        return self.name if at_home else f"{self.name}.on{self._window!r}"

    def __call__[Frozen](
        self: Freezes[Frozen], *args: Any, seed: Seed = None, **kwds: Any
    ) -> Frozen:
        """Fix the parameters."""
        family = cast("rv_torus", self)
        frozen = family._frozen(family._window, *args, **kwds)
        if seed is not None or family._random_state is not None:
            frozen.random_state = family._random_state if seed is None else seed
        return frozen

    def on(self, low: float, high: float) -> Self:
        """Return this family in the window [low, high), whose length sets the unit.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey.on(0, 360)
        kato_pewsey.on(0, 360)
        """
        family = copy.copy(self)
        family._window = Window.checked(low, high)
        return family

    def _specify(self, dim: int, *args: Any, **options: Any) -> TorusSpecification:
        return self._specification(self, dim, *args, **options)

    def _estimated(self, law: Any, **options: Any) -> list[Parameter]:
        """Declare the numbers of a fitted law that `fit` estimates, given its options."""
        return [p.in_unit(self._window.units_per_radian) for p in self._frozen.free(options)]

    def fit(self, data: ArrayLike, *args: Any, **kwds: Any) -> tuple[Any, ...]:
        """Estimate the parameters by maximum likelihood.

        The library's families have faster methods, and options, of their own. This one scores 256
        trial points and climbs from the best 8.

        Parameters
        ----------
        data : array_like, shape (n, dim)
            Angles in the window's unit, in any turn.
        start : sequence of float, optional
            Climb from these parameters alone.
        weights, nan_policy
            As for `kato_pewsey.fit`.
        **fixed
            ``fkappa=2`` holds a parameter called `kappa` at 2.

        Returns
        -------
        tuple of float

        Raises
        ------
        scipy.stats.FitError
            If the climb ends at an open bound, or closes in on ties.

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> class lagged(sc.rv_torus):
        ...     dim, parameters = 2, {"lag": "direction", "strength": (0, 1)}
        ...     def _pdf(self, x, lag, strength):
        ...         return (1 + strength * np.cos(x[:, 1] - x[:, 0] - lag)) / (2 * np.pi) ** 2
        >>> x = lagged()(1.0, 0.8).rvs(size=20000, random_state=1)
        >>> np.round(lagged().fit(x), 1)
        array([1. , 0.8])
        """
        return self._frozen.fit(self._window, data, *args, **kwds)

    def _fit_aligned(self, rows: Rows, **options: Any) -> tuple[Any, Real, Real]:
        """Fit a copula to ``signs * angles - offsets``, and return it with the best of both."""
        raise ValueError(
            f"{self.name} is not a copula; use wehrly_johnson_copula, trivariate_copula or "
            "torus_copula"
        )

    @overload
    def pdf(self, x: Sequence[float], *args: Any, **kwds: Any) -> np.float64: ...
    @overload
    def pdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def pdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the density; see `rv_torus_frozen.pdf`."""
        return self(*args, **kwds).pdf(x)

    @overload
    def logpdf(self, x: Sequence[float], *args: Any, **kwds: Any) -> np.float64: ...
    @overload
    def logpdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def logpdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the log density; see `rv_torus_frozen.logpdf`."""
        return self(*args, **kwds).logpdf(x)

    @overload
    def cdf(self, x: Sequence[float], *args: Any, **kwds: Any) -> np.float64: ...
    @overload
    def cdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def cdf(self, x: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the probability from the window's start; see `rv_torus_frozen.cdf`."""
        return self(*args, **kwds).cdf(x)

    @overload
    def prob(
        self, lower: Sequence[float], upper: Sequence[float], *args: Any, **kwds: Any
    ) -> np.float64: ...
    @overload
    def prob(self, lower: ArrayLike, upper: ArrayLike, *args: Any, **kwds: Any) -> Array: ...
    def prob(self, lower: ArrayLike, upper: ArrayLike, *args: Any, **kwds: Any) -> Floats:
        """Return the probability of a box; see `rv_torus_frozen.prob`."""
        return self(*args, **kwds).prob(lower, upper)

    def rvs(
        self,
        *args: Any,
        size: int | tuple[int, ...] | None = None,
        random_state: Seed = None,
        **kwds: Any,
    ) -> Array:
        """Draw points; see `rv_torus_frozen.rvs`."""
        return self(*args, **kwds).rvs(size, random_state)

    def marginal(self, dimensions: int | Sequence[int], *args: Any, **kwds: Any) -> AnyLaw:
        """Return the law of some components; see `rv_torus_frozen.marginal`."""
        return self(*args, **kwds).marginal(dimensions)

    def conditional(self, given: Given, *args: Any, **kwds: Any) -> AnyLaw:
        """Return the law of the components not given; see `rv_torus_frozen.conditional`."""
        return self(*args, **kwds).conditional(given)

    def trig_moment(self, p: ArrayLike, *args: Any, **kwds: Any) -> Complexes:
        """Return a trigonometric moment; see `rv_torus_frozen.trig_moment`."""
        return self(*args, **kwds).trig_moment(p)

    def corr(self, *args: Any, method: Correlation = "fisher-lee", **kwds: Any) -> Floats:
        """Return the correlation; see `rv_torus_frozen.corr`."""
        if args and isinstance(args[0], str):
            method, args = cast("Correlation", args[0]), args[1:]
        return self(*args, **kwds).corr(method)

    def mode(self, *args: Any, **kwds: Any) -> Array:
        """Return a point of highest density; see `rv_torus_frozen.mode`."""
        return self(*args, **kwds).mode()

    def entropy(self, *args: Any, **kwds: Any) -> np.float64:
        """Return the differential entropy; see `rv_torus_frozen.entropy`."""
        return self(*args, **kwds).entropy()
