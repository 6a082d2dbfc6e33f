"""The second moments of two components of a law, laid out for the correlation formulas."""

import cmath
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.correlation import METHODS as METHODS
from .._core.elementwise import NAN, Real
from .._core.numerics.tangent import haversine_half_sine
from .circular import on_circle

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
    """The mean products that `METHODS` take, and the mean resultant length of each angle."""

    products: Sequence[Sequence[float]]
    lengths: Sequence[float]

    @classmethod
    def from_trig_moments(cls, moment: Callable[[tuple[int, int]], complex]) -> PairMoments:
        first, second = moment((1, 0)), moment((0, 1))
        r, s = abs(first), abs(second)
        # These turn each angle to its mean direction.
        u, v = (cmath.rect(1.0, -cmath.phase(mean)) for mean in (first, second))

        def block(r: float, s: float, total: complex, difference: complex) -> list[list[float]]:
            plus, minus = 0.125 * (total + difference), 0.125 * (total - difference)
            return [[0.25 * (1.0 - r - s) + plus.real, -minus.imag], [-plus.imag, -minus.real]]

        a, b = block(r, r, moment((2, 0)) * u * u, 1.0), block(s, s, moment((0, 2)) * v * v, 1.0)
        c = block(r, s, moment((1, 1)) * u * v, moment((1, -1)) * u / v)
        means = [1.0, 0.5 * (1.0 - r), 0.0, 0.5 * (1.0 - s), 0.0]
        rows = [[means[1 + j], *a[j], *c[j]] for j in (0, 1)]
        rows += [[means[3 + j], c[0][j], c[1][j], *b[j]] for j in (0, 1)]
        return cls([means, *rows], (r, s))

    @classmethod
    def from_nodes(cls, columns: Real, weights: Real, circular: Sequence[bool]) -> PairMoments:
        """Average over weighted points. A value on the line stands as a sine."""
        features, lengths = [np.ones_like(weights)], []
        for column, is_angle in zip(columns, circular, strict=True):
            if is_angle:
                mean = (weights * on_circle(column)).sum()
                features += haversine_half_sine(column - cmath.phase(mean))
                lengths.append(abs(mean))
            else:
                features += [np.zeros_like(column), column - (weights * column).sum()]
        scaled = np.array(features) * np.sqrt(weights)
        return cls(np.einsum("in,jn->ij", scaled, scaled).tolist(), lengths)

    @classmethod
    def from_expectations(cls, pair: Any) -> PairMoments:
        """Do as `from_nodes` does, with the `expect` of a law of two components."""
        windows = pair._windows()
        means = [
            pair.marginal(j).trig_moment(1) if window else pair.marginal(j).mean()
            for j, window in enumerate(windows)
        ]

        def products(points: Real) -> Real:
            features = [np.ones(len(points))]
            for x, mean, window in zip(points.T, means, windows, strict=True):
                if window:
                    features += haversine_half_sine(window.centred(x) - cmath.phase(mean))
                else:
                    features += [np.zeros(len(x)), x - mean]
            return np.einsum("in,jn->nij", features, features)

        if not all(w or np.isfinite(pair.marginal(j).var()) for j, w in enumerate(windows)):
            raise ValueError(f"{pair!r} has no finite variance, and so no correlation")
        lengths = [abs(mean) for mean, window in zip(means, windows, strict=True) if window]
        return cls(pair.expect(products).tolist(), lengths)

    def correlation(self, method: str) -> float:
        if len(self.lengths) < 2 and method not in ("jupp-mardia", "johnson-wehrly"):
            raise ValueError(
                f"method={method!r} needs two angles, but a marginal is on the line; "
                "use 'johnson-wehrly' or 'jupp-mardia'"
            )
        if lacks_direction(method, self.lengths):
            return NAN
        value, flat = METHODS[method](self.products, lambda *_: 0.0)
        return NAN if flat else float(value)
