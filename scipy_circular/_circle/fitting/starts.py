"""Where searches start: the peaks of the likelihood of binned angles, on a grid of parameters."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.fft import irfft, rfft
from scipy.stats import qmc

from ..._core.data.sample import Sample
from ..._core.elementwise import INF, PI, TAU, Real, remainder
from ..._core.numerics.newton import best_in_group
from ..._core.scales import Scale
from ..law import Law
from .log_likelihood import mean_log_likelihood
from .space import Space

# For each start: which sample of the batch it belongs to, and its point.
type Starts = tuple[Real, Real]

_BINS = 64
_MOST_BINS = 2**18
# The number of trial shapes, by how many are free.
_TRIALS = (1, 32, 128, 384, 768)
_PEAKS = 4
_SCATTERED = 16
# A start may fall this far short of the best, in mean log-likelihood, and still be tried.
_MARGIN = 0.03
# Stands for the log of a density of zero.
_FLOOR = -1e4
# The most values in an array of heights.
_ROOM = 2**21


def histogram(sample: Sample, bins: int) -> Real:
    """Share each angle between the two nearest bins; return a row of shares for each sample.

    Bin j is centred j + 1/2 widths above zero, so none lies on a peak at a multiple of the width.
    """
    length, count = sample.angles.shape
    weights = 1.0 / length if sample.weights is None else sample.weights
    if sample.half_widths is not None:
        weights = weights * np.sinc(sample.half_widths / PI)  # A wide arc says little.
    position = sample.angles * (bins / TAU) + (bins - 0.5)
    left = position.astype(np.intp)
    upper = (position - left) * weights
    slots = (left % bins + bins * np.arange(count)).ravel()
    below, above = (np.bincount(slots, x.ravel(), count * bins) for x in (weights - upper, upper))
    return below.reshape(count, bins) + np.roll(above.reshape(count, bins), 1, axis=1)


def _centres(bins: int) -> Real:
    return remainder((np.arange(bins) + 0.5) * (TAU / bins))


def _finite(logs: Real) -> Real:
    return np.where(logs < INF, np.maximum(logs, _FLOOR), _FLOOR)


def _spread_over(scale: Scale, shares: Real) -> Real:
    """Map numbers in (0, 1) to working values, most of them within a reach or two of zero."""
    if scale.period:
        return scale.period * (shares - 0.5)
    if scale.high - scale.low <= 8.0 * scale.reach:
        return scale.low + (scale.high - scale.low) * shares
    origin = min(max(0.0, scale.low), scale.high)
    v = shares if origin == scale.low else -shares if origin == scale.high else 2.0 * shares - 1.0
    return (origin + scale.reach * 1.2 * v / (1.0 - 0.85 * abs(v))).clip(scale.low, scale.high)


@lru_cache(maxsize=32)
def _trials(
    family: Any, fixed_shapes: tuple[float | None, ...], thorough: bool
) -> tuple[Real, Real]:
    """Return valid working values of the free shapes, and each law's log density in the bins."""
    space = Space(family, (*fixed_shapes, 0.0))
    wanted = _TRIALS[min(space.free_shapes, len(_TRIALS) - 1)] * (8 if thorough else 1)
    points = np.empty((1, 0))
    # Where bounds are not declared, most points are invalid.
    for count in (2**10, 2**13, 2**16) if space.free_shapes else ():
        shares = qmc.Sobol(space.free_shapes, scramble=False).random(count)
        shares = (shares + 0.013) % 1.0  # Round values, such as no skew, are often stationary.
        points = np.transpose(list(map(_spread_over, space.scales, shares.T, strict=True)))
        if np.count_nonzero(space.valid(points)) >= wanted:
            break
    points = points[space.valid(points)][:wanted]
    if not len(points):
        return points, np.empty((_BINS, 0))
    law, zeros = space.laws(points)
    return points, _finite(law.logpdf(_centres(_BINS)[:, None] + zeros))


def grid_starts(space: Space, sample: Sample, thorough: bool = False) -> Starts:
    """Return the best trial shapes at each peak in direction, and in each shape's outer thirds.

    A `thorough` choice uses a finer grid, keeps poor starts too, and adds some from all over it.
    """
    trials, logs = _trials(space.family, space.fixed[:-1], thorough)
    if not len(trials):
        return np.empty(0, np.intp), np.empty((0, len(space.free)))
    turns = np.arange(_BINS if space.free_direction else 1)
    shares = histogram(sample, _BINS)[:, (turns[:, None] + np.arange(_BINS)) % _BINS]
    # With one shape, peaks differ in direction. With more, they may differ in shape alone.
    parts = [np.ones(len(trials), dtype=bool)]
    for column in trials.T if space.free_shapes > 1 or not space.free_direction else ():
        ranks = column.argsort().argsort()
        parts += [3 * ranks < len(trials), 3 * ranks >= 2 * (len(trials) - 1)]

    parts += list(np.eye(min(_SCATTERED, len(trials)), len(trials), dtype=bool)) * thorough
    # If laws have gaps in their support, the grid is a poor judge of peaks.
    gaps = np.any((logs == _FLOOR).any(axis=0) & ~((logs > _FLOOR) & (logs < -50.0)).any(axis=0))
    found = []
    step = max(1, _ROOM // (len(turns) * len(trials)))
    for first in range(0, len(shares), step):
        heights = shares[first : first + step] @ logs
        profile = heights.max(axis=2)
        top = profile.max(axis=1)
        # The further the data are from uniform, the more a coarse grid can misjudge them.
        margins = INF if thorough else _MARGIN + 0.08 * abs(top + math.log(TAU))
        samples, places = _peaks(profile, 2 * _PEAKS if gaps else _PEAKS, INF)
        close = gaps | (profile[samples, places] > (top - margins)[samples])
        samples, places = samples[close], places[close]
        found.append(np.c_[first + samples, places, heights[samples, places].argmax(axis=1)])
        by_trial, each = heights.max(axis=1), np.arange(len(heights))
        for part in parts[1:]:
            best = np.where(part, by_trial, -INF).argmax(axis=1)
            cells = np.c_[first + each, heights[each, :, best].argmax(axis=1), best]
            found.append(cells[by_trial[each, best] > top - margins])
    sizes = len(shares), _BINS, len(trials)
    cells = np.unique(np.ravel_multi_index(tuple(np.vstack(found).T), sizes))
    samples, places, best = np.unravel_index(cells, sizes)
    points = np.c_[trials[best], remainder(places * (TAU / _BINS))]
    return samples, points[:, : len(space.free)]


def _peaks(profile: Real, count: int, margin: float) -> tuple[Real, Real]:
    """Return the rows and columns of the highest local maxima of each circular row."""
    around = np.concatenate([profile[:, -1:], profile, profile[:, :1]], axis=1)
    before, after = around[:, :-2], around[:, 2:]
    # The uniform law makes a plateau, which is no peak unless there is nothing else.
    peaks = (profile >= np.maximum(before, after)) & (profile > np.minimum(before, after) + 1e-13)
    peaks[np.arange(len(profile)), profile.argmax(axis=1)] = True
    samples, places = peaks.nonzero()
    best = best_in_group(samples, profile[samples, places], count, margin)
    return samples[best], places[best]


def guessed_starts(space: Space, sample: Sample, guesses: Sequence[Any]) -> Starts:
    """Return starts at the guesses, with the best of the grid for whatever has none."""
    held = [
        fixed if fixed is not None or guess is None else float(guess)
        for fixed, guess in zip(space.fixed, guesses, strict=True)
    ]
    if space.free_direction and (turn := held[-1]) is not None:
        sample = Sample(remainder(sample.angles - turn), sample.weights, 0.0, sample.half_widths)
    rest = Space(space.family, held)
    samples, points = grid_starts(rest, sample)
    return samples, space.working(rest.natural(points), len(points))


def direction_starts(law: Law, sample: Sample) -> Starts:
    """Return starts for a law with fixed shapes, from bins as fine as its peak needs."""
    length, count = sample.angles.shape
    peak = np.nanmax(law.pdf(np.append(_centres(_BINS), 0.0)))
    needed = 64.0 * TAU * peak
    bins = 2 ** math.ceil(math.log2(min(max(needed, 256), max(32 * length, 1024), _MOST_BINS)))
    spectrum = rfft(_finite_logs(law, bins)).conj()
    found = []
    for first in range(0, count, step := max(1, _ROOM // bins)):
        rows = np.arange(first, min(first + step, count))
        profile = irfft(rfft(histogram(sample.among(rows), bins)) * spectrum)
        samples, places = _peaks(profile, 8, 0.01 if bins >= needed else INF)
        found.append((first + samples, remainder(places * (TAU / bins))))
        if bins < needed:
            # The likelihood may have a peak at each angle, which the bins only rank.
            angles = sample.angles[:, rows].T
            places = np.rint(angles * (bins / TAU)).astype(np.intp) % bins
            order = np.argsort(-np.take_along_axis(profile, places, axis=1), axis=1)[:, :256]
            likeliest = np.take_along_axis(angles, order, axis=1)
            found.append((rows.repeat(order.shape[1]), likeliest.ravel()))
    samples, directions = map(np.concatenate, zip(*found, strict=True))
    if bins < needed:
        heights = _finite(mean_log_likelihood(law, sample, samples, directions) / -_FLOOR)
        best = best_in_group(samples, heights, 16)
        samples, directions = samples[best], directions[best]
    return samples, directions[:, None]


def _finite_logs(law: Law, bins: int) -> Real:
    """Return the log density in each bin, with zeros a little less likely than anything else."""
    logs = law.logpdf(_centres(bins))
    finite = np.isfinite(logs)
    return np.where(finite, logs, logs[finite].min(initial=0.0) + _FLOOR)
