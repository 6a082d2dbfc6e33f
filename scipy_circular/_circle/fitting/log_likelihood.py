"""The log-likelihood of exact angles and arcs in radians, for many laws at once."""

import numpy as np

from ..._core.blocks import BLOCK
from ..._core.data.sample import Sample
from ..._core.elementwise import Real, branch, patch, remainder, select
from ..._core.numerics.quadrature import unit_rule
from ..law import UNDERFLOW, Law

# Enough for three digits, unless a law is much narrower than a cell.
_ROUGH_NODES = 6


def log_likelihoods(law: Law, offsets: Real, half_widths: Real) -> Real:
    """Return the log density of each exact angle and the log probability of each arc, flat."""

    def of_arcs(law: Law, offsets: Real, half_widths: Real) -> Real:
        arc = remainder(offsets - half_widths), remainder(offsets + half_widths), 2.0 * half_widths
        p = law.arc(*arc)
        return patch(np.log(p), p < UNDERFLOW, type(law).log_tiny_arc, law, *arc)

    return branch(
        half_widths > 0.0, of_arcs, lambda law, x, _: law.logpdf(x), law, offsets, half_widths
    )


def log_terms(angles: Real, half_widths: Real, law: Law, directions: Real) -> Real:
    """Return each observation's term: a row for each, and a column for each direction."""
    offsets = angles - directions
    if half_widths is None:
        return law.logpdf(offsets)
    flat_law = select(law, np.tile(np.arange(len(directions)), len(angles)))
    return log_likelihoods(flat_law, offsets.ravel(), half_widths.ravel()).reshape(angles.shape)


def mean_log_likelihood(law: Law, sample: Sample, samples: Real, directions: Real) -> Real:
    """Score `samples` of a batch, each at its own direction and, if it has elements, its law."""

    def terms(angles: Real, half_widths: Real, law: Law, directions: Real) -> list[Real]:
        arcs = None if sample.half_widths is None else half_widths
        return [log_terms(angles, arcs, law, directions)]

    scores = np.empty(len(samples))
    step = max(1, BLOCK // len(sample.angles))
    for start in range(0, len(samples), step):
        part = slice(start, start + step)
        chosen = select(sample, samples[part])
        arrays = chosen.angles, chosen.angles if chosen.half_widths is None else chosen.half_widths
        (scores[part],) = chosen.means(terms, select(law, part), directions[part], of=arrays)
    return scores


def rough_mean_of_cells(law: Law, sample: Sample, samples: Real, directions: Real) -> Real:
    """Do as `mean_log_likelihood` does for rounded angles, from a few densities in each cell."""

    def terms(angles: Real, half_widths: Real) -> list[Real]:
        first, widths = angles - half_widths - directions, 2.0 * half_widths
        rule = zip(*unit_rule(_ROUGH_NODES), strict=True)
        return [np.log(widths * sum(w * law.pdf(first + x * widths) for x, w in rule))]

    chosen = select(sample, samples)
    return chosen.means(terms, of=(chosen.angles, chosen.half_widths))[0]
