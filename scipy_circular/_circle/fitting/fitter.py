"""Fitting one family to every slice of the data.

A family needs only its declared `parameters`, `valid` and `logpdf` (and `arc`, for rounded or
censored data): `Search` then finds the maximum for any number of shapes, with any of them fixed.
The laws that it builds have arrays as shapes, one element for each column of the angles.

A `Law` class, or any other `LawFactory`, may add these. Shapes and directions are in radians, and
are floats or have an element for each sample of a batch. Where `loc` is fixed, the sample is
measured from it, and the direction is 0.

``starts(sample)``
    A list of ``(*shapes, direction)`` to climb from, beside those of a coarse grid. The sample is
    a batch, and may be of arcs. Fixed values replace a start's own, and invalid starts are dropped.
``maximum_likelihood(sample, fixed_direction)``
    Its own faster method, for exact angles with every shape free: ``(*shapes, direction)``, or
    None to leave this sample to the search. The sample is single or a batch; sorted, if the law is
    `heavy_tailed`.
``match_moments(sample, fixed_direction)``
    The same for ``method="MM"``. A law with one shape needs only `shape_from_resultant`.
``law.score(angle)``
    The derivatives of `logpdf` by each shape and then by the angle, as a list.
``law.best_direction(sample)``
    The best direction for exact angles with every shape fixed, or None to have it searched for.
``check(*shapes)``
    Raises ValueError if the fitted law is not a sound one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.stats import FitError

from ..._core.data.observations import Observations
from ..._core.data.sample import Sample, is_balanced
from ..._core.elementwise import INF, NAN, Real, any_true, select, where
from ..._core.parameters import Parameter
from ..._core.window import Window
from .obstacles import CAUSES, FINE, NO_DATA, obstacles
from .search import Search

# A fit this far from the uniform law, on its working scale, is more than the rounding of one.
_FAINT = 0.02


class Fitter:
    """One kind of fit. Shapes and `loc` are None if free; they and guesses are in the user's unit.

    `guesses` are for the shapes and then `loc`; any may be None.
    """

    def __init__(
        self,
        law: Any,
        window: Window,
        by_moments: bool,
        shapes: list[float | None],
        loc: float | None,
        guesses: Sequence[Any] = (),
        optimizer: Callable[..., Real] | None = None,
    ) -> None:
        self.law = law
        # `scale` stretches the data's window, but leaves the shape in the family's own unit.
        self.window = window
        self.by_moments = by_moments
        self.shapes = shapes
        self.loc = loc
        self.guesses, self.optimizer = guesses, optimizer
        self.free_count = shapes.count(None)
        self.fixed_direction = loc is not None
        self.all_free = self.free_count == len(shapes)
        self.robust = getattr(law, "heavy_tailed", False) and not by_moments
        if 0 < self.free_count < len(shapes):
            for parameter, shape in zip(law.parameters, shapes, strict=True):
                declared = parameter.in_unit(window.units_per_radian)
                if shape is not None and not declared.allows(shape):
                    raise ValueError(
                        f"{declared.name} cannot be fixed at {shape}; it lies in {declared.domain}"
                    )

    @np.errstate(all="ignore")
    def fit_one(self, data: Observations) -> list[Real]:
        """Return the shapes and `loc` for data of one row, or raise."""
        if data.spoiled[0]:
            return [NAN] * (len(self.shapes) + 1)
        if not data.counts[0]:
            raise ValueError(f"{CAUSES[NO_DATA]}; pass at least one angle with weight")
        sample = self._sample(data, 0)
        if not (cause := _number(self._obstacles(sample, int(data.counts[0])))):
            estimate, cause = self._estimate(sample, data.window)
        if cause := int(_number(cause)):
            raise FitError(f"no estimate exists: {CAUSES[cause]}")
        estimate = [_number(value) for value in estimate]
        return [np.float64(value) for value in self._in_units(data, estimate)]

    @np.errstate(all="ignore")
    def fit_rows(self, data: Observations) -> tuple[Real, Real]:
        """Return the shapes and `loc` of each row, NaN where there are none, and its obstacle."""
        estimates = np.full((len(self.shapes) + 1, len(data.counts)), NAN)
        causes = np.where((data.counts == 0) & ~data.spoiled, NO_DATA, FINE)
        for rows in data.batches((data.counts > 0) & ~data.spoiled):
            sample = self._sample(data, rows)
            causes[rows] = self._obstacles(sample, data.counts[rows])
            fine = causes[rows] == FINE
            if fine.any():
                sample = sample if fine.all() else select(sample, fine)
                found, causes[rows[fine]] = self._estimate(sample, data.window)
                for estimate, values in zip(estimates, self._in_units(data, found), strict=True):
                    estimate[rows[fine]] = values
        estimates[:, causes != FINE] = NAN
        return estimates, causes

    def starts(self, data: Observations) -> list[Real]:
        """Return the shapes and `loc` from which a search would climb, for data of one row."""
        search, sample = self._search(data.window), self._sample(data, 0).as_batch()
        return self._in_units(data, search.space.natural(search.starts(sample, sample)[1]))

    def _sample(self, data: Observations, rows: Any) -> Sample:
        sample = data.sample(rows, self.loc)
        if sample.half_widths is not None:
            return sample.as_batch()
        return sample.sorted() if self.robust else sample

    def _obstacles(self, sample: Sample, counts: Real) -> Real:
        if sample.half_widths is None:
            # Identical angles are refused even by a family with no shape, which they rule out.
            # With some shapes fixed, the search tells whether the others can narrow the law.
            narrows = self.all_free and bool(self.shapes or not self.fixed_direction)
        else:
            narrows = any(
                shape is None and (self.all_free or "loc" in p.loses) and _has_no_end(p)
                for p, shape in zip(self.law.parameters, self.shapes, strict=True)
            )
        robust = self.robust and self.all_free
        return obstacles(sample, counts, self.fixed_direction, robust) if narrows else FINE

    def _estimate(self, sample: Sample, window: Window) -> tuple[Sequence[Real], Real]:
        """Return the shapes and the direction, in radians, and what was found to prevent them."""
        uniform = not self.shapes and self.law().spread == INF
        if uniform or (self.fixed_direction and not self.free_count):
            return (*self.shapes, 0.0), FINE
        found, causes = self._by_own_method(sample), FINE
        if found is None:
            found, causes = self._search(window).fit(sample.as_batch())
        if self.free_count == len(self.shapes) == 1 and "loc" in self.law.parameters[0].loses:
            found = self._uniform_if_balanced(sample, *found)
        return found, causes

    def _by_own_method(self, sample: Sample) -> Any:
        if sample.half_widths is not None:
            return None
        if self.all_free:
            name = "match_moments" if self.by_moments else "maximum_likelihood"
            method = getattr(self.law, name, None)
            return method and method(sample, self.fixed_direction)
        if self.free_count:
            return None
        law = self.law(*self._in_radians(self.shapes))
        if self.by_moments:
            direction = sample.resultant().direction - law.centre()
        else:
            direction = law.best_direction(sample)
        return None if direction is None else (*self.shapes, direction)

    def _in_radians(self, shapes: Sequence[Any]) -> list[Any]:
        return [
            self.window.to_radians(float(shape)) if p.is_angle and shape is not None else shape
            for p, shape in zip(self.law.parameters, shapes, strict=True)
        ]

    def _search(self, window: Window) -> Search:
        *shapes, loc = self.guesses or [None] * (len(self.shapes) + 1)
        guesses = [*self._in_radians(shapes), None if loc is None else window.to_radians(loc)]
        fixed = [*self._in_radians(self.shapes), 0.0 if self.fixed_direction else None]
        units = [self.window.units_per_radian if p.is_angle else 1.0 for p in self.law.parameters]
        units.append(window.units_per_radian)
        return Search(self.law, fixed, self.by_moments, guesses, self.optimizer, units)

    def _uniform_if_balanced(self, sample: Sample, shape: Real, direction: Real) -> Sequence[Real]:
        """Give exactly the uniform law to angles that lean nowhere, but for rounding."""
        scale = self.law.parameters[0].scale
        lean = scale.working(shape)
        if not any_true(faint := lean < _FAINT):
            return shape, direction
        uniform = lean == 0.0
        if sample.half_widths is None:
            versine, sine = sample.versine_sine()
            length = np.hypot(1.0 - versine, 0.0 if self.fixed_direction else sine)
            uniform |= faint & is_balanced(length, sample.rounding)
        return where(uniform, scale.natural(0.0), shape), where(uniform, 0.0, direction)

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


def _has_no_end(parameter: Parameter) -> bool:
    """Tell whether it can run towards a limit that is no law, such as a point mass."""
    return not all(parameter.closed)


def _number(value: Real) -> Real:
    """Return the value for one sample, which may come as a batch of one."""
    return value.item() if type(value) is np.ndarray else value
