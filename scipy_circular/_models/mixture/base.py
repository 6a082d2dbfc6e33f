"""What every frozen mixture has, wherever its components live."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from ..._core.data.dataset import Data
from ..._core.elementwise import Real
from ..._core.hints import AnyLaw, Array, Integers
from ..._core.likelihood import Likelihood
from ..._core.line import likelihood_of
from ..combined import shown

# Simulated data that shared this seed would have their own labels drawn again.
_LABELS_SEED = 0x9E3779B97F4A7C15


@np.errstate(divide="ignore")
def log_total(weights: Real, logs: Sequence[Real]) -> Real:
    """Return the log of a weighted sum, given the logs of its terms."""
    terms = np.array(np.broadcast_arrays(*map(np.add, map(np.log, weights), logs, strict=True)))
    peak = terms.max(axis=0).clip(-1e300, 1e300)
    terms -= peak
    return peak + np.log(np.exp(terms, out=terms).sum(axis=0))


def draw_labels(rng: Any, weights: Real, count: int) -> Real:
    """Draw the component of each of `count` elements, whose weights may differ."""
    levels, labels, below = rng.random(count), np.zeros(count, dtype=np.intp), 0.0
    for weight in weights[:-1]:
        below = below + weight
        labels += levels >= below
    return labels


class MixtureLaw:
    """A frozen mixture.

    Attributes
    ----------
    components : tuple
        The frozen law of each.
    weights : ndarray
        Their probabilities, on the first axis.
    path : tuple or None
        If a fit chose the size: `k`, `loglik` and `bic` (or `aic`) for each size that it tried.
    """

    path: tuple[Any, ...] | None = None

    @property
    def components(self) -> tuple[AnyLaw, ...]:
        raise NotImplementedError

    @property
    def weights(self) -> Array:
        raise NotImplementedError

    def __repr__(self) -> str:
        laws = ", ".join(map(shown, self.components))
        return f"mixture([{laws}], weights={self.weights.tolist()})"

    def _arguments(self) -> dict[str, Any]:
        return {"components": self.components, "weights": self.weights}

    def _likelihood(self, data: Data) -> Likelihood:
        return Likelihood(data) if data.half_widths is None else _CellLikelihood(data, self)

    def _quadrature(self, function: Any, lower: Real, upper: Real) -> Real:
        """Integrate each component on its own nodes, so that a narrow one is not missed."""
        pairs = zip(self.weights, self.components, strict=True)
        return sum(weight * law._quadrature(function, lower, upper) for weight, law in pairs)

    def _turns_by_part(self, rows: Real) -> list[Real]:
        """Draw each row's component, given the row; its turns under that one are uniform."""
        shares = np.nan_to_num(self.responsibilities(rows)).T
        labels = draw_labels(np.random.default_rng(_LABELS_SEED), shares, len(rows))
        own = zip(*(law._uniform_turns(rows) for law in self.components), strict=False)
        return [np.array(turns)[labels, np.arange(len(rows))] for turns in own]

    @np.errstate(all="ignore")
    def responsibilities(self, x: ArrayLike) -> Array:
        """Return the probability of each component given `x`, on a new last axis.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> wind = sc.mixture([sc.vonmises.on(0, 360)(2, loc) for loc in (50, 230)])
        >>> wind.responsibilities([60, 140]).round(2)
        array([[0.98, 0.02],
               [0.5 , 0.5 ]])
        """
        pairs = zip(self.weights, self.components, strict=True)
        logs = [np.log(weight) + np.ma.filled(law.logpdf(x), np.nan) for weight, law in pairs]
        return softmax(np.stack(np.broadcast_arrays(*logs), axis=-1), axis=-1)

    def classify(self, x: ArrayLike) -> Integers:
        """Return the index of the likeliest component given `x`; -1 where `x` is missing.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> wind = sc.mixture([sc.vonmises.on(0, 360)(2, loc) for loc in (50, 230)])
        >>> wind.classify([60, 200, float("nan")])
        array([ 0,  1, -1])
        """
        shares = self.responsibilities(x)
        return np.where(np.isnan(shares[..., 0]), -1, shares.argmax(axis=-1))[()]


class _CellLikelihood(Likelihood):
    """Each component finds its own probabilities of the cells."""

    def __init__(self, data: Data, near: MixtureLaw) -> None:
        super().__init__(data)
        # A component needs a fine rule only in the cells where it counts.
        with np.errstate(all="ignore"):
            rough = [likelihood_of(law, data).terms(law) for law in near.components]
            shares = np.nan_to_num(softmax(np.log(near.weights)[:, None] + rough, axis=0))
        self._parts = [
            likelihood_of(law, replace(data, weights=own * data.counts + 1e-100))
            for law, own in zip(near.components, shares, strict=True)
        ]

    @property
    def size(self) -> int:
        return sum(part.size for part in self._parts)

    def terms(self, law: Any) -> Real:
        pairs = zip(self._parts, law.components, strict=True)
        return log_total(law.weights, [own.terms(part) for own, part in pairs])

    def refine(self, law: Any) -> bool:
        pairs = zip(self._parts, law.components, strict=True)
        return sum(own.refine(part) for own, part in pairs) > 0
