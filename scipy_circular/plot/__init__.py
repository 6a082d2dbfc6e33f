"""Plots of angles and of laws on the circle and the torus.

It needs Matplotlib: ``pip install matplotlib``.
Each function draws on `ax`, or on a new figure if there is none, returns it, and leaves
Matplotlib's global style alone.
"""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError("scipy_circular.plot needs Matplotlib: pip install matplotlib") from error

from ._circle import density, dots, pp, rose
from ._fit import fit
from ._regression import regression
from ._series import correlogram, series
from ._sphere import sphere
from ._torus import pairs, slices, torus
from ._torus3d import torus3d
from ._tree import tree
from ._wind import wind_rose

__all__ = [
    "correlogram",
    "density",
    "dots",
    "fit",
    "pairs",
    "pp",
    "regression",
    "rose",
    "series",
    "slices",
    "sphere",
    "torus",
    "torus3d",
    "tree",
    "wind_rose",
]
