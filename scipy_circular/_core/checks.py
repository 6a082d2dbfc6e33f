"""Conversion and checking of what users pass in."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .elementwise import EPS, INF, Real, inside

SCALARS = (float, int)


def unmasked(value: Any, name: str) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """Return `value` as an array of real numbers, and where it is masked, or None if nowhere.

    Numeric arrays keep their dtype, uncopied. Masks count at any depth of a list, and in the
    chunks of a Dask array; NumPy's own conversion drops both.
    """
    if hasattr(value, "__dask_graph__"):
        value = value.compute()
    if isinstance(value, list | tuple) and _may_hold_masks(value):
        parts = [unmasked(item, name) for item in value]
        masks = [np.zeros(part.shape, bool) if mask is None else mask for part, mask in parts]
        value = np.ma.MaskedArray([part for part, _ in parts], masks)
    array = np.asanyarray(value)
    mask = None
    if type(array) is not np.ndarray:
        mask = np.ma.getmaskarray(array) if np.ma.is_masked(array) else None
        array = np.asarray(array)
    if array.dtype.kind in "fiub":
        return array, mask
    if array.dtype.kind != "O":
        raise TypeError(
            f"{name} must be real numbers, not dtype {array.dtype}; convert them to floats, or "
            "compass points and times with to_angles()"
        )
    if mask is None and _may_hold_masks(array.ravel()):
        return unmasked(array.tolist(), name)
    # Only pandas itself can turn its NA into NaN.
    return np.asarray(getattr(value, "astype", array.astype)(np.float64)), mask


def _may_hold_masks(items: Any) -> bool:
    kinds = set(map(type, items))
    if kinds <= {list, tuple}:
        return bool(kinds) and _may_hold_masks([*item for item in items])
    return any(
        issubclass(kind, np.ma.MaskedArray | list | tuple) or hasattr(kind, "__dask_graph__")
        for kind in kinds - {float, int}
    )


def real_array(value: ArrayLike, name: str) -> NDArray[Any]:
    """View `value` as an array of real numbers. Numeric arrays keep their dtype, uncopied.

    Masked values become NaN, so that a fill value can never pass for an angle.
    """
    array, mask = unmasked(value, name)
    return array if mask is None else np.where(mask, np.nan, array)


def real(value: Any, name: str = "parameters") -> Real:
    """Return a Python float for a scalar, and an array of real numbers for anything else."""
    if isinstance(value, SCALARS):
        return float(value)
    array = real_array(value, name)
    return array if array.ndim else float(array)


def precision(dtype: Any) -> float:
    """Return the relative rounding of numbers of a type, once they are floats."""
    dtype = np.dtype(dtype)
    return float(np.finfo(dtype).eps) if dtype.itemsize < 8 and dtype.kind == "f" else EPS


def in_order_of(names: Sequence[str] | None, table: Any, label: str) -> Real:
    """Return real values. A table with just these names is read by them, whatever their order."""
    values, columns = real_array(table, label), list(map(str, getattr(table, "columns", ())))
    if names and len(columns) == len(names) == len(set(columns) & set(names)):
        return values[:, list(map(columns.index, names))]
    return values


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name}={value!r} is unknown; use one of {', '.join(map(repr, choices))}")


def check_integers(name: str, value: Real) -> None:
    if type(value) is int:
        return
    values = np.asarray(value, dtype=float)
    wrong = values[~np.isfinite(values) | (values != np.rint(values))]
    if wrong.size:
        raise ValueError(f"{name} must be a whole number, not {wrong[0]}")


def finite_numbers(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Any:
    """Check a parameter, and return it as a float or as lists of floats."""
    if not shape and type(value) is float and -INF < value < INF:
        return value
    match value:
        case (float(first), float(second)) if shape == (2,) and -INF < first + second < INF:
            return [float(first), float(second)]
    array = real_array(value, name)
    if array.shape != shape:
        wanted = f"have shape {shape}" if shape else "be one number"
        raise ValueError(f"{name} must {wanted}, but has shape {array.shape}")
    if not inside(array, -INF, INF):
        raise ValueError(f"{name} must be finite, not {array.tolist()}")
    return array.astype(float).tolist()


def probability(p: Any) -> float:
    """Return one probability, which must lie strictly between 0 and 1."""
    value = real(p, "p")
    if type(value) is not float or not 0.0 < value < 1.0:
        raise ValueError(f"p must be one number between 0 and 1, such as 0.95, not {p!r}")
    return value
