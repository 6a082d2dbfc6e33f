"""Columns that together hold a unit vector, and the check of their length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..checks import precision
from ..elementwise import EPS, Real

# What a few rotations in double precision may add to the rounding of a length.
_SLACK = 1e-13


@dataclass(frozen=True)
class Coordinate:
    """Takes the place of a window for one column of a unit vector in `dim` dimensions.

    It is false, as None is for a column on the line, because the column is not an angle.
    """

    index: int
    dim: int

    def __bool__(self) -> bool:
        return False


def coordinates(dim: int) -> tuple[Any, ...]:
    return tuple(Coordinate(index, dim) for index in range(dim))


def spheres_in(windows: Sequence[Any]) -> list[slice]:
    """Return the columns of each unit vector."""
    return [
        slice(j, j + window.dim)
        for j, window in enumerate(windows)
        if isinstance(window, Coordinate) and window.index == 0
    ]


def lengths_of(rows: Real) -> Real:
    return np.sqrt(np.einsum("...j,...j->...", rows, rows, dtype=float))


def length_tolerance(dtype: Any, dim: int) -> float:
    return float((4.0 + dim**0.5) * precision(dtype) + _SLACK)


def check_lengths(lengths: Real, dtype: Any, dim: int, name: str) -> None:
    """Raise unless each length is 1 to the rounding of `dtype`, or else is NaN."""
    wrong = np.abs(lengths - 1.0) > length_tolerance(dtype, dim)
    if wrong.any():
        raise ValueError(
            f"{name} must hold unit vectors, but one has length {np.extract(wrong, lengths)[0]}; "
            "divide by np.linalg.norm(x, axis=-1, keepdims=True), or convert latitudes and "
            "longitudes with from_latlon()"
        )


def unit_vectors(rows: Real, name: str, dtype: Any = None) -> Real:
    """Check vectors that came in `dtype`, and return them as doubles, uncopied if they were."""
    dtype, lengths = dtype or rows.dtype, lengths_of(rows)
    check_lengths(lengths, dtype, rows.shape[-1], name)
    return rows / lengths[..., None] if precision(dtype) > EPS else rows.astype(float, copy=False)


def with_unit_vectors(rows: Real, windows: Sequence[Any], dtype: Any = None) -> Real:
    """Do likewise for each sphere among the columns of a table."""
    if not (spheres := spheres_in(windows)):
        return rows
    table = rows.astype(float)
    for own in spheres:
        name = f"columns {own.start} to {own.stop - 1}"
        table[..., own] = unit_vectors(rows[..., own], name, dtype)
    return table


def projected(rows: Real, windows: Sequence[Any]) -> Real:
    """Move the columns of each sphere on to it, for a search that steps off."""
    table = np.array(rows, dtype=float)
    for own in spheres_in(windows):
        table[..., own] /= lengths_of(table[..., own])[..., None]
    return table
