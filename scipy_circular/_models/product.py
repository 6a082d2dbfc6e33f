"""Independent parts, whose columns stand side by side."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, Self, cast

import numpy as np
from scipy.stats import FitError

from .._core.components import Components
from .._core.data.dataset import Data
from .._core.data.unit_vectors import spheres_in
from .._core.elementwise import Real
from .._core.hints import AnyLaw, Entry, LawLike
from .._core.layout import arguments, flat_arguments
from .._core.likelihood import Likelihood
from .._core.line import likelihood_of, specify
from .._core.numerics.mode import highest_point
from .._core.parameters import Parameter
from .._core.specification import Specification
from .._core.storage import Call, exported
from .._core.window import Window
from .combined import (
    CombinedFamily,
    CombinedLaw,
    arc_or_interval,
    as_part,
    dim_of,
    is_law,
    moved,
    shown,
    supports_of,
    windows_of,
)
from .reordered import Reordered


def _slices(lengths: Sequence[int]) -> list[slice]:
    return list(itertools.starmap(slice, itertools.pairwise(np.cumsum([0, *lengths]).tolist())))


def _mode_of(law: Any) -> Real:
    if hasattr(law, "mode"):
        return law.mode()
    points, unit = law.ppf(np.linspace(0.001, 0.999, 200)), np.ptp(law.ppf([0.25, 0.75]))
    bounds = [np.divide(law.support(), unit)]
    return unit * highest_point(
        lambda x: law.logpdf(unit * x[:, 0]), points[:, None] / unit, bounds
    )


class Product(CombinedLaw):
    """A frozen law of independent parts."""

    _name = "product"
    _parameters = ("parts",)

    def __init__(self, parts: Sequence[Any]) -> None:
        self._parts, self._slices = tuple(parts), _slices([dim_of(part) for part in parts])
        self.dim = self._slices[-1].stop

    @property
    def parts(self) -> tuple[AnyLaw, ...]:
        """The frozen law of each part."""
        return self._parts

    def __repr__(self) -> str:
        return f"product({', '.join(map(shown, self._parts))})"

    def on(self, low: float, high: float) -> Self:
        """Return the same law with each angle in the window [low, high)."""
        return self._with_arguments([moved(part, low, high) for part in self._parts])

    def _image(self, maps: Sequence[Any]) -> Any:
        own = (one.tolist() for _, one in self._each(np.array([maps], dtype=object)))
        pairs = zip(self._parts, own, strict=True)
        return Product([part if one is None else part.transform(one) for part, (one,) in pairs])

    def _call(self) -> Call:
        return exported("product")(*self._parts)

    def _with_arguments(self, *values: Any) -> Self:
        return self._sharing_names(type(self)(*values), range(self.dim))

    def _windows(self) -> tuple[Window | None, ...]:
        return tuple(window for part in self._parts for window in windows_of(part))

    def _supports(self) -> list[tuple[float, float]]:
        return [ends for part in self._parts for ends in supports_of(part)]

    def _likelihood(self, data: Data) -> Likelihood:
        return _ProductLikelihood(data, self)

    def _each(self, *tables: Real) -> Iterator[tuple[Any, ...]]:
        """Yield each part with its own columns of the tables."""
        for part, own in zip(self._parts, self._slices, strict=True):
            yield part, *(x[..., own if dim_of(part) > 1 else own.start] for x in tables)

    def _logpdf(self, rows: Real) -> Real:
        return sum(part.logpdf(x) for part, x in self._each(rows))

    def _prob(self, lower: Real, upper: Real) -> Real:
        return math.prod(itertools.starmap(arc_or_interval, self._each(lower, upper)))

    def _cdf(self, rows: Real) -> Real:
        return math.prod(part.cdf(x) for part, x in self._each(rows))

    def _rvs(self, rng: Any, count: int) -> Real:
        return np.column_stack([part.rvs(size=count, random_state=rng) for part in self._parts])

    def _owner(self, index: int) -> int:
        return next(i for i, own in enumerate(self._slices) if index < own.stop)

    def _marginal(self, kept: tuple[int, ...]) -> Any:
        runs = [(i, list(run)) for i, run in itertools.groupby(kept, self._owner)]
        owners = [i for i, _ in runs]
        if len(set(owners)) < len(owners):
            split = {i for i in owners if owners.count(i) > 1}
            if any(spheres_in(windows_of(self._parts[i])) for i in split):
                raise ValueError(
                    f"the components {list(kept)} split a part that has a unit vector; keep its "
                    "columns together"
                )
            together = sorted(kept, key=lambda j: owners.index(self._owner(j)))
            return Reordered(self._marginal(tuple(together)), list(map(together.index, kept)))
        laws = []
        for i, run in runs:
            part, start = self._parts[i], self._slices[i].start
            laws.append(part.marginal([j - start for j in run]) if dim_of(part) > 1 else part)
        return laws[0] if len(laws) == 1 else Product(laws)

    def _conditional(self, given: dict[int, Real]) -> Any:
        laws = []
        for part, own in zip(self._parts, self._slices, strict=True):
            known = {j - own.start: x for j, x in given.items() if own.start <= j < own.stop}
            if len(known) < dim_of(part):
                laws.append(part.conditional(known) if known else part)
        if len(laws) > 1:
            return Product(laws)
        (law,), shape = laws, np.broadcast_shapes(*map(np.shape, given.values()))
        if not shape:
            return law
        *shapes, loc, scale = flat_arguments(law)
        return law.dist(*shapes, loc + np.zeros(shape), scale)

    def _moment(self, orders: tuple[int, ...]) -> complex:
        self._require_angles(np.flatnonzero(orders).tolist(), "its order must be 0")
        pairs = self._each(np.array(orders))
        return complex(math.prod(part.trig_moment(p) for part, p in pairs if p.any()))

    def _correlation(self, method: str, first: int, second: int) -> float:
        if self._owner(first) != self._owner(second):
            return 0.0
        return float(self._marginal((first, second)).corr(method))

    def _mode(self) -> Sequence[float]:
        modes = np.hstack([_mode_of(part) for part in self._parts]).tolist()
        return [w.wrap(x) if w else x for x, w in zip(modes, self._windows(), strict=True)]

    def _entropy(self) -> float:
        return float(sum(part.entropy() for part in self._parts))


class _ProductLikelihood(Likelihood):
    def __init__(self, data: Data, near: Product) -> None:
        super().__init__(data)
        pairs = zip(near.parts, near._slices, strict=True)
        self._parts = [
            likelihood_of(part, data.of_columns(range(data.dim)[own])) for part, own in pairs
        ]

    @property
    def size(self) -> int:
        return sum(part.size for part in self._parts)

    def terms(self, law: Any) -> Real:
        return sum(own.terms(part) for own, part in zip(self._parts, law.parts, strict=True))

    def refine(self, law: Any) -> bool:
        return sum(own.refine(part) for own, part in zip(self._parts, law.parts, strict=True)) > 0


class _ProductComponents(Components):
    def __init__(self, parts: Sequence[Components], data: Data) -> None:
        self.data, self.parts = data, parts
        self._axes = _slices([part.size for part in parts])
        self.origin, self.low, self.high, self.reach = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("origin", "low", "high", "reach")
        )
        if all(part.features is not None for part in parts):
            self.features = np.vstack([part.features for part in parts])

    def _each(self, points: Real) -> Iterator[tuple[Components, Real]]:
        return zip(self.parts, (points[..., axes] for axes in self._axes), strict=True)

    def law(self, point: Real) -> Any:
        return Product([part.law(own) for part, own in self._each(point)])

    def coefficients(self, points: Real) -> Real:
        if self.features is not None:
            return np.hstack([part.coefficients(own) for part, own in self._each(points)])
        return functools.reduce(operator.iadd, (p.log_terms(own) for p, own in self._each(points)))

    def derivatives(self, points: Real, weights: Real) -> tuple[Real, Real]:
        scores = np.empty((len(points), self.size, weights.shape[1]))
        hessians = np.zeros((len(points), self.size, self.size))
        for part, axes in zip(self.parts, self._axes, strict=True):
            scores[:, axes], hessians[:, axes, axes] = part.derivatives(points[:, axes], weights)
        return scores, hessians

    def improve(self, points: Real, weights: Real) -> Real:
        return np.hstack([part.improve(own, weights) for part, own in self._each(points)])

    def start(self, points: Real, weights: Real) -> Real:
        return np.hstack([part.start(own, weights) for part, own in self._each(points)])


class _ProductSpecification(Specification):
    def __init__(self, family: ProductFamily, dim: int) -> None:
        self.title = repr(family)
        self.parts = [specify(entry) for entry in family._entries]
        # A part that can have any number of components takes the columns that are left over.
        for i, entry in enumerate(family._entries):
            if (spare := dim - sum(len(part.windows) for part in self.parts)) > 0:
                self.parts[i] = specify(entry, len(self.parts[i].windows) + spare)
        self.windows = tuple(window for part in self.parts for window in part.windows)
        self._slices = _slices([len(part.windows) for part in self.parts])
        pairs = zip(self.parts, self._slices, strict=True)
        self.half_lines = tuple(own.start + j for part, own in pairs for j in part.half_lines)
        self.is_maximum = all(part.is_maximum for part in self.parts)

    @property
    def has_profile(self) -> bool:
        return len(self.windows) <= 3 and all(part.has_profile for part in self.parts)

    def _each(self, data: Data) -> Iterator[tuple[Specification, Data]]:
        return zip(
            self.parts, (data.of_columns(range(data.dim)[own]) for own in self._slices), strict=True
        )

    def fit(self, data: Data) -> Any:
        laws = []
        for i, (part, own) in enumerate(self._each(data)):
            try:
                laws.append(part.fit(own if own.half_widths is None else own.merged()))
            except FitError as error:
                raise FitError(f"part {i}, {part.title}: {error}") from None
        return Product(laws)

    def refit(self, law: Any, sample: Data) -> Any:
        pairs = zip(self._each(sample), law.parts, strict=True)
        return Product([part.refit(before, own) for (part, own), before in pairs])

    def estimated(self, law: Any) -> list[Parameter]:
        pairs = enumerate(zip(self.parts, law.parts, strict=True))
        return [p.within(f"parts[{i}]") for i, (part, own) in pairs for p in part.estimated(own)]

    def components(self, law: Any, data: Data) -> Components:
        return self.components_by_part(law, data, lambda part, *args: part.components(*args))

    def components_by_part(self, law: Any, data: Data, build: Any) -> Components:
        pairs = zip(self._each(data), law.parts, strict=True)
        parts = [part.components_by_part(fit, own, build) for (part, own), fit in pairs]
        return _ProductComponents(parts, data)


class ProductFamily(CombinedFamily):
    """A family of independent parts, as returned by `product`."""

    def __init__(self, entries: Sequence[Any]) -> None:
        self._entries = tuple(entries)
        for entry in entries:
            specify(entry)

    def _call(self) -> Call:
        return exported("product")(*self._entries)

    def _text(self, brief: bool) -> str:
        return f"product({', '.join(shown(entry, brief) for entry in self._entries)})"

    def __call__(self, parts: Sequence[LawLike]) -> Product:
        """Fix the parameters, which are the parts' frozen laws."""
        return product(*parts)

    def on(self, low: float, high: float) -> Self:
        return type(self)([moved(entry, low, high) for entry in self._entries])

    def _specify(self, dim: int, **options: Any) -> Specification:
        if options:
            raise TypeError(
                f"a product takes no option {next(iter(options))!r}; pair it with its part, as in "
                "product((vonmises, {'floc': 0}), ...)"
            )
        return _ProductSpecification(self, dim)


def product(*parts: Entry) -> AnyLaw:
    """Combine independent parts: on circles, on tori, on spheres or on the line.

    Parameters
    ----------
    *parts : families or frozen laws
        Ours, or SciPy's continuous ones. Each keeps its own window and unit. Pair a family with a
        dict to pass options to its fit. A SciPy family on the half line keeps `loc` at 0, unless
        ``(family, {"floc": ...})`` says otherwise; None frees it.

    Returns
    -------
    family or rv_torus_frozen
        A frozen law if all the parts are, with the attribute `parts`. Their columns stand side by
        side.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> from scipy import stats
    >>> degrees = sc.vonmises.on(0, 360)
    >>> wind = sc.product(degrees(2, 270), stats.weibull_min(2, scale=8))
    >>> fit = sc.estimate(sc.product(degrees, stats.weibull_min), wind.rvs(5000, random_state=1))
    >>> print(fit.dist.prob([225, 10], [315, float("inf")]).round(2))
    0.14
    """
    if len(parts) < 2:
        raise ValueError(f"a product needs two parts or more, not {len(parts)}: product(a, b)")
    entries = list(map(as_part, parts))
    if not all(map(is_law, entries)):
        return cast("AnyLaw", ProductFamily(entries))
    for law in entries:
        if dim_of(law) == 1 and not (np.ndim(end := law.support()[0]) == 0 and end == end):
            raise ValueError(f"each part needs valid scalar parameters, not {arguments(law)}")
    return cast("AnyLaw", Product(entries))
