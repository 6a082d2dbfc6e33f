"""The public function `hidden_markov`, and the families that it returns."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._core.checks import check_choice, real_array
from ..._core.hints import Entry, LawLike, OptionalArray
from ..._core.line import specify, split_entry
from ..._core.specification import Specification
from ..._core.storage import Call, exported
from ..combined import as_part, dim_of, is_law, moved, shown
from ..mixture.family import mixture
from ..series import SeriesFamily
from .law import HiddenMarkov
from .passes import long_run
from .specification import HiddenSpecification

# A fit has k**2 transitions, and a step of its climb takes k**4 products for each row.
MAX_FITTED_STATES, MAX_STATES = 20, 100


class HiddenFamily(SeriesFamily):
    """A family of hidden Markov models, as returned by `hidden_markov`."""

    def __init__(self, entry: Any, k: int, initial: str) -> None:
        self._entry, self._k, self._initial = entry, k, initial
        self._specify(1)

    def _call(self) -> Call:
        return exported("hidden_markov")(self._entry, self._k, initial=self._initial)

    def _text(self, brief: bool) -> str:
        start = "" if self._initial == "auto" else f", initial={self._initial!r}"
        return f"hidden_markov({shown(self._entry, brief)}, {self._k}{start})"

    def __call__(
        self, components: Sequence[LawLike], transitions: ArrayLike, initial: OptionalArray = None
    ) -> HiddenMarkov:
        """Fix the parameters, which are the states' frozen laws and the chain's probabilities."""
        return hidden_markov(list(components), transitions, initial=initial)

    def on(self, low: float, high: float) -> Self:
        return type(self)(moved(self._entry, low, high), self._k, self._initial)

    def _specify(self, dim: int, **options: Any) -> Specification:
        family, own = split_entry(self._entry)
        part = specify((family, options | own), dim)
        return HiddenSpecification(repr(self), part, self._k, self._initial)


def _probabilities(name: str, given: Any, shape: tuple[int, ...]) -> Any:
    shares = real_array(given, name).astype(float)
    if shares.shape != shape:
        raise ValueError(f"{shape[0]} laws need {name} of shape {shape}, not {shares.shape}")
    totals = shares.sum(axis=-1, keepdims=True)
    if not (np.all(shares >= 0.0) and np.allclose(totals, 1.0, rtol=0.0, atol=1e-6)):
        raise ValueError(
            f"{name} must be at least 0 and add up to 1 along each row, not {shares.tolist()}; "
            "divide each row by its sum"
        )
    return shares / np.where(abs(totals - 1.0) < 1e-14, 1.0, totals)


def _frozen(entries: Sequence[Any], transitions: Any, initial: Any) -> HiddenMarkov:
    laws, count = list(map(as_part, entries)), len(entries)
    if not all(map(is_law, laws)):
        raise TypeError(
            "a list must hold a frozen law of one row for each state; to fit, pass one family and "
            "the number of states: hidden_markov(vonmises, 2)"
        )
    if not 1 <= count <= MAX_STATES:
        raise ValueError(f"a chain needs 1 to {MAX_STATES} laws, not {count}")
    for law in (law for law in laws if dim_of(law) == 1 and np.ndim(law.logpdf(1.0))):
        raise ValueError(f"each state needs scalar parameters, unlike {shown(law)}")
    moves = _probabilities("transitions", transitions, (count, count))
    if initial is not None:
        initial = _probabilities("initial", initial, (count,))
    elif np.ptp(long_run(moves), axis=0).max() > 1e-9:
        raise ValueError(
            f"the chain {moves.tolist()} has no single stationary law; pass initial=, with the "
            "states' probabilities at the first step"
        )
    # A mixture checks that its laws are alike, and puts them in one window.
    return HiddenMarkov(mixture(laws).components, moves, initial)


@overload
def hidden_markov(
    family: Entry, k: int, *, initial: Literal["stationary", "free"] | None = None
) -> HiddenFamily: ...
@overload
def hidden_markov(
    family: Sequence[LawLike], k: ArrayLike, *, initial: OptionalArray = None
) -> HiddenMarkov: ...
def hidden_markov(
    family: Entry | Sequence[LawLike], k: ArrayLike, *, initial: OptionalArray = None
) -> HiddenFamily | HiddenMarkov:
    """Let a hidden Markov chain choose the law of each row of a series.

    Parameters
    ----------
    family : family, or list of frozen laws
        The family of every state: any that `mixture` takes. Or else the law of each state.
    k : int or array_like
        For a family, the number of states. For frozen laws, the transition matrix, whose rows add
        up to 1.
    initial : {"stationary", "free"} or array_like, optional
        For a family, whether each series starts from the chain's stationary law, or all from one
        that is estimated. The default estimates it if there are several `groups`. For frozen laws,
        the states' probabilities at the first step; the default is the stationary law.

    Returns
    -------
    family or frozen law
        A law has `components`, `transitions`, `initial` and `stationary`, and the methods `rvs`,
        `logpdf`, `states`, `responsibilities`, `forecast` and `residuals`. NaN marks a missing
        value in any column. A fit is deterministic, returns the best maximum that it finds and
        that is not a spike, and puts the commonest state first.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> degrees = sc.vonmises.on(0, 360)
    >>> wind = sc.hidden_markov([degrees(4, 230), degrees(4, 50)], [[0.95, 0.05], [0.1, 0.9]])
    >>> wind.states([220, 250, float("nan"), 240, 60, 40])
    array([0, 0, 0, 0, 1, 1])
    >>> print(wind.forecast([220, 250], steps=3).weights.round(2))
    [0.87 0.13]
    >>> fit = sc.estimate(sc.hidden_markov(degrees, 2), wind.rvs(5000, random_state=1))
    >>> print(fit.dist.transitions[1].round(1), fit.dist.components[0].mean().round(-1))
    [0.1 0.9] 230.0
    """
    if isinstance(family, list | tuple) and split_entry(family)[0] is family:
        return _frozen(family, k, initial)
    entry = as_part(family)
    if is_law(entry):
        raise TypeError(
            "hidden_markov takes a family and a number of states, or a list of laws and their "
            "transitions: hidden_markov(vonmises, 2) or hidden_markov([a, b], [[0.9, 0.1], ...])"
        )
    if not (isinstance(k, Integral) and 1 <= int(k) <= MAX_FITTED_STATES):
        raise ValueError(f"k must be a whole number from 1 to {MAX_FITTED_STATES}, not {k!r}")
    initial = "auto" if initial is None else str(initial)
    check_choice("initial", initial, ("auto", "stationary", "free"))
    return HiddenFamily(entry, int(k), initial)
