"""Wehrly and Johnson's copula, in which a binding law sets the lag between two uniform angles."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._circle.base import rv_circular
from ..._circle.families.cauchy import circcauchy
from ..._circle.families.uniform import circuniform
from ..._circle.from_scipy import from_scipy
from ..._circle.frozen import rv_circular_frozen
from ..._core.data.dataset import Data, DataLike
from ..._core.elementwise import NAN, PI, TAU, Real, log, maximum, minimum, patch, remainder, select
from ..._core.hints import NanPolicy, OptionalArray
from ..._core.numerics.adaptive import integrate_arcs
from ..._core.parameters import Parameter, choice
from ..._core.window import CENTRED, FROM_ZERO, Window
from ..base import rv_torus_frozen
from ..circular import arc_from, in_radians, landmarks, rotated
from ..family import rv_torus
from ..fitting import Rows, no_maximum, read_rows
from ..ties import tolerance

# The closed form of a box is a second difference, which keeps 11 digits down to here.
_SMALL_BOX = 1e-4


def _check_sign(q: Any) -> int:
    if np.ndim(q) or q not in (1, -1):
        raise ValueError(f"q must be 1 or -1, not {q}")
    return int(q)


class WehrlyJohnson(rv_torus_frozen):
    """A frozen `wehrly_johnson_copula`."""

    dim = 2
    _name = "wehrly_johnson_copula"
    _parameters = ("binding", "q")
    _home = FROM_ZERO
    _is_copula = True
    _box_limit = 1_000_000

    def __init__(self, window: Window, binding: Any, q: int = 1) -> None:
        binding = from_scipy(binding)
        if not isinstance(binding, rv_circular_frozen):
            raise ValueError(
                f"binding must be a frozen circular law, such as circcauchy(0.5), not {binding!r}"
            )
        probe = binding.pdf(0.0)
        if np.ndim(probe) or np.isnan(probe):
            raise ValueError(f"binding must have valid scalar parameters, unlike {binding!r}")
        self._window, self._given, self._q = window, binding, _check_sign(q)
        self._lag = in_radians(binding)

    @property
    def binding(self) -> rv_circular_frozen:
        """The law of the second angle minus `q` times the first, in its own window."""
        return self._given

    @property
    def q(self) -> int:
        """The sign of the dependence."""
        return self._q

    @cached_property
    def _landmarks_from_loc(self) -> Real:
        return landmarks(self._lag)

    def _lags(self, u: Real, v: Real) -> Real:
        return v - u if self._q > 0 else v + u

    def _density(self, *columns: Real) -> Real:
        return self._lag.pdf(self._lags(*columns)) * (1.0 / TAU)

    def _log_density(self, *columns: Real) -> Real:
        return self._lag.logpdf(self._lags(*columns)) - log(TAU)

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        u = TAU * rng.random(count)
        return u, self._draw_lags(rng, count) + self._q * u

    def _draw_lags(self, rng: Any, count: int | None) -> Real:
        lag = self._lag._bound  # Its `rvs` would wrap them, which is done once, at the end.
        return lag.law.draw_about(lag.loc, lag.window, rng, count)

    def _box(self, start: Sequence[Real], width: Sequence[Real]) -> Real:
        rotated, (across, up) = self._lag._bound, width
        least = self._lags(*start) - (remainder(rotated.loc) + across * (self._q > 0))
        corners = least, least + across, least + up, least + (across + up)
        a, b, c, d = map(rotated.law.second_integral, corners)
        if a is None:
            return self._box_by_arcs(least, across, up)
        result = (across * up + ((b - a) + (c - d))) * TAU**-2
        return patch(result, result < _SMALL_BOX, self._box_by_arcs, least, across, up)

    def _box_by_arcs(self, least: Real, across: Real, up: Real) -> Real:
        """Integrate the longer side's arc along the shorter, from the least lag in the box."""
        law, narrow, wide = self._lag._bound.law, minimum(across, up), maximum(across, up)

        def arc(steps: Real, boxes: Real) -> Real:
            return arc_from(law, select(least, boxes) + steps, np.take(wide, boxes))

        marks = [np.add.outer(-end, self._landmarks_from_loc) for end in (least, least + wide)]
        return integrate_arcs(arc, narrow, np.concatenate(marks, axis=-1)) / TAU

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        if len(kept) == 1:
            return circuniform()
        return WehrlyJohnson(FROM_ZERO, rotated(self._lag, -self._q, 0.0), self._q)

    def _conditional(self, given: dict[int, Real]) -> Any:
        ((index, angle),) = given.items()
        return rotated(self._lag, -self._q if index else 1, self._q * angle)

    def _moment(self, orders: tuple[int, ...]) -> complex:
        return 0j if orders[0] + self._q * orders[1] else complex(self._lag.trig_moment(orders[1]))

    def _mode(self) -> Sequence[float]:
        return 0.0, self._lag.mode()

    def _entropy(self) -> float:
        return float(self._lag.entropy() + log(TAU))


def _is_of_one_angle(family: Any) -> bool:
    return [window is not None for window in family._specify(1).windows] == [True]


def _fit_binding(rows: Rows, binding: Any = circcauchy, fq: int | None = None) -> tuple[Any, int]:
    binding = from_scipy(binding)
    if not (hasattr(binding, "_specify") and callable(binding) and _is_of_one_angle(binding)):
        raise ValueError(f"binding must be a circular family, such as vonmises, not {binding!r}")
    family, (u, v), fits = binding.on(-PI, PI), rows.columns, []
    # In counts, since a family may choose its size by them.
    counts = rows.weights * rows.effective_size if np.ptp(rows.weights) else None
    for sign in (1, -1) if fq is None else (_check_sign(fq),):
        lags = remainder(v - sign * u)
        try:
            if getattr(family, "numargs", 1) and abs(remainder(lags - lags[0])).max() < tolerance(
                rows
            ):
                raise FitError("they are all equal, so one column is a copy of the other")
            law = family._specify(1).fit(Data(lags[:, None], (CENTRED,), counts))
            logs = law.logpdf(lags)
            if rows.weights @ np.exp(logs) * tolerance(rows) > 0.1:
                raise FitError("most are equal but for rounding, so one column copies the other")
        except FitError as error:
            raise no_maximum(f"for the lags with q={sign}, {error}") from error
        fits.append((rows.mean(logs), law, sign))
    return max(fits, key=lambda fit: fit[0])[1:]


class wehrly_johnson_copula_gen(rv_torus):
    """Wehrly and Johnson's copula on [0, 2 pi) squared, with density ``g(v - q u) / (2 pi)``.

    Both marginals are uniform. See `rv_torus_frozen` for the methods.

    Parameters
    ----------
    binding : rv_circular_frozen
        The law g of the lag, in any window.
    q : {1, -1}, optional
        The sign of the dependence.
    seed : int, Generator or RandomState, optional
        The frozen law's source of draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.wehrly_johnson_copula(sc.circcauchy(0.5), q=-1).corr().round(9))
    -0.25
    """

    _frozen: type[WehrlyJohnson] = WehrlyJohnson
    _is_copula = _sets_lags = True

    def _estimated(self, law: Any, **options: Any) -> list[Parameter]:
        family = from_scipy(options.get("binding", circcauchy)).on(*law.binding.support())
        binding = family._specify(1).estimated(law.binding)
        return [p.within("binding") for p in binding] + [choice("q")] * (options.get("fq") is None)

    def fit(
        self,
        data: DataLike,
        binding: rv_circular = circcauchy,
        *,
        fq: int | None = None,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
    ) -> tuple[rv_circular_frozen, int]:
        """Estimate the binding law and the sign by maximum likelihood.

        Parameters
        ----------
        data : array_like, shape (n, 2)
            Angles with uniform marginals. For raw angles, use `torus_joint.fit`.
        binding : rv_circular, optional
            The family of the binding law.
        fq : {1, -1}, optional
            Hold the sign at this value.
        weights, nan_policy
            As for `kato_pewsey.fit`.

        Returns
        -------
        binding : rv_circular_frozen
            In the copula's window.
        q : int

        Examples
        --------
        >>> import scipy_circular as sc
        >>> x = sc.wehrly_johnson_copula(sc.vonmises(3), -1).rvs(size=5000, random_state=1)
        >>> binding, q = sc.wehrly_johnson_copula.fit(x, sc.vonmises)
        >>> print(binding.mean_resultant_length().round(1), q)
        0.8 -1
        """
        rows = read_rows(data, 2, self._window, weights, nan_policy, copula=True)
        if rows is None:
            return NAN, NAN  # type: ignore[return-value]
        law, q = _fit_binding(rows, binding, fq)
        return law.on(*self._window.ends), q

    def _fit_aligned(self, rows: Rows, **options: Any) -> tuple[Any, Real, Real]:
        law, q = _fit_binding(rows, **options)
        return self(law.on(*self._window.ends), q), np.ones(2), np.zeros(2)


wehrly_johnson_copula = wehrly_johnson_copula_gen()
