"""The kernels that make up a density, in any number of angles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import logsumexp

from ..._core.data.dataset import Data
from ..._core.elementwise import Real
from ..._core.numerics import bessel
from ..._core.numerics.tangent import cos_sin, versine_sine
from ..._core.window import Window

# A Fourier series keeps 12 digits where the density is at least this share of its peak.
TRUSTED = 1e-3
# A term whose log is this far below the sum's is lost in rounding.
NEGLIGIBLE = 37.0


@dataclass(frozen=True, eq=False)
class Kernels:
    """Products of von Mises kernels, with a concentration for each column.

    The centres are rows of radians in [-pi, pi]. The weights add up to 1, and are held as logs
    because a conditional's may underflow.
    """

    centres: Real
    log_weights: Real
    kappas: Real

    @cached_property
    def weights(self) -> Real:
        with np.errstate(under="ignore"):
            return np.exp(self.log_weights)

    @cached_property
    def _cumulative(self) -> Real:
        return np.cumsum(self.weights)[:-1]

    def pick(self, rng: Any, count: int | None) -> Real:
        """Draw the indices of kernels."""
        return np.searchsorted(self._cumulative, rng.random(count), side="right")

    def moment(self, orders: Sequence[float]) -> complex:
        cosine, sine = cos_sin(self.centres @ orders)
        pairs = zip(orders, self.kappas.tolist(), strict=True)
        damping = np.prod([bessel.ratio(float(abs(p)), kappa) for p, kappa in pairs])
        return complex(damping * complex(self.weights @ cosine, self.weights @ sine))

    def marginal(self, kept: Sequence[int]) -> Kernels:
        return Kernels(self.centres[:, kept], self.log_weights, self.kappas[list(kept)])

    def conditional(self, given: dict[int, float]) -> Kernels:
        logs = self.log_weights - sum(
            self.kappas[j] * versine_sine(x - self.centres[:, j])[0] for j, x in given.items()
        )
        free = [j for j in range(len(self.kappas)) if j not in given]
        return Kernels(self.centres[:, free], logs - logsumexp(logs), self.kappas[free])

    def describe(self, window: Window) -> str:
        kappas = ", ".join(f"{kappa:.4g}" for kappa in self.kappas)
        return f"<kde of {len(self.centres):,} rows in {window!r}, with bandwidth {kappas}>"

    def stand_on(self, data: Data) -> bool:
        """Tell whether these are the kernels' own rows, in any order, unit or tabulation."""
        if data.values.ndim != 2 or data.dim != len(self.kappas) or not all(data.windows):
            return False
        angles = data.values * [window.radians_per_unit for window in data.windows if window]
        # These means mix many harmonics, so even two symmetric samples differ in them.
        own, other = (
            np.tensordot(np.exp(3.0 * np.array(cos_sin(x))), weights, (1, 0))
            for x, weights in ((self.centres, self.weights), (angles, data.counts / data.size))
        )
        return bool(abs(own - other).max() < 1e-10)

    def require_other_data(self, data: Data) -> None:
        if self.stand_on(data):
            raise ValueError(
                "this kde was made from these same data, so it has no honest likelihood, AIC or "
                "test of fit on them: a narrower kernel would always win. Build it on some rows "
                "and judge it on the others, or fit a mixture"
            )
