"""Godambe's information, for fits that solve equations other than the likelihood's.

If each estimate makes the mean of a score p zero, their covariance is inv(A) B inv(A)' / n, with
B = cov(p, p) and A = cov(p, s) for the likelihood's own score s. Both are averaged over draws from
the fitted law. Centring the scores takes the normaliser out of them, so none is computed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.elementwise import Real
from .._torus.circular import on_circle
from .._torus.families.copula.couplings import conditionals
from .._torus.families.copula.fit import MAX_LIKELIHOOD_DIM
from .._torus.joint.fit import marginal_entries
from .._torus.joint.margin import Margin
from .layout import Layout
from .model import Chart

MAX_PARAMETERS = 150
_STEP = 1e-6
_NEAR_POLE = 1e-3
# From simulation: with less, the intervals of 4 angles cover too seldom at n = 30.
_POLE_PULL = 4.0

# For rounded data: maps a law and its draws to points in each draw's cell, and their shares of it.
Coarsen = Callable[[Any, Real], tuple[Real, Real]]


def _copula_terms(copula: Layout, numbers: list[float], angles: Real, pseudo: bool) -> list[Real]:
    """Return the log density up to a constant, and what the copula's fit maximises."""
    if copula.value._name != "torus_copula":
        return [copula.rebuilt(numbers).on(0.0, 2.0 * np.pi).logpdf(angles.T)] * 2
    rho, z = np.reshape(numbers[:-1], (len(angles), -1)), on_circle(np.ascontiguousarray(angles))
    denominator, a, b = conditionals(rho, z, slice(None if pseudo else 0))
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
    chart: Chart,
    layout: Layout,
    numbers: Callable[[Real], list[float]],
    options: dict[str, Any],
    coarsen: Coarsen | None,
) -> Real:
    """Return the covariance on the chart's axes, or None if the information does not exist.

    `numbers` turns the model's values into the layout's numbers, and `options` are the fit's.
    """
    model, dim = chart.model, layout.value.dim
    if model.free_count > MAX_PARAMETERS:
        raise ValueError(
            f"uncertainty is limited to {MAX_PARAMETERS} free parameters, not "
            f"{model.free_count}; fit fewer angles at a time"
        )
    entries = marginal_entries(options.get("marginal_families"), dim)
    methods = [str(own.get("method")).upper() for _, own in [(None, options), *entries]]
    if "MM" in methods:
        return None
    centre = chart.top.copy()
    if 3 < dim <= MAX_LIKELIHOOD_DIM:
        # Single observations draw a small sample's fit towards a pole, where the information
        # is far above the true law's, and at which the scores have no variance.
        count = dim * (dim - 1) // 2
        centre[:count] /= 1.0 + max(_POLE_PULL * count / model.size, _NEAR_POLE)
        layout = Layout(layout.rebuilt(numbers(chart.natural(centre[None])[0])))
    steps = np.diag([_STEP * scale.reach for scale in chart.scales])
    up, down = (chart.inside(centre + sign * steps) for sign in (1.0, -1.0))
    ends = (map(numbers, chart.natural(points)) for points in (up, down))
    moves = list(zip(*ends, np.diag(up - down), strict=True))
    first_stage = [model.labels[i].startswith("marginals") for i in chart.axes]
    pseudo = methods[0] == "PL" or dim > MAX_LIKELIHOOD_DIM
    single = _single(layout, moves, first_stage, pseudo, coarsen)
    return None if single is None else single / model.size


def _single(
    layout: Layout,
    moves: list[tuple[Any, Any, float]],
    first_stage: list[bool],
    pseudo: bool,
    coarsen: Coarsen | None,
) -> Real:
    """Return the covariance for one observation, or None.

    A move is the layout's numbers at both ends of a short step along one axis, and its length.
    """
    # Seeded, because an attribute should not change from one run to the next. From 7 angles on,
    # a draw can take a millisecond.
    draws = layout.value.rvs(size=20_000 if layout.value.dim < 7 else 6000, random_state=0)
    points, shares = coarsen(layout.value, draws) if coarsen else (draws, np.ones((1, len(draws))))
    draws, count = points.reshape(-1, layout.value.dim), shares.shape[1]
    own, fitted = np.empty((2, len(moves), count))
    for i, (up, down, length) in enumerate(moves):
        try:
            change = _terms(layout, up, draws, pseudo) - _terms(layout, down, draws, pseudo)
        except ValueError:  # The estimate lies on an edge of the parameter space.
            return None
        scores = change[[0, 1 if first_stage[i] else 2]].reshape(2, *shares.shape) / length
        own[i], fitted[i] = np.where(shares > 0.0, scores * shares, 0.0).sum(axis=1)
    fitted -= fitted.mean(axis=1, keepdims=True)
    sizes = fitted.std(axis=1)
    if not (np.isfinite(own).all() and np.all(sizes > 0.0)):
        return None
    fitted /= sizes[:, None]
    slopes = fitted @ own.T / (count * sizes)
    if np.linalg.cond(slopes) > 1e12:
        return None
    influence = np.linalg.solve(slopes, fitted) / sizes[:, None]
    return influence @ influence.T / count
