"""Global maximum likelihood for the fits that have no method of their own."""

import math
from collections.abc import Sequence

import numpy as np

from ..._core.blocks import BLOCK
from ..._core.data.sample import Sample
from ..._core.elementwise import (
    INF,
    PI,
    TAU,
    Real,
    branch,
    exp,
    log,
    patch,
    remainder,
    select,
)
from ..._core.numerics.tangent import cos_sin
from ..law import UNDERFLOW, Law
from .trust_region import best_in_group, by_differences, climb

# For each start: which sample of the batch it belongs to, its direction and its spread.
Starts = tuple[Real, Real, Real]

# Bounds the work when a likelihood is flat, where any of the cells will do.
_MAX_CELLS = 4096


def log_likelihoods(law: Law, offsets: Real, half_widths: Real) -> Real:
    """Return the log density of each exact angle and the log probability of each arc, flat."""

    def of_arcs(law: Law, offsets: Real, half_widths: Real) -> Real:
        arc = remainder(offsets - half_widths), remainder(offsets + half_widths), 2.0 * half_widths
        p = law.arc(*arc)
        return patch(np.log(p), p < UNDERFLOW, type(law).log_tiny_arc, law, *arc)

    return branch(
        half_widths > 0.0, of_arcs, lambda law, x, _: law.logpdf(x), law, offsets, half_widths
    )


def mean_log_likelihood(
    law: Law, sample: Sample, samples: Real, directions: Real, slack: float = 0.0
) -> Real:
    """Score `samples` of a batch, each at its own direction and, if it has elements, its own law.

    With `slack`, every observation first moves that much nearer to the direction, which bounds
    the likelihood of all directions within that distance.
    """

    def terms(angles: Real, half_widths: Real, law: Law, directions: Real) -> list[Real]:
        offsets = angles - directions
        if slack:
            offsets = np.maximum(abs(remainder(offsets)) - slack, 0.0)
        if sample.half_widths is None:
            return [law.logpdf(offsets)]
        flat_law = select(law, np.tile(np.arange(len(directions)), len(angles)))
        return [
            log_likelihoods(flat_law, offsets.ravel(), half_widths.ravel()).reshape(angles.shape)
        ]

    scores = np.empty(len(samples))
    step = max(1, BLOCK // len(sample.angles))
    for start in range(0, len(samples), step):
        part = slice(start, start + step)
        chosen = select(sample, samples[part])
        arrays = chosen.angles, chosen.angles if chosen.half_widths is None else chosen.half_widths
        (scores[part],) = chosen.means(terms, select(law, part), directions[part], of=arrays)
    return scores


def climb_from(
    family: type[Law],
    sample: Sample,
    starts: Sequence[Starts],
    fixed_direction: bool,
    fixed_spread: bool = False,
) -> tuple[Real, Real]:
    """Climb from every start, and return the best shape and direction for each sample."""
    samples, directions, spreads = map(np.concatenate, zip(*starts, strict=True))
    # Measuring from the start lets steps be finer than an ulp of the direction.
    chosen = sample.among(samples)
    angles = remainder(chosen.angles - directions)
    about_start = Sample(angles, chosen.weights, half_widths=chosen.half_widths)

    def height(problems: Real, direction: Real, log_spread: Real) -> Real:
        law = family(family.shape_from_spread(np.exp(log_spread)))
        return mean_log_likelihood(law, about_start, problems, direction)

    def by_formulas(problems: Real, direction: Real, log_spread: Real) -> Real:
        all_going = type(problems) is int or len(problems) == len(samples)
        going = about_start.squeezed() if all_going else select(about_start, problems)
        return family.likelihood_derivatives(going, direction, exp(log_spread))  # type: ignore[misc]

    has_formulas = sample.half_widths is None and family.likelihood_derivatives is not None
    turns, log_spreads, heights = climb(
        by_formulas if has_formulas else by_differences(height),
        log(spreads.item() if len(samples) == 1 else spreads),
        free_direction=not fixed_direction,
        free_spread=not fixed_spread,
    )
    best = best_in_group(samples, heights)
    spreads = np.exp(log_spreads[best])
    if not fixed_spread:
        # The uniform law is at infinity, where no climb arrives.
        spreads[heights[best] <= _uniform_height(sample) + 1e-15] = INF
    return family.shape_from_spread(spreads), directions[best] + turns[best]


def _uniform_height(sample: Sample) -> Real:
    if sample.half_widths is None:
        return -math.log(TAU)
    widths = np.where(sample.half_widths > 0.0, 2.0 * sample.half_widths, 1.0)
    return sample.means(lambda widths: [np.log(widths / TAU)], of=widths)[0]


def search_direction(law: Law, sample: Sample) -> Real:
    """Find the best direction for a fixed shape, by branch and bound over cells of the circle."""
    count, spread = sample.angles.shape[1], law.spread
    if spread == INF:
        return sample.resultant().direction
    samples, centres, half = np.arange(count), np.zeros(count), PI
    while half > min(spread, 1.0) / 64.0 and half > 1e-17:
        half /= 4.0
        samples = np.repeat(samples, 4)
        centres = (centres[:, None] + half * np.array([-3.0, -1.0, 1.0, 3.0])).ravel()
        heights = mean_log_likelihood(law, sample, samples, centres)
        # Two bounds on a maximum in the cell: by the nearest approach, and by the curvature.
        bounds = np.minimum(
            mean_log_likelihood(law, sample, samples, centres, half), heights + (half / spread) ** 2
        )
        bounds = np.maximum(bounds, heights)
        (alive,) = (bounds >= heights[best_in_group(samples, heights)][samples]).nonzero()
        alive = alive[best_in_group(samples[alive], bounds[alive], _MAX_CELLS)]
        samples, centres, heights = samples[alive], centres[alive], heights[alive]
    best = best_in_group(samples, heights, 16)
    starts = [(samples[best], centres[best], np.full(best.size, spread))]
    return climb_from(type(law), sample, starts, fixed_direction=False, fixed_spread=True)[1]


def fit_arcs(family: type[Law], sample: Sample, fixed_direction: bool) -> tuple[Real, Real]:
    """Fit censored data, climbing from the best points of a coarse grid and from the moments."""
    count = sample.angles.shape[1]
    mean = np.zeros(count) if fixed_direction else sample.resultant().direction

    def squared_distances(angles: Real, half_widths: Real, mean: Real) -> list[Real]:
        return [2.0 * (1.0 - cos_sin(angles - mean)[0]) + half_widths**2 / 3.0 + 1e-32]

    (variance,) = sample.means(squared_distances, mean, of=(sample.angles, sample.half_widths))
    turns = np.zeros(1) if fixed_direction else np.arange(12) * (TAU / 12)
    grid_turns, grid_spreads = (grid.ravel() for grid in np.meshgrid(turns, [0.3, 0.8, 1.8]))
    samples = np.repeat(np.arange(count), grid_turns.size)
    directions, spreads = (
        remainder(mean[samples] + np.tile(grid_turns, count)),
        np.tile(grid_spreads, count),
    )
    law = family(family.shape_from_spread(spreads))
    best = best_in_group(samples, mean_log_likelihood(law, sample, samples, directions), 3)
    starts = [
        (np.arange(count), mean, np.sqrt(variance)),
        (samples[best], directions[best], spreads[best]),
    ]
    return climb_from(family, sample, starts, fixed_direction)
