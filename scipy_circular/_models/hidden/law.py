"""A frozen hidden Markov model."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax

from ..._core.elementwise import INF, Real
from ..._core.hints import AnyLaw, Array, Integers, OptionalArray, Resolution
from ..._core.storage import Call, exported
from ..._core.window import Window
from ..combined import moved, shown, windows_of
from ..mixture.frozen import mixed
from ..series import Series, SeriesLaw, check_count
from . import passes
from .likelihood import ChainLikelihood, forecast_turns

# A probability that was found as 1 less the others may fall so far below 0.
_ROUNDING = 1e-14


def _checked(shares: Real) -> Real:
    if not np.min(shares) >= -_ROUNDING:
        raise ValueError(f"probabilities must be at least 0, not {np.min(shares)}")
    return np.abs(shares, dtype=float)


class HiddenMarkov(SeriesLaw):
    """A frozen hidden Markov model, as returned by `hidden_markov`.

    Attributes
    ----------
    components : tuple
        The frozen law of a row in each state.
    is_stationary : bool
        Whether a series starts from the chain's stationary law.
    """

    def __init__(self, components: Sequence[Any], transitions: Real, initial: Real = None) -> None:
        self.components, self.is_stationary = tuple(components), initial is None
        self._transitions = _checked(transitions)
        self._initial = None if initial is None else _checked(initial)

    @property
    def transitions(self) -> Array:
        """The probability of a move from the row's state to the column's."""
        return self._transitions.copy()

    @property
    def initial(self) -> Array:
        """The states' probabilities at the first step of a series."""
        return (self._long_run[0] if self._initial is None else self._initial).copy()

    @cached_property
    def _long_run(self) -> Real:
        return passes.long_run(self._transitions)

    @cached_property
    def stationary(self) -> AnyLaw:
        """The frozen mixture that one row follows in the long run."""
        return self._mixed(self.initial @ self._long_run)

    def _mixed(self, weights: Real) -> AnyLaw:
        law = mixed(self.components, weights)
        return law.named(self.names) if self.names else law

    @property
    def names(self) -> tuple[str, ...] | None:
        return getattr(self.components[0], "names", None)

    def named(self, names: Iterable[str]) -> Self:
        """Return the same law with a name for each column, if it has several."""
        names = tuple(names)
        laws = [law.named(names) if self.dim > 1 else law for law in self.components]
        return type(self)(laws, self._transitions, self._initial)

    def on(self, low: float, high: float) -> Self:
        """Return the same law with each angle in the window [low, high)."""
        laws = [moved(law, low, high) for law in self.components]
        return type(self)(laws, self._transitions, self._initial)

    def __repr__(self) -> str:
        start = "" if self._initial is None else f", initial={self._initial.tolist()}"
        laws = ", ".join(map(shown, self.components))
        return f"hidden_markov([{laws}], {self._transitions.tolist()}{start})"

    def _call(self) -> Call:
        return exported("hidden_markov")(self.components, self._transitions, initial=self._initial)

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def _arguments(self) -> dict[str, Any]:
        named = {"components": self.components, "transitions": self.transitions}
        return named if self.is_stationary else named | {"initial": self.initial}

    def _with_arguments(self, *values: Any) -> Self:
        return type(self)(*values)

    def _windows(self) -> tuple[Window | None, ...]:
        return windows_of(self.components[0])

    def _likelihood(self, data: Series) -> ChainLikelihood:
        return ChainLikelihood(data, self)

    def _filtered(self, terms: Real, firsts: Real) -> tuple[Real, Real]:
        """Return the states' probabilities before each row, and the row's log term."""
        chain = self._transitions, self.initial
        if min(map(np.min, chain)) >= passes.SMALLEST:
            found = passes.forward(terms[None], chain[0][None], chain[1][None], firsts)
            return found.predicted[0], found.terms[0]
        logs = passes.log_predicted(terms, *chain, firsts)
        logs -= logsumexp(logs, axis=0)
        # After a row that the chain cannot give, no state is left.
        logs[np.isnan(logs)] = -INF
        return np.exp(logs), logsumexp(logs + terms, axis=0)

    def _states_terms(self, series: Series) -> Real:
        """Return each state's log term at each time, if some state can give every row."""
        terms = self._likelihood(series).of_states(self)
        for time in np.flatnonzero(~np.isfinite(terms.max(axis=0))):
            raise ValueError(
                f"the states' densities are zero or infinite at row {series.order[time]}; write a "
                "zero step or a calm as NaN, or give the step of its rounding with resolution="
            )
        return terms

    def _smoothed(self, series: Series) -> Real:
        terms, firsts = self._states_terms(series), series.firsts
        logs = passes.log_predicted(terms, self._transitions, self.initial, firsts) + terms
        shares = softmax(logs + passes.log_later(terms, self._transitions, firsts), axis=0)
        if np.isnan(shares).any():
            raise ValueError("no path of this chain can give the series; allow more transitions")
        return shares

    def _turns(self, series: Series, levels: Real) -> Real:
        predicted, _ = self._filtered(self._states_terms(series), series.firsts)
        return forecast_turns(self, series, predicted[:, series.times], levels)

    def _draw(self, rng: Any, firsts: Real) -> Real:
        path = passes.drawn_path(rng.random(len(firsts)), self._transitions, self.initial, firsts)
        rows = np.empty((len(path), self.dim) if self.dim > 1 else len(path))
        for j, law in enumerate(self.components):
            if (members := np.flatnonzero(path == j)).size:
                rows[members] = law.rvs(size=members.size, random_state=rng)
        return rows

    @np.errstate(all="ignore")
    def states(
        self, x: ArrayLike, *, groups: OptionalArray = None, resolution: Resolution = 0
    ) -> Integers:
        """Return the likeliest sequence of states, by Viterbi's method. Gaps have states too.

        The arguments are those of `logpdf`.
        """
        series = self._read(x, groups, resolution)
        terms = self._states_terms(series)
        if min(self._transitions.min(), self.initial.min()) == 0.0:
            self._smoothed(series)  # It refuses a series that has no path.
        path = passes.likeliest_path(terms, self._transitions, self.initial, series.firsts)
        return series.for_caller(path)

    @np.errstate(all="ignore")
    def responsibilities(
        self, x: ArrayLike, *, groups: OptionalArray = None, resolution: Resolution = 0
    ) -> Array:
        """Return each state's probability at each step, given the whole series, as (n, k).

        The arguments are those of `logpdf`.
        """
        series = self._read(x, groups, resolution)
        return series.for_caller(self._smoothed(series).T)

    def forecast(self, history: ArrayLike, steps: int = 1, *, resolution: Resolution = 0) -> AnyLaw:
        """Return the law of the row that comes `steps` after a history, as a frozen mixture."""
        power = np.linalg.matrix_power(self._transitions, check_count("steps", steps, 1))
        weights = self.responsibilities(history, resolution=resolution)[-1] @ power
        return self._mixed(weights / weights.sum())
