"""Fitting one family to every slice of the data, and saying why a slice has no estimate."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._core.data.observations import Observations
from ..._core.data.sample import Sample
from ..._core.elementwise import EPS, INF, NAN, PI, TAU, Real, any_true, remainder, select, where
from ..._core.window import Window
from ..law import in_radians
from .quasi_newton import fit_any
from .search import fit_arcs, search_direction

_FINE, _NO_DATA, _TOO_FEW, _IDENTICAL, _HALF, _OVERLAP = range(6)
# A fit narrower than this is more than the rounding of a uniform one.
_FAINT = 4.0
_UNBOUNDED = "so the likelihood rises for ever as the law narrows"
_CAUSES = {
    _NO_DATA: "no angle is left once masked, omitted and weightless ones are left out",
    _TOO_FEW: "there are too few angles (a Cauchy fit needs 3, and the others 2); add data",
    _IDENTICAL: f"the angles are all identical, {_UNBOUNDED}; fix any shape, or add data",
    _HALF: (
        f"one angle holds half the weight or more, {_UNBOUNDED}; if the data are rounded, pass "
        "their intervals as CensoredData, or else use method='MM'"
    ),
    _OVERLAP: f"the intervals all share a point, {_UNBOUNDED}; fix any shape, or add data",
}


class Fitter:
    """One kind of fit. Shapes and `loc` are None if free, and otherwise in the user's unit."""

    def __init__(
        self,
        law: Any,
        window: Window,
        by_moments: bool,
        shapes: list[float | None],
        loc: float | None,
        guesses: tuple[Any, ...] = (),
    ) -> None:
        self.law = law
        self.has_formulas = isinstance(law, type)
        # `scale` stretches the data's window, but leaves the shape in the family's own unit.
        self.window = window
        self.by_moments = by_moments
        self.shapes = shapes
        self.loc = loc
        self.guesses = guesses
        self.free_shape = None in shapes
        self.fixed_direction = loc is not None
        self.robust = self.has_formulas and law.heavy_tailed and not by_moments

    @np.errstate(all="ignore")
    def fit_one(self, data: Observations) -> list[Real]:
        """Return the shapes and `loc` for data of one row, or raise."""
        if data.spoiled[0]:
            return [NAN] * (len(self.shapes) + 1)
        if not data.counts[0]:
            raise ValueError(f"{_CAUSES[_NO_DATA]}; pass at least one angle with weight")
        sample = self._sample(data, 0)
        if cause := int(_number(self._obstacles(sample, int(data.counts[0])))):
            raise FitError(f"no estimate exists: {_CAUSES[cause]}")
        estimate = [_number(value) for value in self._estimate(sample)]
        return [np.float64(value) for value in self._in_units(data, estimate)]

    @np.errstate(all="ignore")
    def fit_rows(self, data: Observations) -> tuple[Real, Real]:
        """Return the shapes and `loc` of each row, NaN where there are none, and its obstacle."""
        estimates = np.full((len(self.shapes) + 1, len(data.counts)), NAN)
        causes = np.where((data.counts == 0) & ~data.spoiled, _NO_DATA, _FINE)
        for rows in data.batches((data.counts > 0) & ~data.spoiled):
            sample = self._sample(data, rows)
            causes[rows] = self._obstacles(sample, data.counts[rows])
            fine = causes[rows] == _FINE
            if fine.any():
                found = self._estimate(sample if fine.all() else select(sample, fine))
                for estimate, values in zip(estimates, self._in_units(data, found), strict=True):
                    estimate[rows[fine]] = values
        return estimates, causes

    def _sample(self, data: Observations, rows: Any) -> Sample:
        sample = data.sample(rows, self.loc)
        if sample.half_widths is not None:
            return sample.as_batch()
        return sample.sorted() if self.robust else sample

    def _obstacles(self, sample: Sample, counts: Real) -> Real:
        # Identical angles are refused even by a family with no shape, which they rule out.
        if not self.free_shape and (self.shapes or self.fixed_direction):
            return _FINE
        if sample.half_widths is not None:
            return self._arc_obstacles(sample) if self.free_shape else _FINE
        if self.fixed_direction:
            away = sample.weight_away_from(0.0)
        elif self.robust:
            # Half the weight cannot lie at one angle and miss both quartiles.
            away = np.minimum(*map(sample.weight_away_from, sample.quantiles(0.25, 0.75)))
        else:
            first, last = sample.angles[0], sample.angles[-1]
            # Two angles that differ settle it, without a look at the rest.
            if not any_true(abs(remainder(last - first)) <= sample.rounding):
                return _FINE
            away = sample.weight_away_from(first)
        blocked = away <= 0.5 + 1e-14 if self.robust else away == 0.0
        if not any_true(blocked):
            return _FINE
        cause = where(away == 0.0, _IDENTICAL, _HALF)
        too_few = (counts == 1) | ((counts == 2) & (cause == _HALF))
        return where(blocked, where(too_few, _TOO_FEW, cause), _FINE)

    def _arc_obstacles(self, sample: Sample) -> Real:
        return np.array(
            [self._arc_obstacle(select(sample, i)) for i in range(sample.angles.shape[1])]
        )

    def _arc_obstacle(self, sample: Sample) -> int:
        """Look for an angle that a narrowing law loses nothing by closing in on.

        It loses on each observation that is away from that angle. A heavy-tailed law gains as
        fast on each exact observation there, and a light-tailed one never makes up the loss.
        """
        angles, half_widths = sample.angles, sample.half_widths
        weights = (
            np.full(len(angles), 1.0 / len(angles)) if sample.weights is None else sample.weights
        )
        slack = sample.rounding + 4e-15 * half_widths
        starts, ends = angles - half_widths - slack, angles + half_widths + slack
        points = np.zeros(1) if self.fixed_direction else remainder(angles - half_widths)

        def covering(weights: Real) -> Real:
            def weight_below(edges: Real, side: Any) -> Real:
                order = np.argsort(edges)
                total = np.concatenate([[0.0], np.cumsum(weights[order])])
                return total[np.searchsorted(edges[order], points + TAU * np.c_[[-1, 0, 1]], side)]

            return (weight_below(starts, "right") - weight_below(ends, "left")).sum(axis=0)

        partial = weights * (half_widths < PI)
        if np.any(covering(1.0 * (partial > 0.0)) >= np.count_nonzero(partial)):
            return _OVERLAP
        away = partial.sum() - covering(partial)
        exact = covering(weights * (half_widths == 0.0))
        return _HALF if self.robust and np.any(exact >= away - 1e-12) else _FINE

    def _estimate(self, sample: Sample) -> Sequence[Real]:
        """Return the shapes and the direction, in radians."""
        law, fixed_direction = self.law, self.fixed_direction
        if not self.has_formulas:
            options = self.shapes, self.guesses, fixed_direction, self.by_moments
            return fit_any(law, sample.as_batch(), *options)
        if not self.free_shape:
            free = self.shapes and not fixed_direction
            return *self.shapes, self._direction(sample) if free else 0.0
        if self.by_moments:
            shape, direction = law.match_moments(sample, fixed_direction)
        elif sample.half_widths is not None:
            shape, direction = fit_arcs(law, sample, fixed_direction)
        else:
            shape, direction = law.maximum_likelihood(sample, fixed_direction)
        spread = law(shape).spread
        if not any_true(faint := spread > _FAINT):
            return shape, direction
        uniform = (spread == INF) | (faint & self._balanced(sample))
        return where(uniform, law.shape_from_spread(INF), shape), where(uniform, 0.0, direction)

    def _balanced(self, sample: Sample) -> Real:
        """Tell whether exact angles lean towards no direction on offer, but for rounding."""
        if sample.half_widths is not None:
            return False
        versine, sine = sample.versine_sine()
        lean = np.hypot(1.0 - versine, 0.0 if self.fixed_direction else sine)
        return lean <= sample.rounding + 4.0 * EPS

    def _direction(self, sample: Sample) -> Real:
        if self.by_moments:
            return sample.resultant().direction
        law = self.law(*in_radians(self.law, self.window, self.shapes))
        direction = law.best_direction(sample) if sample.half_widths is None else None
        return search_direction(law, sample.as_batch()) if direction is None else direction

    def _in_units(self, data: Observations, estimate: Sequence[Real]) -> list[Real]:
        *found, direction = estimate
        shapes = [
            fixed if fixed is not None else self.window.from_radians(value) if p.is_angle else value
            for value, fixed, p in zip(found, self.shapes, self.law.parameters, strict=True)
        ]
        window = data.window
        return [
            *shapes,
            window.wrap(window.from_radians(direction)) if self.loc is None else self.loc,
        ]


def _number(value: Real) -> Real:
    """Return the value for one sample, which may come as a batch of one."""
    return value.item() if type(value) is np.ndarray else value


def warn_of_failures(causes: Real, stacklevel: int) -> None:
    """Give one warning for all the slices that have no estimate."""
    if failed := np.count_nonzero(causes):
        found, counts = np.unique(causes[causes != _FINE], return_counts=True)
        reasons = ". ".join(f"In {n}, {_CAUSES[c]}" for c, n in zip(found, counts, strict=True))
        warnings.warn(
            f"{failed} of {causes.size} slices have no estimate and are NaN. {reasons}.",
            RuntimeWarning,
            stacklevel=stacklevel + 1,
        )
