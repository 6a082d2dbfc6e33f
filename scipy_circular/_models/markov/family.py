"""The public function `markov`, the families that it returns, and their fit."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress
from typing import Any, Self, cast

import numpy as np
from scipy.stats import FitError

from ..._circle.frozen import rv_circular_frozen
from ..._core.data.dataset import Data
from ..._core.elementwise import INF, TAU
from ..._core.hints import AnyLaw, Entry, LawLike
from ..._core.line import likelihood_of, specify
from ..._core.parameters import Parameter
from ..._core.specification import Specification
from ..._core.storage import Call, exported
from ..._torus.joint.margin import Margin
from ..combined import as_part, is_law, moved, shown
from ..series import Series, SeriesFamily
from .law import Markov

# A sign whose start is worse by more than this log-likelihood, and this share of the better one's
# gain over independence, is not climbed.
_BEHIND, _SHARE_BEHIND = 10.0, 0.5
_FEWEST_PAIRS = 3
# A series that forgets its past fewer times than this may show its marginal poorly.
_FEW_MEMORIES = 100
# Rival starts are climbed until a step promises less than this.
_ROUGH_GAIN = 0.01
# A rival whose marginal peaks so many times higher than the values' own fit has closed on a few.
_SPIKE = 20.0


def _highest(laws: Iterable[Markov], series: Series) -> Markov:
    return max(laws, key=lambda law: np.nan_to_num(law._likelihood(series).total(law), nan=-INF))


class MarkovSpecification(Specification):
    is_conditional = is_series = needs_cells = True
    batch = 10

    def __init__(
        self, title: str, marginal: Specification, binding: Specification, q: int | None
    ) -> None:
        self.title, self.marginal, self.binding, self.q = title, marginal, binding, q
        self.windows, self.half_lines = marginal.windows, marginal.half_lines

    @property
    def has_profile(self) -> bool:
        return self.marginal.has_profile and self.binding.has_profile

    def estimated(self, law: Any) -> list[Parameter]:
        found = [p.within("marginal") for p in self.marginal.estimated(law.marginal)]
        found += [p.within("binding") for p in self.binding.estimated(law.binding)]
        return found if self.q else [*found, Parameter("q", scale=None)]

    def _starts(self, series: Series, marginal: Any) -> list[Markov]:
        """Fit the binding to neighbouring values, for each sign."""
        x = series.values[:, 0]
        if series.half_widths is not None:  # Ties would draw the binding to a spike at 0.
            x = x + series.steps[0] * np.random.default_rng(0).uniform(-0.5, 0.5, len(x))
        angles = series.in_time(Margin(marginal, 1, 0.0).angle(x))
        before = np.where(series.firsts, np.nan, np.roll(angles, 1))
        paired = ~np.isnan(angles + before)
        if (count := np.count_nonzero(paired)) < _FEWEST_PAIRS:
            raise FitError(
                f"{self.title} needs {_FEWEST_PAIRS} pairs of neighbouring values, not {count}; "
                "if the record has a coarser step, drop the rows between its values"
            )
        (window,), starts = self.binding.windows, []
        assert window is not None
        for q in [self.q] if self.q else [1, -1]:
            noise = window.wrap((angles - q * before)[paired] * (window.period / TAU))
            if 2 * np.unique(noise, return_counts=True)[1].max() > count:
                raise FitError(
                    "most steps of the series are equal, so the binding closes on one value; "
                    "give the step to which it was rounded with resolution="
                )
            starts.append(Markov(marginal, self.binding.fit(Data(noise[:, None], (window,))), q))
        return starts

    @np.errstate(all="ignore")
    def fit(self, data: Series) -> Markov:  # type: ignore[override]
        rows = data.complete().merged()
        marginal = self.marginal.fit(rows)
        starts = self._starts(data, marginal)
        heights = np.array([law._likelihood(data).total(law) for law in starts])
        if not np.isfinite(heights.max()):
            raise FitError(f"{self.title} gives some step no finite density; pass resolution=")
        gain = heights.max() - likelihood_of(marginal, rows).total(marginal)
        near = heights >= heights.max() - max(_BEHIND, _SHARE_BEHIND * gain)
        rough = copy.copy(self)
        rough.last_gain = _ROUGH_GAIN
        best = _highest((rough.refit(law, data) for law in compress(starts, near)), data)
        if data.size * (1.0 - best.binding.mean_resultant_length()) < _FEW_MEMORIES:
            x = rows.values[:, 0]
            ceiling = _SPIKE * marginal.pdf(x).max()
            rivals = [law for law in rough._other_tops(data) if law.marginal.pdf(x).max() < ceiling]
            best = _highest([best, *rivals], data)
        return self.refit(best, data)

    def _other_tops(self, series: Series) -> Iterator[Markov]:
        """Climb from the marginal of each half of the series, which may favour other modes."""
        for half in np.array_split(np.arange(len(series.values)), 2):
            with suppress(FitError):
                marginal = self.marginal.fit(series.unordered(half).merged())
                start = _highest(self._starts(series, marginal), series)
                yield self.refit(start, series)

    def refit(self, law: Any, sample: Data) -> Markov:
        return self.climb(law._likelihood(sample), law)

    def notes(self, law: Any) -> list[str]:
        return self.marginal.notes(law.marginal) + self.binding.notes(law.binding)

    def cost(self, rows: int) -> int:
        return 10 * super().cost(rows)


class MarkovFamily(SeriesFamily):
    """A family of Markov processes, as returned by `markov`."""

    def __init__(self, marginal: Any, binding: Any, q: int | None) -> None:
        self._marginal, self._binding, self._q = marginal, binding, q
        self._specify(1)

    def _call(self) -> Call:
        return exported("markov")(self._marginal, self._binding, q=self._q)

    def _text(self, brief: bool) -> str:
        sign = f", q={self._q}" if self._q else ""
        return f"markov({shown(self._marginal, brief)}, {shown(self._binding, brief)}{sign})"

    def __call__(self, marginal: LawLike, binding: LawLike, q: int | None = None) -> AnyLaw:
        """Fix the parameters, which are two frozen laws and the sign."""
        return markov(marginal, binding, q=self._q if q is None else q)

    def on(self, low: float, high: float) -> Self:
        return type(self)(moved(self._marginal, low, high), self._binding, self._q)

    def _specify(self, dim: int, **options: Any) -> Specification:
        if options:
            raise TypeError(
                f"markov has no option {next(iter(options))!r}; pair it with its family, as in "
                "markov(vonmises, (circcauchy, {'floc': 0})), and fix the sign with q="
            )
        marginal, binding = specify(self._marginal), specify(self._binding)
        if len(marginal.windows) != 1:
            raise ValueError(f"the marginal must have one column, unlike {marginal.title}")
        if len(binding.windows) != 1 or binding.windows[0] is None:
            raise ValueError(f"the binding must be a law of one angle, unlike {binding.title}")
        return MarkovSpecification(repr(self), marginal, binding, self._q)


def markov(marginal: Entry, binding: Entry, q: int | None = None) -> AnyLaw:
    """Join the values of a series by Wehrly and Johnson's stationary Markov process.

    With F the marginal's cdf from its mean direction, the uniform angle ``u = 2 pi F(x)`` moves by
    ``u[t] = q u[t - 1] + noise``, and the noise has the binding law.

    Parameters
    ----------
    marginal : family or frozen law
        Of each value, on the circle or the line. A family may be paired with a dict of options.
    binding : family or frozen law
        Of the noise, on the circle, in any window. The narrower it is, the longer the memory.
    q : {1, -1}, optional
        The sign of the dependence. By default a law has 1, and a fit chooses.

    Returns
    -------
    family or frozen law
        A law if both parts are laws. It has `marginal`, `binding` and `q`, and the methods `rvs`,
        `logpdf`, `forecast` and `residuals`. NaN marks a gap.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> compass = sc.circcauchy.on(0, 360)
    >>> wind = sc.markov(compass(0.4, 230), sc.circcauchy(0.8))
    >>> print(wind.forecast([200, 230], steps=3).mean().round())
    230.0
    >>> fit = sc.estimate(sc.markov(compass, sc.circcauchy), wind.rvs(1000, random_state=1))
    >>> print(fit.dist.q, round(fit.dist.binding.mean_resultant_length(), 1))
    1 0.8
    """
    if q is not None and (np.ndim(q) or q not in (1, -1)):
        raise ValueError(f"q must be 1 or -1, not {q!r}")
    marginal, binding = as_part(marginal), as_part(binding)
    if not (is_law(marginal) and is_law(binding)):
        return cast("AnyLaw", MarkovFamily(marginal, binding, q and int(q)))
    if not isinstance(binding, rv_circular_frozen):
        raise ValueError(f"the binding must be a law of one angle, unlike {shown(binding)}")
    if np.ndim(probe := binding.pdf(0.0)) or np.isnan(probe):
        raise ValueError(f"the binding needs valid scalar parameters, unlike {shown(binding)}")
    return cast("AnyLaw", Markov(marginal, binding, q or 1))
