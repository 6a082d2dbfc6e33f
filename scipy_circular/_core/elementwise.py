"""Functions that let one formula serve Python floats and float64 arrays alike.

A NumPy call on a scalar costs more than a whole formula on floats, so these keep floats as
floats. Division is the one trap left: a float divided by zero raises.

Arrays hold their elements along the last axis. Leading axes, such as quadrature nodes or the
observations of a sample, broadcast against them.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

# A float or a float64 array. Spelling out the union would need a cast at every operator.
type Real = Any

PI = math.pi
TAU = math.tau
INF = math.inf
NAN = math.nan
EPS = math.ulp(1.0)


def tan(x: Real) -> Real:
    return math.tan(x) if type(x) is float else np.tan(x)


def atan(x: Real) -> Real:
    return math.atan(x) if type(x) is float else np.arctan(x)


def atan2(y: Real, x: Real) -> Real:
    return math.atan2(y, x) if type(y) is type(x) is float else np.arctan2(y, x)


def exp(x: Real) -> Real:
    if type(x) is float:
        return INF if x > 709.782712893384 else math.exp(x)
    return np.exp(x)


def expm1(x: Real) -> Real:
    return math.expm1(x) if type(x) is float else np.expm1(x)


def log(x: Real) -> Real:
    if type(x) is float:
        return math.log(x) if x > 0.0 else -INF if x == 0.0 else NAN
    return np.log(x)


def log1p(x: Real) -> Real:
    if type(x) is float:
        return math.log1p(x) if x > -1.0 else log(1.0 + x)
    return np.log1p(x)


def sqrt(x: Real) -> Real:
    return math.sqrt(x) if type(x) is float else np.sqrt(x)


def reciprocal(x: Real) -> Real:
    """Return 1/x for x >= 0, infinite at zero."""
    return INF if type(x) is float and x == 0.0 else 1.0 / x


def rint(x: Real) -> Real:
    return x - math.remainder(x, 1.0) if type(x) is float else np.rint(x)


def copysign(x: Real, y: Real) -> Real:
    return math.copysign(x, y) if type(x) is type(y) is float else np.copysign(x, y)


def minimum(x: Real, y: Real) -> Real:
    return (y if y < x else x) if type(x) is type(y) is float else np.minimum(x, y)


def maximum(x: Real, y: Real) -> Real:
    return (y if y > x else x) if type(x) is type(y) is float else np.maximum(x, y)


def where(condition: Any, x: Real, y: Real) -> Real:
    return np.where(condition, x, y) if type(condition) is np.ndarray else x if condition else y


def full_like(x: Real, value: Real) -> Real:
    if type(x) is not np.ndarray:
        return value
    result = np.empty_like(x)
    result[...] = value
    return result


def any_true(condition: Any) -> Any:
    return np.count_nonzero(condition) if type(condition) is np.ndarray else condition


def all_true(condition: Any) -> Any:
    return any_true(condition) == condition.size if type(condition) is np.ndarray else condition


def special(ufunc: Callable[[Real], Real], x: Real) -> Real:
    """Call a function of `scipy.special`, keeping a float a float."""
    return float(ufunc(x)) if type(x) is float else ufunc(x)


def extremes(x: Real) -> tuple[float, float]:
    """Return the least and the greatest element, or NaN if there is one."""
    if type(x) is not np.ndarray:
        return x, x
    if not x.size:
        return INF, -INF
    if not x.flags.c_contiguous:
        return x.min(), x.max()
    # argmin starts up several times faster than min.
    return x.item(x.argmin()), x.item(x.argmax())


def clenshaw(coefficients: Iterable[Real], cosine: Real) -> tuple[Real, Real]:
    """Return the last two terms of Clenshaw's recurrence, given the highest harmonic first."""
    twice, current, previous = 2.0 * cosine, 0.0, 0.0
    for coefficient in coefficients:
        following = twice * current
        following -= previous
        following += coefficient
        current, previous = following, current
    return current, previous


def inside(x: Real, low: Real, high: Real) -> Any:
    """Tell whether low < x < high everywhere. NaN is not inside."""
    if type(x) is not np.ndarray:
        return low < x < high
    if type(low) is np.ndarray:
        return ((low < x) & (x < high)).all()
    least, greatest = extremes(x)
    return low < least and greatest < high


def clip(x: Real, low: Real, high: Real) -> Real:
    """Bound `x`. On a long array this is faster than `minimum` or `maximum` with a scalar."""
    if type(x) is type(low) is type(high) is float:
        return low if x < low else high if x > high else x
    return x.clip(low, high) if type(x) is np.ndarray else np.clip(x, low, high)


def remainder(x: Real, period: Real = TAU) -> Real:
    """Subtract the nearest multiple of the period, without rounding."""
    if type(x) is type(period) is float:
        return math.remainder(x, period) if -INF < x < INF else NAN
    turns = x / period
    least, greatest = extremes(turns)
    if least >= -0.5 and greatest <= 0.5 and type(period) is float:
        return x + 0.0
    if not (least > -2.5 and greatest < 2.5):
        x = np.fmod(x, period)  # Slow, but only multiples up to two are exact below.
        turns = x / period
    turns = np.rint(turns)
    turns *= period
    return x - turns


def modulo(x: Real, period: Real) -> Real:
    """Return x % period, several times faster than NumPy does."""
    x = remainder(x, period)
    return x + period * (x < 0.0)


class Elementwise:
    """An object whose attributes are scalars, or arrays with one entry for each element."""

    # A subclass that holds arrays of its own, the same for all elements, turns this off.
    has_elements = True


def select(value: Any, index: Any) -> Any:
    """Keep some elements of an array or an `Elementwise` object. Scalars pass through."""
    if type(value) is np.ndarray:
        return value[..., index]
    if isinstance(value, Elementwise) and value.has_elements:
        part = object.__new__(type(value))
        part.__dict__ = {name: select(item, index) for name, item in vars(value).items()}
        return part
    return value


def patch(result: Real, mask: Any, function: Callable[..., Real], *args: Any) -> Real:
    """Overwrite `result` with ``function(*args)`` where `mask` holds, computing only there."""
    if type(mask) is not np.ndarray:
        return function(*args) if mask else result
    (index,) = mask.nonzero()
    if index.size:
        result[..., index] = function(*[select(arg, index) for arg in args])
    return result


def branch(
    mask: Any, if_true: Callable[..., Real], if_false: Callable[..., Real], *args: Any
) -> Real:
    """Compute each element by one of two functions of `args`."""
    if type(mask) is not np.ndarray:
        return if_true(*args) if mask else if_false(*args)
    (index,) = mask.nonzero()
    if index.size in (0, mask.size):
        return if_true(*args) if index.size else if_false(*args)
    part = if_true(*[select(arg, index) for arg in args])
    result = np.empty((*np.shape(part)[:-1], mask.size))
    result[..., index] = part
    return patch(result, ~mask, if_false, *args)
