"""Maximum likelihood for the wrapped normal law, whose likelihood can have many local maxima.

Narrow fits differ in where they cut the circle open, so the best cuts give the starts. For wide
fits, the starts are the peaks of the binned likelihood on a grid. Newton's method does the rest.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from .._core.climb import best_in_group, step_unit
from .._core.elementwise import INF, PI, TAU, Real, branch, cos_sin, remainder, select
from .._core.sample import Sample
from .law import Law
from .search import Starts, climb_from

# Below this sigma, two turns make up the density. Above it, the Fourier series keeps 12 digits at
# the antimode, which is enough to steer by.
_FOURIER_SIGMA = 0.7

# Longer matrix products wake BLAS's threads, which costs far more than the product.
_UNTHREADED = 3500

_BINS = 64
# Narrower fits have features finer than a bin, so their starts come from the cuts.
_NARROW_SIGMA = 0.75
_GRID_SIGMAS = np.sqrt(-2.0 * np.log([*np.arange(0.78, 0.1, -0.04), 0.07, 0.04, 0.02, 0.01]))
_STARTS = 4
# A start may fall this far short of the best, in mean log-likelihood, and still be tried.
_MARGIN = 0.02


def _narrow_ratios(angle: Real, sigma: Real) -> Real:
    """Return log f, and sigma**k times its kth derivative over f for k = 1 to 4."""
    near = remainder(angle) / sigma
    far = near - np.copysign(TAU / sigma, near)
    exponent = -0.5 * near * near
    term = np.exp((-0.5 * far * far - exponent).clip(-100.0, 0.0))
    ratios = np.empty((5, *angle.shape[::-1])).transpose(0, 2, 1)
    ratios[0] = np.log1p(term) + exponent - np.log(math.sqrt(TAU) * sigma)
    near_term = 1.0 / (1.0 + term)
    term *= near_term
    for k in (1, 2, 3, 4):
        near_term *= near
        term *= far
        np.add(near_term, term, out=ratios[k])
    # From the moments of the standardised angle to those of its Hermite polynomials.
    ratios[4] += 3.0 - 6.0 * ratios[2]
    ratios[3] = 3.0 * ratios[1] - ratios[3]
    ratios[2] -= 1.0
    ratios[1] *= -1.0
    return ratios


@cache
def _harmonic_polynomials(degree: int) -> Real:
    """Return the kth derivative of 2 cos(p angle) by k, p and power of cos(angle).

    Odd derivatives leave out a factor sin(angle).
    """
    table = np.zeros((5, degree, degree + 1))
    for p in range(1, degree + 1):
        cosine = np.polynomial.chebyshev.cheb2poly([0.0] * p + [2.0])
        for k in range(5):
            powers = -np.polynomial.polynomial.polyder(cosine) if k % 2 else cosine
            table[k, p - 1, : len(powers)] = powers * (-p * p) ** (k // 2)
    return table


def _wide_ratios(angle: Real, sigma: Real) -> Real:
    """Return the same from the Fourier series."""
    degree = max(2, int(9.0 / sigma.min()))
    sigma = np.minimum(sigma, 100.0)[:, None]
    lengths = np.exp(-0.5 * (sigma * np.arange(1, degree + 1)) ** 2)
    coefficients = np.einsum(
        "sp,kpj,sk->skj", lengths, _harmonic_polynomials(degree), sigma ** np.arange(5)
    )
    cosine, sine = cos_sin(angle.T)
    ratios = np.empty((5, *cosine.shape))
    space = np.empty((degree + 1, *cosine[:, :_UNTHREADED].shape))
    space[0] = 1.0
    for start in range(0, len(angle), _UNTHREADED):
        part = cosine[:, start : start + _UNTHREADED]
        powers = space[..., : part.shape[1]]
        for j in range(degree):
            np.multiply(powers[j], part, out=powers[j + 1])
        out = ratios[..., start : start + _UNTHREADED]
        np.matmul(coefficients, powers.swapaxes(0, 1), out=out.swapaxes(0, 1))
    ratios[1::2] *= sine
    ratios[1:] *= 1.0 / (1.0 + ratios[0])
    ratios[0] = np.log1p(ratios[0]) - math.log(TAU)
    return ratios.swapaxes(1, 2)


def derivatives(sample: Sample, direction: Real, sigma: Real) -> Real:
    """Return the mean log-likelihood and its derivatives, as `climb` wants them.

    The density solves the heat equation, so its derivatives in sigma follow from those in angle.
    """

    def terms(angles: Real, direction: Real, sigma: Real) -> tuple[Real, ...]:
        ratios = branch(
            sigma < _FOURIER_SIGMA, _narrow_ratios, _wide_ratios, angles - direction, sigma
        )
        return *ratios, ratios[1] * ratios[1], ratios[1] * ratios[2], ratios[2] * ratios[2]

    value, r1, r2, r3, r4, r11, r12, r22 = sample.means(terms, direction, sigma)
    unit = step_unit(np.log(sigma)) / sigma
    return np.array(
        [value, -r1 * unit, r2, (r2 - r11) * unit * unit, (r12 - r3) * unit, 2.0 * r2 + r4 - r22]
    )


def _cut_starts(sample: Sample) -> Starts:
    """Return samples, directions and sigmas of the plain normal fits with the least variance."""
    sample = sample.sorted()
    angles = sample.angles
    weights = (
        np.full((len(angles), 1), 1.0 / len(angles)) if sample.weights is None else sample.weights
    )
    mean = sample.means(lambda x: [x])[0]
    # Cutting above an angle moves it, and all below it, up by a turn.
    moved = np.cumsum(weights, axis=0)
    offsets = angles - mean
    weighted = weights * offsets
    variances = np.cumsum(weighted, axis=0) + PI * moved * (1.0 - moved)
    variances *= 2.0 * TAU
    variances += np.einsum("ij,ij->j", weighted, offsets)
    # A cut is a local optimum when the antimode of its fit falls in its own gap.
    antimodes = (mean - PI) + TAU * moved
    optimal = antimodes >= angles - 1e-9
    optimal[:-1] &= antimodes[:-1] <= angles[1:] + 1e-9
    optimal[-1] &= antimodes[-1] <= angles[0] + (TAU + 1e-9)
    # The same cut, seen from the other side of the seam.
    optimal[-1] |= mean - PI <= angles[0]
    least = variances.min(axis=0)
    optimal &= variances <= least + 2.0 * _MARGIN * abs(least) + 1e-13
    cuts, samples = optimal.nonzero()
    best = best_in_group(samples, -variances[cuts, samples], _STARTS)
    cuts, samples = cuts[best], samples[best]
    whole = moved[cuts, samples % moved.shape[1]]
    directions = remainder(mean[samples] + TAU * np.where(cuts == len(angles) - 1, 0.0, whole))
    return samples, directions, _rms(select(sample, samples), directions)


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
    position = sample.angles * (_BINS / TAU) + _BINS
    left = position.astype(np.intp)
    position -= left
    left &= _BINS - 1
    left += _BINS * np.arange(count)
    weights = 1.0 / length if sample.weights is None else sample.weights
    position *= weights

    def total(shares: Real) -> Real:
        return np.bincount(left.ravel("F"), shares.ravel("F"), count * _BINS).reshape(count, _BINS)

    histogram = total(weights - position) + np.roll(total(position), 1, axis=1)
    return (histogram @ _grid_logpdf(law)).reshape(count, len(_GRID_SIGMAS), _BINS)


def _peaks(profile: Real, before: Real, after: Real) -> tuple[Real, Real]:
    peak = (profile >= before) & (profile >= after)
    samples, places = (peak & (profile >= profile.max(axis=1, keepdims=True) - _MARGIN)).nonzero()
    best = best_in_group(samples, profile[samples, places], _STARTS)
    return samples[best], places[best]


def _grid_starts(law: type[Law], sample: Sample, fixed_direction: bool) -> Starts:
    heights = _grid_heights(law, sample)
    if fixed_direction:
        padded = np.pad(heights[:, :, 0], ((0, 0), (1, 1)), constant_values=-np.inf)
        samples, levels = _peaks(padded[:, 1:-1], padded[:, :-2], padded[:, 2:])
        return samples, np.zeros(samples.size), _GRID_SIGMAS[levels]
    profile = heights.max(axis=1)
    samples, bins = _peaks(profile, np.roll(profile, 1, axis=1), np.roll(profile, -1, axis=1))
    levels = heights[samples, :, bins].argmax(axis=1)
    # Starting between the grid's points saves a Newton step.
    turns = bins + _vertex(*(heights[samples, levels, (bins + i) % _BINS] for i in (-1, 0, 1)))
    inner = levels.clip(1, len(_GRID_SIGMAS) - 2)
    place = inner + _vertex(*(heights[samples, inner + i, bins] for i in (-1, 0, 1)))
    sigmas = np.interp(place, np.arange(len(_GRID_SIGMAS)), _GRID_SIGMAS)
    return samples, remainder(turns * (TAU / _BINS)), sigmas


def _vertex(before: Real, at: Real, after: Real) -> Real:
    """Return where the parabola through three equally spaced heights peaks, within a step."""
    return (0.5 * (after - before) / np.maximum(2.0 * at - before - after, 1e-300)).clip(-1.0, 1.0)


def maximum_likelihood(law: type[Law], sample: Sample, fixed_direction: bool) -> tuple[Real, Real]:
    """Return sigma and the direction for each sample of a batch."""
    count = sample.angles.shape[1]
    everyone = np.arange(count)
    moment_sigmas, moment_directions = law.match_moments(sample, fixed_direction)
    moment_directions = moment_directions + np.zeros(count)
    starts, wide = [], np.ones(count, dtype=bool)
    if fixed_direction:
        starts.append((everyone, np.zeros(count), _rms(sample, 0.0)))
        wide = moment_sigmas > 0.6
    elif (maybe_narrow := everyone[moment_sigmas < 1.1 * _NARROW_SIGMA]).size:
        samples, directions, sigmas = _cut_starts(select(sample, maybe_narrow))
        narrow = sigmas < _NARROW_SIGMA
        starts.append((maybe_narrow[samples[narrow]], directions[narrow], sigmas[narrow]))
        wide[starts[0][0]] = False
    if wide.any():
        samples, directions, sigmas = _grid_starts(law, select(sample, wide), fixed_direction)
        starts.append((everyone[wide][samples], directions, sigmas))
    # Beyond the grid the law is nearly uniform, and the first moment is nearly all that counts.
    faint = (moment_sigmas > _GRID_SIGMAS[-2]) & (moment_sigmas < INF)
    starts.append((everyone[faint], moment_directions[faint], moment_sigmas[faint]))
    return climb_from(law, sample, starts, fixed_direction)
