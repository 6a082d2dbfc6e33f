"""What the families and the laws of several components that are built from parts have in common."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rv_continuous

from .._circle.from_scipy import from_scipy
from .._core.data.dataset import DataLike, count_columns, read
from .._core.data.unit_vectors import spheres_in, with_unit_vectors
from .._core.elementwise import Real
from .._core.hints import NanPolicy, OptionalArray, Resolution
from .._core.layout import arguments
from .._core.line import split_entry
from .._core.specification import Specification, spelled_out
from .._core.storage import Stored
from .._core.window import CENTRED, Window
from .._torus import rosenblatt
from .._torus.base import rv_torus_frozen
from .._torus.correlation import PairMoments
from .._torus.joint.random_variable import as_frozen


def as_part(entry: Any) -> Any:
    """Return a family or a law, with any options, as one of ours or of SciPy's older kind."""
    part, options = split_entry(entry)
    if hasattr(part, "forecast"):
        raise TypeError("a law of a whole series is no part; take its law of one row, .stationary")
    part = as_frozen(from_scipy(part))
    return (part, options) if options else part


def is_law(part: Any) -> bool:
    """Tell a frozen law from a family, which is called to make one."""
    return hasattr(part, "logpdf") and not callable(part)


def dim_of(law: Any) -> int:
    return int(getattr(law, "dim", 1))


def windows_of(law: Any) -> tuple[Window | None, ...]:
    if hasattr(law, "_windows"):
        return law._windows()
    if not hasattr(law, "circvar"):
        return (None,)
    return (law.dist._window.scaled(float(np.max(law._parameters()[-1]))),)


def supports_of(law: Any) -> list[tuple[float, float]]:
    return law._supports() if hasattr(law, "_supports") else [law.support()]


def moved(entry: Any, low: float, high: float) -> Any:
    """Return a part in another window, if it has angles."""
    part, options = split_entry(entry)
    part = part.on(low, high) if hasattr(part, "on") else part
    return (part, options) if options else part


def shown(entry: Any, brief: bool = False) -> str:
    """Write a part as a user would; if `brief`, a family without its window."""
    part, options = split_entry(entry)
    if not isinstance(getattr(part, "dist", part), rv_continuous) or hasattr(part, "_specify"):
        text = part.name if brief and not is_law(part) else repr(part)
    elif is_law(part):
        text = part.dist.name + spelled_out(
            (), {k: np.array(v).tolist() for k, v in arguments(part).items()}
        )
    else:
        text = part.name
    return text + spelled_out((), options)


class CombinedFamily(Stored):
    """A family that is built from others. ``family(*family.fit(x))`` is the fitted law."""

    def _text(self, brief: bool) -> str:
        raise NotImplementedError

    def _specify(self, dim: int, **options: Any) -> Specification:
        raise NotImplementedError

    def on(self, low: float, high: float) -> Self:
        """Return this family with all its angles in the window [low, high)."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        return self._text(brief=True)

    def __repr__(self) -> str:
        return self._text(brief=False)

    def fit(
        self,
        data: DataLike,
        *,
        weights: OptionalArray = None,
        nan_policy: NanPolicy = "raise",
        resolution: Resolution = 0,
        **options: Any,
    ) -> tuple[Any, ...]:
        """Return the parameters of the fitted law; `estimate` adds their uncertainty.

        Parameters
        ----------
        data : array_like
            One row for each observation.
        weights, nan_policy, resolution, **options
            As for `estimate`, but the data are exact by default, as in every `fit`.

        Examples
        --------
        >>> import scipy_circular as sc
        >>> family = sc.mixture(sc.vonmises.on(0, 360), 2)
        >>> components, weights = family.fit([1, 5, 8, 12, 14, 20, 171, 180, 186, 199])
        >>> print(weights.round(2), family(components, weights).components[1].mean().round())
        [0.6 0.4] 184.0
        """
        specification = self._specify(count_columns(data), **options)
        rows = read(
            data,
            specification.windows,
            weights,
            nan_policy,
            weighting="auto",
            speed=specification.speed,
        )
        if rows.spoiled:
            raise ValueError(f"{self.name} cannot propagate NaN; pass nan_policy='omit'")
        return (
            *arguments(
                specification.fit(rows.rounded(resolution) if rows is not data else rows)
            ).values(),
        )


class CombinedLaw(rv_torus_frozen):
    """Its parts keep their own units, so the base class is given a window that converts nothing.

    A subclass works on rows, through `_logpdf`, `_prob`, `_cdf` and `_rvs`.
    """

    _home = _window = CENTRED

    def _logpdf(self, rows: Real) -> Real:
        raise NotImplementedError

    def _prob(self, lower: Real, upper: Real) -> Real:
        raise NotImplementedError

    def _cdf(self, rows: Real) -> Real:
        raise NotImplementedError

    def _rvs(self, rng: Any, count: int) -> Real:
        raise NotImplementedError

    def _each(self, *tables: Real) -> Iterator[tuple[Any, ...]]:
        """Yield each independent part with its own columns of the tables."""
        raise NotImplementedError

    def _turns_by_part(self, rows: Real) -> list[Real]:
        """Return uniform turns for a law with a sphere, which has no sequence of conditionals."""
        own = [
            part._uniform_turns(x) if dim_of(part) > 1 else [rosenblatt.turn_of(part, x)]
            for part, x in self._each(rows)
        ]
        pairs = (itertools.product(a[:2], b[:2]) for a, b in itertools.combinations(own, 2))
        joined = [u + sign * v for u, v in itertools.chain(*pairs) for sign in (1.0, -1.0)]
        return [*itertools.chain(*own), *joined]

    def _evaluate(self, formula: Callable[..., Real], x: ArrayLike) -> Real:
        # Only here is the dtype known, whose rounding a unit vector's length may have.
        return super()._evaluate(formula, with_unit_vectors(self._points(x), self._windows()))

    def _over_boxes(self, formula: Callable[..., Real], points: Real) -> Real:
        for own in spheres_in(self._windows()):
            raise ValueError(
                f"columns {own.start} to {own.stop - 1} are a unit vector, which has no boxes; "
                "take the marginal of the others first, or count draws from rvs"
            )
        return super()._over_boxes(formula, points)

    def _log_density(self, *columns: Real) -> Real:
        return self._logpdf(np.array(columns).T)

    def _between(self, *ends: Real) -> Real:
        return self._prob(np.array(ends[: self.dim]).T, np.array(ends[self.dim :]).T)

    def _cumulative(self, *columns: Real) -> Real:
        return self._cdf(np.array(columns).T)

    def _draw(self, rng: Any, count: int | None) -> Sequence[Real]:
        return self._rvs(rng, 1)[0] if count is None else self._rvs(rng, count).T

    def _place(self, index: int, values: Real) -> Real:
        return values

    def _in_own_window(self, law: Any) -> Any:
        return law

    def _feature_counts(self) -> Real:
        return np.array([2.0 if window else 1.0 for window in self._windows()])

    def _correlation(self, method: str, first: int, second: int) -> float:
        if all(self._windows()[j] for j in (first, second)):
            return super()._correlation(method, first, second)
        return PairMoments.from_expectations(self.marginal((first, second))).correlation(method)

    def _uniform_turns(self, rows: Real) -> list[Real]:
        if spheres_in(self._windows()):
            return self._turns_by_part(rows)
        return rosenblatt.in_sequence(self, rows)

    def _needs_call(self) -> bool:
        return False

    def _require_angles(self, indices: Sequence[int], purpose: str) -> None:
        for j in (j for j in indices if not self._windows()[j]):
            raise ValueError(f"component {j} is not an angle, so {purpose}")


def arc_or_interval(law: Any, lower: Real, upper: Real) -> Real:
    """Return a part's probability of boxes, of arcs or of intervals of the line."""
    if hasattr(law, "prob"):
        return law.prob(lower, upper)
    below = law.cdf(lower)
    mass = np.where(below < 0.5, law.cdf(upper) - below, law.sf(lower) - law.sf(upper))
    return np.maximum(mass, 0.0)


def same_units(first: Any, second: Any) -> bool:
    periods = ([w.period if w else 0.0 for w in windows] for windows in (first, second))
    alike = len(first) == len(second) and spheres_in(first) == spheres_in(second)
    return alike and all(map(math.isclose, *periods, strict=True))
