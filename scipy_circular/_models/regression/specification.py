"""A regression with its covariates settled: its search for the highest top, and its covariance."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import chdtrc
from scipy.stats import FitError

from ..._circle.base import rv_circular
from ..._core.checks import check_choice
from ..._core.data.dataset import MATTERS, Data
from ..._core.elementwise import INF, NAN, Real, remainder
from ..._core.hints import LinkName
from ..._core.numerics.newton import ascend
from ..._core.parameters import Parameter
from ..._core.parametrisation import Chart, Parametrisation
from ..._core.specification import Specification
from . import covariates
from .bartlett import MAX_CORRECTED, Bartlett, representative
from .cases import Cases
from .law import Regression
from .links import LINKS, SHAPE_OF_LENGTH, FisherLee, Link

# The search runs on so many rows, and its best tops are then climbed on all.
_SEARCHED = 2000
# In radians. Cells of a smaller half-width are searched as points, which is many times quicker.
_NARROW = 0.1
# In radians. Errors smaller than this are those of arithmetic.
_PERFECT = 1e-6
# Beyond this condition number, a profile's differences in the user's coefficients are too coarse.
_PROFILED = 300.0
# A flat curve's gain is put down to chance unless it is significant at the first level. A test
# asks for the second, since that share adds to its own.
_CHANCE, _BEYOND_DOUBT = 0.05, 0.002


def _climb(link: Link, starts: Real, hopeless: float = INF) -> tuple[Real, Real]:
    def surface(points: Real, _: Real) -> tuple[Real, Real, Real]:
        heights, slopes, bends = map(np.array, zip(*map(link.surface, points), strict=True))
        bad = ~np.isfinite(heights + bends.sum(axis=(1, 2)))
        heights[bad], slopes[bad], bends[bad] = -INF, 0.0, 0.0
        return heights, slopes, bends

    return ascend(surface, starts, link.lower, free=link.free, hopeless=hopeless)


def _units(chart: Chart) -> Real:
    """Return a radian in the unit of each direction, and 1 for the other numbers."""
    return np.array([s.reach if s.period else 1.0 for s in chart.scales])


class RegressionSpecification(Specification):
    """`levels` gives the order of categories, where `X` no longer does."""

    is_conditional = True
    batch = 20

    def __init__(
        self,
        family: Any,
        *args: Any,
        X: Any,
        link: LinkName = "vector",
        levels: Mapping[str, list[str]] | None = None,
        **others: Any,
    ) -> None:
        shapes: Any = (
            getattr(family._law, "parameters", ()) if isinstance(family, rv_circular) else ()
        )
        if len(shapes) != 1 or shapes[0].scale not in SHAPE_OF_LENGTH:
            raise TypeError(
                "a regression's errors must be vonmises, circcauchy, wrapcauchy or wrapnorm, "
                f"unfrozen and in any window, not {family!r}"
            )
        if args or others:
            raise TypeError(f"a regression estimates all parameters; leave out {args or others}")
        check_choice("link", link, LINKS)
        self.family, self.link, self.windows = family, link, (family._window,)
        self.table = covariates.read_table(X)
        self.levels = dict(levels or covariates.declared_levels(X))
        self.title = f"{family!r} regression ({link} link)"
        if link == "mobius" and [x.dtype for x in self.table.values()] != [float]:
            raise ValueError(
                f"the mobius link takes one angle in the unit of y, not {list(self.table)}; "
                "for more, use the vector link with harmonics"
            )

    def stored(self, options: dict[str, Any]) -> dict[str, Any]:
        return options | {"X": self.table, "levels": self.levels}

    def arranged(self, rows: Data, like: Data) -> Cases:
        if rows.censored or rows.spoiled:
            raise ValueError(
                "a regression takes no CensoredData and cannot propagate NaN; pass angles, with "
                "resolution= or nan_policy='omit'"
            )
        missing = covariates.gaps(self.table)
        require_same_length(len(rows.values if rows.kept is None else rows.kept), len(missing))
        kept = slice(None) if rows.kept is None else rows.kept
        if missing[kept].any():
            raise ValueError(
                f"X lacks a value in {missing[kept].sum()} row(s); drop them, or pass "
                "nan_policy='omit' to regress"
            )
        table = {name: column[kept] for name, column in self.table.items()}
        self.terms = covariates.terms_of(table, self.levels)
        self.labels = [label for _, label in covariates.column_names(self.terms)]
        design = covariates.encode(table, self.terms)
        self.sizes = np.sqrt(np.vecdot(design.T, design.T) / len(design)) + 1e-300
        self.declared = LINKS[self.link].declared(self.family, self.labels, self.sizes)
        count = sum(parameter.scale is not None for parameter in self.declared.values())
        if len(self.labels) > covariates.MAX_COLUMNS:
            raise ValueError(
                f"X has {len(self.labels)} columns; the most is {covariates.MAX_COLUMNS}"
            )
        if rows.size <= count or len(design) <= len(self.labels):
            raise FitError(
                f"{rows.size:g} observations are too few for {count} parameters; add data or "
                "leave out covariates"
            )
        covariates.require_independent(design, self.labels)
        cases = Cases.of(replace(rows, grids=like.grids), design)
        if like.half_widths is not None or (any(like.grids) and self._feels_grid(cases)):
            cases = Cases.of(replace(cases, values=like.on_grids(rows.values)).as_cells(), design)
        self.cases = cases
        return cases

    def _feels_grid(self, cases: Cases) -> bool:
        """A grid that is fine for all the angles together may be coarse for their errors."""
        sample = cases.thinned(_SEARCHED)
        try:
            law = self.fit(sample)._given(sample.design)
        except FitError:
            return True
        share = cases.steps.item() * np.mean(law.pdf(law.kwds["loc"]))
        return bool(share**2 * cases.size**0.5 > MATTERS)

    @np.errstate(all="ignore")
    def top(self, cases: Cases, name: str) -> tuple[Link, Real, float]:
        """Return a link with these rows, its highest maximum, and the mean log-likelihood there."""
        link = part = LINKS[name](self.family, cases)
        sample = cases.thinned(max(_SEARCHED, 100 * cases.design.shape[1]))
        # A rare category may be all but absent from a sample.
        if sample is not cases and np.any(
            np.count_nonzero(sample.design != np.median(sample.design, axis=0), axis=0) <= 30
        ):
            sample = cases
        if link.cells is not None and link.cells.max() < _NARROW:
            sample = sample.scattered()
        if sample is not cases:
            part = LINKS[name](self.family, sample)
        tops, heights = _climb(part, part.starts(), 10.0 / len(part.angles) ** 0.5)
        if part is not link:
            order = np.argsort(-heights)
            distinct = np.diff(heights[order], prepend=INF) < -1e-8
            close = heights[order] > heights.max() - 3.0 / len(part.angles) ** 0.5
            points = tops[order[distinct & close]] @ part.basis.T
            tops, heights = _climb(link, np.linalg.solve(link.basis, points.T).T, 0.0)
        return link, link.basis @ tops[heights.argmax()], float(heights.max())

    @np.errstate(all="ignore")
    def fit(self, data: Data) -> Regression:
        assert isinstance(data, Cases)
        link, point, height = self.top(data, self.link)
        law = Regression(self.family, self.link, self.terms, link.arguments(point))
        shape, direction = law._in_radians(data.design)
        spread = np.broadcast_to(self.family._law(shape).spread, direction.shape)
        if data.half_widths is None:
            exact = abs(remainder(link.angles - direction)) < 0.01 * np.minimum(spread, 0.1)
        else:
            exact = law._likelihood(data).terms(law) > -1e-7
        # A column is lost where all the rows that inform it are fitted exactly.
        rest = data.design[~exact][:, : None if self.link == "vector" else 0]
        rest = np.c_[np.ones(len(rest)), rest - rest[:1]]
        rest /= abs(rest).max(axis=0, initial=1e-300)
        is_lost = np.linalg.matrix_rank(rest.T @ rest) < rest.shape[1]
        perfect = exact if is_lost else ~(spread > _PERFECT)
        if perfect.any() or not np.isfinite(height):
            raise FitError(
                f"the fit is perfect on {perfect.sum()} of {len(perfect)} rows, so their "
                "concentration has no finite estimate; add data, merge small categories, or "
                "leave out covariates"
            )
        return law

    def height(self, law: Regression, cases: Cases) -> float:
        """Return a law's mean log-likelihood, in radians as that of `top` is."""
        unit = self.family._window.radians_per_unit if cases.half_widths is None else 1.0
        return law._likelihood(cases).total(law) / cases.size - np.log(unit)

    def _fits_only_strays(self, law: Regression, cases: Cases, level: float) -> bool:
        """Many curves are flat but for a few rows. Tell whether this is just the luckiest."""
        if not LINKS[self.link].is_mostly_flat(law.parameters, cases.design):
            return False
        constant = self.top(replace(cases, design=cases.design[:, :0]), "vector")[2]
        gain = 2.0 * cases.size * max(self.height(law, cases) - constant, 0.0)
        count = 2 if self.link == "mobius" else cases.design.shape[1]
        # The search among them gains about as much as a second set of coefficients would.
        return bool(chdtrc(2 * count, gain) > level)

    @np.errstate(all="ignore")
    def for_testing(self, law: Regression, cases: Cases) -> Regression:
        """Return a fit, or else the top next to beta = 0 if it owes its height to the search."""
        if self.link != "fisher-lee" or not self._fits_only_strays(law, cases, _BEYOND_DOUBT):
            return law
        link = FisherLee(self.family, cases)
        tops, _ = _climb(link, link.starts_among([np.zeros((1, cases.design.shape[1]))]))
        return Regression(self.family, self.link, self.terms, link.arguments(link.basis @ tops[0]))

    def height_without(self, cases: Cases, dropped: Real) -> float:
        """Return the height of the fit that a test of some columns takes for its hypothesis."""
        cases = replace(cases, design=cases.design[:, ~dropped])
        if self.link == "vector" or dropped.all():
            return self.top(cases, "vector")[2]
        link, point, _ = self.top(cases, self.link)
        law = Regression(self.family, self.link, {}, link.arguments(point))
        return self.height(self.for_testing(law, cases), cases)

    def unidentified(self, law: Any) -> dict[int, tuple[float, float]]:
        if not self._fits_only_strays(law, self.cases, _CHANCE):
            return {}
        loc, half = law.parameters["loc"], 0.5 * self.family._window.period
        largest, count = LINKS[self.link].largest, len(self.parametrise(law).labels)
        return {1: (loc - half, loc + half)} | dict.fromkeys(range(2, count), (-largest, largest))

    def notes(self, law: Any) -> list[str]:
        if not self.unidentified(law):
            return []
        return [
            "the curve is not identified: the covariates explain no more than chance would, and "
            "its coefficients only fit a few stray rows; use the vector link, or no covariates"
        ]

    def estimated(self, law: Any) -> Sequence[Parameter]:
        return list(self.declared.values())

    def parametrise(self, law: Any) -> Parametrisation:
        fitted = super().parametrise(law)
        fitted.labels = [label for label, p in self.declared.items() if p.scale is not None]
        return fitted

    def placed(self, chart: Chart, cases: Cases) -> tuple[Link, Real]:
        """Return the link with these rows, and the estimate as a point of its basis."""
        link = LINKS[self.link](self.family, cases)
        point = np.append(chart.top / _units(chart), list(chart.fitted.choices.values()))
        return link, np.linalg.solve(link.basis, point)

    @np.errstate(all="ignore")
    def bartlett(self, chart: Chart, cases: Cases) -> Bartlett | None:
        if len(chart.top) > MAX_CORRECTED:
            return None
        try:
            return Bartlett(*self.placed(chart, representative(cases)))
        except np.linalg.LinAlgError:  # The fit is on a boundary, where there is no expansion.
            return None

    def deviance_factors(self, chart: Chart, data: Data) -> Real:
        assert isinstance(data, Cases)
        if (bartlett := self.bartlett(chart, data)) is None:
            return 1.0
        each = np.eye(len(chart.top), dtype=bool)
        return np.array([bartlett.over_normal(tested, len(each) - 1) for tested in each])

    @np.errstate(all="ignore")
    def covariance(self, chart: Chart, data: Data) -> Real:
        """Invert the information where the columns are orthonormal, so that no digits are lost."""
        assert isinstance(data, Cases)
        (link, point), count = self.placed(chart, data), len(chart.top)
        information = -data.size * link.surface(point)[2][:count, :count]
        if not (np.isfinite(information).all() and np.linalg.eigvalsh(information)[0] > 0.0):
            return np.full((count, count), NAN)
        basis = _units(chart)[:, None] * link.basis[:count, :count]
        return basis @ np.linalg.solve(information, basis.T)

    @property
    def has_profile(self) -> bool:
        table = {
            name: x[~covariates.gaps(self.table)][:_SEARCHED] for name, x in self.table.items()
        }
        numbers = [table[name] for name, levels in self.terms.items() if levels is None]
        columns = np.array([np.ones(len(next(iter(table.values())))), *numbers]).T
        return bool(np.linalg.cond(columns / (abs(columns).max(axis=0) + 1e-300)) < _PROFILED)

    def cost(self, rows: int) -> int:
        return 100_000 + 200 * rows


def require_same_length(angles: int, rows: int) -> None:
    if angles != rows:
        raise ValueError(
            f"y has {angles} angles but X has {rows} rows; give one row for each angle"
        )
