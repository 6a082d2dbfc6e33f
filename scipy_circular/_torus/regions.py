"""The modes and the highest-density regions of a frozen law of several components."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import probability
from .._core.elementwise import Real
from .._core.hints import Array, Booleans, Floats
from .._core.storage import Stored, remembered
from .numerical.levels import Levels, weighted_points
from .numerical.peaks import find_peaks

_SEEDS = 2**14


@dataclass(eq=False)
class Region(Stored):
    """The smallest set that holds the probability `p`: where the density is at least `level`."""

    _law: Any
    p: float
    log_level: float

    def __repr__(self) -> str:
        return f"<the region that holds {self.p:g}, where the density is at least {self.level:.4g}>"

    @property
    def level(self) -> float:
        """The density on its boundary."""
        return float(np.exp(self.log_level))

    def contains(self, x: ArrayLike) -> Booleans:
        """Tell whether each point lies in it."""
        return self._law.logpdf(x) >= self.log_level


class Regions:
    """The methods of a frozen law that ask where its density is high."""

    _ranked: tuple[Any, Levels] | None = None

    def _levels(self: Any) -> Levels:
        # `on` copies this along with the rest, and a change of unit moves the levels.
        units = [window and window.period for window in self._windows()]
        if self._ranked is None or self._ranked[0] != units:
            self._ranked = units, Levels(*weighted_points(self)[1:])
        return self._ranked[1]

    def _seeds(self: Any) -> Real:
        """Return points near every peak, in the user's units."""
        return self.rvs(_SEEDS, random_state=np.random.default_rng(0))

    def modes(self: Any) -> Array:
        """Return the local maxima of the density as rows, in the window, the highest first.

        They are climbed to from 16,384 seeded draws, so a peak that holds under about 0.1% of the
        probability may be missed. A level ridge counts once, and a flat law has no mode. A copula's
        modes are given with the first angle 0.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.kato_pewsey.on(0, 360)((350, 20), (0.5, 0.6), 0.7).modes().round(3)
        array([[350.,  20.]])
        """
        if self._is_copula:
            rest = self.conditional({0: 0.0}).modes().reshape(-1, self.dim - 1)
            peaks = np.column_stack([np.zeros(len(rest)), rest])
        else:
            seeds = self._seeds()
            heights = self.logpdf(seeds[:256])
            flat = heights.max() <= heights.min() + 1e-9
            peaks = seeds[:0] if flat else find_peaks(self, seeds)
        pairs = zip(self._windows(), peaks.T, strict=True)
        return np.column_stack([window.wrap(x) if window else x for window, x in pairs])

    @remembered
    def region(self: Any, p: float) -> Region:
        """Return the smallest set that holds the probability `p`, to the accuracy of `enclosed`.

        Returns
        -------
        Region
            It has `level`, the density on its boundary, `log_level`, and ``contains(x)``. If the
            density is flat at that level, the set takes in all of the flat part.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> half = sc.kato_pewsey.on(0, 360)((350, 20), (0.5, 0.6), 0.7).region(0.5)
        >>> half.contains([[355, 25], [170, 20]])
        array([ True, False])
        """
        p = probability(p)
        return Region(self, p, float(self._levels().log_level(p)))

    @overload
    def enclosed(self: Any, x: Sequence[float]) -> np.float64: ...
    @overload
    def enclosed(self: Any, x: ArrayLike) -> Array: ...
    def enclosed(self: Any, x: ArrayLike) -> Floats:
        """Return the probability of a density higher than that at `x`: an outlier score.

        For two components it is summed over a lattice, with errors of a few times 1e-4. For more,
        or for a very thin ridge, it counts seeded draws, with a standard error of at most 1e-3,
        and of 2e-4 at 0.99. Rank points beyond 0.9999 by `logpdf`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> winds = sc.kato_pewsey.on(0, 360)((350, 20), (0.5, 0.6), 0.7)
        >>> winds.enclosed([[350, 20], [170, 20]]).round(1)
        array([0. , 0.9])
        """
        logs = self.logpdf(x)
        return self._levels().enclosed(logs)
