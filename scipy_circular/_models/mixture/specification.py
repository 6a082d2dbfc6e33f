"""Fitting a mixture: the search on a few rows, its finish on all, and the choice of a size."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import FitError

from ..._core.components import Components
from ..._core.data.dataset import Data
from ..._core.elementwise import INF, NAN, Real
from ..._core.parameters import Parameter, Tie
from ..._core.parametrisation import Chart, Coordinates, Parametrisation
from ..._core.progress import tracked
from ..._core.records import record
from ..._core.scales import PROBABILITY
from ..._core.specification import Specification
from ..combined import same_units
from .frozen import mixed
from .reduction import condensed, reduced
from .search import EXACT, ROUGH, Search, climb
from .spikes import Spikes
from .surface import MixtureSurface
from .walls import along_walls

MAX_COMPONENTS = 100
_VALUES_A_PARAMETER = 6
# Rows in a block, so that the scores of all parameters stay within a few megabytes.
_BLOCK = 8192
# So many sizes in a row may fail to lower the criterion before the path ends, for one column
# and for more.
_PATIENCE = (2, 3)


def remainder_of_one(others: Real) -> Real:
    return 1.0 - others.sum(axis=-1)


class _Families:
    """Each family's components on some rows, a block at a time, given one law of the family."""

    def __init__(self, examples: dict[Specification, Any], data: Data, pull: float) -> None:
        blocks, self.pull = list(data.blocks(_BLOCK)), pull
        self.shares = [block.counts / data.size for block in blocks]
        self.kinds: list[dict[Specification, Components]] = [
            {part: part.components(law, block) for part, law in examples.items()}
            for block in blocks
        ]

    def surfaces(self, parts: Sequence[Specification]) -> list[MixtureSurface]:
        pairs = zip(self.kinds, self.shares, strict=True)
        return [
            MixtureSurface([own[part] for part in parts], shares, self.pull)
            for own, shares in pairs
        ]


class MixtureSpecification(Specification):
    """`parts` has each component's family; if the size is `chosen`, just the one."""

    batch = 10

    def __init__(
        self,
        title: str,
        parts: Sequence[Specification],
        chosen: bool,
        criterion: str,
        shrinkage: float,
    ) -> None:
        self.title, self.parts, self.chosen = title, parts, chosen
        self.criterion, self.shrinkage = criterion, shrinkage
        self.windows = parts[0].windows
        self.half_lines = min((part.half_lines for part in parts), key=len)
        for part in parts:
            if not same_units(self.windows, part.windows):
                raise ValueError(
                    f"{parts[0].title} and {part.title} differ in their components or their "
                    "units; put every family in the data's unit with .on(low, high)"
                )

    def _parts_of(self, law: Any) -> Sequence[Specification]:
        return [self.parts[0]] * len(law.weights) if self.chosen else self.parts

    def estimated(self, law: Any) -> list[Parameter]:
        count, tie = len(law.weights), Tie("weights", remainder_of_one)
        weights = [
            Parameter(f"weights[{j}]", 0.0, 1.0, scale=PROBABILITY, tie=tie) for j in range(count)
        ]
        pairs = enumerate(zip(self._parts_of(law), law.components, strict=True))
        own = [p.within(f"components[{j}]") for j, (part, x) in pairs for p in part.estimated(x)]
        return weights * (count > 1) + own

    def _merged(self, data: Data) -> Data:
        if data.spoiled:
            raise ValueError("a mixture cannot propagate NaN; pass nan_policy='omit'")
        if data.censored:
            raise ValueError("a mixture takes no CensoredData; pass the angles, with resolution=")
        window = data.windows[0] if data.dim == 1 and data.half_widths is None else None
        return (replace(data, values=window.wrap(data.values)) if window else data).merged()

    @np.errstate(all="ignore")
    def fit(self, data: Data) -> Any:
        data = self._merged(data)
        few = reduced(data)
        if (fewer := condensed(data, None if self.chosen else len(self.parts))) is not None:
            law = self._searched(data, fewer)
            # Only real rows show a heap on one value for what it is.
            (surface,), point = self._about(law, few)
            if not Spikes(few, data.size)(surface, surface.posterior(point[None]), final=True):
                return law
        return self._searched(data, few)

    def _searched(self, data: Data, few: Data) -> Any:
        """Search on a few rows, and finish on all."""
        pull = self.shrinkage / data.size
        examples = {part: part.fit(few) for part in dict.fromkeys(self.parts)}
        rough = _Families(examples, few, pull)
        exact = rough if few is data else _Families(examples, data, pull)
        # A background, which has few parameters, comes before the peaks that stand on it.
        order = sorted(range(len(self.parts)), key=lambda j: rough.kinds[0][self.parts[j]].size)
        queue = [self.parts[j] for j in order] * (MAX_COMPONENTS if self.chosen else 1)
        sizes = np.cumsum([rough.kinds[0][part].size + 1 for part in queue]) - 1
        most = int(np.count_nonzero(sizes < len(data.values) * data.dim))
        if self.chosen:  # With fewer values for each parameter, BIC rewards chance clusters.
            supported = np.count_nonzero(sizes * _VALUES_A_PARAMETER <= data.size * data.dim)
            most = min(most, max(int(supported), 1))
        if not most or (most < len(queue) and not self.chosen):
            raise FitError(
                f"{len(data.values)} distinct row(s) are too few for the "
                f"{sizes[0 if self.chosen else -1]} parameters of {self.title}; lower k"
            )
        search, tops, path = Search(rough.kinds[0][queue[0]], few, data.size, pull), {}, []
        price = math.log(data.size) if self.criterion == "bic" else 2.0
        for k in tracked(range(1, most + 1), self.title, None if self.chosen else most):
            if k > 1:
                search.grow(rough.kinds[0][queue[k - 1]])
            if k == most and not self.chosen:
                search.try_again()
            if k == most or self.chosen:
                surfaces, starts = exact.surfaces(queue[:k]), search.tops
                # Rivals cost a climb each on all the rows, which a path cannot afford so often.
                if len(data.values) > _BLOCK * (1 if self.chosen else 4):
                    heights = sum(s.heights(starts, s.posterior(starts)) for s in surfaces)
                    starts = starts[[np.argmax(heights)]]
                tolerance = ROUGH if self.chosen else EXACT
                tops[k] = search.finish(surfaces, starts, tolerance)
                mean = sum(s.posterior(tops[k][None]).mixed[0] @ s.shares for s in surfaces)
                loglik = float(data.size * mean)
                score = float(sizes[k - 1] * price - 2.0 * loglik)
                path.append(record(("k", "loglik", self.criterion), (k, loglik, score)))
                best = min(path, key=lambda step: step[2]).k
                if k - best >= _PATIENCE[data.dim > 1]:
                    break
        surfaces, top = exact.surfaces(queue[:best]), tops[best]
        if self.chosen:
            top = search.finish(surfaces, top[None], EXACT)
        laws, weights = _parts_at(surfaces[0], top)
        pairs = zip(surfaces[0].kinds, surfaces[0].axes, strict=True)
        if any(kind.is_at_wall(top[axes]) for kind, axes in pairs):
            laws, weights = along_walls(queue[:best], laws, weights, data, pull)
        # Each family's components go from the heaviest to the lightest, in the places it was given.
        places = [self.parts[0]] * best if self.chosen else self.parts
        ranked = sorted(range(best), key=lambda j: -weights[j])
        members = {part: iter([j for j in ranked if queue[j] is part]) for part in examples}
        chosen = [next(members[part]) for part in places]
        law = mixed([laws[j] for j in chosen], weights[chosen])
        law.path = tuple(path) if self.chosen else None
        return law

    def _about(self, law: Any, data: Data) -> tuple[list[MixtureSurface], Real]:
        """Return the surfaces of merged data, and the point that stands for a law."""
        parts = self._parts_of(law)
        pairs = list(zip(parts, law.components, strict=True))
        tops = [Coordinates(part.parametrise(own)).top for part, own in pairs]
        pull = self.shrinkage / data.size
        surfaces = _Families(dict(pairs), data, pull).surfaces(parts)
        point = np.concatenate([*tops, np.log(law.weights + 1e-300)])
        return surfaces, point.clip(surfaces[0].low, surfaces[0].high)

    @np.errstate(all="ignore")
    def refit(self, law: Any, sample: Data) -> Any:
        """Climb from the law that the sample came from, and give each component its old place."""
        surfaces, start = self._about(law, self._merged(sample))
        (top,), _ = climb(surfaces, start[None], sample.size, ROUGH)
        first = surfaces[0]
        before, after = first.posterior(np.array([start, top])).responsibilities
        unlike = [[one is not other for one in first.kinds] for other in first.kinds]
        _, order = linear_sum_assignment(np.where(unlike, 1.0, -(before * first.shares) @ after.T))
        laws, weights = _parts_at(first, top)
        return mixed([laws[j] for j in order], weights[order])

    # Uncertainty.

    @property
    def has_profile(self) -> bool:
        return False

    def cost(self, rows: int) -> int:
        return 100_000 + 50 * rows

    @np.errstate(all="ignore")
    def covariance(self, chart: Chart, data: Data) -> Real:
        surfaces, point = self._about(chart.fitted.law, self._merged(data))
        first, weights = surfaces[0], chart.fitted.law.weights
        information: Real = -data.size * sum(
            s.derivatives(point[None], s.posterior(point[None]).responsibilities)[1][0]
            for s in surfaces
        )
        margin = 1e-6 * first.reach
        free = (point > first.low + margin) & (point < first.high - margin)
        free &= information.diagonal() * first.reach**2 > 1e-6
        free[first.weight_axes[weights.argmax()]] = False
        block = information[np.ix_(free, free)]
        units = np.outer(*[block.diagonal() ** -0.5] * 2)
        covariance = np.zeros(information.shape)
        if np.isfinite(block).all() and np.linalg.eigvalsh(block * units)[:1].sum() > 1e-9:
            covariance[np.ix_(free, free)] = np.linalg.inv(block * units) * units
        # The chart's axes are the logits of all weights but the last, and then the components'.
        count, size = len(weights), len(point)
        slopes = np.zeros((size - 1, size))
        slopes[: count - 1, -count:] = ((np.eye(count) - weights) / (1.0 - weights[:, None]))[:-1]
        slopes[count - 1 :, :-count] = np.eye(size - count)
        covariance = slopes @ covariance @ slopes.T
        unknown = covariance.diagonal() == 0.0
        covariance[unknown] = covariance[:, unknown] = NAN
        return covariance

    def most_freedoms(self, fitted: Parametrisation, size: float) -> Real:
        """A component has only its own share of the rows."""
        freedoms = np.full(len(fitted.labels), INF)
        for j, weight in enumerate(fitted.law.weights):
            own = np.strings.startswith(fitted.labels, f"components[{j}]")
            freedoms[own] = max(size * weight - own.sum(), 1.0)
        return freedoms

    def notes(self, law: Any) -> list[str]:
        if not self.chosen or law.path is None:
            return []
        least = min(step[2] for step in law.path)
        steps = ", ".join(f"{step.k}: {step[2] - least:.1f}" for step in law.path)
        name = self.criterion.upper()
        return [f"{name} chose k = {len(law.weights)}; its excess for each k is {steps}"]


def _parts_at(surface: MixtureSurface, point: Real) -> tuple[list[Any], Real]:
    laws = [kind.law(point[axes]) for kind, axes in zip(surface.kinds, surface.axes, strict=True)]
    return laws, np.exp(surface.log_weights(point[None])[0])
