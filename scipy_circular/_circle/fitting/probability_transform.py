"""The probability transform of many samples, each under a law of its own."""

from typing import Any

import numpy as np

from ..._core.blocks import BLOCK
from ..._core.data.dataset import Data
from ..._core.elementwise import PI, TAU, Real, clenshaw
from ..._core.numerics.tangent import cos_sin
from ..._core.specification import Residuals
from ..._core.window import Window
from ..rotated import Rotated

_NODE_COUNTS = (64, 128, 256, 512)
_NEGLIGIBLE = 1e-14


def residuals(
    family: Any, window: Window, scale: float, parameters: Real, samples: Data
) -> Residuals:
    """Return those of a batch of ordered samples, each under its own row of shapes and `loc`."""
    angles, weights = samples.values[..., 0], samples.weights
    # Equal shares serve every sample, so their running total is found once.
    counts = np.ones((1, 1, angles.shape[1])) if weights is None else weights[:, None]
    grid = None if samples.half_widths is None else samples.grids[0]
    edges = angles if grid is None else np.hstack(grid.edges(angles))
    levels = _turns(family, window, scale, parameters, edges)[:, None]
    starts, ends = (levels, levels) if grid is None else np.split(levels, 2, axis=-1)
    return Residuals(starts, ends, counts / counts.sum(axis=-1, keepdims=True))


def _turns(family: Any, window: Window, scale: float, parameters: Real, angles: Real) -> Real:
    """Return each row's cdf, up to a constant, under the shapes and `loc` in that row.

    Tests of fit need absolute accuracy only. Where the density's Fourier series is short, it
    gives that for a small part of what the tails cost a cdf that has no closed form.
    """
    *shapes, loc = parameters.T[..., None]
    if not getattr(family._law, "heavy_tailed", False):
        for count in _NODE_COUNTS:
            nodes = np.arange(count) * (window.period / count)
            densities = np.atleast_2d(family.pdf(nodes, *shapes, scale=scale))
            moments = np.fft.rfft(densities) * (window.period / count)
            sizes = abs(moments).max(axis=0)
            if sizes[-4:].max() < _NEGLIGIBLE and np.all(abs(moments[:, 0] - 1.0) < 1e-12):
                moments = moments[:, 1 : np.flatnonzero(sizes >= _NEGLIGIBLE)[-1] + 1]
                parts = min(1 + angles.size // BLOCK, len(angles))
                arrays = np.broadcast_to(moments, (len(angles), moments.shape[1])), angles, loc
                blocks = zip(*(np.array_split(array, parts) for array in arrays), strict=True)
                return np.vstack([_integrate(m, window.to_radians(x - mu)) for m, x, mu in blocks])
    # Whole turns do no harm here, so the public method's warning of them is not wanted.
    return family._bind((*shapes, loc, scale), {}).evaluate(Rotated.cdf, angles)


def _integrate(moments: Real, angles: Real) -> Real:
    coefficients = (moments / (PI * np.arange(1, moments.shape[1] + 1))).T[::-1, :, None]
    cosine, sine = cos_sin(angles)
    total = angles / TAU
    total += clenshaw(coefficients.real, cosine)[0] * sine
    if np.any(abs(coefficients.imag) > _NEGLIGIBLE):
        first, second = clenshaw(coefficients.imag, cosine)
        total += first * cosine - second
    return total
