"""The spherical Cauchy family: the images of the uniform law under Möbius maps."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._core.blocks import BLOCK
from ..._core.elementwise import EPS, INF, Real
from ..components import OUTERMOST, chords_from, polar
from ..family import SphereFamily, check_spread
from ..mobius import translated
from .kernel import KernelComponents, KernelLaw

# So many rows give the start for a longer sample.
_FEW = 2000
_MAX_STEPS = 300
_TOLERANCE = 1e-12
# Steps that shrink more slowly than this call for the curvature to be measured again.
_SLOW = 0.05
# A step this short, with fresh curvature or with fast progress, cannot overshoot.
_SHORT = 0.05
# Beyond this |phi|**2, distances that are found from the origin lose three digits.
_TIGHT = 0.94


class SphericalCauchy(KernelLaw):
    """A frozen spherical Cauchy law."""

    _name = "spherical_cauchy"

    @staticmethod
    def _powers(dim: int) -> tuple[float, float]:
        return dim - 1.0, dim - 1.0

    def _draw(self, rng: Any, along: Real, across: Real) -> tuple[Real, Real]:
        """The map shrinks the tangent of half the angle of a uniform point."""
        far = np.sqrt(along**2 + across**2) + abs(along)
        tangents = np.where(along > 0.0, across / far, far / across)
        tangents *= (1.0 - self.xi) / (1.0 + self.xi)
        twice_cos_squared = 2.0 / (1.0 + tangents**2)
        return twice_cos_squared - 1.0, twice_cos_squared * tangents

    def _translated(self, beta: Real) -> SphericalCauchy:
        return SphericalCauchy(*polar(translated(self.xi * self._mu, beta)))


class _Rows:
    """Weighted rows, measured from a centre near phi if their distances from phi would cancel."""

    def __init__(self, rows: Real, shares: Real, phi: Real) -> None:
        self.shares, self.centre, self.chords = shares, 0.0 * phi, rows
        self._from_centre = np.broadcast_to(1.0, len(rows))
        if phi @ phi > _TIGHT:
            self.centre, self.chords = phi, chords_from(phi, rows)
            self._from_centre = np.einsum("ij,ij->i", self.chords, self.chords)
        self.squares = np.empty(len(rows))

    def moved_mean(self, phi: Real) -> Real:
        """Return the mean under the map that takes phi to 0, and keep the squared distances."""
        shift, pull, total = phi - self.centre, 0.0, 0.0
        twice, offset, step = -2.0 * shift, shift @ shift, max(4 * BLOCK // len(phi), 16)
        for own in (slice(start, start + step) for start in range(0, len(self.shares), step)):
            squares = np.matmul(self.chords[own], twice, out=self.squares[own])
            squares += self._from_centre[own]
            squares += offset
            nearness = self.shares[own] / squares
            pull, total = pull + nearness @ self.chords[own], total + nearness.sum()
        return (1.0 - phi @ phi) * (pull - total * shift) - phi

    def height(self, phi: Real) -> Real:
        """Return the mean log-likelihood over dim - 1, after `moved_mean` at the same phi."""
        return np.log1p(-phi @ phi) - self.shares @ np.log(self.squares)

    def curvature(self, phi: Real) -> Real:
        moved = chords_from(phi - self.centre, self.chords)
        moved *= ((1.0 - phi @ phi) / self.squares)[:, None]
        moved -= phi
        moved *= np.sqrt(self.shares)[:, None]
        return (1.0 + 1e-12) * np.eye(len(phi)) - moved.T @ moved


def _solve(x: Real, shares: Real, phi: Real) -> tuple[Real, Real]:
    """Return the phi that moves the rows' mean to 0, and its squared distance from each row.

    This is Newton's method in the ball's own geometry, in which the log-likelihood is concave.
    The curvature starts as the uniform law's, which it is close to if the family fits.
    """
    dim, rows, inverse, previous = len(phi), _Rows(x, shares, phi), None, INF
    mean = rows.moved_mean(phi)
    for _ in range(_MAX_STEPS):
        if phi @ phi > OUTERMOST:
            break
        if phi @ phi > _TIGHT and np.linalg.norm(phi - rows.centre) > 1.0 - phi @ phi:
            mean = (rows := _Rows(x, shares, phi)).moved_mean(phi)
        size, tolerance = math.sqrt(mean @ mean), _TOLERANCE + 8.0 * EPS / (1.0 - phi @ phi)
        if size < tolerance:
            break
        if size > _SLOW * previous:
            inverse = np.linalg.inv(rows.curvature(phi))
        step = 0.5 * (mean * dim / (dim - 1.0) if inverse is None else inverse @ mean)
        step /= max(math.sqrt(step @ step), 1.0)
        if size * size < tolerance * previous < INF:  # At this rate, the next mean would pass.
            return translated(step, phi), rows.squares
        before, previous = phi, size
        height = rows.height(phi) if step @ step > _SHORT**2 else -INF
        while True:
            length = math.sqrt(step @ step)
            phi = translated(step * (math.tanh(length) / length), before)
            mean = rows.moved_mean(phi)
            if not length > _SHORT or rows.height(phi) > height:
                break
            step *= 0.5
    return phi, rows.squares


class spherical_cauchy_gen(SphereFamily):
    """The spherical Cauchy family, of unit vectors in any dimension D.

    The density is ``((1 - xi**2) / |x - xi mu|**2)**(D - 1)`` over the sphere's area. Its tails are
    heavy, so its fit resists outliers. `SphereMobius` maps the family to itself, and on the circle
    it is `circcauchy`.

    Parameters
    ----------
    mu : array_like
        The pole, a unit vector.
    xi : float
        The concentration, in [0, 1). At 0 the law is uniform.
    seed : int, Generator or RandomState, optional
        The source of a frozen law's draws.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> law = sc.spherical_cauchy([0, 0, 1], 0.5)
    >>> law.pdf([[0, 0, 1], [1, 0, 0]]).round(4)
    array([0.7162, 0.0286])
    >>> mu, xi = sc.spherical_cauchy.fit(law.rvs(10_000, random_state=1))
    >>> print(round(xi, 2))
    0.5
    """

    _frozen: type[SphericalCauchy] = SphericalCauchy
    _components = KernelComponents

    def _maximum(self, rows: Real, shares: Real) -> tuple[Real, float]:
        start = np.zeros(rows.shape[1])
        if (stride := len(rows) // _FEW) > 1:
            with suppress(FitError):
                pole, xi = self._maximum(rows[::stride], shares[::stride] / shares[::stride].sum())
                start = xi * pole
        phi, squares = _solve(rows, shares, start)
        # A point that holds half the weight draws phi to itself.
        (nearest,) = (squares <= squares.min() + 1e-12).nonzero()
        same = abs(rows[nearest] - rows[squares.argmin()]).max(axis=1) <= 4.0 * EPS
        check_spread(self.name, shares[nearest[same]].sum(), 0.5)
        if not phi @ phi <= OUTERMOST:
            raise FitError("half the rows lie within rounding of one point; add distinct rows")
        pole, xi = polar(phi)
        return pole, float(xi)


spherical_cauchy = spherical_cauchy_gen()
