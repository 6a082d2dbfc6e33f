"""What a user would write in NumPy when no library makes a call, or makes it correctly."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from .peers import Job, Peer

PI = np.pi


class Textbook:
    """Summaries by closed forms where textbooks have them, and otherwise on a grid of angles."""

    def __init__(self, shape: Any = None) -> None:
        self.shape = shape

    def pdf(self, x: Any) -> Any:
        return np.full(np.shape(x), 1 / (2 * PI))

    def trig_moment(self, p: int) -> Any:
        return 0.0**p

    def logpdf(self, x: Any) -> Any:
        return np.log(self.pdf(x))

    def mean_resultant_length(self) -> Any:
        return self.trig_moment(1)

    def circvar(self) -> Any:
        return 1 - self.trig_moment(1)

    def circstd(self) -> Any:
        return np.sqrt(-2 * np.log(self.trig_moment(1)))

    def _on_grid(self) -> tuple[Any, Any]:
        x = np.linspace(-PI, PI, 360, endpoint=False)
        x = x[:, None] if np.ndim(self.shape) else x
        return x, self.pdf(x)

    def expect(self, function: Callable[[Any], Any]) -> Any:
        x, density = self._on_grid()
        return 2 * PI * np.mean(function(x) * density, axis=0)

    def moment(self, order: int) -> Any:
        return self.expect(lambda x: x**order)

    def var(self) -> Any:
        return self.moment(2)

    def std(self) -> Any:
        return np.sqrt(self.var())

    def entropy(self) -> Any:
        return 2 * PI * np.mean(special.entr(self._on_grid()[1]), axis=0)

    def mode(self) -> Any:
        x, density = self._on_grid()
        return x.ravel()[density.argmax(axis=0)]


class Cauchy(Textbook):
    def pdf(self, x: Any) -> Any:
        xi = self.shape
        return (1 - xi**2) / (2 * PI * ((1 - xi) ** 2 + 4 * xi * np.sin(x / 2) ** 2))

    def trig_moment(self, p: int) -> Any:
        return self.shape**p


class VonMises(Textbook):
    def pdf(self, x: Any) -> Any:
        return np.exp(self.shape * (np.cos(x) - 1)) / (2 * PI * special.i0e(self.shape))

    def trig_moment(self, p: int) -> Any:
        return special.ive(p, self.shape) / special.i0e(self.shape)


class WrappedNormal(Textbook):
    def _turns(self) -> Any:
        reach = 1 + int(np.max(self.shape))
        return 2 * PI * np.arange(-reach, reach + 1)

    def pdf(self, x: Any) -> Any:
        terms = (np.exp(-0.5 * ((x + turn) / self.shape) ** 2) for turn in self._turns())
        return sum(terms) / (np.sqrt(2 * PI) * self.shape)

    def cdf(self, x: Any) -> Any:
        return sum(
            special.ndtr((x + turn) / self.shape) - special.ndtr((turn - PI) / self.shape)
            for turn in self._turns()
        )

    def sf(self, x: Any) -> Any:
        return self.cdf(-x)

    def logcdf(self, x: Any) -> Any:
        return np.log(self.cdf(x))

    def logsf(self, x: Any) -> Any:
        return np.log(self.sf(x))

    def prob(self, a: Any, b: Any) -> Any:
        return (self.cdf(b) - self.cdf(a)) % 1

    def trig_moment(self, p: int) -> Any:
        return np.exp(-0.5 * (p * self.shape) ** 2)


class Plain(Peer):
    name, module = "plain NumPy", "numpy"
    _LAWS = {"wrapcauchy": Cauchy, "vonmises": VonMises, "wrapnorm": WrappedNormal}

    def frame(self, family: str) -> tuple[float, float, float]:
        return (-PI, PI, 0.0)

    def call(self, job: Job) -> Callable[[], Any] | None:
        law = self._LAWS.get(job.family, Textbook)(*job.shapes)
        function = getattr(law, job.method, None)
        return function and partial(function, *job.args)
