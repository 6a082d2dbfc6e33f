"""From a sample to its kernel density."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import real_array
from ..._core.data.dataset import Data, count_columns, read, shape_of
from ..._core.elementwise import TAU, Real
from ..._core.hints import AnyLaw, NanPolicy, OptionalArray
from ..._core.storage import exported, remember
from ..._core.window import Window
from .bandwidth import MAX_KAPPA, circle_bandwidth, torus_bandwidth
from .kernels import Kernels
from .torus import frozen_kde


def _checked(bandwidth: ArrayLike, dim: int) -> Real:
    kappas = real_array(bandwidth, "bandwidth").astype(float)
    if kappas.shape not in ((), (dim,)) or not ((kappas >= 0.0) & (kappas <= MAX_KAPPA)).all():
        raise ValueError(
            f"bandwidth must be the kernel's kappa, from 0 to {MAX_KAPPA:g}, or one for each "
            f"column, not {bandwidth!r}; a kernel of width s radians has a kappa near 1/s**2"
        )
    return kappas + np.zeros(dim)


def _chosen(data: Data, angles: Real, shares: Real, window: Window) -> Real:
    for j, column in enumerate(angles.T):
        if np.ptp(column) in (0.0, TAU) and np.ptp(column % TAU) == 0.0:
            raise ValueError(
                f"every angle{f' of column {j}' * (data.dim > 1)} is {data.values[0, j]:g}, which "
                "suggests no bandwidth; pass one"
            )
    counted = data.weights is None or (data.weights % 1.0 == 0.0).all()
    size = data.size if counted else 1.0 / (shares @ shares)
    steps = window.to_radians(data.rounded().steps)
    if data.dim > 1:
        return torus_bandwidth(angles, shares, size, steps)
    return np.array([circle_bandwidth(angles[:, 0], shares, size, steps.item())])


def kde(
    x: ArrayLike,
    *,
    high: float = TAU,
    low: float = 0.0,
    bandwidth: OptionalArray = None,
    weights: OptionalArray = None,
    nan_policy: NanPolicy = "raise",
) -> AnyLaw:
    """Return the kernel density of a sample of angles, as a frozen law.

    Parameters
    ----------
    x : array_like of shape (n,) or (n, d)
        Angles, or rows of them for a law on the torus.
    high, low : float, optional
        The ends of one turn, which set the unit and the law's window.
    bandwidth : float or sequence of float, optional
        The concentration kappa of the von Mises kernel, or one for each column. A larger one
        smooths less. The default is chosen from the data, and allows for several modes, for ties
        and for rounding.
    weights : array_like, optional
        One for each row. For the default bandwidth, whole numbers are counts.
    nan_policy : {"raise", "omit"}, optional
        Whether NaN is an error, or leaves its row out.

    Returns
    -------
    rv_circular_frozen or rv_torus_frozen
        It has one more attribute, `bandwidth`.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> hours = [5.1, 5.5, 5.9, 6.0, 6.3, 6.8, 7.2, 17.4, 17.9, 18.2, 18.5, 19.1]
    >>> activity = sc.kde(hours, high=24)
    >>> activity.modes().round()
    array([ 6., 18.])
    """
    window = Window.checked(low, high)
    if len(shape := shape_of(x)) > 2:
        raise ValueError(
            f"x must be angles, or a table with a column for each, not of shape {shape}"
        )
    data = read(x, (window,) * count_columns(x), weights, nan_policy)
    if data.spoiled or data.censored:
        raise ValueError("a kde takes no NaN and no censored values; omit them, or give midpoints")
    angles = window.centred(data.values)
    logs = np.log(data.counts) - math.log(data.counts.max())
    shares = np.exp(logs)
    logs -= math.log(total := shares.sum())
    if bandwidth is None:
        kappas = _chosen(data, angles, shares / total, window)
    else:
        kappas = _checked(bandwidth, data.dim)
    law = frozen_kde(Kernels(angles, logs, kappas), window)
    # With its bandwidth, so that a stored law does not depend on the rule that chose it.
    rows = data.values if data.dim > 1 else data.values[:, 0]
    remember(law, exported("kde")(rows, high=high, low=low, bandwidth=kappas, weights=data.weights))
    return law
