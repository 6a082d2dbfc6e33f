"""Maximum likelihood for the wrapped normal law, whose likelihood can have many local maxima.

Narrow fits differ in where they cut the circle open, so the best cuts give the starts. For wide
fits, the starts are the peaks of the binned likelihood on a grid. Newton's method does the rest.
"""

import math
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ..._core.data.sample import Sample
from ..._core.elementwise import (
    INF,
    PI,
    TAU,
    Real,
    any_true,
    branch,
    exp,
    extremes,
    log,
    minimum,
    reciprocal,
    remainder,
    select,
)
from ..._core.numerics.newton import best_in_group
from ..._core.numerics.tangent import cos_sin
from ..fitting.trust_region import climb
from ..law import Law

# For each start: which sample of the batch it belongs to, its direction and its sigma.
type Starts = tuple[Real, Real, Real]

# Below this sigma, two turns make up the density. Above it, the Fourier series keeps 12 digits at
# the antimode, which is enough to steer by.
_FOURIER_SIGMA = 0.7

# Longer matrix products wake BLAS's threads, which costs far more than the product.
_UNTHREADED = 3500

_BINS = 64
_AROUND = np.c_[[-1, 0, 1]]
_BEFORE, _, _AFTER = (np.arange(_BINS) + _AROUND) % _BINS
# Narrower fits have features finer than a bin, so their starts come from the cuts.
_NARROW_SIGMA = 0.75
_GRID_SIGMAS = np.sqrt(-2.0 * np.log([*np.arange(0.78, 0.1, -0.04), 0.07, 0.04, 0.02, 0.01]))
_STARTS = 4
# A start may fall this far short of the best, in mean log-likelihood, and still be tried.
_MARGIN = 0.02


def _narrow_terms(angles: Real, direction: Real, sigma: Real) -> tuple[Real, ...]:
    """Return the log density but for a constant, and moments of the standardised angle z.

    Given an angle, z has two likely values, a turn apart. The moments are the means of z and z**2,
    and then their covariances.
    """
    near = remainder(angles - direction)
    near /= sigma
    turn = np.copysign(TAU * reciprocal(sigma), near)
    gap = turn - near
    gap -= near
    odds = turn * gap
    odds *= -0.5
    np.exp(np.maximum(odds, -100.0, out=odds), out=odds)
    total = odds + 1.0
    shift = odds / total
    shift *= turn
    square = near * near
    variance = shift * turn
    variance /= total
    mixed = variance * gap
    height = np.log1p(odds) - 0.5 * square
    return height, near - shift, square + shift * gap, variance, mixed, mixed * gap


def _narrow(sample: Sample, direction: Real, sigma: Real) -> Real:
    height, mean, square, variance, mixed, fourth = sample.means(_narrow_terms, direction, sigma)
    height -= log(math.sqrt(TAU) * sigma)
    bends = variance - 1.0, -mixed - 2.0 * mean, fourth - 2.0 * square
    return np.array([height, mean, square - 1.0, *bends])


@cache
def _harmonic_polynomials(degree: int) -> tuple[Real, Real]:
    """Return -p**2/2, and the kth derivative of 2 cos(p angle) by k, p and power of cos(angle).

    Odd derivatives leave out a factor sin(angle).
    """
    table = np.zeros((5, degree, degree + 1))
    for p in range(1, degree + 1):
        cosine = np.polynomial.chebyshev.cheb2poly([0.0] * p + [2.0])
        for k in range(5):
            powers = -np.polynomial.polynomial.polyder(cosine) if k % 2 else cosine
            table[k, p - 1, : len(powers)] = powers * (-p * p) ** (k // 2)
    return -0.5 * np.arange(1, degree + 1) ** 2, table


def _wide_terms(angles: Real, direction: Real, variance: Real) -> tuple[Real, ...]:
    """Return log(2 pi f), the first four derivatives of f over f, and products of the first two."""
    degree = max(2, int(9.0 / math.sqrt(extremes(variance)[0])))
    exponents, table = _harmonic_polynomials(degree)
    coefficients = (np.exp(np.multiply.outer(variance, exponents)) @ table).swapaxes(0, -2)
    cosine, sine = cos_sin((angles - direction).T)
    ratios = np.empty((5, *cosine.shape))
    for start in range(0, len(angles), _UNTHREADED):
        part = cosine[..., start : start + _UNTHREADED]
        powers = np.empty((degree + 1, *part.shape))
        powers[0] = 1.0
        for lower, higher in pairwise(powers):
            np.multiply(lower, part, higher)
        out = ratios[..., start : start + _UNTHREADED]
        np.matmul(coefficients, powers.swapaxes(0, -2), out=out.swapaxes(0, -2))
    ratios[1::2] *= sine
    ratios[1:] *= 1.0 / (1.0 + ratios[0])
    excess, r1, r2, r3, r4 = ratios.swapaxes(1, -1)
    return np.log1p(excess), r1, r2, r1 * r1, r1 * r2 - r3, r4 - r2 * r2


def _wide(sample: Sample, direction: Real, sigma: Real) -> Real:
    """The density solves the heat equation, so derivatives in sigma follow from those in angle."""
    sigma = minimum(sigma, 100.0)
    variance, unit = sigma * sigma, minimum(sigma, 1.0)
    height, r1, r2, r11, mixed, fourth = sample.means(_wide_terms, direction, variance)
    bends = (
        (r2 - r11) * unit * unit,
        mixed * unit * variance,
        variance * (2.0 * r2 + variance * fourth),
    )
    return np.array([height - math.log(TAU), -r1 * unit, r2 * variance, *bends])


def _derivatives(sample: Sample, direction: Real, sigma: Real) -> Real:
    """Return the mean log-likelihood and its derivatives, as `climb` wants them."""
    local = branch(sigma < _FOURIER_SIGMA, _narrow, _wide, sample, direction, sigma)
    return local.tolist() if local.ndim == 1 else local


def _cut_starts(sample: Sample) -> Starts:
    """Return samples, directions and sigmas of the plain normal fits with the least variance."""
    sample = sample.sorted()
    angles, weights, length = sample.angles, sample.weights, len(sample.angles)
    mean, square = sample.squeezed().means(lambda x: [x, x * x])
    # Cutting above an angle moves it, and all below it, up by a turn.
    moved = np.arange(1.0, length + 1.0)[:, None] / length if weights is None else weights.cumsum(0)
    antimodes = TAU * moved + (mean - PI)
    # A cut is a local optimum when the antimode of its fit falls in its own gap.
    optimal = np.empty(angles.shape, dtype=bool)
    optimal[:-1] = (antimodes[:-1] >= angles[:-1] - 1e-9) & (antimodes[:-1] <= angles[1:] + 1e-9)
    optimal[-1] = antimodes[-1] <= angles[0] + (TAU + 1e-9)
    del antimodes
    # The last cut is at the seam, and may as well move nothing.
    below = (angles * (1.0 / length if weights is None else weights)).cumsum(0)
    below[-1] = moved[-1] = 0.0
    cuts, samples = optimal.nonzero()
    turn = TAU * moved[cuts, samples % moved.shape[1]]
    means = select(mean, samples) + turn
    variances = select(square, samples) + TAU * (2.0 * below[cuts, samples] + turn) - means * means
    sigmas = np.sqrt(np.maximum(variances, 1e-13))
    best = best_in_group(samples, -np.log(sigmas), _STARTS, _MARGIN)
    samples, directions, sigmas = samples[best], remainder(means[best]), sigmas[best]
    # A tiny variance has cancelled.
    if any_true(sigmas < 1e-3):
        sigmas = _rms(sample.among(samples), directions)
    return samples, directions, sigmas


def _rms(sample: Sample, direction: Real) -> Real:
    return np.sqrt(sample.means(lambda x, mu: [remainder(x - mu) ** 2], direction)[0])


@cache
def _grid_logpdf(law: Any) -> Real:
    """Return the log density of each bin (rows) for each sigma and direction (columns)."""
    bins = np.arange(_BINS) * (TAU / _BINS)
    return np.hstack([law(float(sigma)).logpdf(bins[:, None] - bins) for sigma in _GRID_SIGMAS])


def _grid_heights(law: Any, sample: Sample) -> Real:
    """Return the mean log-likelihood by sample, sigma and direction, after linear binning."""
    length, count = sample.angles.shape
    position = sample.angles * (_BINS / TAU)
    position += _BINS
    left = position.astype(np.intp)
    position -= left
    left &= _BINS - 1
    left += _BINS * np.arange(count)

    def total(shares: Real) -> Real:
        shares = None if shares is None else shares.ravel("F")
        return np.bincount(left.ravel("F"), shares, count * _BINS).reshape(count, _BINS)

    weights = sample.weights
    right = total(position if weights is None else position * weights)
    histogram = total(weights) - right + right[:, _BEFORE]
    heights = (histogram / length if weights is None else histogram) @ _grid_logpdf(law)
    return heights.reshape(count, len(_GRID_SIGMAS), _BINS)


def _peaks(profile: Real, before: Real, after: Real) -> tuple[Real, Real]:
    samples, places = (profile >= np.maximum(before, after)).nonzero()
    best = best_in_group(samples, profile[samples, places], _STARTS, _MARGIN)
    return samples[best], places[best]


def _grid_starts(law: type[Law], sample: Sample, fixed_direction: bool) -> Starts:
    heights = _grid_heights(law, sample)
    if fixed_direction:
        padded = np.pad(heights[:, :, 0], ((0, 0), (1, 1)), constant_values=-np.inf)
        samples, levels = _peaks(padded[:, 1:-1], padded[:, :-2], padded[:, 2:])
        return samples, np.zeros(samples.size), _GRID_SIGMAS[levels]
    profile = heights.max(axis=1)
    samples, bins = _peaks(profile, profile[:, _BEFORE], profile[:, _AFTER])
    levels = heights[samples, :, bins].argmax(axis=1)
    # Starting between the grid's points saves a Newton step.
    turns = bins + _vertex(*heights[samples, levels, (bins + _AROUND) % _BINS])
    inner = np.minimum(np.maximum(levels, 1), len(_GRID_SIGMAS) - 2)
    place = inner + _vertex(*heights[samples, inner + _AROUND, bins])
    sigmas = np.interp(place, np.arange(len(_GRID_SIGMAS)), _GRID_SIGMAS)
    return samples, remainder(turns * (TAU / _BINS)), sigmas


def _vertex(before: Real, at: Real, after: Real) -> Real:
    """Return where the parabola through three equally spaced heights peaks, within a step."""
    return (0.5 * (after - before) / np.maximum(2.0 * at - before - after, 1e-300)).clip(-1.0, 1.0)


def _climb_from(sample: Sample, starts: list[Starts], fixed_direction: bool) -> tuple[Real, Real]:
    """Climb from every start, and return the best sigma and direction for each sample."""
    samples, directions, sigmas = map(np.concatenate, zip(*starts, strict=True))
    # Measuring from the start lets steps be finer than an ulp of the direction.
    chosen = sample.among(samples)
    about_start = Sample(remainder(chosen.angles - directions), chosen.weights)

    def surface(problems: Real, direction: Real, log_sigma: Real) -> Real:
        all_going = type(problems) is int or len(problems) == len(samples)
        going = about_start.squeezed() if all_going else select(about_start, problems)
        return _derivatives(going, direction, exp(log_sigma))

    start = log(sigmas.item() if len(samples) == 1 else sigmas)
    turns, log_sigmas, heights = climb(surface, start, not fixed_direction)
    best = best_in_group(samples, heights)
    # The uniform law is at infinity, where no climb arrives.
    sigmas = np.where(heights[best] <= 1e-15 - math.log(TAU), INF, np.exp(log_sigmas[best]))
    return sigmas, directions[best] + turns[best]


def maximum_likelihood(law: type[Law], sample: Sample, fixed_direction: bool) -> tuple[Real, Real]:
    """Return sigma and the direction for each sample of a batch."""
    count = sample.angles.shape[1]
    moments: Any = law.match_moments(sample.squeezed(), fixed_direction)
    moment_sigmas = np.array(moments[0], ndmin=1)
    starts, wide = [], moment_sigmas > (0.6 if fixed_direction else -INF)
    if fixed_direction:
        starts.append((np.arange(count), np.zeros(count), _rms(sample, 0.0)))
    elif (chosen := (moment_sigmas < 1.1 * _NARROW_SIGMA).nonzero()[0]).size:
        samples, directions, sigmas = _cut_starts(sample.among(chosen))
        narrow = sigmas < _NARROW_SIGMA
        starts.append((chosen[samples[narrow]], directions[narrow], sigmas[narrow]))
        wide[starts[0][0]] = False
    if (chosen := wide.nonzero()[0]).size:
        samples, directions, sigmas = _grid_starts(law, sample.among(chosen), fixed_direction)
        starts.append((chosen[samples], directions, sigmas))
        # Beyond the grid the law is nearly uniform, and the first moment is nearly all that counts.
        (faint,) = ((moment_sigmas > _GRID_SIGMAS[-2]) & (moment_sigmas < INF)).nonzero()
        starts.append((faint, (moments[1] + np.zeros(count))[faint], moment_sigmas[faint]))
    return _climb_from(sample, starts, fixed_direction)
