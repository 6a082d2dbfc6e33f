"""Whether the order of rows means anything: sorted samples look dependent, and are not."""

import math

import numpy as np
from scipy.special import stdtr

from ..._core.blocks import BLOCK
from ..._core.data.dataset import Data
from ..._core.elementwise import TAU, Real
from ..._core.numerics.tangent import cos_sin

# Dependence that escapes a test at this level costs intervals about a point of their coverage.
_LEVEL = 0.01
_FEWEST_PAIRS = 10
# The share of steps that go against the rest: at most so many in a column that is sorted but for
# slips, and in one that is sorted within blocks of three or more.
_SLIPS, _RESTARTS = 0.1, 0.34
_FURTHER = 3
_SHORTEST_STRETCH = 10
_LONGEST_WRITTEN_OUT = 36


def features(rows: Data) -> Real:
    """Return bounded functions of each column that show where its values lie and how widely."""
    found = np.empty((rows.dim, 4, len(rows.values)))
    for x, period, own in zip(rows.values.T, rows.periods, found, strict=True):
        if period:
            turned = (x - x[0]) * (TAU / period)
        else:
            low, middle, high = np.quantile(x, [0.1, 0.5, 0.9])
            turned = 2.0 * np.arctan((x - middle) / (high - low or 1.0))
        for part in _stretches(len(x)):
            own[2:, part] = cos_sin(turned[part])
        # From the mean direction, so that nothing depends on where zero is.
        cosine, sine = cos_sin(math.atan2(own[3].sum(), own[2].sum()))
        np.matmul([[cosine, sine], [-sine, cosine]], own[2:], out=own[:2])
        np.multiply(own[0], own[:2], out=own[2:])
        own[2:] *= 2.0
        own[2] -= 1.0
    return found.reshape(-1, len(rows.values))


def _stretches(count: int) -> list[slice]:
    return [slice(start, start + BLOCK // 2) for start in range(0, count, BLOCK // 2)]


def lag_one(terms: Real, linked: Real) -> tuple[Real, bool]:
    """Return each term's correlation between neighbours, and whether any is beyond chance.

    `linked` tells which rows are neighbours of the next. The test is Student's on the neighbours'
    products, with Bonferroni's bound, so it holds for heavy tails and for changing variances.
    """
    pairs = int(np.count_nonzero(linked))
    if not pairs:
        return np.zeros(len(terms)), False
    rows = terms.shape[1]
    means = terms.sum(axis=1, keepdims=True) / rows
    sums = np.zeros((3, len(terms)))
    sums[0] = (terms[:, 0] - means[:, 0]) ** 2
    for part in _stretches(rows - 1):
        centred = terms[:, part.start : part.stop + 1] - means
        later = centred[:, 1:]
        products = later * centred[:, :-1]
        if pairs < len(linked):
            products *= linked[part]
        sums += np.vecdot(later, later), products.sum(axis=1), np.vecdot(products, products)
    correlations, largest = [], 0.0
    for squares, total, product_squares in sums.T.tolist():
        variance, mean = squares / rows, total / pairs
        correlations.append(mean / variance if variance > 0.0 else 0.0)
        if variance > 0.0 and pairs >= _FEWEST_PAIRS:
            # Centring alone gives the products a small negative mean.
            excess = abs(mean + variance / (rows - 1))
            error = math.sqrt(abs(product_squares / pairs - mean * mean) / (pairs - 1))
            largest = max(largest, excess / error if error else math.inf)
    found = largest > 0.0 and 2.0 * len(terms) * stdtr(pairs - 1, -largest) < _LEVEL
    return np.array(correlations), bool(found)


def is_arranged(rows: Data, terms: Real, linked: Real) -> bool:
    """Tell whether neighbours' terms are alike only because the rows were sorted or tabulated."""
    if _is_table(rows):
        return True
    unsorted = [j for j, x in enumerate(rows.values.T) if not _is_sorted(x, linked)]
    # A sorted column may be the clock of a series, such as the hour of the day.
    if len(unsorted) < rows.dim and not (unsorted and _drifts(features(rows.of_columns(unsorted)))):
        return True
    # A file that joins several sources may be sorted only here and there.
    ordered = np.any([_sorted_stretches(rows.values[:, j]) for j in unsorted], axis=0)
    return bool(ordered.any()) and not lag_one(terms, linked & ~ordered)[1]


def _is_table(rows: Data) -> bool:
    """Tell whether each value comes once with its count, or is written out that many times."""
    (changes,) = (rows.values[1:] != rows.values[:-1]).any(axis=1).nonzero()
    runs = np.diff(changes, prepend=-1, append=len(rows.values) - 1)
    counted = rows.weights is not None and not rows.relative and np.any(rows.weights != 1.0)
    # Many runs, or equal ones, come from an instrument that holds its readings.
    written_out = len(runs) <= _LONGEST_WRITTEN_OUT and runs.mean() > 1.25 and np.ptp(runs) > 0
    return bool(counted or written_out) and len(rows.merged().values) == len(runs)


def _is_sorted(x: Real, linked: Real) -> bool:
    """Tell whether values run one way, but for a few slips or for jumps back to a new start."""
    steps = np.diff(x)[linked]
    against, along = sorted((steps[steps > 0.0], -steps[steps < 0.0]), key=len)
    moves = len(along) + len(against)
    if len(against) <= _SLIPS * moves:
        return moves > 0
    if len(against) > _RESTARTS * moves:
        return False
    low, high = np.quantile(x, [0.25, 0.75])
    return bool(np.median(against) >= max(1.9 * np.median(along), 0.5 * (high - low)))


def _sorted_stretches(x: Real) -> Real:
    """Mark the steps of long runs that go one way. A smooth series has them both ways, or none."""
    steps, marked = np.diff(x), np.zeros(len(x) - 1, bool)
    (moves,) = steps.nonzero()
    rising = steps[moves] > 0.0
    ends = np.flatnonzero(np.r_[True, rising[1:] != rising[:-1], True])
    lengths = np.diff(ends)
    (long,) = (lengths >= _SHORTEST_STRETCH).nonzero()
    fewer, more = sorted(np.bincount(rising[ends[long]], lengths[long], 2))
    for run in long if fewer <= _RESTARTS * more else ():
        marked[moves[ends[run]] : moves[ends[run + 1] - 1] + 1] = True
    return marked


def _drifts(terms: Real) -> bool:
    """Tell whether neighbours are more alike than rows a little further apart.

    In a series they are. Rows that are alike only through a sorted column are equally so.
    """
    here, after = terms[:, :-_FURTHER], terms[:, 1 : 1 - _FURTHER]
    gains = ((terms[:, _FURTHER:] - here) ** 2 - (after - here) ** 2).sum(axis=0)
    return len(gains) > _FEWEST_PAIRS and bool(gains.mean() * len(gains) ** 0.5 > 5.0 * gains.std())
