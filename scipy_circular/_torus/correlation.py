"""The four correlations of a pair, from the moments of its (cos, sin) vectors."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._core.elementwise import NAN, Real

METHODS = ("fisher-lee", "jupp-mardia", "johnson-wehrly", "jammalamadaka-sarma")
_NO_DIRECTION = 1e-9


class PairMoments(NamedTuple):
    """Means and covariances of each member's features: (cos, sin), or the value if on the line."""

    means: Sequence[Real]
    variances: Sequence[Real]
    cross: Real

    @classmethod
    def from_trig_moments(cls, moment: Callable[[tuple[int, int]], complex]) -> "PairMoments":
        def products(total: complex, difference: complex) -> Real:
            plus, minus = 0.5 * (total + difference), 0.5 * (total - difference)
            return np.array([[plus.real, minus.imag], [plus.imag, -minus.real]])

        means = [np.array([m.real, m.imag]) for m in (moment((1, 0)), moment((0, 1)))]
        variances = [
            products(moment(order), 1.0) - np.outer(mean, mean)
            for order, mean in zip(((2, 0), (0, 2)), means, strict=True)
        ]
        cross = products(moment((1, 1)), moment((1, -1))) - np.outer(*means)
        return cls(means, variances, cross)

    @classmethod
    def from_nodes(cls, columns: Real, weights: Real, circular: Sequence[bool]) -> "PairMoments":
        """Average over weighted points, in a way that keeps the digits of a small spread."""
        means, centred = [], []
        for column, is_angle in zip(columns, circular, strict=True):
            features, origin = column[None], [0.0]
            if is_angle:
                turned = column - np.angle((weights * np.exp(1j * column)).sum())
                features = np.array([-2.0 * np.sin(0.5 * turned) ** 2, np.sin(turned)])
                origin = [1.0, 0.0]
            mean = (features * weights).sum(axis=1)
            means.append(mean + origin)
            centred.append((features - mean[:, None]) * np.sqrt(weights))
        variances = [np.einsum("in,jn->ij", part, part) for part in centred]
        return cls(means, variances, np.einsum("in,jn->ij", *centred))

    def correlation(self, method: str) -> float:
        if method in ("jupp-mardia", "johnson-wehrly"):
            first, second = (np.linalg.cholesky(variance) for variance in self.variances)
            whitened = np.linalg.solve(second, np.linalg.solve(first, self.cross).T)
            canonical = np.linalg.svd(whitened, compute_uv=False)
            return float(canonical[0] if method == "johnson-wehrly" else canonical @ canonical)
        if self.cross.shape != (2, 2):
            raise ValueError(
                f"method={method!r} needs two angles, but a marginal is on the line; "
                "use 'johnson-wehrly' or 'jupp-mardia'"
            )
        if method == "fisher-lee":
            sizes = [
                np.linalg.det(variance + np.outer(mean, mean))
                for mean, variance in zip(self.means, self.variances, strict=True)
            ]
            joint = np.linalg.det(self.cross + np.outer(*self.means))
            return float(joint / np.sqrt(sizes[0] * sizes[1]))
        if min(np.hypot(*mean) for mean in self.means) < _NO_DIRECTION:
            warnings.warn(
                "the Jammalamadaka-Sarma correlation is undefined, because a marginal has no mean "
                "direction; use method='fisher-lee'",
                RuntimeWarning,
                stacklevel=4,
            )
            return NAN
        a, b = (np.array([-mean[1], mean[0]]) for mean in self.means)
        spread = (a @ self.variances[0] @ a) * (b @ self.variances[1] @ b)
        return float(a @ self.cross @ b / np.sqrt(spread))
