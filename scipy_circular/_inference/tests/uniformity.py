"""Tests of uniformity."""

import math
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import check_choice, finite_numbers
from ..._core.data.dataset import Data, read
from ..._core.data.grid import Grid
from ..._core.elementwise import NAN, TAU, Real
from ..._core.hints import Dependence, NanPolicy, OptionalArray, Resolution, Seed, Weighting
from ..dependence.design import Design
from ..resampling import Workers
from ..summaries.slices import window_between
from .departures import DEPARTURES, Departure, is_crowded
from .result import HypothesisResult, outcome
from .samples import (
    after_a_glance,
    require_one_sample,
    require_whole,
    totals,
    weighted_waves,
    with_grid,
)
from .shuffles import Resampling

# From so many angles, on a grid of so many cells, the formulas are as good as 9999 resamples.
_LARGE, _FINE = 50, 8


def uniformity_test(
    x: ArrayLike,
    method: Literal["rayleigh", "v", "kuiper", "watson", "rao", "hermans-rasson"] = "rayleigh",
    *,
    direction: float | None = None,
    high: float = TAU,
    low: float = 0,
    weights: OptionalArray = None,
    nan_policy: NanPolicy = "propagate",
    resolution: Resolution = "auto",
    dependence: Dependence = "auto",
    groups: OptionalArray = None,
    weighting: Weighting = "auto",
    n_resamples: int | None = None,
    rng: Seed = None,
    workers: Workers = 1,
) -> HypothesisResult:
    """Test whether angles are spread uniformly round the circle.

    Parameters
    ----------
    x : array_like
        One sample of angles, in any turn. Masked values are left out.
    method : str, optional
        The departure to look for, and the statistic:

        - "rayleigh": one preferred direction; n R².
        - "v": a preference for `direction`; the mean cosine about it.
        - "kuiper": any; Kuiper's V times sqrt(n) + 0.155 + 0.24/sqrt(n).
        - "watson": any; Watson's U².
        - "rao": any, and narrow clusters most; Rao's spacing statistic, in the data's unit.
        - "hermans-rasson": one mode or several; Hermans and Rasson's T.
    direction : float, optional
        For "v": the direction that was expected before the data were seen.
    high, low, weights, nan_policy : optional
        As for `circmean`.
    resolution : float or "auto", optional
        The step to which the angles were rounded, or 0 if they were not. By default it is found
        from the data, and the hypothesis is then that of a uniform angle, rounded likewise.
    dependence : {"auto", "serial", "none"}, optional
        Whether to allow for dependence between neighbouring rows. The default tests for it.
    groups : array_like, optional
        A label for each row, such as the animal. Only different groups are taken as independent.
    weighting : {"auto", "counts", "relative"}, optional
        Whether weights count observations, or only their ratios matter. The default takes whole
        numbers as counts.
    n_resamples : int, optional
        Simulate the p-value from so many samples. By default it is simulated below 50 angles and
        wherever there is no formula. Dependent rows and relative weights are never resampled.
    rng, workers : optional
        As for `goodness_of_fit`.

    Returns
    -------
    HypothesisResult
        It unpacks as ``statistic, pvalue``, and says what the p-value allows for.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> dawn_and_dusk = [5.1, 18.2, 17.4, 6.3, 5.8, 19.0, 6.9, 18.6, 17.9, 6.1, 5.5, 18.4]
    >>> for method in "rayleigh", "hermans-rasson":
    ...     print(sc.uniformity_test(dawn_and_dusk, method, high=24, rng=1).pvalue < 0.01)
    False
    True
    """
    check_choice("method", method, DEPARTURES)
    if (direction is None) == (method == "v"):
        raise ValueError(
            "method='v' tests for a direction that is given beforehand, and no other method takes "
            f"one, but method={method!r} came with direction={direction!r}"
        )
    origin = 0.0 if direction is None else finite_numbers("direction", direction, ())
    window = window_between(low, high)
    require_one_sample(x, "x")
    rows = read(x, [window], weights, nan_policy, weighting=weighting)
    design = Design(rows, after_a_glance(rows, dependence), groups)
    if rows.spoiled:
        return outcome(NAN, NAN)
    if (n := rows.size) < 2:
        raise ValueError(f"the test needs at least 2 observations, not {n:g}")
    kind = DEPARTURES[method]
    data = with_grid(rows, resolution, kind.ordered)
    grid = data.grids[0] if data.grids else None
    departure = kind(n, window.period / grid.step if grid else 0.0)
    observed = float(departure(*_turns(data, origin, kind.ordered)))
    statistic = observed
    if grid:  # The textbook's is of the angles as they were recorded.
        recorded = rows.in_order() if kind.ordered else rows
        statistic = float(kind(n, 0.0)(*_turns(recorded, origin, kind.ordered)))
    statistic *= window.period if method == "rao" else 1.0
    result = partial(outcome, statistic, resolution=grid and grid.step)
    if not design.is_plain:
        pvalue, size = dependent_pvalue(design, departure, direction)
        return result(pvalue, size, allowed_for=design.kind)
    large = n_resamples is None and n >= _LARGE and not 0.0 < departure.cells < _FINE
    if large and (limit := departure.limit(observed)) is not None:
        return result(limit, n)
    require_whole(rows)
    resampling = Resampling(n_resamples, rng, workers)
    pvalue, count = resampling.pvalue(observed, *_simulation(departure, grid, origin))
    return result(pvalue, n, n_resamples=count)


def _turns(data: Data, origin: float, ordered: bool) -> tuple[Real, Real]:
    """Return the angles in turns from an origin, and their counts."""
    angles = data.values[:, 0]
    if data.grids and (grid := data.grids[0]):
        # A cell that the end of the turn cuts short is not centred on its label.
        angles = np.mean(grid.edges(grid.rounded(angles)), axis=0) if ordered else angles
    return (angles - origin if origin else angles) * (1.0 / data.periods[0]), data.weights


def dependent_pvalue(
    design: Design, departure: Departure, direction: float | None = None
) -> tuple[float, float]:
    """Judge the statistic's trigonometric moments by how they vary. Add the effective size."""
    rows, weights = design.rows, departure.moment_weights()
    # On a grid, higher moments repeat the lower ones.
    weights = weights[: int(departure.cells / 2.0 + 1e-6) or None]

    def terms(angles: Real) -> Real:
        turns = (angles - (direction or 0.0)) / rows.periods[0]
        return weighted_waves(turns, np.sqrt(weights))[: None if direction is None else 1]

    sums = totals(terms, rows.values[:, 0], rows.weights)
    spread = design.spread(lambda index: terms(rows.values[index, 0]))
    pvalue = spread.length_pvalue(sums)
    if direction is not None:
        pvalue = 0.5 * pvalue if sums[0] > 0.0 else 1.0 - 0.5 * pvalue
    return pvalue, rows.size / spread.design_effect


def _simulation(departure: Departure, grid: Grid | None, origin: float) -> tuple[Any, int]:
    """Return the task that simulates the statistic, and the cost of one sample."""
    n = round(departure.n)
    if grid is None:
        return partial(_of_exact, departure), n
    ends = (np.array(grid.turn.ends) - grid.origin) / grid.step
    places = np.arange(math.floor(ends[0] + 0.5 + 1e-6), math.ceil(ends[1] + 0.5 - 1e-6))
    points = grid.origin + grid.step * places
    starts, stops = grid.edges(points)
    turns = ((0.5 * (starts + stops) if departure.ordered else points) - origin) / grid.turn.period
    shares = (stops - starts) / (stops - starts).sum()
    if is_crowded(n, departure.cells):
        return partial(_of_counts, departure, turns, shares), len(turns)
    return partial(_of_rounded, departure, turns, shares.cumsum()[:-1]), n


def _uniform(departure: Departure, rng: np.random.Generator, count: int) -> Real:
    turns = rng.random((count, round(departure.n)))
    if departure.ordered:
        turns.sort(axis=-1)
    return turns


def _of_exact(departure: Departure, rng: np.random.Generator, count: int) -> Real:
    return departure(_uniform(departure, rng, count), None)


def _of_rounded(
    departure: Departure, turns: Real, edges: Real, rng: np.random.Generator, count: int
) -> Real:
    return departure(turns[edges.searchsorted(_uniform(departure, rng, count))], None)


def _of_counts(
    departure: Departure, turns: Real, shares: Real, rng: np.random.Generator, count: int
) -> Real:
    return departure(turns, rng.multinomial(round(departure.n), shares, count).astype(float))
