"""Bartlett's correction: how far a likelihood ratio's mean exceeds its degrees of freedom.

For one model against the truth, the excess is McCullagh and Cox's sum of invariants, to order 1/n.
With u a row's score and H its Hessian, in coordinates whose information is the identity, and
d = |u|² + trace H, it is

    (E|H|² - |E H⊗u|²)/2 - (E d² - |E d u|²)/4 + |E u⊗u⊗u|²/6,

where each mean is summed over the rows. They are found by quadrature, so any family will do. A
row's two variables are taken as linear in the coefficients, as they are for the vector link.
"""

from dataclasses import replace

import numpy as np

from ..._core.elementwise import PI, Real
from .cases import Cases
from .links import Link, differences

_NODES = 40
_HALF_TANGENTS = np.tan(PI * ((np.arange(_NODES) + 0.5) / _NODES - 0.5))
_MOST_ROWS = 1000
# The most coefficients. The work grows as their cube.
MAX_CORRECTED = 128


def representative(cases: Cases) -> Cases:
    """Return exact, weighted rows that stand for them all. High leverage keeps a row."""
    cases = replace(cases, half_widths=None)
    if len(cases.values) <= _MOST_ROWS:
        return cases
    columns = np.c_[np.ones(len(cases.values)), cases.design] * np.sqrt(cases.counts)[:, None]
    leverages = np.square(np.linalg.qr(columns)[0]).sum(axis=1)
    chances = np.minimum(leverages * (_MOST_ROWS / leverages.sum()), 1.0)
    kept = np.random.default_rng(0).random(len(chances)) < chances
    return replace(cases.rows(kept), weights=(cases.counts / chances)[kept])


def _at_nodes(link: Link, concentration: Real) -> tuple[Real, Real, Real]:
    """Return the chances of some errors in each row, and the scores and Hessians there."""
    # Even steps round the circle, drawn in towards the mode by a Möbius map.
    squeeze = np.minimum(np.reshape(link.law(link.shape_at(concentration)).spread, (-1, 1)), 1.0)
    tangents = squeeze * _HALF_TANGENTS
    if np.ndim(concentration):
        concentration = concentration.repeat(_NODES)
    terms, *steps = link.nearby(concentration, 2.0 * np.arctan(tangents).ravel(), slice(None))
    chances = np.exp(terms[0]).reshape(-1, _NODES) * (1.0 + _HALF_TANGENTS**2) / (1.0 + tangents**2)
    _, a, b, aa, ab, bb = differences(terms, steps[0], steps[1], np.ones(chances.size))
    scores = np.stack([a, b], axis=-1).reshape(-1, _NODES, 2)
    hessians = np.stack([aa, ab, ab, bb], axis=-1).reshape(-1, _NODES, 4)
    return chances / chances.sum(axis=1, keepdims=True), scores, hessians


class Bartlett:
    """The correction for a link at a point of its `basis`, for any coefficients that are tested."""

    def __init__(self, link: Link, point: Real) -> None:
        concentration, slopes = link.local(point)
        moving, self.size = np.broadcast_to(link.free, len(point)), link.cases.size
        slopes, basis = slopes[..., moving], link.basis[np.ix_(moving, moving)]
        chances, scores, hessians = _at_nodes(link, concentration)
        squares = (scores[..., None] * scores[..., None, :]).reshape(hessians.shape)

        def means(f: Real, g: Real) -> Real:
            return link.cases.counts[:, None, None] * ((f * chances[..., None]).mT @ g)

        flat = slopes.reshape(-1, len(basis))
        information = flat.T @ (means(scores, scores) @ slopes).reshape(flat.shape)
        whitening = np.linalg.inv(np.linalg.cholesky(information)).T
        self.slopes, self.basis = slopes @ whitening, basis @ whitening
        self.skews, self.bends = (self._summed(means(x, scores)) for x in (squares, hessians))
        # Each row's fourth moments, as a quadratic form in the covariance of its two variables.
        crossed = means(hessians, hessians).reshape(-1, 2, 2, 2, 2).swapaxes(2, 3).reshape(-1, 4, 4)
        self.quartics = crossed / 2.0 - means(squares + hessians, squares + hessians) / 4.0

    def _summed(self, thirds: Real) -> Real:
        """Carry each row's third moments from its two variables to the coefficients."""
        slopes = self.slopes
        flat = slopes.reshape(-1, slopes.shape[-1])
        layers = np.moveaxis(thirds @ slopes, -1, 0).reshape(flat.shape[1], -1, 2, 2)
        return np.array([flat.T @ (layer @ slopes).reshape(flat.shape) for layer in layers])

    def _excess(self, fixed: Real) -> float:
        """Return it for the model that cannot move along these orthonormal columns."""

        def free(x: Real) -> Real:
            return x - (x @ fixed) @ fixed.T

        slopes, skews, bends = free(self.slopes), self.skews, self.bends
        for _ in range(3):
            skews, bends = (np.moveaxis(free(x), -1, 0) for x in (skews, bends))
        covariances = (slopes @ slopes.mT).reshape(-1, 4)
        own = np.einsum("ia,iab,ib->", covariances, self.quartics, covariances)
        traces = np.trace(skews + bends, axis1=1, axis2=2)
        shared = traces @ traces / 4.0 + np.vdot(skews, skews) / 6.0 - np.vdot(bends, bends) / 2.0
        return float(own + shared)

    def excess(self, tested: Real) -> float:
        """Return the excess for the hypothesis that the marked coefficients are 0."""
        fixed = np.linalg.qr(self.basis[tested].T)[0]
        return self._excess(fixed[:, :0]) - self._excess(fixed)

    def over_normal(self, tested: Real, columns: int) -> float:
        """Return the ratio's mean over that in a normal linear model with so many columns."""
        count = int(tested.sum())
        normal = (columns + 1.0 - 0.5 * count) / self.size
        return (1.0 + max(self.excess(tested) / count, 0.0)) / (1.0 + normal)
