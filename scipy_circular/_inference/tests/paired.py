"""Whether the two angles of a pair could as well be swapped."""

from functools import partial

import numpy as np

from ..._core.data.dataset import Data
from ..._core.elementwise import TAU, Real
from ..._core.numerics.tangent import cos_sin
from ..dependence.design import Design
from .chi_squares import chi_squares_sf
from .result import HypothesisResult, outcome
from .samples import require_whole
from .shuffles import Resampling, flipped_squares

# From so many pairs that differ about equally, the formula is about as good as 9999 swaps.
_LARGE = 40


def moore_vectors(pairs: Data) -> Real:
    """Return the differences of the pairs' unit vectors, with their ranks for lengths, over n."""
    first, second = pairs.values.T * (TAU / pairs.periods[0])
    half = cos_sin(0.5 * (first - second))[1]
    cosine, sine = cos_sin(0.5 * (first + second))
    order = abs(half).argsort()
    lengths, slack = abs(half)[order], pairs.rounding * TAU / pairs.periods[0] + 1e-15
    # Equal lengths share their ranks, and pairs that do not differ have none.
    counts = pairs.counts[order] * (lengths > slack)
    ties = np.append(0, np.diff(lengths) > slack).cumsum()
    totals = np.bincount(ties, counts)
    ranks = np.empty(len(order))
    ranks[order] = (totals.cumsum() - 0.5 * (totals - 1.0))[ties] * (counts > 0.0)
    return np.array([-sine, cosine]) * (np.sign(half) * ranks / max(counts.sum(), 1.0))


def paired_test(
    vectors: Real, design: Design, resampling: Resampling, step: float | None = None
) -> HypothesisResult:
    """Test that vectors, a column for each pair, are as likely to have the opposite sign.

    The statistic is the length of their sum, over the root of the number of pairs that differ.
    """
    pairs = design.rows
    sums, squares = pairs.total(vectors), np.einsum("ij,ij->j", vectors, vectors)
    if not (differ := squares > 1e-28).any():
        return outcome(0.0, 1.0, pairs.size)
    observed = float(sums @ sums)
    result = partial(outcome, (observed / pairs.counts[differ].sum()) ** 0.5, resolution=step)
    if not design.is_plain:
        spread = design.spread(vectors)
        size = pairs.size / spread.design_effect
        return result(spread.length_pvalue(sums), size, allowed_for=design.kind)
    large = pairs.total(squares) ** 2 >= _LARGE * pairs.total(squares**2)
    if resampling.n_resamples is None and large:
        weights = np.linalg.eigvalsh((vectors * pairs.counts) @ vectors.T)
        return result(chi_squares_sf(observed, np.maximum(weights, 0.0)), pairs.size)
    require_whole(pairs)
    task = partial(flipped_squares, vectors.T[differ], pairs.counts[differ])
    pvalue, count = resampling.pvalue(observed, task, int(differ.sum()))
    return result(pvalue, pairs.size, n_resamples=count)
