"""Summaries of a sample that follow from its trigonometric moments."""

import numpy as np
from numpy.typing import ArrayLike

from ..._circle.families.wrapnorm import WrappedNormal
from ..._core.checks import check_integers, real
from ..._core.data.observations import Axis
from ..._core.data.sample import Resultant
from ..._core.elementwise import TAU
from ..._core.hints import Complexes, Floats, NanPolicy, OptionalArray, reduction
from .slices import Slices


@reduction
def circmean(
    samples: ArrayLike,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    *,
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Floats:
    """Return the mean direction of a sample of angles.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis : int or tuple of int, optional
        Summarise each slice along this axis. The default takes all the data as one sample.
    nan_policy : {"propagate", "omit", "raise"}, optional
        Whether NaN makes the result NaN, is left out, or is an error.
    keepdims : bool, optional
        Whether the summarised axes stay in the result, with length 1.
    weights : array_like, optional
        Weights or counts, with the shape of `samples` or one for each position along `axis`.

    Returns
    -------
    float or ndarray
        In [low, high). It is NaN, with a warning, if there are no angles, or if they balance out
        to within rounding.

    Raises
    ------
    ValueError
        If the data hold infinities, a fill code such as 999, or a spike of calms.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circmean([350, 20], high=360).round(6))
    5.0
    """
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    direction, length, _ = slices.resultant(exact_variance=False)
    reason = "the angles balance out round the circle, so they have no mean direction"
    direction = slices.undefined_where(length == 0.0, direction, reason)
    return slices.direction(slices.window.from_radians(direction))


def _spread(slices: Slices) -> Resultant:
    """Return the resultant, but for its direction."""
    # Close angles differ exactly, which they no longer do after a change of unit or of turn.
    return slices.resultant(np.subtract(slices.angles, slices.angles[..., :1], dtype=float))


@reduction
def circvar(
    samples: ArrayLike,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    *,
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Floats:
    """Return the circular variance of a sample, 1 - R, which lies in [0, 1] and has no unit.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis, nan_policy, keepdims, weights : optional
        The slices to summarise, what NaN does, and what each angle counts for; see `circmean`.

    Returns
    -------
    float or ndarray
        It keeps its digits however small the spread.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.circvar([0, 30, 90], high=360).round(6))
    0.201943
    """
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    return slices.result(_spread(slices).variance)


@reduction
def circstd(
    samples: ArrayLike,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    *,
    normalize: bool = False,
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Floats:
    """Return the circular standard deviation of a sample, sqrt(-2 log R) radians.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis, nan_policy, keepdims, weights : optional
        The slices to summarise, what NaN does, and what each angle counts for; see `circmean`.
    normalize : bool, optional
        Whether the result is in radians, whatever the unit of the data.

    Returns
    -------
    float or ndarray
        In the unit of the data, unless normalized. It is infinite if R is 0.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(f"{sc.circstd([1 - 1e-8, 1, 1 + 1e-8]):.4e}")
    8.1650e-09
    """
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    _, length, variance = _spread(slices)
    with np.errstate(divide="ignore"):
        deviation = abs(WrappedNormal.shape_from_resultant(length, variance))
    return slices.result(deviation if normalize else slices.window.from_radians(deviation))


@reduction
def mean_resultant_length(
    samples: ArrayLike,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    *,
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Floats:
    """Return R, the length of the mean unit vector: 0 if the angles balance out, 1 if they agree.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis, nan_policy, keepdims, weights : optional
        The slices to summarise, what NaN does, and what each angle counts for; see `circmean`.

    Returns
    -------
    float or ndarray
        In [0, 1].

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.mean_resultant_length([22, 6], high=24).round(6))
    0.5
    """
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    return slices.result(slices.resultant().length)


@reduction
def trig_moment(
    samples: ArrayLike,
    p: int = 1,
    *,
    high: float = TAU,
    low: float = 0,
    axis: Axis = None,
    nan_policy: NanPolicy = "propagate",
    keepdims: bool = False,
    weights: OptionalArray = None,
) -> Complexes:
    """Return the complex mean of exp(i p angle), for a whole `p`, with the angles in radians.

    Parameters
    ----------
    samples : array_like
        Angles, in any turn. Masked values are left out.
    p : int, optional
        The order of the moment.
    high, low : float, optional
        The ends of one turn, which set the unit. The default is radians in [0, 2 pi).
    axis, nan_policy, keepdims, weights : optional
        The slices to summarise, what NaN does, and what each angle counts for; see `circmean`.

    Returns
    -------
    complex or ndarray
        Its argument is measured from zero, wherever the window starts.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> print(sc.trig_moment([15, 195], 2, high=360).round(3))
    (0.866+0.5j)
    """
    order = real(p, "p")
    if type(order) is not float:
        raise ValueError(f"p must be one whole number, not an array of shape {order.shape}")
    if not order.is_integer():
        check_integers("p", order)
    slices = Slices(samples, low, high, axis, nan_policy, keepdims, weights)
    multiples = None if order == 1.0 else np.multiply(slices.angles, order, dtype=float)
    versine, sine = slices.sample(multiples).versine_sine()
    return slices.result((1.0 - versine) + 1j * sine, np.complex128)
