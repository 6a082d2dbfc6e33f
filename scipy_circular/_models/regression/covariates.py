"""A user's covariates, as the columns of a design matrix."""

import re
import warnings
from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr

from ..._core.checks import real_array
from ..._core.data.screening import doubt_about_radians
from ..._core.elementwise import NAN, Real
from ..._core.hints import Array
from ..._core.window import Window
from ..series import check_count

# Each covariate's name, with its categories or None for a number. The first is the baseline.
type Terms = dict[str, list[str] | None]

MAX_COLUMNS = 200
# A column with less of its length outside the span of the earlier ones is lost in rounding.
_COLLINEAR = 1e-10


def harmonics(
    x: ArrayLike, *, high: float | None = None, low: float | None = None, order: int = 1
) -> Array:
    """Return cosine and sine columns for a cyclic covariate, such as the hour.

    Parameters
    ----------
    x : array_like
        One value for each row. NaN gives NaN.
    high, low : float, optional
        One cycle: ``high=24`` for hours. The default is radians.
    order : int, optional
        The number of harmonics.

    Returns
    -------
    ndarray
        Of shape (n, 2 * order): cos x, sin x, cos 2x, sin 2x and so on.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> sc.harmonics([0, 4], high=24).round(3)
    array([[1.   , 0.   ],
           [0.5  , 0.866]])
    """
    values = np.atleast_1d(real_array(x, "x")).astype(float)
    if values.shape[1:] not in ((), (1,)) or np.isinf(values).any():
        raise ValueError(f"x must be one column of finite values; its shape is {values.shape}")
    orders = np.arange(1, check_count("order", order, 1) + 1)
    window, known = Window.given(low, high), values[~np.isnan(values)]
    # A covariate may count on through many cycles, so only the default unit is doubted.
    if high is None and known.size:
        ends = float(known.min()), float(known.max())
        if doubt := doubt_about_radians(known, window, ends, "high=360"):
            warnings.warn(doubt, UserWarning, stacklevel=2)
    angles = np.outer(window.periodic(values.ravel()), orders)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1).reshape(len(angles), 2 * order)


def _named(X: Any) -> dict[str, Any] | None:
    if isinstance(X, Mapping) or hasattr(X, "columns"):
        keys = list(getattr(X, "columns", X))
        if len(set(map(str, keys))) < len(keys):
            raise ValueError(f"X repeats a name among {keys}; rename or drop the copy")
        return {name: x for key in keys for name, x in _split(str(key), X[key]).items()}
    return {X.name: X} if isinstance(getattr(X, "name", None), str) and X.name else None


def _split(name: str, given: Any) -> dict[str, Any]:
    """Number the columns of a block, such as the harmonics of an hour."""
    if np.ndim(given) != 2:
        return {name: given}
    return {f"{name}#{j}": column for j, column in enumerate(np.asanyarray(given).T)}


def block_of(name: str) -> str:
    """Return the name under which a covariate was given."""
    return re.sub(r"#\d+$", "", name)


def _is_missing(value: Any) -> bool:
    # Pandas' NA is neither equal nor unequal to itself.
    return value is None or str(value != value) != "False"


def _column(name: str, given: Any) -> Real:
    """Return floats with NaN for gaps, or labels as strings with None for gaps."""
    values = given if np.ma.isMaskedArray(given) else np.atleast_1d(given)
    if values.ndim > 1:
        raise ValueError(f"covariate {name!r} has shape {values.shape}; give it at most 2 axes")
    if values.dtype.kind in "mMc":
        raise TypeError(
            f"covariate {name!r} has dtype {values.dtype}; pass real numbers, such as the days "
            "since a start, or harmonics of the hour"
        )
    is_category = hasattr(given, "cat") or hasattr(given, "categories")
    if values.dtype.kind in "fiub" and not is_category:
        return np.ma.filled(values.astype(float), NAN)
    known = [None if _is_missing(x) else x for x in values.tolist()]
    if not is_category and all(x is None or isinstance(x, Number) for x in known):
        return np.array(known, dtype=float)
    return np.array([None if x is None else _label(x) for x in known], dtype=object)


def _label(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_table(X: Any, names: list[str] | None = None) -> dict[str, Real]:
    """Return the covariates by name. With `names`, they must be those."""
    if (named := _named(X)) is None:
        array = X if np.ma.isMaskedArray(X) else np.atleast_1d(X)
        if X is None or array.ndim > 2:
            raise ValueError(f"X must have a row for each observation, not shape {np.shape(X)}")
        columns = list(array.T) if array.ndim == 2 else [array if np.ndim(X) == 0 else X]
        if names is not None and len(names) != len(columns):
            raise ValueError(f"X has {len(columns)} column(s), but the model was fitted to {names}")
        named = dict(zip(names or [f"x{j}" for j in range(len(columns))], columns, strict=True))
    if names is not None and set(names) != set(named):
        raise ValueError(f"X has the columns {list(named)}, but the model was fitted to {names}")
    table = {name: _column(name, named[name]) for name in names or named}
    if len(lengths := {len(column) for column in table.values()}) != 1:
        raise ValueError(f"X needs one or more columns of one length, not of {sorted(lengths)}")
    for name, column in table.items():
        if column.dtype != object and np.isinf(column).any():
            raise ValueError(f"covariate {name!r} holds an infinite value; write a gap as NaN")
    return table


def declared_levels(X: Any) -> dict[str, list[str]]:
    """Return the order of each pandas column's categories."""
    found = {
        name: getattr(getattr(column, "dtype", None), "categories", None)
        for name, column in (_named(X) or {}).items()
    }
    return {name: list(map(_label, own)) for name, own in found.items() if own is not None}


def gaps(table: dict[str, Real]) -> Real:
    """Tell which rows lack a covariate."""
    missing = (np.equal(x, None) if x.dtype == object else np.isnan(x) for x in table.values())
    return np.any(list(missing), axis=0)


def terms_of(table: dict[str, Real], levels: Mapping[str, list[str]]) -> Terms:
    terms: Terms = dict.fromkeys(table)
    for name, column in table.items():
        if column.dtype == object:
            seen = set(column.tolist())
            terms[name] = [level for level in levels.get(name, sorted(seen)) if level in seen]
            if not 2 <= len(seen) <= MAX_COLUMNS:
                raise ValueError(
                    f"covariate {name!r} has {len(seen)} categories, and needs 2 to {MAX_COLUMNS}; "
                    "leave it out, or convert it if it holds numbers"
                )
    return terms


def column_names(terms: Terms) -> list[tuple[str, str]]:
    """Return each column's term, and its label."""
    return [
        (name, label)
        for name, levels in terms.items()
        for label in ([name] if levels is None else [f"{name}={level}" for level in levels[1:]])
    ]


def encode(table: dict[str, Real], terms: Terms) -> Real:
    """Return the design, with an indicator for each category but the first. A gap gives NaN."""
    columns = []
    for name, levels in terms.items():
        values = table[name]
        if levels is None and values.dtype == object:
            raise ValueError(f"covariate {name!r} was fitted as a number, but now holds labels")
        if levels is None:
            columns.append(values)
            continue
        labels = [None if _is_missing(x) else _label(x) for x in values.tolist()]
        if unknown := set(labels) - {*levels, None}:
            raise ValueError(f"covariate {name!r} has {unknown.pop()!r}, not one of {levels}")
        places = {None: NAN} | {level: float(i) for i, level in enumerate(levels)}
        codes = np.array([places[label] for label in labels])
        columns += [(codes == i) + 0.0 * codes for i in range(1, len(levels))]
    return np.array(columns).T


def triangle_of(columns: Real) -> Real:
    """Return R of the QR decomposition. The columns are overwritten."""
    return qr(columns, overwrite_a=True, mode="raw", check_finite=False)[1]


def require_independent(design: Real, labels: list[str]) -> None:
    """Refuse columns that the intercept and the earlier columns determine."""
    columns = np.vstack([np.ones(len(design)), design.T]).T
    columns /= np.maximum(columns.max(axis=0), -columns.min(axis=0)) + 1e-300
    triangle = triangle_of(columns)
    for j in np.flatnonzero(abs(triangle.diagonal()) <= _COLLINEAR * len(design) ** 0.5):
        shares = np.linalg.solve(triangle[:j, :j], triangle[:j, j])
        others = [
            x for x, s in zip(["the intercept", *labels], shares, strict=False) if abs(s) > 1e-7
        ]
        raise ValueError(
            f"the columns are collinear: {labels[j - 1]!r} follows from "
            f"{' and '.join(others or ['the intercept'])}; leave it out"
        )
