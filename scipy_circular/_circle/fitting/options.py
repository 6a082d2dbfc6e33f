"""SciPy's keywords for `fit`, reduced to the few things that a circular fit needs."""

from typing import Any

import numpy as np
from scipy import optimize

from ..._core.checks import real


def fixed_parameters(
    shape_names: list[str], guesses: tuple[Any, ...], options: dict[str, Any]
) -> tuple[list[float | None], float | None, float | None]:
    """Return the fixed shapes, `loc` and `scale`, with None for each that is not fixed."""
    if len(guesses) > len(shape_names):
        raise TypeError(
            f"fit got {len(guesses)} guesses for {len(shape_names)} shape(s); "
            "pass every other option by keyword"
        )
    # These steer the search; see `search_options`.
    options = {k: v for k, v in options.items() if k not in ("loc", "scale", "optimizer")}
    if not options:
        return [None] * len(shape_names), None, None

    def take(*spellings: str) -> float | None:
        given = {k: v for k in spellings if (v := options.pop(k, None)) is not None}
        if not given:
            return None
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} fix the same parameter; pass one of them")
        ((name, value),) = given.items()
        if np.ndim(value):
            raise ValueError(f"{name} must be one number, not an array of shape {np.shape(value)}")
        return float(real(value, name))

    shapes = [take(f"f{i}", f"f{name}", f"fix_{name}") for i, name in enumerate(shape_names)]
    loc, scale = take("floc"), take("fscale")
    if options:
        known = [f"f{name}" for name in (*shape_names, "loc", "scale")]
        raise TypeError(f"Unknown arguments: {options}. To fix a parameter, use one of {known}.")
    if None not in (*shapes, loc, scale):
        raise ValueError("All parameters fixed. There is nothing to optimize; leave one free.")
    return shapes, loc, scale


def search_options(
    count: int, guesses: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], Any]:
    """Return the guess, or None, for each of `count` shapes and for `loc`; and any optimizer."""
    optimizer = options.get("optimizer")
    if isinstance(optimizer, str):
        name = "fmin" if optimizer == "fmin" else "fmin_" + optimizer.removeprefix("fmin_")
        optimizer = getattr(optimize, name, optimizer)
    if not (optimizer is None or callable(optimizer)):
        raise ValueError(
            f"{optimizer!r} is not a valid optimizer; pass a function like scipy.optimize.fmin"
        )
    return (*guesses, *[None] * (count - len(guesses)), options.get("loc")), optimizer
