"""The base of the laws of two angles that have a pair of directions."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import finite_numbers
from .._core.hints import Array
from .._core.storage import Call, exported
from .._core.window import Window
from .base import rv_torus_frozen


class BivariateLaw(rv_torus_frozen):
    """A law of two angles that has a pair of directions, `mu`."""

    dim = 2

    def _locate(self, window: Window, mu: ArrayLike) -> None:
        self._window = window
        self._given_mu = finite_numbers("mu", mu, (2,))
        self._given_period = window.period
        self._mu = [window.periodic(angle) for angle in self._given_mu]

    def _call(self) -> Call:
        """Give `mu` in its first unit, where it has not been rounded."""
        family = exported(self._name).on(0.0, self._given_period)
        return family(**self._arguments() | {"mu": self._given_mu}).on(*self._window.ends)

    @property
    def mu(self) -> Array:
        """The two directions, in the window's unit."""
        return np.array(self._given_mu) * (self._window.period / self._given_period)
