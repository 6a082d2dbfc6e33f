"""Maximum likelihood for the bivariate von Mises law, from the mean products of its features.

A point of the climb is two turns of the directions, then the coefficients of the model's terms.
The likelihood is concave in the coefficients. The full model has no use for the turns.
"""

import itertools
from functools import partial

import numpy as np

from ...._core.elementwise import INF, PI, Real
from ...._core.numerics import bessel
from ...._core.numerics.newton import ascend
from ...._core.numerics.tangent import versine_sine
from ...fitting import Rows, no_maximum
from ...ties import refuse_copies
from .exponent import MAX_CONCENTRATION, TO_FEATURES, concentration, features, trapezoid_rule

_UNITS = np.eye(9).reshape(3, 3, 3, 3)
_KAPPAS = [-_UNITS[1, 0], -_UNITS[0, 1]]
MODELS = {
    "sine": np.array([*_KAPPAS, _UNITS[2, 2]]),
    "cosine": np.array([*_KAPPAS, sum(_KAPPAS) + _UNITS[1, 1] + _UNITS[2, 2]]),
    "full": np.array([*_KAPPAS, *_UNITS[1:, 1:].reshape(4, 3, 3), _UNITS[2, 0], _UNITS[0, 2]]),
}
# The features' derivative with respect to the direction that they are measured from.
_TURNING = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 1.0, 0.0]])
# A concentration may turn negative, so half a turn covers every direction.
_TURNS = np.array([0.0, 0.25, 0.5, -0.25]) * PI
# Below this circular variance, a column leaves no doubt about its direction.
_NARROW = 0.005
# Only a ridge under a thousandth of a radian wide needs so many.
_MAX_NODES = 300_000
_UNIFORM_PRODUCTS = np.outer([1.0, 1.0, 0.0], [1.0, 1.0, 0.0])


def _turned(angles: Real) -> Real:
    versine, sine = versine_sine(angles[:, None, None])
    return np.eye(3) + sine * _TURNING + versine * (_TURNING @ _TURNING)


def _cumulants(terms: Real, theta: Real) -> tuple[Real, Real, Real]:
    """Return the log normaliser, and the mean and covariance of the terms."""
    angles, _, weights, (_, x, y, kappa), log_total = trapezoid_rule(theta)
    if weights.size > _MAX_NODES:
        raise no_maximum("it keeps rising as the law closes in on a curve; add rows")
    level, by_versine, by_sine = np.einsum("kij,in->jkn", terms, features(angles))
    versine, sine = versine_sine(np.arctan2(y, x)[:, None])
    radial = by_sine * sine - by_versine * (1.0 - versine)
    tangential = by_sine * (1.0 - versine) + by_versine * sine
    kappa = np.maximum(kappa, 1e-6)  # Keeps the ratios below from 0/0.
    deficit = bessel.first_ratio_complement(kappa.ravel()).reshape(kappa.shape)
    sine_variance = (1.0 - deficit) / kappa
    cosine_variance = abs(deficit * (2.0 - deficit) - sine_variance)
    given_first = level + by_versine * versine + by_sine * sine - radial * deficit[:, None]
    mean = given_first @ weights[..., None]
    parts = (given_first - mean, 1.0), (radial, cosine_variance), (tangential, sine_variance)
    covariance = sum(part * (weights * size)[:, None] @ part.mT for part, size in parts)
    return log_total, mean[..., 0], covariance


def _surface(terms: Real, products: Real, points: Real, _: Real) -> tuple[Real, Real, Real]:
    coefficients = points[:, 2:]
    theta = np.einsum("sk,kij->sij", coefficients, terms)
    allowed = concentration(theta) <= MAX_CONCENTRATION
    log_total, mean, covariance = _cumulants(terms, np.where(allowed[:, None, None], theta, 0.0))
    seen = _turned(points[:, 0]) @ products @ _turned(points[:, 1]).mT
    first, second = _TURNING @ seen, seen @ _TURNING.T
    mixed = first @ _TURNING.T
    rates = [seen, first, second, _TURNING @ first, mixed, mixed, second @ _TURNING.T]
    by_term = np.einsum("rsij,kij->srk", rates, terms)
    totals = (by_term @ coefficients[..., None])[..., 0]
    hessian = np.empty((len(points), points.shape[1], points.shape[1]))
    hessian[:, :2, :2], hessian[:, 2:, 2:] = totals[:, 3:].reshape(-1, 2, 2), -covariance
    hessian[:, :2, 2:], hessian[:, 2:, :2] = by_term[:, 1:3], by_term[:, 1:3].mT
    gradient = np.hstack([totals[:, 1:3], by_term[:, 0] - mean])
    return np.where(allowed, totals[:, 0] - log_total, -INF), gradient, hessian


def _products(centres: Real, rows: Rows) -> list[Real]:
    first, second = (features(column) for column in rows.columns - centres[:, None])
    return [np.einsum("in,jn->ij", first * rows.weights, second)]


def _parameters(theta: Real, frame: Real, model: str) -> tuple[Real, Real, Real]:
    """Convert an exponent in angles measured from `frame`."""
    plain = TO_FEATURES.T @ theta @ TO_FEATURES
    pulls = np.array([complex(*plain[1:, 0]), complex(*plain[0, 1:])])
    turns = np.angle(pulls)
    if model == "full":
        first, second = (
            np.array([[z.real, z.imag], [-z.imag, z.real]]) for z in np.exp(1j * turns)
        )
        return frame + turns, abs(pulls), first @ plain[1:, 1:] @ second.T
    return frame + turns, abs(pulls), plain[1:, 1:] * np.cos(turns).round().prod() + 0.0


def _refuse_ridge(products: Real, rounding: float) -> None:
    """Raise if a + b z + c w + d z w is 0 on all the rows (z, w), as the full model can be."""
    waves = np.array([[0.0, 1.0, -1j], [1.0, 0.0, 0.0], [0.0, 1.0, 1j]]) @ np.linalg.inv(
        TO_FEATURES
    )
    moments = waves @ products @ waves.T
    first, second = (1 + np.subtract.outer(p, p) for p in ([0, 1, 0, 1], [0, 0, 1, 1]))
    if np.linalg.eigvalsh(moments[first, second])[0] < 1e-14 + rounding**2:
        raise no_maximum(
            "the rows are too close together for model='full', or one column is a copy of the "
            "other up to a Möbius map; use another model"
        )


def _best_turned(terms: Real, products: Real) -> Real:
    choices = (_TURNS[: 1 if v < _NARROW else None] for v in (products[1, 0], products[0, 1]))
    turns = np.array(list(itertools.product(*choices)))
    seen = _turned(turns[:, 0]) @ products @ _turned(turns[:, 1]).mT
    kappas = np.minimum(0.5 / seen[:, [1, 0], [0, 1]] - 0.5, 0.1 * MAX_CONCENTRATION)
    # A weak interaction is the sines' covariance over their variances, of about 1/(2 + kappa).
    interactions = 0.5 * seen[:, 2, 2] * (2.0 + abs(kappas)).prod(axis=1)
    limits = np.sqrt((1.0 + abs(kappas)).prod(axis=1))
    starts = np.column_stack([turns, kappas, interactions.clip(-limits, limits)])
    tops, heights = ascend(partial(_surface, terms, products), starts, hopeless=0.5)
    return tops[heights.argmax()]


def _best_unturned(terms: Real, products: Real) -> Real:
    """Climb with a shrinking share of uniform data mixed in.

    Without it, a step can raise a second mode far from narrow data, unseen until it dominates.
    """
    top, share = np.zeros((1, 2 + len(terms))), 0.1
    while share:
        share = 0.1 * share * (share > 0.1 * products[1, 1])
        surface = partial(_surface, terms, products + share * (_UNIFORM_PRODUCTS - products))
        top, _ = ascend(surface, top, free=np.arange(top.size) >= 2)
    return top[0]


@np.errstate(all="ignore")
def maximum_likelihood(rows: Rows, model: str) -> tuple[Real, Real, Real]:
    rows = rows.merged()
    refuse_copies(rows)
    if 2 * rows.weights.size < 2 + len(MODELS[model]):
        raise no_maximum(
            f"{rows.weights.size} distinct rows are too few for model={model!r}; add rows"
        )
    terms, centres = MODELS[model], np.angle(rows.thinned().resultant())
    (products,) = rows.total(partial(_products, centres), 1)
    if model == "full":
        _refuse_ridge(products, rows.rounding)
    top = (_best_unturned if model == "full" else _best_turned)(terms, products)
    theta = np.einsum("k,kij->ij", top[2:], terms)
    _, gradient, hessian = _surface(terms, products, top[None], None)
    slack = abs(gradient[0] / np.sqrt(abs(hessian[0].diagonal())))[2:].max()
    if not (slack < 1e-4 and concentration(theta) < 0.2 * MAX_CONCENTRATION):
        raise no_maximum(
            f"none that model={model!r} can reach with concentrations below "
            f"{MAX_CONCENTRATION:g}; the rows are too few, too close together, or on one curve"
        )
    return _parameters(theta, centres + top[:2], model)
