"""SciPy's laws on the line, of both generations, behind one interface."""

from typing import Any

import numpy as np
from scipy.integrate import quad
from scipy.stats import Normal, norm, rv_continuous

from ..._core.elementwise import Real
from ..base import rv_circular

_PERCENTILES = np.arange(0.005, 0.5, 0.01)


def without_normal(law: Any) -> Any:
    """Swap a `Normal` for `norm`: SciPy 1.18 copies and unpickles it as the standard normal."""
    return norm(law.mu, law.sigma) if isinstance(law, Normal) else law


def is_continuous_variable(law: Any) -> bool:
    if isinstance(law, type) or not hasattr(law, "iccdf"):
        return False
    # A discrete variable's density is infinite. This level is unlikely to fall on a pole.
    return bool(np.all(np.isfinite(law.logpdf(law.icdf(0.37)))))


class Line:
    """A SciPy law of either generation, with `loc` taken out so that its edge stays exact."""

    def __init__(self, law: Any) -> None:
        if isinstance(law, rv_continuous) and law.numargs == 0:
            law = law()
        law = without_normal(law)
        family = getattr(law, "dist", None)
        self.loc = 0.0
        if isinstance(family, rv_continuous) and not isinstance(family, rv_circular):
            shapes, self.loc, scale = family._parse_args(*law.args, **law.kwds)
            self.law, self.name = family(*shapes, scale=scale), family.name
            self._names = "sf", "ppf", "isf", "rvs", "size", "random_state"
        elif is_continuous_variable(law):
            self.law, self.name = law, type(law).__name__
            self._names = "ccdf", "icdf", "iccdf", "sample", "shape", "rng"
        else:
            raise TypeError(
                f"wrapped takes a frozen continuous law on the line, such as "
                f"scipy.stats.expon(scale=2), not {law!r}"
            )
        self.median = self.law.median()
        median = self.median + self.loc
        if np.ndim(median) or not np.isfinite(median):
            raise ValueError(
                f"wrapped needs one law with valid scalar parameters; its median is {median}"
            )
        self._deciles = self.quantiles(np.array([0.1]))

    def __deepcopy__(self, _: Any) -> Line:
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not np.allclose(self.quantiles(np.array([0.1])), self._deciles, rtol=1e-6, atol=0.0):
            raise ValueError(
                f"this SciPy lost the parameters of {self.name} in pickling; build the law that "
                "uses it afresh in each process"
            )

    def sf(self, x: Real) -> Real:
        return getattr(self.law, self._names[0])(x)

    def quantiles(self, levels: Real) -> Real:
        both = np.concatenate([getattr(self.law, name)(levels) for name in self._names[1:3]])
        return both[np.isfinite(both)]

    def peaks(self, period: float) -> Real:
        """Return points of the narrow peaks that lie away from the median."""
        x = np.sort(self.quantiles(_PERCENTILES))
        height = self.law.pdf(x)
        top = (height[1:-1] > height[:-2]) & (height[1:-1] >= height[2:])
        return x[1:-1][top & (height[1:-1] * period > 10.0)]

    def tail_entropy(self, low: float, high: float) -> float:
        """Return the part of the entropy that comes from below `low` and above `high`."""

        def surprise(level: float, quantile: str) -> Real:
            return -self.law.logpdf(getattr(self.law, quantile)(level))

        tails = zip((self.law.cdf(low), self.sf(high)), self._names[1:3], strict=True)
        parts = (quad(surprise, 0.0, p, (name,), epsabs=1e-12)[0] for p, name in tails if p > 1e-14)
        return float(sum(parts))

    def draw(self, rng: Any, size: int) -> Real:
        return getattr(self.law, self._names[3])(**{self._names[4]: size, self._names[5]: rng})
