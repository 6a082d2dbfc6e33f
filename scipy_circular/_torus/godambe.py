"""Godambe's information, for fits that solve equations other than the likelihood's.

If each estimate makes the mean of a score p zero, their covariance is inv(A) B inv(A)' / n, with
B = cov(p, p) and A = cov(p, s) for the likelihood's own score s. Both are averaged over draws from
the fitted law. Centring the scores takes the normaliser out of them, so none is computed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._core.data.dataset import Data
from .._core.elementwise import Real
from .._core.layout import Layout
from .._core.likelihood import scattered, shares
from .._core.parametrisation import Chart

MAX_PARAMETERS = 150
_STEP = 1e-6


def covariance(specification: Any, chart: Chart, data: Data) -> Real:
    """Return the covariance on the chart's axes, or None if the information does not exist."""
    if (found := _information(specification, chart, data)) is None:
        return None
    moves = found[1] @ found[2]
    return moves @ moves.T / (moves.shape[1] * data.size)


def influence(specification: Any, chart: Chart, data: Data) -> Callable[[Data], Real] | None:
    """Return a function that gives inv(A) p / n for each of some rows, but for a constant."""
    if (found := _information(specification, chart, data)) is None:
        return None
    scores, inverse, _ = found

    def of_rows(rows: Data) -> Real:
        points = _in_cells(chart.fitted.law, rows.values, rows)
        return inverse @ np.nan_to_num(scores(*points)[1]) / data.size

    return of_rows


def _information(specification: Any, chart: Chart, data: Data) -> tuple[Any, Real, Real] | None:
    """Return a function that gives scores, inv(A), and the fit's centred scores for the draws."""
    fitted = chart.fitted
    if fitted.free_count > MAX_PARAMETERS:
        raise ValueError(
            f"uncertainty is limited to {MAX_PARAMETERS} free parameters, not "
            f"{fitted.free_count}; fit fewer angles at a time"
        )
    centre = specification.information_point(chart, data.size)
    layout = Layout(fitted.law_at(chart.natural(centre[None])[0]))
    scores, draws = (
        partial(_scores, specification, chart, centre, layout),
        _draws(layout.value, data),
    )
    try:
        own, solved = scores(*draws)
    except ValueError:  # The estimate lies on an edge of the parameter space.
        return None
    solved -= solved.mean(axis=1, keepdims=True)
    sizes = solved.std(axis=1)
    if not (np.isfinite(own).all() and np.all(sizes > 0.0)):
        return None
    units = np.outer(sizes, sizes)
    slopes = solved @ own.T / (own.shape[1] * units)
    return (
        None if np.linalg.cond(slopes) > 1e12 else (scores, np.linalg.inv(slopes) / units, solved)
    )


def _scores(
    specification: Any, chart: Chart, centre: Real, layout: Layout, rows: Real, weights: Real
) -> Real:
    """Return the likelihood's scores and the fit's, averaged over each observation's rows."""
    fitted, steps = chart.fitted, np.diag([_STEP * scale.reach for scale in chart.scales])
    up, down = (chart.inside(centre + sign * steps) for sign in (1.0, -1.0))
    ends = (fitted.numbers(chart.natural(points)).tolist() for points in (up, down))
    scores = np.empty((2, len(steps), weights.shape[1]))
    for i, (*pair, length) in enumerate(zip(*ends, np.diag(up - down), strict=True)):
        above, below = (specification.objectives(layout, numbers, rows) for numbers in pair)
        part = max(filter(fitted.labels[chart.axes[i]].startswith, above), key=len)
        changes = np.reshape([above[key] - below[key] for key in ("", part)], (2, *weights.shape))
        scores[:, i] = np.where(weights > 0.0, changes * weights, 0.0).sum(axis=1) / length
    return scores


def _draws(law: Any, data: Data) -> tuple[Real, Real]:
    """Return rows for draws; for rounded data, several in each draw's cell, with their shares."""
    # Seeded, because an attribute should not change from one run to the next. From 7 angles on,
    # a draw can take a millisecond.
    draws = law.rvs(size=20_000 if law.dim < 7 else 6000, random_state=0)
    if data.half_widths is not None:
        draws = data.on_grids(draws[: len(draws) // 4])
    return _in_cells(law, draws, data)


def _in_cells(law: Any, values: Real, data: Data) -> tuple[Real, Real]:
    if data.half_widths is None:
        return values, np.ones((1, len(values)))
    points = scattered(values, data.steps, 16)
    return points.reshape(-1, law.dim), shares(law, points)
