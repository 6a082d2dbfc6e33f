"""A family on the torus fitted to data."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.stats import FitError

from .._circle.base import rv_circular
from .._circle.frozen import rv_circular_frozen
from .._core.checks import real_array
from .._core.elementwise import INF, NAN, PI, Real
from .._core.records import record
from .._core.scales import Scale
from .._core.window import Window
from .._torus.base import rv_torus_frozen
from .._torus.families.trivariate import confidence_region as hubs
from .._torus.fitting import read_rows
from .._torus.joint.fit import marginal_entries
from .._torus.joint.law import Joint, torus_joint_gen
from . import rosenblatt, sandwich
from .cells import Cells, find_grids, scattered, shares
from .layout import Layout, copies, estimated
from .model import Model, private_copy
from .tables import spelled_out
from .tests.distances import Statistic

# The most points that stand for the cells, in a fit that does not climb on their probabilities.
_IMPUTED = 10_000
_MAX_IMPUTATIONS = 50


class TorusModel(Model):
    """The family's own `fit` does the work, and `layout` turns its result into flat numbers."""

    rows: Real
    cells: Cells | None = None
    # Each resample is fitted on its own, in milliseconds rather than microseconds.
    default_resamples = 199

    def __init__(
        self,
        family: Any,
        data: Any,
        args: tuple[Any, ...],
        resolution: Any,
        *,
        weights: Any = None,
        nan_policy: str = "raise",
        **options: Any,
    ) -> None:
        self.family, self.options = family, self._named(args, options, family)
        self.title = repr(family) + spelled_out(args, options)
        self._keep(data, weights, nan_policy)
        self.is_maximum = _has_profile(family, self.rows.shape[1], options)
        windows = _windows(family, self.rows.shape[1], self.options)
        self.periods = tuple(window.period if window else 0.0 for window in windows)
        self.grids = find_grids(self.rows, windows, resolution)
        self.rows = self.rows.astype(float)
        self.steps = np.array([grid.step if grid else 0.0 for grid in self.grids])
        if self.steps.any():
            self.cells = Cells(self.rows, self.weights, self.steps)
        if self.cells and self.is_maximum:
            self._fit_cells(self.cells)
        elif self.cells:
            self._adopt(self._fit_by_imputing(self.cells))
            with np.errstate(all="ignore"):
                self.cells.refine(self.dist)
        else:
            self._adopt(self._fit(self.rows, self.weights))
        self.check_size()

    @staticmethod
    def _named(args: tuple[Any, ...], options: dict[str, Any], family: Any) -> dict[str, Any]:
        """Return all the arguments of `fit` by name, but for the data."""
        if isinstance(family, rv_torus_frozen):
            if args or options:
                raise ValueError(
                    f"the frozen law {family!r} takes no options of fit; pass its family to "
                    "estimate its parameters"
                )
            return {}
        signature = inspect.signature(family.fit)
        try:
            signature.bind(None, *args, **options)
        except TypeError as error:
            known = list(signature.parameters)[1:]
            raise TypeError(f"{family.name}.fit: {error}; it takes {known}") from None
        return dict(zip(list(signature.parameters)[1:], args, strict=False)) | options

    def _keep(self, data: Any, weights: Any, nan_policy: str) -> None:
        frozen = isinstance(self.family, rv_torus_frozen)
        # A family's fit gives the warning about degrees itself.
        dim, window = (self.family.dim, self.family._window) if frozen else (None, None)
        window = None if isinstance(self.family, Joint) else window
        if read_rows(data, dim, window, weights, nan_policy) is None:
            raise ValueError(
                "data hold NaN, which a law on the torus cannot take as a parameter; pass "
                "nan_policy='omit' to leave those rows out"
            )
        self.weights = None if weights is None else private_copy(weights)
        kept = ~np.isnan(private_copy(data)).any(axis=1)
        if self.weights is not None:
            kept &= self.weights > 0.0
            self.weights = self.weights[kept]
        self.rows = real_array(data, "data")[kept]
        self.size = len(self.rows) if self.weights is None else float(self.weights.sum())

    def _fit(self, rows: Real, weights: Real = None, **changes: Any) -> Any:
        if isinstance(self.family, rv_torus_frozen):
            return self.family
        return self.family(*self.family.fit(rows, weights=weights, **self.options | changes))

    def _adopt(self, law: Any) -> None:
        self.dist, self.layout = law, Layout(law)
        self.params = record(self.layout.fields, (part.value for part in self.layout.parts))
        free = {} if law is self.family else estimated(law, self.options)
        self.labels, self._scales = list(free), list(free.values())
        self._copies = copies(self.layout.names, self.labels, self.options)
        self.values = np.take(self.layout.numbers, self._copies[0, : len(free)])
        self._signs = [i for i, name in enumerate(self.layout.names) if _is_sign(name)]
        # The trivariate copula's couplings have a product of 1.
        self._tied = [i for i, scale in enumerate(self._scales) if scale.keeps_sign]
        self.free_count = len(free) - bool(self._tied)
        self.polar = self.labels[1:] == ["binding.loc"] and isinstance(law.binding.dist._law, type)
        self._charts.clear()

    @np.errstate(all="ignore")
    def _fit_cells(self, cells: Cells) -> None:
        """Maximise the grouped likelihood."""
        # Ties can raise a spike in the plain likelihood, or leave it with no maximum.
        starts = [self._fit(self._spread(self.rows), self.weights)]
        cells.refine(starts[0])
        with suppress(FitError):
            plain = self._fit(self.rows, self.weights)
            cells.refine(plain)
            starts.append(plain)
        self._adopt(max(starts, key=cells.log_likelihood))
        while self.free_count:
            start, chart = self.dist, self.chart()
            top, _ = chart.surface.summit(2e-10)
            values = chart.natural(top[None])[0]
            directions = [scale.period > 0.0 for scale in self.scales]
            self._adopt(self._law(np.where(directions, self.family._window.wrap(values), values)))
            try:
                if not cells.refine(self.dist):
                    break
            except FitError:
                # The climb found a ridge through the nodes, which a finer rule may not offer.
                if not cells.finer():
                    raise
                self._adopt(start)

    def _fit_by_imputing(self, cells: Cells) -> Any:
        """Refit to points in the cells, weighted by the last fit, until it settles."""
        count = 2 ** int(np.log2(np.clip(_IMPUTED / len(cells.counts), 4, 128)))
        points = scattered(cells.centres, self.steps, count)
        rows = points.reshape(-1, len(self.steps))
        # No support is known yet, so the first fit stays within the data's range.
        ends = self.rows.min(axis=0), self.rows.max(axis=0)
        law = self._fit(self._folded(rows.copy(), *ends), np.tile(cells.counts, count))
        weights = shares(law, points) * cells.counts
        for _ in range(_MAX_IMPUTATIONS):
            law, before = self._fit(rows, weights.ravel()), weights
            weights = shares(law, points) * cells.counts
            if abs(weights - before).sum() < 0.01 * self.size**0.5:
                break
        return law

    @property
    def resolution(self) -> Any:
        return None if self.cells is None else tuple(self.steps.tolist())

    def exact_columns(self) -> list[Real]:
        return list(self.rows.T) if self.cells is None and self.free_count else []

    @property
    def scales(self) -> Sequence[Scale]:
        return self._scales

    @property
    def terms(self) -> int:
        if self.cells is None:
            return len(self.rows)
        return self.cells.size(self.cells.order)

    @property
    def cost(self) -> int:
        return round((100_000 + 50 * self.size) * max(len(self.steps) / 3.0, 1.0) ** 4)

    @property
    def lost_with(self) -> dict[int, list[int]]:
        if self.dist._name != "bivariate_vonmises":
            # A circular law's concentration comes just before its direction.
            radial = [s.low == 0.0 and s.high in (18.0, 300.0) for s in self.scales[:-1]]
            return {
                i: [i + 1]
                for i in np.flatnonzero(radial).tolist()
                if self.labels[i + 1] == self.labels[i].rpartition(".")[0] + ".loc"
            }
        # Half a turn of mu[j] is the same as a change of sign in kappa[j] and the interaction.
        return {2 + j: [j, *range(4, len(self.labels))] for j in (0, 1)}

    def rivals(self, level: float) -> Real:
        return hubs.extremes(self.log_likelihood, level) if self._tied else super().rivals(level)

    def axes_with(self, index: int) -> list[int]:
        dropped = [i for i in self._tied if i != index][-1:]
        return [i for i in range(len(self.values)) if i not in dropped]

    def complete(self, points: Real, axes: list[int]) -> None:
        for missing in set(self._tied) - set(axes):
            points[:, missing] = 1.0 / points[:, [i for i in self._tied if i in axes]].prod(axis=1)

    def _numbers(self, values: Real, fixed: float | None = None) -> list[float]:
        numbers = np.array(self.layout.numbers)
        if fixed is not None:
            numbers[:] = fixed
        numbers[self._copies[0]] = values[self._copies[1]]
        return numbers.tolist()  # type: ignore[no-any-return]

    def _law(self, values: Real) -> Any:
        return self.layout.rebuilt(self._numbers(values))

    def arrange(self, values: Real, fixed: float | None = None) -> Any:
        return self.layout.arranged(self._numbers(values, fixed))

    def log_likelihood(self, points: Real) -> Real:
        heights = np.full(len(points), -INF)
        for i, values in enumerate(points):
            try:
                law = self._law(values)
            except ValueError:  # The family alone knows its parameter space.
                continue
            if self.cells is not None:
                heights[i] = self.cells.log_likelihood(law)
            else:
                terms = law.logpdf(self.rows)
                heights[i] = (terms if self.weights is None else terms * self.weights).sum()
        return heights

    def working_covariance(self) -> Real:
        if self.is_maximum:
            return super().working_covariance()
        coarsen = None if self.cells is None else self._in_cells
        return sandwich.covariance(self.chart(), self.layout, self._numbers, self.options, coarsen)

    def _in_cells(self, law: Any, draws: Real) -> tuple[Real, Real]:
        points = scattered(self._rounded(draws[: len(draws) // 4]), self.steps, 16)
        return points, shares(law, points)

    # Resampling.

    def _folded(self, rows: Real, lows: Real, highs: Real) -> Real:
        """Reflect values on the line that lie beyond these ends. It overwrites `rows`."""
        for j in (j for j, period in enumerate(self.periods) if not period):
            column = np.maximum(rows[:, j], 2.0 * lows[j] - rows[:, j])
            rows[:, j] = np.minimum(column, 2.0 * highs[j] - column)
        return rows

    def _spread(self, rows: Real, rng: np.random.Generator | None = None) -> Real:
        """Move rounded values to random places in their cells; the data's are always the same."""
        if self.cells is None:
            return rows
        rows = rows + (rng or np.random.default_rng(0)).uniform(-0.5, 0.5, rows.shape) * self.steps
        if all(self.periods):
            return rows
        return self._folded(rows, *np.transpose([(m.low, m.high) for m in self.dist._margins]))

    def _rounded(self, rows: Real) -> Real:
        pairs = zip(rows.T, self.grids, strict=True)
        return np.transpose([grid.rounded(x) if grid else x for x, grid in pairs])

    def _samples(self, rng: np.random.Generator, count: int) -> Iterator[Real]:
        for _ in range(count):
            yield self._rounded(self.dist.rvs(size=round(self.size), random_state=rng))

    def refits(self, rng: np.random.Generator, count: int) -> Real:
        results = np.full((count, len(self.values)), NAN)
        signs = np.take(self.layout.numbers, self._signs)
        for result, rows in zip(results, self._samples(rng, count), strict=True):
            with suppress(FitError):
                refit = TorusModel(self.family, rows, (), self.steps, **self.options)
                # Under other signs, the same names stand for other things.
                if np.array_equal(np.take(refit.layout.numbers, self._signs), signs):
                    result[:] = self._aligned(refit.values)
        return results

    def _aligned(self, values: Real) -> Real:
        """Half a turn of an offset, with a change of sign in its couplings, is the same law."""
        if self.labels[-1].startswith("offsets"):
            lags = slice(1 - self.dist.dim, None)
            flips = np.append(1.0, np.copysign(1.0, np.cos(values[lags] - self.values[lags])))
            couplings = np.outer(flips, flips)[np.triu_indices(len(flips), 1)]
            values[: len(couplings)] *= couplings
            values[lags] += PI * (flips[1:] < 0.0)
        return values

    def _measure(self, statistic: Statistic, rows: Real) -> float:
        # Any estimator gives a valid test, if the data and the resamples share it, and the
        # pseudo-likelihood needs no normaliser.
        law = self._fit(rows, method="PL") if rows.shape[1] > 3 else self._fit(rows)
        return rosenblatt.discrepancy(statistic, law, rows)

    def discrepancy(self, statistic: Statistic) -> float:
        counts = 1 if self.weights is None else self.weights.astype(np.intp)
        rows = self._rounded(np.repeat(self.rows, counts, axis=0))
        return self._measure(statistic, self._spread(rows))

    def null_discrepancies(
        self, statistic: Statistic, rng: np.random.Generator, count: int
    ) -> Real:
        results = []
        for rows in self._samples(rng, count):
            with suppress(FitError):
                results.append(self._measure(statistic, self._spread(rows, rng)))
        return np.array(results)


def _windows(family: Any, dim: int, options: dict[str, Any]) -> list[Window | None]:
    """Return each column's window, or None for one on the line."""

    def own(law: Any, settings: dict[str, Any]) -> Any:
        if not isinstance(law, rv_circular | rv_circular_frozen):
            return None
        law = law.on(*family._window.ends) if getattr(family, "_moves_marginals", False) else law
        if isinstance(law, rv_circular_frozen):
            return Window.checked(*law.support())
        return law._window.scaled(float(settings.get("fscale", 1.0)))

    if isinstance(family, Joint):
        return [own(margin.law, {}) for margin in family._margins]
    if isinstance(family, torus_joint_gen):
        return [own(*entry) for entry in marginal_entries(options["marginal_families"], dim)]
    return [family._window] * dim


def _has_profile(family: Any, dim: int, options: dict[str, Any]) -> bool:
    """Tell whether the fit maximises a likelihood that is cheap enough to climb on."""
    if isinstance(family, Joint | torus_joint_gen):
        return False
    return dim <= 3 and str(options.get("method") or "MLE").upper() == "MLE"


def _is_sign(name: str) -> bool:
    return name.split(".")[-1] == "q" or name.startswith("signs")
