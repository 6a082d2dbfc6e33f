"""The von Mises law."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from ..._core.data.sample import Sample
from ..._core.elementwise import (
    PI,
    TAU,
    Real,
    exp,
    log,
    minimum,
    patch,
    reciprocal,
    sqrt,
)
from ..._core.numerics import bessel
from ..._core.numerics.tangent import half_tan
from ..._core.parameters import concentration
from ..algebra.closure import Closure
from ..algebra.mobius import contracted_angle, uniform_half_tangent
from ..algebra.operand import Operand
from ..base import rv_circular
from ..from_scipy import stand_for_family, stand_for_variable
from ..tails import TailLaw, below_peak
from .vonmises_components import VonMisesComponents
from .vonmises_tail import mills_ratio


class VonMisesClosure(Closure):
    uniform_shapes = (0.0,)

    def divergence(self, x: Operand, y: Operand, gap: Real) -> Real | None:
        if x.kind is not y.kind:
            return None
        arrays = np.broadcast_arrays(*x.shapes, *y.shapes, np.sin(0.5 * gap) ** 2)
        a, b, haversine = map(np.ravel, arrays)
        total = np.log(bessel.scaled_i0(b) / bessel.scaled_i0(a))
        variance = bessel.first_ratio_complement(a)
        total += (b - a) * variance + 2.0 * b * (1.0 - variance) * haversine
        # Equal laws can round to below zero.
        return np.maximum(total, 0.0).reshape(arrays[0].shape)[()]


class VonMises(TailLaw):
    parameters = (concentration("kappa"),)
    components_class = VonMisesComponents
    closure = VonMisesClosure()

    def __init__(self, kappa: Real) -> None:
        self.parameter = kappa
        self._peak: Real = None

    @property
    def peak(self) -> Real:
        """The density at the mode. Draws and most summaries do without its Bessel function."""
        if self._peak is None:
            self._peak = 1.0 / (TAU * bessel.scaled_i0(self.parameter))
        return self._peak

    @property
    def spread(self) -> Real:
        return reciprocal(sqrt(self.parameter))

    def _half_exponent(self, angle: Real) -> Real:
        # 1 - cos is 2t**2/(1 + t**2), with t the tangent of the half angle.
        result = half_tan(angle)
        result *= result
        result /= result + 1.0
        result *= -self.parameter
        return result

    def pdf(self, angle: Real) -> Real:
        return below_peak(self.peak, self._half_exponent(angle))

    def log_height(self, angle: Real) -> Real:
        result = self._half_exponent(angle)
        result += result
        return result

    def logpdf(self, angle: Real) -> Real:
        result = self.log_height(angle)
        result += log(self.peak)
        return result

    def scaled_density(self, angle: Real, log_height: Real) -> Real:
        return self.peak

    def reach(self, angle: Real) -> Real:
        distance = abs(angle)
        return 1.0 / (
            1.0 + sqrt(self.parameter) + self.parameter * minimum(distance, abs(PI - distance))
        )

    def scaled_tail(self, angle: Real) -> Real:
        return self.peak * mills_ratio(angle, self.parameter)

    def draw(self, rng: Any, size: int | None) -> Real:
        """Reject from Best and Fisher's Cauchy envelope, in terms of the half angle's tangent."""
        kappa = self.parameter
        floor = 0.5 + 0.5 / (sqrt(1.0 + 4.0 * kappa * kappa) + 2.0 * kappa)
        k_squared = 1.0 + 2.0 * kappa / floor

        def accepted(kappa: Real, floor: Real, k_squared: Real, slots: Real) -> Real:
            count = None if size is None else len(slots)
            t = uniform_half_tangent(rng, count)
            c = t * t
            c /= c + k_squared
            c *= 2.0 * kappa
            c += floor
            rejected = rng.random(count) > c * exp(1.0 - c)
            return patch(t, rejected, accepted, kappa, floor, k_squared, t)

        tangent = accepted(kappa, floor, k_squared, range(size or 0))
        return contracted_angle(tangent, sqrt(k_squared))

    def trig_moment(self, order: Real) -> Real:
        return bessel.ratio(order, self.parameter)

    def circvar(self) -> Real:
        return bessel.first_ratio_complement(self.parameter)

    def entropy(self) -> Real:
        return self.parameter * self.circvar() - log(self.peak)

    @staticmethod
    def shape_from_resultant(length: Real, variance: Real) -> Real:
        return bessel.invert_first_ratio(length, variance)

    @classmethod
    def maximum_likelihood(cls, sample: Sample, fixed_direction: bool) -> Sequence[Real] | None:
        return cls.match_moments(sample, fixed_direction)

    def best_direction(self, sample: Sample) -> Real:
        return sample.resultant().direction


class vonmises_gen(rv_circular):
    """The von Mises distribution on [-pi, pi).

    Its density is ``exp(kappa cos(x - loc)) / (2 pi I0(kappa))``.

    Parameters
    ----------
    kappa : array_like
        The concentration, at least 0. Zero is the uniform law.
    loc : array_like, optional
        The mean direction.
    scale : array_like, optional
        A change of unit; see `rv_circular`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(f"{sc.vonmises.sf(1, 100):.6e}")
    5.101678e-22
    """

    _law = VonMises


vonmises = vonmises_gen(name="vonmises", shapes="kappa")

stand_for_family(stats.vonmises, vonmises)
if hasattr(stats, "VonMises"):  # From SciPy 2.0 on.
    stand_for_variable(stats.VonMises, vonmises.on(0.0, TAU), lambda law: (law.kappa, law.mu))
