"""Conversion and checking of what users pass in."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .elementwise import EPS, INF, Real, inside

SCALARS = (float, int)


def _has_mask(value: Any) -> bool:
    if isinstance(value, list | tuple) and value and isinstance(value[0], np.ma.MaskedArray):
        return any(map(np.ma.is_masked, value))
    return isinstance(value, np.ma.MaskedArray) and bool(np.ma.is_masked(value))


def real_array(value: ArrayLike, name: str) -> NDArray[Any]:
    """View `value` as an array of real numbers. Numeric arrays keep their dtype, uncopied.

    Masked values become NaN, so that a fill value can never pass for an angle.
    """
    if type(value) is not np.ndarray and _has_mask(value):
        masked: Any = np.ma.asarray(value)
        return np.where(masked.mask, np.nan, real_array(masked.data, name))
    array = np.asarray(value)
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind == "O":
        # Only pandas itself can turn its NA into NaN.
        return np.asarray(getattr(value, "astype", array.astype)(np.float64))
    raise TypeError(f"{name} must be real numbers, not dtype {array.dtype}; convert them to floats")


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
