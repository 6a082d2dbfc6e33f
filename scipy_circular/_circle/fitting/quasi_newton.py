"""Fits of a law with any density and any number of shapes, by a many-start simplex search."""

import itertools
import math
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.stats import FitError

from ..._core.data.sample import Sample
from ..._core.elementwise import INF, TAU, Real, remainder, select
from ..._core.numerics.tangent import cos_sin
from ..law import Law, LawFactory
from .search import mean_log_likelihood

_TRIAL_SHAPES = (0.3, 0.1, 0.7, 1.0, 2.5, 8.0, 40.0, -0.3, -1.5, 0.02)
_MAX_TRIALS = 300
_DIRECTIONS = 24
_STARTS = 4


def fit_any(
    factory: LawFactory,
    sample: Sample,
    shapes: list[float | None],
    guesses: tuple[Any, ...],
    fixed_direction: bool,
    by_moments: bool,
) -> list[Real]:
    """Return each shape and then the direction, for each sample of a batch."""
    search = _Search(factory, shapes, guesses, fixed_direction, by_moments)
    fits = [search.fit(select(sample, [i])) for i in range(sample.angles.shape[1])]
    return list(np.transpose(fits))


class _Search:
    def __init__(
        self,
        factory: LawFactory,
        shapes: list[float | None],
        guesses: tuple[Any, ...],
        fixed_direction: bool,
        by_moments: bool,
    ) -> None:
        self.factory = factory
        self.by_moments = by_moments
        self.free = np.array([shape is None for shape in shapes] + [not fixed_direction])
        options = [
            [shape] if shape is not None else [float(guess)] if guess is not None else _TRIAL_SHAPES
            for shape, guess in itertools.zip_longest(shapes, guesses)
        ]
        valid = (trial for trial in itertools.product(*options) if factory.valid(*trial))
        trials = list(itertools.islice(valid, 100 * _MAX_TRIALS))
        if not trials:
            raise FitError(
                "found no valid shapes to start from; pass a guess for each after the data"
            )
        self.trials = trials[:: math.ceil(len(trials) / _MAX_TRIALS)]

    def _scores(self, law: Law, sample: Sample, directions: Real) -> Real:
        if not self.by_moments:
            return mean_log_likelihood(law, sample, np.zeros(directions.size, np.intp), directions)
        # Each moment gives two equations, and there must be one for each free parameter.
        orders = np.arange(1.0, math.ceil(self.free.sum() / 2) + 1.0)
        observed = [complex(*np.ravel(sample.means(lambda x, p=p: cos_sin(p * x)))) for p in orders]
        expected = law.trig_moment(orders) * np.exp(1j * np.outer(directions, orders))
        return -np.sum(abs(expected - observed) ** 2, axis=1)

    def fit(self, sample: Sample) -> Real:
        directions = np.zeros(1)
        if self.free[-1]:
            directions = remainder(
                sample.resultant().direction + np.arange(_DIRECTIONS) * (TAU / _DIRECTIONS)
            )
        scores = np.array([self._scores(self.factory(*t), sample, directions) for t in self.trials])
        scores = np.where(scores < INF, scores, -INF)
        best = np.argsort(-scores.max(axis=0))[: 1 if self.by_moments else _STARTS]
        starts = [np.array([*self.trials[scores[:, j].argmax()], directions[j]]) for j in best]
        top = max((self._polish(sample, start) for start in starts), key=lambda fit: fit[0])[1]
        try:
            self.factory(*top[:-1].tolist()).centre()  # Tabulating a density checks it.
        except ValueError as error:
            raise ValueError(f"at the fitted shapes, {top[:-1].tolist()}, {error}") from None
        return top

    def _polish(self, sample: Sample, start: Real) -> tuple[float, Real]:
        point = start.copy()

        def loss(free_values: Real) -> float:
            point[self.free] = free_values
            *shapes, direction = point.tolist()
            if not self.factory.valid(*shapes):
                return INF
            score = float(self._scores(self.factory(*shapes), sample, np.array([direction]))[0])
            return -score if score < INF else INF

        values = start[self.free]
        # A simplex can collapse short of the top, so it is opened afresh once.
        for size in (0.2, 0.01) if values.size else ():
            steps = size * np.append(np.maximum(abs(point[:-1]), 0.01), 0.5)[self.free]
            simplex = np.vstack([values, values + np.diag(steps)])
            options = {"initial_simplex": simplex, "xatol": 1e-9, "fatol": 1e-14, "maxfev": 2000}
            values = minimize(loss, values, method="Nelder-Mead", options=options).x
        return -loss(values), point
