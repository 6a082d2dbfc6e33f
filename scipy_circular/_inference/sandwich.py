"""Godambe's information, for fits that solve equations other than the likelihood's.

If each estimate makes the mean of a score p zero, their covariance is inv(A) B inv(A)' / n, with
B = cov(p, p) and A = cov(p, s) for the likelihood's own score s. Both are averaged over draws from
the fitted law. Centring the scores takes the normaliser out of them, so none is computed.
"""

from typing import Any

import numpy as np

from .._core.elementwise import Real
from .._torus.circular import on_circle
from .._torus.copula_fit import _conditionals
from .._torus.margin import Margin
from .layout import Layout


def _copula_terms(copula: Layout, numbers: list[float], angles: Real, pseudo: bool) -> list[Real]:
    """Return the log density up to a constant, and what the copula's fit maximises."""
    if copula.value._name != "torus_copula":
        return [copula.rebuilt(numbers).on(0.0, 2.0 * np.pi).logpdf(angles.T)] * 2
    rho, z = np.reshape(numbers[:-1], (len(angles), -1)), on_circle(np.ascontiguousarray(angles))
    denominator, a, b = _conditionals(rho, z, slice(None if pseudo else 0))
    log_density = -np.log(denominator)
    if not pseudo:
        return [log_density] * 2
    return [log_density, log_density + 0.5 * np.log(a * a - 4.0 * abs(b) ** 2).mean(axis=0)]


def _terms(layout: Layout, numbers: list[float], draws: Real, pseudo: bool) -> Real:
    """Return the log density, and what each stage of the fit maximises, as three rows."""
    law = layout.value
    if law._name != "torus_joint":
        density, second = _copula_terms(layout, numbers, law._window.to_radians(draws.T), pseudo)
        return np.array([density, np.zeros(len(draws)), second])
    (copula, own), *rest = layout.shares(numbers)
    margins = list(map(Margin, *(part.rebuilt(share) for part, share in rest)))
    if [(m.low, m.high) for m in margins] != [(m.low, m.high) for m in law._margins]:
        raise ValueError("an end of the support is estimated, so there is no information")
    first = sum(margin.law.logpdf(x) for margin, x in zip(margins, draws.T, strict=True))
    angles = np.array(list(map(Margin.angle, margins, draws.T)))
    density, second = _copula_terms(copula, own, angles, pseudo)
    return np.array([first + density, first, second])


def covariance(
    layout: Layout, moves: list[tuple[Any, Any, float]], first_stage: list[bool], pseudo: bool
) -> Real:
    """Return the covariance for one observation, or None if the information does not exist.

    A move is the layout's numbers at both ends of a short step along one axis, and its length.
    """
    # Seeded, because an attribute should not change from one run to the next. From 7 angles on,
    # a draw can take a millisecond.
    draws = layout.value.rvs(size=20_000 if layout.value.dim < 7 else 6000, random_state=0)
    own, fitted = np.empty((2, len(moves), len(draws)))
    for i, (up, down, length) in enumerate(moves):
        try:
            change = _terms(layout, up, draws, pseudo) - _terms(layout, down, draws, pseudo)
        except ValueError:  # The estimate lies on an edge of the parameter space.
            return None
        own[i], fitted[i] = change[[0, 1 if first_stage[i] else 2]] / length
    fitted -= fitted.mean(axis=1, keepdims=True)
    sizes = fitted.std(axis=1)
    if not (np.isfinite(own).all() and np.all(sizes > 0.0)):
        return None
    fitted /= sizes[:, None]
    slopes = fitted @ own.T / (len(draws) * sizes)
    if np.linalg.cond(slopes) > 1e12:
        return None
    influence = np.linalg.solve(slopes, fitted) / sizes[:, None]
    return influence @ influence.T / len(draws)
