"""Möbius maps of the circle.

Every such map is a rotation, then a contraction towards zero, then another rotation. The
contraction divides the tangent of the half angle by k = (1 + |beta|)/(1 - |beta|), and carries the
uniform law to the circular Cauchy with xi = |beta|.
"""

import cmath
import copy
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core.blocks import apply
from ..._core.checks import real
from ..._core.elementwise import INF, TAU, Real, atan, remainder
from ..._core.hints import Array, Complexes, Floats
from ..._core.numerics.tangent import cos_sin, half_tan
from ..._core.storage import Stored
from ..._core.window import CENTRED, Window

_STORED = "rotation", "beta", "source", "contraction", "target"


def uniform_half_tangent(rng: Any, size: int | None) -> Real:
    """Draw tan(angle / 2) for a uniform angle."""
    u = rng.random(size)
    u -= 0.5
    u *= TAU
    return half_tan(u)


def contracted_angle(half_tangent: Real, k: Real) -> Real:
    """Contract the angle with this half tangent, and return it in [-pi, pi]."""
    angle = atan(half_tangent * (1.0 / k))
    angle += angle
    return angle


def contraction_slope(angle: Real, k: Real, factor: float = 1.0) -> Real:
    """Return the contraction's derivative, k (1 + t**2)/(k**2 + t**2), divided by `factor`."""
    slope = half_tan(angle)
    slope *= slope
    denominator = slope * (factor / k)
    denominator += factor * k
    slope += 1.0
    slope /= denominator
    return slope


class Mobius(Stored):
    """The map ``z -> exp(i rotation) (z + beta) / (conj(beta) z + 1)`` of the unit circle.

    It draws angles towards the direction of `beta`, and then rotates them. ``a @ b`` is the map
    that applies `b` first.

    Parameters
    ----------
    rotation : float, optional
        In radians, whatever the unit of the angles that the map is called on.
    beta : complex, optional
        A point inside the unit disc.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> m = sc.Mobius(beta=0.5).on(0, 360)
    >>> m([0, 90, 270]).round(2)
    array([  0.  ,  36.87, 323.13])
    >>> print((m.inverse() @ m)(100.0).round(9))
    100.0
    """

    def __init__(self, rotation: float = 0.0, beta: complex = 0.0) -> None:
        turn = real(rotation, "rotation")
        if type(turn) is not float or not abs(turn) < INF:
            raise ValueError(f"rotation must be one finite angle in radians, not {turn}")
        if np.ndim(beta) or not abs(beta) < 1.0:
            raise ValueError(f"beta must be one point of the disc, with |beta| < 1, not {beta}")
        self._window = CENTRED
        self._set(turn, complex(beta), (1.0 + abs(complex(beta))) / (1.0 - abs(complex(beta))))

    def _set(self, rotation: float, beta: complex, k: float) -> None:
        """Store the map as: measure from `source`, contract by k, and measure from `target`.

        k is kept apart from beta, which cannot hold 1 - |beta| for a composition of strong maps.
        """
        self._rotation, self._beta = rotation, beta
        # A contraction towards pi is an expansion from zero, and zero is exact.
        flipped = beta.real < 0.0
        self._source = cmath.phase(-beta if flipped else beta)
        self._target = remainder(rotation + self._source)
        self._k = 1.0 / k if flipped else k

    def __getstate__(self) -> dict[str, Any]:
        numbers = self._rotation, self._beta, self._source, self._k, self._target
        named = dict(zip(_STORED, numbers, strict=True))
        return super().__getstate__() | named | {"window": self._window.ends}

    def __setstate__(self, state: dict[str, Any]) -> None:
        own = dict(state)
        self._rotation, self._beta, self._source, self._k, self._target = map(own.pop, _STORED)
        self._window = Window(*own.pop("window"))
        super().__setstate__(own)

    @property
    def rotation(self) -> float:
        """The final rotation, in radians."""
        return self._rotation

    @property
    def beta(self) -> complex:
        """The image of the disc's centre, before the rotation."""
        return self._beta

    def __repr__(self) -> str:
        window = "" if self._window.ends == CENTRED.ends else f".on{self._window!r}"
        return f"Mobius(rotation={self._rotation!r}, beta={self._beta!r}){window}"

    def on(self, low: float, high: float) -> Mobius:
        """Return the same map, for angles in the window [low, high) and its unit.

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> print(sc.Mobius(rotation=np.pi / 2).on(0, 24)(20).round(9))
        2.0
        """
        other = copy.copy(self)
        other._window = Window.checked(low, high)
        return other

    def _from_source(self, x: Real) -> Real:
        return self._window.periodic(x) - self._source

    @overload
    def __call__(self, x: float) -> np.float64: ...
    @overload
    def __call__(self, x: ArrayLike) -> Array: ...
    def __call__(self, x: ArrayLike) -> Floats:
        """Map angles of any turn to angles in the window; see `map_point` for complex points."""
        window = self._window

        def image(x: Real) -> Real:
            angle = contracted_angle(half_tan(self._from_source(x)), self._k)
            angle += self._target
            return window.wrap(window.from_radians(angle))

        return apply(image, x)

    @overload
    def derivative(self, x: float) -> np.float64: ...
    @overload
    def derivative(self, x: ArrayLike) -> Array: ...
    def derivative(self, x: ArrayLike) -> Floats:
        """Return the factor by which the map stretches a short arc at each angle.

        Examples
        --------
        >>> import numpy as np, scipy_circular as sc
        >>> sc.Mobius(beta=0.5).derivative([0, np.pi]).round(4)
        array([0.3333, 3.    ])
        """
        return apply(lambda x: contraction_slope(self._from_source(x), self._k), x)

    def _about(self, angle: Real) -> tuple[Real, Real]:
        """Return (a, b) such that offsets d from `angle`, in radians, map by t -> t/(a + b t).

        Here t = tan(d/2), and the new offset is measured from the image of `angle`.
        """
        cosine, sine = cos_sin(0.5 * (angle - self._source))
        k = self._k
        return k * cosine * cosine + sine * sine / k, sine * cosine * (1.0 / k - k)

    @overload
    def map_point(self, z: complex) -> np.complex128: ...
    @overload
    def map_point(self, z: ArrayLike) -> NDArray[np.complex128]: ...
    def map_point(self, z: ArrayLike) -> Complexes:
        """Map complex points of the closed unit disc.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.Mobius(beta=0.5).map_point(0.5))
        (0.8+0j)
        """
        points = np.asarray(z, dtype=complex)
        outside = points[abs(points) > 1.0 + 1e-12]
        if outside.size:
            raise ValueError(f"{outside[0]} is outside the unit disc; to map angles, call the map")
        turn = cmath.rect(1.0, self._rotation)
        return (turn * (points + self._beta) / (self._beta.conjugate() * points + 1.0))[()]

    def inverse(self) -> Mobius:
        """Return the map that undoes this one.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.Mobius(beta=0.5).inverse().beta.real)
        -0.5
        """
        other = copy.copy(self)
        other._rotation = -self._rotation
        other._beta = -self._beta * cmath.rect(1.0, self._rotation)
        other._source, other._target, other._k = self._target, self._source, 1.0 / self._k
        return other

    def __matmul__(self, first: Mobius) -> Mobius:
        if not isinstance(first, Mobius):
            return NotImplemented
        if self._window.period != first._window.period:
            raise ValueError(
                f"cannot compose maps in the windows {self._window!r} and {first._window!r}, "
                "whose units differ; bring them to one unit with .on(low, high)"
            )
        # Between the two contractions lies one rotation. Together they act on the half angle's
        # (cosine, sine) as a real 2 x 2 matrix, whose singular values give the new k.
        between = cmath.rect(1.0, 0.5 * (first._target - self._source))
        product, ratio = (self._k * first._k) ** 0.5, (self._k / first._k) ** 0.5
        turning = complex(
            between.real * (product + 1.0 / product), between.imag * (ratio + 1.0 / ratio)
        )
        pulling = complex(
            between.real * (product - 1.0 / product), between.imag * (1.0 / ratio - ratio)
        )
        beta = pulling / turning * cmath.rect(1.0, first._source)
        if not abs(beta) < 1.0:
            raise ValueError("the composition's |beta| rounds to 1; apply the two maps in turn")
        rotation = remainder(self._target - first._source + 2.0 * cmath.phase(turning))
        other = copy.copy(self)
        other._set(rotation, beta, (0.5 * (abs(turning) + abs(pulling))) ** 2)
        return other
