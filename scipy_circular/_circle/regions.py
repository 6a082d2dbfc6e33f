"""The modes and the highest-density regions of a frozen law on the circle."""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import probability
from .._core.elementwise import Real
from .._core.hints import Array, Floats
from .broadcasting import Bound
from .rotated import Rotated


def _enclosed(rotated: Rotated, x: Real) -> Real:
    return rotated.law.enclosed(rotated.window.centred(x - rotated.loc))


class Regions:
    """The methods of a frozen law that ask where its density is high."""

    _bound: Bound

    def _single(self, method: str) -> Rotated:
        if not isinstance(self._bound, Rotated):
            raise ValueError(
                f"{method} needs one law with valid, scalar parameters, not {self!r}; loop over "
                "an array of them"
            )
        return self._bound

    def modes(self) -> Array:
        """Return every local maximum of the density, in the window, the highest first.

        A flat top counts once, at its middle, and the uniform law has none. A peak must stand
        above its surroundings by a relative 1e-9, to be told from rounding.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.vonmises.on(0, 360)(4.0, loc=-10).modes()
        array([350.])
        """
        one = self._single("modes")
        return one.wrap(one.loc + one.window.from_radians(one.law.shared().levels.modes()))

    def region(self, p: float) -> Array:
        """Return the arcs of least total length that hold the probability `p`.

        Returns
        -------
        ndarray of shape (arcs, 2)
            Each row runs upwards from its start, which is in the window, to its end, which is
            beyond the window if the arc crosses the seam. Rows are in order of their starts.
            Where the density is level, and many choices are as short, this is one of them.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.wrapnorm.on(0, 360)(10, loc=5).region(0.95).round(1)
        array([[345.4, 384.6]])
        """
        one = self._single("region")
        start, end = one.window.from_radians(one.law.shared().levels.region(probability(p))).T
        first = one.wrap(one.loc + start)
        return np.column_stack([first, first + (end - start)])[np.argsort(first)]

    @overload
    def enclosed(self, x: float) -> np.float64: ...
    @overload
    def enclosed(self, x: ArrayLike) -> Array: ...
    def enclosed(self, x: ArrayLike) -> Floats:
        """Return the probability of a density higher than that at `x`: an outlier score.

        It is 0 at the highest mode, and below p inside ``region(p)``. For draws from the law it
        is uniform on [0, 1], unless the density is level somewhere.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> sc.wrapnorm.on(0, 360)(10, loc=5).enclosed([5, 355, 35]).round(4)
        array([0.    , 0.6827, 0.9973])
        """
        return self._bound.evaluate(_enclosed, x)
