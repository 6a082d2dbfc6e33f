"""Evaluation in blocks that stay in the processor's cache."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .checks import SCALARS, real_array
from .elementwise import INF, Real

# Temporaries of this many floats stay below the size at which malloc maps fresh pages.
BLOCK = 16000
FLOAT = np.dtype(float)


@np.errstate(all="ignore")
def blockwise(
    function: Callable[..., Real], operands: Sequence[Any], dtype: type = np.float64
) -> Any:
    """Broadcast the operands and apply `function` to flat float64 blocks of them.

    The function must not write to its arguments. Floating-point flags are silent, because
    formulas overflow and underflow on purpose, in elements that they go on to replace.
    """
    first = operands[0]
    if first.ndim == 1 and 0 < first.size <= BLOCK:
        for operand in operands:
            if operand.shape != first.shape or operand.dtype != FLOAT:
                break
        else:
            result = function(*operands)
            fresh = type(result) is np.ndarray and id(result) not in map(id, operands)
            return result if fresh else np.full(first.shape, result, dtype)
    access: Any = [["readonly"]] * len(operands) + [["writeonly", "allocate"]]
    blocks = np.nditer(
        [*operands, None],
        flags=["external_loop", "buffered", "zerosize_ok"],
        op_flags=access,
        op_dtypes=[np.float64] * len(operands) + [dtype],
        order="C",
        casting="same_kind",
        buffersize=BLOCK,
    )
    with blocks:
        for *inputs, output in blocks:
            output[...] = function(*inputs)
        return blocks.operands[-1][()]


def apply(function: Callable[..., Real], x: Any, *leading: Any) -> Any:
    """Return ``function(*leading, x)`` for a user's scalar or array, with the array's mask."""
    if isinstance(x, SCALARS) and -INF < x < INF:
        return np.float64(function(*leading, float(x)))
    result = blockwise(partial(function, *leading), [real_array(x, "x")])
    if isinstance(x, np.ma.MaskedArray):
        return np.ma.MaskedArray(result, np.ma.getmaskarray(x).copy())
    return result
