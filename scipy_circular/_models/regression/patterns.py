"""Functions of the covariates that the errors of a good regression do not follow."""

from itertools import combinations, islice

import numpy as np

from ..._core.elementwise import PI, Real
from .cases import Cases

_ROWS = 4000
_ORDERS = 4
_MOST_PRODUCTS = 66
_MOST_COLUMNS = 24


class Patterns:
    """Cosines of each column's ranks and products of pairs, made orthonormal over the rows.

    They show a bend, an interaction or a further harmonic, which is a product of lower ones.
    Ranks keep a few far rows from ruling them.
    """

    def __init__(self, cases: Cases) -> None:
        sample = cases.thinned(_ROWS)
        shares = sample.counts / sample.size
        self._ranks = []
        for column in sample.design.T[:_MOST_COLUMNS]:
            levels, places = np.unique(column, return_inverse=True)
            masses = np.bincount(places, shares)
            self._ranks.append((levels, masses.cumsum() - 0.5 * masses))
        raw = self._raw(sample.design)
        self._means = (raw @ shares)[:, None]
        sizes, axes = np.linalg.eigh(((raw - self._means) * shares) @ (raw - self._means).T)
        kept = sizes > 1e-2 * sizes[-1]  # The rest are all but constant, or rest on a few rows.
        self._whitening = (axes[:, kept] / np.sqrt(sizes[kept])).T

    def _raw(self, design: Real) -> Real:
        angles = [PI * np.interp(x, *own) for x, own in zip(design.T, self._ranks, strict=False)]
        waves = [np.cos(order * np.array(angles)) for order in range(1, _ORDERS + 1)]
        pairs = islice(combinations(waves[0], 2), _MOST_PRODUCTS)
        return np.vstack([*waves, *(first * second for first, second in pairs)])

    def __call__(self, design: Real) -> Real:
        """Return a row for each pattern."""
        return self._whitening @ (self._raw(design) - self._means)
