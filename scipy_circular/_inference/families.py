"""The model that goes with each kind of family."""

from typing import Any

import numpy as np
from scipy.stats import CensoredData

from .._circle.base import rv_circular
from .._circle.frozen import rv_circular_frozen
from .._torus.base import rv_torus_frozen
from .._torus.family import rv_torus
from .circle_model import CircleModel
from .model import Model
from .torus_model import TorusModel


def fit_model(
    family: Any, data: Any, args: tuple[Any, ...], resolution: Any, options: dict[str, Any]
) -> Model:
    if "axis" in options and options.pop("axis") is not None:
        raise ValueError("only estimate takes an axis; pass one sample at a time")
    if isinstance(family, rv_circular | rv_circular_frozen):
        shape = () if isinstance(data, CensoredData) else np.shape(data)
        if len(shape) > 1 and sum(n > 1 for n in shape) > 1:
            raise ValueError(
                f"{family!r} is a law of one angle, but the data have shape {shape}; "
                "pass one column, ravel them to pool them, or use a family on the torus"
            )
        return CircleModel(family, data, args, resolution, **options)
    if isinstance(family, rv_torus | rv_torus_frozen):
        return TorusModel(family, data, args, resolution, **options)
    raise TypeError(
        "family must be a distribution of scipy_circular, such as scipy_circular.vonmises, "
        f"not a {type(family).__module__}.{type(family).__name__}; the calls are "
        "estimate(family, data) and compare(data, families)"
    )
