"""Maximum likelihood for the trivariate copula, over each hub in turn.

The weights a1 and a2 of the two spokes fill a diamond, so the climb is in artanh(a1 + a2) and
artanh(a1 - a2). Two more parameters turn the spokes' lags, for data that are not yet aligned.
"""

import itertools
from functools import partial

import numpy as np

from ...._core.elementwise import INF, Real
from ...._core.numerics.newton import ascend
from ...circular import on_circle
from ...fitting import Rows, no_maximum, search
from ...ties import refuse_tied_lags, refuse_tied_pairs

SPOKES = ((1, 2), (0, 2), (0, 1))
# Within 1e-10 of the diamond's edge, the climb is taken for one that never ends.
_STEEPEST = 11.9
_UPPER = np.array([13.0, 13.0, INF, INF])
_MIX = np.array([[0.5, 0.5], [0.5, -0.5]])
_FEW_ROWS = 200


def _sums(coefficients: Real, pairs: Real, rows: Rows) -> tuple[Real, ...]:
    """Sum log|N|**2, and the derivatives of log N in the coefficients of N = 1 + c1 e1 + c2 e2."""
    lags = rows.columns[pairs]
    total = (coefficients[:, None] @ lags)[:, 0]
    total += 1.0
    size = total.real**2 + total.imag**2
    lags *= (total.conj() * (1.0 / size))[:, None]
    weighted = lags * rows.weights
    return np.log(size) @ rows.weights, weighted.sum(axis=2), weighted @ lags.transpose(0, 2, 1)


def _surface(lags: Rows, pairs: Real, points: Real, starts: Real) -> tuple[Real, Real, Real]:
    count, edges = len(points), np.tanh(points[:, :2])
    room, turn = np.cosh(points[:, :2]) ** -2.0, np.exp(-1j * points[:, 2:])
    coefficients = edges @ _MIX * turn
    log_size, first, second = lags.total(partial(_sums, coefficients, pairs[starts]), count)
    # How the two coefficients move with each of the four parameters.
    jacobian = np.zeros((count, 4, 2), dtype=complex)
    jacobian[:, :2] = room[..., None] * _MIX * turn[:, None]
    jacobian[:, [2, 3], [0, 1]] = -1j * coefficients
    terms = jacobian * first[:, None]
    gradient = -2.0 * terms.real.sum(axis=2)
    hessian = 2.0 * (jacobian @ second @ jacobian.transpose(0, 2, 1)).real
    hessian[..., 2:] -= 2.0 * terms.imag
    hessian[:, 2:, :2] = hessian[:, :2, 2:].transpose(0, 2, 1)
    hessian[:, [0, 1], [0, 1]] -= 2.0 * edges * gradient[:, :2] + room
    gradient[:, :2] -= edges
    return 0.5 * np.log(room).sum(axis=1) - log_size, gradient, hessian


def maximum_likelihood(rows: Rows, aligning: bool) -> tuple[tuple[float, float, float], Real, Real]:
    """Return the couplings, signs and offsets. Unless `aligning`, the last two change nothing."""
    rows = rows.merged()
    refuse_tied_pairs(rows, aligning)
    refuse_tied_lags(rows, aligning, anywhere=aligning)
    all_signs = np.array([(1, *rest) for rest in itertools.product((1, -1), repeat=2)])
    choices, z, columns = all_signs[: 4 if aligning else 1], on_circle(rows.columns), []
    for signs in choices:
        seen = [
            column if sign > 0 else column.conj() for sign, column in zip(signs, z, strict=True)
        ]
        columns += [seen[spoke] * seen[hub].conj() for hub in range(3) for spoke in SPOKES[hub]]
    cases = list(itertools.product(choices, range(3)))
    lags = Rows(np.array(columns), rows.weights)

    # A lag's resultant is about minus its weight, and nearer 1 than the weight is.
    resultants = lags.mean(lags.columns).reshape(-1, 2)
    turns = np.angle(resultants) * aligning
    guess = -(resultants * np.exp(-1j * turns)).real
    guesses = [guess / (0.5 + abs(guess).sum(axis=1, keepdims=True))]
    if rows.effective_size < _FEW_ROWS:
        corners = [(0.9, 0.0), (0.0, 0.9), (0.45, 0.45), (0.45, -0.45)]
        guesses += [np.full(guess.shape, corner) * sign for corner in corners for sign in (1, -1)]
    starts = np.vstack([np.hstack([np.arctanh(2.0 * a @ _MIX), turns]) for a in guesses])
    free = np.array([True, True, aligning, aligning])

    def climb(lags: Rows, starts: Real, kinds: Real) -> tuple[Real, Real]:
        surface = partial(_surface, lags, 2 * kinds[:, None] + [0, 1])
        hopeless = 20.0 / lags.effective_size
        return ascend(surface, starts, -_UPPER, _UPPER, free=free, longest=1.0, hopeless=hopeless)

    top, case = search(climb, lags, starts, np.tile(np.arange(len(cases)), len(guesses)))
    if abs(top[:2]).max() > _STEEPEST:
        raise no_maximum(
            "in too many rows, one column is a copy of another or is fixed by the other two"
        )
    signs, hub = cases[case]
    spokes = np.tanh(top[:2]) @ _MIX
    # An independent spoke has weight 0, which three couplings can only approach.
    w, offsets, others = np.ones(3), np.zeros(3), list(SPOKES[hub])
    w[others], offsets[others] = np.copysign(np.maximum(abs(spokes), 1e-15), spokes), top[2:]
    w /= np.cbrt(w.prod())
    return (float(w[0] * w[1]), float(w[0] * w[2]), float(w[1] * w[2])), signs, offsets - offsets[0]
