"""Fitting a joint law in two stages: each marginal, and then the copula."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.stats import FitError, rv_continuous

from ..._circle.base import rv_circular
from ..._circle.fitting.options import fixed_parameters
from ..._circle.from_scipy import from_scipy
from ..._circle.frozen import rv_circular_frozen
from ..._core.elementwise import INF, Real, remainder
from ..._core.scipy_private import FitDataError
from ..family import rv_torus
from ..fitting import Rows
from .margin import Margin


def marginal_entries(entries: Any, dim: int, ends: Any) -> list[tuple[Any, dict[str, Any]]]:
    """Return a family or a frozen law for each column, with the options of its fit.

    `ends` is the window for the circular ones, or None to leave each its own.
    """

    def moved(law: Any) -> Any:
        return law.on(*ends) if ends and isinstance(law, rv_circular | rv_circular_frozen) else law

    def has_options(entry: Any) -> bool:
        return isinstance(entry, Sequence) and len(entry) == 2 and isinstance(entry[1], Mapping)

    if isinstance(entries, str):
        raise ValueError(f"give marginal families such as sc.vonmises, not the name {entries!r}")
    if not isinstance(entries, Sequence) or has_options(entries):
        entries = [entries] * dim
    if len(entries) != dim:
        raise ValueError(
            f"the data have {dim} columns but there are {len(entries)} marginal families; "
            "give one for each column"
        )
    pairs: Any = (entry if has_options(entry) else (entry, {}) for entry in entries)
    return [(moved(from_scipy(law)), dict(options)) for law, options in pairs]


def _weighted_fit(family: Any, rows: Rows, options: dict[str, Any]) -> Real:
    """SciPy's fits take no weights, so start from its fit to a resample."""
    (x,) = rows.columns
    resample = np.append(rows.resampled().columns, [x.min(), x.max()])
    start = np.array(family.fit(resample, **options), dtype=float)
    names = family.shapes.replace(",", " ").split() if family.shapes else []
    shapes, *rest = fixed_parameters(names, (), options)
    free = np.array([value is None for value in (*shapes, *rest)])
    units = np.eye(len(start))[free] * [*np.maximum(abs(start[:-2]), 0.1), start[-1], start[-1]]

    def depth(steps: Real) -> float:
        value = -rows.mean(family.logpdf(x, *(start + steps @ units)))
        return float(value) if abs(value) < INF else INF

    simplex = 0.02 * np.eye(len(units) + 1, len(units), -1)
    settings = {"initial_simplex": simplex, "xatol": 1e-9, "fatol": 1e-13, "maxfev": 5000}
    return start + minimize(depth, simplex[0], method="Nelder-Mead", options=settings).x @ units


def _fit_marginal(family: Any, rows: Rows, options: dict[str, Any]) -> Any:
    (x,), weighted = rows.columns, np.ptp(rows.weights) > 0.0
    if isinstance(family, rv_circular):
        return family(*family.fit(x, weights=rows.weights if weighted else None, **options))
    if not isinstance(family, rv_continuous):
        return family
    if not np.ptp(x):
        raise FitError("its values are all equal; leave it out")
    return family(*(_weighted_fit(family, rows, options) if weighted else family.fit(x, **options)))


@np.errstate(all="ignore")
def _margin(index: int, family: Any, rows: Rows, options: dict[str, Any]) -> Margin:
    try:
        margin = Margin(_fit_marginal(family, rows, options), 1, 0.0)
    except (FitError, FitDataError) as error:
        raise FitError(f"the marginal of column {index} cannot be fitted: {error}") from error
    (x,) = rows.columns
    logs = margin.law.logpdf(x)
    wrong = ~np.isfinite(logs)
    if isinstance(family, rv_continuous) and not margin.circular and "floc" not in options:
        # An estimated end of the support can close in on the least value, and raise a spike there.
        wrong |= (x - margin.low < 1e-9 * np.ptp(x)) & (logs > np.log(1e3 / x.std()))
    for value in x[wrong]:
        raise FitError(
            f"the density of {margin!r} is zero or infinite at {value}, in column {index}; use "
            "another family, fix its loc outside the data, or give estimate the data's resolution"
        )
    return margin


def checked_copula(copula: Any, dim: int) -> rv_torus:
    if not isinstance(copula, rv_torus):
        raise ValueError(f"copula_family must be a family such as torus_copula, not {copula!r}")
    if getattr(copula._frozen, "dim", dim) != dim:
        raise ValueError(
            f"{copula.name} has {copula._frozen.dim} components but the data have {dim} columns; "
            "torus_copula takes any number"
        )
    return copula


def fit_in_stages(
    rows: Rows, copula: rv_torus, entries: list[tuple[Any, dict[str, Any]]], options: dict[str, Any]
) -> tuple[Any, tuple[Any, ...], Real, Real]:
    margins = [
        _margin(index, family, Rows(rows.columns[[index]], rows.weights), settings)
        for index, (family, settings) in enumerate(entries)
    ]
    angles = remainder(np.array(list(map(Margin.angle, margins, rows.columns))))
    # A marginal's cdf stretches the rounding by its density, which is about 1/(2 scale).
    sizes = abs(rows.columns).max(axis=1)
    rounding = np.pi * rows.rounding * max(sizes / [m.scale for m in margins]) / sizes.max()
    fitted, signs, offsets = copula._fit_aligned(Rows(angles, rows.weights, rounding), **options)
    return fitted, tuple(m.law for m in margins), signs.astype(int), remainder(offsets) + 0.0
