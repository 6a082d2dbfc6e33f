"""Möbius maps of the ball and its sphere."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import precision, real_array
from .._core.data.unit_vectors import length_tolerance, lengths_of, unit_vectors
from .._core.elementwise import EPS, Real
from .._core.hints import Array, Floats, OptionalArray
from .._core.storage import Call, Stored


def _depth(x: Real) -> Real:
    lengths = lengths_of(x)[..., None]
    return (1.0 - lengths) * (1.0 + lengths)


def translated(x: Real, beta: Real, depth: Real = None) -> Real:
    """Apply the map that takes 0 to `beta` without turning. `depth` is 1 - |x|**2."""
    sums, depth, shrink = x + beta, _depth(x) if depth is None else depth, _depth(beta)
    squares = np.einsum("...j,...j->...", sums, sums)[..., None]
    return beta + (sums - depth * beta) * (shrink / (squares + depth * shrink))


def _nearest_orthogonal(matrix: Real) -> Real:
    left, _, right = np.linalg.svd(matrix)
    return left @ right


class SphereMobius(Stored):
    """A Möbius map of the unit sphere in any dimension.

    It draws unit vectors towards `beta`, by ``x -> beta + (1 - |beta|**2) (x + beta) /
    |x + beta|**2``, and then rotates them, as `Mobius` does on the circle. ``a @ b`` is the map
    that applies `b` first.

    Parameters
    ----------
    beta : array_like
        A point inside the unit ball.
    rotation : array_like or scipy.spatial.transform.Rotation, optional
        An orthogonal matrix, which acts on column vectors.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> pull = sc.SphereMobius([0, 0, 0.5])
    >>> pull([1, 0, 0])
    array([0.6, 0. , 0.8])
    >>> sc.spherical_cauchy([1, 0, 0], 0).transform(pull)
    spherical_cauchy(mu=[0.0, 0.0, 1.0], xi=0.5)
    """

    def __init__(self, beta: ArrayLike, rotation: OptionalArray = None) -> None:
        self._beta = real_array(beta, "beta").astype(float)
        if self._beta.ndim != 1 or self._beta.size < 2 or not lengths_of(self._beta) < 1.0:
            raise ValueError(f"beta must be a vector of 2 or more with |beta| < 1, not {beta!r}")
        self._rotation = None if rotation is None else self._checked(rotation)

    def _checked(self, rotation: ArrayLike) -> Real:
        given = rotation.as_matrix() if hasattr(rotation, "as_matrix") else rotation
        matrix, dim = real_array(given, "rotation"), self.dim
        if matrix.shape != (dim, dim):
            raise ValueError(f"rotation must have shape {(dim, dim)}, not {matrix.shape}")
        exact = matrix.astype(float)
        error = abs(exact @ exact.T - np.eye(dim)).max()
        if not error <= 2.0 * length_tolerance(matrix.dtype, dim):
            raise ValueError(f"rotation must be orthogonal, but R R' is {error:.2g} from identity")
        return _nearest_orthogonal(exact) if precision(matrix.dtype) > EPS else exact

    @property
    def dim(self) -> int:
        """The length of the vectors."""
        return len(self._beta)

    @property
    def beta(self) -> Array:
        """The image of the ball's centre, before the rotation."""
        return self._beta.copy()

    @property
    def rotation(self) -> Array:
        """The final rotation, as a matrix."""
        return np.eye(self.dim) if self._rotation is None else self._rotation.copy()

    def __repr__(self) -> str:
        rotation = "" if self._rotation is None else f", rotation={self._rotation.tolist()}"
        return f"SphereMobius(beta={self._beta.tolist()}{rotation})"

    def _call(self) -> Call:
        return Call(SphereMobius, self._beta, self._rotation)

    def _points(self, x: ArrayLike) -> Real:
        points = real_array(x, "x")
        if points.shape[-1:] != (self.dim,):
            raise ValueError(
                f"x must have {self.dim} coordinates on its last axis, not shape {points.shape}"
            )
        return points

    def _rotated(self, x: Real) -> Real:
        return x if self._rotation is None else x @ self._rotation.T

    def __call__(self, x: ArrayLike) -> Array:
        """Map unit vectors; see `map_point` for points inside the ball."""
        images = self._rotated(translated(unit_vectors(self._points(x), "x"), self._beta, 0.0))
        # A strong map magnifies the rounding of a length, on the side that it stretches.
        return images / lengths_of(images)[..., None]

    def map_point(self, x: ArrayLike) -> Array:
        """Map points of the closed unit ball.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.SphereMobius([0, 0, 0.5]).map_point([0, 0, 0.5])
        array([0. , 0. , 0.8])
        """
        points = self._points(x)
        lengths = lengths_of(points)
        for length in np.extract(lengths > 1.0 + length_tolerance(points.dtype, self.dim), lengths):
            raise ValueError(f"x must lie in the unit ball, but one point has length {length}")
        return self._rotated(translated(points.astype(float), self._beta))

    @overload
    def derivative(self, x: Sequence[float]) -> np.float64: ...
    @overload
    def derivative(self, x: ArrayLike) -> Array: ...
    def derivative(self, x: ArrayLike) -> Floats:
        """Return the factor by which the map stretches a short arc at each unit vector.

        Areas grow by its power ``dim - 1``.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> print(sc.SphereMobius([0, 0, 0.5]).derivative([0, 0, -1]))
        3.0
        """
        sums = unit_vectors(self._points(x), "x") + self._beta
        return _depth(self._beta)[0] / lengths_of(sums) ** 2

    def inverse(self) -> SphereMobius:
        """Return the map that undoes this one.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.SphereMobius([0, 0, 0.5]).inverse()([0.6, 0, 0.8]).round(9) + 0
        array([1., 0., 0.])
        """
        undone = None if self._rotation is None else self._rotation.T
        return SphereMobius(-self._rotated(self._beta), undone)

    def __matmul__(self, first: SphereMobius) -> SphereMobius:
        if not isinstance(first, SphereMobius):
            return NotImplemented
        if first.dim != self.dim:
            raise ValueError(f"cannot compose maps in {self.dim} and {first.dim} dimensions")
        # With the first map's rotation moved to the front, two translations remain. Together they
        # are one, and a turn in the plane of both: on the circle, that of (1 + a b*)/(1 + a* b).
        turn = first.rotation
        a, b = self._beta @ turn, first._beta
        wedge = (np.outer(a, b) - np.outer(b, a)) / (1.0 + a @ b)
        gyration = np.linalg.solve(np.eye(self.dim) - wedge, np.eye(self.dim) + wedge)
        if not lengths_of(beta := translated(a, b)) < 1.0:
            raise ValueError("the composition's |beta| rounds to 1; apply the two maps in turn")
        return SphereMobius(beta, _nearest_orthogonal(self.rotation @ turn @ gyration))
