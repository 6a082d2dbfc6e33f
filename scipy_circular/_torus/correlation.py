"""The second moments of two components of a law, laid out for the correlation formulas."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from .._core.correlation import METHODS as METHODS
from .._core.elementwise import NAN, Real

_NO_DIRECTION = 1e-9


def lacks_direction(method: str, lengths: Iterable[float]) -> bool:
    """Warn, and say so, if the method needs mean directions and a resultant has no length."""
    if method != "jammalamadaka-sarma" or min(lengths, default=1.0) >= _NO_DIRECTION:
        return False
    warnings.warn(
        "the Jammalamadaka-Sarma correlation is undefined, because a marginal has no mean "
        "direction; use method='fisher-lee'",
        RuntimeWarning,
        stacklevel=5,
    )
    return True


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

    def _products(self) -> Real:
        """Return the mean products that `METHODS` take. A value on the line stands as a sine."""
        maps, centres = [], [1.0]
        for mean in self.means:
            if len(mean) == 1:
                maps.append([[0.0], [1.0]])
                centres += [0.0, 0.0]
            else:
                turn = np.exp(1j * np.arctan2(mean[1], mean[0]))
                maps.append(0.5 * np.array([[-turn.real, -turn.imag], [-turn.imag, turn.real]]))
                centres += [0.5 * (1.0 - np.hypot(*mean)), 0.0]
        (first, second), change = self.variances, block_diag(*maps)
        products = np.outer(centres, centres)
        joint = np.block([[first, self.cross], [self.cross.T, second]])
        products[1:, 1:] += change @ joint @ change.T
        return products

    def correlation(self, method: str) -> float:
        if self.cross.shape != (2, 2) and method not in ("jupp-mardia", "johnson-wehrly"):
            raise ValueError(
                f"method={method!r} needs two angles, but a marginal is on the line; "
                "use 'johnson-wehrly' or 'jupp-mardia'"
            )
        if lacks_direction(method, (np.hypot(*mean) for mean in self.means)):
            return NAN
        value, flat = METHODS[method](self._products(), lambda *_: 0.0)
        return NAN if flat else float(value)
