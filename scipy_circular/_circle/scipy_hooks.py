"""The private methods through which SciPy's own tools drive a distribution."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.stats import CensoredData, rv_continuous

from .._core.data.observations import Observations
from .._core.elementwise import INF, PI, Real, any_true
from .._core.scipy_private import ShapeInfo
from .._core.window import Window
from .fitting.log_likelihood import mean_log_likelihood
from .law import in_radians
from .numerical.user_family import IN_USER_HOOK, CustomFamily

_DENSITIES = {"_pdf", "_logpdf"}
# A user writes these in radians from `loc`, but SciPy's tools call them in the window's unit.
_IN_RADIANS = (*_DENSITIES, "_cdf", "_logcdf", "_sf", "_logsf", "_ppf", "_isf", "_rvs")


def _calling(public: str) -> Any:
    """Make a hook that is the public method at the default `loc` and `scale`."""

    def hook(self: Any, *args: Any, **kwds: Any) -> Any:
        return getattr(self, public)(*args, **kwds)

    return hook


def _in_user_hook() -> bool:
    # Dask pickles a notebook's class with all that its hooks name, and a ContextVar has no pickle.
    return IN_USER_HOOK.get()


def _for_both_callers(name: str, own: Any) -> Any:
    """Make a hook of a user's family, which is in radians when another of its hooks calls it."""

    def hook(self: Any, *args: Any, **kwds: Any) -> Any:
        if not _in_user_hook():
            return getattr(SciPyHooks, name)(self, *args, **kwds)
        method = getattr(self.on(-PI, PI), name[1:]) if own is None else own.__get__(self)
        return method(*args, **kwds)

    # SciPy reads the shapes' names from the signature, which `inspect` finds here.
    vars(hook).update({"own": own, "__wrapped__": own} if own else {"own": None})
    return hook


class SciPyHooks(rv_continuous):  # type: ignore[misc]
    """Routes `make_distribution`, `stats.fit` and the like through the circular convention."""

    _law: Any  # A LawFactory.
    _window: Window
    _shape_names: list[str]
    _own_hooks: frozenset[str]

    _pdf = _calling("pdf")
    _logpdf = _calling("logpdf")
    _logcdf = _calling("logcdf")
    _sf = _calling("sf")
    _logsf = _calling("logsf")
    _ppf = _calling("ppf")
    _isf = _calling("isf")
    _rvs = _calling("rvs")
    _entropy = _calling("entropy")

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Note which hooks a user has written, and put each behind the window's convention."""
        super().__init_subclass__(**kwargs)
        own: dict[str, Any] = {}
        for base in cls.__mro__[: cls.__mro__.index(SciPyHooks)]:
            for name in vars(base).keys() & _IN_RADIANS:
                if hook := getattr(vars(base)[name], "own", vars(base)[name]):
                    own.setdefault(name, hook)
            # Formulas that are older than the density may be those of another law.
            if _DENSITIES & own.keys():
                for name in _IN_RADIANS:
                    setattr(cls, name, _for_both_callers(name, own.get(name)))
                break
        cls._own_hooks = frozenset(own)

    def _construct_argparser(self, meths_to_inspect: Any, **templates: str) -> None:
        # The hooks above take any arguments, so only a user's density can name the shapes.
        densities = [getattr(self, name) for name in _DENSITIES & self._own_hooks]
        super()._construct_argparser(densities, **templates)
        if densities:
            others = ("_argcheck", "_shape_info", "_fitstart")
            written = {n for n in others if getattr(type(self), n) is not getattr(SciPyHooks, n)}
            self._law = CustomFamily(self, self._own_hooks | written)
        elif self._own_hooks and not hasattr(self, "_law"):
            raise TypeError(
                f"{type(self).__name__} has {', '.join(sorted(self._own_hooks))} but no density; "
                "add _pdf or _logpdf"
            )

    def _cdf(self, x: Real, *args: Any, **kwds: Any) -> Real:
        # A tool that subtracts `loc` itself, as on the line, ends up beyond the window.
        window = self._window
        slack = 1e-12 * window.period
        if any_true((x < window.low - slack) | (x > window.high + slack)):
            raise ValueError(
                f"this SciPy tool takes loc to move the support, but it only rotates {self!r}; "
                "pass the law's .centred(), whose support does move, or use its own ppf and rvs"
            )
        return self.cdf(x, *args, **kwds)

    def _munp(self, order: int, *args: Any, **kwds: Any) -> Real:
        """Return a moment on the window, where a variable on the line has its draws."""
        low, high = self._window.ends
        # Each side of zero has one sign, so a relative tolerance can be met however narrow the law.
        sides = list(pairwise(sorted({low, self._window.origin, high})))

        def moment(*shapes: float) -> Real:
            parts = (
                self.expect(lambda x: x**order, shapes, lb=a, ub=b, epsabs=0.0) for a, b in sides
            )
            return sum(parts)

        return np.vectorize(moment, otypes=[float])(*self._parse_args(*args, **kwds)[0])[()]

    def _argcheck(self, *shapes: Any) -> Any:
        # A user's own `_argcheck` may call this one, for SciPy's rule that shapes are positive.
        if isinstance(self._law, CustomFamily) and "_argcheck" in self._law.hooks:
            return super()._argcheck(*shapes)
        return self._law.valid(*in_radians(self._law, self._window, [*map(np.asarray, shapes)]))

    def _shape_info(self) -> list[Any]:
        declared = (p.in_unit(self._window.units_per_radian) for p in self._law.parameters)
        return [
            ShapeInfo(name, False, (p.low, p.high), p.closed)
            for name, p in zip(self._shape_names, declared, strict=True)
        ]

    def _support_mask(self, x: Real, *shapes: Any) -> Any:
        return np.isfinite(x)

    def _fitstart(self, data: Any, args: Any = None) -> tuple[Real, ...]:
        if isinstance(data, CensoredData):
            data = Observations(data, self._window).angles
        return self.fit(data, method="MM")

    def _penalized_nlpsf(self, theta: Any, x: Real) -> Real:
        """Return minus the log product of spacings, which go all the way round the circle."""
        *shapes, loc, scale = theta
        frozen = self(*shapes, loc=loc, scale=scale)
        angles, ties = np.unique(frozen.wrap(x), return_counts=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            total = -ties @ np.log(frozen.prob(np.roll(angles, 1), angles) / ties)
        return INF if np.isnan(total) else total

    @np.errstate(all="ignore")
    def _censored_nnlf(self, rotated: Any, data: CensoredData) -> Real:
        window = rotated.window
        sample = Observations(data, window).sample([0], rotated.loc)
        (mean,) = mean_log_likelihood(rotated.law, sample, np.zeros(1, int), np.zeros(1))
        exact = len(data) - data.num_censored()
        return -(len(data) * mean + exact * np.log(window.radians_per_unit))
