"""Mixtures of laws of several components, and the choice of a frozen mixture's class."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import entr, softmax

from ..._core.data.unit_vectors import projected
from ..._core.elementwise import Real
from ..._core.hints import AnyLaw, Array
from ..._core.numerics.mode import highest_point
from ..._core.storage import Call, exported
from ..._core.window import Window
from ..combined import CombinedLaw, dim_of, supports_of, windows_of
from .base import MixtureLaw, draw_labels, log_total
from .circle import circular_mixture
from .line import line_mixture

_DRAWS = 2**18


def mixed(laws: Sequence[Any], weights: Real) -> Any:
    """Mix laws that are known to be alike, with weights that add up to 1."""
    if dim_of(laws[0]) > 1:
        return JointMixture(laws, weights)
    return (circular_mixture if windows_of(laws[0])[0] else line_mixture)(laws, list(weights))


class JointMixture(MixtureLaw, CombinedLaw):
    """A frozen mixture of laws of several components. Its marginals and conditionals are too."""

    _name = "mixture"

    def __init__(self, laws: Sequence[Any], weights: Real) -> None:
        self._laws, self._weights, self.dim = tuple(laws), np.array(weights), laws[0].dim
        if not self._weights.min() >= 0.0:
            raise ValueError(f"weights must be at least 0, not {self._weights.min()}")

    @property
    def components(self) -> tuple[AnyLaw, ...]:
        return self._laws

    @property
    def weights(self) -> Array:
        return self._weights.copy()

    def on(self, low: float, high: float) -> Self:
        """Return the same law with each angle in the window [low, high)."""
        return self._with_arguments([law.on(low, high) for law in self._laws], self._weights)

    def _image(self, maps: Sequence[Any]) -> Any:
        return type(self)([law.transform(maps) for law in self._laws], self._weights)

    def _call(self) -> Call:
        return exported("mixture")(self._laws, weights=self._weights)

    def _with_arguments(self, *values: Any) -> Self:
        return self._sharing_names(type(self)(*values), range(self.dim))

    def _windows(self) -> tuple[Window | None, ...]:
        return windows_of(self._laws[0])

    def _supports(self) -> list[tuple[float, float]]:
        ends = np.array([supports_of(law) for law in self._laws])
        return list(zip(ends[..., 0].min(axis=0), ends[..., 1].max(axis=0), strict=True))

    def _mean_of(self, method: str, *args: Any) -> Real:
        pairs = zip(self._weights, self._laws, strict=True)
        return sum(weight * getattr(law, method)(*args) for weight, law in pairs)

    def _logpdf(self, rows: Real) -> Real:
        return log_total(self._weights, [law.logpdf(rows) for law in self._laws])

    def _prob(self, lower: Real, upper: Real) -> Real:
        return self._mean_of("prob", lower, upper)

    def _cdf(self, rows: Real) -> Real:
        return self._mean_of("cdf", rows)

    def _rvs(self, rng: Any, count: int) -> Real:
        labels, rows = draw_labels(rng, self._weights, count), np.empty((count, self.dim))
        for j, law in enumerate(self._laws):
            if (members := np.flatnonzero(labels == j)).size:
                rows[members] = law.rvs(size=members.size, random_state=rng)
        return rows

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        return mixed([law.marginal(kept) for law in self._laws], self._weights)

    def _conditional(self, given: dict[int, Real]) -> Any:
        values = np.stack(list(given.values()), axis=-1) if len(given) > 1 else [*given.values()][0]
        logs = [
            np.log(weight) + law.marginal(list(given)).logpdf(values)
            for weight, law in zip(self._weights, self._laws, strict=True)
        ]
        if not np.isfinite(np.max(logs, axis=0)).all():
            raise ValueError(f"the density is 0 at {given}; give values that the law can take")
        return mixed([law.conditional(given) for law in self._laws], softmax(logs, axis=0))

    def _moment(self, orders: tuple[int, ...]) -> complex:
        return complex(self._mean_of("trig_moment", orders))

    def _mode(self) -> Sequence[float]:
        draws, windows = self._rvs(np.random.default_rng(0), 2000), self._windows()
        units = np.array(
            [w.units_per_radian if w else x.std() for w, x in zip(windows, draws.T, strict=True)]
        )
        ends = [
            (-np.inf, np.inf) if w else own
            for w, own in zip(windows, self._supports(), strict=True)
        ]
        candidates = np.vstack([draws, *(law.mode() for law in self._laws)]) / units
        top = highest_point(
            lambda x: self._logpdf(projected(x * units, windows)), candidates, ends / units[:, None]
        )
        mode = projected(top * units, windows).tolist()
        return [w.wrap(x) if w else x for x, w in zip(mode, windows, strict=True)]

    def _entropy(self) -> float:
        windows = [window for window in self._windows() if window]
        if self.dim == len(windows) <= 3:
            units = [window.units_per_radian for window in windows]
            level = math.log(math.prod(units))

            def in_radians(*angles: Real) -> Real:
                return self._log_density(*map(np.multiply, angles, units, strict=True)) + level

            return float(self._of_density(self._name, self.dim, in_radians).entropy() + level)
        # Only the doubt about the component, which is at most log k, is averaged over draws.
        doubt = entr(self.responsibilities(self._rvs(np.random.default_rng(0), _DRAWS))).sum(axis=1)
        return float(self._mean_of("entropy") + entr(self._weights).sum() - doubt.mean())
