"""Mixtures of SciPy's laws on the line, as the marginals and conditionals of larger mixtures are.

Their shapes are the weights, and then each component's shapes, `loc` and `scale`.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.stats import rv_continuous

from ..._core.data.dataset import Data
from ..._core.elementwise import Real
from ..._core.hints import AnyLaw, Array
from ..._core.layout import flat_arguments
from ..._core.line import line_residuals
from ..._core.scipy_private import rv_continuous_frozen
from ..._core.specification import Residuals
from ..._core.storage import Call, Stored, exported, own_seed
from .base import MixtureLaw, draw_labels, log_total


def _weighted(method: str) -> Any:
    def total(self: _mixture_gen, x: Real, *shapes: Real) -> Real:
        return sum(w * getattr(family, method)(x, *own) for w, family, own in self.each(shapes))

    return total


def _in_logs(method: str) -> Any:
    def total(self: _mixture_gen, x: Real, *shapes: Real) -> Real:
        logs = [getattr(family, method)(x, *own) for _, family, own in self.each(shapes)]
        return log_total(shapes[: len(logs)], logs)

    return total


def _inverse(method: str, quantile: str) -> Any:
    def solve(self: _mixture_gen, q: Real, *shapes: Real) -> Real:
        own = [getattr(family, quantile)(q, *values) for _, family, values in self.each(shapes)]
        low, high = np.min(own, axis=0), np.max(own, axis=0)
        margin = 1e-9 * (abs(low) + abs(high)) + 1e-300

        def excess(x: Real, q: Real, *shapes: Real) -> Real:
            return getattr(self, method)(x, *shapes) - q

        return find_root(excess, (low - margin, high + margin), args=(q, *shapes)).x

    return solve


class _mixture_gen(rv_continuous):  # type: ignore[misc]
    _pdf, _cdf, _sf = map(_weighted, ("pdf", "cdf", "sf"))
    _logpdf, _logcdf, _logsf = map(_in_logs, ("logpdf", "logcdf", "logsf"))
    _ppf, _isf = _inverse("_cdf", "ppf"), _inverse("_sf", "isf")

    def __init__(self, families: Sequence[Any], **options: Any) -> None:
        self.families = families
        super().__init__(**options)

    def _updated_ctor_param(self) -> dict[str, Any]:
        return {**super()._updated_ctor_param(), "families": self.families}

    def freeze(self, *args: Any, **kwds: Any) -> LineMixture:
        return LineMixture(self, *args, **kwds)

    def each(self, shapes: Sequence[Real]) -> Iterator[tuple[Real, Any, list[Real]]]:
        rest = iter(shapes[len(self.families) :])
        for weight, family in zip(shapes, self.families, strict=False):
            yield weight, family, list(itertools.islice(rest, family.numargs + 2))

    def _argcheck(self, *shapes: Real) -> Real:
        return ~np.isnan(sum(shapes))

    def _get_support(self, *shapes: Real) -> tuple[Real, Real]:
        lows, highs = zip(
            *(family.support(*own) for _, family, own in self.each(shapes)), strict=True
        )
        return np.min(np.broadcast_arrays(*lows), axis=0), np.max(
            np.broadcast_arrays(*highs), axis=0
        )

    def _munp(self, order: int, *shapes: Real) -> Real:
        return sum(w * family.moment(order, *own) for w, family, own in self.each(shapes))

    def _rvs(self, *shapes: Real, size: Any = None, random_state: Any = None) -> Real:
        flat = [np.broadcast_to(shape, size).ravel() for shape in shapes]
        labels = draw_labels(random_state, flat[: len(self.families)], len(flat[0]))
        draws = np.empty(len(labels))
        for j, (_, family, own) in enumerate(self.each(flat)):
            if (members := labels == j).any():
                draws[members] = family.rvs(*(x[members] for x in own), random_state=random_state)
        return draws.reshape(size)


class LineMixture(MixtureLaw, Stored, rv_continuous_frozen):  # type: ignore[misc]
    """A frozen mixture of laws on the line."""

    @property
    def components(self) -> tuple[AnyLaw, ...]:
        *shapes, shift, stretch = flat_arguments(self)
        return tuple(
            family(*own[:-2], own[-2] * stretch + shift, own[-1] * stretch)
            for _, family, own in self.dist.each(shapes)
        )

    @property
    def weights(self) -> Array:
        return np.array(np.broadcast_arrays(*self.args[: len(self.dist.families)]))

    def _call(self) -> Call:
        return exported("mixture")(self.components, weights=self.weights)

    def _needs_call(self) -> bool:
        return False

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "random_state": own_seed(self)}

    def _with_arguments(self, components: Sequence[Any], weights: Real) -> LineMixture:
        return line_mixture(components, weights)

    def _residuals(self, data: Data, rng: np.random.Generator) -> Residuals:
        return line_residuals(self, data)


def line_mixture(laws: Sequence[Any], weights: Sequence[Real]) -> LineMixture:
    shapes = [*weights, *(x for law in laws for x in flat_arguments(law))]
    names = ", ".join(f"shape_{i}" for i in range(len(shapes)))
    return _mixture_gen([law.dist for law in laws], name="mixture", shapes=names).freeze(*shapes)
