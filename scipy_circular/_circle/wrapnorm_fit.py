"""Maximum likelihood for the wrapped normal law, whose likelihood can have many local maxima.

Narrow fits differ in where they cut the circle open, so the best cuts give the starts. For wide
fits, the starts are the peaks of the binned likelihood on a grid. Newton's method does the rest.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from .._core.climb import best_in_group, step_unit
from .._core.elementwise import PI, TAU, Real, branch, cos_sin, remainder, select
from .._core.sample import Sample
from .law import Law
from .search import Starts, climb_from

# On either side of this sigma, the turns or the harmonics below leave out less than 1e-17.
WIDE_SIGMA = 1.4
TURNS = (0, 1, -1, 2)
HARMONICS = (1, 2, 3, 4, 5, 6)
# From here on, no float tells the law from the uniform one.
UNIFORM_SIGMA = 10.0

_BINS = 64
# Below the first of these, the likelihood has features finer than a bin.
_GRID_SIGMAS = np.sqrt(-2.0 * np.log([*np.arange(0.78, 0.1, -0.04), 0.07, 0.04, 0.02, 0.01]))
_STARTS = 4
# A start may fall this far short of the best, in mean log-likelihood, and still be tried.
_MARGIN = 0.02


def _narrow_ratios(angle: Real, sigma: Real) -> Real:
    """Return log f, and sigma**k times its kth derivative over f for k = 1 to 4."""
    angle = remainder(angle)
    z, gap = angle / sigma, np.copysign(TAU / sigma, angle)
    turns = TURNS[1:] if sigma.max() > 1.0 else TURNS[1:3]
    sums = np.empty((5, *z.shape[::-1])).transpose(0, 2, 1)
    sums[0], sums[1] = 1.0, z
    for k in (2, 3, 4):
        np.multiply(sums[k - 1], z, out=sums[k])
    exponent = -0.5 * sums[2]
    for turn in turns:
        shifted = z - turn * gap
        term = np.exp(np.maximum(-0.5 * shifted * shifted - exponent, -100.0))
        sums[0] += term
        for k in (1, 2, 3, 4):
            term *= shifted
            sums[k] += term
    sums[1:] /= sums[0]
    sums[0] = np.log(sums[0]) + exponent - np.log(math.sqrt(TAU) * sigma)
    # From the moments of z to those of its Hermite polynomials.
    sums[4] += 3.0 - 6.0 * sums[2]
    sums[3] = 3.0 * sums[1] - sums[3]
    sums[2] -= 1.0
    sums[1] *= -1.0
    return sums


def _wide_ratios(angle: Real, sigma: Real) -> Real:
    """Return the same from the Fourier series."""
    cosine, sine = cos_sin(angle)
    sums = np.zeros((5, *angle.shape[::-1])).transpose(0, 2, 1)
    cos_p, sin_p = cosine, sine
    for p in HARMONICS:
        rate = p * np.minimum(sigma, 100.0)
        weight = 2.0 * np.exp(-0.5 * rate * rate)
        for k, (sign, wave) in enumerate(
            [(1, cos_p), (-1, sin_p), (-1, cos_p), (1, sin_p), (1, cos_p)]
        ):
            sums[k] += (sign * weight * rate**k) * wave
        cos_p, sin_p = cos_p * cosine - sin_p * sine, sin_p * cosine + cos_p * sine
    sums[1:] /= 1.0 + sums[0]
    sums[0] = np.log1p(sums[0]) - math.log(TAU)
    return sums


def derivatives(sample: Sample, direction: Real, sigma: Real) -> Real:
    """Return the mean log-likelihood and its derivatives, as `climb` wants them.

    The density solves the heat equation, so its derivatives in sigma follow from those in angle.
    """

    def terms(angles: Real) -> tuple[Real, ...]:
        ratios = branch(sigma < WIDE_SIGMA, _narrow_ratios, _wide_ratios, angles - direction, sigma)
        return *ratios, ratios[1] * ratios[1], ratios[1] * ratios[2], ratios[2] * ratios[2]

    value, r1, r2, r3, r4, r11, r12, r22 = sample.means(terms)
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
    return np.sqrt(sample.means(lambda x: [remainder(x - direction) ** 2])[0])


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
    return samples, remainder(bins * (TAU / _BINS)), _GRID_SIGMAS[levels]


def maximum_likelihood(law: type[Law], sample: Sample, fixed_direction: bool) -> tuple[Real, Real]:
    """Return sigma and the direction for each sample of a batch."""
    count = sample.angles.shape[1]
    everyone = np.arange(count)
    moment_sigmas, moment_directions = law.match_moments(sample, fixed_direction)
    moment_directions = moment_directions + np.zeros(count)
    starts = []

    def add(chosen: Real, found: Starts) -> None:
        starts.append((everyone[chosen][found[0]], *found[1:]))

    narrow = moment_sigmas < 1.0
    if fixed_direction:
        starts.append((everyone, np.zeros(count), _rms(sample, 0.0)))
    elif narrow.any():
        add(narrow, _cut_starts(select(sample, narrow)))
    wide = moment_sigmas > 0.6
    if wide.any():
        add(wide, _grid_starts(law, select(sample, wide), fixed_direction))
    faint = (moment_sigmas > 2.0) & (moment_sigmas < UNIFORM_SIGMA)
    starts.append((everyone[faint], moment_directions[faint], moment_sigmas[faint]))
    return climb_from(law, sample, starts, fixed_direction)
