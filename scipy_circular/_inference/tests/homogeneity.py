"""Tests of whether samples of angles differ."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import check_choice, unmasked
from ..._core.data.dataset import Data, read
from ..._core.elementwise import NAN, TAU, Real
from ..._core.hints import (
    Dependence,
    NanPolicy,
    OptionalArray,
    PerSample,
    Resolution,
    Seed,
    Weighting,
)
from ..dependence.design import Design, Spread
from ..resampling import Workers
from ..summaries.slices import window_between
from .differences import DIFFERENCES, Difference
from .paired import moore_vectors, paired_test
from .result import HypothesisResult, outcome
from .samples import after_a_glance, on_one_grid, require_one_sample, require_whole
from .shuffles import Resampling, regrouping_pvalue

_MOST_SAMPLES = 400


def homogeneity_test(
    *samples: ArrayLike,
    method: Literal["watson", "wheeler", "mean", "watson-williams", "concentration", "moore"]
    | None = None,
    paired: bool = False,
    high: float = TAU,
    low: float = 0,
    weights: PerSample = None,
    nan_policy: NanPolicy = "propagate",
    resolution: Resolution = "auto",
    dependence: Dependence = "auto",
    groups: OptionalArray = None,
    weighting: Weighting = "auto",
    n_resamples: int | None = None,
    rng: Seed = None,
    workers: Workers = 1,
) -> HypothesisResult:
    """Test whether two or more samples of angles differ.

    Parameters
    ----------
    *samples : array_like
        Angles in one unit, in any turn. Masked values are left out.
    method : str, optional
        The difference to look for, and the statistic:

        - "watson", the default: any; Watson's U².
        - "wheeler": in direction or spread, by ranks; Wheeler and Watson's W.
        - "mean": in mean direction, whatever the concentrations; Watson's Y.
        - "watson-williams": in mean direction, if the samples are otherwise alike; their F.
        - "concentration": in mean resultant length, whatever the directions; Levene's F.
        - "moore", the default for pairs and only for them: in direction or spread; Moore's R*.
    paired : bool, optional
        Whether there are two samples whose rows belong together, as before and after. Any method
        then compares its scores within each pair. A gap leaves the pair out.
    high, low, nan_policy : optional
        As for `circmean`.
    weights, groups : sequence of array_like, optional
        One array for each sample, or None for a sample without weights; for pairs, one array. A
        group, such as an animal, may have rows in several samples.
    resolution : float, "auto" or a sequence of them, optional
        The step to which all the samples, or each, were rounded. Samples on different grids are
        compared on the coarsest, unless only their mean directions are.
    dependence, weighting : optional
        As for `uniformity_test`. Each sample is a series of its own.
    n_resamples : int, optional
        Take the p-value from so many shuffles. By default they are used where a sample is too
        small for a formula. Dependent rows and relative weights are never shuffled.
    rng, workers : optional
        As for `goodness_of_fit`.

    Returns
    -------
    HypothesisResult
        It unpacks as ``statistic, pvalue``, and says what the p-value allows for.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> control = [350, 10, 5, 340, 20, 355, 15, 0]
    >>> shifted = [80, 100, 60, 20, 95, 110, 70]
    >>> result = sc.homogeneity_test(control, shifted, high=360, rng=1)
    >>> print(result.statistic.round(3), result.pvalue < 0.01)
    0.293 True
    """
    method = method or ("moore" if paired else "watson")
    check_choice("method", method, (*DIFFERENCES, "moore"))
    paired = paired or method == "moore"
    if not 2 <= len(samples) <= (2 if paired else _MOST_SAMPLES):
        raise ValueError(
            f"the test takes {'two samples' if paired else f'2 to {_MOST_SAMPLES} samples'}, each "
            f"as its own argument, not {len(samples)}; split one array by its labels first"
        )
    for i, sample in enumerate(samples):
        require_one_sample(sample, f"sample {i + 1}")
    window, resampling = window_between(low, high), Resampling(n_resamples, rng, workers)
    if paired:
        table = _side_by_side(*samples)
        both = read(
            table, [window] * 2, cast("OptionalArray", weights), nan_policy, weighting=weighting
        )
        designs, rows = [Design(both, dependence, groups)], [both.of_columns([j]) for j in (0, 1)]
    else:
        weights = _for_each(weights, "weights", len(samples))
        groups, rows = _for_each(groups, "groups", len(samples)), []
        for sample, own in zip(samples, weights, strict=True):
            rows.append(read(sample, [window], own, nan_policy, weighting=weighting))
        designs = [
            Design(x, after_a_glance(x, dependence), own)
            for x, own in zip(rows, groups, strict=True)
        ]
    if any(data.spoiled for data in rows):
        return outcome(NAN, NAN)
    if (least := min(data.size for data in rows)) < 2:
        raise ValueError(f"each sample needs at least 2 observations, but one has {least:g}")
    steps = resolution if np.ndim(cast("ArrayLike", resolution)) else [resolution] * len(rows)
    steps = _for_each(steps, "resolution", len(rows))
    alike, grid = rows, None
    feels_grids = method != "moore" and DIFFERENCES[method].feels_grids
    if feels_grids or any(not (isinstance(step, str) and step == "auto") for step in steps):
        rounded = [data.rounded(step) for data, step in zip(rows, steps, strict=True)]
        alike, grid = on_one_grid(rows, rounded) if feels_grids else (rows, None)
    if method == "moore":
        return paired_test(moore_vectors(both), designs[0], resampling)
    if _are_all_the_same(alike):
        raise ValueError("the angles of all the samples are the same, so none can differ")
    difference = DIFFERENCES[method](alike)
    if paired:
        first, second = (_scores(difference, rows, j) for j in (0, 1))
        return paired_test(first - second, designs[0], resampling, grid.step if grid else None)
    statistic = difference.statistic()
    result = partial(outcome, statistic, resolution=grid and grid.step)
    if not all(design.is_plain for design in designs):
        pvalue, size, allowed_for = _dependent_pvalue(difference, designs, groups)
        return result(pvalue, size, allowed_for=allowed_for)
    if n_resamples is None and (limit := difference.limit(statistic)) is not None:
        return result(limit, difference.n)
    for data in rows:
        require_whole(data)
    pvalue, count = regrouping_pvalue(*difference.shuffles(), resampling)
    return result(pvalue, difference.n, n_resamples=count)


def _side_by_side(a: ArrayLike, b: ArrayLike) -> Real:
    parts: Any = unmasked(a, "data"), unmasked(b, "data")
    columns = [np.ma.MaskedArray(x, mask=gaps).ravel() for x, gaps in parts]
    if len(columns[0]) != len(columns[1]):
        raise ValueError(
            f"paired samples must be equally long, not {len(columns[0])} and {len(columns[1])}"
        )
    return np.ma.column_stack(columns)


def _for_each(option: Any, name: str, count: int) -> Sequence[Any]:
    if option is None:
        return [None] * count
    if not hasattr(option, "__len__") or len(option) != count:
        raise ValueError(f"{name} must be a list with an entry for each of the {count} samples")
    return list(option)


def _are_all_the_same(samples: Sequence[Data]) -> bool:
    first, period = samples[0].values[0, 0], samples[0].periods[0]
    # The first few settle nearly every case.
    for part in slice(8), slice(None):
        for data in samples:
            turns = (data.values[part] - first) / period
            if abs(turns - np.rint(turns)).max() > 1e-15:
                return False
    return True


def _scores(difference: Difference, rows: Sequence[Data], j: int) -> Real:
    """Return the scores of a sample's rows, with the mean that they have on the common grid."""
    data, alike = rows[j], difference.samples[j]
    scores = difference.scores(j, data.values[:, 0])
    if alike is not data:
        total = alike.total(difference.scores(j, alike.values[:, 0]))
        scores += (total / alike.size - data.total(scores) / data.size)[:, None]
    return scores


def _dependent_pvalue(
    difference: Difference, designs: Sequence[Design], groups: Any
) -> tuple[float, float, str]:
    """Judge the contrasts between the samples' mean scores by how they vary.

    Return also the effective size, and what was allowed for.
    """
    rows, sizes = [design.rows for design in designs], difference.sizes
    scores = [_scores(difference, rows, j) for j in range(len(rows))]
    means = np.array([data.total(x) / data.size for data, x in zip(rows, scores, strict=True)])
    # Column j is what the mean of sample j adds to each sample's weighted departure from all.
    contrasts = np.sqrt(sizes)[:, None] * (np.eye(len(sizes)) - sizes / sizes.sum())
    sums = (contrasts @ means).ravel()
    kinds = [design.kind for design in designs]
    kind = next(kind for kind in ("groups", "series", "weights") if kind in kinds)
    if (labels := _shared_labels(designs, groups)) is not None:
        centred = np.hstack([x - mean[:, None] for x, mean in zip(scores, means, strict=True)])
        sample = np.arange(len(rows)).repeat([len(data.values) for data in rows])

        def terms(index: Any) -> Real:
            factors = (contrasts / sizes)[:, None, sample[index]]
            return (factors * centred[:, index]).reshape(len(sums), -1)

        values, counts = np.vstack([x.values for x in rows]), np.hstack([x.counts for x in rows])
        pooled = replace(rows[0], values=values, weights=counts, kept=None)
        spread = Design(pooled, "none", labels).spread(terms)
        return spread.length_pvalue(sums), sizes.sum() / spread.design_effect, "groups"
    spreads = [design.spread(x) for design, x in zip(designs, scores, strict=True)]
    size = float(sizes @ [1.0 / spread.design_effect for spread in spreads])
    return _combined(spreads, contrasts / sizes).length_pvalue(sums), size, kind


def _shared_labels(designs: Sequence[Design], groups: Sequence[Any]) -> Real:
    """Return the groups of all the rows, if any group has rows in two samples."""
    if any(labels is None for labels in groups):
        return None
    kept = [slice(None) if design.rows.kept is None else design.rows.kept for design in designs]
    parts = [np.ravel(np.asarray(x, object))[k] for x, k in zip(groups, kept, strict=True)]
    distinct = [set(part) for part in parts]
    count = len(set().union(*distinct))
    return np.concatenate(parts) if 1 < count < sum(map(len, distinct)) else None


def _combined(spreads: Sequence[Spread], factors: Real) -> Spread:
    """Return the uncertainty of mixtures of independent sums, with a column of factors for each."""
    grams = factors.T @ factors
    flat = np.array([spread.covariance.ravel() for spread in spreads])
    traces = grams.diagonal() * [spread.covariance.trace() for spread in spreads]
    products = grams**2 * (flat @ flat.T)
    # A covariance's product with itself is biased, and its `dimension` is not.
    own = traces**2 / [spread.dimension for spread in spreads]
    np.fill_diagonal(products, own)
    total = traces.sum()
    if not total > 0.0:
        return spreads[0]
    dimension = total**2 / products.sum()
    # Welch and Satterthwaite's rule, for the error in the trace.
    freedom = total**2 / (own @ [1.0 / spread.freedom for spread in spreads]) / dimension
    return Spread(np.array([[total]]), freedom, np.ones(1), dimension)
