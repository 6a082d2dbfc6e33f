"""Latitude and longitude, to and from unit vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import cosdg, sindg

from .._core.checks import real_array
from .._core.data.unit_vectors import unit_vectors
from .._core.hints import Array, Floats


class LatLon(NamedTuple):
    """Positions on the globe, as returned by `to_latlon`: `latitude` and `longitude`."""

    latitude: Floats
    longitude: Floats


def from_latlon(latitude: ArrayLike, longitude: ArrayLike, *, degrees: bool = True) -> Array:
    """Return unit vectors, with their three coordinates on a new last axis.

    The z axis points to the north pole, and the x axis to longitude 0 on the equator.

    Parameters
    ----------
    latitude, longitude : array_like
        They broadcast. NaN or a masked value in either gives a row of NaN.
    degrees : bool, optional
        False for radians.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> sc.from_latlon([90, 0, 30], [0, 90, 180]).round(3)
    array([[ 0.   ,  0.   ,  1.   ],
           [ 0.   ,  1.   ,  0.   ],
           [-0.866,  0.   ,  0.5  ]])
    """
    given = real_array(latitude, "latitude"), real_array(longitude, "longitude")
    quarter = 90.0 if degrees else 0.5 * np.pi
    for name, values, limit in zip(LatLon._fields, given, (quarter, 8.0 * quarter), strict=True):
        for value in values[(values > limit) | (values < -limit)]:
            raise ValueError(
                f"{name} must lie between {-limit:g} and {limit:g}, not {value}; give the "
                f"latitude first, in {'degrees' if degrees else 'radians'}, and NaN for a gap"
            )
    north, east = np.broadcast_arrays(*(values.astype(float) for values in given))
    gaps = np.isnan(north + east)
    north, east = np.nan_to_num(north), np.nan_to_num(east)
    cos, sin = (cosdg, sindg) if degrees else (np.cos, np.sin)
    vectors = np.stack([cos(north) * cos(east), cos(north) * sin(east), sin(north)], axis=-1)
    return np.where(gaps[..., None], np.nan, vectors + 0.0)


def to_latlon(x: ArrayLike, *, degrees: bool = True) -> LatLon:
    """Return the latitude and the longitude of unit vectors. Longitudes run from -180 to 180.

    Parameters
    ----------
    x : array_like
        With three coordinates on the last axis.
    degrees : bool, optional
        False for radians.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> latitude, longitude = sc.to_latlon([0.0, -0.6, 0.8])
    >>> print(latitude.round(2), longitude)
    53.13 -90.0
    """
    vectors = real_array(x, "x")
    if vectors.shape[-1:] != (3,):
        raise ValueError(f"x must have 3 coordinates on its last axis, not shape {vectors.shape}")
    front, side, up = np.moveaxis(unit_vectors(vectors, "x"), -1, 0)
    angles = np.arctan2(up, np.hypot(front, side)), np.arctan2(side, front)
    return LatLon(*(map(np.degrees, angles) if degrees else angles))
