"""Exact draws of Mardia's law: the first angle by rejection, and the second given the first."""

from typing import Any

import numpy as np

from ...._circle.families.vonmises import VonMises
from ...._core.elementwise import Real
from .exponent import Rule, Slices, concentration


class Sampler:
    """The first angle's envelope is level in each of some cells, which split those of a rule."""

    _SPLIT = 8

    def __init__(self, theta: Real, rule: Rule) -> None:
        self._theta, self._width = theta, rule.step / self._SPLIT
        ends = np.add.outer(rule.angles, self._width * np.arange(self._SPLIT + 1))
        logs = Slices.at(theta, ends.ravel()).log_integral().reshape(ends.shape)
        # The log density bends down no faster than the exponent, so it rises no higher in a cell.
        headroom = concentration(theta) * self._width**2 / 8.0
        self._ceilings = np.maximum(logs[:, 1:], logs[:, :-1]).ravel() + headroom
        self._starts = ends[:, :-1].ravel()
        masses = np.exp(self._ceilings - rule.log_total)
        self._shares, self._tries = masses / masses.sum(), masses.sum() * self._width

    def draw(self, rng: Any, count: int) -> tuple[Real, Real]:
        """Return both angles, measured from `mu`."""
        kept = np.empty((4, 0))
        while (missing := count - kept.shape[1]) > 0:
            size = int((missing + 3.0 * missing**0.5) * self._tries)
            cells = np.arange(self._shares.size).repeat(rng.multinomial(size, self._shares))
            rng.shuffle(cells)
            first = self._starts[cells] + self._width * rng.random(size)
            slices = Slices.at(self._theta, first)
            shortfall = self._ceilings[cells] - slices.log_integral()
            accepted = rng.standard_exponential(size) > shortfall
            kept = np.hstack([kept, np.array([first, *slices[1:]]).compress(accepted, axis=1)])
        first, x, y, kappa = kept[:, :count]
        return first, np.arctan2(y, x) + VonMises(kappa).draw(rng, count)
