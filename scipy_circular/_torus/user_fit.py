"""Maximum likelihood for a family that a user defines by its density."""

from functools import partial
from typing import Any

import numpy as np
from scipy.stats import FitError, qmc

from .._core.elementwise import TAU, Real, remainder
from .._core.numerics.cubature import integrate, settle, torus_levels
from .._core.numerics.maximise import box, maximise
from .fitting import Rows, no_maximum, search
from .ties import REMEDY, refuse_spike

# So many points are scored, and the best of them climbed from.
_TRIALS, _CLIMBS = 256, 8
# Trials lie within this of 0 on a working scale: a length up to 0.9, a concentration up to 4.
_TRIAL_REACH = 1.5
# A top is none if a step this long, on the working scales, gains so much for each row.
_STRIDE, _RISE = 0.02, 1e-4


class UserFit:
    """Maximum likelihood over the parameters that are NaN in `held`, on their working scales."""

    def __init__(self, laws: Any, held: list[float]) -> None:
        self.laws, self.held = laws, np.array(held)
        self.free = np.flatnonzero(np.isnan(held))
        self.parameters = [laws.parameters[i] for i in self.free]
        self.scales: list[Any] = [p.scale for p in self.parameters]

    def values(self, points: Real) -> Any:
        values = np.tile(self.held, (len(points), 1))
        for i, scale, column in zip(self.free, self.scales, points.T, strict=True):
            values[:, i] = remainder(column) if scale.period else scale.natural(column)
        return values.tolist()

    def valid(self, points: Real) -> Real:
        return np.array(list(map(self.laws.allows, self.values(points))), dtype=bool)

    def heights(self, rows: Rows, points: Real, _: Real = None) -> Real:
        x = rows.columns.T
        logs = (self.laws.log_density(x, values) for values in self.values(points))
        return np.array([terms @ rows.weights for terms in logs])

    def trials(self) -> Real:
        """Return points spread over the milder laws of the family, from their middle outwards."""
        ends = [
            (-0.5 * TAU, 0.5 * TAU)
            if scale.period
            else (scale.low, scale.high)
            if all(p.closed)
            else (max(scale.low, -_TRIAL_REACH), _TRIAL_REACH)
            for p, scale in zip(self.parameters, self.scales, strict=True)
        ]
        levels = qmc.Sobol(len(ends), rng=0).random(_TRIALS)
        levels = levels[np.argsort(abs(levels - 0.5).max(axis=1))]
        return qmc.scale(levels, *np.transpose(ends))

    def starts(self, rows: Rows, guesses: list[list[float]]) -> Real:
        if guesses:
            columns = zip(self.scales, np.transpose(guesses)[self.free], strict=True)
            points = np.transpose([scale.working(column) for scale, column in columns])
        else:
            points = self.trials()
        points = points[self.valid(points)]
        heights = self.heights(rows, points)
        points, heights = points[np.isfinite(heights)], heights[np.isfinite(heights)]
        if not len(points):
            raise FitError(
                f"no start is valid and gives every row a density under {self.laws._name}; pass "
                "start=, or define _fitstart"
            )
        self.check_normalised(self.values(points[:1])[0])
        return points[np.argsort(-heights)[:_CLIMBS]]

    def check_normalised(self, values: list[float]) -> None:
        """A forgotten normaliser would give wrong estimates, and no other sign."""

        def density(points: Real) -> Real:
            return np.exp(self.laws.log_density(remainder(points).T, values)) * TAU**self.laws.dim

        levels = torus_levels(np.ones(self.laws.dim), 1e5)
        total, error, _ = settle(levels, lambda rule: integrate(rule, density), 1e-4, 1e-3)
        if error < 0.01 * total and abs(total - 1.0) > 1e-3 + 10.0 * error:
            raise ValueError(
                f"the density of {self.laws._name}{tuple(values)} integrates to {total:.4g} over "
                "the torus, in radians, and must give 1; check its normaliser"
            )

    def refuse_collapse(self, rows: Rows, top: Real) -> None:
        for p, scale, z in zip(self.parameters, self.scales, top.tolist(), strict=True):
            if (z <= scale.low and not p.closed[0]) or (z >= scale.high and not p.closed[1]):
                raise no_maximum(f"{p.name} runs to the end of {p.domain}; add rows, or {REMEDY}")
        log_density = partial(self.laws.log_density, values=self.values(top[None])[0])
        refuse_spike(log_density, rows.columns.T, rows.weights, rows.rounding)

    def refuse_stall(self, rows: Rows, top: Real) -> None:
        """An endless climb stops where the density's rounding hides the slope from short steps."""
        shapes = np.array([not scale.period for scale in self.scales])
        steps = _STRIDE * np.vstack([np.eye(len(top)), -np.eye(len(top)), top]) * shapes
        low, high, _ = box(self.scales)
        points = (top + steps).clip(low, high)
        rises = self.heights(rows, points[self.valid(points)]) - self.heights(rows, top[None])
        if (rises > _RISE).any():
            values = ", ".join(f"{value:.6g}" for value in self.values(top[None])[0])
            raise no_maximum(
                f"it still rises at {self.laws._name}({values}), in radians. Write the density so "
                f"that it keeps its digits there, or look for ties: {REMEDY}"
            )

    @np.errstate(all="ignore")
    def maximum(self, rows: Rows, guesses: list[list[float]]) -> Any:
        if not self.free.size:
            return self.held.tolist()

        def climb(rows: Rows, starts: Real, _: Real) -> tuple[Real, Real]:
            valid = self.valid if hasattr(self.laws.family, "_argcheck") else None
            return maximise(partial(self.heights, rows), starts, self.scales, valid=valid)

        starts = self.starts(rows.thinned(), guesses)
        top, _ = search(climb, rows, starts, np.zeros(len(starts)))
        self.refuse_collapse(rows, top)
        self.refuse_stall(rows, top)
        return self.values(top[None])[0]
