"""A frozen Markov process."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._circle.algebra.mobius import Mobius
from ..._core.blocks import blockwise
from ..._core.elementwise import TAU, Real
from ..._core.hints import AnyLaw, Resolution
from ..._core.storage import Call, exported, remembered
from ..._core.window import Window
from ..._torus.joint.conditional import component_law
from ..._torus.joint.margin import Margin
from ..combined import moved, shown, windows_of
from ..mixture.frozen import mixed
from ..series import Series, SeriesLaw, check_count
from .likelihood import MarkovLikelihood
from .steps import Steps


class Markov(SeriesLaw):
    """A frozen Markov process, as returned by `markov`.

    Attributes
    ----------
    marginal, binding : frozen law
        Of one value, and of the noise that each step adds to its uniform angle.
    q : int
        The sign of the dependence.
    """

    def __init__(self, marginal: Any, binding: Any, q: float) -> None:
        self.marginal, self.binding, self.q = marginal, binding, int(q)
        self._margin, self._steps = Margin(marginal, 1, 0.0), Steps(binding, self.q)

    @property
    def stationary(self) -> AnyLaw:
        """The frozen law of one value: the marginal."""
        return self.marginal

    def on(self, low: float, high: float) -> Self:
        """Return the same law with its values in the window [low, high)."""
        return type(self)(moved(self.marginal, low, high), self.binding, self.q)

    def __repr__(self) -> str:
        return f"markov({shown(self.marginal)}, {shown(self.binding)}, q={self.q})"

    def _call(self) -> Call:
        return exported("markov")(self.marginal, self.binding, q=self.q)

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def _arguments(self) -> dict[str, Any]:
        return {"marginal": self.marginal, "binding": self.binding, "q": self.q}

    def _with_arguments(self, *values: Any) -> Self:
        return type(self)(*values)

    def _windows(self) -> tuple[Window | None, ...]:
        return windows_of(self.marginal)

    def _likelihood(self, data: Series) -> MarkovLikelihood:
        likelihood = MarkovLikelihood(data)
        likelihood.refine(self)
        return likelihood

    def _turns(self, series: Series, levels: Real) -> Real:
        return self._likelihood(series).turns(self, levels[0])[None]

    def _draw(self, rng: Any, firsts: Real) -> Real:
        noise = self._steps.one.rvs(size=len(firsts), random_state=rng)
        noise[firsts] = TAU * rng.random(np.count_nonzero(firsts))  # This forgets the past.
        # With every other sign changed, a chain with q = -1 is a random walk too.
        flipped = noise[1::2] if self.q < 0 else noise[:0]
        flipped *= -1.0
        angles = np.cumsum(noise, out=noise)
        flipped *= -1.0
        return blockwise(lambda u: self._margin.unflatten(self._margin.value(u)), [angles])

    def _of_angle(self, law: Any) -> Any:
        """Return the law of a value, given that of its uniform angle."""
        marginal = self.marginal
        beta = marginal._bound.law.mobius_beta() if self._margin.circular else None
        if beta is None:
            return component_law(self._margin, law)
        # The quantile function is then a Möbius map, under which some families are closed.
        image = law.transform(Mobius(0.0, float(beta)))
        return image.on(*marginal.support()) + self._margin.centre

    @remembered
    def forecast(self, history: ArrayLike, steps: int = 1, *, resolution: Resolution = 0) -> AnyLaw:
        """Return the frozen law of the value that comes `steps` after a history.

        Gaps at the end of the history count as further steps. With a `resolution`, the law is a
        mixture over the places that the last value may have had in its cell.
        """
        series, steps = self._read(history, None, resolution), check_count("steps", steps, 1)
        if not len(series.values):
            return self.marginal
        lag = steps + len(series.firsts) - 1 - int(series.times[-1])
        nodes, shares = (x[-1] for x in self._likelihood(series).posterior(self))
        noise = self._steps.law(lag)
        laws = [self._of_angle(noise + self.q**lag * node) for node in nodes]
        return laws[0] if len(laws) == 1 else mixed(laws, shares)
