"""The laws of a family that a user has written with SciPy's hooks.

The hooks describe the law in radians on [-pi, pi], with `loc` at zero. A density is enough; any of
`_cdf`, `_sf`, `_ppf` and `_rvs` replaces the table for the work that it can do.
"""

from collections.abc import Collection
from contextvars import ContextVar
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..._core.data.sample import Sample
from ..._core.elementwise import PI, TAU, Real, patch, remainder
from ..._core.parameters import Parameter, of_any_size, positive
from ..law import Law
from .elements import on_flat_arrays
from .law_array import LawArray
from .tabulated import TabulatedLaw

# While a user's hook runs, the hooks that it calls are in radians too, and not the window's unit.
IN_USER_HOOK = ContextVar("in_user_hook", default=False)

# What code that was written for one value of each shape raises when it is given several.
_NOT_VECTORISED = (TypeError, ValueError, IndexError)
# A difference of probabilities that is a smaller part of them than this comes from the table.
_CANCELLED = 1e-4


class CustomFamily:
    """Makes laws from a subclass of `rv_circular`, which has written the `hooks` named."""

    def __init__(self, distribution: Any, hooks: Collection[str]) -> None:
        self._distribution, self.hooks = distribution, hooks
        self.constraint = "shapes that pass its _argcheck" if "_argcheck" in hooks else ""
        self.symmetric = getattr(distribution, "symmetric", False)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        distribution = self._distribution
        if "_shape_info" in self.hooks:
            declared = {info.name: info for info in distribution._shape_info()}
            if missing := [name for name in distribution._shape_names if name not in declared]:
                raise ValueError(f"_shape_info must describe every shape, but lacks {missing}")
            infos = map(declared.__getitem__, distribution._shape_names)
            return tuple(
                of_any_size(i.name, i.endpoints[0], i.endpoints[1], i.inclusive) for i in infos
            )
        kind = of_any_size if "_argcheck" in self.hooks else positive
        return tuple(map(kind, distribution._shape_names))

    def call(self, hook: str, *args: Any, **options: Any) -> Any:
        token = IN_USER_HOOK.set(True)
        try:
            return getattr(self._distribution, hook)(*args, **options)
        finally:
            IN_USER_HOOK.reset(token)

    def density(self, log: bool, angles: Real, *shapes: Real) -> Real:
        """Return the density or its log, from whichever hook is nearer to it."""
        from_log = "_logpdf" in self.hooks if log else "_pdf" not in self.hooks
        values = self.call("_logpdf" if from_log else "_pdf", angles, *shapes)
        if np.shape(values) != angles.shape or values.dtype != float:
            values = values + np.zeros_like(angles)
        return values if log == from_log else np.log(values) if log else np.exp(values)

    def valid(self, *shapes: Real) -> Any:
        good: Any = True
        # Unless it is declared otherwise, a shape that `_argcheck` allows may be infinite.
        if "_shape_info" in self.hooks or "_argcheck" not in self.hooks:
            for parameter, shape in zip(self.parameters, shapes, strict=True):
                good = good & parameter.allows(shape)
        if "_argcheck" in self.hooks:
            check = self._distribution._argcheck
            try:
                good = good & np.asarray(check(*map(np.asarray, shapes)), dtype=bool)
            except _NOT_VECTORISED:
                good = good & np.vectorize(check, otypes=[bool])(*shapes)
        if not any(type(shape) is np.ndarray and shape.ndim for shape in shapes):
            return bool(good)
        size = np.broadcast(*shapes).shape
        return good if np.shape(good) == size else np.broadcast_to(good, size)

    def __call__(self, *shapes: Real) -> Law:
        if any(type(shape) is np.ndarray for shape in shapes):
            return _VaryingShapes(self, np.array(np.broadcast_arrays(*shapes)))
        return _one_law(self, shapes)

    # Estimation.

    def starts(self, sample: Sample) -> list[Real]:
        if "_fitstart" not in self.hooks:
            return []
        window = self._distribution._window
        data = window.wrap(window.from_radians(sample.angles.T))
        guesses = np.array([self._distribution._fitstart(row) for row in data], dtype=float).T
        count = len(self.parameters)
        return [(*guesses[:count], window.to_radians(guesses[count]))]

    def check(self, *shapes: float) -> None:
        try:
            self(*shapes).centre()  # Tabulating a density checks it.
        except ValueError as error:
            raise ValueError(f"at the fitted shapes, {list(shapes)}, {error}") from None


class _UserLaw(TabulatedLaw):
    interpolate = False

    def __init__(self, family: CustomFamily, shapes: tuple[float, ...]) -> None:
        self.family, self.shapes = family, shapes

    def density(self, angles: Real) -> Real:
        return self.family.density(False, angles, *self.shapes)

    def log_density(self, angles: Real) -> Real:
        return self.family.density(True, angles, *self.shapes)

    @cached_property
    def _tail_hooks(self) -> list[str]:
        """Those of `_cdf` and `_sf` that exist, once they are known to count from the antimode."""
        hooks = [hook for hook in ("_cdf", "_sf") if hook in self.family.hooks]
        for hook in hooks:
            ends = self.family.call(hook, np.array([-PI, PI]), *self.shapes)
            expected = [0, 1] if hook == "_cdf" else [1, 0]
            if not np.allclose(ends, expected, rtol=0.0, atol=1e-6):
                raise ValueError(
                    f"{hook} must run from {expected[0]} at -pi to {expected[1]} at pi, in radians "
                    f"from loc, but with the shapes {list(self.shapes)} its ends are {ends}"
                )
        return hooks

    def _tail(self, hook: str, angles: Real) -> tuple[Real, Real]:
        """Return `_cdf` or `_sf`, and the size of the number whose rounding it carries."""
        own = hook if hook in self._tail_hooks else self._tail_hooks[0]
        p = self.family.call(own, angles, *self.shapes)
        p, size = (p, p) if own == hook else (1.0 - p, 1.0)
        empty = angles <= -PI if hook == "_cdf" else angles >= PI
        return np.where(empty, 0.0, p), np.where(empty, 0.0, size)

    def arc(self, start: Real, end: Real, width: Real) -> Real:
        return (self._own_arc if self._tail_hooks else super().arc)(start, end, width)

    @on_flat_arrays
    def _own_arc(self, start: Real, end: Real, width: Real) -> Real:
        start, end, width = np.broadcast_arrays(start, end, width)
        ends = np.concatenate([start, end])
        (below, below_size), (above, above_size) = (
            np.reshape(self._tail(hook, ends), (2, 2, -1)) for hook in ("_cdf", "_sf")
        )
        turns, low = np.rint((width - (end - start)) / TAU), below[1] < 0.5
        mass = np.where(low, below[1] - below[0], above[0] - above[1])
        size = np.where(low, below_size[1], above_size[0])
        mass = np.where(turns > 0.0, above[0] + below[1] + (turns - 1.0), mass + turns)
        size = np.where(turns > 0.0, above_size[0] + below_size[1], size)
        return patch(mass, mass < _CANCELLED * abs(size), super().arc, start, end, width)

    quantile = TabulatedLaw.table_quantile

    def _advance(self, mass: Real, start: Real, origin: Real, edge: Real) -> Real:
        advance = self._own_advance if "_ppf" in self.family.hooks else super()._advance
        return advance(mass, start, origin, edge)

    @on_flat_arrays
    def _own_advance(self, mass: Real, start: Real, origin: Real, edge: Real) -> Real:
        start = np.where(start >= PI, -PI, start)
        below = patch(0.0 * start, start > -PI, lambda x: self.arc(-PI, x, x + PI), start)
        turns, level = np.divmod(below + mass, 1.0)
        end = self.family.call("_ppf", level, *self.shapes)
        if (outside := abs(end) > PI + 1e-9).any():
            raise ValueError(f"_ppf must give radians from loc in [-pi, pi], not {end[outside][0]}")
        position = origin + TAU * (np.rint((edge - start - origin) / TAU) + turns) + end
        arguments = np.broadcast_arrays(mass, start, origin, edge)
        cancelled = abs(mass) < _CANCELLED * np.maximum(below, level)
        return patch(position, cancelled, super()._advance, *arguments)

    def draw(self, rng: Any, size: int | None) -> Real:
        if "_rvs" not in self.family.hooks:
            return super().draw(rng, size)
        shape = (1 if size is None else size,)
        draws = self.family.call("_rvs", *self.shapes, size=shape, random_state=rng)
        angles = remainder(np.asarray(draws, dtype=float).reshape(shape))
        return angles.item() if size is None else angles


_one_law = lru_cache(maxsize=64)(_UserLaw)


class _VaryingShapes(LawArray):
    """Densities come from one vectorised call; the rest needs each distinct law in turn."""

    def __init__(self, family: CustomFamily, shapes: Real) -> None:
        self.family = family
        self.shapes = shapes
        self.index = np.arange(shapes.shape[1])

    def groups(self) -> Any:
        distinct, index = np.unique(self.shapes, axis=1, return_inverse=True)
        # One at a time, so that each table can be dropped after use.
        for shapes, members in LawArray(distinct.T.tolist(), index.ravel()).groups():
            yield self.family(*shapes), members

    def _density(self, log: bool, angle: Real) -> Real:
        angles = remainder(angle) + np.zeros(self.index.size)
        shapes = self.shapes if self.index.size != 1 else self.shapes[:, 0].tolist()
        try:
            return self.family.density(log, angles, *shapes) + 0.0 * angles  # Passes NaN on.
        except _NOT_VECTORISED:
            return super().logpdf(angles) if log else super().pdf(angles)

    def pdf(self, angle: Real) -> Real:
        return self._density(False, angle)

    def logpdf(self, angle: Real) -> Real:
        return self._density(True, angle)
