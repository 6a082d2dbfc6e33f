"""The Poisson kernel: where Brownian motion from a point of the ball first meets the sphere."""

from typing import Any

import numpy as np

from ..._core.data.dataset import Data
from ..._core.elementwise import INF, Real
from ..._core.numerics.newton import ascend
from ..components import polar
from ..family import SphereFamily, check_spread
from ..mobius import translated
from .kernel import KernelComponents, KernelLaw

# The search among the likelihood's maxima has so many rows, starts and steps for each.
_FEW, _STARTS, _STEPS = 2000, 24, 12
# A start is followed on all the rows if the search puts it within so many errors of the best.
_RIVAL = 3.0


class PoissonKernel(KernelLaw):
    """A frozen Poisson kernel."""

    _name = "poisson_kernel"

    @staticmethod
    def _powers(dim: int) -> tuple[float, float]:
        return 1.0, 0.5 * dim

    def mean_resultant_length(self) -> float:
        """Return the length of the mean vector, which is `xi`."""
        return np.float64(self.xi)

    def _translated(self, beta: Real) -> Any:
        if self.dim > 2:
            return super()._translated(beta)
        return PoissonKernel(*polar(translated(self.xi * self._mu, beta)))

    def _draw(self, rng: Any, along: Real, across: Real) -> tuple[Real, Real]:
        """Take a line through xi mu at random, and leave it as Brownian motion on it would.

        By Malmheden's theorem, that is the exit law of the whole ball.
        """
        xi, length = self.xi, np.sqrt(along**2 + across**2)
        cosines, depth = abs(along) / length, (1.0 - xi) * (1.0 + xi)
        far = np.sqrt((xi * cosines) ** 2 + depth) + xi * cosines
        near = depth / far
        reach = np.where(rng.random(len(far)) * (near + far) < far, near, -far)
        return xi + reach * cosines, abs(reach) * across / length


def _climb(laws: KernelComponents, starts: Real) -> tuple[Real, Real]:
    shares = laws.data.counts

    def surface(points: Real, _: Real) -> tuple[Real, Real, Real]:
        scores, hessians = laws.derivatives(points, np.tile(shares, (len(points), 1)))
        return (
            np.nan_to_num(laws.coefficients(points) @ shares, nan=-INF),
            scores @ shares,
            hessians,
        )

    return ascend(surface, starts, last_gain=1e-13)


class poisson_kernel_gen(SphereFamily):
    """The Poisson kernel family, of unit vectors in any dimension D.

    The density is ``(1 - xi**2) / |x - xi mu|**D`` over the sphere's area. It is the law of the
    point where Brownian motion from ``xi * mu`` leaves the ball, and that start is its mean. On
    the circle it is `circcauchy`. A fit needs more than D distinct rows.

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
    >>> law = sc.poisson_kernel([0, 0, 1], 0.5)
    >>> print(law.pdf([0, 0, 1]).round(4), law.mean())
    0.4775 [0.  0.  0.5]
    """

    _frozen: type[PoissonKernel] = PoissonKernel
    _components = KernelComponents

    def _on(self, rows: Real, shares: Real) -> Any:
        """Return the family's laws on some rows."""
        dim = rows.shape[1]
        specification = self._specify(dim)
        data = Data(rows, specification.windows, shares / shares.sum())
        return specification.components(self(np.eye(1, dim)[0], 0.0), data)

    def _maximum(self, rows: Real, shares: Real) -> tuple[Real, float]:
        """Unlike the Cauchy family's, this likelihood can have a maximum at each cluster."""
        count, dim = rows.shape
        # Equal rows share their height in a direction that is special to no data.
        heights = np.einsum("ij,j->i", rows, np.cos(np.arange(1.0, dim + 1.0)))
        heaviest = np.bincount(np.unique(heights, return_inverse=True)[1], shares).max()
        check_spread(self.name, float(heaviest), 1.0 / dim)
        laws = few = self._on(rows, shares)
        if count > (size := max(_FEW, 10 * dim)):
            few = self._on(rows[_spaced(shares, size)], np.ones(size))
        seeds = rows[np.unique(_spaced(shares, _STARTS))]
        # Each start is as deep as its row's nearest neighbours are far.
        near = np.quantile(few.squares(seeds), 1.0 / dim, axis=1) ** 0.5
        points = np.vstack([shares @ rows, seeds / (1.0 + np.maximum(near, 1e-12))[:, None]])
        weights = np.tile(few.data.counts, (len(points), 1))
        for _ in range(_STEPS):
            points = few.improve(points, weights)
        points = points[np.argsort(-(few.coefficients(points) @ few.data.counts))]
        # A start stands for all the lower ones that lie near it, for their depth.
        gaps = np.linalg.norm(points[:, None] - points, axis=2) / (1.0 - polar(points)[1])
        tops, levels = _climb(few, points[~np.tril(gaps < 0.3, -1).any(axis=1)][:4])
        if few is not laws:
            rivals = levels > levels.max() - _RIVAL * dim / size**0.5
            firsts = np.unique(levels[rivals].round(8), return_index=True)[1]
            tops, levels = _climb(laws, tops[rivals][firsts])
        pole, xi = polar(tops[levels.argmax()])
        return pole, float(xi)


def _spaced(shares: Real, count: int) -> Real:
    """Return the indices of rows that are evenly spaced by weight."""
    return shares.cumsum().searchsorted((np.arange(count) + 0.5) / count)


poisson_kernel = poisson_kernel_gen()
