"""The marginal families of a joint law, and the first stage of its fit: each to its own column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import FitError, rv_continuous

from ..._circle.from_scipy import from_scipy
from ..._core.data.dataset import Data
from ..._core.data.screening import unscreened
from ..._core.line import LineSpecification, specify, split_entry
from ..._core.parameters import Parameter
from ..._core.scipy_private import FitDataError
from ..._core.specification import Specification
from ..fitting import Rows
from .margin import Margin

_STEERING = {"method", "optimizer", "loc", "scale"}


def with_options(entry: Any) -> tuple[Any, dict[str, Any]]:
    """Split an entry into a family or a frozen law, and the options of its fit."""
    family, options = split_entry(tuple(entry) if isinstance(entry, list) else entry)
    return from_scipy(family), options


def is_list(entries: Any) -> bool:
    """Tell whether there is an entry for each column, and not one for them all."""
    if isinstance(entries, str):
        raise ValueError(f"give marginal families such as sc.vonmises, not the name {entries!r}")
    return isinstance(with_options(entries)[0], Sequence)


class _Kept(Specification):
    """A frozen law on the line, or a random variable."""

    windows = (None,)

    def __init__(self, law: Any) -> None:
        self.law = Margin(law, 1, 0.0).law

    def fit(self, data: Data) -> Any:
        return self.law

    def estimated(self, law: Any) -> Sequence[Parameter]:
        return ()


class _BySciPy(LineSpecification):
    """A family on the line with options that only SciPy's own `fit` knows, such as `method`."""

    def __init__(self, family: Any, options: dict[str, Any]) -> None:
        super().__init__(family, {key: x for key, x in options.items() if key not in _STEERING})
        self.options = {key: x for key, x in options.items() if x is not None}
        self.is_maximum = str(options.get("method")).upper() != "MM"

    def fit(self, data: Data) -> Any:
        plain = data.weights is None and data.half_widths is None
        if self.is_maximum and not plain:
            return super().fit(data)
        rows = Rows(data.values.T, data.counts / data.size)
        (x,) = (rows if plain else rows.resampled()).columns
        return self.family(*self.family.fit(x, **self.options))


def specify_marginal(entry: Any, ends: Any, free_loc: bool) -> Specification:
    """`ends` is the window for a circular marginal, or None to leave it its own."""
    family, options = with_options(entry)
    if isinstance(family, rv_continuous) and not hasattr(family, "_specify"):
        if free_loc or family.a != 0.0:
            options.setdefault("floc", None)
        if _STEERING & set(options):
            return _BySciPy(family, {"floc": 0.0} | options)
    elif not hasattr(family, "_specify"):
        return _Kept(family)
    elif ends:
        family = family.on(*ends)
    part = specify((family, options))
    if len(part.windows) != 1:
        raise ValueError(f"each marginal must be a law of one component, unlike {family!r}")
    return part


def fit_marginal(part: Specification, data: Data, index: int) -> Any:
    column = data.of_columns([index])
    try:
        with unscreened():
            law = part.fit(column if column.half_widths is None else column.merged())
    except (FitError, FitDataError) as error:
        raise FitError(f"the marginal of column {index} cannot be fitted: {error}") from error
    check_density(part, law, data, index)
    return law


@np.errstate(all="ignore")
def check_density(part: Specification, law: Any, data: Data, index: int) -> None:
    """Raise if an exact value has no density, or one that has been raised to a spike."""
    if data.half_widths is not None and data.steps[index]:
        return
    margin, x = Margin(law, 1, 0.0), data.values[:, index]
    logs = margin.law.logpdf(x)
    wrong = ~np.isfinite(logs)
    if not margin.circular and any(p.name == "loc" for p in part.estimated(law)):
        # An estimated end of the support can close in on the least value, and raise a spike there.
        wrong |= (x - margin.low < 1e-9 * np.ptp(x)) & (logs > np.log(1e3 / x.std()))
    for value in x[wrong]:
        raise FitError(
            f"the density of {margin!r} is zero or infinite at {value}, in column {index}; use "
            "another family, fix its loc outside the data, or give estimate the data's resolution"
        )
