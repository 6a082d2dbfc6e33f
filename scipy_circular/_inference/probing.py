"""The working scales of a family's shapes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._core.scales import Scale


def probed(valid: Callable[[float], bool], value: float) -> Scale:
    """Return a plain scale between the last valid numbers on either side of a valid value."""
    reach = max(abs(value), 1.0)

    def edge(sign: float) -> float:
        good = value
        for distance in reach * 4.0 ** np.arange(-2, 20):
            if not valid(bad := value + sign * float(distance)):
                break
            good = bad
        else:
            return good
        for _ in range(60):
            middle = 0.5 * (good + bad)
            good, bad = (middle, bad) if valid(middle) else (good, middle)
        rounder = round(good, 12) + 0.0
        return rounder if valid(rounder) and sign * (rounder - value) >= 0.0 else good

    return Scale(low=edge(-1.0), high=edge(1.0), reach=reach)


def probed_each(valid: Callable[..., bool], shapes: Sequence[float]) -> list[Scale]:
    def along(i: int) -> Scale:
        return probed(lambda x: valid(*shapes[:i], x, *shapes[i + 1 :]), shapes[i])

    return [along(i) for i in range(len(shapes))]


def of_shapes(family: Any, shapes: Sequence[float]) -> list[Any]:
    law = family._law
    if isinstance(law, type):
        return [p.in_unit(family._window.units_per_radian).scale for p in family._law.parameters]
    return probed_each(law.valid, shapes)


def direction(period: float) -> Scale:
    return Scale(reach=period / (2.0 * np.pi), period=period)
