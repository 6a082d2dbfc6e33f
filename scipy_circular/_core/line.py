"""SciPy's families and laws on the line, as the parts of products, mixtures and joint laws."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import fmin
from scipy.stats import FitError, rv_continuous

from .components import Components, TiedComponents
from .data.dataset import Data
from .elementwise import INF, Real
from .layout import arguments
from .likelihood import Likelihood
from .parameters import Parameter, positive, unbounded
from .parametrisation import Coordinates, Parametrisation
from .scipy_private import shape_domains
from .specification import Residuals, Specification

# SciPy's own fit, which takes no weights, starts the climb from so many quantiles.
_QUANTILES = 300
# It may stop once its log-likelihoods are this close, since Newton's steps finish sooner.
_ROUGH_SIMPLEX = partial(fmin, xtol=INF, ftol=0.5)


def specify(entry: Any, dim: int = 1) -> Specification:
    """Settle a part of a larger model: a family or a law, alone or paired with a dict of options.

    A SciPy family on the half line keeps `loc` at 0, unless `floc` is given; None frees it.
    """
    family, options = split_entry(entry)
    if hasattr(family, "_specify"):
        part: Specification = family._specify(dim, **options)
        if part.is_series:
            raise TypeError(f"{part.title} is a whole series, and no part; combine its rows' laws")
        return part
    if isinstance(family, rv_continuous):
        return LineSpecification(family, ({"floc": 0.0} if family.a == 0.0 else {}) | options)
    if isinstance(getattr(family, "dist", None), rv_continuous) and not options:
        held = {f"f{name}": value for name, value in arguments(family).items()}
        return LineSpecification(family.dist, held)
    raise TypeError(
        "each part must be a family or a frozen law of scipy_circular or of scipy.stats, or a pair "
        f"of a family and the options of its fit, not {entry!r}"
    )


def split_entry(entry: Any) -> tuple[Any, dict[str, Any]]:
    paired = isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], Mapping)
    return (entry[0], dict(entry[1])) if paired else (entry, {})


def likelihood_of(law: Any, data: Data) -> Likelihood:
    """Return the likelihood that suits a law, ours or SciPy's."""
    return law._likelihood(data) if hasattr(law, "_likelihood") else LineLikelihood(data)


def _log_terms(family: Any, data: Data, parameters: Any) -> Real:
    x = data.values[:, 0]
    if data.half_widths is None:
        return family.logpdf(x, *parameters)
    ends = x - data.half_widths[:, 0], x + data.half_widths[:, 0]
    (low, high), (above, beyond) = (
        [f(end, *parameters) for end in ends] for f in (family.cdf, family.sf)
    )
    return np.log(np.where(low < 0.5, high - low, above - beyond))


class LineLikelihood(Likelihood):
    """A cell's probability comes from the cdf, since the support may end inside it."""

    @np.errstate(all="ignore")
    def terms(self, law: Any) -> Real:
        return _log_terms(law, self.data, ())

    @np.errstate(all="ignore")
    def at(self, fitted: Parametrisation, points: Real) -> Real:
        parameters = fitted.numbers(points).T[..., None]
        heights = self.data.total(_log_terms(fitted.law.dist, self.data, parameters))
        return np.where(heights < INF, heights, -INF)

    def refine(self, law: Any) -> bool:
        return False


class _LineComponents(TiedComponents):
    """SciPy's densities are slow, and a column of a table has many ties."""

    def __init__(self, coordinates: Coordinates, data: Data) -> None:
        super().__init__(coordinates, data)
        self._distinct = data.rows(self._tie(data.values))

    def coefficients(self, points: Real) -> Real:
        terms = _log_terms(
            self.coordinates.fitted.law.dist, self._distinct, self.numbers(points)[..., None]
        )
        return np.where(terms < INF, terms, -INF)


def line_residuals(law: Any, data: Data) -> Residuals:
    data = data.merged()
    half = 0.0 if data.half_widths is None else data.half_widths[:, 0]
    starts, ends = (law.cdf(data.values[:, 0] + sign * half)[None, None] for sign in (-1.0, 1.0))
    return Residuals(starts, ends, (data.counts / data.size)[None, None])


class LineSpecification(Specification):
    """`held` has the fixed parameters by name."""

    windows = (None,)

    def __init__(self, family: Any, options: Mapping[str, Any]) -> None:
        self.family, self.title = family, family.name
        self.names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
        spellings = {f"{prefix}{name}": name for name in self.names for prefix in ("f", "fix_")}
        spellings |= {f"f{i}": name for i, name in enumerate(self.names[:-2])}
        if unknown := set(options) - set(spellings):
            raise TypeError(
                f"{family.name} as a part takes no option {unknown.pop()!r}; to fix a parameter, "
                f"use one of {[f'f{name}' for name in self.names]}"
            )
        self.held = {spellings[key]: float(x) for key, x in options.items() if x is not None}
        self.half_lines = (0,) if family.a == 0.0 == self.held.get("loc") else ()

    def estimated(self, law: Any) -> list[Parameter]:
        *shapes, _, (_, scale) = arguments(law).items()
        declared = [
            positive(name) if domain == (0.0, INF) else unbounded(name, max(abs(value), 1.0))
            for (name, value), domain in zip(shapes, shape_domains(self.family), strict=True)
        ]
        declared += [unbounded("loc", scale), positive("scale")]
        return [parameter for parameter in declared if parameter.name not in self.held]

    def fit(self, data: Data) -> Any:
        if len(self.held) == len(self.names):
            return self.family(*(self.held[name] for name in self.names))
        if not np.ptp(data.values):
            raise FitError(f"{self.title} cannot be fitted to values that are all equal")
        likelihood = LineLikelihood(data)
        law = self.family(*self._start(data))
        wrong = ~np.isfinite(likelihood.terms(law))
        if not wrong.any():
            law = self.climb(likelihood, law)
            wrong = ~np.isfinite(likelihood.terms(law))
        for value in data.values[wrong, 0]:
            raise FitError(
                f"the density of {self.title} is zero or infinite at {value:g}; leave such rows "
                "out (calms and zero steps have no direction), or give the data's resolution"
            )
        return law

    @np.errstate(all="ignore")
    def _start(self, data: Data) -> tuple[float, ...]:
        x = data.values[:, 0]
        levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
        sample = np.quantile(x, levels, weights=data.counts, method="inverted_cdf")
        sample = np.append(sample, [x.min(), x.max()])
        if "loc" in self.held and math.isfinite(self.family.a):
            sample = sample[sample > self.held["loc"] + self.family.a]
        if not sample.size:
            raise FitError(f"all the values lie below the support of {self.title}")
        held = {f"f{name}": x for name, x in self.held.items()}
        return self.family.fit(sample, optimizer=_ROUGH_SIMPLEX, **held)

    def components(self, law: Any, data: Data) -> Components:
        return _LineComponents(Coordinates(self.parametrise(law)), data)
