"""Numerical methods serve one law and flat arrays. These carry them over to any elements."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, cast

import numpy as np

from ..._core.elementwise import Real, select

# Each takes milliseconds to tabulate.
MAX_LAWS = 10_000


def require_few_laws(count: int) -> None:
    if count > MAX_LAWS:
        raise ValueError(
            f"with no closed form, at most {MAX_LAWS} laws go in one array, and this has at "
            f"least {count}; split the parameters between calls"
        )


def on_flat_arrays[Method: Callable[..., Real]](method: Method) -> Method:
    """Give a method flat arrays, and give its result the shape of the largest argument."""

    @wraps(method)
    @np.errstate(all="ignore")
    def wrapper(self: Any, *values: Real) -> Real:
        largest = max(values, key=np.ndim)
        result = method(self, *map(np.ravel, values))
        return result.reshape(largest.shape) if type(largest) is np.ndarray else result.item()

    return cast(Method, wrapper)


def equal_elements(labels: Real) -> list[Real]:
    """Return the elements that bear each label, in the labels' order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def by_group(
    method: Callable[..., Real], groups: Iterable[tuple[Any, Real]], args: tuple[Any, ...]
) -> Real:
    """Gather ``method(law, *args)`` for each distinct law, called on its own elements."""
    found = [(at, method(law, *(select(arg, at) for arg in args))) for law, at in groups]
    leading = np.broadcast_shapes(*(np.shape(values)[:-1] for _, values in found))
    dtype = complex if any(np.iscomplexobj(values) for _, values in found) else float
    result = np.empty((*leading, sum(at.size for at, _ in found)), dtype)
    for at, values in found:
        result[..., at] = values
    return result


def one_law_at_a_time[Method: Callable[..., Real]](method: Method) -> Method:
    """Let a method that is written for a single law serve array shapes too."""

    @wraps(method)
    def wrapper(self: Any, *args: Any) -> Real:
        if self.is_single:
            return method(self.shared(), *args)
        return by_group(method, self.groups(), args)

    return cast(Method, wrapper)
