"""The default concentration of the kernel.

On the circle it minimises an estimate of the mean integrated squared error. As in Chiu's
stabilised rule, the estimate uses the sample's Fourier spectrum up to the order at which that
sinks into noise. No reference law is assumed, so opposite modes are kept.
"""

import math

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import i0e, logsumexp

from ..._core.elementwise import PI, TAU, Real, remainder
from .fourier import kernel_moments, sample_moments

MAX_KAPPA = 1e9
# The least standard deviation of the kernel, in steps of a grid. It leaves a ripple of 1e-4.
_LEAST_WIDTH = 0.7
# An order earns its place if its power is this many times the noise.
_PENALTY = 2.5
# The spectrum ends at a lull of this many orders, so heaps on round values are not taken for modes.
_LULL = 12
_ORDERS = 128, 1024, 16384
_HELD_OUT, _REFERENCE = 500, 4000


def _ceiling(step: float) -> float:
    return 1.0 / max((_LEAST_WIDTH * step) ** 2, 1.0 / MAX_KAPPA)


def _cutoff(ratios: Real) -> int:
    """Return the last order that holds signal, given each order's power over the noise."""
    gains = np.append(0.0, np.cumsum(ratios - _PENALTY))
    (records,) = (gains >= np.maximum.accumulate(gains)).nonzero()
    (strong,) = np.append(True, ratios > _PENALTY).nonzero()
    (lulls,) = (np.diff(strong) > np.maximum(strong[:-1], _LULL)).nonzero()
    return int(records[records <= strong[lulls[0] if lulls.size else -1]][-1])


def _spectrum(angles: Real, weights: Real, size: float, step: float) -> tuple[Real, float]:
    """Return the squared moments that hold signal, from order 1 on, and their noise."""
    highest = max(round(PI / step), 3) if step else _ORDERS[-1]
    ordered = np.sort(angles)
    tied = (ordered[1:] == ordered[:-1]).any()
    atoms = np.bincount(np.unique(angles, return_inverse=True)[1], weights) if tied else weights
    for count in _ORDERS:
        power = abs(sample_moments(angles, weights, min(count, highest + 1))[1:]) ** 2
        noise = 1.0 / size
        if len(power) >= 32:
            # Repeated rows raise the noise at all orders, up to that of the distinct values.
            floor = float(np.median(power[len(power) // 2 :])) / math.log(2.0)
            noise = max(noise, min(floor if step else 1.0, float(atoms @ atoms)))
        cutoff = _cutoff(power / noise)
        if 2 * cutoff < count or count > highest:
            break
    # The orders just beyond the cutoff hold signal too weak to prove, and leaving it out blurs.
    return power[: max(cutoff + cutoff // 4 + 1, 3)], noise


def circle_bandwidth(angles: Real, weights: Real, size: float, step: float) -> float:
    """Return kappa for radians with weights that add up to 1, from `size` observations.

    They were rounded to `step`, which is 0 if they were not.
    """
    offsets = remainder(angles - angles[0])
    # Data on a short arc are spread out first, which keeps the orders few.
    stretch = max(1.0, 0.5 / np.ptp(offsets))
    signal, noise = _spectrum(offsets * stretch, weights, size, step * stretch)
    orders = np.arange(1, len(signal) + 1)
    kappas = np.geomspace(0.1, 20.0 * len(signal) ** 2, 48)
    damping = kernel_moments(orders, np.minimum(kappas, MAX_KAPPA)[:, None])
    roughness = 0.5 * (i0e(2.0 * kappas) / i0e(kappas) ** 2 - 1.0)
    errors = ((1.0 - damping) ** 2 - noise * damping**2) @ signal + noise * roughness
    best = int(np.argmin(errors))
    kappa = kappas[best]
    if 0 < best < len(kappas) - 1:  # The vertex of a parabola.
        before, at, after = errors[best - 1 : best + 2]
        kappa *= (kappas[1] / kappas[0]) ** (0.5 * (before - after) / (before - 2.0 * at + after))
    return float(min(kappa * stretch**2, _ceiling(step)))


@np.errstate(under="ignore")
def torus_bandwidth(angles: Real, weights: Real, size: float, steps: Real) -> Real:
    """Return a kappa for each column.

    Their ratios are the marginals', and a common factor maximises the cross-validated likelihood.
    A row is held out together with its copies, which would otherwise drive kappa to infinity.
    """
    pairs = zip(angles.T, steps, strict=True)
    # The added 1 lets a column with a flat marginal share in any dependence.
    base = 1.0 + np.array([circle_bandwidth(x, weights, size, step) for x, step in pairs])
    ceilings = np.array(list(map(_ceiling, steps)))
    order = np.lexsort(angles.T)  # So that the order of the rows does not matter.
    order = order[np.random.default_rng(0).permutation(len(order))[:_REFERENCE]]
    rows, shares = angles[order], weights[order] / weights[order].sum()
    held = slice(_HELD_OUT)
    distances = sum(
        2.0 * kappa * np.sin(0.5 * (x[held, None] - x)) ** 2
        for kappa, x in zip(base, rows.T, strict=True)
    )
    logs = np.where(distances == 0.0, -np.inf, np.log(shares))
    if not np.isfinite(logs).any():
        return np.minimum(base, ceilings)

    def loss(log_factor: float) -> float:
        factor = math.exp(log_factor)
        scores = logsumexp(logs - factor * distances, axis=1)
        return float(
            np.log(TAU * i0e(factor * base)).sum() - np.average(scores, None, shares[held])
        )

    bounds = math.log(0.1 / base.max()), math.log(1e5)
    found = minimize_scalar(loss, bounds=bounds, options={"xatol": 0.03})
    growth = (len(angles) / len(rows)) ** (2.0 / (len(base) + 4.0))
    return np.minimum(base * math.exp(found.x) * growth, ceilings)
