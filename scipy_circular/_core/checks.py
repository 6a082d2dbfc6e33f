"""Conversion and checking of what users pass in."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .elementwise import Real

SCALARS = (float, int)


def real_array(value: ArrayLike, name: str) -> NDArray[Any]:
    """View `value` as an array of real numbers. Numeric arrays keep their dtype, uncopied."""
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
