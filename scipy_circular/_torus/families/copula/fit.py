"""Maximum likelihood and pseudo-likelihood for the d-variate copula, with c1 = 1.

The couplings are the off-diagonal of ``B @ B.T``, scaled to a trace just below 1. Every square B
gives a valid copula and every certified copula has a B, so the search needs no constraint. A point
is B and then an offset for each angle. A score is the matrix G with which a change dH of complex
couplings changes the mean log-likelihood by ``Re sum(G * dH)``.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...._core.elementwise import Real
from ...circular import on_circle
from ...fitting import Rows, no_maximum, sampling_noise
from ...ties import (
    lags_from_first,
    refuse_copies,
    refuse_tied_lags,
    refuse_tied_pairs,
    tied_lags,
    ties,
)
from .couplings import Tree, conditionals
from .denominator import Denominator

MAX_LIKELIHOOD_DIM = 6
_MAX_WORK = 2e9
_RULE_TOLERANCE, _RULE_BUDGET = 1e-6, 2e5
_MAX_ROUNDS = 4
# A pole on a tie of this weight is taken for the tie's doing. Compass points give lighter ones.
_HEAVY_TIE = 0.04
_OPTIONS = {"ftol": 1e-13, "gtol": 1e-8, "maxcor": 30, "maxiter": 2000}

type Height = Callable[[Real, Real], tuple[float, Real, Real]]


class _Top(NamedTuple):
    height: float
    point: Real
    signs: Real


def margin(dim: int) -> float:
    """Return the least D.

    From four angles on, the normaliser stays finite at a pole, so nothing else keeps the fit off
    one. Quasi-random normalisers need more room still.
    """
    return 1e-10 if dim <= 3 else 1e-4 if dim <= MAX_LIKELIHOOD_DIM else 1e-2


def _pseudo_sums(rho: Real, turn: Real, rows: Rows) -> tuple[Real, Real]:
    z = np.multiply(rows.columns, turn, order="C")
    denominator, a, b = conditionals(rho, z, slice(None))
    inverse = 1.0 / abs(a * a - 4.0 * (b.real**2 + b.imag**2))
    value = -0.5 * np.log(inverse).mean(axis=0) - np.log(denominator)
    a *= inverse
    lever = (a.sum(axis=0) - len(z) / denominator - 2.0 * a) * z - 4.0 * inverse * b
    return rows.mean(value), (lever * (rows.weights / len(z))).conj() @ z.T


def _pseudo_height(rows: Rows, rho: Real, turn: Real) -> tuple[float, Real, Real]:
    value, score = rows.total(partial(_pseudo_sums, rho, turn), len(rho) // 2)
    return value, score, score


def _data_sums(rho: Real, turn: Real, rows: Rows) -> tuple[Real, Real]:
    z = np.multiply(rows.columns, turn, order="C")
    denominator = conditionals(rho, z, slice(0))[0]
    return -rows.mean(np.log(denominator)), (z * (-rows.weights / denominator)).conj() @ z.T


def _node_sums(rho: Real, last: int, nodes: Rows) -> tuple[Real, Real]:
    z = nodes.columns
    _, a, b = conditionals(rho, z, last)
    inverse = 1.0 / abs(a * a - 4.0 * (b.real**2 + b.imag**2))
    masses = nodes.weights * np.sqrt(inverse)
    inverse *= masses
    lever = z * (a * inverse)
    lever[last] -= (2.0 * a * z[last] + 4.0 * b) * inverse
    return masses.sum(), lever.view(float) @ z.view(float).T


def _exact_height(
    rows: Rows, nodes: Rows, last: int, rho: Real, turn: Real
) -> tuple[float, Real, Real]:
    value, score = rows.total(partial(_data_sums, rho, turn), len(rho) // 2)
    total, pull = nodes.total(partial(_node_sums, rho, last), len(rho) // 2)
    return value - np.log(total), score + pull / total, score


def _couplings(point: Real) -> Real:
    factor = point[:-1]
    product = factor @ factor.T * ((1.0 - margin(len(factor))) / (factor * factor).sum())
    return 0.5 * (product + product.T) - np.diag(product.diagonal())


def _climb(height: Height, start: Real, aligning: bool) -> tuple[float, Real]:
    """`height` returns its value, its score, and the part of the score that is the data's."""

    def depth(flat: Real) -> tuple[float, Real]:
        point = flat.reshape(start.shape)
        factor, rho = point[:-1], _couplings(point)
        value, score, data_score = height(rho, np.exp(-1j * point[-1, :, None]))
        slope = score.real + score.real.T
        np.fill_diagonal(slope, 0.0)
        by_factor = (1.0 - margin(len(rho))) * slope @ factor - (slope * rho).sum() * factor
        by_offset = (rho * (data_score.T - data_score).imag).sum(axis=1) * aligning
        return -value, -np.append(by_factor / (factor * factor).sum(), by_offset)

    found = minimize(depth, start.ravel(), jac=True, method="L-BFGS-B", options=_OPTIONS)
    return -found.fun, found.x.reshape(start.shape)


def _nodes(rho: Real) -> tuple[Rows, Any]:
    """Return a rule that suits these couplings, and the angle that it integrates exactly."""
    form = Denominator(rho)
    integral = form.over_all_but((0,))
    found = integral.log_mean(np.zeros((1, 1)), _RULE_BUDGET, _RULE_TOLERANCE)
    points, weights = (np.hstack(parts) for parts in zip(*found.level[0].blocks(), strict=True))
    # The second half of the nodes mirrors the first.
    half = slice((weights.size + 1) // 2)
    angles = np.repeat(form.turns[:, None], weights[half].size, axis=1)
    angles[integral.outer] += integral.outer_angles(points[:, half])
    return Rows(on_circle(angles), weights[half] / weights[half].sum()), integral.last


def _climb_exactly(rows: Rows, point: Real, aligning: bool) -> tuple[float, Real]:
    """Climb with a fixed rule, until the rule made for the top agrees with it."""
    rule = _nodes(_couplings(point))
    for _ in range(_MAX_ROUNDS):
        hoped, point = _climb(partial(_exact_height, rows, *rule), point, aligning)
        rule = _nodes(rho := _couplings(point))
        height = _exact_height(rows, *rule, rho, np.exp(-1j * point[-1, :, None]))[0]
        if abs(height - hoped) < _RULE_TOLERANCE:
            break
    return height, point


def _products(rows: Rows) -> tuple[Real, Real]:
    weighted = rows.columns * rows.weights
    return weighted @ rows.columns.conj().T, weighted @ rows.columns.T


def _sign_choices(rows: Rows) -> Real:
    """Return the signs that the strongest pairs suggest, and for few angles their rivals."""
    dim = len(rows.columns)
    if dim <= 4:
        return np.array([(1.0, *rest) for rest in itertools.product((1.0, -1.0), repeat=dim - 1)])
    direct, mirrored = rows.total(_products, dim)
    leaning = abs(mirrored) ** 2 - abs(direct) ** 2
    signs = np.cos(Tree.strongest(leaning).lowest_point(leaning)).round()
    choices = signs * (1.0 - 2.0 * np.eye(dim + 1, dim, -1))[: 1 if dim > 10 else None]
    return choices * choices[:, :1]


def _reflected(rows: Rows, signs: Real) -> Rows:
    return Rows(rows.columns.real + 1j * signs[:, None] * rows.columns.imag, rows.weights)


def _start(rows: Rows, aligning: bool) -> Real:
    """Invert the second moments, as for a normal law."""
    moments = rows.total(_products, len(rows.columns))[0]
    offsets = Tree.strongest(moments).lowest_point(-moments) * aligning
    turned = (moments * np.exp(-1j * np.subtract.outer(offsets, offsets))).real
    factor = np.linalg.cholesky(np.linalg.inv(0.98 * turned + 0.02 * np.eye(len(turned))))
    return np.vstack([factor / np.linalg.norm(factor), offsets])


def _refuse_pole_on_tie(rows: Rows, rho: Real, signs: Real, offsets: Real) -> None:
    """Raise if only the margin has kept the fit from an infinite density at a tie."""
    turned = Rows(signs[:, None] * rows.columns - offsets[:, None], rows.weights, rows.rounding)
    for tie in ties(turned, lags_from_first(len(rho), False), _HEAVY_TIE):
        z = on_circle(np.append(0.0, tie.angles))
        denominator = 1.0 + (z.conj() @ rho @ z).real
        if tie.weight > 1.5 * rows.weights.min() and denominator < 2.0 * margin(len(rho)):
            raise tied_lags(tie)


@np.errstate(all="ignore")
def fit_couplings(rows: Rows, exact: bool, aligning: bool) -> tuple[Real, Real, Real]:
    """Return the couplings, signs and offsets. Unless `aligning`, the last two change nothing."""
    rows = rows.merged()
    dim, count = rows.columns.shape
    if count * dim * dim > _MAX_WORK:
        raise ValueError(
            f"a fit of {dim} angles is limited to {int(_MAX_WORK) // dim**2:,} rows, not "
            f"{count:,}; fit a random sample of them"
        )
    refuse_copies(rows)
    refuse_tied_pairs(rows, aligning)
    if dim > 2:
        refuse_tied_lags(rows, aligning, anywhere=True)
    angles, rows = rows, Rows(on_circle(np.ascontiguousarray(rows.columns)), rows.weights)
    few, tops = rows.thinned(), []
    for signs in _sign_choices(rows) if aligning else np.ones((1, dim)):
        seen = _reflected(few, signs)
        top = _climb(partial(_pseudo_height, seen), _start(seen, aligning), aligning)
        tops.append(_Top(*top, signs))
    tops.sort(key=lambda top: -top.height)
    rivals = [top for top in tops[:3] if top.height >= tops[0].height - 0.1 * sampling_noise(few)]

    def finish(top: _Top) -> _Top:
        seen = _reflected(rows, top.signs)
        if exact:
            return _Top(*_climb_exactly(seen, top.point, aligning), top.signs)
        return _Top(*_climb(partial(_pseudo_height, seen), top.point, aligning), top.signs)

    _, point, signs = max(map(finish, rivals), key=lambda top: top.height)
    rho = _couplings(point)
    _refuse_pole_on_tie(angles, rho, signs, point[-1])
    if not Denominator(rho).floor > (1e-9 if dim <= 3 else 0.0):
        raise no_maximum("in too many rows, one column is all but fixed by the others; add rows")
    return rho, signs, point[-1] - point[-1, 0]
