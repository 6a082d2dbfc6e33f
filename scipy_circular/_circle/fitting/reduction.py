"""Shorter samples with the same likelihood, or nearly."""

import numpy as np

from ..._core.data.sample import Sample
from ..._core.elementwise import PI, Real

_GROUPS = 256


def merged(sample: Sample) -> Sample:
    """Return a batch of one in order, with equal observations as one and none without weight."""
    angles, half_widths = sample.angles[:, 0], sample.half_widths
    keys = angles if half_widths is None else angles + 1j * half_widths[:, 0]
    if sample.weights is None:
        keys, counts = np.unique(keys, return_counts=True)
        weights: Real = counts / len(angles)
    else:
        keys, places = np.unique(keys, return_inverse=True)
        weights = np.bincount(places, sample.weights[:, 0])
    keys, weights = keys[weights > 0.0, None], weights[weights > 0.0, None]
    half_widths = None if half_widths is None else keys.imag.copy()
    return Sample(keys.real.copy(), weights, sample.rounding, half_widths)


def binned(sample: Sample) -> Sample:
    """Return about a thousand angles that stand for a long, `merged` sample of exact ones.

    Groups are short both in angle and in number, so they suit any concentration. Each becomes two
    angles with its mean and its variance.
    """
    angles, shares = sample.angles[:, 0], sample.weights[:, 0]
    by_angle = angles.searchsorted(np.linspace(-PI, PI, _GROUPS, endpoint=False))
    firsts = np.union1d(by_angle, np.arange(_GROUPS) * len(angles) // _GROUPS)
    firsts = firsts[firsts < len(angles)]
    weights = np.add.reduceat(shares, firsts)
    means = np.add.reduceat(shares * angles, firsts) / weights
    offsets = angles - means.repeat(np.diff(firsts, append=len(angles)))
    deviations = np.sqrt(np.add.reduceat(shares * offsets**2, firsts) / weights)
    pairs = np.concatenate([means - deviations, means + deviations]).clip(-PI, PI)
    return Sample(pairs[:, None], np.tile(0.5 * weights, 2)[:, None], sample.rounding)
