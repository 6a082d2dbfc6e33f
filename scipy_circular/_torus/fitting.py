"""Users' data on the torus, checked and laid out for fitting."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import FitError

from .._core.blocks import BLOCK
from .._core.data.dataset import Data, count_columns, read
from .._core.elementwise import Real
from .._core.numerics.tangent import cos_sin
from .._core.window import Window

# A search for the best of several maxima starts on this many rows, and only finishes on all.
_SEARCH_ROWS = 2000
_GLANCE = 256
_GOLDEN = 0.5 * (5.0**0.5 - 1.0)


@cache
def _levels(count: int) -> Real:
    # An irrational step cannot fall in with a cycle in the data.
    return np.sort(np.arange(1, count + 1) * _GOLDEN % 1.0)


class Rows(NamedTuple):
    """Observations, as an array of shape (components, n), and positive weights that sum to 1.

    `rounding` is how far apart the input's dtype may have put two copies of one value, in the
    columns' unit.
    """

    columns: Real
    weights: Real
    rounding: float = 0.0

    @property
    def effective_size(self) -> float:
        return float(1.0 / (self.weights * self.weights).sum())

    def mean(self, values: Real) -> Real:
        return np.einsum("...n,n->...", values, self.weights)

    def resultant(self, angles: Real = None) -> Real:
        """Average exp(i angles); by default, of each column."""
        cosine, sine = cos_sin(self.columns if angles is None else angles)
        return self.mean(cosine) + 1j * self.mean(sine)

    def blocks(self, starts: int = 1) -> Iterator[Rows]:
        """Split the rows so that the work on them, for several starts at once, fits the cache."""
        step = max(64, BLOCK // (2 * starts))
        for first in range(0, self.weights.size, step):
            part = slice(first, first + step)
            yield Rows(self.columns[:, part], self.weights[part], self.rounding)

    def total(self, terms: Callable[[Rows], Sequence[Real]], starts: int) -> list[Real]:
        """Add up each of the sums that `terms` takes of a block."""
        return [
            sum(rest, first) for first, *rest in zip(*map(terms, self.blocks(starts)), strict=True)
        ]

    def thinned(self) -> Rows:
        """Return a resample of long data. Short data are returned whole."""
        return self if self.weights.size <= 2 * _SEARCH_ROWS else self.resampled()

    def resampled(self, count: int = _SEARCH_ROWS) -> Rows:
        """Return a fixed, evenly spread resample with equal weights."""
        chosen = np.searchsorted(np.cumsum(self.weights), _levels(count))
        return Rows(self.columns[:, chosen], np.full(count, 1.0 / count), self.rounding)

    def merged(self) -> Rows:
        """Return equal rows as one, unless a glance shows that there are hardly any."""
        glance = self.columns[:, :: 1 + self.weights.size // _GLANCE]
        keys = np.sort(_GOLDEN ** np.arange(len(glance)) @ glance)
        if np.count_nonzero(keys[1:] == keys[:-1]) <= keys.size // 16:
            return self
        data = Data(self.columns.T, (None,) * len(glance), self.weights).merged()
        return Rows(np.ascontiguousarray(data.values.T), data.weights, self.rounding)


def read_rows(
    data: ArrayLike | Data,
    dim: int | None,
    window: Window | None,
    weights: Any,
    nan_policy: str,
    copula: bool = False,
    stacklevel: int = 3,
) -> Rows | None:
    """Read data of shape (n, dim), and convert them to radians if there is a window.

    None stands for a propagated NaN.
    """
    windows = [window] * (dim or max(count_columns(data), 2))
    rows = read(data, windows, weights, nan_policy, stacklevel=stacklevel, copula=copula)
    if rows.spoiled:
        return None
    columns, mass = np.ascontiguousarray(rows.values.T), rows.counts / rows.counts.max()
    if window is None:
        return Rows(columns, mass / mass.sum(), rows.rounding)
    return Rows(window.centred(columns), mass / mass.sum(), window.to_radians(rows.rounding))


def no_maximum(cause: str) -> Exception:
    error: Exception = FitError(f"the likelihood has no maximum: {cause}")
    return error


def search(
    climb: Callable[[Rows, Real, Real], tuple[Real, Real]], rows: Rows, starts: Real, kinds: Real
) -> tuple[Real, Any]:
    """Return the highest top that ``climb(rows, starts, kinds)`` reaches, and its start's kind.

    A kind is a discrete choice, such as a sign. Heights are mean log-likelihoods.
    """
    few = rows.thinned()
    tops, heights = climb(few, starts, kinds)
    if few is not rows:
        order = np.argsort(-heights, kind="stable")
        distinct = np.diff(heights[order], prepend=np.inf) < -1e-9
        order = order[distinct & (heights[order] >= heights.max() - sampling_noise(few))]
        kinds = kinds[order]
        tops, heights = climb(rows, tops[order], kinds)
    best = heights.argmax()
    return tops[best], kinds[best]


def sampling_noise(rows: Rows) -> float:
    """Return a gap between two mean log-likelihoods that chance would hardly make."""
    return float(4.0 / rows.effective_size**0.5)
